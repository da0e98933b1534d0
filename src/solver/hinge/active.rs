//! The examples that the sweeps visit. Most duals rest at a limit, far from leaving it.

use super::task::Task;
use crate::{Result, memory};
use alloc::vec::Vec;

/// The settled examples that every list has room for.
const SPARE_EXAMPLES: usize = 32;

/// The examples of one class that the sweeps visit.
pub(super) struct Active {
    /// Each example, and whether it stays on the list after a visit that leaves its dual alone.
    pub rows: Vec<(u32, bool)>,
    /// The largest distance from the margin at which the last sweep moved a dual.
    pub largest_move: f64,
}

/// For each class, the examples whose duals lie inside their box, and of the rest those that press
/// hardest to leave their limit or come nearest to it. The more duals `moved` lately, the more.
pub(super) fn unsettled(
    task: &Task<'_>,
    duals: &[f64],
    shortfalls: &[f64],
    moved: usize,
    features: usize,
) -> Result<Vec<Active>> {
    let mut lists = memory::with_capacity(task.penalty.width)?;
    let mut settled = memory::with_capacity(task.shares.len())?;
    for class in 0..task.penalty.width {
        let (mut rows, shortfalls) = (Vec::new(), task.part(shortfalls, class));
        settled.clear();
        for (row, (&dual, &share)) in task.part(duals, class).iter().zip(task.shares).enumerate() {
            match dual {
                0.0 => settled.push((-shortfalls[row], row as u32)),
                _ if dual == share => settled.push((shortfalls[row], row as u32)),
                _ => memory::push(&mut rows, (row as u32, true))?,
            }
        }
        let extra = rows.len().min(2 * features) + 2 * moved + SPARE_EXAMPLES;
        if extra < settled.len() {
            settled.select_nth_unstable_by(extra, |a, b| a.0.total_cmp(&b.0));
        }
        for (rank, &(slack, row)) in settled.iter().enumerate() {
            if rank < extra || slack < 0.0 {
                memory::push(&mut rows, (row, rank < extra))?;
            }
        }
        lists.push(Active { rows, largest_move: 0.0 });
    }
    Ok(lists)
}

/// How many duals of an average class have reached or left their upper limit.
pub(super) fn moved(task: &Task<'_>, before: &[f64], after: &[f64]) -> usize {
    let duals = before.iter().zip(after).zip(task.shares.iter().cycle());
    duals.filter(|((a, b), share)| (a == share) != (b == share)).count() / task.penalty.width
}
