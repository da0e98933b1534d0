//! The losses, for one example or a whole data set.

pub(crate) mod hinge;
pub(crate) mod jaakkola_jordan;
pub(crate) mod log;
mod squared_hinge;
mod traits;

pub(crate) use traits::{ScoreLoss, SmoothLoss};

use crate::error::{check_finite, check_length, ensure, error};
use crate::names::named_enum;
use crate::{Dataset, Result, memory};
use log::LogLoss;

named_enum! {
    /// The family of a [`Loss`].
    pub enum LossKind as "loss" {
        /// `(1/ν) ln(1 + Σ_{k≠y} exp(ν(margin + z_k − z_y)))`.
        Log = "log",
        /// `Σ_k max(0, 1 − y_k z_k)` with `y_k = ±1`: one class against the rest.
        Hinge = "hinge",
        /// `Σ_k max(0, 1 − y_k z_k)²`, which is smooth.
        SquaredHinge = "squared-hinge",
    }
}

/// A loss of an example's scores.
///
/// Scores have one entry for each column of the weights. A single score `z` means two classes,
/// scored `(0, z)`. On multi-label data, the loss is the sum over the labels of that of two classes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Loss(LossFamily);

#[derive(Clone, Copy, Debug, PartialEq)]
enum LossFamily {
    Log(LogLoss),
    Hinge,
    SquaredHinge,
}

impl Default for Loss {
    fn default() -> Self {
        Self::LOG
    }
}

impl Loss {
    /// The softmax (multinomial logistic) loss: margin 0 and ν = 1.
    pub const LOG: Self = Self(LossFamily::Log(LogLoss { margin: 0.0, nu: 1.0 }));
    /// The sum of one-against-the-rest hinges.
    pub const HINGE: Self = Self(LossFamily::Hinge);
    /// The sum of their squares, as in liblinear.
    pub const SQUARED_HINGE: Self = Self(LossFamily::SquaredHinge);

    /// The log loss with a margin from 0 to 10⁶ and a sharpness ν from 10⁻⁶ to 10⁶.
    pub fn log(margin: f64, nu: f64) -> Result<Self> {
        let in_range = (0.0..=1e6).contains(&margin);
        ensure!(in_range, InvalidOption, "margin is {margin}; it must be from 0 to 1e6");
        let in_range = (1e-6..=1e6).contains(&nu);
        ensure!(in_range, InvalidOption, "nu is {nu}; it must be from 1e-6 to 1e6");
        Ok(Self(LossFamily::Log(LogLoss { margin, nu })))
    }

    /// A loss from a user's choices. One that the loss would ignore is an error.
    pub fn from_parts(kind: LossKind, margin: Option<f64>, nu: Option<f64>) -> Result<Self> {
        let loss = match kind {
            LossKind::Log => return Self::log(margin.unwrap_or(0.0), nu.unwrap_or(1.0)),
            LossKind::Hinge => Self::HINGE,
            LossKind::SquaredHinge => Self::SQUARED_HINGE,
        };
        ensure!(margin.is_none(), Unsupported, "margin does not go with the {kind} loss");
        ensure!(nu.is_none(), Unsupported, "nu does not go with the {kind} loss");
        Ok(loss)
    }

    /// The family.
    pub fn kind(&self) -> LossKind {
        match self.0 {
            LossFamily::Log(_) => LossKind::Log,
            LossFamily::Hinge => LossKind::Hinge,
            LossFamily::SquaredHinge => LossKind::SquaredHinge,
        }
    }

    pub(crate) fn of_scores(&self) -> &dyn ScoreLoss {
        match &self.0 {
            LossFamily::Log(loss) => loss,
            LossFamily::Hinge => &hinge::HingeLoss,
            LossFamily::SquaredHinge => &squared_hinge::SquaredHinge,
        }
    }

    fn as_log(&self) -> Option<LogLoss> {
        if let LossFamily::Log(loss) = self.0 { Some(loss) } else { None }
    }

    /// The margin of a log loss.
    pub fn margin(&self) -> Option<f64> {
        self.as_log().map(|loss| loss.margin)
    }

    /// The sharpness ν of a log loss.
    pub fn nu(&self) -> Option<f64> {
        self.as_log().map(|loss| loss.nu)
    }

    /// The loss of one example of class `label`.
    pub fn value(&self, scores: &[f64], label: usize) -> Result<f64> {
        check_example(scores, label)?;
        Ok(self.evaluate(scores, label, None))
    }

    /// The loss of one example, and its derivative in each score (at a hinge's corner, 0).
    pub fn gradient(&self, scores: &[f64], label: usize, gradient: &mut [f64]) -> Result<f64> {
        check_example(scores, label)?;
        check_length("gradient", gradient.len(), scores.len())?;
        Ok(self.evaluate(scores, label, Some(gradient)))
    }

    /// Turns one score for each class into calibrated probabilities, in place.
    ///
    /// With `u = softmax(νz)` they are proportional to `u_k (1 − (1 − e^(−ν·margin)) u_k)`.
    /// The hinge losses have none.
    pub fn probabilities(&self, scores: &mut [f64]) -> Result<()> {
        let LogLoss { margin, nu } = self.with_probabilities()?;
        let count = scores.len();
        ensure!(count >= 2, InvalidInput, "scores has {count} values; it needs one for each class");
        check_finite("scores", scores)?;
        log::example::probabilities(margin, nu, scores);
        Ok(())
    }

    /// The probabilities that a label with this score is absent, and present.
    pub(crate) fn probabilities_of_label(&self, score: f64) -> Result<[f64; 2]> {
        let mut pair = [0.0, score];
        self.probabilities(&mut pair).map(|()| pair)
    }

    /// The weighted mean loss of the linear model `(weights, intercepts)`, and its gradient.
    ///
    /// `weights` is features by [`Classes::columns`](crate::Classes::columns), row after row. Each
    /// gradient has the shape of its argument, and is written only on success.
    pub fn mean_gradient(
        &self,
        data: &Dataset<'_>,
        weights: &[f64],
        intercepts: &[f64],
        weight_gradient: &mut [f64],
        intercept_gradient: &mut [f64],
    ) -> Result<f64> {
        let (x, columns) = (data.x, data.classes.columns());
        let (is_multi_label, classes) = (data.classes.is_multi_label(), data.classes.len());
        ensure!(
            classes >= 2 - usize::from(is_multi_label),
            InvalidInput,
            "at least two classes are needed"
        );
        check_length("weights", weights.len(), memory::area(x.columns(), columns)?)?;
        check_length("intercepts", intercepts.len(), columns)?;
        check_length("weight gradient", weight_gradient.len(), weights.len())?;
        check_length("intercept gradient", intercept_gradient.len(), columns)?;
        check_finite("weights", weights)?;
        check_finite("intercepts", intercepts)?;

        let mut scores = match data.offsets {
            Some(offsets) => memory::copied(offsets)?,
            None => memory::zeros(memory::area(x.rows(), columns)?)?,
        };
        let add = |to: &mut [f64], scale: f64, from: &[f64]| {
            to[..columns].iter_mut().zip(from).for_each(|(to, from)| *to += scale * from);
        };
        scores.chunks_mut(columns).for_each(|row| add(row, 1.0, intercepts));
        x.for_each(|i, t, value| add(&mut scores[i * columns..], value, &weights[t * columns..]));
        let finite = scores.iter().all(|score| score.is_finite());
        ensure!(finite, InvalidInput, "the scores overflow: x times weights is not finite");

        let (shares, mut slope) = (data.shares()?, memory::zeros(columns)?);
        let mut total = 0.0;
        for ((at, row), share) in scores.chunks_mut(columns).enumerate().zip(shares) {
            let loss = self.evaluate_labels(row, data.labels_of(at), is_multi_label, &mut slope);
            total += if share > 0.0 { share * loss } else { 0.0 };
            row.iter_mut().zip(&slope).for_each(|(residual, slope)| *residual = share * slope);
        }
        let residuals = scores;
        weight_gradient.fill(0.0);
        intercept_gradient.fill(0.0);
        residuals.chunks(columns).for_each(|row| add(intercept_gradient, 1.0, row));
        x.for_each(|i, t, x| {
            add(&mut weight_gradient[t * columns..], x, &residuals[i * columns..])
        });
        Ok(total)
    }

    pub(crate) fn check_has_probabilities(&self) -> Result<()> {
        self.with_probabilities().map(drop)
    }

    fn with_probabilities(&self) -> Result<LogLoss> {
        let kind = self.kind();
        self.as_log().ok_or_else(|| error!(Unsupported, "the {kind} loss gives no probabilities"))
    }

    /// The loss and, if asked for, the gradient, without checks.
    pub(crate) fn evaluate(
        &self,
        scores: &[f64],
        label: usize,
        gradient: Option<&mut [f64]>,
    ) -> f64 {
        match self.0 {
            LossFamily::Log(LogLoss { margin, nu }) => {
                log::example::evaluate(margin, nu, scores, label, gradient)
            }
            LossFamily::Hinge => hinge::evaluate(scores, label, gradient),
            LossFamily::SquaredHinge => squared_hinge::evaluate(scores, label, gradient),
        }
    }

    /// [`Self::evaluate`] for an example with these labels: one, unless the data is multi-label.
    /// Those that have no score are left out.
    pub(crate) fn evaluate_labels(
        &self,
        scores: &[f64],
        labels: &[u32],
        is_multi_label: bool,
        gradient: &mut [f64],
    ) -> f64 {
        if !is_multi_label {
            return self.evaluate(scores, labels[0] as usize, Some(gradient));
        }
        gradient.fill(0.0);
        labels
            .iter()
            .filter(|&&k| (k as usize) < scores.len())
            .for_each(|&k| gradient[k as usize] = 1.0);
        let terms = scores.chunks(1).zip(gradient.chunks_mut(1));
        terms.map(|(score, slope)| self.evaluate(score, slope[0] as usize, Some(slope))).sum()
    }
}

fn check_example(scores: &[f64], label: usize) -> Result<()> {
    ensure!(!scores.is_empty(), InvalidInput, "scores is empty");
    let classes = scores.len().max(2);
    ensure!(label < classes, InvalidInput, "label is {label}, but there are {classes} classes");
    check_finite("scores", scores)
}
