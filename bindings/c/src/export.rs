//! One fit alone, as a small model file, JSON or a C header.

use crate::enums::{FORMATS, PRECISIONS};
use crate::error::{Error, Result, error, guard};
use crate::files;
use crate::model::{Model, point_at};
use crate::pointers::{Growing, c_str, give, optional_buffer, read_sized};
use core::ffi::{c_char, c_int, c_void};

/// How to write one fit.
#[repr(C)]
pub struct Export {
    pub size: usize,
    /// A proxfit_format.
    pub format: c_int,
    /// For a C header: a proxfit_precision, and what every name starts with. NULL gives "model".
    pub precision: c_int,
    pub prefix: *const c_char,
}

impl Growing for Export {}

unsafe fn export<'a>(how: *const Export) -> Result<proxfit::export::Export<'a>> {
    let how = unsafe { read_sized("how", how) }?;
    let (mut export, precision) = (
        proxfit::export::Export::new(FORMATS.value(how.format)?),
        PRECISIONS.value(how.precision)?,
    );
    if precision != proxfit::export::Precision::default() {
        export = export.with_precision(precision);
    }
    if !how.prefix.is_null() {
        let prefix = unsafe { c_str("prefix", how.prefix) }?.to_str();
        export = export
            .with_prefix(prefix.map_err(|_| error!(PROXFIT_ERROR_OPTION, "prefix is not UTF-8"))?);
    }
    Ok(export)
}

/// Writes the bytes of one fit's export, with no NUL after them, and their number. With NULL and 0 it
/// writes only the number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_model_export(
    model: *const Model,
    index: usize,
    how: *const Export,
    bytes: *mut c_void,
    capacity: usize,
    count: *mut usize,
    error: *mut *mut Error,
) -> c_int {
    let write = || unsafe {
        let file = export(how)?.to_bytes(point_at(model, index)?)?;
        if let Some(out) = optional_buffer("bytes", bytes.cast(), capacity, file.len())? {
            out.copy_from_slice(&file);
        }
        Ok(file.len())
    };
    unsafe { guard(error, || give("count", count, write)) }
}

/// Writes them to a file, as proxfit_model_save does. It replaces only an empty file, or one that
/// proxfit wrote in the same format.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_model_export_file(
    model: *const Model,
    index: usize,
    how: *const Export,
    path: *const c_char,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || files::export(export(how)?, point_at(model, index)?, c_str("path", path)?))
    }
}
