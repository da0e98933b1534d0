//! Cross-validation for [`Penalty::LQ`](crate::Penalty::LQ), whose `q` is left open.
//!
//! It judges the `q` that suits the data, and a rival at `q = 0.5`. The rival is far better where a
//! handful of features carry all the signal, and far worse elsewhere. On a few dozen examples it often
//! leads by chance, so it must lead clearly.

use super::comparison::{self, Standings};
use super::{Selection, mark_stopped};

use crate::path::open_q::{at_half, from_data, may_follow_data};
use crate::problem::AnyProblem;
use crate::progress::{Callback, Monitor};
use crate::{Dataset, Model, Options, Result};
use core::ops::ControlFlow;

/// The lead that the rival needs, in standard errors of the other's best mean.
const CLEAR_LEAD: f64 = 1.0;

/// The options of the first setting, and those of any rival.
pub(super) fn candidates(
    data: &Dataset<'_>,
    options: &Options,
    selection: &Selection<'_>,
    monitor: &mut Monitor<'_>,
) -> Result<(Options, Option<Options>)> {
    let (reweighted, _) = selection.check(data, options)?;
    if !may_follow_data(options) {
        return Ok((at_half(options)?, None));
    }
    let data = &reweighted.dataset();
    let design = AnyProblem::design(data, options)?;
    let view = AnyProblem::view(&design, data, options)?;
    Ok((from_data(&view, options, monitor)?, Some(at_half(options)?)))
}

pub(super) fn run(
    data: &Dataset<'_>,
    options: &Options,
    selection: &Selection<'_>,
    callback: &mut Callback<'_>,
) -> Result<Model> {
    let monitor = &mut Monitor::new(callback);
    let (first, rival) = candidates(data, options, selection, monitor)?;
    if monitor.should_stop(0) {
        return crate::fit::fit_monitored(data, &first, monitor).map(mark_stopped);
    }
    let count = 1 + usize::from(rival.is_some());
    let settings = [first].into_iter().chain(rival).map(Ok);
    comparison::best_of(data, (settings, count), selection, CLEAR_LEAD, callback)
}

/// The same for the steps of a cross-validation, which follow a plain fit: its options, and any others.
pub(super) fn candidates_for_steps(
    data: &Dataset<'_>,
    options: &Options,
    selection: &Selection<'_>,
) -> Result<(Options, Option<Options>)> {
    let never_stop = &mut |_: &_| ControlFlow::Continue(());
    Ok(match candidates(data, options, selection, &mut Monitor::new(never_stop))? {
        (first, Some(rival)) if options.lambdas.is_some() => (rival, Some(first)),
        in_order => in_order,
    })
}

/// The choice that [`run`] makes between the candidates' cross-validated models, given in either order.
pub(super) fn choose(one: Model, other: Model, examples: usize) -> Result<Model> {
    let is_in_order = one.options.penalty.q() > other.options.penalty.q();
    let (first, rival) = if is_in_order { (one, other) } else { (other, one) };
    let mut standings = Standings::new(CLEAR_LEAD, examples);
    standings.enter(first)?;
    standings.enter(rival)?;
    standings.winner()
}
