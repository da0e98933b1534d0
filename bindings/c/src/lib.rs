//! The C interface. It converts arguments and presents results; the core does every computation.
//!
//! The comments on exported items become `include/proxfit.h`, in the order of the modules below.
//! The rules at the top of that header, kept in `header/cbindgen.toml`, are the safety contract of every
//! `unsafe` function here.

#![no_std]
#![allow(clippy::missing_safety_doc, clippy::too_many_arguments)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

pub mod error;

pub mod enums;

pub mod options;

pub mod matrix;

pub mod data;

pub mod svmlight;

pub mod fit;

pub mod distributed;

pub mod model;

pub mod folds;

pub mod tables;

pub mod comparison;

pub mod storage;

pub mod export;

pub mod predict;

pub mod metrics;

pub mod guarantees;

pub mod kernels;

pub mod minimise;

pub mod lq;

mod files;
mod keys;
mod memory;
mod pointers;
/// cbindgen:ignore
#[cfg(not(feature = "std"))]
mod runtime;
mod settings;

use core::ffi::c_int;

/// The release that this header belongs to.
pub const PROXFIT_VERSION_MAJOR: c_int = 0;
pub const PROXFIT_VERSION_MINOR: c_int = 1;
pub const PROXFIT_VERSION_PATCH: c_int = 0;

/// The release of the library in use, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn proxfit_version() -> *const core::ffi::c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
