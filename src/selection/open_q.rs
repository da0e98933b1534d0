//! Cross-validation for [`Penalty::LQ`](crate::Penalty::LQ), whose `q` is left open.
//!
//! It judges what a plain fit would take, and a rival at `q = 0.5`. The rival is far better where a
//! handful of features carry all the signal, and far worse elsewhere. On a few dozen examples it often
//! leads by chance, so it must lead clearly.

use super::comparison::{self, Standings};
use super::{Selection, mark_stopped};

use crate::path::open_q::{follows_data, resolve};
use crate::problem::AnyProblem;
use crate::progress::{Callback, Monitor};
use crate::{Dataset, Model, Options, Result};

/// The lead that the rival needs, in standard errors of the other's best mean.
const CLEAR_LEAD: f64 = 1.0;

/// The options that a plain fit would take, and those of any rival.
pub(super) fn candidates(
    data: &Dataset<'_>,
    options: &Options,
    selection: &Selection<'_>,
    monitor: &mut Monitor<'_>,
) -> Result<(Options, Option<Options>)> {
    let (reweighted, _) = selection.check(data, options)?;
    let at_half = Options { penalty: options.penalty.definite(), ..options.try_clone()? };
    if !follows_data(options) {
        return Ok((at_half, None));
    }
    let data = &reweighted.dataset();
    let design = AnyProblem::design(data, options)?;
    let view = AnyProblem::view(&design, data, options)?;
    Ok((resolve(&view, options, monitor)?.try_clone()?, Some(at_half)))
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

/// The choice that [`run`] makes between these cross-validated models.
pub(super) fn choose(first: Model, rival: Model, examples: usize) -> Result<Model> {
    let mut standings = Standings::new(CLEAR_LEAD, examples);
    standings.enter(first)?;
    standings.enter(rival)?;
    standings.winner()
}
