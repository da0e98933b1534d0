//! One solve from a point near its solution, with no path before it.

use super::step::StepStart;
use super::{MAX_ITER, Newton};
use crate::error::error;
use crate::problem::{AnyProblem, Iterate, Outcome, Stopping};
use crate::progress::Monitor;
use crate::solution::Point;
use crate::solver::{Method, deliver};
use crate::{Options, Result};

/// Near a minimum, a Newton step leaves about a tenth of what it gains, or less. So one that gains under
/// so many tolerances ends a solve that needs no proof.
const LAST_GAIN: f64 = 10.0;

/// Where to start, and what to prove.
pub(crate) struct NearbyStart {
    pub guess: Iterate,
    /// A point and its objective, which takes the guess's place if that is higher.
    pub fallback: (Iterate, f64),
    pub null_loss: f64,
    /// Without a gap the solve skips its certificates, and ends sooner.
    pub needs_gap: bool,
}

/// Minimises the loss plus `lambda` times the regulariser. Both must be smooth.
pub(crate) fn solve_nearby(
    problem: AnyProblem<'_>,
    options: &Options,
    NearbyStart { guess, fallback, null_loss, needs_gap }: NearbyStart,
    lambda: f64,
    monitor: &mut Monitor<'_>,
) -> Result<Point> {
    let smooth = problem.smooth().ok_or_else(|| error!(Unsupported, "the loss is not smooth"))?;
    let mut newton = Newton { null_loss, ..Newton::new(smooth, options)? };
    newton.start_from(guess, lambda)?;
    newton.set_lambda(lambda, monitor)?;
    if newton.objective() > fallback.1 || newton.objective().is_nan() {
        newton.start_from(fallback.0, lambda)?;
    }
    let outcome = if needs_gap {
        newton.solve(lambda, monitor)?
    } else {
        newton.estimate(lambda, monitor)?
    };
    deliver(problem, options, lambda, outcome, newton.iterate())
}

impl Newton<'_> {
    /// [`Method::solve`] without certificates.
    fn estimate(&mut self, lambda: f64, monitor: &mut Monitor<'_>) -> Result<Outcome> {
        let mut stopping = Stopping::new(self.options, MAX_ITER);
        self.set_lambda(lambda, monitor)?;
        stopping.begin(self.objective())?;
        let mut gain = self.objective();
        loop {
            let (before, allowed) = (self.objective(), stopping.tol * self.objective());
            let decrement = self.step(StepStart::certified(gain), allowed, monitor)?;
            stopping.count(self.objective())?;
            gain = (before - self.objective()).max(0.5 * decrement.unwrap_or(0.0));
            if let Some(status) = stopping.status(gain <= LAST_GAIN * allowed, false, monitor) {
                return Ok(Outcome { bound: None, ..stopping.outcome(status, self.position.loss) });
            }
        }
    }
}
