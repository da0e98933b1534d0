//! The lasso, Σ |w|: few weights overall.

use super::{Operator, Structure};
use crate::norm::vector::{Exponent, signed};
use crate::{Grouping, MixedNorm, Result};

pub(super) struct Lasso;

impl Operator for Lasso {
    fn structure(&self) -> Structure {
        Structure::Entrywise { competition: None }
    }

    fn norm(&self) -> Option<MixedNorm> {
        Some(MixedNorm::unchecked(1.0, 1.0, Grouping::Feature))
    }

    fn power(&self) -> f64 {
        1.0
    }

    fn value(&self, w: &[f64], _columns: usize) -> f64 {
        Exponent::ONE.norm(w.iter().copied())
    }

    /// The soft threshold `sign(v) (|v| − t)₊`, correctly rounded.
    fn prox(&self, w: &mut [f64], _columns: usize, t: f64) -> Result<()> {
        w.iter_mut().for_each(|v| *v = signed(v.abs() - t, *v));
        Ok(())
    }
}
