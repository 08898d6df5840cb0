//! What sentences assert about a pair, in a form that tells a real edit from a rewording.
//!
//! Invariant: two sentences in which the reader finds the same assert the same, whatever their words.

use std::collections::BTreeSet;

use relflow_reading::Stance;
use relflow_text::Statement;

use crate::gist::{Gist, sense};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    /// A starter, and whether it holds from Y to X.
    Starter(u8, bool, Stance),
    /// The sense or the stem of a word of the predicate.
    Word(u64, Stance),
}

/// What some sentences assert.
#[derive(Default)]
pub struct Assertions {
    all: BTreeSet<Claim>,
    /// The main ones, each in the forms that it may take. They are a sentence's starters, or else
    /// its predicate's first and last word, one of which is its verb or head noun.
    heads: BTreeSet<[Claim; 2]>,
    /// The wordings without a starter, each with whether X stands first.
    wordings: BTreeSet<(u64, bool)>,
}

impl Assertions {
    /// The claims of the statements at `places`.
    pub fn of(statements: &[Statement], places: &[usize]) -> Self {
        let mut claims = Self::default();
        for gist in places.iter().filter_map(|&at| Gist::of(&statements[at])) {
            let stance = gist.stage().stance();
            let words = gist.predicate().into_iter().map(|word| [sense(word), word.stem().hash]);
            let words: Vec<_> = words.map(|ids| ids.map(|id| Claim::Word(id, stance))).collect();
            let starters = gist.stated().map(|stated| {
                [Claim::Starter(stated.starter, stated.is_backwards, stated.stage.stance()); 2]
            });
            let starters: Vec<_> = starters.collect();
            if starters.is_empty() {
                claims.heads.extend(words.first().into_iter().chain(words.last()));
                claims.wordings.insert((gist.wording(), gist.is_forward()));
            }
            claims.heads.extend(&starters);
            claims.all.extend(words.into_iter().chain(starters).flatten());
        }
        claims
    }

    /// Whether these say something that none of `others` do.
    pub fn go_beyond(&self, others: [&Self; 2]) -> bool {
        let is_new = |forms: &[Claim; 2]| others.iter().all(|other| !other.has(forms));
        let is_swapped = |&(wording, is_forward): &(u64, bool)| {
            others[0].wordings.contains(&(wording, !is_forward))
                && others.iter().all(|other| !other.wordings.contains(&(wording, is_forward)))
        };
        self.heads.iter().any(is_new) || self.wordings.iter().any(is_swapped)
    }

    fn has(&self, forms: &[Claim; 2]) -> bool {
        forms.iter().any(|claim| self.all.contains(claim))
    }

    /// Whether these and `other` have a main claim in common.
    pub fn agree_with(&self, other: &Self) -> bool {
        !self.heads.is_disjoint(&other.heads)
    }

    /// Adds the claims of `other`.
    pub fn extend(&mut self, other: Self) {
        self.all.extend(other.all);
        self.heads.extend(other.heads);
        self.wordings.extend(other.wordings);
    }
}
