//! What a binding needs to fit tables of its own.

use crate::data::copy_names;
use crate::error::{Error, guard};
use crate::memory;
use crate::model::Model;
use crate::pointers::{array, change, text};
use core::ffi::{c_char, c_int};
use proxfit::{Indicator, TableCoding};

/// Records that the model was fitted to a table, so that the command can code another in the same way.
/// `label` names the column of labels, or is empty. Each of the `count` rising `features` is 1 where the
/// text column of that name has that level. The model must have feature names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_model_set_indicators(
    model: *mut Model,
    label: *const c_char,
    features: *const usize,
    columns: *const *const c_char,
    levels: *const *const c_char,
    count: usize,
    error: *mut *mut Error,
) -> c_int {
    let set = || unsafe {
        let (model, label) = (change("model", model)?, memory::text(text("label", label)?)?);
        let features = array("features", features, count)?;
        let (columns, levels) =
            (copy_names("columns", columns, count)?, copy_names("levels", levels, count)?);
        let parts = features.iter().zip(columns).zip(levels);
        let indicators = memory::collect(
            parts.map(|((&feature, column), level)| Ok(Indicator { feature, column, level })),
        )?;
        model.set_table_coding(TableCoding { label, indicators })
    };
    unsafe { guard(error, set) }
}
