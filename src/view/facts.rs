//! Facts: the claims of a link, summed by relation and direction, under what people have decided.

use std::cell::RefCell;
use std::rc::Rc;

use relflow_core::id::{NameId, PairId, chain, hash};
use relflow_core::time::Time;
use relflow_facts::{Claim, FactStatus, Story};
use relflow_reader::Relation;
use rustc_hash::FxHashMap;

use super::decisions::{Decisions, FactVerdict};
use super::snapshot::Snapshot;
use crate::records::OneAtATime;

/// About this share of sentences is read in the wrong direction. So a few claims one way count for
/// less beside many the other way.
const MISREAD_DIRECTION: f32 = 0.1;

/// A fact, before its names are spelled and its sentences read.
#[derive(Clone, Debug)]
pub struct Summed {
    /// The pair, in the order in which the relation holds. For a symmetric one, as it is listed.
    pub pair: PairId,
    /// The relation's place in the fact model.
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

    /// The relation at this place.
    pub fn relation(&self, place: u16) -> &'a Relation {
        &self.snapshot.generation.facts.relations()[usize::from(place)]
    }

    /// What users call `fact`: 48 bits that follow from its names and its relation alone.
    pub fn id(&self, fact: &Summed) -> u64 {
        let relation = self.relation(fact.relation);
        let pair = if relation.is_symmetric { fact.pair.link() } else { fact.pair };
        chain(hash(relation.name.as_bytes()), pair.0) >> 16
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
                |ends: [NameId; 2]| names.is_empty() || ends.iter().any(|end| names.contains(end));
            self.snapshot.ends(*link).is_some_and(has_name)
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
        let claims = self.claims(link);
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
        for fact in &mut facts {
            self.apply_decisions(fact);
        }
        facts
    }

    /// The claims of `link`, by relation and direction. Where the reader finds no sentence for a
    /// labelled fact, all the pair's sentences stand for it, with no confidence of their own.
    fn claims(&self, link: PairId) -> Vec<Claim> {
        let view = &self.snapshot.view;
        let model = &self.snapshot.generation.facts;
        let mut claims = view.claims.by_link.with_row(link, |claims, _| claims.to_vec());
        for decision in self.decisions.on(link).iter().filter(|decision| decision.confirms()) {
            let Some(relation) = model.place(&decision.label.relation) else { continue };
            let pair = if self.relation(relation).is_symmetric { link } else { decision.pair };
            if claims.iter().any(|claim| claim.relation == relation && claim.pair(link) == pair) {
                continue;
            }
            for (sighting, _) in view.evidence.row(link) {
                let time = sighting.validity.from();
                if time >= decision.label.from
                    && decision.label.until.is_none_or(|until| time < Some(until))
                {
                    let snippet = sighting.snippet(pair, view.texts.get(sighting.text).into());
                    claims.push(Claim::new(
                        pair,
                        relation,
                        model.stance(relation, &snippet),
                        0.0,
                        sighting,
                    ));
                }
            }
        }
        claims.sort_unstable();
        claims
    }

    fn apply_decisions(&self, fact: &mut Summed) {
        let Relation { name, is_symmetric, .. } = self.relation(fact.relation);
        // Either order is right, so the one is listed that does not depend on hashes.
        if *is_symmetric
            && self.snapshot.names(fact.pair).is_some_and(|[a, b]| a.spelling > b.spelling)
        {
            fact.pair = fact.pair.reverse();
        }
        fact.verdict = self.decisions.verdict(fact.pair, name, *is_symmetric);
        if fact.verdict != Some(FactVerdict::Confirmed) {
            return;
        }
        fact.story.confidence = 1.0;
        let labels = self
            .decisions
            .on(fact.pair)
            .iter()
            .filter(|own| own.is_about(fact.pair, name, *is_symmetric));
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
