//! What a fit does for [`Penalty::LQ`], whose `q` is left open.

use crate::design::View;
use crate::problem::AnyProblem;
use crate::progress::Monitor;
use crate::solver::lq;
use crate::{Options, Penalty, Result, Solver};
use alloc::borrow::Cow;

/// The options of a plain fit, with a definite `q`. The view must be theirs.
///
/// Listed lambdas were meant for a known `q`, and such a fit has no held-out scores to justify another.
pub(crate) fn resolve<'o>(
    view: &View<'_>,
    options: &'o Options,
    monitor: &mut Monitor<'_>,
) -> Result<Cow<'o, Options>> {
    Ok(match options.penalty == Penalty::LQ {
        false => Cow::Borrowed(options),
        true if may_follow_data(options) && options.lambdas.is_none() => {
            Cow::Owned(from_data(view, options, monitor)?)
        }
        true => Cow::Owned(at_half(options)?),
    })
}

/// Whether the data may decide an open `q`. A named solver or a bound on the norm is meant for a known one.
pub(crate) fn may_follow_data(options: &Options) -> bool {
    options.solver == Solver::Auto && options.norm_bound.is_none()
}

pub(crate) fn at_half(options: &Options) -> Result<Options> {
    Ok(options.try_clone()?.with_penalty(options.penalty.definite()))
}

/// The options with the `q` that suits their view of the data, and the solver for it.
pub(crate) fn from_data(
    view: &View<'_>,
    options: &Options,
    monitor: &mut Monitor<'_>,
) -> Result<Options> {
    // How closely the caller wants each fit solved must not change the problem.
    let (tol, max_iter, trace) = (None, None, false);
    let lasso = &Options { penalty: Penalty::LASSO, tol, max_iter, trace, ..options.cold_copy()? };
    let q = lq::choose_exponent(AnyProblem::from_options(view, lasso), lasso, monitor)?;
    Ok(options.try_clone()?.with_penalty(Penalty::lq(q)?).with_solver(Solver::LassoStart))
}
