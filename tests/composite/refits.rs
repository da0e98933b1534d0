//! Refits, against plain gradient descent on the same support.

use crate::sample::{FEATURES, Sample};
use crate::support::allowed::Allowed;
use crate::support::refused;
use proxfit::ErrorKind::{InvalidInput, InvalidOption, Unsupported};
use proxfit::selection::{Folds, Measure, Selection, cross_validate, cross_validate_with_progress};
use proxfit::{Dataset, Loss, Model, Options, PathPoint, Penalty, Status};
use std::ops::ControlFlow::{Break, Continue};

const STRENGTH: f64 = 0.05;
/// Descent gains a digit in a few hundred steps of this length.
const STEP: f64 = 0.2;
const STEPS: usize = 4000;
/// Two sums of the same terms in another order.
const ROUNDING: Allowed = Allowed(1e-12);

/// The objective of a refit, and its gradient. The coefficients are the weights and then the intercepts.
fn objective(sample: &Sample, options: &Options, coefficients: &[f64]) -> (f64, Vec<f64>) {
    let (columns, rows) = (sample.classes.columns(), sample.starts.len() - 1);
    let (mut value, mut gradient) = (0.0, vec![0.0; coefficients.len()]);
    for (x, span) in sample.x.chunks(FEATURES).zip(sample.starts.windows(2)) {
        let terms =
            |k: usize| x.iter().chain(&[1.0]).enumerate().map(move |(t, x)| (t * columns + k, *x));
        let scores = Vec::from_iter(
            (0..columns).map(|k| terms(k).map(|(at, x)| x * coefficients[at]).sum::<f64>()),
        );
        let total: f64 = scores.iter().map(|z| z.exp()).sum();
        for (k, z) in scores.iter().enumerate() {
            let class = (k + sample.classes.len() - columns) as u32;
            let y = if sample.labels[span[0]..span[1]].contains(&class) { 1.0 } else { -1.0 };
            let (loss, slope) = match options.loss() {
                Loss::SQUARED_HINGE => {
                    ((1.0 - y * z).max(0.0).powi(2), -2.0 * y * (1.0 - y * z).max(0.0))
                }
                _ if columns == 1 || sample.classes.is_multi_label() => {
                    ((-y * z).exp().ln_1p(), -y / (1.0 + (y * z).exp()))
                }
                _ if y > 0.0 => (total.ln() - z, z.exp() / total - 1.0),
                _ => (0.0, z.exp() / total),
            };
            value += loss / rows as f64;
            terms(k).for_each(|(at, x)| gradient[at] += slope * x / rows as f64);
        }
    }
    for at in 0..FEATURES * columns {
        let stiffness =
            STRENGTH * options.penalty_factors().map_or(1.0, |all| all[at / columns]).powi(2);
        value += 0.5 * stiffness * coefficients[at].powi(2);
        gradient[at] += stiffness * coefficients[at];
    }
    (value, gradient)
}

fn coefficients(fit: PathPoint<'_>) -> Vec<f64> {
    let mut all = vec![0.0; FEATURES * fit.intercepts().len()];
    fit.dense_weights(&mut all).unwrap();
    [&all, fit.intercepts()].concat()
}

/// The least objective on the support of a fit.
fn minimum(sample: &Sample, options: &Options, fit: PathPoint<'_>) -> f64 {
    let (start, weights) = (coefficients(fit), FEATURES * fit.intercepts().len());
    let (lower, mut point) = (options.lower().map_or(f64::MIN, |all| all[0]), start.clone());
    for _ in 0..STEPS {
        let gradient = objective(sample, options, &point).1;
        for at in (0..point.len()).filter(|&at| at >= weights || start[at] != 0.0) {
            point[at] =
                (point[at] - STEP * gradient[at]).max(if at < weights { lower } else { f64::MIN });
        }
    }
    objective(sample, options, &point).0
}

#[test]
fn a_refit_is_the_minimum_on_its_support_and_its_gap_holds() {
    let [two, three, labels] =
        [(2, false), (3, false), (3, true)].map(|(k, is)| Sample::new(50, k, is));
    let with = |penalty| Options::new().with_penalty(penalty).with_lambdas([0.05]);
    let factors = Vec::from_iter((0..FEATURES).map(|t| [1.0, 0.5, 2.0][t % 3] * f64::from(t != 4)));
    for (sample, options) in [
        (&two, with(Penalty::LASSO)),
        (&three, with(Penalty::EXCLUSIVE)),
        (&three, with(Penalty::GROUP)),
        (&three, with(Penalty::LASSO).with_penalty_factors(factors)),
        (&three, with(Penalty::LASSO).with_lower([-0.2])),
        (&three, with(Penalty::LASSO).with_loss(Loss::SQUARED_HINGE)),
        (&three, with(Penalty::lq(0.5).unwrap())),
        (&three, with(Penalty::LASSO).with_lambdas([9.0])),
        (&labels, with(Penalty::LASSO)),
    ] {
        for options in [
            options.clone().with_tol(1e-9),
            options.clone().with_tol(0.05),
            options.with_max_iter(1),
        ] {
            let [plain, relaxed] = [options.clone(), options.clone().with_relax_strength(STRENGTH)]
                .map(|each| sample.fit(&each));
            let case = format!("{options:?}");
            let (fit, refit) = (plain.default_point(), relaxed.default_point());
            assert_eq!((relaxed.relax_strength(), refit.certificate()), (Some(STRENGTH), None));
            assert!(
                refit.weights().all(|(t, k, _)| fit.weights().any(|own| (own.0, own.1) == (t, k)))
            );
            ROUNDING.close(
                refit.objective(),
                objective(sample, &options, &coefficients(refit)).0,
                &case,
            );
            let least = minimum(sample, &options, fit);
            ROUNDING.at_most(refit.objective() - refit.gap().unwrap(), least, least, &case);
            if let Some(tol) = options.tol() {
                assert!(
                    refit.has_converged() && refit.gap().unwrap() <= tol * refit.objective(),
                    "{options:?}"
                );
            }
        }
    }
}

#[test]
fn refits_change_neither_the_lambdas_nor_the_supports() {
    let sample = Sample::new(80, 3, false);
    let support =
        |fit: PathPoint<'_>| (fit.lambda(), Vec::from_iter(fit.weights().map(|w| (w.0, w.1))));
    for penalty in [Penalty::LASSO, Penalty::lq(0.5).unwrap(), Penalty::exclusive_lq(0.5).unwrap()]
    {
        for budget in 3..16 {
            let options =
                Options::new().with_penalty(penalty).with_n_lambda(12).with_max_nonzeros(budget);
            let (plain, relaxed) =
                (sample.fit(&options), sample.fit(&options.with_relax_strength(0.3)));
            assert!(
                plain.path().map(support).eq(relaxed.path().map(support)),
                "{penalty}, {budget}"
            );
        }
    }
}

#[test]
fn the_default_strength_follows_the_scale_of_the_data() {
    let mut sample = Sample::new(80, 3, false);
    let options = Options::new().with_max_nonzeros(6).with_relax(true);
    let small = sample.fit(&options);
    sample.x.iter_mut().for_each(|x| *x *= 1024.0);
    let large = sample.fit(&options);
    let growth = large.relax_strength().unwrap() / small.relax_strength().unwrap();
    // Each is rounded to one digit.
    assert!((0.5..2.0).contains(&(growth / 1024f64.powi(2))), "{growth}");
    Allowed(0.02).close(large.default_point().loss(), small.default_point().loss(), "the loss");
}

#[test]
fn a_strong_refit_of_huge_weights_takes_few_steps() {
    let mut sample = Sample::new(60, 3, false);
    sample.x.chunks_mut(FEATURES).for_each(|row| row[0] *= 1e-40);
    let options = Options::new().with_penalty(Penalty::LASSO).with_lambdas([1e-3, 1e-43]);
    assert!(sample.fit(&options).default_point().weights().any(|weight| weight.2.abs() > 1e30));
    let model = sample.fit(&options.with_relax_strength(1e3));
    assert!(model.path().all(|fit| fit.objective() < model.null_loss() && fit.iterations() < 8));
}

#[test]
fn refits_converge_beside_a_column_of_timestamps() {
    let mut sample = Sample::new(150, 3, false);
    sample.x.chunks_mut(FEATURES).for_each(|row| row[5] = 1.7e12 + 1e10 * (row[5] + 0.3 * row[1]));
    let model = sample.fit(&Options::new().with_max_nonzeros(12).with_relax(true));
    assert!(
        model.default_point().features_used() > 3 && model.path().all(|fit| fit.has_converged())
    );
}

fn means(model: &Model) -> &[f64] {
    model.cross_validation().unwrap().means()
}

#[test]
fn cross_validation_keeps_the_best_of_the_separate_strengths() {
    let (sample, held_out) = (Sample::new(90, 3, false), Sample::new(200, 3, false));
    let plain = Options::new().with_max_nonzeros(5).with_tol(1e-10);
    for selection in [Selection::new(), Selection::new().with_validation(held_out.data())] {
        let run = |options: Options| cross_validate(&sample.data(), &options, &selection).unwrap();
        let model = run(plain.clone().with_relax(true));
        let refits = model.cross_validation().unwrap().refits();
        let best = refits.iter().min_by(|a, b| a.mean.total_cmp(&b.mean)).unwrap();
        assert!(
            refits.len() == 4 && best.strength.is_some() && best.strength == model.relax_strength()
        );
        for refit in refits {
            let alone = run(refit
                .strength
                .map_or(plain.clone(), |given| plain.clone().with_relax_strength(given)));
            assert_eq!(alone.relax_strength(), refit.strength);
            Allowed(1e-5).close(
                means(&alone)[alone.default_point().index()],
                refit.mean,
                refit.lambda,
            );
            if refit == best {
                Allowed(1e-5).all_equal(means(&model), means(&alone), 1.0, "the means");
            }
        }
        let fitted = sample.fit(&plain.clone().with_relax_strength(best.strength.unwrap()));
        assert!(fitted.path().map(coefficients).eq(model.path().map(coefficients)));
    }
}

#[test]
fn a_fold_scores_the_refit_of_its_own_examples() {
    let sample = Sample::new(90, 3, false);
    let options =
        Options::new().with_lambdas([0.3, 0.1, 0.02]).with_relax_strength(0.01).with_tol(1e-10);
    let ids = Vec::from_iter((0..90).map(|row| row / 45));
    let model =
        cross_validate(&sample.data(), &options, &Selection::new().with_fold_ids(&ids)).unwrap();
    let parts = [0, 1].map(|fold| Vec::from_iter(ids.iter().map(|&id| f64::from(id == fold))));
    let part = |fold: usize| -> Dataset<'_> { sample.data().with_weights(&parts[fold]).unwrap() };
    let halves = [0, 1].map(|fold| proxfit::fit(&part(1 - fold), &options).unwrap());
    for (index, &mean) in means(&model).iter().enumerate() {
        let loss = |fold: usize| {
            halves[fold].point(index).unwrap().assess(&part(fold)).unwrap().log_loss().unwrap()
        };
        Allowed(1e-5).close(mean, 0.5 * (loss(0) + loss(1)), index);
    }
}

#[test]
fn where_a_refit_only_overfits_none_is_kept() {
    let mut sample = Sample::new(60, 2, false);
    sample.labels = (0..60).map(|row| row % 2).collect();
    let model = cross_validate(&sample.data(), &Options::new().with_relax(true), &Selection::new())
        .unwrap();
    let plain = cross_validate(&sample.data(), &Options::new(), &Selection::new()).unwrap();
    assert_eq!((model.relax_strength(), means(&model)), (None, means(&plain)));
    assert!(model.path().map(coefficients).eq(plain.path().map(coefficients)));
}

#[test]
fn the_empty_model_never_gets_the_score_of_a_folds_refit() {
    let (sample, lasso) = (Sample::new(60, 2, false), Options::new().with_penalty(Penalty::LASSO));
    let [plain, relaxed] = [lasso.clone(), lasso.with_relax_strength(1e-3)].map(|options| {
        cross_validate(&sample.data(), &options.with_max_nonzeros(1), &Selection::new()).unwrap()
    });
    assert_eq!((relaxed.point(0).unwrap().nonzeros(), means(&relaxed)[0]), (0, means(&plain)[0]));
    assert_ne!(means(&relaxed)[1], means(&plain)[1]);
}

#[test]
fn the_empty_first_fit_of_an_lq_path_is_scored_as_empty() {
    let (sample, lq) =
        (Sample::new(60, 2, false), Options::new().with_penalty(Penalty::lq(0.5).unwrap()));
    let run = |options| cross_validate(&sample.data(), &options, &Selection::new()).unwrap();
    let model = run(lq.clone().with_max_nonzeros(1));
    let [empty, at_first] = [1e9, model.point(0).unwrap().lambda()]
        .map(|at| means(&run(lq.clone().with_lambdas([at])))[0]);
    assert!(means(&model)[0] == empty && at_first != empty);
}

#[test]
fn in_a_comparison_only_the_sparse_penalties_are_refitted() {
    let (sample, options) = (Sample::new(60, 3, false), Options::new().with_relax(true));
    let selection = Selection::new().with_penalties(&[Penalty::RIDGE, Penalty::LASSO]);
    let model = cross_validate(&sample.data(), &options, &selection).unwrap();
    let alone = [Options::new().with_penalty(Penalty::RIDGE), options.with_penalty(Penalty::LASSO)];
    for (setting, options) in model.cross_validation().unwrap().settings().iter().zip(alone) {
        let alone = cross_validate(&sample.data(), &options, &Selection::new()).unwrap();
        assert_eq!(setting.mean, means(&alone)[alone.default_point().index()]);
    }
}

#[test]
fn steps_and_threads_give_the_same_bits() {
    let sample = Sample::new(90, 3, false);
    let (data, plain) = (&sample.data(), Options::new().with_balanced_classes(true));
    for (measure, budget) in [(Measure::LogLoss, 6), (Measure::MacroF1, 99)] {
        let options = plain.clone().with_max_nonzeros(budget).with_relax(true);
        let selection = Selection::new().with_measure(measure);
        let whole = cross_validate(data, &options, &selection).unwrap();
        assert_eq!(
            whole,
            cross_validate(data, &options.clone().with_threads(3), &selection).unwrap()
        );
        let (folds, model) =
            (Folds::new(data, &options, &selection).unwrap(), sample.fit(&options));
        let lambdas = Vec::from_iter(model.path().map(|fit| fit.lambda()));
        let scores = Vec::from_iter(
            (0..5).map(|fold| folds.score(fold, &lambdas, &mut |_| Continue(())).unwrap()),
        );
        assert_eq!(whole, folds.combine(model.clone(), &scores).unwrap());
        let unrelaxed = options.with_relax(false);
        let folds = Folds::new(data, &unrelaxed, &selection).unwrap();
        let scores = Vec::from_iter(
            (0..5).map(|fold| folds.score(fold, &lambdas, &mut |_| Continue(())).unwrap()),
        );
        refused(folds.combine(model, &scores), InvalidInput, "other options");
    }
}

#[test]
fn a_run_that_is_stopped_at_any_report_gives_a_model_that_saves() {
    let sample = Sample::new(60, 3, false);
    let options = Options::new().with_n_lambda(6).with_max_nonzeros(9).with_relax_strength(0.01);
    for last in 0.. {
        let mut reports = 0;
        let model = cross_validate_with_progress(
            &sample.data(),
            &options,
            &Selection::new().with_folds(2),
            &mut |_| {
                reports += 1;
                if reports > last { Break(()) } else { Continue(()) }
            },
        );
        let model = Model::from_bytes(&model.unwrap().to_bytes().unwrap()).unwrap();
        let was_stopped = model.path().next_back().unwrap().status() == Status::Stopped;
        assert_eq!(was_stopped, model.cross_validation().is_none());
        if !was_stopped {
            return assert!(last > 3 && model.relax_strength() == Some(0.01));
        }
    }
}

#[test]
fn what_cannot_be_refitted_is_refused() {
    let (relaxed, lq) = (|| Options::new().with_relax(true), Penalty::lq(0.5).unwrap());
    for (options, kind, words) in [
        (Options::new().with_relax_strength(0.0), InvalidOption, "positive"),
        (relaxed().with_penalty(Penalty::RIDGE), Unsupported, "keeps every weight"),
        (relaxed().with_loss(Loss::HINGE), Unsupported, "use squared-hinge"),
        (relaxed().with_penalty(lq).with_norm_bound(1.0), Unsupported, "norm-bound"),
        (relaxed().with_penalty(lq).with_check_curvature(true), Unsupported, "check-curvature"),
    ] {
        refused(options.validate(), kind, words);
    }
}
