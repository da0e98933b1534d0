//! The problem as the solvers see it.
//!
//! Rows of weight 0 and empty columns are gone. Each column is `(x − centre)/scale`, at most 1 in
//! size, so no scale of the data can overflow a solver. Its weight is `u = scale·w`, and the penalty
//! sees `factor·u`, where the factor also carries the caller's penalty factor and standardising.
//!
//! Arrays over examples (scores, slopes, offsets) hold one column of the weights after another.

use crate::data::Columns;
use crate::error::ensure;
use crate::kernel::Sum;
use crate::threads::Threads;
use crate::{Dataset, Loss, LossKind, Options, Penalty, Result, Solver, memory};
use alloc::vec::Vec;
mod coefficients;
mod iterate;
pub(crate) mod position;
pub(crate) mod products;
pub(crate) mod regulariser;
pub(crate) mod rows;
mod scaling;
pub(crate) mod softmax;
pub(crate) mod stopping;

pub(crate) use coefficients::Coefficients;
pub(crate) use iterate::Iterate;

pub(crate) struct Problem {
    pub x: Columns,
    pub rows: usize,
    /// The columns of the weights: 1 for two classes.
    pub columns: usize,
    pub labels: Vec<u32>,
    /// The example weights: positive, with sum 1.
    pub shares: Vec<f64>,
    pub offsets: Option<Vec<f64>>,
    pub intercept: bool,
    /// What the penalty multiplies each feature's weights by; 0 for an unpenalised feature.
    pub factors: Vec<f64>,
    /// The unpenalised features, rising.
    pub free: Vec<u32>,
    pub loss: Loss,
    /// The simplest name for the penalty; ridge where alpha is 0. The Lq solvers that start from
    /// a convex fit have the `q = 1` form here.
    pub penalty: Penalty,
    /// 1 where the penalty is ridge.
    pub alpha: f64,
    pub threads: Threads,
    /// The shares' sum without its rounding.
    pub(super) total_share: Sum,
    pub(super) centres: Vec<f64>,
    pub(super) scales: Vec<f64>,
}

impl Problem {
    /// The working memory allowed whatever the memory limit, and the arrays counted against it.
    const WORKSPACE_BYTES: u64 = 8 << 30;
    const ARRAYS: u64 = 8;

    /// The options must have been validated for this data. A class may have no weight.
    pub fn new(data: &Dataset<'_>, options: &Options) -> Result<Self> {
        let (all_shares, columns) = (data.shares()?, data.classes.columns());
        let kept =
            memory::collect((0..data.x.rows() as u32).filter(|&i| all_shares[i as usize] > 0.0))?;
        let rows = kept.len();
        check_workspace(rows, "examples", columns, options)?;
        let offsets = data.offsets.map(|offsets| {
            let at = |k: usize| offsets[kept[k % rows] as usize * columns + k / rows];
            memory::collect((0..rows * columns).map(at))
        });
        let penalty = if options.alpha == 0.0 { Penalty::RIDGE } else { penalty_to_share(options) };
        let penalty = penalty.simplified(columns);
        let mut problem = Self {
            x: Columns::new(&data.x, &kept)?,
            rows,
            columns,
            labels: memory::collect(kept.iter().map(|&i| data.labels[i as usize]))?,
            shares: memory::collect(kept.iter().map(|&i| all_shares[i as usize]))?,
            offsets: offsets.transpose()?,
            intercept: options.intercept,
            factors: Vec::new(),
            free: Vec::new(),
            loss: options.loss,
            penalty,
            alpha: if penalty == Penalty::RIDGE { 1.0 } else { options.alpha },
            threads: Threads::new(options.threads),
            total_share: all_shares.iter().copied().sum(),
            centres: Vec::new(),
            scales: Vec::new(),
        };
        if !problem.has_sparse_solver() {
            check_workspace(problem.features(), "non-empty features", columns, options)?;
        }
        problem.normalise(options)?;
        Ok(problem)
    }

    /// Whether the penalty leaves most features out, so that solvers can skip them.
    pub fn has_sparse_solver(&self) -> bool {
        [Penalty::LASSO, Penalty::EXCLUSIVE, Penalty::GROUP].contains(&self.penalty)
    }

    /// The number of non-empty features.
    pub fn features(&self) -> usize {
        self.x.len()
    }

    /// One column's part of an array over examples.
    #[inline(always)]
    pub fn part<'a, T>(&self, array: &'a [T], column: usize) -> &'a [T] {
        &array[column * self.rows..][..self.rows]
    }

    /// The class that a column of the weights scores.
    #[inline(always)]
    pub fn class_of(&self, column: usize) -> u32 {
        (column + usize::from(self.columns == 1)) as u32
    }

    /// The part of an unpenalised row that a softmax cannot see. Without it the row has mean 0.
    pub fn common_shift(&self, row: &[f64]) -> f64 {
        let is_softmax = self.columns > 1 && self.loss.kind() == LossKind::Log;
        if is_softmax { row.iter().map(|value| value / self.columns as f64).sum() } else { 0.0 }
    }
}

pub(crate) fn check_workspace(
    count: usize,
    noun: &str,
    columns: usize,
    options: &Options,
) -> Result<()> {
    let bytes = count as u64 * columns as u64 * 8 * Problem::ARRAYS;
    let limit = options.memory_limit.max(Problem::WORKSPACE_BYTES);
    ensure!(
        bytes <= limit,
        TooLarge,
        "{count} {noun} by {columns} classes need about {} GiB of working memory; the limit is {} \
         GiB (raise memory-limit to allow more)",
        bytes.div_ceil(1 << 30),
        limit >> 30
    );
    Ok(())
}

/// The penalty for the convex solvers to see. Method 3 and the search start from its `q = 1` form.
fn penalty_to_share(options: &Options) -> Penalty {
    match options.solver {
        Solver::LinearBound | Solver::Search
            if options.penalty.kind() == crate::PenaltyKind::ExclusiveLq =>
        {
            Penalty::EXCLUSIVE
        }
        Solver::LinearBound | Solver::Search => Penalty::LASSO,
        _ => options.penalty,
    }
}
