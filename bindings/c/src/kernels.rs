//! Penalties, norms and losses on the caller's buffers.

use crate::data::Data;
use crate::error::{Error, Result, error, guard};
use crate::memory;
use crate::options::Options;
use crate::pointers::{area, array, buffer, give, output, read};
use core::ffi::c_int;
use proxfit::{CompositePenalty, MixedNorm, Penalty};

/// Runs a kernel of the whole penalty.
unsafe fn with_composite<T>(
    options: *const Options,
    kernel: impl FnOnce(CompositePenalty<'_>) -> proxfit::Result<T>,
) -> Result<T> {
    let options = unsafe { read("options", options) }?.settings.penalty_options()?;
    Ok(kernel(CompositePenalty::new(&options)?)?)
}

pub(crate) unsafe fn penalty(options: *const Options) -> Result<Penalty> {
    unsafe { read("options", options) }?.settings.plain_penalty()
}

pub(crate) unsafe fn norm(options: *const Options) -> Result<MixedNorm> {
    let penalty = unsafe { penalty(options) }?;
    let none =
        || error!(PROXFIT_ERROR_UNSUPPORTED, "penalty {penalty} is not convex: it has no norm");
    penalty.norm().ok_or_else(none)
}

pub(crate) unsafe fn weights<'a>(w: *const f64, rows: usize, columns: usize) -> Result<&'a [f64]> {
    unsafe { array("w", w, area("w", rows, columns)?) }
}

/// Runs `update` on a copy of `w`, so that a failure part of the way leaves `w` as it was.
pub(crate) unsafe fn in_place<T>(
    w: *mut f64,
    rows: usize,
    columns: usize,
    update: impl FnOnce(&mut [f64]) -> Result<T>,
) -> Result<T> {
    let mut copy = memory::copied(unsafe { weights(w, rows, columns) }?)?;
    let result = update(&mut copy)?;
    unsafe { w.copy_from_nonoverlapping(copy.as_ptr(), copy.len()) };
    Ok(result)
}

/// # Kernels: penalties and norms
///
/// These act on a matrix w of rows (features) by columns, with the penalty of the options: PENALTY,
/// P, Q, BY and UNPOWERED. The first three also use ALPHA, GROUPS, GROUP_RATIO, LOWER and UPPER. The
/// norm and its dual use GROUPS, and the GROUP_RATIO of LASSO. Each refuses those of these options
/// that it does not use, and PENALTY_FACTORS and STANDARDIZE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_penalty_value(
    options: *const Options,
    w: *const f64,
    rows: usize,
    columns: usize,
    value: *mut f64,
    error: *mut *mut Error,
) -> c_int {
    let find = || unsafe {
        let w = weights(w, rows, columns)?;
        with_composite(options, |penalty| penalty.value(w, columns))
    };
    unsafe { guard(error, || give("value", value, find)) }
}

/// Replaces w by the minimiser of |x - w|^2 / 2 + strength penalty(x). Zeros are exact.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_penalty_prox(
    options: *const Options,
    w: *mut f64,
    rows: usize,
    columns: usize,
    strength: f64,
    error: *mut *mut Error,
) -> c_int {
    let update = |w: &mut [f64]| unsafe {
        with_composite(options, |penalty| penalty.prox(w, columns, strength))
    };
    unsafe { guard(error, || in_place(w, rows, columns, update)) }
}

/// The supremum over x of <w, x> - strength penalty(x), which may be infinite.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_penalty_conjugate(
    options: *const Options,
    w: *const f64,
    rows: usize,
    columns: usize,
    strength: f64,
    value: *mut f64,
    error: *mut *mut Error,
) -> c_int {
    let find = || unsafe {
        let w = weights(w, rows, columns)?;
        with_composite(options, |penalty| penalty.conjugate(w, columns, strength))
    };
    unsafe { guard(error, || give("value", value, find)) }
}

/// The norm that a convex penalty is a power of. The penalty MIXED gives any mixed norm.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_norm_value(
    options: *const Options,
    w: *const f64,
    rows: usize,
    columns: usize,
    value: *mut f64,
    error: *mut *mut Error,
) -> c_int {
    let find = || unsafe {
        let w = weights(w, rows, columns)?;
        with_composite(options, |penalty| penalty.norm(w, columns))
    };
    unsafe { guard(error, || give("value", value, find)) }
}

/// The dual of that norm.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_norm_dual(
    options: *const Options,
    w: *const f64,
    rows: usize,
    columns: usize,
    value: *mut f64,
    error: *mut *mut Error,
) -> c_int {
    let find = || unsafe {
        let w = weights(w, rows, columns)?;
        with_composite(options, |penalty| penalty.dual_norm(w, columns))
    };
    unsafe { guard(error, || give("value", value, find)) }
}

/// Replaces w by a matrix d of dual norm 1 with <d, w> = norm(w). Zero stays zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_norm_dual_maximiser(
    options: *const Options,
    w: *mut f64,
    rows: usize,
    columns: usize,
    error: *mut *mut Error,
) -> c_int {
    let update = |out: &mut [f64]| unsafe {
        Ok(norm(options)?.dual_maximiser(weights(w, rows, columns)?, columns, out)?)
    };
    unsafe { guard(error, || in_place(w, rows, columns, update)) }
}

/// Replaces w by the nearest matrix whose norm is at most the radius.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_norm_project(
    options: *const Options,
    w: *mut f64,
    rows: usize,
    columns: usize,
    radius: f64,
    error: *mut *mut Error,
) -> c_int {
    let update = |w: &mut [f64]| Ok(unsafe { norm(options) }?.project(w, columns, radius)?);
    unsafe { guard(error, || in_place(w, rows, columns, update)) }
}

/// # Kernels: losses
///
/// These use the loss of the options: LOSS, MARGIN and NU. This is the loss of one example, from its
/// score in each column. `gradient` is NULL, or gets `count` derivatives. For a set of labels, add
/// up the losses of each score alone, with the label 1 if it is in the set and otherwise 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_loss_value(
    options: *const Options,
    scores: *const f64,
    count: usize,
    label: usize,
    value: *mut f64,
    gradient: *mut f64,
    error: *mut *mut Error,
) -> c_int {
    let find = || unsafe {
        let (loss, scores) =
            (read("options", options)?.settings.loss()?, array("scores", scores, count)?);
        Ok(match gradient.is_null() {
            true => loss.value(scores, label)?,
            false => loss.gradient(scores, label, buffer("gradient", gradient, count, count)?)?,
        })
    };
    unsafe { guard(error, || give("value", value, find)) }
}

/// The weighted mean loss of the model (w, b) on the data, and its gradients, which have the shapes
/// of w (rows by columns) and b (columns). The data need not hold every class.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_loss_mean(
    options: *const Options,
    data: *const Data,
    w: *const f64,
    b: *const f64,
    rows: usize,
    columns: usize,
    value: *mut f64,
    w_gradient: *mut f64,
    b_gradient: *mut f64,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            let (loss, data) =
                (read("options", options)?.settings.loss()?, read("data", data)?.dataset()?);
            let (w, b) = (weights(w, rows, columns)?, array("b", b, columns)?);
            let value = output("value", value)?;
            let w_gradient = buffer("w_gradient", w_gradient, w.len(), w.len())?;
            let b_gradient = buffer("b_gradient", b_gradient, columns, columns)?;
            value.write(loss.mean_gradient(&data, w, b, w_gradient, b_gradient)?);
            Ok(())
        })
    }
}
