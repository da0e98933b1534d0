//! The certificate of a fit that has no duality gap.

/// What is known of a non-convex fit. None of it proves a global minimum.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LocalCertificate {
    pub(crate) stationarity: f64,
    pub(crate) coordinate_minimum: bool,
    pub(crate) beats_null: bool,
    pub(crate) min_eigenvalue: Option<f64>,
    pub(crate) power_sum: f64,
}

impl LocalCertificate {
    /// The largest derivative of the objective in a non-zero weight.
    pub fn stationarity(&self) -> f64 {
        self.stationarity
    }

    /// Whether no single weight is moved by its own prox step, as at any global minimum.
    pub fn is_coordinate_minimum(&self) -> bool {
        self.coordinate_minimum
    }

    /// Whether the objective is at most that of the model with no penalised weights.
    pub fn beats_null(&self) -> bool {
        self.beats_null
    }

    /// The smallest eigenvalue of the Hessian on the support, if it was asked for. A positive one
    /// at a stationary point means a strict local minimum.
    pub fn min_eigenvalue(&self) -> Option<f64> {
        self.min_eigenvalue
    }

    /// `Σ|w|^q`, over the weights as the penalty sees them.
    pub fn power_sum(&self) -> f64 {
        self.power_sum
    }
}
