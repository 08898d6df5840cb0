//! What people have decided about pairs and facts, by the link that each decision is about.
//!
//! Invariant: a decision holds at once and whatever the reader says, so it needs no refit.

use relflow_core::id::PairId;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::snapshot::Snapshot;
use crate::records::Label;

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

/// A label or a rejected fact, with the pair that its spellings name.
#[derive(Clone)]
pub struct Decision {
    /// The pair, in the label's order.
    pub pair: PairId,
    /// The label as it is stored.
    pub label: Label,
    /// Whether it says that the pair does not have the label's relation.
    pub is_rejection: bool,
}

impl Decision {
    /// Whether it says that the pair has a relation.
    pub fn confirms(&self) -> bool {
        !self.is_rejection && !self.label.is_none()
    }

    /// Whether it is about `relation` in the order of `pair`, or in either if that is symmetric.
    pub fn is_about(&self, pair: PairId, relation: &str, is_symmetric: bool) -> bool {
        self.label.relation == relation && (is_symmetric || self.pair == pair)
    }
}

/// The decisions of one snapshot.
pub struct Decisions(FxHashMap<PairId, Vec<Decision>>);

impl Decisions {
    /// Joins the labels and rejected facts of `snapshot` to its pairs.
    pub fn of(snapshot: &Snapshot) -> Self {
        let mut by_link = FxHashMap::<_, Vec<_>>::default();
        for (labels, is_rejection) in
            [(&snapshot.label_set.labels, false), (&snapshot.label_set.rejections, true)]
        {
            for label in labels {
                let pair = snapshot.pair(&label.a, &label.b);
                by_link.entry(pair.link()).or_default().push(Decision {
                    pair,
                    label: label.clone(),
                    is_rejection,
                });
            }
        }
        Self(by_link)
    }

    /// Every link with a decision, in no order.
    pub fn links(&self) -> impl Iterator<Item = PairId> {
        self.0.keys().copied()
    }

    /// The decisions on either order of `pair`.
    pub fn on(&self, pair: PairId) -> &[Decision] {
        self.0.get(&pair.link()).map_or(&[], Vec::as_slice)
    }

    /// The labels of `pair`, in that order.
    pub fn labels(&self, pair: PairId) -> impl Iterator<Item = &Label> {
        self.on(pair)
            .iter()
            .filter(move |own| own.pair == pair && !own.is_rejection)
            .map(|own| &own.label)
    }

    /// The label of `pair`, if it has just one and that holds at all times.
    pub fn only_label(&self, pair: PairId) -> Option<&str> {
        let mut labels = self.labels(pair);
        let first = labels.next()?;
        let is_only = labels.next().is_none() && first.from.or(first.until).is_none();
        is_only.then_some(&first.relation)
    }

    /// What has been said of the fact that `pair` has `relation`.
    pub fn verdict(&self, pair: PairId, relation: &str, is_symmetric: bool) -> Option<FactVerdict> {
        let decisions = self.on(pair);
        let mut own =
            decisions.iter().filter(|own| own.is_about(pair, relation, is_symmetric)).peekable();
        if own.peek().is_some() {
            let is_rejected = own.any(|own| own.is_rejection);
            return Some(if is_rejected { FactVerdict::Rejected } else { FactVerdict::Confirmed });
        }
        // A `none` with dates leaves other times open.
        let is_unrelated =
            |own: &Decision| own.label.is_none() && own.label.from.or(own.label.until).is_none();
        decisions.iter().any(is_unrelated).then_some(FactVerdict::Rejected)
    }
}
