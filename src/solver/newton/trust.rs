//! How far the Hessian departs from the exact one, as the line searches advise.
//!
//! *Thinning* leaves examples out, for speed. *Caution* damps the step. A step goes too far where
//! probabilities have saturated and the loss looks flat. So the Hessian is then taken at a mixture of
//! the true probabilities and those at the points that were refused. A mixture has curvature exactly
//! where its parts differ, so only the examples that spoilt a step hold back the next.

use crate::kernel::vectorized;
use crate::problem::Problem;
use crate::problem::position::Position;
use crate::problem::softmax::Slopes;
use crate::{Result, memory};
use alloc::vec::Vec;

#[derive(Default)]
pub(super) struct Trust {
    thinning: f64,
    /// The share of the mixture that the refused points have, and their mean slopes.
    caution: f64,
    refused: Vec<f64>,
    mixture: Vec<f64>,
    failures: usize,
}

impl Trust {
    /// For a new lambda.
    pub fn renew(&mut self, problem: &Problem) {
        // Short columns stay in cache, where leaving examples out saves nothing.
        self.thinning = if problem.rows >= 4096 { 0.04 } else { 0.0 };
        self.failures = 0;
    }

    pub fn thinning(&self) -> f64 {
        self.thinning
    }

    pub fn thin_less(&mut self) {
        self.thinning *= 0.3;
    }

    pub fn slopes<'a>(&'a mut self, slopes: &'a [f64]) -> Slopes<'a> {
        if self.caution == 0.0 {
            return Slopes::exact(slopes);
        }
        self.mixture.copy_from_slice(slopes);
        mix(&mut self.mixture, self.caution, &self.refused);
        Slopes { gradient: slopes, hessian: &self.mixture }
    }

    /// After a line search that took this share of the step, and left the old scores as the trial.
    pub fn after_step(
        &mut self,
        problem: &Problem,
        position: &mut Position,
        length: f64,
    ) -> Result<()> {
        self.failures = 0;
        if length == 1.0 {
            self.caution = if self.caution > 1e-3 { 0.2 * self.caution } else { 0.0 };
            return Ok(());
        }
        self.thinning *= 0.5;
        // Far beyond the step that was taken, every example looks spoilt.
        mix(&mut position.trial_scores, (1.0 / length).min(8.0), &position.scores);
        self.reserve(position.slopes.len())?;
        if problem.log_loss(&position.trial_scores, &mut self.mixture).is_finite() {
            self.remember(0.15);
        }
        Ok(())
    }

    /// After a line search that found no step: mixes in uniform probabilities, which damp every
    /// example. Says whether that is worth a try.
    pub fn after_failure(&mut self, problem: &Problem) -> Result<bool> {
        self.reserve(problem.rows * problem.columns)?;
        problem.uniform_slopes(&mut self.mixture);
        self.remember(0.5);
        (self.thinning, self.failures) = (0.0, self.failures + 1);
        Ok(self.failures == 1)
    }

    fn reserve(&mut self, length: usize) -> Result<()> {
        memory::resize(&mut self.refused, length, 0.0)?;
        memory::resize(&mut self.mixture, length, 0.0)
    }

    /// Gives the slopes that were just written to `mixture` this share, beside the earlier ones.
    fn remember(&mut self, share: f64) {
        let total = self.caution + share;
        mix(&mut self.refused, share / total, &self.mixture);
        self.caution = total.min(0.5);
    }
}

/// Moves `values` the share of the way to `others`.
fn mix(values: &mut [f64], share: f64, others: &[f64]) {
    let pairs = values.iter_mut().zip(others);
    vectorized!(pairs.for_each(|(value, other)| *value = (1.0 - share) * *value + share * other));
}
