//! Whether a fit has yet to reach a feature that carries signal.
//!
//! A penalty lets features in by the size of their gradients. So held-out scores can turn on large
//! noisy features, long before a small informative one enters. A gradient over its own standard error
//! has no such scale. With residuals `r` and shares `s`, that is the score statistic
//!
//! ```text
//! z = Σ s·r·(x − m) / √(½ Σ s²·|r|·(x − m)²)
//! ```
//!
//! where `m` is the mean under the weights `s²|r|`. Half of `|r|` has the variance of `r` as its mean.
//! Unlike `r²`, it does not take the absence of a rare class for evidence.

use crate::design::{Bulk, View};
use crate::problem::Iterate;
use crate::{PathPoint, Result, kernel, memory};
use alloc::vec::Vec;

/// A value counts as at most so many typical distances from its column's middle. An outlier would
/// otherwise hide the signal in the rest.
const FURTHEST_VALUE: f64 = 20.0;
/// A sum of squares about the mean is known to this share of the sum about 0.
const CANCELLATION: f64 = 1e-12;

/// Whether some penalised weight's `z` is above `√(2 ln 2N)`, which `N` noises seldom reach.
pub(super) fn is_waiting(view: &View<'_>, fit: PathPoint<'_>) -> Result<bool> {
    let (targets, residuals) = (&view.targets, residuals(view, fit)?);
    let shares = targets.shares.iter().cycle();
    let weights = memory::collect(residuals.iter().zip(shares).map(|(r, share)| share * r.abs()))?;
    let columns = || residuals.chunks(targets.rows).zip(weights.chunks(targets.rows));
    let totals =
        targets.reduction.sums(columns().map(|(r, w)| [kernel::sum(r), kernel::sum(w)]))?;
    let penalised =
        memory::collect((0..view.features() as u32).filter(|&t| view.factors[t as usize] > 0.0))?;
    let limit = 2.0 * libm::log(2.0 * penalised.len() as f64 * targets.columns as f64);

    for batch in penalised.chunks(view.batch().div_ceil(targets.columns)) {
        let bulks = batch.iter().zip(view.bulks(batch)?);
        let terms = bulks.filter_map(|(&t, bulk)| Some((t, bulk?))).flat_map(|(feature, bulk)| {
            columns().map(move |column| moments(view, feature as usize, bulk, column))
        });
        let stands_out = |([slope, sum, squares], &[net, mass]): ([f64; 3], &[f64; 2])| {
            let mean = if view.intercept { sum / mass } else { 0.0 };
            let (slope, variance) =
                (slope - mean * net, 0.5 * (squares - mean * sum).max(CANCELLATION * squares));
            slope * slope > limit * variance
        };
        if targets.reduction.sums(terms)?.into_iter().zip(totals.iter().cycle()).any(stands_out) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// `Σ r·x`, `Σ w·x` and `Σ w·x²` over this rank's examples, for a feature's clamped values `x`.
fn moments(
    view: &View<'_>,
    feature: usize,
    Bulk { middle, distance }: Bulk,
    (residuals, weights): (&[f64], &[f64]),
) -> [f64; 3] {
    let distance = distance.max(f64::MIN_POSITIVE);
    let origin = if view.intercept { 0.0 } else { middle / distance };
    let (mut slope, mut sum, mut squares) = (0.0, 0.0, 0.0);
    view.column(feature).for_each(|row, x| {
        let x = origin + ((x - middle) / distance).clamp(-FURTHEST_VALUE, FURTHEST_VALUE);
        slope += residuals[row] * x;
        sum += weights[row] * x;
        squares += weights[row] * x * x;
    });
    [slope, sum, squares]
}

/// Each example's share times the loss's derivative in each of its scores.
fn residuals(view: &View<'_>, fit: PathPoint<'_>) -> Result<Vec<f64>> {
    let (targets, loss) = (&view.targets, fit.model.options.loss);
    let columns = targets.columns;
    let Iterate { features, weights, intercepts } =
        Iterate::from_entries(view, fit.point.weights.iter(), fit.intercepts())?;
    let mut values = memory::zeros(targets.rows * columns)?;
    view.scores(&features, &weights, &intercepts, &mut values);
    let (mut scores, mut slopes) = (memory::copied(&intercepts)?, intercepts);
    for (row, (&label, share)) in targets.labels.iter().zip(&targets.shares).enumerate() {
        scores
            .iter_mut()
            .zip(values[row..].iter().step_by(targets.rows))
            .for_each(|(z, v)| *z = *v);
        if targets.sets.is_some() {
            for (column, (score, slope)) in scores.chunks(1).zip(slopes.chunks_mut(1)).enumerate() {
                loss.evaluate(score, usize::from(targets.sign(row, column) > 0.0), Some(slope));
            }
        } else {
            loss.evaluate(&scores, label as usize, Some(&mut slopes));
        }
        let outputs = values[row..].iter_mut().step_by(targets.rows);
        outputs.zip(&slopes).for_each(|(value, slope)| *value = share * slope);
    }
    Ok(values)
}
