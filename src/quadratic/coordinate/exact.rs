//! The Newton model with its whole Hessian, in double precision, for when sweeps crawl.
//!
//! Its unknowns are the coordinates of each class, then that class's intercept. Each column is
//! centred by its class's curvature, so that the products lose no digits to its mean.

use super::active_set::Quadratic;
use super::{Coordinate, CoordinateModel, L1Rule};
use crate::design::{Column, View};
use crate::kernel::{self, vectorized};
use crate::linear::Symmetric;
use crate::loss::log::probability;
use crate::problem::{Curvature, Problem, Slopes};
use crate::progress::Monitor;
use crate::{Result, memory};
use alloc::vec::Vec;
use core::ops::Range;

/// Beyond this many unknowns a factorisation takes too much memory, and too long to interrupt.
const MOST_UNKNOWNS: usize = 2000;
/// Examples in one panel of the Hessian's products.
const PANEL: usize = 128;
/// The share of its diagonal that is added, for the directions in which the loss is flat.
const DAMPING: f64 = 1e-12;
/// A score's curvature is at least this share of its slope, which keeps steps finite.
const LEAST_RELATIVE_CURVATURE: f64 = 1e-9;
/// Keeps a diagonal entry positive.
const LEAST_CURVATURE: f64 = 1e-290;
/// The cost of an exact step, fitted to timings: a fixed part, the columns' worth of passes that
/// each unknown takes besides its products, and the factorisations.
const FIXED_COST: f64 = 1e5;
const PASSES_PER_UNKNOWN: f64 = 30.0;
const FACTORISATIONS: f64 = 3.0;
/// The exact steps that one lambda takes.
const STEPS_PER_LAMBDA: f64 = 2.0;

/// What multiplies one unknown in its class's scores: a centred column, or 1 for an intercept.
struct Term<'a> {
    x: Option<Column<'a>>,
    mean: f64,
}

/// The model's unknowns, each with its term and its gradient, and each class's span of them.
#[derive(Default)]
struct Expansion<'a> {
    unknowns: Vec<Coordinate>,
    terms: Vec<Term<'a>>,
    gradient: Vec<f64>,
    spans: Vec<Range<usize>>,
}

impl<'a> Expansion<'a> {
    fn add_class(
        &mut self,
        view: &View<'a>,
        coordinates: &[Coordinate],
        slopes: &[f64],
        curvatures: &[f64],
    ) -> Result<()> {
        let residuals =
            memory::collect(slopes.iter().zip(&view.targets.shares).map(|(r, s)| r * s))?;
        let (start, pull, total) =
            (self.unknowns.len(), kernel::sum(&residuals), kernel::sum(curvatures));
        for coordinate in coordinates {
            let x = view.column(coordinate.feature as usize);
            let mean = if view.intercept && total > 0.0 { x.dot(curvatures) / total } else { 0.0 };
            self.push(*coordinate, Term { x: Some(x), mean }, x.dot(&residuals) - mean * pull)?;
        }
        if view.intercept {
            self.push(Coordinate::default(), Term { x: None, mean: 0.0 }, pull)?;
        }
        memory::push(&mut self.spans, start..self.unknowns.len())
    }

    fn push(&mut self, unknown: Coordinate, term: Term<'a>, gradient: f64) -> Result<()> {
        memory::push(&mut self.unknowns, unknown)?;
        memory::push(&mut self.terms, term)?;
        memory::push(&mut self.gradient, gradient)
    }
}

impl CoordinateModel {
    /// What a lambda's exact steps would cost, in the units of [`Self::work`].
    pub fn exact_cost(&self, problem: Problem<'_>) -> f64 {
        let (rows, size) = (problem.rows as f64, self.coordinates.len() + problem.columns);
        let step =
            |size: f64| size * (rows * (size + PASSES_PER_UNKNOWN) + FACTORISATIONS * size * size);
        let cost = |size: f64| FIXED_COST + STEPS_PER_LAMBDA * step(size);
        if size <= MOST_UNKNOWNS { cost(size as f64) } else { f64::INFINITY }
    }

    /// In place of building and sweeping. Returns twice the decrease that the model expects.
    pub fn minimise_exactly(
        &mut self,
        problem: Problem<'_>,
        slopes: Slopes<'_>,
        rule: &mut L1Rule,
        monitor: &mut Monitor<'_>,
    ) -> Result<f64> {
        let (mut expansion, mut curvatures) =
            (Expansion::default(), memory::zeros(slopes.hessian.len())?);
        Curvature::diagonal(problem, slopes.hessian, &mut curvatures);
        for (column, curvatures) in curvatures.chunks_mut(problem.rows).enumerate() {
            let rows = problem.part(slopes.hessian, column).iter().zip(&problem.targets.shares);
            for (h, (&slope, share)) in curvatures.iter_mut().zip(rows) {
                *h = h.max(LEAST_RELATIVE_CURVATURE * problem.nu() * share * slope.abs());
            }
            let coordinates = &self.coordinates[self.classes[column].coordinates.clone()];
            expansion.add_class(
                problem.view,
                coordinates,
                problem.part(slopes.gradient, column),
                curvatures,
            )?;
        }
        let Expansion { unknowns, terms, gradient, spans } = expansion;
        let mut hessian = hessian(problem, slopes.hessian, &curvatures, &terms, &spans, monitor)?;
        // Where an unpenalised weight separates its examples, nothing else would bound its step.
        let floor = DAMPING * kernel::sum(&curvatures);
        hessian.add_diagonal(|j| if unknowns[j].factor == 0.0 { floor } else { 0.0 });
        let (steps, decrement) =
            Quadratic::new(&unknowns, hessian, gradient)?.minimise(rule, monitor)?;

        memory::refill(&mut self.state.steps, self.coordinates.len() + problem.columns, 0.0)?;
        let (weights, intercepts) = self.state.steps.split_at_mut(self.coordinates.len());
        for ((class, span), intercept) in self.classes.iter().zip(spans).zip(intercepts) {
            let weights = &mut weights[class.coordinates.clone()];
            weights.copy_from_slice(&steps[span.start..][..class.coordinates.len()]);
            let shift =
                |j: usize| steps[j] * if terms[j].x.is_some() { -terms[j].mean } else { 1.0 };
            *intercept = span.map(shift).sum();
        }
        Ok(decrement)
    }

    /// [`Self::predict_slopes`] after an exact step. Large weights cancel in the true scores, and
    /// leave rounding error in their slopes that these do not have.
    pub fn predict_exact_slopes(
        &self,
        problem: Problem<'_>,
        slopes: &[f64],
        out: &mut [f64],
    ) -> Result<()> {
        let (steps, intercepts) = self.state.steps.split_at(self.coordinates.len());
        for ((class, changes), &intercept) in
            self.classes.iter().zip(out.chunks_mut(problem.rows)).zip(intercepts)
        {
            changes.fill(intercept);
            for at in class.coordinates.clone().filter(|&at| steps[at] != 0.0) {
                problem
                    .view
                    .column(self.coordinates[at].feature as usize)
                    .add_to(changes, steps[at]);
            }
        }
        Curvature::predict_slopes(problem, slopes, out)
    }
}

/// Each class's own block comes from its curvatures. A coupled loss has `−Σ νs·pp' ⊗ xx'` between
/// them.
fn hessian(
    problem: Problem<'_>,
    slopes: &[f64],
    curvatures: &[f64],
    terms: &[Term<'_>],
    spans: &[Range<usize>],
    monitor: &mut Monitor<'_>,
) -> Result<Symmetric> {
    let mut whole = Symmetric::zeros(terms.len())?;
    if problem.is_coupled() {
        let mass = |column: usize, i: usize| {
            let p = probability(
                slopes[column * problem.rows + i],
                problem.targets.labels[i] == column as u32,
            );
            libm::sqrt(problem.nu() * problem.targets.shares[i]) * p
        };
        add_products(&mut whole, problem.rows, terms, spans, mass, monitor)?;
    }
    for (column, span) in spans.iter().enumerate() {
        let (mut block, curvatures) =
            (Symmetric::zeros(span.len())?, problem.part(curvatures, column));
        let (own, all) = (&terms[span.clone()], 0..span.len());
        add_products(
            &mut block,
            problem.rows,
            own,
            &[all],
            |_, i| libm::sqrt(curvatures[i]),
            monitor,
        )?;
        for (at, j) in span.clone().enumerate() {
            let out = whole.column_mut(j);
            out[j..span.end].copy_from_slice(&block.column_mut(at)[at..]);
            out[j] = out[j] * (1.0 + DAMPING) + LEAST_CURVATURE;
            out[span.end..].iter_mut().for_each(|entry| *entry = -*entry);
        }
    }
    Ok(whole)
}

/// Adds `vv'` for each example, where `v` holds the terms, each span's times `scale(span, example)`.
fn add_products(
    matrix: &mut Symmetric,
    rows: usize,
    terms: &[Term<'_>],
    spans: &[Range<usize>],
    scale: impl Fn(usize, usize) -> f64,
    monitor: &mut Monitor<'_>,
) -> Result<()> {
    let size = terms.len();
    let mut panel = memory::zeros(PANEL.min(rows) * size)?;
    for start in (0..rows).step_by(PANEL).filter(|_| size > 0) {
        let count = PANEL.min(rows - start);
        let (mut scales, mut values) = ([0.0; PANEL], [0.0; PANEL]);
        for (at, span) in spans.iter().enumerate() {
            (0..count).for_each(|i| scales[i] = scale(at, start + i));
            for j in span.clone() {
                terms[j].read(start, &mut values[..count]);
                vectorized!((0..count).for_each(|i| panel[i * size + j] = scales[i] * values[i]));
            }
        }
        matrix.add_outer_products(&panel[..count * size]);
        if monitor.should_stop(count * size * size) {
            break;
        }
    }
    Ok(())
}

impl Term<'_> {
    /// Its values for the examples from `start` on.
    fn read(&self, start: usize, out: &mut [f64]) {
        match self.x {
            None => out.fill(1.0),
            Some(column) => column.read(start, self.mean, out),
        }
    }
}
