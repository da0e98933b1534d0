//! Each bound matches an independent computation, and refuses what it does not cover.

use crate::problem::Problem;
use crate::support::allowed::GUARANTEE;
use crate::support::refused;
use crate::{numbers, reference};
use proxfit::ErrorKind::{InvalidInput, InvalidOption, Unsupported};
use proxfit::guarantee::lq_sample_size;
use proxfit::{Dataset, Matrix};
use std::f64::consts::LN_2;

#[test]
fn bounds_match_numpy() {
    let reference = reference();
    let [delta, norm_limit, x_limit, unit, q] = ["delta", "norm_limit", "x_limit", "unit", "q"]
        .map(|name| reference[name].as_f64().unwrap());
    let mut vacuous = Vec::new();
    for stored in reference["problems"].as_array().unwrap() {
        let (list, repeats) =
            (|name: &str| numbers(&stored[name]), stored["repeats"].as_u64().unwrap() as usize);
        let labels: Vec<u32> = list("labels").iter().map(|&label| label as u32).collect();
        let problem = Problem::new(
            &list("x").repeat(repeats),
            &labels.repeat(repeats),
            &list("weights"),
            &list("intercepts"),
        );
        let (classifier, data) = (problem.classifier(), problem.data());
        let mut bounds = vec![
            ("fixed", classifier.fixed_norm_bound(&data, norm_limit, x_limit, delta), 1.0),
            ("fitted", classifier.fitted_norm_bound(&data, unit, delta), 1.0),
            ("margin", classifier.margin_bound(&data, delta), 1.0),
        ];
        if problem.columns() == 1 {
            bounds.push(("lq", classifier.lq_bound(&data, q, norm_limit, x_limit, delta), LN_2));
        }
        for (name, bound, mistake) in bounds {
            let (bound, total) = (bound.unwrap(), list(name).iter().sum());
            GUARANTEE.all_equal(
                &[bound.empirical(), bound.complexity(), bound.confidence()],
                &list(name),
                total,
                name,
            );
            GUARANTEE.close(bound.value(), total, name);
            GUARANTEE.close(bound.error_rate(), total / mistake, name);
            assert_eq!(bound.is_vacuous(), total >= mistake);
            vacuous.push(bound.is_vacuous());
        }
    }
    assert!(vacuous.contains(&true) && vacuous.contains(&false));
}

#[test]
fn the_sample_size_matches_its_formula() {
    // 10⁴ (2 √(2 ln 2000) + √(2 ln 40))², by mpmath, rounded up.
    assert_eq!(lq_sample_size(1000, 10.0, 1.0, 0.1, 0.05), Ok(1_105_464.0));
    assert_eq!(lq_sample_size(1000, 5.0, 2.0, 0.1, 0.05), Ok(1_105_464.0));
    assert_eq!(lq_sample_size(1, 1e-200, 1e-200, 1.0, 0.5), Ok(1.0));
}

#[test]
fn the_clipped_hinge_loss_takes_weights_and_offsets() {
    // The margins are (0.5, -0.5, 4) and (-1, 1, 8); with the offsets, the second row's are all 8.
    let problem = Problem::new(&[1.0, 2.0], &[0, 1], &[0.5, 0.5, -4.0], &[]);
    let loss = |data: Dataset<'_>| problem.classifier().clipped_hinge_loss(&data).unwrap();
    GUARANTEE.close(loss(problem.data()), 2.5 / 6.0, "plain");
    GUARANTEE.close(
        loss(problem.data().with_weights(&[3.0, 1.0]).unwrap()),
        5.5 / 12.0,
        "weighted",
    );
    GUARANTEE.close(
        loss(problem.data().with_offsets(&[0.0, 0.0, 0.0, -9.0, 7.0, 0.0]).unwrap()),
        1.5 / 6.0,
        "offsets",
    );
}

#[test]
fn a_norm_on_a_rung_takes_that_rung() {
    let complexity = |weight: f64| {
        let problem = Problem::new(&[1.0], &[0], &[weight], &[]);
        problem.classifier().fitted_norm_bound(&problem.data(), 1.0, 0.05).unwrap().complexity()
    };
    assert_eq!([4.0, 4.001].map(complexity), [4.0, 8.0].map(|cover| cover * complexity(0.0)));
}

#[test]
fn degenerate_classifiers_get_vacuous_bounds_and_never_nan() {
    for (x, weight) in [(1.0, 0.0), (0.0, 1.0), (0.0, 1e308), (1e-300, 1e-8), (1e308, 1.0)] {
        let problem = Problem::new(&[x, 0.0], &[1], &[weight, weight], &[]);
        let (classifier, data) = (problem.classifier(), problem.data());
        for bound in
            [classifier.margin_bound(&data, 0.05), classifier.fitted_norm_bound(&data, 1.0, 0.05)]
        {
            assert!(bound.clone().unwrap().is_vacuous(), "x = {x:e}, w = {weight:e}: {bound:?}");
        }
    }
}

#[test]
fn features_that_the_classifier_does_not_know_are_left_out() {
    let problem = Problem::new(&[1.0], &[1], &[1.0], &[]);
    let wide = Matrix::csr(1, 2, &[0, 2], &[0, 1], &[1.0, 50.0]).unwrap();
    let bound = |data| problem.classifier().margin_bound(&data, 0.05).unwrap();
    assert_eq!(bound(Dataset::new(wide, &[1], &problem.classes).unwrap()), bound(problem.data()));
}

#[test]
fn what_a_bound_does_not_cover_is_refused() {
    // The l1 norm is 5 and the L½ norm is 9, with the intercept.
    let problem = Problem::new(&[0.5], &[1], &[4.0], &[-1.0]);
    let (classifier, data) = (problem.classifier(), problem.data());
    assert!(classifier.fixed_norm_bound(&data, 5.0 - 1e-14, 1.0, 0.05).is_ok());
    assert!(classifier.lq_bound(&data, 0.5, 9.0, 1.0, 0.05).is_ok());
    refused(classifier.fixed_norm_bound(&data, 4.9, 1.0, 0.05), InvalidInput, "have norm 5");
    refused(classifier.lq_bound(&data, 0.5, 8.9, 1.0, 0.05), InvalidInput, "have norm 9");
    refused(classifier.fixed_norm_bound(&data, 5.0, 0.9, 0.05), InvalidInput, "x reaches 1");
    refused(
        classifier.margin_bound(&data.with_weights(&[1.0]).unwrap(), 0.05),
        Unsupported,
        "example weights",
    );
    refused(
        classifier.margin_bound(&data.with_offsets(&[1.0]).unwrap(), 0.05),
        Unsupported,
        "offsets",
    );
    refused(classifier.lq_bound(&data, 1.5, 9.0, 1.0, 0.05), InvalidOption, "q is 1.5");
    for delta in [0.0, 1.0, f64::NAN] {
        refused(classifier.margin_bound(&data, delta), InvalidOption, "delta is");
        refused(lq_sample_size(1, 1.0, 1.0, 1.0, delta), InvalidOption, "delta is");
    }
    for bad in [0.0, f64::INFINITY, f64::NAN] {
        refused(classifier.fitted_norm_bound(&data, bad, 0.05), InvalidOption, "unit is");
        refused(classifier.fixed_norm_bound(&data, bad, 1.0, 0.05), InvalidOption, "norm_limit is");
        refused(classifier.lq_bound(&data, 0.5, 9.0, bad, 0.05), InvalidOption, "x_limit is");
        refused(lq_sample_size(1, 1.0, 1.0, bad, 0.05), InvalidOption, "epsilon is");
    }
    refused(lq_sample_size(0, 1.0, 1.0, 1.0, 0.05), InvalidOption, "features is 0");
    let three = Problem::new(&[1.0], &[1], &[0.0; 3], &[]);
    refused(
        three.classifier().lq_bound(&three.data(), 0.5, 1.0, 1.0, 0.05),
        Unsupported,
        "two classes",
    );
}
