//! A sentence with its names, to learn from. The names are in order and do not overlap.

use rand_chacha::ChaCha8Rng;
use relflow_core::name_type::{NameType, Span};

use crate::token::{TaggerToken, tokenise};

/// The seeded source of every random choice in training.
pub type Random = ChaCha8Rng;

/// A sentence and its names.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TaggedSentence {
    /// The sentence.
    pub text: String,
    /// Its names.
    pub names: Vec<Span>,
}

impl TaggedSentence {
    /// The tokens of the sentence.
    pub fn tokens(&self) -> Vec<TaggerToken> {
        let mut tokens = Vec::new();
        tokenise(&self.text, &mut tokens);
        tokens
    }

    /// The text between two offsets.
    pub fn slice(&self, start: u32, end: u32) -> &str {
        &self.text[start as usize..end as usize]
    }

    /// The name that a token is part of.
    pub fn name_at(&self, token: &TaggerToken) -> Option<&Span> {
        self.names.iter().find(|name| name.start < token.end && token.start < name.end)
    }

    /// Makes the text from `start` to the end one name, in place of any names within it.
    pub fn name_from(&mut self, start: usize, name_type: NameType) {
        self.names.retain(|name| (name.start as usize) < start);
        self.names.push(Span { start: start as u32, end: self.text.len() as u32, name_type });
    }

    /// A copy with each token replaced by what `rewrite` makes of it and its text. A token that
    /// becomes empty takes the space after it along; it must not be part of a name.
    pub fn rewritten(&self, mut rewrite: impl FnMut(&TaggerToken, &str) -> String) -> Self {
        let mut copy = Self::default();
        let mut previous_end = 0;
        let mut name_start = 0;
        for token in self.tokens() {
            if !copy.text.is_empty() && !copy.text.ends_with(' ') {
                copy.text.push_str(self.slice(previous_end, token.start));
            }
            let name = self.name_at(&token);
            if name.is_some_and(|name| token.start <= name.start) {
                name_start = copy.text.len();
            }
            copy.text.push_str(&rewrite(&token, self.slice(token.start, token.end)));
            if let Some(name) = name.filter(|name| name.end <= token.end) {
                copy.name_from(name_start, name.name_type);
            }
            previous_end = token.end;
        }
        copy
    }
}

/// Writing examples in tests.
#[cfg(test)]
impl TaggedSentence {
    /// A sentence with the first occurrence of each of these names.
    pub fn with(text: &str, names: &[(&str, NameType)]) -> Self {
        let span = |&(name, name_type): &(&str, NameType)| {
            let start = text.find(name).unwrap() as u32;
            Span { start, end: start + name.len() as u32, name_type }
        };
        Self { text: text.to_owned(), names: names.iter().map(span).collect() }
    }
}
