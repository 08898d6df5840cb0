//! What people have decided about pairs and facts, by the link that each decision is about.
//!
//! Invariant: a decision holds at once and whatever the reader says, so it needs no refit.

use relflow_core::id::{NameId, PairId, chain, hash};
use relflow_facts::RelationId;
use relflow_reader::Relation;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::snapshot::Snapshot;
use crate::platform::locked;
use crate::records::{FactVerdict, Label};

/// A label or a verdict, with the pair that its spellings name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Decision {
    /// The pair, in the label's order.
    pub pair: PairId,
    /// Its two names.
    pub names: [NameId; 2],
    /// The label, or the fact of a verdict, as it is stored.
    pub label: Label,
    /// The verdict, unless it is a label.
    pub verdict: Option<FactVerdict>,
}

impl Decision {
    /// Whether it is about `relation` in the order of `pair`, or in either if that is symmetric.
    pub fn is_about(&self, pair: PairId, relation: &str, is_symmetric: bool) -> bool {
        self.label.relation == relation && (is_symmetric || self.pair == pair)
    }
}

impl Snapshot {
    /// The [names](Self::pair_names) of the pair that `label` is about.
    pub(super) fn names_in(&self, Label { a, b, .. }: &Label) -> [NameId; 2] {
        let key = chain(chain(0, hash(a.as_bytes())), hash(b.as_bytes()));
        let known = locked(&self.lesson_names).get(&key).copied();
        known.unwrap_or_else(|| {
            let names = self.pair_names(a, b);
            locked(&self.lesson_names).insert(key, names);
            names
        })
    }
}

/// The decisions of one snapshot.
#[derive(Debug, Serialize, Deserialize)]
pub struct Decisions {
    by_link: FxHashMap<PairId, Vec<Decision>>,
    /// The taught relations that the last refit did not know. They can have decided facts alone.
    pub(super) unlearned: Vec<Relation>,
}

impl Decisions {
    /// Joins the labels and verdicts of `snapshot` to its pairs.
    pub fn of(snapshot: &Snapshot) -> Self {
        let lessons = &snapshot.label_set;
        let mut by_link = FxHashMap::<_, Vec<_>>::default();
        for (labels, verdict) in [
            (&lessons.labels, None),
            (&lessons.confirmations, Some(FactVerdict::Confirmed)),
            (&lessons.rejections, Some(FactVerdict::Rejected)),
        ] {
            for label in labels {
                let names = snapshot.names_in(label);
                // It stays stored, and counts again if the name is taken back.
                if names.iter().any(|&name| snapshot.matcher.is_ignored(name)) {
                    continue;
                }
                let pair = PairId::new(names[0], names[1]);
                let decision = Decision { pair, names, label: label.clone(), verdict };
                by_link.entry(pair.link()).or_default().push(decision);
            }
        }
        let is_unlearned =
            |name: &&str| snapshot.generation.facts.place(RelationId::of(name)).is_none();
        let unlearned = lessons.taught().into_iter().filter(is_unlearned).map(|name| Relation {
            name: name.into(),
            is_symmetric: lessons.settings(name).symmetric == Some(true),
            ..Relation::default()
        });
        Self { by_link, unlearned: unlearned.collect() }
    }

    /// Every link with a decision, in no order.
    pub fn links(&self) -> impl Iterator<Item = PairId> {
        self.by_link.keys().copied()
    }

    /// The decisions on either order of `pair`.
    pub fn on(&self, pair: PairId) -> &[Decision] {
        self.by_link.get(&pair.link()).map_or(&[], Vec::as_slice)
    }

    /// The two names of `pair` as a decision on it spells them.
    pub fn spelled(&self, pair: PairId) -> Option<[String; 2]> {
        let Decision { pair: decided, label, .. } = self.on(pair).first()?;
        let [a, b] = [label.a.clone(), label.b.clone()];
        Some(if *decided == pair { [a, b] } else { [b, a] })
    }

    /// The labels of `pair`, in that order.
    pub fn labels(&self, pair: PairId) -> impl Iterator<Item = &Label> {
        let is_label =
            move |decision: &&Decision| decision.pair == pair && decision.verdict.is_none();
        self.on(pair).iter().filter(is_label).map(|decision| &decision.label)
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
        let mut about = decisions
            .iter()
            .filter(|decision| decision.is_about(pair, relation, is_symmetric))
            .peekable();
        if about.peek().is_some() {
            // A rejection is later than any label that it stands beside.
            let is_rejected = about.any(|decision| decision.verdict == Some(FactVerdict::Rejected));
            return Some(if is_rejected { FactVerdict::Rejected } else { FactVerdict::Confirmed });
        }
        // A `none` with dates leaves other times open.
        let is_unrelated = |decision: &Decision| {
            decision.label.is_none() && decision.label.from.or(decision.label.until).is_none()
        };
        decisions.iter().any(is_unrelated).then_some(FactVerdict::Rejected)
    }
}
