//! Ending a path at a budget of weights or of features.

use super::Path;
use crate::error::{ensure, error};
use crate::problem::Iterate;
use crate::progress::Monitor;
use crate::solution::{Point, SparseWeights};
use crate::{Error, Loss, Options, PenaltyKind, Result, Status, memory};
use alloc::vec::Vec;

/// The most lambdas that are tried between a fit within the budget and one over it.
const MOST_BISECTIONS: usize = 8;
/// If a path's first fit is over the budget, these multiples of its lambda are tried.
const RISES: [f64; 4] = [1.0, 10.0, 100.0, 1000.0];
/// Weights gain so little there that only a far smaller gap tells which are 0. The tolerance falls by this
/// factor and by the rise, but stays above rounding.
const TIGHTENING: f64 = 1e-4;
const TIGHTEST: f64 = 1e-12;

/// One of the options' limits, and what a fit uses of it.
#[derive(Clone, Copy)]
pub(super) struct BudgetUse {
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
    fn usage(&self, weights: &SparseWeights) -> impl Iterator<Item = BudgetUse> {
        let (view, options) = (self.problem.view, self.options);
        let (mut nonzeros, mut features) =
            (view.free.len() * self.problem.columns, view.free.len());
        let mut ever = features + self.entered.len();
        let rows = weights.features().iter().zip(weights.row_lengths());
        for (index, length) in rows.filter(|row| self.is_penalised(*row.0)) {
            (nonzeros, features) = (nonzeros + length, features + 1);
            ever += usize::from(self.entered.binary_search(index).is_err());
        }
        let limits = [
            ("max-nonzeros", "non-zero weights", options.max_nonzeros, nonzeros),
            ("max-features", "features", options.max_features, features),
            ("max-path-features", "features", options.max_path_features, ever),
        ];
        limits.into_iter().filter_map(|(option, noun, limit, used)| {
            Some(BudgetUse { option, noun, limit: limit?, used })
        })
    }

    /// Notes a fit that joins the path.
    pub(super) fn spend(&mut self, fit: &Point) -> Result<()> {
        let is_new =
            |index: &u32| self.is_penalised(*index) && self.entered.binary_search(index).is_err();
        let new = memory::collect(fit.weights.features().iter().copied().filter(is_new))?;
        memory::insert_rows(&mut self.entered, &mut Vec::new(), &new, 0, |_, _| ())?;
        self.last = Some(fit.try_clone()?);
        Ok(())
    }

    /// The first limit that a fit is over.
    pub(super) fn excess(&self, fit: &Point) -> Option<BudgetUse> {
        self.options
            .has_budget()
            .then(|| self.usage(&fit.weights))?
            .find(|usage| usage.used > usage.limit)
    }

    /// Refuses a budget that the unpenalised features alone are over.
    pub(super) fn check_budget(&self) -> Result<()> {
        for BudgetUse { option, noun, limit, used } in self.usage(&SparseWeights::default()) {
            ensure!(
                used <= limit,
                InvalidOption,
                "no fit meets {option} {limit}: those with a penalty factor of 0 already make {used} \
                 {noun}; raise it, or penalise more features"
            );
        }
        Ok(())
    }

    /// Given the path's `last` fit, and a next one at `lambda` that is over the budget, looks for a fit
    /// to end with. Listed lambdas get no others. A path must end with some penalised weight.
    pub(super) fn approach_budget(
        &mut self,
        last: Option<&Point>,
        (lambda, mut excess): (f64, BudgetUse),
        monitor: &mut Monitor<'_>,
    ) -> Result<Option<Point>> {
        let found = match last {
            _ if self.options.lambdas.is_some() => None,
            Some(last) => self.bisect(last, lambda, &mut excess, monitor)?,
            None => self.rise(lambda, &mut excess, monitor)?,
        };
        let is_of_use =
            |fit: &Point| fit.status == Status::Stopped || self.options.penalises_any(&fit.weights);
        match found.as_ref().or(last).is_some_and(is_of_use) {
            true => Ok(found),
            false if self.options.lambdas.is_some() => Err(excess.at_listed_lambda(lambda)),
            false => Err(excess.as_smallest(self.options)),
        }
    }

    /// The fit within the budget at the lowest lambda tried, on the way from `last` to one that is `over`.
    fn bisect(
        &mut self,
        last: &Point,
        mut over: f64,
        excess: &mut BudgetUse,
        monitor: &mut Monitor<'_>,
    ) -> Result<Option<Point>> {
        let mut found = None;
        for _ in 0..MOST_BISECTIONS {
            let within = found.as_ref().unwrap_or(last);
            if self.usage(&within.weights).any(|own| own.is_spent(*excess)) {
                break;
            }
            let start = Iterate::from_entries(
                self.problem.view,
                within.weights.iter(),
                &within.intercepts,
            )?;
            self.loss = within.loss;
            self.start_from(start, within.lambda)?;
            let fit = self.advance(libm::sqrt(within.lambda) * libm::sqrt(over), monitor)?;
            match self.excess(&fit) {
                _ if fit.status == Status::Stopped => return Ok(Some(fit)),
                Some(usage) => (over, *excess) = (fit.lambda, usage),
                None => found = Some(fit),
            }
        }
        Ok(found)
    }

    /// A fit within the budget at the `first` lambda or above, for a penalty that is never all zero.
    fn rise(
        &self,
        first: f64,
        excess: &mut BudgetUse,
        monitor: &mut Monitor<'_>,
    ) -> Result<Option<Point>> {
        let (tol, mut options) = (self.options.tolerance(), self.options.cold_copy()?);
        let mut over = None;
        for rise in RISES.into_iter().filter(|rise| (rise * first).is_finite()) {
            if options.penalty.is_convex() {
                options.tol = Some((tol * TIGHTENING / rise).max(TIGHTEST.min(tol)));
            }
            let mut strict = Path::start(self.problem, &options, monitor)?;
            let mut fit = strict.advance(rise * first, monitor)?;
            if fit.status == Status::Stopped {
                return Ok(Some(fit));
            } else if let Some(usage) = self.excess(&fit) {
                (over, *excess) = (Some(fit.lambda), usage);
                continue;
            } else if let Some(over) = over {
                fit = strict.bisect(&fit, over, excess, monitor)?.unwrap_or(fit);
            }
            if fit.status != Status::Stopped
                && fit.gap.is_some_and(|gap| gap <= tol * fit.objective)
            {
                fit.status = Status::Converged;
            }
            return Ok(Some(fit));
        }
        Ok(None)
    }
}

impl BudgetUse {
    /// Whether this is all of the limit that another fit is over.
    fn is_spent(self, excess: Self) -> bool {
        self.option == excess.option && self.used == self.limit
    }

    fn at_listed_lambda(self, lambda: f64) -> Error {
        let Self { option, noun, limit, used } = self;
        error!(
            InvalidOption,
            "no fit meets {option} {limit}: the first with weights, at lambda {lambda:e}, has {used} \
             {noun}; give a larger lambda, or none"
        )
    }

    fn as_smallest(self, options: &Options) -> Error {
        let (Self { option, noun, limit, used }, penalty) = (self, options.penalty.kind());
        let other = match penalty {
            _ if options.loss == Loss::HINGE => {
                ", or use the log loss or squared-hinge, whose fits start smaller"
            }
            PenaltyKind::Lasso | PenaltyKind::Lq => "",
            _ => ", or use penalty lasso, which can take in one weight at a time",
        };
        error!(
            InvalidOption,
            "no fit meets {option} {limit}: the smallest found under penalty {penalty} has {used} \
             {noun}; raise it to at least that{other}"
        )
    }
}
