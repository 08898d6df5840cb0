//! Reads from the metric which dimensions it has learned to treat alike.
//!
//! Invariant: a tie comes from M alone, so a model without labels has none.

use ndarray::Array1;
use relflow_core::id::FeatureId;

use super::model::{Model, Point};
use super::vector::Vector;

impl Model {
    /// How the metric ties `dimension` to the `top` others that are `wanted` and that it ties it
    /// to most: the cosine of the two axes in the learned space. Without learning it is 0.
    pub fn ties(
        &self,
        dimension: FeatureId,
        top: usize,
        wanted: impl Fn(FeatureId) -> bool,
    ) -> Vec<(FeatureId, f64)> {
        let strongest_first =
            |(_, one): &(FeatureId, f64), (_, other): &(FeatureId, f64)| other.total_cmp(one);
        let axis = self.axis(dimension);
        let mut ties = self.apply_metric(&axis).entries;
        ties.retain(|&(other, inner)| inner > 0.0 && other != dimension && wanted(other));
        // An axis's length costs O(anchors²), so the choice goes by inner product and only the
        // chosen become cosines.
        ties.sort_by(strongest_first);
        ties.truncate(top);
        for (other, inner) in &mut ties {
            *inner /= (axis.squared_length * self.axis(*other).squared_length).sqrt();
        }
        ties.sort_by(strongest_first);
        ties
    }

    /// The unit vector along `dimension`. Its one entry is left out, as it ties nothing.
    fn axis(&self, dimension: FeatureId) -> Point {
        let values = self.basis().iter().map(|anchor| anchor.vector.value(dimension));
        let products: Array1<f64> = values.collect();
        let coefficients = self.m.dot(&products);
        let squared_length = 1.0 + products.dot(&coefficients);
        Point { vector: Vector::default(), products, coefficients, squared_length }
    }
}
