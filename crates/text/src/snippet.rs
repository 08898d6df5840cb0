//! A snippet: the tokens of a sentence, with the names of one pair masked as `X` and `Y`.

use std::ops::Range;
use std::sync::Arc;

use relflow_core::id::{chain, hash};
use serde::{Deserialize, Serialize};

use crate::lexicon::{SUFFIXES, TITLES, WORDY_SUFFIXES};
use crate::token::Tokens;

/// Stands before a token that had a capital letter; a space stands before any other.
const CAPITAL: u8 = b'\t';

/// A masked sentence. Both orders of a pair share one text, in which the first name is `X`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Snippet {
    /// The tokens in lower case, each after a separator.
    pub text: Arc<str>,
    /// Whether `X` and `Y` in the text are to be read the other way round.
    pub flipped: bool,
}

/// What a token of a snippet is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// The pair's first name.
    X,
    /// The pair's second name.
    Y,
    /// Any number.
    Number,
    /// A punctuation mark.
    Mark,
    /// A word in lower case.
    Word,
    /// A word that had a capital letter.
    Capitalised,
}

/// A token of a snippet.
#[derive(Clone, Copy, Debug)]
pub struct Term<'a> {
    /// As it is written in a pattern: `X`, `Y`, `D` or the token in lower case.
    pub text: &'a str,
    /// The hash of `text`.
    pub hash: u64,
    /// What it is.
    pub class: Class,
}

impl Term<'_> {
    /// Stands for a name other than X and Y.
    pub const OTHER_NAME: Term<'static> = Term { text: "N", hash: 1, class: Class::Capitalised };

    /// Its first five letters, which most forms of a word share in most languages.
    pub fn stem(&self) -> Self {
        let Some((end, _)) = self.text.char_indices().nth(5) else { return *self };
        Self {
            text: &self.text[..end],
            hash: hash(&self.text.as_bytes()[..end]),
            class: self.class,
        }
    }

    /// Whether this is a word other than the two names.
    pub fn is_word(&self) -> bool {
        matches!(self.class, Class::Word | Class::Capitalised)
    }
}

impl Snippet {
    /// Masks `names` in `sentence`. Each is a run of tokens, by position, and whether it is Y.
    pub fn new(tokens: &Tokens, sentence: Range<usize>, names: &[(Range<usize>, bool)]) -> Self {
        let flipped = names.first().is_some_and(|(_, is_y)| *is_y);
        let mut text = String::with_capacity(8 * sentence.len());
        let copy = |text: &mut String, run: Range<usize>| {
            for at in run {
                text.push(if tokens.is_capitalised(at) { CAPITAL.into() } else { ' ' });
                text.push_str(tokens.text(at));
            }
        };
        let mut done = sentence.start;
        for (place, (run, is_y)) in names.iter().enumerate() {
            let limit = names.get(place + 1).map_or(sentence.end, |(next, _)| next.start);
            copy(&mut text, done..title_start(tokens, done, run.start));
            text.push_str(if *is_y == flipped { " X" } else { " Y" });
            done = suffix_end(tokens, run.end, limit);
        }
        copy(&mut text, done..sentence.end);
        Self { text: text.into(), flipped }
    }

    /// The same snippet for the reverse pair.
    pub fn mirrored(&self) -> Self {
        Self { text: self.text.clone(), flipped: !self.flipped }
    }

    /// Identifies the sequence of words and numbers; snippets that share it count once.
    pub fn wording(&self) -> u64 {
        let words = split(&self.text).filter(|(word, _)| word.starts_with(char::is_alphanumeric));
        words.fold(u64::from(self.flipped), |id, (word, _)| chain(id, hash(word.as_bytes())))
    }

    /// The tokens, with numbers as `D`.
    pub fn terms(&self) -> impl Iterator<Item = Term<'_>> {
        split(&self.text).map(|(word, capitalised)| {
            let is_number = || word.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b','));
            let (text, class) = match word {
                "X" | "Y" if (word == "X") != self.flipped => ("X", Class::X),
                "X" | "Y" => ("Y", Class::Y),
                _ if capitalised => (word, Class::Capitalised),
                _ if !word.starts_with(char::is_alphanumeric) => (word, Class::Mark),
                _ if is_number() => ("D", Class::Number),
                _ => (word, Class::Word),
            };
            Term { text, hash: hash(text.as_bytes()), class }
        })
    }
}

/// Each token of a snippet's text, and whether it was capitalised.
fn split(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let (&separator, after) = rest.as_bytes().split_first()?;
        let length = after.iter().position(|&byte| byte <= b' ').unwrap_or(after.len());
        let word = rest.get(1..=length)?;
        rest = &rest[1 + length..];
        Some((word, separator == CAPITAL))
    })
}

/// Where the name at `start` begins with its titles, which reach back to `limit` at most.
fn title_start(tokens: &Tokens, limit: usize, mut start: usize) -> usize {
    while start > limit {
        let length = 1 + usize::from(tokens.text(start - 1) == ".");
        match start.checked_sub(length) {
            Some(title) if title >= limit && TITLES.has(tokens.text(title)) => start = title,
            _ => break,
        }
    }
    start
}

/// Where the name that reaches `end` ends with its legal suffixes, at `limit` at most.
fn suffix_end(tokens: &Tokens, mut end: usize, limit: usize) -> usize {
    loop {
        let at = end + usize::from(tokens.text(end) == ",");
        let (word, dotted) = (tokens.text(at), tokens.text(at + 1) == ".");
        let length = match word {
            _ if at >= limit => return end,
            _ if SUFFIXES.has(word) || (word == "co" && dotted) => 1 + usize::from(dotted),
            _ if tokens.is_capitalised(at) && WORDY_SUFFIXES.has(word) => 1,
            _ => return end,
        };
        end = limit.min(at + length);
    }
}
