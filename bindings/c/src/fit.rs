//! From data to a model: a fit, a cross-validation, and the steps of one.

use crate::data::{Data, positions};
use crate::enums::MEASURES;
use crate::error::{Error, Result, ensure, guard};
use crate::memory;
use crate::model::Model;
use crate::options::Options;
use crate::pointers::{Growing, area, array, buffer, fill, flag, give, give_new};
use crate::pointers::{output, read, read_sized};
use crate::settings::Settings;
use alloc::vec::Vec;
use core::ffi::c_int;
use core::mem::offset_of;
use proxfit::selection::{self, FoldScores, Folds};

/// Which examples to hold out, and how to judge them. With every field but `size` at 0: five
/// stratified folds.
#[repr(C)]
pub struct Selection {
    pub size: usize,
    /// A proxfit_measure.
    pub measure: c_int,
    pub folds: usize,
    /// It gives the same folds in every release.
    pub seed: u64,
    /// Or your own folds: a number >= 0 for each example, and how many there are of those.
    pub fold_ids: *const i32,
    pub count: usize,
    /// Or one validation set.
    pub validation: *const Data,
    /// For the steps of a cross-validation: what proxfit_folds_width gives. 0 stands for 1.
    pub width: u64,
    /// Features that each fold's fits leave out, in place of the option EXCLUDED. Those of fold k are from
    /// excluded[excluded_starts[k]] up to excluded[excluded_starts[k + 1]]. `excluded_lists` is the number of
    /// folds, or 0 for no lists.
    pub excluded: *const i32,
    pub excluded_starts: *const usize,
    pub excluded_lists: usize,
    /// Flag: keep what proxfit_model_held_out_scores gives. proxfit_folds_combine then fits every fold again.
    pub keep_scores: c_int,
}

impl Selection {
    unsafe fn exclusions<'a>(&self) -> Result<Vec<&'a [u32]>> {
        if self.excluded_lists == 0 {
            return Ok(Vec::new());
        }
        let lists = self.excluded_lists;
        let starts = unsafe {
            array("selection->excluded_starts", self.excluded_starts, lists.saturating_add(1))
        }?;
        ensure!(
            starts.is_sorted(),
            PROXFIT_ERROR_INPUT,
            "selection->excluded_starts must never fall"
        );
        let all = unsafe { positions("selection->excluded", self.excluded, starts[lists]) }?;
        memory::collect(starts.windows(2).map(|ends| Ok(&all[ends[0]..ends[1]])))
    }
}

impl Growing for Selection {
    // `width` has 64 bits so that it cannot lie in the first release's padding on a 32-bit system.
    const FIRST_SIZE: usize = offset_of!(Self, width);
}

/// The checked arguments of a cross-validation.
struct Study<'a> {
    data: proxfit::Dataset<'a>,
    handle: &'a Options,
    options: proxfit::Options,
    /// Without the exclusions.
    selection: selection::Selection<'a>,
    exclusions: Vec<&'a [u32]>,
    width: u64,
}

impl Study<'_> {
    /// For one setting.
    unsafe fn new(
        data: *const Data,
        options: *const Options,
        given: *const Selection,
    ) -> Result<Self> {
        unsafe { Self::with(data, options, given, Settings::options) }
    }

    unsafe fn with(
        data: *const Data,
        options: *const Options,
        given: *const Selection,
        make_options: impl FnOnce(&Settings) -> Result<proxfit::Options>,
    ) -> Result<Self> {
        let (data, handle) = unsafe { (read("data", data)?.dataset()?, read("options", options)?) };
        let given = unsafe { read_sized("selection", given) }?;
        let keeps_scores = flag("selection->keep_scores", given.keep_scores)?;
        let mut selection = selection::Selection::new().with_held_out_scores(keeps_scores);
        if let Some(measure) = MEASURES.value(given.measure)? {
            selection = selection.with_measure(measure);
        }
        if given.folds > 0 {
            selection = selection.with_folds(given.folds);
        }
        if given.seed > 0 {
            selection = selection.with_seed(given.seed);
        }
        if !given.fold_ids.is_null() || given.count > 0 {
            let ids = unsafe { positions("selection->fold_ids", given.fold_ids, given.count) }?;
            selection = selection.with_fold_ids(ids);
        }
        if !given.validation.is_null() {
            let held_out = unsafe { read("selection->validation", given.validation) }?;
            selection = selection.with_validation(held_out.dataset_among(data.classes())?);
        }
        Ok(Self {
            data,
            handle,
            options: make_options(&handle.settings)?,
            selection,
            exclusions: unsafe { given.exclusions() }?,
            width: given.width,
        })
    }

    fn selection(&self) -> selection::Selection<'_> {
        match self.exclusions.is_empty() {
            true => self.selection,
            false => self.selection.with_fold_exclusions(&self.exclusions),
        }
    }

    fn folds(&self) -> Result<Folds<'_>> {
        Ok(Folds::new(&self.data, &self.options, &self.selection())?)
    }

    /// The numbers that the caller's scores have for each fold and lambda.
    fn width(&self, folds: &Folds<'_>) -> Result<usize> {
        let (given, full) = (self.width.max(1), full_width(folds));
        ensure!(
            given == 1 || given == full as u64,
            PROXFIT_ERROR_INPUT,
            "selection->width is {given}, but proxfit_folds_width gives {full}"
        );
        Ok(given as usize)
    }
}

/// The measure, and then the counts.
fn full_width(folds: &Folds<'_>) -> usize {
    1 + folds.counts_per_lambda()
}

/// One fold's scores, from `width` numbers for each lambda.
fn fold_scores(numbers: &[f64], width: usize, converged: &[bool]) -> Result<FoldScores> {
    let values = memory::collect(numbers.chunks(width).map(|lambda| Ok(lambda[0])))?;
    let mut counts = memory::with_capacity(numbers.len() - values.len())?;
    numbers.chunks(width).for_each(|lambda| counts.extend_from_slice(&lambda[1..]));
    Ok(FoldScores::new(&values, converged)?.with_counts(&counts)?)
}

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

/// Fits a path, and judges each lambda on held-out examples. The folds share the options' threads.
/// The path may end once the scores have clearly turned, unless LAMBDA or LAMBDA_MIN_RATIO is set.
/// With lists of settings, the model is that of the best, and proxfit_model_setting describes each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_cross_validate(
    data: *const Data,
    options: *const Options,
    selection: *const Selection,
    model: *mut *mut Model,
    error: *mut *mut Error,
) -> c_int {
    let run = || {
        let penalties = unsafe { read("options", options) }?.settings.penalties()?;
        let first = |settings: &Settings| settings.options_with(penalties[0]);
        let study = &unsafe { Study::with(data, options, selection, first) }?;
        let Study { data, handle, options, .. } = study;
        let selection = handle.settings.comparing(study.selection(), &penalties);
        let report = &mut handle.reporter();
        Model::new(selection::cross_validate_with_progress(data, options, &selection, report)?)
    };
    unsafe { guard(error, || give_new("model", model, run)) }
}

/// The same in steps, to spread over machines, with the same bits: fit all the data, score each
/// fold at that model's lambdas, and combine. This writes each example's fold, and their number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_folds_assign(
    data: *const Data,
    options: *const Options,
    selection: *const Selection,
    fold_ids: *mut i32,
    capacity: usize,
    folds: *mut usize,
    error: *mut *mut Error,
) -> c_int {
    let run = || unsafe {
        let study = Study::new(data, options, selection)?;
        let folds = study.folds()?;
        fill("fold_ids", fold_ids.cast(), capacity, folds.ids())?;
        Ok(folds.count())
    };
    unsafe { guard(error, || give("folds", folds, run)) }
}

/// How many numbers a fold has for each lambda: its measure, and any counts that serve to pool an F1,
/// to end a default path or to score refits. Set the selection's `width` to it for the next two
/// functions. Without the counts, proxfit_folds_combine has to fit every fold again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_folds_width(
    data: *const Data,
    options: *const Options,
    selection: *const Selection,
    width: *mut u64,
    error: *mut *mut Error,
) -> c_int {
    let find = || Ok(full_width(&unsafe { Study::new(data, options, selection) }?.folds()?) as u64);
    unsafe { guard(error, || give("width", width, find)) }
}

/// For each of `count` falling lambdas, writes the selection's `width` scores of one fold, and a flag
/// for convergence. `scored` is less than `count` only if the callback stopped it. A budget does not
/// limit a fold. The first score and the flag are those of the fit, and not of a refit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_folds_score(
    data: *const Data,
    options: *const Options,
    selection: *const Selection,
    fold: usize,
    lambdas: *const f64,
    count: usize,
    scores: *mut f64,
    converged: *mut c_int,
    scored: *mut usize,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            let (study, lambdas) =
                (Study::new(data, options, selection)?, array("lambdas", lambdas, count)?);
            let folds = study.folds()?;
            let width = study.width(&folds)?;
            let needed = count.saturating_mul(width);
            let scores = buffer("scores", scores, needed, needed)?;
            let converged = buffer("converged", converged, count, count)?;
            let scored = output("scored", scored)?;
            let found = folds.score(fold, lambdas, &mut study.handle.reporter())?;
            for (at, (out, &value)) in scores.chunks_mut(width).zip(found.values()).enumerate() {
                out[0] = value;
                out[1..].copy_from_slice(&found.counts()[at * (width - 1)..][..width - 1]);
            }
            converged.iter_mut().zip(found.converged()).for_each(|(out, &is)| *out = is.into());
            scored.write(found.values().len());
            Ok(())
        })
    }
}

/// Makes a copy of `fitted` with the results. Both arrays are folds by lambdas, and `count` is that
/// product. `scores` has the selection's `width` numbers for each. A default path is cut where
/// proxfit_cross_validate would have ended it. With refits, it fits all the data again, and `fitted`
/// must be what proxfit_fit gave for these options. It does not use the callback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_folds_combine(
    data: *const Data,
    options: *const Options,
    selection: *const Selection,
    fitted: *const Model,
    scores: *const f64,
    converged: *const c_int,
    count: usize,
    model: *mut *mut Model,
    error: *mut *mut Error,
) -> c_int {
    let run = || unsafe {
        let (study, fitted) = (Study::new(data, options, selection)?, read("fitted", fitted)?);
        let (folds, lambdas) = (study.folds()?, fitted.core.path().len());
        ensure!(
            Some(count) == folds.count().checked_mul(lambdas),
            PROXFIT_ERROR_INPUT,
            "count is {count}; expected {} folds x {lambdas} lambdas",
            folds.count()
        );
        let flags = array("converged", converged, count)?.iter().map(|&is| flag("converged", is));
        let converged = memory::collect(flags)?;
        let width = study.width(&folds)?;
        let scores = array("scores", scores, area("scores", count, width)?)?;
        let by_fold = scores.chunks(lambdas * width).zip(converged.chunks(lambdas));
        let scores =
            memory::collect(by_fold.map(|(numbers, flags)| fold_scores(numbers, width, flags)))?;
        Model::new(folds.combine(fitted.copy_core()?, &scores)?)
    };
    unsafe { guard(error, || give_new("model", model, run)) }
}

/// Counts the features of penalty factor 0 that separate some classes from the rest, and gives the
/// first of them, or 0 if there is none. The log loss falls for as long as such a weight grows, so its
/// size means nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_separating_features(
    data: *const Data,
    options: *const Options,
    count: *mut usize,
    first: *mut usize,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            let (count, first) = (output("count", count)?, output("first", first)?);
            let (data, options) =
                (read("data", data)?.dataset()?, read("options", options)?.settings.options()?);
            let found = proxfit::separating_features(&data, &options)?;
            count.write(found.len());
            first.write(found.first().copied().unwrap_or(0));
            Ok(())
        })
    }
}
