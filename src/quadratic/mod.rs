//! The minimisers of a Newton model: the loss's quadratic expansion, plus the regulariser.
//!
//! Newton's method uses them for its steps, and so do the null model and the Lq solvers.

pub(crate) mod cg;
pub(crate) mod coordinate;
