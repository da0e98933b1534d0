//! Where an Lq path starts.

use super::line::{Line, curvature_bound};
use super::point::{LqPoint, Weight};
use super::survey::Survey;
use super::sweep::{LEAST_GAIN, Rivals, in_column};
use crate::penalty::{Regulariser, lq};
use crate::progress::Monitor;
use crate::solver::Start;
use crate::{Result, kernel, memory};

/// Dinkelbach's iteration converges in a few steps.
const MOST_STEPS: usize = 20;
/// The first lambda is raised by this share, so that rounding lets no weight in.
const MARGIN: f64 = 1e-12;

/// A lambda from which the null model is the global minimum, or else within 1% of it.
/// `gradient` holds rows of the null model's gradient, with each column's largest among them.
///
/// A class whose weights have l1 norm `a` gains at most `min(ga, loss)`, with `g` the largest
/// gradient, and costs at least `c lambda a^p`: `p` is the penalty's degree, and `c` is 1 or ½.
pub(super) fn proven(null: &LqPoint<'_>, gradient: &[f64]) -> Result<Start> {
    let (p, loss, largest) = (null.shape.degree(), null.loss, kernel::largest(gradient));
    let c = null.shape.cost(1.0, &[1.0]);
    let lambda = if p <= 1.0 {
        lq::power(largest, p) * lq::power(loss, 1.0 - p) / c
    } else {
        let mut maxima = memory::zeros(null.problem.columns)?;
        kernel::raise_to_column_maxima(&mut maxima, gradient);
        // Each class gains at most (1 − 1/p) g (g/(c lambda p))^(1/(p−1)).
        let classes: f64 = maxima.iter().map(|g| lq::power(g / largest, p / (p - 1.0))).sum();
        let allowed = Regulariser::START_GAP * loss;
        lq::power(classes * largest * (1.0 - 1.0 / p) / allowed, p - 1.0) * largest / (c * p)
    };
    Ok(Start {
        null_loss: loss,
        lambda: (largest > 0.0).then_some(lambda),
        is_lambda_max: p <= 1.0,
        lambda_max_above: None,
    })
}

/// The lambda below which some weight leaves the null model by a coordinate move: the largest ratio
/// of a move's gain to its penalty, by Dinkelbach's iteration. For penalties of degree under 1.
/// Also returns the point after the best move tried, which a sweep just below that lambda may miss.
pub(super) fn first_entry<'a>(
    null: &LqPoint<'a>,
    survey: &mut Survey,
    monitor: &mut Monitor<'_>,
) -> Result<(f64, LqPoint<'a>)> {
    let (problem, shape) = (null.problem, null.shape);
    let (p, residuals) = (shape.degree(), null.residuals()?);
    // The lambda at which the prox under the curvature bound moves a weight.
    let sure_entry = |feature: usize, slope: f64| {
        let reach = lq::power(slope / lq::threshold(1.0, p), 2.0 - p);
        let unit = shape.coordinate(1.0, problem.view.factors[feature], 0.0).cost(1.0);
        reach / lq::power(curvature_bound(problem, feature), 1.0 - p) / unit
    };
    monitor.should_stop(survey.update(null)?);
    let mut lambda = survey.nearest(null, 1)?.first().map_or(0.0, |place| {
        let slope = problem.view.column(place.feature).dot(problem.part(&residuals, place.column));
        sure_entry(place.feature, slope)
    });
    let candidates = survey.candidates(null, lambda)?;
    let (mut line, mut rivals) = (Line::new(problem)?, Rivals::new(null)?);
    let mut first = None;
    for column in 0..problem.columns {
        rivals.turn_to(column, null, &mut line);
        for place in in_column(&candidates, column, |&place| place) {
            let (here, factor) =
                (line.here(place.feature, 0.0), problem.view.factors[place.feature]);
            lambda = lambda.max(sure_entry(place.feature, here.slope));
            for _ in 0..MOST_STEPS {
                let cost = shape.coordinate(lambda, factor, 0.0);
                let least_gain = LEAST_GAIN * null.loss;
                let Some(probe) = line.entry(place.feature, here, cost, least_gain) else { break };
                lambda *= -probe.change / cost.cost(probe.value);
                first = Some(Weight::new(problem, *place, probe.value));
            }
            monitor.should_stop(core::mem::take(&mut line.work));
        }
        rivals.leave(&line);
    }
    let mut entered = null.try_clone()?;
    if let Some(weight) = first {
        memory::push(&mut entered.weights, weight)?;
        entered.refresh();
    }
    Ok((lambda * (1.0 + MARGIN), entered))
}
