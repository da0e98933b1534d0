//! An owned copy of a matrix, column by column. Its size follows the entries, never the shape.

use super::Matrix;
use crate::error::ensure;
use crate::{Result, memory};
use alloc::vec::Vec;
use core::ops::Range;

/// From this share of non-zero entries on, vector loops over zeros beat indexed ones.
const DENSE_FILL: f64 = 0.25;
const ABSENT: u32 = u32::MAX;

/// One column: every row's value, or the values at rising, distinct rows.
#[derive(Clone, Copy)]
pub(crate) enum Column<'a> {
    Dense(&'a [f64]),
    Sparse(&'a [u32], &'a [f64]),
}

impl<'a> Column<'a> {
    pub fn values(self) -> &'a [f64] {
        match self {
            Self::Dense(values) | Self::Sparse(_, values) => values,
        }
    }

    /// Visits `(row, value)` for each stored entry.
    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(usize, f64)) {
        match self {
            Self::Dense(values) => values.iter().enumerate().for_each(|(i, &x)| visit(i, x)),
            Self::Sparse(rows, values) => {
                rows.iter().zip(values).for_each(|(&i, &x)| visit(i as usize, x));
            }
        }
    }
}

/// The non-empty columns of chosen rows of a matrix. The copy is the same whatever the input's
/// layout, so dense, CSR and CSC input give the same fit.
pub(crate) struct Columns {
    height: usize,
    /// The caller's index of each column, rising.
    features: Vec<u32>,
    /// Empty when the columns are dense.
    starts: Vec<usize>,
    rows: Vec<u32>,
    values: Vec<f64>,
}

impl Columns {
    /// Copies the rows `kept` (rising), renumbered from 0.
    pub fn new(x: &Matrix<'_>, kept: &[u32]) -> Result<Self> {
        if let Some(columns) = Self::from_full(x, kept)? {
            return Ok(columns);
        }
        let mut columns = Self::from_entries(x, kept)?;
        columns.merge_repeats()?;
        if columns.is_well_filled(columns.values.len()) {
            columns.densify()?;
        }
        Ok(columns)
    }

    fn is_well_filled(&self, entries: usize) -> bool {
        entries as f64 >= DENSE_FILL * self.height as f64 * self.len() as f64
    }

    /// The short way for a dense, well-filled matrix.
    fn from_full(x: &Matrix<'_>, kept: &[u32]) -> Result<Option<Self>> {
        let Some(entry) = x.dense_entry() else { return Ok(None) };
        let (starts, rows, values) = (Vec::new(), Vec::new(), Vec::new());
        let mut columns = Self { height: kept.len(), features: Vec::new(), starts, rows, values };
        let mut entries = 0;
        for feature in 0..x.columns() {
            let count = kept.iter().filter(|&&row| entry(row as usize, feature) != 0.0).count();
            if count > 0 {
                memory::push(&mut columns.features, feature as u32)?;
                entries += count;
            }
        }
        if !columns.is_well_filled(entries) {
            return Ok(None);
        }
        columns.values = memory::with_capacity(kept.len() * columns.len())?;
        for &feature in &columns.features {
            columns.values.extend(kept.iter().map(|&row| entry(row as usize, feature as usize)));
        }
        Ok(Some(columns))
    }

    /// A counting sort of the non-zero entries by column.
    fn from_entries(x: &Matrix<'_>, kept: &[u32]) -> Result<Self> {
        let mut new_row = memory::filled(x.rows(), ABSENT)?;
        kept.iter().enumerate().for_each(|(new, &old)| new_row[old as usize] = new as u32);
        // A table over all columns is fastest, but may not outgrow the entries.
        let mut listed = Vec::new();
        let direct = x.columns() <= 4 * x.stored().max(1024);
        if !direct {
            listed = memory::with_capacity(x.stored())?;
            x.for_each(|_, column, _| listed.push(column as u32));
            listed.sort_unstable();
            listed.dedup();
        }
        let slot = |column: usize| {
            if direct { column } else { listed.partition_point(|&c| (c as usize) < column) }
        };
        let mut next = memory::filled(if direct { x.columns() } else { listed.len() }, 0)?;
        x.for_each(|row, column, value| {
            next[slot(column)] += usize::from(value != 0.0 && new_row[row] != ABSENT);
        });
        let (mut features, mut starts, mut total) = (Vec::new(), memory::filled(1, 0)?, 0);
        for (slot, count) in next.iter_mut().enumerate().filter(|(_, count)| **count > 0) {
            total += core::mem::replace(count, total);
            memory::push(&mut features, if direct { slot as u32 } else { listed[slot] })?;
            memory::push(&mut starts, total)?;
        }
        let (mut rows, mut values) = (memory::filled(total, 0)?, memory::zeros(total)?);
        x.for_each(|row, column, value| {
            if value != 0.0 && new_row[row] != ABSENT {
                let at = &mut next[slot(column)];
                (rows[*at], values[*at]) = (new_row[row], value);
                *at += 1;
            }
        });
        Ok(Self { height: kept.len(), features, starts, rows, values })
    }

    /// Sorts each column by row and adds up repeated entries.
    fn merge_repeats(&mut self) -> Result<()> {
        if (0..self.len()).all(|column| self.rows[self.span(column)].is_sorted_by(|a, b| a < b)) {
            return Ok(());
        }
        let (mut entries, mut end) = (Vec::new(), 0);
        for column in 0..self.len() {
            let span = self.span(column);
            entries.clear();
            memory::reserve(&mut entries, span.len())?;
            entries.extend(span.map(|at| (self.rows[at], at, self.values[at])));
            entries.sort_unstable_by_key(|&(row, at, _)| (row, at));
            self.starts[column] = end;
            for repeats in entries.chunk_by(|a, b| a.0 == b.0) {
                let sum: f64 = repeats.iter().map(|entry| entry.2).sum();
                ensure!(
                    sum.is_finite(),
                    InvalidInput,
                    "repeated entries of x in column {} add up to {sum}",
                    self.features[column]
                );
                (self.rows[end], self.values[end]) = (repeats[0].0, sum);
                end += 1;
            }
        }
        self.starts[self.features.len()] = end;
        self.rows.truncate(end);
        self.values.truncate(end);
        Ok(())
    }

    fn densify(&mut self) -> Result<()> {
        let mut values = memory::zeros(memory::area(self.height, self.len())?)?;
        for column in 0..self.len() {
            self.get(column).for_each(|row, value| values[column * self.height + row] = value);
        }
        (self.starts, self.rows, self.values) = (Vec::new(), Vec::new(), values);
        Ok(())
    }

    #[inline(always)]
    fn span(&self, column: usize) -> Range<usize> {
        if self.is_dense() {
            column * self.height..(column + 1) * self.height
        } else {
            self.starts[column]..self.starts[column + 1]
        }
    }

    /// The number of columns.
    pub fn len(&self) -> usize {
        self.features.len()
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.height
    }

    /// The number of stored values.
    pub fn entries(&self) -> usize {
        self.values.len()
    }

    #[inline(always)]
    pub fn is_dense(&self) -> bool {
        self.starts.is_empty()
    }

    /// The caller's index of each column, rising.
    pub fn features(&self) -> &[u32] {
        &self.features
    }

    /// A column with a value in every row comes back dense, however the others are stored.
    #[inline(always)]
    pub fn get(&self, column: usize) -> Column<'_> {
        let span = self.span(column);
        if span.len() == self.height {
            Column::Dense(&self.values[span])
        } else {
            Column::Sparse(&self.rows[span.clone()], &self.values[span])
        }
    }

    /// The rows (`None` for all) and the values of a column, to change in place.
    pub fn get_mut(&mut self, column: usize) -> (Option<&[u32]>, &mut [f64]) {
        let span = self.span(column);
        let rows = (span.len() < self.height).then(|| &self.rows[span.clone()]);
        (rows, &mut self.values[span])
    }
}
