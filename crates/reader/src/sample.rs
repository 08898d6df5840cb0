//! Samples of the corpus. A sentence is drawn by its hash, so a sample depends only on the set of
//! sentences, and changes little when a few are added.

use crate::corpus::{Candidate, Corpus, pass};

/// About `count` distinct sentences, upright and in the order of their keys.
pub fn sample(corpus: &dyn Corpus, count: usize) -> Vec<Candidate> {
    let share = count as f64 / corpus.size().max(1) as f64;
    // The cast saturates, so a small corpus is taken whole.
    let greatest_key = (share * u64::MAX as f64) as u64;
    let draw = |drawn: &mut Vec<Candidate>, candidate: Candidate| {
        if candidate.key() <= greatest_key {
            drawn.push(candidate);
        }
    };
    let mut drawn = Vec::new();
    pass(corpus, draw, |part| drawn.extend(part));
    distinct(drawn)
}

/// Each sentence once, with the least of its documents, upright and in the order of their keys.
pub fn distinct(candidates: impl IntoIterator<Item = Candidate>) -> Vec<Candidate> {
    let keyed = candidates.into_iter().map(|candidate| (candidate.key(), candidate.upright()));
    let mut keyed: Vec<_> = keyed.collect();
    keyed.sort_unstable();
    keyed.dedup_by_key(|(key, _)| *key);
    keyed.into_iter().map(|(_, candidate)| candidate).collect()
}
