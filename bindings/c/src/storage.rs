//! Models as bytes and as files.

use crate::error::{Error, guard};
use crate::files;
use crate::model::Model;
use crate::pointers::{array, c_str, give, give_new, optional_buffer, read};
use core::ffi::{c_char, c_int, c_void};

/// Writes a file that R, the command and every later release can read. It replaces a model file or an
/// empty file atomically, and refuses to replace any other.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_model_save(
    model: *const Model,
    path: *const c_char,
    error: *mut *mut Error,
) -> c_int {
    unsafe { guard(error, || files::save(&read("model", model)?.core, c_str("path", path)?)) }
}

/// Finds out before a long fit whether proxfit_model_save would refuse the path.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_model_check_save_path(
    path: *const c_char,
    error: *mut *mut Error,
) -> c_int {
    unsafe { guard(error, || files::check_save_path(c_str("path", path)?)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_model_load(
    path: *const c_char,
    model: *mut *mut Model,
    error: *mut *mut Error,
) -> c_int {
    let load = || Model::new(files::load(unsafe { c_str("path", path) }?)?);
    unsafe { guard(error, || give_new("model", model, load)) }
}

/// Writes the bytes of that file, and their number. With NULL and 0 it writes only the number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_model_to_bytes(
    model: *const Model,
    bytes: *mut c_void,
    capacity: usize,
    count: *mut usize,
    error: *mut *mut Error,
) -> c_int {
    let write = || unsafe {
        let file = read("model", model)?.core.to_bytes()?;
        if let Some(out) = optional_buffer("bytes", bytes.cast(), capacity, file.len())? {
            out.copy_from_slice(&file);
        }
        Ok(file.len())
    };
    unsafe { guard(error, || give("count", count, write)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_model_from_bytes(
    bytes: *const c_void,
    count: usize,
    model: *mut *mut Model,
    error: *mut *mut Error,
) -> c_int {
    let load =
        || Model::new(proxfit::Model::from_bytes(unsafe { array("bytes", bytes.cast(), count) }?)?);
    unsafe { guard(error, || give_new("model", model, load)) }
}
