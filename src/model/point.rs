//! The fit at one lambda: its coefficients, and how good it is.

use super::{Model, SparseWeights};
use crate::error::check_length;
use crate::names::named_enum;
use crate::{Options, Result, memory};
use alloc::vec::Vec;

named_enum! {
    /// How the solve at one lambda ended. The fit is always the best point found.
    pub enum Status as "status" {
        /// The tolerance was met.
        Converged = "converged",
        /// The iterations ran out.
        MaxIterations = "max-iter",
        /// The progress callback asked to stop.
        Stopped = "stopped",
        /// No step helps any more: there is no finite minimum, or the tolerance is below rounding.
        Stalled = "stalled",
        /// The path ends here, because its next fit would pass the memory limit. A fit that has not
        /// converged keeps its own status, except in older files: see [`PathPoint::has_converged`].
        MemoryLimit = "memory-limit",
    }
}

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

/// The classifier at one lambda of a [`Model`].
#[derive(Clone, Copy, Debug)]
pub struct PathPoint<'a> {
    pub(crate) model: &'a Model,
    pub(crate) point: &'a Point,
    index: usize,
}

impl<'a> PathPoint<'a> {
    pub(crate) fn new(model: &'a Model, index: usize) -> Self {
        Self { model, point: &model.points[index], index }
    }

    /// The model that holds this fit.
    pub fn model(&self) -> &'a Model {
        self.model
    }

    /// The position on the path.
    pub fn index(&self) -> usize {
        self.index
    }

    /// The strength of the penalty.
    pub fn lambda(&self) -> f64 {
        self.point.lambda
    }

    /// The mean training loss plus lambda times the penalty.
    pub fn objective(&self) -> f64 {
        self.point.objective
    }

    /// The mean training loss.
    pub fn loss(&self) -> f64 {
        self.point.loss
    }

    /// For a convex fit, a bound on how far the objective of these coefficients is above its
    /// minimum. It allows for rounding, and holds whatever the status.
    pub fn gap(&self) -> Option<f64> {
        self.point.gap
    }

    /// For a non-convex fit, what is known of its optimality.
    pub fn certificate(&self) -> Option<LocalCertificate> {
        self.point.certificate
    }

    /// How the solve ended.
    pub fn status(&self) -> Status {
        self.point.status
    }

    /// Whether the fit met its tolerance. That includes one at which the memory limit ended the path.
    pub fn has_converged(&self) -> bool {
        match self.point.status {
            Status::MemoryLimit => self.model.converged_at_limit == Some(true),
            status => status == Status::Converged,
        }
    }

    /// The iterations that the solver took at this lambda.
    pub fn iterations(&self) -> usize {
        self.point.iterations
    }

    /// The objective at the start and after each iteration, if the options asked for it.
    pub fn trace(&self) -> &'a [f64] {
        &self.point.trace
    }

    /// The number of non-zero weights.
    pub fn nonzeros(&self) -> usize {
        self.point.weights.len()
    }

    /// One intercept for each column of the weights.
    pub fn intercepts(&self) -> &'a [f64] {
        &self.point.intercepts
    }

    /// The non-zero weights as `(feature, column, weight)`, in that order. With two classes there
    /// is one column, for the second class; otherwise a column is a class.
    pub fn weights(&self) -> impl Iterator<Item = (usize, usize, f64)> + use<'a> {
        self.point.weights.iter()
    }

    /// Writes every weight: features by columns, row after row.
    pub fn dense_weights(&self, out: &mut [f64]) -> Result<()> {
        let columns = self.model.classes.columns();
        check_length("the output", out.len(), memory::area(self.model.features, columns)?)?;
        out.fill(0.0);
        self.weights().for_each(|(feature, column, w)| out[feature * columns + column] = w);
        Ok(())
    }
}
