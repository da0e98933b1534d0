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

    /// The mean training loss plus lambda times the penalty. A refit has its ridge term in place of that.
    pub fn objective(&self) -> f64 {
        self.point.objective
    }

    /// The mean training loss.
    pub fn loss(&self) -> f64 {
        self.point.loss
    }

    /// For a convex fit, a bound on how far the objective of these coefficients is above its
    /// minimum. It allows for rounding, and holds whatever the status. For a refit, that is the minimum
    /// on its support. An interpolated fit has none.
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

    /// Whether the fit met its tolerance. That includes one at which the memory limit ended the path, and
    /// one that is interpolated from such fits.
    pub fn has_converged(&self) -> bool {
        match self.point.status {
            Status::MemoryLimit => self.model.converged_at_limit == Some(true),
            status => matches!(status, Status::Converged | Status::Interpolated),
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

    /// The number of features that have a non-zero weight.
    pub fn features_used(&self) -> usize {
        self.point.weights.features().len()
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

    /// A copy of the point, whose status says nothing of where its path ended.
    pub(super) fn alone(self) -> Result<Point> {
        let is_end = self.status() == Status::MemoryLimit && self.has_converged();
        let status = if is_end { Status::Converged } else { self.status() };
        Ok(Point { status, ..self.point.try_clone()? })
    }

    /// A model that holds this fit alone, without any results of cross-validation.
    pub(crate) fn to_model(self) -> Result<Model> {
        self.model.with_points(memory::collect([self.alone()?])?)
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
