//! From the folds' scores to the results of a cross-validation.
//!
//! At each lambda, a fold's counts are those of each [curve](refits) in turn:
//!
//! ```text
//! the fit:     its tally, its held-out loss
//! each refit:  its measure, 1 if it converged, its tally
//! ```
//!
//! Only an F1 has a tally, and the loss is there only if it is needed to end the path.

use super::pooled::Pool;
use super::turning::Mark;
use super::{CrossValidation, FoldScores, Folds, Measure, fold_warnings, refits};
use crate::metrics::Estimate;
use crate::{Model, Result, memory};
use alloc::vec::Vec;

/// The counts of a refit that come before its tally.
const REFIT_HEAD: usize = 2;
/// The measure of a fold that does not count: the AUC of a guess.
const BLANK: f64 = 0.5;

impl Folds<'_> {
    pub(super) fn carries_loss(&self) -> bool {
        self.turning.is_some() && self.measure != Measure::LogLoss
    }

    fn tally_width(&self) -> usize {
        self.pool.as_ref().map_or(0, Pool::width)
    }

    /// Where a curve begins among one lambda's counts.
    pub(super) fn start_of_curve(&self, curve: usize) -> usize {
        let of_fit = self.tally_width() + usize::from(self.carries_loss());
        curve
            .checked_sub(1)
            .map_or(0, |earlier| of_fit + earlier * (REFIT_HEAD + self.tally_width()))
    }

    /// A fold's counts from those of one curve at one lambda on.
    fn counts_from<'s>(&self, fold: &'s FoldScores, curve: usize, index: usize) -> &'s [f64] {
        &fold.counts[index * self.counts_per_lambda() + self.start_of_curve(curve)..]
    }

    pub(super) fn tally<'s>(&self, fold: &'s FoldScores, curve: usize, index: usize) -> &'s [f64] {
        let head = if curve == 0 { 0 } else { REFIT_HEAD };
        &self.counts_from(fold, curve, index)[head..][..self.tally_width()]
    }

    /// A fold's measure, and whether its fit converged.
    fn outcome(&self, fold: &FoldScores, curve: usize, index: usize) -> (f64, bool) {
        match self.counts_from(fold, curve, index) {
            [value, converged, ..] if curve > 0 => (*value, *converged > 0.0),
            _ => (fold.values()[index], fold.converged()[index]),
        }
    }

    /// Adds a lambda to the scores of a fold that does not count.
    pub(super) fn append_blank(&self, scores: &mut FoldScores) -> Result<()> {
        let start = scores.counts.len();
        memory::resize(&mut scores.counts, start + self.counts_per_lambda(), 0.0)?;
        for curve in 1..=self.strengths.len() {
            scores.counts[start + self.start_of_curve(curve)..][..REFIT_HEAD]
                .copy_from_slice(&[BLANK, 1.0]);
        }
        scores.push(BLANK, true)
    }

    /// The results of every fold for a model of its final length, and the strength of refit that they favour.
    pub(super) fn choose(
        &self,
        model: &Model,
        scores: &[&FoldScores],
    ) -> Result<(CrossValidation, Option<f64>)> {
        let estimate = |curve, index| self.estimate(scores, curve, index);
        let (mut results, curve) =
            refits::choose(model, (self.measure, self.examples), &self.strengths, estimate)?;
        (results.folds, results.fold_ids) = (self.count(), Some(memory::copied(self.ids())?));
        results.held_out_scores =
            self.keeps_scores.then(|| self.gather_kept(model, scores, curve)).transpose()?;
        let failures =
            |index| scores.iter().filter(|fold| !self.outcome(fold, curve, index).1).count();
        let warnings = [
            fold_warnings::untrained_classes(&model.classes, &self.spread)?,
            fold_warnings::left_out_of_auc(self.counted(), self.count())?,
            fold_warnings::unconverged_fits(model, failures, self.counted())?,
        ];
        for warning in warnings.into_iter().flatten() {
            memory::push(&mut results.warnings, warning)?;
        }
        Ok((results, curve.checked_sub(1).map(|at| self.strengths[at])))
    }

    /// The number of folds in which the measure is defined.
    fn counted(&self) -> usize {
        self.weights.iter().filter(|&&weight| weight > 0.0).count()
    }

    /// The scores of the first folds' fits together, at the first `length` lambdas.
    pub(super) fn marks(&self, scores: &[&FoldScores], length: usize) -> Result<Vec<Mark>> {
        let mut marks = memory::with_capacity(length)?;
        for index in 0..length {
            let measure = self.estimate(scores, 0, index)?.value;
            let of_fold = |fold: &FoldScores| self.counts_from(fold, 0, index)[self.tally_width()];
            let loss =
                if self.carries_loss() { self.averaged(scores, of_fold).value } else { measure };
            marks.push(Mark { measure, loss });
        }
        Ok(marks)
    }

    /// The measure of one curve at one lambda.
    fn estimate(&self, scores: &[&FoldScores], curve: usize, index: usize) -> Result<Estimate> {
        match &self.pool {
            Some(pool) => {
                pool.f1(&memory::collect(scores.iter().map(|fold| self.tally(fold, curve, index)))?)
            }
            None => Ok(self.averaged(scores, |fold| self.outcome(fold, curve, index).0)),
        }
    }

    /// The weighted mean over the `k` folds that count, and `√(weighted variance / (k − 1))`.
    fn averaged(&self, scores: &[&FoldScores], value: impl Fn(&FoldScores) -> f64) -> Estimate {
        let total: f64 = self.weights[..scores.len()].iter().sum();
        let average = |of: &dyn Fn(f64) -> f64| {
            let terms = scores.iter().zip(&self.weights);
            terms.map(|(fold, weight)| weight * of(value(fold))).sum::<f64>() / total
        };
        let mean = average(&|value| value);
        let variance = average(&|value| (value - mean) * (value - mean));
        let standard_error = libm::sqrt(variance / (self.counted() - 1).max(1) as f64);
        Estimate { value: mean, standard_error }
    }
}
