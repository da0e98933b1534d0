//! Sparse linear classifiers with mixed-norm and Lq penalties, and a certificate on every fit.
//!
//! Borrow your examples as a [`Matrix`] and a [`Dataset`], choose [`Options`], and call [`fit()`] or
//! [`selection::cross_validate`]. The [`Model`] holds a [`PathPoint`] for each lambda, with its
//! weights, its duality gap and its predictions. [`Penalty`], [`MixedNorm`], [`Loss`] and [`lq`] also
//! work alone, on your own slices. [`export`] writes one fit as JSON or as a C header.
//!
//! The crate is `no_std` with `alloc`. Its default `std` feature adds threads, files, and vector
//! instructions chosen at run time.

#![no_std]
#![deny(unsafe_code, missing_docs)]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

mod composite;
mod data;
mod design;
#[cfg(feature = "std")]
mod disk;
pub mod distributed;
mod error;
pub mod export;
mod fit;
pub mod guarantee;
mod kernel;
mod linear;
mod loss;
pub mod lq;
mod memory;
pub mod metrics;
mod model;
mod names;
mod norm;
mod options;
mod path;
mod penalty;
mod problem;
mod progress;
mod quadratic;
mod random;
mod reduction;
mod rounding;
pub mod selection;
mod separation;
mod solution;
mod solver;
pub mod svmlight;
#[cfg(test)]
mod tests;
mod threads;

pub use composite::CompositePenalty;
pub use data::{Classes, Dataset, Indices, LabelKind, Matrix};
pub use error::{Error, ErrorKind, Result};
pub use fit::{fit, fit_and_free, fit_with_progress};
pub use loss::{Loss, LossKind};
pub use model::{DefaultChoice, Model, PathPoint};
#[doc(hidden)]
pub use model::{Indicator, TableCoding};
pub use norm::{Grouping, MixedNorm};
pub use options::{Options, Solver};
pub use penalty::{Penalty, PenaltyKind};
pub use progress::Progress;
pub use separation::separating_features;
pub use solution::{LocalCertificate, Status};
pub use solver::first_order::{Minimum, ProximalGradient};
