//! Centres and scales the problem's columns, and measures their sizes.

use super::Problem;
use crate::data::Column;
use crate::kernel::{self, Sum, vectorized};
use crate::{Options, Result, memory};

/// A column is constant if its values differ by at most this share of their size: a few roundings.
const CONSTANT_SPREAD: f64 = 16.0 * f64::EPSILON;
/// Rounding in a long sum leaves up to so many units in the last place.
const RESIDUE_STEPS: f64 = 256.0;
/// A mean is the outliers' if it lies this many of the other values' deviations from them.
const OUTLYING: f64 = 100.0;
/// Outliers of up to so many different sizes are set aside in turn.
const MOST_TRIMMINGS: usize = 4;

impl Problem {
    pub(super) fn normalise(&mut self, options: &Options) -> Result<()> {
        let count = self.features();
        (self.centres, self.scales) = (memory::zeros(count)?, memory::zeros(count)?);
        self.factors = memory::zeros(count)?;
        for feature in 0..count {
            let (rows, values) = self.x.get_mut(feature);
            let constant = rows.is_none() && is_constant(values);
            if constant && self.intercept {
                values.fill(0.0);
                (self.scales[feature], self.factors[feature]) = (1.0, 1.0);
                continue;
            }
            let mut scale = vectorized!(shrink_to_unit(values));
            // A column with zeros has a mean within about √n deviations of 0, and stays sparse.
            if rows.is_none() && self.intercept {
                vectorized!({
                    let centre = centre_of(values, &self.shares);
                    values.iter_mut().for_each(|value| *value -= centre);
                    self.centres[feature] = centre * scale;
                    scale *= shrink_to_unit(values);
                });
            }
            self.scales[feature] = scale;
            let given =
                options.penalty_factors().map_or(1.0, |f| f[self.x.features()[feature] as usize]);
            // A constant column is the caller's own intercept, and its deviation of 0 frees it.
            if given == 0.0 || (constant && options.standardize) {
                memory::push(&mut self.free, feature as u32)?;
                continue;
            }
            let spread = match options.standardize {
                true => self.deviation(feature),
                false => 1.0 / scale,
            };
            self.factors[feature] = (given * spread).clamp(f64::MIN_POSITIVE, f64::MAX);
        }
        Ok(())
    }

    /// What centring took from a column, on the column's scale.
    pub(crate) fn scaled_centre(&self, feature: u32) -> f64 {
        self.centres[feature as usize] / self.scales[feature as usize]
    }

    /// The weighted standard deviation of the caller's column `index`, on the caller's scale.
    pub fn caller_deviation(&self, index: u32) -> f64 {
        let feature = self.x.features().binary_search(&index);
        feature.map_or(0.0, |feature| self.scales[feature] * self.deviation(feature))
    }

    /// The weighted standard deviation of a column, to a few roundings.
    fn deviation(&self, feature: usize) -> f64 {
        let (first, second) = match self.x.get(feature) {
            Column::Dense(x) => vectorized!({
                let mean = kernel::dot(x, &self.shares);
                let first = kernel::sum_of(x, &self.shares, |x, share| share * (x - mean));
                let square = |x: f64, share: f64| share * (x - mean) * (x - mean);
                (first, kernel::accurate_sum_of(x, &self.shares, square))
            }),
            Column::Sparse(rows, x) => {
                let mean = kernel::gather_dot(rows, x, &self.shares);
                let (mut covered, mut first, mut second) = (Sum::default(), 0.0, Sum::default());
                for (share, x) in rows.iter().map(|&row| self.shares[row as usize]).zip(x) {
                    covered.add(share);
                    first += share * (x - mean);
                    second.add(share * (x - mean) * (x - mean));
                }
                let uncovered = self.total_share.minus(covered).max(0.0);
                (first - uncovered * mean, second.value() + uncovered * mean * mean)
            }
        };
        // The first moment about the computed mean is that mean's rounding error.
        libm::sqrt((second - first * first).max(0.0))
    }

    /// The largest scale of a penalised feature, over the lower quartile of their scales.
    pub fn spread_of_scales(&self) -> Result<f64> {
        let varies = |&feature: &usize| {
            self.factors[feature] > 0.0 && self.x.get(feature).values().iter().any(|&x| x != 0.0)
        };
        let mut scales =
            memory::collect((0..self.features()).filter(varies).map(|t| self.scales[t]))?;
        let (largest, quartile) = (kernel::largest(&scales), scales.len() / 4);
        if scales.is_empty() {
            return Ok(1.0);
        }
        Ok(largest / *scales.select_nth_unstable_by(quartile, f64::total_cmp).1)
    }

    /// The least size of a penalised feature: how far it typically moves a score, for a weight that
    /// the penalty sees as 1. Infinite if no such feature varies.
    ///
    /// A full column is sized by the differences between its two halves, which neither its centre
    /// nor the order of its rows can shrink. Geometric means keep outliers from counting.
    pub fn least_size(&self) -> f64 {
        let size = |feature: usize| {
            let column = self.x.get(feature);
            let (values, half) = (column.values(), self.rows / 2);
            let differences = match column {
                Column::Dense(x) => {
                    vectorized!(geometric_mean(x.iter().zip(&x[half..]).map(|(a, b)| a - b)))
                }
                Column::Sparse(..) => None,
            };
            Some(
                differences.or_else(|| geometric_mean(values.iter().copied()))?
                    / self.factors[feature],
            )
        };
        let features = (0..self.features()).filter(|&feature| !self.is_rounding_residue(feature));
        features.filter_map(size).fold(f64::INFINITY, f64::min)
    }

    /// Whether a column looks like `1 − Σ proportions`: its values differ by a few steps of one
    /// power of two, which is as small as rounding beside 1 or beside its centre.
    fn is_rounding_residue(&self, feature: usize) -> bool {
        let column = self.x.get(feature);
        let origin = if let Column::Dense(x) = column { x[0] } else { 0.0 };
        let is_whole = |value: f64| (value - libm::round(value)).abs() < 1e-9;
        self.scales[feature] <= RESIDUE_STEPS * f64::EPSILON * self.centres[feature].abs().max(1.0)
            && column.values().iter().all(|x| is_whole(RESIDUE_STEPS * (x - origin)))
    }
}

fn is_constant(values: &[f64]) -> bool {
    let (mut least, mut most) = (values[0], values[0]);
    values.iter().all(|&value| {
        (least, most) = (least.min(value), most.max(value));
        most - least <= CONSTANT_SPREAD * values[0].abs()
    })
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

/// The weighted mean, unless outliers have drawn it far from the other values, whose differences
/// it would then round away. In that case it is the mean of those within one deviation of it.
#[inline(always)]
fn centre_of(values: &[f64], shares: &[f64]) -> f64 {
    let mut centre = kernel::dot(values, shares);
    let mut variance =
        kernel::sum_of(values, shares, |x, share| share * (x - centre) * (x - centre));
    for _ in 0..MOST_TRIMMINGS {
        let (mean, reach) = (centre, variance);
        let near = |x: f64, share: f64| if (x - mean) * (x - mean) <= reach { share } else { 0.0 };
        let mass = kernel::sum_of(values, shares, near);
        let bulk = kernel::sum_of(values, shares, |x, share| near(x, share) * x) / mass;
        let scatter =
            kernel::sum_of(values, shares, |x, share| near(x, share) * (x - bulk) * (x - bulk))
                / mass;
        if !(scatter > 0.0 && (bulk - mean) * (bulk - mean) > OUTLYING * OUTLYING * scatter) {
            break;
        }
        (centre, variance) = (bulk, scatter);
    }
    centre
}

/// Divides by a power of two, which is exact, so that the largest value is near 1. Returns it.
#[inline(always)]
fn shrink_to_unit(values: &mut [f64]) -> f64 {
    let exponent = libm::frexp(kernel::largest(values)).1.clamp(-1000, 1000);
    let inverse = libm::ldexp(1.0, -exponent);
    values.iter_mut().for_each(|value| *value *= inverse);
    1.0 / inverse
}
