//! Minima worked by hand.

use crate::TOL;
use crate::problem::{NAMED, Problem};
use crate::support::allowed::Allowed;
use crate::support::refused;
use proxfit::{ErrorKind, Penalty, Status};

/// A weight, from an objective within `TOL` of a minimum that may be quadratic.
const WEIGHT: Allowed = Allowed(1e-2);

#[track_caller]
fn assert_minimum(problem: &Problem, objective: f64, expected: &[f64]) {
    let (model, mut weights) = (problem.fit(), vec![0.0; expected.len()]);
    Allowed(2.0 * TOL).close(model.default_point().objective(), objective, problem.penalty);
    model.default_point().dense_weights(&mut weights).unwrap();
    for (weight, &expected) in weights.into_iter().zip(expected) {
        WEIGHT.close(weight, expected, problem.penalty);
    }
}

/// The loss is `(1 − w)₊`.
fn mirrored(penalty: Penalty, lambda: f64) -> Problem {
    Problem::new(&[1.0, -1.0], &[1, 0], penalty, lambda)
}

#[test]
fn two_mirrored_examples() {
    assert_minimum(&mirrored(Penalty::LASSO, 0.1), 0.1, &[1.0]);
    assert_minimum(&mirrored(Penalty::LASSO, 1.5), 1.0, &[0.0]);
    assert_minimum(&mirrored(Penalty::RIDGE, 0.1), 0.05, &[1.0]);
    assert_minimum(&mirrored(Penalty::RIDGE, 4.0), 0.875, &[0.25]);
    assert_minimum(&Problem { alpha: 0.2, ..mirrored(Penalty::LASSO, 2.5) }, 0.9375, &[0.25]);
    assert_minimum(&mirrored(Penalty::EXCLUSIVE, 1e-9), 5e-10, &[1.0]);
}

/// Each class needs a weight of 2 on its own feature, and an intercept of −1.
#[test]
fn one_feature_for_each_class() {
    let identity = [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0];
    for penalty in [Penalty::LASSO, Penalty::EXCLUSIVE] {
        let problem = Problem::new(&identity, &[0, 1, 2], penalty, 0.1);
        assert_minimum(&problem, 0.6, &identity.map(|x| 2.0 * x));
    }
}

#[test]
fn separable_data_without_a_penalty_has_a_minimum_of_zero() {
    let free = Problem { factors: vec![0.0], ..mirrored(Penalty::LASSO, 1.0) };
    for problem in [mirrored(Penalty::EXCLUSIVE, 0.0), free] {
        let model = problem.fit();
        assert_eq!(
            (model.default_point().objective(), model.default_point().gap()),
            (0.0, Some(0.0))
        );
    }
}

#[test]
fn a_feature_far_from_zero_is_fitted_as_well_as_a_centred_one() {
    let x = [0.0, 1.0, 2.0, 3.0].map(|x| x + 1e9);
    assert_minimum(&Problem::new(&x, &[0, 0, 0, 1], Penalty::LASSO, 0.1), 0.2, &[2.0]);
}

#[test]
fn data_with_no_signal_gets_the_intercept_alone() {
    for penalty in NAMED {
        for x in [[0.0; 4], [7.0; 4], [1.0, 2.0, 3.0, 2.0]] {
            let problem = Problem::new(&x, &[0, 0, 0, 1], penalty, 1.0);
            let model = problem.fit_with(&problem.path_options());
            let point = model.default_point();
            assert_eq!((model.path().len(), point.nonzeros()), (1, 0), "{penalty}, {x:?}");
            assert_eq!((point.status(), point.loss()), (Status::Converged, 0.5));
            assert_eq!(point.intercepts(), [-1.0]);
        }
    }
}

#[test]
fn what_the_hinge_loss_cannot_do_is_refused() {
    let problem = mirrored(Penalty::LASSO, 0.1);
    problem.with_data(|data| {
        let lq = problem.options().with_penalty(Penalty::lq(0.5).unwrap());
        refused(proxfit::fit(data, &lq), ErrorKind::Unsupported, "penalty lq");
        let model = problem.fit();
        let probabilities = model.default_point().probabilities(&data.x(), Some(&[0.0; 2]));
        refused(probabilities, ErrorKind::Unsupported, "hinge");
    });
}

/// With so small a weight every example is inside the margin, and the loss is flat in the intercept.
#[test]
fn a_flat_intercept_is_the_middle_of_its_interval() {
    let (x, labels) = ([0.0, 1.0, 2.0, 3.0, 7.0, 8.0, 9.0, 10.0], [0, 0, 0, 0, 1, 1, 1, 1]);
    let problem = Problem::new(&x, &labels, Penalty::RIDGE, 100.0);
    let model = problem.fit();
    WEIGHT.close(model.default_point().intercepts()[0], -0.175, "intercept");
    problem.with_data(|data| {
        let predicted = model.default_point().predict(&data.x(), Some(&[0.0; 8]));
        assert_eq!(predicted.unwrap(), labels);
    });
}
