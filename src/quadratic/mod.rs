//! The minimisers of a Newton model: the loss's quadratic expansion, plus the regulariser.
//!
//! Newton's method uses them for its steps, and so do the null model and the Lq solvers.

pub(crate) mod cg;
pub(crate) mod coordinate;

/// A weight or a group enters if its gradient is over its threshold by this share. That keeps one at
/// exactly lambda_max from entering on rounding error.
const ENTRY_MARGIN: f64 = 1e-13;
