//! Tells a ticker's symbol from a word, where no exchange is named with it.

use std::ops::Range;

use crate::folding::core;
use crate::token::{Case, Kind, Tokens};

/// The most letters in a symbol that nothing but its place shows to be one.
const LONGEST_SYMBOL: usize = 5;

/// Whether the token at `at` stands alone in round brackets.
pub fn is_bracketed(tokens: &Tokens, at: usize) -> bool {
    tokens.text_before(at) == "(" && tokens.text(at + 1) == ")"
}

/// Whether the word at `at` is a symbol of the `name` before it, as in "Ormley ORLY" or "Orm Inc. OX".
pub fn is_symbol_of(tokens: &Tokens, name: Range<usize>, at: usize) -> bool {
    let symbol = tokens.text(at);
    let is_short_word = tokens.is(at, Kind::Word) && symbol.len() <= LONGEST_SYMBOL;
    if !is_short_word || usize::from(tokens[at].capitals) != symbol.len() {
        return false;
    }
    // Where all is in capitals, they tell nothing.
    let stands_out = name.clone().any(|word| tokens[word].case == Case::Capital);
    let core = core(tokens, name.clone());
    let spelled: String = core.clone().map(|word| tokens.text(word)).collect();
    let has_suffix = core.end < name.end;
    if !stands_out || symbol.len() < 2 && !(has_suffix && spelled.starts_with(symbol)) {
        return false;
    }
    if has_suffix && is_bracketed(tokens, at) {
        return symbol.len() > 3 || spelled.get(..1) == symbol.get(..1);
    }
    // A symbol is made of the name's letters in their order, and a long one may have one more.
    let mut rest = &*spelled;
    let mut strangers = 0;
    for letter in symbol.chars() {
        match rest.split_once(letter) {
            Some((_, after)) => rest = after,
            None => strangers += 1,
        }
    }
    let allowed = if has_suffix { LONGEST_SYMBOL } else { usize::from(symbol.len() > 3) };
    spelled.get(..1) == symbol.get(..1) && strangers <= allowed
}
