//! A borrowed examples-by-features matrix: dense with any strides, CSR or CSC.

use crate::Result;
use crate::error::{check_length, ensure, error};
use crate::memory::area;
use core::ops::Range;

/// Borrowed sparse indices of any common width. Slices convert with `into()`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Indices<'a> {
    I32(&'a [i32]),
    U32(&'a [u32]),
    I64(&'a [i64]),
    U64(&'a [u64]),
    Usize(&'a [usize]),
}

/// Runs `$body` on the slice, compiled once for each width.
macro_rules! with_slice {
    ($indices:expr, $slice:ident => $body:expr) => {
        match $indices {
            Indices::I32($slice) => $body,
            Indices::U32($slice) => $body,
            Indices::I64($slice) => $body,
            Indices::U64($slice) => $body,
            Indices::Usize($slice) => $body,
        }
    };
}

macro_rules! indices_from {
    ($($variant:ident: $width:ty),+) => {$(
        impl<'a> From<&'a [$width]> for Indices<'a> {
            fn from(slice: &'a [$width]) -> Self {
                Self::$variant(slice)
            }
        }

        impl<'a> From<&'a alloc::vec::Vec<$width>> for Indices<'a> {
            fn from(vector: &'a alloc::vec::Vec<$width>) -> Self {
                Self::$variant(vector)
            }
        }

        impl<'a, const N: usize> From<&'a [$width; N]> for Indices<'a> {
            fn from(array: &'a [$width; N]) -> Self {
                Self::$variant(array)
            }
        }
    )+};
}

indices_from!(I32: i32, U32: u32, I64: i64, U64: u64, Usize: usize);

impl Indices<'_> {
    fn len(self) -> usize {
        with_slice!(self, slice => slice.len())
    }

    fn get(self, at: usize) -> i128 {
        with_slice!(self, slice => slice[at] as i128)
    }

    fn part(self, span: Range<usize>) -> Self {
        with_slice!(self, slice => slice[span].into())
    }

    fn first_outside(self, bound: usize) -> Option<usize> {
        with_slice!(self, slice => slice.iter().position(|&i| i as u128 >= bound as u128))
    }
}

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
#[derive(Clone, Copy, Debug)]
pub struct Matrix<'a> {
    rows: usize,
    columns: usize,
    layout: Layout<'a>,
    values: &'a [f64],
}

impl<'a> Matrix<'a> {
    /// The most rows that a matrix may have.
    pub const MAX_ROWS: usize = i32::MAX as usize;
    /// The most columns that a matrix may have. Empty columns cost no memory.
    pub const MAX_COLUMNS: usize = u32::MAX as usize;

    /// A dense matrix stored row after row.
    pub fn row_major(rows: usize, columns: usize, values: &'a [f64]) -> Result<Self> {
        check_shape(rows, columns)?;
        check_length("x", values.len(), area(rows, columns)?)?;
        Self::strided(rows, columns, columns, 1, values)
    }

    /// A dense matrix stored column after column.
    pub fn column_major(rows: usize, columns: usize, values: &'a [f64]) -> Result<Self> {
        check_shape(rows, columns)?;
        check_length("x", values.len(), area(rows, columns)?)?;
        Self::strided(rows, columns, 1, rows, values)
    }

    /// A dense matrix whose entry `(i, j)` is `values[i * row_stride + j * column_stride]`.
    pub fn strided(
        rows: usize,
        columns: usize,
        row_stride: usize,
        column_stride: usize,
        values: &'a [f64],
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
        Self::sparse(rows, columns, true, starts.into(), indices.into(), values)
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
        Self::sparse(rows, columns, false, starts.into(), indices.into(), values)
    }

    fn sparse(
        rows: usize,
        columns: usize,
        by_row: bool,
        starts: Indices<'a>,
        indices: Indices<'a>,
        values: &'a [f64],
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
        let (indices, values) = (indices.part(span.clone()), &values[span.clone()]);
        if let Some(at) = indices.first_outside(bound) {
            let (at, index) = (span.start + at, indices.get(at));
            return Err(error!(InvalidInput, "indices[{at}] is {index}, but x has {bound} {axis}"));
        }
        Self { rows, columns, layout: Layout::Sparse { by_row, starts, indices }, values }.finite()
    }

    fn finite(self) -> Result<Self> {
        let packed = self.values.len() == self.stored();
        if packed && self.values.iter().fold(true, |all, value| all & value.is_finite()) {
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

    /// Entry `(row, column)` of a dense matrix, or `None` for a sparse one.
    pub(crate) fn dense_entry(&self) -> Option<impl Fn(usize, usize) -> f64> {
        let Layout::Dense { row_stride, column_stride } = self.layout else { return None };
        Some(move |row, column| self.values[row * row_stride + column * column_stride])
    }

    /// Visits `(row, column, value)` in storage order, with stored zeros and repeats.
    #[inline]
    #[allow(clippy::unnecessary_cast)]
    pub(crate) fn for_each(&self, mut visit: impl FnMut(usize, usize, f64)) {
        match self.layout {
            Layout::Dense { .. } if self.rows == 0 || self.columns == 0 => {}
            Layout::Dense { row_stride, column_stride } if column_stride <= row_stride => {
                for row in 0..self.rows {
                    for column in 0..self.columns {
                        visit(row, column, self.values[row * row_stride + column * column_stride]);
                    }
                }
            }
            Layout::Dense { row_stride, column_stride } => {
                for column in 0..self.columns {
                    for row in 0..self.rows {
                        visit(row, column, self.values[row * row_stride + column * column_stride]);
                    }
                }
            }
            Layout::Sparse { by_row, starts, indices } => {
                let first = starts.get(0) as usize;
                for line in 0..starts.len() - 1 {
                    let span =
                        starts.get(line) as usize - first..starts.get(line + 1) as usize - first;
                    let values = &self.values[span.clone()];
                    with_slice!(indices, slice => for (&index, &value) in slice[span].iter().zip(values) {
                        let index = index as usize;
                        let (row, column) = if by_row { (line, index) } else { (index, line) };
                        visit(row, column, value);
                    });
                }
            }
        }
    }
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
