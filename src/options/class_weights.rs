//! Class weights, which become example weights before anything else sees the data.

use super::Options;
use crate::error::ensure;
use crate::norm::vector::{largest, unit_scale};
use crate::{Dataset, Result, memory};
use alloc::vec::Vec;

/// Data whose example weights have the class weights in them.
pub(crate) struct Reweighted<'a> {
    given: Dataset<'a>,
    /// For each class, and last for any class that the training data lacks. They are at most 1, so
    /// that no product overflows. Empty without class weights.
    factors: Vec<f64>,
    weights: Option<Vec<f64>>,
}

impl<'a> Reweighted<'a> {
    /// Checks everything that must hold before a fit starts.
    pub fn new(data: &Dataset<'a>, options: &Options) -> Result<Self> {
        data.check_trainable()?;
        options.validate_for(data.x.columns(), data.classes)?;
        let mut factors = match options.class_weights() {
            Some(given) => memory::copied(given)?,
            None if options.balanced_classes => {
                let (shares, classes) = (data.class_shares()?, data.classes.len() as f64);
                memory::collect(shares.iter().map(|share| (1.0 / (classes * share)).min(f64::MAX)))?
            }
            None => return Ok(Self { given: *data, factors: Vec::new(), weights: None }),
        };
        memory::push(&mut factors, 1.0)?;
        let unit = unit_scale(largest(&factors)) / 4.0;
        factors.iter_mut().for_each(|factor| *factor *= unit);
        let reweighted = Self::by_class(data, factors)?;
        reweighted.dataset().check_trainable()?;
        Ok(reweighted)
    }

    /// Other examples, whose classes are matched by name, under the same class weights.
    pub fn apply_to<'b>(&self, other: &Dataset<'b>) -> Result<Reweighted<'b>> {
        if self.factors.is_empty() {
            return Ok(Reweighted { given: *other, factors: Vec::new(), weights: None });
        }
        let (positions, known) =
            (other.classes.match_to(self.given.classes)?.0, self.given.classes.len());
        let factors = positions.iter().map(|&class| self.factors[known.min(class as usize)]);
        Reweighted::by_class(other, memory::collect(factors)?)
    }

    fn by_class(data: &Dataset<'a>, factors: Vec<f64>) -> Result<Self> {
        let unit =
            data.weights.map_or(1.0, |given| unit_scale(data.reduction.max_of(largest(given))));
        let given = |row: usize| data.weights.map_or(1.0, |given| given[row] * unit);
        let weight = |row: usize| given(row) * factors[data.labels_of(row)[0] as usize];
        let weights = memory::collect((0..data.x.rows()).map(weight))?;
        let most = data.reduction.max_of(largest(&weights));
        ensure!(most > 0.0, InvalidInput, "all weights are 0");
        Ok(Self { given: *data, factors, weights: Some(weights) })
    }

    pub fn dataset(&self) -> Dataset<'_> {
        Dataset { weights: self.weights.as_deref().or(self.given.weights), ..self.given }
    }
}
