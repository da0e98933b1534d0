//! The default solver for the squared hinge under a ridge penalty, on wide sparse data.
//!
//! Dual coordinate ascent is many times faster there than Newton's method, while lambda is not too
//! small. Newton's method takes over for good at the first lambda where ascent does not converge.

mod table;

use super::certificate::{Certifier, Request};
use super::newton::Newton;
use super::{Method, Start, null};
use crate::penalty::Structure;
use crate::problem::{Iterate, Outcome, Position, Problem, Stopping};
use crate::progress::Monitor;
use crate::{Options, Result, Status};
use table::DualTable;

/// With more examples than this for each feature the dual is far from strictly concave, and ascent
/// is slow.
pub(super) const MOST_EXAMPLES_PER_FEATURE: usize = 5;
/// It gives up at a lambda after so many passes over the examples, or so many certificates.
const MOST_PASSES: usize = 150;
const MOST_CERTIFICATES: usize = 4;
/// A gap is proved once it seems to be under this share of the tolerance. Each failure cuts that again.
const AIM: f64 = 0.7;
const CUT: f64 = 0.25;

pub(super) struct DualAscent<'a> {
    problem: Problem<'a>,
    options: &'a Options,
    position: Position,
    certifier: Certifier,
    /// `None` once Newton's method has taken over.
    table: Option<DualTable>,
    newton: Option<Newton<'a>>,
}

impl<'a> DualAscent<'a> {
    pub fn suits(Problem { view, loss, regulariser, rows, .. }: Problem<'_>) -> bool {
        let is_plain_ridge = regulariser.structure == Structure::Smooth
            && view.free.is_empty()
            && view.bounds.is_empty();
        let is_wide = rows / MOST_EXAMPLES_PER_FEATURE <= view.features();
        loss.squares_shortfalls()
            && is_plain_ridge
            && is_wide
            && !view.is_dense()
            && !view.targets.reduction.is_shared()
    }

    pub fn new(problem: Problem<'a>, options: &'a Options) -> Result<Self> {
        let (position, certifier) =
            (Position::empty(problem)?, Certifier::new(problem, options.tolerance())?);
        Ok(Self {
            problem,
            options,
            position,
            certifier,
            table: DualTable::new(problem)?,
            newton: None,
        })
    }

    /// Ascends and certifies until there is a reason to stop. An iteration is a certificate.
    fn ascend(
        &mut self,
        table: &mut DualTable,
        lambda: f64,
        monitor: &mut Monitor<'_>,
    ) -> Result<Outcome> {
        let (problem, regulariser) = (self.problem, &self.problem.regulariser.times(lambda));
        let mut stopping = Stopping::new(self.options, MOST_CERTIFICATES);
        stopping.begin(
            self.position.loss + self.position.iterate.penalty(problem.view, regulariser)?,
        )?;
        let (mut aim, mut passes) = (AIM * stopping.tol, 0);
        let mut is_sound = table.set_lambda(problem, lambda)?;
        loop {
            let mut has_arrived = false;
            while is_sound
                && !has_arrived
                && passes < MOST_PASSES
                && !monitor.should_stop(table.work())
            {
                let gap = table.pass();
                (has_arrived, is_sound, passes) = (gap <= aim, !gap.is_nan(), passes + 1);
            }
            if is_sound {
                self.position.iterate = table.iterate(problem)?;
                self.position.refresh(problem);
                table.write_slopes(problem, self.certifier.hint());
            }
            let position = &self.position;
            let objective = position.loss + position.iterate.penalty(problem.view, regulariser)?;
            let request = Request { position, objective, regulariser, thorough: true };
            let bound = self.certifier.lower_bound(problem, &request, monitor)?;
            let may_go_on = has_arrived && stopping.iterations + 1 < MOST_CERTIFICATES;
            if let Some(status) = stopping.check(objective, bound, may_go_on, monitor)? {
                return Ok(stopping.outcome(status, position.loss));
            }
            aim *= CUT;
        }
    }
}

impl Method for DualAscent<'_> {
    fn start(&mut self, monitor: &mut Monitor<'_>) -> Result<Start> {
        let start;
        (self.position, start) = null::start(self.problem, &mut self.certifier, monitor)?;
        self.table
            .iter_mut()
            .for_each(|table| table.set_intercepts(&self.position.iterate.intercepts));
        Ok(start)
    }

    fn solve(&mut self, lambda: f64, monitor: &mut Monitor<'_>) -> Result<Outcome> {
        let mut earlier = None;
        if let Some(mut table) = self.table.take() {
            let outcome = self.ascend(&mut table, lambda, monitor)?;
            let is_at_limit = self.options.max_iter.is_some_and(|most| outcome.iterations >= most);
            if matches!(outcome.status, Status::Converged | Status::Stopped) || is_at_limit {
                self.table = Some(table);
                return Ok(outcome);
            }
            earlier = Some(outcome);
        }
        let newton = match &mut self.newton {
            Some(newton) => newton,
            absent => {
                let newton = absent.insert(Newton::new(self.problem, self.options)?);
                newton.start(monitor)?;
                newton.start_from(
                    core::mem::replace(&mut self.position, Position::empty(self.problem)?).iterate,
                    lambda,
                )?;
                newton
            }
        };
        newton.solve_after(lambda, earlier, monitor)
    }

    /// The duals start where the point's shortfalls put them.
    fn start_from(&mut self, iterate: Iterate, lambda: f64) -> Result<()> {
        if let Some(newton) = &mut self.newton {
            return newton.start_from(iterate, lambda);
        }
        self.position = Position::new(self.problem, iterate)?;
        self.table.iter_mut().for_each(|table| table.start_from(self.problem, &self.position));
        Ok(())
    }

    fn iterate(&self) -> &Iterate {
        self.newton.as_ref().map_or(&self.position.iterate, Newton::iterate)
    }
}
