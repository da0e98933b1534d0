//! Kabán and Durrant's Method 3: repeated lasso fits, each under the linear bound at the last.

use super::point::LqPoint;
use super::run::LqRun;
use super::shape::Shape;
use crate::penalty::lq::power;
use crate::problem::{Iterate, Position, Problem};
use crate::quadratic::coordinate::{Coordinate, CoordinateModel, L1Rule, Rule, SweepGoal};
use crate::{Result, kernel, memory};
use alloc::vec::Vec;

/// The most Newton steps for one lasso.
const MOST_STEPS: usize = 50;
/// A lasso is solved until a step promises this share of the tolerance, or only rounding.
const LEAST_PROMISE: f64 = 1e-3;
const ROUNDING: f64 = 1e-15;
/// About the multiply-adds that a step takes for each score, besides its sweeps.
const WORK_PER_SCORE: usize = 50;

/// Iterates from `first`, the lasso at `η = 1`, until the gains are small. A weight that is zero
/// has an infinite slope in the bound, so the support only shrinks.
pub(super) fn iterate<'a>(
    problem: Problem<'a>,
    shape: Shape,
    first: &Iterate,
    run: &mut LqRun<'_, '_>,
) -> Result<LqPoint<'a>> {
    let (lambda, q) = (run.lambda, shape.q);
    let objective = |position: &Position| -> Result<f64> {
        let weights = position.iterate.penalised(problem.view)?;
        Ok(position.loss + lambda * weights.iter().map(|&weight| power(weight, q)).sum::<f64>())
    };
    let mut position = Position::new(problem, first.try_clone()?)?;
    let (mut model, mut last) = (CoordinateModel::new(problem)?, objective(&position)?);
    run.note(last)?;
    loop {
        position.iterate.prune();
        position.iterate.include(&problem.view.free)?;
        let mut bound = LinearBound::at(problem, &position.iterate, lambda, q)?;
        bound.minimise(problem, &mut position, &mut model, run)?;
        let next = objective(&position)?;
        run.record(next)?;
        if run.should_hand_over(core::mem::replace(&mut last, next) - next, next) {
            return LqPoint::new(problem, shape, &position.iterate);
        }
    }
}

/// The linear bound at a point: a lasso in which each weight has a factor of its own.
struct LinearBound<'a> {
    lambda: f64,
    /// `q|η|^(q−1)` times the feature's factor, for each weight of the point; 0 for its zeros.
    factors: Vec<f64>,
    columns: usize,
    lasso: L1Rule<'a>,
    scratch: Vec<Coordinate>,
}

impl<'a> LinearBound<'a> {
    fn at(problem: Problem<'a>, point: &Iterate, lambda: f64, q: f64) -> Result<Self> {
        let mut factors = point.penalised(problem.view)?;
        for (factor, &weight) in factors.iter_mut().zip(&point.weights).filter(|(f, _)| **f != 0.0)
        {
            *factor = (q * power(*factor, q) / weight.abs()).min(f64::MAX);
        }
        let (columns, lasso) = (problem.columns, L1Rule::lasso(problem.view, lambda));
        Ok(Self { lambda, factors, columns, lasso, scratch: Vec::new() })
    }

    fn value(&self, point: &Iterate) -> f64 {
        self.lambda * kernel::sum_of(&self.factors, &point.weights, |f, weight| f * weight.abs())
    }

    fn reweigh(&self, coordinate: &Coordinate) -> Coordinate {
        let at = coordinate.slot as usize * self.columns + coordinate.column as usize;
        Coordinate { factor: self.factors[at], ..*coordinate }
    }

    /// Proximal Newton steps, until one promises a hundredth of the gain at which the method ends.
    fn minimise(
        &mut self,
        problem: Problem<'_>,
        position: &mut Position,
        model: &mut CoordinateModel,
        run: &mut LqRun<'_, '_>,
    ) -> Result<()> {
        for _ in 0..MOST_STEPS {
            let (point, penalty) = (&position.iterate, self.value(&position.iterate));
            model.select(problem, point, |slot, column, _| {
                let is_free = problem.view.factors[point.features[slot] as usize] == 0.0;
                is_free || self.factors[slot * self.columns + column] != 0.0
            })?;
            model.build(problem, &position.slopes)?;
            let objective = position.loss + penalty;
            let goal = SweepGoal { objective, error: run.tol * objective, deflation: None };
            let promise = model.minimise(problem, self, goal, run.monitor)?;
            let mut target = model.target(point)?;
            problem.scores(&target, &mut position.trial_scores);
            let moved =
                position.line_search(problem, &mut target, penalty, &|to| Ok(self.value(to)))?;
            let done =
                moved.is_none() || promise <= (LEAST_PROMISE * run.tol).max(ROUNDING) * objective;
            if run.monitor.should_stop(WORK_PER_SCORE * position.scores.len()) || done {
                break;
            }
        }
        Ok(())
    }
}

impl Rule for LinearBound<'_> {
    fn reset(&mut self, coordinates: &[Coordinate], steps: &[f64]) -> Result<f64> {
        self.scratch.clear();
        memory::reserve(&mut self.scratch, coordinates.len())?;
        for coordinate in coordinates {
            self.scratch.push(self.reweigh(coordinate));
        }
        self.lasso.reset(&self.scratch, steps)
    }

    fn begin_sweep(&mut self) {
        self.lasso.begin_sweep();
    }

    #[inline(always)]
    fn update(&mut self, coordinate: &Coordinate, old: f64, gradient: f64, curvature: f64) -> f64 {
        self.lasso.update(&self.reweigh(coordinate), old, gradient, curvature)
    }

    fn error(&self, imbalance: f64) -> f64 {
        self.lasso.error(imbalance)
    }
}
