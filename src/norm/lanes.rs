//! Passes over a tall matrix that treat every column at once, at the speed of memory.
//!
//! The matrix is read in blocks of several whole rows. Each position in a block is a lane, with its
//! own copy of its column's level and its own running sums, so the loops vectorise at any width.

use super::level::Level;
use crate::kernel::{max, vectorized};
use crate::{Result, memory};
use alloc::vec::Vec;

/// The entries in a block: whole rows, and enough to hide the latency of the running sums.
fn block_width(columns: usize) -> usize {
    columns * 128usize.div_ceil(columns).next_multiple_of(8)
}

/// The largest magnitude in each column.
pub(super) fn largest_by_column(w: &[f64], columns: usize) -> Result<Vec<f64>> {
    let mut tops = memory::zeros(block_width(columns))?;
    vectorized!(for block in w.chunks(tops.len()) {
        for (top, x) in tops.iter_mut().zip(block) {
            *top = max(x.abs(), *top);
        }
    });
    let lanes = |column: usize| tops[column..].iter().step_by(columns);
    memory::collect((0..columns).map(|column| lanes(column).fold(0.0, |a, &b| max(a, b))))
}

/// The level of each lane.
pub(super) struct Lanes {
    columns: usize,
    pivots: Vec<f64>,
    offsets: Vec<f64>,
}

impl Lanes {
    /// From the level of each column.
    pub fn new(levels: &[Level]) -> Result<Self> {
        let lanes = || levels.iter().cycle().take(block_width(levels.len()));
        Ok(Self {
            columns: levels.len(),
            pivots: memory::collect(lanes().map(|level| level.pivot))?,
            offsets: memory::collect(lanes().map(|level| level.offset))?,
        })
    }

    #[inline(always)]
    fn levels(&self) -> impl Iterator<Item = Level> {
        self.pivots.iter().zip(&self.offsets).map(|(&pivot, &offset)| Level { pivot, offset })
    }

    /// The sum of [`Level::tally`] over each column.
    pub fn tally(&self, w: &[f64]) -> Result<Vec<(f64, usize)>> {
        let width = self.pivots.len();
        let (mut sums, mut counts) = (memory::zeros(width)?, memory::filled(width, 0)?);
        vectorized!(for block in w.chunks(width) {
            for (((&x, level), sum), count) in
                block.iter().zip(self.levels()).zip(&mut sums).zip(&mut counts)
            {
                let term = level.tally(x);
                (*sum, *count) = (*sum + term.0, *count + term.1);
            }
        });
        let mut totals = memory::filled(self.columns, (0.0, 0))?;
        for (column, (sum, count)) in (0..self.columns).cycle().zip(sums.into_iter().zip(counts)) {
            totals[column] = (totals[column].0 + sum, totals[column].1 + count);
        }
        Ok(totals)
    }

    /// The entries of each column that its level counts.
    pub fn survivors(&self, w: &[f64]) -> Result<Vec<Vec<f64>>> {
        let mut survivors = memory::filled(self.columns, Vec::new())?;
        for block in w.chunks(self.pivots.len()) {
            if vectorized!(self.count(block)) == 0 {
                continue;
            }
            for (lane, (&x, level)) in block.iter().zip(self.levels()).enumerate() {
                if level.tally(x).1 == 1 {
                    memory::push(&mut survivors[lane % self.columns], x)?;
                }
            }
        }
        Ok(survivors)
    }

    #[inline(always)]
    fn count(&self, block: &[f64]) -> usize {
        block.iter().zip(self.levels()).map(|(&x, level)| level.tally(x).1).sum()
    }

    /// Maps each entry with the level of its column.
    pub fn map(&self, w: &mut [f64], map: impl Fn(Level, f64) -> f64) {
        vectorized!(for block in w.chunks_mut(self.pivots.len()) {
            for (x, level) in block.iter_mut().zip(self.levels()) {
                *x = map(level, *x);
            }
        });
    }
}
