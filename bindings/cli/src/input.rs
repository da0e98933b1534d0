//! The files that the command reads.

use crate::arguments::{Application, ChosenFit, LambdaChoice};
use crate::failure::{Failure, Outcome, note, warn};
use crate::numbers::Numbers;
use crate::path_report;
use crate::text::{self, counted};
use proxfit::svmlight::{Data, MatchingReader, Reader};
use proxfit::{Classes, Dataset, Model, PathPoint};
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn fault(path: &Path, cause: impl Display) -> Failure {
    if is_standard_stream(path) {
        Failure::in_file("standard input", cause)
    } else {
        Failure::in_file(path.display(), cause)
    }
}

pub fn open(path: &Path) -> Outcome<Box<dyn Read>> {
    if is_standard_stream(path) {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path).map_err(|cause| fault(path, cause))?))
}

pub fn read_data(path: &Path, reader: MatchingReader<'_>) -> Outcome<Data> {
    reader.read(open(path)?).map_err(|cause| fault(path, cause))
}

/// Labelled examples, with the files that go with them.
pub struct Examples {
    pub data: Data,
    weights: Option<Vec<f64>>,
    offsets: Option<Vec<f64>>,
}

impl Examples {
    pub fn new(data: Data, weights: Option<&PathBuf>, offsets: Option<&PathBuf>) -> Outcome<Self> {
        Ok(Self {
            weights: Numbers::Weights.read(weights, data.rows())?,
            offsets: Numbers::Offsets(data.dataset()?.classes()).read(offsets, data.rows())?,
            data,
        })
    }

    /// Examples on which to judge a model, whose `known` classes come first among theirs.
    pub fn held_out(
        data: Data,
        known: &Classes,
        weights: Option<&PathBuf>,
        offsets: Option<&PathBuf>,
    ) -> Outcome<Self> {
        let unknown = &data.dataset()?.classes().names()[known.len()..];
        if let Some(first) = unknown.first() {
            let labels = match unknown.len() - 1 {
                0 => format!("the label {first:?}"),
                more => format!("the label {first:?} or {more} more"),
            };
            if offsets.is_some() {
                let cause = format!("the training data lacks {labels}, so the offsets do not fit");
                return Err(Failure::Input(cause));
            }
            warn(format!("examples with {labels}, which the training data lacks, count as errors"));
        }
        Self::new(data, weights, offsets)
    }

    pub fn dataset(&self) -> proxfit::Result<Dataset<'_>> {
        let mut dataset = self.data.dataset()?;
        if let Some(weights) = &self.weights {
            dataset = dataset.with_weights(weights)?;
        }
        if let Some(offsets) = &self.offsets {
            dataset = dataset.with_offsets(offsets)?;
        }
        Ok(dataset)
    }
}

pub fn note_unknown_features(data: &Data, known: usize) {
    if data.columns() > known {
        let largest = data.columns() - usize::from(data.is_zero_based());
        let known = counted(known, "feature");
        note(format!("indices run up to {largest}; those beyond the model's {known} are ignored"));
    }
}

impl ChosenFit {
    pub fn load(&self) -> Outcome<Model> {
        Ok(Model::load(&self.model)?)
    }

    /// The fit that was asked for, and the warnings about it, which have been printed.
    pub fn choose<'a>(&self, model: &'a Model) -> Outcome<(PathPoint<'a>, Vec<String>)> {
        let count = model.path().len();
        let fit = match (self.lambda, model.cross_validation()) {
            (None, _) if model.check_default_point().is_err() => {
                let cause = format!(
                    "no lambda was chosen among its {count}, and the last one usually overfits; \
                     use proxfit cv in place of fit, or give --lambda a value or last"
                );
                return Err(fault(&self.model, cause));
            }
            (None, _) => model.default_point(),
            (Some(LambdaChoice::Value(lambda)), _) => model.at(lambda)?,
            (Some(LambdaChoice::Last), _) => model.point(count - 1)?,
            (Some(LambdaChoice::Best), Some(cv)) => model.point(cv.best_index())?,
            (Some(LambdaChoice::OneStandardError), Some(cv)) => model.point(cv.one_se_index())?,
            (Some(_), None) => {
                return Err(fault(&self.model, "--lambda best and 1se need a model from cv"));
            }
        };
        let (lambda, mut warnings) = (text::lambda(fit.lambda()), Vec::new());
        if !fit.has_converged() {
            warnings
                .push(format!("the fit at lambda {lambda} did not converge ({})", fit.status()));
        }
        let is_named = matches!(self.lambda, Some(LambdaChoice::Value(_)));
        if model.ended_at_memory_limit() && fit.index() == count - 1 && !is_named {
            warnings.push(path_report::memory_warning(fit));
        }
        warnings.iter().for_each(warn);
        Ok((fit, warnings))
    }
}

impl Application {
    /// The examples, with indices as in the model's training file.
    pub fn read(&self, model: &Model, reader: Reader) -> Outcome<Data> {
        let (zero_based, path) = (model.zero_based_file(), &self.fit.model);
        match (model.uses_offsets(), self.offsets.is_some()) {
            (true, false) => Err(fault(path, "it was fitted with offsets, so it needs --offsets")),
            (false, true) => Err(fault(path, "it was fitted without offsets, so it takes none")),
            _ if self.zero_based && !zero_based => {
                Err(fault(path, "it was fitted without --zero-based, so its indices start at 1"))
            }
            _ => {
                let data = read_data(&self.data, reader.with_model(model))?;
                note_unknown_features(&data, model.features());
                Ok(data)
            }
        }
    }
}
