//! Finds a name that the finder reported once at its other places in the document.
//!
//! It only ever adds names where the finder saw none, and never a part of a longer name.

use std::ops::Range;

use relflow_core::id::chain;
use relflow_core::name_type::NameType;
use rustc_hash::FxHashMap;

use super::spans::{Tagged, is_in_ticker, suffixed_end};
use crate::folding::core;
use crate::lexicon::{
    CALENDAR, COMMON_FIRST_WORDS, DESCRIPTORS, FUNCTION_WORDS, GENERATIONS, INSTITUTIONS, OFFICES,
    OPENERS, TITLES,
};
use crate::name::case_fits;
use crate::phrases::is_currency;
use crate::token::Tokens;

/// Longer names are not searched for, which bounds the work at each token.
const MOST_TOKENS: usize = 10;

/// A trie in a map: each prefix of a name, and for a whole name one run that spells it.
type Known = FxHashMap<u64, Option<Range<usize>>>;

/// Adds to `names`, which are and stay by position, their other occurrences.
pub fn add_repeats(tokens: &Tokens, sentences: &[Range<usize>], names: &mut Vec<Tagged>) {
    // Within one sentence the finder has seen all there is to see.
    if sentences.len() < 2 || names.is_empty() {
        return;
    }
    let known = known_names(tokens, names);
    let mut repeats = Vec::new();
    let mut taken = names.iter().map(|name| &name.run).peekable();
    for sentence in sentences {
        let mut at = sentence.start;
        while at < sentence.end {
            if let Some(run) = taken.next_if(|run| run.start <= at) {
                at = at.max(run.end);
                continue;
            }
            let limit = taken.peek().map_or(sentence.end, |run| run.start.min(sentence.end));
            match longest_at(tokens, &known, at..limit) {
                Some(end) if stands_alone(tokens, at..end, sentence) => {
                    let end = suffixed_end(tokens, end, limit, Some(NameType::Person));
                    repeats.push(Tagged { run: at..end, name_type: None });
                    at = end;
                }
                _ => at += 1,
            }
        }
    }
    names.append(&mut repeats);
    names.sort_by_key(|name| name.run.start);
}

fn known_names(tokens: &Tokens, names: &[Tagged]) -> Known {
    let mut known = Known::default();
    let mut insert = |run: Range<usize>| {
        if run.len() > MOST_TOKENS || (run.len() == 1 && is_ordinary_word(tokens, run.start)) {
            return;
        }
        let mut prefix = 0;
        for token in &tokens[run.clone()] {
            prefix = chain(prefix, token.key);
            known.entry(prefix).or_default();
        }
        known.entry(prefix).or_default().get_or_insert(run);
    };
    for name in names {
        let core = core(tokens, name.run.clone());
        let last = core.end - 1;
        if name.name_type == Some(NameType::Person) && !GENERATIONS.has(tokens.text(last)) {
            insert(last..core.end);
        }
        insert(core);
    }
    known
}

/// Whether the word at `at` is too common to be a name wherever it has a capital.
fn is_ordinary_word(tokens: &Tokens, at: usize) -> bool {
    let word = tokens.text(at);
    let lists = [&OPENERS, &CALENDAR, &COMMON_FIRST_WORDS, &DESCRIPTORS, &INSTITUTIONS, &OFFICES];
    word.len() < 2 || FUNCTION_WORDS.has(word) || lists.iter().any(|list| list.has(word))
}

/// The end of the longest known name that starts `stretch`.
fn longest_at(tokens: &Tokens, known: &Known, stretch: Range<usize>) -> Option<usize> {
    if !tokens.is_capitalised(stretch.start) {
        return None;
    }
    let mut longest = None;
    let mut prefix = 0;
    for last in stretch.clone() {
        prefix = chain(prefix, tokens[last].key);
        let Some(entry) = known.get(&prefix) else { break };
        let written = &tokens[stretch.start..=last];
        if entry.as_ref().is_some_and(|model| case_fits(&tokens[model.clone()], written)) {
            longest = Some(last + 1);
        }
    }
    longest
}

/// Whether `run` is no part of a longer name, of a ticker or of an amount.
fn stands_alone(tokens: &Tokens, run: Range<usize>, sentence: &Range<usize>) -> bool {
    // Where every word has a capital, a neighbour's capital tells nothing.
    let is_prose = sentence
        .clone()
        .take(12)
        .any(|at| tokens.is_lower_word(at) && !FUNCTION_WORDS.has(tokens.text(at)));
    let continues = |at: usize| {
        let word = tokens.text(at);
        let is_title = TITLES.has(word) || OFFICES.has(word);
        let is_opener = FUNCTION_WORDS.has(word) || OPENERS.has(word);
        sentence.contains(&at) && tokens.is_capitalised(at) && !is_title && !is_opener
    };
    let has_suffix = suffixed_end(tokens, run.end, sentence.end, Some(NameType::Person)) > run.end;
    let is_part = continues(run.start.wrapping_sub(1)) || (continues(run.end) && !has_suffix);
    if is_prose && is_part {
        return false;
    }
    !is_in_ticker(tokens, run.start) && !is_currency(tokens, &run)
}
