//! A penalty mixed with ridge, `α·penalty + (1 − α)·ridge`: for the lasso, the elastic net.

use super::{Penalty, Regulariser};
use crate::error::ensure;
use crate::norm::groups::{check_matrix, check_size};
use crate::{Result, memory};

/// `alpha × penalty + (1 − alpha) × ridge`, as a fit with
/// [`Options::with_alpha`](crate::Options::with_alpha) has it.
///
/// ```
/// use proxfit::{ElasticNet, Penalty};
///
/// let mut w = [3.0, -0.5];
/// ElasticNet::new(Penalty::LASSO, 0.5)?.prox(&mut w, 1, 2.0)?;
/// assert_eq!(w, [1.0, 0.0]);
/// # Ok::<(), proxfit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ElasticNet {
    penalty: Penalty,
    alpha: f64,
}

impl ElasticNet {
    /// `alpha` is from 0, which leaves ridge alone, to 1, which leaves the penalty alone.
    pub fn new(penalty: Penalty, alpha: f64) -> Result<Self> {
        let in_range = (0.0..=1.0).contains(&alpha);
        ensure!(in_range, InvalidOption, "alpha is {alpha}; it must be from 0 to 1");
        Ok(match alpha {
            0.0 => Self { penalty: Penalty::RIDGE, alpha: 1.0 },
            _ => Self { penalty, alpha },
        })
    }

    /// As [`Penalty::value`].
    pub fn value(&self, w: &[f64], columns: usize) -> Result<f64> {
        let ridge = if self.alpha < 1.0 { Penalty::RIDGE.value(w, columns)? } else { 0.0 };
        Ok(self.alpha * self.penalty.value(w, columns)? + (1.0 - self.alpha) * ridge)
    }

    /// As [`Penalty::prox`]. With `c = 1 + strength(1 − α)`, it is the penalty's own prox of `w/c`
    /// at the strength `strength·α/c`.
    pub fn prox(&self, w: &mut [f64], columns: usize, strength: f64) -> Result<()> {
        if self.alpha == 1.0 {
            return self.penalty.prox(w, columns, strength);
        }
        check_matrix("w", w, columns)?;
        check_size("strength", strength)?;
        let divisor = 1.0 + strength * (1.0 - self.alpha);
        // On a copy, so that a penalty without a prox leaves w as it was.
        let mut shrunk = memory::collect(w.iter().map(|v| v / divisor))?;
        self.penalty.prox(&mut shrunk, columns, strength * self.alpha / divisor)?;
        w.copy_from_slice(&shrunk);
        Ok(())
    }

    /// As [`Penalty::conjugate`].
    pub fn conjugate(&self, g: &[f64], columns: usize, strength: f64) -> Result<f64> {
        check_size("strength", strength)?;
        self.penalty.check_dual(g, columns)?;
        Regulariser::new(self.penalty.operator(), self.alpha, columns).times(strength).conjugate(g)
    }
}
