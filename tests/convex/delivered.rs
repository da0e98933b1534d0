//! The coefficients that the caller gets: their objective, and which of several minimisers they are.

use crate::generate::mixture;
use crate::problem::{NAMED, Problem, assert_same_minimum, weights_of};
use crate::support::allowed::{SOLVED_OBJECTIVE, SOLVED_WEIGHT};
use crate::support::plain;
use proxfit::{Loss, Options, Penalty};

#[test]
fn a_column_that_is_constant_but_for_rounding_gets_no_weight() {
    let columns = [
        [1.0, 1.0, 1.0f64.next_down()],
        [0.3, 0.3, 0.1 + 0.2],
        [-7e20, -7e20, -7.000000000000001e20],
    ];
    for (x, loss) in columns.into_iter().flat_map(|x| [(x, Loss::LOG), (x, Loss::HINGE)]) {
        for options in [
            Options::new(),
            Options::new().with_standardize(true),
            Options::new().with_lambdas([0.0]),
        ] {
            let problem = Problem {
                options: options.with_loss(loss),
                ..Problem::one_feature(&x, &[0, 0, 1])
            };
            let model = problem.solve();
            assert_eq!((model.path().len(), model.default_point().nonzeros()), (1, 0), "{x:?}");
        }
    }
}

#[test]
fn a_column_that_varies_in_its_twelfth_digit_is_used() {
    let near = Problem::ramp().with(|options| options.with_tol(1e-4)).at(0.1);
    let far = Problem { x: near.x.iter().map(|x| vec![x[0] + 1e12]).collect(), ..near.clone() };
    assert_same_minimum(near.solve().default_point(), far.solve().default_point(), "far");
}

/// The intercept is near 10¹⁴ times the weight, so rounding it moves every score.
#[test]
fn the_objective_is_that_of_the_rounded_intercept() {
    const SHIFT: f64 = 70_368_744_177_664.0;
    let near = Problem::ramp().with(|options| options.with_tol(1e-4)).at(0.1);
    let far = Problem { x: near.x.iter().map(|x| vec![x[0] + SHIFT]).collect(), ..near.clone() };
    let model = far.fit();
    let (fit, weight) = (model.default_point(), weights_of(model.default_point())[0]);
    // The shift is a power of two, so this difference is exact.
    let intercept = fit.intercepts()[0] + weight * SHIFT;
    let loss = |(x, &label): (&Vec<f64>, &u32)| {
        Loss::LOG.value(&[weight * x[0] + intercept], label as usize).unwrap()
    };
    let objective = near.x.iter().zip(&near.labels).map(loss).sum::<f64>() / 4.0 + 0.1 * weight;
    SOLVED_OBJECTIVE.close(fit.objective(), objective, "objective");
    assert!(
        fit.gap().unwrap()
            >= objective - near.with(|o| o.with_tol(1e-11)).solve().default_point().objective()
    );
}

#[test]
fn with_an_even_number_of_classes_l1_rows_have_a_median_of_zero() {
    for (penalty, classes) in
        [(Penalty::LASSO, 4), (Penalty::LASSO, 6), (Penalty::EXCLUSIVE_FEATURE, 4)]
    {
        let problem = mixture(90, 5, classes).penalised(penalty).at(0.002);
        let model = problem.solve();
        let weights = weights_of(model.default_point());
        SOLVED_OBJECTIVE.close(
            model.default_point().objective(),
            problem.objective(model.default_point()),
            penalty,
        );
        assert!(weights.chunks(classes).any(|row| !row.contains(&0.0)), "{penalty}");
        for mut row in weights.chunks(classes).map(<[f64]>::to_vec) {
            row.sort_by(f64::total_cmp);
            SOLVED_WEIGHT.equal(
                row[classes / 2],
                -row[classes / 2 - 1],
                plain::lp(&row, 1.0),
                penalty,
            );
        }
    }
}

/// One informative feature beside four of noise.
fn small_signal() -> Problem {
    let mut problem = mixture(200, 5, 2).with(|_| Options::new());
    let (noise, labels) = (problem.x.clone(), problem.labels.clone());
    for (row, x) in problem.x.iter_mut().enumerate() {
        x.copy_from_slice(&noise[row / 2 * 2 + row / 2 % 2]);
        x[0] = noise[row][0] + 3.0 * f64::from(labels[row]);
        x[1] += 0.1 * noise[row][1];
    }
    problem
}

#[test]
fn a_default_path_reaches_the_signal_whatever_its_scale_or_factor() {
    let plain = small_signal();
    let changed = |change: &dyn Fn(usize, &mut Vec<f64>)| {
        let mut problem = plain.clone();
        problem.x.iter_mut().enumerate().for_each(|(row, x)| change(row, x));
        problem
    };
    let scaled = |signal: f64, noise: f64| {
        changed(&|_, x| {
            x.iter_mut().enumerate().for_each(|(t, x)| *x *= if t == 0 { signal } else { noise })
        })
    };
    let problems = [
        scaled(0.01, 1e4),
        scaled(1e-6, 1e9),
        plain.with(|o| o.with_penalty_factors([1.0, 1e-6, 1.0, 1.0, 1.0]).with_standardize(true)),
        plain.with(|o| o.with_penalty_factors([1e7, 1.0, 1.0, 1.0, 1.0])),
        changed(&|row, x| x[0] = if row == 1 { 1e12 } else { x[0] }),
    ];
    let penalties = NAMED.into_iter().chain(Penalty::lq(0.5));
    for (penalty, loss) in
        penalties.map(|p| (p, Loss::LOG)).chain([(Penalty::EXCLUSIVE, Loss::HINGE)])
    {
        let last_loss = |problem: &Problem| {
            problem.with(|o| o.with_penalty(penalty).with_loss(loss)).fit().default_point().loss()
        };
        // Past the outlier, Lq's steps keep a weight at zero and the hinge solver stalls.
        let count = problems.len() - usize::from(!penalty.is_convex() || loss == Loss::HINGE);
        for (at, problem) in problems[..count].iter().enumerate() {
            assert!(
                last_loss(problem) < 1.1 * last_loss(&plain),
                "{penalty}, {}, problem {at}",
                loss.kind()
            );
        }
    }
}

#[test]
fn a_ridge_term_does_not_keep_a_small_feature_out() {
    let plain = small_signal().with(|o| o.with_penalty(Penalty::LASSO).with_alpha(0.5));
    let held_back = plain.with(|o| o.with_penalty_factors([1e6, 1.0, 1.0, 1.0, 1.0]));
    let last_loss = |problem: &Problem| problem.solve().default_point().loss();
    assert!(last_loss(&held_back) < 1.1 * last_loss(&plain));
}

#[test]
fn a_default_path_does_not_reach_for_rounding_error() {
    let mut problem = small_signal().penalised(Penalty::LASSO);
    let residue = |row: usize| 0.5 * f64::EPSILON * (row * row % 7) as f64;
    problem.x.iter_mut().enumerate().for_each(|(row, x)| x.push(residue(row)));
    let model = problem.solve();
    assert_eq!((model.path().len(), weights_of(model.default_point())[5]), (100, 0.0));
}

#[test]
fn features_of_like_sizes_keep_the_usual_path() {
    for (penalty, count, ratio) in [(Penalty::LASSO, 100, 1e-5), (Penalty::RIDGE, 20, 1e-8)] {
        let model = small_signal().penalised(penalty).solve();
        assert_eq!(model.path().len(), count);
        SOLVED_OBJECTIVE.close(
            model.default_point().lambda() / model.point(0).unwrap().lambda(),
            ratio,
            penalty,
        );
    }
}
