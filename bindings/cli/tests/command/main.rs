//! The command, run as a user runs it.

mod assess;
mod cv;
mod files;
mod fit;
mod numbers;
mod predict;
mod saving;
mod shell;
mod usage;
