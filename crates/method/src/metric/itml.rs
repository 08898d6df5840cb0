//! Information-theoretic metric learning (Davis et al. 2007), in the span of the points.
//!
//! Every update lies in the span of the n points X, so the metric is A = I + X M Xᵀ exactly, and
//! a step costs O(n²) however many dimensions there are. Only the Gram matrix XᵀX is needed.
//!
//! Algorithm 2 of the 2009 paper misprints lines 7 and 8. The step here is
//! α = min(λ, δ·γ/(γ+1)·(1/p − 1/ξ)) and β = δα / (1 − δαp), after which an unclipped
//! constraint's distance equals its slack.
//!
//! Invariant: every update is made of differences of points, so each row of M sums to zero.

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

/// A constraint with the two variables that ITML keeps for it.
struct Dual {
    constraint: Constraint,
    /// λ: how much it has been enforced so far, which is the most that a step can take back.
    lambda: f64,
    /// ξ: its slack, the bound that it is held to at present.
    xi: f64,
}

impl Dual {
    fn new(constraint: Constraint, aim: Aim) -> Self {
        let xi = if constraint.similar { aim.upper } else { aim.lower };
        Self { constraint, lambda: 0.0, xi }
    }
}

/// Learns M, starting from A = I. Constraints that are not [usable](is_usable) are skipped.
pub fn fit(gram: ArrayView2<'_, f64>, constraints: &[Constraint], aim: Aim) -> Array2<f64> {
    assert!(gram.is_square(), "a Gram matrix has a row and a column for each point");
    let mut m = Array2::<f64>::zeros(gram.raw_dim());
    let usable = constraints.iter().filter(|constraint| is_usable(gram, constraint));
    let mut duals: Vec<_> = usable.map(|&constraint| Dual::new(constraint, aim)).collect();
    for _ in 0..aim.sweeps {
        let mut change = 0.0;
        for block in duals.chunks_mut(BLOCK) {
            step_through(block, gram, aim.gamma, &mut m, &mut change);
        }
        if change <= aim.tolerance * duals.iter().map(|dual| dual.lambda).sum::<f64>() {
            break;
        }
    }
    m
}

/// Takes one step for each constraint of `block`, and adds each |α| to `change`.
///
/// With z = xᵢ − xⱼ, a step needs g = Xᵀz and the u for which A z = X u, and adds β u uᵀ to M. The
/// matrices `g`, `u` and `beta_u` have a row for each step.
fn step_through(
    block: &mut [Dual],
    gram: ArrayView2<'_, f64>,
    gamma: f64,
    m: &mut Array2<f64>,
    change: &mut f64,
) {
    let mut g = Array2::<f64>::zeros((block.len(), gram.nrows()));
    for (mut row, dual) in g.rows_mut().into_iter().zip(&*block) {
        row.assign(&gram.row(dual.constraint.i));
        row -= &gram.row(dual.constraint.j);
    }
    let mut u = g.dot(&*m);
    let mut beta_u = Array2::<f64>::zeros(g.raw_dim());
    for (step, Dual { constraint, lambda, xi }) in block.iter_mut().enumerate() {
        let own_g = g.row(step);
        let (earlier, mut own_u) = u.multi_slice_mut((s![..step, ..], s![step, ..]));
        // M does not hold the block's earlier steps yet, so their effect is added here.
        for (u, beta_u) in earlier.rows().into_iter().zip(beta_u.rows()) {
            own_u.scaled_add(own_g.dot(&beta_u), &u);
        }
        // The identity in A contributes z itself.
        own_u[constraint.i] += 1.0;
        own_u[constraint.j] -= 1.0;

        // p = zᵀAz, the squared distance under the metric so far.
        let p = own_g.dot(&own_u);
        if p <= COINCIDENT {
            continue;
        }
        let delta = if constraint.similar { 1.0 } else { -1.0 };
        let alpha = lambda.min(delta * gamma / (gamma + 1.0) * (1.0 / p - 1.0 / *xi));
        let beta = delta * alpha / (1.0 - delta * alpha * p);
        *xi = gamma * *xi / (gamma + delta * alpha * *xi);
        *lambda -= alpha;
        *change += alpha.abs();
        beta_u.row_mut(step).scaled_add(beta, &own_u);
    }
    general_mat_mul(1.0, &beta_u.t(), &u, 1.0, m);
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
