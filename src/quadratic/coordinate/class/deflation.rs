//! Takes the directions that a class's columns share out of its sweeps, which crawl along them.
//!
//! With an orthonormal basis `Q` of those directions, the columns are `A = E + QC`. The scores become
//! `Eδ + Qs` for new unknowns `s`, which move with every weight as the intercept does. So the sweeps
//! see only `E`. The constraint `v = Cδ − s = 0` is met by the method of multipliers (Hestenes 1969):
//! the model gains `μ'v + ½ρv²`, and `μ` moves by `ρv` after each visit.

use super::{ClassModel, Visit};
use crate::design::LeadingDirections;
use crate::kernel::{self, fused};
use crate::quadratic::coordinate::Coordinate;
use crate::{Result, memory};
use alloc::vec::Vec;
use core::array::from_fn;

const MOST: usize = LeadingDirections::MOST;
/// `ρ` leaves a shared direction so many times as stiff as a single column's own part.
const STIFFNESS: f64 = 3.0;
/// A direction that loses all but this share of its square to those before it is left out.
const LEAST_INDEPENDENT: f32 = 1e-4;
/// A column's own part is taken as at least this share of its curvature, for the store's rounding.
const LEAST_OWN: f64 = 1e-4;

/// A value for each direction.
pub(super) type Shared = [f32; MOST];
/// `v`, then `μ`.
pub(in crate::quadratic::coordinate) type Constraint = [f64; 2 * MOST];

#[derive(Default)]
pub(super) struct Deflation {
    /// `Q`: a padded column for each direction.
    basis: Vec<f32>,
    /// For each coordinate: its column of `C`, and its curvature while `s` follows. Empty if no
    /// direction is taken out.
    pub loadings: Vec<(Shared, f64)>,
    /// `ρ`, and the share `1/(1 + ρ)` of a move along a direction that `s` does not follow.
    penalties: [f64; MOST],
    released: Shared,
    /// The largest `|C|/factor` of a penalised coordinate.
    leverages: [f64; MOST],
}

impl Deflation {
    pub fn clear(&mut self) {
        self.basis.clear();
        self.loadings.clear();
    }

    /// The *lag* is how far the residuals are ahead of `s` during a visit. This is the one that
    /// minimises the model at its start.
    #[inline(always)]
    pub fn begin(
        &self,
        residuals: &[f32],
        state: &Constraint,
        scale: f64,
        visit: &mut Visit,
    ) -> Shared {
        let mut lag = [0.0; MOST];
        for (k, direction) in self.basis.chunks(residuals.len().max(1)).enumerate() {
            let along = f64::from(fused!(|fma| kernel::dot_f32(fma, direction, residuals)));
            let pull = along - state[MOST + k] - self.penalties[k] * state[k];
            lag[k] = self.released[k] * pull as f32;
            visit.change -= 0.5 * scale * pull * f64::from(lag[k]);
            visit.imbalance += scale * pull.abs() * self.leverages[k];
        }
        lag
    }

    /// Adds a coordinate's change to the lag.
    #[inline(always)]
    pub fn follow(&self, lag: &mut Shared, loadings: &Shared, change: f64) {
        *lag = from_fn(|k| lag[k] + change as f32 * self.released[k] * loadings[k]);
    }

    /// Moves the lag out of the residuals, and into the constraint's violation.
    #[inline(always)]
    pub fn settle(&self, lag: Shared, residuals: &mut [f32], state: &mut Constraint) {
        for (k, direction) in self.basis.chunks(residuals.len().max(1)).enumerate() {
            fused!(|fma| kernel::add_scaled_f32(fma, residuals, -lag[k], direction));
            state[k] += f64::from(lag[k]);
        }
    }

    /// A violation is an error in the true scores, so it counts as a move still to be made.
    pub fn update_multipliers(&self, state: &mut Constraint, scale: f64, visit: &mut Visit) {
        for (k, penalty) in self.penalties.iter().enumerate() {
            state[MOST + k] += penalty * state[k];
            visit.change += scale * penalty * state[k] * state[k];
            visit.decrease += scale * state[k] * state[k];
        }
    }
}

/// Puts a violation back to its `earlier` value, and returns the lag that would restore it.
pub(super) fn take_back(state: &mut Constraint, earlier: &Constraint) -> Shared {
    from_fn(|k| (core::mem::replace(&mut state[k], earlier[k]) - earlier[k]) as f32)
}

/// `C'lag`, for one coordinate.
#[inline(always)]
pub(super) fn pull(loadings: &Shared, lag: &Shared) -> f64 {
    let halves: [f32; MOST / 2] =
        from_fn(|k| loadings[k] * lag[k] + loadings[k + MOST / 2] * lag[k + MOST / 2]);
    f64::from(halves.iter().sum::<f32>())
}

impl ClassModel {
    /// Takes out those of the `directions` that are stiff among the non-zero weights.
    pub fn deflate(
        &mut self,
        directions: core::slice::Chunks<'_, f64>,
        (coordinates, steps): (&[Coordinate], &[f64]),
        ridge: f64,
    ) -> Result<()> {
        self.find_basis(directions)?;
        let Self { deflation, parabolas, store, roots, scale, .. } = self;
        memory::reserve(&mut deflation.loadings, parabolas.len())?;
        let (span, mut stiffness, mut leverages) =
            (self.coordinates.clone(), [0.0; MOST], [0.0; MOST]);
        let square = |loading: f32| *scale * f64::from(loading) * f64::from(loading);
        for ((parabola, coordinate), step) in
            parabolas.iter().zip(&coordinates[span.clone()]).zip(&steps[span])
        {
            let mut loadings = [0.0; MOST];
            fused!(|fma| for (loading, direction) in
                loadings.iter_mut().zip(deflation.basis.chunks(roots.len().max(1)))
            {
                *loading = store.dot(fma, parabola.stored, direction) as f32;
            });
            let shared: f64 = loadings.into_iter().map(square).sum();
            let own = (parabola.curvature - shared).max(LEAST_OWN * parabola.curvature);
            if coordinate.origin + step != 0.0 {
                let total = own + ridge * coordinate.factor * coordinate.factor;
                stiffness = from_fn(|k| stiffness[k] + square(loadings[k]) / total);
            }
            if coordinate.factor > 0.0 {
                leverages = from_fn(|k| {
                    f64::max(leverages[k], f64::from(loadings[k].abs()) / coordinate.factor)
                });
            }
            deflation.loadings.push((loadings, own));
        }

        let is_stiff = stiffness.map(|stiffness| stiffness > 2.0 * STIFFNESS);
        deflation.penalties =
            from_fn(|k| if is_stiff[k] { STIFFNESS / (stiffness[k] - STIFFNESS) } else { 0.0 });
        deflation.released =
            from_fn(|k| if is_stiff[k] { (1.0 - STIFFNESS / stiffness[k]) as f32 } else { 0.0 });
        deflation.leverages = from_fn(|k| if is_stiff[k] { leverages[k] } else { 0.0 });
        for (loadings, curvature) in &mut deflation.loadings {
            let kept = |k: usize| if is_stiff[k] { STIFFNESS / stiffness[k] } else { 1.0 };
            *curvature += (0..MOST).map(|k| kept(k) * square(loadings[k])).sum::<f64>();
            *loadings = from_fn(|k| if is_stiff[k] { loadings[k] } else { 0.0 });
        }
        match is_stiff.iter().rposition(|&is_stiff| is_stiff) {
            Some(last) => deflation.basis.truncate((last + 1) * roots.len()),
            None => deflation.clear(),
        }
        Ok(())
    }

    /// The directions on the kept examples, orthonormal under the curvature and apart from the
    /// intercept's.
    fn find_basis(&mut self, directions: core::slice::Chunks<'_, f64>) -> Result<()> {
        let (roots, basis) = (&self.roots[..], &mut self.deflation.basis);
        let total = fused!(|fma| kernel::dot_f32(fma, roots, roots));
        for direction in directions.filter(|_| !roots.is_empty()) {
            let start = basis.len();
            memory::resize(basis, start + roots.len(), 0.0)?;
            let (earlier, vector) = basis.split_at_mut(start);
            crate::design::read_scaled(direction, self.rows.as_deref(), roots, vector);
            let is_independent = fused!(|fma| {
                let before = kernel::dot_f32(fma, vector, vector);
                let intercept = self.intercept.map(|_| (roots, total));
                for (other, square) in
                    intercept.into_iter().chain(earlier.chunks(roots.len()).map(|q| (q, 1.0)))
                {
                    let along = kernel::dot_f32(fma, other, vector) / square;
                    kernel::add_scaled_f32(fma, vector, -along, other);
                }
                let after = kernel::dot_f32(fma, vector, vector);
                let inverse = 1.0 / libm::sqrtf(after);
                vector.iter_mut().for_each(|value| *value *= inverse);
                after.is_normal() && after > LEAST_INDEPENDENT * before
            });
            if !is_independent {
                basis.truncate(start);
            }
        }
        Ok(())
    }

    pub fn is_deflated(&self) -> bool {
        !self.deflation.loadings.is_empty()
    }

    /// The curvatures of the coordinates as the sweeps see them.
    pub fn swept_curvatures(&self) -> impl Iterator<Item = f64> {
        let deflated = self.deflation.loadings.iter().map(|loadings| loadings.1);
        deflated.chain(self.curvatures().skip(self.deflation.loadings.len()))
    }

    /// The metric in which a move of the constraint's state compares with those of the weights.
    pub fn constraint_metric(&self) -> Constraint {
        let penalty =
            |k: usize| Some(self.deflation.penalties[k.checked_sub(MOST)?]).filter(|&p| p > 0.0);
        from_fn(|k| {
            penalty(k).filter(|_| self.is_deflated()).map_or(0.0, |penalty| self.scale / penalty)
        })
    }

    /// `μ'v + ½ρv²`, with the violation of one state and the multipliers of another.
    pub fn constraint_value(&self, violated: &Constraint, multipliers: &Constraint) -> f64 {
        let term = |k: usize| {
            violated[k] * (multipliers[MOST + k] + 0.5 * self.deflation.penalties[k] * violated[k])
        };
        self.scale * (0..MOST).map(term).sum::<f64>()
    }
}
