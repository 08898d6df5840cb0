//! The words that set some statements apart from others.
//!
//! Invariant: a contrast holds only the stems that weigh more on its own side.

use std::collections::BTreeMap;

use relflow_text::Statement;

use crate::gist::Gist;

/// What a word counts in a statement's predicate, and elsewhere in it.
const IN_PREDICATE: f64 = 1.0;
const ELSEWHERE: f64 = 0.5;

/// A stem's weight, and the word that stands for it.
struct Stem {
    weight: f64,
    word: String,
}

/// What is known of a stem while two sides are compared.
#[derive(Default)]
struct Tally {
    /// Its mean weight on one side, less that on the other.
    excess: f64,
    /// How often the first side has each of its words.
    words: BTreeMap<String, usize>,
}

/// How much more often each stem occurs on one side than on the other.
pub struct Contrast {
    /// Each with its commonest word, by hash.
    stems: BTreeMap<u64, Stem>,
}

/// The stems of a statement, by hash.
fn stems(statement: &Statement) -> BTreeMap<u64, Stem> {
    let mut stems = BTreeMap::new();
    let Some(gist) = Gist::of(statement) else { return stems };
    for word in gist.words() {
        stems.insert(word.stem().hash, Stem { weight: ELSEWHERE, word: word.text.into() });
    }
    // The predicate's words are among those, and their entries replace the lighter ones.
    for word in gist.predicate() {
        stems.insert(word.stem().hash, Stem { weight: IN_PREDICATE, word: word.text.into() });
    }
    stems
}

impl Contrast {
    /// What sets `side` apart from `other`.
    pub fn new(side: &[&Statement], other: &[&Statement]) -> Self {
        let mut tallies = BTreeMap::<u64, Tally>::new();
        for (hash, stem) in side.iter().flat_map(|statement| stems(statement)) {
            let tally = tallies.entry(hash).or_default();
            tally.excess += stem.weight / side.len() as f64;
            *tally.words.entry(stem.word).or_default() += 1;
        }
        for (hash, stem) in other.iter().flat_map(|statement| stems(statement)) {
            if let Some(tally) = tallies.get_mut(&hash) {
                tally.excess -= stem.weight / other.len() as f64;
            }
        }
        let mut stems = BTreeMap::new();
        for (hash, Tally { excess, words }) in tallies {
            // Equal means cancel only up to rounding.
            if excess > 1e-9 {
                let commonest = words.into_iter().max_by_key(|&(_, count)| count);
                let (word, _) = commonest.unwrap_or_default();
                stems.insert(hash, Stem { weight: excess, word });
            }
        }
        Self { stems }
    }

    /// The `top` words, without those that have under a quarter of the first one's weight.
    pub fn words(&self, top: usize) -> Vec<&str> {
        let mut all: Vec<_> = self.stems.values().collect();
        all.sort_by(|one, other| {
            other.weight.total_cmp(&one.weight).then_with(|| one.word.cmp(&other.word))
        });
        let strong = all.iter().take(top).filter(|stem| 4.0 * stem.weight >= all[0].weight);
        strong.map(|stem| stem.word.as_str()).collect()
    }

    /// The first of some of its `words` that `statement` has a form of, in its predicate if any is.
    pub fn leading_word<'a>(&self, statement: &Statement, words: &[&'a str]) -> Option<&'a str> {
        let ranks = stems(statement).into_iter().filter_map(|(hash, stem)| {
            let word = &self.stems.get(&hash)?.word;
            let rank = words.iter().position(|known| known == word)?;
            let is_elsewhere = stem.weight < IN_PREDICATE;
            Some((is_elsewhere, rank))
        });
        ranks.min().map(|(_, rank)| words[rank])
    }

    /// How well `statement` shows the contrast for its length.
    pub fn typicality(&self, statement: &Statement) -> f64 {
        let product = |(hash, stem): (u64, Stem)| Some(stem.weight * self.stems.get(&hash)?.weight);
        let shown: f64 = stems(statement).into_iter().filter_map(product).sum();
        shown / (statement.snippet.text.len() as f64).sqrt()
    }
}
