//! The group lasso, Σ ‖group‖₂: a feature, or a class, is kept or dropped whole.

use super::{Operator, Structure};
use crate::norm::vector::{Exponent, largest, signed, unit_scale};
use crate::{Grouping, MixedNorm, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Group(pub Grouping);

impl Operator for Group {
    fn structure(&self) -> Structure {
        Structure::Blocks(self.0)
    }

    fn norm(&self) -> Option<MixedNorm> {
        Some(MixedNorm::unchecked(2.0, 1.0, self.0))
    }

    fn power(&self) -> f64 {
        1.0
    }

    fn value(&self, w: &[f64], columns: usize) -> f64 {
        MixedNorm::unchecked(2.0, 1.0, self.0).measure(w, columns)
    }

    /// `v (1 − t / ‖v‖₂)₊` for each group `v`.
    fn prox(&self, w: &mut [f64], columns: usize, t: f64) -> Result<()> {
        self.0.update(w, columns, |_, group| {
            let (mut length, mut t) = (Exponent::TWO.norm(group.iter().copied()), t);
            if length > t && !length.is_normal() {
                let scale = unit_scale(largest(group));
                (length, t) = (Exponent::TWO.norm(group.iter().map(|v| v * scale)), t * scale);
            }
            let kept = if length > t { (length - t) / length } else { 0.0 };
            group.iter_mut().for_each(|v| *v = signed(v.abs() * kept, *v));
            Ok(())
        })
    }
}
