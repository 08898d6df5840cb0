//! What the form of a word tells, where no example has had the word itself.

use relflow_core::id::hash;

use crate::lexicon::FUNCTION_WORDS;
use crate::token::{Case, Kind, Tokens};

/// The token at `at` if it is a mark or a small word, and else only its case and its ending.
pub fn word_class(tokens: &Tokens, at: usize) -> u64 {
    let word = tokens.text(at);
    match tokens.get(at) {
        None => 0,
        Some(token) if token.kind == Kind::Mark || FUNCTION_WORDS.has(word) => token.hash,
        Some(token) if token.kind == Kind::Number => 5,
        Some(token) if token.case != Case::Lower => 6,
        Some(_) => ["ed", "ing", "ly", "id", "s"]
            .iter()
            .position(|ending| word.ends_with(ending))
            .map_or(7, |place| 8 + place as u64),
    }
}

/// The hash of the last `length` bytes of `word`.
pub fn ending(word: &str, length: usize) -> u64 {
    hash(&word.as_bytes()[word.len().saturating_sub(length)..])
}
