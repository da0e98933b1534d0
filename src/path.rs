//! A path of fits: plan the lambdas, then solve each from the last.

use crate::error::ensure;
use crate::model::Deviations;
use crate::problem::Problem;
use crate::progress::Monitor;
use crate::solution::Point;
use crate::solver::{self, Method, Start};
use crate::{Classes, Dataset, DefaultChoice, Model, Options, Penalty, Result, Status, memory};
use alloc::boxed::Box;
use alloc::vec::Vec;

/// The lambdas to fit, falling.
pub(crate) struct Plan {
    pub lambdas: Vec<f64>,
    /// The path ends at the first fit whose loss is below this.
    pub least_loss: f64,
}

/// A solver on its way down a path.
pub(crate) struct Path<'a> {
    problem: &'a Problem,
    options: &'a Options,
    method: Box<dyn Method + 'a>,
    start: Start,
}

impl<'a> Path<'a> {
    /// A default path ends once this share of the null model's loss is left.
    const LEAST_LOSS: f64 = 0.003;
    /// The usual depth suits features whose scales differ by up to this much.
    const USUAL_SPREAD: f64 = 32.0;
    /// A default path goes on until a weight that moves the scores by 1 costs this little, on
    /// any feature.
    const LEAST_COST: f64 = 1e-3;
    /// To get there it takes at most so many times its usual number of lambdas, and stays above
    /// this share of its first.
    const MOST_EXTENSION: f64 = 3.0;
    const LEAST_RATIO: f64 = 1e-200;

    /// Fits the model with no penalised weights.
    pub fn start(
        problem: &'a Problem,
        options: &'a Options,
        monitor: &mut Monitor<'_>,
    ) -> Result<Self> {
        let mut method = solver::choose(problem, options)?;
        let start = method.start(monitor)?;
        Ok(Self { problem, options, method, start })
    }

    pub fn plan(&self) -> Result<Plan> {
        let options = self.options;
        if let Some(listed) = options.lambdas() {
            // abs turns −0 into 0.
            let mut lambdas = memory::collect(listed.iter().map(|lambda| lambda.abs()))?;
            lambdas.sort_unstable_by(|a, b| b.total_cmp(a));
            lambdas.dedup();
            return Ok(Plan { lambdas, least_loss: 0.0 });
        }
        // With no signal every lambda gives the same model.
        let Some(first) = self.start.lambda else {
            return Ok(Plan { lambdas: memory::filled(1, 1.0)?, least_loss: 0.0 });
        };
        let usual_count = if self.has_dense_solutions() { 20 } else { 100 };
        let (count, ratio) = match options.lambda_min_ratio {
            Some(ratio) => (usual_count, ratio),
            None => self.default_extent(first, usual_count)?,
        };
        let count = options.n_lambda.unwrap_or(count);
        ensure!(
            first.is_finite() && (first * ratio).is_normal(),
            InvalidInput,
            "the path from lambda {first:e} down by {ratio:e} leaves the range of doubles; \
             rescale x, standardize it, or give lambda"
        );
        let at = |step: usize| first * libm::pow(ratio, step as f64 / (count - 1).max(1) as f64);
        let mut lambdas = memory::collect((0..count).map(at))?;
        lambdas.dedup();
        let ends_early = options.lambda_min_ratio.is_none();
        let least_loss = if ends_early { Self::LEAST_LOSS * self.start.null_loss } else { 0.0 };
        Ok(Plan { lambdas, least_loss })
    }

    /// Whether every feature is kept at every lambda.
    fn has_dense_solutions(&self) -> bool {
        let penalty = self.problem.penalty;
        penalty.norm().is_some_and(|norm| match norm.by() {
            _ if penalty == Penalty::LASSO => false,
            crate::Grouping::Class => norm.p() > 1.0,
            crate::Grouping::Feature => norm.q() > 1.0,
        })
    }

    /// Five decades below a lambda_max; eight below a start where the weights are merely small.
    /// The weights grow by about three decades, so each further power of their norm takes three more.
    /// Where the features' scales are widely spread they enter over a wider range, which it covers.
    fn usual_ratio(&self) -> Result<f64> {
        let power = self.options.penalty().power();
        let further = (power - 2.0).clamp(0.0, 90.0);
        let ratio = if self.start.is_lambda_max { 1e-5 } else { 1e-8 * libm::pow(1e-3, further) };
        let spread =
            if self.options.standardize { 1.0 } else { self.problem.spread_of_scales()? };
        let reach = libm::pow((spread / Self::USUAL_SPREAD).max(1.0), -power).max(1e-24);
        Ok(ratio * reach)
    }

    /// The number of lambdas, and the last over the first. The start follows the largest features,
    /// so the usual path goes on at the same spacing until the smallest has had its turn.
    fn default_extent(&self, first: f64, usual_count: usize) -> Result<(usize, f64)> {
        let (size, usual) = (self.problem.least_size(), self.usual_ratio()?);
        let (alpha, power) = (self.options.alpha, self.options.penalty().power());
        let cost =
            |share: f64, power: f64| if share > 0.0 { share / libm::pow(size, power) } else { 0.0 };
        let last = Self::LEAST_COST / (cost(alpha, power) + cost(1.0 - alpha, 2.0));
        let needed = (last.max(Self::LEAST_RATIO) / first).max(Self::LEAST_RATIO);
        if needed >= usual {
            return Ok((usual_count, usual));
        }
        let usual_steps = (usual_count - 1) as f64;
        let steps = libm::ceil(usual_steps * libm::log(needed) / libm::log(usual));
        let count = 1 + steps.min(Self::MOST_EXTENSION * usual_steps) as usize;
        Ok((count, libm::pow(usual, steps / usual_steps)))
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

    /// Solves at the next lambda.
    pub fn solve(&mut self, lambda: f64, monitor: &mut Monitor<'_>) -> Result<Point> {
        monitor.progress.lambda = lambda;
        let outcome = self.method.solve(lambda, monitor)?;
        solver::deliver(self.problem, self.options, lambda, outcome, self.method.iterate())
    }

    /// Adds a fit for each lambda of the plan, until the path ends.
    pub fn fill(
        &mut self,
        model: &mut Model,
        plan: &Plan,
        monitor: &mut Monitor<'_>,
    ) -> Result<()> {
        let mut bytes = 0;
        for &lambda in &plan.lambdas {
            let point = self.solve(lambda, monitor)?;
            bytes += point.weights.bytes();
            if let Some(last) =
                model.points.last_mut().filter(|_| bytes > self.options.memory_limit)
            {
                model.converged_at_limit = Some(last.status == Status::Converged);
                if last.status == Status::Converged {
                    last.status = Status::MemoryLimit;
                }
                break;
            }
            let (stopped, fitted) = (point.status == Status::Stopped, point.loss < plan.least_loss);
            memory::push(&mut model.points, point)?;
            monitor.progress.done += usize::from(!stopped);
            monitor.report();
            if stopped || fitted {
                break;
            }
        }
        self.record_deviations(model)
    }

    /// Completes a model that has all its fits.
    pub fn record_deviations(&self, model: &mut Model) -> Result<()> {
        let deviation_of = |feature| self.problem.caller_deviation(feature);
        model.deviations = Some(Deviations::new(&model.points, deviation_of)?);
        Ok(())
    }
}
