//! The default solver for a penalty that is known only by its prox.
//!
//! FISTA needs no Hessian, and is quick on well-conditioned data. Once its steps at one lambda would
//! have paid for Newton's method, that takes over. It hands back at a lambda where it fails, as it
//! may where the loss is so sharp that it has almost no curvature.

use super::first_order::FirstOrder;
use super::newton::Newton;
use super::{Method, Start};
use crate::problem::{Iterate, Outcome, Problem};
use crate::progress::Monitor;
use crate::quadratic::coordinate::DouglasRachford;
use crate::{Options, Result, Status};

pub(super) struct Switching<'a> {
    problem: Problem<'a>,
    options: &'a Options,
    first_order: FirstOrder<'a>,
    newton: Option<Newton<'a>>,
}

impl<'a> Switching<'a> {
    pub fn new(problem: Problem<'a>, options: &'a Options) -> Result<Self> {
        Ok(Self { problem, options, first_order: FirstOrder::new(problem, options)?, newton: None })
    }

    /// Whether a solve has used all the iterations that the caller allows.
    fn is_at_limit(&self, outcome: &Outcome) -> bool {
        self.options.max_iter.is_some_and(|most| outcome.iterations >= most)
    }
}

impl Method for Switching<'_> {
    fn start(&mut self, monitor: &mut Monitor<'_>) -> Result<Start> {
        self.first_order.start(monitor)
    }

    fn solve(&mut self, lambda: f64, monitor: &mut Monitor<'_>) -> Result<Outcome> {
        let (mut newton, earlier) = match self.newton.take() {
            Some(newton) => (newton, None),
            None => {
                let outcome = self.first_order.solve_within(
                    lambda,
                    DouglasRachford::cost(self.problem),
                    None,
                    monitor,
                )?;
                if outcome.status != Status::MaxIterations
                    || DouglasRachford::cost(self.problem).is_infinite()
                    || self.is_at_limit(&outcome)
                {
                    return Ok(outcome);
                }
                let mut newton = Newton::new(self.problem, self.options)?;
                newton.start(monitor)?;
                newton.start_from(self.first_order.iterate().try_clone()?, lambda)?;
                (newton, Some(outcome))
            }
        };
        let outcome = newton.solve_after(lambda, earlier, monitor)?;
        if matches!(outcome.status, Status::Converged | Status::Stopped)
            || self.is_at_limit(&outcome)
        {
            self.newton = Some(newton);
            return Ok(outcome);
        }
        self.first_order.start_from(newton.iterate().try_clone()?, lambda)?;
        self.first_order.solve_within(lambda, f64::INFINITY, Some(outcome), monitor)
    }

    fn start_from(&mut self, iterate: Iterate, lambda: f64) -> Result<()> {
        self.newton = None;
        self.first_order.start_from(iterate, lambda)
    }

    fn iterate(&self) -> &Iterate {
        self.newton.as_ref().map_or(self.first_order.iterate(), Newton::iterate)
    }
}
