//! The weights in which the penalty is smooth at a point, and Newton's system for them.
//!
//! A block `v` adds the Hessian `(radius/‖v‖)(I − v̂v̂')`, and an exclusive term adds `exclusive·ss'` for
//! the signs `s` of each class. The preconditioner keeps each block's rank-one term (Sherman and
//! Morrison). It also inverts the penalty's curvature along a constant added to a row, which a coupled
//! loss cannot see.

use super::model::RowModel;
use crate::design::Bounds;
use crate::kernel::{self, vectorized};
use crate::linear::LinearMap;
use crate::quadratic::cg::DAMPING;
use crate::quadratic::cg::groups::{RADIAL, STIFFEST};
use crate::{Result, memory};
use alloc::vec::Vec;
use core::ops::Range;

/// A step that leaves the face ends once it has cut the residual by this factor, whatever the stride.
const ROUND_CUT: f64 = 0.1;
/// A constant is inverted only if its curvature is above this share of the loss's diagonal.
const LEAST_CONSTANT: f64 = 1e-8;

/// The weights of one row that are on the face.
struct FaceRow {
    span: Range<usize>,
    /// Where they must stop: at the bounds, and at 0 too if the penalty has a corner there.
    bounds: Bounds,
    stops_at_zero: bool,
    /// The penalty's curvature in each, apart from the rank-one terms.
    stiffness: f64,
    /// The inverse of its curvature along a constant, or 0.
    shift: f64,
}

/// A block that is not zero, with `κ = radius/‖v‖`.
struct FaceBlock {
    span: Range<usize>,
    /// `√κ·‖v‖`.
    length: f64,
    /// The weight of the rank-one term in the preconditioner.
    boost: f64,
}

#[derive(Default)]
pub(super) struct Face {
    rows: Vec<FaceRow>,
    blocks: Vec<FaceBlock>,
    /// For each weight: its position in a vector, its value, minus its gradient, and its whole diagonal.
    positions: Vec<usize>,
    weights: Vec<f64>,
    descent: Vec<f64>,
    diagonal: Vec<f64>,
    /// `√κ·factor·v̂`.
    radial: Vec<f64>,
    /// Under an exclusive term, its class and `√exclusive·factor·sign`.
    rivals: Vec<(usize, f64)>,
}

impl Face {
    pub fn len(&self) -> usize {
        self.positions.len()
    }

    pub fn descent(&self) -> &[f64] {
        &self.descent
    }

    pub fn diagonal(&self) -> &[f64] {
        &self.diagonal
    }

    /// Becomes the face of the model's point.
    pub fn choose(&mut self, model: &RowModel<'_>) -> Result<()> {
        self.rows.clear();
        self.blocks.clear();
        self.positions.clear();
        self.rivals.clear();
        for list in [&mut self.weights, &mut self.descent, &mut self.diagonal, &mut self.radial] {
            list.clear();
        }
        let thresholds = model.sum.thresholds(&model.seen)?;
        for block in model.sum.blocks() {
            let (start, length) = (self.len(), block.length(&model.seen));
            if !length.is_normal() {
                continue;
            }
            for slot in block
                .slots
                .iter()
                .map(|&slot| slot as usize)
                .filter(|&slot| model.factors[slot] > 0.0)
            {
                self.add_row(model, slot, &thresholds, (block.radius, length))?;
            }
            let span = start..self.len();
            let kept =
                kernel::sum_of(&self.radial[span.clone()], &self.diagonal[start..], |a, entry| {
                    a * a / entry
                });
            let boost = RADIAL / (1.0 - RADIAL * kept.min(1.0));
            if block.radius > 0.0 && !span.is_empty() {
                let length = libm::sqrt(block.radius) * libm::sqrt(length);
                memory::push(&mut self.blocks, FaceBlock { span, length, boost })?;
            }
        }
        let mut free = (0..model.factors.len()).filter(|&slot| model.factors[slot] == 0.0);
        free.try_for_each(|slot| self.add_row(model, slot, &thresholds, (0.0, 1.0)))
    }

    /// The row lies in a block of this radius and length.
    fn add_row(
        &mut self,
        model: &RowModel<'_>,
        slot: usize,
        thresholds: &[f64],
        (radius, length): (f64, f64),
    ) -> Result<()> {
        let (sum, factor, bounds) = (&model.sum, model.factors[slot], model.bounds[slot]);
        let (start, columns, rivalry) =
            (self.len(), sum.columns, libm::sqrt(sum.exclusive) * factor);
        let bend =
            kernel::min(libm::sqrt(radius) / libm::sqrt(length) * factor, libm::sqrt(STIFFEST));
        let stiffness = kernel::min(sum.ridge * factor * factor, STIFFEST) + bend * bend;
        memory::reserve(&mut self.positions, columns)?;
        for list in [&mut self.weights, &mut self.descent, &mut self.diagonal, &mut self.radial] {
            memory::reserve(list, columns)?;
        }
        let mut largest = 0.0;
        for (column, threshold) in thresholds.iter().enumerate() {
            let at = slot * columns + column;
            let (weight, seen) = (model.point[at], factor * model.point[at]);
            if (weight == 0.0 && factor > 0.0) || !bounds.surround(weight) {
                continue;
            }
            let slope = threshold.copysign(weight) + radius * (seen / length) + sum.ridge * seen;
            self.positions.push(at);
            self.weights.push(weight);
            self.descent.push(-model.gradient[at] - factor * slope);
            self.diagonal.push(model.diagonal[at] + stiffness + rivalry * rivalry);
            self.radial.push(bend * (seen / length));
            if sum.exclusive > 0.0 {
                memory::push(&mut self.rivals, (column, rivalry.copysign(weight)))?;
            }
            largest = kernel::max(largest, model.diagonal[at]);
        }
        let span = start..self.len();
        let has_constant = model.problem.is_coupled()
            && span.len() == columns
            && stiffness > LEAST_CONSTANT * largest;
        let shift = if has_constant {
            1.0 / (columns as f64 * (stiffness + rivalry * rivalry))
        } else {
            0.0
        };
        let (stops_at_zero, stiffness) =
            (factor > 0.0 && sum.is_entrywise(), stiffness + DAMPING * largest);
        match span.is_empty() {
            true => Ok(()),
            false => memory::push(
                &mut self.rows,
                FaceRow { span, bounds, stops_at_zero, stiffness, shift },
            ),
        }
    }

    /// Visits the position and the value of each weight after so much of the steps, with what would leave
    /// the face stopped at its edge. A later visit overrules an earlier one. Says whether any was stopped.
    pub fn project(&self, steps: &[f64], length: f64, mut visit: impl FnMut(usize, f64)) -> bool {
        let mut has_stopped = false;
        for row in &self.rows {
            for at in row.span.clone() {
                let (old, free) = (self.weights[at], self.weights[at] + length * steps[at]);
                let has_crossed = row.stops_at_zero && (free > 0.0) != (old > 0.0);
                let new = if has_crossed { 0.0 } else { row.bounds.snap(free) };
                has_stopped |= new != free;
                visit(self.positions[at], new);
            }
        }
        for FaceBlock { span, length: old, .. } in &self.blocks {
            if old
                + length
                    * kernel::short_sum_of(
                        &self.radial[span.clone()],
                        &steps[span.clone()],
                        |a, b| a * b,
                    )
                <= 0.0
            {
                self.positions[span.clone()].iter().for_each(|&position| visit(position, 0.0));
                has_stopped = true;
            }
        }
        has_stopped
    }
}

/// The Hessian of the model and the penalty on a face.
pub(super) struct FaceSystem<'s, 'a> {
    model: &'s mut RowModel<'a>,
    face: &'s Face,
    stride: usize,
    /// Room for each class's product with its signs.
    totals: Vec<f64>,
    outcome: Result<()>,
}

impl<'s, 'a> FaceSystem<'s, 'a> {
    pub fn new(model: &'s mut RowModel<'a>, face: &'s Face, stride: usize) -> Result<Self> {
        model.direction.fill(0.0);
        let totals = memory::zeros(model.sum.columns)?;
        Ok(Self { model, face, stride, totals, outcome: Ok(()) })
    }

    /// The error of any product that failed.
    pub fn finish(self) -> Result<()> {
        self.outcome
    }
}

impl LinearMap for FaceSystem<'_, '_> {
    fn multiply(&mut self, v: &[f64], out: &mut [f64]) -> usize {
        let Self { model, face, totals, outcome, .. } = self;
        face.positions.iter().zip(v).for_each(|(&position, &v)| model.direction[position] = v);
        *outcome = model.multiply();
        vectorized!({
            for FaceRow { span, stiffness, .. } in &face.rows {
                let terms = face.positions[span.clone()].iter().zip(&v[span.clone()]);
                for (out, (&position, v)) in out[span.clone()].iter_mut().zip(terms) {
                    *out = model.product[position] + stiffness * v;
                }
            }
            for FaceBlock { span, .. } in &face.blocks {
                let radial = &face.radial[span.clone()];
                let along = kernel::short_sum_of(radial, &v[span.clone()], |a, v| a * v);
                kernel::add_scaled(&mut out[span.clone()], -RADIAL * along, radial);
            }
        });
        totals.fill(0.0);
        face.rivals.iter().zip(v).for_each(|(&(class, sign), v)| totals[class] += sign * v);
        face.rivals.iter().zip(out).for_each(|(&(class, sign), out)| *out += sign * totals[class]);
        model.work()
    }

    fn precondition_further(&self, residual: &[f64], out: &mut [f64]) {
        let face = self.face;
        vectorized!({
            for FaceBlock { span, boost, .. } in &face.blocks {
                let (radial, out) = (&face.radial[span.clone()], &mut out[span.clone()]);
                let extra = boost * kernel::short_sum_of(radial, out, |a, z| a * z);
                let terms = radial.iter().zip(&face.diagonal[span.clone()]);
                out.iter_mut().zip(terms).for_each(|(z, (a, entry))| *z += extra * (a / entry));
            }
            for FaceRow { span, shift, .. } in face.rows.iter().filter(|row| row.shift > 0.0) {
                let row = &residual[span.clone()];
                let extra = shift * kernel::short_sum_of(row, row, |r, _| r);
                out[span.clone()].iter_mut().for_each(|z| *z += extra);
            }
        });
    }

    fn interrupts(&mut self, x: &[f64], steps: usize, reduction: f64) -> bool {
        let is_due = steps >= self.stride || reduction <= ROUND_CUT;
        self.outcome.is_err() || (is_due && self.face.project(x, 1.0, |_, _| {}))
    }
}
