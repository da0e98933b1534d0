//! What cross-validation found.

use crate::Penalty;
use crate::names::named_enum;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

named_enum! {
    /// How held-out predictions are judged. [`Metrics`](crate::metrics::Metrics) defines each.
    pub enum Measure as "measure" {
        /// The mean of `−ln p` for the true class, where `p` counts as at least 10⁻⁵. It is the
        /// default for the log loss.
        LogLoss = "log-loss",
        /// The share of wrong classes, or on multi-label data of wrong decisions on a label. It is the
        /// default for the hinge losses.
        Error = "error",
        /// The mean of the classes' F1, over all the held-out predictions together.
        MacroF1 = "macro-f1",
        /// The area under the ROC curve, for two classes.
        Auc = "auc",
        /// The F1 of all the labels' predictions together. With one class for each example, it is
        /// the accuracy.
        MicroF1 = "micro-f1",
        /// The mean of the squared errors of the probabilities, added up over the classes: the Brier score.
        SquaredError = "mse",
        /// The same for their absolute errors.
        AbsoluteError = "mae",
    }
}

impl Measure {
    /// Whether a larger value means a better model.
    pub fn is_maximised(self) -> bool {
        matches!(self, Self::MacroF1 | Self::MicroF1 | Self::Auc)
    }

    /// Whether it needs probabilities, which only the log loss gives.
    #[doc(hidden)]
    pub fn needs_probabilities(self) -> bool {
        matches!(self, Self::LogLoss | Self::SquaredError | Self::AbsoluteError)
    }

    /// How much better one value is than another.
    pub(crate) fn lead(self, value: f64, other: f64) -> f64 {
        if self.is_maximised() { value - other } else { other - value }
    }

    /// Whether it comes from the counts of all the folds together, and is no mean of their figures.
    pub(crate) fn is_pooled(self) -> bool {
        matches!(self, Self::MacroF1 | Self::MicroF1)
    }
}

/// Held-out scores along a model's path, and the lambdas that they favour.
#[derive(Clone, Debug, PartialEq)]
pub struct CrossValidation {
    pub(crate) measure: Measure,
    pub(crate) folds: usize,
    pub(crate) fold_ids: Option<Vec<u32>>,
    /// Lambdas by examples by columns.
    pub(crate) held_out_scores: Option<Vec<f64>>,
    pub(crate) means: Vec<f64>,
    pub(crate) standard_errors: Vec<f64>,
    pub(crate) best: usize,
    pub(crate) one_se: usize,
    pub(crate) warnings: Vec<Warning>,
    pub(crate) settings: Vec<Setting>,
    pub(crate) refits: Vec<Refit>,
}

impl CrossValidation {
    /// What was measured.
    pub fn measure(&self) -> Measure {
        self.measure
    }

    /// The number of folds; 1 for a validation set.
    pub fn folds(&self) -> usize {
        self.folds
    }

    /// The fold that held out each example, counted from 0. A validation set has none, and a
    /// model's file leaves them out, because they can give the labels away.
    pub fn fold_ids(&self) -> Option<&[u32]> {
        self.fold_ids.as_deref()
    }

    /// Each example's scores at a position on the path, from the fit that held it out: examples by
    /// [columns](crate::Classes::columns), row after row. They are there only if
    /// [asked for](crate::selection::Selection::with_held_out_scores), and a model's file leaves them out.
    pub fn held_out_scores(&self, index: usize) -> Option<&[f64]> {
        let all = self.held_out_scores.as_deref()?;
        all.chunks(all.len() / self.means.len()).nth(index)
    }

    /// For each lambda of the path, the mean over the folds, each counted by its weight. An F1
    /// is that of all the held-out predictions together.
    pub fn means(&self) -> &[f64] {
        &self.means
    }

    /// The standard error of each mean: over the folds, or over a validation set's examples.
    pub fn standard_errors(&self) -> &[f64] {
        &self.standard_errors
    }

    /// The position on the path of the best mean; the largest lambda, in a tie. Means that differ
    /// only by rounding are tied.
    pub fn best_index(&self) -> usize {
        self.best
    }

    /// The position of the largest lambda whose mean is within one standard error of the best.
    pub fn one_se_index(&self) -> usize {
        self.one_se
    }

    /// What the user should be told.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Each setting that was compared, in the order given. It is empty if there was only one.
    pub fn settings(&self) -> &[Setting] {
        &self.settings
    }

    /// Each strength of [refit](crate::Options::with_relax) that was compared, after that of no refit. It is
    /// empty if none was. The model and these results are of [`Model::relax_strength`](crate::Model::relax_strength).
    pub fn refits(&self) -> &[Refit] {
        &self.refits
    }
}

/// One strength of refit, at its best lambda.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Refit {
    /// `None` for the fits as they are.
    pub strength: Option<f64>,
    /// Its best lambda.
    pub lambda: f64,
    /// The non-zero weights there.
    pub nonzeros: usize,
    /// The held-out measure there.
    pub mean: f64,
    /// The standard error of that mean.
    pub standard_error: f64,
}

/// One of several penalties that were judged on the same held-out examples, at its best lambda.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Setting {
    /// The penalty, with its exponents.
    pub penalty: Penalty,
    /// Its [alpha](crate::Options::with_alpha).
    pub alpha: f64,
    /// Its [group ratio](crate::Options::with_group_ratio).
    pub group_ratio: Option<f64>,
    /// Its best lambda.
    pub lambda: f64,
    /// The non-zero weights there.
    pub nonzeros: usize,
    /// The held-out measure there.
    pub mean: f64,
    /// The standard error of that mean.
    pub standard_error: f64,
    /// Whether its cross-validation gave a [`Warning`]. The model has those of the chosen setting.
    pub has_warnings: bool,
    /// Whether it has the best mean, and so is the one that the model holds. The first wins a tie.
    /// Under [`Penalty::LQ`], `q` = 0.5 must lead by a standard error.
    pub is_chosen: bool,
}

named_enum! {
    /// The cause of a [`Warning`].
    pub enum WarningKind as "warning" {
        /// A fold is fitted without some class, or AUC leaves out folds that hold only one.
        SmallClass = "small-class",
        /// The best lambda is the first or the last of the path.
        BestAtEnd = "best-at-end",
        /// Some fits within the folds did not converge.
        NotConverged = "not-converged",
    }
}

/// A reason to doubt a cross-validation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    pub(crate) kind: WarningKind,
    pub(crate) message: String,
}

impl Warning {
    /// The cause.
    pub fn kind(&self) -> WarningKind {
        self.kind
    }

    /// The cause and the remedy, for a person to read. The wording may change between releases.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
