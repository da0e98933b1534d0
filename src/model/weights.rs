//! The non-zero weights of one fit, feature by feature.

use crate::{Result, memory};
use alloc::vec::Vec;
use core::ops::Range;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct SparseWeights {
    /// The features with a non-zero weight, rising.
    features: Vec<u32>,
    /// Where each feature's weights end.
    ends: Vec<usize>,
    columns: Vec<u16>,
    values: Vec<f64>,
}

impl SparseWeights {
    /// Makes room for exactly `count` weights.
    pub fn with_capacity(count: usize) -> Result<Self> {
        let (columns, values) = (memory::with_capacity(count)?, memory::with_capacity(count)?);
        Ok(Self { features: Vec::new(), ends: Vec::new(), columns, values })
    }

    /// Appends a non-zero weight. They come in rising order of `(feature, column)`.
    pub fn push(&mut self, feature: u32, column: usize, value: f64) -> Result<()> {
        memory::push(&mut self.columns, column as u16)?;
        memory::push(&mut self.values, value)?;
        if self.features.last() == Some(&feature) {
            self.ends.pop();
        } else {
            memory::push(&mut self.features, feature)?;
        }
        memory::push(&mut self.ends, self.values.len())
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn bytes(&self) -> u64 {
        10 * self.values.len() as u64 + 12 * self.features.len() as u64
    }

    /// The features with a non-zero weight, rising.
    pub fn features(&self) -> &[u32] {
        &self.features
    }

    fn span(&self, slot: usize) -> Range<usize> {
        (if slot == 0 { 0 } else { self.ends[slot - 1] })..self.ends[slot]
    }

    /// The `(column, weight)` pairs of the feature `features()[slot]`.
    #[inline]
    pub fn row(&self, slot: usize) -> impl Iterator<Item = (usize, f64)> {
        let span = self.span(slot);
        let columns = self.columns[span.clone()].iter().map(|&column| usize::from(column));
        columns.zip(self.values[span].iter().copied())
    }

    /// Every `(feature, column, weight)`, in order.
    pub fn iter(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        self.features.iter().enumerate().flat_map(|(slot, &feature)| {
            self.row(slot).map(move |(column, weight)| (feature as usize, column, weight))
        })
    }
}
