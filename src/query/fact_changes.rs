//! How the facts of a link differ from what was last told of them.

use relflow_core::id::{PairId, fingerprint};
use relflow_facts::FactStatus;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::facts::{Fact, USUAL_SENTENCES};
use super::news::reports;
use super::reader::Reader;
use crate::error::Result;
use crate::records::FactVerdict;
use crate::store::{AlertFloors, FollowedFact};
use crate::view::{Facts, Summed};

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
    /// It was alerted, and is no longer listed for another reason: a verdict, a lesson or a
    /// corrected name.
    Retracted,
}

/// A fact that began, changed status, or was withdrawn or retracted.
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
    /// The fact as it is now. Its first sentence is the one that made the change.
    pub fact: Fact,
    /// How many documents tell of the change, each in its own words.
    #[serde(default)]
    pub sources: usize,
    /// Whether the fact is of a kind that texts mention in passing, and nothing has happened to it.
    #[serde(default)]
    pub background: bool,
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
        let floors = self.log().get()?;
        let mut updates = Vec::new();
        for &link in links {
            let mut told = self.log().followed_facts(link)?;
            for fact in facts.of(link) {
                let id = format!("{:012x}", facts.id(&fact));
                let before = told
                    .iter()
                    .position(|known| known.id == id)
                    .map(|place| told.swap_remove(place));
                updates.extend(self.update_of(&facts, &fact, before, tells.then_some(floors))?);
            }
            updates.extend(told.into_iter().map(|told| self.update_of_vanished(told)));
        }
        // The best reported comes first, and so leads its story.
        updates.sort_by_key(|update| std::cmp::Reverse(update.change.as_ref().map(|x| x.sources)));
        Ok(updates)
    }

    /// The update for one fact. Without `floors`, nothing is told.
    fn update_of(
        &self,
        facts: &Facts<'_>,
        summed: &Summed,
        before: Option<FollowedFact>,
        floors: Option<AlertFloors>,
    ) -> Result<Option<FactUpdate>> {
        let status = summed.story.status();
        let is_listed = facts.is_listed(summed);
        let has_snippet = |told: &FollowedFact| {
            summed.story.claims.iter().any(|(claim, _)| claim.sighting.text == told.snippet)
        };
        let is_rejected = summed.verdict == Some(FactVerdict::Rejected);
        let kind = match &before {
            None if is_listed => Some(ChangeKind::Began),
            None => return Ok(None),
            Some(_) if status == FactStatus::Withdrawn && !is_rejected => {
                Some(ChangeKind::Withdrawn)
            }
            Some(told) if !is_listed => told.was_alerted.then_some(ChangeKind::Retracted),
            Some(told) if told.status != status => Some(ChangeKind::Changed),
            Some(told) if has_snippet(told) || summed.story.claims.is_empty() => return Ok(None),
            // Only the snippet that is remembered changes.
            Some(_) => None,
        };
        let kind = kind.filter(|_| floors.is_some());
        let reports = reports(summed);
        // What another fact has ended, or a person has said, needs no sources of its own.
        let is_vouched =
            summed.ended_by.is_some() || summed.verdict == Some(FactVerdict::Confirmed);
        let is_weak = |floors: AlertFloors| {
            f64::from(summed.story.confidence) < floors.confidence
                || (!is_vouched && floors.sources > 1 && reports.len() < floors.sources)
        };
        // It is remembered as it was, and so is told once it has gathered enough.
        if is_listed && kind.is_some() && floors.is_some_and(is_weak) {
            return Ok(None);
        }

        let mut fact = self.describe_fact(facts, summed, kind.map_or(0, |_| USUAL_SENTENCES))?;
        if let Some(newest) =
            self.newest_sentence(summed, &reports[..kind.map_or(0, |_| reports.len())])?
        {
            fact.sentences.retain(|sentence| *sentence != newest);
            fact.sentences.insert(0, newest);
        }
        let first = summed.story.claims.first();
        let followed = FollowedFact {
            id: fact.id.clone(),
            pair: summed.pair,
            a: fact.a.clone(),
            relation: fact.relation.clone(),
            b: fact.b.clone(),
            status,
            snippet: first.map(|(claim, _)| claim.sighting.text).unwrap_or_default(),
            was_alerted: kind.is_some() || before.as_ref().is_some_and(|told| told.was_alerted),
        };
        let change = |kind| FactChange {
            sources: reports.len(),
            background: self.is_background(summed),
            ..self.change(kind, before.map(|told| told.status), fact)
        };
        Ok(Some(FactUpdate {
            id: followed.id.clone(),
            followed: is_listed.then_some(followed),
            change: kind.map(change),
        }))
    }

    /// The update for a fact of which no claim is left, not even in a superseded version.
    fn update_of_vanished(&self, told: FollowedFact) -> FactUpdate {
        let facts = self.summing();
        let pair = self.snapshot.pair(&told.a, &told.b);
        let is_it = |fact: &Summed| facts.relation(fact.relation).name == told.relation;
        // It lives on under the names that a join or a merge has given it.
        let is_moved = pair.link() != told.pair.link() && self.listed(pair).iter().any(is_it);
        let is_gone = self.snapshot.view.texts.bytes(told.snippet).is_empty();
        let is_ignored = |name: &String| self.snapshot.matcher.is_ignored(self.snapshot.name(name));
        let is_corrected =
            pair.link() != told.pair.link() || is_ignored(&told.a) || is_ignored(&told.b);
        let kind = match () {
            () if is_moved => None,
            () if is_gone && !is_corrected => Some(ChangeKind::Withdrawn),
            () => told.was_alerted.then_some(ChangeKind::Retracted),
        };
        let change = kind.map(|kind| self.change(kind, Some(told.status), withdrawn(&told)));
        FactUpdate { id: told.id, followed: None, change }
    }

    fn change(&self, change: ChangeKind, previous: Option<FactStatus>, fact: Fact) -> FactChange {
        let moment = (self.snapshot.position.epoch, self.snapshot.generation.number);
        let id = format!("{:012x}", fingerprint(&(&fact.id, fact.status, moment)) >> 16);
        FactChange {
            id,
            kind: "fact".into(),
            change,
            previous,
            fact,
            sources: 0,
            background: false,
        }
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
