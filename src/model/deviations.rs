//! The training data's standard deviations, for the features that a path uses.

use super::Model;
use crate::design::View;
use crate::solution::Point;
use crate::{Result, memory};
use alloc::vec::Vec;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Deviations {
    /// The features with a non-zero weight at some lambda, rising.
    pub features: Vec<u32>,
    pub values: Vec<f64>,
}

impl Model {
    /// Completes a model that has all its fits.
    pub(crate) fn record_deviations(&mut self, view: &View<'_>) -> Result<()> {
        let features = used_features(&self.points)?;
        let mut values = view.caller_deviations(&features)?;
        values.iter_mut().for_each(|value| *value = value.min(f64::MAX));
        self.deviations = Some(Deviations { features, values });
        Ok(())
    }
}

impl Deviations {
    pub fn new(points: &[Point], deviation_of: impl Fn(u32) -> f64) -> Result<Self> {
        let features = used_features(points)?;
        let values = memory::collect(features.iter().map(|&t| deviation_of(t).min(f64::MAX)))?;
        Ok(Self { features, values })
    }

    /// Those that some of its fits need.
    pub fn of(&self, points: &[Point]) -> Result<Self> {
        Self::new(points, |feature| self.get(feature as usize).unwrap_or(0.0))
    }

    pub fn get(&self, feature: usize) -> Option<f64> {
        let slot = self.features.binary_search(&feature.try_into().ok()?).ok()?;
        Some(self.values[slot])
    }
}

/// Merges the fits' rising lists of features.
pub(super) fn used_features(points: &[Point]) -> Result<Vec<u32>> {
    let (mut used, mut merged) = (Vec::new(), Vec::new());
    for point in points {
        let mut earlier = used.iter().copied().peekable();
        merged.clear();
        memory::reserve(&mut merged, used.len() + point.weights.features().len())?;
        for &feature in point.weights.features() {
            merged.extend(core::iter::from_fn(|| earlier.next_if(|&other| other < feature)));
            earlier.next_if_eq(&feature);
            merged.push(feature);
        }
        merged.extend(earlier);
        core::mem::swap(&mut used, &mut merged);
    }
    Ok(used)
}
