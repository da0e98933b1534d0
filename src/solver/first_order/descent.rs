//! Proximal gradient steps: Algorithm 1 of Vatashsky and Crammer, and FISTA with restarts.

use crate::{Result, kernel, memory};
use alloc::vec::Vec;
use core::mem::swap;

/// Each step first tries a longer length. Momentum suffers from changes of it, and gets a small one.
const GROWTH: f64 = 2.0;
const GROWTH_WITH_MOMENTUM: f64 = 1.1;
/// Step lengths stay within the range of doubles.
const SHORTEST_STEP: f64 = 1e-300;
const LONGEST_STEP: f64 = 1e300;
/// A difference of two values is trusted above this share of them.
const VALUE_NOISE: f64 = 1e-12;

/// A smooth function plus one with a proximal operator.
pub(crate) trait Composite {
    /// The smooth part, with its gradient. A value that is not finite refuses the point.
    fn smooth(&mut self, point: &[f64], gradient: &mut [f64]) -> Result<f64>;

    /// Minimises `½‖x − point‖² + step·(the other part)` in place.
    fn prox(&self, point: &mut [f64], step: f64) -> Result<()>;

    /// Whether the value may be a small difference of large terms, and so mostly rounding error.
    fn may_cancel(&self) -> bool {
        false
    }
}

struct Evaluated {
    point: Vec<f64>,
    gradient: Vec<f64>,
    value: f64,
}

impl Evaluated {
    fn new(length: usize) -> Result<Self> {
        Ok(Self { point: memory::zeros(length)?, gradient: memory::zeros(length)?, value: 0.0 })
    }

    fn evaluate(&mut self, function: &mut dyn Composite) -> Result<bool> {
        let finite = |values: &[f64]| values.iter().all(|value| value.is_finite());
        self.value = if finite(&self.point) {
            function.smooth(&self.point, &mut self.gradient)?
        } else {
            f64::NAN
        };
        Ok(self.value.is_finite() && finite(&self.gradient))
    }
}

pub(crate) struct Descent {
    current: Evaluated,
    /// The point that momentum leads to.
    ahead: Evaluated,
    /// The point being tried, and between steps the one before the current.
    trial: Evaluated,
    accelerated: bool,
    /// Whether the last step began at `ahead`.
    extrapolated: bool,
    momentum: f64,
    step: f64,
    /// The last length that was too long, or 0.
    refused: f64,
}

impl Descent {
    /// `None` if the function is not finite at `start`.
    pub fn new(
        function: &mut dyn Composite,
        start: &[f64],
        accelerated: bool,
    ) -> Result<Option<Self>> {
        let blank = || Evaluated::new(start.len());
        let (mut current, ahead, trial) = (blank()?, blank()?, blank()?);
        current.point.copy_from_slice(start);
        let finite = current.evaluate(function)?;
        Ok(finite.then_some(Self {
            current,
            ahead,
            trial,
            accelerated,
            extrapolated: false,
            momentum: 1.0,
            step: 1.0,
            refused: 0.0,
        }))
    }

    /// A descent from another point, which keeps the step length that this one has found.
    pub fn moved_to(&self, function: &mut dyn Composite, start: &[f64]) -> Result<Option<Self>> {
        let moved = Self::new(function, start, self.accelerated)?;
        Ok(moved.map(|moved| Self { step: self.step, refused: self.refused, ..moved }))
    }

    /// The length of the last step.
    pub fn step(&self) -> f64 {
        self.step
    }

    /// Whether the step is about as long as the function allows, so that it measures the curvature.
    pub fn step_is_full(&self) -> bool {
        self.step <= 2.0 * self.refused
    }

    /// What the prox was given in the last step.
    pub fn before_prox(&self) -> impl Iterator<Item = f64> {
        let origin = if self.extrapolated { &self.ahead } else { &self.trial };
        origin.point.iter().zip(&origin.gradient).map(|(y, g)| y - self.step * g)
    }

    pub fn point(&self) -> &[f64] {
        &self.current.point
    }

    /// The smooth part's value and gradient at the point.
    pub fn smooth(&self) -> (f64, &[f64]) {
        (self.current.value, &self.current.gradient)
    }

    /// Takes one step. Returns the largest move over the step length, or `None` if no step length
    /// will do.
    pub fn advance(&mut self, function: &mut dyn Composite) -> Result<Option<f64>> {
        let mut momentum = 0.5 + libm::sqrt(0.25 + self.momentum * self.momentum);
        let mut extrapolates = self.accelerated && self.momentum > 1.0;
        if extrapolates {
            let reach = (self.momentum - 1.0) / momentum;
            let pairs = self.current.point.iter().zip(&self.trial.point);
            self.ahead
                .point
                .iter_mut()
                .zip(pairs)
                .for_each(|(y, (x, old))| *y = x + reach * (x - old));
            extrapolates = self.ahead.evaluate(function)?;
        }
        let origin = if extrapolates { &self.ahead } else { &self.current };
        // Start high, and halve until the quadratic of eq. (11) lies above the function.
        self.step = (self.step * if self.accelerated { GROWTH_WITH_MOMENTUM } else { GROWTH })
            .min(LONGEST_STEP);
        loop {
            let forward = origin.point.iter().zip(&origin.gradient);
            self.trial.point.iter_mut().zip(forward).for_each(|(x, (y, g))| *x = y - self.step * g);
            if self.trial.point.iter().all(|x| x.is_finite()) {
                function.prox(&mut self.trial.point, self.step)?;
                if self.trial.evaluate(function)?
                    && (lies_below(origin, &self.trial, self.step)
                        || function.may_cancel() && bends_gently(origin, &self.trial, self.step))
                {
                    break;
                }
            }
            self.refused = self.step;
            self.step *= 0.5;
            if self.step < SHORTEST_STEP {
                (self.step, self.momentum) = (1.0, 1.0);
                return Ok(None);
            }
        }
        let (mut largest, mut uphill) = (0.0, 0.0);
        for ((new, y), old) in self.trial.point.iter().zip(&origin.point).zip(&self.current.point) {
            largest = kernel::max(largest, (new - y).abs());
            uphill += (y - new) * (new - old);
        }
        // O'Donoghue and Candès: restart when the momentum points against the step.
        if uphill > 0.0 {
            momentum = 1.0;
        }
        (self.momentum, self.extrapolated) = (momentum, extrapolates);
        swap(&mut self.current, &mut self.trial);
        Ok(Some(largest / self.step))
    }
}

/// `f(x) ≤ f(y) + ∇f(y)'(x − y) + ‖x − y‖²/(2·step)`.
///
/// Where rounding hides the difference of the values, the trapezoid rule on the gradients gives it.
fn lies_below(origin: &Evaluated, trial: &Evaluated, step: f64) -> bool {
    let (mut linear, mut bend, mut squares) = (0.0, 0.0, 0.0);
    let gradients = origin.gradient.iter().zip(&trial.gradient);
    for ((y, x), (before, after)) in origin.point.iter().zip(&trial.point).zip(gradients) {
        linear += before * (x - y);
        bend += 0.5 * (after - before) * (x - y);
        squares += (x - y) * (x - y);
    }
    let (allowed, noise) = (0.5 * squares / step, VALUE_NOISE * origin.value.abs());
    let excess = trial.value - origin.value - linear;
    if allowed > noise { excess <= allowed } else { bend <= allowed && excess <= 2.0 * noise }
}

/// `0 < (∇f(x) − ∇f(y))'(x − y) ≤ ‖x − y‖²/(2·step)`, for a move too short to show in the values.
///
/// Where `f` is convex along the move, this implies the inequality of [`lies_below`].
fn bends_gently(origin: &Evaluated, trial: &Evaluated, step: f64) -> bool {
    /// Cancellation hides moves near the square root of the rounding unit. This leaves a margin.
    const SHORT: f64 = 1e-6;
    let (mut bend, mut squares) = (0.0, 0.0);
    let gradients = origin.gradient.iter().zip(&trial.gradient);
    for ((y, x), (before, after)) in origin.point.iter().zip(&trial.point).zip(gradients) {
        bend += (after - before) * (x - y);
        squares += (x - y) * (x - y);
    }
    let short = libm::sqrt(squares) <= SHORT * kernel::largest(&origin.point).max(1.0);
    short && bend > 0.0 && bend <= 0.5 * squares / step
}
