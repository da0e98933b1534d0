//! The flags that make up the core's `Options`.

use crate::failure::{Failure, Outcome};
use crate::given_options::number_in;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use proxfit::selection::Selection;
use proxfit::{Grouping, Loss, LossKind, Options, Penalty, PenaltyKind, Solver};
use std::path::PathBuf;
use std::str::FromStr;

const PENALTIES: &str = "\
The penalty, and what it selects [default: exclusive]. cv compares a
list of them, and lists of --q, --alpha and --group-ratio too
  exclusive          a few features for each class, and no class left empty
  lasso              few weights overall
  group              few features, shared by all classes
  ridge              nothing
  exclusive-feature  few classes for each feature
  group-class        whole classes
  mixed              any lp,q norm: see --p, --q, --by and --unpowered
  lq                 very few weights; not convex
  exclusive-lq       very few weights for each class; not convex";

#[derive(Args)]
pub struct ModelOptions {
    #[arg(long, value_name = "NAME", value_delimiter = ',', help = PENALTIES, help_heading = "Penalty")]
    #[arg(value_parser = choice(PenaltyKind::ALL, PenaltyKind::name), hide_possible_values = true)]
    penalty: Vec<PenaltyKind>,
    /// mixed: the exponent within each group, from 1 to inf [default: 1]
    #[arg(long, value_name = "X", help_heading = "Penalty")]
    p: Option<f64>,
    /// mixed: the exponent across groups, from 1 to inf [default: 2]. lq
    /// and exclusive-lq: the exponent, above 0 and up to 1
    /// [default: chosen from the data for lq; 0.5 for exclusive-lq, or with
    /// --solver, --norm-bound or fit --lambda]
    #[arg(long, value_name = "X", help_heading = "Penalty", verbatim_doc_comment)]
    #[arg(value_delimiter = ',')]
    q: Vec<f64>,
    /// mixed: whether each class or each feature is a group [default: class]
    #[arg(
        long,
        value_name = "class|feature",
        help_heading = "Penalty",
        hide_possible_values = true
    )]
    #[arg(value_parser = choice(&[Grouping::Class, Grouping::Feature], Grouping::name))]
    by: Option<Grouping>,
    /// mixed: the plain norm, in place of norm^q / q
    #[arg(long, help_heading = "Penalty")]
    unpowered: bool,
    /// Mix in ridge: alpha * penalty + (1 - alpha) * ridge [default: 1]
    #[arg(long, value_name = "X", value_delimiter = ',', help_heading = "Penalty")]
    alpha: Vec<f64>,
    /// lasso and exclusive: (1 - X) * penalty + X * group
    #[arg(long, value_name = "X", value_delimiter = ',', help_heading = "Penalty")]
    group_ratio: Vec<f64>,
    /// group, exclusive and --group-ratio: a group's name for each feature,
    /// one a line; or columns, to group the levels of a table's text columns
    #[arg(long, value_name = "FILE|columns", help_heading = "Penalty", verbatim_doc_comment)]
    pub groups: Option<PathBuf>,
    /// The least weight, at most 0; or a file with one for each feature
    #[arg(long, value_name = "X|FILE", allow_hyphen_values = true, help_heading = "Penalty")]
    pub lower: Option<PathBuf>,
    /// The greatest weight, at least 0; or a file with one for each feature
    #[arg(long, value_name = "X|FILE", help_heading = "Penalty")]
    pub upper: Option<PathBuf>,
    /// One factor for each feature, one a line; 0 leaves a feature
    /// unpenalised
    #[arg(long, value_name = "FILE", help_heading = "Penalty", verbatim_doc_comment)]
    pub penalty_factors: Option<PathBuf>,
    /// Penalise as if each feature had unit standard deviation. Weights
    /// keep the original scale
    #[arg(long, help_heading = "Penalty", verbatim_doc_comment)]
    standardize: bool,

    /// The loss [default: log]
    #[arg(long, value_name = "NAME", help_heading = "Loss")]
    #[arg(value_parser = choice(LossKind::ALL, LossKind::name))]
    loss: Option<LossKind>,
    /// log: the margin; 0 gives the softmax [default: 0]
    #[arg(long, value_name = "X", help_heading = "Loss")]
    margin: Option<f64>,
    /// log: the sharpness [default: 1]
    #[arg(long, value_name = "X", help_heading = "Loss")]
    nu: Option<f64>,
    /// Fit no intercept
    #[arg(long, help_heading = "Loss")]
    no_intercept: bool,

    /// Fit these lambdas in place of a path. The loss is a mean, as in
    /// glmnet
    #[arg(long, value_name = "X[,X...]", value_delimiter = ',', help_heading = "Path")]
    #[arg(verbatim_doc_comment)]
    lambda: Option<Vec<f64>>,
    /// The length of the path
    /// [default: 100, or 20 where solutions are dense, or 40 for exclusive-lq;
    /// more if some features are far smaller]
    #[arg(long, value_name = "N", help_heading = "Path", verbatim_doc_comment)]
    n_lambda: Option<usize>,
    /// The last lambda over the first. Without it, a path ends once the
    /// loss is nearly gone
    #[arg(long, value_name = "X", help_heading = "Path", verbatim_doc_comment)]
    lambda_min_ratio: Option<f64>,
    /// lq: in place of a path, the best model found whose Lq norm is at
    /// most this
    #[arg(long, value_name = "X", help_heading = "Path", verbatim_doc_comment)]
    norm_bound: Option<f64>,
    /// End the path before its weights take more than this, such as 500M
    /// [default: 2G]
    #[arg(long, value_name = "BYTES", value_parser = bytes, help_heading = "Path")]
    #[arg(verbatim_doc_comment)]
    memory_limit: Option<u64>,

    /// End the path as near as possible below this many non-zero weights.
    /// Intercepts do not count
    #[arg(long, value_name = "N", help_heading = "Small models", verbatim_doc_comment)]
    max_nonzeros: Option<usize>,
    /// The same for the features that have a non-zero weight
    #[arg(long, value_name = "N", help_heading = "Small models")]
    max_features: Option<usize>,
    /// The same for the features in use anywhere on the path so far
    #[arg(long, value_name = "N", help_heading = "Small models")]
    max_path_features: Option<usize>,
    /// Refit the non-zero weights of each fit, to undo their shrinkage. cv
    /// chooses whether, and how strongly
    #[arg(long, help_heading = "Small models", verbatim_doc_comment)]
    relax: bool,
    /// Refit with a ridge penalty at this lambda
    /// [default: a weak one that suits the data's scale]
    #[arg(long, value_name = "X", help_heading = "Small models", verbatim_doc_comment)]
    relax_strength: Option<f64>,

    /// The algorithm: auto, forward-backward or fista; for lq also smooth,
    /// quadratic-bound, linear-bound, search or lasso-start [default: auto]
    #[arg(long, value_name = "NAME", help_heading = "Solver", verbatim_doc_comment)]
    #[arg(value_parser = choice(Solver::ALL, Solver::name), hide_possible_values = true)]
    solver: Option<Solver>,
    /// A convex fit has converged when gap <= tol * objective
    /// [default: 1e-4; hinge: 1e-3]
    #[arg(long, value_name = "X", help_heading = "Solver", verbatim_doc_comment)]
    tol: Option<f64>,
    /// Start each fit from this model's fit at the nearest lambda
    #[arg(long, value_name = "MODEL", help_heading = "Solver")]
    pub warm_start: Option<PathBuf>,
    /// The most iterations at one lambda
    #[arg(long, value_name = "N", help_heading = "Solver")]
    max_iter: Option<usize>,
    /// The threads to use. The result does not depend on it
    /// [default: every core]
    #[arg(long, value_name = "N", help_heading = "Solver", verbatim_doc_comment)]
    pub threads: Option<usize>,
    /// The smoothing constant of --solver smooth
    #[arg(long, value_name = "X", help_heading = "Solver")]
    gamma: Option<f64>,
    /// Keep the objective after each iteration, and print it
    #[arg(long, help_heading = "Solver")]
    trace: bool,
    /// lq: compute the smallest eigenvalue of the Hessian on the support
    #[arg(long, help_heading = "Solver")]
    check_curvature: bool,
}

impl ModelOptions {
    /// The checked options, with stand-ins for those that are in files.
    pub fn to_options(&self) -> Outcome<(Options, Lists)> {
        self.build().map_err(Failure::usage)
    }

    fn build(&self) -> proxfit::Result<(Options, Lists)> {
        let kinds =
            if self.penalty.is_empty() { &[PenaltyKind::default()] } else { &self.penalty[..] };
        let penalties = Penalty::each_from_parts(kinds, self.p, &self.q, self.by, self.unpowered)?;
        let loss = self.loss.unwrap_or(LossKind::Log);
        let mut options = Options::new()
            .with_penalty(penalties[0])
            .with_loss(Loss::from_parts(loss, self.margin, self.nu)?)
            .with_intercept(!self.no_intercept)
            .with_standardize(self.standardize)
            .with_threads(self.threads.unwrap_or_else(every_core))
            .with_relax(self.relax)
            .with_trace(self.trace)
            .with_check_curvature(self.check_curvature);
        options = given(options, self.alpha.first().copied(), Options::with_alpha);
        options = given(options, self.group_ratio.first().copied(), Options::with_group_ratio);
        options = given(options, self.groups.as_ref().map(|_| []), Options::with_groups);
        let bound = |path: &PathBuf| [number_in(path).unwrap_or(0.0)];
        options = given(options, self.lower.as_ref().map(bound), Options::with_lower);
        options = given(options, self.upper.as_ref().map(bound), Options::with_upper);
        options = given(options, self.lambda.clone(), Options::with_lambdas);
        options = given(options, self.n_lambda, Options::with_n_lambda);
        options = given(options, self.lambda_min_ratio, Options::with_lambda_min_ratio);
        options = given(options, self.norm_bound, Options::with_norm_bound);
        options = given(options, self.memory_limit, Options::with_memory_limit);
        options = given(options, self.max_nonzeros, Options::with_max_nonzeros);
        options = given(options, self.max_features, Options::with_max_features);
        options = given(options, self.max_path_features, Options::with_max_path_features);
        options = given(options, self.relax_strength, Options::with_relax_strength);
        options = given(options, self.solver, Options::with_solver);
        options = given(options, self.tol, Options::with_tol);
        options = given(options, self.max_iter, Options::with_max_iter);
        options = given(options, self.gamma, Options::with_gamma);
        let lists =
            Lists { penalties, alphas: self.alpha.clone(), group_ratios: self.group_ratio.clone() };
        lists.selection().validate(&options)?;
        Ok((options, lists))
    }
}

/// The values of the flags that `cv` can compare. The options have the first of each.
pub struct Lists {
    penalties: Vec<Penalty>,
    alphas: Vec<f64>,
    group_ratios: Vec<f64>,
}

impl Lists {
    pub fn has_several(&self) -> bool {
        self.penalties.len().max(self.alphas.len()).max(self.group_ratios.len()) > 1
    }

    pub fn selection(&self) -> Selection<'_> {
        fn several<T>(list: &[T]) -> Option<&[T]> {
            (list.len() > 1).then_some(list)
        }
        let mut selection =
            given(Selection::new(), several(&self.penalties), Selection::with_penalties);
        selection = given(selection, several(&self.alphas), Selection::with_alphas);
        given(selection, several(&self.group_ratios), Selection::with_group_ratios)
    }
}

/// Applies a builder's setter, if its flag was given.
pub fn given<B, T>(builder: B, value: Option<T>, set: impl FnOnce(B, T) -> B) -> B {
    match value {
        Some(value) => set(builder, value),
        None => builder,
    }
}

pub fn every_core() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from).min(Options::MAX_THREADS)
}

/// Parses one of the core's named choices, so that help and suggestions list them.
pub fn choice<T>(
    all: &[T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> + use<T>
where
    T: FromStr<Err = proxfit::Error> + Copy + Send + Sync + 'static,
{
    PossibleValuesParser::new(all.iter().copied().map(name)).try_map(|text| text.parse())
}

fn bytes(text: &str) -> Result<u64, &'static str> {
    let text = text.to_ascii_uppercase();
    let (count, unit) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
    let unit = unit.strip_suffix("IB").or(unit.strip_suffix('B')).unwrap_or(unit);
    let power = ["", "K", "M", "G", "T"].iter().position(|&known| known == unit);
    match (count.parse::<f64>(), power) {
        (Ok(count), Some(power)) if count >= 0.0 => Ok((count * 1024f64.powi(power as i32)) as u64),
        _ => Err("it must be a size such as 1000000, 500M or 2G"),
    }
}
