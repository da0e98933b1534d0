//! The worst-case hinge loss is attained, is never exceeded, and differs from the paper's theorem.

use crate::problem::Problem;
use crate::support::allowed::GUARANTEE;
use crate::support::generate::{AnyNorm, Seed, below, decades, normal};
use crate::support::plain::{self, map, zip};
use crate::support::{check, refused};
use crate::{CASES, numbers, reference};
use proxfit::guarantee::{NoiseSet, RobustLoss};
use proxfit::{ErrorKind, MixedNorm, Penalty};

/// One noise matrix for each example.
type Perturbation = Vec<Vec<f64>>;

fn hinge_under(problem: &Problem, noise: &Perturbation) -> f64 {
    let cells =
        (0..problem.rows()).flat_map(|row| (0..problem.columns()).map(move |column| (row, column)));
    let hinges = cells.map(|(row, column)| {
        1.0 - problem.sign(row, column) * problem.score(row, column, &noise[row]).0
    });
    hinges.map(|hinge| hinge.max(0.0)).sum::<f64>() / problem.rows() as f64
}

fn cost(problem: &Problem, norm: MixedNorm, set: NoiseSet, noise: &Perturbation) -> f64 {
    let dual = |matrix: &Vec<f64>| plain::dual_norm(norm, matrix, problem.columns());
    if set == NoiseSet::Paper {
        return noise.iter().map(dual).sum();
    }
    dual(&noise.iter().fold(vec![0.0; problem.weights.len()], |sum, matrix| {
        zip(&sum, matrix, |a, b| a + b.abs())
    }))
}

fn worst_noise(problem: &Problem, robust: &RobustLoss) -> Perturbation {
    let mut noise = vec![vec![0.0; problem.weights.len()]; problem.rows()];
    for (row, feature, column, amount) in robust.perturbation() {
        assert_ne!(amount, 0.0);
        noise[row][feature * problem.columns() + column] = amount;
    }
    noise
}

/// Tries every way to give each column's noise to one example or to none.
fn brute_force(problem: &Problem, norm: MixedNorm, budget: f64, set: NoiseSet) -> f64 {
    let (choices, columns) = (problem.rows() + 1, problem.columns());
    let loss_of = |code: usize| {
        let victim =
            |at: usize| (code / choices.pow((at % columns) as u32) % choices).checked_sub(1);
        let attacked: Vec<f64> = problem
            .weights
            .iter()
            .enumerate()
            .map(|(at, &w)| victim(at).map_or(0.0, |_| w))
            .collect();
        let mut direction = attacked.clone();
        norm.dual_maximiser(&attacked, columns, &mut direction).unwrap();
        let mut noise = vec![vec![0.0; attacked.len()]; problem.rows()];
        for (at, row) in (0..attacked.len()).filter_map(|at| Some((at, victim(at)?))) {
            noise[row][at] = -problem.sign(row, at % columns) * direction[at];
        }
        let size = cost(problem, norm, set, &noise).max(1.0);
        hinge_under(
            problem,
            &noise.iter().map(|matrix| map(matrix, |x| x * budget / size)).collect(),
        )
    };
    (0..choices.pow(columns as u32)).map(loss_of).fold(0.0, f64::max)
}

#[test]
fn the_worst_case_is_attained_and_never_exceeded() {
    check(CASES / 4, |(problem, AnyNorm(norm), seed): (Problem, _, Seed)| {
        let g = &mut seed.generator();
        let length = plain::norm(norm, &problem.weights, problem.columns());
        let budget = decades(g, -2.0, 1.5) / if length > 0.0 { length } else { 1.0 };
        let nominal = hinge_under(&problem, &vec![Vec::new(); problem.rows()]);
        for set in [NoiseSet::Repaired, NoiseSet::Paper] {
            let robust =
                problem.classifier().robust_loss(&problem.data(), norm, budget, set).unwrap();
            let (value, scale) = (robust.value(), 1.0 + robust.regularised());
            assert!(robust.is_exact());
            GUARANTEE.equal(robust.nominal(), nominal, scale, "nominal");
            let regularised = nominal + budget * length / problem.rows() as f64;
            GUARANTEE.equal(robust.regularised(), regularised, scale, "regularised");
            GUARANTEE.at_most(value, regularised, scale, "the inequality");

            let noise = worst_noise(&problem, &robust);
            GUARANTEE.at_most(cost(&problem, norm, set, &noise), budget, budget, "feasibility");
            GUARANTEE.equal(hinge_under(&problem, &noise), value, scale, "attainment");
            GUARANTEE.equal(brute_force(&problem, norm, budget, set), value, scale, "brute force");
            for wobble in [1e-3, 0.1, 10.0] {
                let mut other = noise.clone();
                other
                    .iter_mut()
                    .flatten()
                    .for_each(|x| *x += wobble * budget * normal(g) * below(g, 2) as f64);
                let size = cost(&problem, norm, set, &other).max(budget);
                other.iter_mut().flatten().for_each(|x| *x *= budget / size);
                GUARANTEE.at_most(hinge_under(&problem, &other), value, scale, "other noise");
            }
        }
    });
}

#[test]
fn equality_holds_under_each_noise_sets_condition() {
    check(CASES, |(problem, AnyNorm(norm)): (Problem, _)| {
        let weak = |row: usize, column: usize| {
            problem.sign(row, column) * problem.score(row, column, &[]).0 <= 1.0
        };
        let (mut rows, mut columns) = (0..problem.rows(), 0..problem.columns());
        let one_for_all = rows.any(|row| (0..problem.columns()).all(|column| weak(row, column)));
        let one_for_each = columns.all(|column| (0..problem.rows()).any(|row| weak(row, column)));
        for (set, holds) in [(NoiseSet::Paper, one_for_all), (NoiseSet::Repaired, one_for_each)] {
            let robust = problem.classifier().robust_loss(&problem.data(), norm, 1.0, set).unwrap();
            assert!(!holds || robust.value() == robust.regularised(), "{set:?}: {robust:?}");
        }
    });
}

/// Each class has a misclassified example, as Theorem 1 asks, but no example is weak for both.
#[test]
fn theorem_1_fails_at_fixed_weights() {
    let problem = Problem::new(&[2.0, 2.0], &[0, 1], &[1.0, 1.0], &[]);
    let short =
        [Penalty::EXCLUSIVE, Penalty::RIDGE, Penalty::GROUP].map(|penalty| (penalty, 2f64.sqrt()));
    let long = [Penalty::LASSO, Penalty::EXCLUSIVE_FEATURE, Penalty::GROUP_CLASS]
        .map(|penalty| (penalty, 2.0));
    for (penalty, length) in [short, long].concat() {
        let robust = |set| {
            problem
                .classifier()
                .robust_loss(&problem.data(), penalty.norm().unwrap(), 1.0, set)
                .unwrap()
        };
        let paper = robust(NoiseSet::Paper);
        assert_eq!((2.0 * paper.nominal(), 2.0 * paper.value()), (6.0, 7.0), "{penalty}");
        GUARANTEE.close(2.0 * paper.regularised(), 6.0 + length, penalty);
        GUARANTEE.close(2.0 * robust(NoiseSet::Repaired).value(), 6.0 + length, penalty);
    }
}

/// Some weights have a worst-case loss below a dual bound on every regularised loss.
#[test]
fn theorem_1_fails_for_the_minima() {
    let stored = |name: &str| numbers(&reference()["minima"][name]);
    let labels: Vec<u32> = stored("labels").iter().map(|&label| label as u32).collect();
    let problem = Problem::new(&stored("x"), &labels, &stored("robust_minimiser"), &[]);
    let norm = Penalty::EXCLUSIVE.norm().unwrap();
    let robust =
        problem.classifier().robust_loss(&problem.data(), norm, 1.0, NoiseSet::Paper).unwrap();
    assert_eq!(format!("{:.6}", 8.0 * robust.value()), "10.154943");

    // For a in [0, 1] with ‖X'(a y)‖* ≤ 1, the hinges plus the norm are at least Σa.
    let a = map(&stored("regularised_dual"), |a| a.clamp(0.0, 1.0));
    let pull = |at: usize| {
        (0..8)
            .map(|row| {
                problem.x[2 * row + at / 3] * problem.sign(row, at % 3) * a[3 * row + at % 3]
            })
            .sum()
    };
    let excess = plain::dual_norm(norm, &(0..6).map(pull).collect::<Vec<f64>>(), 3).max(1.0);
    assert_eq!(format!("{:.6}", a.iter().sum::<f64>() / excess), "10.321622");
}

#[test]
fn with_many_classes_the_papers_set_gets_the_upper_bound() {
    let norm = Penalty::EXCLUSIVE.norm().unwrap();
    for (columns, empty, exact) in [(10, 0, true), (11, 0, false), (40, 30, true)] {
        // Every score is 2, so each example has slack 1 in its own class and none in the others.
        let weights: Vec<f64> = (0..columns).map(|column| f64::from(column >= empty)).collect();
        let problem = Problem::new(&[2.0, 2.0], &[columns - 1, columns - 2], &weights, &[]);
        let robust =
            |set| problem.classifier().robust_loss(&problem.data(), norm, 2.0, set).unwrap();
        let (paper, repaired) = (robust(NoiseSet::Paper), robust(NoiseSet::Repaired));
        assert_eq!((paper.is_exact(), paper.perturbation().count() > 0), (exact, exact));
        GUARANTEE.close(
            paper.value(),
            paper.nominal() + if exact { 3.0 } else { 11f64.sqrt() },
            "the paper's set",
        );
        assert!(repaired.is_exact() && repaired.value() == repaired.regularised());
    }
}

#[test]
fn bad_input_is_refused() {
    let problem = Problem::new(&[0.0, 0.0], &[0], &[1e308, 1e308], &[]);
    let robust = |data, budget| {
        problem.classifier().robust_loss(
            &data,
            Penalty::LASSO.norm().unwrap(),
            budget,
            NoiseSet::Paper,
        )
    };
    refused(robust(problem.data(), -1.0), ErrorKind::InvalidOption, "budget is -1");
    refused(robust(problem.data(), 1.0), ErrorKind::InvalidInput, "overflows");
    refused(
        robust(problem.data().with_weights(&[1.0]).unwrap(), 1.0),
        ErrorKind::Unsupported,
        "example weights",
    );
}
