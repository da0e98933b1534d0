//! The best lambda, and the simplest one that is nearly as good.

use super::{CrossValidation, Measure, Warning, WarningKind};
use crate::{Model, Result, Status, memory};
use alloc::vec::Vec;

impl CrossValidation {
    /// The results for one validation set with these scores along the model's path.
    pub(super) fn choose(
        model: &Model,
        measure: Measure,
        means: Vec<f64>,
        standard_errors: Vec<f64>,
    ) -> Result<Self> {
        let cost = |at: usize| if measure.is_maximised() { -means[at] } else { means[at] };
        let best =
            (0..means.len()).fold(0, |best, at| if cost(at) < cost(best) { at } else { best });
        let one_se = (0..best).find(|&at| cost(at) <= cost(best) + standard_errors[best]);
        let warnings = memory::collect(end_warning(model, measure, best)?)?;
        let one_se = one_se.unwrap_or(best);
        Ok(Self {
            measure,
            folds: 1,
            fold_ids: None,
            means,
            standard_errors,
            best,
            one_se,
            warnings,
        })
    }
}

fn end_warning(model: &Model, measure: Measure, best: usize) -> Result<Option<Warning>> {
    let (lambda, last) = (model.points[best].lambda, model.points.len() - 1);
    let ratio = lambda / model.points[0].lambda;
    let go_deeper = memory::format(format_args!(
        "a smaller lambda-min-ratio than its {ratio:.1e} may find a better one"
    ))?;
    let (end, advice) = match best {
        _ if last == 0 || lambda == 0.0 => return Ok(None),
        0 if model.options.lambdas.is_some() => ("first", "a larger one may do better"),
        // AUC sees only the order of the scores, which the faintest weights may already have right.
        0 if measure == Measure::Auc && model.point(0)?.nonzeros() > 0 => {
            ("first", "it may rank well and yet classify badly, so try measure log-loss")
        }
        0 => ("first", "the features do not seem to help"),
        _ if best < last => return Ok(None),
        _ if model.points[last].status == Status::MemoryLimit => {
            ("last", "a higher memory-limit may find a better one")
        }
        _ if model.options.lambdas.is_some() => ("last", "a smaller one may do better"),
        _ => ("last", go_deeper.as_str()),
    };
    let message = memory::format(format_args!(
        "the best lambda, {lambda:.6e}, is the {end} of the path; {advice}"
    ))?;
    Ok(Some(Warning { kind: WarningKind::BestAtEnd, message }))
}
