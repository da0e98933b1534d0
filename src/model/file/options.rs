//! The options that format 1 stores. A newer option goes in a section of its own.

use super::field::{Field, get};
use crate::{Loss, Options, Penalty, Result, Solver};
use alloc::vec::Vec;

macro_rules! stored_options {
    ($($field:ident: $type:ty,)+) => {
        pub(super) struct StoredOptions {
            $(pub $field: $type,)+
        }

        impl Field for Options {
            fn put(&self, out: &mut Vec<u8>) -> Result<()> {
                let Self { $($field,)+ .. } = self.try_clone()?;
                StoredOptions { $($field,)+ }.put(out)
            }

            fn get(input: &mut &[u8]) -> Result<Self> {
                let StoredOptions { $($field,)+ } = get(input)?;
                Ok(Self { $($field,)+ ..Self::new() })
            }
        }
    };
}

stored_options! {
    penalty: Penalty,
    loss: Loss,
    solver: Solver,
    alpha: f64,
    intercept: bool,
    standardize: bool,
    penalty_factors: Option<Vec<f64>>,
    lambdas: Option<Vec<f64>>,
    n_lambda: Option<usize>,
    lambda_min_ratio: Option<f64>,
    tol: Option<f64>,
    max_iter: Option<usize>,
    memory_limit: u64,
    gamma: Option<f64>,
    norm_bound: Option<f64>,
    trace: bool,
    check_curvature: bool,
}
