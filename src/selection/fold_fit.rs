//! One fold on its way down a path.

use super::held_out::HeldOut;
use super::kept::FoldRows;
use super::{FoldScores, Folds, refits};
use crate::design::{Design, View};
use crate::metrics::Examples;
use crate::path::{Path, Refitter};
use crate::problem::AnyProblem;
use crate::progress::Monitor;
use crate::{Dataset, Model, Options, Result, Status, memory};
use alloc::vec::Vec;

pub(super) struct FoldFit<'a> {
    folds: &'a Folds<'a>,
    fold: usize,
    /// `None` for a fold that is not fitted: it does not count, and no scores are kept.
    training: Option<Training<'a>>,
}

struct Training<'a> {
    path: Path<'a>,
    /// It holds the latest fit, and then its refits.
    model: Model,
    held_out: HeldOut,
    kept_rows: Option<FoldRows>,
    refitters: Vec<Refitter<'a>>,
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
        if !folds.counts(fold) && !folds.keeps_scores {
            return Ok(Self { folds, fold, training: None });
        }
        let (data, is_held) =
            (&folds.data.dataset(), |row: usize| folds.ids()[row] as usize == fold);
        let weight = |row| if is_held(row) { 0.0 } else { data.weights.map_or(1.0, |w| w[row]) };
        let weights = memory::collect((0..data.x.rows()).map(weight))?;
        let training = Dataset { weights: Some(&weights), feature_names: None, ..*data };
        let held_out = HeldOut::new(data, Examples::new(data, is_held)?)?;
        let design = design.insert(AnyProblem::design(&training, options)?);
        let view = view.insert(AnyProblem::view_without(
            design,
            &training,
            options,
            folds.excluded(fold),
        )?);
        let problem = AnyProblem::from_options(view, options);
        let path = Path::start(problem, options, monitor)?;
        let refitter = |&strength: &f64| Refitter::new(problem, options, strength).without_gaps();
        let refitters = memory::collect(folds.strengths.iter().map(refitter))?;
        let model = path.empty_model(&training)?;
        let kept_rows = folds.keeps_scores.then(|| folds.rows_of(fold)).transpose()?;
        Ok(Self {
            folds,
            fold,
            training: Some(Training { path, model, held_out, kept_rows, refitters }),
        })
    }

    /// Adds the scores at the next lambda, unless the monitor says stop.
    pub fn extend(
        &mut self,
        scores: &mut FoldScores,
        lambda: f64,
        monitor: &mut Monitor<'_>,
    ) -> Result<()> {
        if let Some(Training { path, model, kept_rows, refitters, .. }) = &mut self.training {
            let is_first = scores.values().is_empty();
            let fit =
                path.advance(if is_first { path.first_of_fold(lambda) } else { lambda }, monitor)?;
            refits::gather(fit, refitters, model, monitor)?;
            if model.was_stopped() {
                return Ok(());
            }
            if let Some(rows) = kept_rows {
                model.path().try_for_each(|fit| rows.record(fit, &mut scores.kept))?;
            }
        }
        match self.training.as_mut().filter(|_| self.folds.counts(self.fold)) {
            Some(training) => training.judge(self.folds, self.fold, scores)?,
            None => self.folds.append_blank(scores)?,
        }
        monitor.count_fit();
        Ok(())
    }
}

impl Training<'_> {
    /// Adds the measures and the counts of the latest fit and its refits.
    fn judge(&mut self, folds: &Folds<'_>, fold: usize, scores: &mut FoldScores) -> Result<()> {
        let (Self { model, held_out, .. }, is_trivial) = (self, folds.trained_classes(fold) == 1);
        let mut own = (0.0, false);
        for fit in model.path() {
            let value = held_out.measure(folds.measure, fit)?.value;
            // A fit to one class has no finite minimum. It stalls once it predicts that class for certain.
            let has_converged =
                fit.has_converged() || (fit.status() == Status::Stalled && is_trivial);
            match fit.index() {
                0 => own = (value, has_converged),
                _ => [value, has_converged.into()]
                    .into_iter()
                    .try_for_each(|count| memory::push(&mut scores.counts, count))?,
            }
            if let Some(pool) = &folds.pool {
                let (tally, unit) = held_out.tally()?;
                pool.record(&tally, unit, &mut scores.counts)?;
            }
            if fit.index() == 0 && folds.carries_loss() {
                memory::push(&mut scores.counts, held_out.loss(fit)?)?;
            }
        }
        // Last, so that a lambda whose counts failed does not look finished.
        scores.push(own.0, own.1)
    }
}
