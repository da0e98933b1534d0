//! Solvers for the log loss and a concave regulariser.
//!
//! [`method`] walks the path and picks the algorithm. Every algorithm ends in [`descent`], whose
//! coordinate moves and Newton steps bring the point to where [`certificate`] holds.

mod certificate;
mod constrained;
mod descent;
mod first_order;
mod line;
mod method;
mod pilot;
mod point;
mod reweighted;
pub(crate) mod ridge;
mod run;
mod search;
mod shape;
mod start;
mod support;
mod survey;
mod sweep;
mod thinned;
mod variational;

pub(crate) use constrained::fit_within;
pub(crate) use method::LqMethod;
pub(crate) use pilot::choose_exponent;
