//! Fits with unpenalised features, whose gaps need a proof that the dual point is feasible.

use crate::generate::mixture;
use crate::problem::{NAMED, Problem, assert_decimals, assert_same_minimum, weights_of};
use crate::support::generate::{Seed, below, uniform};
use proxfit::{Loss, Status};

const LOSSES: [Loss; 2] = [Loss::LOG, Loss::HINGE];

/// Overlapping classes with three penalised features, and unpenalised ones from `extra(row, label)`.
fn with_unpenalised(classes: usize, mut extra: impl FnMut(usize, u32) -> Vec<f64>) -> Problem {
    let mut problem = mixture(120, 3, classes);
    for (row, x) in problem.x.iter_mut().enumerate() {
        x.extend(extra(row, problem.labels[row]));
    }
    let factors: Vec<f64> = (0..problem.features()).map(|t| f64::from(u8::from(t < 3))).collect();
    Problem { options: proxfit::Options::new().with_penalty_factors(factors), ..problem }
}

fn indicators(level: usize, count: usize) -> Vec<f64> {
    (0..count).map(|k| f64::from(u8::from(k == level))).collect()
}

#[track_caller]
fn assert_converges(problem: &Problem) {
    for (loss, penalty) in LOSSES.into_iter().flat_map(|loss| NAMED.map(|penalty| (loss, penalty)))
    {
        problem.with(|o| o.with_loss(loss).with_penalty(penalty).with_lambdas([0.02, 0.0])).solve();
    }
}

#[test]
fn full_sets_of_indicators_converge() {
    for (classes, levels) in [(2, 3), (3, 2), (4, 7)] {
        let g = &mut Seed(3).generator();
        assert_converges(&with_unpenalised(classes, |_, _| {
            [indicators(below(g, levels), levels), indicators(below(g, 2), 2)].concat()
        }));
    }
}

/// The minimum is approached as that level's weight falls without end.
#[test]
fn a_level_that_lacks_a_class_converges() {
    for (classes, levels) in [(2, 3), (3, 2), (4, 7)] {
        for lacking in 0..2 {
            let g = &mut Seed(4).generator();
            let mut level =
                |label| if label == lacking { 1 + below(g, levels - 1) } else { below(g, levels) };
            assert_converges(&with_unpenalised(classes, |_, label| {
                indicators(level(label), levels)
            }));
        }
    }
}

/// Most classes occur in only some of the levels, so most of those weights have no finite best.
#[test]
fn many_levels_that_lack_many_classes_converge() {
    let g = &mut Seed(6).generator();
    let mut problem = mixture(1400, 3, 7);
    for (x, &label) in problem.x.iter_mut().zip(&problem.labels) {
        let levels: &[usize] =
            [&[0, 1, 2][..], &[0, 1, 2, 3], &[2, 3], &[3], &[0, 2], &[2, 3], &[0, 1, 2]]
                [label as usize];
        x.extend(indicators(levels[below(g, levels.len())], 4));
        x.push(f64::from(u8::from(label < 3 || below(g, 5) > 0)));
    }
    let options =
        proxfit::Options::new().with_penalty_factors([1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
    Problem { options: options.with_lambdas([0.1, 0.001, 0.0]), ..problem }.solve();
}

#[test]
fn proportions_and_totals_are_dependent_to_rounding() {
    for classes in [2, 3] {
        let g = &mut Seed(5).generator();
        assert_converges(&with_unpenalised(classes, |_, _| {
            let parts = [(); 4].map(|()| uniform(g, 0.0, 1.0));
            let (total, far) = (parts.iter().sum::<f64>(), 1e6 + uniform(g, 0.0, 1.0));
            [&parts.map(|part| part / total)[..], &[far, total, far + total]].concat()
        }));
    }
}

fn written_proportions(digits: usize) -> Problem {
    let g = &mut Seed(7).generator();
    with_unpenalised(2, |_, _| {
        let parts = [(); 4].map(|()| uniform(g, 0.0, 1.0));
        let written = |part: f64| format!("{:.*e}", digits - 1, part / parts.iter().sum::<f64>());
        parts.map(|part| written(part).parse().unwrap()).to_vec()
    })
}

#[test]
fn proportions_with_15_digits_are_dependent() {
    assert_converges(&written_proportions(15));
}

#[test]
fn a_fit_without_a_proof_is_still_fitted() {
    for loss in LOSSES {
        let at = |digits| {
            written_proportions(digits).with(|o| o.with_loss(loss).with_max_iter(6)).at(0.02).fit()
        };
        assert!(at(14).default_point().objective() < 1.01 * at(17).default_point().objective());
    }
}

#[test]
fn raw_powers_of_a_year_converge() {
    let year = |row: usize| 1990.0 + (row * 7 % 31) as f64;
    let problem = with_unpenalised(2, |row, _| vec![year(row), year(row).powi(2)]);
    problem.at(0.02).solve();
}

#[test]
fn an_outlier_does_not_end_the_fit_early() {
    let model = Problem::one_feature(&[1e12, 0.0, 0.0, 1.0], &[0, 1, 2, 1])
        .with(|o| o.with_tol(1e-4))
        .at(0.0)
        .fit();
    let fit = model.default_point();
    assert!(fit.objective() - fit.gap().unwrap() < 0.34896, "{fit:?}");
    assert!(fit.status() != Status::Converged || fit.objective() < 0.349, "{fit:?}");
}

#[test]
fn a_column_of_ones_is_the_callers_own_intercept() {
    let x = [2.6, 2.9, 2.3, 3.2, 3.4, 3.5, 3.6, 3.2, 2.2, 2.5, 3.2, 3.6];
    let plain = Problem::one_feature(&x, &[1, 1, 1, 0, 0, 0, 0, 0, 1, 0, 1, 1]);
    let own = Problem { x: x.map(|x| vec![1.0, x]).to_vec(), ..plain.clone() };
    for (lambda, factor) in [(0.0, 0.0), (0.0, 1.0), (0.05, 0.0), (0.05, 1.0)] {
        let expected = plain.with(|o| o.with_standardize(true)).at(lambda).solve();
        let model = own
            .with(|o| {
                o.with_standardize(true).with_intercept(false).with_penalty_factors([factor, 1.0])
            })
            .at(lambda)
            .solve();
        let (fit, expected) = (model.default_point(), expected.default_point());
        assert_same_minimum(fit, expected, "own intercept");
        assert_decimals(&weights_of(fit), &[expected.intercepts()[0], weights_of(expected)[0]], 4);
    }
}
