//! The program `proxfit-mpi`, on any link between the ranks.

mod arguments;
mod shards;
mod team;

use crate::arguments::{CrossValidate, Fit};
use crate::examples::Examples;
use crate::failure::{self, Outcome};
use crate::fit::{self, DataSummary};
use crate::options::given;
use crate::output;
use arguments::{Arguments, ShardFiles, Task};
use proxfit::distributed::{AllReduce, Ranks};
use proxfit::selection::Selection;
use proxfit::svmlight::Reader;
use proxfit::{Model, Options, Progress};
use shards::{Part, Turn};
use std::ffi::OsString;
use std::io::Write;
use std::ops::ControlFlow;
use std::time::Instant;
use team::Team;

/// Runs one rank. Only the first prints to `out`, but each writes an error to `errors`. Returns the exit status.
pub fn main(
    link: &dyn AllReduce,
    words: Vec<OsString>,
    out: &mut dyn Write,
    errors: &mut dyn Write,
) -> u8 {
    let team = &Team::new(link);
    let is_first = team.rank() == 0;
    failure::set_quiet(!is_first);
    match Arguments::parse(words) {
        Ok(arguments) => {
            run(team, &arguments, out).map_or_else(|failure| failure.report(errors), |()| 0)
        }
        Err(message) => {
            // Any rank with other arguments must not wait for this one.
            _ = team.alone::<()>(|| Err(failure::Failure::usage("the arguments are wrong")));
            let stream: &mut dyn Write = if message.use_stderr() { errors } else { out };
            if is_first {
                _ = write!(stream, "{message}").and_then(|()| stream.flush());
            }
            message.exit_code() as u8
        }
    }
}

fn run(team: &Team<'_>, arguments: &Arguments, out: &mut dyn Write) -> Outcome {
    let (training, validation) = team.alone(|| arguments.files())?;
    team.check_same_files(&(&training, &validation))?;
    let (fit, (model, all_rows, seconds)) = match (&arguments.task, validation) {
        (Task::Cv(cv), Some(validation)) => (&cv.fit, validate(team, cv, &training, &validation)?),
        (Task::Fit(fit) | Task::Cv(CrossValidate { fit, .. }), _) => {
            (fit, fit_path(team, fit, &training)?)
        }
    };
    let summary = DataSummary::of_ranks(all_rows, team.traffic());
    let finished = match team.rank() {
        0 => team.alone(|| fit::finish(fit, summary, model, seconds, out)),
        _ => Ok(()),
    };
    // The others wait to hear whether the model was saved.
    if finished.as_ref().err().is_none_or(|failure| failure.status() == 0) {
        team.together()?.gather(&[])?;
    }
    finished
}

/// The model, the number of examples, and the seconds that it took.
type Fitted = (Model, usize, f64);

fn carry_on(_: &Progress) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

fn fit_path(team: &Team<'_>, arguments: &Fit, files: &ShardFiles) -> Outcome<Fitted> {
    let options = team.alone(|| {
        let options = fit::one_setting(arguments)?;
        Ranks::check(&options, None).map_err(failure::Failure::usage).map(|()| options)
    })?;
    let (Part { examples, all_rows }, options) = prepare(team, arguments, options, files)?;
    let (own, start) = (Some(examples).filter(Examples::has_weight), Instant::now());
    let model = team.together()?.fit_and_free(own, Examples::dataset, &options, &mut carry_on)?;
    Ok((model, all_rows, start.elapsed().as_secs_f64()))
}

fn validate(
    team: &Team<'_>,
    arguments: &CrossValidate,
    training: &ShardFiles,
    held_out: &ShardFiles,
) -> Outcome<Fitted> {
    let (options, lists) = team.alone(|| arguments.fit.model.to_options())?;
    let selection = given(lists.selection(), arguments.measure, Selection::with_measure);
    team.alone(|| {
        Ranks::check(&options, Some(&selection)).map_err(failure::Failure::usage)?;
        fit::check_selection(arguments, &options)
    })?;
    let (Part { examples, all_rows }, options) = prepare(team, &arguments.fit, options, training)?;
    let own = |examples| {
        team.alone(|| Ok(Examples::has_weight(examples).then(|| examples.dataset()).transpose()?))
    };
    let data = own(&examples)?;

    // Only a rank with training examples can hold validation examples.
    let turn =
        shards::turn_among(team, data.as_ref().map(|data| Reader::new().with_training_data(data)))?;
    let validation = shards::read(team, held_out, turn, examples.classes())?.examples;
    team.count_with_weight(&validation, &held_out.weights)?;
    let check = |classes| {
        validation.check_against((classes, examples.columns()), !held_out.offsets.is_empty())
    };
    team.alone(|| examples.classes().map_or(Ok(()), check))?;
    let (selection, start) =
        (given(selection, own(&validation)?, Selection::with_validation), Instant::now());
    let model =
        team.together()?.cross_validate(data.as_ref(), &options, &selection, &mut carry_on)?;
    Ok((model, all_rows, start.elapsed().as_secs_f64()))
}

/// Reads the training shards, and the files that the options name.
fn prepare(
    team: &Team<'_>,
    arguments: &Fit,
    options: Options,
    files: &ShardFiles,
) -> Outcome<(Part, Options)> {
    let options = team.alone(|| {
        arguments.output.as_deref().filter(|_| team.rank() == 0).map_or(Ok(()), output::check)?;
        fit::with_warm_start(options.with_threads(arguments.model.threads.unwrap_or(1)), arguments)
    })?;
    // A fault so far ends the job before any rank reads a shard.
    team.together()?.gather(&[])?;
    let reader = Reader::new().with_zero_based(arguments.zero_based).into();
    let turn = Turn { place: team.rank(), readers: team.ranks(), reader };
    let mut part = shards::read(team, files, Some(turn), None)?;
    let options = team.alone(|| fit::complete(options, arguments, &mut part.examples))?;
    let idle = team.ranks() - team.count_with_weight(&part.examples, &files.weights)?;
    if idle > 0 {
        failure::note(format!(
            "{idle} of {} ranks have no examples; give each rank a shard",
            team.ranks()
        ));
    }
    Ok((part, options))
}
