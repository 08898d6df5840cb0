//! Tells whether a relation fits a pair at all.
//!
//! The metric pulls every pair towards some labelled relation, so its distances are poor at saying
//! "none". A kernel ridge regression on the plain cosines is better: it gives about 1 for a pair
//! that the relation's labelled pairs account for, and about 0 for one that they do not. That
//! value is the pair's *support*.
//!
//! Invariant: the learned metric has no part in it.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};

/// Added to the kernel's diagonal, which makes it positive definite even with equal pairs.
const RIDGE: f64 = 0.3;

/// Each of this many parts is held out in turn, to see what support true pairs get.
const FOLDS: usize = 4;

/// However little or much that is, the support that is needed stays within these.
const LEAST_NEEDED: f64 = 0.1;
const MOST_NEEDED: f64 = 0.45;

/// The regression.
#[derive(Default, Serialize, Deserialize)]
pub struct SupportRegression {
    /// For each fitted anchor and relation, what a unit of inner product with that anchor adds.
    weights: Array2<f64>,
    /// The least support at which a relation fits.
    needed: f64,
}

impl SupportRegression {
    /// Fits it to the anchors with this Gram matrix. Nine in ten held-out pairs get enough support.
    pub fn fit(gram: ArrayView2<'_, f64>, labels: &[Option<usize>], relations: usize) -> Self {
        let lengths = gram.diag().mapv(|square| square.max(1e-12).sqrt());
        let cosines = &gram / &lengths / lengths.view().insert_axis(Axis(1));
        // Taking every fourth point in this order gives each fold its share of each relation.
        let mut labelled: Vec<_> = (0..labels.len()).filter(|&at| labels[at].is_some()).collect();
        labelled.sort_by_key(|&at| labels[at]);

        let mut supports = Vec::new();
        for fold in 0..FOLDS {
            let held: Vec<_> = labelled.iter().copied().skip(fold).step_by(FOLDS).collect();
            let kept: Vec<_> = labelled.iter().copied().filter(|at| !held.contains(at)).collect();
            let weights = regress(&cosines, labels, relations, &kept);
            for &point in &held {
                // A relation with no label left can give no support, which says nothing.
                if kept.iter().any(|&other| labels[other] == labels[point]) {
                    let by_relation = cosines.row(point).dot(&weights);
                    supports.push(by_relation.fold(0.0, |most, support| support.max(most)));
                }
            }
        }
        supports.sort_by(f64::total_cmp);
        let needed = match supports.get(supports.len() / 10) {
            Some(tenth) => tenth.clamp(LEAST_NEEDED, MOST_NEEDED),
            None => 2.0 * LEAST_NEEDED,
        };
        // With the anchors' lengths folded in, the weights apply to inner products.
        let weights =
            regress(&cosines, labels, relations, &labelled) / lengths.insert_axis(Axis(1));
        Self { weights, needed }
    }

    /// Whether `relation` fits the pair with these inner products and this squared length.
    pub fn fits(
        &self,
        products: ArrayView1<'_, f64>,
        squared_length: f64,
        relation: usize,
    ) -> bool {
        products.dot(&self.weights.column(relation)) >= self.needed * squared_length.sqrt()
    }
}

/// The regression on `points`: a row for each anchor, zero unless it is among them, and a column
/// for each relation.
fn regress(
    cosines: &Array2<f64>,
    labels: &[Option<usize>],
    relations: usize,
    points: &[usize],
) -> Array2<f64> {
    let kernel = cosines.select(Axis(0), points).select(Axis(1), points);
    let targets = Array2::from_shape_fn((points.len(), relations), |(at, relation)| {
        f64::from(labels[points[at]] == Some(relation))
    });
    let solution = solve(kernel + RIDGE * Array2::eye(points.len()), targets);
    let mut weights = Array2::zeros((labels.len(), relations));
    for (&point, row) in points.iter().zip(solution.rows()) {
        weights.row_mut(point).assign(&row);
    }
    weights
}

/// X for which `matrix` X = `right`, by Cholesky's method. The matrix must be positive definite.
fn solve(matrix: Array2<f64>, mut right: Array2<f64>) -> Array2<f64> {
    let mut lower = Array2::<f64>::zeros(matrix.raw_dim());
    // Factor the matrix as L Lᵀ, and solve L Y = right as each row of L becomes known.
    for i in 0..matrix.nrows() {
        for j in 0..=i {
            let rest = matrix[[i, j]] - lower.slice(s![i, ..j]).dot(&lower.slice(s![j, ..j]));
            lower[[i, j]] = if i == j { rest.sqrt() } else { rest / lower[[j, j]] };
        }
        let row: Array1<f64> =
            &right.row(i) - &lower.slice(s![i, ..i]).dot(&right.slice(s![..i, ..]));
        right.row_mut(i).assign(&(row / lower[[i, i]]));
    }
    // Solve Lᵀ X = Y, from the last row up.
    for i in (0..matrix.nrows()).rev() {
        let row: Array1<f64> =
            &right.row(i) - &lower.slice(s![i + 1.., i]).dot(&right.slice(s![i + 1.., ..]));
        right.row_mut(i).assign(&(row / lower[[i, i]]));
    }
    right
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    #[test]
    fn the_solution_solves_the_system() {
        let matrix = array![[4.0, 1.0, 2.0], [1.0, 3.0, 0.0], [2.0, 0.0, 5.0]];
        let x = array![[1.0], [-2.0], [3.0]];
        assert!(
            (super::solve(matrix.clone(), matrix.dot(&x)) - x).iter().all(|gap| gap.abs() < 1e-12)
        );
    }
}
