//! Means that are equal but for rounding are tied, and the largest lambda wins.

use crate::sample::{Sample, noise};
use proxfit::selection::*;
use proxfit::*;

/// The best and the 1se index, from ten folds of five examples with these scores at each lambda.
fn choose(measure: Measure, by_lambda: &[[f64; 10]]) -> (usize, usize) {
    let sample = Sample::new(&[30, 20], 2);
    let options = Options::new().with_lambdas([3.0, 2.0, 1.0][..by_lambda.len()].to_vec());
    let selection = Selection::new().with_folds(10).with_measure(measure);
    let scores = Vec::from_iter((0..10).map(|fold| {
        let values = Vec::from_iter(by_lambda.iter().map(|folds| folds[fold]));
        FoldScores::new(&values, &vec![true; values.len()]).unwrap()
    }));
    let folds = Folds::new(&sample.data(), &options, &selection).unwrap();
    let model = folds.combine(fit(&sample.data(), &options).unwrap(), &scores).unwrap();
    let results = model.cross_validation().unwrap();
    (results.best_index(), results.one_se_index())
}

#[test]
fn the_same_scores_in_other_folds_are_a_tie() {
    let mut fifths = noise(3).map(|noise| (2.5 * (noise + 1.0)).floor() / 5.0);
    for measure in [Measure::LogLoss, Measure::Error, Measure::Auc] {
        for _ in 0..40 {
            let first: [f64; 10] = std::array::from_fn(|_| fifths.next().unwrap());
            let (mut rotated, mut reversed) = (first, first);
            rotated.rotate_left(3);
            reversed.reverse();
            assert_eq!(choose(measure, &[first, rotated, reversed]), (0, 0), "{measure} {first:?}");
        }
    }
}

#[test]
fn a_small_true_difference_is_no_tie() {
    assert_eq!(choose(Measure::LogLoss, &[[0.3 + 1e-12; 10], [0.3; 10]]), (1, 1));
    assert_eq!(choose(Measure::Auc, &[[0.9 - 1e-12; 10], [0.9; 10]]), (1, 1));
    assert_eq!(choose(Measure::Error, &[[2e-20; 10], [1e-20; 10]]), (1, 1));
}

/// With all of the mistakes in one fold, the standard error equals the mean.
#[test]
fn a_mean_exactly_one_standard_error_from_the_best_is_within_it() {
    for (mistakes, fold) in (1..=5).flat_map(|mistakes| (0..10).map(move |fold| (mistakes, fold))) {
        let (mut best, rate) = ([0.0; 10], f64::from(mistakes) / 5.0);
        best[fold] = rate;
        let mut twice = best;
        twice[(fold + 1) % 10] = rate;
        assert_eq!(choose(Measure::Error, &[twice, best]), (1, 0), "{mistakes} in fold {fold}");
        let auc = [twice, best].map(|folds| folds.map(|rate| 1.0 - rate));
        assert_eq!(choose(Measure::Auc, &auc), (1, 0), "{mistakes} in fold {fold}");
    }
}

/// Weights are tenths, so the weight of the mistakes is a whole number of those.
#[test]
fn the_largest_lambda_with_the_fewest_mistakes_wins_in_folds_and_on_a_validation_set() {
    let options =
        Options::new().with_penalty(Penalty::LASSO).with_n_lambda(30).with_lambda_min_ratio(0.01);
    for size in 20..60 {
        let mut sample = Sample::new(&[size, 25], 6);
        let tenths = Vec::from_iter((0..size + 25).map(|row| (1 + row % 3) as f64));
        sample.weights = Some(tenths.iter().map(|tenths| tenths / 10.0).collect());
        let mut other = sample.clone();
        other.x.iter_mut().zip(noise(size as u64)).for_each(|(x, noise)| *x += noise);
        let error = Selection::new().with_measure(Measure::Error);
        for selection in [error.with_folds(10), error.with_validation(other.data())] {
            let model = cross_validate(&sample.data(), &options, &selection).unwrap();
            let results = model.cross_validation().unwrap();
            let (means, total) = (results.means(), tenths.iter().sum::<f64>());
            let fewest = (0..30).min_by_key(|&at| (means[at] * total).round() as u32).unwrap();
            assert_eq!(results.best_index(), fewest, "{size}: {means:?}");
            assert!(means.iter().all(|&mean| mean >= means[fewest]));
        }
    }
}
