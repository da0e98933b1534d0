//! One fold on its way down a path.

use super::held_out::HeldOut;
use super::{FoldScores, Folds};
use crate::design::{Design, View};
use crate::metrics::Examples;
use crate::path::Path;
use crate::problem::AnyProblem;
use crate::progress::Monitor;
use crate::{Dataset, Model, Options, Result, Status, memory};

pub(super) struct FoldFit<'a> {
    folds: &'a Folds<'a>,
    fold: usize,
    /// `None` for a fold that does not count, which is not fitted.
    training: Option<Training<'a>>,
}

struct Training<'a> {
    path: Path<'a>,
    /// It holds the latest fit.
    model: Model,
    held_out: HeldOut,
}

impl<'a> FoldFit<'a> {
    /// Fits the null model of the other folds. Their data goes to `design` and `view`.
    pub fn start<'d: 'a>(
        folds: &'a Folds<'a>,
        fold: usize,
        options: &'a Options,
        (design, view): (&'d mut Option<Design>, &'a mut Option<View<'d>>),
        monitor: &mut Monitor<'_>,
    ) -> Result<Self> {
        if !folds.counts(fold) {
            return Ok(Self { folds, fold, training: None });
        }
        let (data, is_held) =
            (&folds.data.dataset(), |row: usize| folds.ids()[row] as usize == fold);
        let weight = |row| if is_held(row) { 0.0 } else { data.weights.map_or(1.0, |w| w[row]) };
        let weights = memory::collect((0..data.x.rows()).map(weight))?;
        let training = Dataset { weights: Some(&weights), feature_names: None, ..*data };
        let held_out = HeldOut::new(data, Examples::new(data, is_held)?)?;
        let design = design.insert(AnyProblem::design(&training, options)?);
        let view = view.insert(AnyProblem::view(design, &training, options)?);
        let path = Path::start(AnyProblem::from_options(view, options), options, monitor)?;
        let model = path.empty_model(&training)?;
        Ok(Self { folds, fold, training: Some(Training { path, model, held_out }) })
    }

    /// Adds the scores at the next lambda, unless the monitor says stop.
    pub fn extend(
        &mut self,
        scores: &mut FoldScores,
        lambda: f64,
        monitor: &mut Monitor<'_>,
    ) -> Result<()> {
        let folds = self.folds;
        if let Some(Training { path, model, held_out }) = &mut self.training {
            model.points.clear();
            memory::push(&mut model.points, path.advance(lambda, monitor)?)?;
            let fit = model.default_point();
            if fit.status() == Status::Stopped {
                return Ok(());
            }
            let value = held_out.measure(folds.measure, fit)?.value;
            if let Some(pool) = &folds.pool {
                let (tally, unit) = held_out.tally()?;
                pool.record(&tally, unit, &mut scores.counts)?;
            }
            if folds.carries_loss() {
                memory::push(&mut scores.counts, held_out.loss(fit)?)?;
            }
            // A fit to one class has no finite minimum. It stalls once it predicts that class for certain.
            let is_certain =
                fit.status() == Status::Stalled && folds.trained_classes(self.fold) == 1;
            scores.push(value, fit.status() == Status::Converged || is_certain)?;
        } else {
            let length = scores.counts.len() + folds.counts_per_lambda();
            memory::resize(&mut scores.counts, length, 0.0)?;
            scores.push(0.5, true)?;
        }
        monitor.progress.done += 1;
        monitor.report();
        Ok(())
    }
}
