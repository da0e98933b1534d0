//! The bounds behind the Lq solvers, and one of their steps.

use crate::data::Data;
use crate::error::{Error, guard};
use crate::pointers::{buffer, change, give, read};
use core::ffi::c_int;
use proxfit::lq;

/// # Kernels: the Lq penalty
///
/// The smooth stand-in (w^2 + gamma)^(q/2) for |w|^q.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_lq_smoothing(
    w: f64,
    gamma: f64,
    q: f64,
    value: *mut f64,
    error: *mut *mut Error,
) -> c_int {
    unsafe { guard(error, || give("value", value, || Ok(lq::smoothing(w, gamma, q)?))) }
}

/// (q/2) |eta|^(q-2) w^2 + (1 - q/2) |eta|^q >= |w|^q, for 0 < q <= 2. It touches at |w| = |eta|.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_lq_quadratic_bound(
    w: f64,
    eta: f64,
    q: f64,
    value: *mut f64,
    error: *mut *mut Error,
) -> c_int {
    unsafe { guard(error, || give("value", value, || Ok(lq::quadratic_bound(w, eta, q)?))) }
}

/// q |eta|^(q-1) |w| + (1 - q) |eta|^q >= |w|^q, for 0 < q <= 1. It touches at |w| = |eta|.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_lq_linear_bound(
    w: f64,
    eta: f64,
    q: f64,
    value: *mut f64,
    error: *mut *mut Error,
) -> c_int {
    unsafe { guard(error, || give("value", value, || Ok(lq::linear_bound(w, eta, q)?))) }
}

/// The quadratic bound on ln(1 + exp(-z)) that touches at |z| = |xi|.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_lq_jaakkola_jordan_bound(
    z: f64,
    xi: f64,
    value: *mut f64,
    error: *mut *mut Error,
) -> c_int {
    unsafe { guard(error, || give("value", value, || Ok(lq::jaakkola_jordan_bound(z, xi)?))) }
}

/// One step on mean logistic loss + lambda sum |w|^q, for two classes: moves w and the intercept
/// (NULL for none) to the minimum of the quadratic bounds, and sets eta to |w|. Both arrays have
/// `count` features. Start from eta = 1; from the second step on, the objective never rises.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_lq_update(
    data: *const Data,
    lambda: f64,
    q: f64,
    eta: *mut f64,
    w: *mut f64,
    count: usize,
    intercept: *mut f64,
    objective: *mut f64,
    error: *mut *mut Error,
) -> c_int {
    let step = || unsafe {
        let data = read("data", data)?.dataset()?;
        let (eta, w) = (buffer("eta", eta, count, count)?, buffer("w", w, count, count)?);
        let intercept =
            (!intercept.is_null()).then(|| change("intercept", intercept)).transpose()?;
        Ok(lq::variational_update(&data, lambda, q, eta, w, intercept)?)
    };
    unsafe { guard(error, || give("objective", objective, step)) }
}
