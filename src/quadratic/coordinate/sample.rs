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
/// Indexed loops cost more for each example, and pay if under this share of them is kept.
const MOST_KEPT: f64 = 0.6;
/// 2³² over the golden ratio. Its multiples spread the draws more evenly than random ones.
const GOLDEN_STEP: u32 = 0x9e37_79b9;
/// An odd step that starts each column's draws somewhere else.
const COLUMN_STEP: u32 = 0xc2b2_ae35;
/// Draws are whole numbers below this.
const DRAWS: f64 = (1u32 << 31) as f64;

#[derive(Default)]
pub(super) struct HessianSample {
    /// The Hessian of example `i` is `weights[i]` times the loss's own at the sampled slopes.
    pub weights: Vec<f64>,
    /// Whether a class was cut enough for indexed loops to pay.
    pub is_thinned: Vec<bool>,
    /// For each example: the true class's probability, and the sum of the sampled others.
    own: Vec<f64>,
    others: Vec<f64>,
}

impl HessianSample {
    /// Keeps every pair that has curvature at these slopes. Only a loss that is not a logarithm has
    /// many without.
    pub fn keep_all(&mut self, problem: Problem<'_>, slopes: &[f64]) -> Result<()> {
        let is_mostly_flat = |slopes: &[f64]| {
            let curved = || vectorized!(slopes.iter().filter(|&&slope| slope != 0.0).count());
            problem.loss.sharpness().is_none()
                && (curved() as f64) < MOST_KEPT * problem.rows as f64
        };
        self.is_thinned = memory::collect(slopes.chunks(problem.rows).map(is_mostly_flat))?;
        memory::resize(&mut self.weights, problem.rows, 0.0)?;
        self.weights.copy_from_slice(&problem.targets.shares);

        Ok(())
    }

    /// Keeps about `size(column)` pairs of each column, or more where the limits above say so.
    /// The loss's slopes must be probabilities. Writes those of the sampled probabilities, with 0 for a
    /// pair that is left out.
    pub fn draw(
        &mut self,
        problem: Problem<'_>,
        slopes: &[f64],
        size: impl Fn(usize) -> f64,
        sampled: &mut [f64],
    ) -> Result<()> {
        let rows = problem.rows;

        memory::resize(&mut self.weights, rows, 0.0)?;
        memory::resize(&mut self.is_thinned, problem.columns, false)?;
        memory::refill(&mut self.own, rows, 1.0)?;
        memory::refill(&mut self.others, rows, 0.0)?;
        let has_two_classes = !problem.is_coupled();
        vectorized!(for (column, out) in sampled.chunks_exact_mut(rows).enumerate() {
            let (slopes, out) = (&problem.part(slopes, column)[..rows], &mut out[..rows]);
            let (own, others) = (&mut self.own[..rows], &mut self.others[..rows]);
            let (shares, labels) =
                (&problem.targets.shares[..rows], &problem.targets.labels[..rows]);
            // With two classes every slope is the wrong class's probability, with a sign.
            let true_class = if has_two_classes { u32::MAX } else { column as u32 };
            let total = kernel::sum_of(slopes, shares, |slope, share| share * slope.abs());
            let (rate, least) =
                (size(column) / total, NEGLIGIBLE * total / max(size(column), rows as f64));
            let (offset, mut kept) = ((column as u32).wrapping_mul(COLUMN_STEP), 0);
            let (highest, least_chance) = (1.0 / HIGHEST, LEAST_CHANCE);
            for i in 0..rows {
                let (p, mass) = (slopes[i].abs(), shares[i] * slopes[i].abs());
                let chance = min(1.0, max(max(rate * mass, p * highest), least_chance));
                let draw = f64::from(
                    ((i as u32).wrapping_mul(GOLDEN_STEP).wrapping_add(offset) >> 1) as i32,
                );
                let keep = (draw < chance * DRAWS) & (mass >= least);
                out[i] = if keep { slopes[i] / chance } else { 0.0 };
                kept += usize::from(keep);
            }
            self.is_thinned[column] = (kept as f64) < MOST_KEPT * rows as f64;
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
        // Labels share no probability, and a small one's curvature is in proportion to it.
        if problem.targets.sets.is_some() {
            self.weights.copy_from_slice(&problem.targets.shares);
            return Ok(());
        }
        vectorized!({
            let (own, others) = (&mut self.own[..rows], &self.others[..rows]);
            let (shares, weights) = (&problem.targets.shares[..rows], &mut self.weights[..rows]);
            for i in 0..rows {
                let total = max(f64::MIN_POSITIVE, max(0.0, own[i]) + others[i]);
                (weights[i], own[i]) = (shares[i] * total, 1.0 / total);
            }
            for (column, out) in sampled.chunks_exact_mut(rows).enumerate() {
                let true_class = if has_two_classes { u32::MAX } else { column as u32 };
                let terms = problem.targets.labels.iter().zip(own.iter().zip(others));
                for (out, (&label, (own, &others))) in out.iter_mut().zip(terms) {
                    *out = own * if label == true_class { -others } else { *out };
                }
            }
        });
        Ok(())
    }
}
