//! The Lq penalty, Σ |w|^q with 0 < q ≤ 1: very few weights.

use super::Operator;
use super::lasso::Lasso;
use crate::{MixedNorm, Result, lq};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Lq(pub f64);

impl Operator for Lq {
    fn norm(&self) -> Option<MixedNorm> {
        Lasso.norm().filter(|_| self.0 == 1.0)
    }

    fn power(&self) -> f64 {
        self.0
    }

    fn value(&self, w: &[f64], _columns: usize) -> f64 {
        w.iter().fold(0.0, |sum, &x| sum + lq::power(x, self.0))
    }

    /// The scalar prox of each entry.
    fn prox(&self, w: &mut [f64], _columns: usize, t: f64) -> Result<()> {
        let threshold = lq::threshold(t, self.0);
        for v in w {
            *v = if v.abs() > threshold { lq::shrink(*v, t, self.0) } else { 0.0 };
        }
        Ok(())
    }
}
