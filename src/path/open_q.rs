//! What a fit does for [`Penalty::LQ`], whose `q` is left open.

use crate::design::View;
use crate::problem::AnyProblem;
use crate::progress::Monitor;
use crate::solver::lq;
use crate::{Options, Penalty, Result, Solver};
use alloc::borrow::Cow;

/// The options with a definite `q`, and the solver for it. The view must be theirs.
pub(crate) fn resolve<'o>(
    view: &View<'_>,
    options: &'o Options,
    monitor: &mut Monitor<'_>,
) -> Result<Cow<'o, Options>> {
    if options.penalty != Penalty::LQ {
        return Ok(Cow::Borrowed(options));
    }
    let mut resolved = options.try_clone()?.with_penalty(options.penalty.definite());
    if follows_data(options) {
        // How closely the caller wants each fit solved must not change the problem.
        let (tol, max_iter, trace) = (None, None, false);
        let lasso =
            &Options { penalty: Penalty::LASSO, tol, max_iter, trace, ..options.cold_copy()? };
        let q = lq::choose_exponent(AnyProblem::from_options(view, lasso), lasso, monitor)?;
        (resolved.penalty, resolved.solver) = (Penalty::lq(q)?, Solver::LassoStart);
    }
    Ok(Cow::Owned(resolved))
}

/// Whether the data decides an open `q`. A named solver or a bound on the norm is meant for a known one.
pub(crate) fn follows_data(options: &Options) -> bool {
    options.solver == Solver::Auto && options.norm_bound.is_none()
}
