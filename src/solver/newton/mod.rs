//! The default solver for the log loss and the six named penalties: proximal Newton steps on a
//! working set, each followed by a duality gap.

mod predictor;
mod step;
mod trust;
mod working_set;

use super::certificate::{Certifier, Request};
use super::null::{self, path_start};
use super::{Method, Start};
use crate::problem::position::Position;
use crate::problem::regulariser::Regulariser;
use crate::problem::stopping::{Outcome, Stopping};
use crate::problem::{Iterate, Problem};
use crate::progress::Monitor;
use crate::quadratic::cg::NewtonCg;
use crate::quadratic::coordinate::CoordinateModel;
use crate::{Options, Penalty, Result, Status};
use predictor::Predictor;
use trust::Trust;

pub(crate) struct Newton<'a> {
    problem: &'a Problem,
    options: &'a Options,
    position: Position,
    regulariser: Regulariser,
    /// The regulariser's value at the position.
    penalty: f64,
    /// The lambda that the position is for.
    lambda: f64,
    null_loss: f64,
    predictor: Predictor,
    certifier: Certifier,
    /// Whether the certifier has listed any gradients yet.
    has_gradients: bool,
    coordinates: CoordinateModel,
    conjugate_gradients: NewtonCg,
    trust: Trust,
    /// The share of the tolerance that models are solved to. For sweeps it learns from the gaps that result.
    aim: f64,
    /// The work that sweeps have done at this lambda, or at the last one that needed exact steps.
    /// Once it would have paid for exact steps, those take over.
    swept: f64,
    steps_exactly: bool,
}

impl<'a> Newton<'a> {
    const MAX_ITER: usize = 200;
    /// An unpenalised fit goes on while a step gains over this share of the tolerance.
    const POLISH: f64 = 1e-3;
    const MOST_POLISHING_STEPS: usize = 2;

    /// Whether this solver fits the penalty.
    pub fn fits(penalty: Penalty) -> bool {
        is_l1(penalty) || [Penalty::RIDGE, Penalty::GROUP, Penalty::GROUP_CLASS].contains(&penalty)
    }

    pub fn new(problem: &'a Problem, options: &'a Options) -> Result<Self> {
        Ok(Self {
            problem,
            options,
            position: Position::empty(problem)?,
            regulariser: Regulariser::new(problem, 0.0),
            penalty: 0.0,
            lambda: 0.0,
            null_loss: 0.0,
            predictor: Predictor::default(),
            certifier: Certifier::new(problem, options.tolerance())?,
            has_gradients: false,
            coordinates: CoordinateModel::new(problem)?,
            conjugate_gradients: NewtonCg::default(),
            trust: Trust::default(),
            aim: 0.5,
            swept: 0.0,
            steps_exactly: false,
        })
    }

    fn objective(&self) -> f64 {
        self.position.loss + self.penalty
    }

    fn uses_coordinates(&self) -> bool {
        is_l1(self.problem.penalty) && !self.regulariser.is_zero()
    }

    fn uses_sweeps(&self) -> bool {
        self.uses_coordinates() && !self.steps_exactly
    }

    /// Takes a step or a few at each of some lambdas on the way to a distant one, which is faster
    /// than starting far from its solution. Returns how many steps.
    fn approach(&mut self, lambda: f64, most: usize, monitor: &mut Monitor<'_>) -> Result<usize> {
        let stride = libm::pow(0.3, self.problem.penalty.power());
        let distance = libm::log(lambda / self.lambda) / libm::log(stride);
        if !(lambda > 0.0 && distance > 1.0) {
            return Ok(0);
        }
        let (legs, mut taken) = (libm::ceil(distance), 0);
        let ratio = if legs.is_finite() { libm::pow(stride, distance / legs) } else { stride };
        for _ in 0..((legs - 1.0) as usize).min(30) {
            if taken == most || monitor.should_stop(0) {
                break;
            }
            let (mut cutoff, mut gap) = self.arrive(self.lambda * ratio, monitor)?;
            for left in (0..(most - taken).min(6)).rev() {
                let decrement = self.step(cutoff, gap, 0.03 * self.objective(), monitor)?;
                taken += 1;
                // A point that falls behind its lambda takes in far too many weights at the next.
                let is_behind =
                    decrement.is_some_and(|decrement| decrement > 0.2 * self.objective());
                if !is_behind || left == 0 || monitor.should_stop(0) {
                    break;
                }
                let bound = self.lower_bound(false, monitor)?;
                (cutoff, gap) = (working_set::CUTOFF, self.objective() - bound);
            }
        }
        Ok(taken)
    }

    /// Moves on to `lambda`, starting from an extrapolation of the last two solutions. Returns the
    /// share of its threshold that a listed gradient needs to join the working set, and the gap.
    fn arrive(&mut self, lambda: f64, monitor: &mut Monitor<'_>) -> Result<(f64, f64)> {
        let (problem, from) = (self.problem, self.lambda);
        self.regulariser = Regulariser::new(problem, lambda);
        self.certifier.forget_hint();
        self.penalty =
            self.predictor.advance(problem, &mut self.position, &self.regulariser, from, lambda)?;
        self.lambda = lambda.min(if from > 0.0 { from } else { lambda });
        self.trust.renew(problem);
        if !self.steps_exactly {
            self.swept = 0.0;
        }
        // The strong rule: a gradient seldom moves faster than its threshold.
        let cutoff = 2.0 * libm::pow(lambda / from, 1.0 / problem.penalty.power()) - 1.0;
        if self.has_gradients && self.uses_coordinates() && cutoff >= Certifier::NEAR {
            return Ok((cutoff.min(1.0), self.objective()));
        }
        let bound = self.lower_bound(false, monitor)?;
        Ok((working_set::CUTOFF, self.objective() - bound))
    }

    /// Ends a converged solve, with a step or two more if they would take the objective well inside the gap.
    fn conclude(
        &mut self,
        stopping: &mut Stopping,
        decrement: f64,
        monitor: &mut Monitor<'_>,
    ) -> Result<Status> {
        let allowed = stopping.tol * self.objective();
        if self.uses_sweeps() && stopping.gap() < 0.2 * allowed {
            self.aim = (1.1 * self.aim).min(1.0);
        }
        if self.regulariser.is_zero() {
            return self.polish_unpenalised(stopping, monitor).map(|()| Status::Converged);
        }
        let mut is_rough = self.is_rough(decrement, allowed);
        while is_rough && stopping.iterations < stopping.max_iter {
            let before = self.objective();
            self.step(working_set::CUTOFF, stopping.gap(), allowed, monitor)?;
            stopping.count(self.objective())?;
            // A step on a sampled Hessian can leave a tenth of what it gains.
            is_rough = self.trust.thinning() > 0.0 && before - self.objective() > 0.05 * allowed;
        }
        Ok(Status::Converged)
    }

    /// With no penalty the coefficients are wanted for themselves, and along a flat valley they are
    /// far less accurate than the objective. Newton's method gains their digits in a step or two.
    fn polish_unpenalised(
        &mut self,
        stopping: &mut Stopping,
        monitor: &mut Monitor<'_>,
    ) -> Result<()> {
        let goal = Self::POLISH * stopping.tol * self.objective();
        let mut left = stopping.gap();
        for _ in 0..Self::MOST_POLISHING_STEPS {
            if left <= goal || stopping.iterations >= stopping.max_iter || monitor.should_stop(0) {
                break;
            }
            let before = self.objective();
            self.step(working_set::CUTOFF, left, Self::POLISH * goal, monitor)?;
            stopping.count(self.objective())?;
            left = before - self.objective();
        }
        Ok(())
    }

    fn lower_bound(&mut self, thorough: bool, monitor: &mut Monitor<'_>) -> Result<f64> {
        self.has_gradients = true;
        let (position, objective) = (&self.position, self.objective());
        let request = Request { position, objective, regulariser: &self.regulariser, thorough };
        self.certifier.lower_bound(self.problem, &request, monitor)
    }
}

fn is_l1(penalty: Penalty) -> bool {
    [Penalty::LASSO, Penalty::EXCLUSIVE, Penalty::EXCLUSIVE_FEATURE].contains(&penalty)
}

impl Method for Newton<'_> {
    fn start(&mut self, monitor: &mut Monitor<'_>) -> Result<Start> {
        self.position = null::fit(self.problem, monitor)?;
        let gradient = null::gradient(self.problem, &self.position.slopes)?;
        self.certifier.set_null_gradient(&gradient);
        let start = path_start(self.problem, &gradient, self.position.loss)?;
        (self.lambda, self.null_loss) =
            (start.lambda.unwrap_or(0.0).min(f64::MAX), start.null_loss);
        Ok(start)
    }

    fn solve(&mut self, lambda: f64, monitor: &mut Monitor<'_>) -> Result<Outcome> {
        let mut stopping = Stopping::new(self.options, Self::MAX_ITER, 6, self.null_loss);
        stopping.iterations = self.approach(lambda, stopping.max_iter / 2, monitor)?;
        let (mut cutoff, mut gap) = self.arrive(lambda, monitor)?;
        stopping.begin(self.objective())?;
        let first = stopping.iterations;
        // One step is always taken: near lambda_max a wrong zero has only a second-order gap.
        let status = loop {
            let allowed = stopping.tol * self.objective();
            let step = match monitor.should_stop(0) {
                true => Some(f64::INFINITY),
                false => self.step(cutoff, gap, self.aim * allowed, monitor)?,
            };
            let decrement = step.unwrap_or(0.0);
            if self.uses_sweeps() && stopping.iterations > first && decrement < 0.01 * allowed {
                // So small a step was needed only because the last model was solved too roughly.
                self.aim = (0.5 * self.aim).max(0.15);
            }
            let is_close = decrement <= 0.01 * self.objective();
            let bound = self.lower_bound(is_close || stopping.is_last(), monitor)?;
            match stopping.check(self.objective(), bound, step.is_some(), monitor)? {
                Some(Status::Converged) => {
                    break self.conclude(&mut stopping, decrement, monitor)?;
                }
                Some(status) => break status,
                None if stopping.gap() > 0.3 * gap && decrement < allowed => self.trust.thin_less(),
                None => {}
            }
            (cutoff, gap) = (working_set::CUTOFF, stopping.gap());
        };
        if self.position.has_drifted {
            self.position.refresh(self.problem);
        }
        Ok(stopping.outcome(status, self.position.loss))
    }

    fn iterate(&self) -> &Iterate {
        &self.position.iterate
    }
}
