//! Fits at lambdas that a path does not hold.

use crate::sample::{FEATURES, Sample};
use crate::support::refused;
use proxfit::ErrorKind::InvalidInput;
use proxfit::{Loss, Model, Options, PathPoint, Penalty, Solver, Status};

fn lasso() -> Options {
    Options::new().with_penalty(Penalty::LASSO).with_tol(1e-9)
}

fn coefficients(fit: PathPoint<'_>) -> Vec<f64> {
    let mut all = vec![0.0; FEATURES * fit.intercepts().len()];
    fit.dense_weights(&mut all).unwrap();
    [&all, fit.intercepts()].concat()
}

#[test]
fn between_two_fits_the_coefficients_are_linear_in_lambda() {
    let model = Sample::new(120, 3, false).fit(&lasso().with_lambdas([0.125, 0.0625, 0.0]));
    let found = model.interpolated(&[0.0625, 0.078125, 0.0625 * (1.0 + 1e-9), 0.03125]).unwrap();
    assert_eq!(Model::from_bytes(&found.to_bytes().unwrap()).unwrap(), found);
    let [above, held, below] = Vec::from_iter(found.path()).try_into().unwrap();
    assert_eq!(
        (held.gap(), coefficients(held)),
        (model.point(1).unwrap().gap(), coefficients(model.point(1).unwrap()))
    );
    for (fit, first, share) in [(above, 0, 0.25), (below, 1, 0.5)] {
        assert!(fit.status() == Status::Interpolated && fit.has_converged() && fit.gap().is_none());
        let [high, low] = [first, first + 1].map(|index| coefficients(model.point(index).unwrap()));
        let expected = high.iter().zip(low).map(|(high, low)| share * high + (1.0 - share) * low);
        assert_eq!(coefficients(fit), Vec::from_iter(expected));
    }
}

#[test]
fn from_lambda_max_up_the_fit_is_the_null_model_wherever_the_path_starts() {
    let mut factors = [1.0; FEATURES];
    factors[0] = 0.0;
    for (options, is_multi_label) in [
        (lasso(), false),
        (lasso(), true),
        (lasso().with_penalty_factors(factors), false),
        (lasso().with_solver(Solver::Fista), false),
        (lasso().with_loss(Loss::SQUARED_HINGE), false),
        (lasso().with_loss(Loss::HINGE).with_tol(1e-6), false),
        (lasso().with_penalty(Penalty::lq(0.5).unwrap()), false),
    ] {
        let sample = Sample::new(120, 3, is_multi_label);
        let model = sample.fit(&options.clone().with_lambdas([0.01]));
        let model = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
        let null = sample.fit(&options.clone().with_lambdas([50.0]));
        let expected = coefficients(null.default_point());
        for model in [&model, &null] {
            let found = coefficients(model.interpolated(&[60.0]).unwrap().default_point());
            assert!(found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-4), "{options:?}");
        }
        refused(model.interpolated(&[0.02]), InvalidInput, "above the path");
    }
}

#[test]
fn nothing_is_clamped_and_no_doubt_is_lost() {
    let sample = Sample::new(120, 3, false);
    let listed =
        |penalty| sample.fit(&Options::new().with_penalty(penalty).with_lambdas([0.1, 0.01]));
    refused(listed(Penalty::LASSO).interpolated(&[0.05, 0.001]), InvalidInput, "below the path");
    refused(listed(Penalty::LASSO).interpolated(&[]), InvalidInput, "empty");
    refused(listed(Penalty::EXCLUSIVE).interpolated(&[1e9]), InvalidInput, "above the path");
    refused(listed(Penalty::lq(0.5).unwrap()).interpolated(&[0.05]), InvalidInput, "not convex");
    let rough = sample.fit(&lasso().with_lambdas([9.0, 0.001]).with_max_iter(1));
    assert_eq!(rough.interpolated(&[1.0]).unwrap().default_point().status(), Status::MaxIterations);
}
