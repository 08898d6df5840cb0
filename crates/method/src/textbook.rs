//! The published algorithms, written as plainly as possible, for tests to compare against.
//!
//! Invariant: nothing here shares logic with the fast forms, so the two cannot share a fault.

use std::collections::BTreeMap;

use ndarray::{Array2, Axis};

use crate::metric::itml::{Aim, Constraint};

/// Algorithm 1 with every cluster visited. Gives each pattern the first pattern of its cluster.
pub fn algorithm_1<P: Ord + Copy>(
    counts: &BTreeMap<String, BTreeMap<P, i32>>,
    theta: f64,
) -> BTreeMap<String, String> {
    let dot = |a: &BTreeMap<P, i32>, b: &BTreeMap<P, i32>| {
        f64::from(a.iter().map(|(p, n)| n * b.get(p).unwrap_or(&0)).sum::<i32>())
    };
    // The sort is stable, so equal totals stay in the order of their text.
    let mut patterns: Vec<_> = counts.iter().collect();
    patterns.sort_by_key(|(_, vector)| -vector.values().sum::<i32>());

    let mut clusters = Vec::<(&String, BTreeMap<P, i32>)>::new();
    let mut first_patterns = BTreeMap::new();
    for (pattern, vector) in patterns {
        let mut best = clusters.len();
        let mut best_cosine = theta;
        for (age, (_, centroid)) in clusters.iter().enumerate() {
            let cosine =
                dot(vector, centroid) / (dot(vector, vector) * dot(centroid, centroid)).sqrt();
            // The margin leaves a tie to the older cluster, whatever the rounding.
            if cosine > best_cosine + 1e-12 {
                best = age;
                best_cosine = cosine;
            }
        }
        if best == clusters.len() {
            clusters.push((pattern, BTreeMap::new()));
        }
        let (first_pattern, centroid) = &mut clusters[best];
        for (&pair, count) in vector {
            *centroid.entry(pair).or_default() += count;
        }
        first_patterns.insert(pattern.clone(), first_pattern.clone());
    }
    first_patterns
}

/// The corrected Algorithm 2 on the full matrix, for points in rows.
pub fn dense_itml(points: &Array2<f64>, constraints: &[Constraint], aim: Aim) -> Array2<f64> {
    let mut a = Array2::eye(points.ncols());
    let mut duals: Vec<_> = constraints
        .iter()
        .map(|c| (0.0_f64, if c.similar { aim.upper } else { aim.lower }))
        .collect();
    for _ in 0..aim.sweeps {
        for (c, (lambda, xi)) in constraints.iter().zip(&mut duals) {
            let z = &points.row(c.i) - &points.row(c.j);
            let az = a.dot(&z).insert_axis(Axis(1));
            let p = z.dot(&az)[0];
            let delta = if c.similar { 1.0 } else { -1.0 };
            if p > 0.0 {
                let alpha =
                    lambda.min(delta * aim.gamma / (aim.gamma + 1.0) * (1.0 / p - 1.0 / *xi));
                *xi = aim.gamma * *xi / (aim.gamma + delta * alpha * *xi);
                *lambda -= alpha;
                a = a + delta * alpha / (1.0 - delta * alpha * p) * az.dot(&az.t());
            }
        }
    }
    a
}

/// The patterns whose total at most `most` patterns reach.
pub fn commonest<P: Clone>(
    patterns: &BTreeMap<String, BTreeMap<P, i32>>,
    most: Option<usize>,
) -> BTreeMap<String, BTreeMap<P, i32>> {
    let total = |row: &BTreeMap<P, i32>| row.values().sum::<i32>();
    let mut totals: Vec<_> = patterns.values().map(total).collect();
    totals.sort_unstable();
    let reaching = |least: i32| totals.len() - totals.partition_point(|&other| other < least);
    let mut taken = patterns.clone();
    taken.retain(|_, row| most.is_none_or(|most| reaching(total(row)) <= most));
    taken
}
