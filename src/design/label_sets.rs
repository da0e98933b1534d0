//! The labels of multi-label data, as a fit sees them.

use crate::error::ensure;
use crate::{Dataset, Result, memory};
use alloc::vec::Vec;

/// A label that every example has, or none, has no finite best intercept. It gets no column.
pub(crate) struct LabelSets {
    /// An array over examples: whether each has each column's label.
    pub members: Vec<bool>,
    /// The label of each column, rising.
    pub fitted: Vec<u32>,
    /// For each label, whether every example has it.
    pub is_universal: Vec<bool>,
}

impl LabelSets {
    /// Of these rows of `data`.
    pub(super) fn new(data: &Dataset<'_>, examples: &[u32]) -> Result<Self> {
        let (rows, labels) = (examples.len(), data.classes.len());
        let mut members = memory::filled(memory::area(rows, labels)?, false)?;
        for (row, &example) in examples.iter().enumerate() {
            for &label in data.labels_of(example as usize) {
                members[label as usize * rows + row] = true;
            }
        }
        let is_universal = memory::collect(members.chunks(rows).map(|all| !all.contains(&false)))?;
        let mut fitted = Vec::new();
        for label in (0..labels).filter(|&label| !is_universal[label]) {
            let part = label * rows..(label + 1) * rows;
            if members[part.clone()].contains(&true) {
                members.copy_within(part, fitted.len() * rows);
                memory::push(&mut fitted, label as u32)?;
            }
        }
        ensure!(
            !fitted.is_empty(),
            InvalidInput,
            "every example has the same labels, so there is nothing to fit"
        );
        members.truncate(fitted.len() * rows);
        Ok(Self { members, fitted, is_universal })
    }

    pub(super) fn try_clone(&self) -> Result<Self> {
        Ok(Self {
            members: memory::copied(&self.members)?,
            fitted: memory::copied(&self.fitted)?,
            is_universal: memory::copied(&self.is_universal)?,
        })
    }
}
