use super::allowance::Allowance;
use super::screen::Screen;
use super::{Certifier, Request, repair};
use crate::penalty::Thresholds;
use crate::problem::{Iterate, Position, Problem};
use crate::rounding::Slack;
use crate::solver::null;
use crate::tests::{Fixture, assert_close, monitored, record};
use crate::{Loss, Options, Penalty, kernel};
use alloc::vec::Vec;
use alloc::{format, vec};

/// The levels that a feature passes through. Only at the last must it be looked at. The one before
/// leaves room for the single precision in which the screen remembers residuals.
const LEVELS: [f64; 5] = [0.5, 0.5, 0.9, 0.99, 1.0 - 1.5 * Screen::MARGIN];
const WATCHED: usize = 1;

/// Moves the residuals along `shape(x)` in a way that attains one of the screen's bounds, beside a
/// `bias` on the rows where the feature is 0.
fn watch_screen(problem: Problem<'_>, shape: fn(f64) -> f64, bias: f64, detour: Option<f64>) {
    let (view, mut thresholds) = (problem.view, Thresholds::new(&problem.regulariser).unwrap());
    thresholds.update(&problem.regulariser.times(0.03), [(1.0, &[1.0, 3.0, 0.5][..])].into_iter());
    let mut x = vec![0.0; problem.rows];
    view.column(WATCHED).read(0, 0.0, &mut x);
    let unit = view.factors[WATCHED] / x.iter().map(|&x| x * shape(x)).sum::<f64>();
    let across = if thresholds.is_by_length() { [0.48, 0.8, 0.36] } else { [0.6, 1.0, 0.3] };
    let (mut screen, mut due) = (Screen::default(), Vec::new());
    let mut is_due = |screen: &mut Screen, level: f64| {
        let slope = |at: usize| {
            let (row, column) = (at % problem.rows, at / problem.rows);
            let theta = if x[row] == 0.0 { bias } else { level * unit * shape(x[row]) };
            theta * across[column] * thresholds.values()[column] / problem.targets.shares[row]
        };
        screen
            .advance(problem, &(0..3 * problem.rows).map(slope).collect::<Vec<_>>(), &thresholds)
            .unwrap();
        screen.unsettled(&[], &mut due).unwrap();
        due.contains(&(WATCHED as u32))
    };
    if let Some(level) = detour {
        assert!(is_due(&mut screen, level));
    }
    is_due(&mut screen, 0.3);
    screen.record(WATCHED, 0.3);
    assert_eq!(LEVELS.map(|level| is_due(&mut screen, level)), [false, false, false, false, true]);
}

#[test]
fn a_feature_is_skipped_for_just_as_long_as_is_safe() {
    for penalty in [Penalty::LASSO, Penalty::GROUP, Penalty::EXCLUSIVE] {
        Fixture::words(3).weighted().viewed(&Options::new().with_penalty(penalty), |problem| {
            for shape in [f64::signum, |x| x] {
                for (bias, detour) in
                    [(0.0, None), (50.0, None), (0.0, Some(-4.0)), (0.0, Some(1e12))]
                {
                    watch_screen(problem.smooth().unwrap(), shape, bias, detour);
                }
            }
        });
    }
}

fn null_position(problem: Problem<'_>) -> Position {
    monitored(|monitor| null::fit(problem, monitor)).unwrap()
}

/// The slacks are far above rounding, in turn, so that each one's term shows.
#[test]
fn allowances_keep_all_their_terms() {
    let slacks = [
        Slack::default(),
        Slack { relative: 1e-3, total: 1.0, dilution: 0.0 },
        Slack { relative: 1.0, total: 1e-3, dilution: 2e-3 },
    ];
    let fixtures = [
        Fixture::small(3).weighted(),
        Fixture::words(2).weighted().with_free(),
        Fixture::tall(),
        Fixture::small(3).on_eight_ranks(),
    ];
    let cases =
        fixtures.iter().flat_map(|f| [0, 1, 2].map(|at| [(f, at, false), (f, at, true)])).flatten();
    let cases = cases.map(|(fixture, at, is_squared_hinge)| {
        let figures = fixture.viewed(&Options::new().with_penalty(Penalty::GROUP), |problem| {
            let mut problem = problem.smooth().unwrap();
            let slopes = null_position(problem).slopes;
            if is_squared_hinge {
                problem.loss = Loss::SQUARED_HINGE.of_scores().smooth().unwrap();
            }
            let mut allowance = Allowance::new(problem).unwrap();
            allowance.weigh(problem, &slopes, slacks[at]);
            let (quick, mut gradient) = (allowance.quick_error(), vec![1.0; 2 * problem.columns]);
            let mut refine = |room| {
                allowance
                    .refine(problem, &slopes, (&[0, 2], &mut gradient), &problem.view.free, room)
                    .unwrap()
            };
            let close = refine(0.0);
            let with_room = refine(0.2 * close.dual);
            let of_loss = allowance.of_dual_loss(problem, 0.7);
            [
                quick.dual,
                quick.euclidean,
                close.dual,
                close.euclidean,
                with_room.euclidean,
                of_loss,
                kernel::dot(&gradient, &gradient),
            ]
        });
        (format!("{}, slack {at}, squared hinge {is_squared_hinge}", fixture.name), figures)
    });
    let headings =
        ["quick", "its length", "refined", "its length", "with room", "of the loss", "gradient"];
    record::check("allowance_terms", headings, cases);
}

#[test]
fn a_repair_scales_with_slopes_that_have_no_limit() {
    Fixture::small(3).with_free().viewed(&Options::new(), |problem| {
        let mut problem = problem.smooth().unwrap();
        problem.loss = Loss::SQUARED_HINGE.of_scores().smooth().unwrap();
        let source = null_position(problem).slopes;
        let [plain, scaled] = [1.0, 1024.0].map(|scale| {
            let source: Vec<_> = source.iter().map(|slope| scale * slope).collect();
            let mut slopes = source.clone();
            let slack = monitored(|monitor| {
                repair::for_free(problem, (&[0], &<_>::default()), &mut slopes, monitor)
            });
            source
                .iter()
                .zip(&slopes)
                .for_each(|(old, new)| assert!((old - new).abs() < 1e-6 * scale));
            slack.unwrap().unwrap()
        });
        assert_eq!((1024.0 * plain.total, plain.relative), (scaled.total, scaled.relative));
        assert!(plain.total > 0.0);
    });
}

/// At the null model the loss's dual value is the loss, and the gap is the regulariser's conjugate.
#[test]
fn the_null_models_gap_is_the_conjugate_of_its_gradient() {
    let penalties = [
        (Penalty::RIDGE, 1.0),
        (Penalty::EXCLUSIVE, 1.0),
        (Penalty::LASSO, 0.01),
        (Penalty::GROUP, 0.01),
    ];
    for (penalty, alpha) in penalties {
        Fixture::small(3).weighted().with_free().viewed(
            &Options::new().with_penalty(penalty).with_alpha(alpha),
            |problem| {
                let problem = problem.smooth().unwrap();
                let (position, regulariser) =
                    (&null_position(problem), &problem.regulariser.times(1.0));
                let entry = |at: usize| {
                    let (feature, slopes) = (1 + at / 3, problem.part(&position.slopes, at % 3));
                    problem.view.column(feature).accurate_dot(&problem.targets.shares, slopes)
                        / problem.view.factors[feature]
                };
                let conjugate =
                    regulariser.conjugate(&(0..6).map(entry).collect::<Vec<_>>()).unwrap();
                let request =
                    Request { position, objective: position.loss, regulariser, thorough: true };
                let mut certifier = Certifier::new(problem, 1e-4).unwrap();
                let bound =
                    monitored(|monitor| certifier.lower_bound(problem, &request, monitor)).unwrap();
                assert!(conjugate > 1e-3);
                assert_close(bound, position.loss - conjugate);
            },
        );
    }
}

/// Its slopes leave a gradient in the unpenalised feature, so they prove nothing as they stand.
#[test]
fn a_point_that_is_not_repaired_gives_no_bound() {
    Fixture::small(2).with_free().viewed(&Options::new(), |problem| {
        let problem = problem.smooth().unwrap();
        let position = &Position::new(problem, Iterate::zero(1).unwrap()).unwrap();
        let [rough, thorough] = [false, true].map(|thorough| {
            let request = Request {
                position,
                objective: position.loss,
                regulariser: &problem.regulariser.times(100.0),
                thorough,
            };
            monitored(|monitor| {
                Certifier::new(problem, 1e-4)?.lower_bound(problem, &request, monitor)
            })
            .unwrap()
        });
        assert!(rough == 0.0 && thorough > 0.0 && thorough <= null_position(problem).loss);
    });
}

/// The share of the null model's loss that a thorough bound lacks, at the point `null`.
fn shortfall_of_bound(problem: Problem<'_>, null: &Position, lambda: f64) -> f64 {
    let regulariser = &problem.regulariser.times(lambda);
    let request = Request { position: null, objective: null.loss, regulariser, thorough: true };
    let bound =
        monitored(|monitor| Certifier::new(problem, 1e-4)?.lower_bound(problem, &request, monitor));
    1.0 - bound.unwrap() / null.loss
}

#[test]
fn a_penalty_that_is_lost_in_rounding_counts_as_none() {
    let with_factor = |factor| {
        Options::new().with_penalty(Penalty::LASSO).with_penalty_factors([0.0, factor, 1.0])
    };
    let fixture = Fixture::small(2);
    let null =
        fixture.viewed(&with_factor(0.0), |problem| null_position(problem.smooth().unwrap()));
    fixture.viewed(&with_factor(1e-25), |problem| {
        assert!((0.0..1e-12).contains(&shortfall_of_bound(problem.smooth().unwrap(), &null, 10.0)));
    });
}

/// The twin's gradient is 0 as computed, so it is not listed. Its rounding error of about 1e-15 is
/// still a thousandth of its threshold.
#[test]
fn an_unlisted_features_error_is_paid_for() {
    Fixture::twins().viewed(&Options::new().with_penalty(Penalty::LASSO), |problem| {
        let problem = problem.smooth().unwrap();
        assert!((1e-4..1e-2).contains(&shortfall_of_bound(
            problem,
            &null_position(problem),
            1e-12
        )));
    });
}
