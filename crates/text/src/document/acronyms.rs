//! Joins a name in brackets to the name before it: "Kelda Water Board (KWB)".
//!
//! The bracket stays a mention, but a snippet masks it together with the full name.

use std::ops::Range;

use relflow_core::name_type::NameType;

use super::names::DocumentNames;
use crate::folding::{core, words};
use crate::lexicon::FUNCTION_WORDS;
use crate::token::{Kind, Tokens};

/// The most letters in an acronym.
pub const LONGEST_ACRONYM: usize = 10;

/// Joins each acronym or short name that is defined in brackets to its full name.
pub fn join_defined(names: &mut DocumentNames<'_>) {
    for place in 1..names.occurrences.len() {
        let full = &names.occurrences[place - 1];
        let short = &names.occurrences[place];
        if full.is_aside || full.sentence != short.sentence {
            continue;
        }
        let Some(close) = bracket_end(names.tokens, full.mask_end, &short.run) else { continue };
        if close > names.sentences[short.sentence].end {
            continue;
        }
        let types = [full, short].map(|occurrence| names.thing_of(occurrence).name_type());
        let is_same = names.root(full.thing) == names.root(short.thing);
        let is_defined = is_same || defines(names.tokens, &full.run, &short.run, types);
        if is_defined && names.equate(short.thing, full.thing) {
            names.occurrences[place - 1].mask_end = close;
            names.occurrences[place].is_aside = true;
        }
    }
}

/// The token after the closing bracket, if `inside` stands alone in brackets that open at `open`.
fn bracket_end(tokens: &Tokens, open: usize, inside: &Range<usize>) -> Option<usize> {
    let is_filler = |at: usize| matches!(tokens.text(at), "\"" | "the" | "or");
    let opens = tokens.text(open) == "(" && (open + 1..inside.start).all(is_filler);
    let close = inside.end + usize::from(tokens.text(inside.end) == "\"");
    (opens && tokens.text(close) == ")").then_some(close + 1)
}

/// Whether `short`, in brackets after `full`, stands for it. `types` are theirs, in that order.
fn defines(
    tokens: &Tokens,
    full: &Range<usize>,
    short: &Range<usize>,
    types: [NameType; 2],
) -> bool {
    let name = core(tokens, full.clone());
    let is_organisation = types[0] == NameType::Organisation;
    if tokens.text_before(short.start) == "\"" {
        return is_organisation;
    }
    let capitals: usize =
        tokens[short.clone()].iter().map(|token| usize::from(token.capitals)).sum();
    let letters = || {
        let words = short.clone().filter(|&at| !tokens.is(at, Kind::Mark));
        words.flat_map(|at| tokens.text(at).chars())
    };
    let length = letters().count();
    if capitals < 2 || 2 * capitals <= length || length > LONGEST_ACRONYM {
        return false;
    }
    let mut initials = words(tokens, full.clone()).filter_map(|word| first_letter(tokens, word.at));
    if letters().all(|letter| initials.any(|initial| initial == letter)) {
        return true;
    }
    // A ticker, or the initials of the name in another language. "Orm Bank (USA)" is neither.
    let starts_alike = first_letter(tokens, name.start) == first_letter(tokens, short.start);
    let is_formal = name.end < full.end || name.len() >= 3;
    let is_loose_match = starts_alike || (is_formal && length >= 3 && types[1] != NameType::Place);
    is_loose_match && (is_organisation || (starts_alike && types[0] == NameType::Other))
}

fn first_letter(tokens: &Tokens, at: usize) -> Option<char> {
    tokens.text(at).chars().next()
}

/// The first letters of the words at `run` but for the small ones, if they could be an acronym.
pub fn initials<'a>(
    tokens: &Tokens,
    run: Range<usize>,
    buffer: &'a mut [u8; LONGEST_ACRONYM],
) -> Option<&'a [u8]> {
    let mut length = 0;
    for word in words(tokens, run).map(|word| tokens.text(word.at)) {
        if !FUNCTION_WORDS.has(word) && word != "&" {
            *buffer.get_mut(length)? = word.bytes().next().filter(u8::is_ascii_lowercase)?;
            length += 1;
        }
    }
    (length >= 2).then_some(&buffer[..length])
}
