//! Sparse input as it comes: unsorted, repeated, with stored zeros, wide indices or a huge shape.

use crate::generate::{mixture, text};
use crate::problem::{NAMED, Problem, assert_decimals, compress, transpose, weights_of};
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

#[test]
fn single_precision_gives_the_fit_of_the_same_numbers_in_double() {
    for mut problem in [mixture(70, 5, 3), text(60, 150, 3)] {
        problem.x.iter_mut().flatten().for_each(|x| *x = f64::from(*x as f32));
        let (problem, rows, columns) = (problem.at(0.01), problem.x.len(), problem.features());
        let narrow = |values: &[f64]| values.iter().map(|&x| x as f32).collect::<Vec<_>>();
        let (by_row, by_column) =
            (narrow(&problem.x.concat()), narrow(&transpose(&problem.x).concat()));
        let (csr, csc) = (compress(&problem.x), compress(&transpose(&problem.x)));
        let (csr_values, csc_values, model) = (narrow(&csr.2), narrow(&csc.2), problem.solve());
        let scores =
            problem.on_dense(|data| model.default_point().scores(&data.x(), None)).unwrap();
        for x in [
            Matrix::row_major_f32(rows, columns, &by_row),
            Matrix::column_major_f32(rows, columns, &by_column),
            Matrix::strided_f32(rows, columns, 1, rows, &by_column),
            Matrix::csr_f32(rows, columns, &csr.0, &csr.1, &csr_values),
            Matrix::csc_f32(rows, columns, &csc.0, &csc.1, &csc_values),
        ] {
            let x = x.unwrap();
            assert_eq!(problem.fit_on(x).unwrap(), model);
            assert_eq!(model.default_point().scores(&x, None).unwrap(), scores);
        }
    }
    refused(Matrix::row_major_f32(2, 1, &[1.0, f32::INFINITY]), ErrorKind::InvalidInput, "row 1");
}

#[test]
fn scores_come_in_small_blocks_from_every_layout() {
    let mut problem = mixture(1500, 3, 100).penalised(proxfit::Penalty::RIDGE).at(0.1);
    problem.offsets = Some((0..1500).map(|row| vec![0.001 * f64::from(row); 100]).collect());
    let (model, offsets) = (problem.fit(), problem.offsets.clone().unwrap().concat());
    let (fit, offsets) = (model.default_point(), Some(&offsets[..]));
    let (by_row, by_column) = (problem.x.concat(), transpose(&problem.x).concat());
    let (csr, csc) = (compress(&problem.x), compress(&transpose(&problem.x)));
    for x in [
        Matrix::row_major(1500, 3, &by_row),
        Matrix::column_major(1500, 3, &by_column),
        Matrix::csr(1500, 3, &csr.0, &csr.1, &csr.2),
        Matrix::csc(1500, 3, &csc.0, &csc.1, &csc.2),
    ] {
        let (x, mut blocks) = (x.unwrap(), Vec::new());
        let keep = |scores: &mut [f64]| {
            blocks.push(scores.to_vec());
            proxfit::Result::Ok(())
        };
        fit.scores_in_blocks(&x, offsets, keep).unwrap();
        assert_eq!(blocks.len(), 3);
        assert_eq!(blocks.concat(), fit.scores(&x, offsets).unwrap());
    }
    let mut huge = by_row;
    huge[3 * 1400..][..3].fill(f64::MAX);
    let large = problem.scaled(1e-3).at(1e-9).with(|options| options.with_tol(0.1)).fit();
    let x = Matrix::row_major(1500, 3, &huge).unwrap();
    refused(large.default_point().predict(&x, offsets), ErrorKind::InvalidInput, "row 1400");
}
