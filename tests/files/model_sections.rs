//! What a model knows beyond its fits, and how its file keeps that.

use crate::model_file::{CROSS_VALIDATED_1, cross_validated};
use crate::svmlight::parse;
use proxfit::selection::{Selection, cross_validate};
use proxfit::*;

/// What [`with_every_section`] gave in the release that introduced the optional sections.
pub const EVERY_SECTION: &[u8] = include_bytes!("../fixtures/format-1-sections.model");

const OVERLAPPING: &str = "a 1:1 2:3\na 1:2 3:1\na 1:-1 2:1\na 1:3 2:2\na 1:1\n\
                           b 1:-2 2:1\nb 1:1 3:2\nb 1:-1 3:1\nb 1:-3 2:1\nb 2:1 3:1";

fn fitted(options: &Options) -> Model {
    fit(&parse(OVERLAPPING).dataset().unwrap(), options).unwrap()
}

fn saved(model: &Model) -> Model {
    Model::from_bytes(&model.to_bytes().unwrap()).unwrap()
}

fn with_every_section() -> Model {
    let options = Options::new().with_penalty(Penalty::LASSO).with_memory_limit(200);
    let (options, folds) = (options.with_n_lambda(20), Selection::new().with_folds(5));
    let mut model =
        cross_validate(&parse(OVERLAPPING).dataset().unwrap(), &options, &folds).unwrap();
    model.set_default_choice(DefaultChoice::OneStandardError).unwrap();
    model
}

#[test]
fn a_file_with_every_section_still_opens() {
    let model = Model::from_bytes(EVERY_SECTION).unwrap();
    let results = model.cross_validation().unwrap();
    assert_eq!((results.folds(), results.fold_ids()), (5, None));
    assert_eq!(model.default_choice(), Some(DefaultChoice::OneStandardError));
    assert!(model.ended_at_memory_limit() && model.path().all(|fit| fit.has_converged()));
    assert!((model.feature_deviation(0).unwrap() - 3.09_f64.sqrt()).abs() < 1e-14);
}

#[test]
fn the_file_keeps_the_default_choice() {
    let mut model = with_every_section();
    let results = model.cross_validation().unwrap().clone();
    assert_ne!(results.best_index(), results.one_se_index());
    assert_eq!(saved(&model).default_point().index(), results.one_se_index());
    model.set_default_choice(DefaultChoice::Best).unwrap();
    assert_eq!(saved(&model).default_point().index(), results.best_index());
    let old = Model::from_bytes(CROSS_VALIDATED_1).unwrap();
    assert_eq!(old.default_choice(), Some(DefaultChoice::Best));

    let mut plain = fitted(&Options::new().with_lambdas([0.1]));
    assert_eq!(plain.default_choice(), None);
    assert_eq!(
        plain.set_default_choice(DefaultChoice::OneStandardError).unwrap_err().message(),
        "the default choice 1se needs a cross-validated model"
    );
}

#[test]
fn nobody_chose_the_end_of_a_default_path() {
    assert_eq!(
        saved(&fitted(&Options::new().with_n_lambda(3)))
            .check_default_point()
            .unwrap_err()
            .message(),
        "no lambda was chosen among the 3 of this path, and the last one usually overfits; \
         cross-validate, or name a lambda"
    );
    for options in [
        Options::new().with_lambdas([1.0, 0.1]),
        Options::new().with_n_lambda(3).with_lambda_min_ratio(0.1),
        Options::new().with_n_lambda(1),
        Options::new().with_penalty(Penalty::lq(0.5).unwrap()).with_norm_bound(2.0),
    ] {
        assert_eq!(fitted(&options).check_default_point(), Ok(()));
    }
    assert_eq!(with_every_section().check_default_point(), Ok(()));
}

#[test]
fn a_file_holds_nothing_for_each_example() {
    let size = |copies: usize| {
        let data = parse("a 1:1\nb 1:-1\n".repeat(copies));
        let options = Options::new().with_lambdas([0.1]);
        let model = cross_validate(&data.dataset().unwrap(), &options, &Selection::new()).unwrap();
        assert_eq!(model.cross_validation().unwrap().fold_ids().unwrap().len(), 2 * copies);
        model.to_bytes().unwrap().len()
    };
    assert_eq!(size(10), size(1000));
    for model in [Model::from_bytes(CROSS_VALIDATED_1).unwrap(), cross_validated()] {
        let copy = saved(&model);
        let results = copy.cross_validation().unwrap();
        assert_eq!((results.folds(), results.fold_ids()), (2, None));
    }
}

#[test]
fn the_memory_limit_hides_no_other_status() {
    for penalty in [Penalty::LASSO, Penalty::lq(0.5).unwrap()] {
        let options = Options::new().with_penalty(penalty).with_lambdas([1e-2, 1e-3]);
        let options = options.with_memory_limit(1);
        for (options, status) in [
            (options.clone().with_max_iter(1), Status::MaxIterations),
            (options, Status::MemoryLimit),
        ] {
            let model = saved(&fitted(&options));
            let fit = model.default_point();
            assert!(model.ended_at_memory_limit() && fit.lambda() == 1e-2);
            assert_eq!(
                (fit.status(), fit.has_converged()),
                (status, status == Status::MemoryLimit)
            );
        }
    }
    assert!(!fitted(&Options::new()).ended_at_memory_limit());
}

/// The first release wrote these from [`OVERLAPPING`], with the options of the test above.
#[test]
fn the_certificates_tell_what_the_memory_limit_hid_in_an_old_file() {
    for (file, converged) in [
        (&include_bytes!("../fixtures/format-1-limit-lasso.model")[..], true),
        (include_bytes!("../fixtures/format-1-limit-lasso-max-iter.model"), false),
        (include_bytes!("../fixtures/format-1-limit-lq.model"), true),
        (include_bytes!("../fixtures/format-1-limit-lq-max-iter.model"), false),
    ] {
        let old = Model::from_bytes(file).unwrap();
        for model in [saved(&old), old] {
            let fit = model.default_point();
            assert_eq!((fit.status(), fit.has_converged()), (Status::MemoryLimit, converged));
            assert!(model.ended_at_memory_limit());
        }
    }
}

#[test]
fn the_features_in_use_have_their_weighted_deviations() {
    // Column 0 is empty, 1 is far from zero, 2 is sparse, and 3 is constant.
    let data = parse("a 2:1001 3:8 4:5\na 2:1003 4:5\nb 2:1003 4:5\nb 2:1005 4:5\nb 2:9 3:9 4:5");
    let data = data.dataset().unwrap().with_weights(&[1.0, 1.0, 1.0, 1.0, 0.0]).unwrap();
    let ridge = Options::new().with_penalty(Penalty::RIDGE).with_lambdas([1.0, 0.1]);
    let bounded = Options::new().with_penalty(Penalty::lq(0.5).unwrap()).with_norm_bound(3.0);
    let expected = [0.0, 2.0_f64.sqrt(), 12.0_f64.sqrt(), 0.0];
    for model in [
        fit(&data, &ridge),
        fit(&data, &ridge.clone().with_standardize(true)),
        fit(&data, &bounded),
        cross_validate(&data, &ridge, &Selection::new().with_folds(2)),
    ] {
        let model = saved(&model.unwrap());
        let used: Vec<_> = model.path().flat_map(|fit| fit.weights()).map(|w| w.0).collect();
        assert!(!used.is_empty());
        for (feature, expected) in expected.into_iter().enumerate() {
            let found = model.feature_deviation(feature);
            assert_eq!(found.is_some(), used.contains(&feature));
            assert!(found.is_none_or(|found| (found - expected).abs() < 1e-12), "{found:?}");
        }
    }
    assert_eq!(Model::from_bytes(CROSS_VALIDATED_1).unwrap().feature_deviation(0), None);
}

/// A ridge fit to a table with the columns `size`, `colour` and `y`.
pub const FROM_A_TABLE: &[u8] = include_bytes!("../fixtures/format-1-table.model");

fn colours(features: [usize; 2]) -> TableCoding {
    let indicator = |(feature, level): (usize, &str)| Indicator {
        feature,
        column: "colour".into(),
        level: level.into(),
    };
    let indicators = features.into_iter().zip(["blue", "red"]).map(indicator).collect();
    TableCoding { label: "y".into(), indicators }
}

#[test]
fn a_model_from_a_table_keeps_its_levels() {
    let model = Model::from_bytes(FROM_A_TABLE).unwrap();
    assert_eq!(model.feature_names().unwrap(), ["size", "colour=blue", "colour=red"]);
    let coding = model.table_coding().unwrap();
    assert_eq!(coding, &colours([1, 2]));
    assert_eq!([0, 2].map(|t| coding.indicator(t)), [None, Some(&coding.indicators[1])]);
    assert_eq!(model.to_bytes().unwrap(), FROM_A_TABLE);
}

#[test]
fn a_coding_must_suit_the_features() {
    let mut model = Model::from_bytes(FROM_A_TABLE).unwrap();
    let mut without_level = colours([1, 2]);
    without_level.indicators[0].level.clear();
    for coding in [colours([2, 1]), colours([1, 1]), colours([1, 3]), without_level] {
        assert_eq!(model.set_table_coding(coding).unwrap_err().kind(), ErrorKind::InvalidInput);
    }
    let error = fitted(&Options::new().with_lambdas([1.0])).set_table_coding(colours([1, 2]));
    assert!(error.unwrap_err().message().contains("needs feature names"));
}
