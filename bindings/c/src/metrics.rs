//! How well a fit predicts, and how sparse it is.

use crate::data::Data;
use crate::error::{Error, Result, ensure, guard};
use crate::model::{Model, point_at};
use crate::pointers::{Growing, buffer, fill, give, optional_buffer, read, sized};
use core::ffi::c_int;
use core::mem::offset_of;
use proxfit::{Dataset, PathPoint};

/// A fit's performance, as scikit-learn defines it. A number that does not apply is NaN.
#[repr(C)]
pub struct Metrics {
    pub size: usize,
    /// The model's classes, then any named in the data that the model lacks.
    pub classes: usize,
    pub accuracy: f64,
    pub macro_precision: f64,
    pub macro_recall: f64,
    pub macro_f1: f64,
    pub log_loss: f64,
    pub auc: f64,
    /// The figures of all the classes counted as one, and the share of wrong decisions. A multi-label
    /// model makes a decision for each example and label, and its accuracy is that of whole sets.
    pub micro_precision: f64,
    pub micro_recall: f64,
    pub micro_f1: f64,
    pub hamming_loss: f64,
    /// As in glmnet: twice the log loss, with probabilities of at least 1e-5; and their squared and absolute
    /// errors, added up over the classes.
    pub deviance: f64,
    pub mse: f64,
    pub mae: f64,
}

impl Growing for Metrics {
    const FIRST_SIZE: usize = offset_of!(Self, micro_precision);
}

/// How a fit's non-zero weights are spread.
#[repr(C)]
pub struct Sparsity {
    pub size: usize,
    pub features_used: usize,
    pub zero_fraction: f64,
    /// The deviation over features of the share of classes that use each, and the converse.
    pub std_class: f64,
    pub std_feature: f64,
}

impl Growing for Sparsity {}

/// A fit, and labelled examples to judge it on.
pub(crate) unsafe fn trial<'a>(
    model: *const Model,
    index: usize,
    data: *const Data,
) -> Result<(PathPoint<'a>, Dataset<'a>)> {
    let (fit, data) = unsafe { (point_at(model, index)?, read("data", data)?) };
    Ok((fit, data.dataset_among(fit.model().classes())?))
}

unsafe fn assess(
    model: *const Model,
    index: usize,
    data: *const Data,
) -> Result<proxfit::metrics::Metrics> {
    let (fit, data) = unsafe { trial(model, index, data) }?;
    Ok(fit.assess(&data)?)
}

/// # Metrics
///
/// Judges a fit on labelled examples, with their weights and offsets.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_assess(
    model: *const Model,
    index: usize,
    data: *const Data,
    metrics: *mut Metrics,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            let (out, found) = (sized("metrics", metrics)?, assess(model, index, data)?);
            out.write(Metrics {
                size: size_of::<Metrics>(),
                classes: found.class_names().len(),
                accuracy: found.accuracy(),
                macro_precision: found.macro_precision(),
                macro_recall: found.macro_recall(),
                macro_f1: found.macro_f1(),
                log_loss: found.log_loss().unwrap_or(f64::NAN),
                auc: found.auc().unwrap_or(f64::NAN),
                micro_precision: found.micro().precision(),
                micro_recall: found.micro().recall(),
                micro_f1: found.micro().f1(),
                hamming_loss: found.hamming_loss(),
                deviance: found.deviance().unwrap_or(f64::NAN),
                mse: found.squared_error().unwrap_or(f64::NAN),
                mae: found.absolute_error().unwrap_or(f64::NAN),
            });
            Ok(())
        })
    }
}

/// Writes four values for each of the metrics' classes: its examples, precision, recall and F1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_assess_classes(
    model: *const Model,
    index: usize,
    data: *const Data,
    table: *mut f64,
    capacity: usize,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            let found = assess(model, index, data)?;
            let table = buffer("table", table, capacity, 4 * found.per_class().len())?;
            for (row, class) in table.chunks_mut(4).zip(found.per_class()) {
                row.copy_from_slice(&[
                    class.support(),
                    class.precision(),
                    class.recall(),
                    class.f1(),
                ]);
            }
            Ok(())
        })
    }
}

/// Writes the confusion matrix: true classes by predicted classes. A multi-label model has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_assess_confusion(
    model: *const Model,
    index: usize,
    data: *const Data,
    table: *mut f64,
    capacity: usize,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            let is_multi_label = read("model", model)?.core.classes().is_multi_label();
            ensure!(
                !is_multi_label,
                PROXFIT_ERROR_UNSUPPORTED,
                "a multi-label model has no confusion matrix"
            );
            let found = assess(model, index, data)?;
            let classes = found.class_names().len();
            let table = buffer("table", table, capacity, classes * classes)?;
            table.fill(0.0);
            found
                .confusion()
                .for_each(|(row, column, count)| table[row * classes + column] = count);
            Ok(())
        })
    }
}

/// For two classes, writes `points` pairs: the rates of false and of true positives, for a threshold at each
/// distinct score from the highest down. A capacity of twice the examples is enough.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_assess_roc(
    model: *const Model,
    index: usize,
    data: *const Data,
    rates: *mut f64,
    capacity: usize,
    points: *mut usize,
    error: *mut *mut Error,
) -> c_int {
    let write = || unsafe {
        let (fit, data) = trial(model, index, data)?;
        let curve = fit.roc_curve(&data)?;
        fill("rates", rates, capacity, curve.as_flattened()).map(|()| curve.len())
    };
    unsafe { guard(error, || give("points", points, write)) }
}

/// `kept` gets the number of features that each column keeps, unless it is NULL with capacity 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_model_sparsity(
    model: *const Model,
    index: usize,
    sparsity: *mut Sparsity,
    kept: *mut usize,
    capacity: usize,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            let (out, found) = (sized("sparsity", sparsity)?, point_at(model, index)?.sparsity()?);
            if let Some(kept) =
                optional_buffer("kept", kept, capacity, found.features_kept().len())?
            {
                kept.copy_from_slice(found.features_kept());
            }
            out.write(Sparsity {
                size: size_of::<Sparsity>(),
                features_used: found.features_used(),
                zero_fraction: found.zero_fraction(),
                std_class: found.std_class(),
                std_feature: found.std_feature(),
            });
            Ok(())
        })
    }
}
