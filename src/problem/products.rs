//! Products with the data: weights to scores, and residuals to gradients.

use super::{Iterate, Problem};
use crate::data::Column;
use crate::kernel::{self, Aligned, vectorized};
use crate::{Result, memory};
use alloc::vec::Vec;

/// Features in one block of parallel work.
const BLOCK: usize = 128;
/// Examples in one tile of a dense product. Four features' tiles fit in the nearest cache.
pub(super) const TILE: usize = 512;

impl Problem {
    /// `scores = X·weights + intercepts + offsets`. The cost follows the non-zero weights.
    pub fn scores(&self, iterate: &Iterate, scores: &mut [f64]) {
        let work = self.entries_of(&iterate.features);
        self.threads.for_each(
            work,
            scores.chunks_mut(self.rows).enumerate(),
            |(column, scores)| {
                scores.fill(iterate.intercepts[column]);
                if let Some(offsets) = &self.offsets {
                    kernel::add_scaled(scores, 1.0, self.part(offsets, column));
                }
                let terms = iterate.rows().map(|(feature, row)| (feature, row[column]));
                self.add_columns(terms, scores);
            },
        );
    }

    /// `values += Σ scale·x`, over `(feature, scale)`. Dense columns go four to a pass.
    pub fn add_columns(&self, terms: impl Iterator<Item = (usize, f64)>, values: &mut [f64]) {
        let (mut scales, mut columns, mut waiting) = ([0.0; 4], [&[][..]; 4], 0);
        for (feature, scale) in terms.filter(|&(_, scale)| scale != 0.0) {
            let Column::Dense(x) = self.x.get(feature) else {
                self.add_column(feature, scale, values);
                continue;
            };
            (scales[waiting], columns[waiting], waiting) = (scale, x, (waiting + 1) % 4);
            if waiting == 0 {
                vectorized!(kernel::add_four(values, scales, columns));
            }
        }
        for (&scale, x) in scales.iter().zip(columns).take(waiting) {
            vectorized!(kernel::add_scaled(values, scale, x));
        }
    }

    /// `values += scale·x`, for one feature's column `x`.
    pub fn add_column(&self, feature: usize, scale: f64, values: &mut [f64]) {
        match self.x.get(feature) {
            Column::Dense(x) => vectorized!(kernel::add_scaled(values, scale, x)),
            sparse => sparse.for_each(|row, x| values[row] += scale * x),
        }
    }

    /// `x'values`, for one feature's column `x`.
    pub fn dot_column(&self, feature: usize, values: &[f64]) -> f64 {
        match self.x.get(feature) {
            Column::Dense(x) => vectorized!(kernel::dot(x, values)),
            Column::Sparse(rows, x) => kernel::gather_dot(rows, x, values),
        }
    }

    /// Whether products hold scores example by example, so that one sparse value meets all classes.
    pub fn works_by_example(&self) -> bool {
        self.columns > 1 && !self.x.is_dense()
    }

    /// The most additions that a term goes through in [`Residuals::correlate`].
    pub fn depth_of_gradient(&self, feature: usize) -> usize {
        match self.x.is_dense() {
            true => self.rows.min(TILE) / 8 + self.rows / TILE + 8,
            false => self.x.get(feature).values().len(),
        }
    }

    /// How many values these features' columns store.
    pub fn entries_of(&self, features: &[u32]) -> usize {
        features.iter().map(|&feature| self.x.get(feature as usize).values().len()).sum()
    }

    /// The position of every feature.
    pub fn all_features(&self) -> Result<Vec<u32>> {
        memory::collect(0..self.features() as u32)
    }
}

/// Residuals, laid out for products with the transposed data.
///
/// For sparse data with several classes they are held example by example, so that one stored value
/// meets all classes in a few vector operations.
#[derive(Default)]
pub(crate) struct Residuals {
    values: Aligned<f64>,
    /// The distance between examples, or 0 if the values are held column by column.
    stride: usize,
    every_row: Vec<u32>,
}

impl Residuals {
    /// How many features to take at a time, so that their gradient needs little memory.
    pub fn batch(problem: &Problem) -> usize {
        ((1 << 17) / problem.columns).max(2 * BLOCK)
    }

    /// Chooses the layout. The values are then to be written.
    fn reshape(&mut self, problem: &Problem, by_example: bool) -> Result<()> {
        let (rows, columns) = (problem.rows, problem.columns);
        self.stride = if by_example { columns.next_multiple_of(4) } else { 0 };
        self.values.resize(rows * self.stride.max(columns))?;
        if by_example && self.every_row.len() != rows {
            self.every_row = memory::collect(0..rows as u32)?;
        }
        Ok(())
    }

    /// The values held example by example, and the distance between examples.
    pub fn examples_mut(&mut self, problem: &Problem) -> (&mut [f64], usize) {
        (&mut self.values[..problem.rows * self.stride], self.stride)
    }

    /// Holds `weights[i]·values[i, k]`, for an array over examples.
    pub fn set(&mut self, problem: &Problem, weights: &[f64], values: &[f64]) -> Result<()> {
        let (rows, columns) = (problem.rows, problem.columns);
        let by_example = problem.works_by_example();
        self.reshape(problem, by_example)?;
        let (held, stride) = (&mut self.values[..], self.stride);
        if !by_example {
            for (held, values) in held.chunks_mut(rows).zip(values.chunks(rows)) {
                let terms = weights.iter().zip(values);
                held.iter_mut().zip(terms).for_each(|(held, (w, value))| *held = w * value);
            }
            return Ok(());
        }
        let blocks = held[..rows * stride].chunks_mut(64 * stride).zip(weights.chunks(64));
        problem.threads.for_each(
            4 * values.len(),
            blocks.enumerate(),
            |(block, (held, weights))| {
                for column in 0..columns {
                    let terms = weights.iter().zip(&problem.part(values, column)[64 * block..]);
                    for (held, (weight, value)) in held.chunks_exact_mut(stride).zip(terms) {
                        held[column] = weight * value;
                    }
                }
            },
        );
        Ok(())
    }

    /// `out = X'R` for the given features: one row of `out` for each.
    pub fn correlate(&self, problem: &Problem, features: &[u32], out: &mut [f64]) {
        let work = problem.entries_of(features) * problem.columns;
        let blocks = features.chunks(BLOCK).zip(out.chunks_mut(BLOCK * problem.columns));
        problem.threads.for_each(work / 2, blocks, |(features, out)| {
            self.correlate_block(problem, features, out);
        });
    }

    /// [`Self::correlate`] on the calling thread.
    pub fn correlate_block(&self, problem: &Problem, features: &[u32], out: &mut [f64]) {
        if problem.x.is_dense() {
            let fours = features.chunks(4).zip(out.chunks_mut(4 * problem.columns));
            return vectorized!(for (features, out) in fours {
                correlate_dense(problem, features, &self.values, out);
            });
        }
        let (held, outs) = (&self.values[..], out.chunks_exact_mut(problem.columns));
        vectorized!(for (&feature, out) in features.iter().zip(outs) {
            match (problem.x.get(feature as usize), self.stride) {
                (Column::Dense(x), 0) => out[0] = kernel::dot(x, held),
                (Column::Sparse(rows, x), 0) => out[0] = kernel::gather_dot(rows, x, held),
                (column, stride) => {
                    let (rows, x) = self.indexed(column);
                    kernel::combine_rows::<false>(rows, x, held, stride, out);
                }
            }
        });
    }

    /// [`Self::correlate_block`] with each value of the data squared.
    pub fn correlate_squares(&self, problem: &Problem, features: &[u32], out: &mut [f64]) {
        let (held, outs) = (&self.values[..], out.chunks_exact_mut(problem.columns));
        vectorized!(for (&feature, out) in features.iter().zip(outs) {
            match (problem.x.get(feature as usize), self.stride) {
                (Column::Dense(x), 0) => {
                    for (out, held) in out.iter_mut().zip(held.chunks(x.len())) {
                        *out = kernel::sum_of(x, held, |x, held| x * x * held);
                    }
                }
                (column, 0) => {
                    out[0] = 0.0;
                    column.for_each(|row, x| out[0] += x * x * held[row]);
                }
                (column, stride) => {
                    let (rows, x) = self.indexed(column);
                    kernel::combine_rows::<true>(rows, x, held, stride, out);
                }
            }
        });
    }

    #[inline(always)]
    fn indexed<'a>(&'a self, column: Column<'a>) -> (&'a [u32], &'a [f64]) {
        match column {
            Column::Dense(x) => (&self.every_row, x),
            Column::Sparse(rows, x) => (rows, x),
        }
    }
}

/// Up to four features' rows of `X'R`. Their tiles stay in cache while they meet each column.
#[inline(always)]
fn correlate_dense(problem: &Problem, features: &[u32], residuals: &[f64], out: &mut [f64]) {
    let (columns, last) = (problem.columns, features.len() - 1);
    let out = &mut out[..features.len() * columns];
    out.fill(0.0);
    for start in (0..problem.rows).step_by(TILE) {
        let span = start..problem.rows.min(start + TILE);
        let x = |at: usize| &problem.x.get(features[at.min(last)] as usize).values()[span.clone()];
        let tile = [x(0), x(1), x(2), x(3)];
        for column in 0..columns {
            let sums = kernel::dots(&problem.part(residuals, column)[span.clone()], tile);
            (0..features.len()).for_each(|at| out[at * columns + column] += sums[at]);
        }
    }
}
