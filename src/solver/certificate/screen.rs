//! Safe screening: which features' gradients may have reached their thresholds.
//!
//! Let `θ` be the residuals over the thresholds, so that a feature's level is the size of `x'θ`.
//! Between two passes it moves by at most `‖x‖₁‖Δθ‖∞`, and by at most `‖x‖₂‖Δθ‖₂`. The *distance* that
//! `θ` has travelled is added up in both norms, and a feature is looked at again only when both have
//! used up its slack.

use crate::kernel::{self, vectorized};
use crate::penalty::Thresholds;
use crate::problem::Problem;
use crate::{Result, memory, rounding};
use alloc::vec::Vec;

/// Past this multiple of `‖θ‖∞`, a distance has outgrown the slack that it must resolve.
const LONGEST_DISTANCE: f64 = 1e6;
/// Covers what underflow takes from a sum of squares.
const UNDERFLOW: f64 = 1e-300;

#[derive(Default)]
pub(super) struct Screen {
    /// `θ` at the last pass. It starts at 0, where every level is 0.
    previous: Vec<f64>,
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
        self.rounding =
            rounding::of_sum(reduction.sum_of(problem.rows as f64) as usize + problem.columns);
        self.restart(problem)
    }

    fn restart(&mut self, problem: Problem<'_>) -> Result<()> {
        memory::refill(&mut self.previous, problem.rows * problem.columns, 0.0)?;
        self.distances = [0.0; 2];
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
        let [changes, sizes] = &mut self.per_example;
        changes.fill(0.0);
        sizes.fill(0.0);
        let mut squares = memory::zeros(problem.columns)?;
        let columns = self.previous.chunks_mut(problem.rows).zip(slopes.chunks(problem.rows));
        vectorized!(for (((previous, slopes), threshold), square) in
            columns.zip(thresholds.values()).zip(&mut squares)
        {
            let inverse = 1.0 / threshold;
            let thetas = || {
                problem
                    .targets
                    .shares
                    .iter()
                    .zip(slopes)
                    .map(move |(share, slope)| share * slope * inverse)
            };
            previous.iter_mut().zip(thetas()).for_each(|(old, theta)| *old = (theta - *old) * unit);
            *square = kernel::dot(previous, previous);
            absorb_squares(changes, previous, 1.0, by_length);
            previous.iter_mut().zip(thetas()).for_each(|(old, theta)| *old = theta);
            absorb_squares(sizes, previous, unit, by_length);
        });
        let mut largest = vectorized!([kernel::largest(changes), kernel::largest(sizes)]);
        reduction.max(&mut largest);
        reduction.sum(&mut squares);
        let root = |square: f64| libm::sqrt(square + UNDERFLOW) / unit;
        self.distances[0] += root(largest[0]);
        self.distances[1] +=
            root(if by_length { squares.iter().sum() } else { kernel::largest(&squares) });
        self.size = root(largest[1]);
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

/// Adds each `(unit·value)²` to its total, or else keeps the larger of the two.
#[inline(always)]
fn absorb_squares(totals: &mut [f64], values: &[f64], unit: f64, add: bool) {
    let pairs = totals.iter_mut().zip(values.iter().map(|value| (unit * value) * (unit * value)));
    if add {
        pairs.for_each(|(total, square)| *total += square);
    } else {
        pairs.for_each(|(total, square)| *total = kernel::max(*total, square));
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
