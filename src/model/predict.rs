//! Scores, probabilities and classes for new examples.

use super::{Model, PathPoint};
use crate::data::Columns;
use crate::error::{check_finite, check_length, ensure, error};
use crate::kernel::first_largest;
use crate::{Error, Matrix, Result, memory};
use alloc::vec::Vec;

impl Model {
    /// Turns whole rows of [scores](PathPoint::scores) into [probabilities](PathPoint::probabilities).
    pub fn scores_to_probabilities(&self, scores: &mut [f64]) -> Result<()> {
        let (loss, classes) = (self.options.loss, self.classes.len());
        loss.check_has_probabilities()?;
        check_length("scores", scores.len(), scores.len().next_multiple_of(classes))?;
        if !self.classes.is_multi_label() {
            return scores.chunks_mut(classes).try_for_each(|row| loss.probabilities(row));
        }
        scores.iter_mut().try_for_each(|z| loss.probabilities_of_label(*z).map(|pair| *z = pair[1]))
    }
}

impl PathPoint<'_> {
    /// The most scores that [`Self::scores_in_blocks`] holds at a time.
    const BLOCK_SCORES: usize = 1 << 16;
    /// The most entries of a row that are multiplied by their weights together.
    const BATCH: usize = 64;

    /// The scores of each example: rows by classes, row after row. With two classes they are
    /// `(0, w'x + b)`, unless the model is multi-label.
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
        self.check_features(x)?;
        self.start_scores(x.rows(), offsets, out)?;
        self.add_products(x, out);
        check_overflow(out, self.model.classes.len(), 0)
    }

    /// Hands [`Self::scores`] to `visit`, some whole rows at a time and in order. It needs little memory,
    /// however many the examples and the classes. An error may follow some visits.
    pub fn scores_in_blocks<E: From<Error>>(
        &self,
        x: &Matrix<'_>,
        offsets: Option<&[f64]>,
        mut visit: impl FnMut(&mut [f64]) -> core::result::Result<(), E>,
    ) -> core::result::Result<(), E> {
        let (classes, columns) = (self.model.classes.len(), self.model.classes.columns());
        let height = (Self::BLOCK_SCORES / classes).max(1);
        if x.rows() <= height {
            return visit(&mut self.scores(x, offsets)?);
        }
        self.check_features(x)?;
        self.check_offsets(x.rows(), offsets)?;
        let copy = x.block(0..1).is_none().then(|| self.copy_by_row(x)).transpose()?;
        let x = match &copy {
            Some((starts, indices, values)) => {
                Matrix::csr(x.rows(), x.columns(), starts, indices, values)?
            }
            None => *x,
        };
        let mut scores = memory::zeros(height * classes)?;
        for first in (0..x.rows()).step_by(height) {
            let rows = first..x.rows().min(first + height);
            let scores = &mut scores[..rows.len() * classes];
            self.start_scores(
                rows.len(),
                offsets.map(|all| &all[first * columns..rows.end * columns]),
                scores,
            )?;
            x.block(rows).iter().for_each(|block| self.add_products(block, scores));
            check_overflow(scores, classes, first)?;
            visit(scores)?;
        }
        Ok(())
    }

    /// The entries of the chosen features, as compressed sparse rows.
    fn copy_by_row(&self, x: &Matrix<'_>) -> Result<(Vec<usize>, Vec<u32>, Vec<f64>)> {
        let is_chosen = |feature: usize| self.point.weights.slot_of(feature as u32).is_some();
        let mut starts = memory::filled(x.rows() + 2, 0)?;
        x.for_each(|row, feature, _| starts[row + 2] += usize::from(is_chosen(feature)));
        (2..starts.len()).for_each(|row| starts[row] += starts[row - 1]);
        let count = starts[x.rows() + 1];
        let (mut indices, mut values) = (memory::filled(count, 0)?, memory::zeros(count)?);
        x.for_each(|row, feature, value| {
            if is_chosen(feature) {
                let next = &mut starts[row + 1];
                (indices[*next], values[*next]) = (feature as u32, value);
                *next += 1;
            }
        });
        starts.pop();
        Ok((starts, indices, values))
    }

    fn check_features(&self, x: &Matrix<'_>) -> Result<()> {
        let (given, known) = (x.columns(), self.model.features);
        ensure!(
            !x.is_dense() || given == known,
            InvalidInput,
            "x has {given} columns, but the model has {known} features"
        );
        Ok(())
    }

    fn add_products(&self, x: &Matrix<'_>, out: &mut [f64]) {
        let (weights, (classes, first)) = (&self.point.weights, self.score_layout());
        let of_row = |row: usize| row * classes + first..(row + 1) * classes;
        // The entries of one row wait here, as `(slot, value)`, to be added together.
        let (mut batch, mut count, mut current) = ([(0, 0.0); Self::BATCH], 0, 0);
        let mut add = |row: usize, slot: usize, value: f64| {
            if row != current || count == Self::BATCH {
                weights.add_rows(&batch[..count], &mut out[of_row(current)]);
                (current, count) = (row, 0);
            }
            (batch[count], count) = ((slot, value), count + 1);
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
                    last = (feature, weights.slot_of(feature as u32));
                }
                last.1.into_iter().for_each(|slot| add(row, slot, value));
            });
        }
        if count > 0 {
            weights.add_rows(&batch[..count], &mut out[of_row(current)]);
        }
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
        check_overflow(out, classes, 0)
    }

    /// The number of classes, and the class that the first column of weights scores.
    pub(crate) fn score_layout(&self) -> (usize, usize) {
        let classes = &self.model.classes;
        (classes.len(), classes.len() - classes.columns())
    }

    /// Sets each score to its intercept plus its offset.
    fn start_scores(&self, rows: usize, offsets: Option<&[f64]>, out: &mut [f64]) -> Result<()> {
        let ((classes, first), columns) = (self.score_layout(), self.model.classes.columns());
        check_length("the output", out.len(), memory::area(rows, classes)?)?;
        self.check_offsets(rows, offsets)?;
        for (row, scores) in out.chunks_mut(classes).enumerate() {
            scores[0] = 0.0;
            for (column, intercept) in self.intercepts().iter().enumerate() {
                scores[first + column] =
                    intercept + offsets.map_or(0.0, |o| o[row * columns + column]);
            }
        }
        Ok(())
    }

    fn check_offsets(&self, rows: usize, offsets: Option<&[f64]>) -> Result<()> {
        match (offsets, self.model.uses_offsets) {
            (Some(offsets), true) => {
                check_length(
                    "offsets",
                    offsets.len(),
                    memory::area(rows, self.model.classes.columns())?,
                )?;
                check_finite("offsets", offsets)
            }
            (None, false) => Ok(()),
            (None, true) => Err(error!(
                InvalidInput,
                "the model was fitted with offsets, so it needs them to predict"
            )),
            (Some(_), false) => Err(error!(
                InvalidInput,
                "offsets were given, but the model was fitted without them"
            )),
        }
    }

    /// Calibrated probabilities: rows by classes, row after row. Each label of a multi-label model has
    /// its own, so its rows need not add up to 1. A model with a hinge loss has none.
    pub fn probabilities(&self, x: &Matrix<'_>, offsets: Option<&[f64]>) -> Result<Vec<f64>> {
        self.model.options.loss.check_has_probabilities()?;
        let mut scores = self.scores(x, offsets)?;
        self.model.scores_to_probabilities(&mut scores)?;
        Ok(scores)
    }

    /// For a multi-label model, whether each example has each label, which it does if its score is above
    /// 0: rows by labels, row after row.
    pub fn predict_labels(&self, x: &Matrix<'_>, offsets: Option<&[f64]>) -> Result<Vec<bool>> {
        let labels = &self.model.classes;
        ensure!(
            labels.is_multi_label(),
            Unsupported,
            "the model predicts one class, not a set of labels"
        );
        let mut found = memory::with_capacity(memory::area(x.rows(), labels.len())?)?;
        self.scores_in_blocks(x, offsets, |scores| {
            found.extend(scores.iter().map(|&score| score > 0.0));
            Ok::<(), Error>(())
        })?;
        Ok(found)
    }

    /// The class with the highest score for each example; the first, in a tie. A multi-label model has
    /// [`Self::predict_labels`] in its place.
    pub fn predict(&self, x: &Matrix<'_>, offsets: Option<&[f64]>) -> Result<Vec<u32>> {
        let is_multi_label = self.model.classes.is_multi_label();
        ensure!(
            !is_multi_label,
            Unsupported,
            "the model is multi-label, so it predicts sets of labels, not one class"
        );
        let mut classes = memory::with_capacity(x.rows())?;
        self.scores_in_blocks(x, offsets, |scores| {
            classes.extend(
                scores.chunks(self.model.classes.len()).map(|row| first_largest(row) as u32),
            );
            Ok::<(), Error>(())
        })?;
        Ok(classes)
    }
}

fn check_overflow(scores: &[f64], classes: usize, first_row: usize) -> Result<()> {
    match scores.iter().position(|score| !score.is_finite()) {
        Some(at) => Err(error!(
            InvalidInput,
            "the score of row {} (counting from 0) overflows",
            first_row + at / classes
        )),
        None => Ok(()),
    }
}
