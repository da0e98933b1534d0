//! The `proxfit` command. It converts arguments and presents results; the core computes them.

// Doc comments on arguments are help text, where brackets are not links.
#![allow(rustdoc::broken_intra_doc_links)]

mod arguments;
mod assess;
mod cells;
mod chosen_fit;
mod demo;
mod examples;
mod export;
mod failure;
mod feature_names;
mod fit;
mod given_options;
mod grid;
mod group_names;
mod guarantees;
mod numbers;
mod options;
mod output;
mod path_report;
mod predict;
mod progress;
mod sizes;
mod source;
mod table;
mod text;

use arguments::Command;
use clap::Parser;
use failure::Outcome;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

fn main() -> ExitCode {
    let command = Command::parse();
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match run(&command, &mut out).and_then(|()| Ok(out.flush()?)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(),
    }
}

fn run(command: &Command, out: &mut dyn Write) -> Outcome {
    match command {
        Command::Fit(arguments) => fit::fit(arguments, out),
        Command::Cv(arguments) => fit::cross_validate(arguments, out),
        Command::Predict(arguments) => predict::predict(arguments, out),
        Command::Coef(arguments) => predict::coefficients(arguments, out),
        Command::Assess(arguments) => assess::assess(arguments, out),
        Command::Export(arguments) => export::export(arguments, out),
        Command::Demo => demo::demo(out),
    }
}
