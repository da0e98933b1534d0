//! The steps of a cross-validation: deal the folds, score each, and combine the scores.

use super::assignment::{Assignment, ClassPlacement};
use super::held_out::HeldOut;
use super::pooled::Pool;
use super::{CrossValidation, FoldScores, Measure, Selection, fold_warnings};
use crate::error::{check_finite, check_length, ensure};
use crate::metrics::{Estimate, Examples};
use crate::path::Path;
use crate::problem::AnyProblem;
use crate::progress::Monitor;
use crate::{Dataset, Model, Options, Progress, Result, Status, memory};
use alloc::vec::Vec;
use core::ops::ControlFlow;

/// A cross-validation in steps, for callers who spread the folds over processes or machines.
///
/// [`fit`](crate::fit()) all the data, [`score`](Self::score) each fold at that model's lambdas, and
/// [`combine`](Self::combine) them: the result is [`cross_validate`](super::cross_validate)'s, bit
/// for bit. The same arguments give the same folds anywhere.
pub struct Folds<'a> {
    pub(super) data: Dataset<'a>,
    pub(super) options: &'a Options,
    measure: Measure,
    assignment: Assignment,
    /// How much each fold counts: its share of the weight, or 0 where its measure is undefined.
    weights: Vec<f64>,
    spread: Vec<ClassPlacement>,
    /// For macro-F1, whose folds are pooled and not averaged.
    pool: Option<Pool>,
}

impl<'a> Folds<'a> {
    /// Checks the arguments and deals the examples into folds.
    pub fn new(
        data: &Dataset<'a>,
        options: &'a Options,
        selection: &Selection<'_>,
    ) -> Result<Self> {
        let measure = selection.check(data, options)?;
        ensure!(selection.validation.is_none(), Unsupported, "a validation set has no folds");
        let (shares, seed) = (data.shares()?, selection.seed.unwrap_or(0));
        let assignment = match selection.fold_ids {
            Some(numbers) => Assignment::given(numbers, &shares)?,
            None => Assignment::stratified(data.labels, &shares, selection.folds, seed)?,
        };
        let mut weights = assignment.totals(shares.iter().copied())?;
        for class in (0..2).filter(|_| measure == Measure::Auc) {
            let members = data.labels.iter().zip(&shares);
            let totals =
                assignment.totals(members.map(|(&y, &s)| if y == class { s } else { 0.0 }));
            weights.iter_mut().zip(totals?).filter(|pair| pair.1 == 0.0).for_each(|p| *p.0 = 0.0);
        }
        ensure!(
            weights.iter().any(|&weight| weight > 0.0),
            InvalidInput,
            "measure auc needs both classes in a fold, and none has both; use fewer folds"
        );
        let spread = assignment.spread(data, &shares)?;
        let pool =
            (measure == Measure::MacroF1).then(|| Pool::new(data, &assignment)).transpose()?;
        Ok(Self { data: *data, options, measure, assignment, weights, spread, pool })
    }

    /// The number of folds.
    pub fn count(&self) -> usize {
        self.assignment.count
    }

    /// The fold that holds out each example, counted from 0.
    pub fn ids(&self) -> &[u32] {
        &self.assignment.ids
    }

    /// How many [`FoldScores::counts`] a fold has at each lambda: none, except for macro-F1.
    pub fn counts_per_lambda(&self) -> usize {
        self.pool.as_ref().map_or(0, Pool::width)
    }

    /// Fits the other folds at each of the falling `lambdas`, and measures the fits on this one.
    /// The callback is as for [`fit_with_progress`](crate::fit_with_progress).
    pub fn score(
        &self,
        fold: usize,
        lambdas: &[f64],
        progress: &mut dyn FnMut(&Progress) -> ControlFlow<()>,
    ) -> Result<FoldScores> {
        let count = self.count();
        ensure!(
            fold < count,
            InvalidInput,
            "fold is {fold}, but there are {count}, counted from 0"
        );
        check_finite("lambdas", lambdas)?;
        let falling = lambdas.is_sorted_by(|a, b| a > b) && lambdas.last() >= Some(&0.0);
        ensure!(falling, InvalidInput, "lambdas must be one or more falling numbers, none below 0");
        let (monitor, mut scores) = (&mut Monitor::new(progress), FoldScores::default());
        monitor.progress.total = lambdas.len();
        self.score_into(&mut scores, fold, lambdas, self.options, monitor)?;
        Ok(scores)
    }

    /// [`Self::score`] without checks. An error leaves the scores that came before it.
    pub(super) fn score_into(
        &self,
        scores: &mut FoldScores,
        fold: usize,
        lambdas: &[f64],
        options: &Options,
        monitor: &mut Monitor<'_>,
    ) -> Result<()> {
        if self.weights[fold] == 0.0 {
            lambdas.iter().try_for_each(|_| scores.push(0.5, true))?;
            monitor.progress.done += lambdas.len();
            monitor.report();
            return Ok(());
        }
        let (data, is_held) = (&self.data, |row: usize| self.ids()[row] as usize == fold);
        let weight = |row| if is_held(row) { 0.0 } else { data.weights.map_or(1.0, |w| w[row]) };
        let weights = memory::collect((0..data.x.rows()).map(weight))?;
        let training = Dataset { weights: Some(&weights), feature_names: None, ..*data };
        let mut held_out = HeldOut::new(data, Examples::new(data, is_held)?)?;
        let design = AnyProblem::design(&training, options)?;
        let view = AnyProblem::view(&design, &training, options)?;
        let mut path = Path::start(AnyProblem::from_options(&view, options), options, monitor)?;
        let mut model = path.empty_model(&training)?;
        // A fit to one class has no finite minimum. It stalls once it predicts that class for certain.
        let trained = self.spread.iter().filter(|class| class.only_fold != Some(fold)).count();
        let is_done =
            |status| status == Status::Converged || (trained, status) == (1, Status::Stalled);
        for &lambda in lambdas {
            if monitor.should_stop(0) {
                break;
            }
            model.points.clear();
            memory::push(&mut model.points, path.advance(lambda, monitor)?)?;
            let fit = model.default_point();
            if fit.status() == Status::Stopped {
                break;
            }
            let value = held_out.measure(self.measure, fit)?.value;
            if let Some(pool) = &self.pool {
                let (tally, unit) = held_out.tally()?;
                pool.record(&tally, unit, &mut scores.counts)?;
            }
            scores.push(value, is_done(fit.status()))?;
            monitor.progress.done += 1;
            monitor.report();
        }
        Ok(())
    }

    /// Adds the folds' scores, in fold order, to the model that was fitted to all the data.
    ///
    /// For macro-F1, a fold whose scores have no [`FoldScores::counts`] is fitted again here.
    pub fn combine(&self, mut model: Model, scores: &[FoldScores]) -> Result<Model> {
        let (count, lambdas) = (self.count(), model.points.len());
        let matches =
            (&model.classes, model.features) == (self.data.classes, self.data.x.columns());
        ensure!(matches, InvalidInput, "the model was fitted to other data");
        check_length("the list of folds' scores", scores.len(), count)?;
        for (fold, found) in scores.iter().map(|scores| scores.values().len()).enumerate() {
            let complete = found >= lambdas;
            ensure!(complete, InvalidInput, "fold {fold} has {found} scores for {lambdas} lambdas");
        }
        let estimates = match &self.pool {
            Some(pool) => self.pooled(pool, &model, scores)?,
            None => memory::collect((0..lambdas).map(|index| self.averaged(scores, index)))?,
        };
        let means = memory::collect(estimates.iter().map(|estimate| estimate.value))?;
        let errors = memory::collect(estimates.iter().map(|estimate| estimate.standard_error))?;
        let examples = self.spread.iter().map(|class| class.examples).sum();
        let mut results = CrossValidation::choose(&model, self.measure, means, errors, examples)?;
        (results.folds, results.fold_ids) = (count, Some(memory::copied(self.ids())?));
        let warnings = [
            fold_warnings::untrained_classes(self.data.classes, &self.spread)?,
            fold_warnings::left_out_of_auc(self.counted(), count)?,
            fold_warnings::unconverged_fits(&model, scores, self.counted())?,
        ];
        for warning in warnings.into_iter().flatten() {
            memory::push(&mut results.warnings, warning)?;
        }
        model.cross_validation = Some(results);
        Ok(model)
    }

    /// The number of folds in which the measure is defined.
    fn counted(&self) -> usize {
        self.weights.iter().filter(|&&weight| weight > 0.0).count()
    }

    /// The weighted mean over the `k` folds that count, and `√(weighted variance / (k − 1))`.
    fn averaged(&self, scores: &[FoldScores], index: usize) -> Estimate {
        let total: f64 = self.weights.iter().sum();
        let average = |of: &dyn Fn(f64) -> f64| {
            let terms = scores.iter().zip(&self.weights);
            terms.map(|(fold, weight)| weight * of(fold.values()[index])).sum::<f64>() / total
        };
        let mean = average(&|value| value);
        let variance = average(&|value| (value - mean) * (value - mean));
        let standard_error = libm::sqrt(variance / (self.counted() - 1).max(1) as f64);
        Estimate { value: mean, standard_error }
    }

    /// The macro-F1 of all the folds together, at each of the model's lambdas.
    fn pooled(&self, pool: &Pool, model: &Model, scores: &[FoldScores]) -> Result<Vec<Estimate>> {
        let lambdas = memory::collect(model.points.iter().map(|point| point.lambda))?;
        let mut recounted = memory::filled(scores.len(), Vec::new())?;
        for (fold, given) in scores.iter().enumerate() {
            if given.counts.is_empty() {
                let go_on = &mut |_: &Progress| ControlFlow::Continue(());
                recounted[fold] = self.score(fold, &lambdas, go_on)?.counts;
            } else {
                pool.check(fold, &given.counts, given.values().len())?;
            }
        }
        let counts = memory::collect(scores.iter().zip(&recounted).map(|(given, again)| {
            if given.counts.is_empty() { again.as_slice() } else { given.counts() }
        }))?;
        let mut estimates = memory::with_capacity(lambdas.len())?;
        for index in 0..lambdas.len() {
            estimates.push(pool.macro_f1(&counts, index)?);
        }
        Ok(estimates)
    }
}
