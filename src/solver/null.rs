//! The null model: the intercepts and the unpenalised features alone, to full precision.

use super::Start;
use crate::problem::position::Position;
use crate::problem::products::Residuals;
use crate::problem::regulariser::dual_norm;
use crate::problem::stopping::VANISHED_LOSS;
use crate::problem::{Iterate, Problem};
use crate::progress::Monitor;
use crate::quadratic::coordinate::{CoordinateModel, Goal, L1Rule};
use crate::{Result, kernel, memory};
use alloc::vec::Vec;

pub(crate) fn fit(problem: &Problem, monitor: &mut Monitor<'_>) -> Result<Position> {
    let mut iterate = Iterate::zero(problem.columns)?;
    if problem.intercept {
        set_log_priors(problem, &mut iterate.intercepts)?;
    }
    iterate.include(&problem.free)?;
    let mut position = Position::new(problem, iterate)?;
    let priors_are_exact = problem.offsets.is_none() && problem.loss.margin() == Some(0.0);
    if problem.free.is_empty() && (priors_are_exact || !problem.intercept) {
        return Ok(position);
    }
    let (mut model, first_loss) = (CoordinateModel::new(problem)?, position.loss);
    let mut last_decrease = f64::INFINITY;
    for _ in 0..100 {
        model.select(problem, &position.iterate, |_, _, _| true)?;
        model.build(problem, &position.slopes, 0.0)?;
        let goal = Goal { objective: position.loss, error: 0.0 };
        let decrease = model.minimise(problem, &mut L1Rule::unpenalised(), goal, monitor)?;
        let mut target = model.target(&position.iterate)?;
        problem.scores(&target, &mut position.trial_scores);
        let moved = position.line_search(problem, &mut target, 0.0, &|_| Ok(0.0))?.is_some();
        let at_rounding = decrease <= 1e-20 * position.loss && decrease >= 0.25 * last_decrease;
        let vanished = position.loss <= VANISHED_LOSS * first_loss;
        if !moved || at_rounding || vanished || monitor.should_stop(position.scores.len()) {
            break;
        }
        last_decrease = decrease;
    }
    Ok(position)
}

/// A class with no weight, as in a fold, gets a prior too small to matter.
fn set_log_priors(problem: &Problem, intercepts: &mut [f64]) -> Result<()> {
    let mut priors = memory::zeros(problem.columns.max(2))?;
    problem.labels.iter().zip(&problem.shares).for_each(|(&y, share)| priors[y as usize] += share);
    let logit =
        |prior: &mut f64| libm::log(if *prior > 0.0 { *prior } else { 1e-16 }) / problem.nu();
    priors.iter_mut().for_each(|prior| *prior = logit(prior));
    let origin = match problem.columns {
        1 => priors[0],
        classes => priors.iter().sum::<f64>() / classes as f64,
    };
    for (column, intercept) in intercepts.iter_mut().enumerate() {
        *intercept = priors[problem.class_of(column) as usize] - origin;
    }
    Ok(())
}

/// The rows of the null model's gradient, as the penalty sees it, that decide its dual norm.
/// It is empty if the whole gradient is rounding error.
pub(crate) fn gradient(problem: &Problem, slopes: &[f64]) -> Result<Vec<f64>> {
    let (columns, mut residuals) = (problem.columns, Residuals::default());
    residuals.set(problem, &problem.shares, slopes)?;
    let noise = 64.0 * f64::EPSILON * kernel::largest(slopes);
    let features = memory::collect(
        (0..problem.features() as u32).filter(|&t| problem.factors[t as usize] > 0.0),
    )?;
    let (mut kept, mut batch, mut has_signal) = (Vec::new(), Vec::new(), false);
    // The sparse penalties' dual norms are maxima: of a column's entries, or of the rows' lengths.
    let (mut records, mut longest) = (memory::zeros(columns)?, 0.0);
    for features in features.chunks(Residuals::batch(problem)) {
        memory::resize(&mut batch, features.len() * columns, 0.0)?;
        residuals.correlate(problem, features, &mut batch);
        for (&feature, row) in features.iter().zip(batch.chunks_mut(columns)) {
            if !has_signal {
                let mut mass = 0.0;
                problem
                    .x
                    .get(feature as usize)
                    .for_each(|i, x| mass += problem.shares[i] * x.abs());
                has_signal = kernel::largest(row) > noise * mass;
            }
            let factor = problem.factors[feature as usize];
            let length = libm::sqrt(row.iter().map(|g| g * g).sum()) / factor;
            let mut keep = !problem.has_sparse_solver() || length > longest;
            longest = kernel::max(longest, length);
            for (g, record) in row.iter_mut().zip(&mut records) {
                *g /= factor;
                keep |= g.abs() > *record;
                *record = kernel::max(*record, g.abs());
            }
            if keep {
                memory::reserve(&mut kept, columns)?;
                kept.extend_from_slice(row);
            }
        }
    }
    Ok(if has_signal { kept } else { Vec::new() })
}

/// Where a convex path starts, from the null model's loss and gradient.
///
/// A plain norm has a lambda_max, the dual norm `d` of the gradient. Under a power `q` no lambda
/// gives zero, so the path starts where the null model's gap is 1% of its loss:
/// `λ = d·(d(1 − 1/q)/(0.01·loss))^(q−1)`.
pub(crate) fn path_start(problem: &Problem, gradient: &[f64], null_loss: f64) -> Result<Start> {
    let size = dual_norm(problem.penalty, gradient, problem.columns)?;
    let power = problem.penalty.power();
    let growth = libm::pow(size * (1.0 - 1.0 / power) / (0.01 * null_loss), power - 1.0);
    let lambda = (size > 0.0).then_some(size * growth / problem.alpha);
    Ok(Start { null_loss, lambda, is_lambda_max: power == 1.0 })
}
