//! The log loss over all examples, in vector loops.
//!
//! Its derivative in the scores is kept as *slopes*, `P − Y`: a wrong class's probability, and for
//! the true class minus their sum. Unlike `P`, they keep their relative accuracy in a close fit.
//!
//! Two classes share one column, and multi-label data has such a column for each label.

mod dual;
pub(super) mod example;

use crate::Result;
use crate::design::{ROW_BLOCK, Targets};
use crate::kernel::{self, Fma, fused, max, vectorized};
use crate::loss::traits::{balance_columns, clamp_columns, fill_columns};
use crate::loss::{ScoreLoss, SmoothLoss};
use crate::rounding::{self, Slack};

/// The loss leaves out terms below e⁻⁷⁰⁰.
const UNDERFLOW: f64 = 1e-290;
/// The prior of a class with no weight, as in a fold: too small to matter.
const ABSENT_PRIOR: f64 = 1e-16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct LogLoss {
    pub margin: f64,
    pub nu: f64,
}

impl ScoreLoss for LogLoss {
    fn of_example(&self, scores: &[f64], label: usize) -> f64 {
        example::evaluate(self.margin, self.nu, scores, label, None)
    }

    fn margin(&self) -> f64 {
        self.margin
    }

    fn underflow(&self) -> f64 {
        UNDERFLOW
    }

    /// `ln(1 + S·eˣ) ≤ eˣ·ln(1 + S)`.
    fn upper_bound(&self, targets: &Targets<'_>, value: f64, score_errors: &[f64]) -> f64 {
        let growth = libm::exp(2.0 * self.nu * kernel::largest(score_errors));
        let rounding = rounding::of_sum(targets.depth_of_mean() + targets.columns);
        (value + UNDERFLOW) * growth * (1.0 + rounding)
    }

    fn couples(&self, targets: &Targets<'_>) -> bool {
        targets.has_rival_columns()
    }

    fn smooth(&self) -> Option<&dyn SmoothLoss> {
        Some(self)
    }
}

impl SmoothLoss for LogLoss {
    fn evaluate(&self, targets: &Targets<'_>, scores: &[f64], slopes: &mut [f64]) -> f64 {
        let total = targets.mean_by_blocks(|start, losses| {
            let block = start..start + losses.len();
            fused!(|fma| if self.couples(targets) {
                let (scores, slopes) = (&scores[start..], &mut slopes[start..]);
                self.many_classes(fma, targets, &targets.labels[block], scores, slopes, losses);
            } else {
                targets.for_each_column(
                    block,
                    #[inline(always)]
                    |place, signs| {
                        self.two_classes(
                            fma,
                            signs,
                            &scores[place.clone()],
                            &mut slopes[place],
                            losses,
                        );
                    },
                );
            });
        });
        total / self.nu
    }

    /// `ν·p(1 − p)`.
    fn curvatures(&self, slopes: &[f64], curvatures: &mut [f64]) {
        let nu = self.nu;
        vectorized!(for (curvature, slope) in curvatures.iter_mut().zip(slopes) {
            *curvature = nu * max(0.0, slope.abs() * (1.0 - slope.abs()));
        });
    }

    fn sharpness(&self) -> Option<f64> {
        Some(self.nu)
    }

    /// Those of equal probabilities.
    fn most_curved_slopes(&self, targets: &Targets<'_>, slopes: &mut [f64]) {
        if !self.couples(targets) {
            return fill_columns(targets, slopes, 0.5);
        }
        let uniform = 1.0 / targets.columns as f64;
        for (column, slopes) in slopes.chunks_mut(targets.rows).enumerate() {
            for (slope, &label) in slopes.iter_mut().zip(&targets.labels) {
                *slope = uniform - f64::from(u8::from(label == targets.class_of(column)));
            }
        }
    }

    /// The logarithms of the priors.
    fn null_intercepts(&self, targets: &Targets<'_>, intercepts: &mut [f64]) -> Result<bool> {
        let score =
            |prior: f64| libm::log(if prior > 0.0 { prior } else { ABSENT_PRIOR }) / self.nu;
        let priors = targets.priors()?;
        let mean = priors.iter().map(|prior| score(prior[1])).sum::<f64>() / priors.len() as f64;
        for (intercept, [others, members]) in intercepts.iter_mut().zip(priors) {
            *intercept = score(members) - if self.couples(targets) { mean } else { score(others) };
        }
        Ok(targets.offsets.is_none() && self.margin == 0.0)
    }

    fn slope_limit(&self) -> f64 {
        1.0
    }

    fn clamp(&self, targets: &Targets<'_>, slopes: &mut [f64]) {
        match self.couples(targets) {
            true => dual::clamp(targets, slopes),
            false => clamp_columns(targets, slopes, 1.0),
        }
    }

    fn dual_value(&self, targets: &Targets<'_>, slopes: &[f64], scale: f64) -> f64 {
        targets.mean_by_blocks(|start, terms| {
            let width = if self.couples(targets) { targets.columns } else { 1 };
            fused!(|fma| for slopes in slopes.chunks(width * targets.rows) {
                dual::add_terms(fma, *self, targets, start, slopes, scale, terms);
            });
        })
    }

    /// An entropy is never negative.
    fn dual_magnitude(&self, _: &Targets<'_>, _: &[f64], value: f64) -> f64 {
        value.abs()
    }

    fn balance_intercepts(&self, targets: &Targets<'_>, slopes: &mut [f64]) -> Result<Slack> {
        if targets.sets.is_some() {
            return Ok(balance_columns(targets, slopes));
        }
        dual::match_class_totals(targets, slopes)?;
        dual::slack_of_totals(targets, slopes)
    }
}

impl LogLoss {
    /// Adds one column's terms to the losses.
    #[inline(always)]
    fn two_classes(
        &self,
        fma: Fma,
        signs: &[f64],
        scores: &[f64],
        slopes: &mut [f64],
        losses: &mut [f64],
    ) {
        let (count, margin, nu) = (signs.len(), self.margin, self.nu);
        let (scores, slopes, losses) =
            (&scores[..count], &mut slopes[..count], &mut losses[..count]);
        for i in 0..count {
            let sign = -signs[i];
            let logit = nu * (margin + sign * scores[i]);
            let small = kernel::exp(fma, -logit.abs());
            losses[i] += max(0.0, logit) + kernel::ln_1p(fma, small);
            slopes[i] = sign * (if logit > 0.0 { 1.0 } else { small }) / (1.0 + small);
        }
    }

    /// Logits are taken from the true class's, and the largest is factored out.
    #[inline(always)]
    fn many_classes(
        &self,
        fma: Fma,
        targets: &Targets<'_>,
        labels: &[u32],
        scores: &[f64],
        slopes: &mut [f64],
        losses: &mut [f64],
    ) {
        let (count, margin, nu) = (labels.len(), self.margin, self.nu);
        let [own, top, rest, inverse] = &mut [[0.0; ROW_BLOCK]; 4];
        let (own, top) = (&mut own[..count], &mut top[..count]);
        let (rest, inverse, losses) =
            (&mut rest[..count], &mut inverse[..count], &mut losses[..count]);
        for i in 0..count {
            own[i] = scores[labels[i] as usize * targets.rows + i];
        }
        for class in 0..targets.columns {
            let scores = &scores[class * targets.rows..][..count];
            let logits = &mut slopes[class * targets.rows..][..count];
            for i in 0..count {
                let logit = nu * ((scores[i] - own[i]) + margin);
                logits[i] = if labels[i] == class as u32 { f64::NEG_INFINITY } else { logit };
                top[i] = max(top[i], logits[i]);
            }
        }
        for class in 0..targets.columns {
            let terms = &mut slopes[class * targets.rows..][..count];
            for i in 0..count {
                terms[i] = kernel::exp(fma, terms[i] - top[i]);
                rest[i] += terms[i];
            }
        }
        for i in 0..count {
            let own_term = kernel::exp(fma, -top[i]);
            losses[i] = top[i] + kernel::ln_1p(fma, (own_term - 1.0) + rest[i]);
            inverse[i] = 1.0 / (own_term + rest[i]);
        }
        for class in 0..targets.columns {
            let slopes = &mut slopes[class * targets.rows..][..count];
            for i in 0..count {
                let term = if labels[i] == class as u32 { -rest[i] } else { slopes[i] };
                slopes[i] = term * inverse[i];
            }
        }
    }
}

/// The probability of a class, from its slope and whether it is the true one.
#[inline(always)]
pub(crate) fn probability(slope: f64, is_true: bool) -> f64 {
    if is_true { max(0.0, 1.0 + slope) } else { slope }
}
