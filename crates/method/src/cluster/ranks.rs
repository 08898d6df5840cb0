//! Numbers the pairs, the commonest first, and writes patterns as vectors over those numbers.
//!
//! Invariant: ranks count up from zero without a gap, and a pair keeps its rank.

use std::cmp::Reverse;

use relflow_core::id::{FeatureId, PairId};
use relflow_core::table::Table;
use rustc_hash::FxHashMap;

use super::centroid::Weight;

/// Each pair's rank. A pair that is new takes the next.
#[derive(Default)]
pub struct Ranks {
    by_pair: FxHashMap<PairId, u32>,
}

impl Ranks {
    /// The pairs of `counts`, by how many patterns they have.
    pub fn of(counts: &Table<FeatureId, PairId>) -> Self {
        // Counting layer by layer may count a pattern twice, but ranks affect only speed.
        let mut frequencies = FxHashMap::<PairId, u32>::default();
        counts.for_each_share(|_, row| {
            for &pair in row.values {
                *frequencies.entry(pair).or_default() += 1;
            }
        });
        let mut pairs: Vec<_> = frequencies.into_iter().collect();
        pairs.sort_unstable_by_key(|&(pair, patterns)| (Reverse(patterns), pair));
        Self { by_pair: pairs.into_iter().map(|(pair, _)| pair).zip(0..).collect() }
    }

    /// `counts` times `sign`, in no order.
    pub fn vector(&mut self, pairs: &[PairId], counts: &[i32], sign: i32) -> Vec<Weight> {
        let weights = pairs.iter().zip(counts).map(|(&pair, &count)| {
            let next_rank = self.by_pair.len() as u32;
            let rank = *self.by_pair.entry(pair).or_insert(next_rank);
            Weight { rank, count: sign * count }
        });
        weights.collect()
    }
}

/// Vectors end to end, each by falling rank.
#[derive(Default)]
pub struct RankedVectors {
    weights: Vec<Weight>,
    ends: Vec<usize>,
}

impl RankedVectors {
    /// Appends the vector of these counts, whose pairs must all have a rank.
    pub fn push(&mut self, ranks: &Ranks, pairs: &[PairId], counts: &[i32]) {
        let start = self.weights.len();
        let weights = pairs
            .iter()
            .zip(counts)
            .map(|(pair, &count)| Weight { rank: ranks.by_pair[pair], count });
        self.weights.extend(weights);
        self.weights[start..].sort_unstable_by_key(|weight| Reverse(weight.rank));
        self.ends.push(self.weights.len());
    }

    /// Each vector.
    pub fn iter(&self) -> impl Iterator<Item = &[Weight]> {
        let starts = std::iter::once(&0).chain(&self.ends);
        starts.zip(&self.ends).map(|(&start, &end)| &self.weights[start..end])
    }
}
