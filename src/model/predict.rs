//! Scores, probabilities and classes for new examples.

use super::PathPoint;
use crate::data::Columns;
use crate::error::{check_finite, check_length, ensure, error};
use crate::kernel::first_largest;
use crate::{Matrix, Result, memory};
use alloc::vec::Vec;

impl PathPoint<'_> {
    /// The scores of each example: rows by classes, row after row. With two classes they are
    /// `(0, w'x + b)`.
    ///
    /// A dense `x` must have the model's features. A sparse one may be narrower or wider: missing
    /// features are zero, and unknown ones are ignored. `offsets` (rows by weight columns) are
    /// needed exactly when the fit had them.
    pub fn scores(&self, x: &Matrix<'_>, offsets: Option<&[f64]>) -> Result<Vec<f64>> {
        let mut scores = memory::zeros(memory::area(x.rows(), self.model.classes.len())?)?;
        self.scores_into(x, offsets, &mut scores)?;
        Ok(scores)
    }

    /// [`Self::scores`] into a buffer, without allocating. If a score overflows, the error leaves
    /// the buffer changed.
    pub fn scores_into(
        &self,
        x: &Matrix<'_>,
        offsets: Option<&[f64]>,
        out: &mut [f64],
    ) -> Result<()> {
        let (given, known) = (x.columns(), self.model.features);
        ensure!(
            !x.is_dense() || given == known,
            InvalidInput,
            "x has {given} columns, but the model has {known} features"
        );
        self.start_scores(x.rows(), offsets, out)?;
        let (weights, (classes, first)) = (&self.point.weights, self.score_layout());
        let mut add = |row: usize, slot: usize, value: f64| {
            weights
                .row(slot)
                .for_each(|(column, w)| out[row * classes + first + column] += value * w);
        };
        if let Some(entry) = x.dense_entry() {
            for row in 0..x.rows() {
                for (slot, &feature) in weights.features().iter().enumerate() {
                    add(row, slot, entry(row, feature as usize));
                }
            }
        } else {
            let mut last = (usize::MAX, None);
            x.for_each(|row, feature, value| {
                if feature != last.0 {
                    last = (feature, weights.features().binary_search(&(feature as u32)).ok());
                }
                last.1.into_iter().for_each(|slot| add(row, slot, value));
            });
        }
        check_overflow(out, classes)
    }

    /// [`Self::scores_into`] for examples held by column: it reads only the chosen features.
    pub(crate) fn scores_of_columns(
        &self,
        x: &Columns,
        offsets: Option<&[f64]>,
        out: &mut [f64],
    ) -> Result<()> {
        self.start_scores(x.height(), offsets, out)?;
        let (weights, (classes, first)) = (&self.point.weights, self.score_layout());
        for (slot, feature) in weights.features().iter().enumerate() {
            let Ok(held) = x.features().binary_search(feature) else { continue };
            for (column, w) in weights.row(slot) {
                x.get(held).for_each(|row, value| out[row * classes + first + column] += value * w);
            }
        }
        check_overflow(out, classes)
    }

    /// The number of classes, and the class that the first column of weights scores.
    fn score_layout(&self) -> (usize, usize) {
        let classes = &self.model.classes;
        (classes.len(), classes.len() - classes.columns())
    }

    /// Sets each score to its intercept plus its offset.
    fn start_scores(&self, rows: usize, offsets: Option<&[f64]>, out: &mut [f64]) -> Result<()> {
        let ((classes, first), columns) = (self.score_layout(), self.model.classes.columns());
        check_length("the output", out.len(), memory::area(rows, classes)?)?;
        match (offsets, self.model.uses_offsets) {
            (Some(offsets), true) => {
                check_length("offsets", offsets.len(), rows * columns)?;
                check_finite("offsets", offsets)?;
            }
            (None, false) => {}
            (None, true) => {
                return Err(error!(
                    InvalidInput,
                    "the model was fitted with offsets, so it needs them to predict"
                ));
            }
            (Some(_), false) => {
                return Err(error!(
                    InvalidInput,
                    "offsets were given, but the model was fitted without them"
                ));
            }
        }
        for (row, scores) in out.chunks_mut(classes).enumerate() {
            scores[0] = 0.0;
            for (column, intercept) in self.intercepts().iter().enumerate() {
                scores[first + column] =
                    intercept + offsets.map_or(0.0, |o| o[row * columns + column]);
            }
        }
        Ok(())
    }

    /// Calibrated probabilities: rows by classes, row after row. A hinge model has none.
    pub fn probabilities(&self, x: &Matrix<'_>, offsets: Option<&[f64]>) -> Result<Vec<f64>> {
        let loss = self.model.options.loss;
        loss.check_has_probabilities()?;
        let mut scores = self.scores(x, offsets)?;
        scores.chunks_mut(self.model.classes.len()).try_for_each(|row| loss.probabilities(row))?;
        Ok(scores)
    }

    /// The class with the highest score for each example; the first, in a tie.
    pub fn predict(&self, x: &Matrix<'_>, offsets: Option<&[f64]>) -> Result<Vec<u32>> {
        let scores = self.scores(x, offsets)?;
        memory::collect(
            scores.chunks(self.model.classes.len()).map(|row| first_largest(row) as u32),
        )
    }
}

fn check_overflow(scores: &[f64], classes: usize) -> Result<()> {
    match scores.iter().position(|score| !score.is_finite()) {
        Some(at) => Err(error!(
            InvalidInput,
            "the score of row {} (counting from 0) overflows",
            at / classes
        )),
        None => Ok(()),
    }
}
