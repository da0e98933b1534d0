//! The scalar equation `u = k x^(p−1)` with `x + u = 1`, for any `p` and any `k`.
//!
//! The unknown is the logit `θ = ln(u/x)`, which holds both parts to full relative accuracy however
//! unequal they are. In logarithms the equation is `α ln u − β ln x = target`, with `α = 1/p` and
//! `β = 1 − α`. The left side rises with θ, at a slope between α and β.

use super::vector::Exponent;

/// The least α or β. An exponent beyond its inverse is infinite, to double precision.
pub(super) const FLATTEST: f64 = 1.0 / (1u128 << 64) as f64;

/// A whole, divided into a kept part `x` and a removed part `u`.
#[derive(Clone, Copy)]
pub(super) struct Division {
    pub logit: f64,
    pub kept: f64,
    pub removed: f64,
    pub log_kept: f64,
    pub log_removed: f64,
}

impl Division {
    pub fn at(logit: f64) -> Self {
        #[cfg(test)]
        super::tests::count_work();
        let odds = libm::exp(-logit.abs());
        let (larger, log_larger) = (1.0 / (1.0 + odds), -libm::log1p(odds));
        let mostly_removed = Self {
            logit: logit.abs(),
            kept: odds * larger,
            removed: larger,
            log_kept: log_larger - logit.abs(),
            log_removed: log_larger,
        };
        mostly_removed.swapped_if(logit < 0.0)
    }

    /// Exchanges the two parts.
    pub fn swapped_if(self, swap: bool) -> Self {
        let Self { logit, kept, removed, log_kept, log_removed } = self;
        let swapped = Self {
            logit: -logit,
            kept: removed,
            removed: kept,
            log_kept: log_removed,
            log_removed: log_kept,
        };
        if swap { swapped } else { self }
    }

    /// `at(logit + step)` by Taylor's series, with a relative error below `step³`.
    fn nudged(self, step: f64) -> Self {
        let spread = self.kept * self.removed * step;
        let moved = spread * (1.0 + 0.5 * step * (self.kept - self.removed));
        Self {
            logit: self.logit + step,
            kept: self.kept - moved,
            removed: self.removed + moved,
            log_kept: self.log_kept - step * (self.removed + 0.5 * spread),
            log_removed: self.log_removed + step * (self.kept - 0.5 * spread),
        }
    }
}

/// The left side of the equation, for one exponent.
#[derive(Clone, Copy)]
pub(super) struct Balance {
    pub alpha: f64,
    pub beta: f64,
}

impl Balance {
    pub fn new(p: Exponent) -> Self {
        Self { alpha: p.get().recip().max(FLATTEST), beta: p.dual().get().recip().max(FLATTEST) }
    }

    pub fn value(self, at: Division) -> f64 {
        self.alpha * at.log_removed - self.beta * at.log_kept
    }

    pub fn slope(self, at: Division) -> f64 {
        self.alpha * at.kept + self.beta * at.removed
    }

    /// The root, by Halley's method from `guess` if that is near, or else from a close bound.
    pub fn solve(self, target: f64, guess: Option<Division>) -> Division {
        let newton = |at: Division| (target - self.value(at)) / self.slope(at);
        let near = guess.filter(|&at| newton(at).abs() < 1.0);
        let mut at = near.unwrap_or_else(|| Division::at(self.start(target)));
        // Four steps suffice in practice; the limit is only a guard.
        for _ in 0..50 {
            let mut step = newton(at);
            if step.abs() < 1.0 {
                let bend = (self.beta - self.alpha) * at.kept * at.removed / self.slope(at);
                step /= 1.0 + 0.5 * step * bend;
            }
            // The error after a step is below its cube. Far out, the equation is linear.
            if step.abs() <= 4e-6 + 1e-12 * at.logit.abs() {
                return at.nudged(step);
            }
            at = Division::at(at.logit + step);
        }
        at
    }

    /// A logit on the side of the root from which Newton's method is monotone.
    fn start(self, target: f64) -> f64 {
        let Self { alpha, beta } = self;
        if alpha > beta {
            return -Self { alpha: beta, beta: alpha }.start(-target);
        }
        // The left side is αθ + (β − α) ln(1 + e^θ): convex, and above its asymptotes αθ and βθ.
        let asymptote = (target / alpha).min(target / beta);
        if beta < 8.0 * alpha {
            return asymptote;
        }
        // Between them it is nearly exponential, from the knee on. There αθ ≥ α knee.
        let knee = libm::log(alpha / (beta - alpha));
        if asymptote <= knee {
            return asymptote;
        }
        let softplus = (target - alpha * knee) / (beta - alpha);
        asymptote.min(knee.max(softplus + libm::log(-libm::expm1(-softplus))))
    }
}
