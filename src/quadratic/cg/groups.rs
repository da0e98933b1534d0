//! The Euclidean penalties near a point, where they are smooth.
//!
//! A non-zero group `v` has the gradient `λv̂` and the Hessian `(λ/‖v‖)(I − v̂v̂')`, with `v̂ = v/‖v‖`.
//! A zero group whose gradient is longer than λ enters against it, as if it were already as long as
//! a diagonal Newton step would make it. Any other zero group is held at zero.

use crate::kernel::{self, vectorized};
use crate::penalty::{Regulariser, Structure};
use crate::problem::{Iterate, Problem};
use crate::quadratic::ENTRY_MARGIN;
use crate::{Grouping, Result, memory};
use alloc::vec::Vec;

/// Keeps a stiffness finite, so that its product with 0 is 0.
pub(super) const STIFFEST: f64 = 1e250;
/// The share of the rank-one term that is kept. The rest keeps a step finite where two groups have
/// the same column, and the objective is linear in the trade between them.
pub(super) const RADIAL: f64 = 1.0 - 1e-7;

#[derive(Default)]
pub(super) struct Groups {
    /// `None` if there is only a ridge term.
    pub grouping: Option<Grouping>,
    pub strength: f64,
    pub ridge: f64,
    columns: usize,
    /// The factor of each row.
    pub factors: Vec<f64>,
    /// `v̂`, in the shape of the weights; 0 in a held group.
    pub directions: Vec<f64>,
    /// For each group: `‖v‖`; `λ/‖v‖`; whether it is held at zero; and a product with `v̂`.
    pub norms: Vec<f64>,
    pub stiffness: Vec<f64>,
    pub held: Vec<bool>,
    pub radial: Vec<f64>,
}

impl Groups {
    /// No penalty on so many rows.
    pub fn clear(&mut self, rows: usize, columns: usize) -> Result<()> {
        (self.grouping, self.strength, self.ridge, self.columns) = (None, 0.0, 0.0, columns);
        memory::refill(&mut self.factors, rows, 0.0)
    }

    /// `centred` gives the loss's gradient at `(slot, column)`, with the intercepts at their best.
    pub fn build(
        &mut self,
        problem: Problem<'_>,
        regulariser: &Regulariser<'_>,
        iterate: &Iterate,
        centred: impl Fn(usize, usize) -> f64,
        diagonal: &[f64],
    ) -> Result<()> {
        let (rows, columns) = (iterate.features.len(), problem.columns);
        self.clear(rows, columns)?;
        self.factors
            .iter_mut()
            .zip(&iterate.features)
            .for_each(|(f, &t)| *f = problem.view.factors[t as usize]);
        self.grouping = match regulariser.structure {
            Structure::Blocks(grouping) if regulariser.strength > 0.0 => Some(grouping),
            _ => {
                self.ridge = regulariser.strength + regulariser.ridge;
                return Ok(());
            }
        };
        let by_feature = self.grouping == Some(Grouping::Feature);
        (self.strength, self.ridge) = (regulariser.strength, regulariser.ridge);
        let count = if by_feature { rows } else { columns };
        self.directions = iterate.penalised(problem.view)?;
        self.norms = self.normalise(count)?;
        self.stiffness = memory::collect(self.norms.iter().map(|norm| self.strength / norm))?;
        memory::refill(&mut self.held, count, false)?;
        memory::refill(&mut self.radial, count, 0.0)?;
        if self.norms.contains(&0.0) {
            self.admit(centred, diagonal)?;
        }
        self.stiffness.iter_mut().for_each(|stiffness| *stiffness = stiffness.min(f64::MAX));
        Ok(())
    }

    #[inline(always)]
    pub fn group_of(&self, slot: usize, column: usize) -> usize {
        if self.grouping == Some(Grouping::Feature) { slot } else { column }
    }

    /// Visits `(slot, column, group, direction)` for each penalised entry.
    #[inline(always)]
    fn for_each(&mut self, mut visit: impl FnMut(usize, usize, usize, &mut f64)) {
        let by_feature = self.grouping == Some(Grouping::Feature);
        for (slot, row) in self.directions.chunks_mut(self.columns).enumerate() {
            if self.factors[slot] > 0.0 {
                for (column, direction) in row.iter_mut().enumerate() {
                    visit(slot, column, if by_feature { slot } else { column }, direction);
                }
            }
        }
    }

    /// Scales each group of `directions` to unit length, at any magnitude. Returns the lengths.
    fn normalise(&mut self, count: usize) -> Result<Vec<f64>> {
        let (mut scales, mut lengths) =
            (memory::filled(count, f64::MIN_POSITIVE)?, memory::zeros(count)?);
        self.for_each(|_, _, group, v| scales[group] = kernel::max(scales[group], v.abs()));
        scales.iter_mut().for_each(|scale| *scale = 1.0 / *scale);
        self.for_each(|_, _, group, v| {
            lengths[group] += (*v * scales[group]) * (*v * scales[group])
        });
        for (length, scale) in lengths.iter_mut().zip(&mut scales) {
            *length = libm::sqrt(*length) / *scale;
            *scale = if length.is_normal() { 1.0 / *length } else { 0.0 };
        }
        self.for_each(|_, _, group, v| *v *= scales[group]);
        Ok(lengths)
    }

    /// Lets in or holds each zero group.
    fn admit(&mut self, centred: impl Fn(usize, usize) -> f64, diagonal: &[f64]) -> Result<()> {
        let (norms, factors) = (memory::copied(&self.norms)?, memory::copied(&self.factors)?);
        let (strength, columns) = (self.strength, self.columns);
        self.for_each(|slot, column, group, v| {
            if norms[group] == 0.0 {
                *v = -centred(slot, column) / factors[slot];
            }
        });
        let pulls = self.normalise(norms.len())?;
        let enters = |group: usize| pulls[group] > (1.0 + ENTRY_MARGIN) * strength;
        let mut inverse_lengths = memory::zeros(norms.len())?;
        self.for_each(|slot, column, group, v| match (norms[group] == 0.0, enters(group)) {
            (true, true) => {
                let curvature = diagonal[slot * columns + column] / factors[slot];
                inverse_lengths[group] +=
                    *v * *v * curvature / (factors[slot] * (pulls[group] - strength));
            }
            (true, false) => *v = 0.0,
            (false, _) => {}
        });
        let by_feature = self.grouping == Some(Grouping::Feature);
        for group in (0..norms.len()).filter(|&group| norms[group] == 0.0) {
            self.stiffness[group] = strength * inverse_lengths[group];
            self.held[group] = !enters(group) && (!by_feature || factors[group] > 0.0);
        }
        Ok(())
    }

    /// Drops the rank-one terms, which leaves the bound `‖x‖ ≤ (‖x‖²/‖v‖ + ‖v‖)/2`. A zero group has
    /// no such bound, and is held.
    pub fn majorise(&mut self) {
        self.directions.fill(0.0);
        self.held.iter_mut().zip(&self.norms).for_each(|(held, &norm)| *held = norm == 0.0);
    }

    /// Whether an entry must stay at zero.
    #[inline(always)]
    pub fn is_held(&self, slot: usize, column: usize) -> bool {
        self.grouping.is_some()
            && self.factors[slot] > 0.0
            && self.held[self.group_of(slot, column)]
    }

    /// The penalty's curvature in one weight, apart from the rank-one term.
    #[inline(always)]
    pub fn curvature(&self, slot: usize, column: usize) -> f64 {
        let stiffness = self.grouping.map_or(0.0, |_| self.stiffness[self.group_of(slot, column)]);
        kernel::min((stiffness + self.ridge) * self.factors[slot] * self.factors[slot], STIFFEST)
    }

    /// Adds the penalty's gradient at these weights.
    pub fn add_gradient(&self, weights: &[f64], gradient: &mut [f64]) {
        let rows = gradient.chunks_mut(self.columns).zip(weights.chunks(self.columns));
        vectorized!(for (slot, ((gradient, weights), &factor)) in
            rows.zip(&self.factors).enumerate()
        {
            kernel::add_scaled(
                gradient,
                kernel::min(self.ridge * factor * factor, STIFFEST),
                weights,
            );
            if self.grouping.is_some() {
                let scale = kernel::min(self.strength * factor, f64::MAX);
                kernel::add_scaled(gradient, scale, &self.directions[slot * self.columns..]);
            }
        });
    }

    /// Sets `radial` to each group's product of `v̂` with a vector, as the penalty sees it.
    pub fn measure(&mut self, vector: &[f64]) {
        let Some(grouping) = self.grouping else { return };
        self.radial.fill(0.0);
        let rows = self.directions.chunks(self.columns).zip(vector.chunks(self.columns));
        vectorized!(
            for (slot, ((directions, row), factor)) in rows.zip(&self.factors).enumerate() {
                if grouping == Grouping::Feature {
                    self.radial[slot] =
                        factor * kernel::short_sum_of(directions, row, |a, b| a * b);
                } else {
                    for (sum, (direction, value)) in
                        self.radial.iter_mut().zip(directions.iter().zip(row))
                    {
                        *sum += factor * value * direction;
                    }
                }
            }
        );
    }

    /// Adds the penalty's Hessian times one row of the vector that was last measured.
    #[inline(always)]
    pub fn add_product(&self, slot: usize, row: &[f64], out: &mut [f64]) {
        let factor = self.factors[slot];
        if self.grouping != Some(Grouping::Class) {
            kernel::add_scaled(out, self.curvature(slot, 0), row);
        }
        let Some(grouping) = self.grouping else { return };
        let directions = &self.directions[slot * self.columns..][..self.columns];
        if grouping == Grouping::Feature {
            return kernel::add_scaled(
                out,
                -self.stiffness[slot] * RADIAL * self.radial[slot] * factor,
                directions,
            );
        }
        let groups = self.stiffness.iter().zip(&self.radial);
        for ((out, (value, direction)), (stiffness, radial)) in
            out.iter_mut().zip(row.iter().zip(directions)).zip(groups)
        {
            let seen = factor * value;
            *out += factor * (stiffness * (seen - RADIAL * radial * direction) + self.ridge * seen);
        }
    }
}
