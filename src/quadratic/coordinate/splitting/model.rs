//! One Newton model in the form that splitting needs: its two steps, and its duality gap.

use super::penalty::SplitPenalty;
use crate::linear::{Cholesky, Symmetric};
use crate::quadratic::coordinate::CoordinateModel;
use crate::quadratic::coordinate::exact::Expansion;
use crate::{Result, kernel, memory};
use alloc::vec::Vec;

/// One iteration's results. `y` and `z` are in the shape of the weights.
#[derive(Default)]
pub(super) struct Split {
    pub v: Vec<f64>,
    pub y: Vec<f64>,
    pub z: Vec<f64>,
    /// The steps of the unknowns that lead to `y`.
    pub steps: Vec<f64>,
}

/// One model's fixed parts.
pub(super) struct SplitModel<'a> {
    pub model: &'a CoordinateModel,
    pub penalty: SplitPenalty<'a>,
    pub gradient: Vec<f64>,
    /// For each penalised unknown: its position, its place among the weights, its factor and its origin.
    pub penalised: Vec<(usize, usize, f64, f64)>,
}

impl<'a> SplitModel<'a> {
    pub fn new(
        model: &'a CoordinateModel,
        penalty: SplitPenalty<'a>,
        gradient: Vec<f64>,
        expansion: &Expansion,
    ) -> Result<Self> {
        let positions =
            expansion.unknowns.iter().enumerate().filter(|(_, unknown)| unknown.factor > 0.0);
        let current = model.coordinates.iter().filter(|coordinate| coordinate.factor > 0.0);
        let penalised = positions.zip(current).map(|((j, _), c)| {
            (
                j,
                c.slot as usize * penalty.regulariser.columns + c.column as usize,
                c.factor,
                c.origin,
            )
        });
        let penalised = memory::collect(penalised)?;
        Ok(Self { model, penalty, gradient, penalised })
    }

    pub fn factor(&self, matrix: &Symmetric, stiffness: f64) -> Result<Option<Cholesky>> {
        let mut matrix = matrix.try_clone()?;
        for &(j, _, factor, _) in &self.penalised {
            matrix.column_mut(j)[j] += stiffness * factor * factor;
        }
        matrix.factor_with_damping()
    }

    /// Finds `y` and `z` from `v`. Says whether they are finite.
    pub fn split(
        &self,
        Split { v, y, z, steps }: &mut Split,
        factor: &Cholesky,
        stiffness: f64,
    ) -> Result<bool> {
        steps.iter_mut().zip(&self.gradient).for_each(|(step, slope)| *step = -slope);
        for &(j, place, factor, origin) in &self.penalised {
            steps[j] += stiffness * factor * (v[place] - factor * origin);
        }
        factor.solve(steps);
        for &(j, place, factor, origin) in &self.penalised {
            y[place] = factor * (origin + steps[j]);
            z[place] = 2.0 * y[place] - v[place];
        }
        let is_finite = kernel::sum(z).is_finite() && stiffness.is_normal();
        if is_finite { self.penalty.prox(z, 1.0 / stiffness).map(|()| true) } else { Ok(false) }
    }

    /// The steps that lead to `z`, and the decrease of the model and the penalty there.
    pub fn step_to_prox(&self, split: &Split, matrix: &Symmetric) -> Result<(Vec<f64>, f64)> {
        let (mut steps, mut origins) =
            (memory::copied(&split.steps)?, memory::zeros(split.z.len())?);
        for &(j, place, factor, origin) in &self.penalised {
            (steps[j], origins[place]) = (split.z[place] / factor - origin, factor * origin);
        }
        let of_loss = kernel::dot(&self.gradient, &steps) + 0.5 * matrix.quadratic_form(&steps);
        Ok((steps, self.penalty.value(&origins)? - self.penalty.value(&split.z)? - of_loss))
    }

    /// The model's duality gap between `z` and its gradient at `y`, which is `ρ(v − y)`.
    pub fn gap(
        &self,
        Split { v, y, z, steps }: &Split,
        matrix: &Symmetric,
        stiffness: f64,
    ) -> Result<f64> {
        let mut pull = memory::collect(y.iter().zip(v).map(|(y, v)| stiffness * (y - v)))?;
        let mut apart = memory::zeros(steps.len())?;
        self.penalised
            .iter()
            .for_each(|&(j, place, factor, _)| apart[j] = (z[place] - y[place]) / factor);
        Ok(self.penalty.value(z)? - self.penalty.dual(&mut pull, z)?
            + 0.5 * matrix.quadratic_form(&apart))
    }
}
