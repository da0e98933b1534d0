//! Any mixed norm as a penalty: ‖W‖^q / q, or the plain norm.

use super::{Operator, Structure};
use crate::{MixedNorm, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Mixed {
    pub norm: MixedNorm,
    pub unpowered: bool,
}

impl Operator for Mixed {
    fn structure(&self) -> Structure {
        Structure::ProxOnly
    }

    fn norm(&self) -> Option<MixedNorm> {
        Some(self.norm)
    }

    /// The limit of `‖W‖^q / q` as `q` grows is a constraint, so infinity means the plain norm.
    fn power(&self) -> f64 {
        if self.unpowered || self.norm.q().is_infinite() { 1.0 } else { self.norm.q() }
    }

    fn value(&self, w: &[f64], columns: usize) -> f64 {
        let (length, power) = (self.norm.measure(w, columns), self.power());
        // The power is taken in halves, as it may overflow where its quotient does not.
        let root = libm::pow(length, 0.5 * power);
        if power == 1.0 { length } else { root / power * root }
    }

    fn prox(&self, w: &mut [f64], columns: usize, t: f64) -> Result<()> {
        if self.power() == 1.0 {
            self.norm.plain_prox(w, columns, t)
        } else {
            self.norm.powered_prox(w, columns, t)
        }
    }
}
