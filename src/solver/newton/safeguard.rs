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
/// A lambda that needs more steps than this may be held back by the shortcuts.
const MOST_STEPS_WITH_SHORTCUTS: usize = 12;

#[derive(Default)]
pub(super) struct Safeguard {
    thinning: f64,
    /// The share of the mixture that the refused points have, and their mean slopes.
    damping: f64,
    refused: Vec<f32>,
    failures: usize,
    /// Whether a step has failed at this lambda.
    has_failed: bool,
    /// The steps at this lambda.
    steps: usize,
}

impl Safeguard {
    /// For a new lambda.
    pub fn renew(&mut self, problem: Problem<'_>) {
        self.thinning =
            if problem.targets.most_rows >= LEAST_ROWS_TO_THIN { FIRST_THINNING } else { 0.0 };
        (self.failures, self.has_failed, self.steps) = (0, false, 0);
    }

    /// Mixes in the slopes of a perfect fit, which damps the examples that are confidently wrong.
    pub fn expect_misfits(&mut self, problem: Problem<'_>) -> Result<()> {
        self.refused = memory::filled(problem.rows * problem.columns, 0.0)?;
        self.damping = MOST_DAMPING;
        Ok(())
    }

    pub fn thinning(&self) -> f64 {
        self.thinning
    }

    /// Whether a model may be minimised in the faster ways that are less sure: by sweeps that take shared
    /// directions out, or by conjugate gradients in single precision.
    pub fn allows_shortcuts(&self) -> bool {
        !self.has_failed && self.steps < MOST_STEPS_WITH_SHORTCUTS
    }

    pub fn steps(&self) -> usize {
        self.steps
    }

    pub fn thin_less(&mut self) {
        self.thinning *= THINNING_AFTER_SLOW_STEP;
    }

    /// `mixture` is room for an array over examples.
    pub fn slopes<'a>(
        &self,
        problem: Problem<'_>,
        slopes: &'a [f64],
        mixture: &'a mut [f64],
    ) -> Slopes<'a> {
        if self.damping == 0.0 {
            return Slopes::exact(slopes);
        }
        mixture.copy_from_slice(slopes);
        mix(mixture, self.damping, &self.refused);
        // This mends what single precision did to the sums of the refused slopes.
        problem.loss.clamp(problem.targets, mixture);
        Slopes { gradient: slopes, hessian: mixture }
    }

    /// After a line search that took this share of the step, and left the old scores as the trial.
    pub fn after_step(
        &mut self,
        problem: Problem<'_>,
        position: &mut Position,
        length: f64,
    ) -> Result<()> {
        (self.failures, self.steps) = (0, self.steps + 1);
        if length == 1.0 {
            self.damping =
                if self.damping > NEGLIGIBLE_DAMPING { DAMPING_KEPT * self.damping } else { 0.0 };
            return Ok(());
        }
        self.thinning *= THINNING_AFTER_SHORT_STEP;
        mix(&mut position.trial_scores, (1.0 / length).min(FURTHEST_REFUSED), &position.scores);
        if problem.mean_loss(&position.trial_scores, &mut position.slopes).is_finite() {
            self.remember(&position.slopes, DAMPING_OF_SHORT_STEP)?;
        }
        position.restore_slopes(problem);
        Ok(())
    }

    /// After a line search that found no step: mixes in the most curved slopes, which damp every
    /// example. Says whether that is worth a try.
    pub fn after_failure(&mut self, problem: Problem<'_>, position: &mut Position) -> Result<bool> {
        problem.loss.most_curved_slopes(problem.targets, &mut position.trial_scores);
        self.remember(&position.trial_scores, MOST_DAMPING)?;
        (self.thinning, self.failures, self.has_failed) = (0.0, self.failures + 1, true);
        Ok(self.failures == 1)
    }

    /// Gives these slopes this share of the mixture, beside the earlier ones.
    fn remember(&mut self, slopes: &[f64], share: f64) -> Result<()> {
        memory::resize(&mut self.refused, slopes.len(), 0.0)?;
        let total = self.damping + share;
        let (pairs, share) = (self.refused.iter_mut().zip(slopes), (share / total) as f32);
        vectorized!(pairs.for_each(|(mean, &slope)| *mean =
            (1.0 - share) * *mean + share * (slope as f32).clamp(f32::MIN, f32::MAX)));
        self.damping = total.min(MOST_DAMPING);
        Ok(())
    }
}

/// Moves `values` the share of the way to `others`.
fn mix(values: &mut [f64], share: f64, others: &[impl Copy + Into<f64>]) {
    let pairs = values.iter_mut().zip(others);
    vectorized!(
        pairs.for_each(|(value, &other)| *value = (1.0 - share) * *value + share * other.into())
    );
}
