//! Fits and tries metrics on labelled pairs that are known by their inner products alone.
//!
//! Invariant: a held-out distance comes from a metric that was fitted without the held-out pair.

use ndarray::{Array2, Axis};
use rayon::prelude::*;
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

/// With fewer held-out ballots than this, the usual settings stay.
const FEWEST_BALLOTS: usize = 20;

/// The choice rests on at most this many pairs.
const MOST_TRIED: usize = 240;

/// What was measured on pairs while they were held out.
#[derive(Default)]
pub struct HeldOut {
    /// Distances, each with whether its two pairs are similar.
    pub distances: Vec<(f64, bool)>,
    /// Each pair's ballot, with its true relation.
    pub ballots: Vec<(Ballot, usize)>,
}

/// One run of ITML.
pub struct Fitted {
    /// The M of A = I + X M Xᵀ.
    pub m: Array2<f64>,
    pub constraints: Vec<Constraint>,
    pub aim: Aim,
}

/// The fitted anchors, in an order in which any prefix is a stratified sample.
pub struct Tuning {
    pub profile: Profile,
    /// What the user has set.
    pub learning: Learning,
    /// The anchors' inner products with each other.
    pub gram: Array2<f64>,
    /// Each anchor's relation, unless it was only judged.
    pub labels: Vec<Option<usize>>,
    /// How many relations there are.
    pub relations: usize,
    /// The user's judgements on two pairs at a time.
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
        // The user's settings can make candidates equal.
        candidates.dedup();

        if self.labels.iter().flatten().count() < FEWEST_BALLOTS {
            return candidates[0];
        }
        let usual_losses = self.losses(candidates[0]);
        let mut best = candidates[0];
        let mut best_gain = 0.0;
        for &candidate in &candidates[1..] {
            // Comparing ballot by ballot takes out how hard each pair is.
            let paired = usual_losses.iter().zip(self.losses(candidate));
            let gains: Vec<_> = paired.map(|(usual, tried)| usual - tried).collect();
            let gain: f64 = gains.iter().sum();
            let mean = gain / gains.len() as f64;
            let error = gains.iter().map(|gain| (gain - mean).powi(2)).sum::<f64>().sqrt();
            if gains.len() >= FEWEST_BALLOTS && gain > (2.0 * error).max(best_gain) {
                best = candidate;
                best_gain = gain;
            }
        }
        best
    }

    /// The log-loss of each held-out ballot under these settings.
    fn losses(&self, learning: Learning) -> Vec<f64> {
        let ballots = self.hold_out(learning, self.labels.len().min(MOST_TRIED)).ballots;
        let sharpness = fit_sharpness(&ballots);
        ballots.iter().map(|(ballot, truth)| ballot.loss(*truth, sharpness)).collect()
    }

    /// Fits a metric to the anchors at `points`.
    pub fn fit(&self, learning: Learning, points: &[usize]) -> Fitted {
        let gram = self.gram.select(Axis(1), points).select(Axis(0), points);
        // ITML reads whole rows, which is fast only if they are contiguous.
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
        let m = itml::fit(gram.view(), &constraints, aim);
        Fitted { m, constraints, aim }
    }

    /// Holds out each fold of the first `size` points in turn.
    pub fn hold_out(&self, learning: Learning, size: usize) -> HeldOut {
        // Taking every fourth point in this order gives each fold its share of each relation.
        let mut by_label: Vec<_> = (0..size).collect();
        by_label.sort_by_key(|&point| self.labels[point]);
        let try_fold = |fold| {
            let held: Vec<_> = by_label.iter().copied().skip(fold).step_by(FOLDS).collect();
            self.try_on(learning, &held, size)
        };
        let mut all = HeldOut::default();
        for fold in (0..FOLDS).into_par_iter().map(try_fold).collect::<Vec<_>>() {
            all.distances.extend(fold.distances);
            all.ballots.extend(fold.ballots);
        }
        all
    }

    /// Fits a metric to the first `size` points without the `held` ones, and measures those.
    fn try_on(&self, learning: Learning, held: &[usize], size: usize) -> HeldOut {
        let kept: Vec<_> = (0..size).filter(|point| !held.contains(point)).collect();
        let m = self.fit(learning, &kept).m;

        // xᵀAy = xᵀy + (Xᵀx)ᵀ M (Xᵀy), for all points at once.
        let gram = self.gram.slice(ndarray::s![..size, ..size]);
        let products = gram.select(Axis(1), &kept);
        let inner = &gram + &products.dot(&m).dot(&products.t());
        let apart = |i: usize, j: usize| {
            distance(self.profile, inner[[i, j]], inner[[i, i]], inner[[j, j]])
        };

        let judged = self.judged.iter().filter(|c| c.i < size && held.contains(&c.i));
        let mut distances: Vec<_> = judged.map(|c| (apart(c.i, c.j), c.similar)).collect();
        let mut ballots = Vec::new();
        for &point in held {
            let Some(truth) = self.labels[point] else { continue };
            let neighbour = |&at: &usize| Some((apart(point, at), at, self.labels[at]?));
            let neighbours: Vec<_> = kept.iter().filter_map(neighbour).collect();
            // A relation's only label says nothing about how well relations are told apart.
            if neighbours.iter().any(|&(_, _, relation)| relation == truth) {
                distances.extend(
                    neighbours.iter().map(|&(apart, _, relation)| (apart, relation == truth)),
                );
                ballots.push((Ballot::count(self.profile, self.relations, neighbours), truth));
            }
        }
        HeldOut { distances, ballots }
    }
}
