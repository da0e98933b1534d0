//! The convex solvers for the log loss: known answers, awkward data, peers, and properties.

#[path = "../support/mod.rs"]
mod support;

mod awkward;
mod control;
mod delivered;
mod generate;
mod known;
mod peers;
mod problem;
mod properties;
mod separation;
mod shortcuts;
mod storage;
mod unpenalised;
