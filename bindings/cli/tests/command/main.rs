//! The command, run as a user runs it.

mod assess;
mod cv;
mod files;
mod fit;
mod predict;
mod shell;
mod usage;
