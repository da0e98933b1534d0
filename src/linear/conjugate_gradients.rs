//! Conjugate gradients, for a positive definite system that is too large to factor.

use crate::progress::Monitor;
use crate::{Result, kernel, memory};
use alloc::vec::Vec;

/// A symmetric matrix that is known by its products.
pub(crate) trait LinearMap {
    /// `out = Av`. Returns about how many multiply-adds that took.
    fn multiply(&mut self, v: &[f64], out: &mut [f64]) -> usize;
}

/// Conjugate gradients with a diagonal preconditioner.
pub(crate) struct ConjugateGradients<'a> {
    /// Positive, and near the diagonal of the matrix.
    pub diagonal: &'a [f64],
    /// They end once the residual has fallen by this factor.
    pub reduction: f64,
    pub most_steps: usize,
}

impl ConjugateGradients<'_> {
    /// Moves `x` towards the solution of `Ax = b`, given the residual `b − Ax`. Every step lowers
    /// `½x'Ax − b'x`. If they meet a descent direction with no positive curvature, they return it.
    pub fn improve(
        &self,
        matrix: &mut dyn LinearMap,
        x: &mut [f64],
        residual: &mut [f64],
        monitor: &mut Monitor<'_>,
    ) -> Result<Option<Vec<f64>>> {
        let squared =
            |residual: &[f64]| kernel::sum_of(residual, self.diagonal, |r, d| r * (r / d));
        let (mut direction, mut product) = (memory::zeros(x.len())?, memory::zeros(x.len())?);
        let (mut size, mut momentum) = (squared(residual), 0.0);
        let enough = size * self.reduction * self.reduction;
        for _ in 0..self.most_steps {
            if size <= enough || !size.is_finite() {
                break;
            }
            for (p, (r, d)) in direction.iter_mut().zip(residual.iter().zip(self.diagonal)) {
                *p = r / d + momentum * *p;
            }
            let work = matrix.multiply(&direction, &mut product);
            let length = size / kernel::dot(&direction, &product);
            if !(length > 0.0 && length.is_finite()) {
                return Ok(Some(direction));
            }
            kernel::add_scaled(x, length, &direction);
            kernel::add_scaled(residual, -length, &product);
            let next = squared(residual);
            (size, momentum) = (next, next / size);
            if monitor.should_stop(work) {
                break;
            }
        }
        Ok(None)
    }
}
