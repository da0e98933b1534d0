//! The ridge penalty, ½ Σ w²: shrinks every weight and selects none.

use super::{Operator, Structure};
use crate::{Grouping, MixedNorm, Result};

pub(super) struct Ridge;

impl Operator for Ridge {
    fn structure(&self) -> Structure {
        Structure::Smooth
    }

    fn norm(&self) -> Option<MixedNorm> {
        Some(MixedNorm::unchecked(2.0, 2.0, Grouping::Feature))
    }

    fn power(&self) -> f64 {
        2.0
    }

    fn value(&self, w: &[f64], _columns: usize) -> f64 {
        w.iter().fold(0.0, |sum, x| sum + 0.5 * x * x)
    }

    /// `v / (1 + t)`.
    fn prox(&self, w: &mut [f64], _columns: usize, t: f64) -> Result<()> {
        w.iter_mut().for_each(|v| *v /= 1.0 + t);
        Ok(())
    }
}
