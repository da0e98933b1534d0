//! Fits against values from CVXPY and glmnet, which `reference.py` writes to `reference.json`.

use crate::problem::{Problem, weights_of};
use crate::support::allowed::{AGAINST_CVXPY, AGAINST_GLMNET, SAME_MINIMUM};
use proxfit::{Loss, Penalty, Solver};
use serde_json::Value;

fn numbers(value: &Value) -> Vec<f64> {
    value.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

fn table(value: &Value) -> Vec<Vec<f64>> {
    value.as_array().unwrap().iter().map(numbers).collect()
}

/// Each problem that a peer solved, with the peer's results.
fn solved_by(peer: &str) -> Vec<(Problem, Value)> {
    let reference: Value = serde_json::from_str(include_str!("reference.json")).unwrap();
    let read = |case: &Value| {
        let data = &reference["data"][case["data"].as_str().unwrap()];
        let uses = |option: &str| case["uses"].as_array().unwrap().contains(&option.into());
        let number = |name: &str| case[name].as_f64().unwrap();
        let labels: Vec<u32> = numbers(&data["labels"]).iter().map(|&label| label as u32).collect();
        let mut problem = Problem::new(table(&data["x"]), &labels).at(number("lambda"));
        problem.weights = uses("weights").then(|| numbers(&data["weights"]));
        problem.offsets = uses("offsets").then(|| table(&data["offsets"]));
        let kind = case["penalty"].as_str().unwrap().parse().unwrap();
        problem.options = (problem.options)
            .with_penalty(Penalty::from_parts(kind, None, None, None, false).unwrap())
            .with_loss(if uses("margin") { Loss::log(1.0, 2.0).unwrap() } else { Loss::LOG })
            .with_alpha(if uses("alpha") { 0.6 } else { 1.0 })
            .with_standardize(uses("standardize"))
            .with_intercept(!uses("no-intercept"));
        if uses("factors") {
            problem.options = problem.options.with_penalty_factors(numbers(&data["factors"]));
        }
        (problem, case.clone())
    };
    let cases: Vec<_> = reference[peer].as_array().unwrap().iter().map(read).collect();
    assert!(cases.len() > 20);
    cases
}

#[test]
fn objectives_match_cvxpy() {
    for (problem, case) in solved_by("cvxpy") {
        let expected = case["objective"].as_f64().unwrap();
        for solver in [Solver::Auto, Solver::Fista] {
            let model = problem.with(|options| options.with_solver(solver).with_tol(1e-8)).solve();
            let point = model.default_point();
            AGAINST_CVXPY.close(point.objective(), expected, &case);
            SAME_MINIMUM.at_most(
                point.objective() - point.gap().unwrap(),
                expected,
                expected,
                &case,
            );
        }
    }
}

#[test]
fn lambda_max_and_weights_match_glmnet() {
    for (problem, case) in solved_by("glmnet") {
        let model = problem.solve();
        AGAINST_GLMNET.close(
            model.lambda_max().unwrap(),
            case["lambda_max"].as_f64().unwrap(),
            &case,
        );
        AGAINST_GLMNET.all_equal(
            &weights_of(model.default_point()),
            &numbers(&case["weights"]),
            1.0,
            &case,
        );
    }
}
