//! What to fit, and how.

mod class_weights;
mod compatibility;
mod warm_start;

pub(crate) use class_weights::Reweighted;
pub(crate) use compatibility::check_excluded;
pub(crate) use warm_start::{SavedFit, WarmStart};

use crate::design::Bounds;
use crate::names::named_enum;
use crate::penalty::Regulariser;
use crate::solution::SparseWeights;
use crate::{Loss, LossKind, Penalty, Result, memory};
use alloc::vec::Vec;

named_enum! {
    /// The algorithm that fits a model.
    #[derive(Default)]
    pub enum Solver as "solver" {
        /// The fastest one for the loss and the penalty.
        #[default]
        Auto = "auto",
        /// Proximal gradient steps with backtracking (Vatashsky and Crammer, Algorithm 1).
        ForwardBackward = "forward-backward",
        /// The same with momentum and restarts.
        Fista = "fista",
        /// Lq only: minimises the smoothed penalty (Kabán and Durrant, Method 1).
        Smooth = "smooth",
        /// Lq only: reweighted ridge steps (Kabán and Durrant, Method 2).
        QuadraticBound = "quadratic-bound",
        /// Lq only: reweighted lasso fits (Kabán and Durrant, Method 3).
        LinearBound = "linear-bound",
        /// Lq only: several starts and local moves, for the lowest objective.
        Search = "search",
        /// Lq only: descends from the lasso at each lambda, to minima that tend to predict better.
        LassoStart = "lasso-start",
    }
}

/// The choices for a fit. Setters accept anything; [`Options::validate`] and every fit check them.
///
/// ```
/// use proxfit::{Options, Penalty};
///
/// let options = Options::new().with_penalty(Penalty::LASSO).with_lambdas([0.1, 0.01]);
/// assert!(options.validate().is_ok());
/// assert!(options.with_n_lambda(5).validate().is_err());
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    pub(crate) penalty: Penalty,
    pub(crate) loss: Loss,
    pub(crate) solver: Solver,
    pub(crate) alpha: f64,
    pub(crate) intercept: bool,
    pub(crate) standardize: bool,
    pub(crate) penalty_factors: Option<Vec<f64>>,
    pub(crate) lambdas: Option<Vec<f64>>,
    pub(crate) n_lambda: Option<usize>,
    pub(crate) lambda_min_ratio: Option<f64>,
    pub(crate) tol: Option<f64>,
    pub(crate) max_iter: Option<usize>,
    pub(crate) threads: usize,
    pub(crate) memory_limit: u64,
    pub(crate) gamma: Option<f64>,
    pub(crate) norm_bound: Option<f64>,
    pub(crate) trace: bool,
    pub(crate) check_curvature: bool,
    pub(crate) groups: Option<Vec<u32>>,
    pub(crate) group_ratio: Option<f64>,
    pub(crate) lower: Option<Vec<f64>>,
    pub(crate) upper: Option<Vec<f64>>,
    pub(crate) class_weights: Option<Vec<f64>>,
    pub(crate) balanced_classes: bool,
    pub(crate) warm_start: Option<WarmStart>,
    pub(crate) max_nonzeros: Option<usize>,
    pub(crate) max_features: Option<usize>,
    pub(crate) max_path_features: Option<usize>,
    pub(crate) excluded: Option<Vec<u32>>,
    pub(crate) relax: bool,
    pub(crate) relax_strength: Option<f64>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            penalty: Penalty::EXCLUSIVE,
            loss: Loss::LOG,
            solver: Solver::Auto,
            alpha: 1.0,
            intercept: true,
            standardize: false,
            penalty_factors: None,
            lambdas: None,
            n_lambda: None,
            lambda_min_ratio: None,
            tol: None,
            max_iter: None,
            threads: 1,
            memory_limit: 2 << 30,
            gamma: None,
            norm_bound: None,
            trace: false,
            check_curvature: false,
            groups: None,
            group_ratio: None,
            lower: None,
            upper: None,
            class_weights: None,
            balanced_classes: false,
            warm_start: None,
            max_nonzeros: None,
            max_features: None,
            max_path_features: None,
            excluded: None,
            relax: false,
            relax_strength: None,
        }
    }
}

/// Declares a setter and a getter for each plain option.
macro_rules! accessors {
    ($($(#[$doc:meta])+ $setter:ident, $field:ident: $value:ty => $stored:ty;)+) => {$(
        $(#[$doc])+
        #[must_use]
        pub fn $setter(self, $field: $value) -> Self {
            Self { $field: $field.into(), ..self }
        }

        #[doc = concat!("What [`Self::", stringify!($setter), "`] set.")]
        pub fn $field(&self) -> $stored {
            self.$field
        }
    )+};
}

/// The same for each option that is a list.
macro_rules! list_accessors {
    ($($(#[$doc:meta])+ $setter:ident, $field:ident: $value:ty;)+) => {$(
        $(#[$doc])+
        #[must_use]
        pub fn $setter(self, $field: impl Into<Vec<$value>>) -> Self {
            Self { $field: Some($field.into()), ..self }
        }

        #[doc = concat!("What [`Self::", stringify!($setter), "`] set.")]
        pub fn $field(&self) -> Option<&[$value]> {
            self.$field.as_deref()
        }
    )+};
}

impl Options {
    /// The most lambdas that a path may have.
    pub const MAX_LAMBDAS: usize = 10_000;
    /// The most threads that a call may use.
    pub const MAX_THREADS: usize = 1024;

    /// The defaults: the exclusive penalty and the softmax loss, with an intercept, on a path.
    pub fn new() -> Self {
        Self::default()
    }

    accessors! {
        /// The penalty. The default is [`Penalty::EXCLUSIVE`].
        with_penalty, penalty: Penalty => Penalty;
        /// The loss. The default is [`Loss::LOG`].
        with_loss, loss: Loss => Loss;
        /// The algorithm. The default is [`Solver::Auto`].
        with_solver, solver: Solver => Solver;
        /// Mixes in ridge: `alpha·penalty + (1 − alpha)·ridge`, for alpha in 0 to 1 (the default).
        with_alpha, alpha: f64 => f64;
        /// Whether to fit an unpenalised intercept, as the default does.
        with_intercept, intercept: bool => bool;
        /// Whether to penalise each weight as if its feature had unit standard deviation.
        /// Coefficients come back on the original scale. The default is not to.
        with_standardize, standardize: bool => bool;
        /// The length of the path. The default is 100, or 20 where solutions are dense, or 40 for
        /// `exclusive-lq` on more than two classes, or 50 for [`Solver::LassoStart`]. It is more where that is needed to reach
        /// features of a far smaller scale.
        with_n_lambda, n_lambda: usize => Option<usize>;
        /// The last lambda of the path over its first. With it the path never ends early.
        with_lambda_min_ratio, lambda_min_ratio: f64 => Option<f64>;
        /// A convex fit has converged when `gap ≤ tol·objective`. The default is 10⁻⁴, or 10⁻³ for
        /// the hinge loss.
        with_tol, tol: f64 => Option<f64>;
        /// The most iterations at one lambda. The default depends on the solver.
        with_max_iter, max_iter: usize => Option<usize>;
        /// The threads to use, 1 by default. The result does not depend on it.
        with_threads, threads: usize => usize;
        /// The bytes that a path's coefficients may take, 2 GiB by default. A path that would pass
        /// it ends with [`Status::MemoryLimit`](crate::Status::MemoryLimit).
        with_memory_limit, memory_limit: u64 => u64;
        /// The smoothing constant of [`Solver::Smooth`].
        with_gamma, gamma: f64 => Option<f64>;
        /// Lq only: in place of a path, the best model found whose Lq norm is at most this.
        with_norm_bound, norm_bound: f64 => Option<f64>;
        /// Whether to keep the objective after each iteration, for
        /// [`PathPoint::trace`](crate::PathPoint::trace).
        with_trace, trace: bool => bool;
        /// Lq only: whether to compute the smallest eigenvalue of the Hessian on the support.
        with_check_curvature, check_curvature: bool => bool;
        /// For `lasso` and `exclusive`, mixes in the group penalty: `(1 − ratio)·penalty + ratio·group`,
        /// for a ratio from 0 to 1. Any [groups](Self::with_groups) then apply to the group term alone.
        with_group_ratio, group_ratio: f64 => Option<f64>;
        /// Whether to scale the example weights so that each class has the same total.
        with_balanced_classes, balanced_classes: bool => bool;
        /// Ends the path before its first fit with more non-zero weights than this, and as near that as a
        /// few more lambdas get. Intercepts do not count. A fold of a cross-validation may go over.
        with_max_nonzeros, max_nonzeros: usize => Option<usize>;
        /// The same for the number of features that have a non-zero weight.
        with_max_features, max_features: usize => Option<usize>;
        /// The same for the features that have had a non-zero weight anywhere on the path so far.
        with_max_path_features, max_path_features: usize => Option<usize>;
        /// Whether to replace each fit by a *refit*: its non-zero weights alone, fitted again under a weak
        /// ridge penalty, which undoes their shrinkage. Cross-validation chooses whether, and how strongly.
        with_relax, relax: bool => bool;
        /// Refits with a ridge penalty at this lambda, whatever [`Self::with_relax`] says. The default
        /// suits the data's scale.
        with_relax_strength, relax_strength: f64 => Option<f64>;
    }

    list_accessors! {
        /// Fits exactly these lambdas. The model holds them from the largest down, without repeats.
        with_lambdas, lambdas: f64;
        /// One factor `f ≥ 0` for each feature: the penalty sees `f·w`. 0 leaves a feature unpenalised.
        with_penalty_factors, penalty_factors: f64;
        /// Features to leave out, counted from 0. The fit is that of the other columns, with 0 for these.
        with_excluded, excluded: u32;
        /// A number for each feature. Those with the same number form a group.
        ///
        /// `group` is then the sum over the groups of `√(features in it)` times the Euclidean norm of
        /// its weights. `exclusive` is half the sum, over groups and classes, of the squared l1 norms.
        with_groups, groups: u32;
        /// The least value of a weight, at most 0: one bound for all the features, or one for each.
        /// It is on the scale of the data, and may be infinite.
        with_lower, lower: f64;
        /// The greatest value of a weight, at least 0, given as for [`Self::with_lower`].
        with_upper, upper: f64;
        /// A positive factor for each class, in order, which multiplies its examples' weights.
        with_class_weights, class_weights: f64;
    }

    pub(crate) fn has_budget(&self) -> bool {
        self.max_nonzeros.or(self.max_features).or(self.max_path_features).is_some()
    }

    pub(crate) fn relaxes(&self) -> bool {
        self.relax || self.relax_strength.is_some()
    }

    /// Whether one of these weights has a penalty factor above 0.
    pub(crate) fn penalises_any(&self, weights: &SparseWeights) -> bool {
        let factor =
            |&feature: &u32| self.penalty_factors().map_or(1.0, |all| all[feature as usize]);
        weights.features().iter().any(|feature| factor(feature) > 0.0)
    }

    /// Whether some weight has a finite bound.
    pub(crate) fn has_bounds(&self) -> bool {
        self.lower.iter().chain(&self.upper).flatten().any(|bound| bound.is_finite())
    }

    /// The bounds of a feature's weights.
    pub(crate) fn bounds_of(&self, feature: usize) -> Bounds {
        let of = |list: Option<&[f64]>| list.map(|list| list[feature.min(list.len() - 1)]);
        Bounds {
            lower: of(self.lower()).unwrap_or(f64::NEG_INFINITY),
            upper: of(self.upper()).unwrap_or(f64::INFINITY),
        }
    }

    /// The penalty term at lambda 1, for weights of so many columns.
    pub(crate) fn regulariser(&self, columns: usize) -> Regulariser<'_> {
        Regulariser::new(self.penalty.operator(), self.alpha, columns).with_groups(
            self.penalty.kind(),
            self.groups.is_some(),
            self.group_ratio,
        )
    }

    /// The tolerance in force.
    pub(crate) fn tolerance(&self) -> f64 {
        self.tol.unwrap_or(if self.loss.kind() == LossKind::Hinge { 1e-3 } else { 1e-4 })
    }

    /// A copy without the warm start, whose allocation can fail.
    pub(crate) fn cold_copy(&self) -> Result<Self> {
        let copy = |list: Option<&[f64]>| list.map(memory::copied).transpose();
        Ok(Self {
            lambdas: copy(self.lambdas())?,
            penalty_factors: copy(self.penalty_factors())?,
            groups: self.groups().map(memory::copied).transpose()?,
            excluded: self.excluded().map(memory::copied).transpose()?,
            lower: copy(self.lower())?,
            upper: copy(self.upper())?,
            class_weights: copy(self.class_weights())?,
            warm_start: None,
            ..*self
        })
    }

    /// The same with the warm start.
    pub(crate) fn try_clone(&self) -> Result<Self> {
        let warm_start = self.warm_start.as_ref().map(WarmStart::try_clone).transpose()?;
        Ok(Self { warm_start, ..self.cold_copy()? })
    }
}
