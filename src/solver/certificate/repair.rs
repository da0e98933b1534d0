//! Makes the model's probabilities dual feasible. Without this the bound can be false.

use crate::kernel::{self, vectorized};
use crate::progress::Monitor;
use crate::solver::Problem;
use crate::solver::newton_cg::NewtonCg;
use crate::solver::softmax::probability;
use crate::{Result, memory};
use alloc::vec::Vec;

#[derive(Default)]
pub(super) struct Repair {
    moved: Vec<f64>,
    newton: NewtonCg,
}

impl Repair {
    /// Writes slopes near `source`, and says whether they are feasible: valid probabilities
    /// that leave no gradient in the intercepts or the unpenalised features.
    pub fn apply(
        &mut self,
        problem: &Problem,
        source: &[f64],
        all_unpenalised: bool,
        thorough: bool,
        slopes: &mut [f64],
        monitor: &mut Monitor<'_>,
    ) -> Result<bool> {
        let only_intercepts = problem.free.is_empty() && !all_unpenalised;
        if !only_intercepts && thorough {
            let free = if all_unpenalised { &problem.all_features()? } else { &problem.free };
            if self.newton.cancel_gradient(problem, free, source, slopes, monitor)? {
                return Ok(true);
            }
        }
        if problem.intercept {
            self.match_class_totals(problem, source, slopes)?;
        } else {
            slopes.copy_from_slice(source);
        }
        Ok(only_intercepts)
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
