//! What rounding may hide in the dual objective and in its gradient.
//!
//! No column has a value above 1. So a gradient's error is at most a share of the total mass, and
//! more sharply of `Σ|x|·mass`. That share is the sum's rounding plus the dual point's slack.

use crate::design::Residuals;
use crate::kernel::{self, vectorized};
use crate::penalty::ErrorNorms;
use crate::problem::Problem;
use crate::rounding::{self, Slack, UNIT};
use crate::{Result, memory};
use alloc::vec::Vec;

/// The roundings in a term of a gradient: its share, centring, two products and the factor.
const TERM_ROUNDINGS: usize = 8;

pub(super) struct Allowance {
    /// The error of the gradient, as the penalty sees it, for a mass of 1: from rounding, and if
    /// all of that mass moved.
    of_rounding: ErrorNorms,
    of_moving: ErrorNorms,
    /// For each example, the most that moving a mass of 1 can change its offsets' term.
    offsets: Vec<f64>,
    masses: Vec<f64>,
    total_mass: f64,
    slack: Slack,
}

/// The relative error of a gradient whose sum has this depth. An example's own slope is a sum too.
fn rounding_of_gradient(problem: Problem<'_>, depth: usize) -> f64 {
    (depth + problem.columns + TERM_ROUNDINGS) as f64 * UNIT
}

/// For each feature, the relative error of its gradient from a pass over the data.
fn roundings_of_pass(problem: Problem<'_>) -> Result<Vec<f64>> {
    let rounding = |feature| rounding_of_gradient(problem, Residuals::depth(problem.view, feature));
    let mut roundings = memory::collect((0..problem.view.features()).map(rounding))?;
    problem.targets.reduction.max(&mut roundings);
    Ok(roundings)
}

/// A coupled loss moves mass from one score to another. Otherwise every score may move.
fn reach_of_offsets(problem: Problem<'_>) -> Result<Vec<f64>> {
    let Some(offsets) = &problem.targets.offsets else { return Ok(Vec::new()) };
    let (mut reaches, is_coupled) = (memory::zeros(problem.rows)?, problem.is_coupled());
    for column in offsets.chunks(problem.rows) {
        for (reach, size) in reaches.iter_mut().zip(column.iter().map(|o| 2.0 * o.abs())) {
            *reach = if is_coupled { kernel::max(*reach, size) } else { *reach + size };
        }
    }
    Ok(reaches)
}

/// Whether a feature's gradient pushes each of its weights past a bound of 0 by more than this error. The
/// bound then takes all of the true gradient too.
fn is_held_at_zero(problem: Problem<'_>, slopes: &[f64], feature: usize, error: f64) -> bool {
    let (bounds, targets) = (problem.view.bounds_of(feature), problem.targets);
    let is_pushed_out = |slopes: &[f64]| {
        let own = problem.view.column(feature).accurate_dot(&targets.shares, slopes);
        let gradient = targets.reduction.sum_of(own);
        bounds.reach(error - gradient) == 0.0 && bounds.reach(-error - gradient) == 0.0
    };
    !bounds.surround(0.0) && slopes.chunks(problem.rows).all(is_pushed_out)
}

impl Allowance {
    pub fn new(problem: Problem<'_>) -> Result<Self> {
        let inverse = |&factor: &f64| if factor > 0.0 { 1.0 / factor } else { 0.0 };
        let mut errors = memory::collect(problem.view.factors.iter().map(inverse))?;
        let of_moving = problem.regulariser.error_norms(&errors)?;
        errors
            .iter_mut()
            .zip(roundings_of_pass(problem)?)
            .for_each(|(error, share)| *error *= share);
        let offsets = reach_of_offsets(problem)?;
        Ok(Self {
            of_rounding: problem.regulariser.error_norms(&errors)?,
            of_moving,
            offsets,
            masses: memory::zeros(problem.rows)?,
            total_mass: 0.0,
            slack: Slack::default(),
        })
    }

    /// Takes up a dual point.
    pub fn weigh(&mut self, problem: Problem<'_>, slopes: &[f64], slack: Slack) {
        self.masses.fill(0.0);
        let total = vectorized!({
            for slopes in slopes.chunks(problem.rows) {
                let sizes = slopes
                    .iter()
                    .zip(&problem.targets.shares)
                    .map(|(slope, share)| share * slope.abs());
                self.masses
                    .iter_mut()
                    .zip(sizes)
                    .for_each(|(mass, size)| *mass = kernel::max(*mass, size));
            }
            kernel::sum(&self.masses)
        });
        (self.total_mass, self.slack) = (problem.targets.reduction.sum_of(total), slack);
    }

    /// The error in the loss's part of the dual objective: a concave term of this
    /// [magnitude](crate::loss::SmoothLoss::dual_magnitude), plus a term linear in the offsets.
    pub fn of_dual_loss(&self, problem: Problem<'_>, magnitude: f64) -> f64 {
        let reduction = problem.targets.reduction;
        let (offsets, largest) = match problem.targets.offsets {
            Some(_) => (
                reduction.sum_of(kernel::dot(&self.offsets, &self.masses)),
                reduction.max_of(kernel::largest(&self.offsets)),
            ),
            None => (0.0, 0.0),
        };
        let depth = problem.targets.depth_of_mean() + 2 * problem.columns;
        let share = rounding::of_sum(depth) + self.slack.dilution;
        share * (magnitude + 2.0 * offsets) + self.slack.of_product(offsets, largest)
    }

    /// The most error in a feature's gradient, where that comes from a compensated sum.
    pub fn of_accurate_gradient(&self, problem: Problem<'_>, feature: usize) -> f64 {
        let reduction = problem.targets.reduction;
        let mass = reduction.sum_of(problem.view.column(feature).absolute_dot(&self.masses));
        rounding_of_gradient(problem, reduction.depth()) * mass + self.slack.of_product(mass, 1.0)
    }

    /// A bound on the gradient's error that takes no pass over the data.
    pub fn quick_error(&self) -> ErrorNorms {
        let (mass, moved) = (self.total_mass, self.slack.of_product(self.total_mass, 1.0));
        let (rounding, moving) = (self.of_rounding, self.of_moving);
        ErrorNorms {
            dual: mass * rounding.dual + moved * moving.dual,
            euclidean: mass * rounding.euclidean + moved * moving.euclidean,
        }
    }

    /// Computes the `listed` features' gradients again with compensated sums, and bounds each
    /// feature's error alone. An unlisted one may be off by `unlisted_room`, in length, at no cost.
    pub fn refine(
        &self,
        problem: Problem<'_>,
        slopes: &[f64],
        (features, gradient): (&[u32], &mut [f64]),
        free: &[u32],
        unlisted_room: f64,
    ) -> Result<ErrorNorms> {
        let (view, targets) = (problem.view, problem.targets);
        let mut roundings = roundings_of_pass(problem)?;
        let mut rooms =
            memory::filled(view.features(), unlisted_room / libm::sqrt(problem.columns as f64))?;
        let is_free = |feature: u32| free.binary_search(&feature).is_ok();
        for (&feature, row) in features.iter().zip(gradient.chunks_mut(problem.columns)) {
            let (at, column) = (feature as usize, view.column(feature as usize));
            (roundings[at], rooms[at]) =
                (rounding_of_gradient(problem, targets.reduction.depth()), 0.0);
            for (entry, slopes) in row.iter_mut().zip(slopes.chunks(problem.rows)) {
                let product = || column.accurate_dot(&targets.shares, slopes) / view.factors[at];
                *entry = if is_free(feature) { 0.0 } else { product() };
            }
        }
        let mass = |feature| view.column(feature).absolute_dot(&self.masses);
        let mut masses = memory::collect((0..view.features()).map(mass))?;
        targets.reduction.sum(gradient);
        let rows = features.iter().zip(gradient.chunks_mut(problem.columns));
        rows.for_each(|(&feature, row)| view.mask(feature as usize, row));
        targets.reduction.sum(&mut masses);
        let error = |(at, &mass): (usize, &f64)| {
            let error = roundings[at] * mass + self.slack.of_product(mass, 1.0);
            if is_free(at as u32) {
                0.0
            } else {
                kernel::max(0.0, error / view.factors[at] - rooms[at])
            }
        };
        let mut errors = memory::collect(masses.iter().enumerate().map(error))?;
        for (at, error) in errors.iter_mut().enumerate().filter(|each| *each.1 > 0.0) {
            let most = rounding_of_gradient(problem, targets.reduction.depth()) * masses[at]
                + self.slack.of_product(masses[at], 1.0);
            if is_held_at_zero(problem, slopes, at, most) {
                *error = 0.0;
            }
        }
        problem.regulariser.error_norms(&errors)
    }
}
