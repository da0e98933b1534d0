//! The exact minimiser of ½(x − v)² + t|x|^q, for 0 < q ≤ 1.

use super::{check_exponent, power};
use crate::Result;
use crate::error::check_number;
use crate::norm::groups::check_size;
use crate::norm::vector::signed;
use core::f64::consts::FRAC_PI_3;

/// The global minimiser of `½(x − v)² + strength |x|^q`, for `0 < q ≤ 1`.
///
/// For `q < 1` it jumps from 0 to `β = (2 strength (1 − q))^(1/(2−q))` as `|v|` passes
/// `β (2 − q) / (2 − 2q)`. At that point both are minimisers, and the result is 0.
///
/// ```
/// assert_eq!(proxfit::lq::prox(1.5, 1.0, 0.5)?, 0.0);
/// assert_eq!(proxfit::lq::prox(-4.25, 1.0, 0.5)?, -4.0);
/// # Ok::<(), proxfit::Error>(())
/// ```
pub fn prox(v: f64, strength: f64, q: f64) -> Result<f64> {
    check_number("v", v)?;
    check_size("strength", strength)?;
    check_exponent(q, 1.0)?;
    Ok(prox_unchecked(v, strength, q))
}

/// [`prox`], for arguments that are known to be good.
#[inline]
pub(crate) fn prox_unchecked(v: f64, t: f64, q: f64) -> f64 {
    if v.abs() > threshold(t, q) { shrink(v, t, q) } else { 0.0 }
}

/// The largest `|v|` that the prox sends to zero. It grows as `t^(1/(2−q))`.
#[inline]
pub(crate) fn threshold(t: f64, q: f64) -> f64 {
    if q == 0.5 {
        let root = libm::cbrt(t);
        return 1.5 * root * root;
    }
    let exponent = 1.0 / (2.0 - q);
    (2.0 - q) * libm::pow(2.0 - 2.0 * q, exponent - 1.0) * libm::pow(t, exponent)
}

/// The prox where `|v|` is above the [`threshold`]: the largest root of `x + tq x^(q−1) = |v|`.
#[inline]
pub(crate) fn shrink(v: f64, t: f64, q: f64) -> f64 {
    if q == 1.0 {
        return signed(v.abs() - t, v);
    }
    // With x = rv the equation is r + cq r^(q−1) = 1, and c is at most 1 whatever the scale.
    let c = t / power(v, 1.0 - q) / v.abs();
    v * if c < 1e-9 {
        1.0 - c * q
    } else if q == 0.5 {
        half_root(c)
    } else if q == 2.0 / 3.0 {
        two_thirds_root(c)
    } else {
        newton_root(c, q)
    }
}

/// A cubic in `√r`. A last fixed-point step halves the rounding error at least.
fn half_root(c: f64) -> f64 {
    let angle = libm::acos(0.75 * libm::sqrt(3.0) * c);
    let r = 2.0 / 3.0 * (1.0 + libm::cos(2.0 * (FRAC_PI_3 - angle / 3.0)));
    1.0 - 0.5 * c / libm::sqrt(r)
}

/// A quartic in `∛r`, with `cosh(acosh(z) / 3)` by Cardano's formula.
fn two_thirds_root(c: f64) -> f64 {
    let root = libm::sqrt(2.0 * c);
    let z = 27.0 / 32.0 / (c * root);
    let growth = libm::cbrt(z + libm::sqrt(z * z - 1.0));
    let square = 2.0 / 3.0 * root * (growth + 1.0 / growth);
    let a = libm::sqrt(square);
    let cube_root = 0.5 * (a + libm::sqrt(2.0 / a - square));
    1.0 - 2.0 / 3.0 * c / cube_root
}

/// The equation is convex, so Newton's method falls from 1 to the root until rounding stops it.
fn newton_root(c: f64, q: f64) -> f64 {
    let (mut r, mut pull) = (1.0, c * q);
    loop {
        let step = (r - 1.0 + pull) / (1.0 - (1.0 - q) * pull / r);
        let next = (r - step.max(0.0)).max((2.0 - 2.0 * q) / (2.0 - q));
        if next >= r * (1.0 - 1e-9) {
            return next;
        }
        r = next;
        pull = c * q * libm::pow(r, q - 1.0);
    }
}
