//! The commonest separation: an indicator's level that lacks a class.
//!
//! If every pair pushes one class's weight on a column the same way, no feasible point gives any
//! of those pairs mass. Steps would find that out too, but only a share of them in each round.

use super::basis::Basis;
use super::pairs::Pairs;
use crate::{Result, memory};

const UP: u8 = 1;
const DOWN: u8 = 2;

/// Releases the pairs of each such weight.
pub(super) fn release_one_sided(basis: &Basis<'_>, pairs: &mut Pairs) -> Result<()> {
    let classes = pairs.classes;
    // For each column and class, the ways that its pairs push.
    let mut pushes = memory::filled(basis.columns() * classes, 0)?;
    for row in 0..basis.rows() {
        let (probabilities, label) = (pairs.of(row), pairs.labels[row] as usize);
        for (slot, value) in basis.uncentred_values(row) {
            let (wrong, own) = if value > 0.0 { (UP, DOWN) } else { (DOWN, UP) };
            let pushes = &mut pushes[slot * classes..][..classes];
            pushes
                .iter_mut()
                .zip(probabilities)
                .for_each(|(push, &p)| *push |= wrong * u8::from(p > 0.0));
            pushes[label] |= own;
        }
    }
    let ways = pushes.iter().map(|push| [push & UP, push & DOWN].map(f64::from));
    for (at, [up, down]) in basis.reduction.sums(ways)?.into_iter().enumerate() {
        pushes[at] = (UP * u8::from(up > 0.0)) | (DOWN * u8::from(down > 0.0));
    }
    let is_one_sided = |push: u8| push == UP || push == DOWN;
    if !pushes.iter().copied().any(is_one_sided) {
        return Ok(());
    }
    for row in 0..basis.rows() {
        for (slot, _) in basis.uncentred_values(row) {
            let pushes = &pushes[slot * classes..][..classes];
            let all = is_one_sided(pushes[pairs.labels[row] as usize]);
            for class in (0..classes).filter(|&class| all || is_one_sided(pushes[class])) {
                pairs.release(row * classes + class);
            }
        }
    }
    Ok(())
}
