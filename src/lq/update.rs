//! One step of Kabán and Durrant's Method 2.

use crate::error::{check_finite, check_length, check_number, ensure, error};
use crate::norm::groups::check_size;
use crate::problem::{AnyProblem, Coefficients, Iterate};
use crate::progress::Monitor;
use crate::solver::lq::ridge::{RidgeBound, spread};
use crate::{Dataset, Options, Penalty, Result, memory};
use alloc::vec::Vec;
use core::ops::ControlFlow;

/// An iterative solve cuts its residual by this factor, which is nearly to rounding.
const REDUCTION: f64 = 1e-12;

/// One variational update for two classes and the objective `mean logistic loss + lambda Σ|w|^q`.
/// Returns that objective at the new point.
///
/// It bounds the penalty by [`quadratic_bound`](super::quadratic_bound) at `eta`, and the loss by
/// [`jaakkola_jordan_bound`](super::jaakkola_jordan_bound) at the scores of `weights` and
/// `intercept` (`None` for a model without one). It moves those two to the minimum of the bound,
/// and sets `eta` to the magnitudes of the new weights. So from the second call on, the objective
/// never rises. A weight whose `eta` is 0 becomes 0 for good: start from `eta = 1`.
///
/// A weight whose penalty has next to no curvature (as when `lambda` is 0) is tied lightly to its
/// old value, which keeps the system regular. After an error nothing has changed.
///
/// ```
/// use proxfit::{Classes, Dataset, Matrix, lq};
///
/// let classes = Classes::numbered(2)?;
/// let data = Dataset::new(Matrix::row_major(2, 1, &[1.0, -1.0])?, &[1, 0], &classes)?;
/// let (mut eta, mut weights) = ([1.0], [0.0]);
/// for _ in 0..200 {
///     lq::variational_update(&data, 0.3, 0.5, &mut eta, &mut weights, None)?;
/// }
/// assert!((weights[0] - 2.17953).abs() < 1e-5);
/// # Ok::<(), proxfit::Error>(())
/// ```
pub fn variational_update(
    data: &Dataset<'_>,
    lambda: f64,
    q: f64,
    eta: &mut [f64],
    weights: &mut [f64],
    intercept: Option<&mut f64>,
) -> Result<f64> {
    let (penalty, classes) = (Penalty::lq(q)?, data.classes.len());
    ensure!(!data.classes.is_multi_label(), Unsupported, "multi-label does not go with penalty lq");
    ensure!(
        classes == 2,
        Unsupported,
        "the variational update fits two classes only, and the data has {classes}"
    );
    check_size("lambda", lambda)?;
    for (name, values) in [("eta", &*eta), ("weights", &*weights)] {
        check_length(name, values.len(), data.x.columns())?;
        check_finite(name, values)?;
    }
    let bias = intercept.as_deref().copied().unwrap_or(0.0);
    check_number("intercept", bias)?;

    let options = Options::new().with_penalty(penalty).with_intercept(intercept.is_some());
    let design = AnyProblem::design(data, &options)?;
    let view = AnyProblem::view(&design, data, &options)?;
    let general = AnyProblem::from_options(&view, &options);
    let problem = general.smooth().ok_or_else(|| error!(Unsupported, "the loss is not smooth"))?;
    let mut scores = scores_of(data, weights, bias)?;
    let eta_of = |feature: usize| eta[view.index_of(feature) as usize];
    let rows = (0..).zip(weights.chunks(1)).filter(|&(index, _)| eta[index as usize] != 0.0);
    let mut point = Iterate::from_coefficients(&view, rows, &[bias])?;
    point.include(&memory::collect(
        (0..view.features() as u32).filter(|&t| eta_of(t as usize) != 0.0),
    )?)?;
    let spreads =
        memory::collect(point.rows().map(|(t, _)| spread(eta_of(t), view.factors[t], lambda, q)))?;
    let mut never_stop = |_: &_| ControlFlow::Continue(());
    let monitor = &mut Monitor::new(&mut never_stop);
    RidgeBound::new(problem, &point, &scores, spreads)?.minimise(&mut point, REDUCTION, monitor)?;

    problem.scores(&point, &mut scores);
    let loss = problem.mean_loss(&scores, &mut memory::zeros(scores.len())?);
    let Coefficients { intercepts, weights: updated, .. } = Coefficients::new(general, &point)?;
    let objective =
        loss + lambda * updated.iter().map(|w| crate::penalty::lq::power(w.2, q)).sum::<f64>();
    ensure!(objective.is_finite(), InvalidInput, "the objective overflows; rescale x");
    weights.fill(0.0);
    updated.iter().for_each(|(feature, _, weight)| weights[feature] = weight);
    eta.iter_mut().zip(weights).for_each(|(eta, weight)| *eta = weight.abs());
    if let Some(intercept) = intercept {
        *intercept = intercepts[0];
    }
    Ok(objective)
}

/// The scores of the examples that have weight, which are the rows of a problem.
fn scores_of(data: &Dataset<'_>, weights: &[f64], bias: f64) -> Result<Vec<f64>> {
    let offset = |row: usize| data.offsets.map_or(0.0, |offsets| offsets[row]);
    let mut scores = memory::collect((0..data.x.rows()).map(|row| bias + offset(row)))?;
    data.x.for_each(|row, column, x| scores[row] += x * weights[column]);
    let mut shares = data.shares()?.into_iter();
    scores.retain(|_| shares.next().is_some_and(|share| share > 0.0));
    let finite = scores.iter().all(|score| score.is_finite());
    ensure!(finite, InvalidInput, "the scores of the given weights overflow; rescale x");
    Ok(scores)
}
