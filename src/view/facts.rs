//! Facts: those of each link, with what the facts of other links make of them.

use std::cell::RefCell;
use std::ops::Deref;
use std::rc::Rc;

use rayon::prelude::*;
use relflow_core::id::{FactId, NameId, PairId, hash};
use relflow_core::time::Time;
use relflow_facts::{FactStatus, Fate, Story};
use rustc_hash::{FxHashMap, FxHashSet};

use super::decisions::{Decision, Decisions};
use super::link_facts::{LinkFacts, Summed};
use super::snapshot::Snapshot;

/// Fewer links than this are not worth a thread.
const LINKS_A_THREAD: usize = 2000;

/// What has been worked out once for each key.
pub(super) type Memo<K, V> = RefCell<FxHashMap<K, Rc<V>>>;

/// Sums the facts of one snapshot, as they stood at one time.
pub struct Facts<'a> {
    pub(super) snapshot: &'a Snapshot,
    by_link: LinkFacts<'a>,
    /// By relation and shared name, since all the heads of one company need the same.
    pub(super) successions: Memo<(u16, NameId), Vec<(Summed, Fate)>>,
    /// The completed takeovers, by the name that was taken over.
    pub(super) takeovers: Memo<NameId, Vec<Summed>>,
}

impl<'a> Deref for Facts<'a> {
    type Target = LinkFacts<'a>;

    fn deref(&self) -> &Self::Target {
        &self.by_link
    }
}

impl<'a> Facts<'a> {
    /// The facts of `snapshot` at `end`, or now.
    pub fn new(snapshot: &'a Snapshot, decisions: &'a Decisions, end: Option<Time>) -> Self {
        let by_link =
            LinkFacts { view: &snapshot.view, model: &snapshot.generation.facts, decisions, end };
        Self { snapshot, by_link, successions: Memo::default(), takeovers: Memo::default() }
    }

    /// What `sum` gives for each of `links`, in their order.
    pub fn in_parallel(
        &self,
        links: &[PairId],
        sum: impl Fn(&Facts<'_>, PairId) -> Vec<Summed> + Sync,
    ) -> Vec<Summed> {
        let (snapshot, decisions, end) = (self.snapshot, self.decisions, self.end);
        // Each share works the successions out for itself, so there is one for each thread.
        let share = links.len().div_ceil(rayon::current_num_threads()).max(LINKS_A_THREAD);
        let sum_share = |links: &[PairId]| {
            let facts = Facts::new(snapshot, decisions, end);
            links.iter().flat_map(|&link| sum(&facts, link)).collect::<Vec<_>>()
        };
        links.par_chunks(share).flat_map_iter(sum_share).collect()
    }

    /// What users call `fact`.
    pub fn id(&self, fact: &Summed) -> u64 {
        let relation = self.relation(fact.relation);
        let pair = if relation.is_symmetric { fact.pair.link() } else { fact.pair };
        FactId::new(hash(relation.name.as_bytes()), pair).shown()
    }

    /// The pair and the relation of each of `ids` that a link can have. The reader need not find
    /// that fact: a refit may have dropped it since it was listed.
    pub fn locate(&self, ids: &[u64]) -> FxHashMap<u64, (PairId, u16)> {
        let wanted: FxHashSet<_> = ids.iter().collect();
        let hashes: Vec<_> =
            self.relations().map(|relation| hash(relation.name.as_bytes())).collect();
        let mut found = FxHashMap::default();
        let view = &self.snapshot.view;
        let claimed = ids.iter().filter_map(|&id| view.claims.by_fact.get(FactId::shown_as(id)));
        let others = std::iter::once_with(|| view.ends.keys()).flatten();
        let links = claimed.chain(self.decisions.links()).chain(others);
        for pair in links.flat_map(|link| [link, link.reverse()]) {
            for (&relation, place) in hashes.iter().zip(0..) {
                let id = FactId::new(relation, pair).shown();
                if wanted.contains(&id) {
                    found.insert(id, (pair, place));
                }
            }
            if found.len() == wanted.len() {
                break;
            }
        }
        found
    }

    /// The fact that `pair` has the relation at this place, even if nothing claims it.
    pub fn get(&self, pair: PairId, relation: u16) -> Summed {
        let pair = self.filed(pair, relation);
        let is_it =
            |fact: &Summed| fact.relation == relation && self.filed(fact.pair, relation) == pair;
        self.of(pair.link()).into_iter().find(is_it).unwrap_or_else(|| {
            let story = self.story(&self.unread_claims(pair, relation, None), relation);
            let story = story.unwrap_or(Story::without_claims(FactStatus::Withdrawn, None));
            let mut fact = Summed::new(pair, relation, story);
            self.apply_decisions(&mut fact);
            self.oriented(fact)
        })
    }

    /// The links that may have facts: all, or those of `names`. They are in ascending order.
    pub fn links(&self, names: &[NameId]) -> Vec<PairId> {
        let claims = &self.snapshot.view.claims;
        let mut links = match names {
            [] => claims.links(),
            _ => names.iter().flat_map(|&name| claims.links_of(name)).collect(),
        };
        let is_wanted = |link: &PairId| {
            let has_name =
                |decision: &Decision| decision.names.iter().any(|end| names.contains(end));
            names.is_empty() || self.decisions.on(*link).iter().any(has_name)
        };
        links.extend(self.decisions.links().filter(is_wanted));
        links.sort_unstable();
        links.dedup();
        links
    }

    /// Every fact of `link`, however doubtful.
    pub fn of(&self, link: PairId) -> Vec<Summed> {
        self.of_relations(link, &[])
    }

    /// The same, but only those of the `wanted` relations, if any are named.
    pub fn of_relations(&self, link: PairId, wanted: &[String]) -> Vec<Summed> {
        let is_wanted = |fact: &Summed| {
            wanted.is_empty() || wanted.contains(&self.relation(fact.relation).name)
        };
        let own = self.by_own_claims(link).into_iter().filter(is_wanted);
        let mut facts: Vec<_> = own.map(|fact| self.oriented(fact)).collect();
        for fact in &mut facts {
            self.apply_succession(fact);
            self.apply_takeovers(fact);
        }
        facts
    }

    /// Either order of a symmetric `fact` is right, so the one is listed that does not depend on hashes.
    pub(super) fn oriented(&self, mut fact: Summed) -> Summed {
        if self.relation(fact.relation).is_symmetric
            && self.spelled(fact.pair).is_some_and(|[a, b]| a > b)
        {
            fact.pair = fact.pair.reverse();
        }
        fact
    }

    /// The two names of `pair` as answers show them. A pair in no sentence has those of its label.
    pub fn spelled(&self, pair: PairId) -> Option<[String; 2]> {
        let names = &self.snapshot.view.names;
        let ends = self.snapshot.ends(pair);
        ends.map(|ends| ends.map(|name| names.spelling(name).into())).or_else(|| {
            let labelled = self.decisions.spelled(pair)?;
            Some(labelled.map(|spelling| match self.snapshot.name(&spelling) {
                name if names.has(name) => names.spelling(name).into(),
                _ => self.snapshot.matcher.name(&spelling).spelling.to_string(),
            }))
        })
    }
}
