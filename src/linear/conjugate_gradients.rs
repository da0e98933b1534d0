//! Conjugate gradients, for a positive definite system that is too large to factor.

use crate::kernel::{self, vectorized};
use crate::progress::Monitor;
use crate::{Result, memory};
use alloc::vec::Vec;

/// A symmetric matrix that is known by its products.
pub(crate) trait LinearMap {
    /// `out = Av`. Returns about how many multiply-adds that took.
    fn multiply(&mut self, v: &[f64], out: &mut [f64]) -> usize;

    /// Adds the part of a preconditioned residual that the diagonal does not give.
    fn precondition_further(&self, _residual: &[f64], _out: &mut [f64]) {}

    /// Whether to stop at `x`, after so many steps have cut the residual by this factor.
    fn interrupts(&mut self, _x: &[f64], _steps: usize, _reduction: f64) -> bool {
        false
    }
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
        let (mut direction, mut product) = (memory::zeros(x.len())?, memory::zeros(x.len())?);
        let (mut size, mut momentum) = (self.precondition(matrix, residual, &mut product), 0.0);
        let (first, enough) = (size, size * self.reduction * self.reduction);
        for steps in 1..=self.most_steps {
            if size <= enough || !size.is_finite() {
                break;
            }
            vectorized!(
                direction.iter_mut().zip(&product).for_each(|(p, z)| *p = z + momentum * *p)
            );
            let work = matrix.multiply(&direction, &mut product);
            let length = size / vectorized!(kernel::dot(&direction, &product));
            if !(length > 0.0 && length.is_finite()) {
                return Ok(Some(direction));
            }
            kernel::add_scaled(x, length, &direction);
            kernel::add_scaled(residual, -length, &product);
            let next = self.precondition(matrix, residual, &mut product);
            (size, momentum) = (next, next / size);
            if monitor.should_stop(work) || matrix.interrupts(x, steps, libm::sqrt(size / first)) {
                break;
            }
        }
        Ok(None)
    }

    /// `out = M⁻¹r`. Returns `r'M⁻¹r`.
    fn precondition(&self, matrix: &dyn LinearMap, residual: &[f64], out: &mut [f64]) -> f64 {
        let terms = residual.iter().zip(self.diagonal);
        vectorized!(out.iter_mut().zip(terms).for_each(|(z, (r, d))| *z = r / d));
        matrix.precondition_further(residual, out);
        vectorized!(kernel::dot(residual, out))
    }
}
