//! What a penalty supplies, and the structure by which solvers are chosen for it.

use super::exclusive::Exclusive;
use super::group::Group;
use super::lasso::Lasso;
use super::ridge::Ridge;
use crate::norm::vector::log_ratio;
use crate::{Grouping, MixedNorm, Result};

/// The form of a penalty that a solver can use.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Structure {
    /// `½‖w‖²`: no corner.
    Smooth,
    /// A corner wherever a weight is 0. It is `‖w‖₁`, or `½ Σ ‖group‖₁²` over groups whose weights
    /// compete.
    Entrywise { competition: Option<Grouping> },
    /// `Σ ‖block‖₂`: a corner wherever a whole block is 0.
    Blocks(Grouping),
    /// `½ Σ ‖part‖₁²`, where a part is one class's weights on one of the caller's groups of features.
    WithinGroups,
    /// `Σ √size·‖group‖₂` over the caller's groups of features, plus a lasso or an exclusive term whose
    /// strength may be 0.
    Composite,
    /// Convex, and known only by its value, its prox and its dual norm.
    ProxOnly,
    /// `Σ |w|^q` with `q < 1`, or if `exclusive`, half the sum of its squares over the classes.
    Concave { q: f64, exclusive: bool },
}

/// A penalty on a row-major matrix of finite weights. A convex one is `‖w‖^power / power`, for a
/// norm that ignores signs.
pub(crate) trait Operator: Sync {
    fn structure(&self) -> Structure;

    /// The degree of homogeneity.
    fn power(&self) -> f64;

    fn value(&self, w: &[f64], columns: usize) -> f64;

    /// Minimises `½‖x − w‖² + t penalty(x)` in place.
    fn prox(&self, w: &mut [f64], columns: usize, t: f64) -> Result<()>;

    /// Its norm, if that is a mixed norm.
    fn norm(&self) -> Option<MixedNorm> {
        None
    }

    /// The dual of its norm at `g`. A convex penalty with no mixed norm supplies its own.
    fn dual_norm(&self, g: &[f64], columns: usize) -> Result<f64> {
        Ok(self.norm().map_or(f64::INFINITY, |norm| norm.dual().measure(g, columns)))
    }

    /// The supremum of `⟨g, w⟩ − strength·penalty(w)`.
    fn conjugate(&self, g: &[f64], columns: usize, strength: f64) -> Result<f64> {
        let (dual, power) = (self.dual_norm(g, columns)?, self.power());
        if power == 1.0 || strength == 0.0 {
            return Ok(if dual <= strength { 0.0 } else { f64::INFINITY });
        }
        let (ratio, excess) = (dual / strength, power - 1.0);
        Ok(if ratio.is_normal() && excess >= 1.0 {
            excess / power * dual * libm::pow(ratio, 1.0 / excess)
        } else {
            // The ratio or its power may be out of range where the result is not.
            let log_ratio = log_ratio(dual, strength);
            libm::exp(libm::log(excess / power) + libm::log(dual) + log_ratio / excess)
        })
    }
}

/// The penalty with the most structure that equals this one on matrices of so many columns.
pub(super) fn simplified(penalty: &dyn Operator, columns: usize) -> &dyn Operator {
    let (Some(norm), power) = (penalty.norm(), penalty.power()) else { return penalty };
    // With one column there is one class, and each feature has one entry.
    let (p, q, by) = match (columns, norm.by()) {
        (1, Grouping::Class) => (norm.p(), power, Grouping::Class),
        (1, Grouping::Feature) => (norm.q(), power, Grouping::Class),
        (_, by) => (norm.p(), norm.q(), by),
    };
    match (p, q, power, by) {
        (1.0, 1.0, 1.0, _) => &Lasso,
        (2.0, 2.0, 2.0, _) => &Ridge,
        (1.0, 2.0, 2.0, Grouping::Class) => &Exclusive(Grouping::Class),
        (1.0, 2.0, 2.0, Grouping::Feature) => &Exclusive(Grouping::Feature),
        (2.0, 1.0, 1.0, Grouping::Class) => &Group(Grouping::Class),
        (2.0, 1.0, 1.0, Grouping::Feature) => &Group(Grouping::Feature),
        _ => penalty,
    }
}
