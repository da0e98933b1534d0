//! Symmetric linear systems.

mod anderson;
mod conjugate_gradients;
mod pivoted;
mod symmetric;

pub(crate) use anderson::{RecentMoves, SafeAnderson};
pub(crate) use conjugate_gradients::{ConjugateGradients, LinearMap};
pub(crate) use pivoted::PivotedCholesky;
pub(crate) use symmetric::{Cholesky, Symmetric};
