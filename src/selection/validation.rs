//! Choosing lambda on one validation set.

use super::held_out::HeldOut;
use super::turning::{Mark, Turn, Turning};
use super::{CrossValidation, Measure, signal, was_stopped};
use crate::error::ensure;
use crate::metrics::{Estimate, Examples};
use crate::options::Reweighted;
use crate::path::Path;
use crate::problem::AnyProblem;
use crate::progress::{Callback, Monitor};
use crate::{Dataset, Model, Options, Result, memory};
use alloc::vec::Vec;

pub(super) fn run(
    reweighted: &Reweighted<'_>,
    options: &Options,
    measure: Measure,
    validation: &Dataset<'_>,
    progress: &mut Callback<'_>,
) -> Result<Model> {
    let data = &reweighted.dataset();
    Examples::for_model(validation, data.classes)?;
    check(data, validation)?;
    let validation = reweighted.apply_to(validation)?;
    let validation = &validation.dataset();
    let (examples, _) = Examples::for_model(validation, data.classes)?;
    ensure!(
        measure != Measure::Auc || [0, 1].iter().all(|class| examples.labels.all.contains(class)),
        InvalidInput,
        "measure auc needs both classes in the validation set"
    );
    let count = examples.rows.len();
    let mut held_out = HeldOut::new(validation, examples)?;
    let design = AnyProblem::design(data, options)?;
    let view = AnyProblem::view(&design, data, options)?;
    let monitor = &mut Monitor::new(progress);
    let mut path = Path::start(AnyProblem::from_options(&view, options), options, monitor)?
        .with_warm_start(options, data)?;
    let (plan, mut model) = (path.plan()?, path.empty_model(data)?);
    monitor.progress.total = plan.lambdas.len();
    let (mut marks, mut standard_errors) = (Vec::new(), Vec::new());
    let mut turning = Turning::new(options, measure);
    while !path.has_ended() {
        path.extend(&mut model, &plan, monitor)?;
        if was_stopped(&model) || model.ended_at_memory_limit() {
            break;
        }
        let fit = model.point(marks.len())?;
        let Estimate { value, standard_error } = held_out.measure(measure, fit)?;
        let needs_loss = turning.is_some() && measure != Measure::LogLoss;
        let loss = if needs_loss { held_out.loss(fit)? } else { value };
        memory::push(&mut marks, Mark { measure: value, loss })?;
        memory::push(&mut standard_errors, standard_error)?;
        let has_turned =
            |turning: &mut Turning| matches!(turning.first_turn(&marks), Turn::After(_));
        if turning.take_if(has_turned).is_some() && !signal::is_waiting(&view, fit)? {
            break;
        }
    }
    path.record_deviations(&mut model)?;
    if was_stopped(&model) {
        return Ok(model);
    }
    let means = memory::collect(marks.iter().map(|mark| mark.measure))?;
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
