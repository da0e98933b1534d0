//! The Newton model under a sum of norms or bounds, minimised by gradient projection and conjugate
//! gradients (Moré and Toraldo 1991).
//!
//! A *face* is the weights that are neither at a corner of the penalty nor at a bound. Each round takes
//! three steps, all of them downhill:
//!
//! 1. A proximal gradient step chooses the face.
//! 2. Conjugate gradients take a Newton step on it, where the penalty is smooth.
//! 3. A search along that step stops each weight or group that would leave the face at its edge.

mod face;
mod model;
mod prox_step;

use super::CgGoal;
use super::hessian::RowHessian;
use crate::linear::ConjugateGradients;
use crate::penalty::Regulariser;
use crate::problem::{Iterate, Problem, Slopes};
use crate::progress::Monitor;
use crate::{Result, memory};
use alloc::vec::Vec;
use face::{Face, FaceSystem};
use model::RowModel;
use prox_step::ProxStep;

/// One model takes no more products with the Hessian than about this.
const MOST_PRODUCTS: usize = 1000;
/// A search gives up after so many halvings.
const MOST_HALVINGS: i32 = 5;
/// The rounds that may make up for weights that were stopped, and the cut of the residual in each.
const MOST_REPAIRS: usize = 3;
const REPAIR_CUT: f64 = 0.1;
/// Conjugate gradients go this share past the cut that is needed, which they measure in their own way.
const SAFETY: f64 = 0.7;
/// The least and the most steps that they take before a step that leaves the face stops them.
const LEAST_STRIDE: usize = 2;
const MOST_STRIDE: usize = 64;

pub(crate) struct ProjectedCg {
    hessian: RowHessian,
    /// The length of the last proximal gradient step, relative to a diagonal Newton step.
    step_length: f64,
    /// Those steps. It doubles after a whole step, and halves after a shortened one.
    stride: usize,
    /// The products with the Hessian since the caller last cleared this, and their multiply-adds.
    pub spent: (usize, f64),
}

impl Default for ProjectedCg {
    fn default() -> Self {
        Self {
            hessian: RowHessian::default(),
            step_length: 1.0,
            stride: MOST_STRIDE,
            spent: (0, 0.0),
        }
    }
}

impl ProjectedCg {
    /// Returns the point that the model leads to, and twice the decrease that it expects there. That
    /// point's scores go to `trial_scores`.
    pub fn solve(
        &mut self,
        problem: Problem<'_>,
        (iterate, slopes): (&Iterate, Slopes<'_>),
        regulariser: &Regulariser<'_>,
        goal: CgGoal,
        trial_scores: &mut [f64],
        monitor: &mut Monitor<'_>,
    ) -> Result<(Iterate, f64)> {
        let Self { hessian, step_length, stride, spent } = self;
        hessian.select(problem, &iterate.features, goal.allows_single)?;
        let model = &mut RowModel::new(problem, hessian, iterate, slopes, regulariser)?;
        let (mut prox_step, mut face, mut enough) = (ProxStep::default(), Face::default(), None);
        while model.products < MOST_PRODUCTS && !monitor.should_stop(model.work()) {
            let residual = prox_step.propose(model, *step_length)?;
            let enough = *enough.get_or_insert(goal.cut_at(residual) * libm::sqrt(residual));
            let cut = enough / libm::sqrt(residual);
            if cut >= 1.0 || cut.is_nan() || !prox_step.take(model, step_length)? {
                break;
            }
            face.choose(model)?;
            let (steps, taken) = newton_step(model, &face, SAFETY * cut, *stride, monitor)?;
            *stride = match search(model, &face, &steps, *stride, monitor)? {
                true => (2 * *stride).min(MOST_STRIDE),
                false => (taken / 2).clamp(LEAST_STRIDE, MOST_STRIDE),
            };
        }
        let work = problem.targets.reduction.sum_of(model.work() as f64);
        *spent = (spent.0 + model.products, spent.1 + model.products as f64 * work);
        Ok((model.target(iterate, trial_scores)?, model.decrement()?))
    }
}

/// The step of each weight on the face, and the iterations that it took.
fn newton_step(
    model: &mut RowModel<'_>,
    face: &Face,
    reduction: f64,
    stride: usize,
    monitor: &mut Monitor<'_>,
) -> Result<(Vec<f64>, usize)> {
    let (mut steps, mut residual) = (memory::zeros(face.len())?, memory::copied(face.descent())?);
    let (before, most_steps) = (model.products, MOST_PRODUCTS.saturating_sub(model.products));
    let mut system = FaceSystem::new(model, face, stride)?;
    ConjugateGradients { diagonal: face.diagonal(), reduction, most_steps }.improve(
        &mut system,
        &mut steps,
        &mut residual,
        monitor,
    )?;
    system.finish()?;
    Ok((steps, model.products - before))
}

/// Moves along the projected step to a lower point, if it finds one. Says whether the step was whole.
///
/// Where columns are correlated, stopping a few weights at their edges can undo a long step's gain. The
/// others soon make up for that, so they get a few rounds to do so before the step is halved.
fn search(
    model: &mut RowModel<'_>,
    face: &Face,
    steps: &[f64],
    stride: usize,
    monitor: &mut Monitor<'_>,
) -> Result<bool> {
    let start = model.save()?;
    let has_stopped = model.move_along(face, steps, 1.0)?;
    if model.is_below(&start)? {
        return Ok(true);
    }
    let mut smaller = Face::default();
    for _ in (0..MOST_REPAIRS).filter(|_| has_stopped) {
        smaller.choose(model)?;
        let steps = newton_step(model, &smaller, REPAIR_CUT, stride, monitor)?.0;
        model.move_along(&smaller, &steps, 1.0)?;
        if model.is_below(&start)? {
            return Ok(true);
        }
    }
    for halvings in 1..=MOST_HALVINGS {
        model.restore(&start);
        model.move_along(face, steps, libm::ldexp(1.0, -halvings))?;
        if model.is_below(&start)? {
            return Ok(false);
        }
    }
    model.restore(&start);
    Ok(false)
}
