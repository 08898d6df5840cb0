//! A sentence as the features see it: its tokens, their statistics and its style of case.
//!
//! The words are padded at both ends, so every real word has [`MARGIN`] neighbours on each side.

use std::ops::Range;

use crate::hash;
use crate::lexicon::{Lexicon, WordStatistics};
use crate::token::{Shape, TaggerToken, tokenise};

/// How far a feature may look to either side.
pub const MARGIN: usize = 3;

/// How a sentence uses capitals, which decides how much a capital says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    /// Capitals mark names.
    #[default]
    Prose,
    /// Most Words Have a Capital.
    Title,
    /// ALL LETTERS ARE CAPITALS.
    Capitals,
}

impl Style {
    /// The style of a sentence with these tokens.
    pub fn of(tokens: &[TaggerToken]) -> Self {
        let mut capitals = 0;
        let mut capitalised = 0;
        let mut lower = 0;
        let mut long_lower = 0;
        for token in tokens {
            match token.shape {
                Shape::ShortCapitals | Shape::LongCapitals => capitals += 1,
                Shape::Capitalised | Shape::Mixed => capitalised += 1,
                Shape::Lower => {
                    lower += 1;
                    long_lower += usize::from(!stays_small_in_titles(token));
                }
                _ => {}
            }
        }
        if capitals > 5 * (capitalised + lower) {
            Self::Capitals
        } else if capitals + capitalised > 8 * long_lower {
            Self::Title
        } else {
            Self::Prose
        }
    }
}

/// Whether Title Case may leave this word without a capital, by one house style or another.
pub fn stays_small_in_titles(token: &TaggerToken) -> bool {
    const SMALL: [u64; 18] = {
        let words = [
            "the", "and", "for", "its", "via", "but", "per", "von", "van", "del", "der", "with",
            "from", "into", "over", "that", "their", "through",
        ];
        let mut keys = [0; 18];
        let mut at = 0;
        while at < keys.len() {
            keys[at] = hash::word(words[at]);
            at += 1;
        }
        keys
    };
    token.length <= 2 || token.attached || SMALL.contains(&token.key)
}

/// A token with what is known about it.
#[derive(Clone, Copy, Debug, Default)]
pub struct TaggerWord {
    /// Its spelling.
    pub token: TaggerToken,
    /// Its statistics.
    pub entry: WordStatistics,
    /// The `role` of the pair that it forms with the word before.
    pub pair_role: u8,
    /// The first word of the run of capitalised words that it is in; itself if it is in none.
    pub run_first: usize,
    /// The last word of that run.
    pub run_last: usize,
    /// Whether that run has a distinctive word up to this one.
    pub distinctive_before: bool,
    /// Whether it has one from this one on.
    pub distinctive_after: bool,
}

/// One sentence. It is reused for the next, to keep its memory.
#[derive(Default)]
pub struct Reading {
    tokens: Vec<TaggerToken>,
    /// The words, with padding.
    pub words: Vec<TaggerWord>,
    /// The sentence's style.
    pub style: Style,
}

impl Reading {
    /// Replaces the sentence.
    pub fn read(&mut self, sentence: &str, lexicon: &Lexicon) {
        self.tokens.clear();
        tokenise(sentence, &mut self.tokens);
        self.style = Style::of(&self.tokens);
        self.pass_over_other_scripts();

        self.words.clear();
        self.words.resize(self.tokens.len() + 2 * MARGIN, TaggerWord::default());
        let mut previous = TaggerToken::default();
        for (word, &token) in self.words[MARGIN..].iter_mut().zip(&self.tokens) {
            word.token = token;
            word.entry = lexicon.get(token.key);
            if token.shape.stands_out() || previous.shape.stands_out() {
                word.pair_role = lexicon.get(hash::combine(previous.key, token.key)).role;
            }
            previous = token;
        }
        self.mark_runs();
    }

    /// Where the real words are in `words`.
    pub fn places(&self) -> Range<usize> {
        MARGIN..MARGIN + self.tokens.len()
    }

    /// Whether the word might be part of a name. One with no capital in it or beside it is not,
    /// which spares most words of prose the work of scoring.
    pub fn is_candidate(&self, at: usize) -> bool {
        self.words[at - 1..=at + 1].iter().any(|word| word.token.shape.stands_out())
    }

    /// A word without case stands out among English words, but not in a sentence of its own script.
    fn pass_over_other_scripts(&mut self) {
        let length_of = |wanted: fn(Shape) -> bool| -> u32 {
            self.tokens.iter().filter(|token| wanted(token.shape)).map(|token| token.length).sum()
        };
        let caseless = length_of(|shape| shape == Shape::Caseless);
        if caseless > 0 && caseless >= length_of(|shape| shape == Shape::Lower) {
            for token in self.tokens.iter_mut().filter(|token| token.shape == Shape::Caseless) {
                token.shape = Shape::Mark;
            }
        }
    }

    /// Works out each word's run from the words' shapes and entries.
    pub fn mark_runs(&mut self) {
        for at in self.places() {
            let before = &self.words[at - 1];
            let continues = self.in_run(at) && self.in_run(at - 1);
            let first = if continues { before.run_first } else { at };
            let inherited = continues && before.distinctive_before;
            let word = &mut self.words[at];
            word.run_first = first;
            word.distinctive_before = inherited || word.entry.is_distinctive();
        }
        for at in self.places().rev() {
            let after = &self.words[at + 1];
            let continues = after.run_first == self.words[at].run_first;
            let last = if continues { after.run_last } else { at };
            let inherited = continues && after.distinctive_after;
            let word = &mut self.words[at];
            word.run_last = last;
            word.distinctive_after = inherited || word.entry.is_distinctive();
        }
    }

    /// Where every word has a capital, the ordinary words are what breaks a run.
    fn in_run(&self, at: usize) -> bool {
        let word = &self.words[at];
        word.token.shape.stands_out() && (self.style == Style::Prose || !word.entry.is_ordinary())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn style(sentence: &str) -> Style {
        let mut tokens = Vec::new();
        tokenise(sentence, &mut tokens);
        Style::of(&tokens)
    }

    #[test]
    fn styles_are_told_apart() {
        assert_eq!(style("Korvane to buy Tilbrook Mills"), Style::Prose);
        assert_eq!(style("UPDATE 2-BKL cuts QRS stake"), Style::Prose);
        assert_eq!(style("Korvane Signs Long-term Deal with the Mill"), Style::Title);
        assert_eq!(style("KORVANE TO BUY TILBROOK'S MILLS"), Style::Capitals);
    }
}
