//! A dense quadratic plus an l1 penalty, minimised by an active-set method.
//!
//! With the signs fixed the penalty is quadratic too, so one factorisation gives the minimum on a
//! support. A weight that would change its sign on the way stops at zero, and leaves the factor. So
//! does one that reaches a bound. A sweep of coordinate descent then lets new weights in.

use super::{Coordinate, L1Rule, Rule};
use crate::kernel::{self, vectorized};
use crate::linear::{Cholesky, Symmetric};
use crate::progress::Monitor;
use crate::{Result, memory};
use alloc::vec::Vec;

pub(super) struct Quadratic<'a> {
    unknowns: &'a [Coordinate],
    hessian: Symmetric,
    /// At the origins, and at the origins plus the steps.
    first_gradient: Vec<f64>,
    gradient: Vec<f64>,
    steps: Vec<f64>,
}

impl<'a> Quadratic<'a> {
    const MOST_ROUNDS: usize = 30;

    pub fn new(
        unknowns: &'a [Coordinate],
        mut hessian: Symmetric,
        gradient: Vec<f64>,
    ) -> Result<Self> {
        hessian.mirror();
        let (first_gradient, steps) = (memory::copied(&gradient)?, memory::zeros(unknowns.len())?);
        Ok(Self { unknowns, hessian, first_gradient, gradient, steps })
    }

    /// Returns the step from the origins, and `step'·Hessian·step` with the penalty's curvature.
    pub fn minimise(
        mut self,
        rule: &mut L1Rule<'_>,
        monitor: &mut Monitor<'_>,
    ) -> Result<(Vec<f64>, f64)> {
        let penalty = rule.reset(self.unknowns, &self.steps)?;
        for round in 0..Self::MOST_ROUNDS {
            let work = self.steps.len().pow(2).saturating_mul(self.steps.len());
            if monitor.should_stop(work) || (!self.sweep(rule)? && round > 0) {
                break;
            }
            self.minimise_on_support(rule)?;
        }
        let slopes = kernel::dot(&self.first_gradient, &self.steps)
            + kernel::dot(&self.gradient, &self.steps);
        let decrease = penalty - rule.reset(self.unknowns, &self.steps)? - 0.5 * slopes;
        Ok((self.steps, (2.0 * decrease).max(0.0)))
    }

    fn weight(&self, j: usize) -> f64 {
        self.unknowns[j].origin + self.steps[j]
    }

    fn move_by(&mut self, j: usize, change: f64) {
        self.steps[j] += change;
        vectorized!(kernel::add_scaled(&mut self.gradient, change, self.hessian.column_mut(j)));
    }

    fn move_to(&mut self, j: usize, weight: f64) {
        self.move_by(j, weight - self.weight(j));
        self.steps[j] = weight - self.unknowns[j].origin;
    }

    /// Says whether a penalised weight took a new sign, or any left a bound.
    fn sweep(&mut self, rule: &mut L1Rule<'_>) -> Result<bool> {
        rule.reset(self.unknowns, &self.steps)?;
        let mut entered = false;
        for (j, unknown) in self.unknowns.iter().enumerate() {
            let old = self.weight(j);
            let new = rule.update(unknown, old, self.gradient[j], self.hessian.column_mut(j)[j]);
            if new == 0.0 && old != 0.0 {
                self.move_to(j, 0.0);
            } else if new != old {
                self.move_by(j, new - old);
                entered |= unknown.factor > 0.0 && (old == 0.0 || (old > 0.0) != (new > 0.0));
                entered |=
                    !rule.bounds(unknown).surround(old) && rule.bounds(unknown).surround(new);
            }
        }
        Ok(entered)
    }

    fn minimise_on_support(&mut self, rule: &mut L1Rule<'_>) -> Result<()> {
        let is_live = |&j: &usize| {
            let (unknown, weight) = (&self.unknowns[j], self.weight(j));
            (unknown.factor == 0.0 || weight != 0.0) && rule.bounds(unknown).surround(weight)
        };
        let support = memory::collect((0..self.steps.len()).filter(is_live))?;
        let mut is_live = memory::filled(support.len(), true)?;
        let Some(mut factor) = self.factor(&support, rule)? else { return Ok(()) };
        let mut direction = memory::zeros(support.len())?;
        for _ in 0..=support.len() {
            rule.reset(self.unknowns, &self.steps)?;
            for ((out, &j), &is_live) in direction.iter_mut().zip(&support).zip(&is_live) {
                let slope = self.gradient[j] + rule.slope(&self.unknowns[j], self.weight(j));
                *out = if is_live { -slope } else { 0.0 };
            }
            factor.solve(&mut direction);
            if direction.iter().any(|change| !change.is_finite()) {
                break;
            }
            // Where each weight must stop, and how far along the direction that is.
            let limit = |(&j, &change): (&usize, &f64)| {
                let (unknown, weight) = (&self.unknowns[j], self.weight(j));
                let meets_zero = unknown.factor > 0.0 && (weight > 0.0) != (change > 0.0);
                let end = if meets_zero {
                    0.0
                } else {
                    rule.bounds(unknown).reach(change).copysign(change)
                };
                (end + 0.0, if change == 0.0 { f64::INFINITY } else { (end - weight) / change })
            };
            let limits = memory::collect(support.iter().zip(&direction).map(limit))?;
            let length = limits.iter().fold(1.0, |length, limit| limit.1.min(length));
            for (at, &j) in support.iter().enumerate().filter(|&(at, _)| direction[at] != 0.0) {
                let (end, reach) = limits[at];
                self.move_by(j, length * direction[at]);
                let has_crossed =
                    self.weight(j) == end || (self.weight(j) > end) == (direction[at] > 0.0);
                if reach <= length || has_crossed {
                    self.move_to(j, end);
                    factor.remove(at);
                    is_live[at] = false;
                }
            }
            if length == 1.0 {
                break;
            }
        }
        Ok(())
    }

    /// Of the Hessian with the penalty's, damped further if rounding has left it indefinite.
    fn factor(&mut self, support: &[usize], rule: &L1Rule<'_>) -> Result<Option<Cholesky>> {
        let signed = memory::collect(support.iter().map(|&j| (&self.unknowns[j], self.weight(j))))?;

        let mut matrix = Symmetric::zeros(support.len())?;
        for (at, &j) in support.iter().enumerate() {
            let (out, column) = (matrix.column_mut(at), self.hessian.column_mut(j));
            for other in at..support.len() {
                out[other] = column[support[other]] + rule.coupling(signed[at], signed[other]);
            }
            out[at] += rule.ridge_curvature(signed[at].0);
        }
        matrix.factor_with_damping()
    }
}
