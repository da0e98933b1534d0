//! A fitted path of models.

mod choice;
mod cross_validation;
mod deviations;
mod file;
mod interpolation;
mod point;
mod predict;
mod table_coding;

pub use choice::DefaultChoice;
pub use cross_validation::{CrossValidation, Measure, Refit, Setting, Warning, WarningKind};
use deviations::Deviations;
pub(crate) use file::MAGIC;
pub use point::PathPoint;
pub use table_coding::{Indicator, TableCoding};

use crate::error::{ensure, error};
use crate::options::{SavedFit, WarmStart};
use crate::solution::{NullFit, Point};
use crate::{Classes, Options, Result, Status, memory};
use alloc::string::String;
use alloc::vec::Vec;

/// Linear classifiers for a falling sequence of lambdas. It holds at least one, and none changes.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub(crate) classes: Classes,
    pub(crate) features: usize,
    pub(crate) feature_names: Option<Vec<String>>,
    pub(crate) table_coding: Option<TableCoding>,
    pub(crate) zero_based: bool,
    pub(crate) options: Options,
    pub(crate) uses_offsets: bool,
    pub(crate) lambda_max: Option<f64>,
    pub(crate) null_loss: f64,
    /// The fit from `lambda_max` up, if the path starts below it.
    pub(crate) null_fit: Option<NullFit>,
    pub(crate) points: Vec<Point>,
    /// If the path ended at the memory limit, whether its last fit converged.
    pub(crate) converged_at_limit: Option<bool>,
    pub(crate) ended_at_budget: bool,
    /// The strength of the refits, if the points are refits.
    pub(crate) relax_strength: Option<f64>,
    pub(crate) deviations: Option<Deviations>,
    pub(crate) cross_validation: Option<CrossValidation>,
    pub(crate) default_choice: DefaultChoice,
}

impl Options {
    /// Starts each fit from this model's fit at the nearest lambda, unless the path's own start has the
    /// lower objective. The model must have the data's classes, in any order. Features are matched by
    /// name if both have names, and otherwise by position.
    ///
    /// The folds of a cross-validation do not use it, since it may have seen their held-out examples.
    /// This copies the model's coefficients, and fails only if there is no memory for that.
    pub fn with_warm_start(self, model: &Model) -> Result<Self> {
        let fits = model
            .points
            .iter()
            .map(|fit| SavedFit::new(fit.lambda, fit.loss, &fit.intercepts, &fit.weights));
        let start = WarmStart::new(&model.classes, model.feature_names(), fits)?;
        Ok(Self { warm_start: Some(start), ..self })
    }
}

impl Model {
    /// Ends the path after so many fits, as if no further one had been tried.
    pub(crate) fn truncate(&mut self, length: usize) -> Result<()> {
        self.points.truncate(length);
        (self.converged_at_limit, self.ended_at_budget) = (None, false);
        for point in self.points.iter_mut().filter(|point| point.status == Status::MemoryLimit) {
            point.status = Status::Converged;
        }
        self.deviations = self.deviations.as_ref().map(|all| all.of(&self.points)).transpose()?;
        Ok(())
    }

    /// A model that holds these fits in place of its own, without any results of cross-validation.
    fn with_points(&self, points: Vec<Point>) -> Result<Self> {
        let at_limit = points.last().is_some_and(|last| last.status == Status::MemoryLimit);
        Ok(Self {
            classes: self.classes.try_clone()?,
            feature_names: self.feature_names().map(memory::texts).transpose()?,
            table_coding: self.table_coding.as_ref().map(TableCoding::try_clone).transpose()?,
            options: self.options.cold_copy()?,
            null_fit: None,
            converged_at_limit: at_limit.then_some(false),
            ended_at_budget: false,
            deviations: self.deviations.as_ref().map(|all| all.of(&points)).transpose()?,
            points,
            cross_validation: None,
            default_choice: DefaultChoice::Best,
            ..*self
        })
    }

    pub(crate) fn was_stopped(&self) -> bool {
        self.points.last().is_some_and(|point| point.status == Status::Stopped)
    }

    /// The classes, in the order of scores and probabilities.
    pub fn classes(&self) -> &Classes {
        &self.classes
    }

    /// The number of features in the training data.
    pub fn features(&self) -> usize {
        self.features
    }

    /// The names of the features, if the training data had them.
    pub fn feature_names(&self) -> Option<&[String]> {
        self.feature_names.as_deref()
    }

    /// Whether the training file numbered its features from 0 rather than 1.
    pub fn zero_based_file(&self) -> bool {
        self.zero_based
    }

    /// The options of the fit. The number of threads and any warm start are not kept.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Whether the fit had offsets, so that predictions need them too.
    pub fn uses_offsets(&self) -> bool {
        self.uses_offsets
    }

    /// The lambda from which every penalised weight is zero, for penalties that have one.
    /// For the hinge loss it is an upper bound.
    pub fn lambda_max(&self) -> Option<f64> {
        self.lambda_max
    }

    /// The training loss of the model with no penalised weights.
    pub fn null_loss(&self) -> f64 {
        self.null_loss
    }

    /// Whether the path ended early because its next fit would have passed the memory limit.
    pub fn ended_at_memory_limit(&self) -> bool {
        self.converged_at_limit.is_some()
    }

    /// Whether the path ended because its next fit was over [`Options::with_max_nonzeros`],
    /// [`Options::with_max_features`] or [`Options::with_max_path_features`].
    pub fn ended_at_budget(&self) -> bool {
        self.ended_at_budget
    }

    /// If the fits are [refits](Options::with_relax), the strength of their ridge penalty. It is `None`
    /// where cross-validation found the fits better as they were.
    pub fn relax_strength(&self) -> Option<f64> {
        self.relax_strength
    }

    /// A feature's weighted standard deviation in the training data (divisor `n`). A weight times
    /// this is its effect on the scores, in whatever unit the feature was measured.
    ///
    /// It is `None` for a feature that has no weight at any lambda, and for a file without
    /// deviations.
    pub fn feature_deviation(&self, feature: usize) -> Option<f64> {
        self.deviations.as_ref()?.get(feature)
    }

    /// The held-out scores along the path, if the model came from cross-validation.
    pub fn cross_validation(&self) -> Option<&CrossValidation> {
        self.cross_validation.as_ref()
    }

    /// The fits, from the largest lambda down.
    pub fn path(&self) -> impl ExactSizeIterator<Item = PathPoint<'_>> + DoubleEndedIterator {
        (0..self.points.len()).map(|index| PathPoint::new(self, index))
    }

    /// The fit at a position on the path.
    pub fn point(&self, index: usize) -> Result<PathPoint<'_>> {
        let count = self.points.len();
        ensure!(
            index < count,
            InvalidInput,
            "the path index is {index}, but it has {count} lambdas"
        );
        Ok(PathPoint::new(self, index))
    }

    /// The positions of the fits on either side of `lambda`, or of the two at that end of the path.
    fn neighbours(&self, lambda: f64) -> [usize; 2] {
        let below = self
            .points
            .partition_point(|point| point.lambda > lambda)
            .max(1)
            .min(self.points.len() - 1);
        [below.saturating_sub(1), below]
    }

    fn position_of(&self, lambda: f64) -> Option<usize> {
        let [above, below] = self.neighbours(lambda);
        let distance = |index: usize| (self.points[index].lambda - lambda).abs();
        let nearest = if distance(above) <= distance(below) { above } else { below };
        (distance(nearest) <= 1e-6 * self.points[nearest].lambda).then_some(nearest)
    }

    /// The fit at `lambda`, to a relative 10⁻⁶. The error names the nearest two that it holds.
    pub fn at(&self, lambda: f64) -> Result<PathPoint<'_>> {
        ensure!(lambda.is_finite(), InvalidInput, "lambda is {lambda}; it must be finite");
        if let Some(index) = self.position_of(lambda) {
            return Ok(PathPoint::new(self, index));
        }
        let [above, below] = self.neighbours(lambda).map(|index| self.points[index].lambda);
        Err(match self.points.len() {
            1 => {
                error!(InvalidInput, "the model has no lambda {lambda:e}; it holds only {above:e}")
            }
            _ => error!(
                InvalidInput,
                "the model has no lambda {lambda:e}; the nearest are {above:e} and {below:e}"
            ),
        })
    }
}
