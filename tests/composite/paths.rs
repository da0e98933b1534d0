//! Default paths under groups, sums of norms and bounds.

use crate::sample::{FEATURES, Sample, assert_same_minimum, groups};
use crate::support::refused;
use proxfit::ErrorKind::{InvalidOption, Unsupported};
use proxfit::{Dataset, Loss, Matrix, Options, Penalty, Solver, selection};

fn with(penalty: Penalty) -> Options {
    Options::new().with_penalty(penalty)
}

fn every_kind() -> Vec<Options> {
    let mut kinds = vec![
        with(Penalty::GROUP).with_groups(groups()),
        with(Penalty::EXCLUSIVE).with_groups(groups()),
        with(Penalty::LASSO).with_group_ratio(0.5).with_groups(groups()),
        with(Penalty::EXCLUSIVE).with_group_ratio(0.3),
        with(Penalty::RIDGE),
        with(Penalty::LASSO),
        with(Penalty::EXCLUSIVE_FEATURE),
    ];
    kinds.extend(
        kinds.clone().into_iter().map(|options| options.with_lower([0.0]).with_upper([1.5])),
    );
    kinds.extend(kinds.clone().into_iter().map(|options| options.with_loss(Loss::SQUARED_HINGE)));
    kinds
}

#[test]
fn a_default_path_converges_within_its_bounds_to_the_fits_of_single_lambdas() {
    for sample in [Sample::new(80, 2, false), Sample::new(80, 3, false), Sample::new(80, 3, true)] {
        for options in every_kind() {
            let model = sample.fit(&options);
            assert!(model.path().all(|fit| fit.has_converged()), "{options:?}");
            let mut weights = model.path().flat_map(|fit| fit.weights());
            assert!(options.lower().is_none() || weights.all(|w| (0.0..=1.5).contains(&w.2)));
            for fit in model.path().step_by(9) {
                let alone = sample.fit(&options.clone().with_lambdas([fit.lambda()]));
                assert_same_minimum(fit, alone.default_point());
            }
        }
    }
}

#[test]
fn lambda_max_is_where_the_first_weight_enters() {
    let sample = Sample::new(80, 3, false);
    let is_norm = |options: &Options| options.penalty().power() == 1.0;
    for options in every_kind().into_iter().filter(is_norm) {
        let first = sample.fit(&options.clone().with_n_lambda(1)).lambda_max().unwrap();
        let model =
            sample.fit(&options.with_lambdas([1.001 * first, 0.99 * first]).with_tol(1e-10));
        assert_eq!(Vec::from_iter(model.path().map(|fit| fit.nonzeros() > 0)), [false, true]);
    }
}

#[test]
fn a_group_enters_whole() {
    let model = Sample::new(80, 3, false).fit(&with(Penalty::GROUP).with_groups(groups()));
    let mut counts = Vec::from_iter(model.path().map(|fit| fit.nonzeros()));
    counts.dedup();
    assert!(counts.len() > 2 && counts.iter().all(|count| count % 9 == 0), "{counts:?}");
}

#[test]
fn sparse_and_dense_data_give_the_same_minimum() {
    let sample = Sample::new(80, 3, false);
    let (mut starts, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
    for row in sample.x.chunks(FEATURES) {
        for (index, &value) in (0i32..).zip(row).filter(|entry| *entry.1 != 0.0) {
            indices.push(index);
            values.push(value);
        }
        starts.push(values.len() as i32);
    }
    let x = Matrix::csr(80, FEATURES, &starts[..], &indices[..], &values).unwrap();
    let sparse = Dataset::new(x, &sample.labels, &sample.classes).unwrap();
    for options in every_kind().into_iter().map(|options| options.with_lambdas([0.01])) {
        let model = proxfit::fit(&sparse, &options).unwrap();
        assert_same_minimum(model.default_point(), sample.fit(&options).default_point());
    }
}

#[test]
fn cross_validation_gives_the_same_model_on_any_number_of_threads() {
    let (sample, folds) = (Sample::new(60, 3, false), selection::Selection::new());
    for options in every_kind() {
        let [one, two] = [1, 2].map(|threads| {
            let options = options.clone().with_n_lambda(6).with_threads(threads);
            selection::cross_validate(&sample.data(), &options, &folds).unwrap().to_bytes().unwrap()
        });
        assert_eq!(one, two, "{options:?}");
    }
}

#[test]
fn bad_groups_and_bounds_are_refused_by_name() {
    let sample = Sample::new(20, 2, false);
    let lq = Penalty::lq(0.5).unwrap();
    for (options, kind, words) in [
        (with(Penalty::GROUP).with_groups([1, 2]), InvalidOption, "2 group labels for 12 features"),
        (Options::new().with_lower([0.5]), InvalidOption, "lower is 0.5; it must be at most 0"),
        (Options::new().with_upper([1.0, f64::NAN]), InvalidOption, "upper[1] is NaN"),
        (Options::new().with_upper([1.0, 2.0]), InvalidOption, "2 upper bounds for 12 features"),
        (Options::new().with_group_ratio(1.5), InvalidOption, "group-ratio is 1.5"),
        (with(Penalty::LASSO).with_groups(groups()), Unsupported, "unless group-ratio is given"),
        (
            with(Penalty::RIDGE).with_group_ratio(0.5),
            Unsupported,
            "group-ratio does not go with penalty ridge",
        ),
        (with(lq).with_lower([0.0]), Unsupported, "lower does not go with penalty lq"),
        (
            with(lq).with_loss(Loss::SQUARED_HINGE),
            Unsupported,
            "squared-hinge loss does not go with penalty lq",
        ),
        (Options::new().with_lower([0.0]).with_loss(Loss::HINGE), Unsupported, "use squared-hinge"),
        (
            Options::new().with_groups(groups()).with_solver(Solver::Fista),
            Unsupported,
            "solver fista",
        ),
    ] {
        refused(proxfit::fit(&sample.data(), &options), kind, words);
    }
}

/// The rounding of a large feature's gradient dwarfs a tiny lambda, but costs nothing behind a bound.
#[test]
fn a_large_feature_that_a_bound_holds_at_zero_hides_no_convergence() {
    let mut sample = Sample::new(80, 2, false);
    sample.x.chunks_mut(FEATURES).for_each(|row| row[0] *= 1e6);
    let model = sample.fit(&with(Penalty::LASSO).with_lower([0.0]).with_lambdas([1e-8]));
    let fit = model.default_point();
    assert!(fit.has_converged() && fit.weights().all(|weight| weight.0 != 0), "{}", fit.status());
}

/// The softmax cannot see a shift of the row, so the bound costs it nothing.
#[test]
fn an_unpenalised_row_is_shifted_to_meet_a_bound_on_one_side() {
    let (sample, mut factors, mut lower) =
        (Sample::new(80, 3, false), [1.0; FEATURES], [f64::NEG_INFINITY; FEATURES]);
    (factors[0], lower[0]) = (0.0, 0.0);
    let options =
        Options::new().with_group_ratio(0.5).with_penalty_factors(factors).with_lambdas([1e-3]);
    let (free, bounded) = (sample.fit(&options), sample.fit(&options.with_lower(lower)));
    assert_same_minimum(free.default_point(), bounded.default_point());
    let least = |model: &proxfit::Model| {
        model.default_point().weights().filter(|w| w.0 == 0).fold(0.0, |least, w| w.2.min(least))
    };
    assert!(least(&free) < 0.0 && least(&bounded) == 0.0);
}
