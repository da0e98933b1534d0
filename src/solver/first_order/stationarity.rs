//! When a descent on a caller's own function has arrived, and when it has stalled.
//!
//! With no conjugate there is no duality gap. The test for a minimum looks only at the function
//! near the point, and compares like with like, so the start and the scale play no part in it.

use super::descent::{Composite, Descent};
use crate::random::Random;
use crate::{Result, kernel, memory};
use alloc::vec::Vec;

/// The relative error allowed for in a gradient that is a long sum.
const ROUNDING: f64 = 64.0 * f64::EPSILON;
/// Random moves tried at one point. A move can leave an entry of the gradient unchanged by chance.
const PROBES: usize = 4;

/// For each weight, an entry of a subgradient of the whole objective, and of its rounding error.
///
/// The prox took `v` to `x`, so `(v − x)/step` is a subgradient of the penalty at `x`. A step that
/// is too short to move `v` says nothing of the penalty, and then the error is large.
fn subgradient(descent: &Descent, penalised: usize) -> impl Iterator<Item = (f64, f64)> {
    let (step, gradient) = (descent.step(), descent.smooth().1);
    let entries = descent.before_prox().zip(descent.point()).zip(gradient).enumerate();
    entries.map(move |(at, ((v, x), &g))| match at < penalised {
        true => (g + (v - x) / step, f64::EPSILON * v.abs() / step),
        false => (g, 0.0),
    })
}

/// The largest entry of the subgradient after a step.
pub(super) fn residual(descent: &Descent, penalised: usize) -> f64 {
    subgradient(descent, penalised).fold(0.0, |top, (entry, _)| kernel::max(top, entry.abs()))
}

/// The test for a stationary point.
pub(super) struct Stationarity {
    tol: f64,
    /// How many of the first weights the prox acts on.
    penalised: usize,
    random: Random,
    /// The size of each entry of the subgradient that is not yet known to be negligible, or 0.
    unexplained: Vec<f64>,
    probe: Vec<f64>,
    gradient: Vec<f64>,
}

impl Stationarity {
    pub fn new(tol: f64, weights: usize, penalised: usize) -> Result<Self> {
        let blank = || memory::zeros(weights);
        let (unexplained, probe, gradient) = (blank()?, blank()?, blank()?);
        Ok(Self { tol, penalised, random: Random::new(0), unexplained, probe, gradient })
    }

    /// Whether the last step ended at a stationary point, where the penalty's term is `penalty`.
    pub fn holds(
        &mut self,
        descent: &Descent,
        penalty: f64,
        function: &mut dyn Composite,
    ) -> Result<bool> {
        let (point, step, (value, gradient)) = (descent.point(), descent.step(), descent.smooth());
        let size = value.abs() + penalty;
        // At a curvature of 1/step, the objective changes by its own size over this length.
        let length = libm::sqrt(size) * libm::sqrt(step);
        let (mut largest, mut imbalance) = (0.0, 0.0);
        for (at, (entry, error)) in subgradient(descent, self.penalised).enumerate() {
            let bound = entry.abs() + error;
            largest = kernel::max(largest, bound);
            imbalance += if at < self.penalised { bound * point[at].abs() } else { 0.0 };
            self.unexplained[at] = if bound <= self.tol * gradient[at].abs() { 0.0 } else { bound };
        }
        // The next step would gain at most tol² of the objective, or be lost in rounding.
        let settled = step * largest <= (self.tol * length).max(ROUNDING * kernel::largest(point));
        // Far out along a level valley of f, rounding hides a penalty that is all of the objective.
        let balanced = imbalance.min(penalty) <= libm::sqrt(self.tol) * size;
        Ok(size.is_finite()
            && settled
            && balanced
            && self.probes_explain(descent, ROUNDING * length, function)?)
    }

    /// Whether each entry is within the change that moving the weights by a relative `tol` makes in
    /// that entry of the gradient. This is Oettli and Prager's componentwise backward error, so a
    /// steep weight cannot excuse a flat one. Weights near 0 may move by `least`.
    fn probes_explain(
        &mut self,
        descent: &Descent,
        least: f64,
        function: &mut dyn Composite,
    ) -> Result<bool> {
        let explained = |entries: &[f64]| entries.iter().all(|&entry| entry == 0.0);
        for _ in 0..PROBES {
            // While the step is still growing, it is no evidence that the descent has settled.
            if explained(&self.unexplained) || !descent.step_is_full() {
                break;
            }
            for ((moved, x), &entry) in
                self.probe.iter_mut().zip(descent.point()).zip(&self.unexplained)
            {
                let reach = self.tol.max(ROUNDING) * x.abs();
                let reach = if entry > 0.0 { reach.max(least) } else { reach };
                let moved_by = reach * (2.0 * self.random.uniform() - 1.0);
                *moved = (x + moved_by).clamp(f64::MIN, f64::MAX);
            }
            if !function.smooth(&self.probe, &mut self.gradient)?.is_finite() {
                continue;
            }
            let changes = self.gradient.iter().zip(descent.smooth().1).map(|(a, b)| (a - b).abs());
            for (entry, change) in self.unexplained.iter_mut().zip(changes) {
                if change.is_finite() && *entry <= change {
                    *entry = 0.0;
                }
            }
        }
        Ok(explained(&self.unexplained))
    }
}

/// The records of a descent, which has stalled once it sets no more of them.
pub(super) struct Records {
    objective: f64,
    residual: f64,
    /// The step length and the iteration at the last record.
    step: f64,
    iteration: usize,
}

impl Records {
    pub const NONE: Self =
        Self { objective: f64::MAX, residual: f64::INFINITY, step: 0.0, iteration: 0 };
    /// The wait for a record is this many steps, or as many as came before it.
    const PATIENCE: usize = 50;
    /// The relative falls that count as records.
    const OBJECTIVE_FALL: f64 = 1e-10;
    const RESIDUAL_FALL: f64 = 1e-3;
    /// A step that has grown by this factor is still finding the scale of the function.
    const STEP_GROWTH: f64 = 16.0;

    pub fn stalled(&mut self, iteration: usize, objective: f64, residual: f64, step: f64) -> bool {
        let lower = objective < self.objective - Self::OBJECTIVE_FALL * self.objective.abs();
        let flatter = residual < (1.0 - Self::RESIDUAL_FALL) * self.residual;
        if lower || flatter || step > Self::STEP_GROWTH * self.step {
            let (objective, residual) =
                (objective.min(self.objective), residual.min(self.residual));
            *self = Self { objective, residual, step, iteration };
        }
        iteration - self.iteration > self.iteration.max(Self::PATIENCE)
    }
}
