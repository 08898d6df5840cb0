//! Which relation a pair has.
//!
//! Invariant: in the default profile it is that of a listed fact, with that fact's confidence. The
//! metric only chooses among several. In the paper's profile the nearest labelled pairs vote.

use relflow_core::id::PairId;
use relflow_core::settings::Profile;
use relflow_method::metric::{Model, Point};
use relflow_reader::combine;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::fact_sentences::rounded;
use super::reader::Reader;
use super::sentences::Sentence;
use crate::error::{Error, Missing, Result};
use crate::view::{Period, Summed};

/// The relation of a pair.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Classification {
    /// The first name, as it was asked.
    pub a: String,
    /// The second name, as it was asked.
    pub b: String,
    /// The relation of its listed fact; none if it has no evidence, or no such fact.
    pub relation: Option<String>,
    /// That fact's confidence.
    pub confidence: Option<f64>,
    /// Whether some relation fits; none without evidence.
    pub fits: Option<bool>,
    /// That relation, or else the one whose labelled pairs are nearest.
    #[serde(default)]
    pub closest: Option<String>,
    /// The nearest pair that is labelled with that one.
    pub nearest: Option<[String; 2]>,
    /// The pair's leading pattern.
    pub pattern: Option<String>,
    /// Its most typical sentence.
    pub sentence: Option<Sentence>,
    /// Why there is no relation.
    pub note: Option<String>,
}

/// What is known of a pair's relation, as in a [`Classification`].
#[derive(Default)]
pub struct Guess {
    /// The relation that fits, with its confidence.
    pub fitting: Option<(String, f64)>,
    /// That one, or else the nearest.
    pub closest: Option<String>,
    /// The nearest pair that is labelled with it.
    pub nearest: Option<PairId>,
}

impl Guess {
    /// That for a pair at `point`, whose `listed` relations come with their confidences, the surest first.
    pub fn new(model: &Model, point: Option<&Point>, listed: &[(&str, f64)]) -> Self {
        let is_paper = model.space().profile == Profile::Paper;
        let is_listed = |name: &str| listed.iter().any(|(relation, _)| *relation == name);
        let stands = |name: &str| is_paper || listed.is_empty() || is_listed(name);
        let vote = point.and_then(|point| model.vote(point, stands));
        let voted = vote.map(|(vote, _)| (&*model.relations[vote.relation], vote.share));
        // A relation without labelled pairs has no part in a vote, and so does not lose it.
        let has_labels = |name: &str| model.relations.iter().any(|relation| relation == name);
        let is_chosen = |(name, _): &&(&str, f64)| {
            !has_labels(name) || voted.is_none_or(|(winner, _)| winner == *name)
        };
        let fitting = if is_paper { voted } else { listed.iter().find(is_chosen).copied() };
        let closest = fitting.or(voted).map(|(name, _)| name);
        Self {
            fitting: fitting.map(|(name, confidence)| (name.into(), confidence)),
            closest: closest.map(String::from),
            nearest: vote.filter(|_| closest == voted.map(|x| x.0)).map(|(_, pair)| pair),
        }
    }

    /// The relation that fits.
    pub fn relation(&self) -> Option<String> {
        self.fitting.as_ref().map(|(relation, _)| relation.clone())
    }

    /// Its confidence.
    pub fn confidence(&self) -> Option<f64> {
        self.fitting.as_ref().map(|(_, confidence)| *confidence)
    }
}

impl Reader {
    /// The relation of `a : b`. Fails if none is taught; a pair without evidence has none.
    pub fn classify(&self, a: &str, b: &str) -> Result<Classification> {
        self.classification(a, b, true)
    }

    /// As [`classify`](Self::classify). Only if `suggest` is a misspelt name looked for.
    pub(crate) fn classification(&self, a: &str, b: &str, suggest: bool) -> Result<Classification> {
        let pair = self.snapshot.pair(a, b);
        let asked = Classification { a: a.into(), b: b.into(), ..Default::default() };
        let point = self.snapshot.point(pair, self.period);
        let guess = self.guess(pair, point.as_ref());
        if point.is_none() && self.snapshot.sample(pair, self.period, 4).is_empty() {
            let note =
                if suggest { self.no_evidence(a, b).to_string() } else { "no evidence".into() };
            return Ok(Classification { note: Some(note), ..asked });
        }
        let guess = guess.ok_or_else(|| self.untaught())?;
        let weights = point.as_ref().map_or(&[][..], Point::weights);
        let (pattern, sentence) = self.witness_of(pair, guess.relation().as_deref(), weights)?;
        let backwards = self.listed_relations(pair.reverse());
        let note = match backwards.first() {
            Some((relation, _)) => format!("it holds the other way: {b} {relation} {a}"),
            None => "no relation fits".into(),
        };
        Ok(Classification {
            relation: guess.relation(),
            confidence: guess.confidence(),
            fits: Some(guess.fitting.is_some()),
            note: guess.fitting.is_none().then_some(note),
            nearest: guess.nearest.and_then(|nearest| self.spelled(nearest)),
            closest: guess.closest,
            pattern,
            sentence,
            ..asked
        })
    }

    /// The relation of `pair` at `point`, unless none has been learned. Its own label, if it has
    /// exactly one for all times, settles what it is now.
    pub(super) fn guess(&self, pair: PairId, point: Option<&Point>) -> Option<Guess> {
        let model = self.snapshot.model();
        let reads_facts = self.snapshot.settings.counting.profile != Profile::Paper
            && !self.snapshot.generation.facts.relations().is_empty();
        if model.relations.is_empty() && !reads_facts {
            return None;
        }
        let own = self.decisions().only_label(pair).filter(|_| self.period == Period::default());
        let Some(own) = own else {
            return Some(Guess::new(model, point, &self.listed_relations(pair)));
        };
        let nearest = point.and_then(|point| model.vote(point, |relation| relation == own));
        Some(Guess {
            fitting: Some((own.into(), 1.0)),
            closest: Some(own.into()),
            nearest: nearest.map(|(_, pair)| pair),
        })
    }

    /// The relations that `pair` has in its own order, with their confidences, the surest first.
    pub(super) fn listed_relations(&self, pair: PairId) -> Vec<(&str, f64)> {
        let facts = self.summing();
        let described = |fact: &Summed| {
            let relation = facts.relation(fact.relation);
            let confidence = self.confidence_in_period(fact);
            let holds = relation.is_symmetric || fact.pair == pair;
            (holds && confidence >= relation.cutoff)
                .then_some((&*relation.name, rounded(confidence)))
        };
        let mut listed: Vec<_> = self.listed(pair).iter().filter_map(described).collect();
        listed.sort_by(|one, other| other.1.total_cmp(&one.1));
        listed
    }

    /// The confidence of `fact`, by the sentences since the start of the period if that has one.
    fn confidence_in_period(&self, fact: &Summed) -> f32 {
        let Some(since) = self.period.since else { return fact.story.confidence };
        let recent = fact.story.claims.iter().filter(|(_, time)| *time >= Some(since));
        combine(recent.map(|(claim, _)| claim.confidence()))
    }

    fn untaught(&self) -> Error {
        let snapshot = &self.snapshot;
        Error::NotFound(if snapshot.label_set.taught().is_empty() {
            Missing::NoLabels
        } else if snapshot.generation.training_fingerprint != snapshot.training_fingerprint() {
            Missing::LabelsNotLearned
        } else {
            Missing::LabelsWithoutEvidence
        })
    }
}
