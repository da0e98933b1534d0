//! Safe screening: which features' gradients may have reached their thresholds.
//!
//! Let `θ` be the residuals over the thresholds, so that a feature's level is the size of `x'θ`.
//! Between two passes it moves by at most `‖x‖₁‖Δθ‖∞`, and by at most `‖x‖₂‖Δθ‖₂`. Two clocks add up
//! those changes of `θ`, and a feature is looked at again only when both have used up its slack.

use crate::kernel::{self, vectorized};
use crate::problem::Problem;
use crate::{Result, memory, rounding};
use alloc::vec::Vec;

#[derive(Default)]
pub(super) struct Screen {
    /// `θ` at the last pass. It starts at 0, where every level is 0.
    previous: Vec<f64>,
    /// `factor/‖x‖₁` and `factor/‖x‖₂`: the time that each clock takes to move a level by 1.
    paces: [Vec<f64>; 2],
    clocks: [f64; 2],
    deadlines: [Vec<f64>; 2],
    /// `‖θ‖∞` now, which alone clears the features with few entries.
    size: f64,
    per_example: [Vec<f64>; 2],
    due: Vec<bool>,
    /// A level is computed to within this share of the time that a clock has run.
    rounding: f64,
}

impl Screen {
    /// A feature that is skipped has at most this level. The margin below 1 covers rounding.
    const LEVEL: f64 = 1.0 - 2.0 * Self::MARGIN;
    /// An error of this much in a skipped feature's level leaves it this much below 1.
    pub const MARGIN: f64 = 1e-6;

    fn measure_columns(&mut self, problem: &Problem) -> Result<()> {
        self.paces = [memory::zeros(problem.features())?, memory::zeros(problem.features())?];
        vectorized!(for (feature, factor) in problem.factors.iter().enumerate() {
            let x = problem.x.get(feature).values();
            self.paces[0][feature] = (factor / kernel::sum_of(x, x, |x, _| x.abs())).min(f64::MAX);
            self.paces[1][feature] = (factor / libm::sqrt(kernel::dot(x, x))).min(f64::MAX);
        });
        self.per_example = [memory::zeros(problem.rows)?, memory::zeros(problem.rows)?];
        self.due = memory::filled(problem.features(), false)?;
        self.rounding = rounding::of_sum(problem.rows + problem.columns);
        self.restart(problem)
    }

    fn restart(&mut self, problem: &Problem) -> Result<()> {
        memory::refill(&mut self.previous, problem.rows * problem.columns, 0.0)?;
        self.clocks = [0.0; 2];
        let deadlines =
            |paces: &[f64]| memory::collect(paces.iter().map(|pace| Self::LEVEL * pace));
        self.deadlines = [deadlines(&self.paces[0])?, deadlines(&self.paces[1])?];
        Ok(())
    }

    /// Moves the clocks on to these slopes. A level is the Euclidean length of a gradient's row if
    /// `by_length`, and otherwise its largest entry.
    pub fn advance(
        &mut self,
        problem: &Problem,
        slopes: &[f64],
        thresholds: &[f64],
        by_length: bool,
    ) -> Result<()> {
        if self.previous.is_empty() {
            self.measure_columns(problem)?;
        } else if self.clocks[0] > 1e6 * self.size || !self.clocks[1].is_finite() {
            // The clocks have outgrown the slack that they must resolve.
            self.restart(problem)?;
        }
        // Changes are squared in units of the smallest threshold, where they cannot overflow.
        let unit = thresholds.iter().copied().fold(f64::INFINITY, f64::min);
        let [changes, sizes] = &mut self.per_example;
        changes.fill(0.0);
        sizes.fill(0.0);
        let mut total = 0.0;
        let columns = self.previous.chunks_mut(problem.rows).zip(slopes.chunks(problem.rows));
        vectorized!(for ((previous, slopes), threshold) in columns.zip(thresholds) {
            let inverse = 1.0 / threshold;
            let thetas = || {
                problem.shares.iter().zip(slopes).map(move |(share, slope)| share * slope * inverse)
            };
            previous.iter_mut().zip(thetas()).for_each(|(old, theta)| *old = (theta - *old) * unit);
            let squares = kernel::dot(previous, previous);
            total = if by_length { total + squares } else { kernel::max(total, squares) };
            absorb_squares(changes, previous, 1.0, by_length);
            previous.iter_mut().zip(thetas()).for_each(|(old, theta)| *old = theta);
            absorb_squares(sizes, previous, unit, by_length);
        });
        let root = |square: f64| libm::sqrt(square + 1e-300) / unit;
        self.clocks[0] += root(vectorized!(kernel::largest(changes)));
        self.clocks[1] += root(total);
        self.size = root(vectorized!(kernel::largest(sizes)));
        Ok(())
    }

    /// Lists the features that are due for a look, and those in `held`.
    pub fn unsettled(&mut self, held: &[u32], out: &mut Vec<u32>) -> Result<()> {
        let ([first, second], size) = (self.clocks, self.size / Self::LEVEL);
        let limits = self.deadlines[0].iter().zip(&self.deadlines[1]).zip(&self.paces[0]);
        vectorized!(for (due, ((&a, &b), &pace)) in self.due.iter_mut().zip(limits) {
            *due = !((first < a) | (second < b) | (size < pace));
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
        for clock in 0..2 {
            let slack = (Self::LEVEL - level) * self.paces[clock][feature];
            self.deadlines[clock][feature] = (1.0 - self.rounding) * self.clocks[clock] + slack;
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
