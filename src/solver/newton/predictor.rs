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
            self.extrapolate(problem, position, &mut guess, reach)?;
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
    /// Where the penalty has a corner, a weight or a row that would pass zero stops there. A weight
    /// also stops at its bounds.
    fn extrapolate(
        &self,
        problem: Problem<'_>,
        position: &mut Position,
        guess: &mut Iterate,
        reach: f64,
    ) -> Result<()> {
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
        let (view, regulariser) = (problem.view, &problem.regulariser);
        let (entrywise, by_groups) = match regulariser.structure {
            Structure::Entrywise { .. } | Structure::WithinGroups => (true, false),
            Structure::Composite => (regulariser.strength > 0.0, true),
            Structure::Blocks(grouping) => (false, grouping == Grouping::Feature),
            _ if view.bounds.is_empty() => return Ok(()),
            _ => (false, false),
        };
        let reversed = if by_groups { reversed_rows(problem, now, guess)? } else { Vec::new() };
        for (slot, ((feature, now), guess)) in
            now.rows().zip(guess.weights.chunks_mut(problem.columns)).enumerate()
        {
            let (reversed, bounds) = (reversed.get(slot) == Some(&true), view.bounds_of(feature));
            for (column, (&now, guess)) in now.iter().zip(guess).enumerate() {
                let passed = reversed || if entrywise { now * *guess <= 0.0 } else { now == 0.0 };
                let kept =
                    if passed && view.factors[feature] > 0.0 { 0.0 } else { bounds.snap(*guess) };
                if kept != *guess && !self.scores.is_empty() {
                    let scores = &mut scores[column * problem.rows..][..problem.rows];
                    view.column(feature).add_to(scores, kept - *guess);
                }
                *guess = kept;
            }
        }
        Ok(())
    }
}

/// For each row, whether its group has passed through zero on the way to the guess.
fn reversed_rows(problem: Problem<'_>, now: &Iterate, guess: &Iterate) -> Result<Vec<bool>> {
    let view = problem.view;
    let product = |((feature, now), guess): ((usize, &[f64]), &[f64])| {
        let factor = view.factors[feature];
        kernel::sum_of(now, guess, |now, guess| (factor * now) * (factor * guess))
    };
    let products = memory::collect(now.rows().zip(guess.rows().map(|row| row.1)).map(product))?;
    let mut reversed = memory::filled(products.len(), false)?;
    for block in now.norm_sum(view, &problem.regulariser)?.blocks() {
        let total: f64 = block.slots.iter().map(|&slot| products[slot as usize]).sum();
        block.slots.iter().for_each(|&slot| reversed[slot as usize] = total <= 0.0);
    }
    Ok(reversed)
}
