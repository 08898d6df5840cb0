//! Measures whether the store's own method notices a relation that it has no labels for.
//!
//! The model that judges a pair has seen no label of the pair's fold, and none of the relation that
//! is left out.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::relations::{Method, Trial};
use super::scores::mean;
use crate::error::Result;

/// How often "none fits" is said when one relation is not taught.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct LeftOut {
    pub left_out: String,
    /// Of its held-out pairs; the more the better.
    pub flagged: Option<f64>,
    /// Of the other relations' held-out pairs; the fewer the better.
    pub others_flagged: Option<f64>,
}

impl Trial<'_> {
    /// Leaves out each relation in turn.
    pub fn leave_out(&self) -> Result<Vec<LeftOut>> {
        let relations: BTreeSet<_> =
            (0..self.labels.len()).map(|label| self.relation(label)).collect();
        let method = self.own_method();
        relations.into_iter().map(|relation| self.without(relation, &method)).collect()
    }

    fn without(&self, left_out: &str, method: &Method) -> Result<LeftOut> {
        let mut own_flags = Vec::new();
        let mut other_flags = Vec::new();
        for fold in &self.folds {
            let mut training = fold.training.clone();
            training.retain(|&label| self.relation(label) != left_out);
            let model = method.train(&training)?;
            for &label in &fold.test {
                // A pair without evidence gets no answer at all, so it counts on neither side.
                let Some(point) = method.place(&model, label) else { continue };
                let none_fits =
                    model.classify(&point).is_none_or(|(verdict, _)| !model.fits(&point, &verdict));
                if self.relation(label) == left_out {
                    own_flags.push(none_fits);
                } else {
                    other_flags.push(none_fits);
                }
            }
        }
        Ok(LeftOut {
            left_out: left_out.into(),
            flagged: mean(own_flags),
            others_flagged: mean(other_flags),
        })
    }
}
