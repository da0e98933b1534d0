//! Building a class's model: its examples, then a parabola for each coordinate.

use super::store::PADDING;
use super::{ClassModel, Parabola};
use crate::design::Column;
use crate::kernel::{self, fused, vectorized};
use crate::problem::{Problem, Slopes};
use crate::quadratic::coordinate::Coordinate;
use crate::quadratic::coordinate::sample::HessianSample;
use crate::{Result, memory};
use alloc::vec::Vec;

/// Keeps `p` off 1, and the roots of curvature off 0.
const FLOOR: f64 = 1e-12;
/// The least scale of curvature, over the largest residual and outright. It keeps steps finite
/// where a gradient meets no curvature.
const LEAST_RELATIVE_SCALE: f64 = 1e-9;
const LEAST_SCALE: f64 = 1e-290;
/// Sampling may understate a curvature by this factor. Damping makes up anything beyond it.
const SAMPLING_ERROR: f64 = 4.0;
/// Centring keeps this share of a curvature, which covers the store's rounding in a nearly constant
/// column.
const LEAST_CENTRED: f64 = 1e-4;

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
    /// The loss's second derivatives, without the shares and with them.
    second_derivatives: Vec<f64>,
    curvatures: Vec<f64>,
    roots: Vec<f32>,
    examples: Vec<Example>,
    /// One column on its way into the store.
    values: Vec<f32>,
    indices: Vec<u32>,
}

impl ClassModel {
    /// Of this rank's examples. [`Self::centre`] must follow.
    pub fn build(
        &mut self,
        problem: Problem<'_>,
        coordinates: &[Coordinate],
        slopes: Slopes<'_>,
        (sample, sampled): (&HessianSample, Option<&[f64]>),
        scratch: &mut Scratch,
    ) -> Result<()> {
        let part = |array| problem.part(array, self.column);
        let Scratch { residuals, second_derivatives, curvatures, .. } = scratch;
        for array in [&mut *residuals, second_derivatives, curvatures] {
            memory::resize(array, problem.rows, 0.0)?;
        }
        problem.loss.curvatures(part(slopes.hessian), second_derivatives);
        let (gradient, total) = vectorized!({
            let terms =
                part(slopes.gradient).iter().zip(&*second_derivatives).zip(&problem.targets.shares);
            for ((r, h), ((slope, second), share)) in
                residuals.iter_mut().zip(&mut *curvatures).zip(terms)
            {
                (*r, *h) = (share * slope, share * second);
            }
            let floor = (LEAST_RELATIVE_SCALE * kernel::largest(residuals)).max(LEAST_SCALE);
            self.scale = kernel::largest(curvatures).max(floor);
            (kernel::sum(residuals), kernel::sum(curvatures))
        });
        let sampled = sampled.map(part);
        sampled.inspect(|sampled| problem.loss.curvatures(sampled, second_derivatives));
        self.keep_examples(
            problem,
            sample,
            sampled.unwrap_or(part(slopes.hessian)),
            second_derivatives,
        )?;
        let kept = self.scale
            * vectorized!(
                kernel::sum_of(&self.roots, &self.roots, |a, b| f64::from(a) * f64::from(b))
            );
        let damping = (total - SAMPLING_ERROR * kept).max(0.0) + FLOOR * self.scale;
        let parabola =
            Parabola { gradient, curvature: kept + damping, damping, ..Parabola::default() };
        self.intercept = problem.view.intercept.then_some(parabola);

        if !problem.view.is_dense() && !self.coordinates.is_empty() {
            self.index_examples(scratch)?;
        }
        memory::resize(&mut scratch.values, self.roots.len() + PADDING, 0.0)?;
        memory::resize(&mut scratch.indices, self.roots.len() + PADDING, 0)?;
        self.store.clear();
        self.deflation.clear();
        self.parabolas.clear();
        memory::reserve(&mut self.parabolas, self.coordinates.len())?;
        for coordinate in &coordinates[self.coordinates.clone()] {
            self.add_parabola(problem.view.column(coordinate.feature as usize), scratch)?;
        }
        Ok(())
    }

    /// Completes the parabolas, once their sums are those of all the ranks.
    pub fn centre(&mut self, coordinates: &[Coordinate]) {
        self.leverage = 0.0;
        for (parabola, coordinate) in
            self.parabolas.iter_mut().zip(&coordinates[self.coordinates.clone()])
        {
            let Parabola { moment, curvature: square, damping, .. } = *parabola;
            parabola.mean = self.intercept.map_or(0.0, |intercept| moment / intercept.curvature);
            parabola.curvature =
                (square - moment * parabola.mean).max(LEAST_CENTRED * square) + damping;
            if coordinate.factor > 0.0 {
                self.leverage = self.leverage.max(parabola.mean.abs() / coordinate.factor);
            }
        }
    }

    fn keep_examples(
        &mut self,
        problem: Problem<'_>,
        sample: &HessianSample,
        slopes: &[f64],
        second_derivatives: &[f64],
    ) -> Result<()> {
        let mut count = problem.rows;
        if sample.is_thinned[self.column] {
            count = vectorized!(slopes.iter().filter(|&&slope| slope != 0.0).count());
            let (rows, mut end) = (self.rows.get_or_insert_default(), 0);
            memory::resize(rows, count + 1, 0)?;
            for (row, &slope) in slopes.iter().enumerate() {
                rows[end] = row as u32;
                end += usize::from(slope != 0.0);
            }
            rows.truncate(count);
        } else {
            self.rows = None;
        }
        let padded = count.next_multiple_of(PADDING);
        memory::resize(&mut self.probabilities, count, 0.0)?;
        memory::resize(&mut self.gains, count, 0.0)?;

        memory::refill(&mut self.roots, padded, 0.0)?;

        let (class, inverse, is_coupled) =
            (problem.targets.class_of(self.column), 1.0 / self.scale, problem.is_coupled());
        let labels = &problem.targets.labels;
        let outputs = self.probabilities.iter_mut().zip(self.roots.iter_mut().zip(&mut self.gains));
        let describe = |(p, (root, gain)): (&mut f64, (&mut f32, &mut f32)),
                        slope: f64,
                        curvature: f64,
                        label: u32| {
            let rest = kernel::max(FLOOR, if label == class { -slope } else { 1.0 - slope });
            *p = if label == class { 1.0 - rest } else { kernel::min(slope, 1.0 - FLOOR) };
            *root = kernel::max(FLOOR, curvature * inverse) as f32;
            *gain = if is_coupled { rest as f32 } else { 1.0 };
        };
        match &self.rows {
            Some(rows) => outputs.zip(rows).for_each(|(out, &row)| {
                let row = row as usize;
                describe(
                    out,
                    slopes[row],
                    sample.weights[row] * second_derivatives[row],
                    labels[row],
                );
            }),
            None => {
                let curvatures = sample.weights.iter().zip(second_derivatives).map(|(w, h)| w * h);
                let examples = slopes.iter().zip(curvatures).zip(labels);
                vectorized!(for (out, ((&slope, curvature), &label)) in outputs.zip(examples) {
                    describe(out, slope, curvature, label);
                });
            }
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

    fn add_parabola(&mut self, column: Column<'_>, scratch: &mut Scratch) -> Result<()> {
        let (padded, mut parabola) = (self.roots.len(), Parabola::default());
        // The whole curvature, with the examples left out, and its kept part; both over `scale`.
        let (whole, square);
        if column.is_full() {
            let (values, rows) = (&mut scratch.values[..padded], self.rows.as_deref());
            values[self.examples()..].fill(0.0);
            column.read_scaled(rows, &self.roots, values);
            whole = rows.map_or(0.0, |_| column.weighted_squares(&scratch.curvatures) / self.scale);
            square = fused!(|fma| kernel::dot_f32(fma, values, values));
            parabola.gradient = column.dot(&scratch.residuals);
            parabola.stored = self.store.push_full(values)?;
        } else {
            let Scratch { examples, indices, values, .. } = scratch;
            let (count, gradient, squares) = thin(column, examples, indices, values);
            (parabola.gradient, whole) = (gradient, f64::from(squares));
            let values = &mut values[..count.next_multiple_of(PADDING)];
            values[count..].fill(0.0);
            square = fused!(|fma| kernel::dot_f32(fma, values, values));
            parabola.stored =
                self.store.push_sparse(&indices[..count], &values[..count], padded)?;
        }
        let square = f64::from(square);
        parabola.damping =
            self.scale * ((whole - SAMPLING_ERROR * square).max(0.0) + FLOOR * FLOOR);
        if self.intercept.is_some() {
            parabola.moment =
                self.scale * fused!(|fma| self.store.dot(fma, parabola.stored, &self.roots));
        }
        parabola.curvature = self.scale * square;
        self.parabolas.push(parabola);
        Ok(())
    }
}

/// One pass over a sparse column: packs its kept entries, and returns their count, the gradient,
/// and the curvature of all its entries.
#[inline(never)]
fn thin(
    column: Column<'_>,
    examples: &[Example],
    indices: &mut [u32],
    values: &mut [f32],
) -> (usize, f64, f32) {
    let (mut count, mut gradient, mut squares) = (0, 0.0, 0.0);
    let room = indices.len().min(values.len());
    let (indices, values) = (&mut indices[..room], &mut values[..room]);
    column.for_each(|row, x| {
        let example = examples[row];
        let value = x as f32 * example.root;
        gradient += x * example.residual;
        squares += value * value;
        (indices[count], values[count]) = (example.place, value);
        count += usize::from(example.place != LEFT_OUT);
    });
    (count, gradient, squares)
}
