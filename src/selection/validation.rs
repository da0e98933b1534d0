//! Choosing lambda on one validation set.

use super::held_out::HeldOut;
use super::turning::{Mark, Turn, Turning};
use super::{Measure, mark_stopped, refits, signal};
use crate::error::ensure;
use crate::metrics::Examples;
use crate::options::Reweighted;
use crate::path::{Path, Refitter, compared_strengths};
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
    let count = data.reduction.sum_of(examples.rows.len() as f64) as usize;
    let mut held_out = HeldOut::new(validation, examples)?;
    let design = AnyProblem::design(data, options)?;
    let view = AnyProblem::shared_view(&design, (data, data.reduction), options)?;
    let monitor = &mut Monitor::shared(progress, data.reduction);
    let problem = AnyProblem::from_options(&view, options);
    let mut path = Path::start(problem, options, monitor)?.with_warm_start(options, data)?;
    let (plan, mut model) = (path.plan()?, path.empty_model(data)?);
    monitor.progress.total = plan.lambdas.len();
    let strengths = compared_strengths(&view, options)?;
    let refitter = |&strength: &f64| Refitter::new(problem, options, strength);
    let mut refitters = memory::collect(strengths.iter().map(refitter))?;
    let mut curves = path.empty_model(&Dataset { feature_names: None, ..*data })?;
    // The estimates go by lambda, and then by curve.
    let (mut marks, mut estimates) = (Vec::new(), Vec::new());
    let mut turning = Turning::new(options, measure);
    while !path.has_ended() {
        path.extend(&mut model, &plan, monitor)?;
        let Some(latest) = model.points.get(marks.len()) else { break };
        refits::gather(latest.try_clone()?, &mut refitters, &mut curves, monitor)?;
        if curves.was_stopped() {
            model.record_deviations(&view)?;
            return Ok(mark_stopped(model));
        }
        for fit in curves.path() {
            let estimate = held_out.measure(measure, fit)?;
            if fit.index() == 0 {
                let needs_loss = turning.is_some() && measure != Measure::LogLoss;
                let loss = if needs_loss { held_out.loss(fit)? } else { estimate.value };
                memory::push(&mut marks, Mark { measure: estimate.value, loss })?;
            }
            memory::push(&mut estimates, estimate)?;
        }
        let has_turned =
            |turning: &mut Turning| matches!(turning.first_turn(&marks), Turn::After(_));
        if turning.take_if(has_turned).is_some() && !signal::is_waiting(&view, curves.point(0)?)? {
            break;
        }
    }
    let estimate =
        |curve: usize, index: usize| Ok(estimates[index * (1 + strengths.len()) + curve]);
    let (results, curve) = refits::choose(&model, (measure, count), &strengths, estimate)?;
    let strength = curve.checked_sub(1).map(|at| strengths[at]);
    refits::conclude(model, (results, strength), (problem, options), monitor)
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
