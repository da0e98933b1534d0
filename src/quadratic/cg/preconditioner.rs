//! An approximate inverse of the Newton system, one row of weights at a time.
//!
//! It has three parts besides the diagonal. Each weight moves with its intercept, as if its column
//! were centred. A feature's group keeps its rank-one term (Sherman and Morrison). And a coupled loss
//! cannot see a constant added to a row, so that direction is split off: the loss's diagonal says
//! nothing about it.

use super::LEAST_CURVATURE;
use super::groups::Groups;
use crate::problem::Problem;
use crate::{Grouping, Result, kernel, memory};
use alloc::vec::Vec;

/// Curvature under this share of the intercepts' is rounding error.
pub(super) const CURVATURE_FLOOR: f64 = 1e-14;
/// The least denominator in Sherman and Morrison's formula, which is at most 1.
const LEAST_DENOMINATOR: f64 = 1e-12;

#[derive(Default)]
pub(super) struct Preconditioner {
    /// In the shape of a vector; 0 where a weight is held.
    inverses: Vec<f64>,
    /// For each row: its column's mean; the weight of the rank-one term; and the inverse of the
    /// penalty's curvature along a constant, where the minimum is not known to have none of it.
    pub means: Vec<f64>,
    boosts: Vec<f64>,
    shifts: Vec<f64>,
    /// Not for penalised rows while a class is held at zero, which pins their constants.
    splits_constants: bool,
    is_coupled: bool,
}

impl Preconditioner {
    pub fn build(&mut self, problem: Problem<'_>, groups: &Groups, diagonal: &[f64]) -> Result<()> {
        let (rows, columns) = (groups.factors.len(), problem.columns);
        let by_class = groups.grouping == Some(Grouping::Class);
        self.is_coupled = problem.is_coupled();
        self.splits_constants = !(by_class && groups.held.contains(&true));
        memory::resize(&mut self.inverses, diagonal.len(), 0.0)?;
        memory::refill(&mut self.boosts, rows, 0.0)?;
        memory::refill(&mut self.shifts, rows, 0.0)?;
        let (diagonal, intercepts) = diagonal.split_at(rows * columns);
        let floor =
            (CURVATURE_FLOOR * kernel::largest(&intercepts[..columns])).max(LEAST_CURVATURE);
        for (inverse, curvature) in self.inverses[rows * columns..].iter_mut().zip(intercepts) {
            *inverse = if problem.view.intercept { 1.0 / (curvature + floor) } else { 0.0 };
        }
        let by_row = self.inverses.chunks_mut(columns).zip(diagonal.chunks(columns));
        for (slot, (inverses, diagonal)) in by_row.enumerate() {
            let mut constant = 0.0;
            for (column, (inverse, loss)) in inverses.iter_mut().zip(diagonal).enumerate() {
                let penalty = groups.curvature(slot, column);
                *inverse =
                    if groups.is_held(slot, column) { 0.0 } else { 1.0 / (loss + penalty + floor) };
                constant += penalty;
            }
            if by_class && constant > 0.0 {
                self.shifts[slot] = 1.0 / constant;
            }
            if groups.grouping == Some(Grouping::Feature)
                && groups.factors[slot] > 0.0
                && !groups.held[slot]
            {
                let ridge = groups.ridge * groups.factors[slot] * groups.factors[slot];
                let terms =
                    groups.directions[slot * columns..].iter().zip(diagonal.iter().zip(&*inverses));
                let left: f64 = terms
                    .map(|(v, (loss, inverse))| v * v * (loss + ridge + floor) * inverse)
                    .sum();
                self.boosts[slot] =
                    (groups.curvature(slot, 0) - ridge).max(0.0) / left.max(LEAST_DENOMINATOR);
            }
        }
        Ok(())
    }

    /// One row of the preconditioned residual.
    #[inline(always)]
    pub fn apply(
        &self,
        groups: &Groups,
        slot: usize,
        residual: &[f64],
        intercepts: &[f64],
        out: &mut [f64],
    ) {
        let (columns, mean) = (out.len(), self.means[slot]);
        let inverses = &self.inverses[slot * columns..][..columns];
        let total = kernel::short_sum_of(residual, intercepts, |r, b| r - mean * b);
        let splits = self.is_coupled && (self.splits_constants || groups.factors[slot] == 0.0);
        let constant = if splits { total / columns as f64 } else { 0.0 };
        for (out, ((r, b), inverse)) in
            out.iter_mut().zip(residual.iter().zip(intercepts).zip(inverses))
        {
            *out = ((r - mean * b) - constant) * inverse;
        }
        if self.boosts[slot] > 0.0 {
            let directions = &groups.directions[slot * columns..][..columns];
            let extra = self.boosts[slot] * kernel::short_sum_of(out, directions, |z, v| z * v);
            for (out, (v, inverse)) in out.iter_mut().zip(directions.iter().zip(inverses)) {
                *out += extra * v * inverse;
            }
        }
        if splits {
            let shift = self.shifts[slot] * total
                - kernel::short_sum_of(out, out, |z, _| z) / columns as f64;
            out.iter_mut().for_each(|z| *z += shift);
        }
    }

    /// The intercepts' own part, before they follow the weights.
    pub fn apply_to_intercepts(&self, residual: &[f64], out: &mut [f64]) {
        let inverses = &self.inverses[self.means.len() * out.len()..];
        let centre = |values: &mut [f64]| {
            let mean =
                if self.is_coupled { kernel::sum(values) / values.len() as f64 } else { 0.0 };
            values.iter_mut().for_each(|value| *value -= mean);
        };
        out.copy_from_slice(residual);
        centre(out);
        out.iter_mut().zip(inverses).for_each(|(z, inverse)| *z *= inverse);
        centre(out);
    }
}
