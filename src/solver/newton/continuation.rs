//! From one lambda to the next.

use super::Newton;
use super::step::StepStart;
use crate::Result;
use crate::progress::Monitor;
use crate::solver::certificate::Certifier;

/// Between two stages on the way to a distant lambda, thresholds fall to about this share.
const STRIDE: f64 = 0.3;
const MOST_STAGES: usize = 30;
const MOST_STEPS_PER_STAGE: usize = 6;
/// A stage's Newton models are solved to this share of the objective.
const STAGE_ACCURACY: f64 = 0.03;
/// A point is behind its lambda while a step gains over this share of the objective. It would take
/// in far too many weights at the next.
const BEHIND: f64 = 0.2;

impl Newton<'_> {
    /// Takes a step or a few at each of some lambdas on the way to a distant one, which is faster
    /// than starting far from its solution. Returns how many steps.
    pub(super) fn continue_towards(
        &mut self,
        lambda: f64,
        most: usize,
        monitor: &mut Monitor<'_>,
    ) -> Result<usize> {
        let stride = libm::pow(STRIDE, self.regulariser.power());
        let distance = libm::log(lambda / self.lambda) / libm::log(stride);
        if !(lambda > 0.0 && distance > 1.0) {
            return Ok(0);
        }
        let (strides, mut taken) = (libm::ceil(distance), 0);
        let ratio =
            if strides.is_finite() { libm::pow(stride, distance / strides) } else { stride };
        for _ in 0..((strides - 1.0) as usize).min(MOST_STAGES) {
            if taken == most || monitor.should_stop(0) {
                break;
            }
            let mut from = self.set_lambda(self.lambda * ratio, monitor)?;
            for left in (0..(most - taken).min(MOST_STEPS_PER_STAGE)).rev() {
                let decrement = self.step(from, STAGE_ACCURACY * self.objective(), monitor)?;
                taken += 1;
                let is_behind =
                    decrement.is_some_and(|decrement| decrement > BEHIND * self.objective());
                if !is_behind || left == 0 || monitor.should_stop(0) {
                    break;
                }
                from = self.certify_roughly(monitor)?;
            }
        }
        Ok(taken)
    }

    /// Moves on to `lambda`, and to an extrapolation of the last two solutions.
    pub(super) fn set_lambda(
        &mut self,
        lambda: f64,
        monitor: &mut Monitor<'_>,
    ) -> Result<StepStart> {
        let (problem, from) = (self.problem, self.lambda);
        self.regulariser = problem.regulariser.times(lambda);
        self.certifier.forget_hint();
        self.penalty =
            self.predictor.advance(problem, &mut self.position, &self.regulariser, from, lambda)?;
        self.lambda = lambda.min(if from > 0.0 { from } else { lambda });
        self.safeguard.renew(problem);
        if !self.steps_exactly {
            self.swept = 0.0;
        }
        // The strong rule: a gradient seldom moves faster than its threshold.
        let cutoff = 2.0 * libm::pow(lambda / from, 1.0 / self.regulariser.power()) - 1.0;
        if self.has_gradients && self.uses_coordinates() && cutoff >= Certifier::NEAR {
            return Ok(StepStart { cutoff: cutoff.min(1.0), gap: self.objective() });
        }
        self.certify_roughly(monitor)
    }

    fn certify_roughly(&mut self, monitor: &mut Monitor<'_>) -> Result<StepStart> {
        let bound =
            if self.holds_every_feature() { 0.0 } else { self.lower_bound(false, monitor)? };
        Ok(StepStart::certified(self.objective() - bound))
    }
}
