//! The space in which statements are compared: idf over snippets, then the leading singular
//! vectors of a sample. It is frozen at a refit, and both sides of every test are read through it.

use ndarray::Array1;
use relflow_core::id::FeatureId;
use relflow_core::subspace::{SparseRow, leading_subspace, length};
use relflow_core::table::{Column, Keys, pack_fields};
use relflow_text::Snippet;
use rustc_hash::FxHashMap;

use crate::gist::Gist;

/// The most snippets that a space is fitted on.
pub const SAMPLE: usize = 20_000;

const DIMENSIONS: usize = 50;
const ROUNDS: usize = 6;

/// The value of one more coordinate, which tells which name stands first.
const ORDER: f64 = 0.2;

/// A projection of gists.
#[derive(Clone, Default)]
pub struct Space {
    features: Keys<FeatureId>,
    /// For each feature, its direction times its idf.
    directions: Column<f32>,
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
        let mut spread = FxHashMap::<_, u32>::default();
        gists
            .iter()
            .flatten()
            .for_each(|&(feature, _)| *spread.entry(FeatureId(feature)).or_default() += 1);
        let mut shared: Vec<_> =
            spread.into_iter().filter(|&(_, snippets)| snippets >= 2).collect();
        shared.sort_unstable();
        let idf: Vec<_> = shared
            .iter()
            .map(|&(_, snippets)| (gists.len() as f64 / f64::from(snippets)).ln_1p())
            .collect();
        let features =
            Keys::from(shared.into_iter().map(|(feature, _)| feature).collect::<Vec<_>>());
        let rows = gists.iter().map(|gist| {
            let places = gist.iter().filter_map(|&(feature, weight)| {
                Some((features.find(FeatureId(feature))?, weight))
            });
            let row: SparseRow =
                places.map(|(place, weight)| (place, weight * idf[place])).collect();
            let length = row.iter().map(|(_, value)| value * value).sum::<f64>().sqrt();
            row.into_iter().map(|(place, value)| (place, value / length)).collect()
        });
        let basis = leading_subspace(&rows.collect::<Vec<_>>(), features.len(), DIMENSIONS, ROUNDS);
        let directions: Vec<_> =
            basis.indexed_iter().map(|((place, _), value)| (value * idf[place]) as f32).collect();
        Self { features, directions: directions.into(), rank: basis.ncols(), sightings }
    }

    /// Whether so many dated sightings call for a new fit: after any change in a small store,
    /// where fitting is quick, and after a tenth in a large one.
    pub fn is_outgrown(&self, sightings: u64) -> bool {
        sightings.abs_diff(self.sightings)
            > if self.sightings < 1000 { 0 } else { self.sightings / 10 }
    }

    /// How many coordinates a point has.
    pub fn width(&self) -> usize {
        self.rank + 1
    }

    /// Where `gist` lies.
    pub fn place(&self, gist: &Gist<'_>) -> Array1<f64> {
        let mut point = Array1::zeros(self.width());
        for (feature, weight) in gist.features() {
            if let Some(place) = self.features.find(FeatureId(feature)) {
                let direction = &self.directions[place * self.rank..][..self.rank];
                point
                    .iter_mut()
                    .zip(direction)
                    .for_each(|(sum, &value)| *sum += weight * f64::from(value));
            }
        }
        point /= length(point.view()).max(1e-12);
        point[self.rank] = if gist.is_forward() { ORDER } else { -ORDER };
        point
    }
}
