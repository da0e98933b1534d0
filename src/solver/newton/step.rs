//! One Newton step: choose the working set, minimise the model on it, and search along the way there.

use super::{Newton, working_set};
use crate::problem::Iterate;
use crate::progress::Monitor;
use crate::quadratic::cg::Aim;
use crate::quadratic::coordinate::{Goal, L1Rule};
use crate::{Penalty, Result};

impl Newton<'_> {
    /// One Newton step, from a gap of `gap` towards one of `goal`.
    /// Returns about twice the decrease that was expected, or `None` if no step helps.
    pub(super) fn step(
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
            return Ok(self.trust.after_failure(self.problem)?.then_some(decrement));
        };
        self.trust.after_step(self.problem, &mut self.position, length)?;
        Ok(Some(decrement))
    }

    /// Whether the last step, of this decrement, may have left a hundredth of the allowed gap in
    /// the objective itself.
    pub(super) fn is_rough(&self, decrement: f64, allowed: f64) -> bool {
        let least = 0.005 * allowed;
        let left = || {
            self.coordinates.gain_left(
                self.problem,
                self.certifier.slopes(),
                &self.position.slopes,
                least,
            )
        };
        decrement > 4.0 * allowed || (self.uses_sweeps() && left() > 0.003 * allowed)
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
        let (thinning, rule) = (self.trust.thinning(), &mut L1Rule::new(&self.regulariser));
        let slopes = self.trust.slopes(&self.position.slopes);
        self.steps_exactly = self.swept >= model.exact_cost(problem);
        let decrement = if self.steps_exactly {
            let decrement = model.minimise_exactly(problem, slopes, rule, monitor)?;
            model.predict_exact_slopes(problem, &self.position.slopes, self.certifier.hint()?);
            decrement
        } else {
            model.build_from(problem, slopes, thinning)?;
            let decrement = model.minimise(problem, rule, goal, monitor)?;
            model.predict_slopes(problem, &self.position.slopes, self.certifier.hint()?);
            self.swept += model.work();
            decrement
        };
        let mut target = model.target(iterate)?;
        problem.scores(&target, &mut self.position.trial_scores);
        let length = self.line_search(&mut target)?;
        // The prediction is for the whole step, and is only needed at the end of a solve. It is still
        // good where the step was so small that rounding in the scores refused it.
        if decrement > error * if length == Some(1.0) { 30.0 } else { 0.01 } {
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
        Ok((second.or(first), decrement))
    }

    fn follow(&mut self, aim: Aim, monitor: &mut Monitor<'_>) -> Result<(Option<f64>, f64)> {
        let (problem, solver) = (self.problem, &mut self.conjugate_gradients);
        let (iterate, slopes) = (&self.position.iterate, self.trust.slopes(&self.position.slopes));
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
