use crate::sample::Sample;
use proxfit::selection::*;
use proxfit::*;
use std::ops::ControlFlow::{Break, Continue};

/// More features than examples, so that the default path ends early.
fn wide() -> Sample {
    Sample::new(&[15, 12, 9], 60).with_weights_and_offsets()
}

#[test]
fn any_number_of_threads_gives_the_same_bytes() {
    let (sample, selection) = (wide(), Selection::new().with_seed(3));
    for penalty in [Penalty::EXCLUSIVE, Penalty::LASSO] {
        let run = |threads| {
            let options = Options::new().with_penalty(penalty).with_threads(threads);
            cross_validate(&sample.data(), &options, &selection).unwrap()
        };
        let serial = run(1);
        assert!(serial.path().len() < 100);
        for threads in [2, 4, 16] {
            assert!(run(threads).to_bytes() == serial.to_bytes(), "{threads} threads");
        }
    }
}

#[test]
fn the_separate_steps_give_the_same_model() {
    let (sample, options, selection) = (wide(), Options::new(), Selection::new().with_folds(3));
    let model = fit(&sample.data(), &options).unwrap();
    let lambdas: Vec<_> = model.path().map(|fit| fit.lambda()).collect();
    let new_folds = || Folds::new(&sample.data(), &options, &selection).unwrap();
    let scores = [0, 1, 2].map(|fold| {
        let scores = new_folds().score(fold, &lambdas, &mut |_| Continue(())).unwrap();
        FoldScores::new(scores.values(), scores.converged()).unwrap()
    });
    let combined = new_folds().combine(model.clone(), &scores).unwrap();
    assert!(combined == cross_validate(&sample.data(), &options, &selection).unwrap());

    let stopped = new_folds().score(0, &lambdas, &mut |_| Break(())).unwrap();
    let other = fit(&Sample::new(&[2, 2], 2).data(), &options).unwrap();
    for (error, cause) in [
        (new_folds().combine(model.clone(), &scores[..2]).err(), "2 values; expected 3"),
        (new_folds().combine(model, &vec![stopped; 3]).err(), "fold 0 has"),
        (new_folds().combine(other, &scores).err(), "other data"),
        (new_folds().score(3, &lambdas, &mut |_| Continue(())).err(), "fold is 3"),
        (new_folds().score(0, &[0.1, 1.0], &mut |_| Continue(())).err(), "falling"),
        (new_folds().score(0, &[], &mut |_| Continue(())).err(), "one or more"),
        (FoldScores::new(&[f64::NAN], &[true]).err(), "NaN"),
    ] {
        assert!(error.unwrap().message().contains(cause), "{cause}");
    }
}

#[test]
fn progress_comes_on_the_calling_thread_and_reaches_its_total() {
    let (sample, caller) = (wide(), std::thread::current().id());
    for threads in [1, 3] {
        let (options, mut last) = (Options::new().with_threads(threads), (0, 0));
        let mut watch = |progress: &Progress| {
            assert_eq!(std::thread::current().id(), caller);
            assert!(progress.done() <= progress.total());
            last = (progress.done(), progress.total());
            Continue(())
        };
        let model =
            cross_validate_with_progress(&sample.data(), &options, &Selection::new(), &mut watch);
        let fits = 6 * model.unwrap().path().len();
        assert_eq!(last, (fits, fits));
    }
}

#[test]
fn a_stopped_run_returns_the_lambdas_so_far_and_no_scores() {
    let sample = wide();
    let (folds, validation) = (Selection::new(), Selection::new().with_validation(sample.data()));
    for (selection, threads, stop_at) in [
        (folds, 1, 1),
        (folds, 1, 5),
        (folds, 1, 35),
        (folds, 3, 1),
        (folds, 3, 5),
        (validation, 1, 5),
    ] {
        let options =
            Options::new().with_threads(threads).with_n_lambda(20).with_lambda_min_ratio(1e-3);
        let mut calls = 0;
        let mut count = |_: &Progress| {
            calls += 1;
            if calls < stop_at { Continue(()) } else { Break(()) }
        };
        let model = cross_validate_with_progress(&sample.data(), &options, &selection, &mut count);
        let model = model.unwrap();
        assert_eq!(calls, stop_at);
        assert_eq!(
            (model.cross_validation(), model.default_point().status()),
            (None, Status::Stopped)
        );
        assert!(model.path().len() <= stop_at + 1);
    }
}
