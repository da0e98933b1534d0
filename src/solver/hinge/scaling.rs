//! The scale of each working feature, which preconditions the iteration.

use super::splitting::SplittingState;
use super::task::Task;
use crate::{Result, memory};
use alloc::vec::Vec;

/// An example whose dual is at its upper limit counts as this share of one on a margin.
const AT_LIMIT: f64 = 0.05;
/// This share of the count is spread over all the examples.
const SPREAD: f64 = 0.1;

/// Scales that even out the columns over the examples that matter, as far as the penalty's prox
/// allows, and give those rows a mean square of 1.
pub(super) fn scales(task: &Task<'_>, state: &SplittingState, factors: &[f64]) -> Result<Vec<f64>> {
    let squares = mean_squares(task, state)?;
    let even =
        |&square: &f64| if square > 0.0 { 1.0 / libm::sqrt(libm::sqrt(square)) } else { 1.0 };
    let mut scales = memory::collect(squares.iter().map(even))?;
    let mass = |scales: &[f64], counted: &dyn Fn(usize) -> bool| -> f64 {
        (0..scales.len()).filter(|&t| counted(t)).map(|t| scales[t] * scales[t] * squares[t]).sum()
    };
    if !task.penalty.takes_unequal_factors() {
        let penalised = |slot: usize| factors[slot] > 0.0;
        let least = factors.iter().filter(|&&f| f > 0.0).fold(f64::MAX, |least, &f| least.min(f));
        let before = mass(&scales, &penalised);
        (0..scales.len()).filter(|&t| penalised(t)).for_each(|t| scales[t] = least / factors[t]);
        let gain = libm::sqrt(before / mass(&scales, &penalised));
        let gain = if gain.is_normal() { gain } else { 1.0 };
        (0..scales.len()).filter(|&t| penalised(t)).for_each(|t| scales[t] *= gain);
    }
    let length = libm::sqrt(mass(&scales, &|_| true));
    let length = if length.is_normal() { length } else { 1.0 };
    scales.iter_mut().for_each(|scale| *scale = (*scale / length).max(f64::MIN_POSITIVE));
    Ok(scales)
}

/// Each working feature's mean square, mostly over the examples that lie on a margin.
fn mean_squares(task: &Task<'_>, state: &SplittingState) -> Result<Vec<f64>> {
    let height = task.shares.len();
    let mut counts = memory::zeros(height)?;
    for duals in state.duals.chunks(height) {
        for (count, (&dual, &share)) in counts.iter_mut().zip(duals.iter().zip(task.shares)) {
            *count += match dual {
                0.0 => 0.0,
                _ if dual < share => 1.0,
                _ => AT_LIMIT,
            };
        }
    }
    let total = counts.iter().sum::<f64>();
    let spread = (SPREAD * total).max(1.0);
    counts
        .iter_mut()
        .for_each(|count| *count = (*count + spread / height as f64) / (total + spread));
    memory::collect(
        state
            .weights
            .features
            .iter()
            .map(|&t| task.view.column(t as usize).weighted_squares(&counts)),
    )
}
