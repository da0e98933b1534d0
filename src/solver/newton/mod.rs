//! The default solver for the log loss and the six named penalties: proximal Newton steps on a
//! working set, each followed by a duality gap.

mod predictor;
mod trust;
mod working_set;

use super::certificate::Certifier;
use super::coordinate::{CoordinateModel, Goal, L1Rule};
use super::newton_cg::{Aim, NewtonCg};
use super::position::Position;
use super::regulariser::{Regulariser, path_start};
use super::stopping::Stopping;
use super::{Iterate, Method, Outcome, Problem, Start, null};
use crate::progress::Monitor;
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
}

impl<'a> Newton<'a> {
    const MAX_ITER: usize = 200;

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
            certifier: Certifier::new(problem)?,
            has_gradients: false,
            coordinates: CoordinateModel::new(problem)?,
            conjugate_gradients: NewtonCg::default(),
            trust: Trust::default(),
        })
    }

    fn objective(&self) -> f64 {
        self.position.loss + self.penalty
    }

    fn uses_coordinates(&self) -> bool {
        is_l1(self.problem.penalty) && !self.regulariser.is_zero()
    }

    /// Takes one step at each of a few lambdas on the way to a distant one, which is faster than
    /// starting far from its solution. Returns how many.
    fn approach(&mut self, lambda: f64, most: usize, monitor: &mut Monitor<'_>) -> Result<usize> {
        let stride = libm::pow(0.5, self.problem.penalty.power());
        let distance = libm::log(lambda / self.lambda) / libm::log(stride);
        if !(lambda > 0.0 && distance > 1.0) {
            return Ok(0);
        }
        let legs = libm::ceil(distance);
        let ratio = if legs.is_finite() { libm::pow(stride, distance / legs) } else { stride };
        let count = ((legs - 1.0) as usize).min(most).min(30);
        for taken in 0..count {
            if monitor.should_stop(0) {
                return Ok(taken);
            }
            let (cutoff, gap) = self.arrive(self.lambda * ratio, monitor)?;
            self.step(cutoff, gap, 0.03 * self.objective(), monitor)?;
        }
        Ok(count)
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
        // The strong rule: a gradient seldom moves faster than its threshold.
        let cutoff = 2.0 * libm::pow(lambda / from, 1.0 / problem.penalty.power()) - 1.0;
        if self.has_gradients && self.uses_coordinates() && cutoff >= Certifier::NEAR {
            return Ok((cutoff.min(1.0), self.objective()));
        }
        let bound = self.lower_bound(false, monitor)?;
        Ok((working_set::CUTOFF, self.objective() - bound))
    }

    fn lower_bound(&mut self, thorough: bool, monitor: &mut Monitor<'_>) -> Result<f64> {
        self.has_gradients = true;
        self.certifier.lower_bound(
            self.problem,
            &mut self.position,
            &self.regulariser,
            thorough,
            monitor,
        )
    }

    /// One Newton step, from a gap of `gap` towards one of `goal`.
    /// Returns about twice the decrease that was expected, or `None` if no step helps.
    fn step(
        &mut self,
        cutoff: f64,
        gap: f64,
        goal: f64,
        monitor: &mut Monitor<'_>,
    ) -> Result<Option<f64>> {
        let (length, decrement) = match self.uses_coordinates() {
            true => self.coordinate_step(cutoff, goal, monitor)?,
            false => self.conjugate_gradient_step(goal / gap, monitor)?,
        };
        self.position.iterate.prune();
        let Some(length) = length else {
            return Ok(self.trust.after_failure().then_some(decrement));
        };
        self.trust.after_step(length);
        Ok(Some(decrement))
    }

    /// Whether the last step, of this decrement, may have left a hundredth of the allowed gap in
    /// the objective itself.
    fn is_rough(&self, decrement: Option<f64>, allowed: f64) -> bool {
        let least = 0.005 * allowed;
        let left = || {
            self.coordinates.gain_left(
                self.problem,
                self.certifier.slopes(),
                &self.position.slopes,
                least,
            )
        };
        decrement.is_some_and(|decrement| {
            decrement > 5.0 * allowed || (self.uses_coordinates() && left() > 0.003 * allowed)
        })
    }

    fn coordinate_step(
        &mut self,
        cutoff: f64,
        error: f64,
        monitor: &mut Monitor<'_>,
    ) -> Result<(Option<f64>, f64)> {
        let (problem, goal) = (self.problem, Goal { objective: self.objective(), error });
        let (iterate, model) = (&mut self.position.iterate, &mut self.coordinates);
        working_set::choose_entries(
            problem,
            &self.certifier,
            &self.regulariser,
            cutoff,
            iterate,
            model,
        )?;
        let thinning = self.trust.thinning();
        model.build_from(problem, self.trust.slopes(problem, &self.position.slopes)?, thinning)?;
        let decrement =
            model.minimise(problem, &mut L1Rule::new(&self.regulariser), goal, monitor)?;
        let mut target = model.target(iterate)?;
        problem.scores(&target, &mut self.position.trial_scores);
        model.predict_slopes(problem, &self.position.slopes, self.certifier.hint()?);
        let length = self.line_search(&mut target)?;
        // The prediction is for the whole step, and is only needed at the end of a solve.
        if length != Some(1.0) || decrement > 30.0 * error {
            self.certifier.forget_hint();
        }
        Ok((length, decrement))
    }

    fn conjugate_gradient_step(
        &mut self,
        cut: f64,
        monitor: &mut Monitor<'_>,
    ) -> Result<(Option<f64>, f64)> {
        let (problem, regulariser) = (self.problem, self.regulariser);
        working_set::choose_rows(
            problem,
            &self.certifier,
            &regulariser,
            &mut self.position.iterate,
        )?;
        // A ridge term makes the gap second order in the residual.
        let is_smooth = problem.penalty == Penalty::RIDGE || regulariser.is_zero();
        let cut = if is_smooth { libm::sqrt(cut) } else { cut };
        let aim = Aim { objective: self.objective(), cut, majorise: false };
        let (length, decrement) = self.follow(aim, monitor)?;
        if length.is_some() || is_smooth {
            return Ok((length, decrement));
        }
        // Holding groups at zero has spoilt the direction. One safe step moves the non-zero groups,
        // and another lets groups in and out.
        let (first, _) = self.follow(Aim { majorise: true, ..aim }, monitor)?;
        let mut target =
            self.conjugate_gradients.safe_target(problem, &mut self.position, &regulariser)?;
        let second = self.line_search(&mut target)?;
        Ok((first.or(second), decrement))
    }

    fn follow(&mut self, aim: Aim, monitor: &mut Monitor<'_>) -> Result<(Option<f64>, f64)> {
        let (problem, solver) = (self.problem, &mut self.conjugate_gradients);
        let (iterate, slopes) =
            (&self.position.iterate, self.trust.slopes(problem, &self.position.slopes)?);
        let decrement = solver.solve(problem, iterate, slopes, &self.regulariser, aim, monitor)?;
        let mut target = solver.take_step(problem, &mut self.position)?;
        Ok((self.line_search(&mut target)?, decrement))
    }

    /// Moves towards the target, and returns the share of the way that it went.
    fn line_search(&mut self, target: &mut Iterate) -> Result<Option<f64>> {
        let (problem, regulariser) = (self.problem, self.regulariser);
        let arrival = self
            .position
            .line_search(problem, target, self.penalty, &|at| regulariser.at(problem, at))?;
        self.penalty = arrival.map_or(self.penalty, |arrival| arrival.penalty);
        Ok(arrival.map(|arrival| arrival.length))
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
        let mut goal = 0.5 * stopping.tol;
        // One step is always taken: near lambda_max a wrong zero has only a second-order gap.
        let status = loop {
            let step = match monitor.should_stop(0) {
                true => Some(f64::INFINITY),
                false => self.step(cutoff, gap, goal * self.objective(), monitor)?,
            };
            let close = step.is_none_or(|decrement| decrement <= 0.01 * self.objective());
            let bound = self.lower_bound(close || stopping.is_last(), monitor)?;
            if let Some(status) =
                stopping.check(self.objective(), bound, step.is_some(), monitor)?
            {
                let allowed = stopping.tol * self.objective();
                if status == Status::Converged
                    && stopping.iterations < stopping.max_iter
                    && self.is_rough(step, allowed)
                {
                    // The gap is small, but a last step takes the objective well inside it.
                    self.step(working_set::CUTOFF, stopping.gap(), 1.0 * allowed, monitor)?;
                    stopping.count(self.objective())?;
                }
                break status;
            }
            // A small step that leaves the gap shows that the model is too rough, or solved too roughly.
            if stopping.gap() > 0.3 * gap
                && step.is_some_and(|decrement| decrement < goal * self.objective())
            {
                self.trust.thin_less();
                goal *= 0.5;
            }
            (cutoff, gap) = (working_set::CUTOFF, stopping.gap());
        };
        Ok(stopping.outcome(status, self.position.loss))
    }

    fn iterate(&self) -> &Iterate {
        &self.position.iterate
    }
}
