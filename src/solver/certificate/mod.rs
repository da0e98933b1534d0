//! A lower bound on the minimum of a convex log-loss problem, from a feasible dual point.
//!
//! The dual point is the model's own probabilities, repaired so that the intercepts and the
//! unpenalised features have no gradient, and shrunk towards the labels if a plain norm needs it.
//! The same pass over the data finds the weights that should enter the working set.

mod repair;
mod screen;

use super::position::Position;
use super::products::Residuals;
use super::regulariser::Regulariser;
use super::{Iterate, Problem};
use crate::kernel::{self, vectorized};
use crate::progress::Monitor;
use crate::{Penalty, Result, memory};
use alloc::vec::Vec;
use repair::Repair;
use screen::Screen;

pub(crate) struct Certifier {
    /// The features that were near their thresholds or in the iterate, rising.
    features: Vec<u32>,
    /// Their rows of the dual point's gradient, as the penalty sees it; 0 if unpenalised.
    gradient: Vec<f64>,
    /// For each column, the gradient above which a zero weight should move. Sparse penalties only.
    pub thresholds: Vec<f64>,
    /// The threshold of an exclusive class that has no weights: the largest gradient last seen.
    stand_ins: Vec<f64>,
    slopes: Vec<f64>,
    /// Slopes for the next bound to start from, in place of the position's.
    hint: Vec<f64>,
    has_hint: bool,
    residuals: Residuals,
    repair: Repair,
    screen: Screen,
    unsettled: Vec<u32>,
    batch: Vec<f64>,
}

impl Certifier {
    /// A feature whose gradient is under this share of its threshold is not listed.
    pub const NEAR: f64 = 0.7;

    pub fn new(problem: &Problem) -> Result<Self> {
        Ok(Self {
            features: Vec::new(),
            gradient: Vec::new(),
            thresholds: memory::zeros(problem.columns)?,
            stand_ins: memory::zeros(problem.columns)?,
            slopes: memory::zeros(problem.rows * problem.columns)?,
            hint: Vec::new(),
            has_hint: false,
            residuals: Residuals::default(),
            repair: Repair::default(),
            screen: Screen::default(),
            unsettled: Vec::new(),
            batch: Vec::new(),
        })
    }

    pub fn set_null_gradient(&mut self, gradient: &[f64]) {
        raise_to_column_maxima(&mut self.stand_ins, gradient);
    }

    /// Room for slopes that the next bound will start from. Any valid ones give a true bound.
    pub fn hint(&mut self) -> Result<&mut [f64]> {
        memory::resize(&mut self.hint, self.slopes.len(), 0.0)?;
        self.has_hint = true;
        Ok(&mut self.hint)
    }

    /// The slopes of the last dual point.
    pub fn slopes(&self) -> &[f64] {
        &self.slopes
    }

    pub fn forget_hint(&mut self) {
        self.has_hint = false;
    }

    /// The bound, less an allowance for rounding; 0 where no better one is known.
    ///
    /// With unpenalised features the repair is a linear solve, which is tried only if `thorough`.
    pub fn lower_bound(
        &mut self,
        problem: &Problem,
        position: &Position,
        regulariser: &Regulariser,
        thorough: bool,
        monitor: &mut Monitor<'_>,
    ) -> Result<f64> {
        let unpenalised = regulariser.is_zero();
        let source =
            if core::mem::take(&mut self.has_hint) { &self.hint } else { &position.slopes };
        let feasible =
            self.repair.apply(problem, source, unpenalised, thorough, &mut self.slopes, monitor)?;
        if !unpenalised {
            self.find_gradient(problem, &position.iterate, regulariser)?;
        }
        monitor.should_stop(problem.x.entries() * problem.columns);
        if !feasible {
            return Ok(0.0);
        }
        let mut bound: f64 = 0.0;
        let mut offer = |theta: f64, conjugate: f64| {
            if conjugate.is_finite() {
                bound = bound.max(problem.dual_loss(&self.slopes, theta) - conjugate);
            }
        };
        if unpenalised {
            offer(1.0, 0.0);
        } else if let Some(theta) = regulariser.feasible_scale(&self.gradient)? {
            offer(theta, 0.0);
            if theta < 1.0 && regulariser.ridge > 0.0 {
                offer(1.0, regulariser.conjugate(&self.gradient)?);
            }
        } else if regulariser.penalty == Penalty::EXCLUSIVE {
            offer(1.0, self.exclusive_conjugate(regulariser)?);
        } else {
            offer(1.0, regulariser.conjugate(&self.gradient)?);
        }
        let magnitude = bound + position.loss + position.score_sensitivity(problem);
        Ok((bound - ROUNDING * magnitude).max(0.0))
    }

    /// Each listed feature with its gradient, and its weights if the iterate holds any.
    pub fn listed<'a>(
        &'a self,
        iterate: &'a Iterate,
    ) -> impl Iterator<Item = (u32, &'a [f64], Option<&'a [f64]>)> {
        let mut held = iterate.rows().peekable();
        let gradients = self.features.iter().zip(self.gradient.chunks(iterate.columns()));
        gradients.map(move |(&feature, gradient)| {
            while held.next_if(|row| row.0 < feature as usize).is_some() {}
            (feature, gradient, held.next_if(|row| row.0 == feature as usize).map(|row| row.1))
        })
    }

    fn find_gradient(
        &mut self,
        problem: &Problem,
        iterate: &Iterate,
        regulariser: &Regulariser,
    ) -> Result<()> {
        let (columns, sparse) = (problem.columns, problem.has_sparse_solver());
        self.residuals.set(problem, &problem.shares, &self.slopes)?;
        if !sparse {
            self.features = problem.all_features()?;
            memory::resize(&mut self.gradient, self.features.len() * columns, 0.0)?;
            self.residuals.correlate(problem, &self.features, &mut self.gradient);
            let rows = self.gradient.chunks_mut(columns).zip(&problem.factors);
            vectorized!(rows.for_each(|(row, &factor)| divide(row, factor)));
            return Ok(());
        }
        self.set_thresholds(iterate, problem, regulariser);
        let by_length = regulariser.penalty == Penalty::GROUP;
        self.screen.advance(problem, &self.slopes, &self.thresholds, by_length)?;
        self.screen.unsettled(&iterate.features, &mut self.unsettled)?;
        self.features.clear();
        self.gradient.clear();
        let inverses = memory::collect(self.thresholds.iter().map(|threshold| 1.0 / threshold))?;
        let mut held = iterate.features.iter().peekable();
        for features in self.unsettled.chunks(Residuals::batch(problem)) {
            memory::resize(&mut self.batch, features.len() * columns, 0.0)?;
            self.residuals.correlate(problem, features, &mut self.batch);
            for (feature, row) in features.iter().zip(self.batch.chunks_mut(columns)) {
                let factor = problem.factors[*feature as usize];
                let level = if factor == 0.0 {
                    0.0
                } else if by_length {
                    libm::sqrt(row.iter().map(|g| g * g).sum()) / factor * inverses[0]
                } else {
                    row.iter().zip(&inverses).fold(0.0, |top, (g, t)| kernel::max(g.abs() * t, top))
                        / factor
                };
                self.screen.record(*feature as usize, level);
                if held.next_if_eq(&feature).is_some() || level >= Self::NEAR || level.is_nan() {
                    divide(row, factor);
                    memory::push(&mut self.features, *feature)?;
                    memory::reserve(&mut self.gradient, columns)?;
                    self.gradient.extend_from_slice(row);
                }
            }
        }
        if regulariser.penalty == Penalty::EXCLUSIVE {
            // Where nothing was listed, the next pass looks much lower.
            self.stand_ins.iter_mut().for_each(|largest| *largest *= 1e-3);
            raise_to_column_maxima(&mut self.stand_ins, &self.gradient);
        }
        Ok(())
    }

    fn set_thresholds(&mut self, iterate: &Iterate, problem: &Problem, regulariser: &Regulariser) {
        if regulariser.penalty != Penalty::EXCLUSIVE {
            return self.thresholds.fill(regulariser.strength.max(f64::MIN_POSITIVE));
        }
        self.thresholds.fill(0.0);
        for (feature, row) in iterate.rows() {
            let factor = problem.factors[feature];
            self.thresholds.iter_mut().zip(row).for_each(|(norm, w)| *norm += factor * w.abs());
        }
        for (threshold, stand_in) in self.thresholds.iter_mut().zip(&self.stand_ins) {
            let level =
                if *threshold > 0.0 { regulariser.strength * *threshold } else { 0.99 * stand_in };
            *threshold = level.clamp(f64::MIN_POSITIVE, f64::MAX);
        }
    }

    /// An upper bound on the conjugate, given that unlisted gradients are within the thresholds.
    ///
    /// For each class and any `t`, it is at most `t²/(2·strength) + Σ (|g| − t)₊²/(2·ridge)`.
    fn exclusive_conjugate(&self, regulariser: &Regulariser) -> Result<f64> {
        let mut maxima = memory::collect(self.thresholds.iter().map(|t| Screen::LEVEL * t))?;
        raise_to_column_maxima(&mut maxima, &self.gradient);
        let half_square = |value: f64, strength: f64| 0.5 * value * (value / strength);
        let mut total = 0.0;
        for (column, (&largest, &threshold)) in maxima.iter().zip(&self.thresholds).enumerate() {
            let mut term = half_square(largest, regulariser.strength);
            if regulariser.ridge > 0.0 {
                let gradients = self.gradient.iter().skip(column).step_by(maxima.len());
                let excess = gradients
                    .map(|g| half_square((g.abs() - threshold).max(0.0), regulariser.ridge));
                term = term.min(half_square(threshold, regulariser.strength) + excess.sum::<f64>());
            }
            total += term;
        }
        Ok(total)
    }
}

/// The allowance for rounding, relative to the sizes of the sums in the primal and the dual.
pub(super) const ROUNDING: f64 = 64.0 * f64::EPSILON;

#[inline(always)]
fn divide(row: &mut [f64], factor: f64) {
    let inverse = if factor > 0.0 { 1.0 / factor } else { 0.0 };
    row.iter_mut().for_each(|g| *g *= inverse);
}

fn raise_to_column_maxima(maxima: &mut [f64], gradient: &[f64]) {
    for row in gradient.chunks(maxima.len()) {
        maxima.iter_mut().zip(row).for_each(|(top, g)| *top = kernel::max(*top, g.abs()));
    }
}
