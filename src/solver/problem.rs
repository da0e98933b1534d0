//! The problem as the solvers see it.
//!
//! Rows of weight 0 and empty columns are gone. Each column is `(x − centre)/scale`, at most 1 in
//! size, so no scale of the data can overflow a solver. Its weight is `u = scale·w`, and the penalty
//! sees `factor·u`, where the factor also carries the caller's penalty factor and standardising.
//!
//! Arrays over examples (scores, slopes, offsets) hold one column of the weights after another.

use super::Iterate;
use crate::data::{Column, Columns};
use crate::error::ensure;
use crate::kernel::{self, vectorized};
use crate::model::SparseWeights;
use crate::threads::Threads;
use crate::{Dataset, Loss, LossKind, Options, Penalty, Result, memory};
use alloc::vec::Vec;

pub(crate) struct Problem {
    pub x: Columns,
    pub rows: usize,
    /// The columns of the weights: 1 for two classes.
    pub columns: usize,
    pub labels: Vec<u32>,
    /// The example weights: positive, with sum 1.
    pub shares: Vec<f64>,
    pub offsets: Option<Vec<f64>>,
    pub intercept: bool,
    /// What the penalty multiplies each feature's weights by; 0 for an unpenalised feature.
    pub factors: Vec<f64>,
    /// The unpenalised features, rising.
    pub free: Vec<u32>,
    pub loss: Loss,
    /// The simplest name for the penalty; ridge where alpha is 0. The Lq solvers that start from
    /// a convex fit have the `q = 1` form here.
    pub penalty: Penalty,
    /// 1 where the penalty is ridge.
    pub alpha: f64,
    pub threads: Threads,
    centres: Vec<f64>,
    scales: Vec<f64>,
}

impl Problem {
    /// The working memory allowed whatever the memory limit, and the arrays counted against it.
    const WORKSPACE_BYTES: u64 = 8 << 30;
    const ARRAYS: u64 = 8;

    /// The options must have been validated for this data. A class may have no weight.
    pub fn new(data: &Dataset<'_>, options: &Options) -> Result<Self> {
        let (all_shares, columns) = (data.shares()?, data.classes.columns());
        let kept =
            memory::collect((0..data.x.rows() as u32).filter(|&i| all_shares[i as usize] > 0.0))?;
        let rows = kept.len();
        check_workspace(rows, "examples", columns, options)?;
        let offsets = data.offsets.map(|offsets| {
            let at = |k: usize| offsets[kept[k % rows] as usize * columns + k / rows];
            memory::collect((0..rows * columns).map(at))
        });
        let penalty = if options.alpha == 0.0 {
            Penalty::RIDGE
        } else {
            super::lq::penalty_to_share(options)
        };
        let penalty = penalty.simplified(columns);
        let mut problem = Self {
            x: Columns::new(&data.x, &kept)?,
            rows,
            columns,
            labels: memory::collect(kept.iter().map(|&i| data.labels[i as usize]))?,
            shares: memory::collect(kept.iter().map(|&i| all_shares[i as usize]))?,
            offsets: offsets.transpose()?,
            intercept: options.intercept,
            factors: Vec::new(),
            free: Vec::new(),
            loss: options.loss,
            penalty,
            alpha: if penalty == Penalty::RIDGE { 1.0 } else { options.alpha },
            threads: Threads::new(options.threads),
            centres: Vec::new(),
            scales: Vec::new(),
        };
        if !problem.has_sparse_solver() {
            check_workspace(problem.features(), "non-empty features", columns, options)?;
        }
        problem.normalise(options)?;
        Ok(problem)
    }

    /// Whether the penalty leaves most features out, so that solvers can skip them.
    pub fn has_sparse_solver(&self) -> bool {
        [Penalty::LASSO, Penalty::EXCLUSIVE, Penalty::GROUP].contains(&self.penalty)
    }

    /// The number of non-empty features.
    pub fn features(&self) -> usize {
        self.x.len()
    }

    /// One column's part of an array over examples.
    #[inline(always)]
    pub fn part<'a, T>(&self, array: &'a [T], column: usize) -> &'a [T] {
        &array[column * self.rows..][..self.rows]
    }

    /// The class that a column of the weights scores.
    #[inline(always)]
    pub fn class_of(&self, column: usize) -> u32 {
        (column + usize::from(self.columns == 1)) as u32
    }

    fn normalise(&mut self, options: &Options) -> Result<()> {
        let count = self.features();
        (self.centres, self.scales) = (memory::zeros(count)?, memory::zeros(count)?);
        self.factors = memory::zeros(count)?;
        for feature in 0..count {
            let (rows, values) = self.x.get_mut(feature);
            let constant = rows.is_none() && values.iter().all(|&value| value == values[0]);
            if constant && (self.intercept || options.standardize) {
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
            let given =
                options.penalty_factors().map_or(1.0, |f| f[self.x.features()[feature] as usize]);
            let spread = if options.standardize { self.deviation(feature) } else { 1.0 / scale };
            self.scales[feature] = scale;
            if given == 0.0 {
                memory::push(&mut self.free, feature as u32)?;
            } else {
                self.factors[feature] = (given * spread).clamp(f64::MIN_POSITIVE, f64::MAX);
            }
        }
        Ok(())
    }

    /// The largest size of a penalised feature, over the lower quartile of their sizes.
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

    /// The weighted standard deviation of the caller's column `index`, on the caller's scale.
    pub fn caller_deviation(&self, index: u32) -> f64 {
        let feature = self.x.features().binary_search(&index);
        feature.map_or(0.0, |feature| self.scales[feature] * self.deviation(feature))
    }

    /// The weighted standard deviation of a column.
    fn deviation(&self, feature: usize) -> f64 {
        let (column, mut mean, mut covered) = (self.x.get(feature), 0.0, 0.0);
        column.for_each(|row, value| {
            mean += self.shares[row] * value;
            covered += self.shares[row];
        });
        let uncovered = if let Column::Dense(_) = column { 0.0 } else { (1.0 - covered).max(0.0) };
        let mut variance = uncovered * mean * mean;
        column
            .for_each(|row, value| variance += self.shares[row] * (value - mean) * (value - mean));
        libm::sqrt(variance)
    }

    /// The intercepts and weights on the caller's scale.
    pub fn restore(&self, iterate: &Iterate) -> Result<(Vec<f64>, SparseWeights)> {
        let mut intercepts = memory::copied(&iterate.intercepts)?;
        let mut weights = SparseWeights::with_capacity(iterate.nonzeros())?;
        for (feature, row) in iterate.rows() {
            let index = self.x.features()[feature];
            let shift = if self.factors[feature] == 0.0 { self.common_shift(row) } else { 0.0 };
            for (column, value) in row.iter().enumerate().filter(|(_, value)| **value != shift) {
                let weight = (value - shift) / self.scales[feature];
                intercepts[column] -= self.centres[feature] * weight;
                ensure!(
                    weight.is_finite() && intercepts[column].is_finite(),
                    InvalidInput,
                    "the weight of column {index} of x (counting from 0) overflows; rescale it"
                );
                if weight != 0.0 {
                    weights.push(index, column, weight)?;
                }
            }
        }
        let shift = self.common_shift(&intercepts);
        intercepts.iter_mut().for_each(|intercept| *intercept -= shift);
        Ok((intercepts, weights))
    }

    /// The part of an unpenalised row that a softmax cannot see. Without it the row has mean 0.
    pub fn common_shift(&self, row: &[f64]) -> f64 {
        let is_softmax = self.columns > 1 && self.loss.kind() == LossKind::Log;
        if is_softmax { row.iter().map(|value| value / self.columns as f64).sum() } else { 0.0 }
    }
}

/// The weighted mean, unless outliers have drawn it far from the other values, whose differences
/// it would then round away. In that case it is the mean of those within one deviation of it.
#[inline(always)]
fn centre_of(values: &[f64], shares: &[f64]) -> f64 {
    let mean = kernel::dot(values, shares);
    let variance = kernel::sum_of(values, shares, |x, share| share * (x - mean) * (x - mean));
    let near = |x: f64, share: f64| if (x - mean) * (x - mean) <= variance { share } else { 0.0 };
    let mass = kernel::sum_of(values, shares, near);
    let bulk = kernel::sum_of(values, shares, |x, share| near(x, share) * x) / mass;
    let scatter =
        kernel::sum_of(values, shares, |x, share| near(x, share) * (x - bulk) * (x - bulk));
    if scatter > 0.0 && (bulk - mean) * (bulk - mean) > 1e4 * scatter / mass { bulk } else { mean }
}

/// Divides by a power of two, which is exact, so that the largest value is near 1. Returns it.
#[inline(always)]
fn shrink_to_unit(values: &mut [f64]) -> f64 {
    let exponent = libm::frexp(kernel::largest(values)).1.clamp(-1000, 1000);
    let inverse = libm::ldexp(1.0, -exponent);
    values.iter_mut().for_each(|value| *value *= inverse);
    1.0 / inverse
}

pub(super) fn check_workspace(
    count: usize,
    noun: &str,
    columns: usize,
    options: &Options,
) -> Result<()> {
    let bytes = count as u64 * columns as u64 * 8 * Problem::ARRAYS;
    let limit = options.memory_limit.max(Problem::WORKSPACE_BYTES);
    ensure!(
        bytes <= limit,
        TooLarge,
        "{count} {noun} by {columns} classes need about {} GiB of working memory; the limit is {} \
         GiB (raise memory-limit to allow more)",
        bytes.div_ceil(1 << 30),
        limit >> 30
    );
    Ok(())
}
