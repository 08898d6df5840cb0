//! The relations that clustering has found.
//!
//! Invariant: every ranking breaks its ties by text or identifier, never by a map's order.

use std::cmp::Reverse;

use relflow_core::id::{FeatureId, PairId};
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::evidence::{content_words, legibility};
use super::reader::Reader;
use super::sentences::Sentence;
use crate::error::{Missing, Result};

/// How many patterns and pairs stand for a cluster in a list of clusters.
const SAMPLE: usize = 4;

/// A weaker tie is not shown.
const LEAST_TIE: f64 = 0.001;

/// A tie is shown only to a cluster whose first pattern is more legible than this.
const LEAST_LEGIBILITY: f64 = 0.5;

/// This many ties are fetched for each that is shown, since those with the same words are dropped.
const SPARE_TIES: usize = 8;

/// Patterns that occur with the same pairs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Cluster {
    /// Its number, which refits carry over.
    pub cluster: u32,
    /// How many patterns it has.
    pub size: usize,
    /// How many pairs they occur with.
    pub pairs: usize,
    /// Its leading patterns.
    pub patterns: Vec<String>,
    /// Those that read as whole phrases, run the way that the first does, and repeat no other.
    pub wordings: Vec<String>,
    /// Its leading pairs, each in one order: that of its first pattern, if the pair has it.
    pub examples: Vec<[String; 2]>,
    /// For one cluster alone: a sentence of each of those pairs.
    pub evidence: Vec<Instance>,
    /// The clusters that the learned metric ties it to, the closest first.
    pub ties: Vec<Tie>,
}

/// A pair of a cluster, with a sentence that shows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Instance {
    /// The first name.
    pub a: String,
    /// The second name.
    pub b: String,
    /// The pattern of the cluster that the sentence has.
    pub pattern: Option<String>,
    /// The sentence.
    pub sentence: Option<Sentence>,
}

/// A cluster that the labels have shown to mean something like another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Tie {
    /// Its number.
    pub cluster: u32,
    /// Its first pattern.
    pub pattern: String,
    /// The cosine of the two clusters in the learned space, which is 0 before any learning.
    pub strength: f64,
}

impl Reader {
    /// The `top` clusters that read most like a relation that many pairs have. Of clusters that
    /// lead with the same meaningful words, such as mirror images, only the first is listed.
    pub fn clusters(&self, top: usize) -> Vec<Cluster> {
        let view = &self.snapshot.view;
        let mut ranked = Vec::new();
        view.patterns.counts.for_each(|pattern, pairs, _| {
            if view.dimensions.get(pattern).is_some() {
                let text = view.patterns.texts.get(pattern);
                ranked.push((prominence(text, pairs.len()), text, pattern));
            }
        });
        ranked.sort_unstable_by(|(score, text, _), (other_score, other_text, _)| {
            other_score.total_cmp(score).then_with(|| text.cmp(other_text))
        });

        let names = self.watched_names_in_patterns();
        let mut wordings = FxHashSet::default();
        let mut seen = FxHashSet::default();
        let mut chosen = Vec::new();
        for (_, text, pattern) in ranked {
            if chosen.len() == top {
                break;
            }
            // A pattern that holds a watched name is a stretch of a list, or about a third party.
            if names.iter().any(|name| text.contains(name)) {
                continue;
            }
            if wordings.insert(content_words(text))
                && let Some(cluster) = view.dimensions.get(pattern)
                && seen.insert(cluster)
            {
                chosen.push(cluster);
            }
        }
        self.describe(&chosen, SAMPLE)
    }

    /// The watched names as a pattern would spell them, each between spaces.
    fn watched_names_in_patterns(&self) -> Vec<String> {
        let entities = &self.snapshot.matcher.watchlist().entities;
        let names = entities.iter().flat_map(|entity| entity.spellings());
        // In lower case a short name may be a common word, as "US" is.
        let long_names = names.filter(|name| name.len() > 3);
        long_names.map(|name| format!(" {} ", name.to_lowercase())).collect()
    }

    /// One cluster, with its `top` patterns and pairs.
    pub fn cluster(&self, number: u32, top: usize) -> Result<Cluster> {
        let mut found = Vec::new();
        self.snapshot.view.clusters.for_each(|cluster, tags, _| {
            if tags[0].number == number {
                found.push(cluster);
            }
        });
        let mut described =
            self.describe(&found, top).pop().ok_or(Missing::UnknownCluster(number))?;
        for [a, b] in described.examples.iter().cloned() {
            let pair = self.snapshot.pair(&a, &b);
            let (pattern, sentence) = self.witness(pair, &[(found[0], 1.0)])?;
            described.evidence.push(Instance { a, b, pattern, sentence });
        }
        Ok(described)
    }

    /// The ties of `cluster` to those that read as relations, and not in the words of its
    /// `leading` pattern.
    fn ties(&self, cluster: FeatureId, leading: &str, top: usize) -> Vec<Tie> {
        let view = &self.snapshot.view;
        // A cluster's identifier is that of its first pattern.
        let is_legible = |other: FeatureId| {
            let text = view.patterns.texts.get(other);
            !text.is_empty()
                && legibility(text) > LEAST_LEGIBILITY
                && content_words(text) != content_words(leading)
        };
        let closest =
            self.snapshot.model().ties(cluster, top.saturating_mul(SPARE_TIES), is_legible);

        let mut wordings = FxHashSet::default();
        let mut ties = Vec::new();
        for (other, strength) in closest {
            if ties.len() == top {
                break;
            }
            // The model is as old as the last refit, and may know a cluster that has gone.
            let Some(tag) = view.clusters.get(other) else { continue };
            let pattern = view.patterns.texts.get(other);
            if strength >= LEAST_TIE && wordings.insert(content_words(pattern)) {
                ties.push(Tie { cluster: tag.number, pattern: pattern.into(), strength });
            }
        }
        ties
    }

    /// Each of `clusters`, with its `top` patterns, pairs and ties.
    fn describe(&self, clusters: &[FeatureId], top: usize) -> Vec<Cluster> {
        // Nothing leads from a cluster to its patterns, so one pass finds those of all.
        let mut members: FxHashMap<_, _> =
            clusters.iter().map(|&cluster| (cluster, Vec::new())).collect();
        self.snapshot.view.dimensions.for_each(|pattern, cluster, _| {
            if let Some(patterns) = members.get_mut(&cluster[0]) {
                patterns.push(pattern);
            }
        });
        let describe = |cluster: &FeatureId| self.describe_one(*cluster, &members[cluster], top);
        clusters.iter().filter_map(describe).collect()
    }

    fn describe_one(
        &self,
        cluster: FeatureId,
        members: &[FeatureId],
        top: usize,
    ) -> Option<Cluster> {
        let view = &self.snapshot.view;
        let mut pairs = FxHashMap::<PairId, i32>::default();
        let mut patterns = Vec::new();
        for &pattern in members {
            let row = view.patterns.counts.row(pattern);
            let text = view.patterns.texts.get(pattern);
            patterns.push((prominence(text, row.len()), text, pattern));
            for (pair, count) in row {
                *pairs.entry(pair).or_default() += count;
            }
        }
        patterns.sort_by(|(score, text, _), (other_score, other_text, _)| {
            other_score.total_cmp(score).then_with(|| text.cmp(other_text))
        });
        let &(_, leading, first) = patterns.first()?;
        let texts = || patterns.iter().map(|&(_, text, _)| text);

        let with_first: FxHashSet<_> =
            view.patterns.counts.row(first).into_iter().map(|(pair, _)| pair).collect();
        let mut pairs: Vec<_> = pairs.into_iter().collect();
        pairs.sort_by_key(|&(pair, count)| (!with_first.contains(&pair), Reverse(count), pair));
        let mut links = FxHashSet::default();
        let examples = pairs.iter().map(|&(pair, _)| pair).filter(|pair| links.insert(pair.link()));
        Some(Cluster {
            cluster: view.clusters.get(cluster)?.number,
            size: patterns.len(),
            pairs: pairs.len(),
            patterns: texts().take(top).map(String::from).collect(),
            wordings: wordings(leading, texts()).take(top).map(String::from).collect(),
            evidence: Vec::new(),
            examples: examples.take(top).filter_map(|pair| self.spelled(pair)).collect(),
            ties: self.ties(cluster, leading, top),
        })
    }
}

/// Those of `patterns` that are worth reading beside the `leading` one, which is their first.
fn wordings<'a>(
    leading: &'a str,
    patterns: impl Iterator<Item = &'a str>,
) -> impl Iterator<Item = &'a str> {
    let runs_forward = |text: &str| text.find('X') < text.find('Y');
    // A word outside the two names is a scrap of its sentence.
    let is_whole = |text: &str| {
        text.starts_with(['X', 'Y']) && text.ends_with(['X', 'Y']) && legibility(text) > 1.0
    };
    let mut shown = FxHashSet::default();
    patterns.filter(move |&text| {
        let is_fit =
            text == leading || (is_whole(text) && runs_forward(text) == runs_forward(leading));
        is_fit
            && (content_words(text).into_iter().filter(|&word| shown.insert(word)).count() > 0
                || text == leading)
    })
}

/// How well a pattern with a number of `pairs` stands for its cluster. Legibility weighs most, because
/// the commonest patterns say the least.
fn prominence(text: &str, pairs: usize) -> f64 {
    legibility(text).powi(3) * pairs as f64
}
