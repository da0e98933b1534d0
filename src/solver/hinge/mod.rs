//! The hinge loss with any convex penalty.
//!
//! ```text
//! minimise over u:   Σᵢₖ shareᵢ (targetᵢₖ − yᵢₖ xᵢ'uₖ)₊ + penalty(u)
//! ```
//!
//! The loss is a sum over classes. Where the penalty is too, each class is a block of its own;
//! otherwise all form one. An iteration gives each unfinished block one round: solve on a working
//! set of features, then bound the minimum over all of them.

mod active;
mod block;
mod certificate;
mod design;
mod middle;
mod null;
mod penalty;
mod proof;
mod prox;
mod scaling;
mod splitting;
mod sweep;
mod task;

use super::{Method, Start};
use crate::problem::stopping::Outcome;
use crate::problem::{Iterate, Problem};
use crate::progress::Monitor;
use crate::rounding::{self, SOLVERS_SHARE};
use crate::{Options, Result, Status, memory};
use alloc::vec::Vec;
use block::Block;
use design::{Design, Rows};
use penalty::BlockPenalty;
use task::{Meter, Task};

pub(crate) struct Hinge<'a> {
    options: &'a Options,
    design: Design<'a>,
    /// Every feature, row after row.
    all: Rows,
    blocks: Vec<Block>,
    iterate: Iterate,
}

impl<'a> Hinge<'a> {
    const MAX_ITERATIONS: usize = 200;
    /// Where no lambda empties the model, a path starts where the null model is this near optimal.
    const START_EXCESS: f64 = 0.01;

    pub fn new(problem: &'a Problem, options: &'a Options) -> Result<Self> {
        let width = penalty::block_width(problem);
        crate::problem::check_workspace(problem.features(), "non-empty features", width, options)?;
        let design = Design::new(problem)?;
        let ones = memory::filled(design.features(), 1.0)?;
        let rows = Rows::new(&design, &memory::collect(0..design.features() as u32)?, &ones)?;
        let iterate = Iterate::zero(problem.columns)?;
        Ok(Self { options, design, all: rows, blocks: Vec::new(), iterate })
    }

    fn total(&self, part: impl Fn(&Block) -> f64) -> f64 {
        self.blocks.iter().map(part).sum()
    }

    fn minimise(&mut self, lambda: f64, tol: f64, monitor: &mut Monitor<'_>) -> Result<Outcome> {
        let (design, meter) = (&self.design, &mut Meter::new(monitor));
        let (penalty, all) = (BlockPenalty::new(design, lambda)?, &self.all);
        let task = |block: usize| Task::new(design, &penalty, block, tol);
        for index in 0..design.problem.columns / penalty.width {
            if index == self.blocks.len() {
                memory::push(&mut self.blocks, Block::new(&task(index))?)?;
            }
            self.blocks[index].begin(&task(index), all, meter)?;
        }
        let limit = self.options.max_iter.unwrap_or(Self::MAX_ITERATIONS);
        let (mut iterations, mut trace) = (0, Vec::new());
        loop {
            let (objective, gap) =
                (self.total(|b| b.best.value.objective()), self.total(Block::gap));
            if self.options.trace {
                memory::push(&mut trace, objective)?;
            }
            let mean = objective / self.blocks.len() as f64;
            let is_open = |index, block: &Block| {
                !block.has_converged(&task(index), mean) && !block.has_stalled()
            };
            let status = if gap <= SOLVERS_SHARE * tol * objective {
                Status::Converged
            } else if meter.stopped {
                Status::Stopped
            } else if !self.blocks.iter().enumerate().any(|(index, block)| is_open(index, block)) {
                Status::Stalled
            } else if iterations == limit {
                Status::MaxIterations
            } else {
                for (index, block) in self.blocks.iter_mut().enumerate() {
                    if is_open(index, block) && !meter.stopped {
                        block.round(&task(index), mean, all, meter)?;
                    }
                }
                iterations += 1;
                continue;
            };
            for (index, block) in self.blocks.iter_mut().enumerate() {
                middle::centre(&task(index), &mut block.best, meter)?;
            }
            let bound = self.total(Block::bound) * (1.0 - rounding::of_sum(self.blocks.len()));
            return Ok(Outcome {
                objective: self.total(|block| block.best.value.objective()),
                loss: self.total(|block| block.best.value.loss),
                bound: Some(bound),
                certificate: None,
                status,
                iterations,
                trace,
            });
        }
    }

    /// Gathers the blocks' best weights into the iterate.
    fn collect(&mut self) -> Result<()> {
        let (problem, mut features) = (self.design.problem, Vec::new());
        for weights in self.blocks.iter().map(|block| &block.best.weights) {
            for (slot, &feature) in weights.features.iter().enumerate() {
                if (feature as usize) < problem.features() && !weights.is_zero_at(slot) {
                    memory::push(&mut features, feature)?;
                }
            }
        }
        features.sort_unstable();
        features.dedup();
        let mut iterate = Iterate::zero(problem.columns)?;
        iterate.include(&features)?;
        let width = penalty::block_width(problem);
        for column in 0..problem.columns {
            let weights = &self.blocks[column / width].best.weights;
            for (feature, &weight) in weights.features.iter().zip(weights.class(column % width)) {
                if *feature as usize == problem.features() {
                    iterate.intercepts[column] = weight;
                } else if let Ok(row) = features.binary_search(feature) {
                    iterate.weights[row * problem.columns + column] = weight;
                }
            }
        }
        self.iterate = iterate;
        Ok(())
    }

    /// The dual norm of the null model's gradient, as the caller's penalty sees it.
    fn null_slope(&self, tol: f64, meter: &mut Meter<'_, '_>) -> Result<f64> {
        let (design, problem) = (&self.design, self.design.problem);
        let penalty = BlockPenalty::new(design, f64::INFINITY)?;
        let factor = |t: usize| problem.factors.get(t).copied().filter(|&f| f > 0.0);
        let factors = (0..design.features()).map(|t| factor(t).unwrap_or(f64::INFINITY));
        let (factors, mut sizes) = (memory::collect(factors)?, Vec::new());
        let scales = memory::filled(factors.len(), 1.0)?;
        for (index, block) in self.blocks.iter().enumerate() {
            let (task, state) = (Task::new(design, &penalty, index, tol), block.state());
            let columns = (&self.all, &scales[..], &factors[..]);
            let bound = certificate::estimate(&task, columns, &state.weights, &state.duals, meter)?;
            memory::push(&mut sizes, penalty.dual_norm(&bound.point))?;
        }
        // Blocks add their penalties, so their dual norms combine with the conjugate exponent.
        let across = crate::norm::vector::Exponent::new(penalty.power()).dual();
        Ok(across.norm(sizes.iter().copied()))
    }
}

impl Method for Hinge<'_> {
    fn start(&mut self, monitor: &mut Monitor<'_>) -> Result<Start> {
        let tol = 0.5 * self.options.tolerance();
        let null_loss = self.minimise(f64::INFINITY, tol, monitor)?.loss;
        self.collect()?;
        let slope = self.null_slope(tol, &mut Meter::new(monitor))?;
        let (power, alpha) = (self.design.problem.penalty.power(), self.design.problem.alpha);
        // The null model's gap is the conjugate (1 − 1/r)·slope·(slope/λ)^(1/(r − 1)).
        let excess = (1.0 - 1.0 / power) * slope / (Self::START_EXCESS * null_loss);
        let lambda = slope * libm::pow(excess, power - 1.0) / alpha;
        let lambda = (slope > 0.0 && null_loss > 0.0).then_some(lambda);
        Ok(Start { null_loss, lambda, is_lambda_max: power == 1.0 })
    }

    fn solve(&mut self, lambda: f64, monitor: &mut Monitor<'_>) -> Result<Outcome> {
        let outcome = self.minimise(lambda, self.options.tolerance(), monitor)?;
        self.collect()?;
        Ok(outcome)
    }

    fn iterate(&self) -> &Iterate {
        &self.iterate
    }
}
