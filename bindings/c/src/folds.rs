//! What a cross-validation kept about each example.

use crate::error::{Error, error, guard};
use crate::model::{Model, point_at};
use crate::pointers::{fill, read};
use core::ffi::c_int;
use proxfit::selection::CrossValidation;

/// Writes the summary's `fold_ids` values: the fold that held out each example. They can give the
/// labels away, so a model's file and bytes leave them out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_model_fold_ids(
    model: *const Model,
    fold_ids: *mut i32,
    capacity: usize,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            let ids =
                read("model", model)?.core.cross_validation().and_then(CrossValidation::fold_ids);
            let ids =
                ids.ok_or_else(|| error!(PROXFIT_ERROR_INPUT, "the model has no fold ids"))?;
            fill("fold_ids", fold_ids.cast(), capacity, ids)
        })
    }
}

/// Writes each example's scores from the fit that held it out: examples by columns. Only a cross-validation
/// with `keep_scores` has them, and a model's file and bytes leave them out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_model_held_out_scores(
    model: *const Model,
    index: usize,
    scores: *mut f64,
    capacity: usize,
    error: *mut *mut Error,
) -> c_int {
    let write = || unsafe {
        let kept = point_at(model, index)?
            .model()
            .cross_validation()
            .and_then(|cv| cv.held_out_scores(index));
        let kept =
            kept.ok_or_else(|| error!(PROXFIT_ERROR_INPUT, "the model has no held-out scores"))?;
        fill("scores", scores, capacity, kept)
    };
    unsafe { guard(error, write) }
}
