//! How the columns of a table became a model's label and features.

use super::Model;
use crate::error::ensure;
use crate::{Result, memory};
use alloc::string::String;
use alloc::vec::Vec;

/// What a reader needs to code a new table as the training table was coded.
///
/// A feature that is not an indicator is the column of numbers that has the feature's name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableCoding {
    /// The name of the column of labels, or empty if they came from elsewhere.
    pub label: String,
    /// The features that stand for levels of text columns, in rising order.
    pub indicators: Vec<Indicator>,
}

/// A feature that is 1 where a text column has a certain level, and 0 elsewhere.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Indicator {
    /// The feature's index.
    pub feature: usize,
    /// The name of the text column.
    pub column: String,
    /// The text, which is not empty.
    pub level: String,
}

impl TableCoding {
    /// The column and level that a feature stands for, if it is an indicator.
    pub fn indicator(&self, feature: usize) -> Option<&Indicator> {
        let at = self.indicators.binary_search_by_key(&feature, |indicator| indicator.feature);
        at.ok().map(|at| &self.indicators[at])
    }

    pub(super) fn try_clone(&self) -> Result<Self> {
        let mut indicators = memory::with_capacity(self.indicators.len())?;
        for Indicator { feature, column, level } in &self.indicators {
            indicators.push(Indicator {
                feature: *feature,
                column: memory::text(column)?,
                level: memory::text(level)?,
            });
        }
        Ok(Self { label: memory::text(&self.label)?, indicators })
    }

    /// Whether [`Model::set_table_coding`] would take it.
    pub fn check_for(&self, model: &Model) -> Result<()> {
        let (indicators, features) = (&self.indicators, model.features);
        ensure!(
            model.feature_names.is_some(),
            InvalidInput,
            "a table's coding needs feature names"
        );
        ensure!(
            indicators.is_sorted_by(|a, b| a.feature < b.feature)
                && indicators.last().is_none_or(|last| last.feature < features),
            InvalidInput,
            "the indicators must be distinct features below {features}, in rising order"
        );
        let is_named = |indicator: &Indicator| !indicator.level.is_empty();
        ensure!(indicators.iter().all(is_named), InvalidInput, "an indicator has an empty level");
        Ok(())
    }
}

impl Model {
    /// How the training table was coded, if the model came from one.
    #[doc(hidden)]
    pub fn table_coding(&self) -> Option<&TableCoding> {
        self.table_coding.as_ref()
    }

    /// Records how the training table was coded. The model must have feature names.
    #[doc(hidden)]
    pub fn set_table_coding(&mut self, coding: TableCoding) -> Result<()> {
        coding.check_for(self)?;
        self.table_coding = Some(coding);
        Ok(())
    }
}
