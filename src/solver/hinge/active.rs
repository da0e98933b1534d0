//! The examples that the sweeps visit. Most duals rest at a limit, far from leaving it.

use super::task::Task;
use crate::{Result, memory};
use alloc::vec::Vec;

/// The settled examples that every list has room for.
const SPARE_EXAMPLES: usize = 32;

/// The examples of one class that the sweeps visit.
pub(super) struct Active {
    pub examples: Vec<ActiveExample>,
    /// The largest distance from the margin at which the last sweep moved a dual.
    pub largest_move: f64,
}

/// An example with its constants, which a sweep in random order would otherwise have to gather.
#[derive(Clone, Copy)]
pub(super) struct ActiveExample {
    pub row: u32,
    /// Whether it stays on the list after a visit that leaves its dual alone.
    pub stays: bool,
    pub is_positive: bool,
    pub target: f64,
    pub share: f64,
    /// `‖x‖²`.
    pub square: f64,
}

/// For each class, the examples whose duals lie inside their box, and of the rest those that press
/// hardest to leave their limit or come nearest to it. The more duals `moved` lately, the more.
pub(super) fn unsettled(
    task: &Task<'_>,
    squares: &[f64],
    duals: &[f64],
    shortfalls: &[f64],
    moved: usize,
    features: usize,
) -> Result<Vec<Active>> {
    let mut lists = memory::with_capacity(task.penalty.width)?;
    let mut settled = memory::with_capacity(task.shares.len())?;
    for class in 0..task.penalty.width {
        let (mut examples, shortfalls) = (Vec::new(), task.part(shortfalls, class));
        let (signs, targets) = (task.part(task.signs, class), task.part(task.targets, class));
        let example = |row: usize, stays| ActiveExample {
            row: row as u32,
            stays,
            is_positive: signs[row] > 0.0,
            target: targets[row],
            share: task.shares[row],
            square: squares[row],
        };
        settled.clear();
        for (row, (&dual, &share)) in task.part(duals, class).iter().zip(task.shares).enumerate() {
            match dual {
                0.0 => settled.push((-shortfalls[row], row as u32)),
                _ if dual == share => settled.push((shortfalls[row], row as u32)),
                _ => memory::push(&mut examples, example(row, true))?,
            }
        }
        let extra = examples.len().min(2 * features) + 2 * moved + SPARE_EXAMPLES;
        if extra < settled.len() {
            settled.select_nth_unstable_by(extra, |a, b| a.0.total_cmp(&b.0));
        }
        for (rank, &(slack, row)) in settled.iter().enumerate() {
            if rank < extra || slack < 0.0 {
                memory::push(&mut examples, example(row as usize, rank < extra))?;
            }
        }
        lists.push(Active { examples, largest_move: 0.0 });
    }
    Ok(lists)
}

/// How many duals of an average class have reached or left their upper limit.
pub(super) fn moved(task: &Task<'_>, before: &[f64], after: &[f64]) -> usize {
    let duals = before.iter().zip(after).zip(task.shares.iter().cycle());
    duals.filter(|((a, b), share)| (a == share) != (b == share)).count() / task.penalty.width
}
