//! What can be proved of a point under a non-convex penalty.

use super::point::{LqPoint, Weight};
use super::support::{Gradient, SupportHessian};
use super::survey::Survey;
use super::sweep::{safe_step, same_side};
use crate::linear::{LinearMap, Symmetric};
use crate::progress::Monitor;
use crate::{LocalCertificate, Result, memory};

/// The largest support whose Hessian's smallest eigenvalue is computed: some 40 factorisations.
const LARGEST_HESSIAN: usize = 3000;
/// The relative rounding error of an objective.
const ROUNDING: f64 = 16.0 * f64::EPSILON;
/// Keeps a value that the loss ignores from making the Hessian singular.
const LEAST_CURVATURE: f64 = 1e-300;

/// All but the eigenvalue.
pub(super) fn certify(
    state: &LqPoint<'_>,
    survey: &mut Survey,
    lambda: f64,
    null_loss: f64,
) -> Result<LocalCertificate> {
    Ok(LocalCertificate {
        stationarity: Gradient::at(state, lambda)?.stationarity.min(f64::MAX),
        coordinate_minimum: is_coordinate_minimum(state, survey, lambda)?,
        beats_null: state.objective(lambda) <= null_loss * (1.0 + ROUNDING),
        min_eigenvalue: None,
        power_sum: state.size(),
    })
}

/// Whether no weight's prox step, under its curvature bound, jumps to, from or across zero.
pub(super) fn is_coordinate_minimum(
    state: &LqPoint<'_>,
    survey: &mut Survey,
    lambda: f64,
) -> Result<bool> {
    let (problem, residuals) = (state.problem, state.residuals()?);
    let stays = |weight: Weight| {
        let (column, feature) = (weight.place.column, weight.place.feature);
        let rest = state.sizes[column] - weight.size(state.shape.q);
        let cost = state.shape.coordinate(lambda, weight.factor, rest);
        let slope = problem.view.column(feature).dot(problem.part(&residuals, column));
        same_side(weight.value, safe_step(state, weight, cost, slope))
    };
    survey.update(state)?;
    let zeros = survey.candidates(state, lambda)?;
    let zeros = zeros.iter().map(|&place| Weight::new(problem, place, 0.0));
    Ok(state.weights.iter().copied().filter(Weight::is_penalised).chain(zeros).all(stays))
}

/// The smallest eigenvalue of the Hessian in the non-zero weights as the penalty sees them, with
/// the unpenalised values eliminated. `None` if there are no such weights, or too many.
pub(super) fn smallest_eigenvalue(
    state: &LqPoint<'_>,
    lambda: f64,
    monitor: &mut Monitor<'_>,
) -> Result<Option<f64>> {
    let gradient = Gradient::at(state, lambda)?;
    let count = gradient.total.len();
    if state.size() == 0.0 || count > LARGEST_HESSIAN {
        return Ok(None);
    }
    let (mut hessian, mut dense) =
        (SupportHessian::new(state, &gradient, lambda)?, Symmetric::zeros(count)?);
    let (mut unit, mut metric) = (memory::zeros(count)?, memory::zeros(count)?);
    for j in 0..count {
        unit[j] = 1.0;
        if monitor.should_stop(hessian.multiply(&unit, dense.column_mut(j))) {
            return Ok(None);
        }
        unit[j] = 0.0;
        metric[j] = state.weights.get(j).map_or(0.0, |weight| weight.factor * weight.factor);
    }
    dense.add_diagonal(|j| if metric[j] == 0.0 { LEAST_CURVATURE } else { 0.0 });
    dense.smallest_eigenvalue(&metric, monitor)
}
