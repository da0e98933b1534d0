//! Products with one column, or with one row of a [`RowMajor`](super::RowMajor) copy.

use crate::data::Entries;
use crate::kernel::{self, Sum, vectorized};

/// A vector `x` of the data, whose storage only this folder sees. Its sums cover this rank alone.
///
/// A *packed* array has one value for each stored entry, in their order.
#[derive(Clone, Copy)]
pub(crate) struct Column<'a>(pub(super) Entries<'a>);

impl Column<'_> {
    /// The number of stored entries.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.values().len()
    }

    /// Whether every row has a stored entry.
    #[inline(always)]
    pub fn is_full(self) -> bool {
        matches!(self.0, Entries::Dense(_))
    }

    /// Visits `(row, x)` for each stored entry, for work that is no product.
    #[inline(always)]
    pub fn for_each(self, visit: impl FnMut(usize, f64)) {
        self.0.for_each(visit);
    }

    /// `x'values`.
    #[inline(always)]
    pub fn dot(self, values: &[f64]) -> f64 {
        match self.0 {
            Entries::Dense(x) => vectorized!(kernel::dot(x, values)),
            Entries::Sparse(rows, x) => kernel::gather_dot(rows, x, values),
        }
    }

    /// `Σ x·weight·value`, as a compensated sum.
    pub fn accurate_dot(self, weights: &[f64], values: &[f64]) -> f64 {
        let mut sum = Sum::default();
        self.for_each(|row, x| sum.add(x * (weights[row] * values[row])));
        sum.value()
    }

    /// `Σ |x|·weight`.
    pub fn absolute_dot(self, weights: &[f64]) -> f64 {
        self.sum_with(weights, |x, weight| x.abs() * weight)
    }

    /// `Σ x²·weight`.
    pub fn weighted_squares(self, weights: &[f64]) -> f64 {
        self.sum_with(weights, |x, weight| x * x * weight)
    }

    #[inline(always)]
    fn sum_with(self, values: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
        match self.0 {
            Entries::Dense(x) => vectorized!(kernel::sum_of(x, values, term)),
            Entries::Sparse(rows, x) => kernel::sum_of(rows, x, |i, x| term(x, values[i as usize])),
        }
    }

    /// `Σ |x|`.
    #[inline(always)]
    pub fn absolute_sum(self) -> f64 {
        kernel::sum_of(self.0.values(), self.0.values(), |x, _| x.abs())
    }

    /// `Σ x²`.
    #[inline(always)]
    pub fn squares(self) -> f64 {
        kernel::dot(self.0.values(), self.0.values())
    }

    /// How many stored entries equal `value`.
    pub fn count(self, value: f64) -> usize {
        self.0.values().iter().filter(|&&x| x == value).count()
    }

    /// `values += scale·x`.
    #[inline(always)]
    pub fn add_to(self, values: &mut [f64], scale: f64) {
        match self.0 {
            Entries::Dense(x) => vectorized!(kernel::add_scaled(values, scale, x)),
            sparse => sparse.for_each(|row, x| values[row] += scale * x),
        }
    }

    /// [`Self::add_to`] for several scales, each with its own entry in every row.
    #[inline(always)]
    pub(super) fn add_to_strip<const N: usize>(self, rows: &mut [[f64; N]], scales: [f64; N]) {
        self.for_each(
            #[inline(always)]
            |row, x| rows[row] = core::array::from_fn(|k| rows[row][k] + scales[k] * x),
        );
    }

    /// Writes `x − centre` for the rows from `start` on, zeros included.
    pub fn read(self, start: usize, centre: f64, out: &mut [f64]) {
        match self.0 {
            Entries::Dense(x) => {
                out.iter_mut().zip(&x[start..]).for_each(|(out, x)| *out = x - centre);
            }
            Entries::Sparse(rows, x) => {
                out.fill(-centre);
                let first = rows.partition_point(|&row| (row as usize) < start);
                for (&row, x) in rows[first..].iter().zip(&x[first..]) {
                    let Some(out) = out.get_mut(row as usize - start) else { break };
                    *out += x;
                }
            }
        }
    }

    /// Writes `x·scale` in single precision, for a full column's `rows`, or for all.
    #[inline(always)]
    pub fn read_scaled(self, rows: Option<&[u32]>, scales: &[f32], out: &mut [f32]) {
        read_scaled(self.0.values(), rows, scales, out);
    }

    /// Packs the `values` of the rows that have an entry.
    #[inline(always)]
    pub fn pack(self, values: &[f64], packed: &mut [f64]) {
        match self.0 {
            Entries::Dense(_) => packed.copy_from_slice(values),
            Entries::Sparse(rows, _) => {
                packed.iter_mut().zip(rows).for_each(|(out, &row)| *out = values[row as usize]);
            }
        }
    }

    /// The stored entries alone, for products with packed arrays.
    #[inline(always)]
    pub fn packed(self) -> Self {
        Self(Entries::Dense(self.0.values()))
    }

    /// `Σ (packed − value)` over the rows that have an entry.
    #[inline(always)]
    pub fn sum_of_changes(self, packed: &[f64], values: &[f64]) -> f64 {
        match self.0 {
            Entries::Dense(_) => kernel::sum_of(packed, values, |new, old| new - old),
            Entries::Sparse(rows, _) => {
                kernel::sum_of(rows, packed, |row, new| new - values[row as usize])
            }
        }
    }
}

/// [`Column::read_scaled`], for any vector over the examples.
#[inline(always)]
pub(crate) fn read_scaled(x: &[f64], rows: Option<&[u32]>, scales: &[f32], out: &mut [f32]) {
    let terms = out.iter_mut().zip(scales);
    match rows {
        Some(rows) => {
            terms.zip(rows).for_each(|((out, scale), &i)| *out = x[i as usize] as f32 * scale)
        }
        None => vectorized!(terms.zip(x).for_each(|((out, scale), &x)| *out = x as f32 * scale)),
    }
}
