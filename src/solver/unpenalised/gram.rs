//! Forms `M = Σ h·aa'`. Only the entries `M[i·size + j]` with `j ≤ i` are written.

use super::basis::Basis;
use super::pairs::Metric;
use crate::kernel::{self, AsArrays, vectorized};
use crate::progress::Monitor;
use crate::{Result, memory};
use alloc::vec::Vec;

/// `blocks` says where each class's unknowns start. `None` if the monitor says stop.
pub(super) fn matrix(
    basis: &Basis<'_>,
    metric: &Metric,
    blocks: &[Option<usize>],
    monitor: &mut Monitor<'_>,
) -> Result<Option<Vec<f64>>> {
    if metric.classes == 2 {
        return of_two_classes(basis, metric, monitor);
    }
    let (columns, classes) = (basis.columns(), metric.classes);
    let size = columns * (classes - 1);
    let (mut matrix, mut sums) = (memory::zeros(size * size)?, Vec::new());
    let order = kernel::sorted_by_label(&memory::collect(0..basis.rows())?, &metric.labels)?;
    for members in order.chunk_by(|&a, &b| metric.labels[a] == metric.labels[b]) {
        // Σ h·xx' over this label's examples, for every wrong class at once.
        memory::refill(&mut sums, columns * columns * classes, 0.0)?;
        for &member in members {
            let (row, weights) = (basis.row(member), metric.of(member));
            vectorized!(for (at, (s, x)) in row.entries().enumerate() {
                for (t, y) in row.entries().take(at + 1) {
                    let out = &mut sums[(s * columns + t) * classes..];
                    kernel::add_scaled(out, x.value * y.value, weights);
                }
            });
            if monitor.should_stop(memory::work([row.values.len(), row.values.len(), classes]) / 2)
            {
                return Ok(None);
            }
        }
        // Each joins the blocks of the two classes, and leaves the block between them.
        let own = blocks[metric.labels[members[0]] as usize];
        for (s, t) in (0..columns).flat_map(|s| (0..columns).map(move |t| (s, t))) {
            let sums = &sums[(s.max(t) * columns + s.min(t)) * classes..];
            for (&wrong, &sum) in blocks.iter().zip(sums) {
                for start in [own, wrong].into_iter().flatten().filter(|_| t <= s) {
                    matrix[(start + s) * size + start + t] += sum;
                }
                if let (Some(a), Some(b)) = (own, wrong) {
                    matrix[(a.max(b) + s) * size + a.min(b) + t] -= sum;
                }
            }
        }
    }
    Ok(Some(matrix))
}

/// `Σ h·xx'`. Full rows go four to a pass.
fn of_two_classes(
    basis: &Basis<'_>,
    metric: &Metric,
    monitor: &mut Monitor<'_>,
) -> Result<Option<Vec<f64>>> {
    let size = basis.columns();
    let mut matrix = memory::zeros(size * size)?;
    let weight = |row: usize| metric.of(row)[0] + metric.of(row)[1];
    let support = (0..basis.rows()).filter(|&row| weight(row) > 0.0);
    let full = memory::collect(support.clone().filter(|&row| basis.row(row).values.len() == size))?;
    let (fours, rest) = full.as_arrays::<4>();
    for rows in fours {
        let (weights, rows) = (rows.map(weight), rows.map(|row| basis.row(row).values));
        vectorized!(for s in 0..size {
            let scales = core::array::from_fn(|k| weights[k] * rows[k][s]);
            kernel::add_four(&mut matrix[s * size..][..=s], scales, rows);
        });
        if monitor.should_stop(2 * size * size) {
            return Ok(None);
        }
    }
    let partial = support.filter(|&row| basis.row(row).values.len() < size);
    for index in partial.chain(rest.iter().copied()) {
        let row = basis.row(index);
        for (at, (s, x)) in row.entries().enumerate() {
            let (out, scale) = (&mut matrix[s * size..], weight(index) * x.value);
            row.entries().take(at + 1).for_each(|(t, y)| out[t] += scale * y.value);
        }
        if monitor.should_stop(row.values.len().pow(2) / 2) {
            return Ok(None);
        }
    }
    Ok(Some(matrix))
}
