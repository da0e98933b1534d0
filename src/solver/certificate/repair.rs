//! Makes slopes dual feasible. Without this the bound can be false.

use super::bounds::Pinned;
use crate::problem::Problem;
use crate::progress::Monitor;
use crate::rounding::Slack;
use crate::solver::unpenalised;
use crate::{Result, kernel, memory};

/// Slopes with no limit are measured in a unit that leaves the largest this much room to grow.
const ROOM: f64 = 4.0;

/// Moves valid slopes to others nearby that leave no gradient in the intercepts or the `free`
/// features, but for their pinned weights. Returns how near to exact that is, or `None` if it is not proved.
pub(super) fn for_free(
    problem: Problem<'_>,
    (free, pinned): (&[u32], &Pinned),
    slopes: &mut [f64],
    monitor: &mut Monitor<'_>,
) -> Result<Option<Slack>> {
    let mut is_all_pinned = true;
    for column in 0..problem.columns {
        is_all_pinned = is_all_pinned && pinned.others(free, column)?.is_empty();
    }
    if !is_all_pinned {
        let source = memory::copied(slopes)?;
        let proved = match problem.is_coupled() {
            true => unpenalised::balance(problem.view, &pinned.others(free, 0)?, slopes, monitor)?,
            false => balance_each_column(problem, (free, pinned), slopes, monitor)?,
        };
        if proved.is_some() {
            return Ok(proved);
        }
        slopes.copy_from_slice(&source);
    }
    let slack = for_intercepts(problem, slopes)?;
    Ok(is_all_pinned.then_some(slack))
}

/// [`for_free`] with no free features.
pub(super) fn for_intercepts(problem: Problem<'_>, slopes: &mut [f64]) -> Result<Slack> {
    if problem.view.intercept {
        return problem.loss.balance_intercepts(problem.targets, slopes);
    }
    Ok(Slack::default())
}

/// The proof takes slopes of at most 1. Its constraints are homogeneous, so a power of two brings
/// them there exactly.
fn balance_each_column(
    problem: Problem<'_>,
    (free, pinned): (&[u32], &Pinned),
    slopes: &mut [f64],
    monitor: &mut Monitor<'_>,
) -> Result<Option<Slack>> {
    let unit = match problem.loss.slope_limit() {
        f64::INFINITY => libm::ldexp(
            1.0,
            libm::frexp(ROOM * problem.targets.reduction.max_of(kernel::largest(slopes))).1,
        ),
        limit => limit,
    };
    let mut slack = Slack::default();
    for (column, slopes) in slopes.chunks_mut(problem.rows).enumerate() {
        let free = &pinned.others(free, column)?;
        slopes.iter_mut().for_each(|slope| *slope /= unit);
        let Some(own) = unpenalised::balance(problem.view, free, slopes, monitor)? else {
            return Ok(None);
        };
        slopes.iter_mut().for_each(|slope| *slope *= unit);
        slack = slack.beside(Slack { total: unit * own.total, ..own });
    }
    Ok(Some(slack))
}
