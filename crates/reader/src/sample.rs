//! Samples of the corpus. A sentence is drawn by its hash, so a sample depends only on the set of
//! sentences, and changes little when a few are added.

use relflow_core::parallel;

use crate::corpus::{Candidate, Corpus};

/// The corpus is drawn from in so many parts, whatever the number of cores.
const PARTS: usize = 16;

/// About how many steps of [`parallel::in_order`] one sighting is worth.
const STEPS_A_SIGHTING: usize = 10;

/// About `count` distinct sentences, upright and in the order of their keys.
pub fn sample(corpus: &dyn Corpus, count: usize) -> Vec<Candidate> {
    let share = count as f64 / corpus.size().max(1) as f64;
    // The cast saturates, so a small corpus is taken whole.
    let greatest_key = (share * u64::MAX as f64) as u64;
    let draw = |part| corpus.draw(part, PARTS, greatest_key);
    let steps = corpus.size().saturating_mul(STEPS_A_SIGHTING);
    let mut drawn = Vec::new();
    parallel::in_order(PARTS, steps, draw, |part| drawn.extend(part));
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
