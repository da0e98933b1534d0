//! The whole penalty term, `λ(α·penalty + (1 − α)·ridge)`, on weights as the penalty sees them.

use super::{Iterate, Problem, Start};
use crate::kernel::{self, vectorized};
use crate::{Penalty, Result, memory};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Regulariser {
    pub penalty: Penalty,
    /// `λα`.
    pub strength: f64,
    /// `λ(1 − α)`.
    pub ridge: f64,
    columns: usize,
}

impl Regulariser {
    pub fn new(problem: &Problem, lambda: f64) -> Self {
        let (strength, ridge) = (lambda * problem.alpha, lambda * (1.0 - problem.alpha));
        Self { penalty: problem.penalty, strength, ridge, columns: problem.columns }
    }

    /// The same term, as a function of `w/unit`.
    pub fn in_units_of(self, unit: f64) -> Self {
        let scaled = |strength: f64, power: f64| {
            libm::exp(libm::log(strength) + power * libm::log(unit)).min(f64::MAX)
        };
        let strength = scaled(self.strength, self.penalty.power());
        Self { strength, ridge: scaled(self.ridge, 2.0), ..self }
    }

    pub fn is_zero(&self) -> bool {
        self.strength == 0.0 && self.ridge == 0.0
    }

    /// Infinite for weights that have overflowed.
    pub fn value(&self, weights: &[f64]) -> f64 {
        let term = |strength: f64, penalty: Penalty| match strength > 0.0 && !weights.is_empty() {
            true => strength * penalty.value(weights, self.columns).unwrap_or(f64::INFINITY),
            false => 0.0,
        };
        term(self.strength, self.penalty) + term(self.ridge, Penalty::RIDGE)
    }

    /// The value at a solver's point.
    pub fn at(&self, problem: &Problem, iterate: &Iterate) -> Result<f64> {
        if self.penalty != Penalty::RIDGE || self.is_zero() {
            return Ok(self.value(&iterate.penalised(problem)?));
        }
        let mut total = 0.0;
        vectorized!(for (feature, row) in iterate.rows() {
            let factor = problem.factors[feature];
            total += kernel::sum_of(row, row, |w, _| (factor * w) * (factor * w));
        });
        Ok(0.5 * self.strength * total)
    }

    /// Minimises `½‖x − w‖² + step·value(x)` in place.
    pub fn prox(&self, weights: &mut [f64], step: f64) -> Result<()> {
        let shrink = 1.0 / (1.0 + step * self.ridge);
        if shrink < 1.0 {
            weights.iter_mut().for_each(|weight| *weight *= shrink);
        }
        let strength = (step * shrink * self.strength).min(f64::MAX);
        self.penalty.prox(weights, self.columns, strength)
    }

    /// The supremum of `⟨gradient, w⟩ − value(w)`, or an upper bound where that would overflow.
    pub fn conjugate(&self, gradient: &[f64]) -> Result<f64> {
        let size = kernel::largest(gradient);
        if size == 0.0 || !size.is_finite() {
            return Ok(size);
        }
        let unmixed = self.penalty.conjugate(gradient, self.columns, self.strength)?;
        if self.ridge == 0.0 || unmixed == 0.0 || !(size / self.ridge).is_finite() {
            return Ok(unmixed);
        }
        // The supremum is at the prox of gradient/ridge.
        let mut best = memory::collect(gradient.iter().map(|g| g / self.ridge))?;
        self.penalty.prox(&mut best, self.columns, (self.strength / self.ridge).min(f64::MAX))?;
        let (gain, cost) = (kernel::dot(gradient, &best), self.value(&best));
        let mixed = gain - cost + 8.0 * f64::EPSILON * gain;
        Ok(if mixed.is_finite() { mixed.clamp(0.0, unmixed) } else { unmixed })
    }

    /// The largest `θ ≤ 1` at which a plain norm's conjugate of `θ·gradient` is 0.
    /// `None` for a powered norm, whose conjugate is finite everywhere.
    pub fn feasible_scale(&self, gradient: &[f64]) -> Result<Option<f64>> {
        if self.penalty.power() != 1.0 {
            return Ok(None);
        }
        let size = dual_norm(self.penalty, gradient, self.columns)?;
        Ok(Some(if size <= self.strength { 1.0 } else { self.strength / size }))
    }
}

fn dual_norm(penalty: Penalty, gradient: &[f64], columns: usize) -> Result<f64> {
    let size = kernel::largest(gradient);
    if size == 0.0 || !size.is_finite() { Ok(size) } else { penalty.dual_norm(gradient, columns) }
}

/// Where a convex path starts, from the null model's loss and gradient.
///
/// A plain norm has a lambda_max, the dual norm `d` of the gradient. Under a power `q` no lambda
/// gives zero, so the path starts where the null model's gap is 1% of its loss:
/// `λ = d·(d(1 − 1/q)/(0.01·loss))^(q−1)`.
pub(crate) fn path_start(problem: &Problem, gradient: &[f64], null_loss: f64) -> Result<Start> {
    let size = dual_norm(problem.penalty, gradient, problem.columns)?;
    let power = problem.penalty.power();
    let growth = libm::pow(size * (1.0 - 1.0 / power) / (0.01 * null_loss), power - 1.0);
    let lambda = (size > 0.0).then_some(size * growth / problem.alpha);
    Ok(Start { null_loss, lambda, is_lambda_max: power == 1.0 })
}
