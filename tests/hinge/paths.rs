//! Paths, working sets, cross-validation and stopping.

use crate::problem::{NAMED, Problem, assert_same_minimum};
use crate::support::check;
use crate::support::generate::Seed;
use crate::{CASES, OBJECTIVE};
use proxfit::selection::{Selection, cross_validate};
use proxfit::{Penalty, Status};
use std::ops::ControlFlow;

#[test]
fn a_path_starts_at_the_null_model_and_agrees_with_single_fits() {
    check(CASES, |problem: Problem| {
        let model =
            problem.fit_with(&problem.path_options().with_n_lambda(4).with_lambda_min_ratio(1e-3));
        let first = model.point(0).unwrap();
        assert!(first.objective() >= 0.985 * model.null_loss());
        if model.lambda_max().is_some() {
            assert!(first.weights().all(|(feature, ..)| problem.factors[feature] == 0.0));
        }
        for point in model.path() {
            assert_eq!(point.status(), Status::Converged, "lambda {}", point.lambda());
            let single = problem.fit_with(&problem.path_options().with_lambdas([point.lambda()]));
            assert_same_minimum(point, single.default_point());
        }
    });
}

/// While every example has a loss the duals rest, which must not leave the step too long to move them.
#[test]
fn a_fine_path_converges_after_a_long_quiet_start() {
    for penalty in NAMED {
        let random = Problem::random(&mut Seed(2).generator(), 20, 4, 3);
        let problem = Problem { penalty, intercept: false, ..random };
        let model = problem.fit_with(&problem.path_options().with_n_lambda(500));
        assert!(model.path().all(|point| point.status() == Status::Converged), "{penalty}");
    }
}

/// Far more features than the first working set holds.
fn wide(penalty: Penalty) -> Problem {
    Problem { penalty, lambda: 0.05, ..Problem::random(&mut Seed(3).generator(), 60, 300, 3) }
}

#[test]
fn working_sets_find_the_minimum_over_all_features() {
    for penalty in [Penalty::EXCLUSIVE, Penalty::LASSO, Penalty::GROUP] {
        let problem = wide(penalty);
        let model = problem.fit();
        // The same norm with exponents a hair larger keeps every feature in play.
        let norm = penalty.norm().unwrap();
        let (p, q) = (norm.p() + 1e-13, norm.q() + 1e-13);
        let nearby = Penalty::mixed(proxfit::MixedNorm::new(p, q, norm.by()).unwrap());
        let whole = problem.fit_with(&problem.options().with_penalty(nearby).with_tol(0.01));
        assert_same_minimum(model.default_point(), whole.default_point());
        assert!((20..400).contains(&model.default_point().nonzeros()), "{penalty}");
    }
}

#[test]
fn the_trace_never_rises_and_the_iteration_limit_is_reported() {
    let problem = wide(Penalty::EXCLUSIVE);
    let model = problem.fit_with(&problem.options().with_max_iter(3).with_trace(true));
    let point = model.default_point();
    assert_eq!(
        (point.status(), point.iterations(), point.trace().len()),
        (Status::MaxIterations, 3, 4)
    );
    assert!(point.trace().is_sorted_by(|a, b| a >= b) && point.trace()[0] > point.objective());
}

#[test]
fn a_tolerance_below_rounding_ends_as_a_stall() {
    let problem = Problem::random(&mut Seed(1).generator(), 12, 2, 2);
    let model = problem.fit_with(&problem.options().with_tol(1e-300));
    assert_eq!(model.default_point().status(), Status::Stalled);
    assert!(model.default_point().gap().unwrap() < 1e-10);
}

#[test]
fn a_stopped_path_keeps_its_fits_and_a_true_gap() {
    for problem in NAMED.map(wide) {
        let options = problem.path_options().with_lambdas([1.0, 0.3, 0.1, 0.03]);
        let model = problem.with_data(|data| {
            let mut stop = |progress: &proxfit::Progress| match progress.done() {
                0 | 1 => ControlFlow::Continue(()),
                _ => ControlFlow::Break(()),
            };
            proxfit::fit_with_progress(data, &options, &mut stop).unwrap()
        });
        let statuses = Vec::from_iter(model.path().map(|point| point.status()));
        assert_eq!(statuses, [Status::Converged, Status::Converged, Status::Stopped]);
        let (last, finished) = (model.default_point(), problem.fit_with(&options));
        OBJECTIVE.close(last.objective(), problem.objective(last), problem.penalty);
        assert_same_minimum(last, finished.point(2).unwrap());
    }
}

#[test]
fn cross_validation_gives_the_same_bits_on_any_number_of_threads() {
    let mut problem = wide(Penalty::EXCLUSIVE);
    problem.rows.iter_mut().for_each(|row| row.x[row.label as usize] += 8.0);
    let [one, three] = [1, 3].map(|threads| {
        let options = problem.path_options().with_n_lambda(6).with_threads(threads);
        problem.with_data(|data| cross_validate(data, &options, &Selection::new()).unwrap())
    });
    assert_eq!(one.to_bytes().unwrap(), three.to_bytes().unwrap());
    let results = one.cross_validation().unwrap();
    assert!(results.means()[results.best_index()] < 0.1, "{:?}", results.means());
}
