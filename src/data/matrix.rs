//! A borrowed examples-by-features matrix: dense with any strides, CSR or CSC.

use super::arrays::{Indices, Values, with_slice, with_values};
use crate::Result;
use crate::error::{check_length, ensure, error};
use crate::memory::area;
use core::ops::Range;

#[derive(Clone, Copy, Debug)]
enum Layout<'a> {
    Dense {
        row_stride: usize,
        column_stride: usize,
    },
    /// The values and indices begin at the entry that the caller's arrays have at `starts[0]`.
    Sparse {
        by_row: bool,
        starts: Indices<'a>,
        indices: Indices<'a>,
    },
}

/// A borrowed matrix with one row for each example and one column for each feature.
///
/// Every value is finite and every index is in range. Sparse indices count from 0 and may come in
/// any order; repeated entries add up.
///
/// Each constructor has a form for single precision, whose name ends in `_f32`. A fit to such values is
/// that to the same numbers in double precision.
#[derive(Clone, Copy, Debug)]
pub struct Matrix<'a> {
    rows: usize,
    columns: usize,
    layout: Layout<'a>,
    values: Values<'a>,
}

impl<'a> Matrix<'a> {
    /// The most rows that a matrix may have.
    pub const MAX_ROWS: usize = i32::MAX as usize;
    /// The most columns that a matrix may have. Empty columns cost no memory.
    pub const MAX_COLUMNS: usize = u32::MAX as usize;

    /// A dense matrix stored row after row.
    pub fn row_major(rows: usize, columns: usize, values: &'a [f64]) -> Result<Self> {
        Self::packed(rows, columns, true, Values::Double(values))
    }

    /// A dense matrix stored column after column.
    pub fn column_major(rows: usize, columns: usize, values: &'a [f64]) -> Result<Self> {
        Self::packed(rows, columns, false, Values::Double(values))
    }

    /// A dense matrix whose entry `(i, j)` is `values[i * row_stride + j * column_stride]`.
    pub fn strided(
        rows: usize,
        columns: usize,
        row_stride: usize,
        column_stride: usize,
        values: &'a [f64],
    ) -> Result<Self> {
        Self::dense(rows, columns, row_stride, column_stride, Values::Double(values))
    }

    fn packed(rows: usize, columns: usize, by_row: bool, values: Values<'a>) -> Result<Self> {
        check_shape(rows, columns)?;
        check_length("x", values.len(), area(rows, columns)?)?;
        let (row_stride, column_stride) = if by_row { (columns, 1) } else { (1, rows) };
        Self::dense(rows, columns, row_stride, column_stride, values)
    }

    fn dense(
        rows: usize,
        columns: usize,
        row_stride: usize,
        column_stride: usize,
        values: Values<'a>,
    ) -> Result<Self> {
        check_shape(rows, columns)?;
        if rows > 0 && columns > 0 {
            let last = area(rows - 1, row_stride)?.checked_add(area(columns - 1, column_stride)?);
            let length = values.len();
            ensure!(
                last.is_some_and(|last| last < length) && area(rows, columns)? <= length,
                InvalidInput,
                "x has {length} values, too few for {rows} x {columns} with strides \
                 {row_stride} and {column_stride}"
            );
        }
        Self { rows, columns, layout: Layout::Dense { row_stride, column_stride }, values }.finite()
    }

    /// Compressed sparse rows: row `i` holds the entries `starts[i]..starts[i + 1]`.
    ///
    /// Other entries are not read, so part of a larger matrix's `starts` gives a block of its rows.
    pub fn csr(
        rows: usize,
        columns: usize,
        starts: impl Into<Indices<'a>>,
        indices: impl Into<Indices<'a>>,
        values: &'a [f64],
    ) -> Result<Self> {
        Self::sparse(rows, columns, true, starts.into(), indices.into(), Values::Double(values))
    }

    /// Compressed sparse columns: column `j` holds the entries `starts[j]..starts[j + 1]`.
    ///
    /// As with [`Self::csr`], part of a larger matrix's `starts` gives a block of it.
    pub fn csc(
        rows: usize,
        columns: usize,
        starts: impl Into<Indices<'a>>,
        indices: impl Into<Indices<'a>>,
        values: &'a [f64],
    ) -> Result<Self> {
        Self::sparse(rows, columns, false, starts.into(), indices.into(), Values::Double(values))
    }

    /// [`Self::row_major`] in single precision.
    pub fn row_major_f32(rows: usize, columns: usize, values: &'a [f32]) -> Result<Self> {
        Self::packed(rows, columns, true, Values::Single(values))
    }

    /// [`Self::column_major`] in single precision.
    pub fn column_major_f32(rows: usize, columns: usize, values: &'a [f32]) -> Result<Self> {
        Self::packed(rows, columns, false, Values::Single(values))
    }

    /// [`Self::strided`] in single precision.
    pub fn strided_f32(
        rows: usize,
        columns: usize,
        row_stride: usize,
        column_stride: usize,
        values: &'a [f32],
    ) -> Result<Self> {
        Self::dense(rows, columns, row_stride, column_stride, Values::Single(values))
    }

    /// [`Self::csr`] in single precision.
    pub fn csr_f32(
        rows: usize,
        columns: usize,
        starts: impl Into<Indices<'a>>,
        indices: impl Into<Indices<'a>>,
        values: &'a [f32],
    ) -> Result<Self> {
        Self::sparse(rows, columns, true, starts.into(), indices.into(), Values::Single(values))
    }

    /// [`Self::csc`] in single precision.
    pub fn csc_f32(
        rows: usize,
        columns: usize,
        starts: impl Into<Indices<'a>>,
        indices: impl Into<Indices<'a>>,
        values: &'a [f32],
    ) -> Result<Self> {
        Self::sparse(rows, columns, false, starts.into(), indices.into(), Values::Single(values))
    }

    fn sparse(
        rows: usize,
        columns: usize,
        by_row: bool,
        starts: Indices<'a>,
        indices: Indices<'a>,
        values: Values<'a>,
    ) -> Result<Self> {
        check_shape(rows, columns)?;
        let (lines, bound, axis) =
            if by_row { (rows, columns, "columns") } else { (columns, rows, "rows") };
        check_length("starts", starts.len(), lines.saturating_add(1))?;
        check_length("indices", indices.len(), values.len())?;
        let first = starts.get(0);
        ensure!(first >= 0, InvalidInput, "starts[0] is {first}; it must be at least 0");
        if let Some(at) = (1..=lines).find(|&at| starts.get(at) < starts.get(at - 1)) {
            let start = starts.get(at);
            return Err(error!(InvalidInput, "starts[{at}] is {start}, below the one before it"));
        }
        let (end, count) = (starts.get(lines), values.len());
        ensure!(
            end <= count as i128,
            InvalidInput,
            "starts[{lines}] is {end}; it must be at most the number of values, {count}"
        );
        let span = first as usize..end as usize;
        let (indices, values) = (indices.part(span.clone()), values.part(span.clone()));
        if let Some(at) = indices.first_outside(bound) {
            let (at, index) = (span.start + at, indices.get(at));
            return Err(error!(InvalidInput, "indices[{at}] is {index}, but x has {bound} {axis}"));
        }
        Self { rows, columns, layout: Layout::Sparse { by_row, starts, indices }, values }.finite()
    }

    fn finite(self) -> Result<Self> {
        let packed = self.values.len() == self.stored();
        if packed
            && with_values!(self.values, slice => slice.iter().fold(true, |all, x| all & x.is_finite()))
        {
            return Ok(self);
        }
        let mut first = None;
        self.for_each(|row, column, value| {
            if !value.is_finite() && first.is_none() {
                first = Some((row, column, value));
            }
        });
        match first {
            Some((row, column, value)) => Err(error!(
                InvalidInput,
                "x is {value} at row {row}, column {column} (counting from 0); it must be finite"
            )),
            None => Ok(self),
        }
    }

    /// The number of examples.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of features.
    pub fn columns(&self) -> usize {
        self.columns
    }

    pub(crate) fn is_dense(&self) -> bool {
        matches!(self.layout, Layout::Dense { .. })
    }

    /// How many entries `for_each` visits.
    pub(crate) fn stored(&self) -> usize {
        if self.is_dense() { self.rows * self.columns } else { self.values.len() }
    }

    /// Whether the entries of a row lie closer together than those of a column.
    pub(crate) fn is_by_row(&self) -> bool {
        match self.layout {
            Layout::Dense { row_stride, column_stride } => column_stride <= row_stride,
            Layout::Sparse { by_row, .. } => by_row,
        }
    }

    /// Some of its rows, of which there is one at least. `None` if it is sparse and held by column.
    pub(crate) fn block(&self, rows: Range<usize>) -> Option<Self> {
        let (layout, span) = match self.layout {
            Layout::Dense { row_stride, .. } => {
                (self.layout, (rows.start * row_stride).min(self.values.len())..self.values.len())
            }
            Layout::Sparse { by_row: false, .. } => return None,
            Layout::Sparse { by_row, starts, indices } => {
                let at = |row: usize| (starts.get(row) - starts.get(0)) as usize;
                let span = at(rows.start)..at(rows.end);
                let (starts, indices) =
                    (starts.part(rows.start..rows.end + 1), indices.part(span.clone()));
                (Layout::Sparse { by_row, starts, indices }, span)
            }
        };
        Some(Self { rows: rows.len(), layout, values: self.values.part(span), ..*self })
    }

    /// Entry `(row, column)` of a dense matrix, or `None` for a sparse one.
    #[inline(always)]
    pub(crate) fn dense_entry(&self) -> Option<impl Fn(usize, usize) -> f64> {
        let Layout::Dense { row_stride, column_stride } = self.layout else { return None };
        let values = self.values;
        Some(
            move |row: usize, column: usize| with_values!(values, slice => double(slice[row * row_stride + column * column_stride])),
        )
    }

    /// Visits `(row, column, value)` in storage order, with stored zeros and repeats.
    #[inline]
    pub(crate) fn for_each(&self, visit: impl FnMut(usize, usize, f64)) {
        with_values!(self.values, values => self.visit_all(values, visit));
    }

    #[inline]
    #[allow(clippy::unnecessary_cast)]
    fn visit_all<T: Copy + Into<f64>>(
        &self,
        values: &[T],
        mut visit: impl FnMut(usize, usize, f64),
    ) {
        match self.layout {
            Layout::Dense { .. } if self.rows == 0 || self.columns == 0 => {}
            Layout::Dense { row_stride, column_stride } if self.is_by_row() => {
                for row in 0..self.rows {
                    for column in 0..self.columns {
                        visit(
                            row,
                            column,
                            values[row * row_stride + column * column_stride].into(),
                        );
                    }
                }
            }
            Layout::Dense { row_stride, column_stride } => {
                for column in 0..self.columns {
                    for row in 0..self.rows {
                        visit(
                            row,
                            column,
                            values[row * row_stride + column * column_stride].into(),
                        );
                    }
                }
            }
            Layout::Sparse { by_row, starts, indices } => {
                let first = starts.get(0) as usize;
                for line in 0..starts.len() - 1 {
                    let span =
                        starts.get(line) as usize - first..starts.get(line + 1) as usize - first;
                    let values = &values[span.clone()];
                    with_slice!(indices, slice => for (&index, &value) in slice[span].iter().zip(values) {
                        let index = index as usize;
                        let (row, column) = if by_row { (line, index) } else { (index, line) };
                        visit(row, column, value.into());
                    });
                }
            }
        }
    }
}

#[inline(always)]
fn double(value: impl Into<f64>) -> f64 {
    value.into()
}

fn check_shape(rows: usize, columns: usize) -> Result<()> {
    let (most_rows, most_columns) = (Matrix::MAX_ROWS, Matrix::MAX_COLUMNS);
    ensure!(rows <= most_rows, TooLarge, "x has {rows} rows; the limit is {most_rows}");
    ensure!(
        columns <= most_columns,
        TooLarge,
        "x has {columns} columns; the limit is {most_columns}"
    );
    Ok(())
}
