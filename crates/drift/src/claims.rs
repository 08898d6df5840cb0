//! What sentences assert about a pair, in a form that tells a real edit from a rewording.
//!
//! Invariant: tense, number, adverbs and the passive make no difference to a claim, as far as a
//! few rules for English can tell.

use std::collections::BTreeSet;

use relflow_core::id::hash;
use relflow_text::Statement;

use crate::gist::Gist;

/// Past tenses that no ending explains, each with its present.
const IRREGULAR: [(&str, &str); 12] = [
    ("bought", "buy"),
    ("sold", "sell"),
    ("led", "lead"),
    ("ran", "run"),
    ("held", "hold"),
    ("won", "win"),
    ("took", "take"),
    ("left", "leave"),
    ("fought", "fight"),
    ("met", "meet"),
    ("made", "make"),
    ("built", "build"),
];

/// The first of these that a word ends in is dropped.
const ENDINGS: [&str; 6] = ["ing", "ed", "er", "es", "s", "e"];

/// Words that agree in this many bytes have one root.
const ROOT_LENGTH: usize = 5;

/// One word of a predicate.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    root: u64,
    /// Whether X is the one that acts.
    is_forward: bool,
    is_negated: bool,
}

/// What some sentences assert.
#[derive(Default)]
pub struct Assertions {
    all: BTreeSet<Claim>,
    /// Those of each predicate's first and last word, one of which is its verb or head noun.
    heads: BTreeSet<Claim>,
}

impl Assertions {
    /// The claims of the statements at `places`.
    pub fn of(statements: &[Statement], places: &[usize]) -> Self {
        let mut claims = Self::default();
        for gist in places.iter().filter_map(|&at| Gist::of(&statements[at].snippet)) {
            // The passive says the same with the names the other way round.
            let is_forward = gist.is_forward() != gist.is_passive();
            let is_negated = gist.is_negated();
            let words = gist.predicate().into_iter().filter(|word| !is_adverb(word.text));
            let claiming: Vec<_> =
                words.map(|word| Claim { root: root(word.text), is_forward, is_negated }).collect();
            claims.heads.extend(claiming.first());
            claims.heads.extend(claiming.last());
            claims.all.extend(claiming);
        }
        claims
    }

    /// Whether these say something that none of `others` do.
    pub fn go_beyond(&self, others: [&Self; 2]) -> bool {
        self.heads.iter().any(|claim| others.iter().all(|other| !other.all.contains(claim)))
    }

    /// Whether these and `other` have a verb or head noun in common.
    pub fn agree_with(&self, other: &Self) -> bool {
        !self.heads.is_disjoint(&other.heads)
    }

    /// Adds the claims of `other`.
    pub fn extend(&mut self, other: Self) {
        self.all.extend(other.all);
        self.heads.extend(other.heads);
    }
}

fn is_adverb(word: &str) -> bool {
    // "Supply" and "ally" only look like adverbs, and name relations.
    word.ends_with("ly") && !word.ends_with("pply") && word != "ally"
}

/// The hash of a word without the endings by which tense and number differ.
fn root(word: &str) -> u64 {
    let irregular = IRREGULAR.iter().find(|&&(past, _)| past == word);
    let word = irregular.map_or(word, |&(_, present)| present);
    // Three letters must be left, or "sing" would become "s".
    let without = |ending: &&str| word.strip_suffix(ending).filter(|bare| bare.len() > 2);
    let bare = ENDINGS.iter().find_map(without).unwrap_or(word);
    hash(&bare.as_bytes()[..bare.len().min(ROOT_LENGTH)])
}
