//! The paper's two baselines, which compare raw patterns and learn nothing from labels.

use std::cmp::Reverse;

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
    let (view, mut common) = (&snapshot.view, Vec::new());
    view.patterns.counts.for_each(|pattern, pairs, _| common.push((Reverse(pairs.len()), pattern)));
    common.sort_unstable();
    common.truncate(PATTERNS);
    let most_entropy = (view.snippets.count_keys().max(2) as f64).ln();
    let mut columns = FxHashMap::default();
    let mut rows = std::collections::BTreeMap::<_, SparseRow>::new();
    for (column, &(_, pattern)) in common.iter().enumerate() {
        let row = view.patterns.counts.row(pattern);
        let total: f64 = row.iter().map(|entry| f64::from(entry.1)).sum();
        let shares = row.iter().map(|entry| f64::from(entry.1) / total);
        let weight = 1.0 + shares.map(|share| share * share.ln()).sum::<f64>() / most_entropy;
        columns.insert(pattern, (column, weight));
        for (pair, count) in row {
            rows.entry(pair).or_default().push((column, weight * f64::from(count).ln_1p()));
        }
    }
    let rows: Vec<_> = rows.into_values().take(MOST_ROWS).collect();
    let basis = leading_subspace(&rows, common.len(), RANK, 6);
    let mut points = Array2::zeros((all.len(), basis.ncols()));
    for (counts, mut row) in all.iter().zip(points.rows_mut()) {
        let mut point = Array1::zeros(basis.ncols());
        for (&(column, weight), count) in
            counts.iter().filter_map(|(p, n)| Some((columns.get(p)?, n)))
        {
            point.scaled_add(weight * count.ln_1p(), &basis.row(column));
        }
        row.assign(&(&point / length(point.view())));
    }
    points.dot(&points.t())
}
