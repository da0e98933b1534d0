//! The null model: the intercepts and the unpenalised features alone, to full precision.

use super::Start;
use super::certificate::Certifier;
use crate::design::Residuals;
use crate::penalty::NormSum;
use crate::problem::{Iterate, Position, Problem, VANISHED_LOSS};
use crate::progress::Monitor;
use crate::quadratic::coordinate::{CoordinateModel, L1Rule, SweepGoal};
use crate::{Result, kernel, memory};
use alloc::vec::Vec;

/// Newton's method needs a few steps, unless the unpenalised features separate the classes.
const MOST_STEPS: usize = 100;
/// The steps are at rounding once they gain under this share of the loss, and no longer fall to this
/// share of the last.
const NEGLIGIBLE_GAIN: f64 = 1e-20;
const SLOW_FALL: f64 = 0.25;
/// A gradient is noise if it is within this share of the sizes of its terms.
const NOISE: f64 = 64.0 * f64::EPSILON;

pub(crate) fn fit(problem: Problem<'_>, monitor: &mut Monitor<'_>) -> Result<Position> {
    let (view, mut iterate) = (problem.view, Iterate::zero(problem.columns)?);
    let intercepts_are_exact = !view.intercept
        || problem.loss.null_intercepts(problem.targets, &mut iterate.intercepts)?;
    iterate.include(&view.free)?;
    let mut position = Position::new(problem, iterate)?;
    if view.free.is_empty() && intercepts_are_exact {
        return Ok(position);
    }
    let (mut model, first_loss) = (CoordinateModel::new(problem)?, position.loss);
    let mut last_decrease = f64::INFINITY;
    for _ in 0..MOST_STEPS {
        model.select(problem, &position.iterate, |_, _, _| true)?;
        model.build(problem, &position.slopes)?;
        let goal = SweepGoal { objective: position.loss, error: 0.0, deflation: None };
        let decrease = model.minimise(problem, &mut L1Rule::unpenalised(view), goal, monitor)?;
        let mut target = model.target(&position.iterate)?;
        target.confine(view);
        problem.scores(&target, &mut position.trial_scores);
        let moved = position.line_search(problem, &mut target, 0.0, &|_| Ok(0.0))?.is_some();
        let at_rounding =
            decrease <= NEGLIGIBLE_GAIN * position.loss && decrease >= SLOW_FALL * last_decrease;
        let vanished = position.loss <= VANISHED_LOSS * first_loss;
        if !moved || at_rounding || vanished || monitor.should_stop(position.scores.len()) {
            break;
        }
        last_decrease = decrease;
    }
    Ok(position)
}

/// The rows of the null model's gradient, as the penalty sees it, that decide its dual norm.
/// It is empty if the whole gradient is rounding error.
pub(crate) fn gradient(problem: Problem<'_>, slopes: &[f64]) -> Result<Vec<f64>> {
    let (columns, mut residuals) = (problem.columns, Residuals::default());
    residuals.set_from_slopes(problem.view, slopes)?;
    let noise = NOISE * problem.targets.reduction.max_of(kernel::largest(slopes));
    let (features, regulariser) = (penalised_features(problem)?, &problem.regulariser);
    let keeps_all = !regulariser.allows_screening() || regulariser.has_groups();
    let (mut kept, mut batch, mut has_signal) = (Vec::new(), Vec::new(), false);
    // Under screening, dual norms are maxima: of a column's entries, or of the rows' lengths.
    let (mut records, mut longest) = (memory::zeros(columns)?, 0.0);
    for features in features.chunks(Residuals::batch(problem.view)) {
        memory::resize(&mut batch, features.len() * columns, 0.0)?;
        residuals.correlate(problem.view, features, &mut batch);
        let rows = features.iter().zip(batch.chunks_mut(columns));
        rows.for_each(|(&feature, row)| problem.view.mask(feature as usize, row));
        has_signal = has_signal || is_above_noise(problem, features, &batch, noise)?;
        for (&feature, row) in features.iter().zip(batch.chunks_mut(columns)) {
            let factor = problem.view.factors[feature as usize];
            let length = libm::sqrt(row.iter().map(|g| g * g).sum()) / factor;
            let mut keep = keeps_all || length > longest;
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

/// Whether some feature's gradient is above `noise` times its mean magnitude, which is at most 1.
fn is_above_noise(
    problem: Problem<'_>,
    features: &[u32],
    gradient: &[f64],
    noise: f64,
) -> Result<bool> {
    if kernel::largest(gradient) > noise {
        return Ok(true);
    }
    let mass = |&t: &u32| [problem.view.column(t as usize).absolute_dot(&problem.targets.shares)];
    let masses = problem.targets.reduction.sums(features.iter().map(mass))?;
    let mut rows = gradient.chunks(problem.columns).zip(masses);
    Ok(rows.any(|(row, [mass])| kernel::largest(row) > noise * mass))
}

/// Fits the null model of a convex problem, tells the certifier of it, and says where a path starts.
pub(super) fn start(
    problem: Problem<'_>,
    certifier: &mut Certifier,
    monitor: &mut Monitor<'_>,
) -> Result<(Position, Start)> {
    let (position, regulariser) = (fit(problem, monitor)?, &problem.regulariser);
    let gradient = gradient(problem, &position.slopes)?;
    certifier.thresholds.observe(&gradient);
    let start = match regulariser.has_groups() && !gradient.is_empty() {
        true => start_with_groups(problem, &gradient, position.loss)?,
        false => Start::new(regulariser, regulariser.dual_norm(&gradient)?, position.loss),
    };
    Ok((position, start))
}

/// A group term has a lambda_max. Beside an exclusive term, the path starts there or where that term's
/// own would, whichever is lower.
fn start_with_groups(problem: Problem<'_>, gradient: &[f64], null_loss: f64) -> Result<Start> {
    let sum =
        NormSum::new(&problem.regulariser, &problem.view.groups, &penalised_features(problem)?)?;
    let lambda_max = (sum.group > 0.0).then(|| sum.dual_norm(gradient)).transpose()?;
    if sum.exclusive == 0.0 {
        return Ok(Start {
            null_loss,
            lambda: lambda_max,
            is_lambda_max: true,
            lambda_max_above: None,
        });
    }
    let start = Start::new(&problem.regulariser, sum.dual_of_sets(gradient)?, null_loss);
    let lambda = start.lambda.map(|lambda| lambda.min(lambda_max.unwrap_or(lambda)));
    Ok(Start { lambda, lambda_max_above: lambda_max, ..start })
}

fn penalised_features(Problem { view, .. }: Problem<'_>) -> Result<Vec<u32>> {
    memory::collect((0..view.features() as u32).filter(|&t| view.factors[t as usize] > 0.0))
}
