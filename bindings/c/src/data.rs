//! The caller's matrices, and labelled data that borrows them.

use crate::error::{Error, Result, ensure, error, guard};
use crate::memory;
use crate::pointers::{area, array, change, fill, flag, give_new, output, read, text};
use alloc::string::String;
use alloc::vec::Vec;
use core::ffi::{c_char, c_int, c_void};
use proxfit::{Classes, Dataset, Indices, LabelKind, svmlight};

#[repr(C)]
pub enum Layout {
    RowMajor = 0,
    ColumnMajor = 1,
    Csr = 2,
    Csc = 3,
    /// The same four, with values that are floats.
    RowMajorF32 = 4,
    ColumnMajorF32 = 5,
    CsrF32 = 6,
    CscF32 = 7,
}

/// A view of your examples (rows) by features (columns). Leave the fields that you do not use at 0:
///
///     proxfit_matrix x = {.rows = 4, .columns = 2, .values = values, .count = 8};
#[repr(C)]
pub struct Matrix {
    /// A proxfit_layout.
    pub layout: c_int,
    pub rows: usize,
    pub columns: usize,
    /// Doubles, or floats under an F32 layout.
    pub values: *const c_void,
    /// The length of `values`, and of a sparse matrix's indices.
    pub count: usize,
    /// Dense: the step from one row (ROW_MAJOR) or column to the next, if they are not packed.
    pub stride: usize,
    /// Sparse: row (CSR) or column i has the entries from starts[i] up to starts[i + 1]. Their
    /// indices may be in any order, and repeats add up. Give each array in one of the two widths.
    /// Other entries are not read, so `starts + i` and fewer rows give a block of a CSR matrix.
    pub starts32: *const i32,
    pub indices32: *const i32,
    pub starts64: *const i64,
    pub indices64: *const i64,
    /// In place of all the above: the examples of a data handle, which need no second check.
    pub data: *const Data,
}

unsafe fn indices<'a>(
    name: &str,
    narrow: *const i32,
    wide: *const i64,
    count: usize,
) -> Result<Indices<'a>> {
    let one = narrow.is_null() || wide.is_null();
    ensure!(one, PROXFIT_ERROR_INPUT, "{name} is given in both widths");
    Ok(unsafe {
        if wide.is_null() {
            array(name, narrow, count)?.into()
        } else {
            array(name, wide, count)?.into()
        }
    })
}

/// The checked matrix behind the argument `x`.
pub(crate) unsafe fn matrix<'a>(x: *const Matrix) -> Result<proxfit::Matrix<'a>> {
    let x = unsafe { read("x", x) }?;
    let Matrix { layout, rows, columns, stride, count, .. } = *x;
    if !x.data.is_null() {
        let alone = (rows, columns, count) == (0, 0, 0);
        ensure!(alone, PROXFIT_ERROR_INPUT, "x has both a data handle and a shape of its own");
        return Ok(unsafe { read("x->data", x.data) }?.x);
    }
    // The limits on the shape come first, since it gives the length of `starts`.
    area("x", rows, columns)?;
    proxfit::Matrix::row_major(rows, 0, &[])?;
    proxfit::Matrix::row_major(0, columns, &[])?;
    let is_single = (Layout::RowMajorF32 as c_int..=Layout::CscF32 as c_int).contains(&layout);
    let shape = if is_single { layout - Layout::RowMajorF32 as c_int } else { layout };
    let is = |known: Layout| shape == known as c_int;
    // Calls the core's constructor for the precision, with the values last.
    macro_rules! view {
        ($double:ident or $single:ident: $($argument:expr),+) => {
            match is_single {
                true => proxfit::Matrix::$single($($argument),+, unsafe { array("x->values", x.values.cast(), count) }?),
                false => proxfit::Matrix::$double($($argument),+, unsafe { array("x->values", x.values.cast(), count) }?),
            }
        };
    }

    if is(Layout::Csr) || is(Layout::Csc) {
        ensure!(stride == 0, PROXFIT_ERROR_INPUT, "x is sparse, so its stride must be 0");
        let lines = if is(Layout::Csr) { rows } else { columns };
        let starts =
            unsafe { indices("x->starts", x.starts32, x.starts64, lines.saturating_add(1)) }?;
        let indices = unsafe { indices("x->indices", x.indices32, x.indices64, count) }?;
        return Ok(match is(Layout::Csr) {
            true => view!(csr or csr_f32: rows, columns, starts, indices),
            false => view!(csc or csc_f32: rows, columns, starts, indices),
        }?);
    }
    let by_row = is(Layout::RowMajor);
    ensure!(
        by_row || is(Layout::ColumnMajor),
        PROXFIT_ERROR_OPTION,
        "x->layout is {layout}, which is no proxfit_layout"
    );
    let unused = [x.starts32, x.indices32, x.starts64.cast(), x.indices64.cast()];
    ensure!(
        unused.iter().all(|pointer| pointer.is_null()),
        PROXFIT_ERROR_INPUT,
        "x has starts or indices, but its layout is dense"
    );
    let line = if by_row { columns } else { rows };
    ensure!(
        stride == 0 || stride >= line,
        PROXFIT_ERROR_INPUT,
        "x->stride is {stride}; it must be 0, or at least {line}"
    );
    Ok(match (by_row, stride) {
        (true, 0) => view!(row_major or row_major_f32: rows, columns),
        (false, 0) => view!(column_major or column_major_f32: rows, columns),
        (true, _) => view!(strided or strided_f32: rows, columns, stride, 1),
        (false, _) => view!(strided or strided_f32: rows, columns, 1, stride),
    }?)
}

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

/// Labelled examples. It borrows the arrays of x, the labels, the weights and the offsets, which
/// must stay alive and unchanged for as long as it is used. It copies names.
pub struct Data {
    x: proxfit::Matrix<'static>,
    /// Text that was read for a model may have none.
    labels: Option<Labels<'static>>,
    classes: Classes,
    weights: Option<&'static [f64]>,
    offsets: Option<&'static [f64]>,
    feature_names: Option<Vec<String>>,
    has_class_names: bool,
    zero_based: bool,
    /// What `x` and `labels` point into, if they were read from text.
    _storage: Option<svmlight::Data>,
}

impl Data {
    fn new(x: proxfit::Matrix<'static>, labels: Option<Labels<'static>>, classes: Classes) -> Self {
        Self {
            x,
            labels,
            classes,
            weights: None,
            offsets: None,
            feature_names: None,
            has_class_names: false,
            zero_based: false,
            _storage: None,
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
        Ok(Self { has_class_names: true, zero_based, _storage: Some(storage), ..data })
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
        let classes = if self.has_class_names { &self.classes } else { known };
        let mut data = self.labelled_as(classes)?.with_zero_based_file(self.zero_based);
        if let Some(weights) = self.weights {
            data = data.with_weights(weights)?;
        }
        if let Some(offsets) = self.offsets {
            data = data.with_offsets(offsets)?;
        }
        if let Some(names) = &self.feature_names {
            data = data.with_feature_names(names)?;
        }
        Ok(data)
    }
}

unsafe fn copy_names(
    names: *const *const c_char,
    count: usize,
    expected: usize,
) -> Result<Vec<String>> {
    ensure!(
        count == expected,
        PROXFIT_ERROR_INPUT,
        "names has {count} values; expected {expected}"
    );
    let copy = |(at, &name)| memory::text(unsafe { text(format_args!("names[{at}]"), name) }?);
    memory::collect(unsafe { array("names", names, count) }?.iter().enumerate().map(copy))
}

/// The classes with these `count` names, of which there must be `expected`.
pub(crate) unsafe fn named_classes(
    names: *const *const c_char,
    count: usize,
    expected: usize,
    numeric: c_int,
) -> Result<Classes> {
    let kind = if flag("numeric", numeric)? { LabelKind::Number } else { LabelKind::Text };
    Ok(Classes::named(&unsafe { copy_names(names, count, expected) }?, kind)?)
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
            data.feature_names = Some(copy_names(names, count, data.x.columns())?);
            Ok(())
        })
    }
}
