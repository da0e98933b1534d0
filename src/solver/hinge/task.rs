//! One block's problem at one lambda, and its objective.

use super::margins::Margins;
use super::penalty::BlockPenalty;
use crate::design::View;
use crate::kernel::{self, vectorized};
use crate::progress::Monitor;
use crate::{Result, memory, rounding};
use alloc::vec::Vec;

/// Weights are stretched past a kink by at most this share of the tolerance.
const LONGEST_OVERSHOOT: f64 = 1.0 / 64.0;

/// The error allowed for a sum of so many products, relative to the sum of their sizes.
pub(super) fn rounding_of_products(terms: usize) -> f64 {
    2.0 * rounding::of_sum(terms)
}

/// A bound on the rounding error of any score, since no column has a value above 1.
fn score_error(weights: &[f64]) -> f64 {
    let terms = weights.iter().filter(|&&u| u != 0.0).count();
    rounding_of_products(terms) * weights.iter().map(|u| u.abs()).sum::<f64>()
}

/// Weights for some features (rising), one class of the block after another.
#[derive(Default)]
pub(super) struct Weights {
    pub features: Vec<u32>,
    pub values: Vec<f64>,
}

impl Weights {
    pub fn class(&self, class: usize) -> &[f64] {
        &self.values[class * self.features.len()..][..self.features.len()]
    }

    /// The same weights for other features (rising), zero for those that it does not hold.
    pub fn on(&self, features: &[u32], width: usize) -> Result<Self> {
        let mut values = memory::zeros(memory::area(features.len(), width)?)?;
        let mut held = self.features.iter().enumerate().peekable();
        for (slot, feature) in features.iter().enumerate() {
            while held.next_if(|(_, held)| *held < feature).is_some() {}
            if let Some((old, _)) = held.next_if(|(_, held)| *held == feature) {
                (0..width).for_each(|k| values[k * features.len() + slot] = self.class(k)[old]);
            }
        }
        Ok(Self { features: memory::copied(features)?, values })
    }

    pub fn is_zero_at(&self, slot: usize) -> bool {
        self.values[slot..].iter().step_by(self.features.len()).all(|&value| value == 0.0)
    }
}

/// Counts work, for the monitor and for balancing steps against checks.
pub(super) struct Meter<'a, 'b> {
    pub monitor: &'a mut Monitor<'b>,
    pub work: u64,
    pub stopped: bool,
}

impl<'a, 'b> Meter<'a, 'b> {
    pub fn new(monitor: &'a mut Monitor<'b>) -> Self {
        Self { stopped: monitor.should_stop(0), monitor, work: 0 }
    }

    pub fn add(&mut self, work: usize) {
        self.work += work as u64;
        self.stopped = self.monitor.should_stop(work);
    }
}

/// A point's objective, in parts.
#[derive(Clone, Copy, Default)]
pub(super) struct Value {
    pub loss: f64,
    pub penalty: f64,
    /// What rounding in the scores and the sums may hide.
    pub allowance: f64,
}

impl Value {
    pub fn objective(&self) -> f64 {
        self.loss + self.penalty
    }
}

pub(super) struct Task<'a> {
    pub view: &'a View<'a>,
    pub penalty: &'a BlockPenalty<'a>,
    pub shares: &'a [f64],
    /// The block's part of the signs and targets.
    pub signs: &'a [f64],
    pub targets: &'a [f64],
    pub tolerance: f64,
}

impl<'a> Task<'a> {
    pub fn new(
        view: &'a View<'a>,
        margins: &'a Margins,
        penalty: &'a BlockPenalty<'a>,
        block: usize,
        tolerance: f64,
    ) -> Self {
        let size = view.targets.rows * penalty.width;
        let part = |array: &'a [f64]| &array[block * size..][..size];
        let (signs, targets) = (part(&margins.signs), part(&margins.targets));
        Self { view, penalty, shares: &view.targets.shares, signs, targets, tolerance }
    }

    /// One class's part of an array over examples.
    pub fn part<'b>(&self, array: &'b [f64], class: usize) -> &'b [f64] {
        self.view.targets.part(array, class)
    }

    pub fn factors(&self, features: &[u32]) -> Result<Vec<f64>> {
        memory::collect_exact(
            features.iter().map(|&feature| self.penalty.factors()[feature as usize]),
        )
    }

    /// A feature's factor in the stronger of the penalty's two terms.
    pub fn strength(&self, feature: u32) -> f64 {
        self.penalty.factors()[feature as usize] * self.penalty.ridge.max(1.0)
    }

    /// `target − y·score` for each example: its loss, where positive.
    pub fn shortfalls(&self, weights: &Weights, meter: &mut Meter<'_, '_>) -> Result<Vec<f64>> {
        let features = &weights.features;
        let mut values = self.view.product(features, &weights.values, self.penalty.width)?;
        let used = features.iter().cycle().zip(&weights.values).filter(|(_, w)| **w != 0.0);
        meter.add(
            used.fold(values.len(), |work, (&t, _)| work + self.view.column(t as usize).len()),
        );
        let terms = self.signs.iter().zip(self.targets);
        vectorized!(values.iter_mut().zip(terms).for_each(|(z, (y, c))| *z = c - y * *z));
        Ok(values)
    }

    pub fn value(&self, weights: &Weights, shortfalls: &[f64]) -> Result<Value> {
        let (mut loss, mut allowance) = (0.0, 0.0);
        for (class, shortfalls) in shortfalls.chunks(self.shares.len()).enumerate() {
            let error = score_error(weights.class(class));
            let hidden = |r: f64| kernel::min(error, kernel::max(0.0, r + error));
            vectorized!({
                loss += kernel::sum_of(self.shares, shortfalls, |s, r| s * kernel::max(0.0, r));
                allowance += kernel::sum_of(self.shares, shortfalls, |s, r| s * hidden(r));
            });
        }
        let (main, ridge) =
            self.penalty.terms(&weights.values, &self.factors(&weights.features)?)?;
        allowance += rounding_of_products(self.shares.len()) * loss;
        allowance +=
            rounding_of_products(weights.values.len()) * (self.penalty.power() * main + ridge);
        Ok(Value { loss, penalty: main + ridge, allowance })
    }

    /// The factor from 1 to 2 by which to lengthen the weights.
    ///
    /// Iterates leave examples just short of the margin. At a small lambda their loss outweighs the
    /// whole penalty, and lengthening the weights a little removes it.
    pub fn best_stretch(&self, weights: &Weights, shortfalls: &[f64]) -> Result<f64> {
        let (main, ridge) =
            self.penalty.terms(&weights.values, &self.factors(&weights.features)?)?;
        let (power, mut slope, mut kinks) = (self.penalty.power(), 0.0, Vec::new());
        let cost = |at: f64| power * main * libm::pow(at, power - 1.0) + 2.0 * ridge * at;
        for (class, shortfalls) in shortfalls.chunks(self.shares.len()).enumerate() {
            let terms = self.part(self.targets, class).iter().zip(self.shares);
            for (&shortfall, (target, share)) in shortfalls.iter().zip(terms) {
                let margin = target - shortfall;
                if shortfall > 0.0 {
                    slope -= share * margin;
                }
                if (shortfall > 0.0) == (margin > 0.0) && shortfall.abs() <= margin.abs() {
                    memory::push(&mut kinks, (shortfall / margin, share * margin.abs()))?;
                }
            }
        }
        if slope + cost(1.0) >= 0.0 {
            return Ok(1.0);
        }
        kinks.sort_unstable_by(|a: &(f64, f64), b| a.0.total_cmp(&b.0));
        // The last kink that the objective reaches while it still falls.
        let mut stretch = 1.0;
        for (extra, rise) in kinks {
            if slope + cost(1.0 + extra) >= 0.0 {
                break;
            }
            (stretch, slope) = (1.0 + extra, slope + rise);
        }
        Ok(stretch)
    }
}

/// The best weights so far.
#[derive(Default)]
pub(super) struct Best {
    pub weights: Weights,
    pub value: Value,
}

impl Best {
    pub fn new(task: &Task<'_>, weights: Weights, meter: &mut Meter<'_, '_>) -> Result<Self> {
        Ok(Self { value: task.value(&weights, &task.shortfalls(&weights, meter)?)?, weights })
    }

    /// Keeps the weights, stretched, if they are better. Returns the objective that they reach.
    pub fn offer(
        &mut self,
        task: &Task<'_>,
        mut weights: Weights,
        shortfalls: &[f64],
    ) -> Result<f64> {
        // Going a hair past the kink takes its examples out of reach of rounding.
        let hair = (2.0 * score_error(&weights.values)).min(LONGEST_OVERSHOOT * task.tolerance);
        let stretch = match task.best_stretch(&weights, shortfalls)? {
            1.0 => 1.0,
            stretch => stretch + hair,
        };
        weights.values.iter_mut().for_each(|u| *u *= stretch);
        let stretched =
            shortfalls.iter().zip(task.targets).map(|(r, c)| r - (stretch - 1.0) * (c - r));
        let value = task.value(&weights, &vectorized!(memory::collect_exact(stretched))?)?;
        if value.objective() + value.allowance < self.value.objective() + self.value.allowance {
            *self = Self { weights, value };
        }
        Ok(value.objective())
    }
}
