//! What rounding may hide in the dual objective and in its gradient.
//!
//! No column has a value above 1. So a gradient's error is at most a share of the total mass, and
//! more sharply of `Σ|x|·mass`. That share is the sum's rounding plus the dual point's slack.

use crate::data::Column;
use crate::kernel::{self, Sum, vectorized};
use crate::problem::Problem;
use crate::problem::regulariser::ErrorNorms;
use crate::problem::softmax::BLOCK;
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
    /// Each example's largest offset, doubled: the most that moving its mass can change.
    offsets: Vec<f64>,
    masses: Vec<f64>,
    total_mass: f64,
    slack: Slack,
}

/// The relative error of a gradient whose sum has this depth. An example's own slope is a sum too.
fn rounding_of_gradient(problem: &Problem, depth: usize) -> f64 {
    (depth + problem.columns + TERM_ROUNDINGS) as f64 * UNIT
}

impl Allowance {
    pub fn new(problem: &Problem) -> Result<Self> {
        let inverse = |&factor: &f64| if factor > 0.0 { 1.0 / factor } else { 0.0 };
        let mut errors = memory::collect(problem.factors.iter().map(inverse))?;
        let of_moving = ErrorNorms::of_rows(problem, &errors);
        for (feature, error) in errors.iter_mut().enumerate() {
            *error *= rounding_of_gradient(problem, problem.depth_of_gradient(feature));
        }
        let mut offsets = memory::zeros(problem.offsets.as_ref().map_or(0, |_| problem.rows))?;
        for column in problem.offsets.iter().flat_map(|offsets| offsets.chunks(problem.rows)) {
            offsets
                .iter_mut()
                .zip(column)
                .for_each(|(top, o)| *top = kernel::max(*top, 2.0 * o.abs()));
        }
        Ok(Self {
            of_rounding: ErrorNorms::of_rows(problem, &errors),
            of_moving,
            offsets,
            masses: memory::zeros(problem.rows)?,
            total_mass: 0.0,
            slack: Slack::default(),
        })
    }

    /// Takes up a dual point.
    pub fn weigh(&mut self, problem: &Problem, slopes: &[f64], slack: Slack) {
        problem.wrong_masses(slopes, &mut self.masses);
        (self.total_mass, self.slack) = (vectorized!(kernel::sum(&self.masses)), slack);
    }

    /// The error in the loss's part of the dual objective, which was computed as `value`.
    ///
    /// That part is an entropy, which is concave and not negative, plus a term linear in the offsets.
    pub fn of_dual_loss(&self, problem: &Problem, value: f64) -> f64 {
        let offsets = kernel::dot(&self.offsets, &self.masses);
        let depth = problem.rows.min(BLOCK) / 16 + problem.rows / BLOCK + 2 * problem.columns;
        let share = rounding::of_sum(depth) + self.slack.dilution;
        share * (value.abs() + 2.0 * offsets)
            + self.slack.of_product(offsets, kernel::largest(&self.offsets))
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
        problem: &Problem,
        slopes: &[f64],
        (features, gradient): (&[u32], &mut [f64]),
        free: &[u32],
        unlisted_room: f64,
    ) -> Result<ErrorNorms> {
        let mut errors = memory::zeros(problem.features())?;
        let mut listed = features.iter().zip(gradient.chunks_mut(problem.columns)).peekable();
        let room = unlisted_room / libm::sqrt(problem.columns as f64);
        for (feature, error) in errors.iter_mut().enumerate() {
            let row = listed.next_if(|row| *row.0 as usize == feature);
            if free.binary_search(&(feature as u32)).is_ok() {
                continue;
            }
            let (column, factor, mut mass) =
                (problem.x.get(feature), problem.factors[feature], 0.0);
            column.for_each(|row, x| mass += x.abs() * self.masses[row]);
            let error_at = |depth: usize| {
                (rounding_of_gradient(problem, depth) * mass + self.slack.of_product(mass, 1.0))
                    / factor
            };
            let Some((_, row)) = row else {
                *error = kernel::max(0.0, error_at(problem.depth_of_gradient(feature)) - room);
                continue;
            };
            for (entry, slopes) in row.iter_mut().zip(slopes.chunks(problem.rows)) {
                *entry = accurate_gradient(column, &problem.shares, slopes) / factor;
            }
            *error = error_at(0);
        }
        Ok(ErrorNorms::of_rows(problem, &errors))
    }
}

fn accurate_gradient(column: Column<'_>, shares: &[f64], slopes: &[f64]) -> f64 {
    let mut sum = Sum::default();
    column.for_each(|row, x| sum.add(x * (shares[row] * slopes[row])));
    sum.value()
}
