//! Progress reports, through which a caller can stop a fit.

use crate::reduction::{OneRank, Reduction};
use core::ops::ControlFlow;

/// How far a fit has come.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    pub(crate) done: usize,
    pub(crate) total: usize,
    pub(crate) lambda: f64,
}

impl Progress {
    /// The lambdas finished so far, over all folds in a cross-validation.
    pub fn done(&self) -> usize {
        self.done
    }

    /// The most lambdas there will be. A default path may end early.
    pub fn total(&self) -> usize {
        self.total
    }

    /// The latest lambda that was started, or 0 before the first.
    pub fn lambda(&self) -> f64 {
        self.lambda
    }
}

pub(crate) type Callback<'a> = dyn FnMut(&Progress) -> ControlFlow<()> + 'a;

/// Solvers tell it of their work, and it decides when to call back.
pub(crate) struct Monitor<'a> {
    callback: &'a mut Callback<'a>,
    pub progress: Progress,
    stopped: bool,
    /// Ranks stop when they agree to, and their callbacks never break.
    reduction: &'a dyn Reduction,
    work: usize,
    #[cfg(test)]
    pub total_work: usize,
    /// The total work after which it says stop, as a caller might at any time.
    #[cfg(test)]
    pub most_work: usize,
    #[cfg(feature = "std")]
    last_report: std::time::Instant,
}

impl<'a> Monitor<'a> {
    /// About a millisecond of multiply-adds between looks at the clock; without one, about 0.2 s.
    const WORK_BETWEEN_CHECKS: usize = if cfg!(feature = "std") { 1 << 20 } else { 1 << 27 };

    /// The time after which it calls back unasked.
    #[cfg(feature = "std")]
    pub const INTERVAL: core::time::Duration = core::time::Duration::from_millis(200);

    pub fn new(callback: &'a mut Callback<'a>) -> Self {
        Self::shared(callback, &OneRank)
    }

    pub fn shared(callback: &'a mut Callback<'a>, reduction: &'a dyn Reduction) -> Self {
        Self {
            callback,
            reduction,
            progress: Progress::default(),
            stopped: false,
            work: 0,
            #[cfg(test)]
            total_work: 0,
            #[cfg(test)]
            most_work: usize::MAX,
            #[cfg(feature = "std")]
            last_report: std::time::Instant::now(),
        }
    }

    /// Calls back now, unless the caller has already asked to stop.
    pub fn report(&mut self) {
        self.stopped = self.stopped || (self.callback)(&self.progress).is_break();
        #[cfg(feature = "std")]
        {
            self.last_report = std::time::Instant::now();
        }
    }

    /// Counts a finished lambda, and calls back.
    pub fn count_fit(&mut self) {
        self.progress.done += 1;
        self.report();
    }

    /// Counts about `work` multiply-adds, calls back if it is time, and says whether to stop.
    pub fn should_stop(&mut self, work: usize) -> bool {
        #[cfg(test)]
        {
            self.total_work = self.total_work.saturating_add(work);
            self.stopped |= self.total_work > self.most_work;
        }
        self.work = self.work.saturating_add(work);
        if self.work >= Self::WORK_BETWEEN_CHECKS {
            self.work = 0;
            if self.is_due() {
                self.report();
            }
        }
        self.stopped || self.reduction.is_stopped()
    }

    pub fn reduction(&self) -> &'a dyn Reduction {
        self.reduction
    }

    fn is_due(&self) -> bool {
        #[cfg(feature = "std")]
        return self.last_report.elapsed() >= Self::INTERVAL;
        #[cfg(not(feature = "std"))]
        true
    }
}
