//! One class's part of the Newton model.
//!
//! Its kept examples are renumbered, and each column is stored times the root of their curvature,
//! so a sweep is a least-squares one: a product and an update on one short vector.
//!
//! Each weight moves together with the intercept, as if its column were centred by curvature.
//! Uncentred columns crawl otherwise.

use super::sample::Sample;
use super::{Coordinate, Rule};
use crate::data::Column;
use crate::kernel::{self, vectorized};
use crate::solver::Problem;
use crate::solver::softmax::variance;
use crate::{Result, memory};
use alloc::vec::Vec;
use core::ops::Range;

/// A column with this share of the kept examples is stored in full, for vector loops.
const DENSE_FILL: f64 = 0.1;
/// Keeps `p` off 1, and the roots of curvature off 0.
const FLOOR: f64 = 1e-12;

/// The model along one coordinate.
#[derive(Clone, Copy, Default)]
struct Line {
    gradient: f64,
    /// `Σ hx`, and `Σ hx/Σ h`.
    moment: f64,
    mean: f64,
    /// `Σ h(x − mean)²`, with the damping.
    curvature: f64,
    /// Stands in for examples left out, where they held much of this column's curvature.
    damping: f64,
    /// Where its values are; and its indices, unless it is stored in full.
    values: usize,
    indices: Option<(usize, usize)>,
}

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
pub(super) struct Scratch {
    residuals: Vec<f64>,
    curvatures: Vec<f64>,
    roots: Vec<f32>,
    examples: Vec<Example>,
}

pub(super) struct Visit {
    /// The change of the intercept.
    pub shift: f64,
    pub decrease: f64,
    pub imbalance: f64,
}

pub(super) struct ClassModel {
    column: usize,
    /// Its parts of the model's coordinates and score changes.
    pub coordinates: Range<usize>,
    pub changes: Range<usize>,
    pub built: Result<()>,
    /// The kept examples, unless all are.
    rows: Option<Vec<u32>>,
    /// For each kept example: `p`; `√(h/scale)`, padded with zeros; and that root over `1 − p`.
    probabilities: Vec<f64>,
    roots: Vec<f32>,
    gains: Vec<f32>,
    /// The largest curvature `h = νs·p(1 − p)`.
    scale: f64,
    /// The intercept's line; `None` without an intercept.
    intercept: Option<Line>,
    /// The largest `|mean|/factor` of a penalised coordinate.
    leverage: f64,
    lines: Vec<Line>,
    values: Vec<f32>,
    indices: Vec<u32>,
    stored: (usize, usize),
    /// The model's gradient in the scores over `scale·root`, at the start of a visit and during it.
    start: Vec<f32>,
    residuals: Vec<f32>,
}

impl ClassModel {
    pub fn new(column: usize) -> Self {
        Self {
            column,
            coordinates: 0..0,
            changes: 0..0,
            built: Ok(()),
            rows: None,
            probabilities: Vec::new(),
            roots: Vec::new(),
            gains: Vec::new(),
            scale: 0.0,
            intercept: None,
            leverage: 0.0,
            lines: Vec::new(),
            values: Vec::new(),
            indices: Vec::new(),
            stored: (0, 0),
            start: Vec::new(),
            residuals: Vec::new(),
        }
    }

    pub fn examples(&self) -> usize {
        self.probabilities.len()
    }

    pub fn work(&self) -> usize {
        2 * self.stored.0 + 8 * self.examples() + 16 * self.lines.len()
    }

    pub fn curvatures(&self) -> impl Iterator<Item = f64> {
        self.lines.iter().map(|line| line.curvature)
    }

    pub fn total_curvature(&self) -> f64 {
        self.intercept.map_or(0.0, |line| line.curvature)
    }

    pub fn build(
        &mut self,
        problem: &Problem,
        coordinates: &[Coordinate],
        slopes: &[f64],
        sample: &Sample,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let (slopes, nu) = (problem.part(slopes, self.column), problem.nu());
        let Scratch { residuals, curvatures, .. } = scratch;
        memory::resize(residuals, problem.rows, 0.0)?;
        memory::resize(curvatures, problem.rows, 0.0)?;
        let (gradient, total) = vectorized!({
            let terms = slopes.iter().zip(&problem.shares);
            for ((r, h), (&slope, share)) in residuals.iter_mut().zip(&mut *curvatures).zip(terms) {
                (*r, *h) = (share * slope, nu * share * variance(slope));
            }
            // The floor keeps steps finite where a gradient meets no curvature.
            self.scale =
                kernel::largest(curvatures).max(1e-9 * kernel::largest(residuals)).max(1e-290);
            (kernel::sum(residuals), kernel::sum(curvatures))
        });
        self.keep_examples(problem, sample)?;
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
        (self.stored, self.leverage) = ((0, 0), 0.0);
        self.lines.clear();
        memory::reserve(&mut self.lines, self.coordinates.len())?;
        for coordinate in &coordinates[self.coordinates.clone()] {
            self.add_line(problem.x.get(coordinate.feature as usize), coordinate.factor, scratch)?;
        }
        Ok(())
    }

    fn keep_examples(&mut self, problem: &Problem, sample: &Sample) -> Result<()> {
        let (slopes, mut count) = (problem.part(&sample.slopes, self.column), problem.rows);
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
        memory::refill(&mut self.residuals, padded, 0.0)?;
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
        let Scratch { residuals, curvatures, roots, examples } = scratch;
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

    fn add_line(&mut self, column: Column<'_>, factor: f64, scratch: &Scratch) -> Result<()> {
        let (padded, length) = (self.roots.len(), column.values().len());
        let (first_value, first_index) = self.stored;
        let mut line = Line { values: first_value, ..Line::default() };
        grow(&mut self.values, first_value + padded + length.min(padded) + 1)?;
        let values = &mut self.values[first_value..];
        // The whole curvature, with the examples left out, and its kept moments; all over `scale`.
        let (whole, moment, square);
        match column {
            Column::Dense(x) => {
                let values = &mut values[..padded];
                values[self.probabilities.len()..].fill(0.0);
                if let Some(rows) = &self.rows {
                    let terms = rows.iter().zip(&self.roots);
                    values
                        .iter_mut()
                        .zip(terms)
                        .for_each(|(value, (&row, root))| *value = x[row as usize] as f32 * root);
                }
                (line.gradient, whole, moment, square) = vectorized!({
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
                    let moments =
                        (kernel::dot_f32(values, &self.roots), kernel::dot_f32(values, values));
                    (kernel::dot(x, &scratch.residuals), whole, moments.0, moments.1)
                });
                self.stored.0 += padded;
            }
            Column::Sparse(rows, x) => {
                grow(&mut self.indices, first_index + length.min(padded) + 1)?;
                let indices = &mut self.indices[first_index..];
                let (count, gradient, squares) = thin(rows, x, &scratch.examples, indices, values);
                (line.gradient, whole) = (gradient, f64::from(squares));
                if count as f64 >= DENSE_FILL * padded as f64 {
                    values.copy_within(..count, padded);
                    let (full, packed) = values.split_at_mut(padded);
                    full.fill(0.0);
                    indices[..count]
                        .iter()
                        .zip(&*packed)
                        .for_each(|(&at, &value)| full[at as usize] = value);
                    (moment, square) = vectorized!((
                        kernel::dot_f32(full, &self.roots),
                        kernel::dot_f32(full, full)
                    ));
                    self.stored.0 += padded;
                } else {
                    moment = kernel::gather_dot_f32(&indices[..count], values, &self.roots);
                    values[count..count.next_multiple_of(16)].fill(0.0);
                    let values = &values[..count.next_multiple_of(16)];
                    square = vectorized!(kernel::dot_f32(values, values));
                    line.indices = Some((first_index, first_index + count));
                    self.stored = (first_value + count, first_index + count);
                }
            }
        }
        let square = f64::from(square);
        line.damping = self.scale * ((whole - 4.0 * square).max(0.0) + FLOOR * FLOOR);
        line.moment = self.scale * f64::from(moment);
        line.mean = self.intercept.map_or(0.0, |intercept| line.moment / intercept.curvature);
        // The floor covers single precision's error in a nearly constant column.
        let centred =
            (self.scale * square - line.moment * line.mean).max(1e-5 * self.scale * square);
        line.curvature = centred + line.damping;
        if factor > 0.0 {
            self.leverage = self.leverage.max(line.mean.abs() / factor);
        }
        self.lines.push(line);
        Ok(())
    }

    /// Minimises over the intercept, then over each coordinate in turn.
    /// `means` is `None` for two classes, whose one column has no others to meet.
    pub fn visit(
        &mut self,
        coordinates: &[Coordinate],
        steps: &mut [f64],
        intercept_step: f64,
        changes: &mut [f32],
        mut means: Option<&mut [f64]>,
        rule: &mut impl Rule,
    ) -> Visit {
        vectorized!({
            self.load_residuals(changes, means.as_deref());
            let mut visit = Visit { shift: 0.0, decrease: 0.0, imbalance: 0.0 };
            if let Some(line) = self.intercept {
                let product = f64::from(kernel::dot_f32(&self.roots, &self.residuals));
                let gradient = line.gradient + self.scale * product + line.damping * intercept_step;
                visit.shift = -gradient / line.curvature;
                (visit.decrease, visit.imbalance) =
                    (-gradient * visit.shift, gradient.abs() * self.leverage);
            }
            let (span, padded) = (self.coordinates.clone(), self.roots.len());
            for ((line, coordinate), step) in
                self.lines.iter().zip(&coordinates[span.clone()]).zip(&mut steps[span])
            {
                let values = &self.values[line.values..];
                let indices = line.indices.map(|(start, end)| &self.indices[start..end]);
                let product = match indices {
                    Some(indices) => kernel::gather_dot_f32(indices, values, &self.residuals),
                    None => kernel::dot_f32(&values[..padded], &self.residuals),
                };
                let gradient = line.gradient
                    + self.scale * f64::from(product)
                    + line.moment * visit.shift
                    + line.damping * *step;
                let old = coordinate.origin + *step;
                let new = rule.update(coordinate, old, gradient, line.curvature);
                if new == old {
                    continue;
                }
                let change = new - old;
                *step = if new == 0.0 { -coordinate.origin } else { *step + change };
                visit.shift -= change * line.mean;
                visit.decrease += change * change * line.curvature;
                match indices {
                    Some(indices) => {
                        kernel::scatter_add_f32(&mut self.residuals, change as f32, indices, values)
                    }
                    None => kernel::add_scaled_f32(
                        &mut self.residuals,
                        change as f32,
                        &values[..padded],
                    ),
                }
            }
            self.store_changes(visit.shift as f32, changes, means.as_deref_mut());
            visit
        })
    }

    #[inline(always)]
    fn load_residuals(&mut self, changes: &[f32], means: Option<&[f64]>) {
        let terms = self.start.iter_mut().zip(changes.iter().zip(&self.gains));
        match (means, &self.rows) {
            (None, _) => terms.for_each(|(out, (u, gain))| *out = gain * u),
            (Some(means), None) => {
                for ((out, (&u, gain)), mean) in terms.zip(means) {
                    *out = gain * (f64::from(u) - mean) as f32;
                }
            }
            (Some(means), Some(rows)) => {
                for ((out, (&u, gain)), &row) in terms.zip(rows) {
                    *out = gain * (f64::from(u) - means[row as usize]) as f32;
                }
            }
        }
        self.residuals[..self.start.len()].copy_from_slice(&self.start);
    }

    #[inline(always)]
    fn store_changes(&mut self, shift: f32, changes: &mut [f32], means: Option<&mut [f64]>) {
        // `start` takes the old changes, so that the means move by exactly what was stored.
        let terms = self.residuals.iter().zip(&self.roots);
        for ((u, start), (end, root)) in changes.iter_mut().zip(&mut self.start).zip(terms) {
            (*u, *start) = (*u + ((end - *start) / root + shift), *u);
        }
        let moves =
            changes.iter().zip(&self.start).map(|(&new, &old)| f64::from(new) - f64::from(old));
        if let Some(means) = means {
            self.spread(moves, means);
        }
    }

    pub fn add_to_means(&self, changes: &[f32], means: &mut [f64]) {
        vectorized!(self.spread(changes.iter().map(|&u| f64::from(u)), means));
    }

    #[inline(always)]
    fn spread(&self, moves: impl Iterator<Item = f64>, means: &mut [f64]) {
        let terms = moves.zip(&self.probabilities);
        match &self.rows {
            Some(rows) => {
                for ((u, p), &row) in terms.zip(rows) {
                    means[row as usize] += p * u;
                }
            }
            None => {
                for ((u, p), mean) in terms.zip(means) {
                    *mean += p * u;
                }
            }
        }
    }

    /// Adds the change of this class's slopes that the model predicts.
    pub fn add_slope_changes(
        &mut self,
        problem: &Problem,
        changes: &[f32],
        means: Option<&[f64]>,
        slopes: &mut [f64],
    ) {
        vectorized!(self.load_residuals(changes, means));
        let terms = self
            .start
            .iter()
            .zip(&self.roots)
            .map(|(residual, root)| self.scale * f64::from(residual * root));
        match &self.rows {
            Some(rows) => terms.zip(rows).for_each(|(term, &row)| {
                slopes[row as usize] += term / problem.shares[row as usize]
            }),
            None => vectorized!(for (slope, (term, share)) in
                slopes.iter_mut().zip(terms.zip(&problem.shares))
            {
                *slope += term / share;
            }),
        }
    }

    /// This class's share of `gradient'step + ½ step'·Hessian·step`.
    pub fn value(
        &mut self,
        steps: &[f64],
        intercept_step: f64,
        changes: &[f32],
        means: Option<&[f64]>,
    ) -> f64 {
        let along = |line: &Line, step: f64| step * (line.gradient + 0.5 * line.damping * step);
        let lines = self.lines.iter().zip(&steps[self.coordinates.clone()]);
        let linear = lines.map(|(line, &step)| along(line, step)).sum::<f64>()
            + self.intercept.map_or(0.0, |line| along(&line, intercept_step));
        let quadratic = vectorized!({
            self.load_residuals(changes, means);
            self.start.iter_mut().zip(&self.roots).for_each(|(residual, root)| *residual *= root);
            kernel::sum_of(changes, &self.start, |u, residual| f64::from(u) * f64::from(residual))
        });
        linear + 0.5 * self.scale * quadratic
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

fn grow<T: Clone + Default>(buffer: &mut Vec<T>, length: usize) -> Result<()> {
    memory::resize(buffer, length.max(buffer.len()), T::default())
}
