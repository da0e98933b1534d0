//! The options in a model file. Those of section `OPTS` are fixed, so newer ones have their own.

use super::field::{Field, get, put};
use crate::{Loss, Options, Penalty, Result, Solver};
use alloc::vec::Vec;

/// Stores these fields in this order. The types are spelt out, so a change of one cannot compile.
macro_rules! stored_options {
    ($($field:ident: $type:ty,)+) => {
        impl Field for Options {
            fn put(&self, out: &mut Vec<u8>) -> Result<()> {
                put!(out, $(self.$field),+);
                Ok(())
            }

            fn get(input: &mut &[u8]) -> Result<Self> {
                Ok(Self { $($field: get::<$type>(input)?,)+ ..Self::new() })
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

/// Declares a section of options, which is written only if one of them is not at its default.
macro_rules! option_section {
    ($name:ident: $($field:ident: $type:ty),+) => {
        pub(super) struct $name;

        impl $name {
            pub fn is_needed(options: &Options) -> bool {
                $(options.$field != <$type>::default())||+
            }

            pub fn put(options: &Options, out: &mut Vec<u8>) -> Result<()> {
                put!(out, $(options.$field),+);
                Ok(())
            }

            pub fn get(options: &mut Options, input: &mut &[u8]) -> Result<()> {
                $(options.$field = get::<$type>(input)?;)+
                Ok(())
            }
        }
    };
}

option_section!(StoredGroups: groups: Option<Vec<u32>>, group_ratio: Option<f64>);
option_section!(StoredBounds: lower: Option<Vec<f64>>, upper: Option<Vec<f64>>);
option_section!(StoredBudget: max_nonzeros: Option<usize>, max_features: Option<usize>);
option_section!(StoredRelax: relax: bool, relax_strength: Option<f64>);
option_section!(StoredClassWeights: class_weights: Option<Vec<f64>>, balanced_classes: bool);
