//! What a fit knows of each example besides its features.

use super::Design;
use super::reduction::{OneRank, Reduction};
use crate::kernel::{self, Sum, vectorized};
use crate::{Dataset, Result, memory};
use alloc::vec::Vec;

/// Examples handled at a time, so that their scores stay in cache between passes.
pub(crate) const ROW_BLOCK: usize = 512;

pub(crate) struct Targets<'a> {
    pub rows: usize,
    /// The columns of the weights: 1 for two classes.
    pub columns: usize,
    pub labels: Vec<u32>,
    /// The example weights: positive, with sum 1.
    pub shares: Vec<f64>,
    pub offsets: Option<Vec<f64>>,
    pub reduction: &'a dyn Reduction,
    /// The shares' sum without its rounding.
    pub(super) total_share: Sum,
}

impl Targets<'_> {
    /// Of the rows of `data` that are in its design.
    pub(super) fn new(data: &Dataset<'_>, design: &Design) -> Result<Self> {
        let Design { examples, shares, .. } = design;
        let (rows, columns) = (examples.len(), data.classes.columns());
        let offsets = data.offsets.map(|offsets| {
            let at = |k: usize| offsets[examples[k % rows] as usize * columns + k / rows];
            memory::collect((0..rows * columns).map(at))
        });
        Ok(Self {
            rows,
            columns,
            labels: memory::collect(examples.iter().map(|&row| data.labels[row as usize]))?,
            shares: memory::collect(shares.iter().copied())?,
            offsets: offsets.transpose()?,
            reduction: &OneRank,
            total_share: shares.iter().copied().sum(),
        })
    }

    /// One column's part of an array over examples.
    #[inline(always)]
    pub fn part<'b, T>(&self, array: &'b [T], column: usize) -> &'b [T] {
        &array[column * self.rows..][..self.rows]
    }

    /// The class that a column of the weights scores.
    #[inline(always)]
    pub fn class_of(&self, column: usize) -> u32 {
        (column + usize::from(self.columns == 1)) as u32
    }

    /// The weighted mean of each column of an array over examples.
    pub fn means(&self, array: &[f64], out: &mut [f64]) {
        let columns = out.iter_mut().zip(array.chunks(self.rows));
        vectorized!(columns.for_each(|(mean, values)| *mean = kernel::dot(values, &self.shares)));
        self.reduction.sum(&mut out[..self.columns]);
    }

    /// The weighted mean of a term for each example, which `write(first row, terms)` supplies for
    /// one block of examples at a time.
    #[inline(always)]
    pub fn mean_by_blocks(&self, mut write: impl FnMut(usize, &mut [f64])) -> f64 {
        let mut total = 0.0;
        for (block, shares) in self.shares.chunks(ROW_BLOCK).enumerate() {
            let terms = &mut [0.0; ROW_BLOCK][..shares.len()];
            write(block * ROW_BLOCK, terms);
            total += vectorized!(kernel::dot(terms, shares));
        }
        self.reduction.sum_of(total)
    }

    /// The most additions that a term goes through in [`Self::mean_by_blocks`].
    pub fn depth_of_mean(&self) -> usize {
        self.rows.min(ROW_BLOCK) / kernel::LANES + self.rows / ROW_BLOCK + self.reduction.depth()
    }

    /// `Σ shareᵢ·slopesᵢ'offsetsᵢ`.
    pub fn product_with_offsets(&self, slopes: &[f64]) -> f64 {
        let Some(offsets) = &self.offsets else { return 0.0 };
        self.mean_by_blocks(|start, terms| {
            vectorized!(for at in (start..slopes.len()).step_by(self.rows) {
                for (term, (slope, o)) in
                    terms.iter_mut().zip(slopes[at..].iter().zip(&offsets[at..]))
                {
                    *term += slope * o;
                }
            });
        })
    }
}
