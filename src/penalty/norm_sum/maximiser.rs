//! The prox and the conjugate of a sum, with bounds on the weights.
//!
//! Both come from the `x` that maximises `⟨g, x⟩ − ½·curvature·‖x‖² − sum(x)`. Given the thresholds,
//! each block is a root in one unknown. Those of an exclusive term solve `τ = exclusive·‖set‖₁`.

use super::root::rising_root;
use super::{NormSum, Pull};
use crate::design::Bounds;
use crate::kernel::{self, max};
use crate::linear::{ConjugateGradients, LinearMap};
use crate::norm::vector::signed;
use crate::progress::Monitor;
use crate::{Result, memory};
use alloc::vec::Vec;
use core::ops::ControlFlow;

/// Newton's method on thresholds that blocks tie together: its most steps, the most halvings of each,
/// and the accuracy of its linear solves.
const MOST_STEPS: usize = 100;
const MOST_HALVINGS: usize = 40;
const REDUCTION: f64 = 1e-8;
/// That method needs curvature. Without any, it gets the exclusive strength times each of these in turn.
const LENT_CURVATURES: [f64; 5] = [1.0, 1e-2, 1e-4, 1e-6, 1e-8];
/// It crawls where the curvature is far below the exclusive strength, so it goes there through these
/// multiples of that strength.
const STAGES: [f64; 7] = [1e-2, 1e-4, 1e-6, 1e-8, 1e-10, 1e-12, 1e-14];
/// An exclusive strength of so many times the curvature is stiff.
const STIFF: f64 = 1e6;

/// The problem, in magnitudes.
struct Maximiser<'a> {
    sum: &'a NormSum,
    sizes: Vec<f64>,
    caps: Vec<f64>,
    /// With the ridge term.
    curvature: f64,
}

/// The maximiser under some thresholds, and each block's length.
struct Response {
    x: Vec<f64>,
    lengths: Vec<f64>,
}

impl NormSum {
    /// Minimises `½‖x − w‖² + sum(x)` in place, within each row's bounds.
    pub fn prox(&self, w: &mut [f64], bounds: &[Bounds]) -> Result<()> {
        let mut problem = Maximiser::new(self, w, bounds, 1.0)?;
        let thresholds = problem.thresholds()?;
        let Response { mut x, .. } = problem.respond(&thresholds)?;
        if self.exclusive > STIFF * problem.curvature {
            // A weight is then a tiny difference of its size and its threshold, and has lost digits that the
            // threshold itself still has.
            let implied = self.thresholds(&x)?;
            for (at, size) in x.iter_mut().enumerate() {
                let set = self.set_of(at / self.columns, at % self.columns);
                *size *= if implied[set] > thresholds[set] {
                    thresholds[set] / implied[set]
                } else {
                    1.0
                };
            }
        }
        w.iter_mut().zip(x).for_each(|(w, size)| *w = signed(size.min(w.abs()), *w));
        Ok(())
    }

    /// The supremum of `⟨g, x⟩ − sum(x)` within each row's bounds. With an exclusive term and a group
    /// term but no ridge, it is a close upper bound.
    pub fn conjugate(&self, g: &[f64], bounds: &[Bounds]) -> Result<f64> {
        let mut problem = Maximiser::new(self, g, bounds, 0.0)?;
        if self.ridge > 0.0 || self.exclusive == 0.0 || self.group == 0.0 {
            let thresholds = problem.thresholds()?;
            return problem.conjugate_under(&thresholds);
        }
        let mut best = problem.conjugate_under(&self.fold_sets(&problem.sizes, max)?)?;
        let mut thresholds = self.thresholds(&[])?;
        for share in LENT_CURVATURES {
            problem.curvature = share * self.exclusive;
            problem.solve_jointly(&mut thresholds)?;
            // The thresholds take over what the curvature held back, with room for rounding.
            let held = self.fold_sets(&problem.respond(&thresholds)?.x, max)?;
            let raised = thresholds
                .iter()
                .zip(held)
                .map(|(threshold, x)| threshold + 2.0 * problem.curvature * x);
            let raised = memory::collect(raised)?;
            problem.curvature = 0.0;
            best = best.min(problem.conjugate_under(&raised)?);
        }
        Ok(best)
    }
}

impl<'a> Maximiser<'a> {
    fn new(sum: &'a NormSum, g: &[f64], bounds: &[Bounds], curvature: f64) -> Result<Self> {
        let caps = memory::collect(
            g.iter().enumerate().map(|(at, &g)| bounds[at / sum.columns].reach(g)),
        )?;
        let sizes = memory::collect(
            g.iter().zip(&caps).map(|(g, &cap)| if cap > 0.0 { g.abs() } else { 0.0 }),
        )?;
        Ok(Self { sum, sizes, caps, curvature: curvature + sum.ridge })
    }

    fn pull(&self, at: usize, threshold: f64) -> Option<Pull> {
        let force = self.sizes[at] - threshold;
        // A force whose reach underflows moves nothing.
        let reach = force / self.curvature;
        (reach > 0.0).then(|| Pull { force, reach, cap: self.caps[at] })
    }

    fn respond(&self, thresholds: &[f64]) -> Result<Response> {
        let (mut x, mut lengths, mut pulls) =
            (memory::zeros(self.sizes.len())?, Vec::new(), Vec::new());
        for block in self.sum.blocks() {
            let pulled = || {
                let pull = |(slot, k, at)| {
                    Some((at, self.pull(at, thresholds[self.sum.set_of(slot, k)])?))
                };
                block.entries().filter_map(pull)
            };
            pulls.clear();
            pulled().try_for_each(|(_, pull)| memory::push(&mut pulls, pull))?;
            let length = Pull::joint_length(&pulls, block.radius);
            pulled().for_each(|(at, pull)| x[at] = pull.size_at(length, block.radius));
            memory::push(&mut lengths, length)?;
        }
        Ok(Response { x, lengths })
    }

    /// The bound on the conjugate that any thresholds give. Each block's multiplier `radius·x/‖x‖` takes
    /// what it can of the forces, and the curvature and the caps hold the rest.
    fn conjugate_under(&self, thresholds: &[f64]) -> Result<f64> {
        let (Response { x, lengths }, sum) = (self.respond(thresholds)?, self.sum);
        if x.iter().any(|size| size.is_infinite()) {
            return Ok(f64::INFINITY);
        }
        let mut total = sum.cost_of_thresholds(thresholds);
        for (block, length) in sum.blocks().zip(lengths) {
            for (slot, column, at) in block.entries().filter(|entry| x[entry.2] > 0.0) {
                let held = self.curvature * x[at];
                let left = self.sizes[at]
                    - thresholds[sum.set_of(slot, column)]
                    - block.radius * (x[at] / length)
                    - held;
                total +=
                    x[at] * (0.5 * held + if x[at] < self.caps[at] { 0.0 } else { max(left, 0.0) });
            }
        }
        Ok(total)
    }

    fn thresholds(&mut self) -> Result<Vec<f64>> {
        let mut thresholds = self.sum.thresholds(&[])?;
        match (self.sum.exclusive > 0.0, self.sum.group > 0.0) {
            (false, _) => {}
            (true, false) => self.solve_each_set(&mut thresholds)?,
            (true, true) => {
                let own = self.curvature;
                let stages = STAGES.map(|share| share * self.sum.exclusive);
                for curvature in stages.into_iter().filter(|&stage| stage > own).chain([own]) {
                    self.curvature = curvature;
                    self.solve_jointly(&mut thresholds)?;
                }
            }
        }
        Ok(thresholds)
    }

    fn solve_each_set(&self, thresholds: &mut [f64]) -> Result<()> {
        let set_of = |&at: &usize| self.sum.set_of(at / self.sum.columns, at % self.sum.columns);
        let mut order = memory::collect(0..self.sizes.len())?;
        order.sort_unstable_by_key(|at| (set_of(at), *at));
        for members in order.chunk_by(|a, b| set_of(a) == set_of(b)) {
            let equation = |threshold: f64| {
                let (mut norm, mut fall) = (0.0, 0.0);
                for pull in members.iter().filter_map(|&at| self.pull(at, threshold)) {
                    norm += pull.reach.min(pull.cap);
                    fall += if pull.reach < pull.cap { 1.0 / self.curvature } else { 0.0 };
                }
                (threshold - self.sum.exclusive * norm, 1.0 + self.sum.exclusive * fall)
            };
            let largest = members.iter().fold(0.0, |top, &at| max(top, self.sizes[at]));
            thresholds[set_of(&members[0])] = rising_root(equation, largest);
        }
        Ok(())
    }

    /// `‖set‖₁ − τ/exclusive`: the gradient of a concave function of the thresholds.
    fn imbalance(&self, thresholds: &[f64]) -> Result<(Response, Vec<f64>)> {
        let response = self.respond(thresholds)?;
        let mut norms = self.sum.fold_sets(&response.x, |sum, size| sum + size)?;
        norms
            .iter_mut()
            .zip(thresholds)
            .for_each(|(norm, threshold)| *norm -= threshold / self.sum.exclusive);
        Ok((response, norms))
    }

    /// Newton's method on that function. A step is halved until it ends uphill, or beats the least
    /// imbalance so far by half.
    fn solve_jointly(&self, thresholds: &mut [f64]) -> Result<()> {
        let (mut response, mut imbalance) = self.imbalance(thresholds)?;
        let (mut least, mut trial) = (kernel::largest(&imbalance), memory::copied(thresholds)?);
        'steps: for _ in 0..MOST_STEPS {
            let mut step = Sensitivity::new(self, &response)?.solve(&imbalance)?;
            for _ in 0..MOST_HALVINGS {
                trial
                    .iter_mut()
                    .zip(thresholds.iter().zip(&step))
                    .for_each(|(to, (from, step))| *to = max(from + step, 0.0));
                if trial == thresholds {
                    break;
                }
                let (next, left) = self.imbalance(&trial)?;
                let moves = trial.iter().zip(&*thresholds).map(|(to, from)| to - from);
                let is_uphill =
                    moves.zip(&left).map(|(step, slope)| step * slope).sum::<f64>() >= 0.0;
                if is_uphill || kernel::largest(&left) <= 0.5 * least {
                    thresholds.copy_from_slice(&trial);
                    (least, response, imbalance) = (least.min(kernel::largest(&left)), next, left);
                    continue 'steps;
                }
                step.iter_mut().for_each(|step| *step *= 0.5);
            }
            break;
        }
        Ok(())
    }
}

/// How the imbalance falls as the thresholds rise: a diagonal, plus `qq'` for each block.
struct Sensitivity {
    diagonal: Vec<f64>,
    vectors: Vec<f64>,
}

impl Sensitivity {
    /// With `h` the curvature and `κ = radius/‖x‖`, a weight below its cap is `force/(h + κ)`.
    fn new(problem: &Maximiser<'_>, Response { x, lengths }: &Response) -> Result<Self> {
        let (sum, curvature) = (problem.sum, problem.curvature);
        let (mut diagonal, mut vectors) =
            (memory::filled(sum.columns, 1.0 / sum.exclusive)?, Vec::new());
        for (block, &length) in sum.blocks().zip(lengths).filter(|block| *block.1 > 0.0) {
            let (stiffness, start, mut capped) = (block.radius / length, vectors.len(), 0.0);
            memory::resize(&mut vectors, start + sum.columns, 0.0)?;
            for (_, column, at) in block.entries().filter(|entry| x[entry.2] > 0.0) {
                let share = x[at] / length;
                if x[at] < problem.caps[at] {
                    diagonal[column] += 1.0 / (curvature + stiffness);
                    vectors[start + column] += share;
                } else {
                    capped += share * share;
                }
            }
            let scale =
                libm::sqrt(stiffness / (curvature + stiffness) / (curvature + stiffness * capped));
            vectors[start..].iter_mut().for_each(|share| *share *= scale);
        }
        Ok(Self { diagonal, vectors })
    }

    fn solve(mut self, imbalance: &[f64]) -> Result<Vec<f64>> {
        let (mut step, mut diagonal) =
            (memory::zeros(imbalance.len())?, memory::copied(&self.diagonal)?);
        for vector in self.vectors.chunks(imbalance.len()) {
            diagonal.iter_mut().zip(vector).for_each(|(entry, q)| *entry += q * q);
        }
        let method = ConjugateGradients {
            diagonal: &diagonal,
            reduction: REDUCTION,
            most_steps: 4 * step.len(),
        };
        let never_stop = &mut |_: &_| ControlFlow::Continue(());
        method.improve(
            &mut self,
            &mut step,
            &mut memory::copied(imbalance)?,
            &mut Monitor::new(never_stop),
        )?;
        Ok(step)
    }
}

impl LinearMap for Sensitivity {
    fn multiply(&mut self, v: &[f64], out: &mut [f64]) -> usize {
        out.iter_mut()
            .zip(v.iter().zip(&self.diagonal))
            .for_each(|(out, (v, entry))| *out = entry * v);
        self.vectors.chunks(v.len()).for_each(|q| kernel::add_scaled(out, kernel::dot(q, v), q));
        2 * self.vectors.len()
    }
}
