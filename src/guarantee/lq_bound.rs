//! Logistic regression within an Lq ball: a computable form of Kabán and Durrant's sample complexity.
//!
//! It rests on `‖w‖₁ ≤ ‖w‖_q` for `q ≤ 1`, so it never favours `q < 1` over the lasso.

use super::sample::{check_delta, check_norm_limit, check_positive, massart};
use super::{Bound, Classifier};
use crate::error::ensure;
use crate::penalty::lq;
use crate::{Dataset, Loss, Result};
use libm::{log, sqrt};

impl Classifier<'_> {
    /// A bound on the logistic loss of two classes: `L̂ + 2AX √(2 ln(2d) / n) + AX √(ln(1/δ) / 2n)`.
    ///
    /// `norm_limit` is `A`, a limit on `(Σ|w|^q)^(1/q)`, and `x_limit` is `X`, a limit on `|x|` in
    /// the population. Both must be fixed before the data is seen. The error rate is at most the
    /// loss over `ln 2`.
    pub fn lq_bound(
        &self,
        data: &Dataset<'_>,
        q: f64,
        norm_limit: f64,
        x_limit: f64,
        delta: f64,
    ) -> Result<Bound> {
        let columns = self.columns;
        ensure!(
            columns == 1,
            Unsupported,
            "the Lq bound is for two classes, with one column of weights, not {columns}"
        );
        lq::check_exponent(q, 1.0)?;
        check_positive("norm_limit", norm_limit)?;
        check_positive("x_limit", x_limit)?;
        let sample = self.sample(data, delta)?;
        check_norm_limit(libm::pow(self.power_sums(q)?[0], 1.0 / q), norm_limit)?;
        let margins = self.margins(data)?;
        Ok(Bound {
            empirical: margins
                .iter()
                .map(|&margin| Loss::LOG.evaluate(&[margin], 1, None) / sample.rows)
                .sum(),
            complexity: 2.0 * (norm_limit * sample.worst_complexity(x_limit)?),
            confidence: norm_limit * x_limit * sqrt(-log(delta) / (2.0 * sample.rows)),
            mistake: core::f64::consts::LN_2,
        })
    }
}

/// The examples that bring the best fit in an Lq ball within `epsilon` of the ball's least expected
/// logistic loss, with probability `1 − δ`: `(AX/ε)² (2 √(2 ln 2d) + √(2 ln(2/δ)))²`, rounded up.
///
/// The limits are those of [`Classifier::lq_bound`]. Count an intercept among the `features`. The
/// fit must be a global minimiser, which no solver promises for `q < 1`.
pub fn lq_sample_size(
    features: usize,
    norm_limit: f64,
    x_limit: f64,
    epsilon: f64,
    delta: f64,
) -> Result<f64> {
    ensure!(features > 0, InvalidOption, "features is 0; it must be at least 1");
    check_positive("norm_limit", norm_limit)?;
    check_positive("x_limit", x_limit)?;
    check_positive("epsilon", epsilon)?;
    check_delta(delta)?;
    let spread = 2.0 * massart(features as f64) + sqrt(2.0 * (log(2.0) - log(delta)));
    let root = norm_limit * x_limit / epsilon * spread;
    Ok(libm::ceil(root * root).max(1.0))
}
