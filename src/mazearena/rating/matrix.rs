//! The little linear algebra that the fit needs. A matrix is a list of rows.

pub type Matrix = Vec<Vec<f64>>;

pub fn square(size: usize, cell: impl Fn(usize, usize) -> f64) -> Matrix {
    (0..size).map(|row| (0..size).map(|column| cell(row, column)).collect()).collect()
}

/// Minus the weight of each pair, and on the diagonal what makes each row add up to zero.
pub fn laplacian(size: usize, weight: impl Fn(usize, usize) -> f64) -> Matrix {
    let mut matrix = square(size, |row, column| -weight(row, column));
    for (index, row) in matrix.iter_mut().enumerate() {
        row[index] -= row.iter().sum::<f64>();
    }
    matrix
}

/// `outer` times `inner` times `outer`: how a symmetric linear map carries a covariance.
pub fn sandwich(outer: &Matrix, inner: &Matrix) -> Matrix {
    product(outer, &product(inner, outer))
}

fn product(left: &Matrix, right: &Matrix) -> Matrix {
    let mut product = square(left.len(), |_, _| 0.0);
    for (row, factors) in product.iter_mut().zip(left) {
        for (&factor, source) in factors.iter().zip(right) {
            add_multiple(row, factor, source);
        }
    }
    product
}

/// The inverse of `left`, times `right`. It needs no pivoting, since `left` is positive definite.
pub fn solve(left: Matrix, right: Matrix) -> Matrix {
    let size = left.len();
    let mut rows: Matrix = left.into_iter().zip(right).map(|(a, b)| [a, b].concat()).collect();
    for index in 0..size {
        let pivot = Vec::from_iter(rows[index][index..].iter().map(|it| it / rows[index][index]));
        for row in &mut rows {
            let factor = -row[index];
            add_multiple(&mut row[index..], factor, &pivot);
        }
        rows[index][index..].copy_from_slice(&pivot);
    }
    rows.into_iter().map(|mut row| row.split_off(size)).collect()
}

fn add_multiple(row: &mut [f64], factor: f64, source: &[f64]) {
    row.iter_mut().zip(source).for_each(|(cell, term)| *cell += factor * term);
}
