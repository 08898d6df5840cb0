//! The directions in which the store's pairs differ most, which count for more.
//!
//! Features that occur together across many pairs, such as `ceo` and `chief executive`, share such
//! a direction. Two pairs with no feature in common can then be near, which matters most when
//! labels are few.
//!
//! Invariant: no label has a part in the directions, and the centre projects to zero.

use std::cmp::Reverse;

use relflow_core::id::FeatureId;
use relflow_core::subspace::{SparseRow, leading_subspace};
use relflow_core::table::{Column, Keys, pack_fields};
use relflow_text::family_of;
use rustc_hash::FxHashMap;

/// There is a direction for every this many pairs, up to a limit.
const PAIRS_A_DIRECTION: usize = 20;
const MOST_DIRECTIONS: usize = 100;

/// They are made of this many dimensions, the commonest.
const MOST_DIMENSIONS: usize = 20_000;

/// What a unit of squared length along them gains.
const GAIN: f64 = 3.0;

/// Rounds of subspace iteration.
const ROUNDS: usize = 3;

/// A projection on those directions.
#[derive(Clone, Default)]
pub struct Latent {
    dimensions: Keys<FeatureId>,
    /// For each of those dimensions, its loading on each direction.
    loadings: Column<f32>,
    /// Where the centre lies, with a coordinate for each direction.
    origin: Vec<f32>,
}

pack_fields!(Latent { dimensions, loadings; origin });

impl Latent {
    /// The directions of a `sample` that was drawn from a number of `pairs`. `centre` gives the mean of
    /// all pairs in a dimension.
    pub fn fit(
        sample: &[Vec<(FeatureId, f64)>],
        pairs: usize,
        centre: impl Fn(FeatureId) -> f64,
    ) -> Self {
        let dimensions = commonest_dimensions(sample);
        let row = |entries: &Vec<(FeatureId, f64)>| -> SparseRow {
            let placed = |&(dimension, value)| Some((dimensions.find(dimension)?, value));
            entries.iter().filter_map(placed).collect()
        };
        let rows: Vec<_> = sample.iter().map(row).collect();
        let rank = (pairs / PAIRS_A_DIRECTION).min(MOST_DIRECTIONS);
        let basis = leading_subspace(&rows, dimensions.len(), rank, ROUNDS);
        let loadings: Vec<_> = basis.iter().map(|value| (value * GAIN.sqrt()) as f32).collect();

        // While the origin is zero, projecting the centre tells where the origin belongs.
        let origin = vec![0.0; basis.ncols()];
        let uncentred = Self { dimensions, loadings: loadings.into(), origin };
        let centre: Vec<_> =
            uncentred.dimensions.iter().map(|&dimension| (dimension, centre(dimension))).collect();
        let origin = uncentred.project(&centre).into_iter().map(|value| value as f32).collect();
        Self { origin, ..uncentred }
    }

    fn loadings(&self, place: usize) -> &[f32] {
        &self.loadings[place * self.origin.len()..][..self.origin.len()]
    }

    /// The coordinates of a vector, from the centre.
    pub fn project(&self, entries: &[(FeatureId, f64)]) -> Vec<f64> {
        if self.origin.is_empty() {
            return Vec::new();
        }
        let mut sums: Vec<_> = self.origin.iter().map(|origin| -origin).collect();
        for &(dimension, value) in entries {
            let Some(place) = self.dimensions.find(dimension) else { continue };
            for (sum, loading) in sums.iter_mut().zip(self.loadings(place)) {
                *sum += value as f32 * loading;
            }
        }
        sums.into_iter().map(f64::from).collect()
    }

    /// The weights w and the constant c for which `coordinates` · project(x) = w · x − c.
    pub fn as_weights(&self, coordinates: &[f64]) -> (Vec<(FeatureId, f64)>, f64) {
        let dot = |loadings: &[f32]| {
            loadings.iter().zip(coordinates).map(|(&a, b)| f64::from(a) * b).sum()
        };
        let weights = self
            .dimensions
            .iter()
            .zip(0..)
            .map(|(&dimension, place)| (dimension, dot(self.loadings(place))));
        (weights.collect(), dot(&self.origin))
    }
}

/// The lexical dimensions that most pairs of `sample` have.
fn commonest_dimensions(sample: &[Vec<(FeatureId, f64)>]) -> Keys<FeatureId> {
    let mut frequencies = FxHashMap::<_, usize>::default();
    for &(dimension, _) in sample.iter().flatten() {
        *frequencies.entry(dimension).or_default() += 1;
    }
    // A dimension of one pair links it to no other, and coordinates are dense already.
    let is_useful =
        |&(dimension, pairs): &(FeatureId, usize)| pairs > 1 && !family_of(dimension).is_dense();
    let mut useful: Vec<_> = frequencies.into_iter().filter(is_useful).collect();
    useful.sort_unstable_by_key(|&(dimension, pairs)| (Reverse(pairs), dimension));
    useful.truncate(MOST_DIMENSIONS);

    let mut dimensions: Vec<_> = useful.into_iter().map(|(dimension, _)| dimension).collect();
    dimensions.sort_unstable();
    dimensions.into()
}
