//! Ranks reach the minimum that one process does.

use crate::link::{LONGEST_BLOCK, on_ranks};
use crate::sample::{Sample, carry_on, common};
use proxfit::distributed::{AllReduce, Ranks};
use proxfit::selection::{Measure, Selection, cross_validate};
use proxfit::{Loss, Model, Options, Penalty, Status};

const PENALTIES: [Penalty; 6] = [
    Penalty::EXCLUSIVE,
    Penalty::LASSO,
    Penalty::GROUP,
    Penalty::RIDGE,
    Penalty::EXCLUSIVE_FEATURE,
    Penalty::GROUP_CLASS,
];
/// The relative difference of two ways to add up one number.
const ROUNDING: f64 = 1e-11;

/// Each fit's lower bound is below the other's objective.
#[track_caller]
fn assert_within_gaps(shared: &Model, alone: &Model) {
    let options = shared.options();
    assert!(shared.path().len().abs_diff(alone.path().len()) <= 1, "{options:?}");
    for (shared, alone) in shared.path().zip(alone.path()) {
        assert_eq!(shared.status(), Status::Converged, "{} for {options:?}", shared.index());
        let shift =
            (shared.lambda() - alone.lambda()).abs() / alone.lambda().max(f64::MIN_POSITIVE);
        assert!(shift < 1e-7, "{options:?}");
        let lead = shared.objective() - alone.objective();
        let slack = (ROUNDING + shift) * alone.objective();
        let (own_gap, other_gap) = (shared.gap().unwrap(), alone.gap().unwrap());
        assert!(-other_gap - slack <= lead && lead <= own_gap + slack, "{lead:e} for {options:?}");
    }
}

#[track_caller]
fn assert_agree(sample: &Sample, sizes: &[usize], options: &Options) {
    let alone = proxfit::fit(&sample.all(), options).unwrap();
    assert_within_gaps(&sample.fit_on(sizes, options).unwrap(), &alone);
}

fn short_path() -> Options {
    Options::new().with_n_lambda(5).with_lambda_min_ratio(0.01).with_tol(1e-7)
}

#[test]
fn every_penalty_and_loss_on_one_to_four_ranks() {
    let shards: [&[usize]; 4] = [&[1], &[1, 1], &[5, 1, 2], &[1, 1, 1, 1]];
    for (sample, penalty) in Sample::every_kind().iter().flat_map(|s| PENALTIES.map(|p| (s, p))) {
        for loss in [Loss::LOG, Loss::SQUARED_HINGE] {
            let options = short_path().with_penalty(penalty).with_loss(loss);
            shards.iter().for_each(|sizes| assert_agree(sample, sizes, &options));
        }
    }
}

#[test]
fn a_default_path_has_the_same_lambdas() {
    for (sample, penalty) in Sample::every_kind().iter().zip(PENALTIES) {
        assert_agree(sample, &[2, 3], &Options::new().with_penalty(penalty));
    }
}

#[test]
fn weights_offsets_and_the_other_options_apply_to_all_the_examples() {
    let lasso = || short_path().with_penalty(Penalty::LASSO);
    let groups = || (0..30).map(|feature| feature / 4).collect::<Vec<u32>>();
    let choices = [
        short_path().with_standardize(true),
        lasso().with_standardize(true).with_balanced_classes(true),
        lasso().with_alpha(0.5).with_intercept(false),
        lasso().with_penalty_factors((1..=30).map(f64::from).collect::<Vec<_>>()),
        lasso().with_lower([0.0]).with_upper([0.3]),
        lasso().with_excluded([1, 5]).with_loss(Loss::log(1.0, 2.0).unwrap()),
        lasso().with_groups(groups()).with_group_ratio(0.5),
        short_path().with_groups(groups()),
        short_path().with_penalty(Penalty::GROUP).with_groups(groups()).with_threads(2),
        short_path().with_penalty(Penalty::RIDGE).with_lower([-0.1]),
    ];
    for sample in Sample::every_kind().map(|sample| sample.weighted().with_offsets()) {
        choices.iter().for_each(|options| assert_agree(&sample, &[3, 1, 2], options));
    }
}

#[test]
fn refits_warm_starts_and_budgets_are_those_of_one_process() {
    let lasso = || short_path().with_penalty(Penalty::LASSO);
    for sample in Sample::every_kind() {
        let earlier = proxfit::fit(&sample.all(), &lasso()).unwrap();
        assert_agree(&sample, &[1, 2], &lasso().with_warm_start(&earlier).unwrap());
        assert_agree(&sample, &[1, 2], &lasso().with_relax_strength(0.01));
        let budget = lasso().with_max_features(4);
        let [shared, alone] =
            [sample.fit_on(&[1, 2], &budget), proxfit::fit(&sample.all(), &budget)].map(|model| {
                model.unwrap().path().map(|fit| fit.features_used()).collect::<Vec<_>>()
            });
        assert_eq!(shared, alone);
    }
}

/// Several blocks of coordinates, a sampled Hessian, and products in single precision.
#[test]
fn larger_problems_take_the_solvers_shortcuts() {
    let shapes =
        [([150, 400, 3], 1.0), ([400, 1500, 2], 0.02), ([9000, 24, 5], 1.0), ([9000, 40, 5], 0.1)];
    for (shape, density) in shapes {
        let sample = Sample::new(shape, density, 2);
        for penalty in [Penalty::EXCLUSIVE, Penalty::GROUP] {
            let options = Options::new().with_penalty(penalty).with_n_lambda(4);
            assert_agree(&sample, &[5, 4, 1], &options.with_lambda_min_ratio(1e-3));
        }
    }
}

/// Sweeps would crawl on these, so exact steps and splitting take over.
#[test]
fn nearly_equal_columns_are_solved_with_the_whole_hessian() {
    let mut sample = Sample::new([200, 12, 3], 1.0, 3);
    for row in sample.x.chunks_mut(12) {
        (4..12).for_each(|at| row[at] = 10f64.powi(at as i32 / 3) * (row[3] + 1e-3 * row[at]));
    }
    for penalty in [Penalty::LASSO, Penalty::GROUP] {
        let options = short_path().with_penalty(penalty).with_lambda_min_ratio(1e-7).with_tol(1e-6);
        assert_agree(&sample, &[2, 1], &options);
    }
}

#[test]
fn unpenalised_features_keep_their_proof() {
    // Feature 1 is 0 outside the first class, and feature 2 repeats the intercept.
    let factors = |free: &[usize]| Vec::from_iter((0..8).map(|t| f64::from(!free.contains(&t))));
    let fixed =
        || Options::new().with_penalty(Penalty::LASSO).with_lambdas([0.05, 0.01]).with_tol(1e-7);
    let choices = [
        fixed().with_penalty_factors(factors(&[0, 1, 2, 4, 5])),
        fixed().with_penalty_factors(factors(&[3, 4])).with_lower([0.0]).with_upper([0.05]),
        fixed().with_intercept(false).with_standardize(true),
        fixed().with_lambdas([0.0]),
    ];
    for (classes, density, loss) in
        [(2, 1.0, Loss::LOG), (3, 0.3, Loss::LOG), (3, 1.0, Loss::SQUARED_HINGE)]
    {
        let mut sample = Sample::new([240, 8, classes], density, 6);
        sample.x.chunks_mut(8).for_each(|row| row[5] = 2.0 * row[4]);
        for options in &choices {
            assert_agree(&sample, &[1, 100, 0, 139], &options.clone().with_loss(loss));
        }
    }
}

/// Its penalty is lost in rounding, so the proof takes it as unpenalised.
#[test]
fn a_column_of_timestamps_does_not_stall_the_proof() {
    let mut sample = Sample::new([200, 10, 3], 1.0, 7);
    sample.x.chunks_mut(10).for_each(|row| row[9] = 1.7e12 + 1e11 * row[9]);
    assert_agree(
        &sample,
        &[1, 2],
        &Options::new().with_penalty(Penalty::LASSO).with_lambdas([1e-2, 1e-4]),
    );
}

#[test]
fn a_default_refit_sees_what_differs_between_the_ranks() {
    let mut sample = Sample::new([120, 10, 2], 1.0, 8);
    sample.x[600..].iter_mut().for_each(|value| *value += 100.0);
    let options = Options::new().with_lambdas([0.01]).with_relax(true);
    let [shared, alone] = [sample.fit_on(&[1, 1], &options), proxfit::fit(&sample.all(), &options)]
        .map(|model| model.unwrap().relax_strength().unwrap());
    // The two measures of size differ by √2 on two clusters. A strength has their square, rounded to one digit.
    assert!(shared <= 3.0 * alone && alone <= 3.0 * shared, "{shared} and {alone}");
}

#[test]
fn ranks_may_have_one_example_or_none() {
    let shards: [&[usize]; 4] = [&[0, 1], &[1, 0, 1], &[0, 0, 1, 119], &[0, 2, 0, 1]];
    for (sample, sizes) in Sample::every_kind().iter().flat_map(|s| shards.map(|sizes| (s, sizes)))
    {
        assert_agree(sample, sizes, &short_path());
        assert_agree(
            sample,
            sizes,
            &short_path().with_penalty(Penalty::GROUP).with_standardize(true),
        );
    }
}

#[test]
fn long_blocks_are_split() {
    let sample = Sample::new([6, LONGEST_BLOCK + 10, 2], 0.9, 4);
    assert_agree(
        &sample,
        &[1, 0, 1],
        &Options::new().with_penalty(Penalty::RIDGE).with_lambdas([1e4]),
    );
}

#[test]
fn outliers_on_one_rank_do_not_set_the_centre() {
    let mut sample = Sample::new([120, 10, 2], 1.0, 5);
    sample.x[119 * 10 + 4] = 1e14;
    let options = Options::new().with_penalty(Penalty::LASSO).with_lambdas([0.01]);
    assert_agree(&sample, &[1, 1], &options);
}

#[test]
fn a_sweep_takes_a_round_for_a_block_and_not_for_a_coordinate() {
    let (sample, options) =
        (Sample::new([400, 1500, 2], 0.02, 2), Options::new().with_lambdas([1e-5]));
    let (model, rounds) = on_ranks(2, |link| {
        let data = sample.shard(&[1, 1], link.rank());
        (Ranks::new(link).unwrap().fit(data.as_ref(), &options, &mut carry_on), link.rounds())
    })
    .swap_remove(0);
    let model = model.unwrap();
    let fit = model.default_point();
    // Each Newton step visits every non-zero weight many times.
    assert!(fit.nonzeros() > 200 && rounds < fit.nonzeros() * fit.iterations(), "{rounds} rounds");
}

#[test]
fn a_validation_set_may_be_spread_in_any_way() {
    let measures = [Measure::LogLoss, Measure::Error, Measure::MacroF1, Measure::SquaredError];
    let spreads: [&[usize]; 4] = [&[1, 0, 0, 0], &[0, 0, 0, 1], &[1, 2, 0, 3], &[0, 1, 0, 1]];
    for (at, (measure, spread)) in measures.into_iter().zip(spreads).enumerate() {
        let [sample, held] = [1, 2].map(|seed| {
            let sample = Sample::new([121, 30, 2 + at % 3], 0.3, seed);
            if at % 2 == 0 { sample.weighted().with_offsets() } else { sample }
        });
        // Balanced classes would leave the first prediction to rounding, so only probabilities judge them.
        let options =
            Options::new().with_tol(1e-9).with_balanced_classes(at % 3 == 0).with_relax(at == 3);
        let selection = Selection::new().with_measure(measure).with_penalties(&PENALTIES[..2]);
        let alone = cross_validate(&sample.all(), &options, &selection.with_validation(held.all()))
            .unwrap();
        let shared = common(on_ranks(4, |link| {
            let data = sample.shard(&[1, 1, 0, 1], link.rank());
            let own = held
                .shard(spread, link.rank())
                .map_or(selection, |part| selection.with_validation(part));
            Ranks::new(link)?.cross_validate(data.as_ref(), &options, &own, &mut carry_on)
        }))
        .unwrap();
        assert_eq!(shared.options().penalty(), alone.options().penalty());
        let [shared, alone] = [&shared, &alone].map(|model| model.cross_validation().unwrap());
        assert_eq!(
            (shared.best_index(), shared.means().len()),
            (alone.best_index(), alone.means().len())
        );
        let pairs = shared.means().iter().zip(alone.means());
        for (own, other) in
            pairs.chain(shared.standard_errors().iter().zip(alone.standard_errors()))
        {
            assert!((own - other).abs() < 1e-4, "{own} and {other} by {measure}");
        }
    }
}
