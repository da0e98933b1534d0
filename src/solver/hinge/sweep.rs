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

use super::active::Active;
use super::design::{Rows, add_scaled, dot, exact};
use super::splitting::State;
use super::task::{Meter, Task, Weights};
use crate::kernel::{self, vectorized};
use crate::{Result, memory};
use alloc::vec::Vec;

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
pub(super) struct Run {
    pub anchor: Pair,
    pub now: Pair,
    /// The sum of each change times the sweeps before it: the mean is `now − lag/sweeps`.
    lag: Pair,
    pub sweeps: usize,
}

impl Run {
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
    pub rows: Rows,
    /// `‖xᵢ‖²`.
    pub squares: Vec<f64>,
}

impl<'a> WorkingSet<'a> {
    /// The features that the state holds. `all` has the rows of every feature.
    pub fn new(
        task: &'a Task<'a>,
        all: &Rows,
        state: &State,
        meter: &mut Meter<'_, '_>,
    ) -> Result<Self> {
        let features = memory::copied(&state.weights.features)?;
        let mut factors = task.factors(&features)?;
        let scales = super::scaling::scales(task, state, &factors)?;
        factors.iter_mut().zip(&scales).for_each(|(factor, scale)| *factor *= scale);
        let rows = if features.len() == task.design.features() {
            all.rescaled(&scales)?
        } else {
            Rows::new(task.design, &features, &scales)?
        };
        let square = |row| rows.get(row).values().iter().map(|x| x * x).sum::<f64>().max(1e-30);
        let squares = exact((0..task.shares.len()).map(square))?;
        meter.add(4 * task.design.entries(&features));
        Ok(Self { task, features, scales, factors, rows, squares })
    }

    pub fn pair(&self, state: &State) -> Result<Pair> {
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
        meter.add(self.task.penalty.prox_work() * z.len() + 64);
        self.task.penalty.prox(z, &self.factors, steps)
    }

    /// One step of the method. It keeps the gradient up to date.
    pub fn sweep(
        &self,
        run: &mut Run,
        gradient: &mut [f64],
        active: &mut [Active],
        state: &mut State,
        meter: &mut Meter<'_, '_>,
    ) -> Result<()> {
        let (count, mut probe) = (self.features.len(), memory::copied(&run.now.z)?);
        self.prox_step(&mut run.now.z, gradient, &state.steps, meter)?;
        for (probe, (z, lag)) in probe.iter_mut().zip(run.now.z.iter().zip(&mut run.lag.z)) {
            *lag += run.sweeps as f64 * (z - *probe);
            *probe = 2.0 * z - *probe;
        }
        for (class, active) in active.iter_mut().enumerate() {
            state.random.shuffle(&mut active.rows);
            let (probe, step) = (&mut probe[class * count..][..count], state.steps[class]);
            let start = memory::copied(probe)?;
            meter.add(self.ascend(run, class, step, probe, active));
            let (changes, rate) = (probe.iter().zip(&start), 1.0 / step);
            let terms = gradient[class * count..].iter_mut().zip(changes);
            vectorized!(terms.for_each(|(slope, (end, start))| *slope += rate * (end - start)));
        }
        run.sweeps += 1;
        Ok(())
    }

    /// One pass of coordinate ascent on a class's duals. Returns the work.
    fn ascend(
        &self,
        run: &mut Run,
        class: usize,
        step: f64,
        probe: &mut [f64],
        active: &mut Active,
    ) -> usize {
        let (task, age, mut work) = (self.task, run.sweeps as f64, 0);
        // An example much further from the margin than any that moved leaves the list.
        let reach = match core::mem::take(&mut active.largest_move) {
            0.0 => f64::INFINITY,
            largest => 2.0 * largest,
        };
        active.rows.retain_mut(|(row, stays)| {
            let row = *row as usize;
            let (x, at) = (self.rows.get(row), class * task.shares.len() + row);
            let (sign, old) = (task.signs[at], run.now.duals[at]);
            let shortfall = task.targets[at] - sign * dot(x, probe);
            let new = old + shortfall / (step * self.squares[row]);
            let new = kernel::min(kernel::max(new, 0.0), task.shares[row]);
            work += 2 * x.values().len() + 24;
            // A slight shortfall does not wake a dual, which would then have to be visited.
            if new == old || (old == 0.0 && shortfall < 0.1 * active.largest_move) {
                return *stays && shortfall.abs() <= reach;
            }
            *stays = true;
            add_scaled(probe, step * (new - old) * sign, x);
            run.now.duals[at] = new;
            run.lag.duals[at] += age * (new - old);
            active.largest_move = kernel::max(shortfall.abs(), active.largest_move);
            true
        });
        work
    }

    /// The mean of a run, after one more prox step, which restores exact zeros.
    pub fn mean(&self, run: &Run, steps: &[f64], meter: &mut Meter<'_, '_>) -> Result<Pair> {
        let (mut mean, share) = (run.now.copy()?, -1.0 / run.sweeps as f64);
        kernel::add_scaled(&mut mean.z, share, &run.lag.z);
        kernel::add_scaled(&mut mean.duals, share, &run.lag.duals);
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
