//! Which fit of a path is used when no lambda is named.

use super::{Model, PathPoint};
use crate::Result;
use crate::error::ensure;
use crate::names::named_enum;

named_enum! {
    /// Which of its two chosen lambdas a cross-validated model uses when none is named.
    #[derive(Default)]
    pub enum DefaultChoice as "default choice" {
        /// The lambda with the best held-out score.
        #[default]
        Best = "best",
        /// The largest lambda whose score is within one standard error of the best.
        OneStandardError = "1se",
    }
}

impl Model {
    /// The fit to use when no lambda is named: cross-validation's [choice](Self::default_choice),
    /// or else the last. [`Self::check_default_point`] tells whether anybody chose the last.
    pub fn default_point(&self) -> PathPoint<'_> {
        let chosen = self.cross_validation().map(|results| match self.default_choice {
            DefaultChoice::Best => results.best_index(),
            DefaultChoice::OneStandardError => results.one_se_index(),
        });
        PathPoint::new(self, chosen.unwrap_or(self.points.len() - 1))
    }

    /// An error for a default path of several fits that was not cross-validated. Such a path runs
    /// on until it overfits. Listed lambdas, a `lambda_min_ratio` or a budget that it has reached are a
    /// choice of its end.
    pub fn check_default_point(&self) -> Result<()> {
        let (count, options) = (self.points.len(), &self.options);
        let has_given_end =
            options.lambdas.is_some() || options.lambda_min_ratio.is_some() || self.ended_at_budget;
        ensure!(
            count == 1 || has_given_end || self.cross_validation.is_some(),
            InvalidInput,
            "no lambda was chosen among the {count} of this path, and the last one usually \
             overfits; cross-validate, or name a lambda"
        );
        Ok(())
    }

    /// Which lambda [`Self::default_point`] takes, if the model was cross-validated.
    pub fn default_choice(&self) -> Option<DefaultChoice> {
        self.cross_validation().map(|_| self.default_choice)
    }

    /// Changes [`Self::default_choice`], which the model's file keeps. It starts as the best.
    pub fn set_default_choice(&mut self, choice: DefaultChoice) -> Result<()> {
        ensure!(
            self.cross_validation.is_some(),
            InvalidInput,
            "the default choice {choice} needs a cross-validated model"
        );
        self.default_choice = choice;
        Ok(())
    }
}
