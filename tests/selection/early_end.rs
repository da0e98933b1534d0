//! A default path ends once the held-out scores have turned.

use crate::sample::{Sample, noise};
use proxfit::selection::*;
use proxfit::*;
use std::ops::ControlFlow::Continue;

fn lambdas(model: &Model) -> Vec<f64> {
    model.path().map(|fit| fit.lambda()).collect()
}

fn best(model: &Model) -> (usize, f64) {
    let results = model.cross_validation().unwrap();
    (results.best_index(), results.means()[results.best_index()])
}

fn every_kind() -> [(Options, Measure, usize); 6] {
    let lasso = || Options::new().with_penalty(Penalty::LASSO);
    [
        (lasso(), Measure::LogLoss, 5),
        (lasso().with_n_lambda(240), Measure::LogLoss, 12),
        (lasso(), Measure::Auc, 10),
        (Options::new(), Measure::Error, 10),
        (Options::new(), Measure::MacroF1, 10),
        (lasso().with_loss(Loss::HINGE), Measure::Error, 10),
    ]
}

#[test]
fn it_is_the_start_of_the_whole_path_and_has_the_same_best() {
    let (sample, held_out) = (Sample::new(&[40, 35], 12), Sample::new(&[90, 90], 12));
    let held_out = held_out.subset(|row| row >= 75);
    for selection in [Selection::new(), Selection::new().with_validation(held_out.data())] {
        for (options, measure, patience) in every_kind() {
            let run =
                |options| cross_validate(&sample.data(), options, &selection.with_measure(measure));
            let planned = lambdas(&fit(&sample.data(), &options).unwrap());
            let listed = Options::new().with_penalty(options.penalty()).with_loss(options.loss());
            let listed = listed.with_lambdas(planned.clone());
            let (early, whole) = (run(&options).unwrap(), run(&listed).unwrap());
            let length = early.path().len();
            assert_eq!(
                (lambdas(&early), lambdas(&whole)),
                (planned[..length].into(), planned.clone())
            );
            assert!(length > best(&early).0 + patience && length < planned.len(), "{measure}");
            if measure == Measure::LogLoss {
                assert_eq!((best(&early), length), (best(&whole), best(&whole).0 + patience + 1));
            }
            assert!(Model::from_bytes(&early.to_bytes().unwrap()).is_ok());
        }
    }
}

#[test]
fn a_given_depth_is_fitted_in_full() {
    let (sample, options) =
        (Sample::new(&[40, 35], 12), Options::new().with_lambda_min_ratio(1e-8));
    let model = cross_validate(&sample.data(), &options, &Selection::new()).unwrap();
    assert!(model.path().len() == 100 && best(&model).0 < 70);

    let (usual, all) = (Options::new(), lambdas(&model));
    let folds = Folds::new(&sample.data(), &usual, &Selection::new()).unwrap();
    let scores =
        [0, 1, 2, 3, 4].map(|fold| folds.score(fold, &all, &mut |_| Continue(())).unwrap());
    assert!(folds.combine(fit(&sample.data(), &options).unwrap(), &scores).unwrap() == model);
}

#[test]
fn the_separate_steps_end_at_the_same_lambda() {
    let sample = Sample::new(&[40, 35], 12).with_weights_and_offsets();
    for (options, measure, _) in every_kind() {
        let selection = Selection::new().with_folds(3).with_measure(measure);
        let ended = cross_validate(&sample.data(), &options, &selection).unwrap();
        // The second limit leaves room for just the fits up to the turn.
        let bytes = |fit: PathPoint<'_>| 22 * fit.nonzeros() as u64;
        for limit in [u64::MAX, ended.path().map(bytes).sum::<u64>() + 1, 600] {
            let options = options.clone().with_memory_limit(limit);
            let (model, folds) = (
                fit(&sample.data(), &options).unwrap(),
                Folds::new(&sample.data(), &options, &selection).unwrap(),
            );
            let scores = [0, 1, 2]
                .map(|fold| folds.score(fold, &lambdas(&model), &mut |_| Continue(())).unwrap());
            let bare = scores
                .each_ref()
                .map(|scores| FoldScores::new(scores.values(), scores.converged()).unwrap());
            let whole = cross_validate(&sample.data(), &options, &selection).unwrap();
            assert_eq!(whole.ended_at_memory_limit(), limit == 600);
            assert!(folds.combine(model.clone(), &scores).unwrap() == whole, "{measure}");
            assert!(folds.combine(model, &bare).unwrap() == whole, "{measure}");
        }
    }
}

/// Only the first feature tells the classes apart.
fn one_informative_feature(seed: u64, shrink: impl Fn(usize, f64) -> f64) -> Sample {
    let mut sample = Sample::new(&[80, 80], 9);
    for (at, (x, noise)) in sample.x.iter_mut().zip(noise(seed)).enumerate() {
        let row = at / 9;
        *x = if at % 9 == 0 { shrink(row, noise + 1.5 * f64::from(row >= 80)) } else { noise };
    }
    sample
}

#[test]
fn it_waits_for_a_feature_whose_signal_is_on_a_small_scale() {
    type Shrink = fn(usize, f64) -> f64;
    let factors = [1e4, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0];
    let cases: [(Shrink, Options); 4] = [
        (|_, x| 1e-4 * x, Options::new()),
        (|_, x| 5.0 + 1e-4 * x, Options::new()),
        (|_, x| x, Options::new().with_penalty_factors(factors).with_standardize(true)),
        (|row, x| if row == 100 { 1e5 } else { x }, Options::new().with_standardize(true)),
    ];
    for (case, (shrink, options)) in cases.into_iter().enumerate() {
        let [sample, held_out] = [3, 4].map(|seed| one_informative_feature(seed, shrink));
        // Beside such an outlier the hinge's solver takes minutes.
        let hinge = (case < 3).then_some((Penalty::LASSO, Loss::HINGE));
        for (penalty, loss) in
            [(Penalty::LASSO, Loss::LOG), (Penalty::EXCLUSIVE, Loss::LOG)].into_iter().chain(hinge)
        {
            for selection in [Selection::new(), Selection::new().with_validation(held_out.data())] {
                let options = options.clone().with_penalty(penalty).with_loss(loss);
                let model = cross_validate(&sample.data(), &options, &selection).unwrap();
                let accuracy = model.default_point().assess(&held_out.data()).unwrap().accuracy();
                assert!(accuracy > 0.8, "{accuracy} in case {case} with {penalty} and {loss:?}");
            }
        }
    }
}
