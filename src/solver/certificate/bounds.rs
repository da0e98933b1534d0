//! The multipliers of the weights' bounds.
//!
//! For any `m ≥ 0`, a weight that is at most `b` has `m·(w − b) ≤ 0`. Adding that term can only lower the
//! minimum. So a bound may take any outward part `m` of a gradient, at a cost of `m·b` to the dual
//! objective. It takes just what the penalty cannot, which loses nothing at a minimiser.

use super::allowance::Allowance;
use crate::kernel::{self, Sum};
use crate::penalty::NormSum;
use crate::problem::{Iterate, Problem};
use crate::{Result, memory};
use alloc::vec::Vec;

/// A penalised weight's bound gets a multiplier once the weight has gone this share of the way to it.
const NEAR: f64 = 0.5;
/// An unpenalised one's must be pressed by this share of the sizes of its gradient's terms.
const LEAST_PRESSURE: f64 = 1e-9;

/// Takes the multipliers of penalised weights out of their rows of `gradient`, and returns the cost.
/// The gradient and the weights are as the penalty sees them, with a row for each of `features`.
pub(super) fn absorb(
    problem: Problem<'_>,
    sum: &NormSum,
    features: &[u32],
    weights: &[f64],
    gradient: &mut [f64],
) -> Result<f64> {
    let (columns, slopes, mut cost) = (problem.columns, sum.slopes(weights)?, Sum::default());
    let rows =
        gradient.chunks_mut(columns).zip(weights.chunks(columns).zip(slopes.chunks(columns)));
    for (&feature, (gradient, (weights, slopes))) in features.iter().zip(rows) {
        let (bounds, factor) =
            (problem.view.bounds_of(feature as usize), problem.view.factors[feature as usize]);
        for (g, (&weight, &slope)) in gradient.iter_mut().zip(weights.iter().zip(slopes)) {
            let bound = factor * bounds.reach(weight);
            if weight * *g < 0.0 && weight.abs() >= NEAR * bound && g.abs() > slope {
                cost.add((g.abs() - slope) * bound);
                *g = slope.copysign(*g);
            }
        }
    }
    Ok(cost.value())
}

/// The unpenalised weights that their bounds hold, as `(feature, column)` in rising order. Their gradients
/// need not be 0.
#[derive(Default)]
pub(super) struct Pinned(Vec<(u32, usize)>);

impl Pinned {
    /// Among the `free` features. A softmax cannot see a shift of a row, so it pins whole rows, and only
    /// those that touch both their bounds.
    pub fn new(
        problem: Problem<'_>,
        free: &[u32],
        iterate: &Iterate,
        slopes: &[f64],
    ) -> Result<Self> {
        let (view, mut pinned) = (problem.view, Vec::new());
        if view.bounds.is_empty() || free.is_empty() {
            return Ok(Self(pinned));
        }
        let shares = problem.targets.shares.iter().cycle();
        let residuals =
            memory::collect(slopes.iter().zip(shares).map(|(slope, share)| slope * share))?;
        let sizes = memory::collect(residuals.iter().map(|residual| residual.abs()))?;
        for &feature in free {
            let (x, bounds) = (view.column(feature as usize), view.bounds_of(feature as usize));
            let slot = iterate.features.binary_search(&feature).ok();
            let weight = |k: usize| {
                slot.map_or(0.0, |slot| bounds.snap(iterate.weights[slot * problem.columns + k]))
            };
            let touches = |bound: f64| (0..problem.columns).any(|k| weight(k) == bound);
            let is_pressed = |k: usize| {
                let mut sums =
                    [x.dot(problem.part(&residuals, k)), x.absolute_dot(problem.part(&sizes, k))];
                problem.targets.reduction.sum(&mut sums);
                let [gradient, size] = sums;
                let edge = if gradient > 0.0 { bounds.lower } else { bounds.upper };
                weight(k) == edge && gradient.abs() > LEAST_PRESSURE * size
            };
            let is_whole_row =
                problem.is_coupled().then(|| touches(bounds.lower) && touches(bounds.upper));
            for column in
                (0..problem.columns).filter(|&k| is_whole_row.unwrap_or_else(|| is_pressed(k)))
            {
                memory::push(&mut pinned, (feature, column))?;
            }
        }
        Ok(Self(pinned))
    }

    /// The features of `free` that are not pinned in a column.
    pub fn others(&self, free: &[u32], column: usize) -> Result<Vec<u32>> {
        memory::collect(
            free.iter()
                .copied()
                .filter(|&feature| self.0.binary_search(&(feature, column)).is_err()),
        )
    }

    /// The most that these weights can gain within their bounds, for any gradient within its error.
    pub fn cost(&self, problem: Problem<'_>, slopes: &[f64], allowance: &Allowance) -> f64 {
        let cost = |&(feature, column): &(u32, usize)| {
            let (view, feature) = (problem.view, feature as usize);
            let gradient = view
                .column(feature)
                .accurate_dot(&problem.targets.shares, problem.part(slopes, column));
            let gradient = problem.targets.reduction.sum_of(gradient);
            let (error, bounds) =
                (allowance.of_accurate_gradient(problem, feature), view.bounds_of(feature));
            let gain = |pull: f64, reach: f64| if pull <= 0.0 { 0.0 } else { pull * reach };
            kernel::max(gain(error - gradient, bounds.upper), gain(error + gradient, -bounds.lower))
        };
        let total = self.0.iter().map(cost).sum::<Sum>().value();
        if total.is_nan() { f64::INFINITY } else { total }
    }
}
