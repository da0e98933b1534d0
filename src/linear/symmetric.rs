//! Dense symmetric matrices and their Cholesky factors, through faer on one thread.
//!
//! Without `std`, plain loops replace faer, whose products abort if they cannot allocate. They do so
//! in the core's own tests too, whose records need the same rounding on every processor.

use crate::kernel::{self, vectorized};
use crate::progress::Monitor;
use crate::reduction::Reduction;
use crate::{Result, memory};
use alloc::vec::Vec;
#[cfg(all(feature = "std", not(test)))]
use faer::{
    Accum, MatMut, MatRef, Par,
    dyn_stack::{MemBuffer, MemStack},
    linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch},
    linalg::matmul::triangular::{BlockStructure, matmul},
};

/// The shares by which a diagonal is raised in turn, until it can be factored.
const DAMPINGS: [f64; 3] = [0.0, 1e-10, 1e-6];

/// A symmetric matrix, column after column. Only its lower triangle is read.
pub(crate) struct Symmetric {
    size: usize,
    values: Vec<f64>,
}

/// The factor `L` of a positive definite matrix `LL'`.
pub(crate) struct Cholesky(Symmetric);

impl Symmetric {
    pub fn zeros(size: usize) -> Result<Self> {
        Ok(Self { size, values: memory::zeros(memory::area(size, size)?)? })
    }

    pub fn column(&self, column: usize) -> &[f64] {
        &self.values[column * self.size..][..self.size]
    }

    pub fn column_mut(&mut self, column: usize) -> &mut [f64] {
        &mut self.values[column * self.size..][..self.size]
    }

    #[cfg(all(feature = "std", not(test)))]
    fn view(&mut self) -> MatMut<'_, f64> {
        MatMut::from_column_major_slice_mut(&mut self.values, self.size, self.size)
    }

    /// Copies the lower triangle to the upper one, so that whole columns can be read.
    pub fn mirror(&mut self) {
        for (i, j) in (0..self.size).flat_map(|j| (0..j).map(move |i| (i, j))) {
            self.values[j * self.size + i] = self.values[i * self.size + j];
        }
    }

    /// Becomes the sum of the ranks' matrices. The lower triangle is packed in place for the exchange.
    pub fn add_up(&mut self, reduction: &dyn Reduction) {
        let size = self.size;
        let (lower, packed) = (|j| j * (size + 1)..(j + 1) * size, |j| j * (2 * size + 1 - j) / 2);
        if reduction.is_shared() {
            (0..size).for_each(|j| self.values.copy_within(lower(j), packed(j)));
            reduction.sum(&mut self.values[..packed(size)]);
            for j in (0..size).rev() {
                self.values.copy_within(packed(j)..packed(j + 1), lower(j).start);
            }
        }
    }

    /// [`Self::factor`], with the diagonal raised a little if rounding has left the matrix indefinite.
    pub fn factor_with_damping(&self) -> Result<Option<Cholesky>> {
        for damping in DAMPINGS {
            let mut damped = self.try_clone()?;
            damped.add_diagonal(|j| damping * self.values[j * (self.size + 1)]);
            if let Some(factor) = damped.factor()? {
                return Ok(Some(factor));
            }
        }
        Ok(None)
    }

    pub fn try_clone(&self) -> Result<Self> {
        Ok(Self { size: self.size, values: memory::copied(&self.values)? })
    }

    /// `v'Av`.
    pub fn quadratic_form(&self, v: &[f64]) -> f64 {
        let mut total = 0.0;
        vectorized!(for (j, column) in
            self.values.chunks(self.size.max(1)).enumerate().filter(|&(j, _)| v[j] != 0.0)
        {
            total += v[j] * (column[j] * v[j] + 2.0 * kernel::dot(&column[j + 1..], &v[j + 1..]));
        });
        total
    }

    /// Adds `amount(j)` to diagonal entry `j`.
    pub fn add_diagonal(&mut self, amount: impl Fn(usize) -> f64) {
        (0..self.size).for_each(|j| self.values[j * (self.size + 1)] += amount(j));
    }

    /// Adds `vv'` for each of the vectors `v`, which are stored one after another.
    #[cfg(all(feature = "std", not(test)))]
    pub fn add_outer_products(&mut self, vectors: &[f64]) {
        let count = vectors.len().checked_div(self.size).unwrap_or(0);
        let panel = MatRef::from_column_major_slice(vectors, self.size, count);
        let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
        matmul(self.view(), lower, Accum::Add, panel, full, panel.transpose(), full, 1.0, Par::Seq);
    }

    /// `None` unless the matrix is positive definite.
    #[cfg(all(feature = "std", not(test)))]
    pub fn factor(mut self) -> Result<Option<Cholesky>> {
        let needs = cholesky_in_place_scratch::<f64>(self.size, Par::Seq, Default::default());
        let mut scratch =
            MemBuffer::try_new(needs).map_err(|_| memory::refused::<u8>(needs.size_bytes()))?;
        let stack = MemStack::new(&mut scratch);
        let factored =
            cholesky_in_place(self.view(), Default::default(), Par::Seq, stack, Default::default());
        Ok(factored.ok().map(|_| Cholesky(self)))
    }

    /// The largest `σ` for which `A − σ diag(metric)` is positive definite, to nine digits. That is
    /// the smallest eigenvalue in this metric, once the coordinates of metric 0 are eliminated.
    /// It is `None` if there is no such `σ`, or the monitor says stop.
    ///
    /// Bisection with factorisations can be interrupted, and stays accurate however the
    /// coordinates are scaled. It runs over the bits of `σ`, which order as magnitudes do.
    pub fn smallest_eigenvalue(
        &self,
        metric: &[f64],
        monitor: &mut Monitor<'_>,
    ) -> Result<Option<f64>> {
        let is_below = |sigma: f64| -> Result<bool> {
            let mut shifted = self.try_clone()?;
            shifted.add_diagonal(|j| -sigma * metric[j]);
            Ok(shifted.factor()?.is_some())
        };
        let positive = is_below(0.0)?;
        let signed = |bits: u64| f64::from_bits(bits) * if positive { 1.0 } else { -1.0 };
        let limit = (1e300 / kernel::largest(metric).max(1.0)).to_bits();
        let (mut small, mut large) = (0, limit);
        while large - small > 1 << 20 {
            if monitor.should_stop(self.values.len().saturating_mul(self.size)) {
                return Ok(None);
            }
            let middle = small.midpoint(large);
            *(if is_below(signed(middle))? == positive { &mut small } else { &mut large }) = middle;
        }
        Ok((large < limit).then(|| signed(small)))
    }
}

#[cfg(any(not(feature = "std"), test))]
impl Symmetric {
    pub fn add_outer_products(&mut self, vectors: &[f64]) {
        for j in 0..self.size {
            for v in vectors.chunks(self.size) {
                kernel::add_scaled(&mut self.column_mut(j)[j..], v[j], &v[j..]);
            }
        }
    }

    pub fn factor(mut self) -> Result<Option<Cholesky>> {
        for j in 0..self.size {
            let (earlier, rest) = self.values.split_at_mut(j * self.size);
            let column = &mut rest[j..self.size];
            for done in earlier.chunks(self.size) {
                kernel::add_scaled(column, -done[j], &done[j..]);
            }
            let pivot = libm::sqrt(column[0]);
            if !pivot.is_normal() {
                return Ok(None);
            }
            column.iter_mut().for_each(|value| *value /= pivot);
        }
        Ok(Some(Cholesky(self)))
    }
}

impl Cholesky {
    /// Gives the matrix the identity's row and column `j`. Rotations fold the factor's column `j`
    /// into those after it.
    pub fn remove(&mut self, j: usize) {
        let Symmetric { size, values } = &mut self.0;
        (0..j).for_each(|k| values[k * *size + j] = 0.0);
        let (removed, later) = values[j * *size..].split_at_mut(*size);
        vectorized!(for (k, column) in (j + 1..).zip(later.chunks_mut(*size)) {
            let length = libm::hypot(column[k], removed[k]);
            let (cosine, sine) = (column[k] / length, removed[k] / length);
            for (l, v) in column[k..].iter_mut().zip(&mut removed[k..]) {
                (*l, *v) = (cosine * *l + sine * *v, cosine * *v - sine * *l);
            }
        });
        removed.fill(0.0);
        removed[j] = 1.0;
    }

    /// Replaces `b` by the solution of `LL'x = b`.
    pub fn solve(&self, b: &mut [f64]) {
        let Symmetric { size, values } = &self.0;
        let below_diagonal = |j: usize| &values[j * size + j + 1..(j + 1) * size];
        vectorized!({
            for j in 0..*size {
                b[j] /= values[j * (size + 1)];
                let solved = b[j];
                kernel::add_scaled(&mut b[j + 1..], -solved, below_diagonal(j));
            }
            for j in (0..*size).rev() {
                b[j] =
                    (b[j] - kernel::dot(below_diagonal(j), &b[j + 1..])) / values[j * (size + 1)];
            }
        });
    }
}
