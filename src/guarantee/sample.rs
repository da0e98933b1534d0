//! The sizes of a sample and of a classifier that enter the generalisation bounds.

use super::Classifier;
use crate::data::Columns;
use crate::error::ensure;
use crate::norm::vector::{Exponent, largest};
use crate::{Dataset, Matrix, Result, memory};
use alloc::vec::Vec;

/// The non-empty columns of `x`, with repeated entries added up.
pub(super) fn columns_of(x: &Matrix<'_>) -> Result<Columns> {
    Columns::new(x, &memory::collect(0..x.rows() as u32)?)
}

/// A sample as a class of linear functions sees it. An intercept is one more feature, always 1.
pub(super) struct Sample {
    /// `n`.
    pub rows: f64,
    /// `d`.
    features: f64,
    /// `X∞`, the largest magnitude.
    pub largest: f64,
    /// `σ`, the largest l2 norm of a feature.
    longest: f64,
}

impl Sample {
    /// Only the first `features` columns count.
    pub fn new(columns: &Columns, features: usize, intercept: bool) -> Self {
        let (rows, constant) = (columns.height() as f64, f64::from(intercept));
        let (mut top, mut longest) = (constant, constant * libm::sqrt(rows));
        let known =
            columns.features().iter().take_while(|&&feature| (feature as usize) < features).count();
        for values in (0..known).map(|slot| columns.get(slot).values()) {
            top = top.max(largest(values));
            longest = longest.max(Exponent::TWO.norm(values.iter().copied()));
        }
        Self { rows, features: features as f64 + constant, largest: top, longest }
    }

    /// `(σ/n) √(2 ln 2d)`: Massart's bound on the Rademacher or Gaussian mean over the unit l1 ball.
    pub fn complexity(&self) -> f64 {
        self.longest / self.rows * massart(self.features)
    }

    /// The same for the worst sample whose entries are at most `x_limit`, which this one must obey.
    pub fn worst_complexity(&self, x_limit: f64) -> Result<f64> {
        ensure!(
            self.largest <= x_limit,
            InvalidInput,
            "x_limit is {x_limit}, but x reaches {} (an intercept counts as 1)",
            self.largest
        );
        Ok(x_limit * massart(self.features) / libm::sqrt(self.rows))
    }
}

/// `√(2 ln 2d)`.
pub(super) fn massart(features: f64) -> f64 {
    libm::sqrt(2.0 * libm::log(2.0 * features.max(1.0)))
}

pub(super) fn check_delta(delta: f64) -> Result<()> {
    ensure!(
        delta > 0.0 && delta < 1.0,
        InvalidOption,
        "delta is {delta}; it must be between 0 and 1"
    );
    Ok(())
}

pub(super) fn check_positive(name: &str, value: f64) -> Result<()> {
    ensure!(
        value > 0.0 && value.is_finite(),
        InvalidOption,
        "{name} is {value}; it must be finite and above 0"
    );
    Ok(())
}

/// Refuses weights whose norm passes the limit by more than rounding.
pub(super) fn check_norm_limit(norm: f64, norm_limit: f64) -> Result<()> {
    ensure!(
        norm / norm_limit <= 1.0 + 1e-12,
        InvalidInput,
        "norm_limit is {norm_limit}, but the weights and intercepts have norm {norm}"
    );
    Ok(())
}

impl Classifier<'_> {
    /// The training set, which the bounds need to be plain independent draws.
    pub(super) fn sample(&self, data: &Dataset<'_>, delta: f64) -> Result<Sample> {
        check_delta(delta)?;
        ensure!(data.weights.is_none(), Unsupported, "the bounds do not go with example weights");
        ensure!(data.offsets.is_none(), Unsupported, "the bounds do not go with offsets");
        Ok(Sample::new(&columns_of(&data.x)?, self.features, self.intercepts.is_some()))
    }

    /// `Σ |w|^q` for each column, with its intercept.
    pub(super) fn power_sums(&self, q: f64) -> Result<Vec<f64>> {
        let columns = self.sparse_columns()?;
        memory::collect(columns.iter().enumerate().map(|(index, column)| {
            let intercept = self.intercepts.map_or(0.0, |intercepts| intercepts[index]);
            let weights = column.iter().map(|entry| entry.1).chain([intercept]);
            weights.map(|w| crate::penalty::lq::power(w, q)).sum()
        }))
    }

    /// The l2 norm of the columns' l1 norms, with their intercepts.
    pub(super) fn exclusive_norm(&self) -> Result<f64> {
        Ok(Exponent::TWO.norm(self.power_sums(1.0)?.iter().copied()))
    }
}
