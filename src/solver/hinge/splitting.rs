//! Sweeps on a working set, with restarts.
//!
//! The iterates circle the solution. So the method restarts from their mean whenever the gap has
//! fallen enough, and then retunes its step.

use super::active;
use super::estimate::estimate;
use super::sweep::{Epoch, Pair, WorkingSet};
use super::task::{Best, Meter, Task, Weights};
use crate::norm::vector::Exponent;
use crate::random::Random;
use crate::{Result, kernel, memory};
use alloc::vec::Vec;

/// The least and the most sweeps between two checks.
const BATCH: (usize, usize) = (3, 50);
/// The first batch has at most so many sweeps, and each later one as many more as came before it.
const FIRST_BATCH: usize = 4;
/// The restart rules of Applegate et al. (2021): the gap has fallen to the first share; or to the
/// second, and is rising; or the epoch has had the third share of all sweeps.
const SUFFICIENT_DECAY: f64 = 0.2;
const NECESSARY_DECAY: f64 = 0.8;
const LONGEST_EPOCH: f64 = 0.36;
/// About the multiply-adds that a check takes for each score, besides its products.
const CHECK_WORK: usize = 16;
/// A step is retuned towards at most this multiple of itself, or its inverse.
const WIDEST_RETUNING: f64 = 1e2;
/// The limits of a step times the largest dual. While one side rests the step drifts, and past
/// these rounding would swallow the moves that bring it back.
const STEP_RANGE: (f64, f64) = (1e-5, 1e6);
const LONGEST_STEP: f64 = 1e250;
/// A batch of sweeps gets this multiple of the work of the last checks.
const SWEEPS_WORK_PER_CHECK: u64 = 2;

/// Where the iteration stands.
pub(super) struct SplittingState {
    pub weights: Weights,
    pub duals: Vec<f64>,
    /// `τ`, for each class.
    pub steps: Vec<f64>,
    pub random: Random,
}

/// A pair that has been checked.
struct CheckedPair {
    pair: Pair,
    shortfalls: Vec<f64>,
    objective: f64,
    bound: f64,
}

impl CheckedPair {
    fn gap(&self) -> f64 {
        self.objective - self.bound
    }
}

/// Iterates until the gap on the working set is at most `goal`, or for about `limit` sweeps.
/// Returns how many it took.
pub(super) fn run(
    set: &WorkingSet<'_>,
    state: &mut SplittingState,
    best: &mut Best,
    goal: impl Fn(&Best) -> f64,
    limit: usize,
    meter: &mut Meter<'_, '_>,
) -> Result<usize> {
    let (task, mut checks_began) = (set.task, meter.work);
    let first = check(set, set.pair(state)?, best, meter)?;
    let (mut restarts, mut batches) = (RestartRule::new(first.gap()), Batches::default());
    let (mut epoch, mut shortfalls) = (Epoch::new(first.pair)?, first.shortfalls);
    loop {
        let work = SWEEPS_WORK_PER_CHECK * (meter.work - checks_began);
        batches.sweep(set, &mut epoch, &shortfalls, state, work, meter)?;
        if meter.stopped || !kernel::sum(&epoch.now.z).is_finite() {
            state.weights = best.weights.on(&set.features, task.penalty.width)?;
            return Ok(batches.sweeps);
        }
        checks_began = meter.work;
        let last = check(set, epoch.now.copy()?, best, meter)?;
        let mean = check(set, set.mean(&epoch, &state.steps, meter)?, best, meter)?;
        shortfalls = memory::copied(&last.shortfalls)?;
        let chosen = if mean.gap() <= last.gap() { mean } else { last };
        if best.value.objective() - chosen.bound <= goal(best) || batches.sweeps >= limit {
            retune(set, &mut state.steps, &epoch.anchor, &chosen.pair);
            (state.weights, state.duals) = (set.weights(&chosen.pair.z)?, chosen.pair.duals);
            return Ok(batches.sweeps);
        }
        if restarts.is_due(chosen.gap(), epoch.sweeps, batches.sweeps) {
            retune(set, &mut state.steps, &epoch.anchor, &chosen.pair);
            restarts = RestartRule::new(chosen.gap());
            (epoch, shortfalls) = (Epoch::new(chosen.pair)?, chosen.shortfalls);
        }
    }
}

/// The sweeps so far, and how many duals the last batch of them moved to or from their upper limit.
#[derive(Default)]
struct Batches {
    sweeps: usize,
    moved: usize,
}

impl Batches {
    /// Sweeps over the unsettled examples, for about this much work.
    fn sweep(
        &mut self,
        set: &WorkingSet<'_>,
        epoch: &mut Epoch,
        shortfalls: &[f64],
        state: &mut SplittingState,
        work: u64,
        meter: &mut Meter<'_, '_>,
    ) -> Result<()> {
        let (until, before) = (meter.work + work, memory::copied(&epoch.now.duals)?);
        let mut active = active::unsettled(
            set.task,
            &set.squares,
            &before,
            shortfalls,
            self.moved,
            set.features.len(),
        )?;
        let mut gradient = set.gradient(&before, meter)?;
        for done in 0..(self.sweeps + FIRST_BATCH).min(BATCH.1) {
            if meter.stopped || (done >= BATCH.0 && meter.work >= until) {
                break;
            }
            set.sweep(epoch, &mut gradient, &mut active, state, meter)?;
            self.sweeps += 1;
        }
        self.moved = active::moved(set.task, &before, &epoch.now.duals);
        Ok(())
    }
}

/// The gaps at the last restart and at the last check.
struct RestartRule {
    anchor_gap: f64,
    last_gap: f64,
}

impl RestartRule {
    fn new(anchor_gap: f64) -> Self {
        Self { anchor_gap, last_gap: f64::INFINITY }
    }

    fn is_due(&mut self, gap: f64, epoch_sweeps: usize, all_sweeps: usize) -> bool {
        let is_rising = gap > core::mem::replace(&mut self.last_gap, gap);
        gap <= SUFFICIENT_DECAY * self.anchor_gap
            || (gap <= NECESSARY_DECAY * self.anchor_gap && is_rising)
            || epoch_sweeps as f64 >= LONGEST_EPOCH * all_sweeps as f64
    }
}

/// Finds a pair's gap on the working set, and offers its weights as the best.
fn check(
    set: &WorkingSet<'_>,
    pair: Pair,
    best: &mut Best,
    meter: &mut Meter<'_, '_>,
) -> Result<CheckedPair> {
    let (task, weights) = (set.task, set.weights(&pair.z)?);
    let shortfalls = task.shortfalls(&weights, meter)?;
    let columns = (&set.rows, &set.scales[..], &set.factors[..]);
    let bound = estimate(task, columns, &weights, &pair.duals, meter)?.value;
    let objective = best.offer(task, weights, &shortfalls)?;
    meter.add(CHECK_WORK * shortfalls.len());
    Ok(CheckedPair { pair, shortfalls, objective, bound })
}

/// The number of classes that must share a step.
fn tied_classes(task: &Task<'_>) -> usize {
    if task.penalty.takes_unequal_steps() { 1 } else { task.penalty.width }
}

/// Steps under which weights near 1 weigh as much as these duals.
pub(super) fn first_steps(task: &Task<'_>, duals: &[f64]) -> Result<Vec<f64>> {
    let (tied, height) = (tied_classes(task), task.shares.len());
    memory::collect(duals.chunks(tied * height).flat_map(|duals| {
        let step = libm::sqrt(tied as f64 / kernel::dot(duals, duals));
        core::iter::repeat_n(if step.is_finite() { step } else { height as f64 }, tied)
    }))
}

/// Moves the step halfway, in its logarithm, to the one under which the weights and the duals have
/// travelled equally far.
fn retune(set: &WorkingSet<'_>, steps: &mut [f64], from: &Pair, to: &Pair) {
    let tied = tied_classes(set.task);
    let (count, height) = (tied * set.features.len(), tied * set.squares.len());
    for (at, steps) in steps.chunks_mut(tied).enumerate() {
        let weights = from.z[at * count..][..count].iter().zip(&to.z[at * count..]);
        let duals = from.duals[at * height..][..height].iter().zip(&to.duals[at * height..]);
        let moved = duals.zip(set.squares.iter().cycle()).filter(|((a, b), _)| a != b);
        let primal = Exponent::TWO.norm(weights.map(|(a, b)| a - b));
        let dual = Exponent::TWO.norm(moved.map(|((a, b), x)| (a - b) * libm::sqrt(*x)));
        let ratio = (primal / dual / steps[0]).clamp(1.0 / WIDEST_RETUNING, WIDEST_RETUNING);
        let step = if ratio.is_nan() { steps[0] } else { steps[0] * libm::sqrt(ratio) };
        let largest = kernel::largest(&to.duals[at * height..][..height]);
        let step = if largest > 0.0 {
            step.clamp(STEP_RANGE.0 / largest, STEP_RANGE.1 / largest)
        } else {
            step
        };
        steps.fill(step.min(LONGEST_STEP));
    }
}
