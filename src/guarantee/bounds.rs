//! Bounds on the error on new examples: Theorem 4 of Vatashsky and Crammer with its constant
//! supplied, and two forms that hold for fitted weights.
//!
//! Each holds with probability `1 − δ` over a training set of `n` independent examples. There are
//! `d` features, among which an intercept counts, and `σ` is the largest l2 norm of one.

use super::Classifier;
use super::sample::{check_norm_limit, check_positive};
use crate::{Dataset, Result};
use core::f64::consts::PI;
use libm::{exp2, log, sqrt};

/// An upper bound on an expected loss, as the sum of three terms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bound {
    pub(super) empirical: f64,
    pub(super) complexity: f64,
    pub(super) confidence: f64,
    /// The least loss of a mistake.
    pub(super) mistake: f64,
}

impl Bound {
    /// The bound on the expected loss.
    pub fn value(&self) -> f64 {
        self.empirical + self.complexity + self.confidence
    }

    /// The mean loss on the training set.
    pub fn empirical(&self) -> f64 {
        self.empirical
    }

    /// The price of having chosen the weights from a large set.
    pub fn complexity(&self) -> f64 {
        self.complexity
    }

    /// The price of holding with probability `1 − δ`.
    pub fn confidence(&self) -> f64 {
        self.confidence
    }

    /// The bound on an error rate that follows. For the clipped hinge, that is the share of wrong
    /// one-against-the-rest decisions; otherwise, of wrong predicted classes.
    pub fn error_rate(&self) -> f64 {
        self.value() / self.mistake
    }

    /// Whether the bound on the error rate is 1 or more, and so says nothing.
    pub fn is_vacuous(&self) -> bool {
        self.error_rate() >= 1.0
    }
}

/// `min(1, max(0, 1 − margin))`.
fn ramp(margin: f64) -> f64 {
    (1.0 - margin).clamp(0.0, 1.0)
}

/// `a × b`, where a zero outweighs an overflow.
fn product(a: f64, b: f64) -> f64 {
    if a.min(b) == 0.0 { 0.0 } else { a * b }
}

/// `3 √(ln(2/δ') / 2n)` for rung `j` of a ladder, which gets the share `1/((j + 1)(j + 2))` of δ.
fn rung_confidence(rung: f64, log_delta: f64, rows: f64) -> f64 {
    3.0 * sqrt((log(2.0 * (rung + 1.0) * (rung + 2.0)) - log_delta) / (2.0 * rows))
}

impl Classifier<'_> {
    /// The weighted mean over examples and columns of `φ = min(1, max(0, 1 − y z))`, with `y = ±1`.
    pub fn clipped_hinge_loss(&self, data: &Dataset<'_>) -> Result<f64> {
        let margins = self.margins(data)?;
        let losses =
            margins.chunks(self.columns).map(|row| row.iter().copied().map(ramp).sum::<f64>());
        Ok(losses.zip(data.shares()?).map(|(loss, share)| share * loss).sum::<f64>()
            / self.columns as f64)
    }

    /// Bound A, on the clipped hinge: `φ̂ + 2 M X √(2 ln(2d) / n) + √(ln(1/δ) / 2n)`.
    ///
    /// `norm_limit` is `M`, a limit on the l2 norm of the classes' l1 norms, and `x_limit` is `X`,
    /// a limit on `|x|` in the population. Both must be fixed before the data is seen.
    pub fn fixed_norm_bound(
        &self,
        data: &Dataset<'_>,
        norm_limit: f64,
        x_limit: f64,
        delta: f64,
    ) -> Result<Bound> {
        check_positive("norm_limit", norm_limit)?;
        check_positive("x_limit", x_limit)?;
        let sample = self.sample(data, delta)?;
        check_norm_limit(self.exclusive_norm()?, norm_limit)?;
        Ok(Bound {
            empirical: self.clipped_hinge_loss(data)?,
            complexity: 2.0 * (norm_limit * sample.worst_complexity(x_limit)?),
            confidence: sqrt(-log(delta) / (2.0 * sample.rows)),
            mistake: 1.0,
        })
    }

    /// Bound B, on the clipped hinge, for fitted weights: `φ̂` plus the mean over the `c` columns of
    /// `2 B σ √(2 ln 2d) / n + 3 √(ln(2c(j + 1)(j + 2)/δ) / 2n)`.
    ///
    /// `B = 2ʲ unit`, with the least `j ≥ 0` for which it covers the column's l1 norm. The `unit`
    /// must be fixed before the data is seen; 1 suits features of size about 1.
    pub fn fitted_norm_bound(&self, data: &Dataset<'_>, unit: f64, delta: f64) -> Result<Bound> {
        check_positive("unit", unit)?;
        let (sample, columns) = (self.sample(data, delta)?, self.columns as f64);
        let empirical = self.clipped_hinge_loss(data)?;
        let mut bound = Bound { empirical, complexity: 0.0, confidence: 0.0, mistake: 1.0 };
        for length in self.power_sums(1.0)? {
            let (mut rung, mut cover) = (0.0, unit);
            while cover < length {
                (rung, cover) = (rung + 1.0, 2.0 * cover);
            }
            bound.complexity += 2.0 * product(cover, sample.complexity()) / columns;
            bound.confidence +=
                rung_confidence(rung, log(delta) - log(columns), sample.rows) / columns;
        }
        Ok(bound)
    }

    /// Bound C, on the error of the predicted class, for fitted weights and any training loss.
    ///
    /// With `M` the l2 norm of the `c` classes' l1 norms, and `m` the lead of the true class's
    /// score, it is the least over `j ≥ 0`, with `ρ = 2^(j/2) / 8`, of
    /// `mean min(1, max(0, 1 − ρm/M)) + 2ρσ √(2πc ln 2d) / n + 3 √(ln(2(j + 1)(j + 2)/δ) / 2n)`.
    pub fn margin_bound(&self, data: &Dataset<'_>, delta: f64) -> Result<Bound> {
        let (sample, length) = (self.sample(data, delta)?, self.exclusive_norm()?);
        let scores = self.labelled_scores(data)?;
        let leads = crate::memory::collect(scores.chunks(self.classes()).zip(data.labels).map(
            |(row, &label)| {
                let rivals = row.iter().enumerate().filter(|&(class, _)| class != label as usize);
                let lead =
                    row[label as usize] - rivals.fold(f64::NEG_INFINITY, |top, (_, &z)| top.max(z));
                if lead > 0.0 { lead.min(f64::MAX) / length } else { 0.0 }
            },
        ))?;
        let at = |rung: f64| {
            let rho = exp2(0.5 * rung) / 8.0;
            Bound {
                empirical: leads.iter().map(|lead| ramp(rho * lead)).sum::<f64>() / sample.rows,
                complexity: 2.0 * sqrt(PI * self.classes() as f64) * (rho * sample.complexity()),
                confidence: rung_confidence(rung, log(delta), sample.rows),
                mistake: 1.0,
            }
        };
        let mut best = at(0.0);
        // The last two terms only grow. The ladder ends where ρ would overflow.
        for bound in (1..2048).map(|rung| at(f64::from(rung))) {
            if bound.complexity + bound.confidence >= best.value() {
                break;
            }
            best = core::cmp::min_by(best, bound, |a, b| a.value().total_cmp(&b.value()));
        }
        Ok(best)
    }
}
