//! A cross-validation as a file holds it.

use crate::model::{CrossValidation, Measure, Refit, Setting, Warning};
use crate::{Result, memory};
use alloc::vec::Vec;

/// The record in section `SELE`, whose layout is fixed.
pub(super) struct StoredSelection {
    pub measure: Measure,
    /// The number of folds among `fold_ids`, or 1 without them.
    pub folds: usize,
    /// Read from older files, and never written: stratified folds give the labels away.
    pub fold_ids: Option<Vec<u32>>,
    pub means: Vec<f64>,
    pub standard_errors: Vec<f64>,
    pub best: usize,
    pub one_se: usize,
    pub warnings: Vec<Warning>,
}

impl StoredSelection {
    pub fn new(results: &CrossValidation) -> Result<Self> {
        let mut warnings = memory::with_capacity(results.warnings.len())?;
        for Warning { kind, message } in &results.warnings {
            warnings.push(Warning { kind: *kind, message: memory::text(message)? });
        }
        Ok(Self {
            measure: results.measure,
            folds: 1,
            fold_ids: None,
            means: memory::copied(&results.means)?,
            standard_errors: memory::copied(&results.standard_errors)?,
            best: results.best,
            one_se: results.one_se,
            warnings,
        })
    }

    /// `folds` is the content of section `fold`, if the file has one, `settings` that of `comp`, and
    /// `refits` that of `stre`.
    pub fn into_results(
        self,
        folds: Option<usize>,
        settings: Vec<Setting>,
        refits: Vec<Refit>,
    ) -> CrossValidation {
        let Self { measure, fold_ids, means, standard_errors, best, one_se, warnings, .. } = self;
        let folds = folds.unwrap_or(self.folds);
        CrossValidation {
            measure,
            folds,
            fold_ids,
            held_out_scores: None,
            means,
            standard_errors,
            best,
            one_se,
            warnings,
            settings,
            refits,
        }
    }
}
