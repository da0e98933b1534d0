//! Held-out examples, and the measures of a fit on them.

use super::{FoldScores, Measure};
use crate::data::Columns;
use crate::error::{ensure, error};
use crate::metrics::{Estimate, Examples, Tally};
use crate::{Classes, Dataset, Loss, LossKind, PathPoint, Result, memory};
use alloc::vec::Vec;

impl Measure {
    /// The chosen measure, if it suits the loss and the number of classes, or else the default.
    pub(super) fn resolve(chosen: Option<Self>, loss: Loss, classes: &Classes) -> Result<Self> {
        ensure!(
            chosen != Some(Self::Auc) || !classes.is_multi_label(),
            Unsupported,
            "measure auc does not go with multi-label"
        );
        let classes = classes.len();
        let (loss, has_probabilities) = (loss.kind(), loss.kind() == LossKind::Log);
        let measure = chosen.unwrap_or(if has_probabilities { Self::LogLoss } else { Self::Error });
        ensure!(
            !measure.needs_probabilities() || has_probabilities,
            Unsupported,
            "measure {measure} does not go with the {loss} loss, which gives no probabilities"
        );
        ensure!(
            measure != Self::Auc || classes == 2,
            Unsupported,
            "measure {measure} needs two classes, and the data has {classes}"
        );
        Ok(measure)
    }
}

/// Examples held by column, so that scoring a sparse fit reads only its own features.
pub(super) struct HeldOut {
    examples: Examples,
    x: Columns,
    offsets: Option<Vec<f64>>,
    scores: Vec<f64>,
}

impl HeldOut {
    pub fn new(data: &Dataset<'_>, examples: Examples) -> Result<Self> {
        let offsets = data.offsets.map(|offsets| examples.select(offsets, data.classes.columns()));
        let x = Columns::new(&data.x, &examples.rows)?;
        Ok(Self { offsets: offsets.transpose()?, x, examples, scores: Vec::new() })
    }

    pub fn measure(&mut self, measure: Measure, fit: PathPoint<'_>) -> Result<Estimate> {
        let Self { examples, x, offsets, scores } = self;
        memory::resize(scores, memory::area(x.height(), fit.model.classes.len())?, 0.0)?;
        fit.scores_of_columns(x, offsets.as_deref(), scores)
            .map_err(|cause| error!(InvalidInput, "among the held-out examples, {cause}"))?;
        let loss = fit.model.options.loss;
        // These leave the scores for `Self::loss`.
        let error = |part| examples.mean_misfit(loss, &mut memory::copied(scores)?, part);
        match measure {
            Measure::LogLoss => examples.mean_misfit(loss, scores, |misfit| misfit.half_deviance),
            Measure::SquaredError => error(|misfit| misfit.squared_error),
            Measure::AbsoluteError => error(|misfit| misfit.absolute_error),
            Measure::Error => Ok(examples.error(&examples.predictions(scores)?)),
            Measure::MacroF1 | Measure::MicroF1 => {
                examples.f1(&examples.predictions(scores)?, measure == Measure::MicroF1)
            }
            Measure::Auc => examples.auc(scores)?.ok_or_else(|| {
                error!(InvalidInput, "measure auc needs held-out examples of both classes")
            }),
        }
    }

    /// The mean loss of the fit that was measured last, by a measure other than the log loss.
    /// It uses up the scores.
    pub fn loss(&mut self, fit: PathPoint<'_>) -> Result<f64> {
        let (Self { examples, scores, .. }, loss) = (self, fit.model.options.loss);
        if loss.kind() == LossKind::Log {
            return Ok(examples.mean_misfit(loss, scores, |misfit| misfit.half_deviance)?.value);
        }
        let (classes, columns) = (fit.model.classes.len(), fit.model.classes.columns());
        let (labels, mut slopes) = (&examples.labels, memory::zeros(columns)?);
        let losses = memory::collect(scores.chunks(classes).enumerate().map(|(at, scores)| {
            loss.evaluate_labels(
                &scores[classes - columns..],
                labels.of(at),
                labels.is_multi_label(),
                &mut slopes,
            )
        }))?;
        Ok(examples.mean(losses.iter().copied()).value.min(FoldScores::LARGEST))
    }

    /// The counts behind the F1 that was measured last, and the weight that counts as 1.
    pub fn tally(&self) -> Result<(Tally, f64)> {
        let predicted = self.examples.predictions(&self.scores)?;
        Ok((Tally::new(&self.examples, &predicted)?, self.examples.unit))
    }
}
