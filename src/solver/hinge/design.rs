//! The data as the hinge solver reads it: the intercept is one more feature, and rows are at hand.

use crate::data::Column;
use crate::kernel::{self, vectorized};
use crate::loss::hinge::sign;
use crate::problem::Problem;
use crate::{Result, memory};
use alloc::vec::Vec;

pub(super) struct Design<'a> {
    pub problem: &'a Problem,
    /// `y = ±1`, over examples.
    pub signs: Vec<f64>,
    /// `1 − y·offset`, over examples: the margin that the weights must reach.
    pub targets: Vec<f64>,
    ones: Vec<f64>,
}

impl<'a> Design<'a> {
    pub fn new(problem: &'a Problem) -> Result<Self> {
        let (rows, columns) = (problem.rows, problem.columns);
        let sign_at = |at: usize| sign(problem.labels[at % rows] as usize, at / rows, columns);
        let signs = memory::collect((0..rows * columns).map(sign_at))?;
        let offset = |at: usize| problem.offsets.as_ref().map_or(0.0, |offsets| offsets[at]);
        let targets = memory::collect((0..signs.len()).map(|at| 1.0 - signs[at] * offset(at)))?;
        Ok(Self { problem, signs, targets, ones: memory::filled(rows, 1.0)? })
    }

    /// The number of features. The intercept, if there is one, comes last.
    pub fn features(&self) -> usize {
        self.problem.features() + usize::from(self.problem.intercept)
    }

    pub fn column(&self, feature: u32) -> Column<'_> {
        if feature as usize == self.problem.features() {
            return Column::Dense(&self.ones);
        }
        self.problem.x.get(feature as usize)
    }

    /// How many values these features' columns store.
    pub fn entries(&self, features: &[u32]) -> usize {
        features.iter().map(|&feature| self.column(feature).values().len()).sum()
    }

    pub fn dot(&self, feature: u32, values: &[f64]) -> f64 {
        dot(self.column(feature), values)
    }

    /// `Σ weights·x²`.
    pub fn weighted_square(&self, feature: u32, weights: &[f64]) -> f64 {
        match self.column(feature) {
            Column::Dense(x) => vectorized!(kernel::sum_of(x, weights, |x, w| w * x * x)),
            Column::Sparse(rows, x) => kernel::sum_of(x, rows, |x, i| weights[i as usize] * x * x),
        }
    }

    /// `scores = X·weights`. Returns the work, which follows the non-zero weights.
    pub fn multiply(&self, features: &[u32], weights: &[f64], scores: &mut [f64]) -> usize {
        scores.fill(0.0);
        let terms = features.iter().zip(weights).filter(|(_, weight)| **weight != 0.0);
        terms.fold(scores.len(), |work, (&feature, &weight)| {
            add_scaled(scores, weight, self.column(feature));
            work + self.column(feature).values().len()
        })
    }
}

/// A copy of some features, each multiplied by a scale, row after row.
pub(super) struct Rows {
    width: usize,
    /// Empty when the rows are dense.
    starts: Vec<usize>,
    slots: Vec<u32>,
    values: Vec<f64>,
}

impl Rows {
    pub fn new(design: &Design<'_>, features: &[u32], scales: &[f64]) -> Result<Self> {
        let (height, width) = (design.problem.rows, features.len());
        let columns = || features.iter().map(|&feature| design.column(feature)).enumerate();
        let entries = design.entries(features);
        let mut values = memory::zeros(entries)?;
        if entries == height.saturating_mul(width) {
            for (slot, column) in columns() {
                column.for_each(|row, x| values[row * width + slot] = x * scales[slot]);
            }
            return Ok(Self { width, starts: Vec::new(), slots: Vec::new(), values });
        }
        // A counting sort by row. Filling moves each start down to its place.
        let mut starts = memory::filled(height + 2, 0)?;
        columns().for_each(|(_, column)| column.for_each(|row, _| starts[row + 2] += 1));
        (2..starts.len()).for_each(|row| starts[row] += starts[row - 1]);
        let mut slots = memory::filled(entries, 0)?;
        for (slot, column) in columns() {
            column.for_each(|row, x| {
                let at = &mut starts[row + 1];
                (slots[*at], values[*at]) = (slot as u32, x * scales[slot]);
                *at += 1;
            });
        }
        Ok(Self { width, starts, slots, values })
    }

    /// A copy with each column multiplied by its scale.
    pub fn rescaled(&self, scales: &[f64]) -> Result<Self> {
        let (starts, slots) = (memory::copied(&self.starts)?, memory::copied(&self.slots)?);
        let mut values = memory::copied(&self.values)?;
        if starts.is_empty() {
            values.iter_mut().zip(scales.iter().cycle()).for_each(|(x, scale)| *x *= scale);
        } else {
            values.iter_mut().zip(&slots).for_each(|(x, &slot)| *x *= scales[slot as usize]);
        }
        Ok(Self { width: self.width, starts, slots, values })
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> Column<'_> {
        if self.starts.is_empty() {
            return Column::Dense(&self.values[row * self.width..][..self.width]);
        }
        let span = self.starts[row]..self.starts[row + 1];
        Column::Sparse(&self.slots[span.clone()], &self.values[span])
    }

    /// `out = Σᵢ dualᵢ·signᵢ·rowᵢ`. Returns the work, which follows the non-zero duals.
    pub fn combine(&self, duals: &[f64], signs: &[f64], out: &mut [f64]) -> usize {
        out.fill(0.0);
        let mut work = duals.len() + out.len();
        for (row, dual) in duals.iter().enumerate().filter(|(_, dual)| **dual != 0.0) {
            add_scaled(out, dual * signs[row], self.get(row));
            work += self.get(row).values().len();
        }
        work
    }
}

#[inline(always)]
pub(super) fn dot(x: Column<'_>, values: &[f64]) -> f64 {
    match x {
        Column::Dense(x) => vectorized!(kernel::dot(x, values)),
        Column::Sparse(at, x) => kernel::gather_dot(at, x, values),
    }
}

/// `values += scale·x`.
#[inline(always)]
pub(super) fn add_scaled(values: &mut [f64], scale: f64, x: Column<'_>) {
    match x {
        Column::Dense(x) => vectorized!(kernel::add_scaled(values, scale, x)),
        sparse => sparse.for_each(|at, x| values[at] += scale * x),
    }
}

/// Collects a known number of items, in a loop that can be vectorised.
#[inline(always)]
pub(super) fn exact<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut vector = memory::with_capacity(items.len())?;
    vector.extend(items);
    Ok(vector)
}
