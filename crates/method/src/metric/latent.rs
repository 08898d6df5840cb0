//! The directions in which the store's pairs differ most, which count for more.
//!
//! Features that occur together across many pairs, such as `ceo` and `chief executive`, share such
//! a direction. Two pairs with no feature in common can then be near, which matters most when
//! labels are few. No label has a part in it.

use std::cmp::Reverse;

use relflow_core::id::FeatureId;
use relflow_core::subspace::{SparseRow, leading_subspace};
use relflow_core::table::{Column, Keys, pack_fields};
use rustc_hash::FxHashMap;

/// There is a direction for every so many pairs, up to a limit.
const PAIRS_A_DIRECTION: usize = 20;
const MOST_DIRECTIONS: usize = 100;

/// They are made of this many dimensions, the commonest.
const MOST_DIMENSIONS: usize = 20_000;

/// What a unit of squared length along them gains.
const GAIN: f64 = 3.0;

const ROUNDS: usize = 3;

/// A projection on those directions.
#[derive(Clone, Default)]
pub struct Latent {
    dimensions: Keys<FeatureId>,
    /// For each of those dimensions, its part in each direction.
    parts: Column<f32>,
    /// Where the centre lies.
    origin: Vec<f32>,
}

pack_fields!(Latent { dimensions, parts; origin });

impl Latent {
    /// The directions of a `sample` of so many `pairs`, whose mean `centre` gives.
    pub fn fit(
        sample: &[Vec<(FeatureId, f64)>],
        pairs: usize,
        centre: impl Fn(FeatureId) -> f64,
    ) -> Self {
        let mut spread = FxHashMap::<_, usize>::default();
        sample.iter().flatten().for_each(|entry| *spread.entry(entry.0).or_default() += 1);
        let mut common: Vec<_> = spread
            .into_iter()
            .filter(|own| own.1 > 1 && !relflow_text::family_of(own.0).is_encoded())
            .collect();
        common.sort_unstable_by_key(|&(dimension, pairs)| (Reverse(pairs), dimension));
        let mut common: Vec<_> = common.iter().take(MOST_DIMENSIONS).map(|own| own.0).collect();
        common.sort_unstable();
        let dimensions = Keys::from(common);
        let row = |entries: &Vec<(FeatureId, f64)>| -> SparseRow {
            entries
                .iter()
                .filter_map(|&(own, value)| Some((dimensions.find(own)?, value)))
                .collect()
        };
        let (rows, rank) = (sample.iter().map(row).collect::<Vec<_>>(), pairs / PAIRS_A_DIRECTION);
        let basis = leading_subspace(&rows, dimensions.len(), rank.min(MOST_DIRECTIONS), ROUNDS);
        let parts: Vec<_> = basis.iter().map(|part| (part * GAIN.sqrt()) as f32).collect();
        let this = Self { dimensions, parts: parts.into(), origin: vec![0.0; basis.ncols()] };
        let centre: Vec<_> = this.dimensions.iter().map(|&own| (own, centre(own))).collect();
        Self { origin: this.project(&centre).into_iter().map(|own| own as f32).collect(), ..this }
    }

    fn parts(&self, place: usize) -> &[f32] {
        &self.parts[place * self.origin.len()..][..self.origin.len()]
    }

    /// The coordinates of a vector, from the centre.
    pub fn project(&self, entries: &[(FeatureId, f64)]) -> Vec<f64> {
        let mut sums: Vec<_> = self.origin.iter().map(|origin| -origin).collect();
        for &(dimension, value) in entries.iter().take_while(|_| !self.origin.is_empty()) {
            if let Some(place) = self.dimensions.find(dimension) {
                let parts = sums.iter_mut().zip(self.parts(place));
                parts.for_each(|(sum, part)| *sum += value as f32 * part);
            }
        }
        sums.into_iter().map(f64::from).collect()
    }

    /// The weights w and the constant c for which `coordinates` · project(x) = w · x − c.
    pub fn pull_back(&self, coordinates: &[f64]) -> (Vec<(FeatureId, f64)>, f64) {
        let dot =
            |parts: &[f32]| parts.iter().zip(coordinates).map(|(&a, b)| f64::from(a) * b).sum();
        let weights =
            self.dimensions.iter().zip(0..).map(|(&own, place)| (own, dot(self.parts(place))));
        (weights.collect(), dot(&self.origin))
    }
}
