//! A fact as the sum of its claims: how sure it is, and how its status changed over time.
//!
//! Invariant: the story at some time rests only on what had been said by then. A claim from later
//! is not read, and nor is a later edit of an earlier claim.

use std::collections::BTreeMap;

use relflow_core::time::Time;
use relflow_reader::combine;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Stance;
use crate::claim::Claim;

/// A claim can change the status only with this share of the surest claim's confidence. Doubtful
/// ones are often about something else.
const LEAST_SHARE: f32 = 0.3;

/// What the latest evidence says of a fact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FactStatus {
    /// It holds
    Asserted,
    /// It is intended, agreed or rumoured
    Planned,
    /// It does not hold, or was called off
    Denied,
    /// It held once
    Ended,
    /// Every sentence was edited away
    Withdrawn,
}

impl From<Stance> for FactStatus {
    fn from(stance: Stance) -> Self {
        match stance {
            Stance::Planned => Self::Planned,
            Stance::Denied => Self::Denied,
            Stance::Ended => Self::Ended,
            _ => Self::Asserted,
        }
    }
}

impl std::fmt::Display for FactStatus {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Asserted => "asserted",
            Self::Planned => "planned",
            Self::Denied => "denied",
            Self::Ended => "ended",
            Self::Withdrawn => "withdrawn",
        })
    }
}

/// A status that a fact took on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Step {
    /// The time of the document that brought it, if that is dated.
    pub time: Option<Time>,
    /// The status.
    pub status: FactStatus,
}

/// What the claims on one pair and relation add up to.
#[derive(Clone, Debug, PartialEq)]
pub struct Story {
    /// The probability that the claims are about this relation.
    pub confidence: f32,
    /// Each status in turn. There is at least one.
    pub history: Vec<Step>,
    /// The claims that stand, or for a withdrawn fact those that stood last. Each comes with the
    /// time since which its document had made it.
    pub claims: Vec<(Claim, Option<Time>)>,
}

impl Story {
    /// The story of `claims` at the instant `end`, or now. There is none before the first claim.
    pub fn of(claims: &[Claim], end: Option<Time>) -> Option<Self> {
        let is_said =
            |claim: &&Claim| end.is_none_or(|end| from(claim).is_some_and(|from| from <= end));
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
        told.extend(standing.iter().flat_map(|claim| earlier.before(claim)).flatten());
        let mut history = history(told);
        history.extend(withdrawal.map(|time| Step { time, status: FactStatus::Withdrawn }));

        // Sentences that differ only in how they spell the names are one piece of evidence.
        let mut by_text = BTreeMap::<_, f32>::new();
        for claim in &standing {
            let best = by_text.entry(claim.sighting.text).or_default();
            *best = best.max(claim.confidence());
        }
        Some(Self {
            confidence: combine(by_text.into_values()),
            history,
            claims: standing.into_iter().map(|claim| (*claim, earlier.first_said(claim))).collect(),
        })
    }

    /// The story of a fact that no sentence speaks of, and that has had `status` since `time`.
    pub fn without_claims(status: FactStatus, time: Option<Time>) -> Self {
        Self { confidence: 0.0, history: vec![Step { time, status }], claims: Vec::new() }
    }

    fn last_step(&self) -> Step {
        *self.history.last().expect("a story has a step")
    }

    /// What the latest evidence says.
    pub fn status(&self) -> FactStatus {
        self.last_step().status
    }

    /// The time of the first document that spoke of it.
    pub fn from(&self) -> Option<Time> {
        self.history[0].time
    }

    /// The time of the document that ended, denied or withdrew it.
    pub fn until(&self) -> Option<Time> {
        let is_open = matches!(self.status(), FactStatus::Asserted | FactStatus::Planned);
        self.last_step().time.filter(|_| !is_open)
    }

    /// The times at which documents asserted it.
    pub fn assertions(&self) -> impl Iterator<Item = Time> {
        let asserting = self.claims.iter().filter(|(claim, _)| claim.stance() == Stance::Asserted);
        asserting.filter_map(|&(_, time)| time)
    }

    /// Ends it at `time` for a reason outside its claims, if it still holds.
    pub fn end(&mut self, time: Time) {
        if self.status() == FactStatus::Asserted {
            self.history.push(Step { time: Some(time), status: FactStatus::Ended });
        }
    }
}

fn from(claim: &Claim) -> Option<Time> {
    claim.sighting.validity.from()
}

/// Of each document's claims, those of its latest version that has any.
fn last_of_each_document<'a>(claims: &[&'a Claim]) -> Vec<&'a Claim> {
    let mut latest = BTreeMap::new();
    for claim in claims {
        let time = latest.entry(claim.sighting.document).or_insert(None);
        *time = from(claim).max(*time);
    }
    claims.iter().copied().filter(|claim| latest[&claim.sighting.document] == from(claim)).collect()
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
        let previous = |claim: &Claim| self.0.get(&(claim.sighting.document, from(claim)?));
        std::iter::successors(previous(claim), move |version| previous(version[0]))
    }

    /// Since when the document of `claim` has had that very sentence.
    fn first_said(&self, claim: &Claim) -> Option<Time> {
        let has_it = |version: &&Vec<&Claim>| {
            version.iter().any(|earlier| earlier.sighting.text == claim.sighting.text)
        };
        self.before(claim).take_while(has_it).last().map_or(from(claim), |version| from(version[0]))
    }
}

/// The statuses that `claims` give in turn. Undated ones come first.
fn history(mut claims: Vec<&Claim>) -> Vec<Step> {
    let surest = claims.iter().map(|claim| claim.confidence()).fold(0.0, f32::max);
    claims.retain(|claim| claim.confidence() >= LEAST_SHARE * surest);
    claims.sort_by_key(|claim| (from(claim), claim.stance()));

    let mut steps = Vec::<Step>::new();
    for same_time in claims.chunk_by(|one, next| from(one) == from(next)) {
        let latest = same_time[same_time.len() - 1];
        let status = FactStatus::from(latest.stance());
        let before = steps.last().map(|step| step.status);
        // News goes on recalling the agreement long after the deal is done.
        let is_recollection = before == Some(FactStatus::Asserted) && status == FactStatus::Planned;
        if before != Some(status) && !is_recollection {
            steps.push(Step { time: from(latest), status });
        }
    }
    steps
}

#[cfg(test)]
mod tests {
    use bytemuck::Zeroable;
    use relflow_core::id::{DocumentId, PairId, TextId};
    use relflow_core::validity::Validity;
    use relflow_text::Sighting;

    use super::*;

    fn claim(document: u64, from: i64, until: Option<i64>, stance: Stance) -> Claim {
        let mut sighting = Sighting::zeroed();
        sighting.document = DocumentId(document);
        sighting.text = TextId(stance as u64);
        sighting.validity = match until {
            None => Validity::current(Some(Time(from))),
            Some(until) => Validity::superseded(Some(Time(from)), Some(Time(until))).unwrap(),
        };
        Claim::new(PairId(0), crate::RelationId(0), stance, 0.8, sighting)
    }

    fn steps(claims: &[Claim], end: Option<i64>) -> String {
        let history =
            Story::of(claims, end.map(Time)).map(|story| story.history).unwrap_or_default();
        let steps: Vec<_> = history
            .iter()
            .map(|step| format!("{} {}", step.status, step.time.unwrap().0))
            .collect();
        steps.join(", ")
    }

    #[test]
    fn talks_agreement_completion_and_sale_are_one_history_in_any_order() {
        let stances =
            [Stance::Planned, Stance::Planned, Stance::Asserted, Stance::Planned, Stance::Ended];
        let mut claims: Vec<_> =
            (1..).zip(stances).map(|(day, stance)| claim(day as u64, day, None, stance)).collect();
        for _ in 0..claims.len() {
            claims.rotate_left(1);
            assert_eq!(steps(&claims, None), "planned 1, asserted 3, ended 5");
        }
        assert_eq!(steps(&claims, Some(0)), "");
        assert_eq!(steps(&claims, Some(2)), "planned 1");
        assert_eq!(steps(&claims, Some(4)), "planned 1, asserted 3");
    }

    #[test]
    fn a_page_that_is_edited_keeps_its_history_until_the_sentence_goes() {
        let page = [
            claim(1, 1, Some(2), Stance::Planned),
            claim(1, 2, Some(3), Stance::Asserted),
            claim(1, 3, Some(4), Stance::Asserted),
        ];
        assert_eq!(steps(&page, None), "planned 1, asserted 2, withdrawn 4");
        assert_eq!(steps(&page, Some(3)), "planned 1, asserted 2");
        assert_eq!(Story::of(&page, Some(Time(3))).unwrap().claims[0].1, Some(Time(2)));
    }

    #[test]
    fn a_claim_that_was_edited_away_leaves_no_trace_beside_one_that_stands() {
        let claims = [claim(1, 1, None, Stance::Planned), claim(2, 2, Some(3), Stance::Denied)];
        assert_eq!(steps(&claims, Some(2)), "planned 1, denied 2");
        assert_eq!(steps(&claims, None), "planned 1");
    }

    #[test]
    fn copies_of_a_sentence_add_no_confidence_and_other_sentences_do() {
        let confidence = |claims: &[Claim]| Story::of(claims, None).unwrap().confidence;
        let first = claim(1, 1, None, Stance::Asserted);
        assert_eq!(confidence(&[first, claim(2, 1, None, Stance::Asserted)]), confidence(&[first]));
        assert!(confidence(&[first, claim(2, 1, None, Stance::Planned)]) > confidence(&[first]));
    }
}
