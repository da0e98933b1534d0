//! When held-out scores have clearly turned, so that the rest of a path would only overfit.
//!
//! A measure that counts mistakes can rest on a plateau for long. So the held-out loss, which moves
//! at every lambda, must have turned as well.

use super::Measure;
use crate::{Options, Solver};

/// The lambdas that must follow the best one. It doubles for each cause of a rough curve: a measure
/// that counts, and fits that jump between local minima.
const PATIENCE: usize = 5;
/// A path with more lambdas than this gets more patience in proportion.
const USUAL_LENGTH: usize = 100;
/// Scores that differ by under this share are tied, as those of equal counts are after rounding.
const TIE: f64 = 1e-9;

/// The held-out scores at one lambda.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub measure: f64,
    pub loss: f64,
}

/// A number of lambdas.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Turn {
    After(usize),
    NotBefore(usize),
}

#[derive(Clone, Copy)]
pub(super) struct Turning {
    pub patience: usize,
    is_maximised: bool,
}

impl Turning {
    /// `None` if the options say how far the path goes.
    pub fn new(options: &Options, measure: Measure) -> Option<Self> {
        // The default steps of `lasso-start` are twice as long already.
        let has_long_steps = options.solver == Solver::LassoStart && options.n_lambda.is_none();
        let jumps = !options.penalty().is_convex() && !has_long_steps;
        let roughness = u8::from(measure != Measure::LogLoss) + u8::from(jumps);
        let usual = PATIENCE << roughness;
        let patience = usual * options.n_lambda.unwrap_or(0).max(USUAL_LENGTH) / USUAL_LENGTH;
        let is_open = options.lambdas.is_none() && options.lambda_min_ratio.is_none();
        is_open.then_some(Self { patience, is_maximised: measure.is_maximised() })
    }

    /// The first place where both scores are well past their best, and the loss is not falling again.
    pub fn first_turn(self, marks: &[Mark]) -> Turn {
        let cost = |at: usize| marks[at].measure * if self.is_maximised { -1.0 } else { 1.0 };
        let loss = |at: usize| marks[at].loss;
        let is_below = |score: f64, other: f64| score < other - TIE * other.abs();
        let (mut best_measure, mut best_loss, mut earliest) = (0, 0, self.patience);
        for at in 0..marks.len() {
            best_measure = if is_below(cost(at), cost(best_measure)) { at } else { best_measure };
            best_loss = if is_below(loss(at), loss(best_loss)) { at } else { best_loss };
            earliest = best_measure.max(best_loss) + self.patience;
            if at >= earliest && !is_below(loss(at), loss(at - 1).max(loss(at - self.patience))) {
                return Turn::After(at + 1);
            }
        }
        Turn::NotBefore(earliest.max(marks.len()) + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::{Mark, Turn, Turning};
    use alloc::vec::Vec;

    fn turn(measures: &[u8], losses: &[u8], is_maximised: bool) -> Turn {
        let mark = |(&m, &l): (&u8, &u8)| Mark { measure: m.into(), loss: l.into() };
        let marks: Vec<Mark> = measures.iter().zip(losses).map(mark).collect();
        Turning { patience: 2, is_maximised }.first_turn(&marks)
    }

    #[test]
    fn both_scores_must_be_past_their_best() {
        let (valley, flat) = ([5, 3, 4, 5, 6, 7], [1; 6]);
        assert_eq!(turn(&flat, &valley, false), Turn::After(4));
        assert_eq!(turn(&flat, &[9, 8, 7, 6, 5, 6], false), Turn::NotBefore(7));
        assert_eq!(turn(&[9, 8, 7, 6, 6, 6], &valley, false), Turn::After(6));
        assert_eq!(turn(&[1, 2, 3, 4, 5, 6], &valley, true), Turn::NotBefore(8));
        assert_eq!(turn(&[], &[], false), Turn::NotBefore(3));
    }

    #[test]
    fn rounding_is_no_progress() {
        let marks =
            [0.0, 1.0, 2.0].map(|at| Mark { measure: 0.3 - 1e-16 * at, loss: 0.7 - 1e-15 * at });
        assert_eq!(Turning { patience: 2, is_maximised: false }.first_turn(&marks), Turn::After(3));
    }

    #[test]
    fn a_loss_that_falls_again_has_not_turned() {
        assert_eq!(turn(&[1; 6], &[1, 9, 8, 6, 7, 8], false), Turn::After(6));
        assert_eq!(turn(&[1; 4], &[1, 9, 8, 6], false), Turn::NotBefore(5));
    }
}
