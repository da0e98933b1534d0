//! The mixed norms ‖W‖_{p,q}: the lq norm of the groups' lp norms.
//!
//! A weight matrix is a row-major slice, features by columns.

mod balance;
mod curve;
pub(crate) mod groups;
mod lanes;
pub(crate) mod level;
mod prox;
mod root;
#[cfg(test)]
mod tests;
pub(crate) mod vector;

use crate::error::{check_length, ensure, error};
use crate::kernel::{self, vectorized};
use crate::{Error, Result, memory};
use core::fmt;
use core::str::FromStr;
use groups::check_matrix;
use vector::Exponent;

/// Which weights form a group.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Grouping {
    /// A group is a column: the weights of one class.
    #[default]
    Class,
    /// A group is a row: the weights of one feature.
    Feature,
}

impl Grouping {
    /// `class` or `feature`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Class => "class",
            Self::Feature => "feature",
        }
    }
}

impl fmt::Display for Grouping {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Grouping {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = [Self::Class, Self::Feature].into_iter().find(|by| by.name() == name);
        found.ok_or_else(|| error!(InvalidOption, "by is {name:?}; it must be class or feature"))
    }
}

/// The lq norm of the groups' lp norms, for any `p` and `q` in [1, ∞].
///
/// ```
/// use proxfit::{Grouping, MixedNorm};
///
/// // Two features by two classes. The classes have l1 norms 3 and 4.
/// let w = [1.0, -4.0, 2.0, 0.0];
/// assert_eq!(MixedNorm::new(1.0, 2.0, Grouping::Class)?.value(&w, 2)?, 5.0);
/// # Ok::<(), proxfit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MixedNorm {
    p: Exponent,
    q: Exponent,
    by: Grouping,
}

impl MixedNorm {
    /// The norm with exponent `p` within each group and `q` across groups. Either may be infinite.
    pub fn new(p: f64, q: f64, by: Grouping) -> Result<Self> {
        ensure!(p >= 1.0, InvalidOption, "p is {p}; it must be at least 1");
        ensure!(q >= 1.0, InvalidOption, "q is {q}; it must be at least 1");
        Ok(Self::unchecked(p, q, by))
    }

    pub(crate) const fn unchecked(p: f64, q: f64, by: Grouping) -> Self {
        Self { p: Exponent::new(p), q: Exponent::new(q), by }
    }

    /// The exponent within each group.
    pub fn p(&self) -> f64 {
        self.p.get()
    }

    /// The exponent across groups.
    pub fn q(&self) -> f64 {
        self.q.get()
    }

    /// Which weights form a group.
    pub fn by(&self) -> Grouping {
        self.by
    }

    /// The dual norm: the same groups, with exponents `p/(p − 1)` and `q/(q − 1)`.
    pub fn dual(&self) -> Self {
        Self { p: self.p.dual(), q: self.q.dual(), by: self.by }
    }

    /// The norm of `w`. It is infinite only where the true value overflows.
    pub fn value(&self, w: &[f64], columns: usize) -> Result<f64> {
        check_matrix("w", w, columns)?;
        Ok(self.measure(w, columns))
    }

    /// [`Self::value`], for input that is known to be good.
    pub(crate) fn measure(&self, w: &[f64], columns: usize) -> f64 {
        // With equal exponents the groups do not matter. No lane's sum is then longer than a column.
        if self.p == self.q && columns <= kernel::LANES {
            if self.p == Exponent::ONE {
                return vectorized!(kernel::sum_of(w, w, |x, _| x.abs()));
            }
            let squares =
                if self.p == Exponent::TWO { vectorized!(kernel::dot(w, w)) } else { 0.0 };
            if vector::SAFE_SQUARES.contains(&squares) {
                return libm::sqrt(squares);
            }
        }
        self.measure_scaled(w, columns, 1.0)
    }

    /// The norm of `scale × w`.
    fn measure_scaled(&self, w: &[f64], columns: usize, scale: f64) -> f64 {
        self.q.norm(self.by.groups(w, columns).map(|group| self.p.norm(group.map(|x| x * scale))))
    }

    /// Writes a matrix `D` of dual norm 1 with `⟨D, w⟩ = ‖w‖`, or zero where `w` is zero.
    ///
    /// Rounding never takes its dual norm above 1.
    /// Under an infinite exponent, the first of several largest entries or groups takes all.
    pub fn dual_maximiser(&self, w: &[f64], columns: usize, out: &mut [f64]) -> Result<()> {
        check_matrix("w", w, columns)?;
        check_length("out", out.len(), w.len())?;
        // The direction does not depend on the scale, and the groups' norms must stay in range.
        let scale = vector::unit_scale(vector::largest(w));
        let groups = self.by.groups(w, columns);
        let mut shares =
            memory::collect(groups.map(|group| self.p.norm(group.map(|x| x * scale))))?;
        self.q.maximise(&mut shares);
        out.copy_from_slice(w);
        self.by.update(out, columns, |index, group| {
            self.p.maximise(group);
            group.iter_mut().for_each(|x| *x *= shares[index]);
            Ok(())
        })?;
        self.dual().pull_within(out, columns, 1.0);
        Ok(())
    }
}
