//! What to label next.

use std::cmp::Reverse;

use relflow_facts::RelationId;
use relflow_reader::{Asking, DoubtfulSentence};
use relflow_reading::PairReading;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::reader::Reader;
use super::sentences::Sentence;
use crate::error::{Missing, Result};

/// A suggestion shows this many sentences.
const SENTENCES: usize = 3;

/// A pair whose label would teach much.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Suggestion {
    /// The first name.
    pub a: String,
    /// The second name.
    pub b: String,
    /// The relation that its first sentence may state.
    pub guess: Option<String>,
    /// The chance that the guess is right.
    pub confidence: Option<f64>,
    /// The pair's leading pattern.
    pub pattern: Option<String>,
    /// The sentence in doubt, and then others of the pair.
    pub sentences: Vec<Sentence>,
}

impl Reader {
    /// The `top` unlabelled pairs whose labels would teach most, the best first.
    ///
    /// The sentences that the reader is least sure of come first. Some of kinds that nobody has
    /// taught fill the list, and so bring new relations up.
    pub fn suggest(&self, top: usize) -> Result<Vec<Suggestion>> {
        self.suggestions(None, top)
    }

    /// The same for one `relation`.
    pub fn suggest_for(&self, relation: &str, top: usize) -> Result<Vec<Suggestion>> {
        self.suggestions(Some(relation), top)
    }

    pub(crate) fn suggestions(&self, only: Option<&str>, top: usize) -> Result<Vec<Suggestion>> {
        let model = &self.snapshot.generation.facts;
        let place = |relation: &str| -> Result<u16> {
            self.snapshot.label_set.require(relation)?;
            Ok(model.place(RelationId::of(relation)).ok_or(Missing::LabelsNotLearned)?)
        };
        let decisions = self.decisions();
        let asking = Asking {
            is_known: &|link| !decisions.on(link).is_empty(),
            labels: self.snapshot.label_set.examples().count(),
            only: only.map(place).transpose()?,
            top,
        };
        let doubts = model.classifier().suggest(&self.snapshot.view, &asking);
        doubts.iter().map(|doubt| self.ask_about(doubt)).collect()
    }

    fn ask_about(&self, doubt: &DoubtfulSentence) -> Result<Suggestion> {
        let pair = doubt.candidate.pair();
        let mut statements = self.snapshot.view.history(pair);
        statements.retain(|statement| statement.last.validity.is_current());
        statements.sort_by_cached_key(|said| {
            // The sentences that surely relate the two come before those that only name them.
            let sureness =
                PairReading::of(&said.reading).likeliest().map_or(0.0, |own| own.0.chance());
            (said.snippet != doubt.candidate.snippet, Reverse(sureness.to_bits()), said.wording)
        });
        statements.dedup_by_key(|statement| statement.wording);
        let [a, b] = self.spelled(pair).unwrap_or_default();
        let first = &statements[..statements.len().min(1)];
        Ok(Suggestion {
            a,
            b,
            guess: doubt.guess.map(|(place, _)| self.summing().relation(place).name.clone()),
            confidence: doubt.guess.map(|(_, confidence)| confidence.into()),
            pattern: self.cues(first, None, 1).pop().map(|cue| cue.pattern),
            sentences: self.sentences(statements.iter().take(SENTENCES))?,
        })
    }
}
