//! The taught relations: how many facts each has, how good it is, and what it needs.

use relflow_core::name_type::NameType;
use relflow_reader::{Need, Relation};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::facts::FactFilter;
use super::reader::Reader;
use crate::error::Result;
use crate::records::{Label, OneAtATime};

/// Fewer verdicts than this give no precision.
const FEWEST_JUDGED: usize = 5;

/// A precision from here on needs no advice.
const GOOD: f64 = 0.7;

/// A taught relation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RelationReport {
    /// Its name.
    pub relation: String,
    /// How many of its facts are listed.
    pub facts: usize,
    /// How many pairs are labelled with it, or confirmed.
    pub labels: usize,
    /// How many of those stood together in a sentence at the last refit.
    pub labels_with_sentences: usize,
    /// How many phrases teach it.
    pub phrases: usize,
    /// The starters that read it.
    pub starters: Vec<String>,
    /// How many of its facts a person has confirmed or rejected.
    #[serde(default)]
    pub judged: usize,
    /// The share of those that are right; none with fewer than five.
    pub precision: Option<f64>,
    /// The 95% interval of the precision of all its facts, if the judged ones were drawn at random.
    #[serde(default)]
    pub precision_interval: Option<[f64; 2]>,
    /// The share of its labelled pairs that were listed while they were held out.
    pub recall: Option<f64>,
    /// The confidence from which its facts are listed; none until it is learned.
    pub cutoff: Option<f64>,
    /// Whether it holds both ways.
    pub symmetric: bool,
    /// The types of its two names: as set, or else as most of its lessons have them.
    pub types: [Option<NameType>; 2],
    /// Whether a new fact ends an older one that shares a name with it.
    pub one_at_a_time: OneAtATime,
    /// What would help it most.
    pub needs: Option<String>,
}

impl Reader {
    /// Every taught relation, by name.
    pub fn relations(&self) -> Result<Vec<RelationReport>> {
        let model = &self.snapshot.generation.facts;
        let facts = self.summing();
        let mut counts = FxHashMap::<&str, usize>::default();
        for fact in self.choose_facts(&facts, &FactFilter::default())? {
            *counts.entry(&facts.relation(fact.relation).name).or_default() += 1;
        }
        let report = |name| {
            let learned = model.relations().iter().find(|relation| relation.name == name);
            self.describe_relation(name, learned, counts.get(name).copied().unwrap_or(0))
        };
        Ok(self.snapshot.label_set.taught().into_iter().map(report).collect())
    }

    fn describe_relation(
        &self,
        name: &str,
        learned: Option<&Relation>,
        facts: usize,
    ) -> RelationReport {
        let lessons = &self.snapshot.label_set;
        let used = lessons.starters.iter().filter(|used| used.relation == name);
        let count = |facts: &[Label]| facts.iter().filter(|fact| fact.relation == name).count();
        let right = count(&lessons.confirmations);
        let judged = right + count(&lessons.rejections);
        let precision = (judged >= FEWEST_JUDGED).then(|| right as f64 / judged as f64);
        let needs = match learned {
            _ if precision.is_some_and(|share| share < GOOD) => {
                Some(Need::Counterexamples.advice())
            }
            Some(relation) => relation.needs.map(Need::advice),
            None => Some("text, and a refit"),
        };
        RelationReport {
            relation: name.into(),
            facts,
            labels: lessons.examples().filter(|label| label.relation == name).count(),
            labels_with_sentences: learned.map_or(0, |relation| relation.labels_with_sentences),
            phrases: lessons.phrases.iter().filter(|phrase| phrase.relation == name).count(),
            starters: used.map(|used| used.starter.clone()).collect(),
            judged,
            precision,
            precision_interval: precision.map(|share| wilson_interval(share, judged)),
            recall: learned.and_then(|relation| relation.recall),
            cutoff: learned.map(|relation| (f64::from(relation.cutoff) * 1e4).floor() / 1e4),
            symmetric: learned.is_some_and(|relation| relation.is_symmetric),
            types: learned.map_or([None; 2], |relation| relation.types),
            one_at_a_time: lessons.settings(name).one_at_a_time.unwrap_or(OneAtATime::No),
            needs: needs.map(String::from),
        }
    }

    /// Why no fact is listed, though relations are taught.
    pub(crate) fn why_no_facts(&self) -> &'static str {
        let snapshot = &self.snapshot;
        if snapshot.view.sightings == 0 {
            "No sentence has two known names; ingest text with --discover, or with a watchlist."
        } else if snapshot.generation.training_fingerprint != snapshot.training_fingerprint() {
            "The latest lessons are not learned yet; run `relflow refit`."
        } else {
            "No fact was found. --min-confidence 0 lists doubtful ones, and `relflow relations` says what each relation needs."
        }
    }
}

/// Wilson's 95% interval for a `share` of `count` draws.
fn wilson_interval(share: f64, count: usize) -> [f64; 2] {
    let spread = 1.96_f64.powi(2) / count as f64;
    let margin = (spread * share * (1.0 - share) + spread.powi(2) / 4.0).sqrt();
    [-margin, margin].map(|end| ((share + spread / 2.0 + end) / (1.0 + spread)).clamp(0.0, 1.0))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_interval_of_fifteen_in_twenty_is_that_of_the_tables() {
        let [low, high] = super::wilson_interval(0.75, 20);
        assert!((low - 0.531).abs() < 1e-3 && (high - 0.888).abs() < 1e-3, "{low} {high}");
    }
}
