//! The evidence that answers show: telling patterns, and sentences with their addresses.

use relflow_core::id::{FeatureId, PairId};
use relflow_method::metric::Point;
use relflow_text::{Extractor, FAMILIES, Statement, is_content_word};
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::classify::Guess;
use super::facts::Fact;
use super::reader::Reader;
use super::sentences::Sentence;
use crate::error::Result;
use crate::view::Period;

/// Evidence is chosen from at most this many of a pair's snippets, spread by their hash.
pub(super) const MOST_READ: usize = 2000;

const LINKING: [&str; 10] = ["of", "in", "by", "to", "at", "with", "from", "for", "on", "against"];

/// A pattern or context feature of a pair, with X and Y for its names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Cue {
    /// Its text; `…` stands for any words.
    pub pattern: String,
    /// Its feature family: `pattern` or `context`.
    pub family: String,
    /// In how many of the snippets that were read it occurs.
    pub count: usize,
    /// The number of its cluster, if it is a kept pattern.
    pub cluster: Option<u32>,
}

/// What is known of one pair.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Explanation {
    /// The first name.
    pub a: String,
    /// The second name.
    pub b: String,
    /// The period that the evidence is from.
    pub period: Period,
    /// When two periods are compared: how alike the relation is in them, from 0 to 1.
    pub similarity: Option<f64>,
    /// How many distinct snippets there are.
    pub snippets: usize,
    /// The relation that fits, if one does.
    pub relation: Option<String>,
    /// The chance that it is the right one.
    pub confidence: Option<f64>,
    /// Whether some relation fits, as in a [`Classification`](super::Classification).
    pub fits: Option<bool>,
    /// The facts between the two, the surest first.
    pub facts: Vec<Fact>,
    /// The most telling patterns.
    pub patterns: Vec<Cue>,
    /// The most typical sentences.
    pub sentences: Vec<Sentence>,
}

/// The meaningful words of a pattern.
pub fn content_words(pattern: &str) -> Vec<&str> {
    pattern.split(' ').filter(|token| is_content_word(token)).collect()
}

/// How well a pattern reads as a relation: best with meaningful words between the names, and
/// nothing outside them.
pub fn legibility(pattern: &str) -> f64 {
    if pattern.ends_with('*') || pattern.starts_with('[') {
        return 0.0; // stems and shapes repeat what other cues say in full
    }
    let tokens: Vec<_> = pattern.split(' ').collect();
    let is_name = |token: &&str| matches!(*token, "X" | "Y");
    let first = tokens.iter().position(is_name);
    let last = tokens.iter().rposition(is_name);
    let inside =
        first.zip(last).and_then(|(first, last)| tokens.get(first + 1..last)).unwrap_or_default();
    let meaning = match () {
        () if inside.iter().any(|token| is_content_word(token)) => 1.0,
        () if tokens.iter().any(|token| is_content_word(token)) => 0.5,
        () => 0.05,
    };
    // Gaps leave fragments such as `X first Y`; a whole phrase has more words, and a verb or a
    // preposition.
    let words = inside.iter().filter(|token| token.starts_with(char::is_alphabetic)).count();
    let binds = |word: &&str| {
        word.ends_with("ed") || (word.len() > 3 && word.ends_with('s')) || LINKING.contains(word)
    };
    let fluency = if inside.iter().any(binds) { 1.4 } else { 1.0 };
    meaning * fluency * (1.0 + 0.1 * words as f64) / (1.0 + 0.1 * (tokens.len() - words) as f64)
}

impl Reader {
    /// The patterns and sentences behind `a : b`, at most `top` of each.
    pub fn explain(&self, a: &str, b: &str, top: usize) -> Result<Explanation> {
        let pair = self.snapshot.pair(a, b);
        let statements = self.snapshot.distinct(pair, self.period);
        let [a, b] = self
            .spelled(pair)
            .filter(|_| !statements.is_empty())
            .ok_or_else(|| self.no_evidence(a, b))?;
        let point = self.snapshot.point(pair, self.period);
        let guess = self.guess(pair, point.as_ref());
        let weights = point.as_ref().map_or(&[][..], Point::weights);
        let patterns = self.cues(&statements, None, top);
        let sentences = self.typical(&statements, weights, top)?;
        Ok(Explanation {
            a,
            b,
            period: self.period,
            similarity: None,
            snippets: statements.len(),
            confidence: guess.as_ref().and_then(Guess::confidence),
            fits: guess.as_ref().map(|guess| guess.fitting.is_some()),
            relation: guess.as_ref().and_then(Guess::relation),
            facts: self.facts_between(pair)?,
            patterns,
            sentences,
        })
    }

    /// What [`explain`](Self::explain) says of each of two periods, and how alike the two are.
    pub fn compare(
        &self,
        a: &str,
        b: &str,
        periods: [Period; 2],
        top: usize,
    ) -> Result<[Explanation; 2]> {
        let [one, other] = periods.map(|period| self.during(period).explain(a, b, top));
        let pair = self.snapshot.pair(a, b);
        let model = self.snapshot.model();
        let [first, second] = periods.map(|period| self.snapshot.point(pair, period));
        let similarity = first
            .zip(second)
            .map(|(first, second)| model.similarity(model.distance(&first, &second)));
        Ok([one?, other?].map(|explanation| Explanation { similarity, ..explanation }))
    }

    /// The most telling features of `statements`, no two with the same meaningful words. With
    /// `shared`, only those that count in its dimensions.
    pub(super) fn cues(
        &self,
        statements: &[Statement],
        shared: Option<&[(FeatureId, f64)]>,
        top: usize,
    ) -> Vec<Cue> {
        let view = &self.snapshot.view;
        let shared: Option<FxHashSet<_>> =
            shared.map(|all| all.iter().map(|weight| weight.0).collect());
        let is_shared = |shared: &FxHashSet<_>, id| {
            view.dimensions.get(id).is_some_and(|dimension| shared.contains(&dimension))
        };
        let mut extractor = Extractor::new(self.snapshot.settings.counting);
        let mut found = FxHashMap::<FeatureId, (String, usize, f64)>::default();
        for statement in statements.iter().take(MOST_READ) {
            extractor.features(&statement.snippet, |feature| {
                if shared.as_ref().is_none_or(|shared| is_shared(shared, feature.id)) {
                    let (_, count, faithful) =
                        found.entry(feature.id).or_insert_with(|| (feature.spell(), 0, 0.0));
                    *count += 1;
                    *faithful += feature.fidelity();
                }
            });
        }
        let cues = found.into_iter().map(|(id, (pattern, count, faithful))| {
            let cluster =
                view.dimensions.get(id).and_then(|dimension| view.clusters.get(dimension));
            let worth = faithful * legibility(&pattern) * if id.is_pattern() { 1.0 } else { 0.4 };
            (
                worth,
                Cue {
                    pattern,
                    family: FAMILIES[id.family()].name.into(),
                    count,
                    cluster: cluster.map(|tag| tag.number),
                },
            )
        });
        let mut cues: Vec<_> = cues.filter(|(worth, _)| *worth > 0.0).collect();
        cues.sort_by(|one, other| {
            other.0.total_cmp(&one.0).then_with(|| one.1.pattern.cmp(&other.1.pattern))
        });
        let mut shown = FxHashSet::default();
        let fresh = cues.iter().map(|(_, cue)| cue).enumerate().filter(|(rank, cue)| {
            let words = content_words(&cue.pattern);
            words.into_iter().filter(|word| shown.insert(*word)).count() > 0 || *rank == 0
        });
        fresh.map(|(_, cue)| cue.clone()).take(top).collect()
    }

    /// The `top` statements that are richest in the dimensions in `weights`.
    pub(super) fn typical(
        &self,
        statements: &[Statement],
        weights: &[(FeatureId, f64)],
        top: usize,
    ) -> Result<Vec<Sentence>> {
        let weights: FxHashMap<_, _> = weights.iter().copied().collect();
        let richness = |statement: &Statement| {
            let (dimensions, _) = self.snapshot.count([statement]);
            let sum: f64 = dimensions.iter().filter_map(|dimension| weights.get(dimension)).sum();
            sum / (statement.snippet.text.len() as f64).sqrt()
        };
        let read = statements.iter().take(MOST_READ.min(top.saturating_mul(100)).max(top));
        let mut ranked: Vec<_> = read.map(|statement| (richness(statement), statement)).collect();
        ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
        self.sentences(ranked.into_iter().take(top).map(|(_, statement)| statement))
    }

    /// The cue of `pair` that best shows the dimensions in `weights`, and a sentence that has it.
    pub(super) fn witness(
        &self,
        pair: PairId,
        weights: &[(FeatureId, f64)],
    ) -> Result<(Option<String>, Option<Sentence>)> {
        let mut statements = self.snapshot.sample(pair, self.period, MOST_READ / 10);
        let cue = self.cues(&statements, Some(weights), 1).pop().map(|cue| cue.pattern);
        if let Some(cue) = &cue {
            let mut extractor = Extractor::new(self.snapshot.settings.counting);
            statements.retain(|statement| {
                let mut has_cue = false;
                extractor.features(&statement.snippet, |feature| {
                    has_cue = has_cue || feature.spell() == *cue
                });
                has_cue
            });
        }
        Ok((cue, self.typical(&statements, weights, 1)?.pop()))
    }
}
