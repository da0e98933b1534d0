//! Whether an unknown that the others nearly span is spanned to within rounding.
//!
//! The test is entry by entry, since a norm would let one outlier hide all the other rows.

use super::basis::SizedValue;
use super::system::System;
use crate::kernel::{self, Sum};
use crate::{Result, memory};
use alloc::vec::Vec;

/// Columns are dependent if a combination of them is within this share of its terms in every row.
/// That takes in proportions that were written with 15 digits.
const DEPENDENT: f64 = 8.0 * f64::EPSILON;
/// A coefficient this far below the unknown's own is the regression's rounding error.
const NOISE: f64 = 1e-12;
/// Pairs are exceptions to a dependence if they miss it by at least this share of the worst miss.
const NOTABLE_MISS: f64 = 1e-3;

/// For each pair of the support, what is left of an unknown's direction after its regression on
/// the others, with the sum of the terms' sizes.
pub(super) struct Remainder {
    entries: Vec<SizedValue>,
    /// Over all the ranks: the worst miss, and the largest value among the notable misses.
    worst: f64,
    largest: f64,
}

fn miss(entry: &SizedValue) -> f64 {
    if entry.value == 0.0 { 0.0 } else { entry.value.abs() / entry.size }
}

impl Remainder {
    pub fn new(system: &System<'_>, unknown: usize) -> Result<Self> {
        let (factor, classes) = (&system.factor, system.metric.classes);
        // In a row where the true terms are all 0, noise would be the whole of the sum.
        let without_noise = |combination: &[f64]| {
            let least = NOISE * factor.lengths[unknown];
            let terms = combination.iter().zip(&factor.lengths);
            let kept = terms.map(|(&c, length)| if c.abs() * length < least { 0.0 } else { c });
            memory::collect(kept)
        };
        let mut combination = factor.regression(unknown)?;
        combination[unknown] = -1.0;
        let mut combination = without_noise(&combination)?;
        let first = Self::of(system, &combination)?;
        if first.is_rounding() {
            return Ok(first);
        }
        // One step of refinement brings the coefficients to full accuracy.
        let weighted = |row: usize, class: usize| {
            system.metric.of(row)[class] * first.entries[row * classes + class].value
        };
        let correction = factor.solve(&system.combine(weighted)?.values)?;
        kernel::add_scaled(&mut combination, -1.0, &correction);
        let cleaned = Self::of(system, &without_noise(&combination)?)?;
        if cleaned.is_rounding() { Ok(cleaned) } else { Self::of(system, &combination) }
    }

    fn of(system: &System<'_>, combination: &[f64]) -> Result<Self> {
        let (basis, metric, blocks) = (system.basis, system.metric, &system.unknowns.blocks);
        let mut entries = memory::filled(metric.weights.len(), SizedValue::default())?;
        let mut scores = memory::filled(metric.classes, (Sum::default(), 0.0))?;
        let is_used =
            |&start: &usize| combination[start..][..basis.columns()].iter().any(|&c| c != 0.0);
        // Centring hides a term in the intercept.
        let hidden = |start: usize| kernel::dot(&basis.centres, &combination[start..]).abs();
        let blocks = memory::collect(
            blocks.iter().map(|start| start.filter(is_used).map(|start| (start, hidden(start)))),
        )?;
        for (row, out) in entries.chunks_exact_mut(metric.classes).enumerate() {
            for (score, start) in scores.iter_mut().zip(&blocks) {
                let Some((start, hidden)) = *start else { continue };
                *score = (Sum::default(), hidden);
                for (slot, entry) in basis.row(row).entries() {
                    score.0.add(combination[start + slot] * entry.value);
                    score.1 += combination[start + slot].abs() * basis.uncentred_size(slot, entry);
                }
            }
            let own = scores[metric.labels[row] as usize];
            for ((out, score), &weight) in out.iter_mut().zip(&scores).zip(metric.of(row)) {
                if weight > 0.0 {
                    *out = SizedValue { value: score.0.minus(own.0), size: score.1 + own.1 };
                }
            }
        }
        let worst = entries.iter().map(miss).max_by(f64::total_cmp).unwrap_or(0.0);
        let remainder = Self { entries, worst: basis.reduction.max_of(worst.abs()), largest: 0.0 };
        let values = remainder.notable_misses().map(|pair| remainder.entries[pair].value.abs());
        Ok(Self { largest: basis.reduction.max_of(values.fold(0.0, f64::max)), ..remainder })
    }

    fn notable_misses(&self) -> impl Iterator<Item = usize> {
        let least = DEPENDENT.max(NOTABLE_MISS * self.worst);
        (0..self.entries.len()).filter(move |&pair| miss(&self.entries[pair]) > least)
    }

    pub fn is_rounding(&self) -> bool {
        self.worst <= DEPENDENT
    }

    /// The pairs that miss the dependence most, both for their terms' size and outright. They also
    /// bend the regression a little, which makes small misses elsewhere.
    pub fn exceptions(&self) -> impl Iterator<Item = usize> {
        self.notable_misses()
            .filter(|&pair| self.entries[pair].value.abs() > NOTABLE_MISS * self.largest)
    }

    /// For two classes, the remainder as a column of the basis.
    pub fn to_column(&self) -> Result<Vec<SizedValue>> {
        memory::collect(self.entries.chunks_exact(2).map(|pair| SizedValue {
            value: pair[1].value - pair[0].value,
            size: pair[0].size + pair[1].size,
        }))
    }
}
