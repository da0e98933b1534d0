//! The hinge loss can be flat in an unpenalised weight. The fit takes the middle of that interval,
//! since at its edge a whole class may lie on the wrong side of zero.

use super::task::{Best, Meter, Task};
use crate::{Result, memory, rounding};
use alloc::vec::Vec;

/// Centres each unpenalised weight in turn, and the intercept last.
pub(super) fn centre(task: &Task<'_>, best: &mut Best, meter: &mut Meter<'_, '_>) -> Result<()> {
    let weights = &mut best.weights;
    let (mut shortfalls, count) = (task.shortfalls(weights, meter)?, weights.features.len());
    let mut has_moved = false;
    for (slot, &feature) in weights.features.iter().enumerate() {
        if task.view.factors.get(feature as usize).is_some_and(|&factor| factor > 0.0) {
            continue;
        }
        for (class, shortfalls) in shortfalls.chunks_mut(task.shares.len()).enumerate() {
            let (column, signs) =
                (task.view.column(feature as usize), task.part(task.signs, class));
            // A move passes example i's kink at shortfall/(y·x), where the slope rises by share·|x|.
            let (mut kinks, mut falling) = (memory::with_capacity(column.len())?, 0.0);
            column.for_each(|row, x| {
                let (rate, rise) = (signs[row] * x, task.shares[row] * x.abs());
                kinks.extend((x != 0.0).then_some((shortfalls[row] / rate, rise)));
                falling += if rate > 0.0 { rise } else { 0.0 };
            });
            if let Some(step) = middle_of_flat(kinks, falling) {
                weights.values[class * count + slot] += step;
                column.for_each(|row, x| shortfalls[row] -= step * signs[row] * x);
                has_moved = true;
            }
        }
    }
    if has_moved {
        *best = Best::new(task, core::mem::take(weights), meter)?;
    }
    Ok(())
}

/// The middle of the bounded interval on which the slope, which starts at `−falling`, is 0.
fn middle_of_flat(mut kinks: Vec<(f64, f64)>, falling: f64) -> Option<f64> {
    let (mut slope, noise) = (-falling, rounding::of_sum(2 * kinks.len()) * falling);
    // Bisect for the first kink after which the slope is not negative.
    let mut rest = &mut kinks[..];
    let mut next = f64::INFINITY;
    while !rest.is_empty() {
        let (below, kink, above) =
            rest.select_nth_unstable_by(rest.len() / 2, |a, b| a.0.total_cmp(&b.0));
        let after = slope + below.iter().map(|kink| kink.1).sum::<f64>() + kink.1;
        if after.abs() <= noise {
            let end = above.iter().fold(next, |end, kink| end.min(kink.0));
            return Some(kink.0.midpoint(end)).filter(|middle| middle.is_finite());
        }
        if after > 0.0 {
            (next, rest) = (kink.0, below);
        } else {
            (slope, rest) = (after, above);
        }
    }
    None
}
