//! The penalty on one block of classes, with lambda folded into the features' factors.
//!
//! With `φ = factor·(λα)^(1/power)` and `v = φ·u` it is `Ω(v) + ½‖ρv‖²`, where `ρ` carries the
//! ridge part. So no quantity here depends on the scale of the data.
//!
//! Weights and gradients hold one class after another, each with one value for each factor.

use crate::design::View;
use crate::norm::vector::Exponent;
use crate::penalty::{Regulariser, Structure};
use crate::problem::AnyProblem;
use crate::{Grouping, Result, memory};
use alloc::vec::Vec;

/// A feature with a larger factor could change the objective by under 10⁻¹⁰⁰, and stays at zero.
const LARGEST_FACTOR: f64 = 1e100;
/// A class with no weights has this share of its largest slope as its level.
const EMPTY_LEVEL: f64 = 1e-9;

/// The number of classes that the penalty ties together: one, or all.
pub(super) fn block_width(problem: AnyProblem<'_>) -> usize {
    if problem.regulariser.is_sum_over(Grouping::Class) { 1 } else { problem.columns }
}

/// The number of the view's features, with the intercept as one more.
pub(super) fn features_with_intercept(view: &View<'_>) -> usize {
    view.features() + usize::from(view.intercept)
}

pub(super) struct BlockPenalty<'a> {
    /// `Ω`.
    pub main: Regulariser<'a>,
    pub width: usize,
    /// `φ` for each feature: 0 if it is unpenalised, infinite if it must stay at zero.
    factors: Vec<f64>,
    /// `ρ`.
    pub ridge: f64,
}

impl<'a> BlockPenalty<'a> {
    /// An infinite lambda gives the model with no penalised weights.
    pub fn new(problem: AnyProblem<'a>, lambda: f64) -> Result<Self> {
        let (regulariser, width) = (problem.regulariser, block_width(problem));
        let root = |x: f64| libm::pow(x, 1.0 / regulariser.power());
        let unit = root(lambda) * root(regulariser.strength);
        let ridge = libm::sqrt(lambda) * libm::sqrt(regulariser.ridge) / unit;
        let ridge = if ridge.is_nan() { 0.0 } else { ridge.min(f64::MAX) };
        let factor = |feature: usize| match problem.view.factors.get(feature) {
            None | Some(0.0) => 0.0,
            Some(factor) if factor * unit * ridge.max(1.0) > LARGEST_FACTOR => f64::INFINITY,
            Some(factor) => factor * unit,
        };
        let factors = memory::collect((0..features_with_intercept(problem.view)).map(factor))?;
        Ok(Self { main: regulariser.unmixed(width), width, factors, ridge })
    }

    pub fn factors(&self) -> &[f64] {
        &self.factors
    }

    pub fn power(&self) -> f64 {
        self.main.power()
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
            return memory::collect_exact(
                values.iter().zip(factors).map(|(&value, &factor)| map(value, factor)),
            );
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
        let main = self.main.convex_value(&v);
        Ok((main, 0.5 * v.iter().map(|v| (self.ridge * v) * (self.ridge * v)).sum::<f64>()))
    }

    /// `gradient/φ`, which the conjugate sees, as a matrix of features by classes.
    pub fn dual_point(&self, gradient: &[f64], factors: &[f64]) -> Result<Vec<f64>> {
        self.gather(gradient, factors, |slope, factor| slope / factor)
    }

    /// A lower bound on the most that `θ·linear − conjugate(θ·point)` reaches for `θ` in [0, 1].
    pub fn best_dual_value(&self, linear: f64, point: &[f64]) -> Result<f64> {
        let (size, power) = (self.main.dual_norm(point)?, self.power());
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
        let mut mixed = self.main;
        mixed.ridge = self.ridge * self.ridge;
        Ok(if mixed.ridge.is_normal() {
            plain.max(linear - mixed.conjugate(point)?)
        } else {
            plain
        })
    }

    /// For each feature, the size of its row of `point` over the size at which it would leave
    /// zero. `None` if the penalty keeps every feature.
    pub fn violations(
        &self,
        point: &[f64],
        features: &[u32],
        u: &[f64],
    ) -> Result<Option<Vec<f64>>> {
        let Some(norm) = self.main.norm() else { return Ok(None) };
        let (rows, p) = (point.chunks_exact(self.width), Exponent::new(norm.p()));
        if self.main.structure == (Structure::Entrywise { competition: None }) {
            return memory::collect_exact(point.iter().map(|g| g.abs())).map(Some);
        }
        if norm.by() == Grouping::Feature && norm.q() == 1.0 {
            let violation = |row: &[f64]| p.dual().norm(row.iter().copied());
            return memory::collect_exact(rows.map(violation)).map(Some);
        }
        if norm.by() == Grouping::Feature || p != Exponent::ONE {
            return Ok(None);
        }
        // An l1 norm in each class: its non-zero weights all have the class's level as their slope.
        // A class with none gets a level that ranks its features by slope.
        let mut levels = memory::filled(self.width, f64::MIN_POSITIVE)?;
        for (level, slope) in (0..self.width).cycle().zip(point) {
            levels[level] = levels[level].max(EMPTY_LEVEL * slope.abs());
        }
        for (class, u) in u.chunks(features.len().max(1)).enumerate() {
            for (&feature, u) in features.iter().zip(u).filter(|(_, u)| **u != 0.0) {
                let (feature, v) = (feature as usize, self.factors[feature as usize] * u);
                let slope = point[feature * self.width + class] - self.ridge * (self.ridge * v);
                levels[class] = levels[class].max(if v == 0.0 { 0.0 } else { slope.abs() });
            }
        }
        let violation =
            |row: &[f64]| row.iter().zip(&levels).fold(0.0, |top, (g, l)| (g.abs() / l).max(top));
        memory::collect_exact(rows.map(violation)).map(Some)
    }
}
