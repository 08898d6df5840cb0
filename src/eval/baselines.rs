//! The paper's two baselines, which compare raw patterns and learn nothing from labels.
//!
//! Each gives the cosine of each two pairs, which is NaN if either has no pattern.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use ndarray::{Array1, Array2};
use relflow_core::id::{FeatureId, PairId};
use relflow_core::subspace::{SparseRow, leading_subspace, length};
use relflow_text::Extractor;
use rustc_hash::FxHashMap;

use crate::view::{Period, Snapshot};

/// LRA's patterns and dimensions, as Turney chose them.
const PATTERNS: usize = 4000;
const RANK: usize = 300;

/// LRA's matrix has a row for at most this many of the store's pairs.
const MOST_ROWS: usize = 5000;

/// How many rounds the SVD is refined for.
const SVD_ROUNDS: usize = 6;

/// A pair's count of each kept pattern.
pub type Counts = FxHashMap<FeatureId, f64>;

/// The counts of `pair`.
pub fn counts(snapshot: &Snapshot, pair: PairId) -> Counts {
    let mut extractor = Extractor::new(snapshot.settings.counting);
    let mut counts = Counts::default();
    for statement in snapshot.distinct(pair, Period::default()) {
        extractor
            .patterns(&statement.snippet, |pattern| *counts.entry(pattern.id).or_default() += 1.0);
    }
    // A pattern that is too rare to be kept is hidden from the other methods too.
    counts.retain(|&pattern, _| snapshot.view.dimensions.get(pattern).is_some());
    counts
}

/// VSM: the cosine of each two of `all`. It is NaN for a pair without a pattern.
pub fn vsm(all: &[Counts]) -> Array2<f64> {
    let dot = |one: &Counts, other: &Counts| {
        one.iter().filter_map(|(pattern, count)| Some(count * other.get(pattern)?)).sum::<f64>()
    };
    let lengths: Vec<_> = all.iter().map(|counts| dot(counts, counts).sqrt()).collect();
    Array2::from_shape_fn((all.len(), all.len()), |(i, j)| {
        dot(&all[i], &all[j]) / (lengths[i] * lengths[j])
    })
}

/// LRA: the cosines after log-entropy weighting of the commonest patterns and an SVD of the
/// store's matrix. Turney's step of adding synonyms is left out, since names have none.
pub fn lra(snapshot: &Snapshot, all: &[Counts]) -> Array2<f64> {
    let view = &snapshot.view;
    let patterns = commonest_patterns(snapshot);
    // The entropy of a pattern that all pairs have equally often.
    let most_entropy = (view.snippets.count_keys().max(2) as f64).ln();

    let mut columns = FxHashMap::default();
    let mut rows = BTreeMap::<_, SparseRow>::new();
    for (column, &pattern) in patterns.iter().enumerate() {
        let by_pair = view.patterns.counts.row(pattern);
        let total: f64 = by_pair.iter().map(|&(_, count)| f64::from(count)).sum();
        let shares = by_pair.iter().map(|&(_, count)| f64::from(count) / total);
        let entropy = -shares.map(|share| share * share.ln()).sum::<f64>();
        // The more evenly a pattern is spread, the less it tells pairs apart.
        let weight = 1.0 - entropy / most_entropy;
        columns.insert(pattern, (column, weight));
        for (pair, count) in by_pair {
            rows.entry(pair).or_default().push((column, weight * f64::from(count).ln_1p()));
        }
    }
    // Ids are hashes, so the first rows are a fair sample.
    let rows: Vec<_> = rows.into_values().take(MOST_ROWS).collect();
    let basis = leading_subspace(&rows, patterns.len(), RANK, SVD_ROUNDS);

    let mut points = Array2::zeros((all.len(), basis.ncols()));
    for (counts, mut row) in all.iter().zip(points.rows_mut()) {
        let mut point = Array1::zeros(basis.ncols());
        for (pattern, count) in counts {
            if let Some(&(column, weight)) = columns.get(pattern) {
                point.scaled_add(weight * count.ln_1p(), &basis.row(column));
            }
        }
        row.assign(&(&point / length(point.view())));
    }
    // The points have length one, so their products are cosines.
    points.dot(&points.t())
}

/// The patterns that the most pairs have.
fn commonest_patterns(snapshot: &Snapshot) -> Vec<FeatureId> {
    let mut ranked = Vec::new();
    let counts = &snapshot.view.patterns.counts;
    counts.for_each(|pattern, pairs, _| ranked.push((Reverse(pairs.len()), pattern)));
    ranked.sort_unstable();
    ranked.into_iter().take(PATTERNS).map(|(_, pattern)| pattern).collect()
}
