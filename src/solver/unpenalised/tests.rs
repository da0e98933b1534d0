use super::balance;
use super::basis::{Basis, SizedValue};
use super::pairs::Pairs;
use super::system::{System, Unknowns};
use crate::problem::{AnyProblem, Iterate, Position};
use crate::reduction::OneRank;
use crate::rounding::Slack;
use crate::solver::null;
use crate::tests::{Fixture, monitored, record};
use crate::{Options, kernel};
use alloc::format;
use alloc::vec::Vec;

/// Slopes that are a share `miss` of the way from feasible ones to those of no model at all.
fn slopes(problem: AnyProblem<'_>, miss: f64) -> Vec<f64> {
    let problem = problem.smooth().unwrap();
    // Sweeps are slow on nearly equal columns, and the balancing does the rest.
    let rough = monitored(|monitor| {
        monitor.most_work = 100_000;
        null::fit(problem, monitor)
    });
    let mut fitted = rough.unwrap().slopes;
    monitored(|monitor| balance(problem.view, &problem.view.free, &mut fitted, monitor)).unwrap();
    let unfitted = Position::new(problem, Iterate::zero(problem.columns).unwrap()).unwrap().slopes;
    fitted
        .iter()
        .zip(unfitted)
        .map(|(fitted, unfitted)| fitted + miss * (unfitted - fitted))
        .collect()
}

fn figures(slack: Option<Slack>) -> [f64; 3] {
    slack.map_or([f64::INFINITY; 3], |slack| [slack.relative, slack.total, slack.dilution])
}

/// The proof is asked about a point whose remaining step is far above rounding, and can be taken.
#[test]
fn the_proof_bounds_the_step_that_is_left() {
    let fixtures = [
        Fixture::small(2).weighted().with_free(),
        Fixture::small(3).with_free(),
        Fixture::small(4).with_free(),
        Fixture::nearly_equal(2),
    ];
    let errors = [
        (1e-3, 0.0),
        (1e-3, 1e-9),
        (1e-3, 1e-3),
        (0.05, 0.0),
        (0.3, 0.0),
        (1e-3, 0.03),
        (0.0, 1e-16),
    ];
    let cases = fixtures.iter().flat_map(|f| errors.map(|error| (f, error))).map(
        |(fixture, (miss, error))| {
            let slack = fixture.viewed(&Options::new(), |problem| {
                let mut pairs = Pairs::new(problem.view, &slopes(problem, miss)).unwrap();
                let mut basis = Basis::new(problem.view, &problem.view.free, &pairs.rows).unwrap();
                basis.error += error;
                let metric = pairs.metric().unwrap();
                let unknowns = Unknowns::new(&basis, &metric).unwrap();
                let system =
                    monitored(|monitor| System::new(&basis, &metric, &unknowns, 0.0, monitor))
                        .unwrap()
                        .unwrap();
                let (residual, before) =
                    (system.residual(&pairs).unwrap(), pairs.probabilities.clone());
                let slack =
                    monitored(|monitor| system.prove(&pairs, &residual, monitor)).unwrap()?;
                assert!(system.step(&mut pairs, &residual).unwrap());
                let mut total = 0.0;
                for (pair, (old, new)) in before.iter().zip(&pairs.probabilities).enumerate() {
                    assert!((new - old).abs() <= slack.relative * old);
                    total += pairs.shares[pair / pairs.classes] * (new - old).abs();
                }
                assert!(total <= slack.total);
                Some(slack)
            });
            (format!("{}, miss {miss}, error {error:e}", fixture.name), figures(slack))
        },
    );
    record::check("proof_terms", ["relative", "total", "dilution"], cases);
}

#[test]
fn balanced_slopes_are_valid_and_their_slack_covers_their_gradient() {
    let fixtures = [2, 3, 4].map(|classes| {
        [
            Fixture::small(classes).weighted().with_free(),
            Fixture::lopsided(classes).with_free(),
            Fixture::indicators(classes),
            Fixture::nearly_equal(classes),
            Fixture::shared_outlier(classes),
            Fixture::dependent(classes, 4e-16),
            Fixture::dependent(classes, 2e-14),
            Fixture::dependent(classes, 1e-10),
        ]
    });
    let cases =
        fixtures.iter().flatten().flat_map(|f| [(f, 0.01, true), (f, 1.0, true), (f, 0.3, false)]);
    let cases = cases.map(|(fixture, miss, intercept)| {
        let slack = fixture.viewed(&Options::new().with_intercept(intercept), |problem| {
            let (view, mut slopes) = (problem.view, slopes(problem, miss));
            let slack =
                monitored(|monitor| balance(view, &view.free, &mut slopes, monitor)).unwrap()?;
            let mut valid = slopes.clone();
            problem.loss.smooth().unwrap().clamp(problem.targets, &mut valid);
            assert!(slopes.iter().zip(valid).all(|(slope, valid)| (slope - valid).abs() < 1e-15));
            for feature in
                view.free.iter().map(|&t| t as usize).chain(intercept.then_some(view.features()))
            {
                let gradient =
                    |slopes| view.column(feature).accurate_dot(&problem.targets.shares, slopes);
                let gradients: Vec<f64> = slopes.chunks(problem.rows).map(gradient).collect();
                assert!(
                    kernel::largest(&gradients) <= slack.total,
                    "{}, {miss}, {intercept}: {gradients:?} under {slack:?}",
                    fixture.name
                );
            }
            Some(slack)
        });
        (format!("{}, miss {miss}, intercept {intercept}", fixture.name), figures(slack))
    });
    record::check("balance", ["relative", "total", "dilution"], cases);
}

#[test]
fn pairs_are_released_and_kept_within_their_limits() {
    let probabilities = [0.0, 1.5, 0.5, 0.25, 0.0, 0.25, 0.5, 0.5, 0.0].into();
    let mut pairs = Pairs {
        classes: 3,
        rows: [0, 1, 2].into(),
        labels: [0, 1, 2].into(),
        shares: [0.5, 0.25, 0.25].into(),
        probabilities,
    };
    pairs.shrink_to_limits(&OneRank);
    assert_eq!((pairs.of(0), pairs.total_mass(&OneRank)), (&[0.0, 0.75, 0.25][..], 0.6875));
    pairs.release_row(2);
    pairs.release(1);
    assert_eq!(pairs.probabilities, [0.0, 0.0, 0.25, 0.125, 0.0, 0.125, 0.0, 0.0, 0.0]);
    let support = pairs.metric().unwrap().equalised().unwrap();
    assert_eq!(support.weight_of(0..9, &OneRank), 3.0);
}

#[test]
fn a_column_whose_square_underflows_proves_nothing() {
    Fixture::small(2).with_free().viewed(&Options::new().with_intercept(false), |problem| {
        let [usual, tiny] = [1.0, 1e-145].map(|scale| {
            let pairs = Pairs::new(problem.view, &slopes(problem, 0.0)).unwrap();
            let basis = Basis::new(problem.view, &[0], &pairs.rows).unwrap();
            let scaled = |row: usize| {
                let entry = basis.row(row).entries().next().unwrap().1;
                SizedValue { value: scale * entry.value, size: scale * entry.size }
            };
            let basis = basis.revised(&[0], &[(0..basis.rows()).map(scaled).collect()]).unwrap();
            let metric = pairs.metric().unwrap();
            let unknowns = Unknowns::new(&basis, &metric).unwrap();
            monitored(|monitor| {
                let system = System::new(&basis, &metric, &unknowns, 0.0, monitor)?.unwrap();
                system.prove(&pairs, &system.residual(&pairs)?, monitor)
            })
            .unwrap()
        });
        assert!(usual.is_some() && tiny.is_none());
    });
}
