//! The default solver: coordinate sweeps choose the support, and Newton steps settle it.

use super::point::LqPoint;
use super::run::LqRun;
use super::support::{Gradient, SupportStep};
use super::survey::Survey;
use super::sweep::{Moves, sweep};
use crate::problem::{Patience, VANISHED_LOSS};
use crate::{Result, Status};
use alloc::vec::Vec;

/// Between two points of a short path, lambda falls by about this factor.
const STRIDE: f64 = 0.6;
/// A short path goes no further down than this; the rest is one step.
const DEEPEST: f64 = 1e-8;
/// The iterations without progress that count as a stall.
pub(super) const PATIENCE: usize = 5;
/// Candidates have settled once under one in so many of the weights jumps in a sweep.
const WEIGHTS_PER_JUMP: usize = 30;
/// A sweep moves a non-zero weight only for this share of the objective. Newton steps do the rest.
const LEAST_REFINEMENT: f64 = 1e-6;
/// Once the support has settled, sweeps wait while Newton steps cut the error to this share.
const FAST_FALL: f64 = 0.5;
/// The iterations and the tolerance of a rough fit.
const ROUGH_ITERATIONS: usize = 2;
const ROUGH_TOLERANCE: f64 = 0.05;
/// The iterations that usually bring a lasso fit to rest.
const PRUNING_ITERATIONS: usize = 10;

/// Descends to a stationary point that no coordinate move improves. See [`Moves::greedy`].
pub(super) fn descend(
    state: &mut LqPoint<'_>,
    survey: &mut Survey,
    greedy: bool,
    run: &mut LqRun<'_, '_>,
) -> Result<Status> {
    let (lambda, mut patience) = (run.lambda, Patience::new(PATIENCE));
    let (mut candidates, mut jumps, mut jumps_since_survey) = (Vec::new(), 0, usize::MAX);
    let (mut gradient, mut newton_suffices) = (Gradient::at(state, lambda)?, false);
    loop {
        // A pass over all the data is worth its cost once the last candidates have settled.
        let (stationary, few) = (gradient.error <= run.tol, state.weights.len() / WEIGHTS_PER_JUMP);
        if stationary || (jumps <= few && jumps_since_survey > few) {
            run.monitor.should_stop(survey.update(state)?);
            (candidates, jumps_since_survey) = (survey.candidates(state, lambda)?, 0);
            newton_suffices = false;
        }
        let ending = run.ending();
        if let Some(status) = ending.filter(|&status| !stationary || status == Status::Stopped) {
            return Ok(status);
        }
        let objective = state.objective(lambda);
        let least_refinement =
            if stationary { f64::INFINITY } else { LEAST_REFINEMENT * objective };
        let before = ending.map(|_| state.try_clone()).transpose()?;
        let moves = Moves { greedy, least_refinement };
        jumps = if newton_suffices {
            0
        } else {
            sweep(state, lambda, &candidates, moves, run.monitor)?
        };
        jumps_since_survey += jumps;
        if stationary && jumps == 0 && !run.is_stopped() {
            return Ok(Status::Converged);
        }
        if let (Some(status), Some(before)) = (ending, before) {
            *state = before;
            return Ok(status);
        }
        if !newton_suffices {
            gradient = Gradient::at(state, lambda)?;
        }
        SupportStep::of_run(run, &gradient).take(state, &gradient, run.monitor)?;
        let error = core::mem::replace(&mut gradient, Gradient::at(state, lambda)?).error;
        newton_suffices = greedy && jumps <= few && gradient.error <= FAST_FALL * error;
        run.record(state.objective(lambda))?;
        let unbounded = state.loss <= VANISHED_LOSS && state.objective(lambda) == state.loss;
        if unbounded || patience.has_run_out(state.objective(lambda), gradient.error) {
            return Ok(run.ending().filter(|&s| s == Status::Stopped).unwrap_or(Status::Stalled));
        }
    }
}

/// Descends within the support, which needs no pass over the data. It suits a start with too many weights.
pub(super) fn prune(state: &mut LqPoint<'_>, run: &mut LqRun<'_, '_>) -> Result<()> {
    let lambda = run.lambda;
    for _ in 0..PRUNING_ITERATIONS {
        if run.ending().is_some() {
            break;
        }
        let least_refinement = LEAST_REFINEMENT * state.objective(lambda);
        let jumps =
            sweep(state, lambda, &[], Moves { greedy: true, least_refinement }, run.monitor)?;
        let gradient = Gradient::at(state, lambda)?;
        let has_settled = jumps == 0 && gradient.error <= run.tol;
        if !has_settled {
            SupportStep::of_run(run, &gradient).take(state, &gradient, run.monitor)?;
        }
        run.record(state.objective(lambda))?;
        if has_settled {
            break;
        }
    }
    Ok(())
}

/// Brings a fit at the lambda `from` to the run's, down a short path of rough fits. A weight then
/// enters only after the stronger ones have taken their share of the loss.
pub(super) fn approach(
    state: &mut LqPoint<'_>,
    survey: &mut Survey,
    from: f64,
    run: &mut LqRun<'_, '_>,
) -> Result<()> {
    let fall = (run.lambda / from).clamp(DEEPEST, 1.0);
    let steps = libm::ceil(libm::log(fall) / libm::log(STRIDE));
    for step in 1..steps as usize {
        let lambda = from * libm::pow(fall, step as f64 / steps);
        roughly(state, survey, &mut run.aside(lambda))?;
    }
    Ok(())
}

/// The first iterations of a descent, which make most of its jumps.
pub(super) fn roughly(
    state: &mut LqPoint<'_>,
    survey: &mut Survey,
    run: &mut LqRun<'_, '_>,
) -> Result<()> {
    (run.limit, run.tol) = (run.limit.min(ROUGH_ITERATIONS), ROUGH_TOLERANCE);
    descend(state, survey, true, run).map(drop)
}

/// Newton steps alone, until the point is stationary to `tol` or `most` have been taken.
pub(super) fn settle(
    state: &mut LqPoint<'_>,
    tol: f64,
    most: usize,
    run: &mut LqRun<'_, '_>,
) -> Result<()> {
    for _ in 0..most {
        let gradient = Gradient::at(state, run.lambda)?;
        if gradient.error <= tol
            || run.monitor.should_stop(state.work())
            || !SupportStep::of_run(run, &gradient).take(state, &gradient, run.monitor)?
        {
            break;
        }
    }
    Ok(())
}
