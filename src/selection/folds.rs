//! The steps of a cross-validation: deal the folds, score each, and combine the scores.

use super::assignment::Assignment;
use super::measure::HeldOut;
use super::{CrossValidation, Measure, Selection, Warning, WarningKind};
use crate::error::{check_finite, check_length, ensure};
use crate::metrics::Examples;
use crate::path::Path;
use crate::progress::Monitor;
use crate::solver::Problem;
use crate::{Dataset, Model, Options, Progress, Result, Status, memory};
use alloc::vec::Vec;
use core::ops::ControlFlow;

/// One fold's held-out measure at each lambda, and whether each of its fits converged.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FoldScores {
    values: Vec<f64>,
    converged: Vec<bool>,
}

impl FoldScores {
    /// Rebuilds the scores from [`Self::values`] and [`Self::converged`], as in another process.
    pub fn new(values: &[f64], converged: &[bool]) -> Result<Self> {
        check_length("converged", converged.len(), values.len())?;
        check_finite("values", values)?;
        let possible = values.iter().all(|value| (0.0..=1e100).contains(value));
        ensure!(possible, InvalidInput, "values holds a number that no measure gives");
        Ok(Self { values: memory::copied(values)?, converged: memory::copied(converged)? })
    }

    /// The measure at each lambda. A stopped fold has only those that it finished.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Whether the fit at each lambda converged.
    pub fn converged(&self) -> &[bool] {
        &self.converged
    }

    fn push(&mut self, value: f64, converged: bool) -> Result<()> {
        memory::push(&mut self.converged, converged)?;
        memory::push(&mut self.values, value)
    }
}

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
        Ok(Self { data: *data, options, measure, assignment, weights })
    }

    /// The number of folds.
    pub fn count(&self) -> usize {
        self.assignment.count
    }

    /// The fold that holds out each example, counted from 0.
    pub fn ids(&self) -> &[u32] {
        &self.assignment.ids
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
        let problem = Problem::new(&training, options)?;
        let mut path = Path::start(&problem, options, monitor)?;
        let mut model = path.empty_model(&training)?;
        for &lambda in lambdas {
            if monitor.should_stop(0) {
                break;
            }
            model.points.clear();
            memory::push(&mut model.points, path.solve(lambda, monitor)?)?;
            let fit = model.default_point();
            if fit.status() == Status::Stopped {
                break;
            }
            let value = held_out.measure(self.measure, fit)?.value;
            scores.push(value, fit.status() == Status::Converged)?;
            monitor.progress.done += 1;
            monitor.report();
        }
        Ok(())
    }

    /// Adds the folds' scores, in fold order, to the model that was fitted to all the data.
    pub fn combine(&self, mut model: Model, scores: &[FoldScores]) -> Result<Model> {
        let (count, lambdas) = (self.count(), model.points.len());
        let matches =
            (&model.classes, model.features) == (self.data.classes, self.data.x.columns());
        ensure!(matches, InvalidInput, "the model was fitted to other data");
        check_length("the list of folds' scores", scores.len(), count)?;
        for (fold, found) in scores.iter().map(|scores| scores.values.len()).enumerate() {
            let complete = found >= lambdas;
            ensure!(complete, InvalidInput, "fold {fold} has {found} scores for {lambdas} lambdas");
        }
        let summaries = || (0..lambdas).map(|index| self.summarise(scores, index));
        let means = memory::collect(summaries().map(|summary| summary.0))?;
        let standard_errors = memory::collect(summaries().map(|summary| summary.1))?;
        let mut results = CrossValidation::choose(&model, self.measure, means, standard_errors)?;
        (results.folds, results.fold_ids) = (count, Some(memory::copied(self.ids())?));
        let small_classes = self.assignment.small_classes(&self.data, &self.data.shares()?)?;
        for warning in small_classes.into_iter().chain(convergence_warning(&model, scores)?) {
            memory::push(&mut results.warnings, warning)?;
        }
        model.cross_validation = Some(results);
        Ok(model)
    }

    /// The weighted mean over the `k` folds that count, and `√(weighted variance / (k − 1))`.
    fn summarise(&self, scores: &[FoldScores], index: usize) -> (f64, f64) {
        let total: f64 = self.weights.iter().sum();
        let average = |of: &dyn Fn(f64) -> f64| {
            let terms = scores.iter().zip(&self.weights);
            terms.map(|(fold, weight)| weight * of(fold.values[index])).sum::<f64>() / total
        };
        let mean = average(&|value| value);
        let counted = self.weights.iter().filter(|&&weight| weight > 0.0).count();
        let variance = average(&|value| (value - mean) * (value - mean));
        (mean, libm::sqrt(variance / (counted - 1).max(1) as f64))
    }
}

fn convergence_warning(model: &Model, scores: &[FoldScores]) -> Result<Option<Warning>> {
    let lambdas = model.points.len();
    let failures = |index: usize| scores.iter().filter(|fold| !fold.converged[index]).count();
    let Some(first) = model.path().find(|fit| failures(fit.index()) > 0) else { return Ok(None) };
    let (failed, all) = ((0..lambdas).map(failures).sum::<usize>(), lambdas * scores.len());
    let message = memory::format(format_args!(
        "{failed} of the {all} fits within the folds did not converge, the first at lambda \
         {:.6e}",
        first.lambda()
    ))?;
    Ok(Some(Warning { kind: WarningKind::NotConverged, message }))
}
