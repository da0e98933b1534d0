//! The loss's gradient and Hessian on whole rows of weights.

use super::BLOCK;
use super::single::SingleHessian;
use crate::design::{Residuals, Submatrix};
use crate::kernel::{self, vectorized};
use crate::problem::{Curvature, Problem, Slopes};
use crate::{Result, memory};
use alloc::vec::Vec;

/// Centring keeps at least this share of a diagonal entry, which covers its cancellation.
const LEAST_CENTRED: f64 = 1e-6;

/// Vectors hold one row for each of `rows.features()`, then the intercepts.
#[derive(Default)]
pub(super) struct RowHessian {
    pub rows: Submatrix,
    /// After [`Self::load`], the Hessian in the scores times the scores of a vector.
    pub residuals: Residuals,
    curvature: Curvature,
    scratch: Vec<f64>,
    /// Takes the place of the products in double precision, where it is present.
    single: Option<SingleHessian>,
}

/// Whether a product is made one example at a time, while its scores are in registers.
fn is_fused(problem: Problem<'_>) -> bool {
    problem.view.works_by_example() && problem.is_coupled()
}

impl RowHessian {
    /// Chooses the features, and whether products may be in single precision.
    pub fn select(
        &mut self,
        problem: Problem<'_>,
        features: &[u32],
        allows_single: bool,
    ) -> Result<()> {
        let has_changed = self.rows.select(problem.view, features)?;
        if !allows_single {
            self.single = None;
        } else if has_changed || self.single.is_none() {
            self.single = SingleHessian::new(problem, &self.rows, self.single.take())?;
        }
        Ok(())
    }

    /// In single precision, writes the whole product with `vector` and says so.
    pub fn multiply_whole(
        &mut self,
        problem: Problem<'_>,
        vector: &[f64],
        product: &mut [f64],
    ) -> bool {
        let layouts = (&self.rows, &self.residuals);
        self.single
            .as_mut()
            .map(|single| single.multiply(problem, layouts, vector, product))
            .is_some()
    }

    /// `product = Hessian·vector`, in either precision and over all the ranks.
    pub fn multiply(
        &mut self,
        problem: Problem<'_>,
        vector: &[f64],
        product: &mut [f64],
    ) -> Result<()> {
        if !self.multiply_whole(problem, vector, product) {
            let (weights, intercepts) =
                product.split_at_mut(self.rows.features().len() * problem.columns);
            self.load(problem, vector, &mut intercepts[..problem.columns])?;
            self.residuals.correlate_own(problem.view, self.rows.features(), weights);
        }
        problem.targets.reduction.sum(product);
        Ok(())
    }

    /// Moves to the point with these slopes, and writes the gradient and the Hessian's diagonal.
    /// Also gives each column's mean under the curvature, if there is an intercept, and centres the
    /// diagonal by it.
    pub fn build(
        &mut self,
        problem: Problem<'_>,
        slopes: Slopes<'_>,
        gradient: &mut [f64],
        diagonal: &mut [f64],
        means: &mut [f64],
    ) -> Result<()> {
        let (view, features) = (problem.view, self.rows.features());
        let (weights, intercepts) = gradient.split_at_mut(features.len() * problem.columns);
        self.residuals.set_from_slopes(view, slopes.gradient)?;
        self.residuals.correlate(view, features, weights);
        problem.targets.means(slopes.gradient, intercepts);
        self.write_diagonal(problem, slopes.hessian, diagonal, means)?;
        match is_fused(problem) {
            _ if self.single.is_some() => Ok(()),
            true => self.curvature.set_by_example(problem, slopes.hessian),
            false => self.curvature.set(problem, slopes.hessian),
        }
    }

    fn write_diagonal(
        &mut self,
        problem: Problem<'_>,
        slopes: &[f64],
        diagonal: &mut [f64],
        means: &mut [f64],
    ) -> Result<()> {
        let (view, columns, features) = (problem.view, problem.columns, self.rows.features());
        let (split, mut pooled) = (features.len() * columns, memory::zeros(problem.rows)?);
        memory::resize(&mut self.scratch, slopes.len(), 0.0)?;
        Curvature::diagonal(problem, slopes, &mut self.scratch);
        let is_written = match &mut self.single {
            Some(single) => single.build(problem, [slopes, &self.scratch], diagonal)?,
            None => false,
        };
        if !is_written {
            self.residuals.set(view, &self.scratch)?;
        }
        vectorized!(for (total, entries) in
            diagonal[split..].iter_mut().zip(self.scratch.chunks(problem.rows))
        {
            *total = kernel::sum(entries);
            kernel::add_scaled(&mut pooled, 1.0, entries);
        });
        let blocks = features.chunks(BLOCK).zip(diagonal.chunks_mut(BLOCK * columns));
        let blocks = blocks.zip(means.chunks_mut(BLOCK));
        view.threads.for_each(self.rows.work(view), blocks, |((features, diagonal), moments)| {
            if !is_written {
                self.residuals.correlate_squares(view, features, diagonal);
            }
            for (&feature, moment) in features.iter().zip(moments).filter(|_| view.intercept) {
                *moment = view.column(feature as usize).dot(&pooled);
            }
        });
        problem.targets.reduction.sum(diagonal);
        problem.targets.reduction.sum(means);
        let total = kernel::sum(&diagonal[split..][..columns]);
        for (row, mean) in
            diagonal.chunks_mut(columns).zip(means).filter(|_| view.intercept && total > 0.0)
        {
            let moment = core::mem::replace(mean, *mean / total);
            let centred = (1.0 - moment * *mean / row.iter().sum::<f64>()).max(LEAST_CENTRED);
            row.iter_mut().for_each(|entry| *entry *= centred);
        }
        Ok(())
    }

    /// The first half of a product with `vector`, over this rank's examples: fills `residuals`, and
    /// gives the intercepts' part.
    pub fn load(
        &mut self,
        problem: Problem<'_>,
        vector: &[f64],
        intercepts: &mut [f64],
    ) -> Result<()> {
        let (view, columns) = (problem.view, problem.columns);
        if !is_fused(problem) {
            self.rows.multiply(view, vector, &mut self.scratch)?;
            self.curvature.multiply(problem, &mut self.scratch);
            let totals = intercepts.iter_mut().zip(self.scratch.chunks(problem.rows));
            vectorized!(totals.for_each(|(total, products)| *total = kernel::sum(products)));
            return self.residuals.set(view, &self.scratch);
        }
        let (residuals, stride) = self.residuals.examples_mut(view);
        let sums = &mut self.scratch[..problem.rows.div_ceil(Submatrix::BLOCK) * columns];
        let blocks = residuals.chunks_mut(Submatrix::BLOCK * stride).zip(sums.chunks_mut(columns));
        view.threads.for_each(
            self.rows.work(view),
            blocks.enumerate(),
            |(block, (residuals, sum))| {
                sum.fill(0.0);
                let examples = (Submatrix::BLOCK * block..).zip(residuals.chunks_mut(stride));
                vectorized!(for (row, out) in examples {
                    let (out, label) = (&mut out[..columns], problem.targets.labels[row]);
                    self.rows.example_scores(row, vector, out);
                    self.curvature.multiply_example(row, label, out, sum);
                });
            },
        );
        intercepts.fill(0.0);
        sums.chunks(columns).for_each(|sum| kernel::add_scaled(intercepts, 1.0, sum));
        Ok(())
    }
}
