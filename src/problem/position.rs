//! A point with its scores and its loss, and the line search that moves it.

use super::{Iterate, Problem};
use crate::Result;
use crate::design::{ROW_BLOCK, Residuals};
use crate::kernel::{self, vectorized};
use crate::rounding::MOST_HALVINGS;
use alloc::vec::Vec;
use core::mem::swap;

/// Armijo's rule takes a step that gains this share of what its slope promises.
const SUFFICIENT_DECREASE: f64 = 1e-4;
/// The rounding error of an objective, relative to its size and its sensitivity to the scores.
const ROUNDING: f64 = 16.0 * f64::EPSILON;

pub(crate) struct Position {
    pub iterate: Iterate,
    pub scores: Vec<f64>,
    /// The loss's derivative in each score.
    pub slopes: Vec<f64>,
    pub loss: f64,
    /// The scores of a point to try. The caller fills them in, and between steps may use the room.
    pub trial_scores: Vec<f64>,
    /// Whether the scores were interpolated, so that their rounding errors may have added up.
    pub has_drifted: bool,
}

/// The share of a step that a line search took, and the penalty at its end.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub length: f64,
    pub penalty: f64,
}

impl Position {
    pub fn new(problem: Problem<'_>, iterate: Iterate) -> Result<Self> {
        let array = || Residuals::tradable_array(problem.view);
        let (scores, slopes, trial_scores) = (array()?, array()?, array()?);
        let (loss, has_drifted) = (0.0, false);
        let mut position = Self { iterate, scores, slopes, loss, trial_scores, has_drifted };
        position.refresh(problem);
        Ok(position)
    }

    /// A stand-in until the null model is fitted.
    pub fn empty(problem: Problem<'_>) -> Result<Self> {
        let [scores, slopes, trial_scores] = Default::default();
        Ok(Self {
            iterate: Iterate::zero(problem.columns)?,
            scores,
            slopes,
            loss: 0.0,
            trial_scores,
            has_drifted: false,
        })
    }

    /// Recomputes everything from the iterate.
    pub fn refresh(&mut self, problem: Problem<'_>) {
        problem.scores(&self.iterate, &mut self.scores);
        self.loss = problem.mean_loss(&self.scores, &mut self.slopes);
        self.has_drifted = false;
    }

    /// Moves to `target`, whose scores are in `trial_scores`, if its loss is at most `limit`.
    /// The old point and its scores then take their places.
    pub fn try_move(&mut self, problem: Problem<'_>, target: &mut Iterate, limit: f64) -> bool {
        let accepted = self.attempt(problem, target, limit);
        if !accepted {
            self.restore_slopes(problem);
        }
        accepted
    }

    /// Computes the slopes again, after their room has held others.
    pub fn restore_slopes(&mut self, problem: Problem<'_>) {
        problem.mean_loss(&self.scores, &mut self.slopes);
    }

    /// [`Self::try_move`], but the slopes are the target's even if it is refused.
    fn attempt(&mut self, problem: Problem<'_>, target: &mut Iterate, limit: f64) -> bool {
        let loss = problem.mean_loss(&self.trial_scores, &mut self.slopes);
        let accepted = loss <= limit;
        if accepted {
            swap(&mut self.iterate, target);
            swap(&mut self.scores, &mut self.trial_scores);

            (self.loss, self.has_drifted) = (loss, true);
        }
        accepted
    }

    /// Halves the way to `target` until the objective falls enough (Armijo's rule).
    ///
    /// The target holds the same features, and its scores are in `trial_scores`. `penalty` is the
    /// penalty here. A step whose effect is below rounding is taken, since it still improves the
    /// gradient. Returns `None`, and stays, if no step helps.
    pub fn line_search(
        &mut self,
        problem: Problem<'_>,
        target: &mut Iterate,
        penalty: f64,
        penalty_at: &dyn Fn(&Iterate) -> Result<f64>,
    ) -> Result<Option<Step>> {
        let objective = self.loss + penalty;
        let (loss_slope, sensitivity) = self.derivative_towards(problem, &self.trial_scores);
        let rounding = ROUNDING * (objective + sensitivity);
        let mut step = Step { length: 1.0, penalty: penalty_at(target)? };
        let slope = loss_slope + (step.penalty - penalty);
        if slope.is_nan() || slope > rounding {
            return Ok(None);
        }
        for _ in 0..MOST_HALVINGS {
            let limit = objective + SUFFICIENT_DECREASE * step.length * slope.min(0.0) + rounding;
            if self.attempt(problem, target, limit - step.penalty) {
                self.has_drifted = step.length < 1.0;
                return Ok(Some(step));
            }
            halve(&mut target.weights, &self.iterate.weights);
            halve(&mut target.intercepts, &self.iterate.intercepts);
            halve(&mut self.trial_scores, &self.scores);
            step = Step { length: 0.5 * step.length, penalty: penalty_at(target)? };
        }
        self.restore_slopes(problem);
        Ok(None)
    }

    /// The loss's derivative along the way to these scores, and its sensitivity
    /// `Σ sᵢ|slopeᵢₖ·scoreᵢₖ|`: how far it moves when every score is off by a relative 1.
    fn derivative_towards(&self, problem: Problem<'_>, ends: &[f64]) -> (f64, f64) {
        let (mut derivative, mut sensitivity) = (0.0, 0.0);
        vectorized!(for (block, shares) in problem.targets.shares.chunks(ROW_BLOCK).enumerate() {
            let (count, [along, sizes]) = (shares.len(), &mut [[0.0; ROW_BLOCK]; 2]);
            let (along, sizes) = (&mut along[..count], &mut sizes[..count]);
            for column in 0..problem.columns {
                let part = |array| &problem.part(array, column)[block * ROW_BLOCK..][..count];
                let (slopes, scores, ends) = (part(&self.slopes), part(&self.scores), part(ends));
                for i in 0..count {
                    along[i] += slopes[i] * (ends[i] - scores[i]);
                    sizes[i] += (slopes[i] * scores[i]).abs();
                }
            }
            derivative += kernel::dot(along, shares);
            sensitivity += kernel::dot(sizes, shares);
        });
        let mut totals = [derivative, sensitivity];
        problem.targets.reduction.sum(&mut totals);
        totals.into()
    }
}

fn halve(target: &mut [f64], origin: &[f64]) {
    target.iter_mut().zip(origin).for_each(|(to, from)| *to = 0.5 * *to + 0.5 * from);
}
