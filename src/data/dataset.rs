//! Labelled examples, with optional weights, offsets and feature names.

use super::{Classes, Matrix, continuous};
use crate::error::{check_finite, check_length, ensure, error};
use crate::kernel::Sum;
use crate::reduction::{OneRank, Reduction};
use crate::{Result, memory};
use alloc::string::String;
use core::ops::Range;

/// Examples and their classes, all borrowed.
#[derive(Clone, Copy, Debug)]
pub struct Dataset<'a> {
    pub(crate) x: Matrix<'a>,
    pub(crate) labels: &'a [u32],
    /// For sets of labels, where each row's begin. Otherwise each row has one.
    pub(crate) starts: Option<&'a [usize]>,
    pub(crate) classes: &'a Classes,
    pub(crate) weights: Option<&'a [f64]>,
    pub(crate) offsets: Option<&'a [f64]>,
    pub(crate) observations: Option<&'a [u32]>,
    pub(crate) feature_names: Option<&'a [String]>,
    pub(crate) zero_based: bool,
    /// Joins these examples to those of other ranks.
    pub(crate) reduction: &'a dyn Reduction,
}

impl<'a> Dataset<'a> {
    /// Row `i` of `x` belongs to class `labels[i]`, a position in `classes`.
    pub fn new(x: Matrix<'a>, labels: &'a [u32], classes: &'a Classes) -> Result<Self> {
        Self::checked(x, None, labels, classes)
    }

    /// Row `i` of `x` has the labels `labels[starts[i]..starts[i + 1]]`, which may be none. The
    /// classes must be [multi-label](Classes::with_multi_label).
    ///
    /// ```
    /// use proxfit::{Classes, Dataset, Matrix, Options};
    ///
    /// let x = Matrix::row_major(4, 2, &[0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 1.0])?;
    /// let classes = Classes::numbered(2)?.with_multi_label(true);
    /// let data = Dataset::multi_label(x, &[0, 0, 1, 2, 4], &[0, 1, 0, 1], &classes)?;
    ///
    /// let model = proxfit::fit(&data, &Options::new().with_lambdas([0.01]))?;
    /// let found = model.default_point().predict_labels(&x, None)?;
    /// assert_eq!(found, [false, false, true, false, false, true, true, true]);
    /// # Ok::<(), proxfit::Error>(())
    /// ```
    pub fn multi_label(
        x: Matrix<'a>,
        starts: &'a [usize],
        labels: &'a [u32],
        classes: &'a Classes,
    ) -> Result<Self> {
        ensure!(classes.is_multi_label(), InvalidInput, "sets of labels need multi-label classes");
        check_length("starts", starts.len(), x.rows() + 1)?;
        ensure!(
            starts[0] == 0 && starts.is_sorted(),
            InvalidInput,
            "the starts of the sets of labels must begin at 0, and never fall"
        );
        Self::checked(x, Some(starts), labels, classes)
    }

    fn checked(
        x: Matrix<'a>,
        starts: Option<&'a [usize]>,
        labels: &'a [u32],
        classes: &'a Classes,
    ) -> Result<Self> {
        ensure!(x.rows() > 0, InvalidInput, "x has no rows");
        check_length("labels", labels.len(), starts.map_or(x.rows(), |starts| starts[x.rows()]))?;
        let count = classes.len();
        if let Some(at) = labels.iter().position(|&label| label as usize >= count) {
            let label = labels[at];
            return Err(error!(
                InvalidInput,
                "labels[{at}] is {label}, but there are {count} classes, counted from 0"
            ));
        }
        let (weights, offsets, observations, feature_names) = (None, None, None, None);
        Ok(Self {
            x,
            labels,
            starts,
            classes,
            weights,
            offsets,
            observations,
            feature_names,
            zero_based: false,
            reduction: &OneRank,
        })
    }

    /// One weight for each example. Only their ratios matter, and 0 leaves an example out.
    pub fn with_weights(self, weights: &'a [f64]) -> Result<Self> {
        check_length("weights", weights.len(), self.x.rows())?;
        check_finite("weights", weights)?;
        if let Some(at) = weights.iter().position(|&weight| weight < 0.0) {
            let weight = weights[at];
            return Err(error!(InvalidInput, "weights[{at}] is {weight}; it must be at least 0"));
        }
        ensure!(weights.iter().any(|&weight| weight > 0.0), InvalidInput, "all weights are 0");
        Ok(Self { weights: Some(weights), ..self })
    }

    /// Fixed terms added to the scores: rows by [`Classes::columns`], row after row.
    pub fn with_offsets(self, offsets: &'a [f64]) -> Result<Self> {
        let expected = memory::area(self.x.rows(), self.classes.columns())?;
        check_length("offsets", offsets.len(), expected)?;
        check_finite("offsets", offsets)?;
        Ok(Self { offsets: Some(offsets), ..self })
    }

    /// For a response of counts or proportions. Give an *observation* a row for each class that it has, with
    /// the same features, and with the count as the weight. Rows that follow one another with the same number
    /// here are one observation, and must be of different classes.
    ///
    /// This changes no fit. Stratified folds keep an observation together, and probabilities are judged
    /// against its proportions.
    pub fn with_observations(self, observations: &'a [u32]) -> Result<Self> {
        ensure!(
            !self.classes.is_multi_label(),
            Unsupported,
            "observations do not go with multi-label"
        );
        check_length("observations", observations.len(), self.x.rows())?;
        let data = Self { observations: Some(observations), ..self };
        let mut last_rows = memory::filled(self.classes.len(), None)?;
        for rows in data.observations() {
            for row in rows.clone() {
                let earlier = last_rows[self.labels[row] as usize].replace(row);
                ensure!(
                    earlier < Some(rows.start),
                    InvalidInput,
                    "row {row} (counting from 0) repeats a class of its observation"
                );
            }
        }
        Ok(data)
    }

    /// The rows of each observation. Usually each is one row.
    pub(crate) fn observations(&self) -> impl Iterator<Item = Range<usize>> + use<'a> {
        let (ids, rows, mut start) = (self.observations.unwrap_or_default(), self.x.rows(), 0);
        core::iter::from_fn(move || {
            let further = ids.iter().skip(start + 1).take_while(|&&id| id == ids[start]).count();
            let observation = start..start + 1 + further;
            start = observation.end;
            (observation.start < rows).then_some(observation)
        })
    }

    /// One name for each feature, for the model to keep.
    pub fn with_feature_names(self, names: &'a [String]) -> Result<Self> {
        check_length("feature names", names.len(), self.x.columns())?;
        Ok(Self { feature_names: Some(names), ..self })
    }

    /// Records in the model that the data's file numbered its features from 0 rather than 1.
    /// Indices in this library always count from 0.
    pub fn with_zero_based_file(self, zero_based: bool) -> Self {
        Self { zero_based, ..self }
    }

    /// The examples.
    pub fn x(&self) -> Matrix<'a> {
        self.x
    }

    /// The class of each example. For multi-label data, the examples' labels one after another.
    pub fn labels(&self) -> &'a [u32] {
        self.labels
    }

    /// Where each example's [labels](Self::labels) begin, if the data was given as sets of labels.
    #[doc(hidden)]
    pub fn label_starts(&self) -> Option<&'a [usize]> {
        self.starts
    }

    /// The labels of one example. It panics if there is no such row.
    pub fn labels_of(&self, row: usize) -> &'a [u32] {
        &self.labels[self.starts.map_or(row..row + 1, |starts| starts[row]..starts[row + 1])]
    }

    /// The classes.
    pub fn classes(&self) -> &'a Classes {
        self.classes
    }

    /// The weight of each example, scaled to add up to 1 over all the ranks.
    pub(crate) fn shares(&self) -> Result<alloc::vec::Vec<f64>> {
        let (rows, reduction) = (self.x.rows(), self.reduction);
        let Some(weights) = self.weights else {
            return memory::filled(rows, 1.0 / reduction.sum_of(rows as f64));
        };
        let largest = reduction.max_of(weights.iter().copied().fold(0.0, f64::max));
        let total =
            reduction.sum_of(weights.iter().map(|weight| weight / largest).sum::<Sum>().value());
        memory::collect(weights.iter().map(|weight| weight / largest / total))
    }

    /// The share of the weight that each class has. The data must not be multi-label.
    pub(crate) fn class_shares(&self) -> Result<alloc::vec::Vec<f64>> {
        let mut totals = memory::zeros(self.classes.len())?;
        for (&label, share) in self.labels.iter().zip(self.shares()?) {
            totals[label as usize] += share;
        }
        self.reduction.sum(&mut totals);
        Ok(totals)
    }

    /// Refuses data that cannot define a classifier: under two classes, one with no weight, or a
    /// continuous response.
    pub(crate) fn check_trainable(&self) -> Result<()> {
        let names = self.classes.names();
        if self.classes.is_multi_label() {
            ensure!(!self.labels.is_empty(), InvalidInput, "no example has a label");
            return Ok(());
        }
        ensure!(
            names.len() >= 2,
            InvalidInput,
            "every example has the label {:?}; at least two classes are needed",
            names[0]
        );
        let totals = self.class_shares()?;
        let cause = if self.weights.is_some() { "a total weight of 0" } else { "no examples" };
        match totals.iter().position(|&total| total == 0.0) {
            Some(class) => Err(error!(InvalidInput, "class {:?} has {cause}", names[class])),
            None => continuous::check(self.classes, self.labels, self.reduction),
        }
    }
}
