//! Data that is badly scaled, degenerate, or large enough to reach the solver's sampled paths.

use crate::generate::{mixture, text};
use crate::problem::{NAMED, Problem, assert_same_minimum, weights_of};
use crate::support::allowed::SOLVED_OBJECTIVE;
use proxfit::{Loss, Options, Penalty, Solver};

/// The problem at a hundredth of its first lambda, or of its root for a squared penalty.
fn well_inside(penalty: Penalty, problem: &Problem) -> (Problem, f64) {
    let problem = problem.penalised(penalty).with(|options| options.with_tol(1e-9));
    let lambda = problem.first_lambda() * 0.01f64.powf(penalty.power());
    (problem, lambda)
}

#[test]
fn scaling_the_data_scales_lambda() {
    for penalty in NAMED {
        let (problem, lambda) = well_inside(penalty, &mixture(30, 6, 3));
        let reference = problem.at(lambda).solve();
        for scale in [1e-140, 1e-30, 1e30, 1e140] {
            let scaled = problem.scaled(scale).at(lambda * scale.powf(penalty.power()));
            let model = scaled.solve();
            assert_same_minimum(model.default_point(), reference.default_point(), "scaled");
            SOLVED_OBJECTIVE.close(
                scaled.objective(model.default_point()),
                model.default_point().objective(),
                penalty,
            );
        }
    }
}

#[test]
fn values_up_to_the_limit_are_fitted_and_larger_ones_refused() {
    let with = |low: f64, high: f64| {
        let x = [[1.0, 3.0], [2.0, high], [3.0, 5.0], [1.0, low], [0.5, 1.0]];
        Problem::new(x.map(Vec::from).into(), &[0, 1, 0, 1, 0]).with(|o| o.with_standardize(true))
    };
    for penalty in NAMED {
        let solve = |size: f64| with(-size, 0.5 * size).penalised(penalty).at(0.01).solve();
        assert_same_minimum(solve(1e307).default_point(), solve(1e100).default_point(), "huge");
    }
    assert_eq!(
        with(-f64::MAX, 2.0).try_fit().unwrap_err().message(),
        "column 1 of x (counting from 0) has a value of size 1.7976931348623157e308, \
         and the limit is 1e307; rescale it"
    );
}

#[test]
fn columns_of_very_different_scales_converge() {
    let mut problem = mixture(40, 5, 3);
    for row in &mut problem.x {
        row.iter_mut().zip([1e-6, 1e-3, 1.0, 1e2, 1e4]).for_each(|(x, scale)| *x *= scale);
    }
    for penalty in NAMED {
        problem.penalised(penalty).with(|options| options.with_tol(1e-6)).at(0.01).solve();
    }
}

#[test]
fn columns_far_from_zero_only_move_the_intercept() {
    let mut near = mixture(30, 4, 3);
    // On this grid the shift is exact.
    near.x.iter_mut().flatten().for_each(|x| *x = (*x * 1024.0).round() / 1024.0);
    let mut far = near.clone();
    far.x.iter_mut().flatten().for_each(|x| *x += 1e9);
    for penalty in NAMED {
        let (near, lambda) = well_inside(penalty, &near);
        let far = Problem { options: near.options.clone(), ..far.clone() };
        assert_same_minimum(
            near.at(lambda).solve().default_point(),
            far.at(lambda).solve().default_point(),
            "shifted",
        );
    }
}

#[test]
fn constant_zero_and_duplicate_columns_are_harmless() {
    let plain = mixture(30, 4, 3);
    let mut padded = plain.clone();
    padded.x.iter_mut().for_each(|row| row.extend([0.0, 7.0, row[0]]));
    for penalty in NAMED {
        let (problem, lambda) = well_inside(penalty, &padded);
        let model = problem.at(lambda).solve();
        assert_eq!(weights_of(model.default_point())[12..18], [0.0; 6], "{penalty}");
        // Under these penalties it costs the same to split a weight between two copies.
        if [Penalty::LASSO, Penalty::GROUP, Penalty::EXCLUSIVE].contains(&penalty) {
            let alone = plain.penalised(penalty).at(lambda).solve();
            assert_same_minimum(model.default_point(), alone.default_point(), "duplicate");
        }
    }
}

#[test]
fn of_two_equal_columns_the_cheaper_group_takes_all() {
    let problem = Problem::new([13.0, -8.6, -6.4].map(|x| vec![x, x]).to_vec(), &[0, 1, 2]);
    let problem = problem.with(|o| {
        o.with_penalty(Penalty::GROUP).with_intercept(false).with_penalty_factors([0.42, 0.29])
    });
    assert_eq!(weights_of(problem.at(0.85).solve().default_point())[..3], [0.0; 3]);
}

#[test]
fn unpenalised_dummies_may_add_up_to_the_intercept() {
    for (penalty, classes) in NAMED.into_iter().flat_map(|penalty| [(penalty, 2), (penalty, 3)]) {
        let mut problem = mixture(70, 3, classes)
            .with(|o| o.with_penalty(penalty).with_penalty_factors([1.0, 1.0, 1.0, 0.0, 0.0, 0.0]));
        for (at, row) in problem.x.iter_mut().enumerate() {
            row.extend(
                [0..2, 2..5, 5..7].map(|level| f64::from(u8::from(level.contains(&(at % 7))))),
            );
        }
        let model = problem.at(0.02).solve();
        assert!(
            weights_of(model.default_point()).iter().all(|weight| weight.abs() < 10.0),
            "{penalty}"
        );
    }
}

#[test]
fn data_with_no_signal_gives_the_intercepts() {
    let problem = Problem::one_feature(&[1.0, 1.0, 1.0, 2.0, 2.0, 2.0], &[0, 1, 2, 0, 1, 2]);
    for penalty in NAMED {
        let model = problem.penalised(penalty).solve();
        assert_eq!((model.path().len(), model.default_point().nonzeros()), (1, 0), "{penalty}");
        SOLVED_OBJECTIVE.close(model.default_point().objective(), 3f64.ln(), penalty);
    }
}

#[test]
fn default_paths_converge_on_tall_and_wide_data() {
    let margin = Loss::log(1.0, 2.0).unwrap();
    for problem in [
        mixture(600, 12, 5),
        mixture(20, 300, 3),
        text(800, 500, 12),
        text(4500, 300, 2),
        text(4500, 200, 6),
    ] {
        for (penalty, loss) in NAMED.into_iter().zip([Loss::LOG, margin].repeat(3)) {
            let problem = problem
                .penalised(penalty)
                .with(|o| o.with_loss(loss).with_tol(1e-4).with_n_lambda(20));
            let model = problem.solve();
            let last = model.default_point();
            SOLVED_OBJECTIVE.close(problem.objective(last), last.objective(), penalty);
        }
    }
}

/// Screening skips most features here, and the reference solver skips none.
#[test]
fn screened_and_sampled_paths_agree_with_the_reference_solver() {
    for penalty in [Penalty::LASSO, Penalty::EXCLUSIVE, Penalty::GROUP] {
        let ratio = 0.1f64.powf(penalty.power());
        let problem = text(500, 400, 8).with(|o| {
            o.with_penalty(penalty).with_tol(1e-7).with_n_lambda(12).with_lambda_min_ratio(ratio)
        });
        let (tuned, plain) =
            (problem.solve(), problem.with(|o| o.with_solver(Solver::Fista)).solve());
        tuned.path().zip(plain.path()).for_each(|(a, b)| assert_same_minimum(a, b, "screened"));
    }
}

/// The powers of one feature are too nearly collinear for sweeps, and need exact steps.
#[test]
fn nearly_collinear_columns_converge_in_a_few_steps() {
    for (classes, empty_features) in [(2, 0), (3, 0), (3, 60)] {
        let t = |row: usize| (row as f64 + 0.5) / 300.0;
        // Features with one entry each make the data sparse.
        let row = |row| {
            (1..=10)
                .map(move |power| t(row).powi(power))
                .chain((0..empty_features).map(move |k| if k == row { 1e-9 } else { 0.0 }))
        };
        let label =
            |row: usize| (if row.is_multiple_of(5) { row / 5 } else { row / 43 } % classes) as u32;
        let labels: Vec<u32> = (0..300).map(label).collect();
        let problem = Problem::new((0..300).map(|i| row(i).collect()).collect(), &labels);
        for penalty in [Penalty::LASSO, Penalty::EXCLUSIVE, Penalty::EXCLUSIVE_FEATURE] {
            for alpha in [1.0, 0.999] {
                let ratio = 1e-6f64.powf(penalty.power());
                let options =
                    |o: Options| o.with_n_lambda(10).with_lambda_min_ratio(ratio).with_alpha(alpha);
                problem
                    .penalised(penalty)
                    .with(|o| options(o).with_tol(1e-6).with_max_iter(25))
                    .solve();
            }
        }
    }
}

#[test]
fn one_wild_value_does_not_spoil_the_gap() {
    let mut problem = mixture(300, 10, 3).with(|options| options.with_tol(1e-6)).at(0.01);
    problem.x[5][2] = 1e9;
    for penalty in [Penalty::LASSO, Penalty::EXCLUSIVE, Penalty::RIDGE] {
        let problem = problem.penalised(penalty);
        let model = problem.solve();
        SOLVED_OBJECTIVE.close(
            model.default_point().objective(),
            problem.objective(model.default_point()),
            penalty,
        );
    }
}

#[test]
fn a_default_path_reaches_small_features_beside_a_large_one() {
    let plain = mixture(200, 8, 2).with(|options| options.with_tol(1e-4));
    let mut problem = plain.clone();
    (0..).zip(&mut problem.x).for_each(|(i, row)| row.push(1e5 * f64::from(i % 7)));
    for penalty in NAMED {
        let loss = |problem: &Problem| problem.penalised(penalty).solve().default_point().loss();
        assert!(loss(&problem) < 1.01 * loss(&plain), "{penalty}");
    }
}
