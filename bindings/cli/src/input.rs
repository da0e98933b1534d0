//! The files that the command reads.

use crate::arguments::{Application, ChosenFit, LambdaChoice};
use crate::failure::{Failure, Outcome, note, warn};
use crate::text::{self, counted};
use proxfit::svmlight::{Data, Reader};
use proxfit::{Classes, Dataset, Model, PathPoint, Status};
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

fn fault(path: &Path, cause: impl Display) -> Failure {
    if is_standard_stream(path) {
        Failure::in_file("standard input", cause)
    } else {
        Failure::in_file(path.display(), cause)
    }
}

fn open(path: &Path) -> Outcome<Box<dyn Read>> {
    if is_standard_stream(path) {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path).map_err(|cause| fault(path, cause))?))
}

pub fn read_data(path: &Path, reader: Reader) -> Outcome<Data> {
    reader.read(open(path)?).map_err(|cause| fault(path, cause))
}

/// What the numbers of a file may be.
#[derive(Clone, Copy)]
pub enum Range {
    Finite,
    NonNegative,
    Whole,
}

impl Range {
    fn read(self, token: &str) -> Result<f64, String> {
        let value = token.parse().unwrap_or(f64::NAN);
        let (holds, expected) = match self {
            Self::Finite => (value.is_finite(), "a finite number"),
            Self::NonNegative => (value.is_finite() && value >= 0.0, "a finite number from 0 up"),
            Self::Whole => (f64::from(value as u32) == value, "a whole number from 0 up"),
        };
        if holds {
            Ok(value)
        } else {
            Err(format!("{:?} is not {expected}", format!("{token:.40}")))
        }
    }
}

/// Reads one line of `width` numbers for each of so many examples or features (`noun`).
pub fn read_numbers(
    path: Option<&PathBuf>,
    range: Range,
    (lines, noun): (usize, &str),
    width: usize,
) -> Outcome<Option<Vec<f64>>> {
    let Some(path) = path else { return Ok(None) };
    // Far more than any list of this size needs, and it stops an endless stream.
    let (most, mut bytes) = ((lines as u64 * width as u64 + (1 << 14)) * 1024, Vec::new());
    open(path)?.take(most).read_to_end(&mut bytes).map_err(|cause| fault(path, cause))?;
    let text = str::from_utf8(&bytes).ok().filter(|text| !text.contains('\0'));
    let text = text.ok_or_else(|| fault(path, "the file is not UTF-8 text"))?;
    if bytes.len() as u64 == most {
        return Err(fault(path, format!("the file is too long for {}", counted(lines, noun))));
    }
    let values = parse_numbers(text, range, width).map_err(|cause| fault(path, cause))?;
    if values.len() != lines * width {
        let (found, expected) = (counted(values.len() / width, "line"), counted(lines, noun));
        return Err(fault(path, format!("it has {found} of numbers, but the data has {expected}")));
    }
    Ok(Some(values))
}

fn parse_numbers(text: &str, range: Range, width: usize) -> Result<Vec<f64>, String> {
    let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
    let mut values = Vec::new();
    for (line, number) in lines.zip(1u64..) {
        let content = line.split('#').next().unwrap_or(line);
        let tokens = || content.split([',', ' ', '\t']).filter(|token| !token.is_empty());
        let found = tokens().count();
        if found != 0 && found != width {
            return Err(format!("line {number} has {}; expected {width}", counted(found, "value")));
        }
        values.try_reserve(found).map_err(|_| "not enough memory")?;
        for token in tokens() {
            values.push(range.read(token).map_err(|cause| format!("line {number}: {cause}"))?);
        }
    }
    Ok(values)
}

/// Labelled examples, with the files that go with them.
pub struct Examples {
    pub data: Data,
    weights: Option<Vec<f64>>,
    offsets: Option<Vec<f64>>,
}

impl Examples {
    pub fn new(data: Data, weights: Option<&PathBuf>, offsets: Option<&PathBuf>) -> Outcome<Self> {
        let (rows, columns) = ((data.rows(), "example"), data.dataset()?.classes().columns());
        Ok(Self {
            weights: read_numbers(weights, Range::NonNegative, rows, 1)?,
            offsets: read_numbers(offsets, Range::Finite, rows, columns)?,
            data,
        })
    }

    /// Examples on which to judge a model of the `known` classes.
    pub fn held_out(
        data: Data,
        known: &Classes,
        weights: Option<&PathBuf>,
        offsets: Option<&PathBuf>,
    ) -> Outcome<Self> {
        let data = data.with_classes(known)?;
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

    pub fn dataset(&self) -> Outcome<Dataset<'_>> {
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

pub fn note_unknown_features(data: &Data, known: usize, zero_based: bool) {
    if data.columns() > known {
        let largest = data.columns() - usize::from(zero_based);
        let known = counted(known, "feature");
        note(format!("indices run up to {largest}; those beyond the model's {known} are ignored"));
    }
}

impl ChosenFit {
    pub fn load(&self) -> Outcome<Model> {
        Ok(Model::load(&self.model)?)
    }

    pub fn choose<'a>(&self, model: &'a Model) -> Outcome<PathPoint<'a>> {
        let fit = match (self.lambda, model.cross_validation()) {
            (None, _) | (Some(LambdaChoice::Best), Some(_)) => model.default_point(),
            (Some(LambdaChoice::Value(lambda)), _) => model.at(lambda)?,
            (Some(LambdaChoice::OneStandardError), Some(cv)) => model.point(cv.one_se_index())?,
            (Some(_), None) => {
                return Err(fault(&self.model, "--lambda best and 1se need a model from cv"));
            }
        };
        if !matches!(fit.status(), Status::Converged | Status::MemoryLimit) {
            let (lambda, status) = (text::lambda(fit.lambda()), fit.status());
            warn(format!("the fit at lambda {lambda} did not converge ({status})"));
        }
        Ok(fit)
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
                let data = read_data(&self.data, reader.with_zero_based(zero_based))?;
                note_unknown_features(&data, model.features(), zero_based);
                Ok(data)
            }
        }
    }
}
