//! One group's weights under `radius·‖x‖₂`, with a threshold and bounds on each.

use super::root::rising_root;
use crate::kernel::{self, max, min};
use crate::norm::vector::Exponent;

/// Newton's method for a feasible scale ends in far fewer steps.
const MOST_STEPS: usize = 100;

/// Some rows of a matrix.
#[derive(Clone, Copy)]
pub(crate) struct GroupBlock<'a> {
    pub slots: &'a [u32],
    pub columns: usize,
    pub radius: f64,
}

impl GroupBlock<'_> {
    /// The row, the column and the position of each entry.
    pub fn entries(self) -> impl Iterator<Item = (usize, usize, usize)> {
        let row = move |&slot: &u32| {
            (0..self.columns).map(move |k| (slot as usize, k, slot as usize * self.columns + k))
        };
        self.slots.iter().flat_map(row)
    }

    fn rows(self, matrix: &[f64]) -> impl Iterator<Item = &[f64]> + Clone {
        self.slots.iter().map(move |&slot| &matrix[slot as usize * self.columns..][..self.columns])
    }

    pub fn length(self, matrix: &[f64]) -> f64 {
        Exponent::TWO.norm_of_rows(self.rows(matrix).map(|row| row.iter().copied()))
    }

    /// `‖(scale·|g| − threshold)₊‖`, with a threshold for each column. The block stays at zero while
    /// that is within its radius.
    pub fn excess(self, gradient: &[f64], thresholds: &[f64], scale: f64) -> f64 {
        let over = move |(g, threshold): (&f64, &f64)| max(0.0, scale * g.abs() - threshold);
        Exponent::TWO
            .norm_of_rows(self.rows(gradient).map(|row| row.iter().zip(thresholds).map(over)))
    }

    /// The largest scale, up to `most`, at which the excess is within the radius.
    ///
    /// The excess is convex in the scale, so Newton's method falls to it from above.
    pub fn feasible_scale(self, gradient: &[f64], thresholds: &[f64], most: f64) -> f64 {
        let terms =
            || self.rows(gradient).flat_map(|row| row.iter().map(|g| g.abs()).zip(thresholds));
        if most.is_finite() && self.excess(gradient, thresholds, most) <= self.radius {
            return most;
        }
        let mut scale =
            terms().fold(most, |scale, (g, threshold)| min((threshold + self.radius) / g, scale));
        for _ in 0..MOST_STEPS {
            let excess = self.excess(gradient, thresholds, scale);
            let slope: f64 =
                terms().map(|(g, threshold)| max(0.0, scale * g - threshold) / excess * g).sum();
            let next = scale - (excess - self.radius) / slope;
            if excess <= self.radius || next >= scale || scale.is_infinite() {
                return scale;
            }
            scale = max(next, 0.0);
        }
        0.0
    }
}

/// The magnitude `x` of one weight, whose own cost is `½·curvature·x² − force·x` up to its cap.
#[derive(Clone, Copy)]
pub(crate) struct Pull {
    /// Positive: what is left of a gradient after its threshold.
    pub force: f64,
    /// `force/curvature`, where the weight would go alone. It may be infinite.
    pub reach: f64,
    pub cap: f64,
}

impl Pull {
    /// `‖x‖`, where `x` minimises the weights' own costs plus `radius·‖x‖`. It is infinite if there is no
    /// minimum, and if the radius is 0.
    ///
    /// A weight below its cap is `η/(η/reach + radius/force)` in a block of length `η`. The reciprocal of
    /// the length of these ratios is nearly linear in `η` (Moré and Sorensen 1983).
    pub fn joint_length(pulls: &[Self], radius: f64) -> f64 {
        if radius == 0.0 {
            return f64::INFINITY;
        }
        if Exponent::TWO.norm(pulls.iter().map(|pull| pull.force)) <= radius {
            return 0.0;
        }
        let longest = Exponent::TWO.norm(pulls.iter().map(|pull| min(pull.reach, pull.cap)));
        let equation = |length: f64| {
            let (mut squares, mut fall) = (0.0, 0.0);
            for pull in pulls {
                let (free, capped) =
                    (1.0 / (length / pull.reach + radius / pull.force), pull.cap / length);
                let (ratio, rate) =
                    if capped < free { (capped, 1.0 / length) } else { (free, free / pull.reach) };
                (squares, fall) = (squares + ratio * ratio, fall + ratio * ratio * rate);
            }
            let inverse = 1.0 / libm::sqrt(squares);
            (inverse - 1.0, inverse * (fall / squares))
        };
        rising_root(equation, longest)
    }

    /// The weight's magnitude in a block of that length.
    #[inline(always)]
    pub fn size_at(self, length: f64, radius: f64) -> f64 {
        let restraint = if radius > 0.0 { radius / self.force / length } else { 0.0 };
        kernel::min(
            if restraint == 0.0 { self.reach } else { 1.0 / (1.0 / self.reach + restraint) },
            self.cap,
        )
    }
}
