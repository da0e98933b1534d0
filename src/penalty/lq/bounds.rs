//! Upper bounds on `|w|^q`.

use super::{check_exponent, power};
use crate::Result;
use crate::error::{check_number, ensure};
use crate::norm::groups::check_size;
use crate::norm::vector::log_ratio;

/// The smooth stand-in `(w² + γ)^(q/2)` for `|w|^q`, with `0 < q ≤ 2` and `γ ≥ 0`.
///
/// It is too large by at most `γ^(q/2)`, which it reaches at `w = 0`.
pub fn smoothing(w: f64, gamma: f64, q: f64) -> Result<f64> {
    check_number("w", w)?;
    check_size("gamma", gamma)?;
    check_exponent(q, 2.0)?;
    Ok(power(libm::hypot(w, libm::sqrt(gamma)), q))
}

/// The bound `(q/2) |η|^(q−2) w² + (1 − q/2) |η|^q ≥ |w|^q`, for `0 < q ≤ 2` and `η ≠ 0`.
///
/// It touches at `|w| = |η|`.
pub fn quadratic_bound(w: f64, eta: f64, q: f64) -> Result<f64> {
    tangent(w, eta, q, 2.0)
}

/// The bound `q |η|^(q−1) |w| + (1 − q) |η|^q ≥ |w|^q`, for `0 < q ≤ 1` and `η ≠ 0`.
///
/// It touches at `|w| = |η|`, and is never above [`quadratic_bound`].
pub fn linear_bound(w: f64, eta: f64, q: f64) -> Result<f64> {
    tangent(w, eta, q, 1.0)
}

/// The tangent at `η` to `|w|^q`, as a concave function of `|w|^degree`.
fn tangent(w: f64, eta: f64, q: f64, degree: f64) -> Result<f64> {
    check_number("w", w)?;
    check_number("eta", eta)?;
    check_exponent(q, degree)?;
    ensure!(eta != 0.0, InvalidInput, "eta is 0, where |w|^q has no tangent");
    let (share, height) = (q / degree, power(eta, q));
    let growth = power(w / eta, degree);
    let rising = if growth.is_normal() && height.is_normal() {
        share * growth * height
    } else {
        // A factor is out of range, though the product may not be.
        let log_growth = degree * log_ratio(w.abs(), eta.abs());
        libm::exp(libm::log(share) + log_growth + q * libm::log(eta.abs()))
    };
    Ok(if share < 1.0 { rising + (1.0 - share) * height } else { power(w, q) })
}
