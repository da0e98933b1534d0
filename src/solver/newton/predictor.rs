//! The starting point at a new lambda: a straight line, in log lambda, through the last two
//! solutions. One or two Newton steps then suffice.

use crate::kernel::{self, vectorized};
use crate::penalty::{Regulariser, Structure};
use crate::problem::{Iterate, Position, Problem};
use crate::{Grouping, Result, memory};
use alloc::vec::Vec;

/// The line is followed for at most so many times the last step in log lambda.
const FURTHEST_REACH: f64 = 1.5;
/// Scores are kept once computing one takes so many multiply-adds.
const WORK_WORTH_KEEPING: usize = 8;

#[derive(Default)]
pub(super) struct Predictor {
    /// The solution before the present one, with its lambda.
    earlier: Option<(Iterate, f64)>,
    /// Its scores, or none while the guess's are as quick to compute afresh.
    scores: Vec<f64>,
}

impl Predictor {
    /// Moves the position from lambda `from` towards `to`, if that lowers the objective there.
    /// Returns the regulariser's value where it ends.
    pub fn advance(
        &mut self,
        problem: Problem<'_>,
        position: &mut Position,
        regulariser: &Regulariser<'_>,
        from: f64,
        to: f64,
    ) -> Result<f64> {
        let mut penalty = position.iterate.penalty(problem.view, regulariser)?;
        if to >= from || to == 0.0 {
            return Ok(penalty);
        }
        let keeps_scores = !self.scores.is_empty()
            || position.iterate.work(problem.view) > WORK_WORTH_KEEPING * position.scores.len();
        if let Some((mut guess, before)) = self.earlier.take() {
            let reach = (libm::log(to / from) / libm::log(from / before)).min(FURTHEST_REACH);
            guess.include(&position.iterate.features)?;
            position.iterate.include(&guess.features)?;
            self.extrapolate(problem, position, &mut guess, reach);
            if self.scores.is_empty() {
                problem.scores(&guess, &mut position.trial_scores);
            }
            let guessed = guess.penalty(problem.view, regulariser)?;
            if position.try_move(problem, &mut guess, position.loss + penalty - guessed) {
                if keeps_scores {
                    memory::resize(&mut self.scores, position.scores.len(), 0.0)?;
                    core::mem::swap(&mut self.scores, &mut position.trial_scores);
                }
                guess.prune();
                (self.earlier, penalty) = (Some((guess, from)), guessed);
            }
            position.iterate.prune();
        }
        if self.earlier.is_none() {
            if keeps_scores {
                memory::resize(&mut self.scores, position.scores.len(), 0.0)?;
                self.scores.copy_from_slice(&position.scores);
            }
            self.earlier = Some((position.iterate.try_clone()?, from));
        }
        Ok(penalty)
    }

    /// Turns the earlier solution into the guess, and writes its scores as the trial if any are kept.
    /// Where the penalty has a corner, a weight or a row that would pass zero stops there.
    fn extrapolate(
        &self,
        problem: Problem<'_>,
        position: &mut Position,
        guess: &mut Iterate,
        reach: f64,
    ) {
        let beyond = |earlier: f64, now: f64| now + reach * (now - earlier);
        let (now, scores) = (&position.iterate, &mut position.trial_scores);
        vectorized!({
            let pairs = self.scores.iter().zip(&position.scores);
            scores
                .iter_mut()
                .zip(pairs)
                .for_each(|(out, (&earlier, &now))| *out = beyond(earlier, now));
            guess.weights.iter_mut().zip(&now.weights).for_each(|(w, &now)| *w = beyond(*w, now));
        });
        guess.intercepts.iter_mut().zip(&now.intercepts).for_each(|(b, &now)| *b = beyond(*b, now));
        let (entrywise, by_rows) = match problem.regulariser.structure {
            Structure::Entrywise { .. } => (true, false),
            Structure::Blocks(grouping) => (false, grouping == Grouping::Feature),
            _ => return,
        };
        for ((feature, now), guess) in now.rows().zip(guess.weights.chunks_mut(problem.columns)) {
            let reversed = by_rows && kernel::dot(now, guess) <= 0.0;
            for (column, (&now, guess)) in now.iter().zip(guess).enumerate() {
                let passed = if entrywise { now * *guess <= 0.0 } else { reversed || now == 0.0 };
                if passed && *guess != 0.0 && problem.view.factors[feature] > 0.0 {
                    let weight = core::mem::take(guess);
                    if !self.scores.is_empty() {
                        problem
                            .view
                            .column(feature)
                            .add_to(&mut scores[column * problem.rows..][..problem.rows], -weight);
                    }
                }
            }
        }
    }
}
