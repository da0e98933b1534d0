//! Answers that are known, and the edges of the input.

use crate::oracle::Point;
use crate::problem::{Problem, seeded};
use crate::properties::verify;
use crate::support::allowed::Allowed;
use crate::{GENERAL, SAME_MINIMUM, TAILORED};
use proxfit::{Solver, Status};
use std::ops::ControlFlow;

fn every_solver() -> impl Iterator<Item = Solver> {
    TAILORED.into_iter().chain([Solver::ForwardBackward, Solver::Fista])
}

/// x = (1, −1) and y = (1, 0). Its minima were found on a grid.
fn two_points(lambda: f64) -> Problem {
    Problem::plain(&[(&[1.0], 1), (&[-1.0], 0)], lambda)
}

fn only_weight(problem: &Problem, solver: Solver) -> f64 {
    Point::of(problem.fit(solver).default_point()).weights[0]
}

#[test]
fn no_solver_is_trapped_at_zero() {
    for solver in every_solver() {
        for (lambda, weight) in [(0.05, 4.41999), (0.3, 2.17953)] {
            Allowed(5e-6).equal(only_weight(&two_points(lambda), solver), weight, 1.0, solver);
            verify(&two_points(lambda), two_points(lambda).fit(solver).default_point());
        }
        let objective = two_points(0.05).fit(solver).default_point().objective();
        Allowed(5e-7).equal(objective, 0.117081, 1.0, solver);
    }
}

#[test]
fn the_global_minimum_jumps_to_zero() {
    for solver in [Solver::Auto, Solver::Search] {
        Allowed(5e-4).equal(only_weight(&two_points(0.40292), solver), 1.699, 1.0, solver);
        assert_eq!(only_weight(&two_points(0.40294), solver), 0.0);
    }
    let lambda_max = two_points(1.0).fit(Solver::Auto).lambda_max().unwrap();
    Allowed(1e-5).equal(lambda_max, 0.40293, 1.0, "lambda_max");
}

#[test]
fn a_local_minimum_above_the_null_model_says_so() {
    let model = two_points(0.42).fit(Solver::LinearBound);
    verify(&two_points(0.42), model.default_point());
    assert_eq!(model.default_point().nonzeros(), 1);
    assert!(!model.default_point().certificate().unwrap().beats_null());
}

#[test]
fn the_eigenvalue_is_the_second_derivative_with_the_intercept_eliminated() {
    let rows: [(&[f64], u32); 5] =
        [(&[9.0], 0), (&[11.0], 1), (&[12.0], 0), (&[13.0], 1), (&[15.0], 1)];
    let problem = Problem { intercept: true, factors: vec![3.0], ..Problem::plain(&rows, 0.02) };
    let model = problem.fit_with(&problem.options(Solver::Auto).with_check_curvature(true));
    let at = Point::of(model.default_point());
    let (w, b) = (at.weights[0], at.intercepts[0]);
    let moment = |power: i32| -> f64 {
        let term = |x: f64| x.powi(power) / (2.0 + 2.0 * (w * x + b).cosh()) / 5.0;
        rows.iter().map(|row| term(row.0[0])).sum()
    };
    let loss = (moment(2) - moment(1) * moment(1) / moment(0)) / 9.0;
    let expected = loss - 0.25 * problem.lambda * (3.0 * w).powf(-1.5);
    let eigenvalue =
        |model: &proxfit::Model| model.default_point().certificate().unwrap().min_eigenvalue();
    Allowed(1e-8).close(eigenvalue(&model).unwrap(), expected, "the eigenvalue");
    assert_eq!(eigenvalue(&problem.fit(Solver::Auto)), None);
}

#[test]
fn fits_with_many_classes_are_strict_local_minima() {
    for seed in 0..20 {
        let problem = Problem::random(&mut seeded(seed), 40, 6, 4);
        let problem = Problem { lambda: 0.01, exclusive: seed % 2 == 0, ..problem };
        let model = problem.fit_with(&problem.options(Solver::Auto).with_check_curvature(true));
        assert!(model.default_point().certificate().unwrap().min_eigenvalue().unwrap() > 0.0);
    }
}

#[test]
fn above_q_one_half_no_exclusive_class_is_empty() {
    let problem = Problem::random(&mut seeded(1), 40, 10, 4);
    let problem = Problem { q: 0.7, exclusive: true, ..problem };
    let model =
        problem.fit_with(&problem.path_options(Solver::Auto).with_n_lambda(10).with_tol(1e-6));
    assert_eq!(model.lambda_max(), None);
    assert!(model.point(0).unwrap().objective() >= 0.99 * model.null_loss());
    for fit in model.path() {
        verify(&problem, fit);
        assert!((0..4).all(|class| fit.weights().any(|weight| weight.1 == class)));
    }
}

#[test]
fn an_unpenalised_feature_is_always_fitted() {
    let mut problem = Problem { lambda: 0.01, ..Problem::random(&mut seeded(2), 80, 6, 2) };
    problem.factors[4] = 0.0;
    for (solver, lambda) in TAILORED.into_iter().flat_map(|s| [(s, 0.01), (s, 100.0)]) {
        let problem = Problem { lambda, ..problem.clone() };
        let model = problem.fit(solver);
        let at = Point::of(model.default_point());
        verify(&problem, model.default_point());
        assert_eq!(model.default_point().nonzeros() == 1, lambda == 100.0, "{solver}");
        Allowed(1e-9).equal(problem.loss(&at).1.weights[4], 0.0, 1.0, solver);
    }
}

#[test]
fn the_scale_of_the_data_only_moves_lambda() {
    for (solver, scale) in every_solver().flat_map(|s| [(s, 1e-150), (s, 1e150)]) {
        let problem = Problem::plain(&[(&[scale], 1), (&[-scale], 0)], 0.05 * scale.sqrt());
        Allowed(5e-6).equal(only_weight(&problem, solver) * scale, 4.41999, 1.0, solver);
    }
}

#[test]
fn separable_data_without_a_penalty_does_not_converge() {
    for solver in every_solver() {
        for problem in [two_points(0.0), Problem { factors: vec![0.0], ..two_points(0.1) }] {
            let model = problem.fit(solver);
            assert_ne!(model.default_point().status(), Status::Converged, "{solver}");
            assert!((5.0..1e4).contains(&only_weight(&problem, solver)), "{solver}");
        }
    }
}

#[test]
fn data_with_no_signal_gives_the_intercept() {
    for (solver, x) in every_solver().flat_map(|s| [(s, 0.0), (s, 1.0)]) {
        let problem = Problem::plain(&[(&[x], 0), (&[x], 0), (&[x], 0), (&[x], 1)], 0.1);
        let problem = Problem { intercept: true, ..problem };
        let model = problem.fit_with(&problem.path_options(solver));
        let fit = model.default_point();
        assert_eq!(
            (model.lambda_max(), fit.nonzeros(), fit.status()),
            (Some(0.0), 0, Status::Converged)
        );
        SAME_MINIMUM.close(fit.intercepts()[0], -3f64.ln(), solver);
    }
}

#[test]
fn of_two_equal_columns_search_keeps_one() {
    let problem = Problem::plain(&[(&[1.0, 1.0], 1), (&[-1.0, -1.0], 0)], 0.05);
    for solver in [Solver::Auto, Solver::Search] {
        let model = problem.fit(solver);
        assert_eq!(model.default_point().nonzeros(), 1);
        Allowed(5e-7).equal(model.default_point().objective(), 0.117081, 1.0, solver);
    }
}

#[test]
fn search_finds_a_minimum_far_out_on_barely_separable_data() {
    let rows: [(&[f64], u32); 4] = [(&[-1.0], 0), (&[-0.001], 0), (&[0.001], 1), (&[1.0], 1)];
    let problem = Problem { q: 0.05, ..Problem::plain(&rows, 0.1) };
    assert!(only_weight(&problem, Solver::Auto) < 100.0);
    assert!(only_weight(&problem, Solver::Search) > 1000.0);
}

#[test]
fn gamma_decides_which_minimum_the_smooth_method_finds() {
    // On any one problem, the two may happen to end at the same minimum.
    let differs = |&seed: &u64| {
        let problem =
            Problem { lambda: 0.01, q: 0.3, ..Problem::random(&mut seeded(seed), 30, 40, 2) };
        let objectives = [1e-10, 10.0].map(|gamma| {
            let model = problem.fit_with(&problem.options(Solver::Smooth).with_gamma(gamma));
            verify(&problem, model.default_point());
            model.default_point().objective()
        });
        (objectives[0] - objectives[1]).abs() > 1e-4
    };
    assert!((0..10).filter(differs).count() >= 3);
}

#[test]
fn running_out_of_iterations_is_a_status() {
    let problem = Problem { lambda: 0.003, ..Problem::random(&mut seeded(4), 40, 10, 2) };
    for solver in every_solver() {
        let model = problem.fit_with(&problem.options(solver).with_max_iter(1));
        let fit = model.default_point();
        assert_eq!((fit.status(), fit.iterations()), (Status::MaxIterations, 1), "{solver}");
        assert!(fit.certificate().unwrap().stationarity() > 0.0);
    }
}

#[test]
fn a_callback_stops_the_path() {
    let problem = Problem::random(&mut seeded(5), 40, 10, 3);
    for solver in GENERAL {
        let stop = &mut |progress: &proxfit::Progress| match progress.done() {
            ..30 => ControlFlow::Continue(()),
            _ => ControlFlow::Break(()),
        };
        let options = problem.path_options(solver).with_tol(1e-4);
        let model =
            problem.with_data(false, |data| proxfit::fit_with_progress(&data, &options, stop));
        let statuses: Vec<_> = model.unwrap().path().map(|fit| fit.status()).collect();
        assert_eq!(statuses[..30], [Status::Converged; 30], "{solver}");
        assert_eq!(statuses[30..], [Status::Stopped], "{solver}");
    }
}

#[test]
fn threads_do_not_change_the_model() {
    let problem = Problem { lambda: 0.01, ..Problem::random(&mut seeded(6), 150, 1500, 3) };
    let options = problem.options(Solver::Auto).with_tol(1e-4);
    assert_eq!(problem.fit_with(&options.clone().with_threads(3)), problem.fit_with(&options));
}

/// The objective is concave along a valley in which every weight grows, into the thousands.
#[test]
fn descent_does_not_crawl_along_a_concave_valley() {
    let rows: [(&[f64], u32); 8] = [
        (&[0.0, 0.0, 0.0, 0.09655], 0),
        (&[0.0, 0.18483, 0.0, 0.0], 1),
        (&[0.0, 4.04384, 3.73839, 0.0], 0),
        (&[0.921, 0.0856, -0.72576, 0.0], 0),
        (&[0.0, 0.0, -4.61375, -4.66382], 1),
        (&[0.0, 0.0, 0.0, 0.0], 1),
        (&[-6.09343, 0.0, 0.0, 0.0], 0),
        (&[-2.81134, 0.0, 0.0, -0.91296], 0),
    ];
    let mut problem = Problem { intercept: true, q: 0.11216, ..Problem::plain(&rows, 0.00803) };
    problem.factors[1] = 2.5;
    for (example, weight) in problem.examples.iter_mut().zip([3, 1, 3, 2, 1, 2, 2, 1]) {
        example.weight = weight.into();
    }
    let model = problem.fit_with(&problem.options(Solver::Smooth).with_max_iter(200));
    verify(&problem, model.default_point());
}
