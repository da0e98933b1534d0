//! How far the Hessian departs from the exact one, as the line searches advise.
//!
//! *Thinning* leaves examples out, for speed. *Damping* shortens the step. A step goes too far where
//! probabilities have saturated and the loss looks flat. So the Hessian is then taken at a mixture of
//! the true probabilities and those at the points that were refused. A mixture has curvature exactly
//! where its parts differ, so only the examples on which a step failed hold back the next.

use crate::kernel::vectorized;
use crate::problem::{Position, Problem, Slopes};
use crate::{Result, memory};
use alloc::vec::Vec;

/// With fewer examples a column stays in cache, where leaving some out saves nothing.
const LEAST_ROWS_TO_THIN: usize = 4096;
/// The coordinates for each kept example at a new lambda, and the factors by which that falls after
/// a slow step and after a short one.
const FIRST_THINNING: f64 = 0.04;
const THINNING_AFTER_SLOW_STEP: f64 = 0.3;
const THINNING_AFTER_SHORT_STEP: f64 = 0.5;
/// A short step adds this to the damping. A failed one gives it the most.
const DAMPING_OF_SHORT_STEP: f64 = 0.15;
const MOST_DAMPING: f64 = 0.5;
/// A whole step leaves this share of the damping, or none once it is negligible.
const DAMPING_KEPT: f64 = 0.2;
const NEGLIGIBLE_DAMPING: f64 = 1e-3;
/// A refused point is taken at most so many times as far as the step. Beyond, every example fails.
const FURTHEST_REFUSED: f64 = 8.0;

#[derive(Default)]
pub(super) struct Safeguard {
    thinning: f64,
    /// The share of the mixture that the refused points have, and their mean slopes.
    damping: f64,
    refused: Vec<f64>,
    mixture: Vec<f64>,
    failures: usize,
}

impl Safeguard {
    /// For a new lambda.
    pub fn renew(&mut self, problem: Problem<'_>) {
        self.thinning = if problem.rows >= LEAST_ROWS_TO_THIN { FIRST_THINNING } else { 0.0 };
        self.failures = 0;
    }

    pub fn thinning(&self) -> f64 {
        self.thinning
    }

    pub fn thin_less(&mut self) {
        self.thinning *= THINNING_AFTER_SLOW_STEP;
    }

    pub fn slopes<'a>(&'a mut self, slopes: &'a [f64]) -> Slopes<'a> {
        if self.damping == 0.0 {
            return Slopes::exact(slopes);
        }
        self.mixture.copy_from_slice(slopes);
        mix(&mut self.mixture, self.damping, &self.refused);
        Slopes { gradient: slopes, hessian: &self.mixture }
    }

    /// After a line search that took this share of the step, and left the old scores as the trial.
    pub fn after_step(
        &mut self,
        problem: Problem<'_>,
        position: &mut Position,
        length: f64,
    ) -> Result<()> {
        self.failures = 0;
        if length == 1.0 {
            self.damping =
                if self.damping > NEGLIGIBLE_DAMPING { DAMPING_KEPT * self.damping } else { 0.0 };
            return Ok(());
        }
        self.thinning *= THINNING_AFTER_SHORT_STEP;
        mix(&mut position.trial_scores, (1.0 / length).min(FURTHEST_REFUSED), &position.scores);
        self.reserve(position.slopes.len())?;
        if problem.mean_loss(&position.trial_scores, &mut self.mixture).is_finite() {
            self.remember(DAMPING_OF_SHORT_STEP);
        }
        Ok(())
    }

    /// After a line search that found no step: mixes in the most curved slopes, which damp every
    /// example. Says whether that is worth a try.
    pub fn after_failure(&mut self, problem: Problem<'_>) -> Result<bool> {
        self.reserve(problem.rows * problem.columns)?;
        problem.loss.most_curved_slopes(problem.targets, &mut self.mixture);
        self.remember(MOST_DAMPING);
        (self.thinning, self.failures) = (0.0, self.failures + 1);
        Ok(self.failures == 1)
    }

    fn reserve(&mut self, length: usize) -> Result<()> {
        memory::resize(&mut self.refused, length, 0.0)?;
        memory::resize(&mut self.mixture, length, 0.0)
    }

    /// Gives the slopes that were just written to `mixture` this share, beside the earlier ones.
    fn remember(&mut self, share: f64) {
        let total = self.damping + share;
        mix(&mut self.refused, share / total, &self.mixture);
        self.damping = total.min(MOST_DAMPING);
    }
}

/// Moves `values` the share of the way to `others`.
fn mix(values: &mut [f64], share: f64, others: &[f64]) {
    let pairs = values.iter_mut().zip(others);
    vectorized!(pairs.for_each(|(value, other)| *value = (1.0 - share) * *value + share * other));
}
