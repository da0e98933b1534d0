//! The step or two after convergence that take the objective well inside its gap.

use super::Newton;
use super::step::StepStart;
use crate::Result;
use crate::problem::Stopping;
use crate::progress::Monitor;

/// A step whose decrement is over so many allowed gaps may leave a hundredth of one.
const LARGE_DECREMENT: f64 = 4.0;
/// After sweeps, the weights whose steps gained this share of the allowed gap are looked at again.
/// The fit is rough if they could gain this share more.
const NOTABLE_GAIN: f64 = 0.005;
const GAIN_LEFT: f64 = 0.003;
/// A step on a sampled Hessian can leave a tenth of what it gains. So another follows one that
/// gained this share of the allowed gap.
const SAMPLED_GAIN: f64 = 0.05;
/// An unpenalised fit goes on while a step gains over this share of the allowed gap.
const UNPENALISED_GAIN: f64 = 1e-3;
const MOST_UNPENALISED_STEPS: usize = 2;

impl Newton<'_> {
    /// Ends a solve that converged with a step of this decrement.
    pub(super) fn polish(
        &mut self,
        stopping: &mut Stopping,
        decrement: f64,
        monitor: &mut Monitor<'_>,
    ) -> Result<()> {
        if self.regulariser.is_zero() {
            return self.polish_unpenalised(stopping, monitor);
        }
        let allowed = stopping.tol * self.objective();
        if self.uses_sweeps() {
            self.accuracy.after_convergence(stopping.gap(), allowed);
        }
        let mut is_rough = self.is_rough(decrement, allowed)?;
        while is_rough && stopping.iterations < stopping.max_iter {
            let gain = self.counted_step(stopping.gap(), allowed, stopping, monitor)?;
            is_rough = self.safeguard.thinning() > 0.0 && gain > SAMPLED_GAIN * allowed;
        }
        Ok(())
    }

    fn is_rough(&self, decrement: f64, allowed: f64) -> Result<bool> {
        let (predicted, slopes) = (self.certifier.slopes(), &self.position.slopes);
        let left =
            || self.coordinates.gain_left(self.problem, predicted, slopes, NOTABLE_GAIN * allowed);
        Ok(decrement > LARGE_DECREMENT * allowed
            || (self.uses_sweeps() && left()? > GAIN_LEFT * allowed))
    }

    /// With no penalty the coefficients are wanted for themselves, and along a flat valley they are
    /// far less accurate than the objective. Newton's method gains their digits in a step or two.
    fn polish_unpenalised(
        &mut self,
        stopping: &mut Stopping,
        monitor: &mut Monitor<'_>,
    ) -> Result<()> {
        let (goal, mut left) = (UNPENALISED_GAIN * stopping.tol * self.objective(), stopping.gap());
        for _ in 0..MOST_UNPENALISED_STEPS {
            if left <= goal || stopping.iterations >= stopping.max_iter || monitor.should_stop(0) {
                break;
            }
            left = self.counted_step(left, UNPENALISED_GAIN * goal, stopping, monitor)?;
        }
        Ok(())
    }

    /// A step with no certificate after it. Returns what it gained.
    fn counted_step(
        &mut self,
        gap: f64,
        goal: f64,
        stopping: &mut Stopping,
        monitor: &mut Monitor<'_>,
    ) -> Result<f64> {
        let before = self.objective();
        self.step(StepStart::certified(gap), goal, monitor)?;
        stopping.count(self.objective())?;
        Ok(before - self.objective())
    }
}
