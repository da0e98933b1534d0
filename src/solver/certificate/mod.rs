//! A lower bound on the minimum of a convex log-loss problem, from a feasible dual point.
//!
//! The dual point is the model's own probabilities, repaired so that the intercepts and the
//! unpenalised features have no gradient, and shrunk towards the labels if a plain norm needs it.
//! What rounding may hide is then taken off the bound.
//! The same pass over the data finds the weights that should enter the working set.

mod allowance;
mod repair;
mod screen;

use crate::kernel::{self, vectorized};
use crate::problem::position::Position;
use crate::problem::products::Residuals;
use crate::problem::regulariser::Regulariser;
use crate::problem::{Iterate, Problem};
use crate::progress::Monitor;
use crate::rounding::{ROUNDINGS_SHARE, Slack, UNIT};
use crate::{Penalty, Result, memory};
use alloc::vec::Vec;
use allowance::Allowance;
use repair::Repair;
use screen::Screen;

/// The point to bound the minimum from.
pub(crate) struct Request<'a> {
    pub position: &'a Position,
    pub objective: f64,
    pub regulariser: &'a Regulariser,
    /// With unpenalised features the repair is a linear solve, which is tried only if this is set.
    pub thorough: bool,
}

/// The dual objective as computed, and the conjugate in it.
#[derive(Clone, Copy, Default)]
struct DualValue {
    value: f64,
    conjugate: f64,
}

pub(crate) struct Certifier {
    tolerance: f64,
    /// The features that were near their thresholds or in the iterate, rising.
    features: Vec<u32>,
    /// Their rows of the dual point's gradient, as the penalty sees it; 0 if unpenalised.
    gradient: Vec<f64>,
    /// For each column, the gradient above which a zero weight should move. Sparse penalties only.
    pub thresholds: Vec<f64>,
    /// The threshold of an exclusive class that has no weights: the largest gradient last seen.
    stand_ins: Vec<f64>,
    slopes: Vec<f64>,
    /// Slopes for the next bound to start from, in place of the position's.
    hint: Vec<f64>,
    has_hint: bool,
    residuals: Residuals,
    repair: Repair,
    allowance: Allowance,
    screen: Screen,
    unsettled: Vec<u32>,
    batch: Vec<f64>,
}

impl Certifier {
    /// A feature whose gradient is under this share of its threshold is not listed.
    pub const NEAR: f64 = 0.7;

    /// A feature may be certified as unpenalised if its penalty is under this share of the
    /// tolerance, and rounding alone moves its gradient by over this share of it.
    const NEGLIGIBLE_PENALTY: f64 = 0.02;
    const NOTICEABLE_ROUNDING: f64 = 1e-3;

    pub fn new(problem: &Problem, tolerance: f64) -> Result<Self> {
        Ok(Self {
            tolerance,
            features: Vec::new(),
            gradient: Vec::new(),
            thresholds: memory::zeros(problem.columns)?,
            stand_ins: memory::zeros(problem.columns)?,
            slopes: memory::zeros(problem.rows * problem.columns)?,
            hint: Vec::new(),
            has_hint: false,
            residuals: Residuals::default(),
            repair: Repair::default(),
            allowance: Allowance::new(problem)?,
            screen: Screen::default(),
            unsettled: Vec::new(),
            batch: Vec::new(),
        })
    }

    pub fn set_null_gradient(&mut self, gradient: &[f64]) {
        raise_to_column_maxima(&mut self.stand_ins, gradient);
    }

    /// Room for slopes that the next bound will start from. Any valid ones give a true bound.
    pub fn hint(&mut self) -> Result<&mut [f64]> {
        memory::resize(&mut self.hint, self.slopes.len(), 0.0)?;
        self.has_hint = true;
        Ok(&mut self.hint)
    }

    /// The slopes of the last dual point.
    pub fn slopes(&self) -> &[f64] {
        &self.slopes
    }

    pub fn forget_hint(&mut self) {
        self.has_hint = false;
    }

    /// A proven lower bound on the minimum; 0 where no better one is known.
    pub fn lower_bound(
        &mut self,
        problem: &Problem,
        request: &Request<'_>,
        monitor: &mut Monitor<'_>,
    ) -> Result<f64> {
        let has_hint = core::mem::take(&mut self.has_hint);
        if request.regulariser.is_zero() {
            return self.bound_with_free(
                problem,
                request,
                has_hint,
                &problem.all_features()?,
                monitor,
            );
        }
        let bound = self.bound_with_free(problem, request, has_hint, &problem.free, monitor)?;
        if !request.thorough || bound >= (1.0 - 0.5 * self.tolerance) * request.objective {
            return Ok(bound);
        }
        let free = self.nearly_free(problem, request)?;
        if free.len() == problem.free.len() {
            return Ok(bound);
        }
        Ok(bound.max(self.bound_with_free(problem, request, has_hint, &free, monitor)?))
    }

    /// The unpenalised features, and those whose thresholds are lost in rounding. Leaving out a
    /// penalty can only lower the minimum.
    fn nearly_free(&self, problem: &Problem, request: &Request<'_>) -> Result<Vec<u32>> {
        let (position, allowed) = (request.position, self.tolerance * request.objective);
        let slope = request.regulariser.typical_slope(request.objective);
        let mut free = memory::copied(&problem.free)?;
        for (feature, row) in position.iterate.rows() {
            let threshold = problem.factors[feature] * slope;
            if problem.factors[feature] > 0.0
                && UNIT * position.loss > Self::NOTICEABLE_ROUNDING * self.tolerance * threshold
                && threshold * kernel::largest(row) < Self::NEGLIGIBLE_PENALTY * allowed
            {
                memory::push(&mut free, feature as u32)?;
            }
        }
        free.sort_unstable();
        Ok(free)
    }

    /// The bound from a dual point that leaves no gradient in the `free` features.
    fn bound_with_free(
        &mut self,
        problem: &Problem,
        request: &Request<'_>,
        has_hint: bool,
        free: &[u32],
        monitor: &mut Monitor<'_>,
    ) -> Result<f64> {
        let Request { position, regulariser, .. } = *request;
        let source = if has_hint { &self.hint } else { &position.slopes };
        let slack = if request.thorough || free.is_empty() {
            self.repair.apply(problem, source, free, &mut self.slopes, monitor)?
        } else {
            self.repair.for_intercepts(problem, source, &mut self.slopes).map(|_| None)?
        };
        if !regulariser.is_zero() {
            self.find_gradient(problem, &position.iterate, regulariser)?;
        }
        monitor.should_stop(problem.x.entries() * problem.columns);
        let Some(slack) = slack else { return Ok(0.0) };
        if free.len() > problem.free.len() && !regulariser.is_zero() {
            let rows = self.features.iter().zip(self.gradient.chunks_mut(problem.columns));
            rows.filter(|row| free.binary_search(row.0).is_ok()).for_each(|row| row.1.fill(0.0));
        }
        self.proven_value(problem, request, free, slack)
    }

    /// The dual objective, less all that rounding may hide. A quick bound on the gradient's error
    /// usually does; otherwise each feature's is bounded alone.
    fn proven_value(
        &mut self,
        problem: &Problem,
        request: &Request<'_>,
        free: &[u32],
        slack: Slack,
    ) -> Result<f64> {
        let regulariser = request.regulariser;
        self.allowance.weigh(problem, &self.slopes, slack);
        let mut dual = self.dual_value(problem, regulariser)?;
        let mut cost = 0.0;
        if !regulariser.is_zero() && dual.value > 0.0 {
            cost =
                regulariser.cost_of_error(self.allowance.quick_error(), dual.conjugate, dual.value);
            let allowed = ROUNDINGS_SHARE * self.tolerance * request.objective;
            if cost > allowed.max(0.1 * (request.objective - dual.value)) {
                let unlisted_room = match problem.has_sparse_solver() {
                    true => {
                        Screen::MARGIN * self.thresholds.iter().copied().fold(f64::MAX, f64::min)
                    }
                    false => 0.0,
                };
                let listed = (&self.features[..], &mut self.gradient[..]);
                let error =
                    self.allowance.refine(problem, &self.slopes, listed, free, unlisted_room)?;
                dual = self.dual_value(problem, regulariser)?;
                cost = regulariser.cost_of_error(error, dual.conjugate, dual.value);
            }
        }
        let of_loss = self.allowance.of_dual_loss(problem, dual.value + dual.conjugate);
        let of_penalty = regulariser.rounding(self.features.len()) * (dual.value + dual.conjugate);
        Ok((dual.value - cost - of_loss - of_penalty).max(0.0))
    }

    /// The best dual objective from the slopes and their gradient, or 0.
    fn dual_value(&self, problem: &Problem, regulariser: &Regulariser) -> Result<DualValue> {
        let mut best = DualValue::default();
        let mut offer = |theta: f64, conjugate: f64| {
            if conjugate.is_finite() {
                let value = problem.dual_loss(&self.slopes, theta) - conjugate;
                if value > best.value {
                    best = DualValue { value, conjugate };
                }
            }
        };
        if regulariser.is_zero() {
            offer(1.0, 0.0);
        } else if let Some(theta) = regulariser.feasible_scale(&self.gradient)? {
            offer(theta, 0.0);
            if theta < 1.0 && regulariser.ridge > 0.0 {
                offer(1.0, regulariser.conjugate(&self.gradient)?);
            }
        } else if regulariser.penalty == Penalty::EXCLUSIVE {
            offer(1.0, self.exclusive_conjugate(regulariser)?);
        } else {
            offer(1.0, regulariser.conjugate(&self.gradient)?);
        }
        Ok(best)
    }

    /// Each listed feature with its gradient, and its weights if the iterate holds any.
    pub fn listed<'a>(
        &'a self,
        iterate: &'a Iterate,
    ) -> impl Iterator<Item = (u32, &'a [f64], Option<&'a [f64]>)> {
        let mut held = iterate.rows().peekable();
        let gradients = self.features.iter().zip(self.gradient.chunks(iterate.columns()));
        gradients.map(move |(&feature, gradient)| {
            while held.next_if(|row| row.0 < feature as usize).is_some() {}
            (feature, gradient, held.next_if(|row| row.0 == feature as usize).map(|row| row.1))
        })
    }

    fn find_gradient(
        &mut self,
        problem: &Problem,
        iterate: &Iterate,
        regulariser: &Regulariser,
    ) -> Result<()> {
        let (columns, sparse) = (problem.columns, problem.has_sparse_solver());
        self.residuals.set(problem, &problem.shares, &self.slopes)?;
        if !sparse {
            self.features = problem.all_features()?;
            memory::resize(&mut self.gradient, self.features.len() * columns, 0.0)?;
            self.residuals.correlate(problem, &self.features, &mut self.gradient);
            let rows = self.gradient.chunks_mut(columns).zip(&problem.factors);
            vectorized!(rows.for_each(|(row, &factor)| divide(row, factor)));
            return Ok(());
        }
        self.set_thresholds(iterate, problem, regulariser);
        let by_length = regulariser.penalty == Penalty::GROUP;
        self.screen.advance(problem, &self.slopes, &self.thresholds, by_length)?;
        self.screen.unsettled(&iterate.features, &mut self.unsettled)?;
        self.features.clear();
        self.gradient.clear();
        let inverses = memory::collect(self.thresholds.iter().map(|threshold| 1.0 / threshold))?;
        let mut held = iterate.features.iter().peekable();
        for features in self.unsettled.chunks(Residuals::batch(problem)) {
            memory::resize(&mut self.batch, features.len() * columns, 0.0)?;
            self.residuals.correlate(problem, features, &mut self.batch);
            for (feature, row) in features.iter().zip(self.batch.chunks_mut(columns)) {
                let factor = problem.factors[*feature as usize];
                let level = if factor == 0.0 {
                    0.0
                } else if by_length {
                    libm::sqrt(row.iter().map(|g| g * g).sum()) / factor * inverses[0]
                } else {
                    row.iter().zip(&inverses).fold(0.0, |top, (g, t)| kernel::max(g.abs() * t, top))
                        / factor
                };
                self.screen.record(*feature as usize, level);
                if held.next_if_eq(&feature).is_some() || level >= Self::NEAR || level.is_nan() {
                    divide(row, factor);
                    memory::push(&mut self.features, *feature)?;
                    memory::reserve(&mut self.gradient, columns)?;
                    self.gradient.extend_from_slice(row);
                }
            }
        }
        if regulariser.penalty == Penalty::EXCLUSIVE {
            // Where nothing was listed, the next pass looks much lower.
            self.stand_ins.iter_mut().for_each(|largest| *largest *= 1e-3);
            raise_to_column_maxima(&mut self.stand_ins, &self.gradient);
        }
        Ok(())
    }

    fn set_thresholds(&mut self, iterate: &Iterate, problem: &Problem, regulariser: &Regulariser) {
        if regulariser.penalty != Penalty::EXCLUSIVE {
            return self.thresholds.fill(regulariser.strength.max(f64::MIN_POSITIVE));
        }
        self.thresholds.fill(0.0);
        for (feature, row) in iterate.rows() {
            let factor = problem.factors[feature];
            self.thresholds.iter_mut().zip(row).for_each(|(norm, w)| *norm += factor * w.abs());
        }
        for (threshold, stand_in) in self.thresholds.iter_mut().zip(&self.stand_ins) {
            let level =
                if *threshold > 0.0 { regulariser.strength * *threshold } else { 0.99 * stand_in };
            *threshold = level.clamp(f64::MIN_POSITIVE, f64::MAX);
        }
    }

    /// An upper bound on the conjugate, given that unlisted gradients are within the thresholds.
    ///
    /// For each class and any `t`, it is at most `t²/(2·strength) + Σ (|g| − t)₊²/(2·ridge)`.
    fn exclusive_conjugate(&self, regulariser: &Regulariser) -> Result<f64> {
        let unlisted = self.thresholds.iter().map(|t| (1.0 - Screen::MARGIN) * t);
        let mut maxima = memory::collect(unlisted)?;
        raise_to_column_maxima(&mut maxima, &self.gradient);
        let half_square = |value: f64, strength: f64| 0.5 * value * (value / strength);
        let mut total = 0.0;
        for (column, (&largest, &threshold)) in maxima.iter().zip(&self.thresholds).enumerate() {
            let mut term = half_square(largest, regulariser.strength);
            if regulariser.ridge > 0.0 {
                let gradients = self.gradient.iter().skip(column).step_by(maxima.len());
                let excess = gradients
                    .map(|g| half_square((g.abs() - threshold).max(0.0), regulariser.ridge));
                term = term.min(half_square(threshold, regulariser.strength) + excess.sum::<f64>());
            }
            total += term;
        }
        Ok(total)
    }
}

#[inline(always)]
fn divide(row: &mut [f64], factor: f64) {
    let inverse = if factor > 0.0 { 1.0 / factor } else { 0.0 };
    row.iter_mut().for_each(|g| *g *= inverse);
}

fn raise_to_column_maxima(maxima: &mut [f64], gradient: &[f64]) {
    for row in gradient.chunks(maxima.len()) {
        maxima.iter_mut().zip(row).for_each(|(top, g)| *top = kernel::max(*top, g.abs()));
    }
}
