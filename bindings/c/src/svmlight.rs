//! Labelled data from svmlight text.

use crate::data::Data;
use crate::error::{Error, Result, guard};
use crate::files;
use crate::model::Model;
use crate::pointers::{array, c_str, flag, give_new, read};
use core::ffi::{c_char, c_int};
use proxfit::svmlight::{self, Reader};

unsafe fn load(
    zero_based: c_int,
    model: *const Model,
    source: impl FnOnce(Reader) -> Result<svmlight::Data>,
) -> Result<Data> {
    let zero_based = flag("zero_based", zero_based)?;
    let mut data = source(Reader::new().with_zero_based(zero_based))?;
    if !model.is_null() {
        data = data.with_classes(unsafe { read("model", model) }?.core.classes())?;
    }
    Data::owning(data, zero_based)
}

/// Reads an svmlight file, whose indices start at 1 unless the flag says 0. `model` may be NULL; if
/// it is not, the classes are numbered as in that model, and any that it lacks follow.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_data_read(
    path: *const c_char,
    zero_based: c_int,
    model: *const Model,
    data: *mut *mut Data,
    error: *mut *mut Error,
) -> c_int {
    let source = |reader| files::read(reader, unsafe { c_str("path", path) }?);
    unsafe { guard(error, || give_new("data", data, || load(zero_based, model, source))) }
}

/// The same from `count` bytes in memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_data_parse(
    text: *const c_char,
    count: usize,
    zero_based: c_int,
    model: *const Model,
    data: *mut *mut Data,
    error: *mut *mut Error,
) -> c_int {
    let source = |reader: Reader| Ok(reader.parse(unsafe { array("text", text.cast(), count) }?)?);
    unsafe { guard(error, || give_new("data", data, || load(zero_based, model, source))) }
}
