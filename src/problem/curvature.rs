//! The loss's Hessian in the scores, with the examples' shares in it.

use super::Problem;
use crate::kernel::{self, TRANSPOSED, vectorized};
use crate::loss::log::probability;
use crate::{Result, memory};
use alloc::vec::Vec;

/// Where a Newton model takes its gradient, and where its Hessian.
#[derive(Clone, Copy)]
pub(crate) struct Slopes<'a> {
    pub gradient: &'a [f64],
    pub hessian: &'a [f64],
}

impl<'a> Slopes<'a> {
    pub fn exact(slopes: &'a [f64]) -> Self {
        Self { gradient: slopes, hessian: slopes }
    }
}

/// A diagonal, or for a coupled loss `ν·share·(diag p − pp')` for each example.
///
/// Products measure scores from the true class's, which avoids cancellation where its `p` is near 1.
#[derive(Default)]
pub(crate) struct Curvature {
    /// The diagonal, or `p`.
    entries: Vec<f64>,
    /// `ν·share`.
    weights: Vec<f64>,
    /// Room for each example's true class's score, and its mean score under `p`.
    own: Vec<f64>,
    means: Vec<f64>,
}

impl Curvature {
    /// Writes the Hessian's diagonal, for one or more whole columns of slopes.
    pub fn diagonal(problem: Problem<'_>, slopes: &[f64], diagonal: &mut [f64]) {
        let columns = slopes.chunks(problem.rows).zip(diagonal.chunks_mut(problem.rows));
        problem.view.threads.for_each(4 * slopes.len(), columns, |(slopes, diagonal)| {
            problem.loss.curvatures(slopes, diagonal);
            let terms = diagonal.iter_mut().zip(&problem.targets.shares);
            vectorized!(terms.for_each(|(entry, share)| *entry *= share));
        });
    }

    /// Moves to the point with these slopes, for [`Self::multiply`].
    pub fn set(&mut self, problem: Problem<'_>, slopes: &[f64]) -> Result<()> {
        if problem.is_coupled() {
            memory::resize(&mut self.own, problem.rows, 0.0)?;
            memory::resize(&mut self.means, problem.rows, 0.0)?;
            return self.set_probabilities(problem, slopes, [problem.rows, 1]);
        }
        memory::resize(&mut self.entries, slopes.len(), 0.0)?;
        Self::diagonal(problem, slopes, &mut self.entries);
        Ok(())
    }

    /// The same for [`Self::multiply_example`]. The loss must be coupled.
    pub fn set_by_example(&mut self, problem: Problem<'_>, slopes: &[f64]) -> Result<()> {
        self.set_probabilities(problem, slopes, [1, problem.columns])
    }

    fn set_probabilities(
        &mut self,
        problem: Problem<'_>,
        slopes: &[f64],
        [across, down]: [usize; 2],
    ) -> Result<()> {
        let (nu, targets) = (problem.nu(), problem.targets);
        self.weights = memory::collect(targets.shares.iter().map(|share| nu * share))?;
        memory::resize(&mut self.entries, slopes.len(), 0.0)?;
        for (block, labels) in targets.labels.chunks(TRANSPOSED).enumerate() {
            for class in 0..problem.columns {
                let slopes = &problem.part(slopes, class)[block * TRANSPOSED..];
                let entries = self.entries[class * across + block * TRANSPOSED * down..]
                    .iter_mut()
                    .step_by(down);
                for (entry, (&slope, &label)) in entries.zip(slopes.iter().zip(labels)) {
                    *entry = probability(slope, label as usize == class);
                }
            }
        }
        Ok(())
    }

    /// Multiplies an array over examples by the Hessian, in place.
    pub fn multiply(&mut self, problem: Problem<'_>, scores: &mut [f64]) {
        if !problem.is_coupled() {
            return vectorized!(scores.iter_mut().zip(&self.entries).for_each(|(u, h)| *u *= h));
        }
        let (rows, own, means) = (problem.rows, &mut self.own, &mut self.means);
        for (row, (own, &label)) in own.iter_mut().zip(&problem.targets.labels).enumerate() {
            *own = scores[label as usize * rows + row];
        }
        means.fill(0.0);
        vectorized!({
            for (scores, p) in scores.chunks_mut(rows).zip(self.entries.chunks(rows)) {
                for ((u, mean), (p, own)) in
                    scores.iter_mut().zip(&mut *means).zip(p.iter().zip(&*own))
                {
                    *u -= own;
                    *mean += p * *u;
                }
            }
            for (scores, p) in scores.chunks_mut(rows).zip(self.entries.chunks(rows)) {
                for (u, ((p, mean), weight)) in
                    scores.iter_mut().zip(p.iter().zip(&*means).zip(&self.weights))
                {
                    *u = weight * (p * (*u - mean));
                }
            }
        });
    }

    /// Multiplies one example's scores by its Hessian, in place, and adds the result to `totals`.
    #[inline(always)]
    pub fn multiply_example(&self, row: usize, label: u32, scores: &mut [f64], totals: &mut [f64]) {
        let p = &self.entries[row * scores.len()..][..scores.len()];
        let (own, weight) = (scores[label as usize], self.weights[row]);
        let mean = kernel::short_sum_of(scores, p, |u, p| p * (u - own));
        for ((u, p), total) in scores.iter_mut().zip(p).zip(totals) {
            *u = weight * p * ((*u - own) - mean);
            *total += *u;
        }
    }

    /// Replaces changes of the scores by the valid slopes that they lead to, to first order.
    pub fn predict_slopes(
        problem: Problem<'_>,
        slopes: Slopes<'_>,
        changes: &mut [f64],
    ) -> Result<()> {
        let mut curvature = Self::default();
        curvature.set(problem, slopes.hessian)?;
        curvature.multiply(problem, changes);
        for (changes, slopes) in
            changes.chunks_mut(problem.rows).zip(slopes.gradient.chunks(problem.rows))
        {
            let terms = changes.iter_mut().zip(slopes.iter().zip(&problem.targets.shares));
            terms.for_each(|(change, (slope, share))| *change = slope + *change / share);
        }
        problem.loss.clamp(problem.targets, changes);
        Ok(())
    }
}
