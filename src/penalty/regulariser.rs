//! The whole penalty term, `strength·penalty + ridge·½‖w‖²`, on weights as the penalty sees them.
//!
//! A term that [has groups](Regulariser::has_groups) depends on which features its rows belong to. Its value
//! and its conjugate come from a [`NormSum`](super::NormSum).

use super::exclusive::Exclusive;
use super::group::Group;
use super::lasso::Lasso;
use super::operator::{Operator, simplified};
use super::ridge::Ridge;
use super::{PenaltyKind, Structure};
use crate::kernel::{self, vectorized};
use crate::norm::groups::check_matrix;
use crate::norm::vector::Exponent;
use crate::{Grouping, MixedNorm, Result, memory, rounding};

/// Powers other than 1 and 2 go through logarithms, which reach 745 and lose as many units each.
const ROUNDINGS_OF_ROOTS: usize = 1500;

#[derive(Clone, Copy)]
pub(crate) struct Regulariser<'a> {
    penalty: &'a dyn Operator,
    pub structure: Structure,
    /// `λα`, less `grouped`.
    pub strength: f64,
    /// The strength of a [composite](Structure::Composite) term's group norms.
    pub grouped: f64,
    /// `λ(1 − α)`.
    pub ridge: f64,
    pub columns: usize,
}

/// The size of an error in a gradient: in the penalty's dual norm, and in the ridge term's.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ErrorNorms {
    pub dual: f64,
    pub euclidean: f64,
}

impl<'a> Regulariser<'a> {
    /// Where no lambda empties the model, a path starts where the null model's gap is this share
    /// of its loss.
    pub const START_GAP: f64 = 0.01;

    /// `alpha·penalty + (1 − alpha)·ridge`: the term at lambda 1.
    pub fn new(penalty: &'a dyn Operator, alpha: f64, columns: usize) -> Self {
        let penalty = if alpha == 0.0 { &Ridge } else { simplified(penalty, columns) };
        let structure = penalty.structure();
        let strength = if structure == Structure::Smooth { 1.0 } else { alpha };
        Self { penalty, structure, strength, grouped: 0.0, ridge: 1.0 - strength, columns }
    }

    /// A new term for a penalty of this kind, on the caller's groups or mixed with the group penalty.
    pub fn with_groups(self, kind: PenaltyKind, has_groups: bool, ratio: Option<f64>) -> Self {
        let composite = |penalty, ratio: f64| {
            let (strength, grouped) = ((1.0 - ratio) * self.strength, ratio * self.strength);
            Self { penalty, structure: Structure::Composite, strength, grouped, ..self }
        };
        match (kind, has_groups, ratio) {
            _ if self.structure == Structure::Smooth => self,
            (_, false, None) | (_, _, Some(0.0)) => self,
            (PenaltyKind::Exclusive, true, None) => {
                Self { structure: Structure::WithinGroups, ..self }
            }
            (_, true, None | Some(1.0)) => composite(&Lasso, 1.0),
            (_, false, Some(1.0)) => {
                Self::new(&Group(Grouping::Feature), self.strength, self.columns)
            }
            (PenaltyKind::Lasso, false, _) if self.columns == 1 => self,
            (_, _, Some(ratio)) => composite(self.penalty, ratio),
        }
    }

    pub fn has_groups(&self) -> bool {
        matches!(self.structure, Structure::WithinGroups | Structure::Composite)
    }

    pub fn times(self, lambda: f64) -> Self {
        let [strength, grouped, ridge] =
            [self.strength, self.grouped, self.ridge].map(|part| lambda * part);
        Self { strength, grouped, ridge, ..self }
    }

    /// The penalty alone at strength 1, on matrices of so many columns.
    pub fn unmixed(self, columns: usize) -> Self {
        Self::new(self.penalty, 1.0, columns)
    }

    /// A concave term's form at `q = 1`. A convex term is its own.
    pub fn convex_form(self) -> Self {
        let Structure::Concave { exclusive, .. } = self.structure else { return self };
        let penalty: &dyn Operator = if exclusive { &Exclusive(Grouping::Class) } else { &Lasso };
        Self { penalty, structure: penalty.structure(), ..self }
    }

    /// The same term, as a function of `w/unit`.
    pub fn in_units_of(self, unit: f64) -> Self {
        let scaled = |strength: f64, power: f64| {
            libm::exp(libm::log(strength) + power * libm::log(unit)).min(f64::MAX)
        };
        let strength = scaled(self.strength, self.power());
        Self { strength, ridge: scaled(self.ridge, 2.0), ..self }
    }

    pub fn power(&self) -> f64 {
        self.penalty.power()
    }

    /// The penalty's norm, if that is a mixed norm.
    pub fn norm(&self) -> Option<MixedNorm> {
        self.penalty.norm().filter(|_| !self.has_groups())
    }

    pub fn is_zero(&self) -> bool {
        self.strength == 0.0 && self.grouped == 0.0 && self.ridge == 0.0
    }

    pub fn is_convex(&self) -> bool {
        !matches!(self.structure, Structure::Concave { .. })
    }

    /// Whether most features stay out, each by a test of its own gradient. See
    /// [`Thresholds`](super::Thresholds).
    pub fn allows_screening(&self) -> bool {
        matches!(
            self.structure,
            Structure::Entrywise { competition: None | Some(Grouping::Class) }
                | Structure::Blocks(Grouping::Feature)
                | Structure::Composite
        )
    }

    /// Whether every feature is in the model at every lambda.
    pub fn keeps_every_feature(&self) -> bool {
        self.norm().is_some_and(|norm| exponents_down_and_across(norm).0 > 1.0)
    }

    /// Whether no weight is 0 at any lambda.
    pub fn keeps_every_weight(&self) -> bool {
        self.norm()
            .map(exponents_down_and_across)
            .is_some_and(|(down, across)| down > 1.0 && (across > 1.0 || self.columns == 1))
    }

    /// Whether the penalty is a sum of a term for each group of `by`.
    pub fn is_sum_over(&self, by: Grouping) -> bool {
        let splits = |norm: MixedNorm| norm.by() == by || norm.p() == norm.q();
        self.norm().is_some_and(|norm| norm.q() == self.power() && splits(norm))
    }

    /// Whether it sees each feature's weights only through their l1 norm.
    pub fn sees_l1_norms_of_features(&self) -> bool {
        let splits = |norm: MixedNorm| norm.by() == Grouping::Feature || norm.q() == 1.0;
        self.ridge == 0.0 && self.norm().is_some_and(|norm| norm.p() == 1.0 && splits(norm))
    }

    /// Infinite for weights that have overflowed. A convex term is within [`Self::rounding`] of this.
    pub fn value(&self, weights: &[f64]) -> f64 {
        self.sum_of_terms(weights, |strength, penalty| {
            strength * penalty.value(weights, self.columns)
        })
    }

    /// [`Self::value`] for a convex penalty, with no overflow on the way.
    pub fn convex_value(&self, weights: &[f64]) -> f64 {
        self.sum_of_terms(weights, |strength, penalty| match (penalty.norm(), penalty.power()) {
            (Some(norm), power) => {
                let length = norm.measure(weights, self.columns);
                libm::pow(libm::pow(strength, 1.0 / power) * length, power) / power
            }
            (None, _) => strength * penalty.value(weights, self.columns),
        })
    }

    fn sum_of_terms(&self, weights: &[f64], term: impl Fn(f64, &dyn Operator) -> f64) -> f64 {
        if self.is_zero() || weights.is_empty() {
            return 0.0;
        }
        if !vectorized!(kernel::largest(weights)).is_finite() {
            return f64::INFINITY;
        }
        let term =
            |strength: f64, penalty| if strength > 0.0 { term(strength, penalty) } else { 0.0 };
        term(self.strength, self.penalty) + term(self.ridge, &Ridge)
    }

    /// Minimises `½‖x − w‖² + step·value(x)` in place.
    pub fn prox(&self, weights: &mut [f64], step: f64) -> Result<()> {
        check_matrix("w", weights, self.columns)?;
        let shrink = 1.0 / (1.0 + step * self.ridge);
        if shrink < 1.0 {
            weights.iter_mut().for_each(|weight| *weight *= shrink);
        }
        self.penalty.prox(weights, self.columns, (step * shrink * self.strength).min(f64::MAX))
    }

    /// Of the penalty's norm, whatever the strength.
    pub fn dual_norm(&self, gradient: &[f64]) -> Result<f64> {
        let size = kernel::largest(gradient);
        let is_plain = size == 0.0 || !size.is_finite();
        if is_plain { Ok(size) } else { self.penalty.dual_norm(gradient, self.columns) }
    }

    /// The supremum of `⟨gradient, w⟩ − value(w)`, or an upper bound where that would overflow.
    pub fn conjugate(&self, gradient: &[f64]) -> Result<f64> {
        let size = kernel::largest(gradient);
        if size == 0.0 || !size.is_finite() {
            return Ok(size);
        }
        let unmixed = self.penalty.conjugate(gradient, self.columns, self.strength)?;
        if self.ridge == 0.0 || unmixed == 0.0 || !(size / self.ridge).is_finite() {
            return Ok(unmixed);
        }
        // Any split g = y + x bounds it by penalty*(y) + ½‖x‖²/ridge, so an inexact prox cannot
        // make it too small. The best x is ridge times the prox of g/ridge.
        let mut y = memory::collect(gradient.iter().map(|g| g / self.ridge))?;
        self.penalty.prox(&mut y, self.columns, (self.strength / self.ridge).min(f64::MAX))?;
        y.iter_mut().zip(gradient).for_each(|(y, g)| *y = g - self.ridge * *y);
        let (kept, own) = match self.feasible_scale(&y)? {
            Some(kept) => (kept, 0.0),
            None => (1.0, self.penalty.conjugate(&y, self.columns, self.strength)?),
        };
        let rest = Exponent::TWO.norm(gradient.iter().zip(&y).map(|(g, y)| g - kept * y));
        Ok(unmixed.min(own + 0.5 * rest * (rest / self.ridge)))
    }

    /// The largest `θ ≤ 1` at which a plain norm's conjugate of `θ·gradient` is 0.
    /// `None` for a powered norm, whose conjugate is finite everywhere.
    pub fn feasible_scale(&self, gradient: &[f64]) -> Result<Option<f64>> {
        if self.power() != 1.0 {
            return Ok(None);
        }
        let size = self.dual_norm(gradient)?;
        Ok(Some(if size <= self.strength { 1.0 } else { self.strength / size }))
    }

    /// The multiple of this term at which a path starts, from the null model's loss and the dual
    /// norm `d` of its gradient.
    ///
    /// A plain norm has a lambda_max, which is `d`. Under a power `r` no lambda gives zero, and the
    /// null model's gap is the conjugate `(1 − 1/r)·d·(d/λ)^(1/(r − 1))`.
    pub fn first_lambda(&self, dual_norm: f64, null_loss: f64) -> f64 {
        let excess = dual_norm * (1.0 - 1.0 / self.power()) / (Self::START_GAP * null_loss);
        dual_norm * libm::pow(excess, self.power() - 1.0) / self.strength
    }

    /// For an error of at most `errors[t]` in every column of row `t`.
    pub fn error_norms(&self, errors: &[f64]) -> Result<ErrorNorms> {
        let (columns, rows) = (self.columns as f64, || errors.iter().copied());
        let euclidean = Exponent::TWO.norm(rows()) * libm::sqrt(columns);
        let dual = match self.penalty.norm() {
            _ if self.structure == Structure::WithinGroups => euclidean,
            Some(norm) => {
                let (down, across) = exponents_down_and_across(norm.dual());
                Exponent::new(down).norm(rows()) * libm::pow(columns, 1.0 / across)
            }
            None => {
                let entries = rows().flat_map(|error| core::iter::repeat_n(error, self.columns));
                self.dual_norm(&memory::collect(entries)?)?
            }
        };
        Ok(ErrorNorms { dual, euclidean })
    }

    /// What an error in the gradient can cost a lower bound that has this `conjugate` in it.
    ///
    /// If the minimum were below the bound, the minimiser's penalty would be too, which limits
    /// the weights that multiply the error. A conjugate's own slope is another limit.
    pub fn cost_of_error(&self, error: ErrorNorms, conjugate: f64, bound: f64) -> f64 {
        let cost = |error: f64, strength: f64, power: f64| {
            let radius = |value: f64| libm::pow(value, 1.0 / power);
            let (error, dual_power) = (error / radius(strength), power / (power - 1.0));
            let by_bound = error * radius(power * bound);
            if power == 1.0 {
                return by_bound;
            }
            let far_end = libm::pow(dual_power * conjugate, 1.0 / dual_power) + error;
            by_bound.min(error * libm::pow(far_end, dual_power - 1.0))
        };
        if error.euclidean == 0.0 {
            return 0.0;
        }
        // The dual of the group norms is at most the length of the longest row of errors.
        let longest = error.dual * libm::pow(self.columns as f64, 1.0 / self.power() - 0.5);
        cost(error.dual, self.strength, self.power())
            .min(cost(error.euclidean, self.ridge, 2.0))
            .min(cost(longest, self.grouped, 1.0))
    }

    /// About the size of the gradient where the term has this value.
    pub fn typical_slope(&self, value: f64) -> f64 {
        let slope = |strength: f64, power: f64| {
            libm::pow(strength, 1.0 / power) * libm::pow(power * value, 1.0 - 1.0 / power)
        };
        slope(self.strength, self.power()) + self.grouped + slope(self.ridge, 2.0)
    }

    /// The relative rounding error of a value or a conjugate over so many features.
    pub fn rounding(&self, features: usize) -> f64 {
        let power = self.power();
        let roots = if power == 1.0 || power == 2.0 { 0 } else { ROUNDINGS_OF_ROOTS };
        // A mixed norm adds up within groups, and then across them.
        let depth = match self.penalty.norm() {
            Some(_) => features + self.columns,
            None => features.saturating_mul(self.columns),
        };
        power.max(2.0) * rounding::of_sum(depth + roots)
    }
}

/// A norm's exponents over the features, and over the classes.
fn exponents_down_and_across(norm: MixedNorm) -> (f64, f64) {
    match norm.by() {
        Grouping::Class => (norm.p(), norm.q()),
        Grouping::Feature => (norm.q(), norm.p()),
    }
}
