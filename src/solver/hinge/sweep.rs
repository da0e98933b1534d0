//! One step on a working set of features: a prox step, then a sweep over the duals.
//!
//! With `g = X'(β·y)` and step `τ`, that is
//!
//! ```text
//! z⁺ = prox(z + τg),   p = 2z⁺ − z,   then for each example in random order:
//! βᵢ ← clip(βᵢ + (targetᵢ − yᵢxᵢ'p)/(τ‖xᵢ‖²), 0, shareᵢ),   p ← p + τ·Δβᵢ·yᵢxᵢ
//! ```
//!
//! It is Douglas-Rachford splitting, with the prox of the loss (a ridge support vector machine) cut
//! down to one pass of dual coordinate ascent.

use super::active::{Active, ActiveExample};
use super::splitting::SplittingState;
use super::task::{Meter, Task, Weights};
use crate::design::RowMajor;
use crate::kernel::{self, vectorized};
use crate::{Result, memory};
use alloc::vec::Vec;

/// Keeps the step of an empty example finite.
const LEAST_SQUARE: f64 = 1e-30;
/// A dual at zero wakes only for a shortfall of this share of the sweep's largest. It would then
/// have to be visited.
const WAKING_SHORTFALL: f64 = 0.1;
/// About the multiply-adds that a prox, and a visit to an example, take whatever their size.
const PROX_OVERHEAD: usize = 64;
pub(super) const VISIT_OVERHEAD: usize = 24;

/// Weights in the scaled coordinates `z`, and duals.
pub(super) struct Pair {
    pub z: Vec<f64>,
    pub duals: Vec<f64>,
}

impl Pair {
    pub fn copy(&self) -> Result<Self> {
        Ok(Self { z: memory::copied(&self.z)?, duals: memory::copied(&self.duals)? })
    }
}

/// The sweeps since the last restart.
pub(super) struct Epoch {
    pub anchor: Pair,
    pub now: Pair,
    /// The sum of each change times the sweeps before it: the mean is `now − lag/sweeps`.
    lag: Pair,
    pub sweeps: usize,
}

impl Epoch {
    pub fn new(anchor: Pair) -> Result<Self> {
        let (z, duals) = (memory::zeros(anchor.z.len())?, memory::zeros(anchor.duals.len())?);
        Ok(Self { now: anchor.copy()?, anchor, lag: Pair { z, duals }, sweeps: 0 })
    }
}

/// The problem on some features, in the coordinates `z = weight/scale`.
pub(super) struct WorkingSet<'a> {
    pub task: &'a Task<'a>,
    pub features: Vec<u32>,
    pub scales: Vec<f64>,
    /// The penalty's factors for `z`.
    pub factors: Vec<f64>,
    pub rows: RowMajor,
    /// `‖xᵢ‖²`.
    pub squares: Vec<f64>,
}

impl<'a> WorkingSet<'a> {
    /// The features that the state holds. `all` has the rows of every feature.
    pub fn new(
        task: &'a Task<'a>,
        all: &RowMajor,
        state: &SplittingState,
        meter: &mut Meter<'_, '_>,
    ) -> Result<Self> {
        let features = memory::copied(&state.weights.features)?;
        let mut factors = task.factors(&features)?;
        let scales = super::scaling::scales(task, state, &factors)?;
        factors.iter_mut().zip(&scales).for_each(|(factor, scale)| *factor *= scale);
        let rows = if features.len() == task.penalty.factors().len() {
            all.rescaled(&scales)?
        } else {
            RowMajor::new(task.view, &features, &scales)?
        };
        let square = |row| rows.row(row).squares().max(LEAST_SQUARE);
        let squares = memory::collect_exact((0..task.shares.len()).map(square))?;
        meter.add(4 * task.view.entries_of(&features));
        Ok(Self { task, features, scales, factors, rows, squares })
    }

    pub fn pair(&self, state: &SplittingState) -> Result<Pair> {
        let z = state.weights.values.iter().zip(self.scales.iter().cycle()).map(|(u, s)| u / s);
        Ok(Pair { z: memory::collect(z)?, duals: memory::copied(&state.duals)? })
    }

    pub fn weights(&self, z: &[f64]) -> Result<Weights> {
        let values = z.iter().zip(self.scales.iter().cycle()).map(|(z, scale)| z * scale);
        Ok(Weights { features: memory::copied(&self.features)?, values: memory::collect(values)? })
    }

    pub fn gradient(&self, duals: &[f64], meter: &mut Meter<'_, '_>) -> Result<Vec<f64>> {
        let (task, count) = (self.task, self.features.len());
        let mut gradient = memory::zeros(count * task.penalty.width)?;
        for (class, out) in gradient.chunks_mut(count.max(1)).enumerate() {
            meter.add(self.rows.combine(
                task.part(duals, class),
                task.part(task.signs, class),
                out,
            ));
        }
        Ok(gradient)
    }

    /// `z ← prox(z + τg)`.
    fn prox_step(
        &self,
        z: &mut [f64],
        gradient: &[f64],
        steps: &[f64],
        meter: &mut Meter<'_, '_>,
    ) -> Result<()> {
        let count = self.features.len().max(1);
        for ((z, gradient), &step) in z.chunks_mut(count).zip(gradient.chunks(count)).zip(steps) {
            vectorized!(kernel::add_scaled(z, step, gradient));
        }
        meter.add(self.task.penalty.prox_work() * z.len() + PROX_OVERHEAD);
        self.task.penalty.prox(z, &self.factors, steps)
    }

    /// One step of the method. It keeps the gradient up to date.
    pub fn sweep(
        &self,
        epoch: &mut Epoch,
        gradient: &mut [f64],
        active: &mut [Active],
        state: &mut SplittingState,
        meter: &mut Meter<'_, '_>,
    ) -> Result<()> {
        let (count, mut probe) = (self.features.len(), memory::copied(&epoch.now.z)?);
        self.prox_step(&mut epoch.now.z, gradient, &state.steps, meter)?;
        for (probe, (z, lag)) in probe.iter_mut().zip(epoch.now.z.iter().zip(&mut epoch.lag.z)) {
            *lag += epoch.sweeps as f64 * (z - *probe);
            *probe = 2.0 * z - *probe;
        }
        for (class, active) in active.iter_mut().enumerate() {
            state.random.shuffle(&mut active.examples);
            let (probe, step) = (&mut probe[class * count..][..count], state.steps[class]);
            let start = memory::copied(probe)?;
            meter.add(self.ascend(epoch, class, step, probe, active));
            let (changes, rate) = (probe.iter().zip(&start), 1.0 / step);
            let terms = gradient[class * count..].iter_mut().zip(changes);
            vectorized!(terms.for_each(|(slope, (end, start))| *slope += rate * (end - start)));
        }
        epoch.sweeps += 1;
        Ok(())
    }

    /// One pass of coordinate ascent on a class's duals. Returns the work.
    fn ascend(
        &self,
        epoch: &mut Epoch,
        class: usize,
        step: f64,
        probe: &mut [f64],
        active: &mut Active,
    ) -> usize {
        let (task, age, mut work) = (self.task, epoch.sweeps as f64, 0);
        // An example much further from the margin than any that moved leaves the list.
        let reach = match core::mem::take(&mut active.largest_move) {
            0.0 => f64::INFINITY,
            largest => 2.0 * largest,
        };
        active.examples.retain_mut(
            |ActiveExample { row, stays, is_positive, target, share, square }| {
                let (x, at) =
                    (self.rows.row(*row as usize), class * task.shares.len() + *row as usize);
                let (sign, old) = (if *is_positive { 1.0 } else { -1.0 }, epoch.now.duals[at]);
                let shortfall = *target - sign * x.dot(probe);
                let new = kernel::min(kernel::max(old + shortfall / (step * *square), 0.0), *share);
                work += 2 * x.len() + VISIT_OVERHEAD;
                if new == old || (old == 0.0 && shortfall < WAKING_SHORTFALL * active.largest_move)
                {
                    return *stays && shortfall.abs() <= reach;
                }
                *stays = true;
                x.add_to(probe, step * (new - old) * sign);
                epoch.now.duals[at] = new;
                epoch.lag.duals[at] += age * (new - old);
                active.largest_move = kernel::max(shortfall.abs(), active.largest_move);
                true
            },
        );
        work
    }

    /// The mean of an epoch, after one more prox step, which restores exact zeros.
    pub fn mean(&self, epoch: &Epoch, steps: &[f64], meter: &mut Meter<'_, '_>) -> Result<Pair> {
        let (mut mean, share) = (epoch.now.copy()?, -1.0 / epoch.sweeps as f64);
        kernel::add_scaled(&mut mean.z, share, &epoch.lag.z);
        kernel::add_scaled(&mut mean.duals, share, &epoch.lag.duals);
        for duals in mean.duals.chunks_mut(self.task.shares.len()) {
            for (dual, &limit) in duals.iter_mut().zip(self.task.shares) {
                *dual = kernel::min(kernel::max(*dual, 0.0), limit);
            }
        }
        let gradient = self.gradient(&mean.duals, meter)?;
        self.prox_step(&mut mean.z, &gradient, steps, meter)?;
        Ok(mean)
    }
}
