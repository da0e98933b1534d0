//! Limits, stopping and threads.

use crate::generate::{mixture, text};
use crate::problem::{NAMED, Problem, assert_same_minimum};
use proxfit::{Penalty, Status};
use std::ops::ControlFlow;

#[test]
fn running_out_of_iterations_is_a_status_with_a_true_gap() {
    let problem = Problem::ramp().with(|options| options.with_lambdas([0.375, 0.1, 0.01]));
    let (cut, full) = (problem.with(|options| options.with_max_iter(1)).fit(), problem.solve());
    let statuses: Vec<Status> = cut.path().map(|point| point.status()).collect();
    assert_eq!(statuses, [Status::Converged, Status::MaxIterations, Status::MaxIterations]);
    assert!(cut.path().all(|point| point.iterations() <= 1));
    cut.path().zip(full.path()).for_each(|(a, b)| assert_same_minimum(a, b, "cut short"));
}

#[test]
fn a_stopped_path_keeps_its_finished_lambdas() {
    let problem = mixture(40, 8, 3).with(|options| options.with_n_lambda(10).with_tol(1e-6));
    let stop = &mut |progress: &proxfit::Progress| match progress.done() {
        0..3 => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    };
    let model =
        problem.on_dense(|data| proxfit::fit_with_progress(data, &problem.options, stop)).unwrap();
    assert_eq!((model.path().len(), model.default_point().status()), (4, Status::Stopped));
    for (kept, whole) in model.path().zip(problem.solve().path()).take(3) {
        assert_eq!((kept.status(), kept.objective()), (Status::Converged, whole.objective()));
    }
}

#[test]
fn a_path_ends_at_its_memory_limit() {
    let problem = mixture(40, 50, 3)
        .with(|o| o.with_penalty(Penalty::RIDGE).with_tol(1e-4).with_memory_limit(8000));
    let model = problem.fit();
    assert!((1..10).contains(&model.path().len()));
    assert_eq!(model.default_point().status(), Status::MemoryLimit);
}

#[test]
fn threads_change_no_bit() {
    let problem = text(4500, 600, 20)
        .with(|options| options.with_tol(1e-3).with_n_lambda(3).with_lambda_min_ratio(0.01));
    for penalty in NAMED {
        let on = |threads| {
            problem
                .with(|o| o.with_penalty(penalty).with_threads(threads))
                .solve()
                .to_bytes()
                .unwrap()
        };
        assert!(on(1) == on(3), "{penalty}");
    }
}

#[test]
fn concurrent_fits_do_not_disturb_each_other() {
    let fit =
        || Problem::identity().with(|options| options.with_tol(1e-8)).solve().to_bytes().unwrap();
    let (serial, threads) = (fit(), [(); 4].map(|()| std::thread::spawn(fit)));
    assert!(threads.into_iter().all(|thread| thread.join().unwrap() == serial));
}
