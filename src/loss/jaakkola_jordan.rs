//! A quadratic upper bound on the logistic loss.

use crate::Result;
use crate::error::check_number;

/// The Jaakkola-Jordan bound on the logistic loss `ln(1 + e^(−z))`. It touches at `z = ±ξ`:
///
/// `ln(1 + e^(−ξ)) − (z − ξ)/2 + λ (z² − ξ²)`, with `λ = tanh(ξ/2) / (4ξ)`.
pub fn jaakkola_jordan_bound(z: f64, xi: f64) -> Result<f64> {
    check_number("z", z)?;
    check_number("xi", xi)?;
    // The bound is even in ξ. Expanded about z = |ξ|, its large terms no longer cancel.
    let decay = libm::exp(-xi.abs());
    let half_step = 0.5 * z - 0.5 * xi.abs();
    let slope = 4.0 * jaakkola_jordan_curvature(xi) * half_step - 2.0 * decay / (1.0 + decay);
    Ok(libm::log1p(decay) + slope * half_step)
}

/// `λ(ξ) = tanh(ξ/2) / (4ξ)`, which rounds to its limit 1/8 near zero.
#[inline]
pub(crate) fn jaakkola_jordan_curvature(xi: f64) -> f64 {
    if xi.abs() < 1e-8 { 0.125 } else { 0.25 * libm::tanh(0.5 * xi) / xi }
}
