//! The labels and offsets, as the hinge sees them.

use crate::design::Targets;
use crate::{Result, memory};
use alloc::vec::Vec;

/// Arrays over examples.
pub(super) struct Margins {
    /// `y = ±1`.
    pub signs: Vec<f64>,
    /// `1 − y·offset`: the margin that the weights must reach.
    pub targets: Vec<f64>,
}

impl Margins {
    pub fn new(targets: &Targets<'_>) -> Result<Self> {
        let Targets { rows, columns, offsets, .. } = targets;
        let sign_at = |at: usize| targets.sign(at % rows, at / rows);
        let signs = memory::collect((0..rows * columns).map(sign_at))?;
        let offset = |at: usize| offsets.as_ref().map_or(0.0, |offsets| offsets[at]);
        let targets = memory::collect((0..signs.len()).map(|at| 1.0 - signs[at] * offset(at)))?;
        Ok(Self { signs, targets })
    }
}
