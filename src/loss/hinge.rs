//! The one-against-the-rest hinge loss, `Σ_k max(0, 1 − y_k z_k)`.

use super::{ScoreLoss, SmoothLoss};
use crate::design::Targets;
use crate::{kernel, rounding};

/// `y_k`: +1 if `column` scores the class `label`, else −1. A lone column scores class 1.
#[inline]
pub(crate) fn sign(label: usize, column: usize, columns: usize) -> f64 {
    if label == column + usize::from(columns == 1) { 1.0 } else { -1.0 }
}

pub(super) fn evaluate(scores: &[f64], label: usize, mut gradient: Option<&mut [f64]>) -> f64 {
    let mut loss = 0.0;
    for (column, score) in scores.iter().enumerate() {
        let sign = sign(label, column, scores.len());
        let shortfall = (1.0 - sign * score).max(0.0);
        loss += shortfall;
        if let Some(gradient) = &mut gradient {
            gradient[column] = if shortfall > 0.0 { -sign } else { 0.0 };
        }
    }
    loss
}

pub(super) struct HingeLoss;

impl ScoreLoss for HingeLoss {
    fn of_example(&self, scores: &[f64], label: usize) -> f64 {
        evaluate(scores, label, None)
    }

    fn margin(&self) -> f64 {
        1.0
    }

    /// No slope is above 1.
    fn upper_bound(&self, targets: &Targets<'_>, value: f64, score_errors: &[f64]) -> f64 {
        let depth = targets.rows / kernel::LANES + targets.columns;
        (value + score_errors.iter().sum::<f64>()) * (1.0 + rounding::of_sum(depth))
    }

    fn smooth(&self) -> Option<&dyn SmoothLoss> {
        None
    }
}
