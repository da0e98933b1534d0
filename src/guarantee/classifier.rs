//! The linear classifier that a guarantee is about: a fitted one, or any given weights.

use crate::error::{check_finite, check_length, ensure};
use crate::norm::groups::check_matrix;
use crate::{Classes, Dataset, Matrix, PathPoint, Result, memory};
use alloc::vec::Vec;

/// Borrowed weights and intercepts. One column of weights means two classes, scored `(0, w'x + b)`.
#[derive(Clone, Copy, Debug)]
pub struct Classifier<'a> {
    source: Source<'a>,
    pub(super) features: usize,
    pub(super) columns: usize,
    pub(super) intercepts: Option<&'a [f64]>,
}

#[derive(Clone, Copy, Debug)]
enum Source<'a> {
    Fitted(PathPoint<'a>),
    Given(&'a [f64]),
}

/// The non-zero weights of one column as `(feature, weight)`, by rising feature.
pub(super) type SparseColumn = Vec<(usize, f64)>;

impl<'a> From<PathPoint<'a>> for Classifier<'a> {
    fn from(point: PathPoint<'a>) -> Self {
        let model = point.model();
        Self {
            source: Source::Fitted(point),
            features: model.features(),
            columns: model.classes().columns(),
            intercepts: model.options().intercept().then(|| point.intercepts()),
        }
    }
}

impl<'a> Classifier<'a> {
    /// A classifier from row-major weights, features by columns, and an intercept for each column.
    pub fn new(weights: &'a [f64], columns: usize, intercepts: Option<&'a [f64]>) -> Result<Self> {
        check_matrix("weights", weights, columns)?;
        check_columns(columns)?;
        if let Some(intercepts) = intercepts {
            check_length("intercepts", intercepts.len(), columns)?;
            check_finite("intercepts", intercepts)?;
        }
        Ok(Self {
            source: Source::Given(weights),
            features: weights.len() / columns,
            columns,
            intercepts,
        })
    }

    pub(super) fn classes(&self) -> usize {
        self.columns.max(2)
    }

    /// The class that column 0 scores.
    pub(super) fn first_class(&self) -> usize {
        self.classes() - self.columns
    }

    /// Every guarantee is about the choice of one class.
    fn check_single_label(&self) -> Result<()> {
        let is_multi_label =
            matches!(self.source, Source::Fitted(fit) if fit.model().classes().is_multi_label());
        ensure!(!is_multi_label, Unsupported, "guarantees do not go with a multi-label model");
        Ok(())
    }

    pub(super) fn sparse_columns(&self) -> Result<Vec<SparseColumn>> {
        self.check_single_label()?;
        let mut columns = memory::filled(self.columns, Vec::new())?;
        let mut add = |(feature, column, w): (usize, usize, f64)| {
            memory::push(&mut columns[column], (feature, w))
        };
        match self.source {
            Source::Fitted(point) => point.weights().try_for_each(add)?,
            Source::Given(weights) => {
                let nonzero = weights.iter().enumerate().filter(|(_, w)| **w != 0.0);
                nonzero
                    .map(|(at, &w)| (at / self.columns, at % self.columns, w))
                    .try_for_each(&mut add)?;
            }
        }
        Ok(columns)
    }

    /// Rows by classes, under the rules of [`PathPoint::scores`].
    pub(super) fn scores(&self, x: &Matrix<'_>, offsets: Option<&[f64]>) -> Result<Vec<f64>> {
        self.check_single_label()?;
        let weights = match self.source {
            Source::Fitted(point) => return point.scores(x, offsets),
            Source::Given(weights) => weights,
        };
        let Self { features, columns, .. } = *self;
        let width = x.columns();
        ensure!(
            !x.is_dense() || width == features,
            InvalidInput,
            "x has {width} columns, but the weights have {features} features"
        );
        let (classes, first) = (self.classes(), self.first_class());
        let mut scores = memory::zeros(memory::area(x.rows(), classes)?)?;
        let mut add = |row: usize, scale: f64, terms: &[f64]| {
            let scores = &mut scores[row * classes + first..][..columns];
            scores.iter_mut().zip(terms).for_each(|(score, term)| *score += scale * term);
        };
        (0..x.rows()).for_each(|row| add(row, 1.0, self.intercepts.unwrap_or_default()));
        if let Some(offsets) = offsets {
            check_length("offsets", offsets.len(), x.rows() * columns)?;
            check_finite("offsets", offsets)?;
            offsets.chunks(columns).enumerate().for_each(|(row, terms)| add(row, 1.0, terms));
        }
        x.for_each(|row, feature, value| {
            add(row, value, weights.get(feature * columns..).unwrap_or_default())
        });
        let finite = scores.iter().all(|score| score.is_finite());
        ensure!(finite, InvalidInput, "the scores overflow: x times weights is not finite");
        Ok(scores)
    }

    /// The scores of labelled examples, whose classes must be the classifier's.
    pub(super) fn labelled_scores(&self, data: &Dataset<'_>) -> Result<Vec<f64>> {
        self.check_single_label()?;
        ensure!(
            !data.classes.is_multi_label(),
            Unsupported,
            "guarantees do not go with multi-label data"
        );
        let (given, known) = (data.classes.len(), self.classes());
        ensure!(
            given == known,
            InvalidInput,
            "the data has {given} classes, but the classifier has {known}"
        );
        if let Source::Fitted(point) = self.source {
            let (known, names) = (point.model().classes(), data.classes.names());
            for (class, name) in names.iter().enumerate() {
                let expected = &known.names()[class];
                ensure!(
                    known.find(name) == Some(class),
                    InvalidInput,
                    "class {class} is {name:?} in the data, but {expected:?} in the model"
                );
            }
        }
        self.scores(&data.x, data.offsets)
    }

    /// The margins `y z` of the one-against-the-rest problems: rows by columns.
    pub(super) fn margins(&self, data: &Dataset<'_>) -> Result<Vec<f64>> {
        let (scores, first) = (self.labelled_scores(data)?, self.first_class());
        let mut margins = memory::with_capacity(scores.len())?;
        for (row, &label) in scores.chunks(self.classes()).zip(data.labels) {
            let classes = row.iter().enumerate().skip(first);
            margins.extend(classes.map(|(class, &z)| if class == label as usize { z } else { -z }));
        }
        Ok(margins)
    }
}

pub(super) fn check_columns(columns: usize) -> Result<()> {
    let most = Classes::MAX;
    ensure!(
        (1..=most).contains(&columns),
        InvalidInput,
        "columns is {columns}; it must be from 1 to {most}"
    );
    Ok(())
}
