//! Fits that start from a saved model.

use crate::sample::{FEATURES, Sample, assert_same_minimum, groups};
use crate::support::refused;
use proxfit::ErrorKind::InvalidInput;
use proxfit::selection::{Selection, cross_validate};
use proxfit::{Classes, Dataset, LabelKind, Loss, Matrix, Model, Options, Penalty};

fn warm(options: &Options, start: &Model) -> Options {
    options.clone().with_warm_start(start).unwrap()
}

fn iterations(model: &Model) -> usize {
    model.default_point().iterations()
}

#[test]
fn any_start_leads_to_the_cold_fits_minimum() {
    for (classes, is_multi_label) in [(2, false), (3, false), (3, true)] {
        let [earlier, later] = [100, 130].map(|rows| Sample::new(rows, classes, is_multi_label));
        let overfitted =
            earlier.fit(&Options::new().with_penalty(Penalty::RIDGE).with_lambdas([1e-6]));
        let base = Options::new().with_lambdas([0.03, 0.003]);
        for options in [
            base.clone(),
            base.clone().with_lower([0.0]).with_standardize(true),
            base.clone().with_penalty(Penalty::GROUP).with_groups(groups()),
            base.clone().with_penalty(Penalty::GROUP_CLASS).with_intercept(false),
            base.clone().with_loss(Loss::HINGE),
            base.clone().with_loss(Loss::SQUARED_HINGE).with_penalty(Penalty::RIDGE),
        ] {
            let cold = later.fit(&options);
            for start in [&earlier.fit(&options), &overfitted] {
                let model = later.fit(&warm(&options, start));
                model.path().zip(cold.path()).for_each(|(a, b)| assert_same_minimum(a, b));
            }
        }
    }
}

#[test]
fn classes_and_features_are_matched_by_name() {
    for count in [2, 3] {
        let (sample, options) =
            (Sample::new(100, count, false), Options::new().with_lambdas([0.003]));
        let mut class_names = ["a", "b", "c"][..count].to_vec();
        let mut names = Vec::from_iter((0..FEATURES).map(|feature| format!("x{feature}")));
        let fit = |x: &[f64], labels: &[u32], class_names: &[&str], names: &[String], options| {
            let classes = Classes::named(class_names, LabelKind::Text).unwrap();
            let data = Dataset::new(Matrix::row_major(100, FEATURES, x).unwrap(), labels, &classes);
            proxfit::fit(&data.unwrap().with_feature_names(names).unwrap(), &options).unwrap()
        };
        let start =
            fit(&sample.x, &sample.labels, &class_names, &names, options.clone().with_tol(1e-12));

        let x = Vec::from_iter(sample.x.chunks(FEATURES).flat_map(|row| row.iter().rev()).copied());
        let labels = Vec::from_iter(sample.labels.iter().map(|label| count as u32 - 1 - label));
        class_names.reverse();
        names.reverse();
        let cold = fit(&x, &labels, &class_names, &names, options.clone());
        let again = fit(&x, &labels, &class_names, &names, warm(&options, &start));
        assert!(
            iterations(&again) <= 1 && iterations(&cold) > 2,
            "{} and {}",
            iterations(&again),
            iterations(&cold)
        );
    }
}

#[test]
fn a_non_convex_fit_is_no_worse_than_its_start() {
    let options = Options::new().with_penalty(Penalty::lq(0.5).unwrap()).with_lambdas([0.01]);
    let (sample, sum) =
        (Sample::new(100, 3, false), |model: &Model| model.default_point().objective());
    let start = sample.fit(&options);
    assert!(sum(&sample.fit(&warm(&options, &start))) <= sum(&start) * (1.0 + 1e-12));
}

/// The start has seen the held-out examples.
#[test]
fn the_folds_do_not_use_it() {
    let (sample, options) =
        (Sample::new(60, 3, false), Options::new().with_lambdas([0.1, 0.001]).with_tol(0.1));
    let start = sample.fit(&options.clone().with_tol(1e-9));
    let means = |options: &Options| {
        let model = cross_validate(&sample.data(), options, &Selection::new()).unwrap();
        model.cross_validation().unwrap().means().to_vec()
    };
    assert_eq!(means(&warm(&options, &start)), means(&options));
}

#[test]
fn a_start_with_other_classes_is_refused() {
    let options = Options::new().with_lambdas([0.1]);
    let options = warm(&options, &Sample::new(60, 3, false).fit(&options));
    for (sample, words) in [
        (Sample::new(60, 2, false), r#"the warm start has the class "2", which the data lacks"#),
        (Sample::new(200, 4, false), r#"the data has the class "3", which the warm start lacks"#),
        (Sample::new(60, 3, true), "the warm start is not multi-label"),
    ] {
        refused(proxfit::fit(&sample.data(), &options), InvalidInput, words);
    }
}
