//! A smooth loss that the product lacks: `Σₖ max(0, 1 − yₖzₖ)²`, one class against the rest.

use super::{Examples, Objective, variations};
use crate::design::Targets;
use crate::loss::hinge::sign;
use crate::loss::{ScoreLoss, SmoothLoss};
use crate::{Classes, Dataset, Grouping, Matrix, MixedNorm, Options, Penalty, rounding};

pub struct SquaredHinge;

/// `y`, for a place in an array over examples.
fn sign_at(targets: &Targets<'_>, at: usize) -> f64 {
    sign(targets.labels[at % targets.rows] as usize, at / targets.rows, targets.columns)
}

/// The mean over the examples of the sum over the columns of `term(place)`.
fn mean(targets: &Targets<'_>, mut term: impl FnMut(usize) -> f64) -> f64 {
    targets.mean_by_blocks(|start, terms| {
        for (row, sum) in (start..).zip(terms) {
            *sum = (0..targets.columns).map(|column| term(column * targets.rows + row)).sum();
        }
    })
}

impl ScoreLoss for SquaredHinge {
    fn of_example(&self, scores: &[f64], label: usize) -> f64 {
        let shortfall = |k: usize| (1.0 - sign(label, k, scores.len()) * scores[k]).max(0.0);
        (0..scores.len()).map(|k| shortfall(k) * shortfall(k)).sum()
    }

    fn margin(&self) -> f64 {
        1.0
    }

    /// Its root is a Euclidean norm of the shortfalls.
    fn upper_bound(&self, targets: &Targets<'_>, value: f64, score_errors: &[f64]) -> f64 {
        let root = libm::sqrt(value) + score_errors.iter().sum::<f64>();
        root * root * (1.0 + rounding::of_sum(targets.depth_of_mean() + targets.columns))
    }

    fn smooth(&self) -> Option<&dyn SmoothLoss> {
        Some(self)
    }
}

impl SmoothLoss for SquaredHinge {
    fn evaluate(&self, targets: &Targets<'_>, scores: &[f64], slopes: &mut [f64]) -> f64 {
        mean(targets, |at| {
            let shortfall = (1.0 - sign_at(targets, at) * scores[at]).max(0.0);
            slopes[at] = -2.0 * sign_at(targets, at) * shortfall;
            shortfall * shortfall
        })
    }

    fn curvatures(&self, slopes: &[f64], curvatures: &mut [f64]) {
        curvatures
            .iter_mut()
            .zip(slopes)
            .for_each(|(h, &slope)| *h = if slope == 0.0 { 0.0 } else { 2.0 });
    }

    fn most_curved_slopes(&self, targets: &Targets<'_>, slopes: &mut [f64]) {
        slopes.iter_mut().enumerate().for_each(|(at, slope)| *slope = -sign_at(targets, at));
    }

    fn slope_limit(&self) -> f64 {
        f64::INFINITY
    }

    fn clamp(&self, targets: &Targets<'_>, slopes: &mut [f64]) {
        let wrong = slopes
            .iter_mut()
            .enumerate()
            .filter(|(at, slope)| **slope * sign_at(targets, *at) > 0.0);
        wrong.for_each(|(_, slope)| *slope = 0.0);
    }

    /// `a − a²/4`, for a slope of size `a`.
    fn dual_value(&self, targets: &Targets<'_>, slopes: &[f64], scale: f64) -> f64 {
        mean(targets, |at| scale * slopes[at].abs() * (1.0 - 0.25 * scale * slopes[at].abs()))
    }

    fn dual_magnitude(&self, targets: &Targets<'_>, slopes: &[f64], _: f64) -> f64 {
        mean(targets, |at| slopes[at].abs() * (1.0 + 2.0 * slopes[at].abs()))
    }
}

#[test]
fn it_is_fitted_with_a_true_gap_under_every_structure() {
    let penalties = [
        Penalty::LASSO,
        Penalty::EXCLUSIVE,
        Penalty::EXCLUSIVE_FEATURE,
        Penalty::RIDGE,
        Penalty::GROUP,
        Penalty::GROUP_CLASS,
        Penalty::mixed(MixedNorm::new(1.5, 3.0, Grouping::Class).unwrap()),
    ];
    for (examples, penalty) in Examples::every_kind().iter().flat_map(|e| penalties.map(|p| (e, p)))
    {
        for options in variations(&Options::new().with_penalty(penalty)) {
            let objective = Objective { loss: &SquaredHinge, ..Objective::of(&options, 0.1) };
            objective.assert_true_gaps(examples, &options);
        }
    }
}

/// `(1 − w)² + λw` is least at `w = 1 − λ/2`.
#[test]
fn it_reaches_a_known_minimum() {
    let classes = Classes::numbered(2).unwrap();
    let data =
        Dataset::new(Matrix::row_major(2, 1, &[1.0, -1.0]).unwrap(), &[1, 0], &classes).unwrap();
    let options = Options::new().with_penalty(Penalty::LASSO).with_tol(1e-10);
    let fit =
        Objective { loss: &SquaredHinge, ..Objective::of(&options, 0.5) }.fit(&data, &options);
    let (minimum, gap) = (0.25 * 0.25 + 0.5 * 0.75, fit.gap.unwrap());
    assert!(gap <= 1e-10 * minimum && (fit.objective - minimum).abs() <= gap);
}
