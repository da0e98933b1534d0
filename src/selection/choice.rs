//! The best lambda, and the simplest one that is nearly as good.

use super::{CrossValidation, Measure, Warning, WarningKind};
use crate::{Model, Result, memory};
use alloc::vec::Vec;

impl CrossValidation {
    /// The results for one validation set, from these scores along the model's path. `examples` is
    /// the number that were held out.
    pub(super) fn choose(
        model: &Model,
        measure: Measure,
        mut means: Vec<f64>,
        standard_errors: Vec<f64>,
        examples: usize,
    ) -> Result<Self> {
        let sign = if measure.is_maximised() { -1.0 } else { 1.0 };
        let is_within = |mean: f64, limit: f64| {
            sign * mean <= sign * limit + rounding_error(measure, limit, examples)
        };
        let optimum = sign * means.iter().map(|mean| sign * mean).fold(f64::INFINITY, f64::min);
        // Means that tie get the same bits, so that a reader of the list finds the same best one.
        means.iter_mut().filter(|mean| is_within(**mean, optimum)).for_each(|mean| *mean = optimum);
        let first_within = |limit| means.iter().position(|&mean| is_within(mean, limit));
        let best = first_within(optimum).unwrap_or(0);
        let one_se = first_within(optimum + sign * standard_errors[best]).unwrap_or(best);
        let warnings = memory::collect(end_warning(model, measure, best)?)?;
        Ok(Self {
            measure,
            folds: 1,
            fold_ids: None,
            held_out_scores: None,
            means,
            standard_errors,
            best,
            one_se,
            warnings,
            settings: Vec::new(),
            refits: Vec::new(),
        })
    }
}

/// How far rounding can part two means that are equal to `mean` in exact arithmetic.
///
/// Each is a ratio of two sums over the `n` examples, so its relative error is at most about `nε`.
/// The error rate only adds weights; the other measures also round numbers near 1.
pub(super) fn rounding_error(measure: Measure, mean: f64, examples: usize) -> f64 {
    /// The roundings outside those sums.
    const FURTHER_STEPS: f64 = 8.0;
    let size = if measure == Measure::Error { mean } else { mean.max(1.0) };
    2.0 * (examples as f64 + FURTHER_STEPS) * f64::EPSILON * size
}

fn end_warning(model: &Model, measure: Measure, best: usize) -> Result<Option<Warning>> {
    let (lambda, last) = (model.points[best].lambda, model.points.len() - 1);
    let ratio = lambda / model.points[0].lambda;
    let go_deeper = crate::error::format(format_args!(
        "a smaller lambda-min-ratio than its {ratio:.1e} may find a better one"
    ))?;
    let (end, advice) = match best {
        _ if last == 0 || lambda == 0.0 => return Ok(None),
        _ if best == last && model.ended_at_budget => return Ok(None),
        0 if model.options.lambdas.is_some() => ("first", "a larger one may do better"),
        // AUC sees only the order of the scores, which the faintest weights may already have right.
        0 if measure == Measure::Auc && model.point(0)?.nonzeros() > 0 => {
            ("first", "it may rank well and yet classify badly, so try measure log-loss")
        }
        0 => ("first", "the features do not seem to help"),
        _ if best < last => return Ok(None),
        _ if model.ended_at_memory_limit() => {
            ("last", "a higher memory-limit may find a better one")
        }
        _ if model.options.lambdas.is_some() => ("last", "a smaller one may do better"),
        _ => ("last", go_deeper.as_str()),
    };
    let message = crate::error::format(format_args!(
        "the best lambda, {lambda:.6e}, is the {end} of the path; {advice}"
    ))?;
    Ok(Some(Warning { kind: WarningKind::BestAtEnd, message }))
}
