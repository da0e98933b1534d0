//! What a solve at one lambda gives, on the caller's scale.

mod local_certificate;
mod status;
mod weights;

pub use local_certificate::LocalCertificate;
pub use status::Status;
pub(crate) use weights::SparseWeights;

use crate::Options;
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

impl Point {
    /// Whether the stored certificates show convergence, for a file that has lost the status.
    pub fn is_certified(&self, options: &Options) -> bool {
        let tol = options.tolerance();
        let Some(certificate) = self.certificate else {
            return self.gap.is_some_and(|gap| gap <= tol * self.objective);
        };
        // The solver compares the stationarity with the penalty's largest derivative. The file has
        // enough to give the derivative at a weight of typical size, which is smaller.
        let (q, count) = (options.penalty.q().unwrap_or(1.0), self.weights.len().max(1) as f64);
        let typical = libm::pow(certificate.power_sum / count, 1.0 / q);
        let penalty = (self.objective - self.loss).max(0.0);
        certificate.coordinate_minimum
            && certificate.stationarity * count * typical <= tol * q * penalty
    }
}
