//! What the certificates take from a regulariser.

use crate::penalty::{ErrorNorms, Regulariser, Thresholds};
use crate::rounding::of_sum;
use crate::tests::{assert_close, mixed};
use crate::{Grouping, Penalty, kernel};
use alloc::vec::Vec;

const COLUMNS: usize = 3;
const GRADIENT: [f64; 12] = [0.9, -2.0, 0.3, -1.4, 0.2, 0.5, 0.1, 1.7, -3.0, 1.3, 0.0, 2.6];

fn penalties() -> [Penalty; 7] {
    let (by_class, by_feature) =
        (mixed(1.5, 3.0, Grouping::Class), mixed(3.0, 1.5, Grouping::Feature));
    [
        Penalty::LASSO,
        Penalty::GROUP,
        Penalty::GROUP_CLASS,
        Penalty::EXCLUSIVE,
        Penalty::RIDGE,
        by_class,
        by_feature,
    ]
}

fn at(penalty: &Penalty, alpha: f64, lambda: f64) -> Regulariser<'_> {
    Regulariser::new(penalty.operator(), alpha, COLUMNS).times(lambda)
}

/// A prox point, and the subgradient that the prox took from it.
fn touching(regulariser: &Regulariser<'_>) -> ([f64; 12], Vec<f64>) {
    let mut weights = GRADIENT;
    regulariser.prox(&mut weights, 2.0).unwrap();
    (weights, GRADIENT.iter().zip(weights).map(|(v, w)| (v - w) / 2.0).collect())
}

#[test]
fn a_subgradient_closes_the_fenchel_young_gap() {
    for penalty in penalties() {
        let regulariser = at(&penalty, 0.6, 0.3);
        let (weights, gradient) = touching(&regulariser);
        let value = regulariser.convex_value(&weights);
        assert_close(value, regulariser.value(&weights));
        assert_close(
            value + regulariser.conjugate(&gradient).unwrap(),
            kernel::dot(&weights, &gradient),
        );
    }
}

#[test]
fn the_feasible_scale_reaches_the_dual_ball() {
    assert_close(at(&Penalty::LASSO, 1.0, 0.6).feasible_scale(&GRADIENT).unwrap().unwrap(), 0.2);
    assert_eq!(at(&Penalty::LASSO, 1.0, 3.5).feasible_scale(&GRADIENT).unwrap(), Some(1.0));
    assert_eq!(at(&Penalty::RIDGE, 1.0, 0.6).feasible_scale(&GRADIENT).unwrap(), None);
}

#[test]
fn error_norms_are_those_of_the_worst_error() {
    let errors = [0.3, 0.0, 2.0, 0.7];
    let worst: Vec<f64> = errors.iter().flat_map(|&error| [error; COLUMNS]).collect();
    for penalty in penalties() {
        let norms = at(&penalty, 1.0, 0.3).error_norms(&errors).unwrap();
        assert_close(norms.dual, penalty.dual_norm(&worst, COLUMNS).unwrap());
        assert_close(norms.euclidean, libm::sqrt(kernel::dot(&worst, &worst)));
    }
}

/// The cost is the error times the norm of some weights: those whose penalty is the whole bound, or
/// those at which the gradient with its error is a subgradient.
#[test]
fn an_error_costs_its_product_with_the_largest_weights() {
    for penalty in penalties() {
        let regulariser = at(&penalty, 1.0, 0.3);
        let (weights, gradient) = touching(&regulariser);
        let (length, value) =
            (penalty.norm().unwrap().measure(&weights, COLUMNS), regulariser.value(&weights));
        let error =
            ErrorNorms { dual: 0.25 * regulariser.dual_norm(&gradient).unwrap(), euclidean: 1.0 };
        assert_close(regulariser.cost_of_error(error, 1e9, value), error.dual * length);
        assert_close(regulariser.typical_slope(value), regulariser.dual_norm(&gradient).unwrap());
        if penalty.power() > 1.0 {
            let computed: Vec<f64> = gradient.iter().map(|g| 0.75 * g).collect();
            let conjugate = regulariser.conjugate(&computed).unwrap();
            assert_close(regulariser.cost_of_error(error, conjugate, 1e9), error.dual * length);
        }
    }
    let error = ErrorNorms { dual: 1e9, euclidean: 0.5 };
    assert_close(at(&Penalty::LASSO, 0.5, 4.0).cost_of_error(error, 1e9, 9.0), 0.5 * 3.0);
    assert_eq!(at(&Penalty::LASSO, 0.5, 4.0).cost_of_error(ErrorNorms::default(), 1.0, 9.0), 0.0);
}

#[test]
fn rounding_grows_with_the_sums_and_the_power() {
    assert_eq!(at(&Penalty::LASSO, 1.0, 1.0).rounding(10), 2.0 * of_sum(13));
    assert_eq!(at(&Penalty::EXCLUSIVE, 1.0, 1.0).rounding(10), 2.0 * of_sum(13));
    assert_eq!(at(&mixed(2.0, 3.0, Grouping::Class), 1.0, 1.0).rounding(10), 3.0 * of_sum(1513));
}

#[test]
fn a_level_is_a_rows_dual_norm_over_its_threshold() {
    for penalty in [Penalty::LASSO, Penalty::GROUP] {
        let mut thresholds = Thresholds::new(&at(&penalty, 1.0, 1.0)).unwrap();
        thresholds.update(&at(&penalty, 1.0, 0.3), core::iter::empty());
        let (row, level) =
            (&GRADIENT[..COLUMNS], |factor| thresholds.level(&GRADIENT[..COLUMNS], factor));
        assert_close(level(5.0), penalty.dual_norm(row, COLUMNS).unwrap() / 1.5);
        assert_eq!(level(0.0), 0.0);
    }
}

/// At a subgradient the thresholds give the conjugate exactly. An unlisted row may lie at them.
#[test]
fn thresholds_that_follow_the_weights_give_the_conjugate() {
    for alpha in [1.0, 0.6] {
        let regulariser = at(&Penalty::EXCLUSIVE, alpha, 0.3);
        let (weights, gradient) = touching(&regulariser);
        let (mut thresholds, halves) =
            (Thresholds::new(&regulariser).unwrap(), weights.map(|w| w / 4.0));
        thresholds.update(&regulariser, halves.chunks(COLUMNS).map(|row| (4.0, row)));
        let exact = regulariser.conjugate(&gradient).unwrap();
        assert_close(thresholds.conjugate(&regulariser, &gradient, 0.9).unwrap(), exact);
        let unlisted: Vec<f64> = thresholds.values().iter().map(|t| 0.9 * t).collect();
        assert_close(
            thresholds.conjugate(&regulariser, &[], 0.9).unwrap(),
            at(&Penalty::EXCLUSIVE, 1.0, regulariser.strength).conjugate(&unlisted).unwrap(),
        );
    }
}

#[test]
fn overflow_gives_an_upper_bound() {
    for penalty in penalties() {
        let (regulariser, huge) = (at(&penalty, 0.6, 0.3), [1.0, f64::INFINITY, 0.0]);
        let results = [
            regulariser.conjugate(&huge).unwrap(),
            regulariser.dual_norm(&huge).unwrap(),
            regulariser.convex_value(&huge),
        ];
        assert_eq!(results, [f64::INFINITY; 3]);
        assert_eq!(at(&penalty, 0.6, 0.0).convex_value(&huge), 0.0);
    }
    assert_eq!(
        at(&Penalty::LASSO, 0.5, 1e-300).conjugate(&[1e20, 0.0, 0.0]).unwrap(),
        f64::INFINITY
    );
}

/// An overflow must not turn into a NaN, which a maximum would pass over.
#[test]
fn extreme_gradients_keep_their_bounds() {
    for penalty in penalties() {
        let mixture = at(&penalty, 0.6, 0.3);
        for size in [0.0, f64::INFINITY] {
            let gradient = [size; 12];
            assert_eq!(mixture.dual_norm(&gradient).unwrap(), size);
            assert_eq!(mixture.conjugate(&gradient).unwrap(), size);
        }
        let mut spoilt = GRADIENT;
        spoilt[4] = f64::NAN;
        assert!(
            mixture.dual_norm(&spoilt).unwrap().is_nan()
                && mixture.conjugate(&spoilt).unwrap().is_nan()
        );
        let huge = GRADIENT.map(|g| 1e200 * g);
        assert_eq!(at(&penalty, 0.6, 1e-200).conjugate(&huge).unwrap(), f64::INFINITY);
        assert_eq!(at(&penalty, 0.6, 0.0).value(&[f64::INFINITY; 12]), 0.0);
    }
}

#[test]
fn a_conjugate_outlives_the_underflow_of_its_ratio() {
    let cubed = mixed(2.0, 3.0, Grouping::Class);
    assert_close(at(&cubed, 1.0, 1e300).conjugate(&[1e-30, 0.0, 0.0]).unwrap(), 2e-195 / 3.0);
}
