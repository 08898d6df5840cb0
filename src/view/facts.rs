//! Facts: the claims of a link, summed by relation and direction, under what people have decided.

use std::cell::RefCell;
use std::rc::Rc;

use relflow_core::id::{NameId, PairId, chain, hash};
use relflow_core::time::Time;
use relflow_facts::{Claim, FactStatus, Story};
use relflow_reader::Relation;
use rustc_hash::{FxHashMap, FxHashSet};

use super::decisions::{Decision, Decisions};
use super::snapshot::Snapshot;
use crate::records::{FactVerdict, Label, OneAtATime};

/// About this share of sentences is read in the wrong direction. So a few claims one way count for
/// less beside many the other way.
const MISREAD_DIRECTION: f32 = 0.1;

/// A fact, before its names are spelled and its sentences read.
#[derive(Clone, Debug)]
pub struct Summed {
    /// The pair, in the order in which the relation holds. For a symmetric one, as it is listed.
    pub pair: PairId,
    /// The relation's place among [all](Facts::relations).
    pub relation: u16,
    /// Its confidence, history and claims.
    pub story: Story,
    /// What a person has said of it.
    pub verdict: Option<FactVerdict>,
}

/// When each pair of a name was said to have one relation, in order of time.
type Assertions = Rc<[(Time, PairId)]>;

/// Sums the facts of one snapshot, as they stood at one time.
pub struct Facts<'a> {
    snapshot: &'a Snapshot,
    decisions: &'a Decisions,
    /// The last instant that is read, unless all is.
    end: Option<Time>,
    /// By relation and shared name. All the heads of one company need the same list.
    assertions: RefCell<FxHashMap<(u16, NameId), Assertions>>,
}

impl<'a> Facts<'a> {
    /// The facts of `snapshot` at `end`, or now.
    pub fn new(snapshot: &'a Snapshot, decisions: &'a Decisions, end: Option<Time>) -> Self {
        Self { snapshot, decisions, end, assertions: RefCell::default() }
    }

    /// The last instant that is read, unless all is.
    pub fn end(&self) -> Option<Time> {
        self.end
    }

    /// Every relation: those of the fact model, and then those that it has yet to learn.
    pub fn relations(&self) -> impl Iterator<Item = &'a Relation> + use<'a> {
        self.snapshot.generation.facts.relations().iter().chain(&self.decisions.unlearned)
    }

    /// The relation at this place.
    pub fn relation(&self, place: u16) -> &'a Relation {
        self.relations().nth(place.into()).expect("a fact has a relation")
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
            fact
        })
    }

    /// The order in which the claims on `pair` are kept.
    fn filed(&self, pair: PairId, relation: u16) -> PairId {
        if self.relation(relation).is_symmetric { pair.link() } else { pair }
    }

    /// Whether `fact` is shown unless the user asks otherwise.
    pub fn is_listed(&self, fact: &Summed) -> bool {
        fact.verdict != Some(FactVerdict::Rejected)
            && fact.story.status() != FactStatus::Withdrawn
            && fact.story.confidence >= self.relation(fact.relation).cutoff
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
        let mut facts = self.by_own_claims(link);
        for fact in &mut facts {
            if let Some(time) = self.succession(fact) {
                fact.story.end(time);
            }
        }
        facts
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

    /// The facts of `link`, as if no other link had any.
    fn by_own_claims(&self, link: PairId) -> Vec<Summed> {
        let mut claims =
            self.snapshot.view.claims.by_link.with_row(link, |claims, _| claims.to_vec());
        claims.sort_unstable();
        let same_fact = |one: &Claim, next: &Claim| {
            one.relation == next.relation && one.pair(link) == next.pair(link)
        };
        let summed = |claims: &[Claim]| {
            let story = Story::of(claims, self.end)?;
            Some(Summed {
                pair: claims[0].pair(link),
                relation: claims[0].relation,
                story,
                verdict: None,
            })
        };
        let mut facts: Vec<_> = claims.chunk_by(same_fact).filter_map(summed).collect();
        for both_ways in facts.chunk_by_mut(|one, next| one.relation == next.relation) {
            if let [one, other] = both_ways {
                discount_weaker_direction([&mut one.story, &mut other.story]);
            }
        }
        for decision in self.decisions.on(link) {
            self.add_decided(decision, &mut facts);
        }
        for fact in &mut facts {
            self.apply_decisions(fact);
        }
        facts
    }

    /// Makes sure that the fact of `decision` is among the `facts` of its link.
    fn add_decided(&self, decision: &Decision, facts: &mut Vec<Summed>) {
        let label = &decision.label;
        let place = self.relations().position(|relation| relation.name == label.relation);
        let Some(relation) = place.map(|place| place as u16) else { return };
        let pair = self.filed(decision.pair, relation);
        let claimed = facts.iter().position(|fact| fact.pair == pair && fact.relation == relation);
        let story = match claimed {
            Some(place) => Some(facts.remove(place).story),
            None => Story::of(&self.unread_claims(pair, relation, Some(label)), self.end),
        };
        let has_begun = self.end.is_none_or(|end| label.from.is_some_and(|from| from <= end));
        let story = match (story, decision.verdict) {
            (Some(story), _) if story.status() != FactStatus::Withdrawn => Some(story),
            // A label is a person's own knowledge, which needs no sentence. A verdict is on sentences.
            (_, None) if has_begun => Some(Story::without_claims(FactStatus::Asserted, label.from)),
            (None, Some(_)) if has_begun => {
                Some(Story::without_claims(FactStatus::Withdrawn, None))
            }
            (story, _) => story,
        };
        facts.extend(story.map(|story| Summed { pair, relation, story, verdict: None }));
    }

    /// The sentences of `pair`, within the period of `label`, as claims without any confidence. They
    /// stand for a decided fact in which the reader finds nothing.
    fn unread_claims(&self, pair: PairId, relation: u16, label: Option<&Label>) -> Vec<Claim> {
        let view = &self.snapshot.view;
        let (from, until) = label.map_or((None, None), |label| (label.from, label.until));
        let mut claims = Vec::new();
        for (sighting, _) in view.evidence.row(pair.link()) {
            let time = sighting.validity.from();
            if time >= from && until.is_none_or(|until| time < Some(until)) {
                let snippet = sighting.snippet(pair, view.texts.get(sighting.text).into());
                let stance = self.snapshot.generation.facts.stance(relation, &snippet);
                claims.push(Claim::new(pair, relation, stance, 0.0, sighting));
            }
        }
        claims.sort_unstable();
        claims
    }

    fn apply_decisions(&self, fact: &mut Summed) {
        let Relation { name, is_symmetric, .. } = self.relation(fact.relation);
        // Either order is right, so the one is listed that does not depend on hashes.
        if *is_symmetric && self.spelled(fact.pair).is_some_and(|[a, b]| a > b) {
            fact.pair = fact.pair.reverse();
        }
        fact.verdict = self.decisions.verdict(fact.pair, name, *is_symmetric);
        if fact.verdict != Some(FactVerdict::Confirmed) {
            return;
        }
        fact.story.confidence = 1.0;
        let labels = self.decisions.on(fact.pair).iter().filter(|decision| {
            decision.verdict.is_none() && decision.is_about(fact.pair, name, *is_symmetric)
        });
        // One label without an end keeps the fact open.
        let ends: Option<Vec<_>> = labels.map(|own| own.label.until).collect();
        if let Some(until) = ends.and_then(|ends| ends.into_iter().max())
            && until <= self.end.unwrap_or_else(Time::now)
        {
            fact.story.end(until);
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

/// Lowers the confidence of each direction by the chance that its claims are misreadings of the other.
fn discount_weaker_direction(stories: [&mut Story; 2]) {
    let weight = |story: &Story| match story.status() {
        FactStatus::Withdrawn => 0.0,
        _ => story.claims.iter().map(|(claim, _)| claim.confidence()).sum(),
    };
    let weights = [weight(stories[0]), weight(stories[1])];
    for (side, story) in stories.into_iter().enumerate() {
        let own: f32 = weights[side];
        if own > 0.0 && own < weights[1 - side] {
            story.confidence *= own / (own + MISREAD_DIRECTION * weights[1 - side]);
        }
    }
}
