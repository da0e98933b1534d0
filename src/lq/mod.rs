//! Operators for the Lq penalty `|w|^q` (Kabán and Durrant 2008): its smoothing, its bounds, the
//! bound on the logistic loss that goes with them, and its exact prox.

mod update;

pub use crate::loss::jaakkola_jordan::jaakkola_jordan_bound;
pub use crate::penalty::lq::bounds::{linear_bound, quadratic_bound, smoothing};
pub use crate::penalty::lq::scalar_prox::prox;
pub use update::variational_update;
