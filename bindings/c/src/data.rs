//! Labelled data, which borrows the caller's arrays.

use crate::error::{Error, Result, ensure, error, guard};
use crate::matrix::{Matrix, matrix};
use crate::memory;
use crate::pointers::{array, change, fill, flag, give_new, output, read, text};
use alloc::string::String;
use alloc::vec::Vec;
use core::ffi::{c_char, c_int};
use proxfit::{Classes, Dataset, LabelKind, svmlight};

/// The caller's classes or folds, which the core takes unsigned.
pub(crate) unsafe fn positions<'a>(
    name: &str,
    start: *const i32,
    count: usize,
) -> Result<&'a [u32]> {
    let signed = unsafe { array(name, start, count) }?;
    match signed.iter().position(|&value| value < 0) {
        Some(at) => Err(error!(
            PROXFIT_ERROR_INPUT,
            "{name}[{at}] is {}; it must be at least 0", signed[at]
        )),
        None => unsafe { array(name, start.cast(), count) },
    }
}

/// The labels of all the examples and, for sets of labels, where each example's begin.
type Labels<'a> = (&'a [u32], Option<&'a [usize]>);

/// Labelled examples. It borrows the arrays of x, the labels and their starts, the weights, the
/// offsets and the observations, which must stay alive and unchanged for as long as it is used. It copies names.
pub struct Data {
    pub(crate) x: proxfit::Matrix<'static>,
    /// Text that was read for a model may have none.
    pub(crate) labels: Option<Labels<'static>>,
    pub(crate) classes: Classes,
    weights: Option<&'static [f64]>,
    offsets: Option<&'static [f64]>,
    observations: Option<&'static [u32]>,
    feature_names: Option<Vec<String>>,
    has_class_names: bool,
    zero_based: bool,
    /// What `x` and `labels` point into, if they were read from text.
    pub(crate) storage: Option<svmlight::Data>,
}

impl Data {
    fn new(x: proxfit::Matrix<'static>, labels: Option<Labels<'static>>, classes: Classes) -> Self {
        Self {
            x,
            labels,
            classes,
            weights: None,
            offsets: None,
            observations: None,
            feature_names: None,
            has_class_names: false,
            zero_based: false,
            storage: None,
        }
    }

    /// Examples without labels take the `known` classes.
    pub(crate) fn owning(storage: svmlight::Data, known: Option<&Classes>) -> Result<Self> {
        let (x, labels, classes) = match known {
            Some(known) if !storage.has_labels() => (storage.matrix()?, None, known),
            _ => storage.dataset().map(|read| {
                (read.x(), Some((read.labels(), read.label_starts())), read.classes())
            })?,
        };
        let classes = classes.try_clone()?;
        // SAFETY: these point into vectors, whose items stay in place when `storage` moves.
        let (x, labels) = unsafe {
            core::mem::transmute::<
                (proxfit::Matrix<'_>, Option<Labels<'_>>),
                (proxfit::Matrix<'static>, Option<Labels<'static>>),
            >((x, labels))
        };
        let (data, zero_based) = (Self::new(x, labels, classes), storage.is_zero_based());
        Ok(Self { has_class_names: true, zero_based, storage: Some(storage), ..data })
    }

    fn labelled_as<'a>(&'a self, classes: &'a Classes) -> Result<Dataset<'a>> {
        match self.labels {
            Some((labels, Some(starts))) => {
                Ok(Dataset::multi_label(self.x, starts, labels, classes)?)
            }
            Some((labels, None)) => Ok(Dataset::new(self.x, labels, classes)?),
            None => Err(error!(PROXFIT_ERROR_INPUT, "the examples have no labels")),
        }
    }

    fn labelled(&self) -> Result<Dataset<'_>> {
        self.labelled_as(&self.classes)
    }

    pub(crate) fn dataset(&self) -> Result<Dataset<'_>> {
        self.dataset_among(&self.classes)
    }

    /// The data to judge a model of the `known` classes on. Without names, a label is one of those.
    pub(crate) fn dataset_among<'a>(&'a self, known: &'a Classes) -> Result<Dataset<'a>> {
        // Sets of labels keep their classes for a model of one class, so that the core names that clash.
        let clashes = self.classes.is_multi_label() && !known.is_multi_label();
        let classes = if self.has_class_names || clashes { &self.classes } else { known };
        let mut data = self.labelled_as(classes)?.with_zero_based_file(self.zero_based);
        if let Some(weights) = self.weights {
            data = data.with_weights(weights)?;
        }
        if let Some(offsets) = self.offsets {
            data = data.with_offsets(offsets)?;
        }
        if let Some(observations) = self.observations {
            data = data.with_observations(observations)?;
        }
        if let Some(names) = &self.feature_names {
            data = data.with_feature_names(names)?;
        }
        Ok(data)
    }
}

pub(crate) unsafe fn copy_names(
    list: &str,
    names: *const *const c_char,
    count: usize,
) -> Result<Vec<String>> {
    let copy = |(at, &name)| memory::text(unsafe { text(format_args!("{list}[{at}]"), name) }?);
    memory::collect(unsafe { array(list, names, count) }?.iter().enumerate().map(copy))
}

/// The argument `names`, which must have the `expected` length.
unsafe fn counted_names(
    names: *const *const c_char,
    count: usize,
    expected: usize,
) -> Result<Vec<String>> {
    ensure!(
        count == expected,
        PROXFIT_ERROR_INPUT,
        "names has {count} values; expected {expected}"
    );
    unsafe { copy_names("names", names, count) }
}

/// The classes with these `count` names, of which there must be `expected`.
pub(crate) unsafe fn named_classes(
    names: *const *const c_char,
    count: usize,
    expected: usize,
    numeric: c_int,
) -> Result<Classes> {
    let kind = if flag("numeric", numeric)? { LabelKind::Number } else { LabelKind::Text };
    Ok(Classes::named(&unsafe { counted_names(names, count, expected) }?, kind)?)
}

/// # Data
///
/// Row i of x belongs to class labels[i], from 0 to classes - 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_data_new(
    x: *const Matrix,
    labels: *const i32,
    count: usize,
    classes: usize,
    data: *mut *mut Data,
    error: *mut *mut Error,
) -> c_int {
    let make = || {
        let x = unsafe { matrix(x) }?;
        let rows = x.rows();
        ensure!(count == rows, PROXFIT_ERROR_INPUT, "labels has {count} values; expected {rows}");
        let labels = unsafe { positions("labels", labels, count) }?;
        let classes = Classes::numbered(classes)?;
        let data = Data::new(x, Some((labels, None)), classes);
        data.labelled()?;
        Ok(data)
    };
    unsafe { guard(error, || give_new("data", data, make)) }
}

/// Row i of x has the labels from labels[starts[i]] up to labels[starts[i + 1]], which may be none.
/// `starts` has one value more than x has rows. It begins with 0, and ends with `count`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_data_new_multi_label(
    x: *const Matrix,
    starts: *const usize,
    labels: *const i32,
    count: usize,
    classes: usize,
    data: *mut *mut Data,
    error: *mut *mut Error,
) -> c_int {
    let make = || unsafe {
        let x = matrix(x)?;
        let (starts, labels) =
            (array("starts", starts, x.rows() + 1)?, positions("labels", labels, count)?);
        ensure!(classes > 0, PROXFIT_ERROR_INPUT, "classes is 0; it must be at least 1");
        let classes = Classes::numbered(classes)?.with_multi_label(true);
        let data = Data::new(x, Some((labels, Some(starts))), classes);
        data.labelled()?;
        Ok(data)
    };
    unsafe { guard(error, || give_new("data", data, make)) }
}

/// Writes the class of each of `count` labels that are text, as if they were read from a file.
/// Labels that would make a false class or merge two, such as a stray word among numbers, are refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_classify_labels(
    names: *const *const c_char,
    count: usize,
    labels: *mut i32,
    capacity: usize,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            let read = |(at, &name)| text(format_args!("names[{at}]"), name);
            let texts =
                memory::collect(array("names", names, count)?.iter().enumerate().map(read))?;
            fill("labels", labels.cast(), capacity, &Classes::from_labels(&texts)?.1)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_data_free(data: *mut Data) {
    unsafe { memory::free(data) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_data_shape(
    data: *const Data,
    examples: *mut usize,
    features: *mut usize,
    classes: *mut usize,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            let data = read("data", data)?;
            let (examples, features) =
                (output("examples", examples)?, output("features", features)?);
            output("classes", classes)?.write(data.classes.len());
            examples.write(data.x.rows());
            features.write(data.x.columns());
            Ok(())
        })
    }
}

/// A weight >= 0 for each example. Only their ratios matter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_data_set_weights(
    data: *mut Data,
    weights: *const f64,
    count: usize,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            let (data, weights) = (change("data", data)?, array("weights", weights, count)?);
            data.labelled()?.with_weights(weights)?;
            data.weights = Some(weights);
            Ok(())
        })
    }
}

/// Fixed terms added to the scores. A model fitted with offsets needs them to predict.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_data_set_offsets(
    data: *mut Data,
    offsets: *const f64,
    count: usize,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            let (data, offsets) = (change("data", data)?, array("offsets", offsets, count)?);
            data.labelled()?.with_offsets(offsets)?;
            data.offsets = Some(offsets);
            Ok(())
        })
    }
}

/// For a response of counts or proportions. An observation has a row for each of its classes, with the
/// count as the weight. Rows that follow one another with the same number >= 0 here are one observation.
/// Stratified folds keep it together, and probabilities are judged against its proportions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_data_set_observations(
    data: *mut Data,
    observations: *const i32,
    count: usize,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            let (data, observations) =
                (change("data", data)?, positions("observations", observations, count)?);
            data.labelled()?.with_observations(observations)?;
            data.observations = Some(observations);
            Ok(())
        })
    }
}

/// A distinct name for each class, in place of "0", "1"... Data with names is matched to a
/// model's classes by name (by value, with the flag `numeric`), and other data by number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_data_set_class_names(
    data: *mut Data,
    names: *const *const c_char,
    count: usize,
    numeric: c_int,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            let data = change("data", data)?;
            let named = named_classes(names, count, data.classes.len(), numeric)?;
            data.classes = named.with_multi_label(data.classes.is_multi_label());
            data.has_class_names = true;
            Ok(())
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_data_set_feature_names(
    data: *mut Data,
    names: *const *const c_char,
    count: usize,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            let data = change("data", data)?;
            data.feature_names = Some(counted_names(names, count, data.x.columns())?);
            Ok(())
        })
    }
}
