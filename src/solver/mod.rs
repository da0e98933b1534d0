//! The solvers, and what they share.

mod iterate;
pub(crate) mod linear;
pub(crate) mod lq;
mod problem;
pub(crate) mod products;
pub(crate) mod softmax;

pub(crate) use iterate::Iterate;
pub(crate) use problem::Problem;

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
    pub loss: f64,
    pub gap: Option<f64>,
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
    let _ = problem;
    Err(crate::error::error!(Unsupported, "solver {} is not built yet", options.solver))
}
