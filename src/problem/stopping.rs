//! When a convex solve ends, and with what status.

use crate::progress::Monitor;
use crate::rounding::SOLVERS_SHARE;
use crate::{LocalCertificate, Options, Result, Status, memory};
use alloc::vec::Vec;

/// The rounding error of an objective in the usual case, relative to it.
const ROUNDING: f64 = 128.0 * f64::EPSILON;
/// A loss this far below where it began is on its way to 0, with no finite minimum.
pub(crate) const VANISHED_LOSS: f64 = 1e-12;
/// The least loss that counts as a beginning: the null model itself may have separated the classes.
const LEAST_NULL_LOSS: f64 = 0.01;
/// A check makes progress if the objective has fallen by this share, which is above its rounding,
/// or the error by this share.
const OBJECTIVE_FALL: f64 = 1e-13;
const ERROR_FALL: f64 = 0.1;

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

/// Counts the checks since a solve last made progress.
pub(crate) struct Patience {
    allowed: usize,
    idle: usize,
    /// The objective and the error at the last progress.
    record: (f64, f64),
}

impl Patience {
    pub fn new(allowed: usize) -> Self {
        Self { allowed, idle: 0, record: (f64::INFINITY, f64::INFINITY) }
    }

    /// Counts a check, and says whether too many have gone by without progress.
    pub fn has_run_out(&mut self, objective: f64, error: f64) -> bool {
        if objective < (1.0 - OBJECTIVE_FALL) * self.record.0
            || error < (1.0 - ERROR_FALL) * self.record.1
        {
            (self.idle, self.record) = (0, (objective, error));
        } else {
            self.idle += 1;
        }
        self.idle >= self.allowed
    }
}

pub(crate) struct Stopping {
    pub tol: f64,
    pub max_iter: usize,
    pub iterations: usize,
    objective: f64,
    /// The best lower bound so far.
    bound: f64,
    patience: Patience,
    null_loss: f64,
    trace: Option<Vec<f64>>,
}

impl Stopping {
    pub fn new(options: &Options, default_max_iter: usize) -> Self {
        Self {
            tol: options.tolerance(),
            max_iter: options.max_iter.unwrap_or(default_max_iter),
            iterations: 0,
            objective: f64::INFINITY,
            bound: 0.0,
            patience: Patience::new(usize::MAX),
            null_loss: 0.0,
            trace: options.trace.then(Vec::new),
        }
    }

    /// Lets [`Self::check`] give up after so many checks without progress, or once the loss has
    /// vanished beside the null model's.
    pub fn with_patience(self, checks: usize, null_loss: f64) -> Self {
        Self { patience: Patience::new(checks), null_loss, ..self }
    }

    /// Goes on from another solver's attempt at this lambda, if there was one. Its iterations count
    /// against the caller's limit, but not against a default one.
    pub fn after(mut self, earlier: Option<Outcome>, options: &Options) -> Self {
        let Some(Outcome { iterations, bound, mut trace, .. }) = earlier else { return self };
        // The objective where it ended is about to be noted again.
        trace.pop();
        self.max_iter += if options.max_iter.is_some() { 0 } else { iterations };
        Self { iterations, bound: bound.unwrap_or(0.0), trace: self.trace.map(|_| trace), ..self }
    }

    /// Notes an objective, for the trace.
    pub fn begin(&mut self, objective: f64) -> Result<()> {
        self.objective = objective;
        self.trace.iter_mut().try_for_each(|trace| memory::push(trace, objective))
    }

    /// Counts an iteration that is not checked.
    pub fn count(&mut self, objective: f64) -> Result<()> {
        self.iterations += 1;
        self.begin(objective)
    }

    /// Whether the next iteration is the last allowed.
    pub fn is_last(&self) -> bool {
        self.iterations + 1 >= self.max_iter
    }

    /// With room for the objective's own rounding error.
    pub fn gap(&self) -> f64 {
        (self.objective - self.bound).max(0.0) + ROUNDING * self.objective
    }

    /// Counts an iteration, and gives the status if it is the last.
    pub fn check(
        &mut self,
        objective: f64,
        bound: f64,
        moved: bool,
        monitor: &mut Monitor<'_>,
    ) -> Result<Option<Status>> {
        self.count(objective)?;
        self.bound = self.bound.max(bound);
        let is_idle = self.patience.has_run_out(objective, self.gap());
        let vanished =
            self.bound == 0.0 && objective <= VANISHED_LOSS * self.null_loss.max(LEAST_NULL_LOSS);
        let is_within = self.gap() <= SOLVERS_SHARE * self.tol * objective && objective > 0.0;
        Ok(self.status(is_within, !moved || vanished || is_idle, monitor))
    }

    /// The status, if the solve ends here.
    pub fn status(
        &self,
        has_converged: bool,
        has_stalled: bool,
        monitor: &mut Monitor<'_>,
    ) -> Option<Status> {
        match monitor.should_stop(0) {
            true => Some(Status::Stopped),
            false if has_converged => Some(Status::Converged),
            false if has_stalled => Some(Status::Stalled),
            false => (self.iterations >= self.max_iter).then_some(Status::MaxIterations),
        }
    }

    pub fn outcome(self, status: Status, loss: f64) -> Outcome {
        let (objective, bound, iterations) = (self.objective, Some(self.bound), self.iterations);
        Outcome {
            objective,
            loss,
            bound,
            certificate: None,
            status,
            iterations,
            trace: self.trace.unwrap_or_default(),
        }
    }
}
