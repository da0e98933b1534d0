//! Anderson acceleration of a fixed-point iteration: the affine combination of its last results whose
//! combined move is shortest.

use crate::kernel::{self, vectorized};
use crate::{Result, memory};
use alloc::vec::Vec;

/// The share by which the diagonal is raised, since the moves become nearly dependent.
const DAMPING: f64 = 1e-8;
/// A larger share of one result would magnify its rounding error.
const LARGEST_SHARE: f64 = 1e4;

/// The last `WINDOW` moves, in a ring. The caller keeps the results in the same places.
pub(crate) struct RecentMoves<const WINDOW: usize> {
    moves: [Vec<f64>; WINDOW],
    products: [[f64; WINDOW]; WINDOW],
    /// The moves since the last restart.
    pub count: usize,
}

impl<const WINDOW: usize> Default for RecentMoves<WINDOW> {
    fn default() -> Self {
        Self { moves: [const { Vec::new() }; WINDOW], products: [[0.0; WINDOW]; WINDOW], count: 0 }
    }
}

impl<const WINDOW: usize> RecentMoves<WINDOW> {
    /// Room for the next move.
    pub fn next_mut(&mut self) -> &mut Vec<f64> {
        &mut self.moves[self.count % WINDOW]
    }

    /// Takes up the move that has been written, and returns its place.
    pub fn record(&mut self) -> usize {
        let newest = self.count % WINDOW;
        self.count += 1;
        vectorized!(for other in 0..self.count.min(WINDOW) {
            let product = kernel::dot(&self.moves[newest], &self.moves[other]);
            (self.products[newest][other], self.products[other][newest]) = (product, product);
        });
        newest
    }

    /// The share of each place in use. It solves `products·shares ∝ 1` with sum 1, by elimination.
    pub fn shares(&self) -> Option<[f64; WINDOW]> {
        let (count, mut matrix, mut shares) =
            (self.count.min(WINDOW), self.products, [1.0; WINDOW]);
        (0..count).for_each(|k| matrix[k][k] *= 1.0 + DAMPING);
        for pivot in 0..count {
            for row in (0..count).filter(|&row| row != pivot) {
                let (multiple, pivot_row) =
                    (matrix[row][pivot] / matrix[pivot][pivot], matrix[pivot]);
                matrix[row].iter_mut().zip(pivot_row).for_each(|(entry, p)| *entry -= multiple * p);
                shares[row] -= multiple * shares[pivot];
            }
        }
        (0..count).for_each(|k| shares[k] /= matrix[k][k]);
        let total: f64 = shares[..count].iter().sum();
        shares.iter_mut().for_each(|share| *share /= total);
        shares[..count].iter().all(|share| share.abs() < LARGEST_SHARE).then_some(shares)
    }
}

/// Anderson acceleration that goes back to the plain iteration if a move grows.
pub(crate) struct SafeAnderson<const WINDOW: usize> {
    moves: RecentMoves<WINDOW>,
    results: [Vec<f64>; WINDOW],
    /// The last move's square, and whether `v` is a combination of results.
    square: f64,
    is_extrapolated: bool,
}

impl<const WINDOW: usize> SafeAnderson<WINDOW> {
    pub fn new() -> Self {
        Self {
            moves: RecentMoves::default(),
            results: [const { Vec::new() }; WINDOW],
            square: 0.0,
            is_extrapolated: false,
        }
    }

    pub fn restart(&mut self) {
        (self.moves.count, self.is_extrapolated) = (0, false);
    }

    /// Finds the next `v`, where the plain iteration would move it by `z − y`.
    pub fn advance(&mut self, v: &mut [f64], z: &[f64], y: &[f64]) -> Result<()> {
        let (last, step) = ((self.moves.count + WINDOW - 1) % WINDOW, self.moves.next_mut());
        memory::resize(step, v.len(), 0.0)?;
        step.iter_mut().zip(z.iter().zip(y)).for_each(|(step, (z, y))| *step = z - y);
        let square = vectorized!(kernel::dot(step, step));
        if core::mem::take(&mut self.is_extrapolated) && square > self.square {
            v.copy_from_slice(&self.results[last]);
            self.moves.count = 0;
            return Ok(());
        }
        kernel::add_scaled(v, 1.0, step);
        let newest = self.moves.record();
        memory::resize(&mut self.results[newest], v.len(), 0.0)?;
        self.results[newest].copy_from_slice(v);
        self.square = square;
        let Some(shares) = self.moves.shares().filter(|_| self.moves.count > 1) else {
            return Ok(());
        };
        vectorized!(
            for (result, share) in self.results.iter().zip(shares).take(self.moves.count) {
                let terms = result.iter().zip(&self.results[newest]);
                v.iter_mut()
                    .zip(terms)
                    .for_each(|(v, (result, newest))| *v += share * (result - newest));
            }
        );
        self.is_extrapolated = true;
        Ok(())
    }
}
