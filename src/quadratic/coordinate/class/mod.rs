//! One class's part of the Newton model.
//!
//! Its kept examples are renumbered, and each column is stored times the root of their curvature,
//! so a sweep is a least-squares one: a product and an update on one short vector.
//!
//! Each weight moves together with the intercept, as if its column were centred by curvature.
//! Uncentred columns crawl otherwise.

mod blocks;
mod build;
mod deflation;
mod store;

pub(super) use blocks::block_width;
pub(super) use build::Scratch;
pub(super) use deflation::Constraint;
pub(super) use store::GramRoom;

use super::{Coordinate, Rule};
use crate::kernel::{self, Aligned, fused, vectorized};
use crate::problem::Problem;
use crate::reduction::Reduction;
use crate::{Result, memory};
use alloc::vec::Vec;
use blocks::Grams;
use core::ops::Range;
use deflation::Deflation;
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
    /// `Σ h(x − mean)²`, with the damping. Until the class is [centred](ClassModel::centre), it is `Σ hx²`.
    curvature: f64,
    /// Stands in for examples left out, where they held much of this column's curvature.
    damping: f64,
    stored: Stored,
}

impl Parabola {
    /// Moves a coordinate by the rule, given its column's product with the residuals. Returns any change.
    #[inline(always)]
    fn descend(
        &self,
        (coordinate, step): (&Coordinate, &mut f64),
        (product, curvature): (f64, f64),
        (rule, caution): (&mut impl Rule, f64),
        visit: &mut Visit,
    ) -> Option<f64> {
        let gradient = self.gradient + product + self.moment * visit.shift + self.damping * *step;
        let old = coordinate.origin + *step;
        let new = rule.update(coordinate, old, gradient, caution * curvature);
        if new == old {
            return None;
        }
        let change = new - old;
        *step = if new == 0.0 { -coordinate.origin } else { *step + change };
        visit.shift -= change * self.mean;
        visit.decrease += change * change * curvature;
        visit.change += change * (gradient + 0.5 * change * curvature);
        Some(change)
    }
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

/// One class's part of a point of the model.
pub(super) struct ClassPoint<'a> {
    pub steps: &'a mut [f64],
    pub intercept: &'a mut f64,
    pub changes: &'a mut [f32],
    pub constraint: &'a mut Constraint,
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
    grams: Grams,
    deflation: Deflation,
}

/// The model's gradient in one class's scores over `scale·root`, at the start of a visit and during it.
#[derive(Default)]
pub(super) struct VisitRoom {
    start: Vec<f32>,
    residuals: Aligned<f32>,
}

impl VisitRoom {
    pub fn new(rows: usize) -> Result<Self> {
        let mut room = Self { start: memory::filled(rows, 0.0)?, ..Self::default() };
        room.residuals.resize(rows + store::PADDING)?;
        Ok(room)
    }

    /// Both for this class, with the residuals padded by zeros.
    fn of(&mut self, class: &ClassModel) -> (&mut [f32], &mut [f32]) {
        let residuals = &mut self.residuals[..class.roots.len()];
        residuals[class.examples()..].fill(0.0);
        (&mut self.start[..class.examples()], residuals)
    }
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
            grams: Grams::default(),
            deflation: Deflation::default(),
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
    /// `means` is `None` unless the loss couples the classes. Steps are shortened by the factor `caution`.
    pub fn visit(
        &self,
        (room, reduction): (&mut VisitRoom, &dyn Reduction),
        coordinates: &[Coordinate],
        part: ClassPoint<'_>,
        means: Option<&mut [f64]>,
        (rule, caution): (&mut impl Rule, f64),
    ) -> Visit {
        let ClassPoint { steps, intercept, changes, constraint } = part;
        let ((start, residuals), coordinates) =
            (room.of(self), &coordinates[self.coordinates.clone()]);
        fused!(|fma| {
            self.load_residuals(changes, means.as_deref(), start);
            residuals[..start.len()].copy_from_slice(start);
            let mut visit = Visit::default();
            let product = match self.intercept {
                Some(_) => self.scale * f64::from(kernel::dot_f32(fma, &self.roots, residuals)),
                None => 0.0,
            };
            if reduction.is_shared() {
                let moves = (coordinates, steps, (*intercept, product));
                self.visit_blocks(reduction, moves, (rule, caution), residuals, &mut visit);
            } else {
                self.move_intercept(*intercept, product, &mut visit);
                let (deflation, scale) = (&self.deflation, self.scale);
                let mut lag = deflation.begin(residuals, constraint, scale, &mut visit);
                let terms = self.parabolas.iter().zip(coordinates);
                for (at, ((parabola, coordinate), step)) in terms.zip(steps).enumerate() {
                    let mut product = self.store.dot(fma, parabola.stored, residuals);
                    let (deflated, mut curvature) =
                        (deflation.loadings.get(at), parabola.curvature);
                    if let Some((loadings, own)) = deflated {
                        (product, curvature) = (product - deflation::pull(loadings, &lag), *own);
                    }
                    let along = (scale * product, curvature);
                    let Some(change) =
                        parabola.descend((coordinate, step), along, (rule, caution), &mut visit)
                    else {
                        continue;
                    };
                    self.store.add(fma, parabola.stored, change, residuals);
                    if let Some((loadings, _)) = deflated {
                        deflation.follow(&mut lag, loadings, change);
                    }
                }
                deflation.settle(lag, residuals, constraint);
                deflation.update_multipliers(constraint, scale, &mut visit);
            }
            self.store_changes((start, residuals), visit.shift as f32, changes, means);
            *intercept += visit.shift;
            visit
        })
    }

    /// Starts a visit, where the intercept has taken this `step` and has this `product` with the residuals.
    #[inline(always)]
    fn move_intercept(&self, step: f64, product: f64, visit: &mut Visit) {
        if let Some(parabola) = self.intercept {
            let gradient = parabola.gradient + product + parabola.damping * step;
            visit.shift = -gradient / parabola.curvature;
            (visit.decrease, visit.imbalance) =
                (-gradient * visit.shift, gradient.abs() * self.leverage);
            visit.change = -0.5 * visit.decrease;
        }
    }

    /// Puts each penalised weight back to zero if it has left the side of zero that it had at the
    /// `earlier` steps, and any weight back within the rule's bounds. If that point's intercept and
    /// constraint are given too, the changes are still its own, and are brought up to date.
    pub fn keep_signs(
        &self,
        room: &mut VisitRoom,
        (coordinates, rule): (&[Coordinate], &impl Rule),
        (earlier, behind): (&[f64], Option<(f64, &Constraint)>),
        part: ClassPoint<'_>,
    ) {
        let ClassPoint { steps, intercept, changes, constraint } = part;
        let (span, residuals) = (self.coordinates.clone(), room.of(self).1);
        let pairs = earlier[span.clone()].iter().zip(steps);
        let mut lag = behind.map_or_else(Default::default, |(_, earlier)| {
            deflation::take_back(constraint, earlier)
        });
        let (mut shift, mut moved) = (0.0, behind.is_some());
        fused!(|fma| {
            residuals.fill(0.0);
            for (at, ((parabola, coordinate), (&earlier, step))) in
                self.parabolas.iter().zip(&coordinates[span]).zip(pairs).enumerate()
            {
                let (weight, held) = (coordinate.origin + *step, behind.map_or(*step, |_| earlier));
                let has_crossed =
                    weight * (coordinate.origin + earlier) <= 0.0 && coordinate.factor > 0.0;
                let kept = if has_crossed { 0.0 } else { rule.bounds(coordinate).snap(weight) };
                if has_crossed || kept != weight {
                    (*step, shift) =
                        (kept - coordinate.origin, shift + (weight - kept) * parabola.mean);
                    if let Some((loadings, _)) = self.deflation.loadings.get(at) {
                        self.deflation.follow(&mut lag, loadings, kept - weight);
                    }
                }
                if *step != held {
                    moved = true;
                    self.store.add(fma, parabola.stored, *step - held, residuals);
                }
            }
            if moved {
                self.deflation.settle(lag, residuals, constraint);
                let shift =
                    (shift + behind.map_or(0.0, |(earlier, _)| *intercept - earlier)) as f32;
                let terms = residuals.iter().zip(&self.roots);
                changes
                    .iter_mut()
                    .zip(terms)
                    .for_each(|(u, (moved, root))| *u += moved / root + shift);
            }
        });
        *intercept += shift;
    }

    /// The multiply-adds of one pass over its columns.
    pub fn stored(&self) -> usize {
        self.store.work()
    }

    #[inline(always)]
    fn load_residuals(&self, changes: &[f32], means: Option<&[f64]>, out: &mut [f32]) {
        let terms = out.iter_mut().zip(changes.iter().zip(&self.gains));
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
    fn store_changes(
        &self,
        (start, residuals): (&mut [f32], &[f32]),
        shift: f32,
        changes: &mut [f32],
        means: Option<&mut [f64]>,
    ) {
        // `start` takes the old changes, so that the means move by exactly what was stored.
        let terms = residuals.iter().zip(&self.roots);
        for ((u, start), (end, root)) in changes.iter_mut().zip(&mut *start).zip(terms) {
            (*u, *start) = (*u + ((end - *start) / root + shift), *u);
        }
        let moves = changes.iter().zip(&*start).map(|(&new, &old)| f64::from(new) - f64::from(old));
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
        &self,
        room: &mut VisitRoom,
        problem: Problem<'_>,
        changes: &[f32],
        means: Option<&[f64]>,
        slopes: &mut [f64],
    ) {
        let residuals = room.of(self).0;
        vectorized!(self.load_residuals(changes, means, residuals));
        let terms = residuals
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

    /// This class's share of `gradient'step`, with the damping's term.
    pub fn linear_term(&self, steps: &[f64], intercept_step: f64) -> f64 {
        let along = |parabola: &Parabola, step: f64| {
            step * (parabola.gradient + 0.5 * parabola.damping * step)
        };
        let parabolas = self.parabolas.iter().zip(&steps[self.coordinates.clone()]);
        parabolas.map(|(parabola, &step)| along(parabola, step)).sum::<f64>()
            + self.intercept.map_or(0.0, |parabola| along(&parabola, intercept_step))
    }

    /// Its share of `½ step'·Hessian·step`, over this rank's examples.
    pub fn quadratic_term(
        &self,
        room: &mut VisitRoom,
        changes: &[f32],
        means: Option<&[f64]>,
    ) -> f64 {
        let sum = vectorized!({
            let residuals = room.of(self).0;
            self.load_residuals(changes, means, residuals);
            residuals.iter_mut().zip(&self.roots).for_each(|(residual, root)| *residual *= root);
            kernel::sum_of(changes, residuals, |u, residual| f64::from(u) * f64::from(residual))
        });
        0.5 * self.scale * sum
    }
}
