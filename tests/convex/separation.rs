//! Unpenalised features that separate classes are found, and the fit still converges.

use crate::problem::Problem;
use proxfit::{Loss, Options, separating_features};

/// Feature 0 overlaps, 1 is constant, 2 is 0 in the last class and no lower elsewhere, 3 parts the first
/// class from the rest at 5, and 4 would part the last but for one example.
fn problem() -> Problem {
    let x = [
        [1.0, 2.0, 0.0, 6.0, 1.0],
        [3.0, 2.0, 1.0, 7.0, 9.0],
        [2.0, 2.0, 2.0, 1.0, 2.0],
        [0.0, 2.0, 0.0, 3.0, 1.0],
        [1.0, 2.0, 0.0, 2.0, 4.0],
        [2.5, 2.0, 0.0, 4.0, 5.0],
    ];
    let problem = Problem::new(x.iter().map(|row| row.to_vec()).collect(), &[0, 0, 1, 1, 2, 2]);
    problem.with(|_| Options::new().with_penalty_factors([0.0; 5]))
}

fn found(problem: &Problem) -> Vec<usize> {
    problem.on_dense(|data| separating_features(data, &problem.options)).unwrap()
}

#[test]
fn only_unpenalised_features_with_a_threshold_between_classes_are_named() {
    let changed = |change: fn(Options) -> Options| found(&problem().with(change));
    assert_eq!(found(&problem()), [2, 3]);
    assert_eq!(changed(|options| options.with_intercept(false)), [2]);
    assert_eq!(changed(|options| options.with_penalty_factors([0.0, 0.0, 1.0, 0.0, 0.0])), [3]);
    assert!(changed(|options| options.with_loss(Loss::HINGE)).is_empty());
    assert_eq!(found(&problem().weighted(&[1.0, 0.0, 1.0, 1.0, 1.0, 1.0])), [2, 3, 4]);
}

#[test]
fn a_path_beside_such_a_feature_converges() {
    let model =
        problem().with(|options| options.with_penalty_factors([1.0, 1.0, 0.0, 1.0, 1.0])).solve();
    assert!(model.path().len() > 10);
}
