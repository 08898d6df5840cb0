//! How the facts of a link differ from what was last told of them.

use relflow_core::id::{PairId, fingerprint};
use relflow_facts::FactStatus;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::facts::{Fact, USUAL_SENTENCES};
use super::reader::Reader;
use crate::error::Result;
use crate::records::FactVerdict;
use crate::store::FollowedFact;
use crate::view::{Facts, Snapshot, Summed};

/// What happened to a fact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ChangeKind {
    /// It is listed for the first time.
    Began,
    /// It has another status.
    Changed,
    /// Its last sentence was edited away.
    Withdrawn,
}

/// A fact that began, changed status or was withdrawn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FactChange {
    /// Tells this change from every other, of this fact too.
    pub id: String,
    /// Always `fact`.
    pub kind: String,
    /// What happened.
    pub change: ChangeKind,
    /// The status before, unless it began.
    pub previous: Option<FactStatus>,
    /// The fact as it is now.
    pub fact: Fact,
}

/// What must be stored to bring one remembered fact up to date.
pub struct FactUpdate {
    /// The fact's id.
    pub id: String,
    /// What to remember of it from now on, if anything.
    pub followed: Option<FollowedFact>,
    /// What to tell, if anything.
    pub change: Option<FactChange>,
}

impl Reader {
    /// `links`, and those whose facts theirs may end or have ended.
    pub(crate) fn with_successions(&self, mut links: Vec<PairId>) -> Result<Vec<PairId>> {
        let facts = self.summing();
        let mut names = Vec::new();
        for &link in &links {
            for fact in facts.of(link) {
                names.extend(facts.shared_name(fact.pair, &facts.relation(fact.relation).name));
            }
            for told in self.log().followed_facts(link)? {
                let side = facts.shared_side(&told.relation);
                names.extend(side.map(|side| self.snapshot.name([&told.a, &told.b][side])));
            }
        }
        if !names.is_empty() {
            links.extend(facts.links(&names));
        }
        links.sort_unstable();
        links.dedup();
        Ok(links)
    }

    /// The updates for the facts of `links`. Without `tells`, none has a change.
    pub(crate) fn fact_updates(&self, links: &[PairId], tells: bool) -> Result<Vec<FactUpdate>> {
        let facts = self.summing();
        let mut updates = Vec::new();
        for &link in links {
            let mut told = self.log().followed_facts(link)?;
            for fact in facts.of(link) {
                let id = format!("{:012x}", facts.id(&fact));
                let before = told
                    .iter()
                    .position(|known| known.id == id)
                    .map(|place| told.swap_remove(place));
                updates.extend(self.update_of(&facts, &fact, before, tells)?);
            }
            updates.extend(told.into_iter().filter_map(|told| self.update_of_vanished(told)));
        }
        Ok(updates)
    }

    fn update_of(
        &self,
        facts: &Facts<'_>,
        summed: &Summed,
        before: Option<FollowedFact>,
        tells: bool,
    ) -> Result<Option<FactUpdate>> {
        let status = summed.story.status();
        let has_snippet = |told: &FollowedFact| {
            summed.story.claims.iter().any(|(claim, _)| claim.sighting.text == told.snippet)
        };
        let kind = match &before {
            _ if summed.verdict == Some(FactVerdict::Rejected) => None,
            None if facts.is_listed(summed) => Some(ChangeKind::Began),
            None => return Ok(None),
            Some(_) if status == FactStatus::Withdrawn => Some(ChangeKind::Withdrawn),
            Some(told) if told.status != status => Some(ChangeKind::Changed),
            Some(told) if has_snippet(told) || summed.story.claims.is_empty() => return Ok(None),
            // Only the snippet that is remembered changes.
            Some(_) => None,
        };
        let is_over =
            status == FactStatus::Withdrawn || summed.verdict == Some(FactVerdict::Rejected);
        if is_over && before.is_none() {
            return Ok(None);
        }

        let kind = kind.filter(|_| tells);
        let fact =
            self.describe_fact(facts, summed, if kind.is_some() { USUAL_SENTENCES } else { 0 })?;
        let followed = FollowedFact {
            id: fact.id.clone(),
            pair: summed.pair,
            a: fact.a.clone(),
            relation: fact.relation.clone(),
            b: fact.b.clone(),
            status,
            snippet: summed
                .story
                .claims
                .first()
                .map(|(claim, _)| claim.sighting.text)
                .unwrap_or_default(),
        };
        Ok(Some(FactUpdate {
            id: fact.id.clone(),
            followed: (!is_over).then_some(followed),
            change: kind.map(|kind| self.change(kind, before.map(|told| told.status), fact)),
        }))
    }

    /// The update for a fact of which no claim is left, not even in a superseded version.
    fn update_of_vanished(&self, told: FollowedFact) -> Option<FactUpdate> {
        let stands = self.snapshot.view.evidence.with_row(told.pair.link(), |sightings, _| {
            sightings
                .iter()
                .any(|sighting| sighting.text == told.snippet && sighting.validity.is_current())
        });
        // The reader has changed its mind, and may again. That is no news of the world.
        if stands {
            return None;
        }
        // Nor is a correction of one of its names.
        let Snapshot { matcher, view, .. } = &*self.snapshot;
        let [a, b] = self.snapshot.names_as_spelled(&told.a, &told.b);
        // A surname is joined to its bearer year by year, which its spelling does not show.
        let is_filed_elsewhere = !view.texts.bytes(told.snippet).is_empty()
            && [a, b].iter().any(|&name| view.names.joins.names_for(name).next().is_some());
        let is_ignored = [a, b].iter().any(|&name| matcher.is_ignored(name));
        let is_corrected = is_ignored || is_filed_elsewhere || PairId::new(a, b) != told.pair;
        let change = (!is_corrected)
            .then(|| self.change(ChangeKind::Withdrawn, Some(told.status), withdrawn(&told)));
        Some(FactUpdate { id: told.id, followed: None, change })
    }

    fn change(&self, change: ChangeKind, previous: Option<FactStatus>, fact: Fact) -> FactChange {
        let moment = (self.snapshot.position.epoch, self.snapshot.generation.number);
        let id = format!("{:012x}", fingerprint(&(&fact.id, fact.status, moment)) >> 16);
        FactChange { id, kind: "fact".into(), change, previous, fact }
    }
}

/// What is left of a fact whose sentences are gone without a trace.
fn withdrawn(told: &FollowedFact) -> Fact {
    Fact {
        id: told.id.clone(),
        a: told.a.clone(),
        relation: told.relation.clone(),
        b: told.b.clone(),
        confidence: 0.0,
        status: FactStatus::Withdrawn,
        status_confidence: 1.0,
        stage: None,
        began: None,
        ended: None,
        amount: None,
        stake: None,
        role: None,
        ended_by: None,
        from: None,
        until: None,
        documents: 0,
        by_agent: false,
        verdict: None,
        history: Vec::new(),
        sentences: Vec::new(),
    }
}
