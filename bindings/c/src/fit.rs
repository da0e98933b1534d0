//! From data to a model.

use crate::data::Data;
use crate::error::{Error, guard};
use crate::model::Model;
use crate::options::Options;
use crate::pointers::{give_new, read};
use core::ffi::c_int;

/// # Fitting
///
/// Fits a path of lambdas, or those of the option LAMBDA. If the callback stops it, the model holds
/// the finished lambdas and the interrupted one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_fit(
    data: *const Data,
    options: *const Options,
    model: *mut *mut Model,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            let (data, options) = (read("data", data)?.dataset()?, read("options", options)?);
            give_new("model", model, || {
                let chosen = options.settings.options()?;
                Model::new(proxfit::fit_with_progress(&data, &chosen, &mut options.reporter())?)
            })
        })
    }
}
