//! A path of fits: plan the lambdas, then solve each from the last.

mod plan;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use plan::Plan;

use crate::model::Deviations;
use crate::problem::{AnyProblem, Iterate};
use crate::progress::Monitor;
use crate::solution::Point;
use crate::solver::{self, Method, Start};
use crate::{Classes, Dataset, DefaultChoice, Model, Options, Result, Status, memory};
use alloc::boxed::Box;
use alloc::vec::Vec;

/// A solver on its way down a path.
pub(crate) struct Path<'a> {
    problem: AnyProblem<'a>,
    options: &'a Options,
    method: Box<dyn Method + 'a>,
    start: Start,
    /// What the weights of the fits so far take.
    bytes: u64,
    has_ended: bool,
}

impl<'a> Path<'a> {
    /// Fits the model with no penalised weights.
    pub fn start(
        problem: AnyProblem<'a>,
        options: &'a Options,
        monitor: &mut Monitor<'_>,
    ) -> Result<Self> {
        let mut method = solver::choose(problem, options)?;
        let start = method.start(monitor)?;
        Ok(Self { problem, options, method, start, bytes: 0, has_ended: false })
    }

    /// A model that has yet to get its fits.
    pub fn empty_model(&self, data: &Dataset<'_>) -> Result<Model> {
        let mut feature_names = None;
        if let Some(names) = data.feature_names {
            let copy = feature_names.insert(memory::with_capacity(names.len())?);
            names.iter().try_for_each(|name| memory::push(copy, memory::text(name)?))?;
        }
        Ok(Model {
            classes: Classes::named(data.classes.names(), data.classes.kind())?,
            features: data.x.columns(),
            feature_names,
            table_coding: None,
            zero_based: data.zero_based,
            options: self.options.try_clone()?.with_threads(1),
            uses_offsets: data.offsets.is_some(),
            lambda_max: self.start.lambda.map_or(Some(0.0), |lambda| {
                (self.start.is_lambda_max && lambda.is_finite()).then_some(lambda)
            }),
            null_loss: self.start.null_loss,
            points: Vec::new(),
            converged_at_limit: None,
            deviations: None,
            cross_validation: None,
            default_choice: DefaultChoice::Best,
        })
    }

    /// Makes the next fit start from this point, which suits `lambda`.
    #[cfg_attr(not(test), expect(dead_code, reason = "no option gives a starting point yet"))]
    pub fn start_from(&mut self, iterate: Iterate, lambda: f64) -> Result<()> {
        self.method.start_from(iterate, lambda)
    }

    /// Fits the next lambda, which is below the last.
    pub fn advance(&mut self, lambda: f64, monitor: &mut Monitor<'_>) -> Result<Point> {
        monitor.progress.lambda = lambda;
        let outcome = self.method.solve(lambda, monitor)?;
        solver::deliver(self.problem, self.options, lambda, outcome, self.method.iterate())
    }

    /// Whether [`Self::extend`] has added the path's last fit.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// Adds the fit at the plan's next lambda to the model, if the memory limit allows.
    pub fn extend(
        &mut self,
        model: &mut Model,
        plan: &Plan,
        monitor: &mut Monitor<'_>,
    ) -> Result<()> {
        let point = self.advance(plan.lambdas[model.points.len()], monitor)?;
        self.bytes += point.weights.bytes();
        if self.bytes > self.options.memory_limit
            && let Some(last) = model.points.last_mut()
        {
            model.converged_at_limit = Some(last.status == Status::Converged);
            if last.status == Status::Converged {
                last.status = Status::MemoryLimit;
            }
            self.has_ended = true;
            return Ok(());
        }
        let (stopped, fitted) = (point.status == Status::Stopped, point.loss < plan.least_loss);
        memory::push(&mut model.points, point)?;
        self.has_ended = stopped || fitted || model.points.len() == plan.lambdas.len();
        monitor.progress.done += usize::from(!stopped);
        monitor.report();
        Ok(())
    }

    /// Completes a model that has all its fits.
    pub fn record_deviations(&self, model: &mut Model) -> Result<()> {
        let deviation_of = |feature| self.problem.view.caller_deviation(feature);
        model.deviations = Some(Deviations::new(&model.points, deviation_of)?);
        Ok(())
    }
}
