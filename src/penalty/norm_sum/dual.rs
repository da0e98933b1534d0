//! Upper bounds on the conjugate of a sum, and its dual norm.
//!
//! For any threshold `τ`, `½·exclusive·‖set‖₁² ≥ τ‖set‖₁ − τ²/(2·exclusive)`. That leaves a sparse group
//! lasso, whose conjugate is known. The thresholds of a minimiser lose nothing.

use super::NormSum;
use crate::Result;
use crate::penalty::Structure;

impl NormSum {
    /// Two pairs of a scale `θ ≤ 1` and an upper bound on the conjugate of `θ·gradient`, which may be
    /// infinite. One of them is tight where the weights are a minimiser.
    pub fn conjugate_bounds(&self, gradient: &[f64], weights: &[f64]) -> Result<[(f64, f64); 2]> {
        let thresholds = self.thresholds(weights)?;
        let of_thresholds = self.cost_of_thresholds(&thresholds);
        let half_square = |size: f64, strength: f64| {
            if size == 0.0 { 0.0 } else { 0.5 * size * (size / strength) }
        };
        let without_ridge = match self.structure {
            Structure::WithinGroups => {
                (1.0, half_square(self.dual_of_sets(gradient)?, self.exclusive))
            }
            _ => (self.feasible_scale(gradient, &thresholds, 1.0), of_thresholds),
        };
        if self.ridge == 0.0 {
            return Ok([without_ridge, (1.0, f64::INFINITY)]);
        }
        let mut with_ridge = of_thresholds;
        for block in self.blocks() {
            let thresholds = &thresholds[self.set_of(block.slots[0] as usize, 0)..];
            let excess = block.excess(gradient, thresholds, 1.0) - block.radius;
            with_ridge += half_square(crate::kernel::max(0.0, excess), self.ridge);
        }
        Ok([without_ridge, (1.0, with_ridge)])
    }

    /// `Σ τ²/(2·exclusive)`.
    pub(super) fn cost_of_thresholds(&self, thresholds: &[f64]) -> f64 {
        let cost = |threshold: &f64| 0.5 * threshold * (threshold / self.exclusive);
        let costs = thresholds.chunks(self.columns).map(|row| row.iter().map(cost).sum::<f64>());
        if self.exclusive > 0.0 { costs.sum() } else { 0.0 }
    }

    fn feasible_scale(&self, gradient: &[f64], thresholds: &[f64], most: f64) -> f64 {
        self.blocks().fold(most, |scale, block| block.feasible_scale(gradient, thresholds, scale))
    }

    /// The dual of the norm that the lasso and group terms add up to. It is the least multiple of the
    /// whole sum under which zero is a minimiser, for a loss with this gradient there.
    pub fn dual_norm(&self, gradient: &[f64]) -> Result<f64> {
        Ok(1.0 / self.feasible_scale(gradient, &self.thresholds(&[])?, f64::INFINITY))
    }
}
