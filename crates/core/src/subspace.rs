//! A truncated singular value decomposition of a sparse matrix, by subspace iteration.
//!
//! Invariant: the iteration starts from hashes, so equal rows give an equal basis on every run.

use ndarray::{Array1, Array2, ArrayView1, ArrayViewMut1};

use crate::id::chain;

/// A row's columns and values.
pub type SparseRow = Vec<(usize, f64)>;

/// The Euclidean length.
pub fn length(vector: ArrayView1<'_, f64>) -> f64 {
    vector.dot(&vector).sqrt()
}

/// Up to `rank` orthonormal columns that span about what the leading right singular vectors of
/// `rows` do, after a number of `rounds`.
pub fn leading_subspace(
    rows: &[SparseRow],
    columns: usize,
    rank: usize,
    rounds: usize,
) -> Array2<f64> {
    // As good as random, between -1 and 1.
    let noise = |(row, column)| {
        let hash = chain(row as u64, chain(1, column as u64));
        hash.cast_signed() as f64 / i64::MAX as f64
    };
    let mut right = Array2::from_shape_fn((columns, rank), noise);
    for _ in 0..rounds {
        // Multiplying by the matrix and then by its transpose brings out the leading directions.
        let mut left = Array2::zeros((rows.len(), right.ncols()));
        for (row, mut sum) in rows.iter().zip(left.rows_mut()) {
            for &(place, value) in row {
                add(sum.view_mut(), value, right.row(place));
            }
        }
        // Without this, every column would turn towards the first direction.
        let left = orthonormal(&left);
        right = Array2::zeros((columns, left.ncols()));
        for (row, weights) in rows.iter().zip(left.rows()) {
            for &(place, value) in row {
                add(right.row_mut(place), value, weights);
            }
        }
    }
    orthonormal(&right)
}

/// `sum += factor * row`, without the overhead that ndarray has on short rows.
#[inline]
fn add(sum: ArrayViewMut1<'_, f64>, factor: f64, row: ArrayView1<'_, f64>) {
    let sums = sum.into_slice().expect("rows are contiguous");
    let values = row.to_slice().expect("rows are contiguous");
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += factor * value;
    }
}

/// Gram–Schmidt on the columns, without those that depend on earlier ones.
fn orthonormal(matrix: &Array2<f64>) -> Array2<f64> {
    let mut basis = Vec::<Array1<f64>>::new();
    for column in matrix.columns() {
        let mut rest = Array1::from_iter(column.iter().copied());
        let before = length(rest.view());
        for known in &basis {
            let along = rest.dot(known);
            rest.scaled_add(-along, known);
        }
        let after = length(rest.view());
        // Of a column that depends on the earlier ones, only rounding errors are left.
        if after > 1e-8 * before {
            basis.push(rest / after);
        }
    }
    Array2::from_shape_fn((matrix.nrows(), basis.len()), |(row, column)| basis[column][row])
}
