//! A dual point as a probability for each example and wrong class.

use crate::design::View;
use crate::reduction::Reduction;
use crate::{Result, kernel, memory};
use alloc::vec::Vec;

/// A smaller probability is left out, so that no product with it underflows.
const LEAST_PROBABILITY: f64 = 1e-100;
/// An example at its upper limit still moves, at this share of its mass.
const LEAST_ROOM: f64 = 0.01;

/// Arrays over pairs hold one example's classes after another's, with 0 for its own.
pub(super) struct Pairs {
    pub classes: usize,
    /// The view's rows that have any mass.
    pub rows: Vec<u32>,
    pub labels: Vec<u32>,
    pub shares: Vec<f64>,
    pub probabilities: Vec<f64>,
}

/// How freely each pair's mass moves: `h ≤ β`, and 0 outside the support.
pub(super) struct Metric {
    pub classes: usize,
    pub labels: Vec<u32>,
    pub weights: Vec<f64>,
}

impl Pairs {
    pub fn new(view: &View<'_>, slopes: &[f64]) -> Result<Self> {
        let (height, is_single) = (view.targets.rows, slopes.len() == view.targets.rows);
        let classes = if is_single { 2 } else { view.targets.columns };
        let label = |row: usize| match is_single {
            true => u32::from(slopes[row] < 0.0),
            false => view.targets.labels[row],
        };
        let size = |row: usize, class: usize| match is_single {
            true => slopes[row].abs(),
            false => slopes[class * height + row].abs(),
        };
        let has_mass = |&row: &u32| size(row as usize, label(row as usize) as usize) > 0.0;
        let rows = memory::collect((0..height as u32).filter(has_mass))?;
        let mut probabilities = memory::zeros(rows.len() * classes)?;
        for (&row, out) in rows.iter().zip(probabilities.chunks_exact_mut(classes)) {
            let row = row as usize;
            for (class, out) in out.iter_mut().enumerate() {
                let is_wrong = class != label(row) as usize;
                if is_wrong && size(row, class) >= LEAST_PROBABILITY {
                    *out = size(row, class);
                }
            }
        }
        let labels = memory::collect(rows.iter().map(|&row| label(row as usize)))?;
        let shares = memory::collect(rows.iter().map(|&row| view.targets.shares[row as usize]))?;
        Ok(Self { classes, rows, labels, shares, probabilities })
    }

    /// The inverse of [`Self::new`].
    pub fn write(&self, view: &View<'_>, slopes: &mut [f64]) {
        slopes.fill(0.0);
        for (at, (&row, &label)) in self.rows.iter().zip(&self.labels).enumerate() {
            let (row, wrong) = (row as usize, self.wrong(at));
            if slopes.len() == view.targets.rows {
                slopes[row] = if label == 1 { -wrong } else { wrong };
                continue;
            }
            for (class, &probability) in self.of(at).iter().enumerate() {
                slopes[class * view.targets.rows + row] = probability;
            }
            slopes[label as usize * view.targets.rows + row] = -wrong;
        }
    }

    /// One row's probabilities.
    pub fn of(&self, row: usize) -> &[f64] {
        &self.probabilities[row * self.classes..][..self.classes]
    }

    fn wrong(&self, row: usize) -> f64 {
        self.of(row).iter().sum()
    }

    pub fn total_mass(&self, reduction: &dyn Reduction) -> f64 {
        reduction.sum_of((0..self.rows.len()).map(|row| self.shares[row] * self.wrong(row)).sum())
    }

    pub fn release(&mut self, pair: usize) {
        self.probabilities[pair] = 0.0;
    }

    pub fn release_row(&mut self, row: usize) {
        self.probabilities[row * self.classes..][..self.classes].fill(0.0);
    }

    /// Scales all rows until none adds up to over 1. The constraints are homogeneous, so they stay.
    pub fn shrink_to_limits(&mut self, reduction: &dyn Reduction) {
        let most = (0..self.rows.len()).fold(1.0, |most, row| kernel::max(self.wrong(row), most));
        let most = reduction.max_of(most);
        if most > 1.0 {
            self.probabilities.iter_mut().for_each(|probability| *probability /= most);
        }
    }

    /// `β·(1 − wrong)`, nearly: the log loss's curvature, and the room to a hinge dual's limits.
    pub fn metric(&self) -> Result<Metric> {
        let mut weights = memory::copied(&self.probabilities)?;
        for (row, weights) in weights.chunks_exact_mut(self.classes).enumerate() {
            let room = self.shares[row] * (1.0 - (1.0 - LEAST_ROOM) * self.wrong(row));
            weights.iter_mut().for_each(|weight| *weight *= room);
        }
        Ok(Metric { classes: self.classes, labels: memory::copied(&self.labels)?, weights })
    }
}

impl Metric {
    /// One row's weights.
    pub fn of(&self, row: usize) -> &[f64] {
        &self.weights[row * self.classes..][..self.classes]
    }

    pub fn weight_of(&self, pairs: impl Iterator<Item = usize>, reduction: &dyn Reduction) -> f64 {
        reduction.sum_of(pairs.map(|pair| self.weights[pair]).sum())
    }

    /// A weight of 1 on each pair of the support.
    pub fn equalised(&self) -> Result<Self> {
        let weights = memory::collect(self.weights.iter().map(|&h| f64::from(u8::from(h > 0.0))))?;
        Ok(Self { classes: self.classes, labels: memory::copied(&self.labels)?, weights })
    }

    /// The metric of two classes with the same total in each row.
    pub fn pooled(&self) -> Result<Self> {
        let labels = memory::collect(self.labels.iter().map(|&label| label.min(1)))?;
        let mut weights = memory::zeros(2 * labels.len())?;
        for (row, &label) in labels.iter().enumerate() {
            weights[2 * row + 1 - label as usize] = self.of(row).iter().sum();
        }
        Ok(Self { classes: 2, labels, weights })
    }
}
