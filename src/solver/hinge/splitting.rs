//! Sweeps on a working set, with restarts.
//!
//! The iterates circle the solution. So the method restarts from their mean whenever the gap has
//! fallen enough, and then retunes its step.

use super::active;
use super::certificate::lower_bound;
use super::sweep::{Pair, Run, WorkingSet};
use super::task::{Best, Meter, Weights};
use crate::norm::vector::Exponent;
use crate::random::Random;
use crate::{Result, kernel, memory};
use alloc::vec::Vec;

/// The least and the most sweeps between two checks.
const BATCH: (usize, usize) = (3, 50);

/// Where the iteration stands.
pub(super) struct State {
    pub weights: Weights,
    pub duals: Vec<f64>,
    /// `τ`, for each class.
    pub steps: Vec<f64>,
    pub random: Random,
}

/// A pair that has been checked.
struct Candidate {
    pair: Pair,
    shortfalls: Vec<f64>,
    gap: f64,
    bound: f64,
}

/// Iterates until the gap on the working set is at most `goal`, or for about `limit` sweeps.
/// Returns how many it took.
pub(super) fn run(
    set: &WorkingSet<'_>,
    state: &mut State,
    best: &mut Best,
    goal: impl Fn(&Best) -> f64,
    limit: usize,
    meter: &mut Meter<'_, '_>,
) -> Result<usize> {
    let (task, mut checks_began) = (set.task, meter.work);
    let first = check(set, set.pair(state)?, best, meter)?;
    let (mut anchor_gap, mut last_gap, mut least_gap) = (first.gap, f64::INFINITY, first.gap);
    let (mut run, mut shortfalls) = (Run::new(first.pair)?, first.shortfalls);
    let (mut total, mut moved) = (0, 0);
    loop {
        // Sweep for twice the work of the last checks.
        let until = meter.work + 2 * (meter.work - checks_began);
        let before = memory::copied(&run.now.duals)?;
        let mut active = active::unsettled(task, &before, &shortfalls, moved, set.features.len())?;
        let mut gradient = set.gradient(&before, meter)?;
        for done in 0..(total + 4).min(BATCH.1) {
            if meter.stopped || (done >= BATCH.0 && meter.work >= until) {
                break;
            }
            set.sweep(&mut run, &mut gradient, &mut active, state, meter)?;
            total += 1;
        }
        if meter.stopped || !kernel::sum(&run.now.z).is_finite() {
            state.weights = best.weights.on(&set.features, task.penalty.width)?;
            return Ok(total);
        }
        moved = active::moved(task, &before, &run.now.duals);

        checks_began = meter.work;
        let last = check(set, run.now.copy()?, best, meter)?;
        let mean = check(set, set.mean(&run, &state.steps, meter)?, best, meter)?;
        shortfalls = memory::copied(&last.shortfalls)?;
        let chosen = if mean.gap <= last.gap { mean } else { last };
        let gap = chosen.gap;
        let done = best.value.objective() - chosen.bound <= goal(best) || total >= limit;
        let restarts = gap <= 0.2 * anchor_gap
            || (gap <= 0.8 * anchor_gap && gap > last_gap)
            || run.sweeps as f64 >= 0.36 * total as f64;
        (last_gap, least_gap) = (gap, least_gap.min(gap));
        if restarts || done {
            let may_rise = gap <= 2.0 * least_gap;
            retune(set, &mut state.steps, &run.anchor, &chosen.pair, may_rise);
            if done {
                (state.weights, state.duals) = (set.weights(&chosen.pair.z)?, chosen.pair.duals);
                return Ok(total);
            }
            (anchor_gap, last_gap) = (gap, f64::INFINITY);
            (run, shortfalls) = (Run::new(chosen.pair)?, chosen.shortfalls);
        }
    }
}

/// Finds a pair's gap on the working set, and offers its weights as the best.
fn check(
    set: &WorkingSet<'_>,
    pair: Pair,
    best: &mut Best,
    meter: &mut Meter<'_, '_>,
) -> Result<Candidate> {
    let (task, weights) = (set.task, set.weights(&pair.z)?);
    let shortfalls = task.shortfalls(&weights, meter)?;
    let columns = (&set.rows, &set.scales[..], &set.factors[..]);
    let bound = lower_bound(task, columns, &weights, &pair.duals, meter)?.value;
    let objective = best.offer(task, weights, &shortfalls)?;
    meter.add(16 * shortfalls.len());
    Ok(Candidate { pair, shortfalls, gap: objective - bound, bound })
}

/// Moves the step halfway, in its logarithm, to the one under which the weights and the duals have
/// travelled equally far.
fn retune(set: &WorkingSet<'_>, steps: &mut [f64], from: &Pair, to: &Pair, may_rise: bool) {
    let tied = if set.task.penalty.takes_unequal_steps() { 1 } else { steps.len() };
    let (count, height) = (tied * set.features.len(), tied * set.squares.len());
    for (at, steps) in steps.chunks_mut(tied).enumerate() {
        let weights = from.z[at * count..][..count].iter().zip(&to.z[at * count..]);
        let duals = from.duals[at * height..][..height].iter().zip(&to.duals[at * height..]);
        let moved = duals.zip(set.squares.iter().cycle()).filter(|((a, b), _)| a != b);
        let primal = Exponent::TWO.norm(weights.map(|(a, b)| a - b));
        let dual = Exponent::TWO.norm(moved.map(|((a, b), x)| (a - b) * libm::sqrt(*x)));
        let ratio = (primal / dual / steps[0]).clamp(1e-2, if may_rise { 1e2 } else { 1.0 });
        if !ratio.is_nan() {
            steps.fill((steps[0] * libm::sqrt(ratio)).clamp(1e-100, 1e250));
        }
    }
}
