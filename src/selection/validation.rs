//! Choosing lambda on one validation set.

use super::held_out::HeldOut;
use super::{CrossValidation, Measure, mark_stopped, was_stopped};
use crate::error::ensure;
use crate::metrics::Examples;
use crate::progress::{Callback, Monitor};
use crate::{Dataset, Model, Options, Result, fit_with_progress, memory};
use alloc::vec::Vec;

pub(super) fn run(
    data: &Dataset<'_>,
    options: &Options,
    measure: Measure,
    validation: &Dataset<'_>,
    progress: &mut Callback<'_>,
) -> Result<Model> {
    let (examples, _) = Examples::for_model(validation, data.classes)?;
    check(data, validation)?;
    ensure!(
        measure != Measure::Auc || [0, 1].iter().all(|class| examples.labels.contains(class)),
        InvalidInput,
        "measure auc needs both classes in the validation set"
    );
    let count = examples.rows.len();
    let mut held_out = HeldOut::new(validation, examples)?;
    let mut last = Default::default();
    let mut model = fit_with_progress(data, options, &mut |report| {
        last = *report;
        progress(report)
    })?;
    if was_stopped(&model) {
        return Ok(model);
    }
    let monitor = &mut Monitor::new(progress);
    monitor.progress = last;
    let (mut means, mut standard_errors) = (Vec::new(), Vec::new());
    for index in 0..model.points.len() {
        if monitor.should_stop(validation.x.stored() + validation.x.rows()) {
            return Ok(mark_stopped(model));
        }
        let estimate = held_out.measure(measure, model.point(index)?)?;
        memory::push(&mut means, estimate.value)?;
        memory::push(&mut standard_errors, estimate.standard_error)?;
    }
    model.cross_validation =
        Some(CrossValidation::choose(&model, measure, means, standard_errors, count)?);
    Ok(model)
}

/// What would otherwise fail only after the fit.
fn check(data: &Dataset<'_>, validation: &Dataset<'_>) -> Result<()> {
    let (given, known) = (validation.x.columns(), data.x.columns());
    ensure!(
        !validation.x.is_dense() || given == known,
        InvalidInput,
        "the validation set has {given} columns, but the training data has {known}"
    );
    ensure!(
        validation.offsets.is_some() == data.offsets.is_some(),
        InvalidInput,
        "the training data and the validation set must both have offsets, or neither"
    );
    let (given, known) = (validation.classes.columns(), data.classes.columns());
    ensure!(
        data.offsets.is_none() || given == known,
        InvalidInput,
        "the validation set has {given} columns of offsets, but the training data has {known}"
    );
    Ok(())
}
