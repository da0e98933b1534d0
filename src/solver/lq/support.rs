//! The objective on a fixed support, where it is smooth: its gradient, its Hessian and Newton steps.
//!
//! Vectors here hold one value for each of the state's weights, then one for each intercept.

use super::line::weighted_squares;
use super::state::{Place, State};
use super::sweep::{LEAST_GAIN, same_side};
use crate::kernel::{self, vectorized};
use crate::linear::{ConjugateGradients, LinearMap};
use crate::problem::softmax::{probability, variance};
use crate::progress::Monitor;
use crate::{Result, memory};
use alloc::vec::Vec;

pub(super) struct Gradient {
    /// Of the loss alone.
    pub loss: Vec<f64>,
    /// Of each weight's size `|w|^q`; 0 where nothing is penalised.
    pub size: Vec<f64>,
    /// Of the objective.
    pub total: Vec<f64>,
    /// The largest derivative of the objective in a penalised weight, as the penalty sees it.
    pub stationarity: f64,
    /// That over the largest derivative of the penalty. The same is taken on the solver's scale,
    /// with the unpenalised values too, and the larger of the two counts.
    pub error: f64,
}

impl Gradient {
    pub fn at(state: &State<'_>, lambda: f64) -> Result<Self> {
        let (problem, shape) = (state.problem, state.shape);
        let count = state.weights.len() + usize::from(problem.intercept) * problem.columns;
        let (mut loss, mut size) = (memory::zeros(count)?, memory::zeros(count)?);
        correlate(state, &state.residuals()?, &mut loss);
        let mut total = memory::copied(&loss)?;
        let (mut stationarity, mut pull, mut scaled_pull) = (0.0f64, 0.0f64, 0.0f64);
        for (j, weight) in state.weights.iter().enumerate().filter(|(_, w)| w.is_penalised()) {
            size[j] = shape.q * weight.size(shape.q) / weight.value;
            let penalty = shape.strength(lambda, state.sizes[weight.place.column]) * size[j];
            total[j] += penalty;
            stationarity = stationarity.max(total[j].abs() / weight.factor);
            pull = pull.max(penalty.abs() / weight.factor);
            scaled_pull = scaled_pull.max(penalty.abs());
        }
        let error = if pull > 0.0 {
            (stationarity / pull).max(kernel::largest(&total) / scaled_pull)
        } else {
            // Separable data never meets this: its gradient shrinks only as fast as its loss.
            kernel::largest(&total) / (problem.nu() * state.loss)
        };
        Ok(Self {
            loss,
            size,
            total,
            stationarity,
            error: if error.is_nan() { 1.0 } else { error },
        })
    }
}

/// `out = X'values` over the support and the intercepts.
fn correlate(state: &State<'_>, values: &[f64], out: &mut [f64]) {
    let problem = state.problem;
    let (weights, intercepts) = out.split_at_mut(state.weights.len());
    for (out, weight) in weights.iter_mut().zip(&state.weights) {
        *out = problem.dot_column(weight.place.feature, problem.part(values, weight.place.column));
    }
    for (out, values) in intercepts.iter_mut().zip(values.chunks(problem.rows)) {
        *out = vectorized!(kernel::sum(values));
    }
}

pub(super) struct Hessian<'s> {
    state: &'s State<'s>,
    gradient: &'s Gradient,
    lambda: f64,
    /// `ν s p` for each score; with two classes, `ν s p(1 − p)`.
    masses: Vec<f64>,
    /// The diagonal part of the penalty's Hessian, with a trace of damping.
    bends: Vec<f64>,
    /// Positive, and of the diagonal's size.
    scales: Vec<f64>,
    /// A unit vector to project out, for steps that keep `Σ|w|^q`; or nothing.
    normal: Vec<f64>,
    input: Vec<f64>,
    changes: Vec<f64>,
    own: Vec<f64>,
    mean: Vec<f64>,
    work: usize,
}

impl<'s> Hessian<'s> {
    /// The share of its diagonal that is added, for the directions in which the loss is flat.
    const DAMPING: f64 = 1e-12;

    pub fn new(state: &'s State<'s>, gradient: &'s Gradient, lambda: f64) -> Result<Self> {
        let (problem, count) = (state.problem, gradient.total.len());
        let mut masses = memory::copied(&state.slopes)?;
        let fill = |masses: &mut [f64], mass: fn(f64, bool) -> f64| {
            let columns = masses.chunks_mut(problem.rows).zip(state.slopes.chunks(problem.rows));
            for (column, (masses, slopes)) in columns.enumerate() {
                for (i, (out, &slope)) in masses.iter_mut().zip(slopes).enumerate() {
                    let is_true = problem.labels[i] as usize == column;
                    *out = problem.nu() * problem.shares[i] * mass(slope, is_true);
                }
            }
        };
        fill(&mut masses, |slope, _| variance(slope));
        let (mut scales, mut bends) = (memory::zeros(count)?, memory::zeros(count)?);
        for j in 0..count {
            let curvature = match state.weights.get(j) {
                Some(weight) => {
                    let Place { column, feature } = weight.place;
                    if weight.is_penalised() {
                        let strength = state.shape.strength(lambda, state.sizes[column]);
                        bends[j] =
                            (state.shape.q - 1.0) * strength * gradient.size[j] / weight.value;
                    }
                    weighted_squares(problem.x.get(feature), problem.part(&masses, column))
                }
                None => kernel::sum(problem.part(&masses, j - state.weights.len())),
            };
            scales[j] = (curvature + bends[j].abs()).max(1e-300);
            bends[j] += Self::DAMPING * curvature;
        }
        if problem.columns > 1 {
            fill(&mut masses, probability);
        }
        Ok(Self {
            state,
            gradient,
            lambda,
            masses,
            bends,
            scales,
            normal: Vec::new(),
            input: memory::zeros(count)?,
            changes: memory::zeros(state.scores.len())?,
            own: memory::zeros(problem.rows)?,
            mean: memory::zeros(problem.rows)?,
            work: 2 * state.work(),
        })
    }

    /// Confines it to the directions that keep `Σ|w|^q`.
    fn on_sphere(mut self) -> Result<Self> {
        let largest = kernel::largest(&self.gradient.size);
        self.normal = memory::collect(self.gradient.size.iter().map(|slope| slope / largest))?;
        let length = libm::sqrt(kernel::dot(&self.normal, &self.normal));
        self.normal.iter_mut().for_each(|slope| *slope /= length);
        Ok(self)
    }

    /// Turns changes of the scores into changes of the residuals.
    #[inline(always)]
    fn curve(&mut self) {
        let (state, rows) = (self.state, self.state.problem.rows);
        if state.problem.columns == 1 {
            return self.changes.iter_mut().zip(&self.masses).for_each(|(z, mass)| *z *= mass);
        }
        // p(z − p'z), measured from the true class so that a close fit keeps its digits.
        let (own, mean) = (&mut self.own[..rows], &mut self.mean[..rows]);
        for (i, &label) in state.problem.labels.iter().enumerate() {
            (own[i], mean[i]) = (self.changes[label as usize * rows + i], 0.0);
        }
        for (changes, slopes) in
            self.changes.chunks_exact(rows).zip(state.slopes.chunks_exact(rows))
        {
            (0..rows).for_each(|i| mean[i] += slopes[i] * changes[i]);
        }
        for (changes, masses) in
            self.changes.chunks_exact_mut(rows).zip(self.masses.chunks_exact(rows))
        {
            (0..rows).for_each(|i| changes[i] = masses[i] * ((changes[i] - own[i]) - mean[i]));
        }
    }

    /// An inexact Newton step. Where the Hessian is indefinite, it goes on along a direction of
    /// negative curvature until a weight reaches zero or, if all grow, until one has doubled.
    fn step(&mut self, reduction: f64, monitor: &mut Monitor<'_>) -> Result<Vec<f64>> {
        let mut residual = memory::collect(self.gradient.total.iter().map(|slope| -slope))?;
        project(&self.normal, &mut residual);
        let (mut step, diagonal) =
            (memory::zeros(residual.len())?, core::mem::take(&mut self.scales));
        let most_steps = (2 * step.len() + 10).min(250);
        let solver = ConjugateGradients { diagonal: &diagonal, reduction, most_steps };
        if let Some(mut ray) = solver.improve(self, &mut step, &mut residual, monitor)? {
            project(&self.normal, &mut ray);
            let reach = |ray: &[f64]| first_zero(self.state, |j| step[j], ray);
            let back = memory::collect(ray.iter().map(|change| -change))?;
            let length = reach(&ray).or_else(|| reach(&back)).unwrap_or(1.0);
            kernel::add_scaled(&mut step, length, &ray);
        }
        project(&self.normal, &mut step);
        Ok(step)
    }
}

fn project(normal: &[f64], v: &mut [f64]) {
    let along = kernel::dot(normal, v);
    kernel::add_scaled(v, -along, normal);
}

impl LinearMap for Hessian<'_> {
    fn multiply(&mut self, v: &[f64], out: &mut [f64]) -> usize {
        let (state, problem) = (self.state, self.state.problem);
        self.input.copy_from_slice(v);
        project(&self.normal, &mut self.input);
        for (column, changes) in self.changes.chunks_mut(problem.rows).enumerate() {
            changes.fill(self.input.get(state.weights.len() + column).copied().unwrap_or(0.0));
        }
        for (weight, &change) in state.weights.iter().zip(&self.input) {
            let changes = &mut self.changes[weight.place.column * problem.rows..][..problem.rows];
            problem.add_column(weight.place.feature, change, changes);
        }
        vectorized!(self.curve());
        correlate(state, &self.changes, out);
        for (out, (bend, v)) in out.iter_mut().zip(self.bends.iter().zip(&self.input)) {
            *out += bend * v;
        }
        if state.shape.exclusive {
            let mut start = 0;
            for class in state.weights.chunk_by(|a, b| a.place.column == b.place.column) {
                let slopes = &self.gradient.size[start..][..class.len()];
                let growth = kernel::dot(slopes, &self.input[start..]);
                kernel::add_scaled(&mut out[start..], self.lambda * growth, slopes);
                start += class.len();
            }
        }
        project(&self.normal, out);
        self.work
    }
}

/// How far along `ray`, from the weights plus `shift`, until just past the first penalised zero.
fn first_zero(state: &State<'_>, shift: impl Fn(usize) -> f64, ray: &[f64]) -> Option<f64> {
    let penalised = state.weights.iter().enumerate().filter(|(_, weight)| weight.is_penalised());
    let shrinking = penalised.filter(|&(j, weight)| same_side(weight.value, -ray[j]));
    let lengths = shrinking.map(|(j, weight)| -(weight.value + shift(j)) / ray[j]);
    lengths.filter(|&length| length > 0.0).reduce(f64::min).map(|length| length * (1.0 + 1e-9))
}

/// How a Newton step is taken.
#[derive(Clone, Copy)]
pub(super) struct Newton {
    pub lambda: f64,
    /// The factor by which the residual of its linear system must fall.
    pub reduction: f64,
    /// A value that `Σ|w|^q` must keep.
    pub sphere: Option<f64>,
}

impl Newton {
    /// A step whose system is solved the more closely, the nearer the point is to stationary.
    pub fn free(lambda: f64, gradient: &Gradient) -> Self {
        Self { lambda, reduction: libm::sqrt(gradient.error).clamp(1e-4, 0.1), sphere: None }
    }

    /// Halves the step until the objective falls. A weight that would cross zero stops there.
    /// Below rounding a step counts if the objective does not visibly rise. Says whether it moved.
    pub fn take(
        self,
        state: &mut State<'_>,
        gradient: &Gradient,
        monitor: &mut Monitor<'_>,
    ) -> Result<bool> {
        let hessian = Hessian::new(state, gradient, self.lambda)?;
        let step = if self.sphere.is_some() { hessian.on_sphere()? } else { hessian }
            .step(self.reduction, monitor)?;
        let (before, promise) =
            (state.objective(self.lambda), -kernel::dot(&step, &gradient.total));
        if !(promise > 0.0 && promise.is_finite()) {
            return Ok(false);
        }
        // Large weights cancel in the scores, which costs the objective more than its last digit.
        let rounding = 0.5 * LEAST_GAIN * before;
        let ceiling = if promise < 16.0 * rounding { before + rounding } else { before };
        let boundary = first_zero(state, |_| 0.0, &step).unwrap_or(0.0);
        let (mut trial, mut length) = (state.try_clone()?, 1.0);
        for _ in 0..60 {
            trial.weights.clear();
            trial.weights.extend_from_slice(&state.weights);
            for (weight, change) in trial.weights.iter_mut().zip(&step) {
                let value = weight.value + length * change;
                let crosses = weight.is_penalised() && !same_side(weight.value, value);
                weight.value = if crosses { 0.0 } else { value };
            }
            trial.intercepts.copy_from_slice(&state.intercepts);
            kernel::add_scaled(&mut trial.intercepts, length, &step[state.weights.len()..]);
            if let Some(size) = self.sphere {
                trial.rescale(size);
            }
            trial.refresh();
            if trial.objective(self.lambda) < ceiling {
                *state = trial;
                return Ok(true);
            }
            if length * promise < 16.0 * f64::EPSILON * before
                || monitor.should_stop(4 * state.work())
            {
                break;
            }
            length = if length > boundary { boundary.max(0.5 * length) } else { 0.5 * length };
        }
        Ok(false)
    }
}
