//! Finds where sentences end. A name is never cut, whatever marks it holds.

use std::ops::Range;

use crate::lexicon::{ABBREVIATIONS, FUNCTION_WORDS, OPENERS, SUFFIXES, TITLES};
use crate::token::{Kind, Tokens};

/// Text that runs on without an end is cut after this many tokens.
pub const LONGEST_SENTENCE: usize = 1000;

/// A line at least this long may have been wrapped by an editor.
const WRAPPED_LINE: usize = 50;

/// Splits the tokens of `text` into sentences. `names` are runs of tokens in ascending order.
pub fn sentences(
    text: &str,
    tokens: &Tokens,
    names: impl Iterator<Item = Range<usize>>,
) -> Vec<Range<usize>> {
    let mut names = names.peekable();
    let mut found = Vec::new();
    let mut start = 0;
    for next in 1..tokens.len() {
        let mut ends_name = false;
        while let Some(name) = names.next_if(|name| name.end <= next) {
            ends_name |= name.end == next;
        }
        let in_name = names.peek().is_some_and(|name| name.start < next);
        let is_end = || {
            next - start >= LONGEST_SENTENCE
                || line_ends(text, tokens, next)
                || (mark_ends(tokens, next) && (!ends_name || opens(tokens, next)))
        };
        if !in_name && is_end() {
            found.push(start..next);
            start = next;
        }
    }
    found.extend((start < tokens.len()).then_some(start..tokens.len()));
    found
}

/// How many line breaks stand before the token at `next`.
pub fn line_breaks(text: &str, tokens: &Tokens, next: usize) -> usize {
    let space = &text.as_bytes()[tokens[next - 1].source.end..tokens[next].source.start];
    space.iter().filter(|&&byte| byte == b'\n').count()
}

/// A blank line ends a sentence, and so does a line break unless the line was merely wrapped.
fn line_ends(text: &str, tokens: &Tokens, next: usize) -> bool {
    match line_breaks(text, tokens, next) {
        0 => false,
        1 => {
            let last = tokens.text(next - 1);
            let line = text[..tokens[next - 1].source.end].rsplit('\n').next().unwrap_or_default();
            let dangles = is_lower_word(tokens, next - 1)
                && (line.len() >= WRAPPED_LINE || FUNCTION_WORDS.has(last));
            !(is_lower_word(tokens, next) || last == "," || dangles)
        }
        _ => true,
    }
}

fn is_lower_word(tokens: &Tokens, index: usize) -> bool {
    !tokens.is_capitalised(index) && tokens.text(index).starts_with(char::is_lowercase)
}

/// Whether a closing mark, with any quotes or brackets after it, stands just before `next`.
fn mark_ends(tokens: &Tokens, next: usize) -> bool {
    if tokens[next - 1].kind != Kind::Mark {
        return false;
    }
    let closes = |at| matches!(tokens.text(at), "\"" | "'" | ")" | "]" | "」" | "»");
    let closers = (0..next).rev().take(3).take_while(|&at| closes(at) && tokens.is_attached(at));
    let mark = next - 1 - closers.count();
    match tokens.text(mark) {
        "。" | "！" | "？" | "।" => !closes(next),
        _ if tokens.is_attached(next) => false,
        "!" | "?" | "…" => !is_lower_word(tokens, next),
        "." if tokens.is_attached(mark) => stop_ends(tokens, mark - 1, next),
        "." => true,
        _ => false,
    }
}

/// Whether the token at `next` is a word that only the start of a sentence would capitalise.
fn opens(tokens: &Tokens, next: usize) -> bool {
    let word = tokens.text(next);
    (FUNCTION_WORDS.has(word) || OPENERS.has(word))
        && tokens.is_capitalised(next)
        && tokens.text(next + 1) != "."
}

/// Whether the full stop after the token at `before` ends a sentence or only an abbreviation.
fn stop_ends(tokens: &Tokens, before: usize, next: usize) -> bool {
    let word = tokens.text(before);
    let is_letter = tokens[before].kind == Kind::Word && word.len() == 1;
    if TITLES.has(word) || (word == "no" && tokens[next].kind == Kind::Number) {
        false
    } else if is_letter || ABBREVIATIONS.has(word) || SUFFIXES.has(word) {
        opens(tokens, next)
    } else {
        // A lower-case word after a short one or after dots more likely continues the sentence.
        !is_lower_word(tokens, next) || word.len() > 3
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(text: &str) -> Vec<&str> {
        let tokens = Tokens::of(text);
        let found = sentences(text, &tokens, std::iter::empty());
        found.iter().map(|run| &text[tokens.source(run)]).collect()
    }

    #[test]
    fn abbreviations_do_not_end_a_sentence() {
        let first = "Dr. J. A. Lee of Acme Inc. met U.S. Senator Ray in the U.S.";
        assert_eq!(
            split(&format!("{first} He said \"no.\" Why?")),
            [first, "He said \"no.\"", "Why?"]
        );
    }

    #[test]
    fn headlines_end_at_the_line_and_wrapped_prose_does_not() {
        assert_eq!(split("Acme buys Globex\nInitech sues Hooli").len(), 2);
        assert_eq!(split("Acme said that it\nwill buy a part of\nGlobex.").len(), 1);
        assert_eq!(split("a title\n\nand a text").len(), 2);
    }

    #[test]
    fn endless_text_is_cut() {
        assert_eq!(split(&"word ".repeat(LONGEST_SENTENCE * 2 + 1)).len(), 3);
    }
}
