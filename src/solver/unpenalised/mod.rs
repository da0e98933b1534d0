//! Makes a dual point feasible for the unpenalised columns, and proves that it is.
//!
//! Each *pair* of an example `i` and a wrong class `k` has a mass `β ≥ 0` and a direction
//! `a = xᵢ ⊗ (eₖ − e_label)`. Feasible means `r = Σ β·a = 0`. A small `r` is not enough, because
//! the minimiser's weights multiply it, and nothing bounds those.
//!
//! With a metric `h ≤ β` and `M = Σ h·aa'`, the masses `β − h·a'M⁻¹r` are exactly feasible. A few
//! such steps leave only rounding in `r`. The proof then bounds the step that exact arithmetic
//! would still take, and shows that it leaves every mass positive.
//!
//! That needs `M` to be far from singular. So a column that others span, to a few units of
//! rounding, is dropped; one that they nearly span is replaced by its residual; and pairs that the
//! columns separate, whose exact masses are 0, are released from the support.

mod basis;

mod dependence;
mod gram;
mod pairs;
mod separation;
mod system;
#[cfg(test)]
mod tests;

use crate::design::View;
use crate::progress::Monitor;
use crate::rounding::Slack;
use crate::{Result, memory};
use alloc::vec::Vec;
use basis::Basis;
use dependence::Remainder;
use pairs::{Metric, Pairs};
use system::{Residual, System, Unknowns};

/// The most weights, less one class's, for which `M` is factored. That takes 256 MiB.
const MOST_UNKNOWNS: usize = 4096;
/// Each round factors `M`, and a further one follows a change of the basis or the support.
const MOST_ROUNDS: usize = 32;
/// The first step is exact but for rounding, which the others remove.
const MOST_STEPS: usize = 4;
/// A column is examined if the others leave less than this share of its weighted square.
const LEAST_COLUMN_PIVOT: f64 = 1e-6;
/// The same for one class's weight on it.
const LEAST_WEIGHT_PIVOT: f64 = 1e-8;
/// Releasing a share of the mass costs the bound about as much. A column can be replaced instead,
/// and one class's weight cannot.
const MASS_TO_RELEASE_FOR_COLUMN: f64 = 1e-9;
const MASS_TO_RELEASE_FOR_WEIGHT: f64 = 1e-5;

/// Moves `slopes` until they leave no gradient in the intercepts and `features`. `None` if that
/// cannot be proved, and the slopes are then unchanged.
///
/// They are a softmax's, or one column whose values are the wrong side's probability with a sign.
pub(crate) fn balance(
    view: &View<'_>,
    features: &[u32],
    slopes: &mut [f64],
    monitor: &mut Monitor<'_>,
) -> Result<Option<Slack>> {
    let mut pairs = Pairs::new(view, slopes)?;
    let columns = features.len() + usize::from(view.intercept);
    if columns.saturating_mul(pairs.classes - 1) > MOST_UNKNOWNS {
        return Ok(None);
    }
    let basis = Basis::new(view, features, &pairs.rows)?;
    separation::release_one_sided(&basis, &mut pairs)?;
    let Some(basis) = condition(basis, &mut pairs, monitor)? else { return Ok(None) };
    let mut unknowns = Unknowns::new(&basis, &pairs.metric()?)?;
    for _ in 0..MOST_ROUNDS {
        let metric = pairs.metric()?;
        let system = System::new(&basis, &metric, &unknowns, LEAST_WEIGHT_PIVOT, monitor)?;
        let Some(system) = system else { break };
        match examine_weights(&system, &mut pairs, monitor)? {
            Finding::Sound => {}
            Finding::Released => continue,
            Finding::Unclear => {
                let spanned = spanned_on_support(&basis, &metric, &unknowns, monitor)?;
                if spanned.is_empty() {
                    break;
                }
                spanned.into_iter().for_each(|unknown| unknowns.spanned[unknown] = true);
                continue;
            }
        }
        if let Some(residual) = step_to_feasibility(&system, &mut pairs)? {
            let slack = system.prove(&pairs, &residual, monitor)?;
            if slack.is_some() {
                pairs.write(view, slopes);
            }
            return Ok(slack);
        }
    }
    Ok(None)
}

/// A basis in which no column is nearly spanned by the others. Each that is gets dropped or
/// replaced by its remainder, or loses the few light rows on which alone it differs from them.
fn condition<'a>(
    mut basis: Basis<'a>,
    pairs: &mut Pairs,
    monitor: &mut Monitor<'_>,
) -> Result<Option<Basis<'a>>> {
    for _ in 0..MOST_ROUNDS {
        let metric = pairs.metric()?.pooled()?;
        let unknowns = Unknowns::new(&basis, &metric)?;
        let system = System::new(&basis, &metric, &unknowns, LEAST_COLUMN_PIVOT, monitor)?;
        let Some(system) = system else { break };
        if system.factor.deficient.is_empty() {
            return Ok(Some(basis));
        }
        let mut removed = spanned_on_support(&basis, &metric, &unknowns, monitor)?;
        let (mut added, examined) =
            (Vec::new(), if removed.is_empty() { &system.factor.deficient[..] } else { &[] });
        let light = MASS_TO_RELEASE_FOR_COLUMN * pairs.total_mass(basis.reduction);
        for &column in examined {
            let remainder = Remainder::new(&system, column)?;
            if remainder.is_rounding() {
                memory::push(&mut removed, column)?;
            } else if metric.weight_of(remainder.exceptions(), basis.reduction) <= light {
                remainder.exceptions().for_each(|pair| pairs.release_row(pair / 2));
            } else {
                memory::push(&mut removed, column)?;
                memory::push(&mut added, remainder.to_column()?)?;
            }
            if monitor.should_stop(system.work()) {
                return Ok(None);
            }
        }
        basis = basis.revised(&removed, &added)?;
    }
    Ok(None)
}

/// The unknowns that the others span to within rounding. That depends on the support alone, and is
/// clearest with equal weights on it.
fn spanned_on_support(
    basis: &Basis<'_>,
    metric: &Metric,
    unknowns: &Unknowns,
    monitor: &mut Monitor<'_>,
) -> Result<Vec<usize>> {
    let (equal, mut spanned) = (metric.equalised()?, Vec::new());
    if let Some(system) = System::new(basis, &equal, unknowns, LEAST_COLUMN_PIVOT, monitor)? {
        for &unknown in &system.factor.deficient {
            if !monitor.should_stop(system.work())
                && Remainder::new(&system, unknown)?.is_rounding()
            {
                memory::push(&mut spanned, unknown)?;
            }
        }
    }
    Ok(spanned)
}

/// What became of the weights that the others nearly span.
enum Finding {
    /// They are all dependent, if there are any.
    Sound,
    /// Light pairs kept some from being dependent, and were released.
    Released,
    /// Heavy pairs seem to, which may be the regression's rounding.
    Unclear,
}

fn examine_weights(
    system: &System<'_>,
    pairs: &mut Pairs,
    monitor: &mut Monitor<'_>,
) -> Result<Finding> {
    let (mut finding, light) =
        (Finding::Sound, MASS_TO_RELEASE_FOR_WEIGHT * pairs.total_mass(system.basis.reduction));
    for &unknown in &system.factor.deficient {
        if monitor.should_stop(system.work()) {
            return Ok(Finding::Unclear);
        }
        let remainder = Remainder::new(system, unknown)?;
        if remainder.is_rounding() {
            continue;
        }
        if system.metric.weight_of(remainder.exceptions(), system.basis.reduction) <= light {
            remainder.exceptions().for_each(|pair| pairs.release(pair));
            finding = Finding::Released;
        } else if matches!(finding, Finding::Sound) {
            finding = Finding::Unclear;
        }
    }
    Ok(finding)
}

/// Returns the residual that is left, or `None` if a step released pairs.
fn step_to_feasibility(system: &System<'_>, pairs: &mut Pairs) -> Result<Option<Residual>> {
    let mut residual = system.residual(pairs)?;
    for _ in 0..MOST_STEPS {
        if system.is_solved(&residual) {
            break;
        }
        if !system.step(pairs, &residual)? {
            return Ok(None);
        }
        residual = system.residual(pairs)?;
    }
    Ok(Some(residual))
}
