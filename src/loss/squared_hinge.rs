//! The one-against-the-rest squared hinge loss, `Σₖ max(0, 1 − yₖzₖ)²`.

use super::hinge::sign;
use super::traits::{clamp_columns, fill_columns};
use super::{ScoreLoss, SmoothLoss};
use crate::design::Targets;
use crate::kernel::{self, vectorized};
use crate::{Result, rounding};

/// The squares of shortfalls under 10⁻¹⁵⁰ may underflow.
const UNDERFLOW: f64 = 1e-290;

pub(super) fn evaluate(scores: &[f64], label: usize, mut gradient: Option<&mut [f64]>) -> f64 {
    let mut loss = 0.0;
    for (column, score) in scores.iter().enumerate() {
        let sign = sign(label, column, scores.len());
        let shortfall = (1.0 - sign * score).max(0.0);
        loss += shortfall * shortfall;
        gradient.iter_mut().for_each(|gradient| gradient[column] = 0.0 - 2.0 * sign * shortfall);
    }
    loss
}

pub(super) struct SquaredHinge;

impl ScoreLoss for SquaredHinge {
    fn of_example(&self, scores: &[f64], label: usize) -> f64 {
        evaluate(scores, label, None)
    }

    fn margin(&self) -> f64 {
        1.0
    }

    fn underflow(&self) -> f64 {
        UNDERFLOW
    }

    /// Its root is a Euclidean norm of the shortfalls, so the triangle inequality applies.
    fn upper_bound(&self, targets: &Targets<'_>, value: f64, score_errors: &[f64]) -> f64 {
        let root = libm::sqrt(value + UNDERFLOW) + score_errors.iter().sum::<f64>();
        root * root * (1.0 + rounding::of_sum(targets.depth_of_mean() + targets.columns))
    }

    fn smooth(&self) -> Option<&dyn SmoothLoss> {
        Some(self)
    }
}

impl SmoothLoss for SquaredHinge {
    fn evaluate(&self, targets: &Targets<'_>, scores: &[f64], slopes: &mut [f64]) -> f64 {
        targets.mean_by_blocks(|start, losses| {
            vectorized!(targets.for_each_column(
                start..start + losses.len(),
                #[inline(always)]
                |place, signs| {
                    let outs = slopes[place.clone()].iter_mut().zip(&mut *losses);
                    for ((slope, loss), (z, y)) in outs.zip(scores[place].iter().zip(signs)) {
                        // A score that is NaN must show in the loss.
                        let shortfall = kernel::max(0.0, 1.0 - y * z);
                        (*slope, *loss) = (-2.0 * y * shortfall, *loss + shortfall * shortfall);
                    }
                }
            ));
        })
    }

    fn curvatures(&self, slopes: &[f64], curvatures: &mut [f64]) {
        vectorized!(for (curvature, &slope) in curvatures.iter_mut().zip(slopes) {
            *curvature = if slope == 0.0 { 0.0 } else { 2.0 };
        });
    }

    fn squares_shortfalls(&self) -> bool {
        true
    }

    fn most_curved_slopes(&self, targets: &Targets<'_>, slopes: &mut [f64]) {
        fill_columns(targets, slopes, 1.0);
    }

    /// The mean of the signs.
    fn null_intercepts(&self, targets: &Targets<'_>, intercepts: &mut [f64]) -> Result<bool> {
        for (intercept, [others, members]) in intercepts.iter_mut().zip(targets.priors()?) {
            *intercept = (members - others) / (members + others);
        }
        Ok(targets.offsets.is_none())
    }

    fn slope_limit(&self) -> f64 {
        f64::INFINITY
    }

    fn clamp(&self, targets: &Targets<'_>, slopes: &mut [f64]) {
        clamp_columns(targets, slopes, f64::MAX);
    }

    /// `a − a²/4`, for a slope of size `a`.
    fn dual_value(&self, targets: &Targets<'_>, slopes: &[f64], scale: f64) -> f64 {
        mean_of_sizes(targets, slopes, |a| scale * a * (1.0 - 0.25 * scale * a))
    }

    fn dual_magnitude(&self, targets: &Targets<'_>, slopes: &[f64], _: f64) -> f64 {
        mean_of_sizes(targets, slopes, |a| a * (1.0 + 2.0 * a))
    }
}

/// The mean over the examples of the sum over the columns of `term(|slope|)`.
fn mean_of_sizes(targets: &Targets<'_>, slopes: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    targets.mean_by_blocks(|start, sums| {
        vectorized!(for slopes in slopes.chunks(targets.rows) {
            sums.iter_mut()
                .zip(&slopes[start..])
                .for_each(|(sum, slope)| *sum += term(slope.abs()));
        });
    })
}
