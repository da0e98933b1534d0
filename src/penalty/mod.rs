//! Penalties: value, proximal operator, dual norm and conjugate. Each family has its own file.

mod exclusive;
mod exclusive_lq;
mod group;
mod kind;
mod lasso;
pub(crate) mod lq;
mod mixed;
mod norm_sum;
mod operator;
mod parts;
mod regulariser;
mod ridge;
#[cfg(test)]
mod tests;
mod thresholds;

pub use kind::PenaltyKind;
pub(crate) use norm_sum::{NormSum, Pull};
pub(crate) use operator::{Operator, Structure};
pub(crate) use regulariser::{ErrorNorms, Regulariser};
pub(crate) use thresholds::Thresholds;

use crate::error::ensure;
use crate::norm::groups::{check_matrix, check_size};
use crate::{Grouping, MixedNorm, Result};

/// A penalty on a row-major weight matrix, features by columns.
///
/// ```
/// use proxfit::Penalty;
///
/// let mut w = [3.0, -1.0, 0.5];
/// Penalty::EXCLUSIVE.prox(&mut w, 1, 0.5)?;
/// assert_eq!(w, [2.0, 0.0, 0.0]);
/// assert_eq!(Penalty::EXCLUSIVE.value(&w, 1)?, 2.0);
/// # Ok::<(), proxfit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Penalty(Family);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Family {
    Exclusive(exclusive::Exclusive),
    Lasso,
    Group(group::Group),
    Ridge,
    Mixed(mixed::Mixed),
    Lq(lq::Lq),
    OpenLq,
    ExclusiveLq(exclusive_lq::ExclusiveLq),
}

impl Default for Penalty {
    fn default() -> Self {
        Self::EXCLUSIVE
    }
}

impl Penalty {
    /// `½ Σ (l1 norm of a class)²`, the default.
    pub const EXCLUSIVE: Self = Self(Family::Exclusive(exclusive::Exclusive(Grouping::Class)));
    /// `Σ |w|`.
    pub const LASSO: Self = Self(Family::Lasso);
    /// `Σ l2 norm of a feature`.
    pub const GROUP: Self = Self(Family::Group(group::Group(Grouping::Feature)));
    /// `½ Σ w²`.
    pub const RIDGE: Self = Self(Family::Ridge);
    /// `½ Σ (l1 norm of a feature)²`.
    pub const EXCLUSIVE_FEATURE: Self =
        Self(Family::Exclusive(exclusive::Exclusive(Grouping::Feature)));
    /// `Σ l2 norm of a class`.
    pub const GROUP_CLASS: Self = Self(Family::Group(group::Group(Grouping::Class)));
    /// `Σ |w|^q`, where a fit or a cross-validation chooses `q` and the solver to predict well. The model's
    /// options have their choice. Everywhere else `q` is 0.5: in the operators, under a named
    /// [solver](crate::Options::with_solver) or a [norm bound](crate::Options::with_norm_bound), and in a
    /// plain fit at [listed lambdas](crate::Options::with_lambdas).
    pub const LQ: Self = Self(Family::OpenLq);

    /// `‖W‖^q / q`, or the plain norm where `q` is infinite.
    pub fn mixed(norm: MixedNorm) -> Self {
        Self(Family::Mixed(mixed::Mixed { norm, unpowered: false }))
    }

    /// The plain norm `‖W‖`.
    pub fn unpowered(norm: MixedNorm) -> Self {
        Self(Family::Mixed(mixed::Mixed { norm, unpowered: true }))
    }

    /// `Σ |w|^q`, for `0 < q ≤ 1`.
    pub fn lq(q: f64) -> Result<Self> {
        lq::check_exponent(q, 1.0)?;
        Ok(Self(Family::Lq(lq::Lq(q))))
    }

    /// `½ Σ (Σ |w|^q of a class)²`, for `0 < q ≤ 1`.
    pub fn exclusive_lq(q: f64) -> Result<Self> {
        lq::check_exponent(q, 1.0)?;
        Ok(Self(Family::ExclusiveLq(exclusive_lq::ExclusiveLq(q))))
    }

    /// The same penalty, with `q` = 0.5 if it was left open.
    pub(crate) fn definite(self) -> Self {
        if self == Self::LQ { Self(Family::Lq(lq::Lq::USUAL)) } else { self }
    }

    pub(crate) fn operator(&self) -> &dyn Operator {
        match &self.0 {
            Family::Exclusive(operator) => operator,
            Family::Lasso => &lasso::Lasso,
            Family::Group(operator) => operator,
            Family::Ridge => &ridge::Ridge,
            Family::Mixed(operator) => operator,
            Family::Lq(operator) => operator,
            Family::OpenLq => &lq::Lq::USUAL,
            Family::ExclusiveLq(operator) => operator,
        }
    }

    /// The family.
    pub fn kind(&self) -> PenaltyKind {
        match self.0 {
            Family::Exclusive(exclusive::Exclusive(Grouping::Class)) => PenaltyKind::Exclusive,
            Family::Exclusive(_) => PenaltyKind::ExclusiveFeature,
            Family::Lasso => PenaltyKind::Lasso,
            Family::Group(group::Group(Grouping::Feature)) => PenaltyKind::Group,
            Family::Group(_) => PenaltyKind::GroupClass,
            Family::Ridge => PenaltyKind::Ridge,
            Family::Mixed(_) => PenaltyKind::Mixed,
            Family::Lq(_) | Family::OpenLq => PenaltyKind::Lq,
            Family::ExclusiveLq(_) => PenaltyKind::ExclusiveLq,
        }
    }

    /// The norm for which the penalty is `‖W‖^power / power`. A non-convex penalty has none.
    pub fn norm(&self) -> Option<MixedNorm> {
        self.operator().norm()
    }

    /// The degree of homogeneity: `penalty(aW) = |a|^power penalty(W)`.
    pub fn power(&self) -> f64 {
        self.operator().power()
    }

    /// False for `lq` and `exclusive-lq` with `q < 1`.
    pub fn is_convex(&self) -> bool {
        !matches!(self.operator().structure(), Structure::Concave { .. })
    }

    /// The penalty of `w`. It is infinite where the true value overflows.
    pub fn value(&self, w: &[f64], columns: usize) -> Result<f64> {
        check_matrix("w", w, columns)?;
        Ok(self.operator().value(w, columns))
    }

    /// Replaces `w` by the minimiser of `½‖x − w‖² + strength × penalty(x)`. Zeros are exact.
    ///
    /// `exclusive-lq` with `q < 1` has no known prox, and is refused.
    pub fn prox(&self, w: &mut [f64], columns: usize, strength: f64) -> Result<()> {
        check_matrix("w", w, columns)?;
        check_size("strength", strength)?;
        operator::simplified(self.operator(), columns).prox(w, columns, strength)
    }

    /// The dual of [`Self::norm`] at `g`. A non-convex penalty is refused.
    pub fn dual_norm(&self, g: &[f64], columns: usize) -> Result<f64> {
        self.check_dual(g, columns)?;
        self.operator().dual_norm(g, columns)
    }

    /// The supremum of `⟨g, W⟩ − strength × penalty(W)`. A non-convex penalty is refused.
    ///
    /// With `d` the dual norm of `g` and `r` the power, this is
    /// `(1 − 1/r) d (d / strength)^(1/(r − 1))`. For `r = 1` it is 0 if `d ≤ strength`, and
    /// otherwise infinite.
    pub fn conjugate(&self, g: &[f64], columns: usize, strength: f64) -> Result<f64> {
        self.check_dual(g, columns)?;
        check_size("strength", strength)?;
        self.operator().conjugate(g, columns, strength)
    }

    pub(crate) fn check_dual(&self, g: &[f64], columns: usize) -> Result<()> {
        ensure!(
            self.is_convex(),
            Unsupported,
            "penalty {self} is not convex, so it has no dual norm or conjugate"
        );
        check_matrix("g", g, columns)
    }
}
