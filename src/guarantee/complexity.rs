//! The Gaussian complexity of linear classifiers in the unit ball of a mixed norm, by Monte Carlo.

use super::classifier::check_columns;
use super::sample::{Sample, columns_of};
use crate::error::ensure;
use crate::norm::vector::unit_scale;
use crate::random::Random;
use crate::{Grouping, Matrix, MixedNorm, Result, memory};

/// An estimate of `(2/n) E ‖X'g‖*`, where `g` is standard normal, examples by columns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Complexity {
    estimate: f64,
    standard_error: f64,
    upper_bound: Option<f64>,
}

impl Complexity {
    /// The mean over the draws. For a ball of radius `M`, multiply by `M`.
    pub fn estimate(&self) -> f64 {
        self.estimate
    }

    /// The standard error of that mean.
    pub fn standard_error(&self) -> f64 {
        self.standard_error
    }

    /// For `p = 1` by class, the proved bound `(2σ/n) c^max(1/2, 1 − 1/q) √(2 ln 2d)`, where `σ` is
    /// the largest l2 norm of a feature.
    pub fn upper_bound(&self) -> Option<f64> {
        self.upper_bound
    }
}

/// Estimates the joint Gaussian complexity of the weights with `norm` at most 1, on the rows of `x`.
///
/// It takes from 2 to 10⁶ `draws`, each as costly as scoring `x`. The same seed gives the same bits.
/// The *sum* of the classes' own complexities is larger: for a norm by class, ask for `q = ∞`.
pub fn gaussian_complexity(
    x: &Matrix<'_>,
    columns: usize,
    norm: MixedNorm,
    draws: usize,
    seed: u64,
) -> Result<Complexity> {
    ensure!(x.rows() > 0, InvalidInput, "x has no rows");
    check_columns(columns)?;
    ensure!(
        (2..=1_000_000).contains(&draws),
        InvalidOption,
        "draws is {draws}; it must be from 2 to 1000000"
    );
    let features = columns_of(x)?;
    let sample = Sample::new(&features, x.columns(), false);
    let scale = unit_scale(sample.largest);
    let mut noise = memory::zeros(memory::area(x.rows(), columns)?)?;
    let mut product = memory::zeros(memory::area(features.len(), columns)?)?;

    let mut random = Random::new(seed);
    let (mut mean, mut squares) = (0.0, 0.0);
    for draw in 1..=draws {
        noise.fill_with(|| random.normal());
        product.fill(0.0);
        for (slot, sums) in product.chunks_mut(columns).enumerate() {
            features.get(slot).for_each(|row, value| {
                sums.iter_mut()
                    .zip(&noise[row * columns..])
                    .for_each(|(sum, g)| *sum += value * scale * g);
            });
        }
        // Welford's running mean and sum of squared deviations.
        let value = 2.0 * norm.dual().measure(&product, columns) / sample.rows;
        let deviation = value - mean;
        mean += deviation / draw as f64;
        squares += deviation * (value - mean);
    }
    let growth = libm::pow(columns as f64, norm.dual().q().recip().max(0.5));
    Ok(Complexity {
        estimate: mean / scale,
        standard_error: libm::sqrt(squares / (draws - 1) as f64 / draws as f64) / scale,
        upper_bound: (norm.p() == 1.0 && norm.by() == Grouping::Class)
            .then(|| 2.0 * growth * sample.complexity()),
    })
}
