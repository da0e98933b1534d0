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
mod cholesky;
mod dependence;
mod gram;
mod pairs;
mod system;

use super::Problem;
use super::rounding::Slack;
use crate::progress::Monitor;
use crate::{Result, memory};
use alloc::vec::Vec;
use basis::Basis;
use dependence::Remainder;
use pairs::Pairs;
use system::{Residual, System};

/// The most weights, less one class's, for which `M` is factored: 128 MiB and a few seconds.
const MOST_UNKNOWNS: usize = 4096;
/// Each round factors `M`, and a further one follows a change of the basis or the support.
const MOST_ROUNDS: usize = 16;
/// The first step is exact but for rounding, which the others remove.
const MOST_STEPS: usize = 4;
/// A column is examined if the others leave less than this share of its weighted square.
const LEAST_COLUMN_PIVOT: f64 = 1e-6;
/// The same for one class's weight on it. Here releasing pairs is the only remedy.
const LEAST_WEIGHT_PIVOT: f64 = 1e-8;
/// Releasing this share of the mass costs the bound about as little.
const NEGLIGIBLE_MASS: f64 = 1e-9;

/// Moves `slopes` until they leave no gradient in the intercepts and `features`. `None` if that
/// cannot be proved, and the slopes are then unchanged.
///
/// They are a softmax's, or one column whose values are the wrong side's probability with a sign.
pub(crate) fn balance(
    problem: &Problem,
    features: &[u32],
    slopes: &mut [f64],
    monitor: &mut Monitor<'_>,
) -> Result<Option<Slack>> {
    let mut pairs = Pairs::new(problem, slopes)?;
    let columns = features.len() + usize::from(problem.intercept);
    if columns.saturating_mul(pairs.classes - 1) > MOST_UNKNOWNS {
        return Ok(None);
    }
    let mut basis = Basis::new(problem, features, &pairs.rows)?;
    for _ in 0..MOST_ROUNDS {
        let metric = pairs.metric()?;
        let pooled = metric.pooled()?;
        let Some(system) = System::new(&basis, &pooled, LEAST_COLUMN_PIVOT, monitor)? else {
            break;
        };
        if !system.factor.deficient.is_empty() {
            basis = revise(&basis, &system, &mut pairs, monitor)?;
            continue;
        }
        let system = if pairs.classes == 2 {
            system
        } else {
            let Some(joint) = System::new(&basis, &metric, LEAST_WEIGHT_PIVOT, monitor)? else {
                break;
            };
            if release_spoilers(&joint, &mut pairs, monitor)? {
                continue;
            }
            joint
        };
        if let Some(residual) = step_to_feasibility(&system, &mut pairs)? {
            let slack = system.prove(&pairs, &residual, monitor)?;
            if slack.is_some() {
                pairs.write(problem, slopes);
            }
            return Ok(slack);
        }
    }
    Ok(None)
}

/// Drops or replaces each column that the others nearly span, or releases the few light rows on
/// which alone it differs from them.
fn revise(
    basis: &Basis,
    system: &System<'_>,
    pairs: &mut Pairs,
    monitor: &mut Monitor<'_>,
) -> Result<Basis> {
    let (mut removed, mut added) = (memory::filled(basis.columns(), false)?, Vec::new());
    let negligible = NEGLIGIBLE_MASS * pairs.mass(0..pairs.rows.len());
    for &column in &system.factor.deficient {
        let remainder = Remainder::new(system, column)?;
        let rows = || remainder.spoilers().map(|pair| pair / 2);
        if remainder.is_rounding() {
            removed[column] = true;
        } else if pairs.mass(rows()) <= negligible {
            rows().for_each(|row| pairs.release_row(row));
        } else {
            removed[column] = true;
            memory::push(&mut added, remainder.to_column()?)?;
        }
        if monitor.should_stop(system.work()) {
            break;
        }
    }
    basis.revised(&removed, &added)
}

/// Releases the pairs that keep a nearly dependent weight from being dependent. Says whether the
/// system is of no further use.
fn release_spoilers(
    system: &System<'_>,
    pairs: &mut Pairs,
    monitor: &mut Monitor<'_>,
) -> Result<bool> {
    let mut any = false;
    for &unknown in &system.factor.deficient {
        let remainder = Remainder::new(system, unknown)?;
        if !remainder.is_rounding() {
            remainder.spoilers().for_each(|pair| pairs.release(pair));
            any = true;
        }
        if monitor.should_stop(system.work()) {
            return Ok(true);
        }
    }
    Ok(any)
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
