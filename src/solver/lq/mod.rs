//! Solvers for the Lq penalties.

pub(crate) mod ridge;
