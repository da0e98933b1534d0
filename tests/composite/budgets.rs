//! Paths that end at a budget.

use crate::sample::{FEATURES, Sample, groups};
use crate::support::refused;
use proxfit::ErrorKind::{InvalidOption, Unsupported};
use proxfit::selection::{Selection, cross_validate};
use proxfit::{Grouping, Loss, MixedNorm, Model, Options, PathPoint, Penalty, Solver};

fn with(penalty: Penalty) -> Options {
    Options::new().with_penalty(penalty)
}

fn sparse_settings() -> [Options; 10] {
    let lq = Penalty::lq(0.5).unwrap();
    [
        with(Penalty::EXCLUSIVE),
        with(Penalty::LASSO),
        with(Penalty::LASSO).with_alpha(0.5).with_lower([0.0]),
        with(Penalty::GROUP),
        with(Penalty::LASSO).with_group_ratio(0.3).with_groups(groups()),
        with(Penalty::LASSO).with_loss(Loss::SQUARED_HINGE),
        with(Penalty::LASSO).with_loss(Loss::HINGE),
        with(lq),
        with(lq).with_solver(Solver::LinearBound),
        with(Penalty::exclusive_lq(0.5).unwrap()),
    ]
}

fn lambdas(model: &Model) -> Vec<f64> {
    model.path().map(|fit| fit.lambda()).collect()
}

#[test]
fn a_path_is_the_free_one_up_to_its_budget_and_at_most_one_fit_more() {
    let sample = Sample::new(120, 3, false);
    for options in sparse_settings().map(|options| options.with_n_lambda(25)) {
        let free = sample.fit(&options);
        for (nonzeros, features) in [(13, 99), (99, 7)] {
            let options = options.clone().with_max_nonzeros(nonzeros).with_max_features(features);
            let is_within =
                |fit: &PathPoint<'_>| fit.nonzeros() <= nonzeros && fit.features_used() <= features;
            let (model, shared) = (sample.fit(&options), free.path().take_while(is_within).count());
            assert!(model.ended_at_budget() && model.check_default_point().is_ok(), "{options:?}");
            assert!(model.path().all(|fit| is_within(&fit) && fit.has_converged()), "{options:?}");
            assert_eq!(lambdas(&model)[..shared], lambdas(&free)[..shared]);
            assert!(model.path().len() <= shared + 1);
            assert!(model.default_point().lambda() > lambdas(&free)[shared]);
        }
    }
}

#[test]
fn extra_lambdas_fill_a_budget_that_a_coarse_path_steps_over() {
    let (sample, coarse) = (Sample::new(120, 3, false), with(Penalty::LASSO).with_n_lambda(8));
    assert!(sample.fit(&coarse).point(1).unwrap().nonzeros() > 5);
    for budget in 2..=5 {
        assert_eq!(
            sample.fit(&coarse.clone().with_max_nonzeros(budget)).default_point().nonzeros(),
            budget
        );
    }
}

#[test]
fn listed_lambdas_get_no_others() {
    let sample = Sample::new(120, 3, false);
    let options = with(Penalty::LASSO).with_max_nonzeros(12);
    assert_eq!(lambdas(&sample.fit(&options.clone().with_lambdas([0.2, 0.1, 1e-4]))), [0.2, 0.1]);
    for listed in [&[1e-4][..], &[9.0, 1e-4]] {
        refused(
            proxfit::fit(&sample.data(), &options.clone().with_lambdas(listed)),
            InvalidOption,
            "give a larger lambda",
        );
    }
}

#[test]
fn a_budget_that_is_never_reached_changes_nothing() {
    let sample = Sample::new(60, 3, false);
    let [free, model] =
        [Options::new(), Options::new().with_max_features(FEATURES)].map(|each| sample.fit(&each));
    assert_eq!(lambdas(&model), lambdas(&free));
    assert!(!model.ended_at_budget() && model.check_default_point().is_err());
}

#[test]
fn lambda_rises_above_a_first_fit_that_is_over() {
    // The second feature all but ties with the first, so both are in the first fit.
    let mut sample = Sample::new(120, 2, false);
    sample.x.chunks_mut(FEATURES).for_each(|row| row[2..].fill(0.0));
    let pull = |t: usize| {
        let mean = sample.labels.iter().sum::<u32>() as f64 / 120.0;
        sample
            .x
            .chunks(FEATURES)
            .zip(&sample.labels)
            .map(|(row, &y)| row[t] * (f64::from(y) - mean))
            .sum::<f64>()
    };
    let scale = 0.995 * (pull(0) / pull(1)).abs();
    sample.x.chunks_mut(FEATURES).for_each(|row| row[1] *= scale);
    let (free, model) =
        (sample.fit(&Options::new()), sample.fit(&Options::new().with_max_nonzeros(1)));
    assert_eq!(free.point(0).unwrap().nonzeros(), 2);
    assert_eq!((model.path().len(), model.default_point().nonzeros()), (1, 1));
    assert!(lambdas(&model)[0] > lambdas(&free)[0]);
}

#[test]
fn under_cross_validation_the_full_fit_fixes_the_lambdas() {
    let sample = Sample::new(120, 3, false);
    for threads in [1, 3] {
        let options = Options::new().with_max_nonzeros(5).with_threads(threads);
        let model = cross_validate(&sample.data(), &options, &Selection::new()).unwrap();
        let results = model.cross_validation().unwrap();
        assert!(model.ended_at_budget() && results.warnings().is_empty());
        assert_eq!(lambdas(&model), lambdas(&sample.fit(&options)));
        let listed = Options::new().with_lambdas(lambdas(&model));
        let listed = cross_validate(&sample.data(), &listed, &Selection::new()).unwrap();
        assert_eq!(results.means(), listed.cross_validation().unwrap().means());
    }
}

#[test]
fn an_impossible_budget_says_what_to_use() {
    let (three, two) = (Sample::new(60, 3, false), Sample::new(60, 2, false));
    let mut factors = [1.0; FEATURES];
    factors[..2].fill(0.0);
    let smooth = Penalty::mixed(MixedNorm::new(1.5, 2.0, Grouping::Class).unwrap());
    let lq = with(Penalty::lq(0.5).unwrap());
    for (sample, options, kind, words) in [
        (&three, Options::new().with_max_nonzeros(0), InvalidOption, "at least 1"),
        (
            &three,
            Options::new().with_max_nonzeros(2),
            InvalidOption,
            "has 3 non-zero weights; raise it to at least that, or use penalty lasso",
        ),
        (
            &three,
            with(Penalty::GROUP).with_max_nonzeros(2),
            InvalidOption,
            "has 3 non-zero weights",
        ),
        (
            &three,
            Options::new().with_penalty_factors(factors).with_max_features(1),
            InvalidOption,
            "already make 2 features",
        ),
        (
            &three,
            with(Penalty::RIDGE).with_max_nonzeros(9),
            Unsupported,
            "keeps every weight; use exclusive, lasso",
        ),
        (&three, with(smooth).with_max_nonzeros(9), Unsupported, "keeps every weight"),
        (
            &three,
            with(Penalty::LASSO).with_alpha(0.0).with_max_nonzeros(9),
            Unsupported,
            "raise alpha",
        ),
        (
            &three,
            with(Penalty::EXCLUSIVE_FEATURE).with_max_features(9),
            Unsupported,
            "keeps every feature",
        ),
        (
            &two,
            with(Penalty::EXCLUSIVE_FEATURE).with_max_nonzeros(9),
            Unsupported,
            "for two classes",
        ),
        (&two, lq.with_norm_bound(1.0).with_max_nonzeros(9), Unsupported, "norm-bound"),
    ] {
        refused(proxfit::fit(&sample.data(), &options), kind, words);
        refused(cross_validate(&sample.data(), &options, &Selection::new()), kind, words);
    }
}

#[test]
fn a_budget_for_the_whole_path_counts_the_features_that_have_left_it() {
    // The third feature is a noisy sum of the two that matter, so it enters first and then leaves.
    let mut sample = Sample::new(200, 2, false);
    for row in sample.x.chunks_mut(FEATURES) {
        (row[2], row[6]) = (row[1] - row[0] - 0.3 * row[6], 0.0);
    }
    let mut lower = [f64::NEG_INFINITY; FEATURES];
    lower[2] = 0.0;
    let options = with(Penalty::LASSO).with_lower(lower).with_tol(1e-9);
    let (free, mut entered) = (sample.fit(&options), std::collections::BTreeSet::new());
    let counts = Vec::from_iter(free.path().map(|fit| {
        entered.extend(fit.weights().map(|weight| weight.0));
        (entered.len(), fit.features_used())
    }));
    let over =
        (1..counts.len()).find(|&at| counts[at].0 > counts[at - 1].0.max(counts[at].1)).unwrap();
    let options = options.with_lambdas(lambdas(&free)).with_max_path_features(counts[over].0 - 1);
    let model = sample.fit(&options);
    assert!(model.ended_at_budget() && lambdas(&model) == lambdas(&free)[..over]);
    assert_eq!(Model::from_bytes(&model.to_bytes().unwrap()).unwrap(), model);
}
