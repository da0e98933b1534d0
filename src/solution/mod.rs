//! What a solve at one lambda gives, on the caller's scale.

mod local_certificate;
mod status;
mod weights;

pub use local_certificate::LocalCertificate;
pub use status::Status;
pub(crate) use weights::SparseWeights;

use crate::{Result, memory};
use alloc::vec::Vec;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Point {
    pub lambda: f64,
    pub objective: f64,
    pub loss: f64,
    pub gap: Option<f64>,
    pub certificate: Option<LocalCertificate>,
    pub status: Status,
    pub iterations: usize,
    pub trace: Vec<f64>,
    pub intercepts: Vec<f64>,
    pub weights: SparseWeights,
}

/// The model with no penalised weights.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct NullFit {
    pub intercepts: Vec<f64>,
    pub weights: SparseWeights,
}

impl Point {
    pub fn try_clone(&self) -> Result<Self> {
        Ok(Self {
            trace: memory::copied(&self.trace)?,
            intercepts: memory::copied(&self.intercepts)?,
            weights: self.weights.try_clone()?,
            ..*self
        })
    }
}
