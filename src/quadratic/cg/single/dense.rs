//! The whole Hessian on dense data, by matrix products.

use super::{PartialSums, narrow, narrow_all, relative_shares, widen};
use crate::design::{Panels, TALLEST_PANEL, View};
use crate::kernel::{self, Aligned, fused, vectorized};
use crate::loss::log::probability;
use crate::problem::Problem;
use crate::{Result, memory};
use alloc::vec::Vec;

/// The columns that are squared at a time.
const SQUARED_COLUMNS: usize = 8;

#[derive(Default)]
pub(in crate::quadratic::cg) struct DenseHessian {
    panels: Panels,
    /// In the panels' layout: `p` for a coupled loss, and otherwise the diagonal over `scale`.
    entries: Aligned<f32>,
    /// For each example of a coupled loss: its relative share, and its likeliest class.
    weights: Vec<f32>,
    likeliest: Vec<u32>,
    scale: f64,
    vector: Vec<f32>,
    sums: PartialSums,
}

impl DenseHessian {
    pub fn on(mut self, view: &View<'_>, features: &[u32]) -> Result<Self> {
        self.panels.copy(view, features).map(|()| self)
    }

    pub fn build(
        &mut self,
        problem: Problem<'_>,
        slopes: &[f64],
        curvatures: &[f64],
        diagonal: &mut [f64],
    ) -> Result<()> {
        let (height, count, columns) = (self.panels.height, self.panels.count(), problem.columns);
        self.sums.resize(count, diagonal.len(), height * columns.max(SQUARED_COLUMNS))?;
        memory::resize(&mut self.vector, diagonal.len(), 0.0)?;
        self.scale = vectorized!(kernel::largest(curvatures)).max(f64::MIN_POSITIVE);
        let inverse = 1.0 / self.scale;
        self.set_entries(problem, curvatures, |h, _| h * inverse)?;
        let total = self.sums.add_up(problem, count, |at, sum, squares| {
            let curvatures = &self.entries[at * height * columns..][..height * columns];
            let outs = sum.chunks_mut(SQUARED_COLUMNS * columns);
            for (x, out) in self.panels.get(at).chunks(SQUARED_COLUMNS * height).zip(outs) {
                vectorized!(squares.iter_mut().zip(x).for_each(|(square, x)| *square = x * x));
                self.panels.correlate(&squares[..x.len()], curvatures, out);
            }
        });
        widen(diagonal, total, self.scale);
        if problem.is_coupled() { self.set_probabilities(problem, slopes) } else { Ok(()) }
    }

    /// Takes `entry(value, whether it is the true class's)` for an array over examples.
    fn set_entries(
        &mut self,
        problem: Problem<'_>,
        values: &[f64],
        entry: impl Fn(f64, bool) -> f64 + Sync,
    ) -> Result<()> {
        let height = self.panels.height;
        self.entries.resize(self.panels.count() * height * problem.columns)?;
        let (panels, labels) =
            (self.entries.chunks_mut(height * problem.columns), &problem.targets.labels);
        problem.view.threads.for_each(
            4 * values.len(),
            panels.zip(labels.chunks(height)).enumerate(),
            |(at, (entries, labels))| {
                vectorized!(for (column, out) in entries.chunks_mut(height).enumerate() {
                    let terms = problem.part(values, column)[at * height..].iter().zip(labels);
                    for (out, (&value, &label)) in out.iter_mut().zip(terms) {
                        *out = narrow(entry(value, label == column as u32));
                    }
                });
            },
        );
        Ok(())
    }

    fn set_probabilities(&mut self, problem: Problem<'_>, slopes: &[f64]) -> Result<()> {
        self.set_entries(problem, slopes, probability)?;
        let height = self.panels.height;
        memory::resize(&mut self.weights, self.panels.count() * height, 0.0)?;
        self.scale = relative_shares(problem, &mut self.weights);
        memory::refill(&mut self.likeliest, self.weights.len(), 0)?;
        let panels = self.entries.chunks(height * problem.columns);
        vectorized!(for (likeliest, p) in self.likeliest.chunks_mut(height).zip(panels) {
            for (column, p) in p.chunks(height).enumerate() {
                for (likeliest, &p) in likeliest.iter_mut().zip(p) {
                    *likeliest = if p > 0.5 { column as u32 } else { *likeliest };
                }
            }
        });
        Ok(())
    }

    pub fn multiply(
        &mut self,
        problem: Problem<'_>,
        (vector, size): (&[f64], f64),
        product: &mut [f64],
    ) {
        let (panels, height) = (&self.panels, self.panels.height);
        narrow_all(&mut self.vector, vector, size);
        let total = self.sums.add_up(problem, panels.count(), |at, sum, room| {
            let scores = &mut room[..height * problem.columns];
            panels.multiply(panels.get(at), &self.vector, scores);
            let entries = &self.entries[at * scores.len()..][..scores.len()];
            match problem.is_coupled() {
                true => bend(
                    scores,
                    entries,
                    &self.weights[at * height..][..height],
                    &self.likeliest[at * height..],
                ),
                false => vectorized!(scores.iter_mut().zip(entries).for_each(|(u, h)| *u *= h)),
            }
            panels.correlate(panels.get(at), scores, sum);
        });
        widen(product, total, self.scale * size);
    }
}

/// [`bend_example`](super::bend_example) for a panel, whose scores hold one class after another.
fn bend(scores: &mut [f32], p: &[f32], weights: &[f32], likeliest: &[u32]) {
    fused!(|fma| {
        let (height, [origins, means]) = (weights.len(), &mut [[0.0; TALLEST_PANEL]; 2]);
        let (origins, means) = (&mut origins[..height], &mut means[..height]);
        for (row, (origin, &class)) in origins.iter_mut().zip(likeliest).enumerate() {
            *origin = scores[class as usize * height + row];
        }
        for (scores, p) in scores.chunks_exact(height).zip(p.chunks_exact(height)) {
            for i in 0..height {
                means[i] = fma.of_f32(p[i], scores[i] - origins[i], means[i]);
            }
        }
        for (scores, p) in scores.chunks_exact_mut(height).zip(p.chunks_exact(height)) {
            for i in 0..height {
                scores[i] = weights[i] * p[i] * ((scores[i] - origins[i]) - means[i]);
            }
        }
    });
}
