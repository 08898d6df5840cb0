//! The claims of one link, summed by relation and direction, under what people have decided.
//!
//! Invariant: nothing here reads another link, so the link's owner can do it.

use relflow_core::id::PairId;
use relflow_core::time::Time;
use relflow_facts::{Claim, FactModel, FactStatus, RelationId, Story, Values, WorldDate};
use relflow_reader::Relation;
use relflow_reading::OrderReading;
use relflow_text::Sighting;
use rustc_hash::FxHashSet;

use super::decisions::{Decision, Decisions};
use super::tables::View;
use crate::records::{FactVerdict, Label};

/// About this share of sentences is read in the wrong direction. So a few claims one way count for
/// less beside many the other way.
const MISREAD_DIRECTION: f32 = 0.1;

/// A fact, before its names are spelled and its sentences read.
#[derive(Clone, Debug)]
pub struct Summed {
    /// The pair, in the order in which the relation holds. For a symmetric one, as it is listed.
    pub pair: PairId,
    /// The relation's place among [all](LinkFacts::relations).
    pub relation: u16,
    /// Its confidence, history and claims.
    pub story: Story,
    /// What a person has said of it.
    pub verdict: Option<FactVerdict>,
    /// The pair and the relation of the fact that has ended or overtaken it, if another has.
    pub ended_by: Option<(PairId, u16)>,
}

impl Summed {
    /// One of which nothing else is known yet.
    pub(super) fn new(pair: PairId, relation: u16, story: Story) -> Self {
        Self { pair, relation, story, verdict: None, ended_by: None }
    }
}

/// Sums the claims of single links, as they stood at one time.
#[derive(Clone, Copy)]
pub struct LinkFacts<'a> {
    /// At least the links that are asked for.
    pub view: &'a View,
    /// The model that made their claims.
    pub model: &'a FactModel,
    /// What people have decided.
    pub decisions: &'a Decisions,
    /// The last instant that is read, unless all is.
    pub end: Option<Time>,
}

impl<'a> LinkFacts<'a> {
    /// Every relation: those of the fact model, and then those that it has yet to learn.
    pub fn relations(&self) -> impl Iterator<Item = &'a Relation> + use<'a> {
        self.model.relations().iter().chain(&self.decisions.unlearned)
    }

    /// The relation at this place.
    pub fn relation(&self, place: u16) -> &'a Relation {
        self.relations().nth(place.into()).expect("a fact has a relation")
    }

    /// The order in which the claims on `pair` are kept.
    pub(super) fn filed(&self, pair: PairId, relation: u16) -> PairId {
        if self.relation(relation).is_symmetric { pair.link() } else { pair }
    }

    /// Whether `fact` is shown unless the user asks otherwise.
    pub fn is_listed(&self, fact: &Summed) -> bool {
        fact.verdict != Some(FactVerdict::Rejected)
            && fact.story.status() != FactStatus::Withdrawn
            && fact.story.confidence >= self.relation(fact.relation).cutoff
    }

    /// The story of `claims`, which are on the relation at this place.
    pub(super) fn story(&self, claims: &[Claim], relation: u16) -> Option<Story> {
        Story::of(claims, self.relation(relation).nature, self.end)
    }

    /// What the sentence of `sighting` says in the order of `pair`.
    pub fn reading(&self, pair: PairId, sighting: &Sighting) -> OrderReading {
        let [reading, _] = self.view.reading(sighting).flipped_if(sighting.is_flipped(pair)).orders;
        reading
    }

    /// The price, the stake and the role of `fact`.
    pub fn values(&self, fact: &Summed) -> Values {
        let mut claims: Vec<_> = fact.story.claims.iter().collect();
        claims.sort_by_key(|(claim, time)| (*time, claim.sighting.text));
        // Copies of a sentence count once.
        let mut seen = FxHashSet::default();
        claims.retain(|(claim, _)| seen.insert(claim.sighting.text));
        let read = |(claim, _): &&(Claim, _)| {
            (self.reading(fact.pair, &claim.sighting), claim.confidence().max(0.1))
        };
        Values::of(&claims.iter().map(read).collect::<Vec<_>>())
    }

    /// The facts of `link`, as if no other link had any.
    pub fn by_own_claims(&self, link: PairId) -> Vec<Summed> {
        let mut claims = self.view.claims.by_link.with_row(link, |claims, _| claims.to_vec());
        claims.sort_unstable();
        let same_fact = |one: &Claim, next: &Claim| {
            one.relation == next.relation && one.pair(link) == next.pair(link)
        };
        let summed = |claims: &[Claim]| {
            let relation = self.model.place(claims[0].relation)?;
            Some(Summed::new(claims[0].pair(link), relation, self.story(claims, relation)?))
        };
        let mut facts: Vec<_> = claims.chunk_by(same_fact).filter_map(summed).collect();
        facts.sort_by_key(|fact| fact.relation);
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
        // A label outlives the claims that were edited away, as if they had never been made.
        let counts =
            |story: &Story| decision.verdict.is_some() || story.status() != FactStatus::Withdrawn;
        let story = claimed
            .map(|place| facts.remove(place).story)
            .filter(counts)
            .or_else(|| self.story(&self.unread_claims(pair, relation, Some(label)), relation));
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
        facts.extend(story.map(|story| Summed::new(pair, relation, story)));
    }

    /// The sentences of `pair`, within the period of `label`, as claims without any confidence. They
    /// stand for a decided fact in which the reader finds nothing.
    pub(super) fn unread_claims(
        &self,
        pair: PairId,
        relation: u16,
        label: Option<&Label>,
    ) -> Vec<Claim> {
        let view = self.view;
        let (from, until) = label.map_or((None, None), |label| (label.from, label.until));
        let mut claims = Vec::new();
        for (sighting, _) in view.evidence.row(pair.link()) {
            let time = sighting.validity.from();
            if !sighting.is_withheld()
                && time >= from
                && until.is_none_or(|until| time < Some(until))
            {
                let reading = view.reading(&sighting).flipped_if(sighting.is_flipped(pair));
                let stance = self.model.classifier().stance(relation, &reading);
                let Relation { name, nature, .. } = self.relation(relation);
                let claim = Claim::new(
                    pair,
                    RelationId::of(name),
                    reading.stage_with(stance, 0),
                    0.0,
                    sighting,
                );
                claims.push(claim.detailed(&reading.orders[0], *nature));
            }
        }
        claims.sort_unstable();
        claims
    }

    pub(super) fn apply_decisions(&self, fact: &mut Summed) {
        let Relation { name, is_symmetric, .. } = self.relation(fact.relation);
        fact.verdict = self.decisions.verdict(fact.pair, name, *is_symmetric);
        if fact.verdict != Some(FactVerdict::Confirmed) {
            return;
        }
        fact.story.confidence = 1.0;
        let labels = self.decisions.on(fact.pair).iter().filter(|decision| {
            decision.verdict.is_none() && decision.is_about(fact.pair, name, *is_symmetric)
        });
        // One label without an end keeps the fact open.
        let ends: Option<Vec<_>> = labels.map(|decision| decision.label.until).collect();
        if let Some(until) = ends.and_then(|ends| ends.into_iter().max())
            && until <= self.end.unwrap_or_else(Time::now)
        {
            fact.story.end(until, WorldDate::day_of(until), 1.0);
        }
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
        let weight_here: f32 = weights[side];
        if weight_here > 0.0 && weight_here < weights[1 - side] {
            story.confidence *= weight_here / (weight_here + MISREAD_DIRECTION * weights[1 - side]);
        }
    }
}
