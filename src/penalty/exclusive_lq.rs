//! The exclusive Lq penalty, ½ Σₛ (Σ |wₛ|^q)² with 0 < q ≤ 1: very few weights for each class.

use super::exclusive::Exclusive;
use super::{Operator, Structure, lq};
use crate::error::error;
use crate::{Grouping, MixedNorm, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ExclusiveLq(pub f64);

impl Operator for ExclusiveLq {
    fn structure(&self) -> Structure {
        match self.0 {
            1.0 => Exclusive(Grouping::Class).structure(),
            q => Structure::Concave { q, exclusive: true },
        }
    }

    fn norm(&self) -> Option<MixedNorm> {
        Exclusive(Grouping::Class).norm().filter(|_| self.0 == 1.0)
    }

    fn power(&self) -> f64 {
        2.0 * self.0
    }

    fn value(&self, w: &[f64], columns: usize) -> f64 {
        let classes = Grouping::Class.groups(w, columns);
        let sizes = classes.map(|class| class.map(|x| lq::power(x, self.0)).sum::<f64>());
        sizes.fold(0.0, |sum, size| sum + 0.5 * size * size)
    }

    /// None is known. With `q = 1` the penalty simplifies to `exclusive` before it gets here.
    fn prox(&self, _w: &mut [f64], _columns: usize, _t: f64) -> Result<()> {
        Err(error!(
            Unsupported,
            "penalty exclusive-lq has no prox for q = {}, only for q = 1", self.0
        ))
    }
}
