//! How large the features are: for standardising, the depth of a path, and the strength of a refit.

use super::View;
use crate::data::Entries;
use crate::kernel::{self, Sum, vectorized};
use crate::{Result, memory};

/// Rounding in a long sum leaves up to so many units in the last place.
const RESIDUE_STEPS: f64 = 256.0;
/// A number of such steps is whole if it is this near to an integer.
const WHOLE: f64 = 1e-9;

impl View<'_> {
    /// The weighted standard deviation of the caller's column `index`, on the caller's scale.
    pub fn caller_deviation(&self, index: u32) -> f64 {
        self.feature_of(index).map_or(0.0, |feature| self.scale(feature) * self.deviation(feature))
    }

    /// The weighted standard deviation of a column, to a few roundings.
    pub(super) fn deviation(&self, feature: usize) -> f64 {
        let shares = &self.targets.shares;
        let (first, second) = match self.column(feature).0 {
            Entries::Dense(x) => vectorized!({
                let mean = kernel::dot(x, shares);
                let first = kernel::sum_of(x, shares, |x, share| share * (x - mean));
                let square = |x: f64, share: f64| share * (x - mean) * (x - mean);
                (first, kernel::accurate_sum_of(x, shares, square))
            }),
            Entries::Sparse(rows, x) => {
                let mean = kernel::gather_dot(rows, x, shares);
                let (mut covered, mut first, mut second) = (Sum::default(), 0.0, Sum::default());
                for (share, x) in rows.iter().map(|&row| shares[row as usize]).zip(x) {
                    covered.add(share);
                    first += share * (x - mean);
                    second.add(share * (x - mean) * (x - mean));
                }
                let uncovered = self.targets.total_share.minus(covered).max(0.0);
                (first - uncovered * mean, second.value() + uncovered * mean * mean)
            }
        };
        // The first moment about the computed mean is that mean's rounding error.
        libm::sqrt((second - first * first).max(0.0))
    }

    /// The largest scale of a penalised feature, over the lower quartile of their scales.
    pub fn spread_of_scales(&self) -> Result<f64> {
        let varies = |&feature: &usize| {
            self.factors[feature] > 0.0 && self.column(feature).0.values().iter().any(|&x| x != 0.0)
        };
        let mut scales =
            memory::collect((0..self.features()).filter(varies).map(|t| self.scale(t)))?;
        let (largest, quartile) = (kernel::largest(&scales), scales.len() / 4);
        if scales.is_empty() {
            return Ok(1.0);
        }
        Ok(largest / *scales.select_nth_unstable_by(quartile, f64::total_cmp).1)
    }

    /// The least of [`Self::sizes`]. Infinite if there are none.
    pub fn least_size(&self) -> f64 {
        self.sizes().fold(f64::INFINITY, f64::min)
    }

    pub fn median_size(&self) -> Result<Option<f64>> {
        let mut sizes = memory::collect(self.sizes().filter(|size| size.is_finite()))?;
        let middle = (!sizes.is_empty()).then_some(sizes.len() / 2);
        Ok(middle.map(|middle| *sizes.select_nth_unstable_by(middle, f64::total_cmp).1))
    }

    /// The size of each feature that varies: how far it typically moves a score, for a weight that
    /// the penalty sees as 1.
    ///
    /// A full column is sized by the differences between its two halves, which neither its centre
    /// nor the order of its rows can shrink. Geometric means keep outliers from counting.
    fn sizes(&self) -> impl Iterator<Item = f64> {
        let size = |feature: usize| {
            let entries = self.column(feature).0;
            let differences = match entries {
                Entries::Dense(x) => {
                    let second_half = &x[x.len() / 2..];
                    vectorized!(geometric_mean(x.iter().zip(second_half).map(|(a, b)| a - b)))
                }
                Entries::Sparse(..) => None,
            };
            let size = differences.or_else(|| geometric_mean(entries.values().iter().copied()))?;
            Some(size / self.factors[feature])
        };
        let features = (0..self.features()).filter(|&feature| !self.is_rounding_residue(feature));
        features.filter_map(size)
    }

    /// The middle of a column's values, and their typical distance from it, whatever its outliers. The
    /// middle of a column with gaps is 0. `None` if it does not vary.
    pub fn bulk(&self, feature: usize) -> Result<Option<(f64, f64)>> {
        let entries = self.column(feature).0;
        let middle = match entries {
            Entries::Dense(x) => {
                *memory::copied(x)?.select_nth_unstable_by(x.len() / 2, f64::total_cmp).1
            }
            Entries::Sparse(..) => 0.0,
        };
        Ok(geometric_mean(entries.values().iter().map(|x| x - middle))
            .map(|distance| (middle, distance)))
    }

    /// Whether a column looks like `1 − Σ proportions`: its values differ by a few steps of one
    /// power of two, which is as small as rounding beside 1 or beside its centre.
    fn is_rounding_residue(&self, feature: usize) -> bool {
        let entries = self.column(feature).0;
        let origin = if let Entries::Dense(x) = entries { x[0] } else { 0.0 };
        let is_whole = |value: f64| (value - libm::round(value)).abs() < WHOLE;
        self.scale(feature) <= RESIDUE_STEPS * f64::EPSILON * self.centre(feature).abs().max(1.0)
            && entries.values().iter().all(|x| is_whole(RESIDUE_STEPS * (x - origin)))
    }
}

/// The geometric mean of the non-zero magnitudes, to 6%: a double's bits are nearly its logarithm.
#[inline(always)]
fn geometric_mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let add = |(sum, count): (u64, u64), x: f64| {
        (sum + (x.abs().to_bits() >> 32), count + u64::from(x != 0.0))
    };
    let (sum, count) = values.fold((0, 0), add);
    sum.checked_div(count).map(|mean| f64::from_bits(mean << 32))
}
