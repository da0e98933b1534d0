use crate::sample::{Sample, assert_close};
use proxfit::selection::*;
use proxfit::*;

fn floored_log_loss(fit: PathPoint<'_>, sample: &Sample) -> f64 {
    let all = fit.probabilities(&sample.data().x(), sample.offsets.as_deref()).unwrap();
    let (mut sum, mut total) = (0.0, 0.0);
    for (row, probabilities) in all.chunks(sample.classes.len()).enumerate() {
        let weight = sample.weights.as_ref().map_or(1.0, |weights| weights[row]);
        sum -= weight * probabilities[sample.labels[row] as usize].max(1e-5).ln();
        total += weight;
    }
    sum / total
}

/// The mean over the examples of the sum over the classes of `|t − p|^power`.
fn probability_error(fit: PathPoint<'_>, sample: &Sample, power: i32) -> f64 {
    let all = fit.probabilities(&sample.data().x(), sample.offsets.as_deref()).unwrap();
    let (mut sum, mut total) = (0.0, 0.0);
    for (row, probabilities) in all.chunks(sample.classes.len()).enumerate() {
        let weight = sample.weights.as_ref().map_or(1.0, |weights| weights[row]);
        let error = |(class, p): (u32, &f64)| {
            (f64::from(class == sample.labels[row]) - p).abs().powi(power)
        };
        sum += weight * (0..).zip(probabilities).map(error).sum::<f64>();
        total += weight;
    }
    sum / total
}

fn measured(measure: Measure, fit: PathPoint<'_>, sample: &Sample) -> f64 {
    let metrics = fit.assess(&sample.data()).unwrap();
    match measure {
        Measure::LogLoss => floored_log_loss(fit, sample),
        Measure::Error => 1.0 - metrics.accuracy(),
        Measure::MacroF1 => metrics.macro_f1(),
        Measure::MicroF1 => metrics.micro().f1(),
        Measure::Auc => metrics.auc().unwrap(),
        Measure::SquaredError => probability_error(fit, sample, 2),
        Measure::AbsoluteError => probability_error(fit, sample, 1),
        _ => panic!("{measure} has no test"),
    }
}

/// Repeats the cross-validation by hand, on copies of each fold's rows.
fn check_against_refits(sample: &Sample, options: &Options, measure: Measure) {
    let selection = Selection::new().with_folds(3).with_measure(measure);
    let model = cross_validate(&sample.data(), &options.clone().with_n_lambda(6), &selection);
    let model = model.unwrap();
    let results = model.cross_validation().unwrap();
    let ids = results.fold_ids().unwrap();
    let mut lambdas = Vec::from_iter(model.path().map(|fit| fit.lambda()));
    // The first fit of an Lq path is the empty model in every fold.
    lambdas[0] *= if options.penalty().is_convex() { 1.0 } else { 1e6 };
    let (penalty, solver) = (model.options().penalty(), model.options().solver());
    let listed = options.clone().with_penalty(penalty).with_solver(solver).with_lambdas(lambdas);
    let folds = [0, 1, 2].map(|fold| {
        let refit = fit(&sample.subset(|row| ids[row] != fold).data(), &listed).unwrap();
        let held_out = sample.subset(|row| ids[row] == fold);
        let values: Vec<_> = refit.path().map(|fit| measured(measure, fit, &held_out)).collect();
        (held_out.weights.iter().flatten().sum::<f64>(), values)
    });
    let total: f64 = folds.iter().map(|fold| fold.0).sum();
    for at in 0..model.path().len() {
        let mean = folds.iter().map(|(weight, values)| weight / total * values[at]).sum::<f64>();
        let spread =
            folds.iter().map(|(weight, values)| weight / total * (values[at] - mean).powi(2));
        assert_close(results.means()[at], mean, 1e-9);
        assert_close(results.standard_errors()[at], (spread.sum::<f64>() / 2.0).sqrt(), 1e-9);
    }
}

#[test]
fn scores_equal_refits_with_weights_offsets_and_standardising_inside_each_fold() {
    let mut sample = Sample::new(&[25, 20], 6).with_weights_and_offsets();
    // An outlier makes the scale of a feature depend on the fold.
    sample.x[6] = 30.0;
    for measure in [Measure::LogLoss, Measure::Error, Measure::Auc] {
        check_against_refits(&sample, &Options::new().with_standardize(true), measure);
    }
}

#[test]
fn every_loss_and_penalty_can_be_cross_validated() {
    let sample = Sample::new(&[20, 15, 12], 5).with_weights_and_offsets();
    for &kind in PenaltyKind::ALL {
        let penalty = Penalty::from_parts(kind, None, None, None, false).unwrap();
        check_against_refits(&sample, &Options::new().with_penalty(penalty), Measure::LogLoss);
    }
    let margin = Options::new().with_loss(Loss::log(1.0, 2.0).unwrap());
    check_against_refits(&sample, &margin, Measure::LogLoss);
    check_against_refits(&sample, &Options::new().with_loss(Loss::HINGE), Measure::Error);
}

#[test]
fn the_default_measure_follows_the_loss() {
    let sample = Sample::new(&[10, 10], 3);
    for (loss, measure) in [(Loss::LOG, Measure::LogLoss), (Loss::HINGE, Measure::Error)] {
        let options = Options::new().with_loss(loss).with_lambdas([0.1]);
        let model = cross_validate(&sample.data(), &options, &Selection::new()).unwrap();
        assert_eq!(model.cross_validation().unwrap().measure(), measure);
    }
}

#[test]
fn the_model_is_the_full_fit_and_uses_the_best_lambda() {
    let (sample, options) =
        (Sample::new(&[40, 40], 30), Options::new().with_penalty(Penalty::LASSO));
    let plain = fit(&sample.data(), &options).unwrap();
    for &measure in Measure::ALL {
        let selection = Selection::new().with_measure(measure);
        let model = cross_validate(&sample.data(), &options, &selection).unwrap();
        assert!(model.path().len() <= plain.path().len());
        assert!(model.path().zip(plain.path()).all(|(a, b)| a.weights().eq(b.weights())));

        let results = model.cross_validation().unwrap();
        let is_gain = [Measure::MacroF1, Measure::MicroF1, Measure::Auc].contains(&measure);
        let sign = if is_gain { -1.0 } else { 1.0 };
        let costs: Vec<_> = results.means().iter().map(|mean| sign * mean).collect();
        let least = costs.iter().copied().fold(f64::INFINITY, f64::min);
        let first_within =
            |slack: f64| costs.iter().position(|&cost| cost <= least + slack).unwrap();
        assert_eq!(model.default_point().index(), first_within(0.0));
        assert_eq!(
            results.one_se_index(),
            first_within(results.standard_errors()[first_within(0.0)])
        );
        assert!(0 < results.one_se_index() && results.best_index() < costs.len() - 1);
    }
}

#[test]
fn a_validation_set_scores_the_training_fit_with_the_delta_methods_error() {
    let all = Sample::new(&[40, 30], 4).with_weights_and_offsets();
    let training = all.subset(|row| row % 2 == 0);
    let held_out = all.subset(|row| row % 2 == 1 && all.weights.as_ref().unwrap()[row] > 0.0);
    let (options, rows) = (Options::new().with_lambdas([1.0, 0.1]), held_out.labels.len());
    let plain = fit(&training.data(), &options).unwrap();
    for &measure in Measure::ALL {
        let selection = Selection::new().with_validation(held_out.data()).with_measure(measure);
        let model = cross_validate(&training.data(), &options, &selection).unwrap();
        let results = model.cross_validation().unwrap();
        assert_eq!((results.folds(), results.fold_ids()), (1, None));
        for fit in plain.path() {
            let value = measured(measure, fit, &held_out);
            assert_close(results.means()[fit.index()], value, 1e-14);
            // The influence of an example, by a finite difference in its weight.
            let squares = (0..rows).map(|row| {
                let mut nudged = held_out.clone();
                nudged.weights.as_mut().unwrap()[row] *= 1.0 + 1e-6;
                ((measured(measure, fit, &nudged) - value) / 1e-6).powi(2)
            });
            let error = (squares.sum::<f64>() * rows as f64 / (rows - 1) as f64).sqrt();
            assert!(error > 0.01);
            assert_close(results.standard_errors()[fit.index()], error, 1e-7);
        }
    }
}

#[test]
fn one_confident_mistake_does_not_choose_lambda_but_counts_in_full_in_an_assessment() {
    let (training, options) =
        (Sample::new(&[60, 60], 4), Options::new().with_penalty(Penalty::LASSO));
    let with_outlier = |size: f64| {
        let mut sample = training.clone();
        sample.x[1] = size;
        sample
    };
    let chosen = |held_out: &Sample| {
        let selection = Selection::new().with_validation(held_out.data());
        let model = cross_validate(&training.data(), &options, &selection).unwrap();
        let (results, best) = (model.cross_validation().unwrap(), model.default_point());
        assert_close(results.means()[best.index()], floored_log_loss(best, held_out), 1e-14);
        let assessed = best.assess(&held_out.data()).unwrap().log_loss().unwrap();
        assert!(assessed > results.means()[best.index()] + 0.05);
        (results.best_index(), results.one_se_index())
    };
    assert_eq!(chosen(&with_outlier(1e3)), chosen(&with_outlier(1e6)));

    let weighted = Sample { weights: Some(vec![1.0; 120]), ..with_outlier(12.0) };
    check_against_refits(&weighted, &options, Measure::LogLoss);
}
