//! Labelled data from svmlight text.

use crate::data::{Data, named_classes};
use crate::error::{Error, Result, ensure, error, guard};
use crate::files;
use crate::model::Model;
use crate::pointers::{Growing, array, c_str, flag, give_new, output, read, read_sized, sized};
use core::ffi::{c_char, c_int};
use core::mem::offset_of;
use proxfit::LabelKind;
use proxfit::svmlight::{self, MatchingReader, Reader};

/// What the shards of one data set have in common.
#[repr(C)]
pub struct Schema {
    pub size: usize,
    /// The classes in order, as for proxfit_data_set_class_names. Any other label is an error.
    pub names: *const *const c_char,
    pub classes: usize,
    /// The columns of x. An index beyond them is an error.
    pub features: usize,
    /// Flags: labels are compared by value; indices start at 0.
    pub numeric: c_int,
    pub zero_based: c_int,
    /// Flag: a line has a set of labels.
    pub multi_label: c_int,
}

impl Growing for Schema {
    const FIRST_SIZE: usize = offset_of!(Self, multi_label);
}

/// What was read from svmlight text. The arrays last as long as the data.
#[repr(C)]
pub struct Contents {
    pub size: usize,
    /// x as compressed sparse rows, with `count` values. `starts` has one more than there are examples.
    pub starts: *const usize,
    pub indices: *const u32,
    pub values: *const f64,
    pub count: usize,
    /// The class of each example, or NULL if there are no labels.
    pub labels: *const u32,
    /// For sets of labels, where each example's begin, and then their end. Otherwise it is NULL.
    pub label_starts: *const usize,
    /// Flag: the labels are numbers.
    pub numeric: c_int,
}

impl Growing for Contents {}

enum Source {
    File(*const c_char),
    Text(*const c_char, usize),
}

impl Source {
    unsafe fn read(self, reader: MatchingReader<'_>) -> Result<svmlight::Data> {
        match self {
            Self::File(path) => files::read(reader, unsafe { c_str("path", path) }?),
            Self::Text(text, count) => {
                Ok(reader.parse(unsafe { array("text", text.cast(), count) }?)?)
            }
        }
    }

    unsafe fn load(self, zero_based: c_int, model: *const Model) -> Result<Data> {
        let reader = Reader::new().with_zero_based(flag("zero_based", zero_based)?);
        if model.is_null() {
            return Data::owning(unsafe { self.read(reader.into()) }?, None);
        }
        let model = &unsafe { read("model", model) }?.core;
        Data::owning(unsafe { self.read(reader.with_model(model)) }?, Some(model.classes()))
    }

    unsafe fn load_multi_label(self, zero_based: c_int) -> Result<Data> {
        let reader = Reader::new().with_zero_based(flag("zero_based", zero_based)?);
        Data::owning(unsafe { self.read(reader.with_multi_label(true).into()) }?, None)
    }

    unsafe fn load_shard(self, schema: *const Schema) -> Result<Data> {
        let Schema { names, classes, features, numeric, zero_based, multi_label, .. } =
            unsafe { read_sized("schema", schema) }?;
        ensure!(classes > 0, PROXFIT_ERROR_INPUT, "schema->classes is 0; it must be at least 1");
        let classes = unsafe { named_classes(names, classes, classes, numeric) }?;
        let classes = classes.with_multi_label(flag("multi_label", multi_label)?);
        let reader = Reader::new().with_zero_based(flag("zero_based", zero_based)?);
        let reader = reader.with_columns(features).with_classes(&classes);
        Data::owning(unsafe { self.read(reader) }?, None)
    }
}

/// Reads an svmlight file. Its indices start at 0 if the flag, the model or scikit-learn's header
/// says so, and otherwise at 1. `model` may be NULL. If it is not, the classes are numbered as in
/// that model, with any that it lacks after them; and the file may have no labels, to predict from.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_data_read(
    path: *const c_char,
    zero_based: c_int,
    model: *const Model,
    data: *mut *mut Data,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || give_new("data", data, || Source::File(path).load(zero_based, model)))
    }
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
    let source = Source::Text(text, count);
    unsafe { guard(error, || give_new("data", data, || source.load(zero_based, model))) }
}

/// Reads an svmlight file whose lines start with sets of labels, as in "3,7 1:2". proxfit_data_read
/// does the same when its model is multi-label.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_data_read_multi_label(
    path: *const c_char,
    zero_based: c_int,
    data: *mut *mut Data,
    error: *mut *mut Error,
) -> c_int {
    let source = Source::File(path);
    unsafe { guard(error, || give_new("data", data, || source.load_multi_label(zero_based))) }
}

/// The same from `count` bytes in memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_data_parse_multi_label(
    text: *const c_char,
    count: usize,
    zero_based: c_int,
    data: *mut *mut Data,
    error: *mut *mut Error,
) -> c_int {
    let source = Source::Text(text, count);
    unsafe { guard(error, || give_new("data", data, || source.load_multi_label(zero_based))) }
}

/// Reads one of several files that make up a data set. They all get the schema's classes and width,
/// whichever labels and features each happens to hold.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_data_read_shard(
    path: *const c_char,
    schema: *const Schema,
    data: *mut *mut Data,
    error: *mut *mut Error,
) -> c_int {
    unsafe { guard(error, || give_new("data", data, || Source::File(path).load_shard(schema))) }
}

/// The same from `count` bytes in memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_data_parse_shard(
    text: *const c_char,
    count: usize,
    schema: *const Schema,
    data: *mut *mut Data,
    error: *mut *mut Error,
) -> c_int {
    let source = Source::Text(text, count);
    unsafe { guard(error, || give_new("data", data, || source.load_shard(schema))) }
}

/// Lends the arrays of data that was read from svmlight text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_data_contents(
    data: *const Data,
    contents: *mut Contents,
    error: *mut *mut Error,
) -> c_int {
    let lend = || unsafe {
        let (data, out) = (read("data", data)?, sized("contents", contents)?);
        let storage = data.storage.as_ref();
        let storage = storage
            .ok_or_else(|| error!(PROXFIT_ERROR_INPUT, "the data was not read from text"))?;
        let ((starts, indices, values), (labels, label_starts)) =
            (storage.arrays(), data.labels.unzip());
        out.write(Contents {
            size: size_of::<Contents>(),
            starts: starts.as_ptr(),
            indices: indices.as_ptr(),
            values: values.as_ptr(),
            count: values.len(),
            labels: labels.map_or(core::ptr::null(), <[u32]>::as_ptr),
            label_starts: label_starts.flatten().map_or(core::ptr::null(), <[usize]>::as_ptr),
            numeric: (data.classes.kind() == LabelKind::Number).into(),
        });
        Ok(())
    };
    unsafe { guard(error, lend) }
}

/// Lends the name of a class: `length` bytes, with no NUL after them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_data_class_name(
    data: *const Data,
    item: usize,
    name: *mut *const c_char,
    length: *mut usize,
    error: *mut *mut Error,
) -> c_int {
    let lend = || unsafe {
        let names = read("data", data)?.classes.names();
        let found = names.get(item).ok_or_else(|| {
            error!(PROXFIT_ERROR_INPUT, "item is {item}, but the data has {} classes", names.len())
        })?;
        let (name, length) = (output("name", name)?, output("length", length)?);
        name.write(found.as_ptr().cast());
        length.write(found.len());
        Ok(())
    };
    unsafe { guard(error, lend) }
}
