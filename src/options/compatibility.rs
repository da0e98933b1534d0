//! The range of each option, and the one table of what goes with what.

use super::{Options, Solver};
use crate::error::{check_finite, ensure, error};
use crate::{LossKind, PenaltyKind, Result};

#[derive(Clone, Copy)]
enum Penalties {
    Convex,
    /// Every penalty with a prox: all but `exclusive-lq`.
    WithProx,
    Lq,
    BothLq,
    All,
}

/// Each solver, a loss that it fits, with which penalties, and whether for more than two classes.
const SOLVERS: &[(Solver, LossKind, Penalties, bool)] = &[
    (Solver::Auto, LossKind::Log, Penalties::All, true),
    (Solver::Auto, LossKind::Hinge, Penalties::Convex, true),
    (Solver::ForwardBackward, LossKind::Log, Penalties::WithProx, true),
    (Solver::Fista, LossKind::Log, Penalties::WithProx, true),
    (Solver::Smooth, LossKind::Log, Penalties::Lq, false),
    (Solver::QuadraticBound, LossKind::Log, Penalties::Lq, false),
    (Solver::LinearBound, LossKind::Log, Penalties::Lq, true),
    (Solver::Search, LossKind::Log, Penalties::BothLq, true),
];

impl Options {
    /// Checks every option's range, and that the options go together.
    pub fn validate(&self) -> Result<()> {
        self.check_ranges()?;
        self.solver_row()?;
        self.check_nothing_is_ignored()
    }

    /// [`Self::validate`], and the checks that need the data's shape.
    pub(crate) fn validate_for(&self, features: usize, classes: usize) -> Result<()> {
        self.validate()?;
        let solver = self.solver;
        ensure!(
            classes == 2 || self.solver_row()?.3,
            Unsupported,
            "solver {solver} fits two classes only, and the data has {classes}"
        );
        let factors = self.penalty_factors().map_or(features, <[f64]>::len);
        ensure!(
            factors == features,
            InvalidOption,
            "there are {factors} penalty factors for {features} features"
        );
        Ok(())
    }

    fn check_ranges(&self) -> Result<()> {
        let check =
            |name: &str, value: Option<f64>, holds: fn(f64) -> bool, range: &str| match value {
                Some(v) if !holds(v) => {
                    Err(error!(InvalidOption, "{name} is {v}; it must be {range}"))
                }
                _ => Ok(()),
            };
        let (fraction, positive) = (|v| v > 0.0 && v < 1.0, |v| v > 0.0 && v < f64::INFINITY);
        check("alpha", Some(self.alpha), |v| (0.0..=1.0).contains(&v), "from 0 to 1")?;
        check("tol", self.tol, fraction, "above 0 and below 1")?;
        check("lambda-min-ratio", self.lambda_min_ratio, fraction, "above 0 and below 1")?;
        check("gamma", self.gamma, positive, "positive and finite")?;
        check("norm-bound", self.norm_bound, positive, "positive and finite")?;
        check_count("n-lambda", self.n_lambda, Self::MAX_LAMBDAS)?;
        check_count("the number of lambdas", self.lambdas().map(<[f64]>::len), Self::MAX_LAMBDAS)?;
        check_count("threads", Some(self.threads), Self::MAX_THREADS)?;
        ensure!(self.max_iter != Some(0), InvalidOption, "max-iter is 0; it must be at least 1");
        ensure!(self.memory_limit > 0, InvalidOption, "memory-limit is 0; it must be positive");
        check_non_negative("lambda", self.lambdas())?;
        check_non_negative("penalty-factors", self.penalty_factors())
    }

    fn solver_row(&self) -> Result<&'static (Solver, LossKind, Penalties, bool)> {
        let (solver, loss, penalty) = (self.solver, self.loss.kind(), self.penalty.kind());
        let row = SOLVERS
            .iter()
            .find(|row| (row.0, row.1) == (solver, loss))
            .ok_or_else(|| error!(Unsupported, "solver {solver} does not fit the {loss} loss"))?;
        let fits = match row.2 {
            Penalties::Convex => self.penalty.is_convex(),
            Penalties::WithProx => self.penalty.is_convex() || penalty == PenaltyKind::Lq,
            Penalties::Lq => penalty == PenaltyKind::Lq,
            Penalties::BothLq => self.is_lq(),
            Penalties::All => true,
        };
        let penalty = penalty.name();
        match solver {
            _ if fits => Ok(row),
            Solver::Auto => {
                Err(error!(Unsupported, "the {loss} loss does not go with penalty {penalty}"))
            }
            _ => Err(error!(Unsupported, "solver {solver} does not fit penalty {penalty}")),
        }
    }

    fn is_lq(&self) -> bool {
        matches!(self.penalty.kind(), PenaltyKind::Lq | PenaltyKind::ExclusiveLq)
    }

    fn check_nothing_is_ignored(&self) -> Result<()> {
        let (listed, convex) = (self.lambdas.is_some(), self.penalty.is_convex());
        let (kind, bounded) = (self.penalty.kind(), self.norm_bound.is_some());
        let (penalty, solver) = (("penalty ", kind.name()), ("solver ", self.solver.name()));
        let lq_method =
            !matches!(self.solver, Solver::Auto | Solver::ForwardBackward | Solver::Fista);
        let conflicts = [
            (listed && self.n_lambda.is_some(), "n-lambda", ("", "lambda")),
            (listed && self.lambda_min_ratio.is_some(), "lambda-min-ratio", ("", "lambda")),
            (listed && bounded, "norm-bound", ("", "lambda")),
            (bounded && kind != PenaltyKind::Lq, "norm-bound", penalty),
            (self.gamma.is_some() && self.solver != Solver::Smooth, "gamma", solver),
            (self.alpha != 1.0 && !convex, "alpha", penalty),
            (self.alpha != 1.0 && lq_method, "alpha", solver),
            (self.alpha != 1.0 && bounded, "alpha", ("", "norm-bound")),
            (self.check_curvature && convex, "check-curvature", penalty),
        ];
        match conflicts.iter().find(|conflict| conflict.0) {
            Some((_, option, (noun, name))) => {
                Err(error!(Unsupported, "{option} does not go with {noun}{name}"))
            }
            None => Ok(()),
        }
    }
}

fn check_count(name: &str, count: Option<usize>, most: usize) -> Result<()> {
    let count = count.unwrap_or(1);
    let within = (1..=most).contains(&count);
    ensure!(within, InvalidOption, "{name} is {count}; it must be from 1 to {most}");
    Ok(())
}

fn check_non_negative(name: &str, values: Option<&[f64]>) -> Result<()> {
    let values = values.unwrap_or_default();
    check_finite(name, values).map_err(|cause| error!(InvalidOption, "{cause}"))?;
    match values.iter().position(|&value| value < 0.0) {
        Some(at) => {
            Err(error!(InvalidOption, "{name}[{at}] is {}; it must be at least 0", values[at]))
        }
        None => Ok(()),
    }
}
