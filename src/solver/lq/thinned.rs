//! The Hessian of a two-class loss on a support, from just the examples that bend it.
//!
//! Far down a path most examples are classified with confidence, and add almost nothing to the Hessian.
//! Only their share of its diagonal is kept. That can slow Newton's method but cannot move its answer.

use super::point::LqPoint;
use crate::kernel::{self, vectorized};
use crate::{Result, memory};
use alloc::vec::Vec;

/// An example is left out if its curvature is under this share of the mean.
const NEGLIGIBLE: f64 = 0.1;
/// The copy pays if a product takes this many multiply-adds, and at most this share of the examples stay.
const LEAST_WORK: usize = 20_000;
const MOST_KEPT: f64 = 0.7;

pub(super) struct ThinnedHessian {
    /// Each weight's entries in the kept examples: where they end, their rows, and their values.
    ends: Vec<usize>,
    rows: Vec<u32>,
    values: Vec<f64>,
    /// What the other examples add to the diagonal.
    rest: Vec<f64>,
    /// Each example's curvature, or 0 if it is left out.
    curvatures: Vec<f64>,
    /// Room for the changes of the scores.
    changes: Vec<f64>,
}

impl ThinnedHessian {
    /// `all` has each example's curvature. `None` for dense data or more classes, where it saves no time.
    pub fn new(state: &LqPoint<'_>, all: &[f64]) -> Result<Option<Self>> {
        let (problem, view) = (state.problem, state.problem.view);
        if problem.columns > 1 || view.is_dense() || state.work() < LEAST_WORK {
            return Ok(None);
        }
        let least = NEGLIGIBLE * kernel::sum(all) / problem.rows as f64;
        if all.iter().filter(|&&h| h > least).count() as f64 > MOST_KEPT * problem.rows as f64 {
            return Ok(None);
        }
        let curvatures = memory::collect(all.iter().map(|&h| if h > least { h } else { 0.0 }))?;
        let others = memory::collect(all.iter().zip(&curvatures).map(|(h, kept)| h - kept))?;
        let (mut ends, mut rest) = (Vec::new(), Vec::new());
        let (mut rows, mut values, mut end) = (Vec::new(), Vec::new(), 0);
        for column in state.weights.iter().map(|weight| view.column(weight.place.feature)) {
            let room = rows.len().max(end + column.len());
            memory::resize(&mut rows, room, 0)?;
            memory::resize(&mut values, room, 0.0)?;
            let mut left_out = 0.0;
            // Every entry is written, since a branch would often be mispredicted.
            column.for_each(|row, x| {
                (rows[end], values[end]) = (row as u32, x);
                end += usize::from(others[row] == 0.0);
                left_out += x * x * others[row];
            });
            memory::push(&mut ends, end)?;
            memory::push(&mut rest, left_out)?;
        }
        memory::push(&mut rest, kernel::sum(&others))?;
        let changes = memory::zeros(problem.rows)?;
        Ok(Some(Self { ends, rows, values, rest, curvatures, changes }))
    }

    /// `out = Hv`. Any intercept comes last in both.
    pub fn multiply(&mut self, v: &[f64], out: &mut [f64]) {
        let Self { ends, rows, values, rest, curvatures, changes } = self;
        let spans = || [0].iter().chain(&*ends).zip(&*ends).map(|(&start, &end)| start..end);
        changes.fill(v.get(ends.len()).copied().unwrap_or(0.0));
        for (span, change) in spans().zip(v) {
            for (&row, x) in rows[span.clone()].iter().zip(&values[span]) {
                changes[row as usize] += change * x;
            }
        }
        vectorized!(changes.iter_mut().zip(&*curvatures).for_each(|(u, h)| *u *= h));
        for (span, out) in spans().zip(&mut *out) {
            *out = kernel::gather_dot(&rows[span.clone()], &values[span], changes);
        }
        out[ends.len()..].fill(vectorized!(kernel::sum(changes)));
        out.iter_mut().zip(rest.iter().zip(v)).for_each(|(out, (rest, v))| *out += rest * v);
    }
}
