//! The options that need a file, or the training data's features or classes.

use crate::arguments::Fit;
use crate::examples::Examples;
use crate::failure::{Failure, Outcome};
use crate::numbers::Numbers;
use crate::options::given;
use crate::table::{listed, quoted};
use proxfit::{Classes, Options, TableCoding};
use std::path::Path;

/// The value of `--groups` that asks for a table's own.
const GROUP_BY_COLUMN: &str = "columns";

#[derive(Clone)]
pub enum ClassWeights {
    Balanced,
    Listed(Vec<(String, f64)>),
}

impl ClassWeights {
    /// A label may hold commas and equals signs, so an item ends only at `=` and a number.
    pub fn parse(text: &str) -> Result<Self, String> {
        if text == "balanced" {
            return Ok(Self::Balanced);
        }
        let (mut items, mut start) = (Vec::new(), 0);
        for end in text.match_indices(',').map(|comma| comma.0).chain([text.len()]) {
            let Some((label, weight)) = text[start..end].rsplit_once('=') else { continue };
            let Ok(weight) = weight.trim().parse::<f64>() else { continue };
            if !(weight > 0.0 && weight.is_finite()) {
                return Err(format!("the weight of {} must be positive and finite", quoted(label)));
            }
            items.push((label.trim().to_owned(), weight));
            start = end + 1;
        }
        match start > text.len() {
            true => Ok(Self::Listed(items)),
            false => Err("it must be balanced, or a list such as spam=2,ham=1".to_owned()),
        }
    }

    fn apply(&self, options: Options, classes: &Classes) -> Outcome<Options> {
        let Self::Listed(items) = self else { return Ok(options.with_balanced_classes(true)) };
        let mut weights = vec![None; classes.len()];
        for (label, weight) in items {
            let fault = |cause: String| {
                Failure::Input(format!("--class-weights names the label {}{cause}", quoted(label)))
            };
            let known = || listed(classes.names().iter().map(String::as_str));
            let class = classes
                .find(label)
                .ok_or_else(|| fault(format!(", but the data has only {}", known())))?;
            if weights[class].replace(*weight).is_some() {
                return Err(fault(" twice".to_owned()));
            }
        }
        Ok(options.with_class_weights(Vec::from_iter(
            weights.into_iter().map(|weight| weight.unwrap_or(1.0)),
        )))
    }
}

/// The number that an argument gives in place of a file.
pub fn number_in(argument: &Path) -> Option<f64> {
    argument.to_str()?.parse().ok()
}

/// Completes the options for these training examples.
pub fn complete(mut options: Options, arguments: &Fit, examples: &Examples) -> Outcome<Options> {
    let (model, features) = (&arguments.model, examples.columns());
    let factors = Numbers::Factors.read(model.penalty_factors.as_deref(), features)?;
    options = given(options, factors, Options::with_penalty_factors);
    let bounds = |kind: Numbers<'_>, path: Option<&Path>| {
        kind.read(path.filter(|path| number_in(path).is_none()), features)
    };
    options = given(options, bounds(Numbers::Lower, model.lower.as_deref())?, Options::with_lower);
    options = given(options, bounds(Numbers::Upper, model.upper.as_deref())?, Options::with_upper);
    let groups = match (model.groups.as_deref(), &examples.coding) {
        (Some(word), Some(coding)) if word == Path::new(GROUP_BY_COLUMN) => {
            Some(groups_by_column(coding, features))
        }
        (Some(word), None) if word == Path::new(GROUP_BY_COLUMN) => {
            return Err(Failure::usage("--groups columns is for a table, so it needs --label"));
        }
        (path, _) => Numbers::Groups
            .read(path, features)?
            .map(|ids| ids.iter().map(|&id| id as u32).collect()),
    };
    options = given(options, groups, Options::with_groups);
    match (&arguments.class_weights, examples.classes()) {
        (Some(weights), Some(classes)) => weights.apply(options, classes),
        _ => Ok(options),
    }
}

/// The indicators of a text column form a group, and any other feature is alone.
fn groups_by_column(coding: &TableCoding, features: usize) -> Vec<u32> {
    let mut groups = Vec::from_iter(0..features as u32);
    for levels in coding.indicators.chunk_by(|a, b| a.column == b.column) {
        levels.iter().for_each(|level| groups[level.feature] = levels[0].feature as u32);
    }
    groups
}
