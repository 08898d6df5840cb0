//! Fits a model: weights from all pairs, the metric from the labelled ones, and calibration
//! from distances that a metric was not trained on.

use ndarray::{Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use super::calibrate::Sigmoid;
use super::constraints;
use super::itml::{self, Aim, Constraint};
use super::model::{Anchor, Anchors, Model, distance};
use super::space::Space;
use super::vote::{Ballot, fit_reach, fit_sharpness};
use crate::id::{FeatureId, PairId, fingerprint};
use crate::settings::{Learning, Profile};
use crate::table::Table;

/// The metric is fitted on at most this many pairs. All labelled pairs vote.
const MOST_FITTED: usize = 1000;

/// Calibration holds out each of this many parts in turn.
const FOLDS: usize = 4;

/// A pair to learn from, with its counts.
#[derive(Clone, Debug)]
pub struct Example {
    /// The pair.
    pub pair: PairId,
    /// Its dimensions and their counts, which must not be empty.
    pub counts: (Vec<FeatureId>, Vec<i32>),
    /// Its label, unless it was only judged.
    pub relation: Option<String>,
}

/// What there is to learn from.
#[derive(Clone, Debug, Default)]
pub struct Teaching {
    /// The labelled and judged pairs.
    pub examples: Vec<Example>,
    /// Judgements on places in `examples`.
    pub judged: Vec<Constraint>,
}

/// How a fit went.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fit {
    /// The labelled and judged pairs that have evidence.
    pub examples: usize,
    /// The constraints that ITML was given.
    pub constraints: usize,
    /// Those of them on two pairs with the same vector, which it skipped.
    pub skipped: usize,
    /// The share of labelled pairs that were classified rightly while held out.
    pub accuracy: Option<f64>,
}

impl Model {
    /// Fits a model. Fails with the reason if the metric comes out unsound.
    pub fn learn(
        profile: Profile,
        learning: Learning,
        vectors: &Table<PairId, FeatureId>,
        teaching: &Teaching,
    ) -> Result<(Self, Fit), String> {
        let space = Space::fit(profile, vectors);
        let (anchors, relations, judged) = anchors(&space, teaching);
        let size = anchors.all.len().min(MOST_FITTED);
        let mut gram = Array2::zeros((size, size));
        for (mut row, anchor) in gram.rows_mut().into_iter().zip(&anchors.all) {
            row.assign(&anchors.products(&space, &anchor.vector, size));
        }
        let labels: Vec<_> = anchors.all[..size].iter().map(|anchor| anchor.relation).collect();
        let course = Course { profile, learning, gram, labels, relations: relations.len(), judged };
        let (m, constraints) = course.fit(&(0..size).collect::<Vec<_>>());
        let (distances, ballots) = course.hold_out();
        let is_right = |(ballot, truth): &&(Ballot, usize)| {
            ballot.verdict(1.0).is_some_and(|v| v.relation == *truth)
        };
        let fit = Fit {
            examples: anchors.all.len(),
            constraints: constraints.len(),
            skipped: constraints.iter().filter(|c| !itml::is_usable(course.gram.view(), c)).count(),
            accuracy: (!ballots.is_empty())
                .then(|| ballots.iter().filter(is_right).count() as f64 / ballots.len() as f64),
        };
        let (sigmoid, sharpness) = (Sigmoid::fit(&distances), fit_sharpness(&ballots));
        let mut model = Self {
            space,
            anchors,
            m,
            sigmoid,
            sharpness,
            reach: fit_reach(&ballots),
            relations,
            ..Self::default()
        };
        model.masses =
            model.anchors.all.iter().map(|a| model.point(a.vector.clone()).mass).collect();
        if !model.masses.iter().all(|mass| mass.is_finite() && *mass > 0.0) {
            return Err("the learned metric is not positive definite; try a smaller gamma".into());
        }
        model.summaries = model.summarise(vectors);
        Ok((model, fit))
    }
}

/// The examples as anchors in an order that only their counts and labels decide, the names of
/// the relations, and the judgements on the new places.
fn anchors(space: &Space, teaching: &Teaching) -> (Anchors, Vec<String>, Vec<Constraint>) {
    let examples = &teaching.examples;
    let mut relations: Vec<_> =
        examples.iter().filter_map(|example| example.relation.clone()).collect();
    relations.sort();
    relations.dedup();
    let relation = |at: usize| relations.binary_search(examples[at].relation.as_ref()?).ok();
    let mut by_content: Vec<_> = (0..examples.len()).collect();
    by_content.sort_by_cached_key(|&at| {
        (fingerprint(&examples[at].counts), relation(at), examples[at].pair)
    });
    let strata: Vec<_> = by_content.iter().map(|&at| relation(at)).collect();
    let order: Vec<_> =
        constraints::stratified(&strata).into_iter().map(|at| by_content[at]).collect();
    let anchors = order.iter().map(|&at| {
        let Example { pair, counts: (dimensions, counts), .. } = &examples[at];
        Anchor { pair: *pair, vector: space.vector(dimensions, counts), relation: relation(at) }
    });
    let mut judged = among(&teaching.judged, &order);
    judged.sort_unstable();
    (Anchors::new(anchors.collect()), relations, judged)
}

/// The constraints between `points`, on their places in that list.
fn among(constraints: &[Constraint], points: &[usize]) -> Vec<Constraint> {
    let places: rustc_hash::FxHashMap<_, _> = points.iter().zip(0..).collect();
    let placed = constraints.iter().filter_map(|c| {
        let (i, j): (usize, usize) = (*places.get(&c.i)?, *places.get(&c.j)?);
        Some(Constraint { i: i.max(j), j: i.min(j), similar: c.similar })
    });
    placed.collect()
}

/// Distances, each with whether its two pairs are similar.
type Distances = Vec<(f64, bool)>;

/// The fitted anchors, known by their inner products alone.
struct Course {
    profile: Profile,
    learning: Learning,
    gram: Array2<f64>,
    labels: Vec<Option<usize>>,
    relations: usize,
    judged: Vec<Constraint>,
}

impl Course {
    fn aim(&self, gram: ArrayView2<'_, f64>) -> Aim {
        let ((upper, lower), gamma, sweeps) = match self.profile {
            Profile::Paper => (constraints::percentile_bounds(gram), 0.01, 20),
            Profile::Default => ((0.2, 4.0), 1.0, 4),
        };
        Aim {
            upper: self.learning.upper.unwrap_or(upper),
            lower: self.learning.lower.unwrap_or(lower),
            gamma: self.learning.gamma.unwrap_or(gamma),
            sweeps,
            tolerance: 1e-3,
        }
    }

    /// M over `points`, and the constraints that it was fitted to.
    fn fit(&self, points: &[usize]) -> (Array2<f64>, Vec<Constraint>) {
        let gram = self.gram.select(Axis(1), points).select(Axis(0), points);
        let gram = gram.as_standard_layout();
        let labels: Vec<_> = points.iter().map(|&point| self.labels[point]).collect();
        let constraints = constraints::choose(&labels, among(&self.judged, points));
        (itml::fit(gram.view(), &constraints, self.aim(gram.view())), constraints)
    }

    /// Holds out each fold in turn. Gives the held-out distances with whether the two pairs are
    /// similar, and each held-out pair's ballot with its true relation.
    fn hold_out(&self) -> (Distances, Vec<(Ballot, usize)>) {
        let mut by_label: Vec<_> = (0..self.labels.len()).collect();
        by_label.sort_by_key(|&point| self.labels[point]);
        let (mut distances, mut ballots) = (Vec::new(), Vec::new());
        for fold in 0..FOLDS {
            let held: Vec<_> = by_label.iter().copied().skip(fold).step_by(FOLDS).collect();
            let kept: Vec<_> =
                (0..self.labels.len()).filter(|point| !held.contains(point)).collect();
            let products = self.gram.select(Axis(1), &kept);
            let inner = &self.gram + &products.dot(&self.fit(&kept).0).dot(&products.t());
            let apart = |i: usize, j: usize| {
                distance(self.profile, inner[[i, j]], inner[[i, i]], inner[[j, j]])
            };
            let judged =
                self.judged.iter().filter(|c| c.i < self.labels.len() && held.contains(&c.i));
            distances.extend(judged.map(|c| (apart(c.i, c.j), c.similar)));
            for (point, truth) in
                held.iter().filter_map(|&point| Some((point, self.labels[point]?)))
            {
                let neighbours =
                    kept.iter().filter_map(|&at| Some((apart(point, at), at, self.labels[at]?)));
                let neighbours: Vec<_> = neighbours.collect();
                // A relation's only label says nothing about how well relations are told apart.
                if neighbours.iter().any(|neighbour| neighbour.2 == truth) {
                    distances.extend(
                        neighbours
                            .iter()
                            .map(|&(distance, _, relation)| (distance, relation == truth)),
                    );
                    ballots.push((Ballot::count(self.profile, self.relations, neighbours), truth));
                }
            }
        }
        (distances, ballots)
    }
}
