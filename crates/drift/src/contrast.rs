//! The words that set some statements apart from others.

use std::collections::BTreeMap;

use relflow_text::Statement;

use crate::gist::Gist;

/// How much more often each stem occurs on one side than on the other.
pub struct Contrast {
    /// For each stem, its weight and its commonest word.
    stems: BTreeMap<u64, (f64, String)>,
}

/// The stems of a statement: a word of the predicate counts 1, any other ½.
fn stems(statement: &Statement) -> BTreeMap<u64, (f64, String)> {
    let Some(gist) = Gist::of(&statement.snippet) else { return BTreeMap::new() };
    let words = gist
        .words()
        .map(|word| (word, 0.5))
        .chain(gist.predicate().into_iter().map(|word| (word, 1.0)));
    let denial = gist.words().all(|word| !word.text.starts_with("former")) && gist.is_negated();
    words
        .map(|(word, weight)| (word.stem().hash, (weight, word.text.into())))
        .chain(denial.then(|| (0, (1.0, "not".into()))))
        .collect()
}

impl Contrast {
    /// What sets `side` apart from `other`.
    pub fn new(side: &[&Statement], other: &[&Statement]) -> Self {
        let mut tallies = BTreeMap::<u64, (f64, BTreeMap<String, usize>)>::new();
        for (stem, (weight, word)) in side.iter().flat_map(|statement| stems(statement)) {
            let (share, words) = tallies.entry(stem).or_default();
            *share += weight / side.len() as f64;
            *words.entry(word).or_default() += 1;
        }
        for (stem, (weight, _)) in other.iter().flat_map(|statement| stems(statement)) {
            tallies.entry(stem).and_modify(|tally| tally.0 -= weight / other.len() as f64);
        }
        let commonest = |words: BTreeMap<String, usize>| {
            words.into_iter().max_by_key(|word| word.1).unwrap_or_default().0
        };
        let telling = tallies.into_iter().filter(|(_, (share, _))| *share > 1e-9);
        Self {
            stems: telling
                .map(|(stem, (share, words))| (stem, (share, commonest(words))))
                .collect(),
        }
    }

    /// The `top` words, without those that are far weaker than the first.
    pub fn words(&self, top: usize) -> Vec<&str> {
        let mut all: Vec<_> = self.stems.values().collect();
        all.sort_by(|one, other| other.0.total_cmp(&one.0).then_with(|| one.1.cmp(&other.1)));
        all.iter().take(top).filter(|word| 4.0 * word.0 >= all[0].0).map(|word| &*word.1).collect()
    }

    /// The first of the `top` words that `statement` has a form of, in its predicate if any is.
    pub fn leading_word(&self, statement: &Statement, top: usize) -> Option<&str> {
        let (own, words) = (stems(statement), self.words(top));
        let ranks = own.iter().filter_map(|(stem, (weight, _))| {
            let word = &*self.stems.get(stem)?.1;
            Some((*weight < 1.0, words.iter().position(|&known| known == word)?))
        });
        ranks.min().map(|(_, rank)| words[rank])
    }

    /// How well `statement` shows the contrast for its length.
    pub fn typicality(&self, statement: &Statement) -> f64 {
        let shown = stems(statement)
            .into_iter()
            .filter_map(|(stem, (weight, _))| Some(weight * self.stems.get(&stem)?.0));
        shown.sum::<f64>() / (statement.snippet.text.len() as f64).sqrt()
    }
}
