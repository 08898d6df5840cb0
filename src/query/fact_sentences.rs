//! The sentences that support a fact, the best first.

use std::cmp::Reverse;

use relflow_core::id::PairId;
use relflow_core::time::Time;
use relflow_facts::{Claim, FactStatus, Stance, WorldDate};
use relflow_reading::{OrderReading, ValueKind};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::reader::Reader;
use super::sentences::Sentence;
use crate::error::Result;
use crate::view::Summed;

/// Of two sentences that are about as sure, the shorter says it more plainly. One of this length
/// would count half.
const HALF_MERIT_BYTES: f32 = 1500.0;

/// A sentence that speaks of a fact.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FactSentence {
    /// The text.
    pub text: String,
    /// When the document first said it.
    pub time: Option<Time>,
    /// When the document stopped saying it.
    pub until: Option<Time>,
    /// The document's id.
    pub document: String,
    /// The document's address.
    pub url: Option<String>,
    /// The document's source.
    pub source: Option<String>,
    /// The text's fullest spelling of the fact's first name, and of its second.
    pub names: [String; 2],
    /// What it says of the fact.
    pub stance: Stance,
    /// The chance that it is about this relation.
    pub confidence: f64,
    /// When it says that the fact began or happened.
    #[serde(default)]
    pub when: Option<WorldDate>,
    /// The fact's price or sum, as the sentence writes it.
    #[serde(default)]
    pub amount: Option<String>,
    /// The person's post, as the sentence writes it.
    #[serde(default)]
    pub role: Option<String>,
}

impl FactSentence {
    fn new(sentence: Sentence, claim: &Claim, reading: &OrderReading) -> Self {
        let Sentence { text, time, until, document, url, source, names } = sentence;
        let fullest = |spellings: Vec<String>| spellings.into_iter().max_by_key(String::len);
        Self {
            text,
            time,
            until,
            document,
            url,
            source,
            names: names.map(|spellings| fullest(spellings).unwrap_or_default()),
            stance: claim.stance(),
            confidence: rounded(claim.confidence()),
            when: claim.when(),
            amount: reading.value(ValueKind::Amount).map(String::from),
            role: reading.value(ValueKind::Role).map(String::from),
        }
    }
}

impl From<FactSentence> for Sentence {
    fn from(sentence: FactSentence) -> Self {
        let FactSentence { text, time, until, document, url, source, names, .. } = sentence;
        let listed = |name: String| if name.is_empty() { Vec::new() } else { vec![name] };
        Self { text, time, until, document, url, source, names: names.map(listed) }
    }
}

/// `confidence` as answers give it. More places would only show rounding.
pub(super) fn rounded(confidence: f32) -> f64 {
    (f64::from(confidence) * 1e4).round() / 1e4
}

impl Reader {
    /// The `top` sentences of `fact`: the one that set its status, those with that stance, and
    /// then the others, each the surest first. Copies of one sentence come last.
    pub(super) fn best_sentences(&self, fact: &Summed, top: usize) -> Result<Vec<FactSentence>> {
        let status = fact.story.status();
        let mut claims = fact.story.claims.clone();
        claims.sort_by_key(|&(claim, time)| {
            let is_off_status = FactStatus::from(claim.stance()) != status;
            let [start, end] = claim.sighting.span;
            let merit = claim.confidence() / (1.0 + (end - start) as f32 / HALF_MERIT_BYTES);
            // A merit is never negative, so its bits are in its order.
            (
                fact.story.course.deciding != Some(claim.sighting),
                is_off_status,
                Reverse(merit.to_bits()),
                time,
                claim.sighting.document,
                claim.sighting.span,
            )
        });
        let mut seen = FxHashSet::default();
        let (distinct, copies): (Vec<_>, Vec<_>) =
            claims.into_iter().partition(|(claim, _)| seen.insert(claim.sighting.text));

        let mut sentences = Vec::new();
        for (claim, time) in distinct.into_iter().chain(copies).take(top) {
            sentences.extend(self.fact_sentence(fact.pair, &claim, time)?);
        }
        Ok(sentences)
    }

    /// The sentence of a `claim` on `pair`, which its document has made since `time`.
    pub(super) fn fact_sentence(
        &self,
        pair: PairId,
        claim: &Claim,
        time: Option<Time>,
    ) -> Result<Option<FactSentence>> {
        let Some(mut sentence) = self.sentence(pair, &claim.sighting, time)? else {
            return Ok(None);
        };
        // That it was edited away later is the future.
        sentence.until =
            sentence.until.filter(|&until| self.period.end().is_none_or(|end| until <= end));
        Ok(Some(FactSentence::new(sentence, claim, &self.summing().reading(pair, &claim.sighting))))
    }
}
