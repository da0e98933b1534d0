//! The bookkeeping of one solve: its lambda, its limits, and its trace.

use crate::progress::Monitor;
use crate::{Options, Result, Solver, Status, memory};
use alloc::vec::Vec;

/// An iteration is slow if it gains under this share of the tolerance.
const SLOW_GAIN: f64 = 0.1;

pub(super) struct LqRun<'r, 'm> {
    pub lambda: f64,
    pub tol: f64,
    pub limit: usize,
    /// Whether Newton steps may use a coarse Hessian. It pays for the many weights that the lasso leaves.
    pub may_thin: bool,
    pub iterations: usize,
    pub trace: Option<Vec<f64>>,
    pub monitor: &'r mut Monitor<'m>,
}

impl<'r, 'm> LqRun<'r, 'm> {
    pub fn new(lambda: f64, options: &Options, limit: usize, monitor: &'r mut Monitor<'m>) -> Self {
        let (limit, trace) = (options.max_iter.unwrap_or(limit), options.trace.then(Vec::new));
        let may_thin = options.solver == Solver::LassoStart;
        Self { lambda, tol: options.tolerance(), limit, may_thin, iterations: 0, trace, monitor }
    }

    /// A run on the side, whose iterations are neither counted nor traced.
    pub fn aside(&mut self, lambda: f64) -> LqRun<'_, 'm> {
        LqRun { lambda, iterations: 0, trace: None, monitor: self.monitor, ..*self }
    }

    /// Adds an objective to the trace, if one is kept.
    pub fn note(&mut self, objective: f64) -> Result<()> {
        self.trace.as_mut().map_or(Ok(()), |trace| memory::push(trace, objective))
    }

    /// Counts an iteration, and notes the objective after it.
    pub fn record(&mut self, objective: f64) -> Result<()> {
        self.iterations += 1;
        self.note(objective)
    }

    pub fn is_stopped(&mut self) -> bool {
        self.monitor.should_stop(0)
    }

    /// Why no further iteration may start, if none may.
    pub fn ending(&mut self) -> Option<Status> {
        if self.is_stopped() {
            return Some(Status::Stopped);
        }
        (self.iterations >= self.limit).then_some(Status::MaxIterations)
    }

    /// Whether a method that converges linearly should leave the rest to Newton steps: its last
    /// iteration gained little, or it has had half of the iterations.
    pub fn should_hand_over(&mut self, gain: f64, objective: f64) -> bool {
        let slow = gain.is_nan() || gain <= SLOW_GAIN * self.tol * objective;
        slow || 2 * self.iterations >= self.limit || self.is_stopped()
    }
}
