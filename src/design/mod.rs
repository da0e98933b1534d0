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
mod reduction;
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
#[cfg(test)]
pub(crate) use reduction::Reduction;
pub(crate) use residuals::Residuals;
pub(crate) use row_major::RowMajor;
pub(crate) use submatrix::Submatrix;
pub(crate) use targets::{ROW_BLOCK, Targets};
pub(crate) use view::{View, included};

use crate::data::Columns;
use crate::{Matrix, Result, memory};
use alloc::vec::Vec;

/// The examples that have weight, by the features that are not empty in them.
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
    /// `shares` are the [example weights](crate::Dataset::shares), one for each row of `x`.
    pub fn new(x: &Matrix<'_>, mut shares: Vec<f64>, intercept: bool) -> Result<Self> {
        let examples =
            memory::collect((0..x.rows() as u32).filter(|&row| shares[row as usize] > 0.0))?;
        shares.retain(|&share| share > 0.0);
        let mut columns = Columns::new(x, &examples)?;
        let mut scalings = memory::with_capacity(columns.len())?;
        for column in 0..columns.len() {
            let index = columns.features()[column];
            let (rows, values) = columns.get_mut(column);
            scalings.push(scaling::normalise(
                index,
                values,
                rows.is_none().then_some(&shares),
                intercept,
            )?);
        }
        let ones = memory::filled(examples.len(), 1.0)?;
        Ok(Self { columns, examples, shares, scalings, ones, intercept })
    }
}
