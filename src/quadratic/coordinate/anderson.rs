//! Anderson acceleration of sweeps: the affine combination of their last results whose combined
//! move is shortest.

use super::ModelPoint;
use crate::kernel::{self, vectorized};
use crate::{Result, memory};
use alloc::vec::Vec;
use core::array::from_fn;
use core::ops::{Add, Mul, Sub};

/// The sweeps that are combined.
const WINDOW: usize = 6;
/// An extrapolation costs about a sweep, so one is tried after every so many, from the third on.
const INTERVAL: usize = 2;
/// The share by which the diagonal is raised, since the moves become nearly dependent.
const DAMPING: f64 = 1e-8;
/// A larger share of one result would magnify single precision's error.
const LARGEST_SHARE: f64 = 1e4;

#[derive(Default)]
pub(super) struct Anderson {
    /// The root of each coordinate's curvature: the metric of the moves.
    scales: Vec<f64>,
    results: [ModelPoint; WINDOW],
    moves: [Vec<f64>; WINDOW],
    products: [[f64; WINDOW]; WINDOW],
    sweeps: usize,
    proposal: ModelPoint,
}

impl Anderson {
    pub fn restart(&mut self, curvatures: impl Iterator<Item = f64>) -> Result<()> {
        self.sweeps = 0;
        self.scales.clear();
        curvatures.map(libm::sqrt).try_for_each(|scale| memory::push(&mut self.scales, scale))
    }

    pub fn before_sweep(&mut self, state: &ModelPoint) -> Result<()> {
        copy(&mut self.moves[self.sweeps % WINDOW], &state.steps)
    }

    /// Records a sweep's result, and proposes a point if it can. Its means are left unset.
    pub fn extrapolate(&mut self, state: &ModelPoint) -> Result<Option<&mut ModelPoint>> {
        let newest = self.sweeps % WINDOW;
        self.sweeps += 1;
        let count = self.sweeps.min(WINDOW);
        copy(&mut self.results[newest].steps, &state.steps)?;
        copy(&mut self.results[newest].changes, &state.changes)?;
        vectorized!({
            for (from, (to, scale)) in
                self.moves[newest].iter_mut().zip(state.steps.iter().zip(&self.scales))
            {
                *from = (to - *from) * scale;
            }
            for other in 0..count {
                let product = kernel::dot(&self.moves[newest], &self.moves[other]);
                (self.products[newest][other], self.products[other][newest]) = (product, product);
            }
        });
        if self.sweeps <= INTERVAL || !(self.sweeps - 1).is_multiple_of(INTERVAL) {
            return Ok(None);
        }
        let Some(shares) = self.shares(count) else { return Ok(None) };
        // The unused places repeat the newest result, and so add nothing.
        let result = |at: usize| &self.results[if at < count { at } else { newest }];
        memory::resize(&mut self.proposal.steps, state.steps.len(), 0.0)?;
        memory::resize(&mut self.proposal.changes, state.changes.len(), 0.0)?;
        vectorized!({
            combine(
                &mut self.proposal.steps,
                &state.steps,
                from_fn(|at| &result(at).steps[..]),
                shares,
            );
            let narrow = shares.map(|share| share as f32);
            combine(
                &mut self.proposal.changes,
                &state.changes,
                from_fn(|at| &result(at).changes[..]),
                narrow,
            );
        });
        Ok(Some(&mut self.proposal))
    }

    /// Solves `products·shares ∝ 1` with sum 1, by elimination on a slightly raised diagonal.
    fn shares(&self, count: usize) -> Option<[f64; WINDOW]> {
        let (mut matrix, mut shares) = (self.products, [1.0; WINDOW]);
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

fn copy<T: Copy>(to: &mut Vec<T>, from: &[T]) -> Result<()> {
    to.clear();
    memory::reserve(to, from.len())?;
    to.extend_from_slice(from);
    Ok(())
}

/// `Σ share·result`, as differences from the newest: a weight that has stayed at zero is left there.
#[inline(always)]
fn combine<T>(out: &mut [T], newest: &[T], mut results: [&[T]; WINDOW], shares: [T; WINDOW])
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Output = T>,
{
    let newest = &newest[..out.len()];
    results.iter_mut().for_each(|result| *result = &result[..out.len()]);
    for i in 0..out.len() {
        let mut change = shares[0] * (results[0][i] - newest[i]);
        for at in 1..WINDOW {
            change = change + shares[at] * (results[at][i] - newest[i]);
        }
        out[i] = newest[i] + change;
    }
}
