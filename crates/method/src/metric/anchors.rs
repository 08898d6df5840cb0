//! The anchors: the labelled and judged pairs, in whose span the metric is learned.
//!
//! Invariant: the anchors do not change once they are made, so the index that is built on first
//! use stays true.

use std::sync::OnceLock;

use ndarray::{Array1, Array2};
use relflow_core::id::{FeatureId, PairId};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::space::Space;
use super::vector::Vector;

/// A pair that was labelled or judged, as it was at the refit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Anchor {
    pub pair: PairId,
    pub vector: Vector,
    /// Its relation's place in the model's list, unless it was only judged.
    pub relation: Option<usize>,
}

/// The anchors' values in one dimension.
enum Holders {
    /// The place and value of each anchor that has it, by ascending place.
    Few(Vec<(usize, f64)>),
    /// The value of every anchor, which is added many times faster.
    Many(Vec<f64>),
}

type Index = FxHashMap<FeatureId, Holders>;

/// The anchors, with an index from each dimension to those that have it.
#[derive(Default, Serialize, Deserialize)]
pub struct Anchors {
    pub all: Vec<Anchor>,
    #[serde(skip)]
    index: OnceLock<Index>,
}

impl Anchors {
    pub fn new(all: Vec<Anchor>) -> Self {
        Self { all, index: OnceLock::new() }
    }

    /// The inner products of the first `count` anchors with each other, all centred.
    pub fn gram(&self, space: &Space, count: usize) -> Array2<f64> {
        let mut gram = Array2::zeros((count, count));
        for (mut row, anchor) in gram.rows_mut().into_iter().zip(&self.all) {
            row.assign(&self.products(space, &anchor.vector, count));
        }
        gram
    }

    /// The inner products of `vector` with the first `count` anchors, all centred.
    pub fn products(&self, space: &Space, vector: &Vector, count: usize) -> Array1<f64> {
        if count == 0 {
            return Array1::zeros(0);
        }
        // The centre and the latent coordinates matter even where no dimension is shared.
        let dense_part = |anchor: &Anchor| {
            space.centre_squared_length - anchor.vector.centre_product - vector.centre_product
                + anchor.vector.latent_product(vector)
        };
        let mut products: Vec<_> = self.all[..count].iter().map(dense_part).collect();

        let index = self.index.get_or_init(|| self.build_index());
        for (dimension, value) in &vector.entries {
            match index.get(dimension) {
                Some(Holders::Few(holders)) => {
                    for (place, theirs) in holders.iter().take_while(|(place, _)| *place < count) {
                        products[*place] += value * theirs;
                    }
                }
                Some(Holders::Many(values)) => {
                    for (product, theirs) in products.iter_mut().zip(values) {
                        *product += value * theirs;
                    }
                }
                None => {}
            }
        }
        products.into()
    }

    fn build_index(&self) -> Index {
        let mut index = FxHashMap::<_, Vec<_>>::default();
        for (place, anchor) in self.all.iter().enumerate() {
            for &(dimension, value) in &anchor.vector.entries {
                index.entry(dimension).or_default().push((place, value));
            }
        }
        let packed = |holders: Vec<(usize, f64)>| {
            if 4 * holders.len() < self.all.len() {
                return Holders::Few(holders);
            }
            let mut values = vec![0.0; self.all.len()];
            holders.into_iter().for_each(|(place, value)| values[place] = value);
            Holders::Many(values)
        };
        index.into_iter().map(|(dimension, holders)| (dimension, packed(holders))).collect()
    }
}
