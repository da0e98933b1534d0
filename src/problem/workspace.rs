//! The guard on a solver's working memory.

use super::AnyProblem;
use crate::error::ensure;
use crate::{Options, Result};

/// The working memory that is allowed whatever the memory limit.
const LEAST_LIMIT: u64 = 8 << 30;
/// The arrays of doubles that are counted against it.
const ARRAYS: u64 = 8;

/// Refuses arrays of `count` rows by `columns` that would not fit. `noun` says what the rows are.
pub(crate) fn check_workspace(
    count: usize,
    noun: &str,
    columns: usize,
    options: &Options,
) -> Result<()> {
    let bytes = count as u64 * columns as u64 * size_of::<f64>() as u64 * ARRAYS;
    let limit = options.memory_limit.max(LEAST_LIMIT);
    ensure!(
        bytes <= limit,
        TooLarge,
        "{count} {noun} by {columns} classes need about {} GiB of working memory; the limit is {} \
         GiB (raise memory-limit to allow more)",
        bytes.div_ceil(1 << 30),
        limit >> 30
    );
    Ok(())
}

/// About what one fit holds: its design, and its solver's arrays.
pub(crate) fn bytes_of_fit(
    AnyProblem { view, regulariser, rows, columns, .. }: AnyProblem<'_>,
) -> usize {
    let entry = size_of::<f64>() + if view.is_dense() { 0 } else { size_of::<u32>() };
    let per_feature = if regulariser.allows_screening() { 1 } else { columns };
    let scores =
        rows.saturating_mul(columns).saturating_add(view.features().saturating_mul(per_feature));
    scores.saturating_mul(ARRAYS as usize * size_of::<f64>()).saturating_add(entry * view.entries())
}
