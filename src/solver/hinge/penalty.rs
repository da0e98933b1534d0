//! The penalty on one block of classes, with lambda folded into the features' factors.
//!
//! With `φ = factor·(λα)^(1/power)` and `v = φ·u` it is `Ω(v) + ½‖ρv‖²`, where `ρ` carries the
//! ridge part. So no quantity here depends on the scale of the data.
//!
//! Weights and gradients hold one class after another, each with one value for each factor.

use super::design::{Design, exact};
use crate::norm::vector::Exponent;
use crate::problem::Problem;
use crate::{Grouping, MixedNorm, Penalty, Result, memory};
use alloc::vec::Vec;

/// A feature with a larger factor could change the objective by under 10⁻¹⁰⁰, and stays at zero.
const LARGEST_FACTOR: f64 = 1e100;

/// Whether the penalty is a sum over the groups of `by`.
fn is_separable(penalty: Penalty, norm: MixedNorm, by: Grouping) -> bool {
    norm.q() == penalty.power() && (norm.by() == by || norm.p() == norm.q())
}

/// The number of classes that the penalty ties together: one, or all.
pub(super) fn block_width(problem: &Problem) -> usize {
    let splits = |norm| is_separable(problem.penalty, norm, Grouping::Class);
    if problem.penalty.norm().is_some_and(splits) { 1 } else { problem.columns }
}

pub(super) struct BlockPenalty {
    pub penalty: Penalty,
    norm: MixedNorm,
    pub width: usize,
    /// `φ` for each feature: 0 if it is unpenalised, infinite if it must stay at zero.
    factors: Vec<f64>,
    /// `ρ`.
    pub ridge: f64,
}

impl BlockPenalty {
    /// An infinite lambda gives the model with no penalised weights.
    pub fn new(design: &Design<'_>, lambda: f64) -> Result<Self> {
        let (problem, width) = (design.problem, block_width(design.problem));
        let penalty = problem.penalty.simplified(width);
        let norm = penalty.norm().ok_or_else(|| {
            crate::error::error!(Unsupported, "the hinge loss does not go with penalty {penalty}")
        })?;
        let root = |x: f64| libm::pow(x, 1.0 / penalty.power());
        let unit = root(lambda) * root(problem.alpha);
        let ridge = libm::sqrt(lambda) * libm::sqrt(1.0 - problem.alpha) / unit;
        let ridge = if ridge.is_nan() { 0.0 } else { ridge.min(f64::MAX) };
        let factor = |feature: usize| match problem.factors.get(feature) {
            None | Some(0.0) => 0.0,
            Some(factor) if factor * unit * ridge.max(1.0) > LARGEST_FACTOR => f64::INFINITY,
            Some(factor) => factor * unit,
        };
        let factors = memory::collect((0..design.features()).map(factor))?;
        Ok(Self { penalty, norm, width, factors, ridge })
    }

    pub fn factors(&self) -> &[f64] {
        &self.factors
    }

    pub fn power(&self) -> f64 {
        self.penalty.power()
    }

    pub fn is_sum_over(&self, by: Grouping) -> bool {
        is_separable(self.penalty, self.norm, by)
    }

    /// `map(value, factor)` as a matrix of features by classes.
    pub fn gather(
        &self,
        values: &[f64],
        factors: &[f64],
        map: impl Fn(f64, f64) -> f64,
    ) -> Result<Vec<f64>> {
        let map = |value: f64, factor: f64| if value == 0.0 { 0.0 } else { map(value, factor) };
        if self.width == 1 {
            return exact(values.iter().zip(factors).map(|(&value, &factor)| map(value, factor)));
        }
        let mut matrix = memory::zeros(values.len())?;
        for (class, values) in values.chunks(factors.len().max(1)).enumerate() {
            for (slot, (&value, &factor)) in values.iter().zip(factors).enumerate() {
                matrix[slot * self.width + class] = map(value, factor);
            }
        }
        Ok(matrix)
    }

    /// The two terms at `weights`: `Ω`, and the ridge part.
    pub fn terms(&self, weights: &[f64], factors: &[f64]) -> Result<(f64, f64)> {
        let v = self.gather(weights, factors, |weight, factor| weight * factor)?;
        let main = libm::pow(self.norm.measure(&v, self.width), self.power()) / self.power();
        Ok((main, 0.5 * v.iter().map(|v| (self.ridge * v) * (self.ridge * v)).sum::<f64>()))
    }

    /// `gradient/φ`, which the conjugate sees, as a matrix of features by classes.
    pub fn dual_point(&self, gradient: &[f64], factors: &[f64]) -> Result<Vec<f64>> {
        self.gather(gradient, factors, |slope, factor| slope / factor)
    }

    pub fn dual_norm(&self, point: &[f64]) -> f64 {
        self.norm.dual().measure(point, self.width)
    }

    /// A lower bound on the most that `θ·linear − conjugate(θ·point)` reaches for `θ` in [0, 1].
    pub fn best_dual_value(&self, linear: f64, point: &[f64]) -> Result<f64> {
        let (dual, power) = (self.norm.dual(), self.power());
        let size = dual.measure(point, self.width);
        if !(linear > 0.0 && size.is_finite()) {
            return Ok(0.0);
        }
        // For a power r > 1, Ω*(g) = (1 − 1/r)‖g‖^(r/(r − 1)). For r = 1 it confines ‖g‖ to 1.
        let conjugate = |size: f64| match power {
            1.0 => 0.0,
            _ => (1.0 - 1.0 / power) * libm::pow(size, power / (power - 1.0)),
        };
        let best_size = libm::pow(linear / size, power - 1.0);
        let plain = if size <= best_size {
            linear - conjugate(size)
        } else {
            linear / size * best_size - conjugate(best_size)
        };
        if self.ridge == 0.0 {
            return Ok(plain);
        }
        // Any split g = y + x bounds the conjugate of the sum by Ω*(y) + ½‖x/ρ‖², so an inexact
        // prox cannot make the bound false. The best x is ρ² times the prox of g/ρ² at strength 1/ρ².
        let square = self.ridge * self.ridge;
        if !(square.is_normal() && (size / square).is_finite()) {
            return Ok(plain);
        }
        let mut y = exact(point.iter().map(|g| g / square))?;
        self.penalty.prox(&mut y, self.width, 1.0 / square)?;
        y.iter_mut().zip(point).for_each(|(y, g)| *y = g - square * *y);
        let size = dual.measure(&y, self.width);
        let kept = if power == 1.0 { 1.0 / size.max(1.0) } else { 1.0 };
        let rest = Exponent::TWO.norm(point.iter().zip(&y).map(|(g, y)| g - kept * y)) / self.ridge;
        Ok(plain.max(linear - conjugate(size) - 0.5 * rest * rest))
    }

    /// For each feature, the size of its row of `point` over the size at which it would leave
    /// zero. `None` if the penalty keeps every feature.
    pub fn urges(&self, point: &[f64], features: &[u32], u: &[f64]) -> Result<Option<Vec<f64>>> {
        let (rows, p) = (point.chunks_exact(self.width), Exponent::new(self.norm.p()));
        if self.penalty == Penalty::LASSO {
            return exact(point.iter().map(|g| g.abs())).map(Some);
        }
        if self.norm.by() == Grouping::Feature && self.norm.q() == 1.0 {
            let urge = |row: &[f64]| p.dual().norm(row.iter().copied());
            return exact(rows.map(urge)).map(Some);
        }
        if self.norm.by() == Grouping::Feature || p != Exponent::ONE {
            return Ok(None);
        }
        // An l1 norm in each class: its non-zero weights all have the class's level as their slope.
        // A class with none gets a level that ranks its features by slope.
        let mut levels = memory::filled(self.width, f64::MIN_POSITIVE)?;
        for (level, slope) in (0..self.width).cycle().zip(point) {
            levels[level] = levels[level].max(1e-9 * slope.abs());
        }
        for (class, u) in u.chunks(features.len().max(1)).enumerate() {
            for (&feature, u) in features.iter().zip(u).filter(|(_, u)| **u != 0.0) {
                let (feature, v) = (feature as usize, self.factors[feature as usize] * u);
                let slope = point[feature * self.width + class] - self.ridge * (self.ridge * v);
                levels[class] = levels[class].max(if v == 0.0 { 0.0 } else { slope.abs() });
            }
        }
        let urge =
            |row: &[f64]| row.iter().zip(&levels).fold(0.0, |top, (g, l)| (g.abs() / l).max(top));
        exact(rows.map(urge)).map(Some)
    }
}
