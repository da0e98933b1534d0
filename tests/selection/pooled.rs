//! Macro-F1 is that of all the held-out predictions together.

use crate::sample::{Sample, assert_close};
use proxfit::selection::*;
use proxfit::*;
use std::ops::ControlFlow::Continue;

fn macro_f1(sample: &Sample, predicted: &[u32], weight: impl Fn(usize) -> f64) -> f64 {
    let f1 = |class: u32| {
        let total = |chosen: &dyn Fn(bool, bool) -> bool| -> f64 {
            let is_chosen =
                |&row: &usize| chosen(sample.labels[row] == class, predicted[row] == class);
            (0..predicted.len()).filter(is_chosen).map(&weight).sum()
        };
        2.0 * total(&|is, said| is && said) / (total(&|is, _| is) + total(&|_, said| said))
    };
    (0..sample.classes.len() as u32).map(f1).sum::<f64>() / sample.classes.len() as f64
}

#[test]
fn never_predicting_the_rare_class_scores_the_same_in_folds_of_any_size() {
    let sample = Sample::new(&[68, 12], 3);
    let options = Options::new().with_penalty(Penalty::LASSO).with_lambdas([10.0]);
    for folds in [2, 5, 20, 80] {
        let selection = Selection::new().with_folds(folds).with_measure(Measure::MacroF1);
        let model = cross_validate(&sample.data(), &options, &selection).unwrap();
        assert_close(model.cross_validation().unwrap().means()[0], 68.0 / 148.0, 1e-15);
    }
}

#[test]
fn it_equals_that_of_refits_and_its_error_is_the_delta_methods_over_the_folds() {
    let mut sample = Sample::new(&[14, 9, 6, 4, 3], 6).with_weights_and_offsets();
    sample.weights.iter_mut().flatten().for_each(|weight| *weight += 0.01);
    let (options, rows) = (Options::new().with_lambdas([0.3, 0.01]), sample.labels.len());
    let weights = sample.weights.as_ref().unwrap();
    for count in [3, 18, rows] {
        let selection = Selection::new().with_folds(count).with_measure(Measure::MacroF1);
        let model = cross_validate(&sample.data(), &options, &selection).unwrap();
        let results = model.cross_validation().unwrap();
        let fold_of = |row: usize| results.fold_ids().unwrap()[row] as usize;
        let without = |fold| fit(&sample.subset(|row| fold_of(row) != fold).data(), &options);
        let refits = Vec::from_iter((0..count).map(|fold| without(fold).unwrap()));
        for at in 0..2 {
            let predicted = Vec::from_iter((0..rows).map(|row| {
                let refit = refits[fold_of(row)].point(at).unwrap();
                refit.predict(&sample.data().x(), sample.offsets.as_deref()).unwrap()[row]
            }));
            let value = macro_f1(&sample, &predicted, |row| weights[row]);
            assert_close(results.means()[at], value, 1e-14);
            // The influence of a fold, by a finite difference in its examples' weights.
            let squares = (0..count).map(|fold| {
                let nudged = |row| weights[row] * (1.0 + 1e-6 * f64::from(fold_of(row) == fold));
                ((macro_f1(&sample, &predicted, nudged) - value) / 1e-6).powi(2)
            });
            let error = (squares.sum::<f64>() * count as f64 / (count - 1) as f64).sqrt();
            assert!(error > 1e-3);
            assert_close(results.standard_errors()[at], error, 1e-7);
        }
    }
}

#[test]
fn the_separate_steps_give_the_same_model_with_the_counts_or_without() {
    let sample = Sample::new(&[15, 12, 9], 8).with_weights_and_offsets();
    let options = Options::new().with_n_lambda(6);
    let selection = Selection::new().with_folds(3).with_measure(Measure::MacroF1);
    let whole = cross_validate(&sample.data(), &options, &selection).unwrap();
    let model = fit(&sample.data(), &options).unwrap();
    let lambdas = Vec::from_iter(model.path().map(|fit| fit.lambda()));
    let folds = Folds::new(&sample.data(), &options, &selection).unwrap();
    let sent = [0, 1, 2].map(|fold| folds.score(fold, &lambdas, &mut |_| Continue(())).unwrap());
    assert_eq!(sent[0].counts().len(), lambdas.len() * folds.counts_per_lambda());
    let combine = |alter: &dyn Fn(&mut Vec<f64>)| {
        let received = sent.each_ref().map(|scores| {
            let mut counts = scores.counts().to_vec();
            alter(&mut counts);
            FoldScores::new(scores.values(), scores.converged())?.with_counts(&counts)
        });
        folds.combine(model.clone(), &received.into_iter().collect::<Result<Vec<_>>>()?)
    };
    assert!(combine(&|_| {}).unwrap() == whole);
    assert!(combine(&Vec::clear).unwrap() == whole);
    assert!(combine(&|counts| counts[2] = 0.0).unwrap() != whole);

    let foreign = "the counts of fold 0 are not from this cross-validation";
    for (error, message) in [
        (combine(&|counts| counts.truncate(3)), foreign),
        (combine(&|counts| counts[0] = 3.0), foreign),
        (combine(&|counts| counts[0] = 0.5), foreign),
        (combine(&|counts| counts[2] = 1e9), foreign),
        (combine(&|counts| counts[1] = -1.0), "counts holds a number that no measure gives"),
    ] {
        assert_eq!(error.unwrap_err().message(), message);
    }
}
