//! The constrained form: the lowest loss found with `‖w‖_q ≤ A`.
//!
//! Penalised fits jump as lambda falls, so none need have the norm `A`. The two on either side of
//! it are therefore scaled onto the sphere `Σ|w|^q = A^q`, and improved there.

use super::descent::Progress;
use super::method::LqMethod;
use super::run::Run;
use super::state::State;
use super::support::{Gradient, Newton};
use super::survey::Survey;
use super::sweep::{LEAST_GAIN, Moves, sweep};
use crate::error::ensure;
use crate::lq::power;
use crate::model::Point;
use crate::path::Plan;
use crate::progress::Monitor;
use crate::solver::{Method, Problem};
use crate::{Options, Result, Status};
use alloc::vec::Vec;

/// The most times that the support is revised on the sphere.
const MOST_REVISIONS: usize = 100;

/// A point, with its lambda and how its solve ended.
struct Fit<'a> {
    state: State<'a>,
    lambda: f64,
    status: Status,
    iterations: usize,
    trace: Vec<f64>,
}

/// Walks down the plan until the norm passes `bound`. On the sphere, lambda is the multiplier.
pub(crate) fn fit_within(
    problem: &Problem,
    options: &Options,
    bound: f64,
    plan: &Plan,
    monitor: &mut Monitor<'_>,
) -> Result<Point> {
    let mut method = LqMethod::new(problem, options)?;
    let lambda = method.start(monitor)?.lambda.unwrap_or(1.0);
    let (state, trace) = (method.null.try_clone()?, Vec::new());
    let size = power(bound, state.shape.q);
    let mut best = Fit { state, lambda, status: Status::Converged, iterations: 0, trace };
    let mut outside = None;
    for &lambda in &plan.lambdas {
        monitor.progress.lambda = lambda;
        let mut run = method.run(lambda, monitor);
        let (state, status) = method.minimise(&mut run)?;
        if state.size() > size {
            outside = Some(state);
            break;
        }
        let fitted = state.loss < plan.least_loss;
        if state.loss <= best.state.loss {
            let (iterations, trace) = (run.iterations, run.trace.unwrap_or_default());
            best = Fit { state, lambda, status, iterations, trace };
        }
        monitor.progress.done += 1;
        monitor.report();
        if fitted || monitor.should_stop(0) {
            break;
        }
    }
    let inside = (best.state.size() > 0.0).then(|| best.state.try_clone()).transpose()?;
    for state in [inside, outside].into_iter().flatten() {
        let run = method.run(0.0, monitor);
        let fit = on_sphere(state, size, &mut method.survey, run)?;
        if fit.lambda > 0.0 && fit.state.loss < best.state.loss {
            best = fit;
        }
    }

    let Fit { state, lambda, status, iterations, trace } = best;
    let run = Run { iterations, trace: Some(trace), ..method.run(lambda, monitor) };
    let outcome = method.conclude(&state, status, run)?;
    ensure!(outcome.objective.is_finite(), InvalidInput, "the objective overflows; rescale x");
    let (intercepts, weights) = problem.restore(method.iterate())?;
    Ok(Point {
        lambda,
        objective: outcome.objective,
        loss: outcome.loss,
        gap: outcome.gap,
        certificate: outcome.certificate,
        status: outcome.status,
        iterations,
        trace: outcome.trace,
        intercepts,
        weights,
    })
}

/// Scales a point onto the sphere and descends there. Its support is revised by sweeps at the
/// multiplier, for as long as that lowers the loss.
fn on_sphere<'a>(
    mut state: State<'a>,
    size: f64,
    survey: &mut Survey,
    mut run: Run<'_, '_>,
) -> Result<Fit<'a>> {
    // A convex fit is judged by its gap, which is first order in the error.
    run.tol *= if state.shape.q == 1.0 { 0.01 } else { 1.0 };
    let (mut lambda, mut status) = settle_on_sphere(&mut state, size, &mut run)?;
    run.note(state.objective(lambda))?;
    for _ in 0..MOST_REVISIONS {
        if lambda == 0.0 || run.ending().is_some() {
            break;
        }
        run.monitor.should_stop(survey.update(&state)?);
        let (mut trial, candidates) = (state.try_clone()?, survey.candidates(&state, lambda)?);
        let moves = Moves { greedy: true, least_refinement: f64::INFINITY };
        if sweep(&mut trial, lambda, &candidates, moves, run.monitor)? == 0 || trial.size() == 0.0 {
            break;
        }
        let settled = settle_on_sphere(&mut trial, size, &mut run)?;
        if settled.0 == 0.0 || trial.loss >= state.loss * (1.0 - LEAST_GAIN) {
            break;
        }
        (state, (lambda, status)) = (trial, settled);
        run.record(state.objective(lambda))?;
    }
    let (iterations, trace) = (run.iterations, run.trace.unwrap_or_default());
    Ok(Fit { state, lambda, status, iterations, trace })
}

/// Newton steps along the sphere. Returns the multiplier, or 0 if the loss would rather go inside.
fn settle_on_sphere(
    state: &mut State<'_>,
    size: f64,
    run: &mut Run<'_, '_>,
) -> Result<(f64, Status)> {
    state.rescale(size);
    state.refresh();
    let (mut progress, mut run) = (Progress::default(), run.aside(0.0));
    loop {
        // Σ|w|^q has degree q, so at a stationary point w'∇loss = −lambda·q·Σ|w|^q.
        let slopes = Gradient::at(state, 0.0)?.loss;
        let terms = state.weights.iter().zip(&slopes).filter(|(weight, _)| weight.is_penalised());
        let lambda = -terms.map(|(w, slope)| w.value * slope).sum::<f64>() / (state.shape.q * size);
        if !state.objective(lambda).is_finite() {
            return Ok((0.0, Status::Stalled));
        }
        let gradient = Gradient::at(state, lambda)?;
        let status = match run.ending() {
            _ if gradient.error <= run.tol => Some(Status::Converged),
            None if progress.has_stalled(state.loss, gradient.error) => Some(Status::Stalled),
            ending => ending,
        };
        if let Some(status) = status {
            return Ok((lambda.max(0.0), status));
        }
        let newton = Newton { sphere: Some(size), ..Newton::free(lambda, &gradient) };
        newton.take(state, &gradient, run.monitor)?;
        run.record(state.loss)?;
    }
}
