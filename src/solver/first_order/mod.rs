//! First-order solvers for any penalty with a prox. They are the plain reference for the named
//! penalties, and the solver for every other mixed norm.

mod custom;
mod descent;
mod log_loss;
mod stationarity;

pub use custom::{Minimum, ProximalGradient};
pub(crate) use descent::Descent;
pub(crate) use log_loss::PenalisedLogLoss;

use super::certificate::{Certifier, Request};
use super::null::{self, path_start};
use super::{Method, Start};
use crate::error::error;
use crate::problem::position::Position;
use crate::problem::regulariser::Regulariser;
use crate::problem::stopping::{Outcome, Stopping};
use crate::problem::{Iterate, Problem};
use crate::progress::Monitor;
use crate::{Options, Result, Solver};

/// Forward-backward or FISTA steps on a convex log-loss problem, until the gap is small.
pub(crate) struct FirstOrder<'a> {
    problem: &'a Problem,
    options: &'a Options,
    function: PenalisedLogLoss<'a>,
    position: Position,
    certifier: Certifier,
    start: Start,
}

impl<'a> FirstOrder<'a> {
    const MAX_ITER: usize = 100_000;
    /// A gap costs about as much as a step.
    const STEPS_BETWEEN_GAPS: usize = 10;
    /// FISTA's objective rises and falls, so it may be long between records.
    const PATIENCE: usize = 300;

    pub fn new(problem: &'a Problem, options: &'a Options) -> Result<Self> {
        Ok(Self {
            problem,
            options,
            function: PenalisedLogLoss::new(problem)?,
            position: Position::empty(problem)?,
            certifier: Certifier::new(problem, options.tolerance())?,
            start: Start { null_loss: 0.0, lambda: None, is_lambda_max: false },
        })
    }
}

impl Method for FirstOrder<'_> {
    fn start(&mut self, monitor: &mut Monitor<'_>) -> Result<Start> {
        self.position = null::fit(self.problem, monitor)?;
        let gradient = null::gradient(self.problem, &self.position.slopes)?;
        self.certifier.set_null_gradient(&gradient);
        self.start = path_start(self.problem, &gradient, self.position.loss)?;
        Ok(self.start)
    }

    fn solve(&mut self, lambda: f64, monitor: &mut Monitor<'_>) -> Result<Outcome> {
        let (problem, regulariser) = (self.problem, Regulariser::new(self.problem, lambda));
        let mut stopping =
            Stopping::new(self.options, Self::MAX_ITER, Self::PATIENCE, self.start.null_loss);
        stopping.begin(self.position.loss + regulariser.at(problem, &self.position.iterate)?)?;
        self.function.set_lambda(lambda);
        let point = self.function.to_point(&self.position.iterate)?;
        let mut descent = Descent::new(
            &mut self.function,
            &point,
            self.options.solver != Solver::ForwardBackward,
        )?
        .ok_or_else(|| error!(InvalidInput, "the loss overflows; rescale x or the offsets"))?;
        let is_null =
            self.start.lambda.is_none_or(|first| self.start.is_lambda_max && lambda >= first);
        let work =
            4 * (problem.x.entries() + problem.rows + 8 * problem.features()) * problem.columns;
        let status = loop {
            let moved = !is_null && descent.advance(&mut self.function)?.is_some();
            let due = (stopping.iterations + 1).is_multiple_of(Self::STEPS_BETWEEN_GAPS);
            let checked = due || !moved || stopping.is_last() || monitor.should_stop(work);
            if !checked && !self.options.trace {
                stopping.iterations += 1;
                continue;
            }
            self.position.iterate = self.function.to_iterate(descent.point())?;
            let penalty = regulariser.at(problem, &self.position.iterate)?;
            if !checked {
                stopping.count(descent.smooth().0 + penalty)?;
                continue;
            }
            self.position.refresh(problem);
            let (position, objective) = (&self.position, self.position.loss + penalty);
            let request =
                Request { position, objective, regulariser: &regulariser, thorough: true };
            let bound = self.certifier.lower_bound(problem, &request, monitor)?;
            if let Some(status) = stopping.check(objective, bound, moved, monitor)? {
                break status;
            }
        };
        Ok(stopping.outcome(status, self.position.loss))
    }

    fn iterate(&self) -> &Iterate {
        &self.position.iterate
    }
}
