//! Fits over several ranks, which are threads here.

mod agreement;
mod faults;
mod link;
mod sample;
#[path = "../support/mod.rs"]
mod support;
