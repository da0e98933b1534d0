//! Each solver's effort on fixed problems, against a record.
//!
//! A solver corrects its own mistakes: with a wrong Hessian or a wrong step length it still ends at
//! the minimum, only later. And a rounding allowance is so far above the usual error that no true
//! gap shows a missing term. Both show here. After a change that is meant to move these figures,
//! run the tests with `PROXFIT_RECORD=1`, and read the difference.

mod problems;

use super::fit_monitored;
use crate::progress::Monitor;
use crate::{Grouping, Loss, MixedNorm, Options, PathPoint, Penalty, Solver};
use alloc::format;
use alloc::string::String;
use core::ops::ControlFlow;
use problems::Fixture;

/// The share by which a figure may move.
const ALLOWED: f64 = 0.02;
/// faer rounds differently on each processor, which shows in gaps below this share of the objective.
const LEAST_PORTABLE_GAP: f64 = 1e-10;

const HEADER: &str =
    "problem, options: first lambda, iterations, work, non-zeros, gaps, objectives";

/// Sums over a path. Gaps are shares of their objectives, and count from `least_gap` up.
fn figures(problem: &Fixture, options: &Options, least_gap: f64) -> [f64; 6] {
    let mut carry_on = |_: &_| ControlFlow::Continue(());
    let monitor = &mut Monitor::new(&mut carry_on);
    let model = fit_monitored(&problem.data(), &problem.with_factors(options), monitor).unwrap();
    let sum = |term: &dyn Fn(PathPoint<'_>) -> f64| model.path().map(term).sum();
    let error = |fit: PathPoint<'_>| match fit.certificate() {
        Some(local) => local.min_eigenvalue().map_or(0.0, f64::abs),
        None => (fit.gap().unwrap() / fit.objective()).max(least_gap),
    };
    [
        model.point(0).unwrap().lambda(),
        sum(&|fit| fit.iterations() as f64),
        monitor.total_work as f64,
        sum(&|fit| fit.nonzeros() as f64),
        sum(&error),
        sum(&|fit| fit.objective()),
    ]
}

/// Fits each problem with each of the named options, and compares with the file `name.txt`.
fn check(name: &str, problems: &[Fixture], options: &[(&str, Options)], least_gap: f64) {
    let cases =
        problems.iter().flat_map(|problem| options.iter().map(move |named| (problem, named)));
    let found = || {
        cases.clone().map(|(problem, (name, options))| {
            (format!("{}, {name}", problem.name), figures(problem, options, least_gap))
        })
    };
    let path = format!("{}/src/fit/tests/{name}.txt", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("PROXFIT_RECORD").is_some() {
        let line = |(name, figures): (String, [f64; 6])| {
            format!("{name}: {}\n", figures.map(|figure| format!("{figure:.3e}")).join(" "))
        };
        std::fs::write(&path, format!("{HEADER}\n{}", found().map(line).collect::<String>()))
            .unwrap();
    }
    let record = std::fs::read_to_string(path).unwrap();
    assert_eq!(record.lines().count(), 1 + problems.len() * options.len());
    for ((name, figures), line) in found().zip(record.lines().skip(1)) {
        let recorded = line.strip_prefix(&format!("{name}: ")).unwrap().split(' ');
        let is_near =
            |(old, new): (&str, f64)| (old.parse::<f64>().unwrap() - new).abs() <= ALLOWED * new;
        assert!(recorded.zip(figures).all(is_near), "{figures:?}, where the record has\n{line}");
    }
}

fn path(penalty: Penalty, count: usize, ratio: f64) -> Options {
    let ratio = libm::pow(ratio, penalty.power().max(1.0));
    Options::new().with_penalty(penalty).with_n_lambda(count).with_lambda_min_ratio(ratio)
}

fn mixed(p: f64, q: f64, by: Grouping) -> Penalty {
    Penalty::mixed(MixedNorm::new(p, q, by).unwrap())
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
        ("ridge", path(Penalty::RIDGE, 4, 0.01).with_loss(sharp())),
        ("group", path(Penalty::GROUP, 6, 0.01)),
        ("group-class", path(Penalty::GROUP_CLASS, 3, 0.03).with_alpha(0.9)),
    ];
    check("newton", &problems, &options, LEAST_PORTABLE_GAP);
}

#[test]
fn newton_on_hard_problems() {
    let options = [
        ("lasso", path(Penalty::LASSO, 3, 0.01)),
        ("exclusive", path(Penalty::EXCLUSIVE, 2, 0.001)),
    ];
    check(
        "hard",
        &[Fixture::tall(), Fixture::correlated(), Fixture::separable()],
        &options,
        LEAST_PORTABLE_GAP,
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
    ];
    check(
        "first_order",
        &[Fixture::table(2).weighted(), Fixture::table(3).with_free()],
        &options,
        0.0,
    );
}

#[test]
fn hinge() {
    let problems = [Fixture::table(2).weighted(), Fixture::table(3).with_free(), Fixture::words(3)];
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
        &options.map(|(name, options)| (name, options.with_loss(Loss::HINGE))),
        0.0,
    );
}

#[test]
fn lq() {
    let (lq, exclusive) = (Penalty::lq(0.5).unwrap(), |q| Penalty::exclusive_lq(q).unwrap());
    let options = [
        ("default", path(lq, 4, 0.02).with_check_curvature(true)),
        ("sharp", path(Penalty::lq(0.8).unwrap(), 2, 0.05).with_loss(sharp())),
        ("exclusive", path(exclusive(0.4), 3, 0.01).with_check_curvature(true)),
        ("exclusive 0.8", path(exclusive(0.8), 2, 0.05).with_solver(Solver::Search)),
        ("linear-bound", path(lq, 2, 0.03).with_solver(Solver::LinearBound)),
        ("search", path(lq, 2, 0.1).with_solver(Solver::Search)),
    ];
    check(
        "lq",
        &[Fixture::table(2).weighted(), Fixture::table(3).with_free(), Fixture::words(2)],
        &options,
        0.0,
    );
}

#[test]
fn lq_for_two_classes() {
    let lq = |q: f64, solver| path(Penalty::lq(q).unwrap(), 2, 0.05).with_solver(solver);
    let options = [
        ("smooth", lq(0.5, Solver::Smooth)),
        ("quadratic-bound", lq(0.7, Solver::QuadraticBound).with_loss(sharp())),
        ("q of 1", lq(1.0, Solver::QuadraticBound)),
        ("fista", lq(0.7, Solver::Fista).with_max_iter(200)),
        ("norm-bound", path(Penalty::lq(0.5).unwrap(), 8, 0.01).with_norm_bound(6.0)),
    ];
    check(
        "lq_two_classes",
        &[Fixture::table(2).weighted(), Fixture::separable()],
        &options,
        LEAST_PORTABLE_GAP,
    );
}

/// At a tolerance that no fit can reach, the gap is all allowance.
#[test]
fn rounding_allowances() {
    let problems = [
        Fixture::small(2),
        Fixture::small(3).weighted(),
        Fixture::small(2).weighted().with_free(),
        Fixture::small(3).with_free(),
        Fixture::indicators(2),
        Fixture::indicators(3),
    ];
    let options = [
        ("ridge", path(Penalty::RIDGE, 2, 0.1)),
        ("group-class", path(Penalty::GROUP_CLASS, 2, 0.3).with_alpha(0.5).with_intercept(false)),
        ("lasso", path(Penalty::LASSO, 2, 0.5).with_solver(Solver::Fista).with_max_iter(200)),
        (
            "exclusive",
            path(Penalty::EXCLUSIVE, 1, 0.5).with_solver(Solver::Fista).with_max_iter(200),
        ),
        ("lambda 0", Options::new().with_lambdas([0.0]).with_max_iter(12)),
        ("hinge", path(Penalty::LASSO, 2, 0.5).with_loss(Loss::HINGE).with_max_iter(3)),
    ];
    check(
        "allowances",
        &problems,
        &options.map(|(name, options)| (name, options.with_tol(1e-15))),
        0.0,
    );
}
