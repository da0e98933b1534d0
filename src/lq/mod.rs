//! Operators for the Lq penalty `|w|^q` (Kabán and Durrant 2008): its smoothing, its bounds, the
//! bound on the logistic loss that goes with them, and its exact prox.

mod bounds;
mod scalar_prox;
mod update;

pub(crate) use bounds::jaakkola_jordan_curvature;
pub use bounds::{jaakkola_jordan_bound, linear_bound, quadratic_bound, smoothing};
pub use scalar_prox::prox;
pub(crate) use scalar_prox::{prox_unchecked, shrink, threshold};
pub use update::variational_update;

use crate::Result;
use crate::error::ensure;

pub(crate) fn check_exponent(q: f64, most: f64) -> Result<()> {
    ensure!(q > 0.0 && q <= most, InvalidOption, "q is {q}; it must be above 0 and at most {most}");
    Ok(())
}

fn check_number(name: &str, value: f64) -> Result<()> {
    ensure!(value.is_finite(), InvalidInput, "{name} is {value}; it must be finite");
    Ok(())
}

/// `|w|^q`.
#[inline]
pub(crate) fn power(w: f64, q: f64) -> f64 {
    if q == 0.5 { libm::sqrt(w.abs()) } else { libm::pow(w.abs(), q) }
}
