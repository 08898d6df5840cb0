//! Sketches of the pair vectors, which spare a search in a large store the pass over all counts.
//!
//! Invariant: a sketch depends on the pair's counts and the space, and on no label.

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use relflow_core::id::{FeatureId, PairId};
use relflow_core::table::{Column, Table, pack_fields};

use super::projection::WIDTH;
use super::summary::checksum;
use crate::shards::by_shard;

/// A query's values are whole numbers up to this, so that no sum of products overflows.
const QUERY_RANGE: f32 = 8191.0;

/// One pair's sketch.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Sketch {
    /// Tells whether the counts are still those that were sketched.
    pub checksum: u32,
    /// The vector's true squared length, before the metric.
    pub squared_length: f32,
    /// What the values are multiples of.
    pub unit: f32,
    pub multiples: [i8; WIDTH],
}

/// The sketch of every pair at the refit.
#[derive(Default)]
pub struct Sketches {
    /// The pairs, ascending.
    pub pairs: Column<PairId>,
    pub all: Column<Sketch>,
    /// The estimated length of each under the metric.
    pub lengths: Column<f32>,
}

pack_fields!(Sketches { pairs, all, lengths; });

impl Sketches {
    /// The sketch of `pair`.
    pub fn of(&self, pair: PairId) -> Option<&Sketch> {
        self.pairs.binary_search(&pair).ok().map(|place| &self.all[place])
    }

    /// The pairs that `vectors` has with other counts than were sketched, or has not.
    pub fn outdated_by(&self, vectors: &Table<PairId, FeatureId>) -> Vec<PairId> {
        let in_shard = |shard| {
            let mut changed = Vec::new();
            vectors.for_each_in_shard(shard, |pair, dimensions, counts| {
                let sketched = self.of(pair).map(|sketch| sketch.checksum);
                changed.extend((sketched != Some(checksum(dimensions, counts))).then_some(pair));
            });
            changed
        };
        let gone = self.pairs.iter().copied().filter(|&pair| vectors.get(pair).is_none());
        by_shard(in_shard).flatten().chain(gone).collect()
    }

    /// Each pair that `admit` lets in with minus its estimated cosine to `query`, up to a factor.
    pub fn rank(&self, query: &[f32], admit: impl Fn(PairId) -> bool + Sync) -> Vec<(PairId, f64)> {
        let unit = unit_for(query, QUERY_RANGE);
        let query: [i16; WIDTH] = std::array::from_fn(|at| (query[at] / unit).round() as i16);
        let estimate = |(&pair, sketch, length): (&PairId, &Sketch, &f32)| {
            let products = sketch.multiples.iter().zip(&query);
            let inner: i32 = products.map(|(&own, &asked)| i32::from(own) * i32::from(asked)).sum();
            admit(pair).then(|| (pair, f64::from(-inner as f32 * sketch.unit / length)))
        };
        let all = (&self.pairs[..], &self.all[..], &self.lengths[..]);
        all.into_par_iter().filter_map(estimate).collect()
    }
}

/// The unit in which the greatest of `values` is `range`.
pub fn unit_for(values: &[f32], range: f32) -> f32 {
    values.iter().fold(f32::EPSILON, |greatest, value| greatest.max(value.abs())) / range
}
