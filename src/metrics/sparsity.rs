//! The sparsity statistics of Vatashsky and Crammer, section 5.

use crate::{PathPoint, Result, memory};
use alloc::vec::Vec;

/// How a fit's non-zero weights are spread. Standard deviations have the divisor `n`.
///
/// With two classes the weights have one column, which counts as the only class.
#[derive(Clone, Debug, PartialEq)]
pub struct Sparsity {
    zero_fraction: f64,
    std_class: f64,
    std_feature: f64,
    features_used: usize,
    kept: Vec<usize>,
}

impl PathPoint<'_> {
    /// How the non-zero weights are spread over features and classes.
    pub fn sparsity(&self) -> Result<Sparsity> {
        let (weights, features) = (&self.point.weights, self.model.features);
        let columns = self.model.classes.columns();
        let mut kept = memory::filled(columns, 0)?;
        weights.columns().iter().for_each(|&column| kept[usize::from(column)] += 1);
        let size = (features as f64 * columns as f64).max(1.0);
        Ok(Sparsity {
            zero_fraction: (size - weights.len() as f64) / size,
            std_class: deviation(weights.row_lengths(), features) / columns as f64,
            std_feature: deviation(kept.iter().copied(), columns) / features.max(1) as f64,
            features_used: weights.features().len(),
            kept,
        })
    }
}

/// The standard deviation of `length` counts, of which those not listed are 0. The sums are exact.
fn deviation(counts: impl Iterator<Item = usize>, length: usize) -> f64 {
    let counts = counts.map(|count| count as u128);
    let (sum, squares) = counts.fold((0, 0), |(sum, squares), n| (sum + n, squares + n * n));
    libm::sqrt((length as u128 * squares - sum * sum) as f64) / length.max(1) as f64
}

impl Sparsity {
    /// The fraction of the weights that are zero.
    pub fn zero_fraction(&self) -> f64 {
        self.zero_fraction
    }

    /// `STD_c`: the standard deviation, over features, of the fraction of classes that use each.
    pub fn std_class(&self) -> f64 {
        self.std_class
    }

    /// `STD_f`: the standard deviation, over classes, of the fraction of features that each uses.
    pub fn std_feature(&self) -> f64 {
        self.std_feature
    }

    /// The number of features that any class uses.
    pub fn features_used(&self) -> usize {
        self.features_used
    }

    /// The number of features that each column keeps. [`PathPoint::weights`] lists them.
    pub fn features_kept(&self) -> &[usize] {
        &self.kept
    }
}
