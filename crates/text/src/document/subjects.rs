//! Guesses whether a name is the subject of a verb, from the few tokens on each side of it.
//!
//! It errs towards no, since a missed subject only leaves a pronoun unresolved.

use std::ops::Range;

use crate::folding::is_possessive;
use crate::lexicon::{FUNCTION_WORDS, PREPOSITIONS, REPORTING_VERBS, is_verb};
use crate::token::{Kind, Tokens};

/// The most tokens that describe a name before it, as in "the former Danish finance minister".
const LONGEST_DESCRIPTION: usize = 8;

/// The most tokens in the brackets or between the commas that part a subject from its verb.
const LONGEST_ASIDE: usize = 60;

/// If the name or noun at `run` is a subject: the place of its verb.
pub fn verb_of(tokens: &Tokens, run: &Range<usize>, sentence: &Range<usize>) -> Option<usize> {
    let before = word_before_phrase(tokens, run.start, sentence.start);
    let word = before.map_or("", |at| tokens.text(at));
    // '"We won," said Rask.'
    if REPORTING_VERBS.has(word)
        && matches!(before.map(|at| tokens.text_before(at)), Some("," | "\"" | "'"))
        && matches!(tokens.text(run.end), "," | ".")
    {
        return before;
    }
    let is_governed = before.is_some_and(|at| {
        // In "In 1990 Rask left" and "President of Peru Ivo Rask said" the phrase has ended.
        let is_phrase_over = run.start > at + 1
            && (tokens.is(run.start - 1, Kind::Number)
                || (word == "of" && tokens.is_capitalised(run.start - 1)));
        let is_second = matches!(word, "and" | "or") && tokens.is_capitalised(at.wrapping_sub(1));
        let is_object = is_verb(tokens, at) && !REPORTING_VERBS.has(word);
        (PREPOSITIONS.has(word) && !is_phrase_over) || is_second || is_object
    });
    if is_governed { None } else { verb_after(tokens, run.end, sentence.end) }
}

/// The token before the noun phrase whose head starts at `head`, unless the phrase opens the
/// sentence.
fn word_before_phrase(tokens: &Tokens, head: usize, sentence_start: usize) -> Option<usize> {
    let describes = |at: usize| match tokens.text(at) {
        "the" | "a" | "an" | "his" | "her" | "its" | "their" | "s" | "'" | "." => true,
        "-" => tokens.is_attached(at),
        word => {
            let is_verb = is_verb(tokens, at) && !tokens.is_attached(at);
            !(tokens.is(at, Kind::Mark) || FUNCTION_WORDS.has(word) || is_verb)
        }
    };
    (sentence_start..head).rev().take(LONGEST_DESCRIPTION).find(|&at| !describes(at))
}

/// The verb that follows a subject which ends at `at`, past what is said of it on the way.
fn verb_after(tokens: &Tokens, mut at: usize, limit: usize) -> Option<usize> {
    if is_possessive(tokens, at) {
        return None;
    }
    let window = at..limit.min(at + LONGEST_ASIDE);
    let is_finite = |at: usize| {
        let word = tokens.text(at);
        let is_present =
            tokens.is_lower_word(at) && word.ends_with('s') && !FUNCTION_WORDS.has(word);
        at < limit && (is_verb(tokens, at) || is_present)
    };
    while tokens.text(at) == "(" {
        at = 1 + (at..window.end).find(|&close| tokens.text(close) == ")")?;
    }
    if tokens.text(at) == "," {
        // "Rask, and so on" starts another clause, where "Rask, a baker, said" does not.
        if matches!(tokens.text(at + 1), "and" | "but" | "he" | "she" | "it" | "they") {
            return None;
        }
        let closes = |&comma: &usize| tokens.text(comma) == "," && is_finite(comma + 1);
        at = 1 + (at + 1..window.end).find(closes)?;
    }
    let word = tokens.text(at);
    let is_adverb = matches!(word, "also" | "then" | "later" | "first" | "now" | "soon" | "today")
        || (tokens.is_lower_word(at) && word.ends_with("ly"));
    at += usize::from(is_adverb);
    is_finite(at).then_some(at)
}
