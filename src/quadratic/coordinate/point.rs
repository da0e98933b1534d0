//! A point of the model. All of it is linear in the weights, so points can be combined.

use super::class::{ClassModel, ClassPoint, Constraint};
use crate::{Result, memory};
use alloc::vec::Vec;

#[derive(Default)]
pub(super) struct ModelPoint {
    /// The change of each coordinate, then of each intercept.
    pub steps: Vec<f64>,
    /// `U`, for each class's kept examples in turn.
    pub changes: Vec<f32>,
    /// One for each class.
    pub constraints: Vec<Constraint>,
    /// `m`, for each example.
    pub means: Vec<f64>,
}

impl ModelPoint {
    /// Becomes the point at which the model was built.
    pub fn reset(&mut self, classes: &[ClassModel], rows: usize) -> Result<()> {
        let ends = classes.last().map_or((0, 0), |last| (last.coordinates.end, last.changes.end));
        memory::refill(&mut self.steps, ends.0 + classes.len(), 0.0)?;
        memory::refill(&mut self.changes, ends.1, 0.0)?;
        memory::refill(&mut self.constraints, classes.len(), Constraint::default())?;
        memory::refill(&mut self.means, rows, 0.0)
    }

    /// The part of the class that has this column, and the means.
    pub fn part(&mut self, column: usize, class: &ClassModel) -> (ClassPoint<'_>, &mut [f64]) {
        let count = self.steps.len() - self.constraints.len();
        let (steps, intercepts) = self.steps.split_at_mut(count);
        let part = ClassPoint {
            steps: &mut steps[class.coordinates.clone()],
            intercept: &mut intercepts[column],
            changes: &mut self.changes[class.changes.clone()],
            constraint: &mut self.constraints[column],
        };
        (part, &mut self.means)
    }
}
