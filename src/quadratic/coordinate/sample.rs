//! Which `(example, class)` pairs enter the Hessian.
//!
//! Most wrong-class probabilities are small. Each is kept with a chance in proportion to its size,
//! and divided by that chance, so the Hessian is right on average. Renormalised, the result is again
//! a softmax Hessian: positive semidefinite, and blind to a common shift of the scores.

use crate::kernel::{self, max, min, vectorized};
use crate::problem::Problem;
use crate::{Result, memory};
use alloc::vec::Vec;

/// No probability is raised past this, where renormalising would bias it.
const HIGHEST: f64 = 0.1;
/// Nor by more than the inverse of this, so that the model's probabilities stay positive.
const LEAST_CHANCE: f64 = 0.4;
/// Pairs under this share of the typical one are left out altogether.
const NEGLIGIBLE: f64 = 0.03;

#[derive(Default)]
pub(super) struct Sample {
    slopes: Vec<f64>,
    /// The Hessian of example `i` is `weights[i]·(diag p − pp')`.
    pub weights: Vec<f64>,
    /// Whether a class was cut enough for indexed loops, which cost more for each example, to pay.
    pub is_thinned: Vec<bool>,
    /// For each example: the true class's probability, and the sum of the sampled others.
    own: Vec<f64>,
    others: Vec<f64>,
}

impl Sample {
    /// Keeps every pair.
    pub fn keep_all(&mut self, problem: &Problem) -> Result<()> {
        memory::refill(&mut self.is_thinned, problem.columns, false)?;
        memory::resize(&mut self.weights, problem.rows, 0.0)?;
        self.weights
            .iter_mut()
            .zip(&problem.shares)
            .for_each(|(weight, share)| *weight = problem.nu() * share);
        self.slopes.clear();
        Ok(())
    }

    /// The slopes of the sampled probabilities, given the true ones; 0 for a pair that is left out.
    pub fn slopes<'a>(&'a self, all: &'a [f64]) -> &'a [f64] {
        if self.slopes.is_empty() { all } else { &self.slopes }
    }

    /// Keeps about `size(column)` pairs of each column, or more where the limits above say so.
    pub fn draw(
        &mut self,
        problem: &Problem,
        slopes: &[f64],
        size: impl Fn(usize) -> f64,
    ) -> Result<()> {
        let rows = problem.rows;
        memory::resize(&mut self.slopes, slopes.len(), 0.0)?;
        memory::resize(&mut self.weights, rows, 0.0)?;
        memory::resize(&mut self.is_thinned, problem.columns, false)?;
        memory::refill(&mut self.own, rows, 1.0)?;
        memory::refill(&mut self.others, rows, 0.0)?;
        let alone = problem.columns == 1;
        vectorized!(for (column, out) in self.slopes.chunks_exact_mut(rows).enumerate() {
            let (slopes, out) = (&problem.part(slopes, column)[..rows], &mut out[..rows]);
            let (own, others) = (&mut self.own[..rows], &mut self.others[..rows]);
            let (shares, labels) = (&problem.shares[..rows], &problem.labels[..rows]);
            // With two classes every slope is the wrong class's probability, with a sign.
            let true_class = if alone { u32::MAX } else { column as u32 };
            let total = kernel::sum_of(slopes, shares, |slope, share| share * slope.abs());
            let (rate, least) =
                (size(column) / total, NEGLIGIBLE * total / max(size(column), rows as f64));
            let (offset, mut kept) = ((column as u32).wrapping_mul(0xc2b2_ae35), 0);
            let (highest, least_chance) = (1.0 / HIGHEST, LEAST_CHANCE);
            for i in 0..rows {
                let (p, mass) = (slopes[i].abs(), shares[i] * slopes[i].abs());
                let chance = min(1.0, max(max(rate * mass, p * highest), least_chance));
                // Multiples of the golden ratio spread the draws more evenly than random ones.
                let draw = f64::from(
                    ((i as u32).wrapping_mul(0x9e37_79b9).wrapping_add(offset) >> 1) as i32,
                );
                let keep = (draw < chance * 2_147_483_648.0) & (mass >= least);
                out[i] = if keep { slopes[i] / chance } else { 0.0 };
                kept += usize::from(keep);
            }
            self.is_thinned[column] = (kept as f64) < 0.6 * rows as f64;
            if !self.is_thinned[column] {
                out.copy_from_slice(slopes);
            }
            let terms = labels.iter().zip(slopes.iter().zip(&*out));
            for ((own, others), (&label, (&slope, &drawn))) in own.iter_mut().zip(others).zip(terms)
            {
                *own -= if label == true_class { 0.0 } else { slope.abs() };
                *others += if label == true_class { 0.0 } else { drawn.abs() };
            }
        });
        let nu = problem.nu();
        vectorized!({
            let (own, others) = (&mut self.own[..rows], &self.others[..rows]);
            let (shares, weights) = (&problem.shares[..rows], &mut self.weights[..rows]);
            for i in 0..rows {
                let total = max(f64::MIN_POSITIVE, max(0.0, own[i]) + others[i]);
                (weights[i], own[i]) = (nu * shares[i] * total, 1.0 / total);
            }
            for (column, out) in self.slopes.chunks_exact_mut(rows).enumerate() {
                let true_class = if alone { u32::MAX } else { column as u32 };
                let terms = problem.labels.iter().zip(own.iter().zip(others));
                for (out, (&label, (own, &others))) in out.iter_mut().zip(terms) {
                    *out = own * if label == true_class { -others } else { *out };
                }
            }
        });
        Ok(())
    }
}
