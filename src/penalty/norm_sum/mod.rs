//! A sum of named penalties on the weights of some features, as the penalty sees them:
//!
//! ```text
//! lasso·‖v‖₁ + ½·exclusive·Σ ‖set‖₁² + group·Σ √size·‖block‖₂ + ½·ridge·‖v‖²
//! ```
//!
//! A *block* is the rows of one group of features, and a *set* is weights that compete. Near a point the
//! first two terms act as a lasso, whose *threshold* in a set is `lasso + exclusive·‖set‖₁`.

mod block;
mod dual;
mod maximiser;
mod root;

pub(crate) use block::{GroupBlock, Pull};

use super::{Regulariser, Structure};
use crate::design::FeatureGroups;
use crate::norm::vector::Exponent;
use crate::{Grouping, Result, kernel, memory};
use alloc::vec::Vec;

pub(crate) struct NormSum {
    pub lasso: f64,
    pub exclusive: f64,
    pub group: f64,
    pub ridge: f64,
    structure: Structure,
    pub columns: usize,
    /// The rows, block after block. Each block has its end among them, and its `√size`.
    slots: Vec<u32>,
    blocks: Vec<(usize, f64)>,
    /// The block of each row.
    block_of: Vec<u32>,
}

impl NormSum {
    /// A regulariser that can take groups or bounds, on matrices with a row for each of `features`.
    pub fn new(
        regulariser: &Regulariser<'_>,
        groups: &FeatureGroups,
        features: &[u32],
    ) -> Result<Self> {
        let Regulariser { structure, strength, grouped, ridge, columns, .. } = *regulariser;
        let structure = if regulariser.is_zero() { Structure::Smooth } else { structure };
        let [lasso, exclusive, group, ridge] = match structure {
            Structure::Smooth => [0.0, 0.0, 0.0, strength + ridge],
            Structure::Blocks(_) => [0.0, 0.0, strength, ridge],
            _ if regulariser.power() == 2.0 => [0.0, strength, grouped, ridge],
            _ => [strength, 0.0, grouped, ridge],
        };
        let group_of = |&slot: &u32| groups.of(features[slot as usize]);
        let mut slots = memory::collect_exact(0..features.len() as u32)?;
        slots.sort_unstable_by_key(|slot| (group_of(slot), *slot));
        let (mut blocks, mut block_of, mut end) = (Vec::new(), memory::filled(slots.len(), 0)?, 0);
        for members in slots.chunk_by(|a, b| group_of(a) == group_of(b)) {
            members.iter().for_each(|&slot| block_of[slot as usize] = blocks.len() as u32);
            end += members.len();
            memory::push(&mut blocks, (end, groups.weight(group_of(&members[0]))))?;
        }
        Ok(Self { lasso, exclusive, group, ridge, structure, columns, slots, blocks, block_of })
    }

    pub fn times(&self, factor: f64) -> Result<Self> {
        Ok(Self {
            lasso: factor * self.lasso,
            exclusive: factor * self.exclusive,
            group: factor * self.group,
            ridge: factor * self.ridge,
            slots: memory::copied(&self.slots)?,
            blocks: memory::copied(&self.blocks)?,
            block_of: memory::copied(&self.block_of)?,
            ..*self
        })
    }

    pub fn blocks(&self) -> impl Iterator<Item = GroupBlock<'_>> {
        self.blocks.iter().scan(0, |start, &(end, weight)| {
            let slots = &self.slots[core::mem::replace(start, end)..end];
            Some(GroupBlock { slots, columns: self.columns, radius: self.group * weight })
        })
    }

    /// Whether there is a corner wherever a weight is 0.
    pub fn is_entrywise(&self) -> bool {
        self.lasso > 0.0 || self.exclusive > 0.0
    }

    /// The set of a weight, which is its column unless the penalty says otherwise.
    #[inline(always)]
    fn set_of(&self, slot: usize, column: usize) -> usize {
        match self.structure {
            Structure::WithinGroups => self.block_of[slot] as usize * self.columns + column,
            Structure::Entrywise { competition: Some(Grouping::Feature) } => slot,
            _ => column,
        }
    }

    /// Combines the magnitudes in each set, starting from 0.
    fn fold_sets(&self, matrix: &[f64], combine: impl Fn(f64, f64) -> f64) -> Result<Vec<f64>> {
        let count = match self.structure {
            Structure::WithinGroups => self.blocks.len() * self.columns,
            Structure::Entrywise { competition: Some(Grouping::Feature) } => self.slots.len(),
            _ => self.columns,
        };
        let mut totals = memory::zeros(count)?;
        for (slot, row) in matrix.chunks(self.columns).enumerate() {
            for (column, value) in row.iter().enumerate() {
                let total = &mut totals[self.set_of(slot, column)];
                *total = combine(*total, value.abs());
            }
        }
        Ok(totals)
    }

    /// The threshold of each set at these weights.
    pub fn thresholds(&self, weights: &[f64]) -> Result<Vec<f64>> {
        let weights = if self.exclusive > 0.0 { weights } else { &[] };
        let mut norms = self.fold_sets(weights, |sum, size| sum + size)?;
        norms.iter_mut().for_each(|norm| *norm = self.lasso + self.exclusive * *norm);
        Ok(norms)
    }

    /// Infinite for weights that have overflowed.
    pub fn value(&self, weights: &[f64]) -> Result<f64> {
        let times = |strength: f64, value: f64| if strength > 0.0 { strength * value } else { 0.0 };
        let mut total = 0.0;
        if self.is_entrywise() {
            let term = |norm: &f64| (self.lasso + times(0.5 * self.exclusive, *norm)) * norm;
            let norms = self.fold_sets(weights, |sum, size| sum + size)?;
            total += norms
                .chunks(self.columns)
                .map(|row| row.iter().map(term).sum::<f64>())
                .sum::<f64>();
        }
        if self.group > 0.0 || self.ridge > 0.0 {
            let term = |block: GroupBlock<'_>| {
                let length = block.length(weights);
                (block.radius + times(0.5 * self.ridge, length)) * length
            };
            total += self.blocks().map(term).sum::<f64>();
        }
        Ok(if total.is_nan() { f64::INFINITY } else { total })
    }

    /// The derivative in the magnitude of each weight that is not 0.
    pub fn slopes(&self, weights: &[f64]) -> Result<Vec<f64>> {
        let (thresholds, mut slopes) = (self.thresholds(weights)?, memory::zeros(weights.len())?);
        for block in self.blocks() {
            let length = kernel::max(block.length(weights), f64::MIN_POSITIVE);
            for (slot, column, at) in block.entries() {
                let size = weights[at].abs();
                slopes[at] = thresholds[self.set_of(slot, column)]
                    + block.radius * (size / length)
                    + self.ridge * size;
            }
        }
        Ok(slopes)
    }

    /// `√Σ (largest magnitude in a set)²`: the dual of the norm behind the exclusive term.
    pub fn dual_of_sets(&self, gradient: &[f64]) -> Result<f64> {
        let maxima = self.fold_sets(gradient, kernel::max)?;
        Ok(Exponent::TWO.norm_of_rows(maxima.chunks(self.columns).map(|row| row.iter().copied())))
    }
}
