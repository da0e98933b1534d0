//! A proven lower bound on the minimum, over all features.
//!
//! The duals are made feasible for the free columns, with a proof of how nearly. Each other
//! feature's slope is then raised by all that it could be off, since a conjugate grows with it.

use super::estimate::{DualBound, balance, best_choice_of_free};
use super::task::{Meter, Task, Weights};
use crate::design::RowMajor;
use crate::kernel::{self, vectorized};
use crate::rounding::{self, ROUNDINGS_SHARE, Slack};
use crate::solver::unpenalised;
use crate::{Result, memory};

/// `all` has the rows of every feature.
pub(super) fn lower_bound(
    task: &Task<'_>,
    all: &RowMajor,
    weights: &Weights,
    duals: &[f64],
    meter: &mut Meter<'_, '_>,
) -> Result<DualBound> {
    best_choice_of_free(task, weights, duals, |free| bound_with_free(task, all, duals, free, meter))
}

fn bound_with_free(
    task: &Task<'_>,
    all: &RowMajor,
    duals: &[f64],
    free: &[u32],
    meter: &mut Meter<'_, '_>,
) -> Result<DualBound> {
    let (factors, mut duals) = (task.penalty.factors(), memory::copied(duals)?);
    let mut gradient = memory::zeros(memory::area(factors.len(), task.penalty.width)?)?;
    let (mut linear, mut is_proved) = (0.0, true);
    for (class, duals) in duals.chunks_mut(task.shares.len()).enumerate() {
        let (signs, targets) = (task.part(task.signs, class), task.part(task.targets, class));
        let proved = make_feasible(task, free, signs, duals, meter)?;
        let slack = proved.unwrap_or_default();
        is_proved &= proved.is_some();
        let gradient = &mut gradient[class * factors.len()..][..factors.len()];
        meter.add(all.combine(duals, signs, gradient));
        raise_by_errors(task, duals, slack, gradient);
        free.iter().for_each(|&feature| gradient[feature as usize] = 0.0);
        let error =
            rounding::of_sum(duals.len() / kernel::LANES + task.penalty.width) + slack.dilution;
        let gain = |dual: f64, target: f64| dual * (target - error * target.abs());
        linear += vectorized!(kernel::sum_of(duals, targets, gain));
    }
    let point = task.penalty.dual_point(&gradient, factors)?;
    meter.add(4 * point.len());
    let error = task.penalty.main.rounding(factors.len());
    let value = (task.penalty.best_dual_value(linear, &point)? - error * linear.abs()).max(0.0);
    // Without a proof the gradient still chooses the next working set.
    Ok(DualBound { value: if is_proved { value } else { 0.0 }, point })
}

/// Balances one class's duals on the free columns. `None` if that cannot be proved.
fn make_feasible(
    task: &Task<'_>,
    free: &[u32],
    signs: &[f64],
    duals: &mut [f64],
    meter: &mut Meter<'_, '_>,
) -> Result<Option<Slack>> {
    let features = &free[..free.partition_point(|&t| (t as usize) < task.view.features())];
    // This keeps duals at their limits better than the proof's own steps do.
    let mut balanced = memory::copied(duals)?;
    if balance(task, free, signs, &mut balanced, meter)? {
        duals.copy_from_slice(&balanced);
        if features.is_empty() {
            let slack = task.view.intercept.then(|| slack_of_intercept(duals, signs));
            return Ok(Some(slack.unwrap_or_default()));
        }
    }
    let terms = duals.iter().zip(signs).zip(task.shares);
    let mut slopes =
        memory::collect_exact(terms.map(|((dual, sign), share)| -sign * (dual / share)))?;
    let slack = unpenalised::balance(task.view, features, &mut slopes, meter.monitor)?;
    for (dual, (slope, share)) in duals.iter_mut().zip(slopes.iter().zip(task.shares)) {
        *dual = slope.abs() * share;
    }
    Ok(slack)
}

fn slack_of_intercept(duals: &[f64], signs: &[f64]) -> Slack {
    let (net, mass) =
        vectorized!((kernel::accurate_sum_of(duals, signs, |a, b| a * b), kernel::sum(duals)));
    Slack::of_imbalance(net, mass)
}

/// No column has a value above 1, so the duals' sum bounds every error. Where that would show
/// beside a feature's factor, its own column is weighed.
fn raise_by_errors(task: &Task<'_>, duals: &[f64], slack: Slack, gradient: &mut [f64]) {
    let rounding = rounding::of_sum(vectorized!(duals.iter().filter(|&&dual| dual != 0.0).count()));
    let error = |mass: f64| rounding * mass + slack.of_product(mass, 1.0);
    let (quick, factors) = (error(vectorized!(kernel::sum(duals))), task.penalty.factors());
    let least_factor = quick / (ROUNDINGS_SHARE * task.tolerance);
    let raise = |slope: &mut f64, by: f64| *slope += by.copysign(*slope);
    vectorized!(for (slope, &factor) in gradient.iter_mut().zip(factors) {
        raise(slope, if factor < least_factor { 0.0 } else { quick });
    });
    for feature in (0..factors.len()).filter(|&t| factors[t] < least_factor) {
        let mass = task.view.column(feature).absolute_dot(duals);
        raise(&mut gradient[feature], error(mass));
    }
}
