//! `proxfit fit` and `proxfit cv`.

use crate::arguments::{CrossValidate, Fit};
use crate::examples::{Examples, Sources};
use crate::failure::{Failure, Outcome, warn};
use crate::options::given;
use crate::progress::with_bar;
use crate::source::is_standard_stream;
use crate::{feature_names, given_options, output, path_report, text};
use proxfit::selection::{Selection, cross_validate_with_progress};
use proxfit::svmlight::Reader;
use proxfit::{LossKind, Model, Options, TableCoding};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

pub fn fit(arguments: &Fit, out: &mut dyn Write) -> Outcome {
    let (options, lists) = arguments.model.to_options()?;
    if lists.has_several() {
        return Err(Failure::usage(
            "a list of penalties, q, alphas or group ratios is for cv, which compares them",
        ));
    }
    let (examples, options) = prepare(arguments, options, None, &[])?;
    let (summary, start) = (DataSummary::new(&examples, &options)?, Instant::now());
    let model = with_bar("fitting", |bar| {
        proxfit::fit_and_free(examples, Examples::dataset, &options, bar)
    })?;
    finish(arguments, summary, model, start.elapsed().as_secs_f64(), out)
}

pub fn cross_validate(arguments: &CrossValidate, out: &mut dyn Write) -> Outcome {
    let CrossValidate { fold_ids, validation, validation_weights, validation_offsets, fit, .. } =
        arguments;
    let (options, lists) = fit.model.to_options()?;
    check_selection(arguments, &options)?;
    let other_inputs = [fold_ids, validation, validation_weights, validation_offsets];
    let (examples, options) = prepare(fit, options, fold_ids.as_deref(), &other_inputs)?;
    let data = examples.dataset()?;
    let validation = validation.as_deref().map(|data| {
        let (weights, offsets) = (validation_weights.as_deref(), validation_offsets.as_deref());
        examples.for_validation(Sources {
            data,
            weights,
            offsets,
            fold_ids: None,
            table: &fit.table,
        })
    });
    let validation = validation.transpose()?;

    let mut selection = given(lists.selection(), arguments.measure, Selection::with_measure);
    selection = given(selection, arguments.folds.map(|k| k as usize), Selection::with_folds);
    selection = given(selection, arguments.seed, Selection::with_seed);
    selection = given(selection, examples.fold_ids.as_deref(), Selection::with_fold_ids);
    if let Some(validation) = &validation {
        selection = selection.with_validation(validation.dataset()?);
    }
    let start = Instant::now();
    let model = with_bar("cross-validating", |bar| {
        cross_validate_with_progress(&data, &options, &selection, bar)
    })?;
    let seconds = start.elapsed().as_secs_f64();
    let summary = DataSummary::new(&examples, model.options())?;
    drop(examples);
    finish(fit, summary, model, seconds, out)
}

/// What the model and the report need of the training data, which is freed before it.
struct DataSummary {
    rows: usize,
    separating: Vec<usize>,
    coding: Option<TableCoding>,
}

impl DataSummary {
    fn new(examples: &Examples, options: &Options) -> Outcome<Self> {
        let separating = proxfit::separating_features(&examples.dataset()?, options)?;
        Ok(Self { rows: examples.rows(), separating, coding: examples.coding.clone() })
    }
}

/// The flags that no data could make go together.
fn check_selection(arguments: &CrossValidate, options: &Options) -> Outcome {
    if options.norm_bound().is_some() {
        return Err(Failure::usage("norm-bound does not go with cross-validation"));
    }
    let loss = options.loss().kind();
    if let Some(measure) = arguments.measure.filter(|measure| measure.needs_probabilities())
        && loss != LossKind::Log
    {
        return Err(Failure::usage(format!(
            "measure {measure} does not go with the {loss} loss, which gives no probabilities"
        )));
    }
    Ok(())
}

/// Checks the arguments, then reads the training files.
fn prepare(
    arguments: &Fit,
    mut options: Options,
    fold_ids: Option<&Path>,
    other_inputs: &[&Option<PathBuf>],
) -> Outcome<(Examples, Options)> {
    let Fit { data, weights, offsets, feature_names, table, model, .. } = arguments;
    let of_features = [&model.penalty_factors, &model.groups, &model.lower, &model.upper];
    let optional = [weights, offsets, feature_names].into_iter().chain(of_features);
    let inputs = optional.chain(other_inputs.iter().copied()).flatten().chain([data]);
    if inputs.filter(|path| is_standard_stream(path)).count() > 1 {
        return Err(Failure::usage("only one file can come from standard input"));
    }
    if table.label.is_none() && !table.drop.is_empty() {
        return Err(Failure::usage("--drop is for a table, so it needs --label"));
    }
    arguments.output.as_deref().map_or(Ok(()), output::check)?;
    if let Some(path) = &model.warm_start {
        options = options.with_warm_start(&Model::load(path)?)?;
    }
    let (weights, offsets) = (weights.as_deref(), offsets.as_deref());
    let sources = Sources { data, weights, offsets, fold_ids, table };
    let reader =
        Reader::new().with_zero_based(arguments.zero_based).with_multi_label(arguments.multi_label);
    let mut examples = Examples::for_training(sources, reader)?;
    let features = examples.columns();
    if let Some(path) = feature_names {
        examples.feature_names = Some(feature_names::read(path, features)?);
    }
    let options = given_options::complete(options, arguments, &examples)?;
    Ok((examples, options))
}

/// Saves before it prints, so that a closed pipe cannot lose the model, and prints even if it
/// could not save.
fn finish(
    arguments: &Fit,
    summary: DataSummary,
    mut model: Model,
    seconds: f64,
    out: &mut dyn Write,
) -> Outcome {
    if let Some(coding) = summary.coding {
        model.set_table_coding(coding)?;
    }
    let model = &model;
    let warnings = path_report::warnings(model, &summary.separating);
    let path = arguments.output.as_deref();
    let takes_the_output = path.is_some_and(output::is_standard_output);
    let saved = path.map_or(Ok(()), |path| output::write(path, || model.save(path)));
    let printed = if takes_the_output {
        Ok(())
    } else if arguments.json {
        writeln!(out, "{}", text::json(&path_report::json(model, seconds, &warnings)))
    } else {
        path_report::print(model, summary.rows, seconds, out)
    };
    let printed = printed.and_then(|()| out.flush());
    warnings.iter().for_each(warn);
    saved?;
    Ok(printed?)
}
