//! The whole penalty term, `λ(α·penalty + (1 − α)·ridge)`, on weights as the penalty sees them.

use super::{Iterate, Problem};
use crate::kernel::{self, vectorized};
use crate::norm::vector::Exponent;
use crate::{Grouping, Penalty, Result, memory, rounding};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Regulariser {
    pub penalty: Penalty,
    /// `λα`.
    pub strength: f64,
    /// `λ(1 − α)`.
    pub ridge: f64,
    columns: usize,
}

/// The size of an error in a gradient: in the penalty's dual norm, and in the ridge term's.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ErrorNorms {
    pub dual: f64,
    pub euclidean: f64,
}

impl ErrorNorms {
    /// For an error of at most `errors[t]` in every column of row `t`.
    pub fn of_rows(problem: &Problem, errors: &[f64]) -> Self {
        let columns = problem.columns as f64;
        let dual = problem.penalty.norm().map_or(f64::INFINITY, |norm| {
            let norm = norm.dual();
            let (down, across) = match norm.by() {
                Grouping::Class => (norm.p(), norm.q()),
                Grouping::Feature => (norm.q(), norm.p()),
            };
            Exponent::new(down).norm(errors.iter().copied()) * libm::pow(columns, 1.0 / across)
        });
        Self { dual, euclidean: Exponent::TWO.norm(errors.iter().copied()) * libm::sqrt(columns) }
    }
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
        // Any split g = y + x bounds it by penalty*(y) + ½‖x‖²/ridge, so an inexact prox cannot
        // make it too small. The best x is ridge times the prox of g/ridge.
        let mut y = memory::collect(gradient.iter().map(|g| g / self.ridge))?;
        self.penalty.prox(&mut y, self.columns, (self.strength / self.ridge).min(f64::MAX))?;
        y.iter_mut().zip(gradient).for_each(|(y, g)| *y = g - self.ridge * *y);
        let (kept, own) = match self.feasible_scale(&y)? {
            Some(kept) => (kept, 0.0),
            None => (1.0, self.penalty.conjugate(&y, self.columns, self.strength)?),
        };
        let rest = Exponent::TWO.norm(gradient.iter().zip(&y).map(|(g, y)| g - kept * y));
        Ok(unmixed.min(own + 0.5 * rest * (rest / self.ridge)))
    }

    /// What an error in the gradient can cost a lower bound that has this `conjugate` in it.
    ///
    /// If the minimum were below the bound, the minimiser's penalty would be too, which limits
    /// the weights that multiply the error. A conjugate's own slope is another limit.
    pub fn cost_of_error(&self, error: ErrorNorms, conjugate: f64, bound: f64) -> f64 {
        let cost = |error: f64, strength: f64, power: f64| {
            let radius = |value: f64| libm::pow(value, 1.0 / power);
            let (error, dual_power) = (error / radius(strength), power / (power - 1.0));
            let by_bound = error * radius(power * bound);
            if power == 1.0 {
                return by_bound;
            }
            let far_end = libm::pow(dual_power * conjugate, 1.0 / dual_power) + error;
            by_bound.min(error * libm::pow(far_end, dual_power - 1.0))
        };
        if error.euclidean == 0.0 {
            return 0.0;
        }
        let own = cost(error.dual, self.strength, self.penalty.power());
        own.min(cost(error.euclidean, self.ridge, 2.0))
    }

    /// About the size of the gradient where the term has this value.
    pub fn typical_slope(&self, value: f64) -> f64 {
        let slope = |strength: f64, power: f64| {
            libm::pow(strength, 1.0 / power) * libm::pow(power * value, 1.0 - 1.0 / power)
        };
        slope(self.strength, self.penalty.power()) + slope(self.ridge, 2.0)
    }

    /// The relative rounding error of a value or a conjugate over so many features.
    pub fn rounding(&self, features: usize) -> f64 {
        // Other powers go through logarithms, which reach 745 and lose as many units.
        const LOGARITHMS: usize = 1500;
        let power = self.penalty.power();
        let roots = if power == 1.0 || power == 2.0 { 0 } else { LOGARITHMS };
        power.max(2.0) * rounding::of_sum(features + self.columns + roots)
    }

    /// [`Self::value`] for a convex penalty, within [`Self::rounding`] and with no overflow on the way.
    pub fn convex_value(&self, weights: &[f64]) -> f64 {
        let term = |strength: f64, penalty: Penalty| match penalty.norm() {
            Some(norm) if strength > 0.0 && !weights.is_empty() => {
                let (length, power) = (norm.measure(weights, self.columns), penalty.power());
                libm::pow(libm::pow(strength, 1.0 / power) * length, power) / power
            }
            _ => 0.0,
        };
        term(self.strength, self.penalty) + term(self.ridge, Penalty::RIDGE)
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

pub(crate) fn dual_norm(penalty: Penalty, gradient: &[f64], columns: usize) -> Result<f64> {
    let size = kernel::largest(gradient);
    if size == 0.0 || !size.is_finite() { Ok(size) } else { penalty.dual_norm(gradient, columns) }
}
