//! What a name is paired with.

use std::cmp::Reverse;

use relflow_core::id::PairId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::classify::Guess;
use super::facts::Fact;
use super::reader::Reader;
use super::sentences::Sentence;
use crate::error::Result;

/// A name that another is paired with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Counterpart {
    /// The first name of the pair, in the order in which its surest fact holds.
    pub a: String,
    /// The second name.
    pub b: String,
    /// How many distinct snippets the pair has.
    pub snippets: usize,
    /// The relation that fits, if one does.
    pub relation: Option<String>,
    /// The chance that it is right.
    pub confidence: Option<f64>,
    /// Whether some relation fits, as in a [`Classification`](super::Classification).
    pub fits: Option<bool>,
    /// The pair's leading pattern.
    pub pattern: Option<String>,
    /// Its most typical sentence.
    pub sentence: Option<Sentence>,
    /// The facts between the two, the surest first.
    pub facts: Vec<Fact>,
}

impl Reader {
    /// The `top` names that `name` is paired with, those with most evidence first.
    pub fn entity(&self, name: &str, top: usize) -> Result<Vec<Counterpart>> {
        let sized = |pair| (self.snapshot.distinct(pair, self.period).len(), pair);
        let mut pairs: Vec<_> = self.pairs_of(name)?.into_iter().map(sized).collect();
        pairs.retain(|&(snippets, _)| snippets > 0);
        pairs.sort_by_key(|&(snippets, pair)| (Reverse(snippets), pair));
        pairs.truncate(top);
        pairs
            .into_iter()
            .map(|(snippets, pair)| self.counterpart(self.best_order(pair), snippets))
            .collect()
    }

    fn counterpart(&self, pair: PairId, snippets: usize) -> Result<Counterpart> {
        let point = self.snapshot.point(pair, self.period);
        let guess = self.guess(pair, point.as_ref());
        let weights = point.as_ref().map_or(&[][..], |point| point.weights());
        let relation = guess.as_ref().and_then(Guess::relation);
        let (pattern, sentence) = self.witness_of(pair, relation.as_deref(), weights)?;
        let [a, b] = self.spelled(pair).unwrap_or_default();
        Ok(Counterpart {
            a,
            b,
            snippets,
            relation,
            confidence: guess.as_ref().and_then(Guess::confidence),
            fits: guess.map(|guess| guess.fitting.is_some()),
            pattern,
            sentence,
            facts: self.facts_between(pair)?,
        })
    }

    /// `pair` or its reverse: that of its surest fact, or the one that counts, or else the one nearer
    /// to a labelled pair.
    fn best_order(&self, pair: PairId) -> PairId {
        let [forward, reverse] = [pair, pair.reverse()].map(|pair| {
            let doubt = self.listed_relations(pair).first().map_or(1.0, |(_, sure)| 1.0 - sure);
            let is_uncounted = self.snapshot.view.snippets.total(pair) == 0;
            let point = self.snapshot.point(pair, self.period);
            let nearest = point.and_then(|point| self.snapshot.model().vote(&point, |_| true));
            (doubt, is_uncounted, nearest.map_or(f64::MAX, |(vote, _)| vote.distance))
        });
        if reverse < forward { pair.reverse() } else { pair }
    }
}
