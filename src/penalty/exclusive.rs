//! The exclusive penalty, ½ Σ ‖group‖₁²: weights compete within each class, or each feature.

use super::Operator;
use crate::norm::vector::{Exponent, signed};
use crate::{Grouping, MixedNorm, Result, memory};
use alloc::vec::Vec;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Exclusive(pub Grouping);

impl Operator for Exclusive {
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

    /// A soft threshold at `t‖x‖₁` in each group.
    fn prox(&self, w: &mut [f64], columns: usize, t: f64) -> Result<()> {
        let mut scratch = Vec::new();
        self.0.update(w, columns, |_, group| {
            let level = exclusive_threshold(group, t, &mut scratch)?;
            group.iter_mut().for_each(|v| *v = signed(v.abs() - level, *v));
            Ok(())
        })
    }
}

/// The level at which the minimiser of `½‖x − v‖² + (t/2)‖x‖₁²` soft-thresholds `v`.
pub(crate) fn exclusive_threshold(v: &[f64], t: f64, scratch: &mut Vec<f64>) -> Result<f64> {
    scratch.clear();
    memory::reserve(scratch, v.len())?;
    scratch.extend(v.iter().map(|x| x.abs()));
    loop {
        let count = scratch.len();
        let level = t * scratch.iter().sum::<f64>() / (1.0 + t * count as f64);
        scratch.retain(|&a| a > level);
        if scratch.len() == count || scratch.is_empty() {
            return Ok(level);
        }
    }
}
