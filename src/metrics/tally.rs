//! Precision, recall and F1, from three sums for each class.

use super::Examples;
use crate::{Result, memory};
use alloc::vec::Vec;

/// How well one class is predicted. A ratio `0/0` counts as 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClassMetrics {
    actual: f64,
    predicted: f64,
    correct: f64,
    unit: f64,
}

fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}

impl ClassMetrics {
    /// The number of examples of the class, or the sum of their weights.
    pub fn support(&self) -> f64 {
        self.actual * self.unit
    }

    /// The share of its predictions that were right.
    pub fn precision(&self) -> f64 {
        ratio(self.correct, self.predicted)
    }

    /// The share of its examples that were found.
    pub fn recall(&self) -> f64 {
        ratio(self.correct, self.actual)
    }

    /// The harmonic mean of precision and recall.
    pub fn f1(&self) -> f64 {
        ratio(2.0 * self.correct, self.mentions())
    }

    /// The weight of its examples plus that of its predictions, in the examples' unit.
    pub(crate) fn mentions(&self) -> f64 {
        self.actual + self.predicted
    }

    pub(crate) fn correct(&self) -> f64 {
        self.correct
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tally {
    pub classes: Vec<ClassMetrics>,
}

impl Tally {
    pub fn new(examples: &Examples, predicted: &[u32]) -> Result<Self> {
        let empty = ClassMetrics { actual: 0.0, predicted: 0.0, correct: 0.0, unit: examples.unit };
        let mut classes = memory::filled(examples.classes, empty)?;
        for ((actual, weight), &chosen) in examples.iter().zip(predicted) {
            classes[actual].actual += weight;
            classes[chosen as usize].predicted += weight;
            classes[actual].correct += if actual == chosen as usize { weight } else { 0.0 };
        }
        Ok(Self { classes })
    }

    /// The classes that occur or are predicted.
    pub fn present(&self) -> impl Iterator<Item = &ClassMetrics> {
        self.classes.iter().filter(|class| class.mentions() > 0.0)
    }

    pub fn accuracy(&self) -> f64 {
        let sum = |part: fn(&ClassMetrics) -> f64| self.classes.iter().map(part).sum::<f64>();
        sum(|class| class.correct) / sum(|class| class.actual)
    }

    pub fn macro_average(&self, figure: fn(&ClassMetrics) -> f64) -> f64 {
        self.present().map(figure).sum::<f64>() / self.present().count() as f64
    }
}
