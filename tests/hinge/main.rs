//! The hinge solver: known answers, properties on random problems, and paths.

#[path = "../support/mod.rs"]
mod support;

mod known;
mod paths;
mod problem;
mod properties;

use support::allowed::Allowed;

/// The number of cases for each property, unless `PROXFIT_CASES` is set.
const CASES: u64 = 100;

/// The tolerance of a tight fit.
const TOL: f64 = 1e-6;
/// An objective against the same one summed plainly: rounding in scores that may cancel, relative to
/// the larger of the objective and 1.
const OBJECTIVE: Allowed = Allowed(1e-10);
