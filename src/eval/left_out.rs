//! Measures whether the store's own method notices a relation that it has no labels for.
//!
//! The relations that judge a pair have seen no label of its fold. Each is learned from its own
//! labels alone, so leaving one out leaves the others as they are.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::relations::Trial;
use super::scores::mean;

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
    pub fn leave_out(&self) -> Vec<LeftOut> {
        // For each held-out pair with evidence: its relation, and those that are listed for it.
        let mut held_out = Vec::new();
        for fold in &self.folds {
            let classifier = self.classifier(&fold.training);
            let has_evidence = |label: &&usize| self.snapshot.ends(self.pairs[**label]).is_some();
            for &label in fold.test.iter().filter(has_evidence) {
                let listed = self.listed(&classifier, label).into_iter();
                let listed: Vec<_> = listed.map(|(relation, _)| relation.to_owned()).collect();
                held_out.push((self.relation(label), listed));
            }
        }
        let without = |left_out: &str| {
            let flagged = |is_own: bool| {
                let pairs =
                    held_out.iter().filter(|(relation, _)| (*relation == left_out) == is_own);
                mean(pairs.map(|(_, listed)| listed.iter().all(|relation| relation == left_out)))
            };
            LeftOut {
                left_out: left_out.into(),
                flagged: flagged(true),
                others_flagged: flagged(false),
            }
        };
        let relations = (0..self.labels.len()).map(|label| self.relation(label));
        relations.collect::<BTreeSet<_>>().into_iter().map(without).collect()
    }
}
