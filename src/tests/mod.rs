//! What the core's own tests share, and the tests of the solvers' effort.

mod effort;
mod fixture;
pub mod record;
mod varied;

pub use fixture::Fixture;

use crate::progress::Monitor;
use crate::{Grouping, MixedNorm, Penalty};
use core::ops::ControlFlow;

/// Runs a job that is never asked to stop.
pub fn monitored<T>(job: impl FnOnce(&mut Monitor<'_>) -> T) -> T {
    job(&mut Monitor::new(&mut |_| ControlFlow::Continue(())))
}

/// For two ways to work out one number.
#[track_caller]
pub fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-11 * expected.abs(), "{found:e} is not {expected:e}");
}

pub fn mixed(p: f64, q: f64, by: Grouping) -> Penalty {
    Penalty::mixed(MixedNorm::new(p, q, by).unwrap())
}

pub fn pick<T: Copy>(random: &mut crate::random::Random, items: &[T]) -> T {
    items[random.below(items.len())]
}
