//! From a solver's outcome to the fit that the caller gets.
//!
//! Its objective, gap and status are those of the coefficients on the caller's scale. Rounding them,
//! and rounding in the solver's scores, can matter where large terms cancel.

use crate::design::Targets;
use crate::error::ensure;
use crate::kernel::{self, Sum};
use crate::problem::{AnyProblem, Coefficients, Iterate, Outcome};
use crate::rounding::{self, ROUNDINGS_SHARE, UNIT};
use crate::solution::{NullFit, Point};
use crate::{Options, Result, Status, memory};
use alloc::vec::Vec;

/// The roundings in a term of a score, besides its sum: centring, the product, a shift of the row,
/// the difference of two scores, and the margin.
const TERM_ROUNDINGS: usize = 6;
/// The roundings in the objective, and in a caller's subtraction of the gap from it.
const OBJECTIVE_ROUNDINGS: f64 = 8.0;

/// The loss as computed, and a bound on the exact one.
#[derive(Clone, Copy)]
struct BoundedLoss {
    value: f64,
    most: f64,
}

/// The fit at `lambda`, from a solve that ended at `iterate`.
pub(crate) fn deliver(
    problem: AnyProblem<'_>,
    options: &Options,
    lambda: f64,
    outcome: Outcome,
    iterate: &Iterate,
) -> Result<Point> {
    let Outcome { objective, loss, bound, certificate, mut status, iterations, trace } = outcome;
    check_objective(objective, lambda)?;
    let (coefficients, regulariser) =
        (Coefficients::new(problem, iterate)?, problem.regulariser.times(lambda));
    let penalty = match bound {
        Some(_) if regulariser.has_groups() => {
            coefficients.scaled.penalty(problem.view, &regulariser)?
        }
        Some(_) => regulariser.convex_value(&coefficients.scaled.penalised(problem.view)?),
        None => objective - loss,
    };
    let most_penalty = penalty * (1.0 + regulariser.rounding(iterate.features.len()));
    let gap = |loss: BoundedLoss| {
        let most = loss.most + most_penalty;
        bound.map(|bound| (most - bound).max(0.0) + OBJECTIVE_ROUNDINGS * UNIT * most)
    };
    let allowed = |loss: BoundedLoss| options.tolerance() * (loss.value + penalty);
    let misses_tolerance =
        |loss| status == Status::Converged && gap(loss).is_some_and(|gap| gap > allowed(loss));

    let mut loss = quick_bound(problem, loss, iterate, &coefficients)?;
    let is_tight = loss.most - loss.value <= ROUNDINGS_SHARE * allowed(loss);
    if !is_tight || misses_tolerance(loss) {
        loss = recompute(problem, &coefficients.scaled)?;
    }
    if misses_tolerance(loss) {
        status = Status::Stalled;
    }
    check_objective(loss.value + penalty, lambda)?;
    let Coefficients { intercepts, weights, .. } = coefficients;
    let intercepts = with_constant_labels(problem.targets, options, intercepts)?;
    let (objective, gap, loss) =
        (loss.value + penalty, gap(loss).map(|gap| gap.min(f64::MAX)), loss.value);
    Ok(Point {
        lambda,
        objective,
        loss,
        gap,
        certificate,
        status,
        iterations,
        trace,
        intercepts,
        weights,
    })
}

/// The intercepts and the unpenalised weights of the `null` model.
pub(crate) fn deliver_null(
    problem: AnyProblem<'_>,
    options: &Options,
    null: &Iterate,
) -> Result<NullFit> {
    let Coefficients { intercepts, weights, .. } = Coefficients::new(problem, null)?;
    Ok(NullFit { intercepts: with_constant_labels(problem.targets, options, intercepts)?, weights })
}

/// Adds an intercept for each label that the examples all have, or all lack: its log-odds, as if half
/// an example more had it and half an example more lacked it.
fn with_constant_labels(
    targets: &Targets<'_>,
    options: &Options,
    fitted: Vec<f64>,
) -> Result<Vec<f64>> {
    let Some(sets) = &targets.sets else { return Ok(fitted) };
    let size = libm::log(2.0 * targets.rows as f64 + 1.0) / options.loss.nu().unwrap_or(1.0);
    let mut all =
        memory::collect(sets.is_universal.iter().map(|&is| if is { size } else { -size }))?;
    sets.fitted.iter().zip(fitted).for_each(|(&label, b)| all[label as usize] = b);
    Ok(all)
}

fn check_objective(objective: f64, lambda: f64) -> Result<()> {
    ensure!(
        objective.is_finite(),
        InvalidInput,
        "the objective overflows at lambda {lambda:e}; rescale x or the offsets"
    );
    Ok(())
}

/// Bounds the exact loss from the solver's, without a pass over the data: no value there is above 1.
fn quick_bound(
    problem: AnyProblem<'_>,
    value: f64,
    iterate: &Iterate,
    coefficients: &Coefficients,
) -> Result<BoundedLoss> {
    let offset = problem.targets.offsets.as_deref().map_or(0.0, kernel::largest);
    let fixed = problem.targets.reduction.max_of(offset) + problem.loss.margin();
    let mut columns =
        memory::collect(iterate.intercepts.iter().map(|b| (TERM_ROUNDINGS, b.abs() + fixed)))?;
    for ((_, solved), (_, shifted)) in iterate.rows().zip(coefficients.scaled.rows()) {
        for ((terms, size), (solved, shifted)) in columns.iter_mut().zip(solved.iter().zip(shifted))
        {
            *terms += usize::from(*solved != 0.0);
            *size += kernel::max(solved.abs(), shifted.abs());
        }
    }
    let errors = columns.iter().zip(&coefficients.moves);
    let errors = errors.map(|(&(terms, size), moved)| terms as f64 * UNIT * size + moved);
    let most = problem.loss.upper_bound(problem.targets, value, &memory::collect(errors)?);
    Ok(BoundedLoss { value, most })
}

/// The loss from compensated scores. Its bound moves each score against the example's class, by as
/// much as rounding its terms could have.
fn recompute(problem: AnyProblem<'_>, point: &Iterate) -> Result<BoundedLoss> {
    let columns = problem.columns;
    let mut sums = memory::filled(problem.rows * columns, (Sum::default(), 0.0))?;
    let mut add = |row: usize, column: usize, term: f64| {
        let (sum, size) = &mut sums[row * columns + column];
        sum.add(term);
        *size += term.abs();
    };
    for (column, &intercept) in point.intercepts.iter().enumerate() {
        for row in 0..problem.rows {
            add(row, column, intercept);
            problem
                .targets
                .offsets
                .iter()
                .for_each(|offsets| add(row, column, offsets[column * problem.rows + row]));
        }
        for (feature, weights) in point.rows().filter(|(_, weights)| weights[column] != 0.0) {
            problem.view.column(feature).for_each(|row, x| add(row, column, x * weights[column]));
        }
    }
    let (mut scores, mut worst) = (memory::zeros(columns)?, memory::zeros(columns)?);
    let (mut value, mut most) = (Sum::default(), Sum::default());
    let margin = problem.loss.margin();
    for (row, (sums, share)) in sums.chunks(columns).zip(&problem.targets.shares).enumerate() {
        for (column, (sum, size)) in sums.iter().enumerate() {
            let error = TERM_ROUNDINGS as f64 * UNIT * (size + margin);
            scores[column] = sum.value();
            worst[column] = sum.value() - problem.targets.sign(row, column) * error;
        }
        value.add(share * problem.loss.of_row(problem.targets, row, &scores));
        most.add(share * problem.loss.of_row(problem.targets, row, &worst));
    }
    let (mut totals, reduction) = ([value.value(), most.value()], problem.targets.reduction);
    reduction.sum(&mut totals);
    let rounding = rounding::of_sum(columns + reduction.depth());
    Ok(BoundedLoss {
        value: totals[0],
        most: (totals[1] + problem.loss.underflow()) * (1.0 + rounding),
    })
}

#[cfg(test)]
mod tests {
    use super::{deliver, quick_bound, recompute};
    use crate::problem::{Coefficients, Iterate, Outcome};
    use crate::tests::{Fixture, assert_close, record};
    use crate::{Loss, Options, Penalty, Status};
    use alloc::vec::Vec;
    use alloc::{format, vec};

    #[test]
    fn a_loss_that_underflows_has_a_positive_bound() {
        Fixture::apart().viewed(&Options::new(), |problem| {
            let iterate =
                &Iterate { features: vec![0], weights: vec![-1e5], intercepts: vec![0.0] };
            let quick =
                quick_bound(problem, 0.0, iterate, &Coefficients::new(problem, iterate).unwrap())
                    .unwrap();
            let close = recompute(problem, iterate).unwrap();
            assert!(close.value == 0.0 && close.most > 0.0 && quick.most > 0.0);
        });
    }

    /// Where the solver's bound is the objective itself, the gap is all allowance.
    #[test]
    fn the_bounds_keep_all_their_terms() {
        let losses = [Loss::log(0.5, 3.0).unwrap(), Loss::HINGE];
        let fixtures = [
            Fixture::small(3).weighted(),
            Fixture::lopsided(2).with_free(),
            Fixture::small(3).on_eight_ranks(),
        ];
        let cases =
            fixtures.iter().flat_map(|f| losses.map(|loss| (f, loss))).map(|(fixture, loss)| {
                let options = &Options::new().with_loss(loss).with_penalty(Penalty::LASSO);
                let figures = fixture.viewed(options, |problem| {
                    let weights =
                        (0..2 * problem.columns).map(|at| [2.7, -5.1, 0.0, 0.9][at % 4]).collect();
                    let iterate = &Iterate {
                        features: vec![0, 2],
                        weights,
                        intercepts: [0.3, -1.7, 0.6][..problem.columns].into(),
                    };
                    let coefficients = Coefficients::new(problem, iterate).unwrap();
                    let close = recompute(problem, &coefficients.scaled).unwrap();
                    let quick = quick_bound(problem, close.value, iterate, &coefficients).unwrap();
                    let objective = close.value
                        + coefficients
                            .scaled
                            .penalty(problem.view, &problem.regulariser.times(0.7))
                            .unwrap();
                    let fit = |bound: f64, tol: f64| {
                        let (loss, status, trace) = (close.value, Status::Converged, Vec::new());
                        let outcome = Outcome {
                            objective,
                            loss,
                            bound: Some(bound),
                            certificate: None,
                            status,
                            iterations: 1,
                            trace,
                        };
                        deliver(problem, &options.clone().with_tol(tol), 0.7, outcome, iterate)
                            .unwrap()
                    };
                    let (loose, tight) = (fit(objective, 1e-4), fit(objective, 1e-15));
                    assert_eq!((loose.status, tight.status), (Status::Converged, Status::Stalled));
                    assert_close(loose.objective, objective);
                    assert!((fit(0.5, 1e-4).gap.unwrap() - (objective - 0.5)).abs() < 1e-9);
                    let status = |gap: f64| fit((1.0 - gap) * objective, 1e-4).status;
                    assert_eq!(
                        [0.999e-4, 1.001e-4].map(status),
                        [Status::Converged, Status::Stalled]
                    );
                    [
                        close.value,
                        quick.most - quick.value,
                        close.most - close.value,
                        loose.gap.unwrap(),
                        tight.gap.unwrap(),
                    ]
                });
                (format!("{}, {}", fixture.name, loss.kind()), figures)
            });
        let headings =
            ["loss", "quick allowance", "close allowance", "gap at 1e-4", "gap at 1e-15"];
        record::check("delivery", headings, cases);
    }
}
