//! Questions about relational similarity.

use rayon::prelude::*;
use relflow_core::id::PairId;
use relflow_method::metric::Point;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::evidence::MOST_READ;
use super::reader::Reader;
use super::sentences::Sentence;
use crate::error::{Error, Invalid, Missing, Result};
use crate::view::Period;

/// How alike two relations are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Similarity {
    /// From 0 to 1.
    pub similarity: f64,
    /// The distance under the learned metric.
    pub distance: f64,
    /// Patterns of the first pair that the second shares, or has one from the same cluster.
    pub patterns: Vec<String>,
    /// A sentence for each pair.
    pub sentences: Vec<Sentence>,
}

/// A pair that relates as the examples do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Neighbour {
    /// The first name.
    pub a: String,
    /// The second name.
    pub b: String,
    /// From 0 to 1.
    pub similarity: f64,
    /// The leading pattern that it shares with the examples.
    pub pattern: Option<String>,
    /// The sentence that shows it best.
    pub sentence: Option<Sentence>,
    /// The relations that the pair is labelled with.
    #[serde(default)]
    pub labels: Vec<String>,
}

/// A name that completes an analogy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Analogy {
    /// The name.
    pub answer: String,
    /// From 0 to 1.
    pub similarity: f64,
    /// The leading pattern that the two pairs share.
    pub pattern: Option<String>,
    /// The sentence that shows it best.
    pub sentence: Option<Sentence>,
}

impl Reader {
    fn locate(&self, (a, b): (&str, &str)) -> Result<(PairId, Point)> {
        let pair = self.snapshot.pair(a, b);
        Ok((pair, self.snapshot.point(pair, self.period).ok_or_else(|| self.no_evidence(a, b))?))
    }

    /// How alike the relations of two pairs are.
    pub fn sim(&self, one: (&str, &str), other: (&str, &str)) -> Result<Similarity> {
        let (first, one) = self.locate(one)?;
        let (second, other) = self.locate(other)?;
        let distance = self.snapshot.model().distance(&one, &other);
        let shared = one.shared(&other);
        let cues =
            self.cues(&self.snapshot.sample(first, self.period, MOST_READ), Some(&shared), 5);
        Ok(Similarity {
            similarity: self.snapshot.model().similarity(distance),
            distance,
            patterns: cues.into_iter().map(|cue| cue.pattern).collect(),
            sentences: [self.witness(first, &shared)?.1, self.witness(second, &shared)?.1]
                .into_iter()
                .flatten()
                .collect(),
        })
    }

    /// The `top` pairs that relate most as the `examples` do, the most alike first.
    pub fn like(&self, examples: &[(&str, &str)], top: usize) -> Result<Vec<Neighbour>> {
        self.like_among(examples, top, |_| true)
    }

    /// As [`like`](Self::like), among the pairs that `admit` lets in.
    pub(crate) fn like_among(
        &self,
        examples: &[(&str, &str)],
        top: usize,
        admit: impl Fn(PairId) -> bool + Sync,
    ) -> Result<Vec<Neighbour>> {
        if examples.is_empty() {
            return Err(Error::Invalid(Invalid::NoExamples));
        }
        let (pairs, points): (Vec<_>, Vec<_>) =
            examples.iter().map(|&pair| self.locate(pair)).collect::<Result<_>>()?;
        let is_other =
            |pair: PairId| admit(pair) && pairs.iter().all(|example| example.link() != pair.link());
        let past =
            (self.period != Period::default()).then(|| self.snapshot.vectors_during(self.period));
        let vectors = past.as_ref().unwrap_or(&self.snapshot.view.vectors);
        let changed = self.snapshot.changed_pairs().filter(|_| past.is_none());
        let changed = changed.as_deref();
        // A symmetric relation would list each pair twice, so only a link's better order stays.
        let model = self.snapshot.model();
        let mut nearest = model.nearest(vectors, changed, &points, top.saturating_mul(2), is_other);
        let placed = |pair| {
            Some((pair, model.mean_distance(&points, &self.snapshot.point(pair, self.period)?)))
        };
        if pairs.iter().any(|&pair| self.snapshot.is_mirrored(pair)) {
            // The reverses of given pairs have no vectors; they are found through their originals.
            let original = |pair: &PairId| self.snapshot.point(pair.reverse(), self.period);
            let originals: Vec<_> = pairs.iter().filter_map(original).collect();
            let found = model.nearest(vectors, changed, &originals, top, is_other);
            nearest.extend(found.into_iter().filter_map(|(pair, _)| placed(pair.reverse())));
        }

        // Much of a vector is the same in both orders, so the facts settle the direction.
        let relation = self.shared_relation(&pairs);
        if let Some((place, _)) = relation {
            nearest.extend(self.thin_pairs(place, is_other).into_iter().filter_map(placed));
        }
        for (pair, distance) in &mut nearest {
            let right = relation.map_or(*pair, |relation| self.in_direction(*pair, relation));
            if right != *pair
                && let Some(turned) = placed(right)
            {
                (*pair, *distance) = turned;
            }
        }
        nearest.sort_by(|(_, one), (_, other)| one.total_cmp(other));
        let mut listed = rustc_hash::FxHashSet::default();
        nearest.retain(|(pair, _)| listed.insert(pair.link()));
        nearest.truncate(top);
        let relation = relation.map(|(place, _)| place);
        nearest
            .into_par_iter()
            .map(|(pair, distance)| self.neighbour(pair, distance, &points, relation))
            .collect()
    }

    /// The `top` names that stand to `c` as the example's second name stands to its first.
    pub fn analogy(&self, example: (&str, &str), c: &str, top: usize) -> Result<Vec<Analogy>> {
        let (given, point) = self.locate(example)?;
        let candidates = self.pairs_of(c)?.into_iter().filter(|pair| pair.link() != given.link());
        let distance = |pair| {
            Some((
                pair,
                self.snapshot.model().distance(&point, &self.snapshot.point(pair, self.period)?),
            ))
        };
        let mut ranked: Vec<_> = candidates.filter_map(distance).collect();
        if ranked.is_empty() {
            return Err(Error::NotFound(Missing::NoOtherPair(c.into())));
        }
        ranked.sort_by(|one, other| one.1.total_cmp(&other.1));
        let relation = self.shared_relation(&[given]).map(|(place, _)| place);
        let answers = ranked.into_iter().take(top).map(|(pair, distance)| {
            let Neighbour { b, similarity, pattern, sentence, .. } =
                self.neighbour(pair, distance, std::slice::from_ref(&point), relation)?;
            Ok(Analogy { answer: b, similarity, pattern, sentence })
        });
        answers.collect()
    }

    /// `pair` beside the `examples`, which may share the `relation` at some place.
    fn neighbour(
        &self,
        pair: PairId,
        distance: f64,
        examples: &[Point],
        relation: Option<u16>,
    ) -> Result<Neighbour> {
        let forward = self.snapshot.point(pair, self.period);
        let shared: Vec<_> = forward
            .iter()
            .flat_map(|counterpart| examples.iter().flat_map(|example| counterpart.shared(example)))
            .collect();
        let [a, b] = self.spelled(pair).unwrap_or_default();
        let relation = relation.map(|place| self.summing().relation(place).name.as_str());
        let (pattern, sentence) = self.witness_of(pair, relation, &shared)?;
        Ok(Neighbour {
            a,
            b,
            similarity: self.snapshot.model().similarity(distance),
            pattern,
            sentence,
            labels: self.decisions().labels(pair).map(|label| label.relation.clone()).collect(),
        })
    }
}
