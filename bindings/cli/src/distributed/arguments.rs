//! The arguments of `proxfit-mpi`: those of `fit` and `cv`, with a list of files in place of each file of examples.

use crate::arguments::{CrossValidate, Fit};
use crate::failure::{Failure, Outcome};
use crate::source::is_standard_stream;
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, CommandFactory, FromArgMatches, Parser};
use std::collections::HashSet;
use std::ffi::OsString;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  mpiexec -n 4 proxfit-mpi fit part-*.svm --penalty exclusive -o model
  mpiexec -n 4 proxfit-mpi cv part-*.svm --validation held-out.svm -o model

Each SHARD is svmlight text, and may be compressed. Every rank must be given the same
list, and of N ranks the first reads shards 1, N + 1 and so on.
The model is an ordinary one, for proxfit predict, assess, coef and export.
Exit status: 0 with a result, 1 for bad input, 2 for bad usage.";

/// The flags that take a list here, with their help.
const LISTS: [(&str, &str); 6] = [
    ("data", "Files of svmlight text, which together hold the examples"),
    ("weights", "One weight for each example: a file for each shard, or one for all"),
    ("offsets", "Terms added to the scores: a file for each shard, or one for all"),
    ("validation", "Judge the path on the examples in these shards"),
    ("validation_weights", "The weights of the validation examples"),
    ("validation_offsets", "The offsets of the validation examples"),
];

/// The flags that are parsed only to be refused, with what to do instead.
const REFUSED: [(&str, &str); 6] = [
    ("label", "; the shards must be svmlight text"),
    ("drop", "; the shards must be svmlight text"),
    ("multi_label", ""),
    ("folds", "; give --validation"),
    ("seed", "; give --validation"),
    ("fold_ids", "; give --validation"),
];

/// The flags of penalties and solvers that the core refuses.
const UNLISTED: [&str; 8] =
    ["p", "q", "by", "unpowered", "norm_bound", "solver", "gamma", "check_curvature"];

/// Fits proxfit's models to examples that are spread over the ranks of an MPI job
#[derive(Parser)]
#[command(name = "proxfit-mpi", version, after_help = EXAMPLES)]
#[command(mut_subcommands = |command| command.mut_args(adapt))]
pub enum Task {
    /// Fit a path of models, or the given lambdas
    Fit(Fit),
    /// Fit a path, and choose lambda, or among penalties, on a validation set
    Cv(CrossValidate),
}

fn adapt(argument: Arg) -> Arg {
    let (id, takes_value) = (argument.get_id().clone(), argument.get_action().takes_values());
    let is_hidden =
        REFUSED.iter().any(|refused| id == refused.0) || UNLISTED.contains(&id.as_str());
    let argument = argument.allow_negative_numbers(takes_value).hide(is_hidden);
    if let Some((_, help)) = LISTS.iter().find(|list| id == list.0) {
        let name = if id == "data" || id == "validation" { "SHARD" } else { "FILE" };
        return argument.num_args(1..).action(ArgAction::Append).value_name(name).help(help);
    }
    match id.as_str() {
        "threads" => argument.help("The threads of each rank [default: 1]"),
        "penalty" => argument.help(
            "exclusive, lasso, group, ridge, exclusive-feature or group-class\n\
             [default: exclusive]. cv compares a list of them",
        ),
        "loss" => argument.hide_possible_values(true).help("log or squared-hinge [default: log]"),
        "groups" => argument.value_name("FILE").help("A group's name for each feature, one a line"),
        "tol" => argument.help("A fit has converged when gap <= tol * objective [default: 1e-4]"),
        "n_lambda" => {
            argument.help("The length of the path [default: 100, or 20 where solutions are dense]")
        }
        "measure" => argument.help(
            "The held-out measure: log-loss, error, macro-f1, micro-f1, mse or mae\n\
             [default: log-loss, or error for the squared hinge]",
        ),
        _ => argument,
    }
}

/// The files of one set of examples.
#[derive(Hash)]
pub struct ShardFiles {
    pub data: Vec<PathBuf>,
    pub weights: Vec<PathBuf>,
    pub offsets: Vec<PathBuf>,
}

impl ShardFiles {
    fn new(given: &ArgMatches, ids: [&str; 3]) -> Outcome<Self> {
        let list =
            |id| Vec::from_iter(given.get_many::<PathBuf>(id).into_iter().flatten().cloned());
        let [data, weights, offsets] = ids.map(list);
        for (id, files) in [(ids[1], &weights), (ids[2], &offsets)] {
            if files.len() > 1 && files.len() != data.len() {
                let (flag, count, shards) = (id.replace('_', "-"), files.len(), data.len());
                return Err(Failure::usage(format!(
                    "--{flag} has {count} files; it needs one for each of the {shards} shards, or one for all"
                )));
            }
        }
        let mut seen = HashSet::new();
        if let Some(repeated) = data.iter().find(|&path| !seen.insert(path)) {
            return Err(Failure::usage(format!(
                "the shard {} is listed twice",
                repeated.display()
            )));
        }
        Ok(Self { data, weights, offsets })
    }
}

pub struct Arguments {
    /// It has only the first file of each list.
    pub task: Task,
    given: ArgMatches,
}

impl Arguments {
    pub fn parse(words: Vec<OsString>) -> Result<Self, clap::Error> {
        let mut matches = Task::command().try_get_matches_from(words)?;
        let task = Task::from_arg_matches(&matches)?;
        let (_, given) =
            matches.remove_subcommand().ok_or(clap::Error::new(ErrorKind::MissingSubcommand))?;
        Ok(Self { task, given })
    }

    /// The files of the training examples, and for `cv` those of the validation set.
    pub fn files(&self) -> Outcome<(ShardFiles, Option<ShardFiles>)> {
        let given = &self.given;
        let is_given = |id: &str| {
            given.ids().any(|known| known == id)
                && given.value_source(id) == Some(clap::parser::ValueSource::CommandLine)
        };
        if let Some((id, remedy)) = REFUSED.iter().find(|refused| is_given(refused.0)) {
            let flag = id.replace('_', "-");
            return Err(Failure::usage(format!(
                "--{flag} does not go with a distributed fit{remedy}"
            )));
        }
        let paths = given.ids().filter_map(|id| given.try_get_many::<PathBuf>(id.as_str()).ok()?);
        if paths.flatten().any(|path| is_standard_stream(path)) {
            return Err(Failure::usage(
                "standard input and output do not go with a distributed fit; name a file",
            ));
        }
        let training = ShardFiles::new(given, ["data", "weights", "offsets"])?;
        match self.task {
            Task::Fit(_) => Ok((training, None)),
            Task::Cv(_) if is_given("validation") => {
                let ids = ["validation", "validation_weights", "validation_offsets"];
                Ok((training, Some(ShardFiles::new(given, ids)?)))
            }
            Task::Cv(_) => {
                Err(Failure::usage("folds do not go with a distributed fit; give --validation"))
            }
        }
    }
}
