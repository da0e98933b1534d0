//! A problem's objective, computed plainly from its definition.

use crate::definition;
use crate::problem::Problem;
use proxfit::Options;

/// The error allowed in an objective, against the size of the terms that make up its scores.
pub const ROUNDING: f64 = 1e-9;

/// A feature, a column and a value.
pub type Weight = (usize, usize, f64);

impl Problem {
    /// The example weights times the class weights, scaled to add up to 1.
    fn shares(&self) -> Vec<f64> {
        let examples = || self.labels.iter().zip(&self.weights);
        let total_of =
            |class| examples().filter(move |other| other.0 == class).map(|other| other.1);
        let weights = examples().map(|(labels, weight)| match self.options.class_weights() {
            Some(factors) => weight * factors[labels[0] as usize],
            None if self.options.balanced_classes() => weight / total_of(labels).sum::<f64>(),
            None => *weight,
        });
        let total: f64 = weights.clone().sum();
        weights.map(|weight| weight / total).collect()
    }

    /// One example's loss. A label that is the same on every weighted row is left out.
    fn loss(&self, row: usize, scores: &[f64]) -> f64 {
        let loss = |scores: &[f64], label| self.options.loss().value(scores, label).unwrap();
        if !self.classes.is_multi_label() {
            return loss(scores, self.labels[row][0] as usize);
        }
        let has = |row: usize, label: usize| self.labels[row].contains(&(label as u32));
        let others = || (0..self.labels.len()).filter(|&other| self.weights[other] > 0.0);
        let varies = |&label: &usize| others().any(|other| has(other, label) != has(row, label));
        (0..scores.len()).filter(varies).map(|k| loss(&scores[k..=k], has(row, k).into())).sum()
    }

    /// The factor by which the penalty sees a feature's weights. A standardised constant has 0.
    pub fn factor(&self, feature: usize) -> f64 {
        let given = self.options.penalty_factors().map_or(1.0, |factors| factors[feature]);
        let shares = self.shares();
        let column = || self.x[feature..].iter().step_by(self.features).zip(&shares);
        // Taken from one of its values, a constant column's deviation is exactly 0.
        let origin = column().find(|(_, s)| **s > 0.0).unwrap().0;
        let column = || column().map(|(x, s)| (x - origin, s));
        let total: f64 = shares.iter().sum();
        let mean = column().map(|(x, s)| s * x).sum::<f64>() / total;
        let variance = column().map(|(x, s)| s * (x - mean).powi(2)).sum::<f64>() / total;
        given * if self.options.standardize() { variance.sqrt() } else { 1.0 }
    }

    /// The objective of some coefficients under the options' penalty at `lambda`, and its rounding.
    pub fn objective(
        &self,
        (weights, intercepts): (&[Weight], &[f64]),
        (options, lambda): (&Options, f64),
    ) -> (f64, f64) {
        let (columns, shares) = (self.classes.columns(), self.shares());
        let (mut loss, mut size) = (0.0, 1.0);
        for (row, x) in self.x.chunks(self.features).enumerate() {
            let (share, mut scores) = (shares[row], intercepts.to_vec());
            for (k, score) in scores.iter_mut().enumerate() {
                *score += self.offsets.as_ref().map_or(0.0, |offsets| offsets[row * columns + k]);
                size += share * score.abs();
            }
            for &(feature, k, w) in weights {
                scores[k] += w * x[feature];
                size += share * (w * x[feature]).abs();
            }
            if share > 0.0 {
                loss += share * self.loss(row, &scores);
            }
        }
        let mut seen = vec![0.0; self.features * columns];
        weights.iter().for_each(|&(t, k, w)| seen[t * columns + k] = self.factor(t) * w);
        let penalty = |by: f64| {
            let w = Vec::from_iter(seen.iter().map(|w| by * w));
            definition::penalty(options, lambda, &w, columns)
        };
        (loss + penalty(1.0), ROUNDING * size + penalty(1.0 + ROUNDING) - penalty(1.0))
    }
}
