//! Fits and tries metrics on labelled pairs that are known by their inner products alone.

use ndarray::{Array2, Axis};
use relflow_core::parallel;
use relflow_core::settings::{Learning, Profile};

use super::constraints::{self, among};
use super::itml::{self, Aim, Constraint};
use super::model::distance;
use super::vote::{Ballot, fit_sharpness};

/// Each of this many parts is held out in turn.
const FOLDS: usize = 4;

/// The u, l and γ that the default profile chooses among, the usual ones first.
const CANDIDATES: [[f64; 3]; 4] =
    [[0.2, 4.0, 1.0], [0.2, 4.0, 0.1], [0.5, 2.5, 1.0], [0.1, 8.0, 4.0]];

/// The choice rests on at most this many pairs.
const MOST_TRIED: usize = 240;

/// Distances, each with whether its two pairs are similar.
type Distances = Vec<(f64, bool)>;

/// The fitted anchors, in an order in which any prefix is a stratified sample.
pub struct Tuning {
    pub profile: Profile,
    /// What the user has set.
    pub learning: Learning,
    pub gram: Array2<f64>,
    pub labels: Vec<Option<usize>>,
    pub relations: usize,
    pub judged: Vec<Constraint>,
}

impl Tuning {
    /// The settings, with those that the user has left open chosen by held-out log-loss. The usual
    /// ones give way only to a gain of over two standard errors, since labels are few.
    pub fn choose(&self) -> Learning {
        if self.profile == Profile::Paper {
            return self.learning;
        }
        let mut candidates = Vec::from(CANDIDATES.map(|[upper, lower, gamma]| Learning {
            upper: self.learning.upper.or(Some(upper)),
            lower: self.learning.lower.or(Some(lower)),
            gamma: self.learning.gamma.or(Some(gamma)),
            ..self.learning
        }));
        candidates.dedup();
        let losses = |learning: Learning| {
            let (_, ballots) = self.hold_out(learning, self.labels.len().min(MOST_TRIED));
            let sharpness = fit_sharpness(&ballots);
            let loss = |(ballot, truth): &(Ballot, usize)| {
                -ballot.chances(sharpness)[*truth].max(1e-3).ln()
            };
            ballots.iter().map(loss).collect::<Vec<_>>()
        };
        let (usual, mut best) = (losses(candidates[0]), (0.0, candidates[0]));
        for &candidate in &candidates[1..] {
            let gains: Vec<_> = usual.iter().zip(losses(candidate)).map(|(a, b)| a - b).collect();
            let gain: f64 = gains.iter().sum();
            let mean = gain / gains.len() as f64;
            let error = gains.iter().map(|gain| (gain - mean).powi(2)).sum::<f64>().sqrt();
            if gains.len() >= 20 && gain > (2.0 * error).max(best.0) {
                best = (gain, candidate);
            }
        }
        best.1
    }

    /// M over `points`, the constraints that it was fitted to, and what it aimed for.
    pub fn fit(&self, learning: Learning, points: &[usize]) -> (Array2<f64>, Vec<Constraint>, Aim) {
        let gram = self.gram.select(Axis(1), points).select(Axis(0), points);
        let gram = gram.as_standard_layout();
        let labels: Vec<_> = points.iter().map(|&point| self.labels[point]).collect();
        let constraints = constraints::choose(&labels, among(&self.judged, points));
        let ([upper, lower, gamma], sweeps) = match self.profile {
            Profile::Paper => {
                let (upper, lower) = constraints::percentile_bounds(gram.view());
                ([upper, lower, 0.01], 20)
            }
            _ => (CANDIDATES[0], 4),
        };
        let aim = Aim {
            upper: learning.upper.unwrap_or(upper),
            lower: learning.lower.unwrap_or(lower),
            gamma: learning.gamma.unwrap_or(gamma),
            sweeps,
            tolerance: 1e-3,
        };
        (itml::fit(gram.view(), &constraints, aim), constraints, aim)
    }

    /// Holds out each fold of the first `size` points in turn. Gives the held-out distances, and
    /// each held-out pair's ballot with its true relation.
    pub fn hold_out(&self, learning: Learning, size: usize) -> (Distances, Vec<(Ballot, usize)>) {
        let mut by_label: Vec<_> = (0..size).collect();
        by_label.sort_by_key(|&point| self.labels[point]);
        let (mut distances, mut ballots) = (Vec::new(), Vec::new());
        let try_fold = |fold| {
            let held: Vec<_> = by_label.iter().copied().skip(fold).step_by(FOLDS).collect();
            self.try_on(learning, &held, size)
        };
        parallel::in_order(FOLDS, size.pow(3), try_fold, |(more_distances, more_ballots)| {
            distances.extend(more_distances);
            ballots.extend(more_ballots);
        });
        (distances, ballots)
    }

    fn try_on(
        &self,
        learning: Learning,
        held: &[usize],
        size: usize,
    ) -> (Distances, Vec<(Ballot, usize)>) {
        let kept: Vec<_> = (0..size).filter(|point| !held.contains(point)).collect();
        let gram = self.gram.slice(ndarray::s![..size, ..size]);
        let products = gram.select(Axis(1), &kept);
        let inner = &gram + &products.dot(&self.fit(learning, &kept).0).dot(&products.t());
        let apart = |i: usize, j: usize| {
            distance(self.profile, inner[[i, j]], inner[[i, i]], inner[[j, j]])
        };
        let judged = self.judged.iter().filter(|c| c.i < size && held.contains(&c.i));
        let mut distances: Distances = judged.map(|c| (apart(c.i, c.j), c.similar)).collect();
        let mut ballots = Vec::new();
        for (point, truth) in held.iter().filter_map(|&point| Some((point, self.labels[point]?))) {
            let neighbours =
                kept.iter().filter_map(|&at| Some((apart(point, at), at, self.labels[at]?)));
            let neighbours: Vec<_> = neighbours.collect();
            // A relation's only label says nothing about how well relations are told apart.
            if neighbours.iter().any(|neighbour| neighbour.2 == truth) {
                distances.extend(neighbours.iter().map(|&(apart, _, own)| (apart, own == truth)));
                ballots.push((Ballot::count(self.profile, self.relations, neighbours), truth));
            }
        }
        (distances, ballots)
    }
}
