//! The command, run as a user runs it.

mod archives;
mod assess;
mod composite;
mod cv;
mod feature_names;
mod files;
mod fit;
mod numbers;
mod predict;
mod saving;
mod shell;
mod table_faults;
mod tables;
mod usage;
