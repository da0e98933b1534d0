//! What a distributed fit cannot do. It is refused on any number of ranks, so that a trial on one finds it.

use crate::error::{ensure, error};
use crate::selection::{Measure, Selection};
use crate::{Options, PenaltyKind, Result, Solver};
use core::fmt::Display;

fn refuse(choice: impl Display) -> Result<()> {
    Err(error!(Unsupported, "{choice} does not go with a distributed fit"))
}

pub(super) fn check_options(options: &Options, selection: Option<&Selection<'_>>) -> Result<()> {
    if options.loss.of_scores().smooth().is_none() {
        return refuse(format_args!("the {} loss", options.loss.kind()));
    }
    let compared = selection.and_then(Selection::penalties);
    for kind in compared.unwrap_or(&[options.penalty]).iter().map(|penalty| penalty.kind()) {
        if matches!(kind, PenaltyKind::Mixed | PenaltyKind::Lq | PenaltyKind::ExclusiveLq) {
            return refuse(format_args!("the {kind} penalty"));
        }
    }
    if options.solver != Solver::Auto {
        return refuse(format_args!("the solver {}", options.solver));
    }
    // It would have to sort the scores of all the ranks.
    if selection.is_some_and(|selection| selection.measure() == Some(Measure::Auc)) {
        return refuse("measure auc");
    }
    Ok(())
}

pub(super) fn check_data(data: &crate::Dataset<'_>) -> Result<()> {
    ensure!(
        !data.classes.is_multi_label(),
        Unsupported,
        "multi-label does not go with a distributed fit"
    );
    Ok(())
}
