//! Samples of the corpus. A sentence is drawn by its hash, so a sample depends only on the set of
//! sentences, and changes little when a few are added.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::corpus::{Candidate, Corpus};

/// The number of parts in which the corpus is drawn from, whatever the number of cores.
pub const PARTS: usize = 16;

/// How many unlabelled sentences are learned from.
const LEARNED_FROM: usize = 16_000;

/// What every relation learns from the corpus.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Sample {
    pub(crate) sentences: Vec<Candidate>,
}

impl Sample {
    /// Draws it from `corpus`.
    pub fn of(corpus: &dyn Corpus) -> Self {
        Self { sentences: sample(corpus, LEARNED_FROM) }
    }
}

/// About `count` distinct sentences, upright and in the order of their keys.
pub fn sample(corpus: &dyn Corpus, count: usize) -> Vec<Candidate> {
    let share = count as f64 / corpus.size().max(1) as f64;
    // The cast saturates, so a small corpus is taken whole.
    let greatest_key = (share * u64::MAX as f64) as u64;
    let parts =
        (0..PARTS).into_par_iter().flat_map_iter(|part| corpus.draw(part, PARTS, greatest_key));
    distinct(parts.collect::<Vec<_>>())
}

/// Each sentence once, with the least of its documents, upright and in the order of their keys.
pub fn distinct(candidates: impl IntoIterator<Item = Candidate>) -> Vec<Candidate> {
    let keyed = candidates.into_iter().map(|candidate| (candidate.key(), candidate.upright()));
    let mut keyed: Vec<_> = keyed.collect();
    keyed.sort_unstable();
    keyed.dedup_by_key(|(key, _)| *key);
    keyed.into_iter().map(|(_, candidate)| candidate).collect()
}
