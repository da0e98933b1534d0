//! Building a class's model: its examples, then a line for each coordinate.

use super::{ClassModel, Line};
use crate::data::Column;
use crate::kernel::{self, vectorized};
use crate::problem::Problem;
use crate::problem::softmax::{Slopes, variance};
use crate::quadratic::coordinate::Coordinate;
use crate::quadratic::coordinate::sample::Sample;
use crate::{Result, memory};
use alloc::vec::Vec;

/// Keeps `p` off 1, and the roots of curvature off 0.
const FLOOR: f64 = 1e-12;

/// What a pass over a column needs of one example.
#[derive(Clone, Copy, Default)]
struct Example {
    residual: f64,
    /// The root of its relative curvature.
    root: f32,
    /// Its number among the kept examples, or `LEFT_OUT`.
    place: u32,
}

const LEFT_OUT: u32 = u32::MAX;

#[derive(Default)]
pub(in crate::quadratic::coordinate) struct Scratch {
    residuals: Vec<f64>,
    curvatures: Vec<f64>,
    roots: Vec<f32>,
    examples: Vec<Example>,
    /// One column on its way into the store.
    values: Vec<f32>,
    indices: Vec<u32>,
}

impl ClassModel {
    pub fn build(
        &mut self,
        problem: &Problem,
        coordinates: &[Coordinate],
        slopes: Slopes<'_>,
        sample: &Sample,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let (part, nu) = (|array| problem.part(array, self.column), problem.nu());
        let Scratch { residuals, curvatures, .. } = scratch;
        memory::resize(residuals, problem.rows, 0.0)?;
        memory::resize(curvatures, problem.rows, 0.0)?;
        let (gradient, total) = vectorized!({
            let terms = part(slopes.gradient).iter().zip(part(slopes.hessian)).zip(&problem.shares);
            for ((r, h), ((slope, &bend), share)) in
                residuals.iter_mut().zip(&mut *curvatures).zip(terms)
            {
                (*r, *h) = (share * slope, nu * share * variance(bend));
            }
            // The floor keeps steps finite where a gradient meets no curvature.
            self.scale =
                kernel::largest(curvatures).max(1e-9 * kernel::largest(residuals)).max(1e-290);
            (kernel::sum(residuals), kernel::sum(curvatures))
        });
        self.keep_examples(problem, sample, part(sample.slopes(slopes.hessian)))?;
        let kept = self.scale
            * vectorized!(
                kernel::sum_of(&self.roots, &self.roots, |a, b| f64::from(a) * f64::from(b))
            );
        let damping = (total - 4.0 * kept).max(0.0) + FLOOR * self.scale;
        let line = Line { gradient, curvature: kept + damping, damping, ..Line::default() };
        self.intercept = problem.intercept.then_some(line);

        if !problem.x.is_dense() && !self.coordinates.is_empty() {
            self.index_examples(scratch)?;
        }
        memory::resize(&mut scratch.values, self.roots.len() + 16, 0.0)?;
        memory::resize(&mut scratch.indices, self.roots.len() + 16, 0)?;
        self.store.clear();
        self.leverage = 0.0;
        self.lines.clear();
        memory::reserve(&mut self.lines, self.coordinates.len())?;
        for coordinate in &coordinates[self.coordinates.clone()] {
            self.add_line(problem.x.get(coordinate.feature as usize), coordinate.factor, scratch)?;
        }
        Ok(())
    }

    fn keep_examples(&mut self, problem: &Problem, sample: &Sample, slopes: &[f64]) -> Result<()> {
        let mut count = problem.rows;
        if sample.is_thinned[self.column] {
            let rows = self.rows.get_or_insert_default();
            memory::resize(rows, count, 0)?;
            count = 0;
            for (row, &slope) in slopes.iter().enumerate() {
                rows[count] = row as u32;
                count += usize::from(slope != 0.0);
            }
            rows.truncate(count);
        } else {
            self.rows = None;
        }
        let padded = count.next_multiple_of(16);
        memory::resize(&mut self.probabilities, count, 0.0)?;
        memory::resize(&mut self.gains, count, 0.0)?;
        memory::resize(&mut self.start, count, 0.0)?;
        memory::refill(&mut self.roots, padded, 0.0)?;
        self.residuals.clear();
        self.residuals.resize(padded)?;
        let (class, inverse, alone) =
            (problem.class_of(self.column), 1.0 / self.scale, problem.columns == 1);
        let outputs = self.probabilities.iter_mut().zip(self.roots.iter_mut().zip(&mut self.gains));
        let describe = |(p, (root, gain)): (&mut f64, (&mut f32, &mut f32)),
                        slope: f64,
                        weight: f64,
                        label: u32| {
            let rest = kernel::max(FLOOR, if label == class { -slope } else { 1.0 - slope });
            *p = if label == class { 1.0 - rest } else { kernel::min(slope, 1.0 - FLOOR) };
            *root = kernel::max(FLOOR, weight * variance(slope) * inverse) as f32;
            *gain = if alone { 1.0 } else { rest as f32 };
        };
        match &self.rows {
            Some(rows) => outputs.zip(rows).for_each(|(out, &row)| {
                let row = row as usize;
                describe(out, slopes[row], sample.weights[row], problem.labels[row]);
            }),
            None => vectorized!(for (out, ((&slope, &weight), &label)) in
                outputs.zip(slopes.iter().zip(&sample.weights).zip(&problem.labels))
            {
                describe(out, slope, weight, label);
            }),
        }
        kernel::square_roots(&mut self.roots);
        vectorized!(
            self.gains.iter_mut().zip(&self.roots).for_each(|(gain, root)| *gain = root / *gain)
        );
        Ok(())
    }

    /// Puts what a sparse column needs of each example into one cache line.
    fn index_examples(&self, scratch: &mut Scratch) -> Result<()> {
        let Scratch { residuals, curvatures, roots, examples, .. } = scratch;
        memory::resize(examples, residuals.len(), Example::default())?;
        let Some(rows) = &self.rows else {
            for (place, (example, (&residual, &root))) in
                examples.iter_mut().zip(residuals.iter().zip(&self.roots)).enumerate()
            {
                *example = Example { residual, root, place: place as u32 };
            }
            return Ok(());
        };
        let inverse = 1.0 / self.scale;
        memory::resize(roots, residuals.len(), 0.0)?;
        vectorized!(
            roots.iter_mut().zip(&*curvatures).for_each(|(root, h)| *root = (h * inverse) as f32)
        );
        kernel::square_roots(roots);
        for (example, (&residual, &root)) in examples.iter_mut().zip(residuals.iter().zip(&*roots))
        {
            *example = Example { residual, root, place: LEFT_OUT };
        }
        for (place, (&row, &root)) in rows.iter().zip(&self.roots).enumerate() {
            let example = &mut examples[row as usize];
            (example.root, example.place) = (root, place as u32);
        }
        Ok(())
    }

    fn add_line(&mut self, column: Column<'_>, factor: f64, scratch: &mut Scratch) -> Result<()> {
        let (padded, mut line) = (self.roots.len(), Line::default());
        // The whole curvature, with the examples left out, and its kept part; both over `scale`.
        let (whole, square);
        match column {
            Column::Dense(x) => {
                let values = &mut scratch.values[..padded];
                values[self.examples()..].fill(0.0);
                if let Some(rows) = &self.rows {
                    let terms = rows.iter().zip(&self.roots);
                    values
                        .iter_mut()
                        .zip(terms)
                        .for_each(|(value, (&row, root))| *value = x[row as usize] as f32 * root);
                }
                (line.gradient, whole, square) = vectorized!({
                    let whole = match self.rows {
                        Some(_) => {
                            kernel::sum_of(x, &scratch.curvatures, |x, h| x * x * h) / self.scale
                        }
                        None => {
                            let terms = x.iter().zip(&self.roots);
                            values
                                .iter_mut()
                                .zip(terms)
                                .for_each(|(value, (&x, root))| *value = x as f32 * root);
                            0.0
                        }
                    };
                    (kernel::dot(x, &scratch.residuals), whole, kernel::dot_f32(values, values))
                });
                line.stored = self.store.push_full(values)?;
            }
            Column::Sparse(rows, x) => {
                let Scratch { examples, indices, values, .. } = scratch;
                let (count, gradient, squares) = thin(rows, x, examples, indices, values);
                (line.gradient, whole) = (gradient, f64::from(squares));
                let values = &mut values[..count.next_multiple_of(16)];
                values[count..].fill(0.0);
                square = vectorized!(kernel::dot_f32(values, values));
                line.stored =
                    self.store.push_sparse(&indices[..count], &values[..count], padded)?;
            }
        }
        let square = f64::from(square);
        line.damping = self.scale * ((whole - 4.0 * square).max(0.0) + FLOOR * FLOOR);
        if let Some(intercept) = self.intercept {
            line.moment = self.scale * vectorized!(self.store.dot(line.stored, &self.roots));
            line.mean = line.moment / intercept.curvature;
        }
        // The floor covers the store's rounding in a nearly constant column.
        let centred =
            (self.scale * square - line.moment * line.mean).max(1e-4 * self.scale * square);
        line.curvature = centred + line.damping;
        if factor > 0.0 {
            self.leverage = self.leverage.max(line.mean.abs() / factor);
        }
        self.lines.push(line);
        Ok(())
    }
}

/// One pass over a sparse column: packs its kept entries, and returns their count, the gradient,
/// and the curvature of all its entries.
#[inline(never)]
fn thin(
    rows: &[u32],
    x: &[f64],
    examples: &[Example],
    indices: &mut [u32],
    values: &mut [f32],
) -> (usize, f64, f32) {
    let (mut count, mut gradient, mut squares) = (0, 0.0, 0.0);
    let room = indices.len().min(values.len());
    let (indices, values) = (&mut indices[..room], &mut values[..room]);
    for (&row, &x) in rows.iter().zip(x) {
        let example = examples[row as usize];
        let value = x as f32 * example.root;
        gradient += x * example.residual;
        squares += value * value;
        (indices[count], values[count]) = (example.place, value);
        count += usize::from(example.place != LEFT_OUT);
    }
    (count, gradient, squares)
}
