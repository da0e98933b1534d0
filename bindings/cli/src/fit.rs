//! `proxfit fit` and `proxfit cv`.

use crate::arguments::{CrossValidate, Fit};
use crate::failure::{Failure, Outcome, warn};
use crate::input::{self, Examples, is_standard_stream, read_data};
use crate::numbers::Numbers;
use crate::options::given;
use crate::progress::with_bar;
use crate::{output, path_report, text};
use proxfit::selection::{Measure, Selection, cross_validate_with_progress};
use proxfit::svmlight::Reader;
use proxfit::{Loss, Model, Options};
use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

pub fn fit(arguments: &Fit, out: &mut dyn Write) -> Outcome {
    let (examples, options) = prepare(arguments, &[])?;
    let (summary, start) = (DataSummary::new(&examples, &options)?, Instant::now());
    let model = with_bar("fitting", |bar| {
        proxfit::fit_and_free(examples, Examples::dataset, &options, bar)
    })?;
    finish(arguments, &summary, &model, start.elapsed().as_secs_f64(), out)
}

pub fn cross_validate(arguments: &CrossValidate, out: &mut dyn Write) -> Outcome {
    let CrossValidate { fold_ids, validation, validation_weights, validation_offsets, fit, .. } =
        arguments;
    check_selection(arguments)?;
    let (examples, options) =
        prepare(fit, &[fold_ids, validation, validation_weights, validation_offsets])?;
    let data = examples.dataset()?;
    let fold_ids = Numbers::FoldIds.read(fold_ids.as_ref(), data.x().rows())?;
    let fold_ids: Option<Vec<_>> = fold_ids.map(|ids| ids.iter().map(|&id| id as u32).collect());
    let validation = validation.as_ref().map(|path| {
        let held_out = read_data(path, Reader::new().with_training_data(&data))?;
        input::note_unknown_features(&held_out, data.x().columns());
        let (weights, offsets) = (validation_weights.as_ref(), validation_offsets.as_ref());
        Examples::held_out(held_out, data.classes(), weights, offsets)
    });
    let validation = validation.transpose()?;

    let mut selection = given(Selection::new(), arguments.measure, Selection::with_measure);
    selection = given(selection, arguments.folds.map(|k| k as usize), Selection::with_folds);
    selection = given(selection, arguments.seed, Selection::with_seed);
    selection = given(selection, fold_ids.as_deref(), Selection::with_fold_ids);
    if let Some(validation) = &validation {
        selection = selection.with_validation(validation.dataset()?);
    }
    let (summary, start) = (DataSummary::new(&examples, &options)?, Instant::now());
    let model = with_bar("cross-validating", |bar| {
        cross_validate_with_progress(&data, &options, &selection, bar)
    })?;
    let seconds = start.elapsed().as_secs_f64();
    drop(examples);
    finish(fit, &summary, &model, seconds, out)
}

/// What the report needs of the training data, which is freed before it.
struct DataSummary {
    rows: usize,
    separating: Vec<usize>,
}

impl DataSummary {
    fn new(examples: &Examples, options: &Options) -> Outcome<Self> {
        let separating = proxfit::separating_features(&examples.dataset()?, options)?;
        Ok(Self { rows: examples.data.rows(), separating })
    }
}

/// The flags that no data could make go together.
fn check_selection(arguments: &CrossValidate) -> Outcome {
    let options = arguments.fit.model.to_options()?;
    if options.norm_bound().is_some() {
        return Err(Failure::usage("norm-bound does not go with cross-validation"));
    }
    if arguments.measure == Some(Measure::LogLoss) && options.loss() == Loss::HINGE {
        return Err(Failure::usage(
            "measure log-loss does not go with the hinge loss, which gives no probabilities",
        ));
    }
    Ok(())
}

/// Checks the arguments, then reads the training files.
fn prepare(arguments: &Fit, other_inputs: &[&Option<PathBuf>]) -> Outcome<(Examples, Options)> {
    let Fit { data, weights, offsets, model, .. } = arguments;
    let options = model.to_options()?;
    let optional = [weights, offsets, &model.penalty_factors].into_iter();
    let inputs = optional.chain(other_inputs.iter().copied()).flatten().chain([data]);
    if inputs.filter(|path| is_standard_stream(path)).count() > 1 {
        return Err(Failure::usage("only one file can come from standard input"));
    }
    arguments.output.as_deref().map_or(Ok(()), output::check)?;
    let data = read_data(data, Reader::new().with_zero_based(arguments.zero_based).into())?;
    if data.nonzeros() == 0 {
        warn("no example has a non-zero feature");
    }
    let factors = Numbers::Factors.read(model.penalty_factors.as_ref(), data.columns())?;
    let examples = Examples::new(data, weights.as_ref(), offsets.as_ref())?;
    Ok((examples, given(options, factors, Options::with_penalty_factors)))
}

/// Saves before it prints, so that a closed pipe cannot lose the model, and prints even if it
/// could not save.
fn finish(
    arguments: &Fit,
    summary: &DataSummary,
    model: &Model,
    seconds: f64,
    out: &mut dyn Write,
) -> Outcome {
    let warnings = path_report::warnings(model, &summary.separating);
    let path = arguments.output.as_deref();
    let takes_the_output = path.is_some_and(output::is_standard_output);
    let saved = path.map_or(Ok(()), |path| output::save(model, path));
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
