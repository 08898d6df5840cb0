//! The space in which statements are compared: idf over snippets, then the leading singular
//! vectors of a sample.
//!
//! Invariant: it is frozen at a refit, and both sides of every test are read through it, so a refit
//! alone never looks like drift.

use ndarray::Array1;
use relflow_core::id::FeatureId;
use relflow_core::subspace::{SparseRow, leading_subspace, length};
use relflow_core::table::{Column, Keys, pack_fields};
use relflow_text::Snippet;
use rustc_hash::FxHashMap;

use crate::gist::Gist;

/// The most snippets that a space is fitted on.
pub const SAMPLE: usize = 20_000;

/// How many singular vectors are kept.
const DIMENSIONS: usize = 50;

/// Rounds of subspace iteration.
const ROUNDS: usize = 6;

/// The value of one more coordinate, which tells which name stands first.
const ORDER: f64 = 0.2;

/// A projection of gists.
#[derive(Clone, Default)]
pub struct Space {
    features: Keys<FeatureId>,
    /// For each feature, its direction times its idf.
    directions: Column<f32>,
    /// How many values each direction has. A small sample gives fewer than [`DIMENSIONS`].
    rank: usize,
    /// How many dated sightings the store had when this was fitted.
    pub sightings: u64,
}

pack_fields!(Space { features, directions; rank, sightings });

impl Space {
    /// Fits a space to a sample of so many `sightings`.
    pub fn fit(sample: &[Snippet], sightings: u64) -> Self {
        let gists: Vec<_> =
            sample.iter().filter_map(Gist::of).map(|gist| gist.features()).collect();
        let mut frequencies = FxHashMap::<_, u32>::default();
        for &(feature, _) in gists.iter().flatten() {
            *frequencies.entry(FeatureId(feature)).or_default() += 1;
        }
        // A feature of one snippet makes it like no other.
        let mut shared: Vec<_> =
            frequencies.into_iter().filter(|&(_, snippets)| snippets >= 2).collect();
        shared.sort_unstable();
        let (features, frequencies): (Vec<_>, Vec<_>) = shared.into_iter().unzip();
        let features = Keys::from(features);
        let idf_of = |snippets: u32| (gists.len() as f64 / f64::from(snippets)).ln_1p();
        let idf: Vec<_> = frequencies.into_iter().map(idf_of).collect();

        let rows: Vec<_> = gists.iter().map(|gist| unit_row(gist, &features, &idf)).collect();
        let basis = leading_subspace(&rows, features.len(), DIMENSIONS, ROUNDS);
        // With the idf folded into the directions, placing a gist takes one lookup a feature.
        let directions: Vec<_> =
            basis.indexed_iter().map(|((place, _), value)| (value * idf[place]) as f32).collect();
        Self { features, directions: directions.into(), rank: basis.ncols(), sightings }
    }

    /// Whether so many dated sightings call for a new fit: after any change in a small store,
    /// where fitting is quick, and after a tenth in a large one.
    pub fn is_outgrown(&self, sightings: u64) -> bool {
        let tolerated = if self.sightings < 1000 { 0 } else { self.sightings / 10 };
        sightings.abs_diff(self.sightings) > tolerated
    }

    /// How many coordinates a point has.
    pub fn width(&self) -> usize {
        self.rank + 1
    }

    /// Where `gist` lies.
    pub fn place(&self, gist: &Gist<'_>) -> Array1<f64> {
        let mut point = Array1::zeros(self.width());
        for (feature, weight) in gist.features() {
            let Some(place) = self.features.find(FeatureId(feature)) else { continue };
            let direction = &self.directions[place * self.rank..][..self.rank];
            for (sum, &value) in point.iter_mut().zip(direction) {
                *sum += weight * f64::from(value);
            }
        }
        point /= length(point.view()).max(1e-12);
        // Set after normalising, so the order weighs the same in a sentence of any length.
        point[self.rank] = if gist.is_forward() { ORDER } else { -ORDER };
        point
    }
}

/// The weights of a gist times their `idf`, by place among `features`, at length one.
fn unit_row(gist: &[(u64, f64)], features: &Keys<FeatureId>, idf: &[f64]) -> SparseRow {
    let weighted = |&(feature, weight): &(u64, f64)| {
        let place = features.find(FeatureId(feature))?;
        Some((place, weight * idf[place]))
    };
    let mut row: SparseRow = gist.iter().filter_map(weighted).collect();
    let length = row.iter().map(|(_, value)| value * value).sum::<f64>().sqrt();
    for (_, value) in &mut row {
        *value /= length;
    }
    row
}
