//! Two more trials of the store's own method: relations that it was not taught, and labels that
//! it chooses itself.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::relations::{Method, Trial};
use super::scores::mean;
use crate::error::Result;

/// Labels are added this many at a time, for so many rounds.
const STEP: usize = 5;
const ROUNDS: usize = 8;

/// How many random orders are tried on each fold.
const DRAWS: u64 = 4;

/// How often "none fits" is said when one relation is not taught.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct LeftOut {
    pub left_out: String,
    /// Of its held-out pairs; the more the better.
    pub flagged: Option<f64>,
    /// Of the other relations' held-out pairs; the fewer the better.
    pub others_flagged: Option<f64>,
}

/// The held-out accuracy with so many labels, by how they were chosen from the training folds.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Progress {
    pub labels: usize,
    pub suggested: f64,
    pub random: f64,
}

impl Trial<'_> {
    /// Leaves out each relation in turn.
    pub fn leave_out(&self) -> Result<Vec<LeftOut>> {
        let relations: BTreeSet<_> =
            (0..self.cases.len()).map(|case| self.relation(case)).collect();
        let method = self.own();
        let without = |left_out: &str| {
            let mut flags = [Vec::new(), Vec::new()];
            for [training, test] in &self.folds {
                let taught =
                    training.iter().copied().filter(|&case| self.relation(case) != left_out);
                let model = method.teach(&taught.collect::<Vec<_>>())?;
                for &case in test {
                    let flag = method.place(&model, case).map(|point| {
                        model
                            .classify(&point)
                            .is_none_or(|(verdict, _)| !model.fits(&point, &verdict))
                    });
                    flags[usize::from(self.relation(case) != left_out)].extend(flag);
                }
            }
            let [flagged, others_flagged] = flags.map(|flags| mean(flags.into_iter()));
            Ok(LeftOut { left_out: left_out.into(), flagged, others_flagged })
        };
        relations.into_iter().map(without).collect()
    }

    /// Starts without labels, and reveals those that are suggested, or as many at random.
    pub fn follow_suggestions(&self) -> Result<Vec<Progress>> {
        let (method, mut suggested, mut random) = (self.own(), Vec::new(), Vec::new());
        for [pool, test] in &self.folds {
            let mut known = Vec::new();
            for _ in 0..ROUNDS {
                let model = method.teach(&known)?;
                let open = pool.iter().filter(|case| !known.contains(case));
                let (open, points): (Vec<usize>, Vec<_>) =
                    open.filter_map(|&case| Some((case, method.place(&model, case)?))).unzip();
                known.extend(model.suggest(&points, STEP).into_iter().map(|at| open[at]));
            }
            suggested.push(self.curve(&method, &known, test)?);
            for draw in 0..DRAWS {
                random.push(self.curve(&method, &self.few(pool, usize::MAX, draw), test)?);
            }
        }
        let at = |curves: &[Vec<f64>], round: usize| {
            mean(curves.iter().map(|c| c[round])).unwrap_or(0.0)
        };
        let progress = |round| Progress {
            labels: (round + 1) * STEP,
            suggested: at(&suggested, round),
            random: at(&random, round),
        };
        let most = self.folds.iter().map(|[pool, _]| pool.len()).min().unwrap_or(0);
        Ok((0..ROUNDS.min(most.div_ceil(STEP))).map(progress).collect())
    }

    /// The accuracy on `test` after each round, as the labels of `order` are revealed.
    fn curve(&self, method: &Method, order: &[usize], test: &[usize]) -> Result<Vec<f64>> {
        let accuracy = |round: usize| {
            let known = &order[..order.len().min(round * STEP)];
            let model = method.teach(known)?;
            let outcomes = test.iter().map(|&case| self.by_model(method, &model, known, case));
            Ok(mean(outcomes.map(|outcome| outcome.is_right())).unwrap_or(0.0))
        };
        (1..=ROUNDS).map(accuracy).collect()
    }
}
