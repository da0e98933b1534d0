//! The dual objective, from any duals: a quick estimate of the bound that `proof` gives.
//!
//! For duals `0 ≤ β ≤ share` it is `Σ β·target − penalty*(X'(β·y))`. The conjugate is finite only
//! if each unpenalised column, the intercept included, has `x'(β·y) = 0`, so that comes first.

use super::task::{Meter, Task, Weights, rounding_of_products};
use crate::design::{RowMajor, View};
use crate::kernel::{self, vectorized};
use crate::linear::{ConjugateGradients, LinearMap};
use crate::{Result, memory};
use alloc::vec::Vec;

/// A penalty is far below the tolerance if it is under this share of it.
const NEGLIGIBLE_PENALTY: f64 = 0.01;
/// Duals are balanced to this share of the rounding noise, and each pass is solved to this share of
/// that.
const ACCURACY: f64 = 0.25;
/// A dual at its upper limit still moves, at this share of its size.
const LEAST_ROOM: f64 = 0.01;
/// Conjugate gradients get twice the steps of exact arithmetic and some to spare, up to a limit.
const SPARE_STEPS: usize = 10;
const MOST_STEPS: usize = 300;

pub(super) struct DualBound {
    pub value: f64,
    /// The argument of the conjugate: features by classes.
    pub point: Vec<f64>,
}

/// Some features' rows, the scales that their columns were multiplied by, and their penalty factors.
pub(super) type ScaledFeatures<'a> = (&'a RowMajor, &'a [f64], &'a [f64]);

/// The dual objective over these columns. It steers the sweeps, and proves nothing.
pub(super) fn estimate(
    task: &Task<'_>,
    columns: ScaledFeatures<'_>,
    weights: &Weights,
    duals: &[f64],
    meter: &mut Meter<'_, '_>,
) -> Result<DualBound> {
    best_choice_of_free(task, weights, duals, |free| {
        estimate_with_free(task, columns, weights, duals, free, meter)
    })
}

/// The bound with the unpenalised features free, or if it is better, with those too whose penalty
/// is far below the tolerance. That may be easier to certify as none at all.
pub(super) fn best_choice_of_free(
    task: &Task<'_>,
    weights: &Weights,
    duals: &[f64],
    mut bound_with: impl FnMut(&[u32]) -> Result<DualBound>,
) -> Result<DualBound> {
    let up_to = |most: f64| {
        memory::collect(weights.features.iter().copied().filter(|&t| task.strength(t) <= most))
    };
    let length = weights.values.iter().map(|u| u.abs()).sum::<f64>();
    let negligible = NEGLIGIBLE_PENALTY * task.tolerance * kernel::sum(duals) / length.max(1.0);
    let (free, nearly_free) = (up_to(0.0)?, up_to(negligible)?);
    let plain = bound_with(&free)?;
    if nearly_free.len() <= free.len() {
        return Ok(plain);
    }
    let other = bound_with(&nearly_free)?;
    Ok(if other.value >= plain.value { other } else { plain })
}

fn estimate_with_free(
    task: &Task<'_>,
    (rows, scales, factors): ScaledFeatures<'_>,
    weights: &Weights,
    duals: &[f64],
    free: &[u32],
    meter: &mut Meter<'_, '_>,
) -> Result<DualBound> {
    let (mut duals, count) = (memory::copied(duals)?, factors.len());
    let mut gradient = memory::zeros(memory::area(count, task.penalty.width)?)?;
    let mut linear = 0.0;
    for (class, duals) in duals.chunks_mut(task.shares.len()).enumerate() {
        let signs = task.part(task.signs, class);
        let length = weights.class(class).iter().map(|u| u.abs()).sum::<f64>();
        if !balance(task, free, signs, duals, meter)? {
            duals.fill(0.0);
        }

        let gradient = &mut gradient[class * count..][..count];
        meter.add(rows.combine(duals, signs, gradient));
        // A slope is known only to within this. Using the doubt costs it again, times the weight.
        let noise = noise(task, free, duals);
        for (slope, scale) in gradient.iter_mut().zip(scales) {
            *slope = kernel::max(0.0, slope.abs() - noise * scale).copysign(*slope);
        }
        let error = rounding_of_products(duals.len());
        let gain = |dual: f64, target: f64| dual * (target - error * target.abs());
        linear += vectorized!(kernel::sum_of(duals, task.part(task.targets, class), gain));
        linear -= 2.0 * noise * length;
    }
    let point = task.penalty.dual_point(&gradient, factors)?;
    meter.add(4 * point.len());
    Ok(DualBound { value: task.penalty.best_dual_value(linear, &point)?.max(0.0), point })
}

/// The rounding error of `x'(β·y)` for a column with no value above 1. It includes the caller's
/// rounding of free columns that lay far from zero, which keeps them from being exactly dependent.
fn noise(task: &Task<'_>, free: &[u32], duals: &[f64]) -> f64 {
    const MOST_FROM_CENTRES: f64 = 1e-8;
    let features = free.iter().filter(|&&feature| (feature as usize) < task.view.features());
    let centres: f64 = features.map(|&feature| task.view.scaled_centre(feature).abs()).sum();
    let terms = vectorized!(duals.iter().filter(|&&dual| dual != 0.0).count());
    (rounding_of_products(terms) + (f64::EPSILON * centres).min(MOST_FROM_CENTRES))
        * vectorized!(kernel::sum(duals))
}

/// Moves one class's duals, within their box, until `x'(β·y)` is rounding noise for each feature
/// of `free`. Says whether they got there.
///
/// Each pass projects onto the constraints in a metric that keeps zeros at zero and moves duals
/// near their upper limit little. The constraints are homogeneous, so scaling restores the box.
pub(super) fn balance(
    task: &Task<'_>,
    free: &[u32],
    signs: &[f64],
    duals: &mut [f64],
    meter: &mut Meter<'_, '_>,
) -> Result<bool> {
    const PASSES: usize = 6;
    for _ in 0..PASSES {
        let signed =
            memory::collect_exact(duals.iter().zip(signs).map(|(dual, sign)| dual * sign))?;
        let residual =
            memory::collect(free.iter().map(|&t| task.view.column(t as usize).dot(&signed)))?;
        let noise = ACCURACY * noise(task, free, duals);
        meter.add(task.view.entries_of(free) + duals.len());
        if kernel::largest(&residual) <= noise {
            return Ok(true);
        }
        let room = duals
            .iter()
            .zip(task.shares)
            .map(|(dual, share)| dual * (1.0 + LEAST_ROOM - dual / share));
        let room = vectorized!(memory::collect_exact(room))?;
        let shift = least_squares(task, free, &room, residual, ACCURACY * noise, meter)?;
        let mut excess = 0;
        vectorized!({
            let (moves, limits) = (room.iter().zip(&shift), signs.iter().zip(task.shares));
            for (dual, ((room, shift), (sign, share))) in duals.iter_mut().zip(moves.zip(limits)) {
                *dual = kernel::max(*dual - room * sign * shift, 0.0);
                // Positive numbers order as their bits do, and integer maxima vectorise.
                excess = (*dual / share).to_bits().max(excess);
            }
        });
        let excess = f64::from_bits(excess);
        if excess > 1.0 {
            let terms = duals.iter_mut().zip(task.shares);
            terms.for_each(|(dual, &share)| *dual = kernel::min(*dual / excess, share));
        }
    }
    Ok(false)
}

/// `X' diag(room) X`, for some features.
struct WeightedGram<'a> {
    view: &'a View<'a>,
    features: &'a [u32],
    room: &'a [f64],
    scores: Vec<f64>,
    work: usize,
}

impl WeightedGram<'_> {
    fn find_scores(&mut self, weights: &[f64]) {
        self.scores.fill(0.0);
        self.view.add_columns(self.features, weights.iter().copied(), &mut self.scores);
    }
}

impl LinearMap for WeightedGram<'_> {
    fn multiply(&mut self, v: &[f64], out: &mut [f64]) -> usize {
        self.find_scores(v);
        vectorized!(self.scores.iter_mut().zip(self.room).for_each(|(score, room)| *score *= room));
        for (out, &feature) in out.iter_mut().zip(self.features) {
            *out = self.view.column(feature as usize).dot(&self.scores);
        }
        let work = 2 * (self.view.entries_of(self.features) + self.scores.len());
        self.work += work;
        work
    }
}

/// `Xθ` for the solution of `X' diag(room) X θ = residual`, to about this accuracy in the residual.
fn least_squares(
    task: &Task<'_>,
    features: &[u32],
    room: &[f64],
    mut residual: Vec<f64>,
    accuracy: f64,
    meter: &mut Meter<'_, '_>,
) -> Result<Vec<f64>> {
    let diagonal = memory::collect(features.iter().map(|&feature| {
        let sum = task.view.column(feature as usize).weighted_squares(room);
        if sum > 0.0 { sum } else { f64::INFINITY }
    }))?;
    let solver = ConjugateGradients {
        diagonal: &diagonal,
        reduction: accuracy / kernel::largest(&residual),
        most_steps: (2 * features.len() + SPARE_STEPS).min(MOST_STEPS),
    };
    let (scores, mut solution) = (memory::zeros(room.len())?, memory::zeros(features.len())?);
    let mut gram = WeightedGram { view: task.view, features, room, scores, work: 0 };
    solver.improve(&mut gram, &mut solution, &mut residual, meter.monitor)?;
    gram.find_scores(&solution);
    meter.add(gram.work);
    Ok(gram.scores)
}
