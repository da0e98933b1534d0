//! Reasons to doubt the folds of a cross-validation.

use super::assignment::ClassPlacement;
use super::{Warning, WarningKind};
use crate::{Classes, Model, Result};
use core::fmt;

fn warning(kind: WarningKind, message: fmt::Arguments<'_>) -> Result<Option<Warning>> {
    Ok(Some(Warning { kind, message: crate::error::format(message)? }))
}

/// Names the classes that some fold is fitted without. A class that is merely absent from some
/// held-out parts does no harm: each of its examples is still judged once, by a fit that knows it.
pub(super) fn untrained_classes(
    classes: &Classes,
    spread: &[ClassPlacement],
) -> Result<Option<Warning>> {
    let list = Confined(classes, spread);
    let (subject, owner) = match spread.iter().filter(|class| class.only_fold.is_some()).count() {
        0 => return Ok(None),
        1 if classes.is_multi_label() => ("a label has all its examples in one fold", "the label"),
        _ if classes.is_multi_label() => {
            ("some labels each have all their examples in one fold", "that label")
        }
        1 => ("a class has all its examples in one fold", "the class"),
        _ => ("some classes each have all their examples in one fold", "that class"),
    };
    warning(
        WarningKind::SmallClass,
        format_args!("{subject}, whose training part therefore lacks {owner}: {list}"),
    )
}

/// The list of the classes that lie within one fold.
struct Confined<'a>(&'a Classes, &'a [ClassPlacement]);

impl fmt::Display for Confined<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let classes = self.0.names().iter().zip(self.1);
        let mut confined = classes.filter(|(_, class)| class.only_fold.is_some()).enumerate();
        confined.try_for_each(|(at, (name, &ClassPlacement { examples, .. }))| {
            let separator = if at == 0 { "" } else { ", " };
            let noun = if examples == 1 { "example" } else { "examples" };
            write!(f, "{separator}{name:?} ({examples} {noun})")
        })
    }
}

/// Says so if only `counted` of the `folds` hold out both classes, as AUC needs.
pub(super) fn left_out_of_auc(counted: usize, folds: usize) -> Result<Option<Warning>> {
    let left_out = folds - counted;
    let parts = match left_out {
        0 => return Ok(None),
        1 => "part has",
        _ => "parts have",
    };
    warning(
        WarningKind::SmallClass,
        format_args!(
            "measure auc leaves out {left_out} of the {folds} folds, whose held-out {parts} only \
             one class; use fewer folds, or another measure"
        ),
    )
}

/// Counts the fits that did not converge, among those of the `counted` folds. `failures` has their number
/// at each lambda.
pub(super) fn unconverged_fits(
    model: &Model,
    failures: impl Fn(usize) -> usize,
    counted: usize,
) -> Result<Option<Warning>> {
    let lambdas = model.points.len();
    let Some(first) = model.path().find(|fit| failures(fit.index()) > 0) else { return Ok(None) };
    let (failed, all) = ((0..lambdas).map(failures).sum::<usize>(), lambdas * counted);
    warning(
        WarningKind::NotConverged,
        format_args!(
            "{failed} of the {all} fits within the folds did not converge, the first at lambda \
             {:.6e}",
            first.lambda()
        ),
    )
}
