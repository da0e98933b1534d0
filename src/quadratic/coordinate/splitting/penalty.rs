//! The three things that splitting needs of a penalty: its value, its prox and a dual bound.

use crate::design::{Bounds, View};
use crate::penalty::{NormSum, Regulariser};
use crate::{Result, kernel, memory};
use alloc::vec::Vec;

/// It acts on the weights of every feature, as the penalty sees them.
pub(super) struct SplitPenalty<'a> {
    pub regulariser: &'a Regulariser<'a>,
    /// With groups or bounds: the sum, and the bounds of each row.
    composite: Option<(NormSum, Vec<Bounds>)>,
}

impl<'a> SplitPenalty<'a> {
    pub fn new(view: &View<'_>, regulariser: &'a Regulariser<'a>) -> Result<Self> {
        if !regulariser.has_groups() && view.bounds.is_empty() {
            return Ok(Self { regulariser, composite: None });
        }
        let sum = NormSum::new(regulariser, &view.groups, &view.all_features()?)?;
        let bounds = (0..view.features()).map(|t| view.bounds_of(t).times(view.factors[t]));
        Ok(Self { regulariser, composite: Some((sum, memory::collect(bounds)?)) })
    }

    pub fn value(&self, z: &[f64]) -> Result<f64> {
        self.composite
            .as_ref()
            .map_or_else(|| Ok(self.regulariser.value(z)), |(sum, _)| sum.value(z))
    }

    pub fn prox(&self, z: &mut [f64], step: f64) -> Result<()> {
        match &self.composite {
            Some((sum, bounds)) => sum.times(step)?.prox(z, bounds),
            None => self.regulariser.prox(z, step),
        }
    }

    /// A lower bound on the value at `z`, which is tight if `pull` is a subgradient there.
    pub fn dual(&self, pull: &mut [f64], z: &[f64]) -> Result<f64> {
        let (regulariser, along) = (self.regulariser, kernel::dot(pull, z));
        let Some((sum, bounds)) = &self.composite else {
            let scaled =
                regulariser.feasible_scale(pull)?.map_or(f64::NEG_INFINITY, |theta| theta * along);
            return Ok(scaled.max(along - regulariser.conjugate(pull)?));
        };
        // A bound that a weight has reached takes the pull that the penalty cannot.
        for (at, (pull, slope)) in pull.iter_mut().zip(sum.slopes(z)?).enumerate() {
            let reach = bounds[at / sum.columns].reach(*pull);
            if z[at] == reach.copysign(*pull) {
                *pull = pull.abs().min(slope).copysign(*pull);
            }
        }
        let along = kernel::dot(pull, z);
        let [first, second] =
            sum.conjugate_bounds(pull, z)?.map(|(theta, conjugate)| theta * along - conjugate);
        Ok(first.max(second))
    }
}
