//! A fitted model: places pair vectors in the learned space and compares them there.

use std::sync::OnceLock;

use ndarray::{Array1, Array2};
use relflow_core::id::{FeatureId, PairId};
use relflow_core::settings::Profile;
use relflow_core::table::pack_fields;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::calibrate::Sigmoid;
use super::search::Summaries;
use super::space::{Space, Vector};
use super::support::Support;
use super::vote::{Ballot, DEFAULT_SHARPNESS, Vote};

/// A pair this near to a labelled one has its relation, whatever else speaks against it.
const SAME: f64 = 0.01;

/// A pair that was labelled or judged, as it was at the refit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Anchor {
    pub pair: PairId,
    pub vector: Vector,
    /// Its relation's place in [`Model::relations`].
    pub relation: Option<usize>,
}

/// The anchors, with an index from each dimension to those that have it.
#[derive(Default, Serialize, Deserialize)]
pub struct Anchors {
    pub all: Vec<Anchor>,
    #[serde(skip)]
    index: OnceLock<FxHashMap<FeatureId, Vec<(usize, f64)>>>,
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
        let index = self.index.get_or_init(|| {
            let mut index = FxHashMap::<_, Vec<_>>::default();
            for (place, anchor) in self.all.iter().enumerate() {
                for &(dimension, value) in &anchor.vector.entries {
                    index.entry(dimension).or_default().push((place, value));
                }
            }
            index
        });
        let centring = |anchor: &Anchor| {
            space.centre_mass - anchor.vector.lean - vector.lean + anchor.vector.kinship(vector)
        };
        let mut products: Vec<_> = self.all[..count].iter().map(centring).collect();
        for (dimension, value) in vector.entries.iter().take_while(|_| count > 0) {
            let holders = index.get(dimension).map_or(&[][..], Vec::as_slice);
            for (place, theirs) in holders.iter().take_while(|(place, _)| *place < count) {
                products[*place] += value * theirs;
            }
        }
        products.into()
    }
}

/// Everything that one refit learned from the pair vectors and the labels.
#[derive(Default)]
pub struct Model {
    pub(super) space: Space,
    pub(super) summaries: Summaries,
    /// The metric is I + X M Xᵀ, where X holds as many of these as M has rows.
    pub(super) anchors: Anchors,
    pub(super) m: Array2<f64>,
    /// Each anchor's squared length under the metric.
    pub(super) masses: Vec<f64>,
    pub(super) sigmoid: Option<Sigmoid>,
    pub(super) sharpness: f64,
    pub(super) reach: f64,
    pub(super) support: Support,
    /// The labelled relations, in alphabetical order.
    pub relations: Vec<String>,
}

pack_fields!(Model { space, summaries; anchors, m, masses, sigmoid, sharpness, reach, support, relations });

/// A pair vector with what the metric needs to compare it.
#[derive(Clone, Debug)]
pub struct Point {
    pub(super) vector: Vector,
    /// Xᵀx.
    pub(super) products: Array1<f64>,
    /// M Xᵀx.
    pub(super) pull: Array1<f64>,
    /// xᵀAx.
    pub(super) mass: f64,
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
    if distance < 1e-12 { 0.0 } else { distance }
}

impl Model {
    /// The model before any refit: equal weights and the identity metric.
    pub fn unfitted(profile: Profile) -> Self {
        Self { space: Space::unfitted(profile), sharpness: DEFAULT_SHARPNESS, ..Self::default() }
    }

    /// The point of these counts, unless there are none.
    pub fn place(&self, dimensions: &[FeatureId], counts: &[i32]) -> Option<Point> {
        (!dimensions.is_empty()).then(|| self.point(self.space.vector(dimensions, counts)))
    }

    pub(super) fn point(&self, vector: Vector) -> Point {
        let products = self.anchors.products(&self.space, &vector, self.m.nrows());
        let pull = self.m.dot(&products);
        let mass = self.plain_mass(&vector) + products.dot(&pull);
        Point { vector, products, pull, mass }
    }

    /// The squared length of `vector` from the centre, before the metric.
    pub(super) fn plain_mass(&self, vector: &Vector) -> f64 {
        self.centred(1.0, vector.lean, vector.lean) + vector.kinship(vector)
    }

    /// The inner product of two vectors once the centre is taken from both.
    pub(super) fn centred(&self, inner: f64, lean: f64, other_lean: f64) -> f64 {
        inner - (lean + other_lean) + self.space.centre_mass
    }

    /// How far apart two points are.
    pub fn distance(&self, one: &Point, other: &Point) -> f64 {
        let plain = one.vector.products(&other.vector).map(|(_, product)| product).sum();
        let learned = (one.pull.dot(&other.products) + other.pull.dot(&one.products)) / 2.0;
        let inner = self.centred(plain, one.vector.lean, other.vector.lean)
            + one.vector.kinship(&other.vector)
            + learned;
        distance(self.space.profile, inner, one.mass, other.mass)
    }

    /// The similarity at `distance`: calibrated if the labels allowed it, else the cosine.
    pub fn similarity(&self, distance: f64) -> f64 {
        self.sigmoid.map_or(1.0 - distance / 2.0, |sigmoid| sigmoid.at(distance)).clamp(0.0, 1.0)
    }

    /// The relation that `point` lies within reach of, or is clearly similar to, with the distance.
    pub fn fitting(&self, point: &Point) -> Option<(&str, f64)> {
        let (verdict, _) = self.classify(point)?;
        let is_alike = self.sigmoid.is_some_and(|sigmoid| sigmoid.at(verdict.distance) >= 0.8);
        (is_alike || verdict.distance <= self.reach)
            .then(|| (&*self.relations[verdict.relation], verdict.distance))
    }

    /// Whether the relation of `verdict` fits `point`, rather than being only the least unlike it.
    pub fn fits(&self, point: &Point, verdict: &Vote) -> bool {
        let mass = point.mass - point.products.dot(&point.pull);
        verdict.distance < SAME || self.support.fits(point.products.view(), mass, verdict.relation)
    }

    /// The relation of `point` by the labelled pairs, and that relation's nearest pair.
    pub fn classify(&self, point: &Point) -> Option<(Vote, PairId)> {
        let verdict = self.ballot(point).verdict(self.sharpness)?;
        Some((verdict, self.anchors.all[verdict.nearest].pair))
    }

    pub(super) fn ballot(&self, point: &Point) -> Ballot {
        Ballot::count(self.space.profile, self.relations.len(), self.neighbours(point))
    }

    /// The distance, place and relation of each labelled pair.
    pub fn neighbours(&self, point: &Point) -> Vec<(f64, usize, usize)> {
        // Ax = x + X·pull, so one sparse vector gives the inner product with every anchor.
        let stretched = self.stretch(point);
        let inner = self.anchors.products(&self.space, &stretched, self.anchors.all.len());
        let apart =
            |at: usize| distance(self.space.profile, inner[at], point.mass, self.masses[at]);
        let anchors = self.anchors.all.iter().enumerate();
        anchors.filter_map(|(at, anchor)| Some((apart(at), at, anchor.relation?))).collect()
    }

    /// How the metric ties `dimension` to the `top` others that are `wanted` and that it ties it
    /// to most: the cosine of the two axes in the learned space. Without learning it is 0.
    pub fn ties(
        &self,
        dimension: FeatureId,
        top: usize,
        wanted: impl Fn(FeatureId) -> bool,
    ) -> Vec<(FeatureId, f64)> {
        let basis = &self.anchors.all[..self.m.nrows()];
        let column = |dimension| {
            let value = |anchor: &Anchor| {
                let entries = &anchor.vector.entries;
                entries.binary_search_by_key(&dimension, |e| e.0).map_or(0.0, |at| entries[at].1)
            };
            basis.iter().map(value).collect::<Array1<f64>>()
        };
        let (products, vector) = (column(dimension), Vector::default());
        let pull = self.m.dot(&products);
        let axis = Point { mass: 1.0 + products.dot(&pull), vector, products, pull };
        let mut ties = self.stretch(&axis).entries;
        ties.retain(|&(other, inner)| inner > 0.0 && other != dimension && wanted(other));
        ties.sort_by(|one, other| other.1.total_cmp(&one.1));
        ties.truncate(top);
        for (other, inner) in &mut ties {
            let products = column(*other);
            *inner /= (axis.mass * (1.0 + products.dot(&self.m.dot(&products)))).sqrt();
        }
        ties.sort_by(|one, other| other.1.total_cmp(&one.1));
        ties
    }

    /// The sparse s for which A(x − centre) = s − centre. The pulls sum to zero, as M is built
    /// from differences of anchors, so the anchors need no centring.
    pub(super) fn stretch(&self, point: &Point) -> Vector {
        let mut sum: FxHashMap<_, _> = point.vector.entries.iter().copied().collect();
        let (mut lean, mut latent) = (point.vector.lean, point.vector.latent.clone());
        for (anchor, pull) in self.anchors.all.iter().zip(&point.pull) {
            lean += pull * anchor.vector.lean;
            latent.iter_mut().zip(&anchor.vector.latent).for_each(|(sum, own)| *sum += pull * own);
            for &(dimension, value) in &anchor.vector.entries {
                *sum.entry(dimension).or_default() += pull * value;
            }
        }
        let mut entries: Vec<_> = sum.into_iter().collect();
        entries.sort_unstable_by_key(|entry| entry.0);
        Vector { entries, lean, latent, ..Vector::default() }
    }

    /// The pairs whose vectors make up X, and M.
    pub fn metric(&self) -> (impl Iterator<Item = PairId>, &Array2<f64>) {
        let basis = self.anchors.all[..self.m.nrows()].iter();
        (basis.map(|anchor| anchor.pair), &self.m)
    }
}
