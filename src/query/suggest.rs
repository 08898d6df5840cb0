//! What to label next.

use relflow_core::id::PairId;
use relflow_drift::Gist;
use relflow_method::metric::Point;
use relflow_text::Statement;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::reader::Reader;
use super::sentences::Sentence;
use crate::error::Result;

/// The choice is made among at most this many pairs.
const MOST_CANDIDATES: usize = 1200;

/// One in this many suggestions is kept for a pair that is unlike the labelled ones.
const SHARE_OF_NOVEL: usize = 4;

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
    /// The labelled relation that is nearest, if it fits.
    pub guess: Option<String>,
    /// The chance that the guess is right.
    pub confidence: Option<f64>,
    /// The pair's leading pattern.
    pub pattern: Option<String>,
    /// Its most typical sentences; those that merely list the names only if it has no others.
    pub sentences: Vec<Sentence>,
}

impl Reader {
    /// The `top` unlabelled pairs whose labels would teach most, the best first.
    ///
    /// The sentences that the reader is least sure of come first. The pairs that are least like
    /// any labelled one fill the list, and so bring new relations up.
    pub fn suggest(&self, top: usize) -> Result<Vec<Suggestion>> {
        let mut taken: FxHashSet<_> = self.decisions().links().collect();
        let model = &self.snapshot.generation.facts;
        let is_known = |pair: PairId| taken.contains(&pair.link());
        // With few lessons, the reader's doubts are too narrow to spend every question on. The turns
        // are counted by labels, so that a user who asks for one pair at a time gets both kinds.
        let labels = self.snapshot.label_set.examples().count();
        let novel_turns_before = |label: usize| label.div_ceil(SHARE_OF_NOVEL);
        let novel = match labels {
            0 => top / SHARE_OF_NOVEL,
            _ => novel_turns_before(labels.saturating_add(top)) - novel_turns_before(labels),
        };
        let doubtful = match model.relations() {
            [] => Vec::new(),
            _ => model.classifier().suggest(&self.snapshot.view, &is_known, top - novel),
        };

        let mut suggestions = Vec::new();
        for doubt in doubtful {
            let [a, b] = doubt.candidate.names;
            taken.insert(PairId::new(a, b).link());
            suggestions.push(self.ask_about_sentence(PairId::new(a, b), &doubt)?);
        }
        for (pair, point) in self.novel_pairs(&mut taken, top - suggestions.len()) {
            suggestions.push(self.ask_about_pair(pair, &point)?);
        }
        Ok(suggestions)
    }

    fn ask_about_sentence(
        &self,
        pair: PairId,
        doubt: &relflow_reader::DoubtfulSentence,
    ) -> Result<Suggestion> {
        let mut statements = self.snapshot.view.history(pair);
        statements.retain(|statement| statement.last.validity.is_current());
        statements.sort_by_key(|statement| {
            (statement.snippet != doubt.candidate.snippet, !relates(statement), statement.wording)
        });
        statements.dedup_by_key(|statement| statement.wording);
        let [a, b] = self.spelled(pair).unwrap_or_default();
        Ok(Suggestion {
            a,
            b,
            guess: Some(self.summing().relation(doubt.relation).name.clone()),
            confidence: Some(doubt.confidence.into()),
            pattern: self
                .cues(&statements[..statements.len().min(1)], None, 1)
                .pop()
                .map(|cue| cue.pattern),
            sentences: self.sentences(statements.iter().take(SENTENCES))?,
        })
    }

    /// The `top` pairs that would teach the metric most, of those whose links are not `taken`.
    fn novel_pairs(&self, taken: &mut FxHashSet<PairId>, top: usize) -> Vec<(PairId, Point)> {
        if top == 0 {
            return Vec::new();
        }
        let mut pairs = Vec::new();
        self.snapshot.view.snippets.for_each(|pair, _, snippets| {
            // Pairs ascend by hash, so those that are enough for a person to judge come sampled.
            if !taken.contains(&pair.link()) {
                pairs.push(((snippets[0] as usize) < SENTENCES, pair));
            }
        });
        pairs.sort_unstable();
        let placed = pairs
            .into_iter()
            .filter_map(|(_, pair)| Some((pair, self.snapshot.point(pair, self.period)?)));
        let (stated, listed): (Vec<_>, Vec<_>) =
            placed.take(MOST_CANDIDATES).partition(|(pair, _)| self.is_stated(*pair));
        let chosen = [stated, listed].into_iter().flat_map(|group| {
            let (pairs, points): (Vec<_>, Vec<_>) = group.into_iter().unzip();
            // Both orders of a pair may be chosen, and only the first is suggested.
            let places = self.snapshot.model().suggest(&points, top.saturating_mul(2));
            places.into_iter().map(move |at| (pairs[at], points[at].clone()))
        });
        chosen.filter(|(pair, _)| taken.insert(pair.link())).take(top).collect()
    }

    fn ask_about_pair(&self, pair: PairId, point: &Point) -> Result<Suggestion> {
        let model = self.snapshot.model();
        let verdict = model
            .classify(point)
            .map(|(verdict, _)| verdict)
            .filter(|verdict| model.fits(point, verdict));
        let mut statements = self.snapshot.distinct(pair, self.period);
        if statements.iter().any(relates) {
            statements.retain(relates);
        }
        let [a, b] = self.spelled(pair).unwrap_or_default();
        let (pattern, _) = self.witness(pair, point.weights())?;
        Ok(Suggestion {
            a,
            b,
            guess: verdict.map(|verdict| model.relations[verdict.relation].clone()),
            confidence: verdict.map(|verdict| verdict.confidence),
            pattern,
            sentences: self.typical(&statements, point.weights(), SENTENCES)?,
        })
    }

    /// Whether at least half of the sentences of `pair` relate its names. Nobody could label the
    /// others.
    fn is_stated(&self, pair: PairId) -> bool {
        let statements = self.snapshot.sample(pair, self.period, 200);
        2 * statements.iter().filter(|statement| relates(statement)).count() >= statements.len()
    }
}

/// Whether `statement` relates its two names, and does not merely list them.
fn relates(statement: &Statement) -> bool {
    Gist::of(&statement.snippet).is_some()
}
