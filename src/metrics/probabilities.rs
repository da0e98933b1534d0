//! How far predicted probabilities are from what was observed.

use super::{Estimate, Examples};
use crate::{Loss, Result, memory};

/// In a deviance, a probability counts as at least this, as in glmnet. Otherwise one confident mistake
/// outweighs all the other examples, and chooses lambda alone.
const PROBABILITY_FLOOR: f64 = 1e-5;

/// One example's part in each measure of probabilities. That of a set of labels is the sum over all the
/// labels, each as a problem of two classes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Misfit {
    /// `−ln p` for the true class, with `p` from 2⁻⁵² to 1 − 2⁻⁵².
    pub log_loss: f64,
    /// `ln(t/p)`, where `t` is the class's proportion in the observation, and `p` is at least the floor.
    pub half_deviance: f64,
    /// `Σ (t − p)²` and `Σ |t − p|` over the classes.
    pub squared_error: f64,
    pub absolute_error: f64,
}

impl Misfit {
    fn add_truth(&mut self, probability: f64, proportion: f64) {
        let surprise = |probability: f64| -libm::log(probability);
        let log_loss = surprise(probability.clamp(f64::EPSILON, 1.0 - f64::EPSILON));
        self.log_loss += log_loss;
        self.half_deviance +=
            if probability < PROBABILITY_FLOOR { surprise(PROBABILITY_FLOOR) } else { log_loss };
        if proportion < 1.0 {
            self.half_deviance -= surprise(proportion.max(f64::MIN_POSITIVE));
        }
    }

    fn add_error(&mut self, error: f64) {
        self.squared_error += error * error;
        self.absolute_error += error.abs();
    }
}

impl Examples {
    /// The mean of one `part` of the misfits. It uses up the scores.
    pub fn mean_misfit(
        &self,
        loss: Loss,
        scores: &mut [f64],
        part: fn(&Misfit) -> f64,
    ) -> Result<Estimate> {
        let mut parts = memory::with_capacity(self.rows.len())?;
        for (at, row) in scores.chunks_mut(scores.len() / self.rows.len()).enumerate() {
            parts.push(part(&self.misfit(at, loss, row)?));
        }
        // The floor and rounding can take the deviance of an exact fit to proportions just below 0.
        let mean = self.mean(parts.iter().copied());
        Ok(Estimate { value: mean.value.max(0.0), ..mean })
    }

    /// It uses up the example's scores.
    pub fn misfit(&self, example: usize, loss: Loss, scores: &mut [f64]) -> Result<Misfit> {
        let mut misfit = Misfit::default();
        let mut labels = self.labels.of(example).iter().map(|&label| label as usize).peekable();
        if self.labels.is_multi_label() {
            for (label, &score) in scores.iter().enumerate() {
                let is_present = labels.next_if_eq(&label).is_some();
                let pair = loss.probabilities_of_label(score)?;
                misfit.add_truth(pair[usize::from(is_present)], 1.0);
                (0..2).for_each(|_| misfit.add_error(pair[usize::from(!is_present)]));
            }
            for _unknown in labels {
                misfit.add_truth(0.0, 1.0);
                (0..2).for_each(|_| misfit.add_error(1.0));
            }
            return Ok(misfit);
        }
        loss.probabilities(scores)?;
        let members = self.observation_of(example);
        let total: f64 = self.weights[members.clone()].iter().sum();
        for member in members.clone() {
            let proportion = if members.len() > 1 { self.weights[member] / total } else { 1.0 };
            // A class that the model lacks has the probability 0.
            let class = scores.get_mut(self.labels.all[member] as usize);
            let probability = class.map_or(0.0, core::mem::take);
            if member == example {
                misfit.add_truth(probability, proportion);
            }
            misfit.add_error(proportion - probability);
        }
        scores.iter().for_each(|&unobserved| misfit.add_error(unobserved));
        Ok(misfit)
    }
}
