//! A solver's current point: whole rows of weights for some features, and zero for the rest.

use crate::design::View;
use crate::kernel::{self, vectorized};
use crate::penalty::{Regulariser, Structure};
use crate::{Result, memory};
use alloc::vec::Vec;

#[derive(Debug)]
pub(crate) struct Iterate {
    /// Positions among the view's features, rising.
    pub features: Vec<u32>,
    /// One row for each of those features.
    pub weights: Vec<f64>,
    pub intercepts: Vec<f64>,
}

impl Iterate {
    pub fn zero(columns: usize) -> Result<Self> {
        Ok(Self { features: Vec::new(), weights: Vec::new(), intercepts: memory::zeros(columns)? })
    }

    /// The point with the caller's coefficients: the inverse of [`Coefficients`](super::Coefficients).
    /// `rows` has the index and the weights of some of the caller's columns, rising. Those that the
    /// view lacks are ignored.
    pub fn from_coefficients<'w>(
        view: &View<'_>,
        rows: impl Iterator<Item = (u32, &'w [f64])>,
        intercepts: &[f64],
    ) -> Result<Self> {
        let mut iterate = Self::zero(intercepts.len())?;
        iterate.intercepts.copy_from_slice(intercepts);
        for (feature, row) in rows.filter_map(|(index, row)| Some((view.feature_of(index)?, row))) {
            memory::push(&mut iterate.features, feature as u32)?;
            memory::reserve(&mut iterate.weights, row.len())?;
            iterate.weights.extend(row.iter().map(|weight| weight * view.scale(feature)));
            kernel::add_scaled(&mut iterate.intercepts, view.centre(feature), row);
        }
        iterate.prune();
        Ok(iterate)
    }

    pub fn try_clone(&self) -> Result<Self> {
        Ok(Self {
            features: memory::copied(&self.features)?,
            weights: memory::copied(&self.weights)?,
            intercepts: memory::copied(&self.intercepts)?,
        })
    }

    pub fn columns(&self) -> usize {
        self.intercepts.len()
    }

    pub fn nonzeros(&self) -> usize {
        self.weights.iter().filter(|&&weight| weight != 0.0).count()
    }

    /// The multiply-adds that its scores take.
    pub fn work(&self, view: &View<'_>) -> usize {
        let nonzeros = |row: &[f64]| row.iter().filter(|&&weight| weight != 0.0).count();
        self.rows().map(|(feature, row)| nonzeros(row) * view.column(feature).len()).sum()
    }

    /// Each held feature with its weights.
    pub fn rows(&self) -> impl Iterator<Item = (usize, &[f64])> {
        let features = self.features.iter().map(|&feature| feature as usize);
        features.zip(self.weights.chunks_exact(self.columns()))
    }

    /// Adds rows of zeros for those of `features` (rising and distinct) that it does not hold.
    pub fn include(&mut self, features: &[u32]) -> Result<()> {
        let (columns, mut held) = (self.columns(), self.features.len());
        let mut missing = Vec::new();
        let mut old = self.features.iter().peekable();
        for feature in features {
            while old.next_if(|&old| old < feature).is_some() {}
            if old.peek() != Some(&feature) {
                memory::push(&mut missing, *feature)?;
            }
        }
        let total = held + missing.len();
        memory::resize(&mut self.features, total, 0)?;
        memory::resize(&mut self.weights, memory::area(total, columns)?, 0.0)?;
        for (before, &feature) in missing.iter().enumerate().rev() {
            let at = self.features[..held].partition_point(|&old| old < feature);
            let to = at + before;
            self.features.copy_within(at..held, to + 1);
            self.weights.copy_within(at * columns..held * columns, (to + 1) * columns);
            self.features[to] = feature;
            self.weights[to * columns..][..columns].fill(0.0);
            held = at;
        }
        Ok(())
    }

    /// Drops the rows that are all zero.
    pub fn prune(&mut self) {
        let (columns, mut kept) = (self.columns(), 0);
        for slot in 0..self.features.len() {
            let row = slot * columns..(slot + 1) * columns;
            if self.weights[row.clone()].iter().any(|&weight| weight != 0.0) {
                if kept != slot {
                    self.features[kept] = self.features[slot];
                    self.weights.copy_within(row, kept * columns);
                }
                kept += 1;
            }
        }
        self.features.truncate(kept);
        self.weights.truncate(kept * columns);
    }

    /// The held rows as the penalty sees them: `factor·weight`.
    pub fn penalised(&self, view: &View<'_>) -> Result<Vec<f64>> {
        let mut scaled = memory::copied(&self.weights)?;
        for (row, &feature) in scaled.chunks_exact_mut(self.columns()).zip(&self.features) {
            row.iter_mut().for_each(|weight| *weight *= view.factors[feature as usize]);
        }
        Ok(scaled)
    }

    /// The regulariser's value here. A smooth one holds every feature, and is summed in place.
    pub fn penalty(&self, view: &View<'_>, regulariser: &Regulariser<'_>) -> Result<f64> {
        if regulariser.structure != Structure::Smooth || regulariser.is_zero() {
            return Ok(regulariser.value(&self.penalised(view)?));
        }
        let mut total = 0.0;
        vectorized!(for (feature, row) in self.rows() {
            let factor = view.factors[feature];
            total += kernel::sum_of(row, row, |w, _| (factor * w) * (factor * w));
        });
        Ok(0.5 * regulariser.strength * total)
    }
}
