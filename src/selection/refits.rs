//! Choosing whether to refit, and how strongly.
//!
//! A *curve* is the held-out scores along the path. Number 0 is that of the fits themselves, which says
//! where the path ends. Each strength of refit has one more.

use super::choice::rounding_error;
use super::{CrossValidation, Measure, Refit};
use crate::metrics::Estimate;
use crate::path::Refitter;
use crate::problem::AnyProblem;
use crate::progress::Monitor;
use crate::solution::Point;
use crate::{Model, Options, Result, memory};

/// Makes a fit and its refits the points of a model that serves only to score them, one for each curve.
pub(super) fn gather(
    fit: Point,
    refitters: &mut [Refitter<'_>],
    curves: &mut Model,
    monitor: &mut Monitor<'_>,
) -> Result<()> {
    curves.points.clear();
    memory::push(&mut curves.points, fit)?;
    let mut guide = None;
    for refitter in refitters {
        if !curves.was_stopped() {
            let refit = refitter.refit(&curves.points[0], guide, curves.null_loss, monitor)?;
            memory::push(&mut curves.points, refit)?;
            guide = Some(&*refitter);
        }
    }
    Ok(())
}

/// The curve that stands for `curve` at one lambda. Where the model has nothing to refit, a fold may have a
/// trace of a weight, and refit it to full size.
pub(super) fn curve_at(model: &Model, index: usize, curve: usize) -> usize {
    if model.options.penalises_any(&model.points[index].weights) { curve } else { 0 }
}

/// The results of the best curve, and its number. The first wins a tie, and a strength that the
/// options give has no rival.
pub(super) fn choose(
    model: &Model,
    (measure, examples): (Measure, usize),
    strengths: &[f64],
    estimate: impl Fn(usize, usize) -> Result<Estimate>,
) -> Result<(CrossValidation, usize)> {
    let results_of = |curve: usize| {
        let mut estimates = memory::with_capacity(model.points.len())?;
        for index in 0..model.points.len() {
            estimates.push(estimate(curve_at(model, index, curve), index)?);
        }
        let means = memory::collect(estimates.iter().map(|estimate| estimate.value))?;
        let errors = memory::collect(estimates.iter().map(|estimate| estimate.standard_error))?;
        CrossValidation::choose(model, measure, means, errors, examples)
    };
    if strengths.len() <= 1 {
        return Ok((results_of(strengths.len())?, strengths.len()));
    }
    let summary = |results: &CrossValidation, strength| Refit {
        strength,
        lambda: model.points[results.best].lambda,
        nonzeros: model.points[results.best].weights.len(),
        mean: results.means[results.best],
        standard_error: results.standard_errors[results.best],
    };
    let (mut best, mut chosen) = (results_of(0)?, 0);
    let mut refits = memory::filled(1, summary(&best, None))?;
    for (curve, &strength) in (1..).zip(strengths) {
        let results = results_of(curve)?;
        memory::push(&mut refits, summary(&results, Some(strength)))?;
        let mean = refits[curve].mean;
        if measure.lead(mean, refits[chosen].mean) > rounding_error(measure, mean, examples) {
            (best, chosen) = (results, curve);
        }
    }
    Ok((CrossValidation { refits, ..best }, chosen))
}

/// Completes a model of all the data: its refits at the chosen strength, if any, and its results unless
/// the monitor stops it first.
pub(super) fn conclude(
    mut model: Model,
    (results, strength): (CrossValidation, Option<f64>),
    (problem, options): (AnyProblem<'_>, &Options),
    monitor: &mut Monitor<'_>,
) -> Result<Model> {
    if let Some(strength) = strength {
        Refitter::new(problem, options, strength).catch_up(&mut model, monitor)?;
    }
    model.record_deviations(problem.view)?;
    model.cross_validation = (!model.was_stopped()).then_some(results);
    Ok(model)
}
