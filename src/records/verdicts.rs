//! What people say of single facts.
//!
//! Invariant: a verdict changes no label, so taking it back leaves the lessons as they were.

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::label::Label;
use super::label_set::LabelSet;

/// What a person has said of a fact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FactVerdict {
    /// It was confirmed, or its pair is labelled with its relation
    Confirmed,
    /// It was rejected, or its pair is labelled none
    Rejected,
}

/// One verdict on any number of facts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ruling {
    /// The facts, each under every pair of names that its sentences give it. Those are what is left
    /// of a fact when a merge of names is undone.
    pub facts: Vec<Label>,
    /// The stored verdicts on them, which may spell the names in other ways.
    pub earlier: Vec<Label>,
    /// The verdict, or none to take the earlier ones back.
    pub verdict: Option<FactVerdict>,
}

impl LabelSet {
    /// The confirmed and the rejected facts.
    pub fn verdicts(&self) -> impl Iterator<Item = &Label> {
        self.confirmations.iter().chain(&self.rejections)
    }

    /// Keeps only the verdicts that are `wanted`.
    pub fn retain_verdicts(&mut self, wanted: impl Fn(&Label) -> bool) {
        self.confirmations.retain(&wanted);
        self.rejections.retain(&wanted);
    }

    /// Stores `ruling` in place of the earlier verdicts on its facts.
    pub fn rule(&mut self, Ruling { facts, earlier, verdict }: Ruling) {
        let replaced: FxHashSet<_> = facts.iter().chain(&earlier).collect();
        self.retain_verdicts(|fact| !replaced.contains(fact));
        match verdict {
            Some(FactVerdict::Confirmed) => self.confirmations.extend(facts),
            Some(FactVerdict::Rejected) => self.rejections.extend(facts),
            None => {}
        }
        self.put_in_order();
    }
}
