//! Chooses what ITML is trained on.
//!
//! Invariant: every draw is seeded and points come in content order, so equal labels give equal
//! constraints.

use std::collections::BTreeMap;

use ndarray::ArrayView2;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rustc_hash::FxHashMap;

use super::itml::{self, Constraint};

/// The percentiles are taken from at most this many distances.
const PERCENTILE_SAMPLE: usize = 20_000;

/// The most constraints of each kind that are drawn from labels, for this many points.
fn budget(points: usize) -> usize {
    750.max(2 * points)
}

/// At most `most` of `all`, in random order.
fn sample<T>(mut all: Vec<T>, most: usize) -> Vec<T> {
    all.shuffle(&mut ChaCha8Rng::seed_from_u64(2009));
    all.truncate(most);
    all
}

fn all_pairs(points: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..points).flat_map(|i| (0..i).map(move |j| (i, j)))
}

/// Similar constraints within relations, as many dissimilar ones across them, and the `judged`.
pub fn choose(relations: &[Option<usize>], judged: Vec<Constraint>) -> Vec<Constraint> {
    let labelled = all_pairs(relations.len())
        .filter_map(|(i, j)| Some(Constraint { i, j, similar: relations[i]? == relations[j]? }));
    let (similar, dissimilar): (Vec<_>, Vec<_>) = labelled.partition(|c| c.similar);
    let mut chosen = sample(similar, budget(relations.len()));
    // With one label for each relation nothing is similar, yet there is something to learn.
    chosen.extend(sample(dissimilar, chosen.len().max(relations.len())));
    chosen.extend(sample(judged, 4 * budget(relations.len())));
    // Mix the kinds, or the one that came last would have the most effect.
    sample(chosen, usize::MAX)
}

/// The 5th and 95th percentile of a sample of the distances above zero.
pub fn percentile_bounds(gram: ArrayView2<'_, f64>) -> (f64, f64) {
    let pairs = sample(all_pairs(gram.nrows()).collect(), PERCENTILE_SAMPLE).into_iter();
    let mut distances: Vec<_> =
        pairs.map(|(i, j)| itml::distance(gram, i, j)).filter(|&d| d > 1e-9).collect();
    distances.sort_by(f64::total_cmp);
    let percentile = |share| distances.get(distances.len() * share / 100).copied().unwrap_or(1.0);
    (percentile(5), percentile(95))
}

/// The points, one from each relation in turn, so that any prefix is a stratified sample.
pub fn stratified(relations: &[Option<usize>]) -> Vec<usize> {
    let mut seen = BTreeMap::<_, usize>::new();
    let mut turns = Vec::with_capacity(relations.len());
    for (point, relation) in relations.iter().enumerate() {
        let turn = seen.entry(relation).or_default();
        *turn += 1;
        turns.push((*turn, point));
    }
    turns.sort_unstable();
    turns.into_iter().map(|(_, point)| point).collect()
}

/// The constraints between `points`, on their places in that list. In each, `i` is the later place.
pub fn among(constraints: &[Constraint], points: &[usize]) -> Vec<Constraint> {
    let places: FxHashMap<&usize, usize> = points.iter().zip(0..).collect();
    let placed = constraints.iter().filter_map(|constraint| {
        let i = *places.get(&constraint.i)?;
        let j = *places.get(&constraint.j)?;
        Some(Constraint { i: i.max(j), j: i.min(j), similar: constraint.similar })
    });
    placed.collect()
}
