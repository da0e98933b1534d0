//! The layout of each part of a model. These never change: a new field gets a new section.

use super::field::{Field, get, put, put_list};
use super::selection::StoredSelection;
use crate::model::{Deviations, Indicator, Refit, Setting, TableCoding, Warning};
use crate::solution::{NullFit, Point, SparseWeights};
use crate::{Classes, LabelKind, LocalCertificate, Loss, Penalty, Result, memory};
use alloc::string::String;
use alloc::vec::Vec;

/// Stores a structure's fields in the order listed.
macro_rules! record {
    ($type:ty: $($field:ident),+ ) => {
        impl Field for $type {
            fn put(&self, out: &mut Vec<u8>) -> Result<()> {
                put!(out, $(self.$field),+);
                Ok(())
            }

            fn get(input: &mut &[u8]) -> Result<Self> {
                Ok(Self { $($field: get(input)?,)+ })
            }
        }
    };
}

record!(Point: lambda, objective, loss, gap, certificate, status, iterations, trace, intercepts,
    weights);
record!(LocalCertificate: stationarity, coordinate_minimum, beats_null, min_eigenvalue, power_sum);
record!(StoredSelection: measure, folds, fold_ids, means, standard_errors, best, one_se, warnings);
record!(Setting: penalty, alpha, group_ratio, lambda, nonzeros, mean, standard_error, has_warnings,
    is_chosen);
record!(Refit: strength, lambda, nonzeros, mean, standard_error);
record!(NullFit: intercepts, weights);
record!(Warning: kind, message);
record!(Deviations: features, values);
record!(TableCoding: label, indicators);
record!(Indicator: feature, column, level);

impl Field for Classes {
    fn put(&self, out: &mut Vec<u8>) -> Result<()> {
        put!(out, self.kind() == LabelKind::Number);
        put_list(self.names(), out)
    }

    fn get(input: &mut &[u8]) -> Result<Self> {
        let kind = if get(input)? { LabelKind::Number } else { LabelKind::Text };
        Self::named(&get::<Vec<String>>(input)?, kind)
    }
}

impl Field for Penalty {
    fn put(&self, out: &mut Vec<u8>) -> Result<()> {
        put!(out, self.kind(), self.p(), self.q(), self.by(), self.is_unpowered());
        Ok(())
    }

    fn get(input: &mut &[u8]) -> Result<Self> {
        Self::from_parts(get(input)?, get(input)?, get(input)?, get(input)?, get(input)?)
            .map(Self::definite)
    }
}

impl Field for Loss {
    fn put(&self, out: &mut Vec<u8>) -> Result<()> {
        put!(out, self.kind(), self.margin(), self.nu());
        Ok(())
    }

    fn get(input: &mut &[u8]) -> Result<Self> {
        Self::from_parts(get(input)?, get(input)?, get(input)?)
    }
}

/// Four lists: the features, the number of weights of each, and the weights' columns and values.
impl Field for SparseWeights {
    fn put(&self, out: &mut Vec<u8>) -> Result<()> {
        put_list(self.features(), out)?;
        put_list(&memory::collect(self.row_lengths().map(|length| length as u16))?, out)?;
        put_list(self.columns(), out)?;
        put_list(self.values(), out)
    }

    fn get(input: &mut &[u8]) -> Result<Self> {
        Self::from_lists(get(input)?, &get::<Vec<u16>>(input)?, get(input)?, get(input)?)
    }
}
