//! The faster ways to minimise a Newton model reach the same minimum, in few steps.

use crate::generate::{mixture, text};
use crate::problem::{Problem, assert_same_minimum};
use proxfit::{Grouping, MixedNorm, Model, Options, Penalty, Solver};

fn with_defaults(problem: Problem, penalty: Penalty) -> Problem {
    Problem { options: Options::new().with_penalty(penalty), ..problem }
}

fn steps(model: &Model) -> usize {
    model.path().map(|fit| fit.iterations()).sum()
}

/// Each column is its own part plus `strength` times a factor that all share.
fn sharing_a_factor(mut problem: Problem, strength: f64) -> Problem {
    for (at, row) in problem.x.iter_mut().enumerate() {
        row.iter_mut().for_each(|x| *x += strength * ((at * at) as f64).sin());
    }
    problem
}

/// Plain sweeps need several steps at each lambda here, each with hundreds of sweeps.
#[test]
fn columns_that_share_a_factor_take_about_one_step_at_each_lambda() {
    for (classes, penalty, intercept) in
        [(4, Penalty::LASSO, true), (3, Penalty::EXCLUSIVE, true), (2, Penalty::LASSO, false)]
    {
        let problem = with_defaults(sharing_a_factor(mixture(200, 400, classes), 8.0), penalty);
        let model = problem.with(|options| options.with_intercept(intercept)).solve();
        assert!(
            2 * steps(&model) <= 3 * model.path().len(),
            "{} steps with {penalty}",
            steps(&model)
        );
        let last = model.path().next_back().unwrap();
        assert!((problem.objective(last) - last.objective()).abs() < 1e-12);
    }
}

/// Dense with few classes, with two, and with so many that they are sampled; then sparse.
#[test]
fn a_hessian_in_single_precision_reaches_a_tight_tolerance_alike_on_any_threads() {
    for problem in
        [mixture(1100, 110, 9), mixture(1500, 50, 2), mixture(1300, 21, 40), text(900, 400, 11)]
    {
        let weights: Vec<f64> = (0..problem.x.len()).map(|row| 1.0 + (row % 3) as f64).collect();
        for penalty in [Penalty::RIDGE, Penalty::GROUP] {
            let problem = problem.weighted(&weights).penalised(penalty).at(3e-3);
            let problem = problem.with(|options| options.with_tol(1e-9).with_threads(1));
            let model = problem.solve();
            assert!(steps(&model) <= 25, "{} steps with {penalty}", steps(&model));
            assert_eq!(problem.with(|options| options.with_threads(3)).fit(), model);
        }
    }
}

fn of_unequal_scales(mut problem: Problem) -> Problem {
    for row in &mut problem.x {
        row.iter_mut()
            .zip([1e3, 1.0, 0.01, 30.0].iter().cycle())
            .for_each(|(x, scale)| *x *= scale);
    }
    problem
}

fn unnamed_norms() -> [Penalty; 4] {
    let norm = |p, q, by| MixedNorm::new(p, q, by).unwrap();
    [
        Penalty::unpowered(norm(1.0, 2.0, Grouping::Class)),
        Penalty::mixed(norm(1.5, 2.0, Grouping::Class)),
        Penalty::mixed(norm(f64::INFINITY, 1.0, Grouping::Feature)),
        Penalty::mixed(norm(3.0, 1.5, Grouping::Feature)),
    ]
}

/// FISTA alone needs tens of thousands of steps at each lambda here.
#[test]
fn any_mixed_norm_is_quick_on_correlated_columns_of_unequal_scales() {
    for penalty in unnamed_norms() {
        let problem =
            with_defaults(of_unequal_scales(sharing_a_factor(mixture(90, 8, 3), 5.0)), penalty);
        let model = problem.solve();
        assert!(steps(&model) <= 20 * model.path().len(), "{} steps with {penalty}", steps(&model));
    }
}

#[test]
fn splitting_and_fista_reach_the_same_minimum() {
    for penalty in unnamed_norms() {
        let problem = sharing_a_factor(mixture(60, 4, 3), 2.0).penalised(penalty).at(2e-3);
        let problem = problem.with(|options| {
            options.with_tol(1e-8).with_alpha(0.9).with_penalty_factors([1.0, 0.0, 2.0, 1.0])
        });
        let (split, plain) =
            (problem.solve(), problem.with(|options| options.with_solver(Solver::Fista)).solve());
        assert!(5 * steps(&split) < steps(&plain), "{penalty}");
        assert_same_minimum(split.default_point(), plain.default_point(), "splitting");
    }
}

#[test]
fn whole_classes_are_chosen_beside_a_column_of_timestamps() {
    let mut problem = with_defaults(mixture(150, 4, 3), Penalty::GROUP_CLASS);
    for (at, row) in problem.x.iter_mut().enumerate() {
        row.push(1.7e12 + 3e10 * ((at * at) as f64).sin());
    }
    assert!(steps(&problem.solve()) < 200);
}

#[test]
fn a_change_of_solver_keeps_the_count_the_limit_and_the_trace() {
    let problem = of_unequal_scales(mixture(90, 8, 3)).penalised(unnamed_norms()[1]).at(1e-3);
    let traced =
        |most: usize| problem.with(|options| options.with_trace(true).with_max_iter(most)).fit();
    let whole = traced(1000);
    let trace = whole.default_point().trace();
    assert!(whole.default_point().has_converged() && trace.len() == steps(&whole) + 1);
    for most in 1..steps(&whole) - 3 {
        let short = traced(most);
        assert_eq!((steps(&short), short.default_point().trace()[0]), (most, trace[0]));
    }
}
