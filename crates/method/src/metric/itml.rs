//! Information-theoretic metric learning (Davis et al. 2007), in the span of the points.
//!
//! Every update lies in the span of the n points X, so the metric is A = I + X M Xᵀ exactly, and
//! a step costs O(n²) however many dimensions there are. Only the Gram matrix XᵀX is needed.
//!
//! Algorithm 2 of the 2009 paper misprints lines 7 and 8. The step here is
//! α = min(λ, δ·γ/(γ+1)·(1/p − 1/ξ)) and β = δα / (1 − δαp), after which an unclipped
//! constraint's distance equals its slack.

use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2, s};

/// Two points closer than this are the same point, which no metric can move apart.
const COINCIDENT: f64 = 1e-12;

/// M takes the updates of this many steps at once, as a matrix product, which is many times
/// faster than reading and writing it for each.
const BLOCK: usize = 32;

/// Says that two points should be near, or far apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Constraint {
    /// One point.
    pub i: usize,
    /// The other.
    pub j: usize,
    /// Whether they should be near.
    pub similar: bool,
}

/// What a fit aims for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aim {
    /// u: the squared distance that similar points should stay under.
    pub upper: f64,
    /// l: the squared distance that dissimilar points should exceed.
    pub lower: f64,
    /// γ: the price of missing these bounds.
    pub gamma: f64,
    /// The most passes over the constraints.
    pub sweeps: usize,
    /// The fit ends once a pass changes the dual variables by less than this share.
    pub tolerance: f64,
}

/// The squared Euclidean distance between two points.
pub fn distance(gram: ArrayView2<'_, f64>, i: usize, j: usize) -> f64 {
    (gram[[i, i]] + gram[[j, j]] - 2.0 * gram[[i, j]]).max(0.0)
}

/// Whether a constraint is on two points that can be told apart.
pub fn is_usable(gram: ArrayView2<'_, f64>, constraint: &Constraint) -> bool {
    distance(gram, constraint.i, constraint.j) > COINCIDENT
}

/// Learns M, starting from A = I. Constraints that are not [usable](is_usable) are skipped.
pub fn fit(gram: ArrayView2<'_, f64>, constraints: &[Constraint], aim: Aim) -> Array2<f64> {
    let n = gram.nrows();
    let mut m = Array2::<f64>::zeros((n, n));
    let usable = constraints.iter().filter(|constraint| is_usable(gram, constraint));
    let start = |c: &Constraint| (*c, 0.0, if c.similar { aim.upper } else { aim.lower });
    let mut duals: Vec<(Constraint, f64, f64)> = usable.map(start).collect();
    for _ in 0..aim.sweeps {
        let mut change = 0.0;
        for block in duals.chunks_mut(BLOCK) {
            // Row by row, with z = xᵢ − xⱼ: g = Xᵀz, A z = X u, and the step adds β u uᵀ to M.
            let mut g = Array2::<f64>::zeros((block.len(), n));
            for (mut g, (Constraint { i, j, .. }, ..)) in g.rows_mut().into_iter().zip(&*block) {
                g.assign(&gram.row(*i));
                g -= &gram.row(*j);
            }
            let (mut u, mut beta_u) = (g.dot(&m), Array2::<f64>::zeros(g.raw_dim()));
            for (step, (Constraint { i, j, similar }, lambda, xi)) in block.iter_mut().enumerate() {
                let (earlier, mut own) = u.multi_slice_mut((s![..step, ..], s![step, ..]));
                let g = g.row(step);
                for (u, beta_u) in earlier.rows().into_iter().zip(beta_u.rows()) {
                    own.scaled_add(g.dot(&beta_u), &u);
                }
                own[*i] += 1.0;
                own[*j] -= 1.0;
                let p = g.dot(&own);
                if p <= COINCIDENT {
                    continue;
                }
                let delta = if *similar { 1.0 } else { -1.0 };
                let alpha =
                    lambda.min(delta * aim.gamma / (aim.gamma + 1.0) * (1.0 / p - 1.0 / *xi));
                *xi = aim.gamma * *xi / (aim.gamma + delta * alpha * *xi);
                *lambda -= alpha;
                change += alpha.abs();
                beta_u.row_mut(step).scaled_add(delta * alpha / (1.0 - delta * alpha * p), &own);
            }
            general_mat_mul(1.0, &beta_u.t(), &u, 1.0, &mut m);
        }
        if change <= aim.tolerance * duals.iter().map(|dual| dual.1).sum::<f64>() {
            break;
        }
    }
    m
}

#[cfg(test)]
mod tests {
    use ndarray::{Axis, array};
    use proptest::prelude::*;
    use relflow_core::testing::seeded;

    use super::*;
    use crate::textbook::dense_itml;

    fn aim(gamma: f64, sweeps: usize) -> Aim {
        Aim { upper: 0.22, lower: 3.0, gamma, sweeps, tolerance: 0.0 }
    }

    /// A, for points in rows.
    fn metric(points: &Array2<f64>, constraints: &[Constraint], aim: Aim) -> Array2<f64> {
        let m = fit(points.dot(&points.t()).view(), constraints, aim);
        Array2::eye(points.ncols()) + points.t().dot(&m).dot(points)
    }

    #[test]
    fn one_step_lands_on_the_new_slack() {
        let points = array![[1.5_f64.sqrt()], [0.0]];
        for (gamma, expected) in [(1.0, 0.383_721), (0.01, 1.418_298)] {
            let a = metric(&points, &[Constraint { i: 0, j: 1, similar: true }], aim(gamma, 1));
            assert!((1.5 * a[[0, 0]] - expected).abs() < 1e-6);
        }
    }

    proptest! {
        #![proptest_config(seeded(60))]

        /// Points are drawn with repeats and constraints at random, so that duplicates,
        /// contradictions and the absence of either kind all occur.
        #[test]
        fn the_span_form_equals_the_dense_one(
            values in prop::collection::vec(-1.0..1.0_f64, 8 * 12),
            rows in prop::collection::vec(0..8_usize, 10),
            constraints in prop::collection::vec((0..10_usize, 0..10_usize, any::<bool>()), 0..40),
            gamma in prop::sample::select(&[0.01, 1.0, 10.0][..]),
        ) {
            let points = Array2::from_shape_vec((8, 12), values).unwrap().select(Axis(0), &rows);
            let constraints: Vec<_> =
                constraints.into_iter().map(|(i, j, similar)| Constraint { i, j, similar }).collect();
            let span = metric(&points, &constraints, aim(gamma, 8));
            let dense = dense_itml(&points, &constraints, aim(gamma, 8));
            prop_assert!((span - dense).iter().all(|difference| difference.abs() < 1e-8));
        }
    }
}
