//! How large the features are: for standardising, the depth of a path, and the strength of a refit.

use super::View;
use crate::data::Entries;
use crate::kernel::{self, Sum, vectorized};
use crate::{Result, memory};
use alloc::vec::Vec;

/// Rounding in a long sum leaves up to so many units in the last place.
const RESIDUE_STEPS: f64 = 256.0;
/// A number of such steps is whole if it is this near to an integer.
const WHOLE: f64 = 1e-9;
/// The ranks' values lie apart if they differ so many times as much as those within a rank.
const RANKS_APART: f64 = 2.0;

/// The middle of a column's values, and their typical distance from it, whatever its outliers.
#[derive(Clone, Copy)]
pub(crate) struct Bulk {
    pub middle: f64,
    pub distance: f64,
}

impl View<'_> {
    /// How many features to take at a time, in work that passes over each several times.
    pub fn batch(&self) -> usize {
        super::batch(&self.design.columns, self.targets.reduction)
    }

    /// The weighted standard deviations of the caller's columns `indices`, on the caller's scale.
    pub fn caller_deviations(&self, indices: &[u32]) -> Result<Vec<f64>> {
        let features = || indices.iter().map(|&index| self.feature_of(index));
        let known = memory::collect(features().flatten().map(|feature| feature as u32))?;
        let mut deviations = self.deviations(&known)?.into_iter();
        let mut of = |feature| Some(self.scale(feature) * deviations.next()?);
        memory::collect(features().map(|feature| feature.and_then(&mut of).unwrap_or(0.0)))
    }

    /// The weighted standard deviations of some columns, to a few roundings.
    pub(super) fn deviations(&self, features: &[u32]) -> Result<Vec<f64>> {
        let (reduction, shares) = (self.targets.reduction, &self.targets.shares);
        let mut deviations = memory::with_capacity(features.len())?;
        for batch in features.chunks(self.batch()) {
            let columns = || batch.iter().map(|&feature| self.column(feature as usize));
            let means = reduction.sums(columns().map(|column| [column.dot(shares)]))?;
            let moments = columns().zip(means).map(|(x, [mean])| self.moments_about(x.0, mean));
            // The first moment about the computed mean is that mean's rounding error.
            let deviation =
                |[first, second]: [f64; 2]| libm::sqrt((second - first * first).max(0.0));
            deviations.extend(reduction.sums(moments)?.into_iter().map(deviation));
        }
        Ok(deviations)
    }

    /// The first and the second, over this rank's examples.
    fn moments_about(&self, column: Entries<'_>, mean: f64) -> [f64; 2] {
        let shares = &self.targets.shares;
        match column {
            Entries::Dense(x) => vectorized!({
                let first = kernel::sum_of(x, shares, |x, share| share * (x - mean));
                let square = |x: f64, share: f64| share * (x - mean) * (x - mean);
                [first, kernel::accurate_sum_of(x, shares, square)]
            }),
            Entries::Sparse(rows, x) => {
                let (mut covered, mut first, mut second) = (Sum::default(), 0.0, Sum::default());
                for (share, x) in rows.iter().map(|&row| shares[row as usize]).zip(x) {
                    covered.add(share);
                    first += share * (x - mean);
                    second.add(share * (x - mean) * (x - mean));
                }
                let uncovered = self.targets.total_share.minus(covered).max(0.0);
                [first - uncovered * mean, second.value() + uncovered * mean * mean]
            }
        }
    }

    /// The largest scale of a penalised feature, over the lower quartile of their scales.
    pub fn spread_of_scales(&self) -> Result<f64> {
        let has_value = |feature| self.column(feature).0.values().iter().any(|&x| x != 0.0);
        let ranks_with_values = (0..self.features()).map(|t| [f64::from(has_value(t))]);
        let ranks_with_values = self.targets.reduction.sums(ranks_with_values)?;
        let varies = |&t: &usize| self.factors[t] > 0.0 && ranks_with_values[t] != [0.0];
        let mut scales =
            memory::collect((0..self.features()).filter(varies).map(|t| self.scale(t)))?;
        let (largest, quartile) = (kernel::largest(&scales), scales.len() / 4);
        if scales.is_empty() {
            return Ok(1.0);
        }
        Ok(largest / *scales.select_nth_unstable_by(quartile, f64::total_cmp).1)
    }

    /// The least of [`Self::sizes`]. Infinite if there are none.
    pub fn least_size(&self) -> Result<f64> {
        Ok(self.sizes()?.into_iter().fold(f64::INFINITY, f64::min))
    }

    pub fn median_size(&self) -> Result<Option<f64>> {
        let mut sizes = self.sizes()?;
        sizes.retain(|size| size.is_finite());
        let middle = (!sizes.is_empty()).then_some(sizes.len() / 2);
        Ok(middle.map(|middle| *sizes.select_nth_unstable_by(middle, f64::total_cmp).1))
    }

    /// The size of each feature that varies: how far it typically moves a score, for a weight that
    /// the penalty sees as 1.
    ///
    /// A full column is sized by the differences between its two halves, which neither its centre
    /// nor the order of its rows can shrink. Geometric means keep outliers from counting.
    /// On several ranks the halves are each rank's own, so where the ranks lie apart, the distances from
    /// the column's middle serve instead.
    fn sizes(&self) -> Result<Vec<f64>> {
        let terms = |feature: usize| {
            let x = self.column(feature).0.values();
            let second_half = if self.scaling(feature).is_full { &x[x.len() / 2..] } else { &[] };
            let [sum, count] =
                vectorized!(logarithms(x.iter().zip(second_half).map(|(a, b)| a - b)));
            let [own_sum, own_count] = logarithms(x.iter().copied().take_while(|_| count == 0.0));
            [sum, count, own_sum, own_count, f64::from(!self.is_rounding_residue(feature))]
        };
        let mut sizes = Vec::new();
        for first in (0..self.features()).step_by(self.batch()) {
            let batch = first..self.features().min(first + self.batch());
            let sums = self.targets.reduction.sums(batch.clone().map(terms))?;
            let is_split =
                |&t: &usize| self.targets.reduction.is_shared() && self.scaling(t).is_full;
            let full = memory::collect(batch.clone().filter(is_split).map(|t| t as u32))?;
            let bulks = self.bulks(&full)?;
            for (feature, [sum, count, own_sum, own_count, is_real]) in batch.zip(sums) {
                let mut size =
                    geometric_mean([sum, count]).or(geometric_mean([own_sum, own_count]));
                if let Some(bulk) =
                    full.binary_search(&(feature as u32)).ok().and_then(|at| bulks[at])
                {
                    let apart = core::f64::consts::SQRT_2 * bulk.distance;
                    size = size
                        .map(|within| if apart > RANKS_APART * within { apart } else { within });
                }
                if let Some(size) = size.filter(|_| is_real > 0.0) {
                    memory::push(&mut sizes, size / self.factors[feature])?;
                }
            }
        }
        Ok(sizes)
    }

    /// `None` for a feature that does not vary. The middle of a column with gaps is 0, and that of a full
    /// one is the mean of the ranks' medians.
    pub fn bulks(&self, features: &[u32]) -> Result<Vec<Option<Bulk>>> {
        let (reduction, mut middles) = (self.targets.reduction, memory::zeros(features.len())?);
        let values = |feature: u32| self.column(feature as usize).0.values();
        let share = self.targets.rows as f64 / self.targets.all_rows;
        for (middle, &feature) in middles.iter_mut().zip(features) {
            if self.scaling(feature as usize).is_full {
                let x = &mut memory::copied(values(feature))?;
                *middle =
                    share * *x.select_nth_unstable_by(self.targets.rows / 2, f64::total_cmp).1;
            }
        }
        reduction.sum(&mut middles);
        let distances = |(&feature, middle)| logarithms(values(feature).iter().map(|x| x - middle));
        let sums = reduction.sums(features.iter().zip(&middles).map(distances))?;
        let bulk = |(sums, middle)| geometric_mean(sums).map(|distance| Bulk { middle, distance });
        memory::collect(sums.into_iter().zip(middles).map(bulk))
    }

    /// Whether a column looks like `1 − Σ proportions`: its values differ by a few steps of one
    /// power of two, which is as small as rounding beside 1 or beside its centre.
    fn is_rounding_residue(&self, feature: usize) -> bool {
        let values = self.column(feature).0.values();
        let origin = if self.scaling(feature).is_full { values[0] } else { 0.0 };
        let is_whole = |value: f64| (value - libm::round(value)).abs() < WHOLE;
        self.scale(feature) <= RESIDUE_STEPS * f64::EPSILON * self.centre(feature).abs().max(1.0)
            && values.iter().all(|x| is_whole(RESIDUE_STEPS * (x - origin)))
    }
}

/// The sum of the high bits of the non-zero magnitudes, which are nearly their logarithms, and their count.
#[inline(always)]
fn logarithms(values: impl Iterator<Item = f64>) -> [f64; 2] {
    let add = |(sum, count): (u64, u64), x: f64| {
        (sum + (x.abs().to_bits() >> 32), count + u64::from(x != 0.0))
    };
    let (sum, count) = values.fold((0, 0), add);
    [sum as f64, count as f64]
}

/// From sums of [`logarithms`], to 6%.
fn geometric_mean([sum, count]: [f64; 2]) -> Option<f64> {
    (sum as u128).checked_div(count as u128).map(|mean| f64::from_bits((mean as u64) << 32))
}
