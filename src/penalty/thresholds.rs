//! The gradient at which a zero weight should move, for a regulariser that allows screening.
//!
//! A feature's *level* is its gradient over its threshold. It stays out while that is at most 1.
//!
//! Under a composite regulariser a threshold is that of the entrywise term plus the group strength. A
//! group then stays out if each of its features has a level of at most 1, though not only then.

use super::{Regulariser, Structure};
use crate::{Grouping, Result, kernel, memory};
use alloc::vec::Vec;

/// A class that competes and has no weights has no threshold. This share of its largest gradient
/// stands in, so that its strongest features come in first.
const STAND_IN_SHARE: f64 = 0.99;
/// Where no gradient of such a class was seen, the next pass looks this much lower.
const STAND_IN_FALL: f64 = 1e-3;

pub(crate) struct Thresholds {
    structure: Structure,
    /// One for each column, and its inverse.
    values: Vec<f64>,
    inverses: Vec<f64>,
    /// The largest gradient last seen in each column.
    stand_ins: Vec<f64>,
}

impl Thresholds {
    pub fn new(regulariser: &Regulariser<'_>) -> Result<Self> {
        let (structure, zeros) = (regulariser.structure, || memory::zeros(regulariser.columns));
        Ok(Self { structure, values: zeros()?, inverses: zeros()?, stand_ins: zeros()? })
    }

    pub fn values(&self) -> &[f64] {
        &self.values
    }

    pub fn least(&self) -> f64 {
        self.values.iter().copied().fold(f64::MAX, f64::min)
    }

    /// Whether a level is the Euclidean length of a gradient's row, and not its largest entry.
    pub fn is_by_length(&self) -> bool {
        matches!(self.structure, Structure::Blocks(_) | Structure::Composite)
    }

    /// Whether each class's threshold is the strength times the l1 norm of its weights.
    pub fn follow_weights(&self) -> bool {
        self.structure == Structure::Entrywise { competition: Some(Grouping::Class) }
    }

    /// Takes note of the rows of a gradient that were near their thresholds.
    pub fn observe(&mut self, gradient: &[f64]) {
        if self.follow_weights() {
            self.stand_ins.iter_mut().for_each(|largest| *largest *= STAND_IN_FALL);
            kernel::raise_to_column_maxima(&mut self.stand_ins, gradient);
        }
    }

    /// Moves to the point that has these rows of weights, each with its factor.
    pub fn update<'w>(
        &mut self,
        regulariser: &Regulariser<'_>,
        rows: impl Iterator<Item = (f64, &'w [f64])>,
    ) {
        let Regulariser { strength, grouped, .. } = *regulariser;
        if regulariser.power() == 2.0 {
            self.values.fill(0.0);
            for (factor, row) in rows {
                self.values.iter_mut().zip(row).for_each(|(norm, w)| *norm += factor * w.abs());
            }
            for (value, stand_in) in self.values.iter_mut().zip(&self.stand_ins) {
                *value = grouped
                    + if *value > 0.0 { strength * *value } else { STAND_IN_SHARE * stand_in };
            }
        } else {
            self.values.fill(strength + grouped);
        }
        for (value, inverse) in self.values.iter_mut().zip(&mut self.inverses) {
            *value = value.clamp(f64::MIN_POSITIVE, f64::MAX);
            *inverse = 1.0 / *value;
        }
    }

    /// The level of a feature that has this gradient in its own weights. 0 if it is unpenalised.
    #[inline]
    pub fn level(&self, row: &[f64], factor: f64) -> f64 {
        if factor == 0.0 {
            return 0.0;
        }
        if self.structure == Structure::Composite {
            let square = |g: f64, inverse: f64| (g * inverse / factor) * (g * inverse / factor);
            return libm::sqrt(kernel::short_sum_of(row, &self.inverses, square));
        }
        if self.is_by_length() {
            return libm::sqrt(row.iter().map(|g| g * g).sum()) / factor * self.inverses[0];
        }
        let levels = row.iter().zip(&self.inverses).map(|(g, inverse)| g.abs() * inverse);
        levels.fold(0.0, |top, level| kernel::max(level, top)) / factor
    }

    /// Where the thresholds [follow the weights](Self::follow_weights), an upper bound on the
    /// conjugate. No feature outside `gradient` may have a level above `unlisted_level`.
    ///
    /// For each class and any `t`, it is at most `t²/(2·strength) + Σ (|g| − t)₊²/(2·ridge)`.
    pub fn conjugate(
        &self,
        regulariser: &Regulariser<'_>,
        gradient: &[f64],
        unlisted_level: f64,
    ) -> Result<f64> {
        let mut maxima = memory::collect(self.values.iter().map(|t| unlisted_level * t))?;
        kernel::raise_to_column_maxima(&mut maxima, gradient);
        let half_square = |value: f64, strength: f64| 0.5 * value * (value / strength);
        let mut total = 0.0;
        for (column, (&largest, &threshold)) in maxima.iter().zip(&self.values).enumerate() {
            let mut term = half_square(largest, regulariser.strength);
            if regulariser.ridge > 0.0 {
                let gradients = gradient.iter().skip(column).step_by(maxima.len());
                let excess = gradients
                    .map(|g| half_square((g.abs() - threshold).max(0.0), regulariser.ridge));
                term = term.min(half_square(threshold, regulariser.strength) + excess.sum::<f64>());
            }
            total += term;
        }
        Ok(total)
    }
}
