//! The losses are convex, their gradients are derivatives, and their values are accurate.

use crate::CASES;
use crate::support::allowed::{Allowed, FINITE_DIFFERENCE, LOSS, NORM};
use crate::support::generate::{Pair, Seed, below, decades, normal, pick, uniform};
use crate::support::plain::{dot, largest, map, zip};
use crate::support::{check, refused};
use proxfit::ErrorKind::{InvalidInput, InvalidOption, Unsupported};
use proxfit::{Classes, Dataset, Loss, LossKind, Matrix};
use quickcheck::Gen;

/// One loss of each kind, with random parameters where it takes any.
fn losses(g: &mut Gen) -> Vec<Loss> {
    let (margin, nu) = (decades(g, -3.0, 1.0), decades(g, -2.0, 2.0));
    let (margin, nu) = (pick(g, &[0.0, 1.0, margin]), pick(g, &[1.0, nu]));
    let make = |&kind| {
        Loss::from_parts(kind, Some(margin), Some(nu))
            .or_else(|_| Loss::from_parts(kind, None, None))
    };
    LossKind::ALL.iter().map(make).collect::<Result<_, _>>().unwrap()
}

fn normals(g: &mut Gen, length: usize) -> Vec<f64> {
    (0..length).map(|_| normal(g)).collect()
}

fn gradient(loss: Loss, scores: &[f64], label: usize) -> Vec<f64> {
    let mut gradient = vec![f64::NAN; scores.len()];
    assert_eq!(loss.gradient(scores, label, &mut gradient), loss.value(scores, label));
    gradient
}

/// One score for each class. A single score stands for `(0, z)`.
fn by_class(scores: &[f64]) -> Vec<f64> {
    if let [z] = *scores { vec![0.0, z] } else { scores.to_vec() }
}

/// For a convex function the derivative lies between the backward and forward differences, corners
/// included; for a smooth one it is also their mean.
#[test]
fn gradients_match_finite_differences() {
    check(CASES, |seed: Seed| {
        let g = &mut seed.generator();
        let (columns, spread) = (1 + below(g, 5), decades(g, -2.0, 1.0));
        let (scores, label) = (map(&normals(g, columns), |z| spread * z), below(g, columns.max(2)));
        for loss in losses(g) {
            let step = 1e-5 / loss.nu().unwrap_or(1.0);
            for (k, slope) in gradient(loss, &scores, label).into_iter().enumerate() {
                let difference = |step: f64| {
                    let mut moved = scores.clone();
                    moved[k] += step;
                    (loss.value(&moved, label).unwrap() - loss.value(&scores, label).unwrap())
                        / step
                };
                let (backward, forward) = (difference(-step), difference(step));
                let scale = 1.0
                    + loss.nu().unwrap_or(1.0) * (largest(&scores) + loss.margin().unwrap_or(1.0));
                FINITE_DIFFERENCE.at_most(backward, slope, scale, "backward difference");
                FINITE_DIFFERENCE.at_most(slope, forward, scale, "forward difference");
                if loss.kind() == LossKind::Log {
                    FINITE_DIFFERENCE.equal(
                        slope,
                        0.5 * (backward + forward),
                        scale,
                        "central difference",
                    );
                }
            }
        }
    });
}

#[test]
fn losses_are_convex_at_any_scale() {
    check(CASES, |(Pair { v, other, .. }, seed): (_, Seed)| {
        let g = &mut seed.generator();
        let (label, share) = (below(g, v.len().max(2)), uniform(g, 0.0, 1.0));
        for loss in losses(g) {
            let value = |scores: &[f64]| loss.value(scores, label).unwrap();
            let (here, there) = (value(&v), value(&other));
            assert!(here >= 0.0 && here.is_finite());
            let scale = here + there + largest(&v) + largest(&other);
            let between = value(&zip(&v, &other, |a, b| a + share * (b - a)));
            NORM.at_most(between, here + share * (there - here), scale, "below the chord");
            let tangent = here + dot(&gradient(loss, &v, label), &zip(&other, &v, |a, b| a - b));
            NORM.at_most(tangent, there, scale, "above the tangent");
        }
    });
}

/// The log loss is at most `ln(classes)/ν` above `max_k (margin + z_k − z_y)₊`, over the rivals `k`.
#[test]
fn the_log_loss_tends_to_the_multiclass_hinge() {
    check(CASES, |(Pair { v, .. }, seed): (_, Seed)| {
        let (g, z) = (&mut seed.generator(), by_class(&v));
        let (label, margin) = (below(g, z.len()), pick(g, &[0.0, 0.5, 1.0]));
        let rivals = (0..z.len()).filter(|&k| k != label);
        let hinge = rivals.map(|k| z[k] - z[label] + margin).fold(0.0, f64::max);
        for nu in [1e-6, 1.0, decades(g, -6.0, 6.0), 1e6] {
            let loss = Loss::log(margin, nu).unwrap().value(&v, label).unwrap();
            NORM.at_most(hinge, loss, loss, "from below");
            NORM.at_most(loss, hinge + (z.len() as f64).ln() / nu, loss, "from above");
        }
    });
}

#[test]
fn the_hinge_loss_is_a_sum_over_columns() {
    let hinge = Loss::HINGE;
    assert_eq!(hinge.value(&[0.25, 3.0, -0.5, -1.0], 0), Ok(0.75 + 4.0 + 0.5));
    assert_eq!(gradient(hinge, &[0.25, 3.0, -0.5, -1.0], 0), [-1.0, 1.0, 1.0, 0.0]);
    assert_eq!((hinge.value(&[0.25], 1), hinge.value(&[0.25], 0)), (Ok(0.75), Ok(1.25)));
}

/// The table comes from `loss_reference.py`. Rounding an exponent `a` moves its power by `|a|` ULP.
#[test]
fn the_log_loss_matches_mpmath() {
    let lines = include_str!("loss_reference.txt").lines().skip(1);
    assert!(lines.clone().count() > 100);
    for line in lines {
        let numbers = |part: &str| part.split(' ').map(|word| word.parse().unwrap()).collect();
        let parts: Vec<Vec<f64>> = line.split(" | ").map(numbers).collect();
        let ([margin, nu, label], scores) = (parts[0][..].try_into().unwrap(), &parts[1]);
        let (loss, label) = (Loss::log(margin, nu).unwrap(), label as usize);
        let mut probabilities = scores.clone();
        loss.probabilities(&mut probabilities).unwrap();
        let actual = [
            vec![loss.value(scores, label).unwrap()],
            gradient(loss, scores, label),
            probabilities,
        ];
        let allowed = Allowed(LOSS.0 * (1.0 + nu * (largest(scores) + margin)));
        for (actual, expected) in actual.concat().into_iter().zip(parts[2..].concat()) {
            allowed.close(actual, expected, line);
        }
    }
}

/// Calibration: if the labels follow the probabilities, the scores minimise the expected loss.
#[test]
fn probabilities_make_their_scores_stationary() {
    check(CASES, |(Pair { v, .. }, seed): (_, Seed)| {
        let (loss, scores) = (losses(&mut seed.generator())[0], by_class(&v));
        let mut probabilities = scores.clone();
        loss.probabilities(&mut probabilities).unwrap();
        assert!(probabilities.iter().all(|p| (0.0..=1.0).contains(p)));
        NORM.close(probabilities.iter().sum(), 1.0, "total");
        let mut expected = vec![0.0; scores.len()];
        for (label, p) in probabilities.iter().enumerate() {
            expected =
                zip(&expected, &gradient(loss, &scores, label), |sum, slope| sum + p * slope);
        }
        let scale = 1.0 + loss.nu().unwrap() * loss.margin().unwrap();
        NORM.at_most(largest(&expected), 0.0, scale, "expected gradient");
    });
}

#[test]
fn probabilities_survive_a_margin_and_a_lead_that_both_underflow() {
    // With a lead of νm, the top class has e^(−νm) + e^(−νm) and the other e^(−νm).
    for (margin, nu) in [(1000.0, 1.0), (1000.0, 3.0), (1.0, 1000.0)] {
        let mut probabilities = [0.0, -margin];
        Loss::log(margin, nu).unwrap().probabilities(&mut probabilities).unwrap();
        LOSS.close(probabilities[0], 2.0 / 3.0, "the top class");
        LOSS.close(probabilities[1], 1.0 / 3.0, "the other");
    }
}

#[test]
fn the_mean_loss_and_its_gradient_add_up_the_examples() {
    check(CASES, |seed: Seed| {
        let g = &mut seed.generator();
        let (rows, features) = (1 + below(g, 5), 1 + below(g, 3));
        let classes = Classes::numbered(2 + below(g, 3)).unwrap();
        let columns = classes.columns();
        let [x, w, b, offsets] =
            [rows * features, features * columns, columns, rows * columns].map(|n| normals(g, n));
        let labels: Vec<u32> = (0..rows).map(|_| below(g, classes.len()) as u32).collect();
        let weights: Vec<f64> =
            (0..rows).map(|row| if row == 1 { 0.0 } else { uniform(g, 0.0, 3.0) }).collect();
        let data = Dataset::new(Matrix::row_major(rows, features, &x).unwrap(), &labels, &classes)
            .unwrap();
        let (data, shifted) = (data.with_weights(&weights).unwrap(), pick(g, &[false, true]));
        let data = if shifted { data.with_offsets(&offsets).unwrap() } else { data };

        for loss in losses(g) {
            // The intercepts act as the weights of one more feature.
            let (mut total, mut expected) = (0.0, vec![0.0; w.len() + columns]);
            for (row, example) in x.chunks(features).enumerate() {
                let score = |k: usize| {
                    let start = b[k] + if shifted { offsets[row * columns + k] } else { 0.0 };
                    example.iter().enumerate().fold(start, |z, (t, x)| z + x * w[t * columns + k])
                };
                let (scores, label): (Vec<f64>, _) =
                    ((0..columns).map(score).collect(), labels[row] as usize);
                let (share, slopes) =
                    (weights[row] / weights.iter().sum::<f64>(), gradient(loss, &scores, label));
                total += share * loss.value(&scores, label).unwrap();
                for (at, sum) in expected.iter_mut().enumerate() {
                    *sum +=
                        share * example.get(at / columns).unwrap_or(&1.0) * slopes[at % columns];
                }
            }
            let mut actual = vec![f64::NAN; expected.len()];
            let (in_weights, in_intercepts) = actual.split_at_mut(w.len());
            NORM.close(
                loss.mean_gradient(&data, &w, &b, in_weights, in_intercepts).unwrap(),
                total,
                "mean",
            );
            NORM.all_equal(&actual, &expected, 1.0 + largest(&x), "gradient");
        }
    });
}

#[test]
fn a_row_of_weight_zero_counts_for_nothing_even_with_an_infinite_loss() {
    let classes = Classes::numbered(3).unwrap();
    let data =
        Dataset::new(Matrix::row_major(2, 1, &[0.0, 1e308]).unwrap(), &[0, 0], &classes).unwrap();
    let data = data.with_weights(&[1.0, 0.0]).unwrap();
    let mean = Loss::HINGE.mean_gradient(
        &data,
        &[-1.0, 1.0, 1.0],
        &[0.0; 3],
        &mut [0.0; 3],
        &mut [0.0; 3],
    );
    assert_eq!(mean, Ok(3.0));
}

#[test]
fn bad_input_to_a_loss_is_refused() {
    assert_eq!(Loss::from_parts(LossKind::Log, None, None), Ok(Loss::default()));
    let loss = Loss::log(0.5, 3.0).unwrap();
    assert_eq!((loss.margin(), loss.nu()), (Some(0.5), Some(3.0)));
    assert_eq!((Loss::HINGE.margin(), Loss::HINGE.nu()), (None, None));
    refused(Loss::log(-1.0, 1.0), InvalidOption, "margin is -1");
    refused(Loss::log(0.0, 0.0), InvalidOption, "nu is 0");
    refused(Loss::from_parts(LossKind::Hinge, Some(1.0), None), Unsupported, "margin");
    refused(Loss::from_parts(LossKind::Hinge, None, Some(1.0)), Unsupported, "nu");
    refused(loss.value(&[], 0), InvalidInput, "scores is empty");
    refused(loss.value(&[0.0], 2), InvalidInput, "label is 2");
    refused(loss.value(&[0.0, f64::NAN], 0), InvalidInput, "scores[1] is NaN");
    refused(loss.gradient(&[0.0], 0, &mut []), InvalidInput, "gradient has 0 values");
    refused(loss.probabilities(&mut [0.0]), InvalidInput, "one for each class");
    refused(Loss::HINGE.probabilities(&mut [0.0, 1.0]), Unsupported, "no probabilities");
}
