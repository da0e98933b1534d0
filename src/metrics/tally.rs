//! Precision, recall and F1, from three sums for each class.

use super::Examples;
use super::lists::LabelLists;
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
    is_multi_label: bool,
}

impl Tally {
    pub fn new(examples: &Examples<'_>, predicted: &LabelLists) -> Result<Self> {
        let mut sums = memory::filled(examples.classes, [0.0; 3])?;
        for (at, weight) in examples.weights.iter().enumerate() {
            for mention in examples.labels.mentions(predicted, at) {
                let [actual, predicted, correct] = &mut sums[mention.label];
                *actual += weight * f64::from(mention.is_actual);
                *predicted += weight * f64::from(mention.is_predicted);
                *correct += weight * f64::from(mention.is_correct());
            }
        }
        examples.reduction.sum(sums.as_flattened_mut());
        let unit = examples.unit;
        let class = |[actual, predicted, correct]: [f64; 3]| ClassMetrics {
            actual,
            predicted,
            correct,
            unit,
        };
        let classes = memory::collect(sums.into_iter().map(class))?;
        Ok(Self { classes, is_multi_label: predicted.is_multi_label() })
    }

    /// What a macro average runs over: every label, or the classes that occur or are predicted.
    pub fn averaged(&self) -> impl Iterator<Item = &ClassMetrics> {
        self.classes.iter().filter(|class| self.is_multi_label || class.mentions() > 0.0)
    }

    /// All the classes as one, for micro averages.
    pub fn pooled(&self) -> ClassMetrics {
        let sum = |part: fn(&ClassMetrics) -> f64| self.classes.iter().map(part).sum::<f64>();
        ClassMetrics {
            actual: sum(|class| class.actual),
            predicted: sum(|class| class.predicted),
            correct: sum(|class| class.correct),
            unit: self.classes[0].unit,
        }
    }

    pub fn macro_average(&self, figure: fn(&ClassMetrics) -> f64) -> f64 {
        self.averaged().map(figure).sum::<f64>() / self.averaged().count() as f64
    }
}
