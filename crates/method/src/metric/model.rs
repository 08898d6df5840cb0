//! A fitted model: places pair vectors in the learned space and compares them there.
//!
//! The metric A = I + X M Xᵀ is never built. A [`Point`] carries Xᵀx and M Xᵀx instead, from which
//! any inner product under A follows.
//!
//! Invariant: X is the first anchors, as many as M has rows, and a point is compared only by the
//! model that placed it.

use ndarray::{Array1, Array2};
use relflow_core::id::{FeatureId, PairId};
use relflow_core::settings::Profile;
use relflow_core::table::pack_fields;
use rustc_hash::FxHashMap;

use super::anchors::{Anchor, Anchors};
use super::calibrate::Sigmoid;
use super::sketch::Sketches;
use super::space::Space;
use super::summary::Summaries;
use super::vector::Vector;
use super::vote::{Ballot, Vote};

/// Everything that one refit learned from the pair vectors and the labels.
#[derive(Default)]
pub struct Model {
    pub(super) space: Space,
    /// A search reads the sketches if the space has a projection, and else the summaries.
    pub(super) sketches: Sketches,
    pub(super) summaries: Summaries,
    /// The metric is I + X M Xᵀ, where X holds as many of these as M has rows.
    pub(super) anchors: Anchors,
    pub(super) m: Array2<f64>,
    /// Each anchor's squared length under the metric.
    pub(super) squared_lengths: Vec<f64>,
    /// Turns distances into similarities, if the labels were enough to fit it.
    pub(super) sigmoid: Option<Sigmoid>,
    /// The labelled relations, in alphabetical order.
    pub relations: Vec<String>,
}

pack_fields!(Model { space, sketches, summaries; anchors, m, squared_lengths, sigmoid, relations });

/// A pair vector with what the metric needs to compare it.
#[derive(Clone, Debug)]
pub struct Point {
    pub(super) vector: Vector,
    /// Xᵀx: its inner product with each anchor in X.
    pub(super) products: Array1<f64>,
    /// M Xᵀx: how much of each of those anchors the metric adds to it.
    pub(super) coefficients: Array1<f64>,
    /// xᵀAx: its squared length under the metric.
    pub(super) squared_length: f64,
}

impl Point {
    /// The weight of each dimension.
    pub fn weights(&self) -> &[(FeatureId, f64)] {
        &self.vector.entries
    }

    /// What each dimension that both have adds to their plain inner product.
    pub fn shared(&self, other: &Self) -> Vec<(FeatureId, f64)> {
        self.vector.products(&other.vector).collect()
    }
}

/// The distance between two vectors with this inner product and these squared lengths:
/// Mahalanobis in the paper's profile, and the same after normalising (2 − 2 cos) by default.
pub fn distance(profile: Profile, inner: f64, one: f64, other: f64) -> f64 {
    let distance = match profile {
        Profile::Paper => one + other - 2.0 * inner,
        _ => 2.0 - 2.0 * inner / (one * other).max(f64::MIN_POSITIVE).sqrt(),
    };
    // Rounding can leave a vector slightly apart from itself, or give a distance below zero.
    if distance < 1e-12 { 0.0 } else { distance }
}

impl Model {
    /// The model before any refit: equal weights and the identity metric.
    pub fn unfitted(profile: Profile) -> Self {
        Self { space: Space::unfitted(profile), ..Self::default() }
    }

    /// Its weights, which no label has a part in.
    pub fn space(&self) -> &Space {
        &self.space
    }

    /// The point of these counts, unless there are none.
    pub fn place(&self, dimensions: &[FeatureId], counts: &[i32]) -> Option<Point> {
        if dimensions.is_empty() {
            return None;
        }
        Some(self.point(self.space.vector(dimensions, counts)))
    }

    /// The anchors that make up X.
    pub(super) fn basis(&self) -> &[Anchor] {
        &self.anchors.all[..self.m.nrows()]
    }

    pub(super) fn point(&self, vector: Vector) -> Point {
        let products = self.anchors.products(&self.space, &vector, self.m.nrows());
        let coefficients = self.m.dot(&products);
        let squared_length = self.plain_squared_length(&vector) + products.dot(&coefficients);
        Point { vector, products, coefficients, squared_length }
    }

    /// The squared length of `vector` from the centre, before the metric.
    pub(super) fn plain_squared_length(&self, vector: &Vector) -> f64 {
        // Before centring, every vector has length one.
        let sparse = self.centred(1.0, vector.centre_product, vector.centre_product);
        sparse + vector.latent_product(vector)
    }

    /// The inner product of two vectors once the centre is taken from both. `one` and `other` are
    /// their inner products with the centre.
    pub(super) fn centred(&self, inner: f64, one: f64, other: f64) -> f64 {
        inner - (one + other) + self.space.centre_squared_length
    }

    /// How far apart two points are.
    pub fn distance(&self, one: &Point, other: &Point) -> f64 {
        debug_assert_eq!(one.products.len(), self.m.nrows(), "another model placed the point");
        let plain = one.vector.products(&other.vector).map(|(_, product)| product).sum();
        let centred = self.centred(plain, one.vector.centre_product, other.vector.centre_product);
        let latent = one.vector.latent_product(&other.vector);
        // The two differ only by rounding. Their mean makes the distance exactly symmetric.
        let forward = one.coefficients.dot(&other.products);
        let backward = other.coefficients.dot(&one.products);
        let inner = centred + latent + (forward + backward) / 2.0;
        distance(self.space.profile, inner, one.squared_length, other.squared_length)
    }

    /// The similarity at `distance`: calibrated if the labels allowed it, else the cosine.
    pub fn similarity(&self, distance: f64) -> f64 {
        let similarity = match self.sigmoid {
            Some(sigmoid) => sigmoid.at(distance),
            None => 1.0 - distance / 2.0,
        };
        similarity.clamp(0.0, 1.0)
    }

    /// The labelled relation that `point` is nearest to, and that relation's nearest pair. Only the
    /// relations that are `admitted` stand.
    pub fn vote(&self, point: &Point, admitted: impl Fn(&str) -> bool) -> Option<(Vote, PairId)> {
        if self.relations.is_empty() {
            return None;
        }
        let mut neighbours = self.neighbours(point);
        neighbours.retain(|&(.., relation)| admitted(&self.relations[relation]));
        let vote = Ballot::count(self.space.profile, self.relations.len(), neighbours).verdict()?;
        Some((vote, self.anchors.all[vote.nearest].pair))
    }

    /// The distance, place and relation of each labelled pair.
    pub fn neighbours(&self, point: &Point) -> Vec<(f64, usize, usize)> {
        // With the metric applied to the point, plain inner products with the anchors suffice.
        let mapped = self.apply_metric(point);
        let inner = self.anchors.products(&self.space, &mapped, self.anchors.all.len());
        let apart = |at: usize| {
            distance(self.space.profile, inner[at], point.squared_length, self.squared_lengths[at])
        };
        let anchors = self.anchors.all.iter().enumerate();
        anchors.filter_map(|(at, anchor)| Some((apart(at), at, anchor.relation?))).collect()
    }

    /// The sparse s for which A(x − centre) = s − centre. The coefficients sum to zero, as M is
    /// built from differences of anchors, so the anchors need no centring.
    pub(super) fn apply_metric(&self, point: &Point) -> Vector {
        if point.coefficients.is_empty() {
            return point.vector.clone();
        }
        let mut sums: FxHashMap<_, _> = point.vector.entries.iter().copied().collect();
        let mut centre_product = point.vector.centre_product;
        let mut latent = point.vector.latent.clone();
        for (anchor, coefficient) in self.anchors.all.iter().zip(&point.coefficients) {
            centre_product += coefficient * anchor.vector.centre_product;
            for (sum, value) in latent.iter_mut().zip(&anchor.vector.latent) {
                *sum += coefficient * value;
            }
            for &(dimension, value) in &anchor.vector.entries {
                *sums.entry(dimension).or_default() += coefficient * value;
            }
        }
        let mut entries: Vec<_> = sums.into_iter().collect();
        entries.sort_unstable_by_key(|&(dimension, _)| dimension);
        Vector { entries, centre_product, latent, ..Vector::default() }
    }

    /// The pairs whose vectors make up X, and M.
    pub fn metric(&self) -> (impl Iterator<Item = PairId>, &Array2<f64>) {
        (self.basis().iter().map(|anchor| anchor.pair), &self.m)
    }
}
