//! Features that are left out, of a fit or of one fold; and the held-out scores that show it.

use crate::sample::{FEATURES, Sample, assert_same_minimum, groups};
use crate::support::refused;
use proxfit::ErrorKind::{InvalidInput, InvalidOption, Unsupported};
use proxfit::selection::{FoldScores, Folds, Selection, cross_validate};
use proxfit::{Dataset, Loss, Matrix, Model, Options, Penalty};
use std::ops::ControlFlow::Continue;

#[test]
fn a_fit_is_that_of_the_other_columns() {
    let sample = Sample::new(120, 3, false);
    // The first two go, which leaves one feature in their group.
    let x = Matrix::strided(120, FEATURES - 2, FEATURES, 1, &sample.x[2..]).unwrap();
    let narrow = Dataset::new(x, &sample.labels, &sample.classes).unwrap();
    let plain = Options::new().with_lambdas([0.02]);
    let grouped =
        |from: usize| plain.clone().with_penalty(Penalty::GROUP).with_groups(&groups()[from..]);
    let hinge = plain.clone().with_loss(Loss::HINGE);
    for (wide, options) in
        [(plain.clone(), plain.clone()), (hinge.clone(), hinge), (grouped(0), grouped(2))]
    {
        let model = sample.fit(&wide.with_excluded([1, 0, 1]));
        assert!(model.default_point().weights().all(|weight| weight.0 >= 2));
        assert_same_minimum(
            model.default_point(),
            proxfit::fit(&narrow, &options).unwrap().default_point(),
        );
        assert_eq!(Model::from_bytes(&model.to_bytes().unwrap()).unwrap(), model);
    }
    let options = plain.with_excluded([FEATURES as u32]);
    refused(proxfit::fit(&sample.data(), &options), InvalidOption, "feature 12, but there are 12");
}

#[test]
fn each_fold_has_its_own_exclusions_and_gives_the_scores_of_its_own_fit() {
    let sample = Sample::new(90, 3, false);
    let (data, ids) = (sample.data(), Vec::from_iter((0..90).map(|row| row % 3)));
    let lists: [&[u32]; 3] = [&[0, 6], &[], &[2]];
    let options = Options::new().with_lambdas([0.1, 0.01]).with_excluded([1]).with_tol(1e-10);
    let selection = Selection::new()
        .with_fold_ids(&ids)
        .with_fold_exclusions(&lists)
        .with_held_out_scores(true);
    let model = cross_validate(&data, &options, &selection).unwrap();
    assert!(model.path().all(|fit| fit.weights().all(|weight| weight.0 != 1)));
    for (fold, list) in (0..).zip(lists) {
        let weights = Vec::from_iter(ids.iter().map(|&id| f64::from(id != fold)));
        let own = proxfit::fit(
            &data.with_weights(&weights).unwrap(),
            &options.clone().with_excluded(list),
        )
        .unwrap();
        for fit in own.path() {
            let kept = model.cross_validation().unwrap().held_out_scores(fit.index()).unwrap();
            let pairs = fit.scores(&data.x(), None).unwrap().into_iter().zip(kept).enumerate();
            assert!(
                pairs
                    .filter(|pair| ids[pair.0 / 3] == fold)
                    .all(|(_, (a, b))| (a - b).abs() < 1e-12)
            );
        }
    }
    assert_eq!(cross_validate(&data, &options.clone().with_threads(3), &selection).unwrap(), model);
    let saved = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
    assert_eq!(saved.cross_validation().unwrap().held_out_scores(0), None);

    // Kept scores do not travel, so the last step finds them again.
    let folds = Folds::new(&data, &options, &selection).unwrap();
    let scores = [0, 1, 2].map(|fold| {
        let scores = folds.score(fold, &[0.1, 0.01], &mut |_| Continue(())).unwrap();
        FoldScores::new(scores.values(), scores.converged()).unwrap()
    });
    assert_eq!(folds.combine(sample.fit(&options), &scores).unwrap(), model);

    let refusal = |selection| cross_validate(&data, &options, &selection);
    refused(refusal(selection.with_fold_exclusions(&lists[1..])), InvalidInput, "exclusions");
    refused(
        refusal(selection.with_fold_exclusions(&[&[], &[], &[99]])),
        InvalidOption,
        "feature 99",
    );
    refused(
        refusal(Selection::new().with_validation(data).with_held_out_scores(true)),
        Unsupported,
        "validation",
    );
}
