//! Examples with sets of labels: reading, fitting, judging and folding them.

use crate::sample::Sample;
use crate::support::allowed::Allowed;
use crate::support::refused;
use proxfit::ErrorKind::{InvalidInput, Unsupported};
use proxfit::selection::{Folds, Measure, Selection, cross_validate};
use proxfit::svmlight::Reader;
use proxfit::{Classes, Dataset, Loss, Matrix, Options, Penalty};

const ROUNDING: Allowed = Allowed(1e-14);

fn label_sets(text: &str) -> proxfit::Result<Vec<String>> {
    let read = Reader::new().with_multi_label(true).parse(text.as_bytes())?;
    let data = read.dataset()?;
    let names = |row| data.labels_of(row).iter().map(|&k| &*data.classes().names()[k as usize]);
    Ok((0..data.x().rows()).map(|row| Vec::from_iter(names(row)).join("+")).collect())
}

#[test]
fn it_reads_what_scikit_learn_writes() {
    let text = "3,7 1:2\n 2:1\n \n10 \n7,3 1:1\n";
    for text in [text.to_string(), text.replace('\n', "\r\n"), format!("\u{feff}{text}\n\n")] {
        assert_eq!(label_sets(&text).unwrap(), ["3+7", "", "", "10", "7+3"], "{text:?}");
    }
    refused(label_sets("3 1:2\n\n7 1:1\n"), InvalidInput, "line 2 is blank");
    let plain = Reader::new().parse(text.as_bytes()).map(drop).unwrap_err();
    assert!(plain.message().contains("multi-label"), "{plain}");
    assert!(label_sets("3,,7 1:2\n").unwrap_err().message().contains("line 1"));
}

/// The lasso and the loss both add up over the labels.
#[test]
fn a_lasso_is_the_sum_of_its_labels_own_fits() {
    let (sample, two) = (Sample::new(70, 3, true), Classes::numbered(2).unwrap());
    for loss in [Loss::LOG, Loss::HINGE, Loss::SQUARED_HINGE] {
        let options = Options::new()
            .with_penalty(Penalty::LASSO)
            .with_loss(loss)
            .with_lambdas([0.02])
            .with_tol(1e-9);
        let of_label = |label: u32| {
            let has = Vec::from_iter(
                (0..70).map(|row| u32::from(sample.data().labels_of(row).contains(&label))),
            );
            let data = Dataset::new(sample.matrix(), &has, &two).unwrap();
            proxfit::fit(&data, &options).unwrap().default_point().objective()
        };
        let joint = sample.fit(&options).default_point().objective();
        Allowed(2e-9).close(joint, (0..3).map(of_label).sum(), loss.kind());
    }
}

#[test]
fn a_constant_label_gets_a_finite_intercept_and_no_weights() {
    let (x, classes) =
        ([1.0, -1.0, 2.0, -2.0], Classes::numbered(3).unwrap().with_multi_label(true));
    let x = Matrix::row_major(4, 1, &x).unwrap();
    let data = Dataset::multi_label(x, &[0, 2, 3, 5, 6], &[0, 1, 0, 0, 1, 0], &classes).unwrap();
    let model = proxfit::fit(&data, &Options::new().with_lambdas([0.01])).unwrap();
    let fit = model.default_point();
    assert!(fit.has_converged() && fit.weights().all(|weight| weight.1 == 1));
    let first_row = &fit.probabilities(&x, None).unwrap()[..3];
    ROUNDING.all_equal(
        &[first_row[0], first_row[2]],
        &[0.9, 0.1],
        1.0,
        "half an example of each kind",
    );
    assert_eq!(fit.predict_labels(&x, None).unwrap()[..6], [true, true, false, true, false, false]);
    refused(fit.predict(&x, None), Unsupported, "predicts sets of labels");
}

#[test]
fn the_metrics_follow_their_definitions() {
    let sample = Sample::new(90, 4, true);
    let (model, data) = (sample.fit(&Options::new().with_lambdas([0.05])), sample.data());
    let (fit, x) = (model.default_point(), sample.matrix());
    let (found, metrics) = (fit.predict_labels(&x, None).unwrap(), fit.assess(&data).unwrap());
    let truth =
        Vec::from_iter((0..360).map(|at| data.labels_of(at / 4).contains(&(at as u32 % 4))));
    let f1 = |first: usize, step: usize| {
        let pairs = || truth.iter().zip(&found).skip(first).step_by(step);
        let mentions: usize = pairs().map(|(&a, &b)| usize::from(a) + usize::from(b)).sum();
        2.0 * pairs().filter(|(a, b)| **a && **b).count() as f64 / mentions as f64
    };
    let per_label = [0, 1, 2, 3].map(|label| f1(label, 4));
    ROUNDING.all_equal(
        &Vec::from_iter(metrics.per_class().iter().map(|each| each.f1())),
        &per_label,
        1.0,
        "F1",
    );
    ROUNDING.close(metrics.macro_f1(), per_label.iter().sum::<f64>() / 4.0, "macro");
    ROUNDING.close(metrics.micro().f1(), f1(0, 1), "micro");
    let wrong = truth.iter().zip(&found).filter(|(a, b)| a != b).count();
    ROUNDING.close(metrics.hamming_loss(), wrong as f64 / 360.0, "Hamming");
    let exact = truth.chunks(4).zip(found.chunks(4)).filter(|(a, b)| a == b).count();
    ROUNDING.close(metrics.accuracy(), exact as f64 / 90.0, "accuracy");
    ROUNDING.close(metrics.log_loss().unwrap(), fit.loss(), "log loss");
}

#[test]
fn folds_spread_the_rarest_label_and_stay_level() {
    let (sample, options) = (Sample::new(300, 6, true), Options::new());
    let data = sample.data();
    for seed in 0..10 {
        let folds = Folds::new(&data, &options, &Selection::new().with_seed(seed)).unwrap();
        let spread = |keeps: &dyn Fn(usize) -> bool| {
            let counts = [0, 1, 2, 3, 4]
                .map(|fold| (0..300).filter(|&row| folds.ids()[row] == fold && keeps(row)).count());
            counts.iter().max().unwrap() - counts.iter().min().unwrap()
        };
        assert!(data.labels().contains(&5) && spread(&|row| data.labels_of(row).contains(&5)) <= 1);
        assert!(spread(&|_| true) <= 1);
    }
}

/// A held-out F1 comes from the predictions of all the folds together.
#[test]
fn cross_validation_pools_micro_f1() {
    let (sample, options) =
        (Sample::new(60, 3, true), Options::new().with_lambdas([0.02]).with_tol(1e-10));
    let ids = Vec::from_iter((0..60).map(|row| row % 3));
    let selection = Selection::new().with_measure(Measure::MicroF1).with_fold_ids(&ids);
    let model = cross_validate(&sample.data(), &options, &selection).unwrap();
    let (mut hits, mut mentions) = (0, sample.labels.len());
    for fold in 0..3 {
        let weights = Vec::from_iter(ids.iter().map(|&id| f64::from(u8::from(id != fold))));
        let trained =
            proxfit::fit(&sample.data().with_weights(&weights).unwrap(), &options).unwrap();
        let found = trained.default_point().predict_labels(&sample.matrix(), None).unwrap();
        for at in (0..180).filter(|&at| found[at] && ids[at / 3] == fold) {
            hits += usize::from(sample.data().labels_of(at / 3).contains(&(at as u32 % 3)));
            mentions += 1;
        }
    }
    ROUNDING.close(
        model.cross_validation().unwrap().means()[0],
        2.0 * hits as f64 / mentions as f64,
        "micro-F1",
    );
}

#[test]
fn bad_sets_of_labels_are_refused_by_name() {
    let (x, classes) =
        (Matrix::row_major(2, 1, &[1.0, 2.0]).unwrap(), Classes::numbered(2).unwrap());
    refused(
        Dataset::multi_label(x, &[0, 1, 2], &[0, 1], &classes),
        InvalidInput,
        "multi-label classes",
    );
    let classes = classes.with_multi_label(true);
    refused(Dataset::multi_label(x, &[0, 2, 1], &[0], &classes), InvalidInput, "never fall");
    refused(Dataset::multi_label(x, &[0, 1], &[0], &classes), InvalidInput, "starts");
    refused(Dataset::multi_label(x, &[0, 1, 2], &[0, 2], &classes), InvalidInput, "labels[1]");
    let none = Dataset::multi_label(x, &[0, 0, 0], &[], &classes).unwrap();
    refused(proxfit::fit(&none, &Options::new()), InvalidInput, "no example has a label");
    let lq = Options::new().with_penalty(Penalty::lq(0.5).unwrap());
    refused(
        proxfit::fit(&Sample::new(20, 2, true).data(), &lq),
        Unsupported,
        "multi-label does not go with penalty lq",
    );
}
