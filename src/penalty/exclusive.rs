//! The exclusive penalty, ½ Σ ‖group‖₁²: weights compete within each class, or each feature.

use super::{Operator, Structure};
use crate::norm::level::{Level, LevelEquation};
use crate::norm::vector::Exponent;
use crate::{Grouping, MixedNorm, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Exclusive(pub Grouping);

impl Operator for Exclusive {
    fn structure(&self) -> Structure {
        Structure::Entrywise { competition: Some(self.0) }
    }

    fn norm(&self) -> Option<MixedNorm> {
        Some(MixedNorm::unchecked(1.0, 2.0, self.0))
    }

    fn power(&self) -> f64 {
        2.0
    }

    fn value(&self, w: &[f64], columns: usize) -> f64 {
        let lengths = self.0.groups(w, columns).map(|group| Exponent::ONE.norm(group));
        lengths.fold(0.0, |sum, length| sum + 0.5 * length * length)
    }

    /// A soft threshold at `t‖x‖₁` in each group, found in expected linear time.
    ///
    /// A non-zero group never maps to zero, short of underflow: the entries that stay keep their
    /// accuracy even where `t` is so large that the level rounds to the largest of them.
    fn prox(&self, w: &mut [f64], columns: usize, t: f64) -> Result<()> {
        LevelEquation::proportional(t, 1.0).apply(self.0, w, columns, Level::shrink)
    }
}
