//! The fits of an earlier model, from which new fits may start.

use crate::error::{ensure, error};
use crate::solution::SparseWeights;
use crate::{Classes, Result, memory};
use alloc::string::String;
use alloc::vec::Vec;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct WarmStart {
    pub classes: Classes,
    pub feature_names: Option<Vec<String>>,
    /// At least one.
    pub fits: Vec<SavedFit>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SavedFit {
    pub lambda: f64,
    /// On the data that it was fitted to.
    pub loss: f64,
    pub intercepts: Vec<f64>,
    pub weights: SparseWeights,
}

impl SavedFit {
    pub fn new(
        lambda: f64,
        loss: f64,
        intercepts: &[f64],
        weights: &SparseWeights,
    ) -> Result<Self> {
        Ok(Self {
            lambda,
            loss,
            intercepts: memory::copied(intercepts)?,
            weights: weights.try_clone()?,
        })
    }
}

impl WarmStart {
    pub fn new(
        classes: &Classes,
        feature_names: Option<&[String]>,
        given: impl ExactSizeIterator<Item = Result<SavedFit>>,
    ) -> Result<Self> {
        let mut fits = memory::with_capacity(given.len())?;
        for fit in given {
            fits.push(fit?);
        }
        let feature_names = feature_names.map(memory::texts).transpose()?;
        Ok(Self { classes: classes.try_clone()?, feature_names, fits })
    }

    pub(super) fn try_clone(&self) -> Result<Self> {
        let fits = self
            .fits
            .iter()
            .map(|fit| SavedFit::new(fit.lambda, fit.loss, &fit.intercepts, &fit.weights));
        Self::new(&self.classes, self.feature_names.as_deref(), fits)
    }

    /// The position among `classes` of each of its own, which must be the same ones.
    pub fn class_positions(&self, classes: &Classes) -> Result<Vec<u32>> {
        let kind = |classes: &Classes| if classes.is_multi_label() { "" } else { "not " };
        ensure!(
            self.classes.is_multi_label() == classes.is_multi_label(),
            InvalidInput,
            "the warm start is {}multi-label, but the data is {}multi-label",
            kind(&self.classes),
            kind(classes)
        );
        let (positions, unknown) = self.classes.match_to(classes)?;
        if let Some(name) = unknown.first() {
            return Err(error!(
                InvalidInput,
                "the warm start has the class {name:?}, which the data lacks"
            ));
        }
        let mut is_matched = memory::filled(classes.len(), false)?;
        positions.iter().for_each(|&class| is_matched[class as usize] = true);
        match classes.names().iter().zip(is_matched).find(|class| !class.1) {
            Some((name, _)) => Err(error!(
                InvalidInput,
                "the data has the class {name:?}, which the warm start lacks"
            )),
            None => Ok(positions),
        }
    }

    /// The fit whose lambda is nearest by ratio; the first, in a tie.
    pub fn nearest(&self, lambda: f64) -> &SavedFit {
        let logarithm = |lambda: f64| libm::log(lambda.max(f64::MIN_POSITIVE));
        let distance = |fit: &SavedFit| (logarithm(fit.lambda) - logarithm(lambda)).abs();
        let nearer = |best, fit| if distance(fit) < distance(best) { fit } else { best };
        self.fits.iter().fold(&self.fits[0], nearer)
    }
}
