//! Coordinate descent on the true objective: every move lowers it.

use super::line::{Line, curvature_bound};
use super::point::{LqPoint, Place, Weight};
use super::shape::WeightCost;
use crate::kernel::{self, fused, max};
use crate::progress::Monitor;
use crate::{Result, memory};
use alloc::vec::Vec;

/// A gain below this share of the objective may be rounding.
pub(super) const LEAST_GAIN: f64 = 1e-13;

/// What a sweep may do.
#[derive(Clone, Copy)]
pub(super) struct Moves {
    /// Whether to try every promising jump to or from zero. Otherwise it makes just those of the
    /// prox under the curvature bound, which the certificate demands.
    pub greedy: bool,
    /// The least gain for which a non-zero weight takes a Newton step.
    pub least_refinement: f64,
}

/// Visits the support, and the `candidates` (grouped by rising column) that are not in it.
/// Returns how many weights jumped to, from or across zero.
pub(super) fn sweep(
    state: &mut LqPoint<'_>,
    lambda: f64,
    candidates: &[Place],
    moves: Moves,
    monitor: &mut Monitor<'_>,
) -> Result<usize> {
    let (problem, shape) = (state.problem, state.shape);
    let least_gain = LEAST_GAIN * state.objective(lambda);
    let (mut line, mut rivals) = (Line::new(problem)?, Rivals::new(state)?);
    let (mut jumps, mut changes) = (0, Vec::new());
    'columns: for column in 0..problem.columns {
        let held = in_column(&state.weights, column, |weight| weight.place);
        let zeros = in_column(candidates, column, |&place| place);
        if held.is_empty() && zeros.is_empty() {
            rivals.pass(column, state);
            continue;
        }
        rivals.turn_to(column, state, &mut line);
        let zeros = zeros.iter().filter(|&&place| state.position(place).is_none());
        let zeros = zeros.map(|&place| Weight::new(problem, place, 0.0));
        let mut size = state.sizes[column];
        for old in held.iter().copied().filter(Weight::is_penalised).chain(zeros) {
            let rest = size - old.size(shape.q);
            let cost = shape.coordinate(lambda, old.factor, rest);
            let value = visit(&mut line, state, old, cost, moves, least_gain);
            if value != old.value {
                let new = Weight { value, ..old };
                line.commit(old.place.feature, old.value, value);
                jumps += usize::from(!same_side(old.value, value));
                size = rest.max(0.0) + new.size(shape.q);
                memory::push(&mut changes, (state.position(old.place), new))?;
            }
            if monitor.should_stop(core::mem::take(&mut line.work)) {
                break 'columns;
            }
        }
        rivals.leave(&line);
    }
    memory::reserve(&mut state.weights, changes.len())?;
    for &(position, weight) in &changes {
        match position {
            Some(position) => state.weights[position] = weight,
            None => state.weights.push(weight),
        }
    }
    if !changes.is_empty() {
        state.refresh();
    }
    Ok(jumps)
}

/// The new value of one weight.
fn visit(
    line: &mut Line<'_>,
    state: &LqPoint<'_>,
    weight: Weight,
    cost: WeightCost,
    moves: Moves,
    least_gain: f64,
) -> f64 {
    let (feature, value) = (weight.place.feature, weight.value);
    let here = line.here(feature, value);
    if moves.greedy && value == 0.0 {
        if let Some(probe) = line.entry(feature, here, cost, least_gain) {
            return probe.value;
        }
    } else if moves.greedy && line.exit(feature, here, cost, least_gain) {
        return 0.0;
    }
    let safe = safe_step(state, weight, cost, here.slope);
    if value == 0.0 || !same_side(value, safe) {
        return safe;
    }
    line.refine(feature, here, cost, moves.least_refinement).unwrap_or(value)
}

/// A weight's prox step under the curvature bound. It minimises a bound on the objective, so it
/// needs no trial. A zero stays if the step would change the loss by less than rounding.
pub(super) fn safe_step(state: &LqPoint<'_>, weight: Weight, cost: WeightCost, slope: f64) -> f64 {
    let next = cost.prox(weight.value, slope, curvature_bound(state.problem, weight.place.feature));
    if weight.value == 0.0 && (slope * next).abs() <= f64::EPSILON * state.loss {
        0.0
    } else {
        next
    }
}

/// Whether two numbers are both zero, both positive or both negative.
pub(super) fn same_side(a: f64, b: f64) -> bool {
    a.partial_cmp(&0.0) == b.partial_cmp(&0.0)
}

/// The items of one column, from a list that is grouped by rising column.
pub(super) fn in_column<T>(items: &[T], column: usize, place: impl Fn(&T) -> Place) -> &[T] {
    let start = |column: usize| items.partition_point(|item| place(item).column < column);
    &items[start(column)..start(column + 1)]
}

/// The log-sum-exp of the other classes' logits, as the classes are visited in order. It joins
/// those before a class to those after it, so nothing is subtracted and no digits are lost.
pub(super) struct Rivals {
    /// Over the later classes, for each class. Empty with two classes.
    later: Vec<f64>,
    earlier: Vec<f64>,
    others: Vec<f64>,
}

impl Rivals {
    pub fn new(state: &LqPoint<'_>) -> Result<Self> {
        let (columns, rows) = (state.problem.columns, state.problem.rows);
        let rows = if columns == 1 { 0 } else { rows };
        let mut later = memory::filled(rows * columns, f64::NEG_INFINITY)?;
        for column in (1..columns).rev() {
            let (before, after) = later.split_at_mut(column * rows);
            let before = &mut before[(column - 1) * rows..];
            write_logits(state, column, before);
            join(before, &after[..rows]);
        }
        Ok(Self {
            later,
            earlier: memory::filled(rows, f64::NEG_INFINITY)?,
            others: memory::zeros(rows)?,
        })
    }

    /// Points `line` at a column. All earlier ones must have been left.
    pub fn turn_to(&mut self, column: usize, state: &LqPoint<'_>, line: &mut Line<'_>) {
        let rows = self.others.len();
        self.others.copy_from_slice(&self.later[column * rows..][..rows]);
        join(&mut self.others, &self.earlier);
        line.turn_to(column, |logits| {
            write_logits(state, column, logits);
            kernel::add_scaled(logits, -1.0, &self.others);
        });
    }

    /// Takes in a column's logits with no visit.
    fn pass(&mut self, column: usize, state: &LqPoint<'_>) {
        write_logits(state, column, &mut self.others);
        join(&mut self.earlier, &self.others);
    }

    /// Takes in the column's logits as `line` has left them.
    pub fn leave(&mut self, line: &Line<'_>) {
        kernel::add_scaled(&mut self.others, 1.0, line.logits());
        join(&mut self.earlier, &self.others);
    }
}

/// `ν·score`, with the margin against the true class.
fn write_logits(state: &LqPoint<'_>, column: usize, logits: &mut [f64]) {
    let problem = state.problem;
    let (nu, margin) = (problem.nu(), problem.loss.margin());
    let (class, if_true) =
        (problem.targets.class_of(column), if problem.columns == 1 { -margin } else { 0.0 });
    let examples = problem.part(&state.scores, column).iter().zip(&problem.targets.labels);
    for (logit, (score, &label)) in logits.iter_mut().zip(examples) {
        *logit = nu * (score + if label == class { if_true } else { margin });
    }
}

/// `a = ln(eᵃ + eᵇ)`, where at most one of them is −∞.
fn join(a: &mut [f64], b: &[f64]) {
    fused!(|fma| for (a, &b) in a.iter_mut().zip(b) {
        *a = max(*a, b) + kernel::ln_1p(fma, kernel::exp(fma, -(*a - b).abs()));
    });
}
