//! What the facts of other links make of a fact: a successor ends a term, and a completed takeover
//! ends rival bids and the old ownership.
//!
//! Invariant: only a fact as its own claims have it ends another, so the order of asking plays no part.

use std::hash::Hash;
use std::rc::Rc;

use relflow_core::id::{NameId, PairId};
use relflow_core::time::{DAY, Time};
use relflow_facts::{Contender, FactStatus, Fate, Nature, WorldDate, fates};

use rustc_hash::FxHashSet;

use super::facts::{Facts, Memo};
use super::link_facts::Summed;
use crate::records::{FactVerdict, OneAtATime};

/// The confidence of a fact that a well-reported holder outweighs is raised to this power, which
/// leaves only a very sure one listed.
const DOUBT: i32 = 5;

/// A takeover ends another fact only with this share of that one's sentences.
const LEAST_SHARE: f32 = 0.25;

/// Two who are said to have bought a company within this time have bought it together.
const ONE_DEAL: i64 = 180 * DAY;

impl Facts<'_> {
    /// Which name a fact of `relation` shares with those that may end it: 0 for the first, and 1 for
    /// the second.
    pub fn shared_side(&self, relation: &str) -> Option<usize> {
        let nature =
            self.relations().find(|known| known.name == relation).map(|known| known.nature);
        self.single_side(relation).or(nature.and_then(owned_side))
    }

    /// That name of `pair`.
    pub fn shared_name(&self, pair: PairId, relation: &str) -> Option<NameId> {
        Some(self.snapshot.ends(pair)?[self.shared_side(relation)?])
    }

    /// The side whose name has one counterpart at a time, if `relation` has one.
    fn single_side(&self, relation: &str) -> Option<usize> {
        match self.snapshot.label_set.settings(relation).one_at_a_time? {
            OneAtATime::A => Some(1),
            OneAtATime::B => Some(0),
            OneAtATime::No => None,
        }
    }

    /// The listed facts of the relation at this `place` that have `name` on this `side`.
    fn listed_with(&self, place: u16, name: NameId, side: usize) -> Vec<Summed> {
        let is_symmetric = self.relation(place).is_symmetric;
        let may_have = |&link: &PairId| {
            let is_claimed = self.view.claims.by_link.with_row(link, |claims, _| {
                claims.iter().any(|claim| self.model.place(claim.relation) == Some(place))
            });
            is_claimed || !self.decisions.on(link).is_empty()
        };
        let is_wanted = |fact: &Summed| {
            let has_name = self
                .snapshot
                .ends(fact.pair)
                .is_some_and(|ends| is_symmetric || ends[side] == name);
            fact.relation == place && has_name && self.is_listed(fact)
        };
        let facts = self
            .links(&[name])
            .into_iter()
            .filter(may_have)
            .flat_map(|link| self.by_own_claims(link));
        facts.filter(is_wanted).map(|fact| self.oriented(fact)).collect()
    }

    /// The words, in lower case, of the name of `pair` that is not `shared`.
    fn counterpart_words(&self, pair: PairId, shared: NameId) -> Vec<String> {
        let other = self.snapshot.ends(pair).into_iter().flatten().find(|&name| name != shared);
        let spelling =
            other.map_or("", |name| self.snapshot.view.names.spelling(name)).to_lowercase();
        spelling.split(' ').map(String::from).collect()
    }

    /// Ends `fact` if another has taken its post.
    pub(super) fn apply_succession(&self, fact: &mut Summed) {
        let Some(side) = self.single_side(&self.relation(fact.relation).name) else { return };
        let Some(name) = self.snapshot.ends(fact.pair).map(|ends| ends[side]) else { return };
        let known = memoised(&self.successions, (fact.relation, name), || {
            let holders = self.listed_with(fact.relation, name, side);
            let contender = |fact| self.contender(fact, name);
            let fates = fates(&holders.iter().map(contender).collect::<Vec<_>>());
            holders.into_iter().zip(fates).collect()
        });
        let own = known.iter().find(|(holder, _)| holder.pair == fact.pair).map(|(_, fate)| *fate);
        let fate =
            own.unwrap_or_else(|| Fate { ended: first_after(fact, &known), is_outweighed: false });
        if let Some((time, successor)) =
            fate.ended.filter(|_| fact.story.status() == FactStatus::Asserted)
        {
            fact.story.end(
                time,
                WorldDate::month_of(time),
                fact.story.course.status_confidence.min(0.9),
            );
            fact.ended_by = Some((known[successor].0.pair, fact.relation));
        }
        if fate.is_outweighed && fact.verdict != Some(FactVerdict::Confirmed) {
            fact.story.confidence = fact.story.confidence.powi(DOUBT);
        }
    }

    fn contender<'f>(&self, fact: &'f Summed, name: NameId) -> Contender<'f> {
        Contender { story: &fact.story, words: self.counterpart_words(fact.pair, name) }
    }

    /// Ends `fact` if it is a bid for a company, or its ownership, and another has since bought that.
    pub(super) fn apply_takeovers(&self, fact: &mut Summed) {
        let is_open = matches!(fact.story.status(), FactStatus::Planned | FactStatus::Asserted);
        let Some(side) = owned_side(self.relation(fact.relation).nature).filter(|_| is_open) else {
            return;
        };
        let Some(target) = self.snapshot.ends(fact.pair).map(|ends| ends[side]) else { return };
        let takeovers = memoised(&self.takeovers, target, || {
            let places =
                (0..).zip(self.relations()).filter(|(_, one)| one.nature == Nature::Takeover);
            let all = places.flat_map(|(place, _)| self.listed_with(place, target, 1));
            all.filter(|fact| !fact.story.course.assertions.is_empty() && has_held(fact)).collect()
        });
        let endings = takeovers
            .iter()
            .filter_map(|takeover| Some((self.ending(fact, takeover, target)?, takeover)));
        if let Some(((time, when), takeover)) = endings.min_by_key(|(ending, _)| *ending) {
            let chance = takeover.story.course.status_confidence * takeover.story.confidence;
            fact.story.end(time, when, chance);
            fact.story.overtake(time, when, chance);
            fact.ended_by = Some((takeover.pair, takeover.relation));
        }
    }

    /// When `takeover` of `target` was told and when it happened, if it ends `fact`.
    fn ending(
        &self,
        fact: &Summed,
        takeover: &Summed,
        target: NameId,
    ) -> Option<(Time, WorldDate)> {
        let (own, other) = (&fact.story.course, &takeover.story.course);
        let done = other.history.iter().find(|step| step.status == FactStatus::Asserted)?;
        let when = done.when.or(done.time.map(WorldDate::day_of))?;
        let happened = when.last().min(done.time?);
        let is_later = match fact.story.status() {
            FactStatus::Planned => happened >= own.last_heard?,
            _ => {
                happened.0
                    > own.last_heard?.0 + ONE_DEAL * i64::from(fact.relation == takeover.relation)
            }
        };
        let is_another = !self.contender(fact, target).may_be(&self.contender(takeover, target));
        // One sentence may have two buyers.
        let is_shared = || {
            let sentences: FxHashSet<_> =
                other.assertions.iter().map(|(_, x)| x.sighting.sentence).collect();
            let mut beside = own.assertions.iter().map(|(_, claim)| claim.sighting.sentence);
            fact.relation == takeover.relation
                && beside.any(|sentence| sentences.contains(&sentence))
        };
        let ends =
            is_later && is_another && other.weight >= LEAST_SHARE * own.weight && !is_shared();
        ends.then_some((done.time?, when))
    }
}

/// The first time that one of the listed `holders` was reported after the doubtful `fact`, and which.
fn first_after(fact: &Summed, holders: &[(Summed, Fate)]) -> Option<(Time, usize)> {
    let (last, _) = fact.story.course.assertions.last()?;
    let next = |(place, (holder, _)): (usize, &(Summed, Fate))| {
        let assertions = &holder.story.course.assertions;
        let (time, _) = assertions.get(assertions.partition_point(|(time, _)| time <= last))?;
        Some((*time, place))
    };
    holders.iter().enumerate().filter_map(next).min()
}

/// The side of the name that is owned or bought, in a relation of this `nature`.
fn owned_side(nature: Nature) -> Option<usize> {
    match nature {
        Nature::Ownership => Some(0),
        Nature::Takeover => Some(1),
        _ => None,
    }
}

fn has_held(fact: &Summed) -> bool {
    matches!(fact.story.status(), FactStatus::Asserted | FactStatus::Ended)
}

/// What `memo` has for `key`, which is worked out if it has nothing.
fn memoised<K: Eq + Hash, V>(memo: &Memo<K, V>, key: K, work_out: impl FnOnce() -> V) -> Rc<V> {
    let known = memo.borrow().get(&key).cloned();
    known.unwrap_or_else(|| {
        let value = Rc::new(work_out());
        memo.borrow_mut().insert(key, value.clone());
        value
    })
}
