//! Inside a certified radius nothing changes the class. Just outside, the constructed noise does.

use crate::CASES;
use crate::problem::Problem;
use crate::support::allowed::{DUAL_MAXIMISER, GUARANTEE};
use crate::support::generate::{AnyNorm, Seed, normal, uniform};
use crate::support::plain::{self, map, zip};
use crate::support::{check, refused};
use proxfit::ErrorKind::{InvalidInput, InvalidOption};
use proxfit::guarantee::{Classifier, Noise};
use proxfit::{Classes, Dataset, Matrix, Penalty};

/// How far inside and outside the radius the tests go.
const JUST: f64 = 1e-6;

/// The size of some noise, and the noise that each column sees.
fn measure(problem: &Problem, noise: Noise, values: &[f64]) -> (f64, Vec<f64>) {
    let shared = || values.iter().flat_map(|&value| vec![value; problem.columns()]).collect();
    match noise {
        Noise::PerClass(norm) => {
            (plain::dual_norm(norm, values, problem.columns()), values.to_vec())
        }
        Noise::LInfinity => (plain::largest(values), shared()),
        Noise::L2 => (plain::lp(values, 2.0), shared()),
        _ => panic!("noise {} needs a measure here", noise.name()),
    }
}

/// The predicted class, unless its lead is within the rounding of the scores.
fn class_under(problem: &Problem, row: usize, noise: &[f64]) -> Option<usize> {
    let mut scores = vec![(0.0, 0.0); usize::from(problem.columns() == 1)];
    scores.extend((0..problem.columns()).map(|column| problem.score(row, column, noise)));
    let clear = |a: usize, b: usize| {
        a == b || scores[a].0 - scores[b].0 > 1e-14 * (scores[a].1 + scores[b].1)
    };
    (0..scores.len()).find(|&class| (0..scores.len()).all(|rival| clear(class, rival)))
}

#[test]
fn the_radius_is_exact() {
    check(CASES, |(problem, AnyNorm(norm), seed): (Problem, _, Seed)| {
        let (classifier, x, g) = (problem.classifier(), problem.matrix(), &mut seed.generator());
        for noise in [Noise::PerClass(norm), Noise::LInfinity, Noise::L2] {
            let width = if noise == Noise::PerClass(norm) { problem.columns() } else { 1 };
            for (row, radius) in
                classifier.certified_radii(&x, None, noise).unwrap().into_iter().enumerate()
            {
                let mut weakest = vec![f64::NAN; problem.features() * width];
                assert_eq!(
                    classifier.weakest_direction(&x, None, row, noise, &mut weakest),
                    Ok(radius)
                );
                let Some(class) = class_under(&problem, row, &[]) else { continue };
                assert!(radius > 0.0, "{noise:?}, row {row}");
                let class_at = |direction: &[f64], distance: f64| {
                    let (size, seen) = measure(&problem, noise, direction);
                    class_under(&problem, row, &map(&seen, |value| value / size * distance))
                };
                if radius.is_finite() {
                    DUAL_MAXIMISER.close(
                        measure(&problem, noise, &weakest).0,
                        1.0,
                        "size of the direction",
                    );
                    assert_ne!(
                        class_at(&weakest, radius * (1.0 + JUST)),
                        Some(class),
                        "{noise:?}, row {row}"
                    );
                } else {
                    assert_eq!(plain::largest(&weakest), 0.0);
                }
                let inside = (radius * (1.0 - JUST)).min(1e300);
                for wobble in [0.0, 1e-3, 0.1, 1.0, 100.0] {
                    let direction = zip(
                        &weakest,
                        &weakest.iter().map(|_| normal(g)).collect::<Vec<_>>(),
                        |a, b| a + wobble * b,
                    );
                    assert_eq!(
                        class_at(&direction, inside).unwrap_or(class),
                        class,
                        "{noise:?}, row {row}"
                    );
                }
            }
        }
    });
}

#[test]
fn radii_match_a_case_worked_by_hand() {
    // The scores are (7, 1, -3). Class 1 is the nearer, with weights (3, 1) against (0, -3).
    let problem =
        Problem::new(&[2.0, 1.0], &[0], &[3.0, 0.0, 1.0, 1.0, -3.0, 0.0], &[0.0, 4.0, -5.0]);
    for (name, expected) in [("per-class", 6.0 / 5.0), ("linf", 6.0 / 7.0), ("l2", 6.0 / 5.0)] {
        let noise = Noise::from_name(name, Penalty::lq(0.5).unwrap()).unwrap();
        let radii = |offsets| {
            problem.classifier().certified_radii(&problem.matrix(), offsets, noise).unwrap()
        };
        assert_eq!((noise.name(), radii(None)), (name, vec![expected]));
        assert_eq!(radii(Some(&[1.0, 4.0, 0.0])), [expected / 2.0]);
        assert_eq!(radii(Some(&[0.0, 6.0, 0.0])), [0.0], "a tie");
    }
    assert_eq!(
        Noise::from_name("per-class", Penalty::GROUP),
        Ok(Noise::PerClass(Penalty::GROUP.norm().unwrap()))
    );
}

#[test]
fn without_weights_a_lead_is_safe_for_ever_and_a_tie_not_at_all() {
    for (intercept, radius) in [(-1.0, f64::INFINITY), (0.0, 0.0)] {
        let problem = Problem::new(&[1.0], &[0], &[0.0], &[intercept]);
        assert_eq!(
            problem.classifier().certified_radii(&problem.matrix(), None, Noise::L2),
            Ok(vec![radius])
        );
    }
}

#[test]
fn certified_accuracy_counts_the_correct_examples_with_enough_room() {
    check(CASES, |(problem, seed): (Problem, Seed)| {
        let radii =
            problem.classifier().certified_radii(&problem.matrix(), None, Noise::L2).unwrap();
        let classes: Option<Vec<usize>> =
            (0..problem.rows()).map(|row| class_under(&problem, row, &[])).collect();
        let Some(classes) = classes else { return };
        let g = &mut seed.generator();
        let weights: Vec<f64> = radii.iter().map(|_| uniform(g, 0.0, 3.0)).collect();
        let data = problem.data().with_weights(&weights).unwrap();
        let asked = [vec![0.0], map(&radii, |radius| radius.min(1e300))].concat();
        let accuracies = problem.classifier().certified_accuracy(&data, Noise::L2, &asked).unwrap();
        let expected = map(&asked, |radius| {
            let safe = (0..problem.rows()).filter(|&row| {
                classes[row] == problem.labels[row] as usize && radii[row] >= radius
            });
            safe.map(|row| weights[row]).sum::<f64>() / weights.iter().sum::<f64>()
        });
        GUARANTEE.all_equal(&accuracies, &expected, 1.0, "certified accuracy");
    });
}

#[test]
fn sparse_examples_may_be_wider_or_narrower_than_the_weights() {
    let classifier = Classifier::new(&[3.0, -4.0], 1, None).unwrap();
    let wide = Matrix::csr(1, 9, &[0, 2], &[0, 8], &[5.0, 7.0]).unwrap();
    let narrow = Matrix::csr(1, 1, &[0, 1], &[0], &[5.0]).unwrap();
    for x in [wide, narrow] {
        assert_eq!(classifier.certified_radii(&x, None, Noise::L2), Ok(vec![3.0]));
    }
}

#[test]
fn bad_input_is_refused() {
    refused(Classifier::new(&[f64::NAN], 1, None), InvalidInput, "weights[0] is NaN");
    refused(Classifier::new(&[], usize::MAX, None), InvalidInput, "from 1 to 10000");
    refused(Classifier::new(&[1.0], 1, Some(&[])), InvalidInput, "intercepts has 0 values");
    refused(Classifier::new(&[1.0], 1, Some(&[f64::NAN])), InvalidInput, "intercepts[0] is NaN");
    refused(Noise::from_name("l1", Penalty::LASSO), InvalidOption, "per-class, linf, l2");

    let problem = Problem::new(&[1.0, 2.0], &[0, 1], &[1e308, 0.0, 0.0], &[]);
    let (classifier, x, noise) = (problem.classifier(), problem.matrix(), Noise::L2);
    refused(classifier.certified_radii(&x, None, noise), InvalidInput, "overflow");
    refused(classifier.certified_radii(&x, Some(&[0.0; 5]), noise), InvalidInput, "expected 6");
    refused(
        classifier.certified_radii(&x, Some(&[f64::NAN; 6]), noise),
        InvalidInput,
        "offsets[0] is NaN",
    );
    let wide = Matrix::row_major(1, 2, &problem.x).unwrap();
    refused(classifier.certified_radii(&wide, None, noise), InvalidInput, "x has 2 columns");
    refused(classifier.weakest_direction(&x, None, 2, noise, &mut [0.0]), InvalidInput, "row is 2");
    refused(
        classifier.weakest_direction(&x, None, 0, noise, &mut []),
        InvalidInput,
        "direction has 0",
    );
    refused(
        classifier.certified_accuracy(&problem.data(), noise, &[-1.0]),
        InvalidOption,
        "radius is -1",
    );
    let two = Classes::numbered(2).unwrap();
    let data = Dataset::new(x, &problem.labels, &two).unwrap();
    refused(classifier.certified_accuracy(&data, noise, &[0.0]), InvalidInput, "has 2 classes");
}
