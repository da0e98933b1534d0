//! From data to a model: a fit, a cross-validation, and the steps of one.

use crate::data::{Data, positions};
use crate::enums::MEASURES;
use crate::error::{Error, Result, ensure, guard};
use crate::memory;
use crate::model::Model;
use crate::options::Options;
use crate::pointers::{array, buffer, fill, flag, give, give_new, output, read, size_given};
use core::ffi::c_int;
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
}

/// The checked arguments of a cross-validation.
struct Study<'a> {
    data: proxfit::Dataset<'a>,
    handle: &'a Options,
    options: proxfit::Options,
    selection: selection::Selection<'a>,
}

impl Study<'_> {
    unsafe fn new(
        data: *const Data,
        options: *const Options,
        given: *const Selection,
    ) -> Result<Self> {
        let (data, handle) = unsafe { (read("data", data)?.dataset()?, read("options", options)?) };
        ensure!(
            unsafe { size_given("selection", given) }? == size_of::<Selection>(),
            PROXFIT_ERROR_UNSUPPORTED,
            "selection->size is that of a later release than this library"
        );
        let (given, mut selection) = (unsafe { &*given }, selection::Selection::new());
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
        Ok(Self { data, handle, options: handle.settings.options()?, selection })
    }

    fn folds(&self) -> Result<Folds<'_>> {
        Ok(Folds::new(&self.data, &self.options, &self.selection)?)
    }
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
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_cross_validate(
    data: *const Data,
    options: *const Options,
    selection: *const Selection,
    model: *mut *mut Model,
    error: *mut *mut Error,
) -> c_int {
    let run = || {
        let Study { data, handle, options, selection } =
            unsafe { Study::new(data, options, selection) }?;
        let report = &mut handle.reporter();
        Model::new(selection::cross_validate_with_progress(&data, &options, &selection, report)?)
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

/// For each of `count` falling lambdas, writes one fold's measure and a flag for convergence.
/// `scored` is less than `count` only if the callback stopped it.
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
            let scores = buffer("scores", scores, count, count)?;
            let converged = buffer("converged", converged, count, count)?;
            let scored = output("scored", scored)?;
            let found = study.folds()?.score(fold, lambdas, &mut study.handle.reporter())?;
            scores[..found.values().len()].copy_from_slice(found.values());
            converged.iter_mut().zip(found.converged()).for_each(|(out, &is)| *out = is.into());
            scored.write(found.values().len());
            Ok(())
        })
    }
}

/// Makes a copy of `fitted` with the results. Both arrays are folds by lambdas: `count` in all.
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
        let (study, fitted) =
            (Study::new(data, options, selection)?, &read("fitted", fitted)?.core);
        let (folds, lambdas) = (study.folds()?, fitted.path().len());
        ensure!(
            Some(count) == folds.count().checked_mul(lambdas),
            PROXFIT_ERROR_INPUT,
            "count is {count}; expected {} folds x {lambdas} lambdas",
            folds.count()
        );
        let flags = array("converged", converged, count)?.iter().map(|&is| flag("converged", is));
        let converged = memory::collect(flags)?;
        let by_fold =
            array("scores", scores, count)?.chunks(lambdas).zip(converged.chunks(lambdas));
        let scores =
            memory::collect(by_fold.map(|(values, flags)| Ok(FoldScores::new(values, flags)?)))?;
        // Unlike a clone, this copy survives a failed allocation.
        let copy = proxfit::Model::from_bytes(&fitted.to_bytes()?)?;
        Model::new(folds.combine(copy, &scores)?)
    };
    unsafe { guard(error, || give_new("model", model, run)) }
}
