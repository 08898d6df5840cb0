//! A pair's counts after weighting.
//!
//! Taking the centre from a sparse vector would make it dense. A vector is therefore kept
//! uncentred, with its inner product with the centre c: (x − c)·(y − c) = x·y − x·c − y·c + c·c.
//!
//! Invariant: the entries ascend by dimension.

use relflow_core::id::FeatureId;
use relflow_text::FAMILIES;
use serde::{Deserialize, Serialize};

/// A weighted pair vector of length one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Vector {
    /// The dimensions in ascending order, with their values.
    pub entries: Vec<(FeatureId, f64)>,
    /// Its inner product with the centre.
    pub centre_product: f64,
    /// Its further coordinates, along the main directions. These are centred already.
    pub latent: Vec<f64>,
    /// What each family's damped, idf-weighted counts were multiplied by.
    pub scales: [f64; FAMILIES.len()],
}

impl Vector {
    /// The value in `dimension`, or 0.
    pub fn value(&self, dimension: FeatureId) -> f64 {
        match self.entries.binary_search_by_key(&dimension, |&(stored, _)| stored) {
            Ok(place) => {
                let (_, value) = self.entries[place];
                value
            }
            Err(_) => 0.0,
        }
    }

    /// The inner product of the latent coordinates.
    pub fn latent_product(&self, other: &Self) -> f64 {
        ndarray::aview1(&self.latent).dot(&ndarray::aview1(&other.latent))
    }

    /// The products with `other`, dimension by dimension.
    pub fn products<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (FeatureId, f64)> + 'a {
        let is_shorter = self.entries.len() <= other.entries.len();
        let (shorter, longer) = if is_shorter { (self, other) } else { (other, self) };
        let mut rest = &longer.entries[..];
        shorter.entries.iter().filter_map(move |&(dimension, value)| {
            // Both lists ascend, and steps that double pass over a far longer one quickly.
            let mut reach = 1;
            while rest.get(reach).is_some_and(|&(other, _)| other < dimension) {
                reach *= 2;
            }
            rest = &rest
                [rest[..reach.min(rest.len())].partition_point(|&(other, _)| other < dimension)..];
            let &(found, their_value) = rest.first()?;
            (found == dimension).then_some((dimension, value * their_value))
        })
    }
}
