//! Each solver's effort on fixed problems, against a record.
//!
//! A solver corrects its own mistakes: with a wrong Hessian or a wrong step length it still ends at
//! the minimum, only later. And a rounding allowance is so far above the usual error that no true
//! gap shows a missing term. Both show here.

use super::{Fixture, mixed, monitored, record};
use crate::fit::fit_monitored;
use crate::{Grouping, Loss, Options, PathPoint, Penalty, ProximalGradient, Solver};
use alloc::format;
use core::ops::ControlFlow;

/// Sums over a path. Gaps are shares of their objectives.
fn figures(problem: &Fixture, options: &Options) -> [f64; 7] {
    let (model, work) = monitored(|monitor| {
        let model = fit_monitored(&problem.data(), &problem.with_factors(options), monitor);
        (model.unwrap(), monitor.total_work)
    });
    let sum = |term: &dyn Fn(PathPoint<'_>) -> f64| model.path().map(term).sum();
    let error = |fit: PathPoint<'_>| match fit.certificate() {
        Some(local) => local.min_eigenvalue().map_or(0.0, f64::abs),
        None => fit.gap().unwrap() / fit.objective(),
    };
    [
        model.point(0).unwrap().lambda(),
        sum(&|fit| fit.iterations() as f64),
        work as f64,
        sum(&|fit| fit.nonzeros() as f64),
        sum(&error),
        sum(&|fit| fit.objective()),
        sum(&|fit| {
            fit.weights()
                .map(|entry| entry.2)
                .chain(fit.intercepts().iter().copied())
                .map(f64::abs)
                .sum()
        }),
    ]
}

/// Fits each problem with each of the named options.
fn check(name: &str, problems: &[Fixture], options: &[(&str, Options)]) {
    let cases = problems.iter().flat_map(|problem| {
        options.iter().map(move |(name, options)| {
            (format!("{}, {name}", problem.name), figures(problem, options))
        })
    });
    let headings = [
        "first lambda",
        "iterations",
        "work",
        "non-zeros",
        "gaps or eigenvalues",
        "objectives",
        "coefficients",
    ];
    record::check(name, headings, cases);
}

fn path(penalty: Penalty, count: usize, ratio: f64) -> Options {
    let ratio = libm::pow(ratio, penalty.power().max(1.0));
    Options::new().with_penalty(penalty).with_n_lambda(count).with_lambda_min_ratio(ratio)
}

fn sharp() -> Loss {
    Loss::log(1.0, 3.0).unwrap()
}

#[test]
fn newton() {
    let problems = [
        Fixture::table(2),
        Fixture::table(3).weighted(),
        Fixture::words(2).weighted(),
        Fixture::words(4),
    ];
    let options = [
        ("lasso", path(Penalty::LASSO, 20, 0.01)),
        ("elastic net", path(Penalty::LASSO, 2, 0.003).with_alpha(0.5).with_loss(sharp())),
        ("exclusive", path(Penalty::EXCLUSIVE, 12, 0.003).with_standardize(true)),
        ("exclusive-feature", path(Penalty::EXCLUSIVE_FEATURE, 3, 0.03).with_intercept(false)),
    ];
    check("sweeps", &problems, &options);
    let options = [
        ("ridge", path(Penalty::RIDGE, 4, 0.01).with_loss(sharp())),
        ("group", path(Penalty::GROUP, 6, 0.01).with_standardize(true)),
        ("group far down", path(Penalty::GROUP_CLASS, 2, 1e-4)),
        ("group-class", path(Penalty::GROUP_CLASS, 3, 0.03).with_alpha(0.9)),
        (
            "to lambda 0",
            Options::new()
                .with_penalty(Penalty::RIDGE)
                .with_lambdas([0.1, 0.01, 0.0])
                .with_max_iter(8),
        ),
    ];
    check("conjugate_gradients", &problems, &options);
}

#[test]
fn newton_on_hard_problems() {
    let options = [
        ("lasso", path(Penalty::LASSO, 3, 0.01)),
        ("exclusive", path(Penalty::EXCLUSIVE, 2, 0.001)),
        ("loose", path(Penalty::LASSO, 6, 0.02).with_tol(1e-2)),
        ("tight", path(Penalty::LASSO, 2, 0.2).with_tol(1e-9)),
    ];
    check(
        "hard",
        &[Fixture::tall(), Fixture::correlated(), Fixture::separable().with_free()],
        &options,
    );
}

#[test]
fn first_order() {
    let options = [
        ("fista", path(Penalty::LASSO, 3, 0.1).with_solver(Solver::Fista)),
        ("forward-backward", path(Penalty::EXCLUSIVE, 2, 0.3).with_solver(Solver::ForwardBackward)),
        ("1.5 and 3", path(mixed(1.5, 3.0, Grouping::Class), 2, 0.3)),
        (
            "infinity and 1",
            path(mixed(f64::INFINITY, 1.0, Grouping::Feature), 2, 0.3).with_alpha(0.7),
        ),
        ("standardised", path(mixed(2.0, 4.0, Grouping::Feature), 2, 0.5).with_standardize(true)),
    ];
    check("first_order", &[Fixture::table(2).weighted(), Fixture::table(3).with_free()], &options);
}

#[test]
fn hinge() {
    let problems = [
        Fixture::table(2).weighted(),
        Fixture::table(3).with_free(),
        Fixture::words(3),
        Fixture::indicators(2),
    ];
    let robust = Penalty::unpowered(Penalty::EXCLUSIVE.norm().unwrap());
    let options = [
        ("lasso", path(Penalty::LASSO, 3, 0.1)),
        ("exclusive", path(Penalty::EXCLUSIVE, 3, 0.03).with_alpha(0.9)),
        ("exclusive-feature", path(Penalty::EXCLUSIVE_FEATURE, 2, 0.1)),
        ("ridge", path(Penalty::RIDGE, 2, 0.1).with_intercept(false)),
        ("group", path(Penalty::GROUP, 2, 0.2).with_alpha(0.5)),
        ("unpowered", path(robust, 2, 0.2)),
        ("infinity and 1", path(mixed(f64::INFINITY, 1.0, Grouping::Feature), 2, 0.3)),
        ("2 and 3", path(mixed(2.0, 3.0, Grouping::Feature), 2, 0.3)),
    ];
    check(
        "hinge",
        &problems,
        &options.map(|(name, options)| (name, options.with_loss(Loss::HINGE).with_max_iter(6))),
    );
}

#[test]
fn lq() {
    let (lq, exclusive) = (Penalty::lq(0.5).unwrap(), |q| Penalty::exclusive_lq(q).unwrap());
    let options = [
        ("default", path(lq, 4, 0.02)),
        ("sharp", path(Penalty::lq(0.8).unwrap(), 2, 0.05).with_loss(sharp())),
        ("small q", path(Penalty::lq(0.2).unwrap(), 3, 0.05).with_tol(1e-12)),
        ("exclusive", path(exclusive(0.4), 3, 0.01)),
        ("exclusive 0.8", path(exclusive(0.8), 2, 0.02)),
    ];
    let problems = [Fixture::table(2).weighted(), Fixture::table(3).with_free(), Fixture::words(2)];
    check("lq", &problems, &options);
    let options = [
        ("curvature", path(exclusive(0.4), 2, 0.01).with_check_curvature(true)),
        ("linear-bound", path(lq, 2, 0.03).with_solver(Solver::LinearBound)),
        ("search", path(lq, 2, 0.1).with_solver(Solver::Search)),
        ("exclusive search", path(exclusive(0.8), 2, 0.05).with_solver(Solver::Search)),
    ];
    check("lq_starts", &problems, &options);
    check("lq_open", &problems, &[("default", path(Penalty::LQ, 3, 0.02))]);
}

#[test]
fn lq_for_two_classes() {
    let lq = |q: f64, solver| path(Penalty::lq(q).unwrap(), 2, 0.05).with_solver(solver);
    let options = [
        ("smooth", lq(0.5, Solver::Smooth)),
        ("quadratic-bound", lq(0.7, Solver::QuadraticBound).with_loss(sharp())),
        ("q of 1", lq(1.0, Solver::QuadraticBound)),
        ("q of 1, tight", lq(1.0, Solver::Smooth).with_tol(1e-9).with_max_iter(20)),
        (
            "slack norm-bound",
            path(Penalty::lq(0.5).unwrap(), 3, 0.01).with_norm_bound(1e4).with_loss(sharp()),
        ),
        ("convex norm-bound", path(Penalty::lq(1.0).unwrap(), 4, 0.01).with_norm_bound(1.5)),
        ("fista", lq(0.7, Solver::Fista).with_max_iter(200)),
        ("norm-bound", path(Penalty::lq(0.5).unwrap(), 8, 0.01).with_norm_bound(6.0)),
    ];
    check("lq_two_classes", &[Fixture::table(2).weighted(), Fixture::separable()], &options);
}

#[test]
fn lq_by_conjugate_gradients() {
    let options =
        path(Penalty::lq(0.7).unwrap(), 2, 0.05).with_solver(Solver::Smooth).with_max_iter(8);
    check("lq_wide", &[Fixture::wide().with_free()], &[("smooth", options)]);
}

/// Where a fit is as close as doubles allow, its gap is all allowance. At a tolerance of 1e-11 that
/// comes from the quick bounds, and at 1e-15 from the close ones.
#[test]
fn rounding_allowances() {
    let problems = [
        Fixture::small(2),
        Fixture::small(3).weighted(),
        Fixture::small(2).weighted().with_free(),
        Fixture::small(3).with_free(),
        Fixture::lopsided(2).weighted(),
        Fixture::lopsided(3),
        Fixture::indicators(2),
    ];
    let fista = |penalty| path(penalty, 1, 0.5).with_solver(Solver::Fista).with_max_iter(60);
    let hinge = |penalty| path(penalty, 1, 0.5).with_loss(Loss::HINGE).with_max_iter(1);
    let options = [
        ("ridge", path(Penalty::RIDGE, 2, 0.1).with_max_iter(8)),
        (
            "group-class",
            path(Penalty::GROUP_CLASS, 2, 0.3)
                .with_alpha(0.5)
                .with_intercept(false)
                .with_max_iter(8),
        ),
        ("lasso", fista(Penalty::LASSO)),
        ("exclusive", fista(Penalty::EXCLUSIVE).with_alpha(0.9)),
        (
            "small lambda",
            Options::new().with_penalty(Penalty::RIDGE).with_lambdas([1e-9]).with_max_iter(20),
        ),
        ("lambda 0", Options::new().with_lambdas([0.0]).with_max_iter(8)),
        ("hinge", hinge(Penalty::LASSO)),
    ];
    for (name, tol) in [("quick_allowances", 1e-11), ("close_allowances", 1e-15)] {
        check(
            name,
            &problems,
            &options.clone().map(|(name, options)| (name, options.with_tol(tol))),
        );
    }
}

/// Writes the gradient, and returns the value.
type Function = fn(&[f64], &mut [f64]) -> f64;

#[test]
fn a_callers_own_function() {
    let functions: [(&str, Function); 5] = [
        ("bowl", |w, g| {
            g.copy_from_slice(&[w[0] - 3.0, 30.0 * (w[1] + 0.001)]);
            0.5 * g[0] * g[0] + g[1] * g[1] / 60.0
        }),
        ("cancelling", |w, g| {
            g.copy_from_slice(&[2.0 * w[0] - 2000.0 + w[1], 4.0 * w[1] + w[0] - 1000.0]);
            w[0] * w[0] - 2000.0 * w[0] + w[0] * w[1] + 2.0 * w[1] * w[1] - 1000.0 * w[1] + 1e6
        }),
        ("quartic", |w, g| {
            g.copy_from_slice(&[4.0 * w[0] * w[0] * w[0], 2.0 * w[1]]);
            w[0] * w[0] * w[0] * w[0] + w[1] * w[1]
        }),
        ("edge of the domain", |w, g| {
            g.copy_from_slice(&[1.0, w[1]]);
            if w[0] < 0.5 { f64::NAN } else { w[0] + 0.5 * w[1] * w[1] }
        }),
        ("wrong gradient", |w, g| {
            g.copy_from_slice(&[w[0] - 5.0, w[1]]);
            w[0] * w[0] + w[1] * w[1]
        }),
    ];
    let lasso = |lambda| ProximalGradient::new(Penalty::LASSO, lambda).with_max_iter(400);
    let solvers = [
        ("lasso", lasso(0.1)),
        ("no penalty", lasso(0.0).with_tol(1e-4)),
        (
            "forward-backward",
            lasso(0.5).with_unpenalised_rows(1).with_solver(Solver::ForwardBackward),
        ),
    ];
    let cases = functions.iter().flat_map(|f| solvers.map(|solver| (f, solver)));
    let cases = cases.map(|((name, function), (settings, solver))| {
        let (mut weights, mut calls) = ([1.0, -2.0], 0.0);
        let mut counted = |w: &[f64], g: &mut [f64]| {
            calls += 1.0;
            ControlFlow::Continue(function(w, g))
        };
        let end = solver.minimise(&mut weights, 1, &mut counted).unwrap();
        (
            format!("{name}, {settings}, {}", end.status()),
            [end.iterations() as f64, calls, end.objective(), end.residual()],
        )
    });
    record::check("own_function", ["iterations", "calls", "objective", "residual"], cases);
}
