//! The solvers, and what they share.

mod certificate;
mod coefficients;
pub(crate) mod coordinate;
mod delivery;
mod hinge;
mod iterate;
pub(crate) mod linear;
pub(crate) mod lq;
pub(crate) mod newton;
mod newton_cg;
pub(crate) mod null;
pub(crate) mod position;
mod problem;
pub(crate) mod products;
pub(crate) mod reference;
pub(crate) mod regulariser;
mod rounding;
mod rows;
mod scaling;
pub(crate) mod softmax;
pub(crate) mod stopping;
mod unpenalised;

pub(crate) use coefficients::Coefficients;
pub(crate) use delivery::deliver;
pub(crate) use iterate::Iterate;
pub(crate) use problem::Problem;

use crate::memory::boxed;
use crate::progress::Monitor;
use crate::{LocalCertificate, Options, Result, Status};
use alloc::boxed::Box;
use alloc::vec::Vec;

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

/// How a solve ended.
pub(crate) struct Outcome {
    pub objective: f64,
    /// Where there is a bound, this comes from one product of the data with the iterate.
    pub loss: f64,
    /// A proven lower bound on the minimum, if the problem is convex.
    pub bound: Option<f64>,
    pub certificate: Option<LocalCertificate>,
    pub status: Status,
    pub iterations: usize,
    /// The objective at the start and after each iteration, if the options ask for it.
    pub trace: Vec<f64>,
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
        _ => boxed(reference::FirstOrder::new(problem, options)?)?,
    })
}
