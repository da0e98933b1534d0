//! The whole Hessian of several columns on sparse data. A stored value meets all classes at once.

use super::{bend_example, narrow, narrow_all, relative_shares, widen};
use crate::design::{Residuals, Submatrix};
use crate::kernel::{self, Aligned, SINGLE_LANES, vectorized};
use crate::loss::log::probability;
use crate::problem::Problem;
use crate::{Result, memory};
use alloc::vec::Vec;

/// Examples, or features, in one block of parallel work.
const BLOCK: usize = 128;

/// Each table has a row of classes, filled up to whole vectors, for each example or each feature.
#[derive(Default)]
pub(in crate::quadratic::cg) struct SparseHessian {
    /// A coupled loss's probabilities, or else the curvatures over the largest.
    entries: Aligned<f32>,
    residuals: Aligned<f32>,
    vector: Aligned<f32>,
    weights: Vec<f32>,
    likeliest: Vec<u32>,
    scale: f64,
}

impl SparseHessian {
    /// `length` is that of a vector of weights.
    pub fn build(
        &mut self,
        problem: Problem<'_>,
        [slopes, curvatures]: [&[f64]; 2],
        length: usize,
    ) -> Result<()> {
        let stride = problem.columns.next_multiple_of(SINGLE_LANES);
        self.entries.resize(problem.rows * stride)?;
        self.residuals.resize(problem.rows * stride)?;
        self.vector.resize(length / problem.columns * stride)?;
        memory::resize(&mut self.weights, problem.rows, 0.0)?;
        memory::refill(&mut self.likeliest, problem.rows, 0)?;
        let (is_coupled, values) =
            (problem.is_coupled(), if problem.is_coupled() { slopes } else { curvatures });
        self.scale = match is_coupled {
            true => relative_shares(problem, &mut self.weights),
            false => vectorized!(kernel::largest(curvatures)).max(f64::MIN_POSITIVE),
        };
        let inverse = 1.0 / self.scale;
        let blocks = self.entries.chunks_mut(BLOCK * stride).zip(self.likeliest.chunks_mut(BLOCK));
        problem.view.threads.for_each(
            4 * slopes.len(),
            blocks.enumerate(),
            |(block, (table, likeliest))| {
                for class in 0..problem.columns {
                    let terms = problem.part(values, class)[block * BLOCK..]
                        .iter()
                        .zip(&problem.targets.labels[block * BLOCK..]);
                    for ((p, likeliest), (&value, &label)) in
                        table.chunks_exact_mut(stride).zip(&mut *likeliest).zip(terms)
                    {
                        p[class] = narrow(if is_coupled {
                            probability(value, label == class as u32)
                        } else {
                            value * inverse
                        });
                        *likeliest = if p[class] > 0.5 { class as u32 } else { *likeliest };
                    }
                }
            },
        );
        Ok(())
    }

    pub fn multiply(
        &mut self,
        problem: Problem<'_>,
        (rows, layout): (&Submatrix, &Residuals),
        (vector, size): (&[f64], f64),
        product: &mut [f64],
    ) {
        let (view, columns, features) = (problem.view, problem.columns, rows.features());
        let (stride, is_coupled) = (columns.next_multiple_of(SINGLE_LANES), problem.is_coupled());
        for (out, row) in self.vector.chunks_mut(stride).zip(vector.chunks(columns)) {
            narrow_all(out, row, size);
        }
        view.threads.for_each(
            rows.work(view),
            self.residuals.chunks_mut(BLOCK * stride).enumerate(),
            |(block, table)| {
                vectorized!(for (row, scores) in (block * BLOCK..).zip(table.chunks_mut(stride)) {
                    rows.example_scores(row, &self.vector, scores);
                    let entries = &self.entries[row * stride..][..stride];
                    match is_coupled {
                        true => bend_example(
                            scores,
                            entries,
                            self.weights[row],
                            self.likeliest[row] as usize,
                        ),
                        false => scores.iter_mut().zip(entries).for_each(|(u, h)| *u *= h),
                    }
                });
            },
        );
        // The vector's table now takes the product. The intercepts' column follows the features'.
        let blocks =
            self.vector.chunks_mut(BLOCK * stride).zip(product.chunks_mut(BLOCK * columns));
        view.threads.for_each(rows.work(view), blocks.enumerate(), |(block, (table, product))| {
            let outs = table.chunks_mut(stride).zip(product.chunks_exact_mut(columns));
            for (slot, (sums, out)) in (block * BLOCK..=features.len()).zip(outs) {
                let feature =
                    features.get(slot).map_or(view.features(), |&feature| feature as usize);
                let (examples, x) = layout.indexed(view.column(feature));
                kernel::combine_rows::<false, _>(examples, x, &self.residuals, stride, sums);
                widen(out, sums, self.scale * size);
            }
        });
    }
}
