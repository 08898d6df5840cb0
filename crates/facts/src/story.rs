//! A fact as the sum of its claims: how sure it is, and how its status changed over time.
//!
//! Invariant: the story at some time rests only on what had been said by then. A claim from later
//! is not read, and nor is a later edit of an earlier claim.

use std::collections::{BTreeMap, BTreeSet};

use relflow_core::time::Time;
use relflow_reader::combine;
use relflow_reading::Nature;

use crate::claim::Claim;
use crate::course::Course;
use crate::dates::WorldDate;
use crate::status::{FactStatus, Step};

/// What the claims on one pair and relation add up to.
#[derive(Clone, Debug, PartialEq)]
pub struct Story {
    /// The probability that the claims are about this relation.
    pub confidence: f32,
    /// How it has gone. Its history has at least one step.
    pub course: Course,
    /// The claims that stand, or for a withdrawn fact those that stood last. Each comes with the
    /// time since which its document had made it.
    pub claims: Vec<(Claim, Option<Time>)>,
}

impl Story {
    /// The story of the `claims` on a relation of this `nature`, at the instant `end` or now. There is
    /// none before the first claim.
    pub fn of(claims: &[Claim], nature: Nature, end: Option<Time>) -> Option<Self> {
        let is_said =
            |claim: &&Claim| end.is_none_or(|end| claim.said().is_some_and(|from| from <= end));
        let said: Vec<_> = claims.iter().filter(is_said).collect();
        let stands = |claim: &&Claim| {
            let validity = claim.sighting.validity;
            validity.is_current() || end.is_some_and(|end| validity.until() > Some(end))
        };
        let mut standing: Vec<_> = said.iter().copied().filter(stands).collect();
        let mut withdrawal = None;
        if standing.is_empty() {
            withdrawal = Some(said.iter().map(|claim| claim.sighting.validity.until()).max()?);
            standing = last_of_each_document(&said);
        }

        let earlier = EarlierVersions::of(&said);
        let mut told = standing.clone();
        let mut versions = BTreeSet::new();
        let one_of_each =
            standing.iter().filter(|x| versions.insert((x.sighting.document, x.said())));
        told.extend(one_of_each.flat_map(|claim| earlier.before(claim)).flatten());
        // A page that is saved again does not say its sentences anew.
        told.retain(|claim| {
            !earlier.before(claim).take(1).any(|version| has_sentence(version, claim))
        });
        let course = Course::of(&told, nature);

        // Sentences that differ only in how they spell the names are one piece of evidence.
        let mut by_text = BTreeMap::<_, f32>::new();
        for claim in &standing {
            let best = by_text.entry(claim.sighting.text).or_default();
            *best = best.max(claim.confidence());
        }
        let mut story = Self {
            confidence: combine(by_text.into_values()),
            course,
            claims: standing.into_iter().map(|claim| (*claim, earlier.first_said(claim))).collect(),
        };
        if let Some(time) = withdrawal {
            story.take_on(Step { time, status: FactStatus::Withdrawn, when: None }, 1.0);
        } else if let Some(ended) = story.course.ended.filter(|_| nature != Nature::Act)
            && story.status() == FactStatus::Asserted
            && ended.last().day() < end.unwrap_or_else(Time::now).day()
        {
            // "Will step down on March 31" needs no further sentence.
            let step = Step {
                time: story.course.last_heard,
                status: FactStatus::Ended,
                when: Some(ended),
            };
            story.take_on(step, story.course.status_confidence);
        }
        Some(story)
    }

    /// The story of a fact that no sentence speaks of, and that has had `status` since `time`.
    pub fn without_claims(status: FactStatus, time: Option<Time>) -> Self {
        let began = time.filter(|_| status == FactStatus::Asserted).map(WorldDate::day_of);
        let history = vec![Step { time, status, when: began }];
        let course = Course { history, status_confidence: 1.0, began, ..Course::default() };
        Self { confidence: 0.0, course, claims: Vec::new() }
    }

    fn last_step(&self) -> Step {
        *self.course.history.last().expect("a story has a step")
    }

    /// What the evidence as a whole says.
    pub fn status(&self) -> FactStatus {
        self.last_step().status
    }

    /// The time of the first document that spoke of it.
    pub fn from(&self) -> Option<Time> {
        self.course.history[0].time
    }

    /// The time of the document that ended, denied or withdrew it.
    pub fn until(&self) -> Option<Time> {
        let is_open = matches!(self.status(), FactStatus::Asserted | FactStatus::Planned);
        self.last_step().time.filter(|_| !is_open)
    }

    /// Ends it for a reason outside its claims, if it still holds. That is told at `time`, happened
    /// `when`, and is right with this `chance`.
    pub fn end(&mut self, time: Time, when: WorldDate, chance: f32) {
        if self.status() == FactStatus::Asserted {
            self.take_on(
                Step { time: Some(time), status: FactStatus::Ended, when: Some(when) },
                chance,
            );
            self.course.ended = Some(when);
            self.course.began.take_if(|began| began.start() > when.last());
        }
    }

    /// The same for a plan that another has overtaken.
    pub fn overtake(&mut self, time: Time, when: WorldDate, chance: f32) {
        if self.status() == FactStatus::Planned {
            self.take_on(
                Step { time: Some(time), status: FactStatus::Denied, when: Some(when) },
                chance,
            );
        }
    }

    fn take_on(&mut self, step: Step, chance: f32) {
        let time = step.time.map(|time| self.last_step().time.map_or(time, |last| last.max(time)));
        self.course.history.push(Step { time, ..step });
        self.course.status_confidence = chance;
        self.course.stage = None;
    }

    /// Whether it held in the world on `day`. Where no text dates a change, its document does.
    pub fn held_on(&self, day: WorldDate, nature: Nature) -> bool {
        let history = &self.course.history;
        let date = |step: &Step| step.when.or(step.time.map(WorldDate::day_of));
        if nature == Nature::Act {
            let mut occasions = history.iter().filter(|step| step.status == FactStatus::Asserted);
            return occasions.any(|step| step.when.is_some_and(|when| when.contains(day)));
        }
        let spans = |first: Option<WorldDate>, last: Option<WorldDate>| {
            first.is_some_and(|first| first.start() <= day.start())
                && last.is_none_or(|last| day.start() <= last.last())
        };
        let was_so = |(place, step): (usize, &Step)| match step.status {
            FactStatus::Asserted => {
                spans(date(step), history.get(place + 1).and_then(date).or(self.course.ended))
            }
            FactStatus::Ended => spans(self.course.began, self.course.ended.or(date(step))),
            _ => false,
        };
        // What turned out not to be so, or was edited away, never held.
        let is_void = matches!(self.status(), FactStatus::Denied | FactStatus::Withdrawn);
        !is_void && history.iter().enumerate().any(was_so)
    }
}

/// Whether the claims of one `version` have the sentence of `claim`.
fn has_sentence(version: &[&Claim], claim: &Claim) -> bool {
    version.iter().any(|earlier| earlier.sighting.text == claim.sighting.text)
}

/// Of each document's claims, those of its latest version that has any.
fn last_of_each_document<'a>(claims: &[&'a Claim]) -> Vec<&'a Claim> {
    let mut latest = BTreeMap::new();
    for claim in claims {
        let time = latest.entry(claim.sighting.document).or_insert(None);
        *time = claim.said().max(*time);
    }
    claims
        .iter()
        .copied()
        .filter(|claim| latest[&claim.sighting.document] == claim.said())
        .collect()
}

/// Superseded claims, by their document and the time of the version that followed them.
struct EarlierVersions<'a>(BTreeMap<(relflow_core::id::DocumentId, Time), Vec<&'a Claim>>);

impl<'a> EarlierVersions<'a> {
    fn of(claims: &[&'a Claim]) -> Self {
        let mut versions = BTreeMap::<_, Vec<_>>::new();
        for &claim in claims {
            if let Some(until) = claim.sighting.validity.until() {
                versions.entry((claim.sighting.document, until)).or_default().push(claim);
            }
        }
        Self(versions)
    }

    /// The claims of each version that led up to that of `claim` without a break, the latest first.
    fn before(&self, claim: &Claim) -> impl Iterator<Item = &Vec<&'a Claim>> + use<'_, 'a> {
        let previous = |claim: &Claim| self.0.get(&(claim.sighting.document, claim.said()?));
        std::iter::successors(previous(claim), move |version| previous(version[0]))
    }

    /// Since when the document of `claim` has had that very sentence.
    fn first_said(&self, claim: &Claim) -> Option<Time> {
        let has_it = |version: &&Vec<&Claim>| has_sentence(version, claim);
        self.before(claim)
            .take_while(has_it)
            .last()
            .map_or(claim.said(), |version| version[0].said())
    }
}
