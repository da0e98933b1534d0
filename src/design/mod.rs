//! The data as the solvers see it. Every product with it is made here.
//!
//! A [`Design`] is the matrix, centred and scaled once. A [`View`] adds what belongs to one fit.
//! Arrays over examples (scores, slopes, offsets) hold one column of the weights after another.

mod bounds;
mod column;
mod dense;
mod groups;
mod label_sets;
mod leading;
mod panels;
mod residuals;
mod row_major;
mod scaling;
mod sizes;
mod submatrix;
mod support;
mod targets;
mod view;

pub(crate) use bounds::Bounds;
pub(crate) use column::{Column, read_scaled};
pub(crate) use groups::FeatureGroups;
pub(crate) use leading::LeadingDirections;
pub(crate) use panels::{Panels, SingleRows, TALLEST_PANEL};
pub(crate) use residuals::Residuals;
pub(crate) use row_major::RowMajor;
pub(crate) use sizes::Bulk;
pub(crate) use submatrix::Submatrix;
pub(crate) use targets::{ROW_BLOCK, Targets};
pub(crate) use view::{View, included};

use crate::data::Columns;
use crate::error::ensure;
use crate::reduction::Reduction;
use crate::{Dataset, Result, memory};
use alloc::vec::Vec;

/// So many values stay in cache from one pass to the next.
const CACHED_VALUES: usize = 1 << 14;
/// Ranks exchange their sums for at most so many columns at once.
const SHARED_BATCH: usize = 1 << 16;

/// This rank's examples that have weight, by the features that are not empty in those of all the ranks.
///
/// Each column is `(x − centre)/scale`, at most 1 in size, so no scale of the data can overflow a
/// solver. Its weight is `u = scale·w`.
pub(crate) struct Design {
    columns: Columns,
    /// The caller's index of each row, rising.
    examples: Vec<u32>,
    shares: Vec<f64>,
    scalings: Vec<scaling::Scaling>,
    /// The intercept's column.
    ones: Vec<f64>,
    /// Whether full columns were centred, which only a model with an intercept allows.
    intercept: bool,
}

impl Design {
    /// `shares` are the [example weights](Dataset::shares), one for each row of `data`.
    pub fn new(data: &Dataset<'_>, mut shares: Vec<f64>, intercept: bool) -> Result<Self> {
        let Dataset { x, reduction, .. } = *data;
        let examples =
            memory::collect((0..x.rows() as u32).filter(|&row| shares[row as usize] > 0.0))?;
        ensure!(
            !examples.is_empty(),
            InvalidInput,
            "all its weights are as good as 0 beside those of other ranks; set them to 0, or leave its examples out"
        );
        shares.retain(|&share| share > 0.0);
        let mut columns = Columns::shared(&x, &examples, reduction)?;
        let (mut scalings, batch) =
            (memory::with_capacity(columns.len())?, batch(&columns, reduction));
        for first in (0..columns.len()).step_by(batch) {
            let batch = first..columns.len().min(first + batch);
            scaling::normalise(
                &mut columns,
                batch,
                (&shares, intercept),
                reduction,
                &mut scalings,
            )?;
        }
        let ones = memory::filled(examples.len(), 1.0)?;
        Ok(Self { columns, examples, shares, scalings, ones, intercept })
    }
}

/// How many columns to take at a time, in work that passes over each several times: few for the cache's
/// sake, or many where each pass ends in an exchange.
fn batch(columns: &Columns, reduction: &dyn Reduction) -> usize {
    match reduction.is_shared() {
        true => SHARED_BATCH,
        false => (CACHED_VALUES / columns.stored().div_ceil(columns.len().max(1)).max(1)).max(1),
    }
}
