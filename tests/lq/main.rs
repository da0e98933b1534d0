//! The Lq solvers: known answers, brute force, and properties on random problems.

#[path = "../support/mod.rs"]
mod support;

mod constrained;
mod defaults;
mod extremes;
mod known;
mod oracle;
mod problem;
mod properties;
mod update;

use proxfit::Solver;
use support::allowed::Allowed;

/// The number of cases for each property, unless `PROXFIT_CASES` is set.
const CASES: u64 = 100;

/// The solvers that take any number of classes.
const GENERAL: [Solver; 4] =
    [Solver::Auto, Solver::LinearBound, Solver::Search, Solver::LassoStart];
/// The solvers that are made for Lq.
const TAILORED: [Solver; 6] = [
    Solver::Auto,
    Solver::Smooth,
    Solver::QuadraticBound,
    Solver::LinearBound,
    Solver::Search,
    Solver::LassoStart,
];

/// An objective against the same one summed plainly, or the one before it: rounding in the scores.
const OBJECTIVE: Allowed = Allowed(1e-12);
/// Two objectives at one local minimum, each found to a tolerance of 1e-9.
const SAME_MINIMUM: Allowed = Allowed(1e-8);
