//! Sparse linear classifiers with mixed-norm and Lq penalties, and a certificate on every fit.

#![no_std]
#![deny(unsafe_code, missing_docs)]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

mod error;
pub mod lq;
mod memory;
mod norm;
mod penalty;
mod random;

pub use error::{Error, ErrorKind, Result};
pub use norm::{Grouping, MixedNorm};
pub use penalty::{Penalty, PenaltyKind};
