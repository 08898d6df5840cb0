//! The table of facts, with the sentences that support each.

use std::cmp::Reverse;

use relflow_core::id::{NameId, PairId};
use relflow_core::time::Time;
use relflow_facts::{Amount, FactStatus, PlanStage, Step, Values, WorldDate, is_role};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::fact_sentences::{FactSentence, rounded};
use super::reader::Reader;
use crate::error::Result;
use crate::records::FactVerdict;
use crate::view::{Facts, Summed};

/// How many sentences a fact comes with unless the user says.
pub const USUAL_SENTENCES: usize = 3;

/// A relation that the documents state between two names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Fact {
    /// What commands call it. It follows from the two names and the relation.
    pub id: String,
    /// The first name.
    pub a: String,
    /// The relation, which holds from `a` to `b`.
    pub relation: String,
    /// The second name.
    pub b: String,
    /// The chance that its sentences are about this relation; 1 once a person has confirmed it.
    pub confidence: f64,
    /// What the evidence as a whole says.
    pub status: FactStatus,
    /// The chance that the status is right.
    #[serde(default)]
    pub status_confidence: f64,
    /// How far it has come, if it is planned.
    #[serde(default)]
    pub stage: Option<PlanStage>,
    /// When it began in the world, if a text says or implies it. For an act, the first time.
    #[serde(default)]
    pub began: Option<WorldDate>,
    /// When it ended or will end in the world. For an act, the last time.
    #[serde(default)]
    pub ended: Option<WorldDate>,
    /// Its price or sum, at its latest status.
    #[serde(default)]
    pub amount: Option<Amount>,
    /// The share that is held, in percent.
    #[serde(default)]
    pub stake: Option<f64>,
    /// The person's post, as a sentence writes it.
    #[serde(default)]
    pub role: Option<String>,
    /// The fact that has ended or overtaken it, if none of its own sentences has.
    #[serde(default)]
    pub ended_by: Option<EndingFact>,
    /// The time of the first document that spoke of it, if that is dated.
    pub from: Option<Time>,
    /// The time of the document that ended, denied or withdrew it, if that is dated.
    pub until: Option<Time>,
    /// How many documents speak of it.
    pub documents: usize,
    /// What a person has said of it.
    pub verdict: Option<FactVerdict>,
    /// Whether it is confirmed only by an agent's label.
    #[serde(default)]
    pub by_agent: bool,
    /// Each status that it has had, in turn.
    pub history: Vec<Step>,
    /// Its evidence, that which set its status first.
    pub sentences: Vec<FactSentence>,
}

/// A fact that has ended another: a successor's, or a completed takeover.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct EndingFact {
    /// What commands call it.
    pub id: String,
    /// Its first name.
    pub a: String,
    /// Its relation.
    pub relation: String,
    /// Its second name.
    pub b: String,
    /// The sentence that ended the other, unless no sentences were asked for.
    pub sentence: Option<FactSentence>,
}

/// Which facts are wanted. An empty list admits everything, and the default is what is listed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct FactFilter {
    /// Only facts of this relation
    #[serde(rename = "relation")]
    pub relations: Vec<String>,
    /// Only facts with this name on either side
    #[serde(rename = "name")]
    pub names: Vec<String>,
    /// Only facts of this status [default: all but withdrawn]
    #[serde(rename = "status")]
    pub statuses: Vec<FactStatus>,
    /// Only facts that are at least this sure [default: each relation's own cut-off]
    #[schemars(title = "X", range(min = 0, max = 1))]
    pub min_confidence: Option<f64>,
    /// Only facts with this verdict [default: all but rejected]
    pub verdict: Option<FactVerdict>,
    /// Only facts that held in the world on this day, by all that is known
    #[schemars(title = "DATE")]
    pub on: Option<Time>,
    /// Only facts whose role has this text, or these initials
    #[serde(rename = "role")]
    #[schemars(title = "TEXT")]
    pub roles: Vec<String>,
    /// Only facts whose amount is roughly this many US dollars or more
    #[schemars(title = "X", range(min = 0))]
    pub min_amount: Option<f64>,
    /// Only facts whose stake is at least this many percent
    #[schemars(title = "X", range(min = 0, max = 100))]
    pub min_stake: Option<f64>,
}

impl FactFilter {
    /// Whether the `values` of a fact pass. They are worked out only if they matter.
    fn admits(&self, values: impl FnOnce() -> Values) -> bool {
        if self.roles.is_empty() && self.min_amount.or(self.min_stake).is_none() {
            return true;
        }
        let Values { amount, stake, role } = values();
        let has_role = |role: String| self.roles.iter().any(|wanted| is_role(&role, wanted));
        (self.roles.is_empty() || role.is_some_and(has_role))
            && amount.map(|amount| amount.rough_dollars()) >= self.min_amount
            && stake >= self.min_stake
    }
}

impl Reader {
    /// The `top` facts that pass `filter`, the surest first, each with at most that many `sentences`.
    ///
    /// [During](Self::during) a period, they are the facts as they stood at its end that began or
    /// changed status since its start.
    pub fn facts(&self, filter: &FactFilter, top: usize, sentences: usize) -> Result<Vec<Fact>> {
        let facts = self.summing();
        let chosen = self.choose_facts(&facts, filter)?;
        chosen.iter().take(top).map(|fact| self.describe_fact(&facts, fact, sentences)).collect()
    }

    /// All the facts that pass `filter`, the surest first.
    pub(crate) fn choose_facts(
        &self,
        facts: &Facts<'_>,
        filter: &FactFilter,
    ) -> Result<Vec<Summed>> {
        self.require_relations(&filter.relations)?;
        let names = filter.names.iter().map(|name| self.name_with_facts(facts, name));
        let links = self.links_of(facts, &names.collect::<Result<Vec<_>>>()?);
        let mut chosen = facts.in_parallel(&links, |facts, link| {
            let mut own = facts.of_relations(link, &filter.relations);
            own.retain(|fact| self.passes(facts, filter, fact));
            own
        });
        rank(facts, &mut chosen);
        Ok(chosen)
    }

    pub(super) fn require_relations(&self, relations: &[String]) -> Result<()> {
        relations
            .iter()
            .try_for_each(|relation| self.snapshot.label_set.require(relation).map(drop))
    }

    /// The name with this `spelling`. A labelled one has its facts, though no document may mention it.
    pub(super) fn name_with_facts(&self, facts: &Facts<'_>, spelling: &str) -> Result<NameId> {
        let labelled =
            || Some(self.snapshot.name(spelling)).filter(|&name| !facts.links(&[name]).is_empty());
        self.known_name(spelling).or_else(|error| labelled().ok_or(error))
    }

    /// The links that may have facts: all, or those of `names`.
    pub(super) fn links_of(&self, facts: &Facts<'_>, names: &[NameId]) -> Vec<PairId> {
        let mut links = facts.links(names);
        links.extend(names.iter().flat_map(|&name| self.snapshot.view.names.joins.links_for(name)));
        links.sort_unstable();
        links.dedup();
        links
    }

    pub(super) fn passes(&self, facts: &Facts<'_>, filter: &FactFilter, fact: &Summed) -> bool {
        let relation = facts.relation(fact.relation);
        let status = fact.story.status();
        let has_status = match &filter.statuses[..] {
            [] => status != FactStatus::Withdrawn || filter.verdict.is_some(),
            wanted => wanted.contains(&status),
        };
        let has_verdict = match filter.verdict {
            None => fact.verdict != Some(FactVerdict::Rejected),
            wanted => fact.verdict == wanted,
        };
        let is_sure = match filter.min_confidence {
            Some(least) => rounded(fact.story.confidence) >= least,
            None => filter.verdict.is_some() || fact.story.confidence >= relation.cutoff,
        };
        let is_recent = self.period.since.is_none_or(|since| {
            fact.story.course.history.iter().any(|step| step.time >= Some(since))
        });
        let held = |day| fact.story.held_on(WorldDate::day_of(day), relation.nature);
        has_status
            && has_verdict
            && is_sure
            && is_recent
            && filter.on.is_none_or(held)
            && filter.admits(|| facts.values(fact))
    }

    /// The listed facts between the names of `pair`, in either order, each with one sentence.
    pub(super) fn facts_between(&self, pair: PairId) -> Result<Vec<Fact>> {
        let facts = self.summing();
        let mut listed = facts.of(pair.link());
        listed.retain(|fact| facts.is_listed(fact));
        rank(&facts, &mut listed);
        listed.iter().map(|fact| self.describe_fact(&facts, fact, 1)).collect()
    }

    /// Whether `fact`, which is of `relation`, has an agent's label and no person's verdict.
    fn is_an_agents(&self, fact: &Summed, relation: &str) -> bool {
        let by_agent = &self.snapshot.label_set.by_agent;
        let decisions = self.decisions().on(fact.pair).iter();
        let mut decisions = decisions.filter(|decision| decision.label.relation == relation);
        fact.verdict == Some(FactVerdict::Confirmed)
            && decisions.all(|decision| {
                decision.verdict.is_none() && by_agent.binary_search(&decision.label).is_ok()
            })
    }

    /// `fact` with its names spelled, and with at most that many `sentences`.
    pub(crate) fn describe_fact(
        &self,
        facts: &Facts<'_>,
        fact: &Summed,
        sentences: usize,
    ) -> Result<Fact> {
        let story = &fact.story;
        let [a, b] = facts.spelled(fact.pair).unwrap_or_default();
        let Values { amount, stake, role } = facts.values(fact);
        Ok(Fact {
            id: format!("{:012x}", facts.id(fact)),
            a,
            relation: facts.relation(fact.relation).name.clone(),
            b,
            confidence: rounded(story.confidence),
            status: story.status(),
            status_confidence: rounded(story.course.status_confidence),
            stage: story.course.stage,
            began: story.course.began,
            ended: story.course.ended,
            amount,
            stake,
            role,
            ended_by: self.ending_fact(facts, fact, sentences > 0)?,
            from: story.from(),
            until: story.until(),
            documents: count_documents(fact),
            verdict: fact.verdict,
            by_agent: self.is_an_agents(fact, &facts.relation(fact.relation).name),
            history: story.course.history.clone(),
            sentences: self.best_sentences(fact, sentences)?,
        })
    }

    /// The fact that has ended `fact`, if another has. It `is_quoted` with the sentence that did.
    fn ending_fact(
        &self,
        facts: &Facts<'_>,
        fact: &Summed,
        is_quoted: bool,
    ) -> Result<Option<EndingFact>> {
        let Some((pair, relation)) = fact.ended_by else { return Ok(None) };
        let other = facts.get(pair, relation);
        let told = other.story.course.assertions.iter().map(|(_, claim)| claim);
        let mut since = told.filter(|claim| is_quoted && claim.said() >= fact.story.until());
        let sentence =
            since.next().map(|claim| self.fact_sentence(other.pair, claim, claim.said()));
        let [a, b] = facts.spelled(other.pair).unwrap_or_default();
        Ok(Some(EndingFact {
            id: format!("{:012x}", facts.id(&other)),
            a,
            relation: facts.relation(relation).name.clone(),
            b,
            sentence: sentence.transpose()?.flatten(),
        }))
    }
}

/// How many documents speak of `fact`.
pub(super) fn count_documents(fact: &Summed) -> usize {
    fact.story
        .claims
        .iter()
        .map(|(claim, _)| claim.sighting.document)
        .collect::<FxHashSet<_>>()
        .len()
}

/// Puts the surest first. The evidence and then the id break ties, the same way on every run.
fn rank(facts: &Facts<'_>, all: &mut [Summed]) {
    all.sort_by_cached_key(|fact| {
        (Reverse(fact.story.confidence.to_bits()), Reverse(fact.story.claims.len()), facts.id(fact))
    });
}
