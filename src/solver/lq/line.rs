//! The true objective along one weight.
//!
//! With the other classes held still, the loss in one class's scores is a logistic loss in the
//! *logits* of that class against the rest. So a move is tried at the cost of its column's entries.

use super::shape::WeightCost;
use crate::kernel::{self, Fma, fused, max};
use crate::problem::Problem;
use crate::{Result, memory};
use alloc::vec::Vec;

/// The loss flattens as a weight improves the fit. So a jump to or from zero is tried if it would
/// pay with this share of the present curvature.
pub(super) const OPTIMISM: f64 = 0.5;
/// The largest change of a logit that a quadratic model is trusted to propose.
const LONGEST_STEP: f64 = 30.0;
/// The values that are tried for a new weight. A step under this share of one is short.
const MOST_PROBES: usize = 5;
const SHORT_STEP: f64 = 0.15;
/// About the multiply-adds of one example's loss, and of a visit to a weight whatever its size.
const WORK_PER_LOSS: usize = 20;
const VISIT_OVERHEAD: usize = 200;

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
    fn evaluate(&mut self, fma: Fma, count: usize) {
        let (logits, shares) = (&self.logits[..count], &self.shares[..count]);
        let (losses, slopes) = (&mut self.losses[..count], &mut self.slopes[..count]);
        let curvatures = &mut self.curvatures[..count];
        for i in 0..count {
            let wrong = if shares[i] < 0.0 { -logits[i] } else { logits[i] };
            let small = kernel::exp(fma, -wrong.abs());
            let large = 1.0 / (1.0 + small);
            losses[i] = shares[i].abs() * (max(0.0, wrong) + kernel::ln_1p(fma, small));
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
pub(super) fn curvature_bound(problem: Problem<'_>, feature: usize) -> f64 {
    0.25 * problem.nu() * problem.view.column(feature).weighted_squares(&problem.targets.shares)
}

/// The loss in the scores of one class.
pub(super) struct Line<'a> {
    problem: Problem<'a>,
    current: Terms,
    /// The terms of the last probe, one for each entry of its column, and where it was.
    trial: Terms,
    tried: Option<(usize, f64)>,
    /// About the multiply-adds done, for the caller to collect.
    pub work: usize,
}

impl<'a> Line<'a> {
    pub fn new(problem: Problem<'a>) -> Result<Self> {
        let (current, trial) = (Terms::new(problem.rows)?, Terms::new(problem.rows)?);
        Ok(Self { problem, current, trial, tried: None, work: 0 })
    }

    /// Turns to a column of the weights, whose logits `write` supplies.
    pub fn turn_to(&mut self, column: usize, write: impl FnOnce(&mut [f64])) {
        let (problem, class) = (self.problem, self.problem.targets.class_of(column));
        write(&mut self.current.logits);
        let examples = problem.targets.labels.iter().zip(&problem.targets.shares);
        for (signed, (&label, &share)) in self.current.shares.iter_mut().zip(examples) {
            *signed = if label == class { -share } else { share };
        }
        fused!(|fma| self.current.evaluate(fma, problem.rows));
        self.tried = None;
        self.work += WORK_PER_LOSS * problem.rows;
    }

    pub fn logits(&self) -> &[f64] {
        &self.current.logits
    }

    /// The loss where it is now, at a weight whose value is `value`.
    pub fn here(&mut self, feature: usize, value: f64) -> Probe {
        let column = self.problem.view.column(feature);
        let slope = self.problem.view.column(feature).dot(&self.current.slopes);
        self.work += 2 * column.len() + VISIT_OVERHEAD;
        self.at(value, 0.0, slope, column.weighted_squares(&self.current.curvatures))
    }

    fn at(&self, value: f64, change: f64, slope: f64, curvature: f64) -> Probe {
        let nu = self.problem.nu();
        let curvature = nu * curvature.max(slope.abs() / LONGEST_STEP);
        Probe { value, change: change / nu, slope, curvature }
    }

    /// The loss if a feature's weight went from `from` to `to`.
    pub fn probe(&mut self, feature: usize, from: f64, to: f64) -> Probe {
        let (column, step) = (self.problem.view.column(feature), self.problem.nu() * (to - from));
        let (current, trial, x) = (&self.current, &mut self.trial, column.packed());
        column.pack(&current.logits, &mut trial.logits);
        column.pack(&current.shares, &mut trial.shares);
        x.add_to(&mut trial.logits, step);
        let change = fused!(|fma| {
            trial.evaluate(fma, x.len());
            column.sum_of_changes(&trial.losses, &current.losses)
        });
        let (slope, curvature) = (x.dot(&trial.slopes), x.weighted_squares(&trial.curvatures));
        self.tried = Some((feature, to));
        self.work += WORK_PER_LOSS * x.len() + VISIT_OVERHEAD;
        self.at(to, change, slope, curvature)
    }

    /// Moves a feature's weight.
    pub fn commit(&mut self, feature: usize, from: f64, to: f64) {
        if self.tried != Some((feature, to)) {
            self.probe(feature, from, to);
        }
        let (current, trial, mut at) = (&mut self.current, &self.trial, 0);
        self.problem.view.column(feature).for_each(|i, _| {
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
        cost: WeightCost,
        least_gain: f64,
    ) -> Option<Probe> {
        let hopeful = cost.prox(0.0, here.slope, OPTIMISM * here.curvature);
        if hopeful == 0.0 {
            return None;
        }
        let mut value = cost.outer_minimum(0.0, here.slope, here.curvature).unwrap_or(hopeful);
        let (mut best, mut best_change) = (None, -least_gain);
        for _ in 0..MOST_PROBES {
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
            if step.abs() < SHORT_STEP * value.abs() && (best.is_some() || floor >= best_change) {
                break;
            }
            value = next;
        }
        best
    }

    /// Whether zero is better, by more than `least_gain`, for a weight that is not zero `here`.
    pub fn exit(&mut self, feature: usize, here: Probe, cost: WeightCost, least_gain: f64) -> bool {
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
        cost: WeightCost,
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
