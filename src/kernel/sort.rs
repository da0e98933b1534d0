//! Sorts that compile to little code.

use crate::{Result, memory};
use alloc::vec::Vec;
use core::cmp::Ordering;

/// The `rows` in the order of their labels, by a counting sort. Ties keep their order.
pub(crate) fn sorted_by_label(rows: &[usize], labels: &[u32]) -> Result<Vec<usize>> {
    let label = |row: usize| labels[row] as usize;
    let largest = rows.iter().map(|&row| label(row)).max().unwrap_or(0);
    let mut starts = memory::filled(largest + 2, 0)?;
    rows.iter().for_each(|&row| starts[label(row) + 1] += 1);
    (0..largest).for_each(|class| starts[class + 1] += starts[class]);
    let mut sorted = memory::filled(rows.len(), 0)?;
    for &row in rows {
        sorted[starts[label(row)]] = row;
        starts[label(row)] += 1;
    }
    Ok(sorted)
}

pub(crate) trait SortCompactly<T> {
    /// A heapsort, for lists that are short or seldom sorted. `sort_unstable_by` is faster, but compiles
    /// to 10 kB at each use, which counts against CRAN's limit and a microcontroller's flash.
    fn sort_compactly(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn sort_compactly_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.sort_compactly(|a, b| key(a).cmp(&key(b)));
    }
}

impl<T> SortCompactly<T> for [T] {
    #[inline(never)]
    fn sort_compactly(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        // The first steps build the heap. Each later one moves its top behind it.
        for step in (0..self.len() + self.len() / 2).rev() {
            let (mut parent, end) = (step.saturating_sub(self.len()), step.min(self.len()));
            if step < self.len() {
                self.swap(0, step);
            }
            while let Some(child) = (2 * parent + 1..end.min(2 * parent + 3))
                .max_by(|&a, &b| compare(&self[a], &self[b]))
            {
                if compare(&self[parent], &self[child]).is_ge() {
                    break;
                }
                self.swap(parent, child);
                parent = child;
            }
        }
    }
}
