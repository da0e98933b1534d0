//! Properties of the norms, penalties, Lq operators and losses.

#[path = "../support/mod.rs"]
mod support;

mod composite;
mod exact;
mod harness;
mod interface;
mod losses;
mod lq;
mod minimise;
mod norms;
mod prox;
mod values;

/// The number of cases for each property, unless `PROXFIT_CASES` is set.
const CASES: u64 = 2000;
