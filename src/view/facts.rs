//! Facts: those of each link, with what the facts of other links make of them.

use std::cell::RefCell;
use std::ops::Deref;
use std::rc::Rc;

use relflow_core::id::{NameId, PairId, chain, hash};
use relflow_core::time::Time;
use relflow_facts::{FactStatus, Story};
use rustc_hash::{FxHashMap, FxHashSet};

use super::decisions::{Decision, Decisions};
use super::link_facts::{LinkFacts, Summed};
use super::snapshot::Snapshot;
use crate::records::OneAtATime;

/// When each pair of a name was said to have one relation, in order of time.
type Assertions = Rc<[(Time, PairId)]>;

/// Sums the facts of one snapshot, as they stood at one time.
pub struct Facts<'a> {
    snapshot: &'a Snapshot,
    by_link: LinkFacts<'a>,
    /// By relation and shared name. All the heads of one company need the same list.
    assertions: RefCell<FxHashMap<(u16, NameId), Assertions>>,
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
        Self { snapshot, by_link, assertions: RefCell::default() }
    }

    /// What users call `fact`.
    pub fn id(&self, fact: &Summed) -> u64 {
        let relation = self.relation(fact.relation);
        let pair = if relation.is_symmetric { fact.pair.link() } else { fact.pair };
        fact_id(hash(relation.name.as_bytes()), pair)
    }

    /// The pair and the relation of each of `ids` that a link can have. The reader need not find
    /// that fact: a refit may have dropped it since it was listed.
    pub fn locate(&self, ids: &[u64]) -> FxHashMap<u64, (PairId, u16)> {
        let wanted: FxHashSet<_> = ids.iter().collect();
        let hashes: Vec<_> =
            self.relations().map(|relation| hash(relation.name.as_bytes())).collect();
        let mut found = FxHashMap::default();
        let likely = std::iter::once_with(|| self.links(&[]));
        let all = std::iter::once_with(|| self.snapshot.view.ends.keys());
        for pair in likely.chain(all).flatten().flat_map(|link| [link, link.reverse()]) {
            for (&relation, place) in hashes.iter().zip(0..) {
                let id = fact_id(relation, pair);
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
            let story = Story::of(&self.unread_claims(pair, relation, None), self.end);
            let story = story.unwrap_or(Story::without_claims(FactStatus::Withdrawn, None));
            let mut fact = Summed { pair, relation, story, verdict: None };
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
        let mut facts: Vec<_> =
            self.by_own_claims(link).into_iter().map(|fact| self.oriented(fact)).collect();
        for fact in &mut facts {
            if let Some(time) = self.succession(fact) {
                fact.story.end(time);
            }
        }
        facts
    }

    /// Either order of a symmetric `fact` is right, so the one is listed that does not depend on hashes.
    fn oriented(&self, mut fact: Summed) -> Summed {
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

    /// The name that `pair` shares with the facts that may end its own, if `relation` has one
    /// counterpart at a time.
    pub fn shared_name(&self, pair: PairId, relation: &str) -> Option<NameId> {
        let side = self.shared_side(relation)?;
        Some(self.snapshot.ends(pair)?[side])
    }

    /// Which name of a pair that is: 0 for the first, and 1 for the second.
    pub fn shared_side(&self, relation: &str) -> Option<usize> {
        match self.snapshot.label_set.settings(relation).one_at_a_time? {
            OneAtATime::A => Some(1),
            OneAtATime::B => Some(0),
            OneAtATime::No => None,
        }
    }

    /// When another took the place of `fact`: the first time that one was asserted after this
    /// one's last assertion.
    fn succession(&self, fact: &Summed) -> Option<Time> {
        let name = self.shared_name(fact.pair, &self.relation(fact.relation).name)?;
        let last = fact.story.assertions().max()?;
        let known = self.assertions.borrow().get(&(fact.relation, name)).cloned();
        let assertions = known.unwrap_or_else(|| self.find_assertions(fact.relation, name));
        assertions
            .iter()
            .find(|&&(time, pair)| time > last && pair != fact.pair)
            .map(|&(time, _)| time)
    }

    fn find_assertions(&self, place: u16, name: NameId) -> Assertions {
        let relation = self.relation(place);
        let mut assertions = Vec::new();
        for fact in self.links(&[name]).into_iter().flat_map(|link| self.by_own_claims(link)) {
            let shares_name =
                relation.is_symmetric || self.shared_name(fact.pair, &relation.name) == Some(name);
            if fact.relation == place && shares_name && self.is_listed(&fact) {
                let fact = self.oriented(fact);
                assertions.extend(fact.story.assertions().map(|time| (time, fact.pair)));
            }
        }
        assertions.sort_unstable();
        let assertions: Assertions = assertions.into();
        self.assertions.borrow_mut().insert((place, name), assertions.clone());
        assertions
    }
}

/// 48 bits that follow from a pair and the hash of a relation's name alone.
fn fact_id(relation: u64, pair: PairId) -> u64 {
    chain(relation, pair.0) >> 16
}
