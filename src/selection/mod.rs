//! Choosing lambda, and among penalties, by cross-validation, or on a validation set.

mod assignment;
mod choice;
mod comparison;
mod crew;
mod curves;
mod fold_fit;
mod fold_warnings;
mod folds;
mod held_out;
mod kept;
mod open_q;
mod pooled;
mod refits;
mod schedule;
mod scores;
mod signal;
mod turning;
mod validation;

pub use crate::model::{CrossValidation, Measure, Refit, Setting, Warning, WarningKind};
pub use folds::Folds;
pub use scores::FoldScores;

use crate::error::{ensure, error};
use crate::options::Reweighted;
use crate::{Dataset, Model, Options, Penalty, Progress, Result, Status};
use core::ops::ControlFlow;

/// Which examples to hold out, and how to judge the predictions for them.
///
/// The default is five stratified folds from seed 0, judged by the log loss (or by the error, for
/// the hinge losses).
///
/// With lists of penalties, alphas or group ratios, up to 1,000 combinations are judged on the same examples,
/// and the model is that of the best. A list takes the place of the option of that name. An alpha, a
/// group ratio, groups or refits apply only to the penalties that take them, if any of the list does.
#[derive(Clone, Copy, Debug, Default)]
pub struct Selection<'a> {
    folds: Option<usize>,
    seed: Option<u64>,
    measure: Option<Measure>,
    fold_ids: Option<&'a [u32]>,
    validation: Option<Dataset<'a>>,
    fold_exclusions: Option<&'a [&'a [u32]]>,
    keeps_scores: bool,
    penalties: Option<&'a [Penalty]>,
    alphas: Option<&'a [f64]>,
    group_ratios: Option<&'a [f64]>,
}

impl<'a> Selection<'a> {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of folds, from 2 to the number of examples.
    #[must_use]
    pub fn with_folds(self, folds: usize) -> Self {
        Self { folds: Some(folds), ..self }
    }

    /// The seed that deals the examples into folds. It gives the same folds in every release.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// How to judge held-out predictions.
    #[must_use]
    pub fn with_measure(self, measure: Measure) -> Self {
        Self { measure: Some(measure), ..self }
    }

    /// The caller's own folds: examples with the same number are held out together. The folds are
    /// renumbered from 0, in order.
    #[must_use]
    pub fn with_fold_ids(self, fold_ids: &'a [u32]) -> Self {
        Self { fold_ids: Some(fold_ids), ..self }
    }

    /// Judges the path on these examples in place of folds. They never enter the fit.
    #[must_use]
    pub fn with_validation(self, validation: Dataset<'a>) -> Self {
        Self { validation: Some(validation), ..self }
    }

    /// For each fold, the features that its fits leave out in place of [the options'](Options::with_excluded).
    /// A filter that looks at the labels must choose them without the fold, or the scores flatter it.
    /// [`Folds::ids`] gives the folds beforehand.
    #[must_use]
    pub fn with_fold_exclusions(self, exclusions: &'a [&'a [u32]]) -> Self {
        Self { fold_exclusions: Some(exclusions), ..self }
    }

    /// Whether to keep [each example's scores](CrossValidation::held_out_scores) at every lambda.
    #[must_use]
    pub fn with_held_out_scores(self, keeps_scores: bool) -> Self {
        Self { keeps_scores, ..self }
    }

    /// Compares these penalties.
    #[must_use]
    pub fn with_penalties(self, penalties: &'a [Penalty]) -> Self {
        Self { penalties: Some(penalties), ..self }
    }

    /// Compares these values of [alpha](Options::with_alpha).
    #[must_use]
    pub fn with_alphas(self, alphas: &'a [f64]) -> Self {
        Self { alphas: Some(alphas), ..self }
    }

    /// Compares these [group ratios](Options::with_group_ratio).
    #[must_use]
    pub fn with_group_ratios(self, group_ratios: &'a [f64]) -> Self {
        Self { group_ratios: Some(group_ratios), ..self }
    }

    pub(crate) fn without_validation(self) -> (Self, Option<Dataset<'a>>) {
        (Self { validation: None, ..self }, self.validation)
    }

    pub(crate) fn penalties(&self) -> Option<&'a [Penalty]> {
        self.penalties
    }

    pub(crate) fn measure(&self) -> Option<Measure> {
        self.measure
    }

    fn has_lists(&self) -> bool {
        self.penalties.is_some() || self.alphas.is_some() || self.group_ratios.is_some()
    }

    /// Everything that must hold before the work on one setting starts. Returns the data under its class
    /// weights, and the measure in force.
    fn check<'d>(
        &self,
        data: &Dataset<'d>,
        options: &Options,
    ) -> Result<(Reweighted<'d>, Measure)> {
        let reweighted = Reweighted::new(data, options)?;
        let bounded = options.norm_bound.is_some();
        ensure!(!bounded, Unsupported, "norm-bound does not go with cross-validation");
        let (ids, validation) = (self.fold_ids.is_some(), self.validation.is_some());
        let other = if validation { "validation" } else { "fold-ids" };
        let ignored = [
            ("folds", self.folds.is_some() && (ids || validation)),
            ("seed", self.seed.is_some() && (ids || validation)),
            ("fold-ids", ids && validation),
            ("a list of exclusions for each fold", self.fold_exclusions.is_some() && validation),
            ("keeping the held-out scores", self.keeps_scores && validation),
        ];
        match ignored.iter().find(|option| option.1) {
            Some((option, _)) => Err(error!(Unsupported, "{option} does not go with {other}")),
            None => Ok((reweighted, Measure::resolve(self.measure, options.loss, data.classes)?)),
        }
    }
}

/// Fits a path to all the data, and judges each of its lambdas on held-out examples.
///
/// The path may end once the held-out scores have clearly turned, unless the options give its lambdas
/// or its depth.
///
/// The model's [`default_point`](Model::default_point) is then the best lambda, and
/// [`Model::cross_validation`] has the scores. Folds share the options' threads, and the result
/// does not depend on their number.
///
/// ```
/// use proxfit::selection::{Selection, cross_validate};
/// use proxfit::{Classes, Dataset, Matrix, Options};
///
/// let x = Matrix::row_major(8, 1, &[-3.0, -2.0, -1.0, 0.5, -0.5, 1.0, 2.0, 3.0])?;
/// let classes = Classes::numbered(2)?;
/// let data = Dataset::new(x, &[0, 0, 0, 0, 1, 1, 1, 1], &classes)?;
///
/// let model = cross_validate(&data, &Options::new(), &Selection::new().with_folds(4))?;
/// let results = model.cross_validation().expect("it was cross-validated");
/// assert_eq!(model.default_point().index(), results.best_index());
/// assert!(results.means()[results.best_index()] < results.means()[0]);
/// # Ok::<(), proxfit::Error>(())
/// ```
pub fn cross_validate(
    data: &Dataset<'_>,
    options: &Options,
    selection: &Selection<'_>,
) -> Result<Model> {
    cross_validate_with_progress(data, options, selection, &mut |_| ControlFlow::Continue(()))
}

/// [`cross_validate`], with a callback on the calling thread after each lambda and about every
/// 0.2 s.
///
/// If it breaks before the result is known, the model holds the lambdas fitted to all the data so far, the
/// last marked [`Status::Stopped`], and no cross-validation results.
pub fn cross_validate_with_progress(
    data: &Dataset<'_>,
    options: &Options,
    selection: &Selection<'_>,
    progress: &mut dyn FnMut(&Progress) -> ControlFlow<()>,
) -> Result<Model> {
    if selection.has_lists() {
        return comparison::run(data, options, selection, progress);
    }
    if options.penalty == Penalty::LQ {
        return open_q::run(data, options, selection, progress);
    }
    match &selection.validation {
        Some(held_out) => {
            let (data, measure) = selection.check(data, options)?;
            validation::run(&data, options, measure, held_out, progress)
        }
        None => schedule::run(
            &Folds::new(data, options, selection)?,
            schedule::MEMORY_OF_SCOUTS,
            progress,
        ),
    }
}

fn mark_stopped(mut model: Model) -> Model {
    model.points.last_mut().into_iter().for_each(|point| point.status = Status::Stopped);
    model
}
