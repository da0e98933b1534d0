//! Makes the model's probabilities dual feasible. Without this the bound can be false.

use crate::kernel::{self, Sum, vectorized};
use crate::problem::Problem;
use crate::problem::softmax::probability;
use crate::progress::Monitor;
use crate::rounding::{self, Slack, UNIT};
use crate::solver::unpenalised;
use crate::{Result, memory};
use alloc::vec::Vec;

/// Up to this share of its mass, a class's excess is taken from its examples in proportion.
const PROPORTIONAL_EXCESS: f64 = 1e-9;

#[derive(Default)]
pub(super) struct Repair {
    moved: Vec<f64>,
}

impl Repair {
    /// Writes slopes near `source`: valid probabilities that leave no gradient in the intercepts
    /// or the `free` features. Returns how near to exact that is, or `None` if it is not proved.
    pub fn apply(
        &mut self,
        problem: &Problem,
        source: &[f64],
        free: &[u32],
        slopes: &mut [f64],
        monitor: &mut Monitor<'_>,
    ) -> Result<Option<Slack>> {
        if !free.is_empty() {
            slopes.copy_from_slice(source);
            if let Some(slack) = unpenalised::balance(problem, free, slopes, monitor)? {
                return Ok(Some(slack));
            }
        }
        let slack = self.for_intercepts(problem, source, slopes)?;
        Ok(free.is_empty().then_some(slack))
    }

    /// [`Self::apply`] with no free features.
    pub fn for_intercepts(
        &mut self,
        problem: &Problem,
        source: &[f64],
        slopes: &mut [f64],
    ) -> Result<Slack> {
        if !problem.intercept {
            slopes.copy_from_slice(source);
            return Ok(Slack::default());
        }
        self.match_class_totals(problem, source, slopes)?;
        problem.clamp_slopes(slopes);
        self.slack_of_totals(problem, slopes)
    }

    /// Rounding leaves some classes an excess. Their own examples can pass it to the classes that
    /// have too little: each in proportion to its mass, or else to its share.
    fn slack_of_totals(&mut self, problem: &Problem, slopes: &[f64]) -> Result<Slack> {
        problem.wrong_masses(slopes, &mut self.moved);
        let mut classes = memory::filled(problem.columns.max(2), (Sum::default(), 0.0))?;
        for ((&label, &mass), share) in problem.labels.iter().zip(&self.moved).zip(&problem.shares)
        {
            let class = &mut classes[label as usize];
            class.0.add(mass);
            class.1 += share;
        }
        let (mut slack, mut by_share) = (Slack::default(), 0.0);
        for (class, &(lost, share)) in classes.iter().enumerate() {
            let net = match problem.columns {
                1 => classes[1 - class].0.minus(lost),
                _ => vectorized!(kernel::accurate_sum_of(
                    problem.part(slopes, class),
                    &problem.shares,
                    |a, b| a * b
                )),
            };
            // Each product rounds, and an example's own slope is a sum over the classes.
            let excess =
                net + UNIT * (4.0 * net.abs() + (problem.columns + 4) as f64 * lost.value());
            if excess > 0.0 || excess.is_nan() {
                slack.total += excess;
                slack.relative = kernel::max(slack.relative, excess / lost.value());
                by_share =
                    kernel::max(by_share, excess / share * (1.0 + rounding::of_sum(problem.rows)));
            }
        }
        Ok(match slack.relative <= PROPORTIONAL_EXCESS {
            true => Slack { dilution: slack.relative, ..slack },
            false => Slack { relative: f64::INFINITY, dilution: by_share, ..slack },
        })
    }

    /// Scales down the probabilities of each class that has too much in all, and shares what each
    /// example lost among the classes that have too little.
    fn match_class_totals(
        &mut self,
        problem: &Problem,
        from: &[f64],
        to: &mut [f64],
    ) -> Result<()> {
        let excess_of = |slopes| vectorized!(kernel::dot(slopes, &problem.shares));
        let excesses = memory::collect(from.chunks(problem.rows).map(excess_of))?;
        let moved = &mut self.moved;
        memory::refill(moved, problem.rows, 0.0)?;
        if problem.columns == 1 {
            // The class with too much is the second if the excess is positive, else the first.
            let (sign, class) = if excesses[0] > 0.0 { (1.0, 1) } else { (-1.0, 0) };
            take_excess(problem, from, to, moved, class, sign, excesses[0].abs());
            return Ok(());
        }
        let shortfall: f64 = excesses.iter().map(|excess| (-excess).max(0.0)).sum();
        let columns = from.chunks(problem.rows).zip(to.chunks_mut(problem.rows)).zip(&excesses);
        for (class, ((from, to), &excess)) in
            columns.enumerate().filter(|(_, (_, excess))| **excess > 0.0)
        {
            take_excess(
                problem,
                from,
                to,
                moved,
                class as u32,
                1.0,
                if shortfall > 0.0 { excess } else { 0.0 },
            );
        }
        let columns = from.chunks(problem.rows).zip(to.chunks_mut(problem.rows)).zip(&excesses);
        for ((from, to), &excess) in columns.filter(|(_, excess)| **excess <= 0.0) {
            let share = if excess < 0.0 { -excess / shortfall } else { 0.0 };
            let terms = to.iter_mut().zip(from.iter().zip(&*moved));
            vectorized!(terms.for_each(|(to, (from, moved))| *to = from + share * moved));
        }
        Ok(())
    }
}

/// Scales one class's probabilities so that their weighted sum falls by `excess`, and adds what
/// each example lost to `moved`. That class's slopes are `sign` times those given.
fn take_excess(
    problem: &Problem,
    from: &[f64],
    to: &mut [f64],
    moved: &mut [f64],
    class: u32,
    sign: f64,
    excess: f64,
) {
    vectorized!({
        for (p, (slope, &label)) in to.iter_mut().zip(from.iter().zip(&problem.labels)) {
            *p = probability(sign * slope, label == class);
        }
        let cut =
            if excess > 0.0 { (excess / kernel::dot(to, &problem.shares)).min(1.0) } else { 0.0 };
        for (to, (from, moved)) in to.iter_mut().zip(from.iter().zip(moved)) {
            *moved += cut * *to;
            *to = from - sign * cut * *to;
        }
    });
}
