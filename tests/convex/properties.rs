//! What holds for every problem, with any penalty and options.

use crate::generate::{Case, choose, choose_features, choose_rows};
use crate::problem::{Problem, assert_same_minimum, compress, transpose, weights_of};
use crate::support::allowed::{SOLVED_OBJECTIVE, SOLVED_WEIGHT};
use crate::support::generate::{below, permutation, pick};
use crate::support::{check, plain};
use proxfit::{Matrix, Penalty, Solver};

#[test]
fn fits_converge_and_report_their_true_objective() {
    check(500, |case: Case| {
        let problem = case.at_its_lambda();
        let model = problem.solve();
        let point = model.default_point();
        SOLVED_OBJECTIVE.close(point.objective(), problem.objective(point), "objective");
        assert!((0.0..=1e-9 * point.objective()).contains(&point.gap().unwrap()));
    });
}

/// Also with unpenalised features, where there may be no minimum, and for fits cut short.
#[test]
fn the_gap_never_understates() {
    check(300, |case: Case| {
        let (g, mut problem) = (&mut case.seed.generator(), case.at_its_lambda());
        if below(g, 3) == 0 {
            let factors: Vec<f64> =
                (0..problem.features()).map(|_| pick(g, &[0.0, 1.0, 2.0])).collect();
            problem = problem.with(|options| options.with_penalty_factors(factors));
        }
        let tight = problem.fit();
        let best = tight.default_point().objective();
        SOLVED_OBJECTIVE.equal(
            best,
            problem.objective(tight.default_point()),
            tight.null_loss().max(1.0),
            "objective",
        );
        for solver in [Solver::Auto, Solver::Fista, Solver::ForwardBackward] {
            let (most, tol) = (pick(g, &[1, 2, 5, 50]), pick(g, &[0.5, 1e-2, 1e-4, 1e-14]));
            let model =
                problem.with(|o| o.with_solver(solver).with_max_iter(most).with_tol(tol)).fit();
            let (objective, gap) =
                (model.default_point().objective(), model.default_point().gap().unwrap());
            assert!(
                gap >= 0.0 && gap >= objective - best,
                "{solver}: {gap:e} < {objective} - {best}"
            );
        }
    });
}

#[test]
fn all_solvers_agree() {
    check(100, |case: Case| {
        let problem = case.at_its_lambda();
        let tuned = problem.solve();
        for (solver, tol) in [(Solver::Fista, 1e-7), (Solver::ForwardBackward, 1e-3)] {
            let plain = problem
                .with(|o| o.with_solver(solver).with_tol(tol).with_max_iter(10_000_000))
                .solve();
            assert_same_minimum(tuned.default_point(), plain.default_point(), solver.name());
        }
    });
}

#[test]
fn a_warm_path_agrees_with_a_cold_fit() {
    check(100, |case: Case| {
        let ratio = (0.5 * case.depth).powf(case.problem.options.penalty().power());
        let path = case
            .problem
            .with(|options| options.with_n_lambda(15).with_lambda_min_ratio(ratio))
            .solve();
        let cold = case.problem.at(path.default_point().lambda()).solve();
        assert_same_minimum(path.default_point(), cold.default_point(), "warm");
    });
}

#[test]
fn every_layout_gives_the_same_bits() {
    check(200, |case: Case| {
        let problem = case.at_its_lambda();
        let (rows, features, by_column) =
            (problem.x.len(), problem.features(), transpose(&problem.x));
        let (csr, csc, values) = (compress(&problem.x), compress(&by_column), by_column.concat());
        let expected = problem.fit().to_bytes().unwrap();
        for x in [
            Matrix::column_major(rows, features, &values),
            Matrix::csr(rows, features, &csr.0[..], &csr.1[..], &csr.2),
            Matrix::csc(rows, features, &csc.0[..], &csc.1[..], &csc.2),
        ] {
            assert!(problem.fit_on(x.unwrap()).unwrap().to_bytes().unwrap() == expected);
        }
    });
}

#[test]
fn a_weight_of_two_is_a_repeated_row() {
    check(200, |case: Case| {
        let (problem, rows) = (case.at_its_lambda(), case.problem.x.len());
        let (row, mut weights) = (
            below(&mut case.seed.generator(), rows),
            problem.weights.clone().unwrap_or(vec![1.0; rows]),
        );
        weights[row] *= 2.0;
        let repeated = choose_rows(&problem, &(0..rows).chain([row]).collect::<Vec<_>>());
        assert_same_minimum(
            problem.weighted(&weights).solve().default_point(),
            repeated.solve().default_point(),
            "repeat",
        );
    });
}

/// Class `k` of the result is class `order[k]` of the problem.
fn choose_classes(problem: &Problem, order: &[usize]) -> Problem {
    let place =
        |&label: &u32| order.iter().position(|&class| class == label as usize).unwrap() as u32;
    let offsets = problem
        .offsets
        .as_ref()
        .map(|rows| rows.iter().map(|row| choose_columns(row, order)).collect());
    Problem { labels: problem.labels.iter().map(place).collect(), offsets, ..problem.clone() }
}

/// With two classes the one column changes its sign.
fn choose_columns(row: &[f64], order: &[usize]) -> Vec<f64> {
    match order {
        [0, 1] => row.to_vec(),
        [1, 0] => vec![-row[0]],
        _ => choose(row, order),
    }
}

#[test]
fn permuting_rows_features_and_classes_permutes_the_answer() {
    check(200, |case: Case| {
        let (g, problem) = (&mut case.seed.generator(), case.at_its_lambda());
        let [rows, features, classes] =
            [problem.x.len(), problem.features(), problem.classes()].map(|n| permutation(g, n));
        let permuted =
            choose_classes(&choose_features(&choose_rows(&problem, &rows), &features), &classes);
        let (model, other) = (problem.solve(), permuted.solve());
        let (a, b) = (model.default_point(), other.default_point());
        assert_same_minimum(a, b, "permuted");

        // Only a ridge term makes the minimiser unique: ½μ‖w − w*‖² is at most the gap.
        let options = &problem.options;
        let ridge = a.lambda()
            * if options.penalty() == Penalty::RIDGE { 1.0 } else { 1.0 - options.alpha() };
        if ridge > 0.0 && !options.standardize() && options.penalty_factors().is_none() {
            let by_feature =
                plain::groups(&weights_of(a), problem.columns(), proxfit::Grouping::Feature);
            let moved: Vec<f64> =
                features.iter().flat_map(|&t| choose_columns(&by_feature[t], &classes)).collect();
            let distance = plain::lp(&plain::zip(&moved, &weights_of(b), |a, b| a - b), 2.0);
            let radius = |gap: Option<f64>| (2.0 * gap.unwrap() / ridge).sqrt();
            SOLVED_WEIGHT.at_most(
                distance,
                radius(a.gap()) + radius(b.gap()),
                plain::lp(&moved, 2.0),
                "weights",
            );
        }
    });
}
