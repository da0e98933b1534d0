//! Forward-backward and FISTA steps under the Lq prox.

use super::run::Run;
use super::state::State;
use super::support::Gradient;
use super::survey::Survey;
use super::sweep::{Moves, sweep};
use crate::error::error;
use crate::problem::stopping::VANISHED_LOSS;
use crate::solver::first_order::{Descent, PenalisedLogLoss};
use crate::{Result, Status};

/// The steps between two looks at the certificate.
const STEPS_BETWEEN_CHECKS: usize = 10;

/// Steps to a stationary point. One step length for all weights is shorter than each one's own, so
/// that point may fail the certificate; the offending weights then jump, and the steps go on.
pub(super) fn descend(
    state: &mut State<'_>,
    survey: &mut Survey,
    accelerated: bool,
    run: &mut Run<'_, '_>,
) -> Result<Status> {
    let moves = Moves { greedy: false, least_refinement: f64::INFINITY };
    loop {
        let status = step_until_stationary(state, accelerated, run)?;
        if status != Status::Converged {
            return Ok(status);
        }
        run.monitor.should_stop(survey.update(state)?);
        let (mut moved, candidates) = (state.try_clone()?, survey.candidates(state, run.lambda)?);
        let jumps = sweep(&mut moved, run.lambda, &candidates, moves, run.monitor)?;
        match run.ending() {
            Some(Status::Stopped) => return Ok(Status::Stopped),
            _ if jumps == 0 => return Ok(Status::Converged),
            Some(status) => return Ok(status),
            None => *state = moved,
        }
        run.record(state.objective(run.lambda))?;
    }
}

/// Leaves `state` at the lowest point seen, since momentum may lead uphill.
fn step_until_stationary(
    state: &mut State<'_>,
    accelerated: bool,
    run: &mut Run<'_, '_>,
) -> Result<Status> {
    let (problem, lambda) = (state.problem, run.lambda);
    let mut function = PenalisedLogLoss::new(problem)?;
    function.set_lambda(lambda);
    let start = function.to_point(&state.to_iterate()?)?;
    let mut descent = Descent::new(&mut function, &start, accelerated)?
        .ok_or_else(|| error!(InvalidInput, "the loss overflows; rescale x or the offsets"))?;
    let work = 4 * (problem.x.entries() + problem.rows + 8 * problem.features()) * problem.columns;
    let (mut error, mut moving) = (Gradient::at(state, lambda)?.error, true);
    loop {
        let unbounded = state.loss <= VANISHED_LOSS && state.objective(lambda) == state.loss;
        match run.ending() {
            _ if error <= run.tol => return Ok(Status::Converged),
            Some(status) => return Ok(status),
            None if unbounded || !moving => return Ok(Status::Stalled),
            None => moving = descent.advance(&mut function)?.is_some_and(|length| length > 0.0),
        }
        run.monitor.should_stop(work);
        run.iterations += 1;
        let due = run.iterations.is_multiple_of(STEPS_BETWEEN_CHECKS)
            || !moving
            || run.ending().is_some();
        if due || run.trace.is_some() {
            let reached = State::new(problem, state.shape, &function.to_iterate(descent.point())?)?;
            run.note(reached.objective(lambda))?;
            if due && reached.objective(lambda) <= state.objective(lambda) * (1.0 + 1e-14) {
                error = Gradient::at(&reached, lambda)?.error;
                *state = reached;
            }
        }
    }
}
