//! One class's part of the Newton model.
//!
//! Its kept examples are renumbered, and each column is stored times the root of their curvature,
//! so a sweep is a least-squares one: a product and an update on one short vector.
//!
//! Each weight moves together with the intercept, as if its column were centred by curvature.
//! Uncentred columns crawl otherwise.

mod build;
mod store;

pub(super) use build::Scratch;

use super::{Coordinate, Rule};
use crate::Result;
use crate::kernel::{self, Aligned, vectorized};
use crate::problem::Problem;
use alloc::vec::Vec;
use core::ops::Range;
use store::{Store, Stored};

/// About the multiply-adds that a visit takes for each example and each coordinate, besides its
/// two passes over the store.
pub(super) const WORK_PER_EXAMPLE: usize = 8;
const WORK_PER_COORDINATE: usize = 16;

/// The model along one coordinate.
#[derive(Clone, Copy, Default)]
struct Parabola {
    gradient: f64,
    /// `Σ hx`, and `Σ hx/Σ h`.
    moment: f64,
    mean: f64,
    /// `Σ h(x − mean)²`, with the damping.
    curvature: f64,
    /// Stands in for examples left out, where they held much of this column's curvature.
    damping: f64,
    stored: Stored,
}

#[derive(Default)]
pub(super) struct Visit {
    /// The change of the intercept.
    pub shift: f64,
    /// `Σ curvature·step²`.
    pub decrease: f64,
    /// The change of the model, without the penalty.
    pub change: f64,
    /// A bound on how far the intercept's error had moved any gradient.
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
    /// The largest curvature `h`, with the example's share in it.
    scale: f64,
    /// The intercept's parabola; `None` without an intercept.
    intercept: Option<Parabola>,
    /// The largest `|mean|/factor` of a penalised coordinate.
    leverage: f64,
    parabolas: Vec<Parabola>,
    store: Store,
    /// The model's gradient in the scores over `scale·root`, at the start of a visit and during it.
    start: Vec<f32>,
    residuals: Aligned<f32>,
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
            parabolas: Vec::new(),
            store: Store::default(),
            start: Vec::new(),
            residuals: Aligned::default(),
        }
    }

    pub fn examples(&self) -> usize {
        self.probabilities.len()
    }

    pub fn work(&self) -> usize {
        2 * self.store.work()
            + WORK_PER_EXAMPLE * self.examples()
            + WORK_PER_COORDINATE * self.parabolas.len()
    }

    pub fn curvatures(&self) -> impl Iterator<Item = f64> {
        self.parabolas.iter().map(|parabola| parabola.curvature)
    }

    pub fn total_curvature(&self) -> f64 {
        self.intercept.map_or(0.0, |parabola| parabola.curvature)
    }

    /// Minimises over the intercept, then over each coordinate in turn.
    /// `means` is `None` unless the loss couples the classes.
    pub fn visit(
        &mut self,
        coordinates: &[Coordinate],
        steps: &mut [f64],
        intercept_step: f64,
        changes: &mut [f32],
        means: Option<&mut [f64]>,
        rule: &mut impl Rule,
    ) -> Visit {
        vectorized!({
            self.load_residuals(changes, means.as_deref());
            self.residuals[..self.start.len()].copy_from_slice(&self.start);
            let mut visit = Visit::default();
            if let Some(parabola) = self.intercept {
                let product = f64::from(kernel::dot_f32(&self.roots, &self.residuals));
                let gradient =
                    parabola.gradient + self.scale * product + parabola.damping * intercept_step;
                visit.shift = -gradient / parabola.curvature;
                (visit.decrease, visit.imbalance) =
                    (-gradient * visit.shift, gradient.abs() * self.leverage);
                visit.change = -0.5 * visit.decrease;
            }
            let span = self.coordinates.clone();
            for ((parabola, coordinate), step) in
                self.parabolas.iter().zip(&coordinates[span.clone()]).zip(&mut steps[span])
            {
                let gradient = parabola.gradient
                    + self.scale * self.store.dot(parabola.stored, &self.residuals)
                    + parabola.moment * visit.shift
                    + parabola.damping * *step;
                let old = coordinate.origin + *step;
                let new = rule.update(coordinate, old, gradient, parabola.curvature);
                if new == old {
                    continue;
                }
                let change = new - old;
                *step = if new == 0.0 { -coordinate.origin } else { *step + change };
                visit.shift -= change * parabola.mean;
                visit.decrease += change * change * parabola.curvature;
                visit.change += change * (gradient + 0.5 * change * parabola.curvature);
                self.store.add(parabola.stored, change, &mut self.residuals);
            }
            self.store_changes(visit.shift as f32, changes, means);
            visit
        })
    }

    /// Puts each penalised weight back to zero if it has left the side of zero that `earlier` was
    /// on. Returns the change of the intercept.
    pub fn keep_signs(
        &mut self,
        coordinates: &[Coordinate],
        earlier: &[f64],
        steps: &mut [f64],
        changes: &mut [f32],
    ) -> f64 {
        let (span, mut shift, mut moved) = (self.coordinates.clone(), 0.0, false);
        let pairs = earlier[span.clone()].iter().zip(&mut steps[span.clone()]);
        vectorized!({
            for ((parabola, coordinate), (earlier, step)) in
                self.parabolas.iter().zip(&coordinates[span]).zip(pairs)
            {
                let weight = coordinate.origin + *step;
                if weight != 0.0
                    && weight * (coordinate.origin + earlier) <= 0.0
                    && coordinate.factor > 0.0
                {
                    if !core::mem::replace(&mut moved, true) {
                        self.residuals.fill(0.0);
                    }
                    self.store.add(parabola.stored, -weight, &mut self.residuals);
                    (*step, shift) = (-coordinate.origin, shift + weight * parabola.mean);
                }
            }
            if moved {
                let terms = self.residuals.iter().zip(&self.roots);
                changes
                    .iter_mut()
                    .zip(terms)
                    .for_each(|(u, (moved, root))| *u += moved / root + shift as f32);
            }
        });
        shift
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
        problem: Problem<'_>,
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
                slopes[row as usize] += term / problem.targets.shares[row as usize]
            }),
            None => vectorized!(for (slope, (term, share)) in
                slopes.iter_mut().zip(terms.zip(&problem.targets.shares))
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
        let along = |parabola: &Parabola, step: f64| {
            step * (parabola.gradient + 0.5 * parabola.damping * step)
        };
        let parabolas = self.parabolas.iter().zip(&steps[self.coordinates.clone()]);
        let linear = parabolas.map(|(parabola, &step)| along(parabola, step)).sum::<f64>()
            + self.intercept.map_or(0.0, |parabola| along(&parabola, intercept_step));
        let quadratic = vectorized!({
            self.load_residuals(changes, means);
            self.start.iter_mut().zip(&self.roots).for_each(|(residual, root)| *residual *= root);
            kernel::sum_of(changes, &self.start, |u, residual| f64::from(u) * f64::from(residual))
        });
        linear + 0.5 * self.scale * quadratic
    }
}
