//! Safe screening: which features' gradients may have reached their thresholds.
//!
//! Let `θ` be the residuals over the thresholds, so that a feature's level is the size of `x'θ`.
//! Between two passes it moves by at most `‖x‖₁‖Δθ‖∞`, and by at most `‖x‖₂‖Δθ‖₂`. The *distance* that
//! `θ` has travelled is added up in both norms, and a feature is looked at again only when both have
//! used up its slack.

use crate::design::ROW_BLOCK;
use crate::kernel::{self, vectorized};
use crate::penalty::Thresholds;
use crate::problem::Problem;
use crate::{Result, memory, rounding};
use alloc::vec::Vec;

/// Past this multiple of `‖θ‖∞`, a distance has outgrown the slack that it must resolve.
const LONGEST_DISTANCE: f64 = 1e6;
/// Covers what underflow takes from a sum of squares.
const UNDERFLOW: f64 = 1e-300;
/// Covers the rounding of a value to single precision, with its underflow.
const SINGLE_ROUNDING: f64 = f32::EPSILON as f64;
const SINGLE_UNDERFLOW: f64 = 1e-44;

#[derive(Default)]
pub(super) struct Screen {
    /// `θ` at the last pass, times `unit` and in single precision. It starts at 0, where every level is 0.
    previous: Vec<f32>,
    unit: f64,
    /// `factor/‖x‖₁` and `factor/‖x‖₂`: the distance in each norm that can move a level by 1.
    radii: [Vec<f64>; 2],
    distances: [f64; 2],
    /// For each feature, the distances at which its slack is used up.
    limits: [Vec<f64>; 2],
    /// `‖θ‖∞` now, which alone clears the features with few entries.
    size: f64,
    per_example: [Vec<f64>; 2],
    due: Vec<bool>,
    /// A level is computed to within this share of a distance.
    rounding: f64,
    root_of_rows: f64,
}

impl Screen {
    /// A feature that is skipped has at most this level. The margin below 1 covers rounding.
    const LEVEL: f64 = 1.0 - 2.0 * Self::MARGIN;
    /// An error of this much in a skipped feature's level leaves it this much below 1.
    pub const MARGIN: f64 = 1e-6;

    fn measure_columns(&mut self, problem: Problem<'_>) -> Result<()> {
        self.radii =
            [memory::zeros(problem.view.features())?, memory::zeros(problem.view.features())?];
        let [absolute, euclidean] = &mut self.radii;
        vectorized!(for (feature, (sum, squares)) in
            absolute.iter_mut().zip(&mut *euclidean).enumerate()
        {
            let column = problem.view.column(feature);
            (*sum, *squares) = (column.absolute_sum(), column.squares());
        });
        let reduction = problem.targets.reduction;
        reduction.sum(absolute);
        reduction.sum(euclidean);
        for ((absolute, euclidean), factor) in
            absolute.iter_mut().zip(euclidean).zip(&problem.view.factors)
        {
            *absolute = (factor / *absolute).min(f64::MAX);
            *euclidean = (factor / libm::sqrt(*euclidean)).min(f64::MAX);
        }
        self.per_example = [memory::zeros(problem.rows)?, memory::zeros(problem.rows)?];
        self.due = memory::filled(problem.view.features(), false)?;
        let rows = problem.targets.all_rows;
        (self.rounding, self.root_of_rows) =
            (rounding::of_sum(rows as usize + problem.columns), libm::sqrt(rows));
        self.restart(problem)
    }

    fn restart(&mut self, problem: Problem<'_>) -> Result<()> {
        memory::refill(&mut self.previous, problem.rows * problem.columns, 0.0)?;
        (self.distances, self.size) = ([0.0; 2], 0.0);
        let limits =
            |radii: &[f64]| memory::collect(radii.iter().map(|radius| Self::LEVEL * radius));
        self.limits = [limits(&self.radii[0])?, limits(&self.radii[1])?];
        Ok(())
    }

    /// Adds the way to these slopes to the distances.
    pub fn advance(
        &mut self,
        problem: Problem<'_>,
        slopes: &[f64],
        thresholds: &Thresholds,
    ) -> Result<()> {
        let (by_length, reduction) = (thresholds.is_by_length(), problem.targets.reduction);
        if self.previous.is_empty() {
            self.measure_columns(problem)?;
        } else if self.distances[0] > LONGEST_DISTANCE * self.size || !self.distances[1].is_finite()
        {
            self.restart(problem)?;
        }
        // Changes are squared in units of the smallest threshold, where they cannot overflow.
        let unit = thresholds.least();
        let earlier_unit = if self.size > 0.0 { self.unit } else { unit };
        let [changes, sizes] = &mut self.per_example;
        changes.fill(0.0);
        sizes.fill(0.0);
        let (mut squares, mut moves) = (memory::zeros(problem.columns)?, [0.0; ROW_BLOCK]);
        let columns = self.previous.chunks_mut(problem.rows).zip(slopes.chunks(problem.rows));
        vectorized!(for (((previous, slopes), threshold), square) in
            columns.zip(thresholds.values()).zip(&mut squares)
        {
            let (scale, rescale) = (unit / threshold, unit / earlier_unit);
            for (block, shares) in problem.targets.shares.chunks(ROW_BLOCK).enumerate() {
                let (rows, count) =
                    (block * ROW_BLOCK..block * ROW_BLOCK + shares.len(), shares.len());
                let (previous, slopes) = (&mut previous[rows.clone()], &slopes[rows.clone()]);
                let (changes, sizes) = (&mut changes[rows.clone()], &mut sizes[rows]);
                let absorb = |total: f64, square: f64| {
                    if by_length { total + square } else { kernel::max(total, square) }
                };
                for i in 0..count {
                    let theta = shares[i] * slopes[i] * scale;
                    let change = theta - f64::from(previous[i]) * rescale;
                    (previous[i], moves[i]) = (theta as f32, change * change);
                    (changes[i], sizes[i]) =
                        (absorb(changes[i], moves[i]), absorb(sizes[i], theta * theta));
                }
                *square += kernel::sum(&moves[..count]);
            }
        });
        let mut largest = vectorized!([kernel::largest(changes), kernel::largest(sizes)]);
        reduction.max(&mut largest);
        reduction.sum(&mut squares);
        let root = |square: f64| libm::sqrt(square + UNDERFLOW) / unit;
        // What each example's earlier `θ` lost when it was stored.
        let lost =
            SINGLE_ROUNDING * self.size + SINGLE_UNDERFLOW * problem.columns as f64 / earlier_unit;
        self.distances[0] += root(largest[0]) + lost;
        self.distances[1] += lost * self.root_of_rows
            + root(if by_length { squares.iter().sum() } else { kernel::largest(&squares) });
        (self.size, self.unit) = (root(largest[1]), unit);
        Ok(())
    }

    /// Lists the features that are due for a look, and those in `held`.
    pub fn unsettled(&mut self, held: &[u32], out: &mut Vec<u32>) -> Result<()> {
        let ([first, second], size) = (self.distances, self.size / Self::LEVEL);
        let limits = self.limits[0].iter().zip(&self.limits[1]).zip(&self.radii[0]);
        vectorized!(for (due, ((&a, &b), &radius)) in self.due.iter_mut().zip(limits) {
            *due = !((first < a) | (second < b) | (size < radius));
        });
        held.iter().for_each(|&feature| self.due[feature as usize] = true);
        let (count, mut end) = (vectorized!(self.due.iter().filter(|&&due| due).count()), 0);
        memory::resize(out, count + 1, 0)?;
        for (feature, &due) in self.due.iter().enumerate() {
            out[end] = feature as u32;
            end += usize::from(due);
        }
        out.truncate(count);
        Ok(())
    }

    /// Notes a feature's level at this pass.
    #[inline]
    pub fn record(&mut self, feature: usize, level: f64) {
        for norm in 0..2 {
            let slack = (Self::LEVEL - level) * self.radii[norm][feature];
            self.limits[norm][feature] = (1.0 - self.rounding) * self.distances[norm] + slack;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Screen;
    use crate::tests::Fixture;
    use crate::{Options, rounding};

    #[test]
    fn a_limit_allows_for_the_rounding_of_its_distance() {
        let mut screen = Screen::default();
        Fixture::small(3)
            .viewed(&Options::new(), |problem| screen.measure_columns(problem.smooth().unwrap()))
            .unwrap();
        screen.distances = [4.0, 8.0];
        screen.record(1, Screen::LEVEL);
        let kept = 1.0 - rounding::of_sum(24 + 3);
        assert_eq!([screen.limits[0][1], screen.limits[1][1]], [4.0 * kept, 8.0 * kept]);
    }
}
