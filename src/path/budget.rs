//! Ending a path at a budget of weights or of features.

use super::Path;
use crate::error::{ensure, error};
use crate::problem::Iterate;
use crate::progress::Monitor;
use crate::solution::{Point, SparseWeights};
use crate::{Error, PenaltyKind, Result, Status};

/// The most lambdas that are tried between a fit within the budget and one over it.
const MOST_BISECTIONS: usize = 8;
/// If the first fit is over the budget, lambda rises by this factor up to so many times.
const RISE: f64 = 10.0;
const MOST_RISES: usize = 6;

/// One of the options' limits, and what a fit uses of it.
#[derive(Clone, Copy)]
pub(super) struct Usage {
    option: &'static str,
    noun: &'static str,
    limit: usize,
    used: usize,
}

impl Path<'_> {
    fn is_penalised(&self, index: u32) -> bool {
        let view = self.problem.view;
        view.feature_of(index).is_some_and(|feature| view.factors[feature] > 0.0)
    }

    /// An unpenalised feature counts with all its weights, since a refit may use them.
    fn usage(&self, weights: &SparseWeights) -> impl Iterator<Item = Usage> {
        let (view, options) = (self.problem.view, self.options);
        let (mut nonzeros, mut features) =
            (view.free.len() * self.problem.columns, view.free.len());
        let rows = weights.features().iter().zip(weights.row_lengths());
        for (_, length) in rows.filter(|row| options.has_budget() && self.is_penalised(*row.0)) {
            (nonzeros, features) = (nonzeros + length, features + 1);
        }
        let limits = [
            ("max-nonzeros", "non-zero weights", options.max_nonzeros, nonzeros),
            ("max-features", "features", options.max_features, features),
        ];
        limits.into_iter().filter_map(|(option, noun, limit, used)| {
            Some(Usage { option, noun, limit: limit?, used })
        })
    }

    /// The first limit that a fit is over.
    pub(super) fn excess(&self, fit: &Point) -> Option<Usage> {
        self.usage(&fit.weights).find(|usage| usage.used > usage.limit)
    }

    /// Refuses a budget that the unpenalised features alone are over.
    pub(super) fn check_budget(&self) -> Result<()> {
        for Usage { option, noun, limit, used } in self.usage(&SparseWeights::default()) {
            ensure!(
                used <= limit,
                InvalidOption,
                "no fit meets {option} {limit}: those with a penalty factor of 0 already make {used} \
                 {noun}; raise it, or penalise more features"
            );
        }
        Ok(())
    }

    /// Given the path's `last` fit and a next one that is `over` the budget, looks between them for a
    /// fit to end with. Listed lambdas get no others.
    pub(super) fn approach_budget(
        &mut self,
        last: Option<&Point>,
        (mut over, mut excess): (Point, Usage),
        monitor: &mut Monitor<'_>,
    ) -> Result<Option<Point>> {
        if self.options.lambdas.is_some() {
            return last.map(|_| None).ok_or_else(|| excess.at_first_lambda(over.lambda));
        }
        let (mut found, mut rises, mut bisections) = (None, 0, 0);
        loop {
            let lambda = match found.as_ref().or(last) {
                Some(within) => {
                    let is_full = self.usage(&within.weights).any(|own| own.is_spent(excess));
                    if is_full || bisections == MOST_BISECTIONS {
                        break;
                    }
                    bisections += 1;
                    self.return_to(within, within.lambda)?;
                    libm::sqrt(within.lambda) * libm::sqrt(over.lambda)
                }
                None if rises == MOST_RISES || (RISE * over.lambda).is_infinite() => break,
                None => {
                    rises += 1;
                    self.return_to(&over, RISE * over.lambda)?;
                    RISE * over.lambda
                }
            };
            let fit = self.advance(lambda, monitor)?;
            match self.excess(&fit) {
                _ if fit.status == Status::Stopped => return Ok(Some(fit)),
                Some(usage) => (over, excess) = (fit, usage),
                None => found = Some(fit),
            }
        }
        match found.as_ref().or(last) {
            Some(fit) if fit.weights.features().iter().any(|&index| self.is_penalised(index)) => {
                Ok(found)
            }
            _ => Err(excess.as_smallest(self.options.penalty.kind())),
        }
    }

    /// Makes the next fit start from an earlier one, as if that were for `lambda`.
    fn return_to(&mut self, fit: &Point, lambda: f64) -> Result<()> {
        self.loss = fit.loss;
        let iterate =
            Iterate::from_entries(self.problem.view, fit.weights.iter(), &fit.intercepts)?;
        self.start_from(iterate, lambda)
    }
}

impl Usage {
    /// Whether this is all of the limit that another fit is over.
    fn is_spent(self, excess: Self) -> bool {
        self.option == excess.option && self.used == self.limit
    }

    fn at_first_lambda(self, lambda: f64) -> Error {
        let Self { option, noun, limit, used } = self;
        error!(
            InvalidOption,
            "no fit meets {option} {limit}: that at the largest lambda, {lambda:e}, has {used} {noun}; \
             give a larger lambda, or none"
        )
    }

    fn as_smallest(self, penalty: PenaltyKind) -> Error {
        let Self { option, noun, limit, used } = self;
        let other = match penalty {
            PenaltyKind::Lasso | PenaltyKind::Lq => "",
            _ => ", or use penalty lasso or lq, which can take in one weight at a time",
        };
        error!(
            InvalidOption,
            "no fit meets {option} {limit}: the smallest found under penalty {penalty} has {used} \
             {noun}; raise it to at least that{other}"
        )
    }
}
