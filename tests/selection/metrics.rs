use crate::sample::{Sample, assert_close};
use proxfit::svmlight::Reader;
use proxfit::*;
use serde_json::Value;

fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(numbers).collect(),
        _ => value.as_f64().into_iter().collect(),
    }
}

/// A model whose scores are just the offsets.
fn pass_through(classes: &Classes) -> Model {
    let (count, labels) = (classes.len(), Vec::from_iter(0..classes.len() as u32));
    let (x, offsets) = (vec![0.0; count], vec![0.0; count * classes.columns()]);
    let data = Dataset::new(Matrix::row_major(count, 1, &x).unwrap(), &labels, classes).unwrap();
    fit(&data.with_offsets(&offsets).unwrap(), &Options::new().with_intercept(false)).unwrap()
}

#[test]
fn every_metric_matches_scikit_learn() {
    let cases: Vec<Value> = serde_json::from_str(include_str!("../fixtures/metrics.json")).unwrap();
    assert_eq!(cases.len(), 8);
    for case in cases {
        let labels: Vec<u32> = numbers(&case["labels"]).iter().map(|&label| label as u32).collect();
        let count = case["confusion"].as_array().unwrap().len();
        let scores = numbers(&case["scores"]);
        let sample = Sample {
            features: 1,
            x: vec![0.0; labels.len()],
            labels,
            classes: Classes::numbered(count).unwrap(),
            weights: Some(numbers(&case["weights"])),
            offsets: Some(if count == 2 {
                scores.chunks(2).map(|z| z[1]).collect()
            } else {
                scores
            }),
        };
        let metrics = pass_through(&sample.classes).default_point().assess(&sample.data()).unwrap();
        let mut confusion = vec![0.0; count * count];
        metrics.confusion().for_each(|(row, column, sum)| confusion[row * count + column] = sum);
        let per_class = metrics.per_class().iter();
        let per_class = per_class.flat_map(|c| [c.precision(), c.recall(), c.f1(), c.support()]);
        for (name, found) in [
            ("accuracy", vec![metrics.accuracy()]),
            ("log_loss", Vec::from_iter(metrics.log_loss())),
            ("auc", Vec::from_iter(metrics.auc())),
            ("macro", vec![metrics.macro_precision(), metrics.macro_recall(), metrics.macro_f1()]),
            ("per_class", per_class.collect()),
            ("confusion", confusion),
        ] {
            let expected = numbers(&case[name]);
            assert_eq!(found.len(), expected.len(), "{name}");
            found
                .iter()
                .zip(expected)
                .for_each(|(&found, value)| assert_close(found, value, 1e-13));
        }
    }
}

fn fit_text(text: &str, options: Options) -> Model {
    let data = Reader::new().parse(text.as_bytes()).unwrap();
    fit(&data.dataset().unwrap(), &options.with_lambdas([0.1])).unwrap()
}

fn assess_text(model: &Model, text: &str) -> Result<metrics::Metrics> {
    model.default_point().assess(&Reader::new().parse(text.as_bytes())?.dataset()?)
}

#[test]
fn classes_are_matched_by_name_and_unknown_ones_count_as_errors() {
    let model = fit_text("1 1:1\n2 2:1\n3 3:1", Options::new());
    assert_eq!(assess_text(&model, "3.0 3:1\n+2 2:1").unwrap().accuracy(), 1.0);
    let metrics = assess_text(&model, "3 3:1\n0 3:1").unwrap();
    assert_eq!(metrics.class_names(), ["1", "2", "3", "0"]);
    assert_eq!(metrics.confusion().collect::<Vec<_>>(), [(2, 2, 1.0), (3, 2, 1.0)]);
    assert_eq!((metrics.accuracy(), metrics.macro_f1()), (0.5, 1.0 / 3.0));
    assert!(metrics.log_loss().unwrap().is_finite());
    assert!(assess_text(&model, "cat 1:1").unwrap_err().message().contains("\"cat\""));
}

#[test]
fn sparse_rows_may_be_narrower_than_the_model_but_dense_ones_may_not() {
    let model = fit_text("a 1:1\nb 2:1\nc 3:1", Options::new());
    assert_eq!(assess_text(&model, "b 2:1").unwrap().accuracy(), 1.0);
    let narrow = Matrix::row_major(1, 2, &[0.0, 1.0]).unwrap();
    let error = model.default_point().predict(&narrow, None).unwrap_err();
    assert_eq!(error.message(), "x has 2 columns, but the model has 3 features");
}

#[test]
fn undefined_metrics_are_absent() {
    let hinge = fit_text("1 1:1\n0 1:-1", Options::new().with_loss(Loss::HINGE));
    let metrics = assess_text(&hinge, "1 1:1\n0 1:-1").unwrap();
    assert_eq!((metrics.log_loss(), metrics.auc()), (None, Some(1.0)));
    assert_eq!(assess_text(&hinge, "1 1:1").unwrap().auc(), None);
}

#[test]
fn only_the_ratios_of_weights_matter() {
    let sample = Sample::new(&[15, 15], 3).with_weights_and_offsets();
    let model = fit(&sample.data(), &Options::new().with_lambdas([0.1])).unwrap();
    let figures = |scale: f64| {
        let weights = sample.weights.iter().flatten().map(|weight| weight * scale).collect();
        let scaled = Sample { weights: Some(weights), ..sample.clone() };
        let metrics = model.default_point().assess(&scaled.data()).unwrap();
        [
            metrics.accuracy(),
            metrics.macro_f1(),
            metrics.log_loss().unwrap(),
            metrics.auc().unwrap(),
        ]
    };
    for scale in [1e-300, 4e307] {
        figures(scale).iter().zip(figures(1.0)).for_each(|(&a, b)| assert_close(a, b, 1e-14));
    }
}

#[test]
fn sparsity_statistics_follow_their_definitions() {
    let deviation = |rates: Vec<f64>| {
        let mean = rates.iter().sum::<f64>() / rates.len() as f64;
        (rates.iter().map(|rate| (rate - mean).powi(2)).sum::<f64>() / rates.len() as f64).sqrt()
    };
    let sample = Sample::new(&[20, 10, 6, 4], 12);
    for penalty in [Penalty::LASSO, Penalty::GROUP, Penalty::EXCLUSIVE] {
        let options = Options::new().with_penalty(penalty).with_n_lambda(8);
        for point in fit(&sample.data(), &options).unwrap().path() {
            let mut weights = [0.0; 48];
            point.dense_weights(&mut weights).unwrap();
            let used = weights.map(|weight| f64::from(weight != 0.0));
            let by_feature: Vec<f64> = used.chunks(4).map(|row| row.iter().sum()).collect();
            let by_class: Vec<f64> = (0..4).map(|k| used[k..].iter().step_by(4).sum()).collect();
            let found = point.sparsity().unwrap();
            assert_close(found.zero_fraction(), 1.0 - used.iter().sum::<f64>() / 48.0, 1e-15);
            assert_eq!(found.features_used(), by_feature.iter().filter(|&&n| n > 0.0).count());
            assert!(found.features_kept().iter().map(|&n| n as f64).eq(by_class.iter().copied()));
            assert_close(found.std_class(), deviation(by_feature) / 4.0, 1e-15);
            assert_close(found.std_feature(), deviation(by_class) / 12.0, 1e-15);
        }
    }
}

#[test]
fn sparsity_needs_no_memory_for_unused_features() {
    let model = fit_text("1 4000000000:1\n0 1:1", Options::new().with_penalty(Penalty::RIDGE));
    let sparsity = model.default_point().sparsity().unwrap();
    assert_close(sparsity.std_class(), (5e-10_f64 * (1.0 - 5e-10)).sqrt(), 1e-18);
    let empty = fit_text("1\n0", Options::new()).default_point().sparsity().unwrap();
    assert_eq!((empty.zero_fraction(), empty.std_class(), empty.std_feature()), (1.0, 0.0, 0.0));
}
