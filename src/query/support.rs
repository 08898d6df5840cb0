//! Keeps the answers on similarity in line with the facts: in direction, and in their evidence.

use std::cmp::Reverse;

use relflow_core::id::{FeatureId, PairId};
use relflow_facts::RelationId;

use super::reader::Reader;
use super::sentences::Sentence;
use crate::error::Result;
use crate::view::Summed;

/// `like` also weighs this many pairs that have a fact and no vector.
const THIN_PAIRS: usize = 60;

impl Reader {
    /// The listed facts of `pair` in either order, the surest first.
    pub(super) fn listed(&self, pair: PairId) -> Vec<Summed> {
        let facts = self.summing();
        let mut listed = facts.of(pair.link());
        listed.retain(|fact| facts.is_listed(fact));
        // A confidence is never negative, so its bits are in its order.
        listed.sort_by_key(|fact| {
            Reverse((fact.story.confidence.to_bits(), fact.story.claims.len()))
        });
        listed
    }

    /// The surest pairs with the relation at this place that have too few snippets for a vector of
    /// their own. Most facts are of such pairs.
    pub(super) fn thin_pairs(&self, relation: u16, admit: impl Fn(PairId) -> bool) -> Vec<PairId> {
        let view = &self.snapshot.view;
        let id = RelationId::of(&self.summing().relation(relation).name);
        let mut sure = Vec::new();
        view.claims.by_link.for_each(|link, claims, _| {
            let own = claims.iter().filter(|claim| claim.relation == id);
            sure.extend(own.map(|claim| (Reverse(claim.confidence().to_bits()), link)).min());
        });
        sure.sort_unstable();
        let is_thin = |&link: &PairId| {
            view.snippets.total(link) + view.snippets.total(link.reverse()) == 0 && admit(link)
        };
        let is_listed = |&link: &PairId| self.listed(link).iter().any(|x| x.relation == relation);
        sure.into_iter()
            .map(|(_, link)| link)
            .filter(is_thin)
            .take(THIN_PAIRS)
            .filter(is_listed)
            .collect()
    }

    /// The place of the surest relation that all of `examples` have in the order given, and whether
    /// they have it backwards.
    pub(super) fn shared_relation(&self, examples: &[PairId]) -> Option<(u16, bool)> {
        let relations = |&pair: &PairId| -> Vec<_> {
            let is_backwards = |fact: &Summed| {
                fact.pair != pair && !self.summing().relation(fact.relation).is_symmetric
            };
            self.listed(pair).iter().map(|fact| (fact.relation, is_backwards(fact))).collect()
        };
        let all: Vec<_> = examples.iter().map(relations).collect();
        all.first()?
            .iter()
            .copied()
            .find(|candidate| all.iter().all(|others| others.contains(candidate)))
    }

    /// The order of `pair` that has a [shared relation](Self::shared_relation) as the examples do.
    /// It is `pair` itself unless the facts say otherwise.
    pub(super) fn in_direction(
        &self,
        pair: PairId,
        (relation, is_backwards): (u16, bool),
    ) -> PairId {
        if self.summing().relation(relation).is_symmetric {
            return pair;
        }
        match self.listed(pair).into_iter().find(|fact| fact.relation == relation) {
            Some(fact) if is_backwards => fact.pair.reverse(),
            Some(fact) => fact.pair,
            None => pair,
        }
    }

    /// As [`witness`](Self::witness), but if `pair` has a fact of `relation`, the sentence is the
    /// one that supports that best.
    pub(super) fn witness_of(
        &self,
        pair: PairId,
        relation: Option<&str>,
        weights: &[(FeatureId, f64)],
    ) -> Result<(Option<String>, Option<Sentence>)> {
        let (cue, typical) = self.witness(pair, weights)?;
        // A period with a start leaves out sentences that a fact keeps.
        let relation = relation.filter(|_| self.period.since.is_none());
        let place =
            relation.and_then(|name| self.snapshot.generation.facts.place(RelationId::of(name)));
        let fact = place
            .and_then(|place| self.listed(pair).into_iter().find(|fact| fact.relation == place));
        let Some(fact) = fact else { return Ok((cue, typical)) };
        let best = self.best_sentences(&Summed { pair, ..fact }, 1)?.pop();
        Ok((cue, best.map(Sentence::from).or(typical)))
    }
}
