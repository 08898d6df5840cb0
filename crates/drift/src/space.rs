//! The space in which one pair's statements are compared: a coordinate for each of the features
//! that recur in them.
//!
//! Invariant: it follows from the pair's own statements, so no other document can move a finding.

use ndarray::ArrayViewMut1;
use rustc_hash::FxHashMap;

use crate::observation::Observation;

/// The most coordinates. A rare feature adds more noise than it can tell of a change.
const MOST_COORDINATES: usize = 128;

/// How a feature occurs in a pair's sentences.
struct Usage {
    feature: u64,
    sentences: usize,
    /// The sum of its squared values.
    weight: f64,
}

/// A projection of one pair's observations.
pub struct Projection {
    /// The coordinate of each feature that has one.
    coordinates: FxHashMap<u64, usize>,
}

impl Projection {
    /// The space of the features that weigh most in `observations`.
    pub fn fit(observations: &[&Observation]) -> Self {
        let mut usages = FxHashMap::default();
        for &(feature, weight) in observations.iter().flat_map(|seen| &seen.features) {
            let usage =
                usages.entry(feature).or_insert(Usage { feature, sentences: 0, weight: 0.0 });
            usage.sentences += 1;
            usage.weight += weight * weight;
        }
        // A feature of one sentence makes it like no other.
        let mut shared: Vec<_> =
            usages.into_values().filter(|usage| usage.sentences >= 2).collect();
        shared.sort_unstable_by(|one, other| {
            other.weight.total_cmp(&one.weight).then(one.feature.cmp(&other.feature))
        });
        let features = shared.iter().map(|usage| usage.feature);
        Self { coordinates: features.zip(0..MOST_COORDINATES).collect() }
    }

    /// How many coordinates a point has.
    pub fn width(&self) -> usize {
        self.coordinates.len()
    }

    /// Adds the point of `observation`, which has length one, to `sum`, weighted by `times`.
    pub fn add(&self, observation: &Observation, times: f64, mut sum: ArrayViewMut1<'_, f64>) {
        let placed =
            |(feature, weight): &(u64, f64)| Some((*self.coordinates.get(feature)?, *weight));
        let values: Vec<_> = observation.features.iter().filter_map(placed).collect();
        let length = values.iter().map(|(_, value)| value * value).sum::<f64>().sqrt().max(1e-9);
        for (place, value) in values {
            sum[place] += times * value / length;
        }
    }
}
