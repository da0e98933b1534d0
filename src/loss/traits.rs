//! What a loss supplies to the solvers.
//!
//! A *slope* is the derivative of one example's loss in one of its scores. Slopes are *valid* where
//! the loss's conjugate is finite, and a dual point is a valid slope for every score.

use crate::Result;
use crate::design::Targets;
use crate::kernel::{self, vectorized};
use crate::rounding::{Slack, UNIT};

/// A convex loss of an example's scores, never negative.
pub(crate) trait ScoreLoss: Sync + 'static {
    /// The loss of one example of class `label`. It falls as the true class's score rises, and
    /// rises with the others.
    fn of_example(&self, scores: &[f64], label: usize) -> f64;

    /// The same for the example in one of the targets' rows, which may have a set of labels.
    fn of_row(&self, targets: &Targets<'_>, row: usize, scores: &[f64]) -> f64 {
        if targets.sets.is_none() {
            return self.of_example(scores, targets.labels[row] as usize);
        }
        let term =
            |(k, &z): (usize, &f64)| self.of_example(&[z], usize::from(targets.sign(row, k) > 0.0));
        scores.iter().enumerate().map(term).sum()
    }

    /// The constant that it adds to a score. That sum rounds too.
    fn margin(&self) -> f64;

    /// The most that underflow can hide of a mean loss.
    fn underflow(&self) -> f64 {
        0.0
    }

    /// An upper bound on the exact mean loss. It was computed as `value`, from scores that were off
    /// by at most their column's entry of `score_errors`.
    fn upper_bound(&self, targets: &Targets<'_>, value: f64, score_errors: &[f64]) -> f64;

    /// Whether it is a softmax over the columns, and so blind to a shift that they all share.
    /// Otherwise it is a sum of a term for each column.
    fn couples(&self, _targets: &Targets<'_>) -> bool {
        false
    }

    fn smooth(&self) -> Option<&dyn SmoothLoss>;
}

/// A loss with a continuous derivative.
pub(crate) trait SmoothLoss: ScoreLoss {
    /// The mean loss at these scores. It also writes their slopes.
    fn evaluate(&self, targets: &Targets<'_>, scores: &[f64], slopes: &mut [f64]) -> f64;

    /// Writes the second derivative in each score that has one of these slopes.
    fn curvatures(&self, slopes: &[f64], curvatures: &mut [f64]);

    /// `ν`, if the slopes are `P − Y` for probabilities `P`, and the Hessian is `ν(diag p − pp')`
    /// or its diagonal. A loss that [couples](ScoreLoss::couples) its columns has one.
    fn sharpness(&self) -> Option<f64> {
        None
    }

    /// Whether it is `Σ (1 − yz)₊²`, whose dual is a quadratic.
    fn squares_shortfalls(&self) -> bool {
        false
    }

    /// Writes slopes at which every score has much curvature, for damping a step.
    fn most_curved_slopes(&self, targets: &Targets<'_>, slopes: &mut [f64]);

    /// Writes intercepts to start from, and says whether they minimise the loss with no weights.
    fn null_intercepts(&self, _targets: &Targets<'_>, _intercepts: &mut [f64]) -> Result<bool> {
        Ok(false)
    }

    /// The largest valid slope's size: a power of two, or infinite. A valid slope stays so when it
    /// shrinks.
    fn slope_limit(&self) -> f64;

    /// Makes nearly valid slopes valid.
    fn clamp(&self, targets: &Targets<'_>, slopes: &mut [f64]);

    /// Minus the mean of the loss's conjugate at `scale·slopes`.
    fn dual_value(&self, targets: &Targets<'_>, slopes: &[f64], scale: f64) -> f64;

    /// A bound on the mean size of the terms of [`Self::dual_value`], whose result was `value`, and
    /// on how far below 0 it falls at slopes up to twice these. Errors are relative to this.
    fn dual_magnitude(&self, targets: &Targets<'_>, slopes: &[f64], value: f64) -> f64;

    /// Moves valid slopes to others nearby whose mean in each column is 0, as intercepts demand.
    /// Returns how near to exact that is.
    fn balance_intercepts(&self, targets: &Targets<'_>, slopes: &mut [f64]) -> Result<Slack> {
        Ok(balance_columns(targets, slopes))
    }
}

/// Balances the intercepts of a loss that is a sum over columns.
pub(super) fn balance_columns(targets: &Targets<'_>, slopes: &mut [f64]) -> Slack {
    let balance = |slopes: &mut [f64]| shrink_heavier_sign(targets, slopes);
    slopes.chunks_mut(targets.rows).map(balance).fold(Slack::default(), Slack::beside)
}

/// Gives each slope of such a loss the sign that is opposite to its example's, and at most this size.
pub(super) fn clamp_columns(targets: &Targets<'_>, slopes: &mut [f64], limit: f64) {
    vectorized!(for block in targets.blocks() {
        targets.for_each_column(
            block,
            #[inline(always)]
            |place, signs| {
                for (slope, y) in slopes[place].iter_mut().zip(signs) {
                    *slope = -y * kernel::min(kernel::max(-y * *slope, 0.0), limit);
                }
            },
        );
    });
}

/// Writes slopes of one size for such a loss.
pub(super) fn fill_columns(targets: &Targets<'_>, slopes: &mut [f64], size: f64) {
    for block in targets.blocks() {
        targets.for_each_column(block, |place, signs| {
            slopes[place].iter_mut().zip(signs).for_each(|(slope, y)| *slope = -y * size);
        });
    }
}

fn shrink_heavier_sign(targets: &Targets<'_>, slopes: &mut [f64]) -> Slack {
    let masses = |slopes: &[f64]| {
        let mut masses = [1.0, -1.0].map(|sign: f64| {
            let mass = |slope: f64, share: f64| share * kernel::max(sign * slope, 0.0);
            vectorized!(kernel::accurate_sum_of(slopes, &targets.shares, mass))
        });
        targets.reduction.sum(&mut masses);
        masses
    };
    let [up, down] = masses(slopes);
    let (heavier, ratio) = (if up > down { 1.0 } else { -1.0 }, up.min(down) / up.max(down));
    vectorized!(for slope in slopes.iter_mut() {
        *slope *= if heavier * *slope > 0.0 { kernel::max(ratio, 0.0) } else { 1.0 };
    });
    let [up, down] = masses(slopes);
    let rounding = targets.reduction.ranks() as f64 * UNIT * (up + down);
    Slack::of_imbalance((up - down).abs() + rounding, up + down)
}

#[cfg(test)]
mod tests {
    use super::shrink_heavier_sign;
    use crate::kernel::{LANES, accurate_sum_of};
    use crate::rounding::{Slack, UNIT, of_sum};
    use crate::tests::{Fixture, assert_close};
    use crate::{Loss, Options};
    use alloc::vec::Vec;

    #[test]
    fn the_heavier_sign_shrinks_to_the_lighter_but_for_its_slack() {
        Fixture::small(2).on_eight_ranks().viewed(&Options::new(), |problem| {
            let targets = problem.targets;
            for sign in [1.0, -1.0] {
                let with = |heavy: f64| (0..24).map(move |row| sign * [heavy, -0.3, 0.0][row % 3]);
                let mut slopes: Vec<f64> = with(1.2).collect();
                let slack = shrink_heavier_sign(targets, &mut slopes);
                assert!(slopes.iter().copied().eq(with(0.3)));
                let expected = Slack::of_imbalance(8.0 * UNIT * 0.2, 0.2);
                assert_close(slack.total, expected.total);
                assert_close(slack.relative, expected.relative);
            }
        });
    }

    #[test]
    fn the_slack_covers_what_shrinking_leaves() {
        Fixture::small(2).on_eight_ranks().viewed(&Options::new(), |problem| {
            let misses = (1..20).map(|pace| {
                let mut slopes: Vec<f64> =
                    (0..24).map(|row| libm::sin(f64::from(pace * row))).collect();
                let slack = shrink_heavier_sign(problem.targets, &mut slopes);
                let [up, down] = [1.0, -1.0].map(|sign: f64| {
                    let mass = |slope: f64, share: f64| share * (sign * slope).max(0.0);
                    8.0 * accurate_sum_of(&slopes, &problem.targets.shares, mass)
                });
                assert_close(slack.total, 2.0 * ((up - down).abs() + 9.0 * UNIT * (up + down)));
                (up - down).abs()
            });
            assert!(misses.sum::<f64>() > 0.0);
        });
    }

    /// Many examples, so that the depth of their sum shows.
    #[test]
    fn an_upper_bound_covers_the_scores_errors_and_the_sums_rounding() {
        for (loss, depth, moved) in [
            (Loss::log(0.0, 2.0).unwrap(), 512 / LANES + 4200 / 512, 3.0 * libm::exp(2.0)),
            (Loss::HINGE, 4200 / LANES, 3.75),
        ] {
            Fixture::tall().viewed(&Options::new().with_loss(loss), |problem| {
                let bound = |errors: &[f64]| problem.loss.upper_bound(problem.targets, 3.0, errors);
                assert_eq!(bound(&[0.0; 3]), 3.0 * (1.0 + of_sum(depth + 3)));
                assert_close(bound(&[0.25, 0.5, 0.0]), moved);
            });
        }
    }
}
