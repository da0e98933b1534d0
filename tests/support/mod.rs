//! What the property tests share: the runner, the generators, and the table of allowed errors.

// Each test binary uses a part of this.
#![allow(dead_code)]

pub mod allowed;
pub mod generate;
pub mod plain;

use quickcheck::{Arbitrary, Gen, QuickCheck};
use std::fmt::Debug;

/// Checks a property that panics when it fails, and reports the smallest failing case found.
///
/// It runs `quick` cases from a fixed seed. `PROXFIT_CASES` and `PROXFIT_SEED` override these.
#[track_caller]
pub fn check<Case: Arbitrary + Debug>(quick: u64, property: fn(Case)) {
    let cases = setting("PROXFIT_CASES").unwrap_or(quick);
    let generator = Gen::from_size_and_seed(8, setting("PROXFIT_SEED").unwrap_or(2013));
    let mut runner = QuickCheck::new().rng(generator).tests(cases).max_tests(cases);
    if let Err(failure) = runner.quicktest(property) {
        panic!("{failure:#?}");
    }
}

pub fn setting(name: &str) -> Option<u64> {
    let text = std::env::var(name).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{name} is {text:?}; it must be a whole number")))
}

/// Asserts that a call was refused with this kind of error, in a message that contains `words`.
#[track_caller]
pub fn refused<T: Debug>(result: proxfit::Result<T>, kind: proxfit::ErrorKind, words: &str) {
    let error = result.expect_err(words);
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.message().contains(words), "{error:?} does not say {words:?}");
}
