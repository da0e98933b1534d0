//! What one fold reports, in a form that can travel between processes.

use crate::error::{check_finite, check_length, ensure};
use crate::{Result, memory};
use alloc::vec::Vec;

/// One fold's held-out measure at each lambda, and whether each of its fits converged. Under a
/// measure other than the log loss, or with refits, it may also have [counts](Self::counts).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FoldScores {
    values: Vec<f64>,
    converged: Vec<bool>,
    pub(super) counts: Vec<f64>,
    /// The held-out examples' own scores, by lambda and then by curve. They do not travel.
    pub(super) kept: Vec<f64>,
}

fn checked_copy(name: &str, numbers: &[f64]) -> Result<Vec<f64>> {
    check_finite(name, numbers)?;
    let possible = numbers.iter().all(|number| (0.0..=FoldScores::LARGEST).contains(number));
    ensure!(possible, InvalidInput, "{name} holds a number that no measure gives");
    memory::copied(numbers)
}

impl FoldScores {
    /// No measure or count is near this, and the squares of smaller numbers add up without overflow.
    pub(super) const LARGEST: f64 = 1e100;

    /// Rebuilds the scores from [`Self::values`] and [`Self::converged`], as in another process.
    pub fn new(values: &[f64], converged: &[bool]) -> Result<Self> {
        check_length("converged", converged.len(), values.len())?;
        let (values, converged) = (checked_copy("values", values)?, memory::copied(converged)?);
        Ok(Self { values, converged, ..Self::default() })
    }

    /// Puts back the [`Self::counts`]. [`Folds::combine`](super::Folds::combine) has to fit a fold
    /// again if it comes without them.
    pub fn with_counts(self, counts: &[f64]) -> Result<Self> {
        Ok(Self { counts: checked_copy("counts", counts)?, ..self })
    }

    /// The measure at each lambda. A stopped fold has only those that it finished.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Whether the fit at each lambda converged.
    pub fn converged(&self) -> &[bool] {
        &self.converged
    }

    /// [`Folds::counts_per_lambda`](super::Folds::counts_per_lambda) numbers for each of the
    /// values, to be passed on as they are. They serve to pool macro-F1, to end a default path, and
    /// to choose among refits.
    pub fn counts(&self) -> &[f64] {
        &self.counts
    }

    pub(super) fn push(&mut self, value: f64, converged: bool) -> Result<()> {
        memory::push(&mut self.converged, converged)?;
        memory::push(&mut self.values, value)
    }
}
