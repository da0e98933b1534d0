//! Kabán and Durrant's Methods 1 and 2: repeated ridge regressions, from `η = 1`.
//!
//! Method 2 takes `η = |w|`, and so bounds the objective. Method 1 minimises the loss plus
//! `lambda Σ (w² + γ)^(q/2)`. That is concave in `w²` too, and its tangent is the same bound at
//! `η = √(w² + γ)`. So Method 2 is the case `γ = 0`, in which weights can die.

use super::point::LqPoint;
use super::ridge::{RidgeBound, spread};
use super::run::LqRun;
use crate::penalty::lq::power;
use crate::problem::{Iterate, Problem};
use crate::{Result, memory};
use alloc::vec::Vec;

/// A weight that moves no score by more than this is dead, and leaves the system.
const DEAD: f64 = 1e-14;
/// An iterative solve cuts its residual by this factor: the bound changes at the next step anyway.
const REDUCTION: f64 = 0.03;
/// About the multiply-adds that a step takes for each weight and each score, besides its solve.
const WORK_PER_WEIGHT: usize = 100;
const WORK_PER_SCORE: usize = 50;

/// A point, with its loss and its penalties.
struct Reached {
    point: Iterate,
    loss: f64,
    size: f64,
    /// `Σ (w² + γ)^(q/2) − γ^(q/2)`.
    smooth_size: f64,
}

/// What stays the same from step to step, and the scores at which the loss's bound touches.
struct Majoriser<'a> {
    problem: Problem<'a>,
    q: f64,
    /// `√γ`.
    root: f64,
    scores: Vec<f64>,
    slopes: Vec<f64>,
}

impl Majoriser<'_> {
    /// Minimises the bound that touches at the last scores, and at `eta` of each weight of `last`.
    fn step(
        &mut self,
        last: &Iterate,
        eta: impl Fn(f64) -> f64,
        run: &mut LqRun<'_, '_>,
    ) -> Result<Reached> {
        let Self { problem, q, root, .. } = *self;
        let spreads = memory::collect(last.rows().map(|(feature, row)| {
            let factor = problem.view.factors[feature];
            spread(eta(factor * row[0]), factor, run.lambda, q)
        }))?;
        let (bound, mut point) =
            (RidgeBound::new(problem, last, &self.scores, spreads)?, last.try_clone()?);
        bound.minimise(&mut point, REDUCTION, run.monitor)?;
        if root == 0.0 {
            drop_dead(problem, &mut point)?;
        }
        problem.scores(&point, &mut self.scores);
        let (mut size, mut smooth_size, floor) = (0.0, 0.0, power(root, q));
        for weight in point.penalised(problem.view)? {
            size += power(weight, q);
            smooth_size += power(libm::hypot(weight, root), q) - floor;
        }
        run.monitor
            .should_stop(WORK_PER_WEIGHT * point.weights.len() + WORK_PER_SCORE * problem.rows);
        Ok(Reached {
            loss: problem.mean_loss(&self.scores, &mut self.slopes),
            point,
            size,
            smooth_size,
        })
    }
}

/// Iterates until the gains are small, and returns the point reached.
pub(super) fn iterate<'a>(
    null: &LqPoint<'a>,
    gamma: f64,
    run: &mut LqRun<'_, '_>,
) -> Result<LqPoint<'a>> {
    let (problem, lambda, root) = (null.problem, run.lambda, libm::sqrt(gamma));
    let (scores, slopes) = (memory::copied(&null.scores)?, memory::zeros(problem.rows)?);
    let mut majoriser = Majoriser { problem, q: null.shape.q, root, scores, slopes };
    let mut start = null.to_iterate()?;
    start.include(&problem.view.all_features()?)?;
    let mut last = majoriser.step(&start, |_| 1.0, run)?;
    if !(last.loss + lambda * last.size).is_finite() {
        run.note(null.loss)?;
        return null.try_clone();
    }
    run.note(last.loss + lambda * last.size)?;
    loop {
        let next = majoriser.step(&last.point, |weight| libm::hypot(weight, root), run)?;
        let objective = next.loss + lambda * next.smooth_size;
        let gain = last.loss + lambda * last.smooth_size - objective;
        if gain > 0.0 {
            last = next;
            run.record(last.loss + lambda * last.size)?;
        }
        if run.should_hand_over(gain, objective) {
            return LqPoint::new(problem, null.shape, &last.point);
        }
    }
}

fn drop_dead(problem: Problem<'_>, point: &mut Iterate) -> Result<()> {
    point.weights.iter_mut().filter(|weight| weight.abs() < DEAD).for_each(|weight| *weight = 0.0);
    point.prune();
    point.include(&problem.view.free)
}
