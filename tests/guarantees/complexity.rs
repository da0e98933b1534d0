//! The Monte Carlo Gaussian complexity, the corrected bound above it, and the paper's false steps.

use crate::CASES;
use crate::support::allowed::{GUARANTEE, MONTE_CARLO};
use crate::support::generate::{AnyNorm, Pair, Seed, below, sign};
use crate::support::{check, plain, refused};
use proxfit::ErrorKind::{InvalidInput, InvalidOption};
use proxfit::guarantee::{Complexity, gaussian_complexity};
use proxfit::{Grouping, Matrix, MixedNorm, Penalty};
use std::f64::consts::PI;

const INFINITY: f64 = f64::INFINITY;

fn l1_by_class(q: f64) -> MixedNorm {
    MixedNorm::new(1.0, q, Grouping::Class).unwrap()
}

/// 64 examples of ±1, for which `E‖X'g‖*` is 32 times the complexity.
fn on_signs(features: usize, columns: usize, q: f64, draws: usize) -> Complexity {
    let g = &mut Seed(1).generator();
    let x: Vec<f64> = (0..64 * features).map(|_| sign(g)).collect();
    gaussian_complexity(
        &Matrix::row_major(64, features, &x).unwrap(),
        columns,
        l1_by_class(q),
        draws,
        7,
    )
    .unwrap()
}

/// With one feature, each class adds the magnitude of a normal variable of variance `n`.
#[test]
fn the_estimate_and_its_error_match_a_known_distribution() {
    let found = on_signs(1, 3, INFINITY, 4000);
    let (mean, deviation) = (3.0 * (2.0 / PI).sqrt() / 4.0, (3.0 * (1.0 - 2.0 / PI)).sqrt() / 4.0);
    MONTE_CARLO.equal(found.estimate(), mean, found.standard_error(), "mean");
    // The standard error of a standard deviation is about 1/√(2 draws) of it.
    MONTE_CARLO.equal(
        found.standard_error() * 4000f64.sqrt(),
        deviation,
        deviation / 8000f64.sqrt(),
        "deviation",
    );
}

/// A seed's draws do not depend on their number, so one more draw updates both moments.
#[test]
fn the_standard_error_is_that_of_the_draws() {
    let (two, three) = (on_signs(3, 2, 2.0, 2), on_signs(3, 2, 2.0, 3));
    let third = 3.0 * three.estimate() - 2.0 * two.estimate();
    let draws =
        [two.estimate() - two.standard_error(), two.estimate() + two.standard_error(), third];
    let squares: f64 = draws.iter().map(|draw| (draw - three.estimate()).powi(2)).sum();
    GUARANTEE.close(three.standard_error(), (squares / 6.0).sqrt(), "standard error");
}

/// Equation (8) claims `E‖X'g‖_{∞,1} ≤ √(2cn ln 2d)`, which is true only of the l∞,2 norm, as
/// equation (9). Lemma 3 claims that the first of these is at most the second.
#[test]
fn equation_8_and_lemma_3_fail_and_equation_9_holds() {
    for (features, columns, ratio) in [(1, 3, 1.50), (1, 20, 3.62), (10, 2, 1.39), (100, 20, 4.42)]
    {
        let draws = 4000 / columns;
        let (sum, joint) =
            (on_signs(features, columns, INFINITY, draws), on_signs(features, columns, 2.0, draws));
        let printed = (2.0 * columns as f64 * 64.0 * (2.0 * features as f64).ln()).sqrt() / 32.0;
        let noise = |found: Complexity| MONTE_CARLO.0 * found.standard_error();
        assert!(sum.estimate() - noise(sum) > printed, "(8) holds for {features} x {columns}");
        assert!(joint.estimate() + noise(joint) < printed, "(9) fails for {features} x {columns}");
        MONTE_CARLO.equal(
            sum.estimate(),
            ratio * joint.estimate(),
            sum.standard_error(),
            "the sides of Lemma 3",
        );
        GUARANTEE.close(joint.upper_bound().unwrap(), printed, "(9)");
        GUARANTEE.close(
            sum.upper_bound().unwrap(),
            printed * (columns as f64).sqrt(),
            "(8), corrected",
        );
    }
}

/// For orthogonal features and many classes, the squared ratio tends to `E max N² / (2 ln 2d)`.
#[test]
fn the_bound_comes_within_a_quarter_of_the_truth() {
    for (features, limit) in [(1, 0.72f64), (2, 0.59), (10, 0.63), (1000, 0.78)] {
        let (starts, ones): (Vec<usize>, _) = ((0..=features).collect(), vec![1.0; features]);
        let identity =
            Matrix::csr(features, features, &starts, &starts[..features], &ones).unwrap();
        let found =
            gaussian_complexity(&identity, 100, l1_by_class(2.0), 5 + 200 / features, 3).unwrap();
        let bound = found.upper_bound().unwrap();
        // The limit is rounded to two digits, and 100 classes fall short of it by up to 0.3%.
        let noise = found.standard_error() / bound + 0.001;
        MONTE_CARLO.equal(
            found.estimate() / bound,
            limit.sqrt(),
            noise,
            format_args!("{features} features"),
        );
    }
}

#[test]
fn the_estimate_lies_below_the_bound_at_any_scale() {
    check(CASES / 10, |(Pair { v, columns: features, .. }, AnyNorm(norm), seed): (_, _, Seed)| {
        let columns = 1 + below(&mut seed.generator(), 4);
        let estimate = |x: &[f64], norm| {
            let x = Matrix::row_major(v.len() / features, features, x).unwrap();
            gaussian_complexity(&x, columns, norm, 50, seed.0).unwrap()
        };
        let (unit, any) = (plain::unit(&v), estimate(&v, norm));
        let rescaled = estimate(&plain::map(&v, |x| x / unit), norm);
        GUARANTEE.close(any.estimate(), unit * rescaled.estimate(), "estimate");
        GUARANTEE.close(any.standard_error(), unit * rescaled.standard_error(), "standard error");
        assert_eq!(any.upper_bound().is_some(), norm.p() == 1.0 && norm.by() == Grouping::Class);
        let found = estimate(&v, l1_by_class(norm.q()));
        MONTE_CARLO.at_most(
            found.estimate(),
            found.upper_bound().unwrap(),
            found.standard_error(),
            "bound",
        );
    });
}

#[test]
fn the_seed_fixes_the_draws_whatever_the_storage() {
    let dense = Matrix::row_major(2, 3, &[1.0, 0.0, 2.0, 0.0, 0.0, -3.0]).unwrap();
    let repeated = Matrix::csr(2, 3, &[0, 3, 4], &[2, 0, 2, 2], &[1.5, 1.0, 0.5, -3.0]).unwrap();
    let estimate = |x, seed| gaussian_complexity(&x, 2, l1_by_class(2.0), 10, seed).unwrap();
    assert_eq!(estimate(dense, 1), estimate(repeated, 1));
    assert_ne!(estimate(dense, 1), estimate(dense, 2));
}

#[test]
fn bad_input_is_refused() {
    let (x, norm) = (Matrix::row_major(1, 1, &[1.0]).unwrap(), Penalty::RIDGE.norm().unwrap());
    refused(gaussian_complexity(&x, 0, norm, 10, 0), InvalidInput, "columns is 0");
    refused(gaussian_complexity(&x, 1, norm, 1, 0), InvalidOption, "draws is 1");
    refused(gaussian_complexity(&x, 1, norm, usize::MAX, 0), InvalidOption, "to 1000000");
    refused(
        gaussian_complexity(&Matrix::row_major(0, 1, &[]).unwrap(), 1, norm, 10, 0),
        InvalidInput,
        "no rows",
    );
}
