//! The log loss's gradient and Hessian on whole rows of weights.

use crate::kernel::{self, vectorized};
use crate::problem::Problem;
use crate::problem::products::Residuals;
use crate::problem::rows::{self, Rows};
use crate::problem::softmax::{Slopes, probability, variance};
use crate::{Result, memory};
use alloc::vec::Vec;

/// Vectors hold one row for each of `rows.features()`, then the intercepts.
#[derive(Default)]
pub(super) struct Hessian {
    pub rows: Rows,
    /// After [`Self::load`], the Hessian in the scores times the scores of a vector.
    pub residuals: Residuals,
    /// In the layout of the products. For two classes, the curvature `νs·p(1 − p)`.
    probabilities: Vec<f64>,
    /// `ν·sᵢ`.
    weights: Vec<f64>,
    scratch: Vec<f64>,
}

impl Hessian {
    /// Moves to the point with these slopes, and writes the gradient and the Hessian's diagonal.
    /// Also gives each column's mean under the curvature, if there is an intercept, and centres the
    /// diagonal by it.
    pub fn build(
        &mut self,
        problem: &Problem,
        slopes: Slopes<'_>,
        gradient: &mut [f64],
        diagonal: &mut [f64],
        means: &mut [f64],
    ) -> Result<()> {
        let (columns, features) = (problem.columns, self.rows.features());
        let split = features.len() * columns;
        self.weights = memory::collect(problem.shares.iter().map(|share| problem.nu() * share))?;
        self.residuals.set(problem, &problem.shares, slopes.gradient)?;
        self.residuals.correlate(problem, features, &mut gradient[..split]);

        let totals = gradient[split..].iter_mut().zip(slopes.gradient.chunks(problem.rows));
        vectorized!(
            totals.for_each(|(total, slopes)| *total = kernel::dot(slopes, &problem.shares))
        );

        let slopes = slopes.hessian;
        memory::resize(&mut self.scratch, slopes.len(), 0.0)?;
        vectorized!(
            self.scratch.iter_mut().zip(slopes).for_each(|(v, &slope)| *v = variance(slope))
        );
        let mut pooled = memory::zeros(problem.rows)?;
        vectorized!(for column in 0..columns {
            let variances = problem.part(&self.scratch, column);
            diagonal[split + column] = kernel::dot(variances, &self.weights);
            pooled
                .iter_mut()
                .zip(variances.iter().zip(&self.weights))
                .for_each(|(h, (v, w))| *h += v * w);
        });
        let total = kernel::sum(&pooled);
        self.residuals.set(problem, &self.weights, &self.scratch)?;
        let blocks = features.chunks(super::BLOCK).zip(diagonal.chunks_mut(super::BLOCK * columns));
        problem.threads.for_each(
            self.rows.work(problem),
            blocks.zip(means.chunks_mut(super::BLOCK)),
            |((features, diagonal), means)| {
                self.residuals.correlate_squares(problem, features, diagonal);
                let rows = features.iter().zip(diagonal.chunks_mut(columns)).zip(means);
                for ((&feature, diagonal), mean) in
                    rows.filter(|_| problem.intercept && total > 0.0)
                {
                    let moment = problem.dot_column(feature as usize, &pooled);
                    *mean = moment / total;
                    let centred = (1.0 - moment * *mean / diagonal.iter().sum::<f64>()).max(1e-6);
                    diagonal.iter_mut().for_each(|entry| *entry *= centred);
                }
            },
        );

        if columns == 1 {
            self.probabilities = pooled;
            return Ok(());
        }
        memory::resize(&mut self.probabilities, slopes.len(), 0.0)?;
        let (across, down) =
            if problem.works_by_example() { (1, columns) } else { (problem.rows, 1) };
        for (row, &label) in problem.labels.iter().enumerate() {
            for class in 0..columns {
                let p = probability(slopes[class * problem.rows + row], label as usize == class);
                self.probabilities[class * across + row * down] = p;
            }
        }
        Ok(())
    }

    /// The first half of a product with `vector`: fills `residuals`, and gives the intercepts' part.
    pub fn load(
        &mut self,
        problem: &Problem,
        vector: &[f64],
        intercepts: &mut [f64],
    ) -> Result<()> {
        let columns = problem.columns;
        if columns == 1 {
            self.rows.multiply(problem, vector, &mut self.scratch)?;
            intercepts[0] = vectorized!(kernel::dot(&self.probabilities, &self.scratch));
            return self.residuals.set(problem, &self.probabilities, &self.scratch);
        }
        if !problem.works_by_example() {
            self.rows.multiply(problem, vector, &mut self.scratch)?;
            vectorized!(self.curve_by_class(problem, intercepts))?;
            return self.residuals.set(problem, &self.weights, &self.scratch);
        }
        let (residuals, stride) = self.residuals.examples_mut(problem);
        let sums = &mut self.scratch[..problem.rows.div_ceil(rows::BLOCK) * columns];
        let blocks =
            residuals.chunks_mut(rows::BLOCK * stride).zip(sums.chunks_mut(columns)).enumerate();
        problem.threads.for_each(self.rows.work(problem), blocks, |(block, (residuals, sum))| {
            sum.fill(0.0);
            vectorized!(
                for (row, out) in (rows::BLOCK * block..).zip(residuals.chunks_mut(stride)) {
                    let (out, p) =
                        (&mut out[..columns], &self.probabilities[row * columns..][..columns]);
                    self.rows.example_scores(row, vector, out);
                    // Measuring from the true class's score avoids cancellation where its p is near 1.
                    let (own, weight) = (out[problem.labels[row] as usize], self.weights[row]);
                    let mean = kernel::short_sum_of(out, p, |u, p| p * (u - own));
                    for ((u, p), sum) in out.iter_mut().zip(p).zip(&mut *sum) {
                        *u = weight * p * ((*u - own) - mean);
                        *sum += *u;
                    }
                }
            );
        });
        intercepts.fill(0.0);
        sums.chunks(columns).for_each(|sum| kernel::add_scaled(intercepts, 1.0, sum));
        Ok(())
    }

    /// Multiplies the scores in `scratch`, held class by class, by `diag p − pp'`.
    #[inline(always)]
    fn curve_by_class(&mut self, problem: &Problem, intercepts: &mut [f64]) -> Result<()> {
        let (rows, scores) = (problem.rows, &mut self.scratch);
        let own = memory::collect(
            problem
                .labels
                .iter()
                .enumerate()
                .map(|(row, &label)| scores[label as usize * rows + row]),
        )?;
        let mut means = memory::zeros(rows)?;
        for (scores, p) in scores.chunks_mut(rows).zip(self.probabilities.chunks(rows)) {
            for ((u, mean), (p, own)) in scores.iter_mut().zip(&mut means).zip(p.iter().zip(&own)) {
                *u -= own;
                *mean += p * *u;
            }
        }
        for ((scores, p), intercept) in
            scores.chunks_mut(rows).zip(self.probabilities.chunks(rows)).zip(intercepts)
        {
            scores
                .iter_mut()
                .zip(p.iter().zip(&means))
                .for_each(|(u, (p, mean))| *u = p * (*u - mean));
            *intercept = kernel::dot(scores, &self.weights);
        }
        Ok(())
    }
}
