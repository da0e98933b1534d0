//! A fitted model: its description and its coefficients.

use crate::enums::{CHOICES, MEASURES, STATUSES, table};
use crate::error::{Error, Result, ensure, error, guard};
use crate::memory;
use crate::options::Options;
use crate::pointers::{Growing, array, buffer, change, fill, give, give_new, output, read, sized};
use alloc::string::String;
use alloc::vec::Vec;
use core::ffi::{c_char, c_int};
use core::mem::offset_of;
use proxfit::selection::CrossValidation;
use proxfit::{Indicator, LabelKind, PathPoint, TableCoding};

/// Classifiers for a falling sequence of lambdas. They never change, and it borrows nothing. An
/// `index` is a position on this path.
pub struct Model {
    pub(crate) core: proxfit::Model,
    /// The lists of [`Text`], with a NUL after each item.
    texts: [Vec<String>; TEXTS.1.len()],
}

/// The lists of text that a model holds.
#[repr(C)]
#[derive(Clone, Copy, PartialEq)]
pub enum Text {
    Class = 0,
    Feature = 1,
    /// Reasons to doubt a cross-validation, and the kind of each, such as "small-class".
    Warning = 2,
    WarningKind = 3,
    /// The class that each column of W scores. If two classes share a column, that is the second.
    Column = 4,
    /// For a model that was fitted to a table, each indicator of a level of a text column: the name of its
    /// feature, that of the column, and the level.
    IndicatorFeature = 5,
    IndicatorColumn = 6,
    IndicatorLevel = 7,
}

table! { TEXTS, "list", Text => Text;
    Class c"class names" Class,
    Feature c"feature names" Feature,
    Warning c"warnings" Warning,
    WarningKind c"warnings" WarningKind,
    Column c"columns" Column,
    IndicatorFeature c"indicators" IndicatorFeature,
    IndicatorColumn c"indicators" IndicatorColumn,
    IndicatorLevel c"indicators" IndicatorLevel,
}

/// A model as a whole.
#[repr(C)]
pub struct Summary {
    pub size: usize,
    pub classes: usize,
    /// The shape of W.
    pub features: usize,
    pub columns: usize,
    /// The length of the path, at least 1.
    pub lambdas: usize,
    /// The index to use: cross-validation's `choice`, or else the last. The last of a default path
    /// overfits, so prefer proxfit_model_default_index, which refuses it.
    pub best: usize,
    /// The lambda from which all penalised weights are 0, or NaN if there is none.
    pub lambda_max: f64,
    /// The training loss with no penalised weights.
    pub null_loss: f64,
    /// Flags. `zero_based`: the training file numbered its features from 0.
    pub has_offsets: c_int,
    pub has_feature_names: c_int,
    pub numeric_classes: c_int,
    pub zero_based: c_int,
    /// Cross-validation: its folds (1 for a validation set; 0 if there was none, or it was stopped),
    /// the number of fold ids, and the largest lambda within a standard error of the best, by index.
    pub folds: usize,
    pub fold_ids: usize,
    pub one_se: usize,
    pub warnings: usize,
    /// A proxfit_measure.
    pub measure: c_int,
    /// The index of the best mean, whatever the `choice`. Without cross-validation it is the last.
    pub best_mean: usize,
    /// A proxfit_choice.
    pub choice: c_int,
    /// Flag: the path ended early, because its next fit would have passed the memory limit.
    pub ended_at_memory_limit: c_int,
    /// The features that stand for levels of a table's text columns.
    pub indicators: usize,
    /// The settings that cross-validation compared, or 0 if there was only one.
    pub settings: usize,
    /// Flag: an example may have any number of the classes as labels, each with its own column.
    pub multi_label: c_int,
    /// Flag: the path ended because its next fit was over MAX_NONZEROS, MAX_FEATURES or MAX_PATH_FEATURES.
    pub ended_at_budget: c_int,
    /// If the fits are refits, the strength of their ridge penalty. Otherwise it is NaN.
    pub relax_strength: f64,
    /// The strengths of refit that cross-validation compared, counting no refit as one; or 0.
    pub refits: usize,
}

impl Growing for Summary {
    const FIRST_SIZE: usize = offset_of!(Self, best_mean);
}

/// The fit at one lambda. A number that does not apply is NaN, and such a flag is -1.
#[repr(C)]
pub struct Point {
    pub size: usize,
    pub lambda: f64,
    /// loss + lambda penalty, and the mean training loss. A refit has its ridge term as the penalty.
    pub objective: f64,
    pub loss: f64,
    /// Convex fits and refits: a bound on how far the objective is above its minimum.
    pub gap: f64,
    /// Cross-validation: the held-out measure, and its standard error.
    pub cv_mean: f64,
    pub cv_se: f64,
    pub nonzeros: usize,
    pub iterations: usize,
    pub trace_length: usize,
    /// A proxfit_status.
    pub status: c_int,
    /// Non-convex fits, of which no global minimum is proved. Flags: no weight is moved by its own
    /// prox step; the objective is at most that of no weights.
    pub coordinate_minimum: c_int,
    pub beats_null: c_int,
    /// The largest derivative in a non-zero weight, the least eigenvalue of the Hessian in those
    /// weights, and the sum of |w|^q.
    pub stationarity: f64,
    pub min_eigenvalue: f64,
    pub power_sum: f64,
    /// Flag: the fit met its tolerance. Check it before you use the fit.
    pub converged: c_int,
    /// The features that have a non-zero weight.
    pub features_used: usize,
}

impl Growing for Point {
    const FIRST_SIZE: usize = offset_of!(Self, converged);
}

impl Model {
    pub(crate) fn new(core: proxfit::Model) -> Result<Self> {
        let list = |names: &[String]| memory::collect(names.iter().map(memory::c_text));
        let features = core.feature_names().unwrap_or_default();
        let warnings = core.cross_validation().map_or(&[][..], CrossValidation::warnings);
        let (classes, columns) = (core.classes().names(), core.classes().columns());
        let indicators = core.table_coding().map_or(&[][..], |coding| &coding.indicators);
        let [indicated, text_columns, levels] = indicator_texts(indicators, features)?;
        let texts = [
            list(classes)?,
            list(features)?,
            memory::collect(warnings.iter().map(memory::c_text))?,
            memory::collect(warnings.iter().map(|warning| memory::c_text(warning.kind())))?,
            list(&classes[classes.len() - columns..])?,
            indicated,
            text_columns,
            levels,
        ];
        Ok(Self { core, texts })
    }

    /// A failure changes nothing.
    pub(crate) fn set_table_coding(&mut self, coding: TableCoding) -> Result {
        coding.check_for(&self.core)?;
        let texts =
            indicator_texts(&coding.indicators, self.core.feature_names().unwrap_or_default())?;
        self.core.set_table_coding(coding)?;
        self.texts[Text::IndicatorFeature as usize..]
            .iter_mut()
            .zip(texts)
            .for_each(|(old, new)| *old = new);
        Ok(())
    }

    /// Unlike a clone, this copy survives a failed allocation.
    pub(crate) fn copy_core(&self) -> Result<proxfit::Model> {
        Ok(proxfit::Model::from_bytes(&self.core.to_bytes()?)?)
    }
}

fn indicator_texts(indicators: &[Indicator], features: &[String]) -> Result<[Vec<String>; 3]> {
    Ok([
        memory::collect(indicators.iter().map(|each| memory::c_text(&features[each.feature])))?,
        memory::collect(indicators.iter().map(|each| memory::c_text(&each.column)))?,
        memory::collect(indicators.iter().map(|each| memory::c_text(&each.level)))?,
    ])
}

/// The fit that the arguments `model` and `index` name.
pub(crate) unsafe fn point_at<'a>(model: *const Model, index: usize) -> Result<PathPoint<'a>> {
    Ok(unsafe { read("model", model) }?.core.point(index)?)
}

/// # Models
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_model_free(model: *mut Model) {
    unsafe { memory::free(model) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_model_summary(
    model: *const Model,
    summary: *mut Summary,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            let model = &read("model", model)?.core;
            let (cv, best) = (model.cross_validation(), model.default_point().index());
            sized("summary", summary)?.write(Summary {
                size: size_of::<Summary>(),
                classes: model.classes().len(),
                features: model.features(),
                columns: model.classes().columns(),
                lambdas: model.path().len(),
                best,
                lambda_max: model.lambda_max().unwrap_or(f64::NAN),
                null_loss: model.null_loss(),
                has_offsets: model.uses_offsets().into(),
                has_feature_names: model.feature_names().is_some().into(),
                numeric_classes: (model.classes().kind() == LabelKind::Number).into(),
                zero_based: model.zero_based_file().into(),
                folds: cv.map_or(0, CrossValidation::folds),
                fold_ids: cv.and_then(CrossValidation::fold_ids).map_or(0, <[u32]>::len),
                one_se: cv.map_or(best, CrossValidation::one_se_index),
                warnings: cv.map_or(0, |cv| cv.warnings().len()),
                measure: MEASURES.number(cv.map(CrossValidation::measure)),
                best_mean: cv.map_or(best, CrossValidation::best_index),
                choice: CHOICES.number(model.default_choice().unwrap_or_default()),
                ended_at_memory_limit: model.ended_at_memory_limit().into(),
                indicators: model.table_coding().map_or(0, |coding| coding.indicators.len()),
                settings: cv.map_or(0, |cv| cv.settings().len()),
                multi_label: model.classes().is_multi_label().into(),
                ended_at_budget: model.ended_at_budget().into(),
                relax_strength: model.relax_strength().unwrap_or(f64::NAN),
                refits: cv.map_or(0, |cv| cv.refits().len()),
            });
            Ok(())
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_model_point(
    model: *const Model,
    index: usize,
    point: *mut Point,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            let fit = point_at(model, index)?;
            let (local, cv) = (fit.certificate(), fit.model().cross_validation());
            sized("point", point)?.write(Point {
                size: size_of::<Point>(),
                lambda: fit.lambda(),
                objective: fit.objective(),
                loss: fit.loss(),
                gap: fit.gap().unwrap_or(f64::NAN),
                cv_mean: cv.map_or(f64::NAN, |cv| cv.means()[index]),
                cv_se: cv.map_or(f64::NAN, |cv| cv.standard_errors()[index]),
                nonzeros: fit.nonzeros(),
                iterations: fit.iterations(),
                trace_length: fit.trace().len(),
                status: STATUSES.number(fit.status()),
                coordinate_minimum: local.map_or(-1, |local| local.is_coordinate_minimum().into()),
                beats_null: local.map_or(-1, |local| local.beats_null().into()),
                stationarity: local.map_or(f64::NAN, |local| local.stationarity()),
                min_eigenvalue: local.and_then(|local| local.min_eigenvalue()).unwrap_or(f64::NAN),
                power_sum: local.map_or(f64::NAN, |local| local.power_sum()),
                converged: fit.has_converged().into(),
                features_used: fit.features_used(),
            });
            Ok(())
        })
    }
}

/// The summary's `best`, if anybody chose it. It is an error for a default path of several fits that
/// was not cross-validated. The options LAMBDA and LAMBDA_MIN_RATIO are a choice of the path's end, and
/// so is a budget that it has reached.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_model_default_index(
    model: *const Model,
    index: *mut usize,
    error: *mut *mut Error,
) -> c_int {
    let find = || {
        let model = &unsafe { read("model", model) }?.core;
        model.check_default_point()?;
        Ok(model.default_point().index())
    };
    unsafe { guard(error, || give("index", index, find)) }
}

/// Sets the proxfit_choice of a cross-validated model, which starts as BEST. Its file records it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_model_set_choice(
    model: *mut Model,
    choice: c_int,
    error: *mut *mut Error,
) -> c_int {
    let set = || {
        let model = &mut unsafe { change("model", model) }?.core;
        Ok(model.set_default_choice(CHOICES.value(choice)?)?)
    };
    unsafe { guard(error, set) }
}

/// The index of a lambda, to a relative 1e-6. The error names the nearest two.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_model_find(
    model: *const Model,
    lambda: f64,
    index: *mut usize,
    error: *mut *mut Error,
) -> c_int {
    let find = || Ok(unsafe { read("model", model) }?.core.at(lambda)?.index());
    unsafe { guard(error, || give("index", index, find)) }
}

/// Makes a model with a fit at each of `count` lambdas, from the largest down. A lambda of the path keeps
/// its fit. Between two, the coefficients of a convex fit are linear in lambda, and have no gap. From
/// lambda_max up, the fit is the empty model. Any other lambda is an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_model_interpolate(
    model: *const Model,
    lambdas: *const f64,
    count: usize,
    interpolated: *mut *mut Model,
    error: *mut *mut Error,
) -> c_int {
    let make = || unsafe {
        Model::new(read("model", model)?.core.interpolated(array("lambdas", lambdas, count)?)?)
    };
    unsafe { guard(error, || give_new("interpolated", interpolated, make)) }
}

/// Makes a copy of the options of the fit, with one thread, no warm start and no callback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_model_options(
    model: *const Model,
    options: *mut *mut Options,
    error: *mut *mut Error,
) -> c_int {
    let copy = || Options::of(unsafe { read("model", model) }?.core.options());
    unsafe { guard(error, || give_new("options", options, copy)) }
}

/// Lends an item of a proxfit_text list. `length` may be NULL; a name from a file can hold a NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_model_text(
    model: *const Model,
    list: c_int,
    item: usize,
    text: *mut *const c_char,
    length: *mut usize,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            let items = &read("model", model)?.texts[TEXTS.value(list)? as usize];
            let (count, noun) = (items.len(), TEXTS.name(list)?.to_str().unwrap_or_default());
            let found = items.get(item).ok_or_else(|| {
                error!(PROXFIT_ERROR_INPUT, "item is {item}, but the model has {count} {noun}")
            })?;
            let text = output("text", text)?;
            if !length.is_null() {
                output("length", length)?.write(found.len() - 1);
            }
            text.write(found.as_ptr().cast());
            Ok(())
        })
    }
}

/// Writes b: one value for each column.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_model_intercepts(
    model: *const Model,
    index: usize,
    intercepts: *mut f64,
    capacity: usize,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            fill("intercepts", intercepts, capacity, point_at(model, index)?.intercepts())
        })
    }
}

/// Writes all of W.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_model_weights(
    model: *const Model,
    index: usize,
    weights: *mut f64,
    capacity: usize,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            let fit = point_at(model, index)?;
            let needed = fit.model().features().saturating_mul(fit.intercepts().len());
            Ok(fit.dense_weights(buffer("weights", weights, capacity, needed)?)?)
        })
    }
}

/// Writes the point's `nonzeros` entries of W to three arrays, by feature and then by column.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_model_sparse_weights(
    model: *const Model,
    index: usize,
    features: *mut usize,
    columns: *mut usize,
    weights: *mut f64,
    capacity: usize,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            let fit = point_at(model, index)?;
            let features = buffer("features", features, capacity, fit.nonzeros())?;
            let columns = buffer("columns", columns, capacity, fit.nonzeros())?;
            let weights = buffer("weights", weights, capacity, fit.nonzeros())?;
            for (at, entry) in fit.weights().enumerate() {
                (features[at], columns[at], weights[at]) = entry;
            }
            Ok(())
        })
    }
}

/// Writes the standard deviation in the training data of each of `count` features. A weight times
/// it is comparable between features. It is NaN for a feature with no weight at any lambda, and for
/// a model whose file has no deviations.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_model_deviations(
    model: *const Model,
    features: *const usize,
    count: usize,
    deviations: *mut f64,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            let (model, features) =
                (&read("model", model)?.core, array("features", features, count)?);
            let known = model.features();
            for (at, &feature) in features.iter().enumerate() {
                ensure!(
                    feature < known,
                    PROXFIT_ERROR_INPUT,
                    "features[{at}] is {feature}, but the model has {known} features"
                );
            }
            let deviations = buffer("deviations", deviations, count, count)?;
            for (out, &feature) in deviations.iter_mut().zip(features) {
                *out = model.feature_deviation(feature).unwrap_or(f64::NAN);
            }
            Ok(())
        })
    }
}

/// Writes the point's `trace_length` objectives: at the start, and after each iteration.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_model_trace(
    model: *const Model,
    index: usize,
    trace: *mut f64,
    capacity: usize,
    error: *mut *mut Error,
) -> c_int {
    unsafe { guard(error, || fill("trace", trace, capacity, point_at(model, index)?.trace())) }
}
