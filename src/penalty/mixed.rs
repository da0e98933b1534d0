//! Any mixed norm as a penalty: ‖W‖^q / q, or the plain norm.

use super::Operator;
use crate::{MixedNorm, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Mixed {
    pub norm: MixedNorm,
    pub unpowered: bool,
}

impl Operator for Mixed {
    fn norm(&self) -> Option<MixedNorm> {
        Some(self.norm)
    }

    /// The limit of `‖W‖^q / q` as `q` grows is a constraint, so infinity means the plain norm.
    fn power(&self) -> f64 {
        if self.unpowered || self.norm.q().is_infinite() { 1.0 } else { self.norm.q() }
    }

    fn value(&self, w: &[f64], columns: usize) -> f64 {
        let (length, power) = (self.norm.measure(w, columns), self.power());
        libm::pow(length, power - 1.0) / power * length
    }

    fn prox(&self, _w: &mut [f64], _columns: usize, _t: f64) -> Result<()> {
        Err(crate::error::error!(Unsupported, "the prox for this norm is not available"))
    }
}
