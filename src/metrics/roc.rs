//! The ROC curve of a model of two classes.

use super::Examples;
use crate::error::ensure;
use crate::{Dataset, PathPoint, Result, memory};
use alloc::vec::Vec;

impl PathPoint<'_> {
    /// The rates of false and of true positives, for a threshold at each distinct score from the highest
    /// down. The second class is the positive one. Examples count by their weights, and those of a class
    /// that the model lacks are left out.
    pub fn roc_curve(&self, data: &Dataset<'_>) -> Result<Vec<[f64; 2]>> {
        let known = &self.model.classes;
        ensure!(
            known.columns() < known.len(),
            Unsupported,
            "an ROC curve needs a model of two classes"
        );
        let (examples, _) = Examples::for_model(data, known)?;
        let scores = examples.select(&self.scores(&data.x, data.offsets)?, 2)?;
        let (order, mut above) = (examples.ranked(&scores)?, [0.0; 2]);
        let ties = order.chunk_by(|&a, &b| scores[2 * a + 1] == scores[2 * b + 1]);
        let mut curve = memory::collect(ties.rev().map(|members| {
            let tied = examples.weights_of_two(members);
            above = [above[0] + tied[0], above[1] + tied[1]];
            above
        }))?;
        ensure!(!above.contains(&0.0), InvalidInput, "an ROC curve needs examples of both classes");
        curve.iter_mut().for_each(|sums| *sums = [sums[0] / above[0], sums[1] / above[1]]);
        Ok(curve)
    }
}
