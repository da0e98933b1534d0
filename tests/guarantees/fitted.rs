//! The guarantees on models that the library fitted: over many samples from a known population, the
//! bounds cover the true loss at least as often as they promise.

use crate::problem::Problem;
use crate::support::generate::{Seed, below, sign, uniform};
use crate::support::{plain, refused};
use proxfit::guarantee::{Bound, Classifier, Noise};
use proxfit::{Classes, Dataset, ErrorKind, LabelKind, Model, Options, Penalty};
use quickcheck::Gen;

const DELTA: f64 = 0.1;

/// A finite population, whose true losses can be computed exactly. A class's own feature is 1, or
/// −1 with probability `flip`; the others are noise up to `noise`. With two classes, the sign of
/// one feature tells them apart.
fn population(classes: usize, features: usize, flip: f64, noise: f64) -> Problem {
    let g = &mut Seed(11).generator();
    let labels: Vec<u32> = (0..1200).map(|row| (row % classes) as u32).collect();
    let mut x = Vec::new();
    for &label in &labels {
        let mut row: Vec<f64> =
            (0..features).map(|_| noise * sign(g) * uniform(g, 0.5, 1.0)).collect();
        let signal = if uniform(g, 0.0, 1.0) < flip { -1.0 } else { 1.0 };
        match classes {
            2 => row[0] = signal * (2.0 * f64::from(label) - 1.0),
            _ => row[label as usize] = signal,
        }
        x.extend(row);
    }
    let columns = if classes == 2 { 1 } else { classes };
    Problem::new(&x, &labels, &vec![0.0; features * columns], &[])
}

fn draw(population: &Problem, rows: usize, g: &mut Gen) -> Problem {
    let features = population.features();
    let chosen: Vec<usize> = (0..rows).map(|_| below(g, population.rows())).collect();
    let x = chosen
        .iter()
        .flat_map(|row| &population.x[row * features..][..features])
        .copied()
        .collect();
    Problem {
        x,
        labels: chosen.iter().map(|&row| population.labels[row]).collect(),
        ..population.clone()
    }
}

fn fit(sample: &Problem, penalty: Penalty, intercept: bool) -> Model {
    let options =
        Options::new().with_penalty(penalty).with_intercept(intercept).with_lambdas([0.02]);
    proxfit::fit(&sample.data(), &options).unwrap()
}

fn dense_weights(model: &Model) -> Vec<f64> {
    let mut weights = vec![0.0; model.features() * model.classes().columns()];
    model.default_point().dense_weights(&mut weights).unwrap();
    weights
}

/// Bounds A, B and C, and for two classes the Lq bound, each with the true loss that it bounds.
fn trial(population: &Problem, rows: usize, seed: u64) -> Vec<(Bound, f64)> {
    let sample = draw(population, rows, &mut Seed(seed).generator());
    let (data, everyone, model) =
        (sample.data(), population.data(), fit(&sample, Penalty::EXCLUSIVE, false));
    let fitted = Classifier::from(model.default_point());
    let error = 1.0 - fitted.certified_accuracy(&everyone, Noise::L2, &[0.0]).unwrap()[0];

    // The limits that must be fixed in advance are met by projecting the fit.
    let (limit, mut weights) = (2.0, dense_weights(&model));
    Penalty::EXCLUSIVE.norm().unwrap().project(&mut weights, sample.columns(), limit).unwrap();
    let limited = Classifier::new(&weights, sample.columns(), None).unwrap();
    let mut results = vec![
        (
            limited.fixed_norm_bound(&data, limit, 1.0, DELTA).unwrap(),
            limited.clipped_hinge_loss(&everyone).unwrap(),
        ),
        (
            fitted.fitted_norm_bound(&data, 1.0, DELTA).unwrap(),
            fitted.clipped_hinge_loss(&everyone).unwrap(),
        ),
        (fitted.margin_bound(&data, DELTA).unwrap(), error),
    ];
    if sample.columns() == 1 {
        let rows = population.x.chunks(population.features()).enumerate();
        let losses =
            rows.map(|(row, x)| (-population.sign(row, 0) * plain::dot(x, &weights)).exp().ln_1p());
        let loss = losses.sum::<f64>() / population.rows() as f64;
        results.push((limited.lq_bound(&data, 1.0, limit, 1.0, DELTA).unwrap(), loss));
    }
    results
}

/// The share of the trials in which bound `which` passes the test.
fn share(trials: &[Vec<(Bound, f64)>], which: usize, test: impl Fn(Bound, f64) -> bool) -> f64 {
    trials.iter().filter(|trial| test(trial[which].0, trial[which].1)).count() as f64
        / trials.len() as f64
}

#[test]
fn bounds_cover_an_overfitted_model_whose_training_loss_does_not() {
    for classes in [2, 3] {
        let population = population(classes, 40, 0.25, 1.0);
        let trials: Vec<_> = (0..100).map(|seed| trial(&population, 60, seed)).collect();
        for which in 0..trials[0].len() {
            assert!(share(&trials, which, |bound, truth| bound.value() >= truth) >= 1.0 - DELTA);
        }
        assert!(share(&trials, 1, |bound, truth| bound.empirical() >= truth) < 0.5);
    }
}

#[test]
fn bounds_cover_the_truth_where_they_are_below_a_half() {
    for classes in [2, 3] {
        let population = population(classes, 4, 0.05, 0.1);
        let trials: Vec<_> = (0..40).map(|seed| trial(&population, 10_000, seed)).collect();
        for which in 0..trials[0].len() {
            assert!(share(&trials, which, |bound, truth| bound.value() >= truth) >= 1.0 - DELTA);
        }
        assert_eq!(share(&trials, 2, |bound, error| bound.value() < 0.5 && error > 0.02), 1.0);
        assert_eq!(share(&trials, 1, |bound, _| bound.is_vacuous()), 0.0);
    }
}

#[test]
fn a_fitted_model_has_the_guarantees_of_its_weights() {
    for (classes, intercept) in [(2, true), (3, true), (3, false)] {
        let sample = draw(&population(classes, 5, 0.1, 0.5), 200, &mut Seed(0).generator());
        let model = fit(&sample, Penalty::LASSO, intercept);
        let (point, weights) = (model.default_point(), dense_weights(&model));
        let given =
            Classifier::new(&weights, sample.columns(), intercept.then(|| point.intercepts()))
                .unwrap();
        let guarantees = |classifier: Classifier<'_>| {
            let radii =
                classifier.certified_radii(&sample.matrix(), None, Noise::LInfinity).unwrap();
            (radii, classifier.margin_bound(&sample.data(), DELTA).unwrap())
        };
        assert_eq!(guarantees(point.into()), guarantees(given));
    }
}

#[test]
fn the_data_must_have_the_models_classes_in_its_order() {
    let sample = draw(&population(2, 2, 0.1, 0.5), 20, &mut Seed(0).generator());
    let model = fit(&sample, Penalty::LASSO, true);
    let loss = |names: [&str; 2]| {
        let classes = Classes::named(&names, LabelKind::Number).unwrap();
        let data = Dataset::new(sample.matrix(), &sample.labels, &classes).unwrap();
        Classifier::from(model.default_point()).clipped_hinge_loss(&data)
    };
    assert_eq!(loss(["0.0", "+1"]).unwrap(), loss(["0", "1"]).unwrap());
    refused(loss(["1", "0"]), ErrorKind::InvalidInput, "class 0 is \"1\" in the data");
}
