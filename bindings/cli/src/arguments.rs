//! The subcommands and their arguments.

use crate::given_options::ClassWeights;
use crate::options::{ModelOptions, choice};
use clap::{Args, Parser, ValueEnum};
use proxfit::export::{Format, Precision};
use proxfit::selection::Measure;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  proxfit demo                               see it work, with no files
  proxfit cv train.csv --label y -o model    fit a path, and choose lambda on held-out folds
  proxfit assess model test.csv              accuracy, F1 and sparsity
  proxfit predict model new.csv              one class for each row
  proxfit coef model                         the non-zero weights, as CSV
  proxfit export model -o model.h            a C header that predicts with no library

DATA is a CSV or TSV table with a header, or svmlight text such as \"spam 3:0.5 17:2\".
It may be compressed with gzip, bzip2, xz or zstd, and - is standard input.
Exit status: 0 with a result, 1 for bad input, 2 for bad usage.";

/// Sparse linear classifiers with mixed-norm and Lq penalties, and a certificate on every fit
#[derive(Parser)]
#[command(name = "proxfit", version, after_help = EXAMPLES)]
#[command(mut_subcommands = |command| command.mut_args(|argument| {
    let takes_value = argument.get_action().takes_values();
    argument.allow_negative_numbers(takes_value)
}))]
pub enum Command {
    /// Fit a path of models, or the given lambdas
    Fit(Fit),
    /// Fit a path, and choose lambda, or among penalties, by cross-validation
    Cv(CrossValidate),
    /// Print a class, labels, probabilities or scores for each example
    Predict(Predict),
    /// Print the intercepts and non-zero weights as CSV
    Coef(ChosenFit),
    /// Measure a model's accuracy, sparsity and robustness on labelled data
    Assess(Assess),
    /// Write one fit alone: as a small model file, JSON, or a C header
    Export(ExportFit),
    /// Classify handwritten digits, and draw the pixels that each class chose
    Demo,
}

#[derive(Args)]
pub struct Fit {
    /// A table (with --label) or svmlight text; - for standard input
    pub data: PathBuf,
    /// Save the model to this file. It replaces only a model or an empty file
    #[arg(short, long, value_name = "MODEL")]
    pub output: Option<PathBuf>,
    /// Print one JSON object in place of the table
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub table: TableFlags,
    /// svmlight: feature indices start at 0, not 1. The model remembers this
    #[arg(long, conflicts_with_all = ["label", "drop"], help_heading = "Data")]
    pub zero_based: bool,
    /// svmlight: an example has any number of labels, as in "3,7 1:2"
    #[arg(long, conflicts_with_all = ["label", "drop", "class_weights"], help_heading = "Data")]
    pub multi_label: bool,
    /// svmlight: a name for each feature, one a line
    #[arg(long, value_name = "FILE", conflicts_with_all = ["label", "drop"], help_heading = "Data")]
    pub feature_names: Option<PathBuf>,
    /// One weight for each example; 0 leaves an example out
    #[arg(long, value_name = "COLUMN|FILE", help_heading = "Data")]
    pub weights: Option<PathBuf>,
    /// Multiply the example weights by class: balanced gives each class the
    /// same total, and a class that a list leaves out gets 1
    #[arg(long, value_name = "balanced|A=X,B=Y", value_parser = ClassWeights::parse)]
    #[arg(help_heading = "Data", verbatim_doc_comment, allow_hyphen_values = true)]
    pub class_weights: Option<ClassWeights>,
    /// Terms added to the scores: for each example, a number for each
    /// class (one number, for two classes)
    #[arg(long, value_name = "COLUMNS|FILE", help_heading = "Data", verbatim_doc_comment)]
    pub offsets: Option<PathBuf>,
    #[command(flatten)]
    pub model: ModelOptions,
}

#[derive(Args)]
pub struct TableFlags {
    /// The table's column of labels. The model remembers it
    #[arg(long, value_name = "NAME", help_heading = "Data")]
    pub label: Option<String>,
    /// Leave columns of the table out. It may be repeated
    #[arg(long, value_name = "NAME[,NAME...]", help_heading = "Data")]
    pub drop: Vec<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Choosing lambda")]
pub struct CrossValidate {
    /// The number of stratified folds [default: 5]
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u32).range(2..))]
    pub folds: Option<u32>,
    /// The seed that deals the examples into folds [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Your own folds: a whole number for each example
    #[arg(long, value_name = "COLUMN|FILE", conflicts_with_all = ["folds", "seed"])]
    pub fold_ids: Option<PathBuf>,
    /// Judge the path on the examples in this file in place of folds
    #[arg(long, value_name = "FILE", conflicts_with_all = ["folds", "seed", "fold_ids"])]
    pub validation: Option<PathBuf>,
    /// One weight for each validation example
    #[arg(long, value_name = "COLUMN|FILE", requires = "validation")]
    pub validation_weights: Option<PathBuf>,
    /// The validation examples' offsets
    #[arg(long, value_name = "COLUMNS|FILE", requires_all = ["validation", "offsets"])]
    pub validation_offsets: Option<PathBuf>,
    /// The held-out measure: log-loss, error, macro-f1, micro-f1, auc, mse
    /// or mae [default: log-loss, or error for the hinge losses]
    #[arg(long, value_name = "NAME", value_parser = choice(Measure::ALL, Measure::name))]
    #[arg(hide_possible_values = true)]
    #[arg(verbatim_doc_comment)]
    pub measure: Option<Measure>,
    #[command(flatten, next_help_heading = None)]
    pub fit: Fit,
}

#[derive(Args)]
pub struct ChosenFit {
    /// A file that fit or cv saved
    pub model: PathBuf,
    /// A lambda of the model's path, last, or best or 1se after cv
    /// [default: the model's choice after cv; the last, if fit was given
    /// --lambda or --lambda-min-ratio, or reached a budget]
    #[arg(long, value_name = "X", value_parser = lambda_choice, verbatim_doc_comment)]
    pub lambda: Option<LambdaChoice>,
}

#[derive(Clone, Copy)]
pub enum LambdaChoice {
    Value(f64),
    Last,
    Best,
    OneStandardError,
}

fn lambda_choice(text: &str) -> Result<LambdaChoice, &'static str> {
    match (text, text.parse::<f64>()) {
        ("last", _) => Ok(LambdaChoice::Last),
        ("best", _) => Ok(LambdaChoice::Best),
        ("1se", _) => Ok(LambdaChoice::OneStandardError),
        (_, Ok(value)) if value >= 0.0 && value.is_finite() => Ok(LambdaChoice::Value(value)),
        _ => Err("it must be a number from 0 up, last, best or 1se"),
    }
}

/// A saved fit, and new examples for it.
#[derive(Args)]
pub struct Application {
    #[command(flatten)]
    pub fit: ChosenFit,
    /// A table or svmlight text; - for standard input
    pub data: PathBuf,
    #[command(flatten)]
    pub table: TableFlags,
    /// The examples' offsets, for a model that was fitted with offsets
    #[arg(long, value_name = "COLUMNS|FILE")]
    pub offsets: Option<PathBuf>,
    /// Check that the model counts features from 0. It remembers, so this
    /// is never needed
    #[arg(long, verbatim_doc_comment)]
    pub zero_based: bool,
}

#[derive(Args)]
pub struct Predict {
    #[command(flatten)]
    pub application: Application,
    /// What to print
    #[arg(long = "type", value_name = "TYPE", default_value = "class")]
    pub kind: Prediction,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Prediction {
    Class,
    Probability,
    Score,
}

#[derive(Args)]
pub struct Assess {
    #[command(flatten)]
    pub application: Application,
    /// One weight for each example
    #[arg(long, value_name = "COLUMN|FILE")]
    pub weights: Option<PathBuf>,
    /// Print one JSON object in place of the tables
    #[arg(long)]
    pub json: bool,
    /// Show accuracy against size along the whole path, in place of one fit
    #[arg(long, conflicts_with_all = ["lambda", "radius", "training"])]
    pub sizes: bool,
    #[command(flatten)]
    pub guarantees: crate::guarantees::Request,
}

#[derive(Args)]
pub struct ExportFit {
    #[command(flatten)]
    pub fit: ChosenFit,
    /// Write to this file, in place of standard output. It replaces only an
    /// empty file, or one that proxfit wrote in the same format
    #[arg(short, long, value_name = "FILE", verbatim_doc_comment)]
    pub output: Option<PathBuf>,
    /// What to write [default: c for -o NAME.h, json for NAME.json, or model]
    #[arg(long, value_name = "model|c|json", hide_possible_values = true)]
    #[arg(value_parser = choice(Format::ALL, Format::name))]
    pub format: Option<Format>,
    /// c: what every name in the header starts with [default: model]
    #[arg(long, value_name = "NAME")]
    pub prefix: Option<String>,
    /// c: the type of its numbers [default: double]
    #[arg(long, value_name = "double|float", hide_possible_values = true)]
    #[arg(value_parser = choice(Precision::ALL, Precision::name))]
    pub precision: Option<Precision>,
}
