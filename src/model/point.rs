//! The fit at one lambda: its coefficients, and how good it is.

use super::Model;
use crate::error::check_length;
use crate::solution::Point;
use crate::{LocalCertificate, Result, Status, memory};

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
