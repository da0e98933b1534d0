//! The hinge loss with any convex penalty.
//!
//! ```text
//! minimise over u:   Σᵢₖ shareᵢ (targetᵢₖ − yᵢₖ xᵢ'uₖ)₊ + penalty(u)
//! ```
//!
//! The loss is a sum over classes. Where the penalty is too, each class is a block of its own;
//! otherwise all form one. An iteration gives each unfinished block one round: solve on a working
//! set of features, then bound the minimum over all of them. The intercept is one more feature.

mod active;
mod ascent;
mod block;
mod estimate;
mod margins;
mod middle;
mod null;
mod penalty;
mod proof;
mod prox;
mod scaling;
mod splitting;
mod sweep;
mod task;
#[cfg(test)]
mod tests;

use super::{Method, Start};
use crate::design::RowMajor;
use crate::norm::vector::Exponent;
use crate::problem::{AnyProblem, Iterate, Outcome, Side, Stopping, check_workspace};
use crate::progress::Monitor;
use crate::rounding::{self, SOLVERS_SHARE};
use crate::{Options, Result, memory};
use alloc::vec::Vec;
use ascent::Ascent;
use block::Block;
use margins::Margins;
use penalty::{BlockPenalty, block_width, features_with_intercept};
use task::{Meter, Task, Weights};

pub(crate) struct Hinge<'a> {
    options: &'a Options,
    problem: AnyProblem<'a>,
    margins: Margins,
    /// Every feature, row after row.
    all: RowMajor,
    blocks: Vec<Block>,
    iterate: Iterate,
}

impl<'a> Hinge<'a> {
    const MAX_ITERATIONS: usize = 200;
    /// The null model is fitted to this share of the tolerance, so that it converges at lambda_max too.
    const NULL_TOLERANCE: f64 = 0.5;

    pub fn new(problem: AnyProblem<'a>, options: &'a Options) -> Result<Self> {
        let (view, count) = (problem.view, features_with_intercept(problem.view));
        check_workspace(view.features(), Side::Features, block_width(problem), options)?;
        let all =
            RowMajor::new(view, &memory::collect(0..count as u32)?, &memory::filled(count, 1.0)?)?;
        let (margins, iterate) = (Margins::new(problem.targets)?, Iterate::zero(problem.columns)?);
        Ok(Self { options, problem, margins, all, blocks: Vec::new(), iterate })
    }

    fn minimise(&mut self, lambda: f64, tol: f64, monitor: &mut Monitor<'_>) -> Result<Outcome> {
        let Self { problem, margins, all, blocks, .. } = self;
        let (penalty, meter) = (BlockPenalty::new(*problem, lambda)?, &mut Meter::new(monitor));
        let task = |block: usize| Task::new(problem.view, margins, &penalty, block, tol);
        for index in 0..problem.columns / penalty.width {
            if index == blocks.len() {
                memory::push(blocks, Block::new(&task(index))?)?;
            }
            blocks[index].begin(&task(index), all, meter)?;
        }
        let mut stopping = Stopping::new(self.options, Self::MAX_ITERATIONS);
        stopping.begin(total(blocks, Block::objective))?;
        let mut is_first = true;
        let status = loop {
            let objective = total(blocks, Block::objective);
            let mean = objective / blocks.len() as f64;
            let is_open = |index, block: &Block| {
                !block.has_converged(&task(index), mean) && !block.has_stalled()
            };
            let has_converged = total(blocks, Block::gap) <= SOLVERS_SHARE * tol * objective;
            let has_stalled =
                !blocks.iter().enumerate().any(|(index, block)| is_open(index, block));
            if let Some(status) = stopping.status(has_converged, has_stalled, meter.monitor) {
                break status;
            }
            let is_wanted =
                core::mem::take(&mut is_first) && blocks.iter().any(Block::suits_ascent);
            let ascent = if is_wanted { Ascent::new(problem.view, &penalty, all)? } else { None };
            for (index, block) in blocks.iter_mut().enumerate() {
                match &ascent {
                    _ if meter.stopped || !is_open(index, block) => {}
                    Some(ascent) => block.ascend(&task(index), ascent, all, meter)?,
                    None => block.round(&task(index), mean, all, meter)?,
                }
            }
            stopping.count(total(blocks, Block::objective))?;
        };
        for (index, block) in blocks.iter_mut().enumerate() {
            middle::centre(&task(index), &mut block.best, meter)?;
        }
        let bound = Some(total(blocks, Block::bound) * (1.0 - rounding::of_sum(blocks.len())));
        let outcome = stopping.outcome(status, total(blocks, |block| block.best.value.loss));
        Ok(Outcome { objective: total(blocks, Block::objective), bound, ..outcome })
    }

    /// Gathers the blocks' best weights into the iterate.
    fn collect(&mut self) -> Result<()> {
        let (problem, mut features) = (self.problem, Vec::new());
        for weights in self.blocks.iter().map(|block| &block.best.weights) {
            for (slot, &feature) in weights.features.iter().enumerate() {
                if (feature as usize) < problem.view.features() && !weights.is_zero_at(slot) {
                    memory::push(&mut features, feature)?;
                }
            }
        }
        features.sort_unstable();
        features.dedup();
        let mut iterate = Iterate::zero(problem.columns)?;
        iterate.include(&features)?;
        let width = block_width(problem);
        for column in 0..problem.columns {
            let weights = &self.blocks[column / width].best.weights;
            for (feature, &weight) in weights.features.iter().zip(weights.class(column % width)) {
                if *feature as usize == problem.view.features() {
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
        let (problem, penalty) = (self.problem, BlockPenalty::new(self.problem, f64::INFINITY)?);
        let factor = |t: usize| problem.view.factors.get(t).copied().filter(|&f| f > 0.0);
        let factors = (0..penalty.factors().len()).map(|t| factor(t).unwrap_or(f64::INFINITY));
        let (factors, mut sizes) = (memory::collect(factors)?, Vec::new());
        let scales = memory::filled(factors.len(), 1.0)?;
        for (index, block) in self.blocks.iter().enumerate() {
            let (task, state) =
                (Task::new(problem.view, &self.margins, &penalty, index, tol), block.state());
            let columns = (&self.all, &scales[..], &factors[..]);
            let bound = estimate::estimate(&task, columns, &state.weights, &state.duals, meter)?;
            memory::push(&mut sizes, penalty.main.dual_norm(&bound.point)?)?;
        }
        // Blocks add their penalties, so their dual norms combine with the conjugate exponent.
        let across = Exponent::new(penalty.power()).dual();
        Ok(across.norm(sizes.iter().copied()))
    }
}

fn total(blocks: &[Block], part: impl Fn(&Block) -> f64) -> f64 {
    blocks.iter().map(part).sum()
}

impl Method for Hinge<'_> {
    fn start(&mut self, monitor: &mut Monitor<'_>) -> Result<Start> {
        let tol = Self::NULL_TOLERANCE * self.options.tolerance();
        let null_loss = self.minimise(f64::INFINITY, tol, monitor)?.loss;
        self.collect()?;
        let slope = self.null_slope(tol, &mut Meter::new(monitor))?;
        Ok(Start::new(
            &self.problem.regulariser,
            if null_loss > 0.0 { slope } else { 0.0 },
            null_loss,
        ))
    }

    fn solve(&mut self, lambda: f64, monitor: &mut Monitor<'_>) -> Result<Outcome> {
        let outcome = self.minimise(lambda, self.options.tolerance(), monitor)?;
        self.collect()?;
        Ok(outcome)
    }

    fn start_from(&mut self, iterate: Iterate, _: f64) -> Result<()> {
        let (view, width) = (self.problem.view, block_width(self.problem));
        let intercept = view.intercept.then_some(view.features() as u32);
        let (mut iterate, columns) = (iterate, self.problem.columns);
        iterate.include(&view.free)?;
        for (index, block) in self.blocks.iter_mut().enumerate() {
            let class = |column: usize| {
                let weights = iterate.weights.iter().skip(column).step_by(columns).copied();
                weights.chain(intercept.map(|_| iterate.intercepts[column]))
            };
            let features = memory::collect(iterate.features.iter().copied().chain(intercept))?;
            let values = memory::collect((index * width..(index + 1) * width).flat_map(class))?;
            block.start_from(Weights { features, values }, width)?;
        }
        Ok(())
    }

    fn iterate(&self) -> &Iterate {
        &self.iterate
    }
}
