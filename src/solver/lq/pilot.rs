//! Chooses `q` from the data, by a few fits to all of it.
//!
//! A small `q` separates wide data with a few features and predicts badly, and a `q` near 1 is just the
//! lasso. Where the middle lies depends on how many features are nearly tied, so it is measured.

use super::descent::prune;
use super::point::LqPoint;
use super::run::LqRun;
use super::shape::Shape;
use crate::problem::{AnyProblem, Iterate, Problem};
use crate::progress::Monitor;
use crate::solver::Method;
use crate::solver::newton::Newton;
use crate::{Options, Result, memory};
use alloc::vec::Vec;

/// The values of `q` to choose from. Each step up adds about a twentieth of the lasso's weights. Below
/// the first, held-out errors on wide data rise quickly.
const EXPONENTS: [f64; 7] = [0.85, 0.88, 0.9, 0.92, 0.94, 0.96, 0.97];
/// The share of the lasso's weights that the pilot may keep: half, less room for its error.
const SHARE_OF_LASSO: f64 = 0.45;
/// The pilot's lambdas over the lasso's lambda_max. Cross-validation on wide data chooses near these.
const DEPTHS: [f64; 3] = [0.25, 0.1, 0.04];

/// The largest of [`EXPONENTS`] that keeps at most [`SHARE_OF_LASSO`] of its weights, or else the least.
/// The problem and the options are the lasso's.
pub(crate) fn choose_exponent(
    lasso: AnyProblem<'_>,
    options: &Options,
    monitor: &mut Monitor<'_>,
) -> Result<f64> {
    let Some(problem) = lasso.smooth() else { return Ok(EXPONENTS[0]) };
    let (fits, mut allowed) = (lasso_fits(problem, options, monitor)?, 0.0);
    for (_, fit) in &fits {
        allowed += SHARE_OF_LASSO
            * fit.penalised(problem.view)?.iter().filter(|&&w| w != 0.0).count() as f64;
    }
    let (mut low, mut high) = (0, if allowed > 0.0 { EXPONENTS.len() } else { 1 });
    while high - low > 1 {
        let (middle, mut kept) = (low.midpoint(high), 0);
        for (lambda, fit) in &fits {
            let run = &mut LqRun::new(*lambda, options, usize::MAX, monitor);
            kept += weights_kept(problem, fit, EXPONENTS[middle], run)?;
        }
        (low, high) = if kept as f64 <= allowed { (middle, high) } else { (low, middle) };
    }
    Ok(EXPONENTS[low])
}

/// Each of the pilot's lambdas, with its fit. There are none if the data has no signal.
fn lasso_fits(
    problem: Problem<'_>,
    options: &Options,
    monitor: &mut Monitor<'_>,
) -> Result<Vec<(f64, Iterate)>> {
    let (mut lasso, mut fits) = (Newton::new(problem, options)?, Vec::new());
    let lambda_max = lasso.start(monitor)?.lambda.unwrap_or(0.0);
    for lambda in DEPTHS.map(|depth| depth * lambda_max).into_iter().filter(|l| l.is_normal()) {
        lasso.solve(lambda, monitor)?;
        memory::push(&mut fits, (lambda, lasso.iterate().try_clone()?))?;
    }
    Ok(fits)
}

/// How many weights are left of a lasso `fit` at the run's lambda. It moves to the lambda at which
/// both penalties resist a stretch of that fit equally, so that the data's units do not matter.
fn weights_kept(
    problem: Problem<'_>,
    fit: &Iterate,
    q: f64,
    run: &mut LqRun<'_, '_>,
) -> Result<usize> {
    let shape = |q| Shape { q, exclusive: false };
    let size = |q| LqPoint::new(problem, shape(q), fit).map(|point| point.size());
    run.lambda *= size(1.0)? / (q * size(q)?);
    if !run.lambda.is_normal() {
        return Ok(0);
    }
    let mut point = LqPoint::new(problem, shape(q), fit)?;
    prune(&mut point, run)?;
    Ok(point.weights.iter().filter(|weight| weight.is_penalised()).count())
}
