//! Measures whether labelling the pairs that relflow suggests beats labelling pairs at random.
//!
//! Both orders take their labels from a fold's training part, and are scored on its test part.

use relflow_reader::Asking;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::relations::{Method, Trial};
use super::scores::mean;
use crate::error::Result;

/// Labels are added this many at a time, for this many rounds.
const STEP: usize = 5;
const ROUNDS: usize = 8;

/// How many random orders are tried on each fold.
const DRAWS: u64 = 4;

/// The held-out accuracy with this many labels, by how they were chosen from the training folds.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct AccuracyByLabels {
    pub labels: usize,
    pub suggested: f64,
    pub random: f64,
}

impl Trial<'_> {
    /// Starts without labels, and reveals those that are suggested, or as many at random.
    pub fn follow_suggestions(&self) -> Result<Vec<AccuracyByLabels>> {
        let method = self.own_method();
        let mut suggested = Vec::new();
        let mut random = Vec::new();
        for fold in &self.folds {
            let order = self.suggested_order(&fold.training);
            suggested.push(self.curve(&method, &order, &fold.test)?);
            for draw in 0..DRAWS {
                let order = self.shuffled(&fold.training, draw);
                random.push(self.curve(&method, &order, &fold.test)?);
            }
        }
        // Once a fold has run out of labels, a round would claim more than were used.
        let available = self.folds.iter().map(|fold| fold.training.len()).min().unwrap_or(0);
        let rounds = ROUNDS.min(available.div_ceil(STEP));
        let progress = |round| AccuracyByLabels {
            labels: (round + 1) * STEP,
            suggested: mean_after(round, &suggested),
            random: mean_after(round, &random),
        };
        Ok((0..rounds).map(progress).collect())
    }

    /// The accuracy of the metric on `test` after each round, as the labels of `order` are revealed.
    fn curve(&self, method: &Method, order: &[usize], test: &[usize]) -> Result<Vec<f64>> {
        let mut accuracies = Vec::new();
        for round in 1..=ROUNDS {
            let known = &order[..order.len().min(round * STEP)];
            let model = method.train(known)?;
            let is_right = |&label: &usize| {
                self.guess(method, &model, None, label).closest.as_deref()
                    == Some(self.relation(label))
            };
            accuracies.push(mean(test.iter().map(is_right)).unwrap_or(0.0));
        }
        Ok(accuracies)
    }

    /// The labels of `pool` in the order in which a user who follows the suggestions would give them.
    fn suggested_order(&self, pool: &[usize]) -> Vec<usize> {
        let mut open: FxHashMap<_, _> =
            pool.iter().map(|&at| (self.pairs[at].link(), at)).collect();
        let mut known = Vec::new();
        for _ in 0..ROUNDS {
            let is_known = |link| !open.contains_key(&link);
            let asking = Asking { is_known: &is_known, labels: known.len(), only: None, top: STEP };
            let asked = self.classifier(&known).suggest(&self.snapshot.view, &asking);
            known.extend(asked.iter().filter_map(|one| open.remove(&one.candidate.pair().link())));
        }
        known
    }
}

fn mean_after(round: usize, curves: &[Vec<f64>]) -> f64 {
    mean(curves.iter().map(|curve| curve[round])).unwrap_or(0.0)
}
