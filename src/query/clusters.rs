//! The relations that clustering has found.

use std::cmp::Reverse;

use relflow_core::id::{FeatureId, PairId};
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::evidence::{content_words, legibility};
use super::reader::Reader;
use crate::error::{Error, Missing, Result};

/// How many patterns and pairs stand for a cluster in a list of clusters.
const SAMPLE: usize = 4;

/// A weaker tie is not shown.
const LEAST_TIE: f64 = 0.001;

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
    /// Its leading pairs.
    pub examples: Vec<[String; 2]>,
    /// The clusters that the learned metric ties it to, the closest first.
    pub ties: Vec<Tie>,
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
        let (view, mut leads) = (&self.snapshot.view, Vec::new());
        view.patterns.counts.for_each(|pattern, pairs, _| {
            let text = view.patterns.texts.get(pattern);
            leads.push((legibility(text).powi(3) * pairs.len() as f64, text, pattern));
        });
        leads.sort_unstable_by(|one, other| {
            other.0.total_cmp(&one.0).then_with(|| one.1.cmp(other.1))
        });
        // A pattern that holds a watched name is a stretch of a list, or about a third party.
        let names =
            self.snapshot.matcher.watchlist().entities.iter().flat_map(|own| own.spellings());
        let names: Vec<_> = names
            .filter(|name| name.len() > 3)
            .map(|name| format!(" {} ", name.to_lowercase()))
            .collect();
        let is_relation = |text: &str| !names.iter().any(|name| text.contains(name));
        let (mut wordings, mut clusters) = (FxHashSet::default(), FxHashSet::default());
        let fresh = leads.into_iter().filter(|lead| is_relation(lead.1)).filter_map(
            |(_, text, pattern)| {
                let cluster = wordings
                    .insert(content_words(text))
                    .then(|| view.dimensions.get(pattern))??;
                clusters.insert(cluster).then_some(cluster)
            },
        );
        self.describe(&fresh.take(top).collect::<Vec<_>>(), SAMPLE)
    }

    /// One cluster, with its `top` patterns and pairs.
    pub fn cluster(&self, number: u32, top: usize) -> Result<Cluster> {
        let mut found = Vec::new();
        self.snapshot
            .view
            .clusters
            .for_each(|cluster, tag, _| found.extend((tag[0].number == number).then_some(cluster)));
        self.describe(&found, top)
            .pop()
            .ok_or_else(|| Error::NotFound(Missing::UnknownCluster(number)))
    }

    /// The ties of `cluster` to those that read as relations, and not in the words of its `lead`.
    fn ties(&self, cluster: FeatureId, lead: &str, top: usize) -> Vec<Tie> {
        let view = &self.snapshot.view;
        let is_legible = |other: FeatureId| {
            let text = view.patterns.texts.get(other);
            !text.is_empty() && legibility(text) > 0.5 && content_words(text) != content_words(lead)
        };
        let ties = self.snapshot.model().ties(cluster, top.saturating_mul(8), is_legible);
        let mut wordings = FxHashSet::default();
        let ties =
            ties.into_iter().filter(|tie| tie.1 >= LEAST_TIE).filter_map(|(other, strength)| {
                let pattern = view.patterns.texts.get(other);
                let cluster = view.clusters.get(other)?.number;
                wordings.insert(content_words(pattern)).then(|| Tie {
                    cluster,
                    pattern: pattern.into(),
                    strength,
                })
            });
        ties.take(top).collect()
    }

    fn describe(&self, clusters: &[FeatureId], top: usize) -> Vec<Cluster> {
        let view = &self.snapshot.view;
        let mut members: FxHashMap<_, _> =
            clusters.iter().map(|&cluster| (cluster, Vec::new())).collect();
        view.dimensions.for_each(|pattern, cluster, _| {
            members.get_mut(&cluster[0]).into_iter().for_each(|all| all.push(pattern))
        });
        let describe = |cluster: &FeatureId| {
            let (mut pairs, mut patterns) = (FxHashMap::<PairId, i32>::default(), Vec::new());
            for &pattern in &members[cluster] {
                let row = view.patterns.counts.row(pattern);
                let text = view.patterns.texts.get(pattern);
                patterns.push((legibility(text).powi(3) * row.len() as f64, text));
                row.into_iter().for_each(|(pair, count)| *pairs.entry(pair).or_default() += count);
            }
            patterns
                .sort_by(|one, other| other.0.total_cmp(&one.0).then_with(|| one.1.cmp(other.1)));
            let mut pairs: Vec<_> = pairs.into_iter().collect();
            pairs.sort_by_key(|&(pair, count)| (Reverse(count), pair));
            Some(Cluster {
                cluster: view.clusters.get(*cluster)?.number,
                ties: self.ties(*cluster, patterns.first()?.1, top),
                size: patterns.len(),
                pairs: pairs.len(),
                patterns: patterns.iter().take(top).map(|pattern| pattern.1.into()).collect(),
                examples: pairs
                    .iter()
                    .take(top)
                    .filter_map(|&(pair, _)| self.spelled(pair))
                    .collect(),
            })
        };
        clusters.iter().filter_map(describe).collect()
    }
}
