//! Sparse input as it comes: unsorted, repeated, with stored zeros, wide indices or a huge shape.

use crate::problem::{NAMED, Problem, assert_decimals, weights_of};
use crate::support::refused;
use proxfit::{ErrorKind, Matrix, Status};

#[test]
fn unsorted_and_repeated_entries_give_the_right_fit() {
    let problem = Problem::pair().at(0.1);
    let columns: [(&[u64], &[f64]); 2] = [(&[1, 0], &[-1.0, 1.0]), (&[0, 0, 1], &[0.5, 0.5, -1.0])];
    for (rows, values) in columns {
        let starts = [0, rows.len() as u64];
        for standardize in [false, true] {
            let x = Matrix::csc(2, 1, &starts[..], rows, values).unwrap();
            let model =
                problem.with(|options| options.with_standardize(standardize)).fit_on(x).unwrap();
            assert_decimals(&weights_of(model.default_point()), &[9f64.ln()], 5);
        }
    }
}

#[test]
fn stored_zeros_change_nothing() {
    let problem = Problem::identity().at(0.1);
    let (starts, indices, values) = ([0u32, 3, 6, 9], [0u32, 1, 2].repeat(3), problem.x.concat());
    let stored =
        problem.fit_on(Matrix::csr(3, 3, &starts[..], &indices[..], &values).unwrap()).unwrap();
    assert_eq!(stored.to_bytes().unwrap(), problem.fit().to_bytes().unwrap());
}

#[test]
fn part_of_the_starts_is_a_block_and_nothing_outside_it_is_read() {
    let (starts, indices) = ([0, 2, 3, 4, 5], [9, -1, 0, 0, 9]);
    let values = [f64::NAN, 7.0, 1.0, -1.0, f64::NAN];
    let problem = Problem::pair().at(0.1);
    let rows = Matrix::csr(2, 1, &starts[1..4], &indices, &values).unwrap();
    let column = Matrix::csc(2, 1, &[2, 4], &[9, -1, 0, 1, 9], &values).unwrap();
    for x in [rows, column] {
        assert_eq!(problem.fit_on(x).unwrap(), problem.fit());
    }
    for (starts, message) in [
        ([-1, 0], "starts[0] is -1; it must be at least 0"),
        ([4, 6], "starts[1] is 6; it must be at most the number of values, 5"),
        ([3, 5], "indices[4] is 9, but x has 1 columns"),
    ] {
        assert_eq!(Matrix::csr(1, 1, &starts, &indices, &values).unwrap_err().message(), message);
    }
}

#[test]
fn a_wide_index_is_not_truncated() {
    let x = Matrix::csr(1, 2, &[0u64, 1][..], &[(1u64 << 32) + 1][..], &[1.0]);
    refused(x, ErrorKind::InvalidInput, "4294967297");
}

#[test]
fn impossible_shapes_and_values_are_refused() {
    assert!(Matrix::row_major(usize::MAX / 2, 4, &[1.0]).is_err());
    refused(Matrix::row_major(2, 1, &[1.0, f64::NAN]), ErrorKind::InvalidInput, "row 1");
    refused(
        Matrix::csr(2, 2, &[0u32, 2, 1][..], &[0u32, 1][..], &[1.0, 1.0]),
        ErrorKind::InvalidInput,
        "starts",
    );
    refused(
        Problem::pair().weighted(&[1.0, -1.0]).try_fit(),
        ErrorKind::InvalidInput,
        "weights[1]",
    );
}

/// A vector over these features would take 16 GB, and a path of them terabytes.
#[test]
fn memory_follows_the_entries_and_not_the_shape() {
    let (features, indices) = (2_000_000_000, [7u32, 1_000_000_000, 1_999_999_999]);
    for penalty in NAMED {
        let problem = Problem::identity().penalised(penalty).with(|options| options.with_tol(1e-6));
        let x = Matrix::csr(3, features, &[0u32, 1, 2, 3][..], &indices[..], &[1.0; 3]).unwrap();
        let (wide, narrow) = (problem.fit_on(x).unwrap(), problem.fit());
        assert!(wide.path().all(|point| point.status() == Status::Converged), "{penalty}");
        assert_eq!(wide.default_point().objective(), narrow.default_point().objective());
        assert_eq!(wide.default_point().predict(&x, None).unwrap(), [0, 1, 2]);
    }
}

#[test]
fn a_problem_too_large_for_memory_is_refused() {
    let count = 60_000u32;
    let (starts, values): (Vec<u32>, _) = ((0..=count).collect(), vec![1.0; count as usize]);
    let indices = &starts[..count as usize];
    let x = Matrix::csr(count as usize, count as usize, &starts[..], indices, &values).unwrap();
    refused(Problem::new(vec![], indices).fit_on(x), ErrorKind::TooLarge, "classes");
}
