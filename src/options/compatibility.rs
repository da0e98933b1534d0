//! The range of each option, and the one table of what goes with what.

use super::{Options, Solver};
use crate::error::{check_finite, ensure, error};
use crate::{Classes, LossKind, Penalty, PenaltyKind, Result};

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
    (Solver::Auto, LossKind::SquaredHinge, Penalties::Convex, true),
    (Solver::ForwardBackward, LossKind::SquaredHinge, Penalties::Convex, true),
    (Solver::Fista, LossKind::SquaredHinge, Penalties::Convex, true),
    (Solver::ForwardBackward, LossKind::Log, Penalties::WithProx, true),
    (Solver::Fista, LossKind::Log, Penalties::WithProx, true),
    (Solver::Smooth, LossKind::Log, Penalties::Lq, false),
    (Solver::QuadraticBound, LossKind::Log, Penalties::Lq, false),
    (Solver::LinearBound, LossKind::Log, Penalties::Lq, true),
    (Solver::Search, LossKind::Log, Penalties::BothLq, true),
    (Solver::LassoStart, LossKind::Log, Penalties::Lq, true),
];

/// The penalties that each of these options goes with. All need a smooth loss and the default solver.
const TAKE_GROUPS: &[PenaltyKind] = &[PenaltyKind::Group, PenaltyKind::Exclusive];
const TAKE_GROUP_RATIO: &[PenaltyKind] = &[PenaltyKind::Lasso, PenaltyKind::Exclusive];
const TAKE_BOUNDS: &[PenaltyKind] = &[
    PenaltyKind::Exclusive,
    PenaltyKind::Lasso,
    PenaltyKind::Group,
    PenaltyKind::Ridge,
    PenaltyKind::ExclusiveFeature,
];

/// An option that was given, and what it does not go with: a noun and a name.
type Conflict<'a> = (bool, &'a str, (&'a str, &'a str));

impl Options {
    pub(crate) fn takes_group_ratio(penalty: Penalty) -> bool {
        TAKE_GROUP_RATIO.contains(&penalty.kind())
    }

    pub(crate) fn takes_groups(penalty: Penalty, has_group_ratio: bool) -> bool {
        TAKE_GROUPS.contains(&penalty.kind()) || has_group_ratio && Self::takes_group_ratio(penalty)
    }

    /// Checks every option's range, and that the options go together.
    pub fn validate(&self) -> Result<()> {
        self.check_ranges()?;
        self.solver_row()?;
        self.check_penalty_parts()?;
        self.check_is_sparse(Classes::MAX)?;
        self.check_nothing_is_ignored()
    }

    /// [`Self::validate`], and the checks that need the data's shape.
    pub(crate) fn validate_for(&self, features: usize, classes: &Classes) -> Result<()> {
        self.validate()?;
        let (solver, is_multi_label) = (self.solver, classes.is_multi_label());
        refuse_first(&[
            (
                is_multi_label && self.is_lq(),
                "multi-label",
                ("penalty ", self.penalty.kind().name()),
            ),
            (is_multi_label && self.has_class_weights(), "multi-label", ("", "class-weights")),
        ])?;
        self.warm_start.iter().try_for_each(|start| start.class_positions(classes).map(drop))?;
        self.check_is_sparse(classes.columns())?;
        let classes = classes.len();
        let weights = self.class_weights().map_or(classes, <[f64]>::len);
        ensure!(
            weights == classes,
            InvalidOption,
            "there are {weights} class weights for {classes} classes"
        );
        ensure!(
            classes == 2 || self.solver_row()?.3,
            Unsupported,
            "solver {solver} fits two classes only, and the data has {classes}"
        );
        self.check_lengths(features)
    }

    /// Checks the lists that have a value for each feature.
    pub(crate) fn check_lengths(&self, features: usize) -> Result<()> {
        let for_each =
            |bounds: Option<&[f64]>| bounds.map(<[f64]>::len).filter(|&count| count != 1);
        for (count, noun) in [
            (self.penalty_factors().map(<[f64]>::len), "penalty factors"),
            (self.groups().map(<[u32]>::len), "group labels"),
            (for_each(self.lower()), "lower bounds"),
            (for_each(self.upper()), "upper bounds"),
        ] {
            let count = count.unwrap_or(features);
            ensure!(
                count == features,
                InvalidOption,
                "there are {count} {noun} for {features} features"
            );
        }
        check_excluded(self.excluded().unwrap_or_default(), features)
    }

    pub(crate) fn check_ranges(&self) -> Result<()> {
        let check =
            |name: &str, value: Option<f64>, holds: fn(f64) -> bool, range: &str| match value {
                Some(v) if !holds(v) => {
                    Err(error!(InvalidOption, "{name} is {v}; it must be {range}"))
                }
                _ => Ok(()),
            };
        let (fraction, positive) = (|v| v > 0.0 && v < 1.0, |v| v > 0.0 && v < f64::INFINITY);
        check("alpha", Some(self.alpha), |v| (0.0..=1.0).contains(&v), "from 0 to 1")?;
        check("group-ratio", self.group_ratio, |v| (0.0..=1.0).contains(&v), "from 0 to 1")?;
        check_each("lower", self.lower(), |v| v <= 0.0, "at most 0")?;
        check_each("upper", self.upper(), |v| v >= 0.0, "at least 0")?;
        check_each("class-weights", self.class_weights(), positive, "positive and finite")?;
        check("tol", self.tol, fraction, "above 0 and below 1")?;
        check("lambda-min-ratio", self.lambda_min_ratio, fraction, "above 0 and below 1")?;
        check("gamma", self.gamma, positive, "positive and finite")?;
        check("norm-bound", self.norm_bound, positive, "positive and finite")?;
        check("relax-strength", self.relax_strength, positive, "positive and finite")?;
        check_count("n-lambda", self.n_lambda, Self::MAX_LAMBDAS)?;
        check_count("the number of lambdas", self.lambdas().map(<[f64]>::len), Self::MAX_LAMBDAS)?;
        check_count("threads", Some(self.threads), Self::MAX_THREADS)?;
        for (name, count) in [
            ("max-iter", self.max_iter),
            ("max-nonzeros", self.max_nonzeros),
            ("max-features", self.max_features),
            ("max-path-features", self.max_path_features),
        ] {
            ensure!(count != Some(0), InvalidOption, "{name} is 0; it must be at least 1");
        }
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

    fn has_class_weights(&self) -> bool {
        self.class_weights.is_some() || self.balanced_classes
    }

    /// Each option that makes a penalty composite: whether it is given, and whether it suits the penalty.
    fn penalty_parts(&self) -> [(&'static str, bool, bool); 4] {
        let is_finite =
            |bounds: Option<&[f64]>| bounds.unwrap_or_default().iter().any(|v| v.is_finite());
        let (has_ratio, takes_bounds) =
            (self.group_ratio.is_some(), TAKE_BOUNDS.contains(&self.penalty.kind()));
        [
            ("group-ratio", has_ratio, Self::takes_group_ratio(self.penalty)),
            ("groups", self.groups.is_some(), Self::takes_groups(self.penalty, has_ratio)),
            ("lower", is_finite(self.lower()), takes_bounds),
            ("upper", is_finite(self.upper()), takes_bounds),
        ]
    }

    pub(crate) fn check_penalty_parts(&self) -> Result<()> {
        let kind = self.penalty.kind();
        ensure!(
            kind != PenaltyKind::Lasso || self.groups.is_none() || self.group_ratio.is_some(),
            Unsupported,
            "groups does not go with penalty lasso, unless group-ratio is given"
        );
        refuse_first(
            &self.penalty_parts().map(|(name, is_given, suits)| {
                (is_given && !suits, name, ("penalty ", kind.name()))
            }),
        )
    }

    /// Budgets and refits need a penalty that sets weights to 0, where they have so many columns.
    fn check_is_sparse(&self, columns: usize) -> Result<()> {
        let regulariser = self.regulariser(columns);
        let (is_dense, keeps_features) =
            (regulariser.keeps_every_weight(), regulariser.keeps_every_feature());
        let conflicts = [
            (self.max_nonzeros.is_some() && is_dense, "max-nonzeros", "weight"),
            (self.max_features.is_some() && keeps_features, "max-features", "feature"),
            (self.max_path_features.is_some() && keeps_features, "max-path-features", "feature"),
            (self.relaxes() && is_dense, "relax", "weight"),
        ];
        let Some((_, option, noun)) = conflicts.iter().find(|conflict| conflict.0) else {
            return Ok(());
        };
        ensure!(
            self.alpha > 0.0,
            Unsupported,
            "{option} does not go with alpha 0, which keeps every {noun}; raise alpha"
        );
        let (penalty, circumstance) =
            (self.penalty, if columns == 1 { " for two classes" } else { "" });
        Err(error!(
            Unsupported,
            "{option} does not go with penalty {penalty}, which{circumstance} keeps every {noun}; use \
             exclusive, lasso, group, lq or exclusive-lq"
        ))
    }

    fn check_nothing_is_ignored(&self) -> Result<()> {
        let (listed, convex) = (self.lambdas.is_some(), self.penalty.is_convex());
        let (kind, bounded) = (self.penalty.kind(), self.norm_bound.is_some());
        let (penalty, solver) = (("penalty ", kind.name()), ("solver ", self.solver.name()));
        let lq_method =
            !matches!(self.solver, Solver::Auto | Solver::ForwardBackward | Solver::Fista);
        let (is_hinge, hinge) =
            (self.loss.kind() == LossKind::Hinge, ("", "the hinge loss; use squared-hinge"));
        for (name, is_given, _) in self.penalty_parts() {
            refuse_first(&[
                (is_given && is_hinge, name, hinge),
                (is_given && self.solver != Solver::Auto, name, solver),
            ])?;
        }
        refuse_first(&[
            (
                self.class_weights.is_some() && self.balanced_classes,
                "class-weights",
                ("", "balanced-classes"),
            ),
            (self.warm_start.is_some() && bounded, "warm-start", ("", "norm-bound")),
            (self.max_nonzeros.is_some() && bounded, "max-nonzeros", ("", "norm-bound")),
            (self.max_features.is_some() && bounded, "max-features", ("", "norm-bound")),
            (self.max_path_features.is_some() && bounded, "max-path-features", ("", "norm-bound")),
            (self.relaxes() && bounded, "relax", ("", "norm-bound")),
            (self.relaxes() && self.check_curvature, "relax", ("", "check-curvature")),
            (self.relaxes() && is_hinge, "relax", hinge),
            (listed && self.n_lambda.is_some(), "n-lambda", ("", "lambda")),
            (listed && self.lambda_min_ratio.is_some(), "lambda-min-ratio", ("", "lambda")),
            (listed && bounded, "norm-bound", ("", "lambda")),
            (bounded && kind != PenaltyKind::Lq, "norm-bound", penalty),
            (self.gamma.is_some() && self.solver != Solver::Smooth, "gamma", solver),
            (self.alpha != 1.0 && !convex, "alpha", penalty),
            (self.alpha != 1.0 && lq_method, "alpha", solver),
            (self.alpha != 1.0 && bounded, "alpha", ("", "norm-bound")),
            (self.check_curvature && convex, "check-curvature", penalty),
        ])
    }
}

pub(crate) fn check_excluded(excluded: &[u32], features: usize) -> Result<()> {
    match excluded.iter().find(|&&feature| feature as usize >= features) {
        Some(feature) => Err(error!(
            InvalidOption,
            "excluded has the feature {feature}, but there are {features}, counted from 0"
        )),
        None => Ok(()),
    }
}

fn refuse_first(conflicts: &[Conflict<'_>]) -> Result<()> {
    match conflicts.iter().find(|conflict| conflict.0) {
        Some((_, option, (noun, name))) => {
            Err(error!(Unsupported, "{option} does not go with {noun}{name}"))
        }
        None => Ok(()),
    }
}

fn check_each(
    name: &str,
    values: Option<&[f64]>,
    holds: fn(f64) -> bool,
    range: &str,
) -> Result<()> {
    let values = values.unwrap_or_default();
    match (values.iter().position(|&value| !holds(value)), values) {
        (None, _) => Ok(()),
        (Some(_), [value]) => Err(error!(InvalidOption, "{name} is {value}; it must be {range}")),
        (Some(at), _) => {
            Err(error!(InvalidOption, "{name}[{at}] is {}; it must be {range}", values[at]))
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
