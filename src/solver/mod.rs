//! The solvers, and what they share.

mod certificate;
mod delivery;
pub(crate) mod first_order;
mod hinge;
pub(crate) mod lq;
mod newton;
mod null;
mod unpenalised;

pub(crate) use delivery::deliver;

use crate::memory::boxed;
use crate::problem::stopping::Outcome;
use crate::problem::{Iterate, Problem};
use crate::progress::Monitor;
use crate::{Options, Result};
use alloc::boxed::Box;

/// A solver that walks down a path, starting each lambda from what it found at the last.
pub(crate) trait Method {
    /// Fits the model with no penalised weights. It is called once, before any solve.
    fn start(&mut self, monitor: &mut Monitor<'_>) -> Result<Start>;

    /// Minimises at `lambda`, which is finite, at least 0, and below the last one.
    /// Once the monitor says stop it returns soon, with the best point so far.
    fn solve(&mut self, lambda: f64, monitor: &mut Monitor<'_>) -> Result<Outcome>;

    /// The point that the last solve reached.
    fn iterate(&self) -> &Iterate;
}

/// Lets [`boxed`] hold a solver.
impl<T: Method> Method for [T; 1] {
    fn start(&mut self, monitor: &mut Monitor<'_>) -> Result<Start> {
        self[0].start(monitor)
    }

    fn solve(&mut self, lambda: f64, monitor: &mut Monitor<'_>) -> Result<Outcome> {
        self[0].solve(lambda, monitor)
    }

    fn iterate(&self) -> &Iterate {
        self[0].iterate()
    }
}

/// Where a path starts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Start {
    /// The loss with no penalised weights.
    pub null_loss: f64,
    /// The first lambda of a default path, or `None` if the data has no signal.
    pub lambda: Option<f64>,
    /// Whether all penalised weights are zero from that lambda up.
    pub is_lambda_max: bool,
}

/// The solver for a problem, with validated options.
pub(crate) fn choose<'a>(
    problem: &'a Problem,
    options: &'a Options,
) -> Result<Box<dyn Method + 'a>> {
    if lq::handles(options) {
        return Ok(boxed(lq::LqMethod::new(problem, options)?)?);
    }
    if options.loss.kind() == crate::LossKind::Hinge {
        return Ok(boxed(hinge::Hinge::new(problem, options)?)?);
    }
    Ok(match options.solver {
        crate::Solver::Auto | crate::Solver::LinearBound | crate::Solver::Search
            if newton::Newton::fits(problem.penalty) =>
        {
            boxed(newton::Newton::new(problem, options)?)?
        }
        _ => boxed(first_order::FirstOrder::new(problem, options)?)?,
    })
}
