use crate::sample::{Sample, warnings};
use proxfit::selection::*;
use proxfit::*;

const LACKS: &str =
    "a class has all its examples in one fold, whose training part therefore lacks the class: ";

fn fold_ids(sample: &Sample, selection: Selection<'_>) -> Vec<u32> {
    Folds::new(&sample.data(), &Options::new(), &selection).unwrap().ids().to_vec()
}

fn warning(model: &Model, kind: WarningKind) -> Option<&str> {
    warnings(model, kind).first().copied()
}

#[test]
fn folds_are_even_overall_and_in_every_class() {
    let sample = Sample::new(&[27, 11, 3, 1], 4);
    for (count, seed) in [(2, 0), (5, 1), (10, 2), (42, 3)] {
        let ids = fold_ids(&sample, Selection::new().with_folds(count).with_seed(seed));
        for class in (0..4).map(Some).chain([None]) {
            let mut sizes = vec![0; count];
            let rows = (0..42).filter(|&row| class.is_none_or(|class| sample.labels[row] == class));
            rows.for_each(|row| sizes[ids[row] as usize] += 1);
            assert!(sizes.iter().max().unwrap() - sizes.iter().min().unwrap() <= 1, "{sizes:?}");
        }
    }
}

#[test]
fn a_seed_keeps_its_folds_in_every_release() {
    let (sample, three) = (Sample::new(&[6, 4], 2), Selection::new().with_folds(3));
    assert_eq!(fold_ids(&sample, three), [0, 0, 1, 1, 2, 2, 2, 0, 0, 1]);
    assert_eq!(fold_ids(&sample, three.with_seed(0)), fold_ids(&sample, three));
    assert_ne!(fold_ids(&sample, three.with_seed(1)), fold_ids(&sample, three));
}

#[test]
fn rows_of_weight_zero_change_nothing() {
    let sample = Sample::new(&[20, 20, 20], 5).with_weights_and_offsets();
    let without = sample.subset(|row| sample.weights.as_ref().unwrap()[row] > 0.0);
    assert!(without.labels.len() < 60);
    let options = Options::new().with_n_lambda(5).with_standardize(true);
    let run =
        |sample: &Sample| cross_validate(&sample.data(), &options, &Selection::new()).unwrap();
    let (with, without) = (run(&sample), run(&without));
    assert_eq!(
        with.cross_validation().unwrap().means(),
        without.cross_validation().unwrap().means()
    );
}

#[test]
fn the_callers_folds_are_renumbered_in_order() {
    let ids = fold_ids(&Sample::new(&[3, 2], 2), Selection::new().with_fold_ids(&[9, 1, 4, 9, 1]));
    assert_eq!(ids, [2, 0, 1, 2, 0]);
}

#[test]
fn a_class_too_small_for_the_folds_is_named_and_scores_stay_finite() {
    let lq = Options::new().with_penalty(Penalty::lq(0.5).unwrap());
    let hinge = Options::new().with_loss(Loss::HINGE);
    for (sizes, name) in [(&[12, 12, 1][..], "\"2\" (1 example)"), (&[12, 1], "\"1\" (1 example)")]
    {
        let sample = Sample::new(sizes, 4);
        let auc = (sizes.len() == 2).then_some((Options::new(), Measure::Auc));
        for (options, measure) in auc.into_iter().chain([
            (Options::new(), Measure::LogLoss),
            (Options::new().with_penalty(Penalty::RIDGE), Measure::LogLoss),
            (Options::new().with_penalty(Penalty::GROUP), Measure::MacroF1),
            (Options::new().with_solver(Solver::Fista).with_max_iter(200), Measure::LogLoss),
            (lq.clone(), Measure::LogLoss),
            (hinge.clone(), Measure::Error),
        ]) {
            let selection = Selection::new().with_measure(measure);
            let model =
                cross_validate(&sample.data(), &options.with_n_lambda(5), &selection).unwrap();
            let results = model.cross_validation().unwrap();
            assert!(results.means().iter().chain(results.standard_errors()).all(|v| v.is_finite()));
            assert_eq!(warning(&model, WarningKind::SmallClass).unwrap(), format!("{LACKS}{name}"));
        }
    }
}

#[test]
fn a_class_within_one_of_the_callers_folds_is_named() {
    let (sample, options) = (Sample::new(&[4, 4, 2], 3), Options::new().with_n_lambda(3));
    let run = |selection| cross_validate(&sample.data(), &options, &selection).unwrap();
    let model = run(Selection::new().with_fold_ids(&[0, 1, 0, 1, 0, 1, 0, 1, 1, 1]));
    assert_eq!(warnings(&model, WarningKind::SmallClass), [format!("{LACKS}\"2\" (2 examples)")]);
    let model = run(Selection::new().with_fold_ids(&[0, 0, 0, 0, 1, 2, 1, 2, 1, 1]));
    assert_eq!(
        warnings(&model, WarningKind::SmallClass),
        ["some classes each have all their examples in one fold, whose training part therefore \
          lacks that class: \"0\" (4 examples), \"2\" (2 examples)"]
    );
    assert_eq!(warning(&run(Selection::new().with_folds(10)), WarningKind::SmallClass), None);
}

#[test]
fn a_rare_class_that_every_fold_trains_on_is_a_warning_only_for_auc() {
    let (sample, options) = (Sample::new(&[40, 4], 3), Options::new().with_n_lambda(3));
    let run = |measure, folds| {
        let selection = Selection::new().with_measure(measure).with_folds(folds);
        let model = cross_validate(&sample.data(), &options, &selection).unwrap();
        warnings(&model, WarningKind::SmallClass).join("\n")
    };
    for measure in [Measure::LogLoss, Measure::Error, Measure::MacroF1] {
        assert_eq!(run(measure, 10), "");
    }
    assert_eq!(run(Measure::Auc, 4), "");
    assert_eq!(
        run(Measure::Auc, 5),
        "measure auc leaves out 1 of the 5 folds, whose held-out part has only one class; use \
         fewer folds, or another measure"
    );
    assert_eq!(
        run(Measure::Auc, 10),
        "measure auc leaves out 6 of the 10 folds, whose held-out parts have only one class; use \
         fewer folds, or another measure"
    );
}

#[test]
fn a_fold_that_trains_on_one_class_is_not_called_unconverged() {
    let lq = Penalty::lq(0.5).unwrap();
    for sample in [Sample::new(&[20, 1], 4), Sample::new(&[1, 20], 4).with_weights_and_offsets()] {
        for penalty in [Penalty::EXCLUSIVE, Penalty::LASSO, Penalty::RIDGE, lq] {
            let options = Options::new().with_penalty(penalty).with_n_lambda(5);
            let model = cross_validate(&sample.data(), &options, &Selection::new()).unwrap();
            assert_eq!(warning(&model, WarningKind::NotConverged), None, "{penalty}");
        }
    }
}

#[test]
fn as_few_as_two_examples_can_be_cross_validated() {
    for sizes in [&[1, 1][..], &[1, 1, 1]] {
        let sample = Sample::new(sizes, 3);
        let model = cross_validate(&sample.data(), &Options::new(), &Selection::new()).unwrap();
        assert_eq!(model.cross_validation().unwrap().folds(), sizes.len());
    }
}

#[test]
fn a_best_lambda_at_either_end_is_a_warning() {
    let sample = Sample::new(&[30, 30], 20);
    let end = |options: Options| {
        let options = options.with_penalty(Penalty::LASSO);
        let model = cross_validate(&sample.data(), &options, &Selection::new()).unwrap();
        warning(&model, WarningKind::BestAtEnd).map(String::from)
    };
    assert_eq!(end(Options::new()), None);
    assert_eq!(end(Options::new().with_lambdas([0.1])), None);
    assert!(end(Options::new().with_lambdas([1.0, 0.1])).unwrap().contains("last"));
    assert!(end(Options::new().with_lambdas([0.02, 1e-5])).unwrap().contains("first"));
    assert!(end(Options::new().with_lambda_min_ratio(0.5)).unwrap().contains("than its 5.0e-1"));
    assert!(end(Options::new().with_memory_limit(100)).unwrap().contains("memory-limit"));
}

#[test]
fn a_perfect_ranking_at_the_first_lambda_is_not_called_useless() {
    let mut sample = Sample::new(&[30, 30], 1);
    sample.x[..30].iter_mut().for_each(|x| *x += 2.0);
    let selection = Selection::new().with_measure(proxfit::selection::Measure::Auc);
    let model = cross_validate(&sample.data(), &Options::new(), &selection).unwrap();
    assert!(warning(&model, WarningKind::BestAtEnd).unwrap().contains("may rank well"));
}

#[test]
fn folds_that_do_not_converge_are_a_warning() {
    let sample = Sample::new(&[30, 30], 20);
    let run = |options| cross_validate(&sample.data(), &options, &Selection::new()).unwrap();
    let options = Options::new().with_lambdas([1e-3]).with_tol(1e-9);
    assert_eq!(warning(&run(options.clone()), WarningKind::NotConverged), None);
    let hurried = run(options.with_max_iter(1));
    assert!(warning(&hurried, WarningKind::NotConverged).unwrap().starts_with("5 of the 5 fits"));
}

#[test]
fn choices_that_cannot_work_are_refused_by_name() {
    let (three, two) = (Sample::new(&[2, 2, 2], 3), Sample::new(&[3, 3], 3));
    let weighted = Sample { weights: Some(vec![0.0, 1.0, 1.0, 1.0, 1.0, 1.0]), ..two.clone() };
    let (narrow, offset) = (Sample::new(&[3, 3], 2), two.clone().with_weights_and_offsets());
    let one_class = two.subset(|row| row < 3);
    let (plain, any) = (Options::new(), Selection::new());
    let hinge = Options::new().with_loss(Loss::HINGE);
    let bounded = Options::new().with_penalty(Penalty::lq(0.5).unwrap()).with_norm_bound(1.0);
    let (ids, auc) = (&[0, 1, 0, 1, 0, 1], any.with_measure(Measure::Auc));
    for (sample, options, selection, cause) in [
        (&two, &plain, any.with_folds(1), "folds is 1"),
        (&two, &plain, any.with_folds(7), "number of examples, 6"),
        (&two, &plain, any.with_fold_ids(&[0, 1]), "fold-ids has 2 values"),
        (&two, &plain, any.with_fold_ids(&[3; 6]), "one fold"),
        (
            &weighted,
            &plain,
            any.with_fold_ids(&[7, 1, 1, 2, 2, 2]),
            "fold 7 has a total weight of 0",
        ),
        (&two, &plain, any.with_fold_ids(ids).with_seed(1), "seed does not go with fold-ids"),
        (&two, &plain, any.with_validation(two.data()).with_folds(2), "folds does not go with"),
        (&two, &plain, any.with_validation(two.data()).with_fold_ids(ids), "fold-ids does not go"),
        (&two, &plain, any.with_validation(narrow.data()), "has 2 columns"),
        (&two, &plain, any.with_validation(offset.data()), "offsets"),
        (&two, &plain, auc.with_validation(one_class.data()), "both classes"),
        (&two, &plain, auc.with_folds(6), "fewer folds"),
        (&three, &plain, auc, "two classes"),
        (&two, &hinge, any.with_measure(Measure::LogLoss), "hinge"),
        (&two, &bounded, any, "norm-bound"),
    ] {
        let error = cross_validate(&sample.data(), options, &selection).unwrap_err();
        assert!(error.message().contains(cause), "{cause}: {error}");
    }
}
