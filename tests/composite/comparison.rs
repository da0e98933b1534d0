//! Cross-validation over several settings.

use crate::sample::{Sample, groups};
use crate::support::refused;
use proxfit::ErrorKind::{InvalidOption, TooLarge, Unsupported};
use proxfit::selection::{Folds, Measure, Selection, cross_validate};
use proxfit::{Options, Penalty};

const PENALTIES: [Penalty; 3] = [Penalty::RIDGE, Penalty::LASSO, Penalty::EXCLUSIVE_FEATURE];

#[test]
fn it_keeps_the_best_of_the_separate_runs() {
    let sample = Sample::new(90, 3, false);
    for (measure, sign) in [(Measure::LogLoss, 1.0), (Measure::MacroF1, -1.0)] {
        let selection = Selection::new().with_measure(measure).with_seed(3);
        let run =
            |options, selection| cross_validate(&sample.data(), &options, &selection).unwrap();
        let alone = PENALTIES.map(|penalty| run(Options::new().with_penalty(penalty), selection));
        let model = run(Options::new(), selection.with_penalties(&PENALTIES));
        let settings = model.cross_validation().unwrap().settings();
        assert_eq!(settings.len(), 3);
        let best = settings.iter().map(|each| sign * each.mean).fold(f64::INFINITY, f64::min);
        let winner = settings.iter().position(|each| sign * each.mean == best).unwrap();
        for (at, (setting, alone)) in settings.iter().zip(&alone).enumerate() {
            let (results, fit) = (alone.cross_validation().unwrap(), alone.default_point());
            assert_eq!(
                (setting.mean, setting.lambda),
                (results.means()[fit.index()], fit.lambda())
            );
            assert_eq!((setting.is_chosen, setting.penalty), (at == winner, PENALTIES[at]));
        }
        assert_eq!(model.options(), alone[winner].options());
        assert!(model.default_point().weights().eq(alone[winner].default_point().weights()));
    }
}

#[test]
fn an_option_goes_only_to_the_penalties_that_take_it() {
    let selection = Selection::new().with_penalties(&PENALTIES[..2]).with_alphas(&[1.0, 0.5]);
    let options = Options::new().with_groups(groups()).with_n_lambda(3);
    let sample = Sample::new(40, 2, false);
    let model =
        cross_validate(&sample.data(), &options, &selection.with_group_ratios(&[0.2])).unwrap();
    let settings = model.cross_validation().unwrap().settings().iter();
    assert_eq!(
        Vec::from_iter(settings.map(|each| (each.penalty, each.alpha, each.group_ratio))),
        [
            (Penalty::RIDGE, 1.0, None),
            (Penalty::LASSO, 1.0, Some(0.2)),
            (Penalty::LASSO, 0.5, Some(0.2))
        ]
    );
}

#[test]
fn bad_lists_are_refused_before_any_fit() {
    let (sample, options, base) = (Sample::new(40, 2, false), Options::new(), Selection::new());
    for (selection, kind, words) in [
        (base.with_alphas(&[]), InvalidOption, "empty"),
        (base.with_alphas(&[0.5, 2.0]), InvalidOption, "alpha is 2"),
        (base.with_alphas(&[0.5; 40]).with_group_ratios(&[0.5; 40]), TooLarge, "1600 settings"),
        (
            base.with_penalties(&PENALTIES[..1]).with_group_ratios(&[0.5]),
            Unsupported,
            "penalty ridge",
        ),
    ] {
        let never = &mut |_: &_| panic!("a fit began");
        refused(
            proxfit::selection::cross_validate_with_progress(
                &sample.data(),
                &options,
                &selection,
                never,
            ),
            kind,
            words,
        );
    }
    let steps = Folds::new(&sample.data(), &options, &base.with_penalties(&PENALTIES)).map(drop);
    refused(steps, Unsupported, "one setting");
}
