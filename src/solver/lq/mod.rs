//! Solvers for `lq` and `exclusive-lq`.
//!
//! [`method`] walks the path and picks the algorithm. Every algorithm ends in [`descent`], whose
//! coordinate moves and Newton steps bring the point to where [`certificate`] holds.

mod certificate;
mod constrained;
mod descent;
mod first_order;
mod line;
mod method;
mod reweighted;
pub(crate) mod ridge;
mod run;
mod search;
mod shape;
mod start;
mod state;
mod support;
mod survey;
mod sweep;
mod variational;

pub(crate) use constrained::fit_within;
pub(crate) use method::LqMethod;

use crate::{Options, Solver};

/// Whether [`LqMethod`] is the solver for these options. At `q = 1` the convex solvers do the work
/// of all but Methods 1 and 2.
pub(crate) fn handles(options: &Options) -> bool {
    !options.penalty.is_convex()
        || matches!(options.solver, Solver::Smooth | Solver::QuadraticBound)
}
