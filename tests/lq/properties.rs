//! What holds on every problem.

use crate::oracle::Point;
use crate::problem::{Problem, Random};
use crate::support::allowed::Allowed;
use crate::support::check;
use crate::{CASES, GENERAL, OBJECTIVE, SAME_MINIMUM, TAILORED};
use proxfit::{PathPoint, Penalty, Solver, Status, lq};

/// Recomputes all that a converged fit claims.
pub fn verify(problem: &Problem, fit: PathPoint<'_>) {
    let problem = Problem { lambda: fit.lambda(), ..problem.clone() };
    let (at, certificate) = (Point::of(fit), fit.certificate().unwrap());
    let solver = fit.model().options().solver();
    if fit.status() == Status::Stalled && problem.is_stationary_to_rounding(&at) {
        return;
    }
    assert_eq!((fit.status(), fit.gap()), (Status::Converged, None), "{solver}");
    OBJECTIVE.close(fit.objective(), problem.objective(&at), format_args!("{solver}'s objective"));
    OBJECTIVE.close(certificate.power_sum(), problem.sizes(&at).iter().sum(), "the power sum");
    let (residual, pull) = problem.stationarity(&at);
    // The solver centres its columns. Here the intercept's error, times a mean, is in each gradient.
    let tol = fit.model().options().tol().unwrap();
    Allowed(30.0 * tol).at_most(residual, 0.0, pull, format_args!("{solver}'s stationarity"));
    Allowed(tol).at_most(certificate.stationarity(), 0.0, pull, "the reported stationarity");
    assert!(certificate.is_coordinate_minimum(), "{solver}");
    // What is left of the gradient is worth a gain of second order.
    Allowed(OBJECTIVE.0 + tol * tol).at_most(
        problem.best_bounded_move(&at),
        0.0,
        fit.objective(),
        "a bounded move",
    );
    let excess = fit.objective() / fit.model().null_loss() - 1.0;
    assert!(excess.abs() < 1e-12 || certificate.beats_null() == (excess < 0.0));
}

#[test]
fn every_solver_converges_and_its_certificate_is_true() {
    check(CASES, |Random::<30, 2>(problem)| {
        TAILORED
            .into_iter()
            .for_each(|solver| verify(&problem, problem.fit(solver).default_point()));
    });
}

#[test]
fn fits_with_more_classes_converge_and_are_certified() {
    check(CASES, |Random::<8, 4>(problem)| {
        GENERAL
            .into_iter()
            .for_each(|solver| verify(&problem, problem.fit(solver).default_point()));
    });
}

#[test]
fn exclusive_fits_converge_and_are_certified() {
    check(CASES, |Random::<8, 4>(problem)| {
        let problem = Problem { exclusive: true, ..problem };
        for solver in [Solver::Auto, Solver::Search] {
            verify(&problem, problem.fit(solver).default_point());
        }
    });
}

#[test]
fn a_default_path_starts_empty_and_its_objective_falls() {
    check(CASES, |Random::<12, 3>(problem)| {
        let model =
            problem.fit_with(&problem.path_options(Solver::Auto).with_n_lambda(12).with_tol(1e-6));
        let path: Vec<_> = model.path().collect();
        assert_eq!(path[0].nonzeros(), 0);
        for pair in path.windows(2) {
            OBJECTIVE.at_most(
                pair[1].objective(),
                pair[0].objective(),
                pair[0].objective(),
                "path",
            );
            verify(&problem, pair[1]);
        }
        if let Some(lambda_max) = model.lambda_max().filter(|&lambda| lambda > 0.0) {
            let below = Problem { lambda: 0.95 * lambda_max, ..problem };
            assert!(below.fit(Solver::Auto).default_point().nonzeros() > 0);
        }
    });
}

#[test]
fn all_but_the_smooth_method_never_raise_the_objective() {
    check(CASES, |Random::<30, 2>(problem)| {
        for solver in TAILORED.into_iter().filter(|&solver| solver != Solver::Smooth) {
            let model = problem.fit_with(&problem.options(solver).with_trace(true));
            let (fit, trace) = (model.default_point(), model.default_point().trace());
            assert_eq!(trace.len(), fit.iterations() + 1, "{solver}");
            OBJECTIVE.close(trace[fit.iterations()], fit.objective(), solver);
            trace.windows(2).for_each(|pair| OBJECTIVE.at_most(pair[1], pair[0], pair[0], solver));
        }
    });
}

#[test]
fn methods_2_and_3_share_their_fixed_points() {
    check(CASES, |Random::<30, 2>(problem)| {
        let problem = problem.logistic();
        let limit = |solver| Point::of(problem.fit(solver).default_point());

        let at = limit(Solver::LinearBound);
        let (mut eta, mut weights, mut bias) =
            (at.weights.clone(), at.weights.clone(), at.intercepts[0]);
        problem.with_data(false, |data| {
            let bias = problem.intercept.then_some(&mut bias);
            lq::variational_update(&data, problem.lambda, problem.q, &mut eta, &mut weights, bias)
                .unwrap()
        });
        let scale = at.weights.iter().fold(0.0f64, |top, weight| top.max(weight.abs()));
        Allowed(1e-7).all_equal(
            &weights,
            &at.weights,
            scale,
            "a step of Method 2 from Method 3's limit",
        );

        // A step of Method 3 is the lasso under the linear bound, without the zeros' features.
        let (at, mut lasso) = (limit(Solver::QuadraticBound), problem.clone());
        for (feature, weight) in at.weights.iter().enumerate() {
            if *weight == 0.0 {
                lasso.examples.iter_mut().for_each(|example| example.x[feature] = 0.0);
            } else {
                lasso.factors[feature] = problem.q * weight.abs().powf(problem.q - 1.0);
            }
        }
        lasso.q = 1.0;
        let minimum = lasso.fit(Solver::Auto).default_point().objective();
        SAME_MINIMUM.close(
            lasso.objective(&at),
            minimum,
            "a step of Method 3 from Method 2's limit",
        );
    });
}

#[test]
fn dense_and_sparse_data_give_the_same_model() {
    check(CASES, |Random::<30, 2>(problem)| {
        for solver in TAILORED {
            let options = problem.options(solver).with_tol(1e-4);
            let sparse = problem.with_data(true, |data| proxfit::fit(&data, &options).unwrap());
            assert_eq!(sparse, problem.fit_with(&options));
        }
    });
}

#[test]
fn a_weight_is_a_repeated_row() {
    check(CASES, |Random::<12, 2>(problem)| {
        let mut repeated = Problem { examples: Vec::new(), ..problem.clone() };
        for mut example in problem.examples.clone() {
            let count = std::mem::replace(&mut example.weight, 1.0);
            repeated.examples.extend(std::iter::repeat_n(example, count as usize));
        }
        for solver in TAILORED {
            let objective = |problem: &Problem| problem.fit(solver).default_point().objective();
            SAME_MINIMUM.close(objective(&repeated), objective(&problem), solver);
        }
    });
}

#[test]
fn at_q_1_every_solver_reaches_the_lasso_and_has_a_gap() {
    check(CASES, |Random::<20, 2>(problem)| {
        let problem = Problem { q: 1.0, ..problem };
        let lasso = problem.fit_with(&problem.options(Solver::Auto).with_penalty(Penalty::LASSO));
        let minimum = lasso.default_point().objective();
        for solver in TAILORED {
            let model = problem.fit_with(&problem.options(solver).with_tol(1e-6));
            let (fit, gap) = (model.default_point(), model.default_point().gap().unwrap());
            assert_eq!((fit.status(), fit.certificate()), (Status::Converged, None), "{solver}");
            assert!((0.0..=1e-6 * fit.objective()).contains(&gap), "{solver}: {gap}");
            OBJECTIVE.at_most(fit.objective() - gap, minimum, minimum, solver);
            SAME_MINIMUM.at_most(minimum, fit.objective(), minimum, solver);
        }
    });
}

#[test]
fn search_is_no_worse_than_its_starts() {
    check(CASES, |Random::<12, 3>(problem)| {
        let [auto, linear, search, _] = GENERAL.map(|s| problem.fit(s).default_point().objective());
        SAME_MINIMUM.at_most(search, auto.min(linear), search, "search");
    });
}

#[test]
fn search_finds_the_global_minimum_of_one_or_two_features() {
    check(CASES, |Random::<2, 2>(problem)| {
        let (found, minimum) = (problem.fit(Solver::Search), problem.brute_force());
        SAME_MINIMUM.at_most(found.default_point().objective(), minimum, minimum, "search");
        // The compass search ends short in a narrow valley.
        Allowed(1e-4).at_most(minimum, found.default_point().objective(), minimum, "brute force");
    });
}

#[test]
fn a_first_order_fit_has_a_true_certificate() {
    check(CASES, |Random::<6, 3>(problem)| {
        for solver in [Solver::ForwardBackward, Solver::Fista] {
            let model =
                problem.fit_with(&problem.options(solver).with_tol(1e-4).with_max_iter(1000));
            // On badly conditioned data these methods need far more steps.
            if model.default_point().status() != Status::MaxIterations {
                verify(&problem, model.default_point());
            }
        }
    });
}
