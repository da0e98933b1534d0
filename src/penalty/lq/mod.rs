//! The Lq penalty, Σ |w|^q with 0 < q ≤ 1: very few weights.

pub(crate) mod bounds;
pub(crate) mod scalar_prox;

pub(crate) use scalar_prox::{prox_unchecked, shrink, threshold};

use super::Operator;
use super::lasso::Lasso;
use crate::error::ensure;
use crate::penalty::Structure;
use crate::{MixedNorm, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Lq(pub f64);

impl Lq {
    /// Where no `q` is given or chosen.
    pub const USUAL: Self = Self(0.5);
}

impl Operator for Lq {
    fn structure(&self) -> Structure {
        match self.0 {
            1.0 => Lasso.structure(),
            q => Structure::Concave { q, exclusive: false },
        }
    }

    fn norm(&self) -> Option<MixedNorm> {
        Lasso.norm().filter(|_| self.0 == 1.0)
    }

    fn power(&self) -> f64 {
        self.0
    }

    fn value(&self, w: &[f64], _columns: usize) -> f64 {
        w.iter().fold(0.0, |sum, &x| sum + power(x, self.0))
    }

    /// The scalar prox of each entry.
    fn prox(&self, w: &mut [f64], _columns: usize, t: f64) -> Result<()> {
        let threshold = threshold(t, self.0);
        for v in w {
            *v = if v.abs() > threshold { shrink(*v, t, self.0) } else { 0.0 };
        }
        Ok(())
    }
}

pub(crate) fn check_exponent(q: f64, most: f64) -> Result<()> {
    ensure!(q > 0.0 && q <= most, InvalidOption, "q is {q}; it must be above 0 and at most {most}");
    Ok(())
}

/// `|w|^q`.
#[inline]
pub(crate) fn power(w: f64, q: f64) -> f64 {
    if q == 0.5 { libm::sqrt(w.abs()) } else { libm::pow(w.abs(), q) }
}
