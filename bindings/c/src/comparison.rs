//! The settings and the refits that a cross-validation compared.

use crate::enums::PENALTIES;
use crate::error::{Error, Result, error, guard};
use crate::model::Model;
use crate::pointers::{Growing, read, sized};
use core::ffi::c_int;
use proxfit::selection::CrossValidation;

/// One combination of PENALTY, Q, ALPHA and GROUP_RATIO, at its best lambda. A number that does not
/// apply is NaN.
#[repr(C)]
pub struct Setting {
    pub size: usize,
    /// A proxfit_penalty.
    pub penalty: c_int,
    pub q: f64,
    pub alpha: f64,
    pub group_ratio: f64,
    pub lambda: f64,
    /// The held-out measure, and its standard error.
    pub cv_mean: f64,
    pub cv_se: f64,
    pub nonzeros: usize,
    /// Flags: its cross-validation gave a warning; it was chosen, and the model holds its path.
    pub has_warnings: c_int,
    pub chosen: c_int,
}

impl Growing for Setting {}

/// Describes one of the summary's `settings`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_model_setting(
    model: *const Model,
    item: usize,
    setting: *mut Setting,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            let found = compared(model, CrossValidation::settings, item, "settings")?;
            sized("setting", setting)?.write(Setting {
                size: size_of::<Setting>(),
                penalty: PENALTIES.number(found.penalty.kind()),
                q: found.penalty.q().unwrap_or(f64::NAN),
                alpha: found.alpha,
                group_ratio: found.group_ratio.unwrap_or(f64::NAN),
                lambda: found.lambda,
                cv_mean: found.mean,
                cv_se: found.standard_error,
                nonzeros: found.nonzeros,
                has_warnings: found.has_warnings.into(),
                chosen: found.is_chosen.into(),
            });
            Ok(())
        })
    }
}

/// One strength of refit, at its best lambda.
#[repr(C)]
pub struct Refit {
    pub size: usize,
    /// NaN for the fits as they are.
    pub strength: f64,
    pub lambda: f64,
    /// The held-out measure, and its standard error.
    pub cv_mean: f64,
    pub cv_se: f64,
    pub nonzeros: usize,
}

impl Growing for Refit {}

/// Describes one of the summary's `refits`. The model holds that of its `relax_strength`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_model_refit(
    model: *const Model,
    item: usize,
    refit: *mut Refit,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            let found = compared(model, CrossValidation::refits, item, "refits")?;
            sized("refit", refit)?.write(Refit {
                size: size_of::<Refit>(),
                strength: found.strength.unwrap_or(f64::NAN),
                lambda: found.lambda,
                cv_mean: found.mean,
                cv_se: found.standard_error,
                nonzeros: found.nonzeros,
            });
            Ok(())
        })
    }
}

/// An item of one of the lists in a model's results.
unsafe fn compared<T: Copy>(
    model: *const Model,
    list: fn(&CrossValidation) -> &[T],
    item: usize,
    noun: &str,
) -> Result<T> {
    let all = unsafe { read("model", model) }?.core.cross_validation().map_or(&[][..], list);
    let missing =
        || error!(PROXFIT_ERROR_INPUT, "item is {item}, but the model has {} {noun}", all.len());
    all.get(item).copied().ok_or_else(missing)
}
