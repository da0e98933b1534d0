//! The true objective along one weight.
//!
//! With the other classes held still, the loss in one class's scores is a logistic loss in the
//! *logits* of that class against the rest. So a move is tried at the cost of its column's entries.

use super::shape::Coordinate;
use crate::data::Column;
use crate::kernel::{self, max, vectorized};
use crate::problem::Problem;
use crate::{Result, memory};
use alloc::vec::Vec;

/// The loss flattens as a weight improves the fit. So a jump to or from zero is tried if it would
/// pay with this share of the present curvature.
pub(super) const OPTIMISM: f64 = 0.5;
/// The largest change of a logit that a quadratic model is trusted to propose.
const LONGEST_STEP: f64 = 30.0;

/// Some examples' logits, and their shares of the loss and its derivatives.
struct Terms {
    logits: Vec<f64>,
    losses: Vec<f64>,
    slopes: Vec<f64>,
    curvatures: Vec<f64>,
    /// The example weights, negative where the class is the true one.
    shares: Vec<f64>,
}

impl Terms {
    fn new(rows: usize) -> Result<Self> {
        let new = || memory::zeros(rows);
        Ok(Self {
            logits: new()?,
            losses: new()?,
            slopes: new()?,
            curvatures: new()?,
            shares: new()?,
        })
    }

    /// Fills in the first `count` terms from their logits and shares.
    #[inline(always)]
    fn evaluate(&mut self, count: usize) {
        let (logits, shares) = (&self.logits[..count], &self.shares[..count]);
        let (losses, slopes) = (&mut self.losses[..count], &mut self.slopes[..count]);
        let curvatures = &mut self.curvatures[..count];
        for i in 0..count {
            let wrong = if shares[i] < 0.0 { -logits[i] } else { logits[i] };
            let small = kernel::exp(-wrong.abs());
            let large = 1.0 / (1.0 + small);
            losses[i] = shares[i].abs() * (max(0.0, wrong) + kernel::ln_1p(small));
            slopes[i] = shares[i] * if wrong > 0.0 { large } else { small * large };
            curvatures[i] = shares[i].abs() * small * large * large;
        }
    }
}

/// The loss at a value of one weight: its change from the current point, and its derivatives.
#[derive(Clone, Copy)]
pub(super) struct Probe {
    pub value: f64,
    pub change: f64,
    pub slope: f64,
    curvature: f64,
}

/// `ν Σ sᵢxᵢ²/4`, which the loss's curvature in a feature's weights never passes.
pub(super) fn curvature_bound(problem: &Problem, feature: usize) -> f64 {
    0.25 * problem.nu() * weighted_squares(problem.x.get(feature), &problem.shares)
}

/// `Σ weightsᵢ xᵢ²`.
pub(super) fn weighted_squares(column: Column<'_>, weights: &[f64]) -> f64 {
    match column {
        Column::Dense(x) => vectorized!(kernel::sum_of(x, weights, |x, weight| x * x * weight)),
        Column::Sparse(rows, x) => kernel::sum_of(rows, x, |i, x| x * x * weights[i as usize]),
    }
}

/// The loss in the scores of one class.
pub(super) struct Line<'a> {
    problem: &'a Problem,
    current: Terms,
    /// The terms of the last probe, one for each entry of its column, and where it was.
    trial: Terms,
    tried: Option<(usize, f64)>,
    /// About the multiply-adds done, for the caller to collect.
    pub work: usize,
}

impl<'a> Line<'a> {
    pub fn new(problem: &'a Problem) -> Result<Self> {
        let (current, trial) = (Terms::new(problem.rows)?, Terms::new(problem.rows)?);
        Ok(Self { problem, current, trial, tried: None, work: 0 })
    }

    /// Turns to a column of the weights, whose logits `write` supplies.
    pub fn turn_to(&mut self, column: usize, write: impl FnOnce(&mut [f64])) {
        let (problem, class) = (self.problem, self.problem.class_of(column));
        write(&mut self.current.logits);
        let examples = problem.labels.iter().zip(&problem.shares);
        for (signed, (&label, &share)) in self.current.shares.iter_mut().zip(examples) {
            *signed = if label == class { -share } else { share };
        }
        vectorized!(self.current.evaluate(problem.rows));
        self.tried = None;
        self.work += 20 * problem.rows;
    }

    pub fn logits(&self) -> &[f64] {
        &self.current.logits
    }

    /// The loss where it is now, at a weight whose value is `value`.
    pub fn here(&mut self, feature: usize, value: f64) -> Probe {
        let column = self.problem.x.get(feature);
        let slope = self.problem.dot_column(feature, &self.current.slopes);
        self.work += 2 * column.values().len() + 200;
        self.at(value, 0.0, slope, weighted_squares(column, &self.current.curvatures))
    }

    fn at(&self, value: f64, change: f64, slope: f64, curvature: f64) -> Probe {
        let nu = self.problem.nu();
        let curvature = nu * curvature.max(slope.abs() / LONGEST_STEP);
        Probe { value, change: change / nu, slope, curvature }
    }

    /// The loss if a feature's weight went from `from` to `to`.
    pub fn probe(&mut self, feature: usize, from: f64, to: f64) -> Probe {
        let (column, step) = (self.problem.x.get(feature), self.problem.nu() * (to - from));
        let (current, trial, x) = (&self.current, &mut self.trial, column.values());
        match column {
            Column::Dense(_) => {
                trial.logits.copy_from_slice(&current.logits);
                trial.shares.copy_from_slice(&current.shares);
            }
            Column::Sparse(rows, _) => {
                for (&i, (logit, share)) in
                    rows.iter().zip(trial.logits.iter_mut().zip(&mut trial.shares))
                {
                    (*logit, *share) = (current.logits[i as usize], current.shares[i as usize]);
                }
            }
        }
        let (change, slope, curvature) = vectorized!({
            kernel::add_scaled(&mut trial.logits, step, x);
            trial.evaluate(x.len());
            let change = match column {
                Column::Dense(_) => kernel::sum_of(&trial.losses, &current.losses, |a, b| a - b),
                Column::Sparse(rows, _) => {
                    kernel::sum_of(rows, &trial.losses, |i, new| new - current.losses[i as usize])
                }
            };
            let curvature = kernel::sum_of(x, &trial.curvatures, |x, h| x * x * h);
            (change, kernel::dot(x, &trial.slopes), curvature)
        });
        self.tried = Some((feature, to));
        self.work += 20 * x.len() + 200;
        self.at(to, change, slope, curvature)
    }

    /// Moves a feature's weight.
    pub fn commit(&mut self, feature: usize, from: f64, to: f64) {
        if self.tried != Some((feature, to)) {
            self.probe(feature, from, to);
        }
        let (current, trial, mut at) = (&mut self.current, &self.trial, 0);
        self.problem.x.get(feature).for_each(|i, _| {
            (current.logits[i], current.losses[i]) = (trial.logits[at], trial.losses[at]);
            (current.slopes[i], current.curvatures[i]) = (trial.slopes[at], trial.curvatures[at]);
            at += 1;
        });
        self.tried = None;
    }

    /// The best value found for a weight that is zero `here`, if it gains more than `least_gain`.
    pub fn entry(
        &mut self,
        feature: usize,
        here: Probe,
        cost: Coordinate,
        least_gain: f64,
    ) -> Option<Probe> {
        let hopeful = cost.prox(0.0, here.slope, OPTIMISM * here.curvature);
        if hopeful == 0.0 {
            return None;
        }
        let mut value = cost.outer_minimum(0.0, here.slope, here.curvature).unwrap_or(hopeful);
        let (mut best, mut best_change) = (None, -least_gain);
        for _ in 0..5 {
            let probe = self.probe(feature, 0.0, value);
            let change = probe.change + cost.cost(value);
            if change < best_change {
                (best, best_change) = (Some(probe), change);
            }
            let newton = cost.outer_minimum(value, probe.slope, probe.curvature);
            // The loss lies above its two tangents. Where they meet is the last hope on the way.
            let meeting = (probe.change - probe.slope * value) / (here.slope - probe.slope);
            let next = match newton.filter(|next| next * value > 0.0) {
                Some(next) => next,
                None if here.slope * meeting + cost.cost(meeting) < best_change => meeting,
                None => break,
            };
            // A short step is left to the Newton steps on the support, unless it may turn the verdict.
            let step = next - value;
            let floor = probe.change + probe.slope * step + cost.cost(next);
            if step.abs() < 0.15 * value.abs() && (best.is_some() || floor >= best_change) {
                break;
            }
            value = next;
        }
        best
    }

    /// Whether zero is better, by more than `least_gain`, for a weight that is not zero `here`.
    pub fn exit(&mut self, feature: usize, here: Probe, cost: Coordinate, least_gain: f64) -> bool {
        let value = here.value;
        let rise = value * (0.5 * OPTIMISM * here.curvature * value - here.slope);
        let saving = cost.cost(value) - least_gain;
        rise < saving && self.probe(feature, value, 0.0).change < saving
    }

    /// A Newton step for a weight that is not zero `here`, if it gains more than `least_gain`.
    pub fn refine(
        &mut self,
        feature: usize,
        here: Probe,
        cost: Coordinate,
        least_gain: f64,
    ) -> Option<f64> {
        let value = cost.outer_minimum(here.value, here.slope, here.curvature)?;
        let (step, saving) = (value - here.value, cost.cost(here.value) - cost.cost(value));
        let promise = saving - step * (here.slope + 0.5 * here.curvature * step);
        (promise > least_gain && self.probe(feature, here.value, value).change < saving)
            .then_some(value)
    }
}

impl Probe {
    /// About how much the loss rises if the weight goes to zero.
    pub fn worth(&self) -> f64 {
        self.value * (0.5 * self.curvature * self.value - self.slope)
    }
}
