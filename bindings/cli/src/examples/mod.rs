//! Examples from a table or from svmlight text, with the numbers that go with them.

mod format;

use crate::arguments::TableFlags;
use crate::failure::{Failure, Outcome, note, warn};
use crate::numbers::Numbers;
use crate::source::{self, fault};
use crate::table::{Features, Known, quoted};
use crate::text::counted;
use format::Reading;
use proxfit::svmlight::{Data, Reader};
use proxfit::{Classes, Dataset, Matrix, Model, TableCoding};
use std::path::Path;

/// Where examples come from. Each path but the first is a file, or else names columns of a table.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub data: &'a Path,
    pub weights: Option<&'a Path>,
    pub offsets: Option<&'a Path>,
    pub fold_ids: Option<&'a Path>,
    pub table: &'a TableFlags,
}

pub struct Examples {
    content: Content,
    pub feature_names: Option<Vec<String>>,
    pub coding: Option<TableCoding>,
    weights: Option<Vec<f64>>,
    pub offsets: Option<Vec<f64>>,
    pub fold_ids: Option<Vec<u32>>,
}

enum Content {
    Svmlight(Data),
    Table(Features, Option<(Classes, Vec<u32>)>),
}

impl Examples {
    pub fn for_training(sources: Sources<'_>, reader: Reader) -> Outcome<Self> {
        let svmlight = reader.into();
        let examples = Self::read(
            sources,
            Reading { svmlight, wants_labels: true, trained: None, known: None },
        )?;
        if matches!(&examples.content, Content::Svmlight(data) if data.nonzeros() == 0) {
            warn("no example has a non-zero feature");
        }
        Ok(examples)
    }

    /// One rank's examples, which may be none.
    pub fn of_shards(data: Data, weights: Option<Vec<f64>>, offsets: Option<Vec<f64>>) -> Self {
        Self { weights, offsets, ..Self::of(Content::Svmlight(data)) }
    }

    /// Whether any example counts.
    pub fn has_weight(&self) -> bool {
        self.rows() > 0
            && self.weights.as_ref().is_none_or(|all| all.iter().any(|&weight| weight > 0.0))
    }

    /// Examples on which to judge a fit to these.
    pub fn for_validation(&self, sources: Sources<'_>) -> Outcome<Self> {
        let (data, coding) = (self.dataset()?, self.coding.as_ref());
        let (svmlight, classes) = (Reader::new().with_training_data(&data), data.classes());
        let known = self.feature_names.as_deref().map(|names| Known {
            names,
            coding,
            classes,
            needed: None,
        });
        let trained = Some((classes, data.x().columns()));
        Self::read(sources, Reading { svmlight, wants_labels: true, trained, known })
    }

    /// New examples for a model. A table must have the `needed` features, or with `None` all of them.
    pub fn for_model(
        sources: Sources<'_>,
        model: &Model,
        needed: Option<&[usize]>,
        wants_labels: bool,
    ) -> Outcome<Self> {
        let reader = if wants_labels { Reader::new() } else { Reader::new().without_labels() };
        let (classes, coding) = (model.classes(), model.table_coding());
        let known = model.feature_names().map(|names| Known { names, coding, classes, needed });
        let trained = Some((classes, model.features()));
        let examples = Self::read(
            sources,
            Reading { svmlight: reader.with_model(model), wants_labels, trained, known },
        )?;
        if wants_labels
            && classes.is_multi_label()
            && matches!(examples.content, Content::Table(..))
        {
            return Err(fault(
                sources.data,
                "the model is multi-label, so its labels must come from svmlight text",
            ));
        }
        let has_flags = sources.table.label.is_some() || !sources.table.drop.is_empty();
        if has_flags && matches!(examples.content, Content::Svmlight(_)) {
            return Err(fault(
                sources.data,
                "it is svmlight text, so it takes no --label or --drop",
            ));
        }
        Ok(examples)
    }

    fn read(sources: Sources<'_>, reading: Reading<'_>) -> Outcome<Self> {
        let (mut examples, [weights, offsets, fold_ids]) =
            source::read(sources.data, |text| reading.parse(text, sources))?;
        if let Some(trained) = reading.trained {
            examples.check_against(trained, sources.offsets.is_some())?;
        }
        let is_table = matches!(examples.content, Content::Table(..));
        let numbers = |kind: Numbers<'_>, path: Option<&Path>, columns| match (path, columns) {
            (_, Some(columns)) => {
                kind.of_columns(columns).map(Some).map_err(|cause| fault(sources.data, cause))
            }
            (Some(path), None)
                if is_table && !path.exists() && !source::is_standard_stream(path) =>
            {
                let name = quoted(&path.to_string_lossy());
                Err(fault(
                    sources.data,
                    format!("it has no column {name}, and there is no such file"),
                ))
            }
            (path, None) => kind.read(path, examples.rows()),
        };
        let weights = numbers(Numbers::Weights, sources.weights, weights)?;
        let offsets = match reading.trained.map(|trained| trained.0).or(examples.classes()) {
            Some(classes) => numbers(Numbers::Offsets(classes), sources.offsets, offsets)?,
            None => None,
        };
        let fold_ids = numbers(Numbers::FoldIds, sources.fold_ids, fold_ids)?;
        examples.fold_ids = fold_ids.map(|ids| ids.iter().map(|&id| id as u32).collect());
        Ok(Self { weights, offsets, ..examples })
    }

    fn of(content: Content) -> Self {
        Self {
            content,
            feature_names: None,
            coding: None,
            weights: None,
            offsets: None,
            fold_ids: None,
        }
    }

    /// Tells of what new examples have beyond the training data's classes and number of features.
    pub fn check_against(
        &self,
        (classes, features): (&Classes, usize),
        has_offsets: bool,
    ) -> Outcome {
        self.note_unknown_features(features);
        self.check_unknown_labels(classes, has_offsets)
    }

    fn note_unknown_features(&self, known: usize) {
        if let Content::Svmlight(data) = &self.content
            && data.columns() > known
        {
            let largest = data.columns() - usize::from(data.is_zero_based());
            let known = counted(known, "feature");
            note(format!(
                "indices run up to {largest}; those beyond the model's {known} are ignored"
            ));
        }
    }

    /// The `known` classes come first among those of the examples.
    fn check_unknown_labels(&self, known: &Classes, has_offsets: bool) -> Outcome {
        let unknown = self.classes().map_or(&[][..], |classes| &classes.names()[known.len()..]);
        let Some(first) = unknown.first() else { return Ok(()) };
        let labels = match unknown.len() - 1 {
            0 => format!("the label {first:?}"),
            more => format!("the label {first:?} or {more} more"),
        };
        if has_offsets {
            let cause = format!("the training data lacks {labels}, so the offsets do not fit");
            return Err(Failure::Input(cause));
        }
        warn(format!("examples with {labels}, which the training data lacks, count as errors"));
        Ok(())
    }

    pub fn rows(&self) -> usize {
        match &self.content {
            Content::Svmlight(data) => data.rows(),
            Content::Table(features, _) => features.rows(),
        }
    }

    pub fn columns(&self) -> usize {
        match &self.content {
            Content::Svmlight(data) => data.columns(),
            Content::Table(features, _) => features.columns(),
        }
    }

    /// `None` if the examples have no labels.
    pub fn classes(&self) -> Option<&Classes> {
        match &self.content {
            Content::Svmlight(data) => data.classes().ok(),
            Content::Table(_, labels) => labels.as_ref().map(|labels| &labels.0),
        }
    }

    pub fn matrix(&self) -> proxfit::Result<Matrix<'_>> {
        match &self.content {
            Content::Svmlight(data) => data.matrix(),
            Content::Table(features, _) => features.matrix(),
        }
    }

    /// For examples that were read with their labels.
    pub fn dataset(&self) -> proxfit::Result<Dataset<'_>> {
        let mut dataset = match &self.content {
            Content::Svmlight(data) => data.dataset()?,
            Content::Table(features, labels) => {
                let (classes, labels) = labels.as_ref().expect("the labels were asked for");
                Dataset::new(features.matrix()?, labels, classes)?
            }
        };
        if let Some(weights) = &self.weights {
            dataset = dataset.with_weights(weights)?;
        }
        if let Some(offsets) = &self.offsets {
            dataset = dataset.with_offsets(offsets)?;
        }
        if let Some(names) = &self.feature_names {
            dataset = dataset.with_feature_names(names)?;
        }
        Ok(dataset)
    }
}
