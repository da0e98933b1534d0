//! A proximal gradient step in the metric of the Hessian's diagonal.
//!
//! An exclusive term enters by its thresholds, and its curvature counts as the loss's does.

use super::model::RowModel;
use crate::kernel::{self, vectorized};
use crate::penalty::Pull;
use crate::quadratic::ENTRY_MARGIN;
use crate::rounding::MOST_HALVINGS;
use crate::{Result, memory};
use alloc::vec::Vec;

/// A step leads downhill if its true curvature is under twice that of its metric. This leaves a margin.
const MOST_CURVATURE: f64 = 1.8;
/// The next step is at most so many times as long.
const GROWTH: f64 = 2.0;

#[derive(Default)]
pub(super) struct ProxStep {
    /// For the weights of one block that leave zero: their pulls, and their positions and signed factors.
    pulls: Vec<Pull>,
    places: Vec<(usize, f64)>,
}

impl ProxStep {
    /// Writes the end of a step of this length as the model's trial. Returns the squared size of the
    /// gradient that it follows, which is 0 only at the minimum.
    pub fn propose(&mut self, model: &mut RowModel<'_>, length: f64) -> Result<f64> {
        let RowModel { sum, factors, bounds, diagonal, point, seen, gradient, trial, .. } = model;
        let (thresholds, columns) = (sum.thresholds(seen)?, sum.columns);
        trial.fill(0.0);
        for slot in (0..factors.len()).filter(|&slot| factors[slot] == 0.0) {
            for at in slot * columns..(slot + 1) * columns {
                trial[at] = bounds[slot].snap(point[at] - length * gradient[at] / diagonal[at]);
            }
        }
        let (stiffness, margin) = (1.0 / length, 1.0 + ENTRY_MARGIN);
        for block in sum.blocks() {
            self.pulls.clear();
            self.places.clear();
            for slot in
                block.slots.iter().map(|&slot| slot as usize).filter(|&slot| factors[slot] > 0.0)
            {
                let (factor, inverse) = (factors[slot], 1.0 / factors[slot]);
                memory::reserve(&mut self.pulls, columns)?;
                memory::reserve(&mut self.places, columns)?;
                for (at, threshold) in (slot * columns..).zip(&thresholds) {
                    let curvature = stiffness * diagonal[at];
                    let drive = curvature * point[at] - gradient[at];
                    let (force, cap) =
                        (drive.abs() * inverse - threshold, bounds[slot].reach(drive));
                    if force > 0.0 && cap > 0.0 {
                        let reach = force * factor / (curvature * inverse + sum.ridge * factor);
                        self.pulls.push(Pull { force, reach, cap: factor * cap });
                        self.places.push((at, inverse.copysign(drive)));
                    }
                }
            }
            let force = |pull: &Pull| (pull.force / block.radius) * (pull.force / block.radius);
            if self.pulls.iter().map(force).sum::<f64>() <= margin * margin {
                continue;
            }
            let joint = Pull::joint_length(&self.pulls, block.radius);
            for (pull, &(at, inverse)) in self.pulls.iter().zip(&self.places) {
                trial[at] = bounds[at / columns].snap(pull.size_at(joint, block.radius) * inverse);
            }
        }
        Ok(metric_square(model) * stiffness * stiffness)
    }

    /// Moves by the step that was proposed, or by a shorter one if it would not lead downhill. Says whether
    /// it found one, and leaves the length for the next.
    pub fn take(&mut self, model: &mut RowModel<'_>, length: &mut f64) -> Result<bool> {
        for _ in 0..MOST_HALVINGS {
            let of_loss = model.measure_trial()?;
            let suitable = metric_square(model) / (of_loss + exclusive_curvature(model)?).max(0.0);
            if suitable.is_nan() || suitable == 0.0 {
                break;
            }
            let is_downhill = *length <= MOST_CURVATURE * suitable;
            *length = suitable.min(GROWTH * *length).min(1.0);
            if is_downhill {
                model.move_to_trial(of_loss);
                return Ok(true);
            }
            self.propose(model, *length)?;
        }
        *length = 1.0;
        Ok(false)
    }
}

/// `Σ diagonal·(trial − point)²`.
fn metric_square(model: &mut RowModel<'_>) -> f64 {
    let ends = model.trial.iter().zip(&model.point);
    vectorized!({
        model.direction.iter_mut().zip(ends).for_each(|(step, (to, from))| *step = to - from);
        kernel::sum_of(&model.direction, &model.diagonal, |step, entry| entry * step * step)
    })
}

/// `exclusive·Σ (change of a class's l1 norm)²`, on the way to the trial.
fn exclusive_curvature(model: &RowModel<'_>) -> Result<f64> {
    let columns = model.sum.columns;
    let mut changes = memory::zeros(columns)?;
    let rows = model.trial.chunks(columns).zip(model.point.chunks(columns)).zip(&model.factors);
    for ((to, from), factor) in rows.take_while(|_| model.sum.exclusive > 0.0) {
        let ends = to.iter().zip(from);
        changes
            .iter_mut()
            .zip(ends)
            .for_each(|(change, (to, from))| *change += factor * (to.abs() - from.abs()));
    }
    Ok(kernel::sum_of(&changes, &changes, |change, _| model.sum.exclusive * change * change))
}
