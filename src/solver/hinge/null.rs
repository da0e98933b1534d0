//! The model with an intercept alone, exactly.

use super::task::Task;
use crate::random::Random;
use crate::{Result, memory};

/// The duals that stay get this share of their limit.
const CONCENTRATION: f64 = 0.25;

/// Returns the best intercept of a class (0 if the problem has none), and writes optimal duals.
///
/// Example `i` has its kink at `b = yᵢ·targetᵢ`, where the loss's slope rises by its share. So the
/// best `b` is a weighted quantile of the kinks. The examples at that kink all get the same
/// fraction of their share, which keeps the gradient, and so the first lambda, small.
pub(super) fn fit_intercept(task: &Task<'_>, class: usize, duals: &mut [f64]) -> Result<f64> {
    let (signs, targets) = (task.part(task.signs, class), task.part(task.targets, class));
    let (shares, kink) = (task.shares, |row: usize| signs[row] * targets[row]);
    let mut intercept = 0.0;
    if task.view.intercept {
        let mut kinks = memory::collect((0..shares.len()).map(|row| (kink(row), shares[row])))?;
        kinks.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut slope =
            -shares.iter().zip(signs).filter(|(_, y)| **y > 0.0).map(|(s, _)| s).sum::<f64>();
        for (at, share) in kinks {
            (intercept, slope) = (at, slope + share);
            if slope >= 0.0 {
                break;
            }
        }
    }
    // The imbalance of the examples with a loss, and the shares of each sign at the kink.
    let (mut imbalance, mut tied) = (0.0, [0.0; 2]);
    for (row, dual) in duals.iter_mut().enumerate() {
        let shortfall = targets[row] - signs[row] * intercept;
        *dual = if shortfall > 0.0 { shares[row] } else { 0.0 };
        imbalance += *dual * signs[row];
        tied[usize::from(signs[row] > 0.0)] += if shortfall == 0.0 { shares[row] } else { 0.0 };
    }
    if task.view.intercept {
        let fraction = (imbalance.abs() / tied[usize::from(imbalance < 0.0)]).min(1.0);
        for row in (0..shares.len()).filter(|&row| kink(row) == intercept) {
            duals[row] = if signs[row] * imbalance < 0.0 { fraction * shares[row] } else { 0.0 };
        }
    }
    Ok(intercept)
}

/// Moves the small duals of tied examples onto a random few of them.
///
/// Under an intercept alone, all the examples outside a class lie on its margin. Sweeps would have
/// to visit every one whose dual is not zero.
pub(super) fn concentrate(shares: &[f64], duals: &mut [f64], random: &mut Random) {
    let mut carried = 0.0;
    let levels = shares.iter().map(|share| CONCENTRATION * share);
    for (dual, level) in duals.iter_mut().zip(levels).filter(|(d, level)| **d > 0.0 && **d < *level)
    {
        carried += *dual;
        *dual = if carried >= random.uniform() * level { level } else { 0.0 };
        carried -= *dual;
    }
}
