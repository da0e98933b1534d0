//! The saved fit that a subcommand uses, and the new examples for it.

use crate::arguments::{Application, ChosenFit, LambdaChoice};
use crate::examples::Sources;
use crate::failure::{Outcome, warn};
use crate::path_report;
use crate::source::fault;
use crate::text;
use proxfit::{Model, PathPoint};

impl ChosenFit {
    pub fn load(&self) -> Outcome<Model> {
        Ok(Model::load(&self.model)?)
    }

    /// The fit that was asked for, and the warnings about it, which have been printed.
    pub fn choose<'a>(&self, model: &'a Model) -> Outcome<(PathPoint<'a>, Vec<String>)> {
        let count = model.path().len();
        let fit = match (self.lambda, model.cross_validation()) {
            (None, _) if model.check_default_point().is_err() => {
                let cause = format!(
                    "no lambda was chosen among its {count}, and the last one usually overfits; \
                     use proxfit cv in place of fit, or give --lambda a value or last"
                );
                return Err(fault(&self.model, cause));
            }
            (None, _) => model.default_point(),
            (Some(LambdaChoice::Value(lambda)), _) => model.at(lambda)?,
            (Some(LambdaChoice::Last), _) => model.point(count - 1)?,
            (Some(LambdaChoice::Best), Some(cv)) => model.point(cv.best_index())?,
            (Some(LambdaChoice::OneStandardError), Some(cv)) => model.point(cv.one_se_index())?,
            (Some(_), None) => {
                return Err(fault(&self.model, "--lambda best and 1se need a model from cv"));
            }
        };
        let (lambda, mut warnings) = (text::lambda(fit.lambda()), Vec::new());
        if !fit.has_converged() {
            warnings
                .push(format!("the fit at lambda {lambda} did not converge ({})", fit.status()));
        }
        let is_named = matches!(self.lambda, Some(LambdaChoice::Value(_)));
        if model.ended_at_memory_limit() && fit.index() == count - 1 && !is_named {
            warnings.push(path_report::memory_warning(fit));
        }
        warnings.iter().for_each(warn);
        Ok((fit, warnings))
    }
}

impl Application {
    /// Where the examples come from, if the flags suit the model.
    pub fn sources(&self, model: &Model) -> Outcome<Sources<'_>> {
        let (path, offsets) = (&self.fit.model, self.offsets.as_deref());
        match (model.uses_offsets(), offsets.is_some()) {
            (true, false) => Err(fault(path, "it was fitted with offsets, so it needs --offsets")),
            (false, true) => Err(fault(path, "it was fitted without offsets, so it takes none")),
            _ if self.zero_based && !model.zero_based_file() => {
                Err(fault(path, "it was fitted without --zero-based, so its indices start at 1"))
            }
            _ => Ok(Sources {
                data: &self.data,
                weights: None,
                offsets,
                fold_ids: None,
                table: &self.table,
            }),
        }
    }
}

/// The features that have a weight.
pub fn features_in_use(fit: PathPoint<'_>) -> Vec<usize> {
    let mut features: Vec<_> = fit.weights().map(|weight| weight.0).collect();
    features.dedup();
    features
}
