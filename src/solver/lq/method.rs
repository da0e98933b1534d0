//! The Lq solvers along a path: each algorithm's start, its finish, and what a fit reports.

use super::descent::{approach, descend, prune};
use super::point::{LqPoint, Place};
use super::run::LqRun;
use super::shape::Shape;
use super::support::Gradient;
use super::survey::Survey;
use super::{certificate, first_order, reweighted, search, start, variational};
use crate::error::ensure;
use crate::penalty::lq::power;
use crate::problem::{Iterate, Outcome, Position, Problem, Side, check_workspace};
use crate::progress::Monitor;
use crate::rounding::SOLVERS_SHARE;
use crate::solver::certificate::{Certifier, Request};
use crate::solver::newton::Newton;
use crate::solver::{Method, Start, null};
use crate::{Options, Result, Solver, Status, kernel, memory};

/// The smoothing constant of Method 1, unless the options give one.
const GAMMA: f64 = 1e-8;
/// With at most this many weights, the search also starts from the fit that has them all.
const FEW_WEIGHTS: usize = 32;
/// The default limits of iterations: for first-order steps, and for the other solvers.
const MAX_FIRST_ORDER_STEPS: usize = 100_000;
const MAX_ITER: usize = 2000;
/// At `q = 1` the tolerance on stationarity falls by this factor until the gap is small, or until
/// it reaches rounding.
const TIGHTENING: f64 = 0.1;
const TIGHTEST: f64 = 1e-15;
/// The unpenalised steps of the start that has all the weights and stays near.
const NEAR_STEPS: usize = 8;

pub(crate) struct LqMethod<'a> {
    problem: Problem<'a>,
    options: &'a Options,
    /// The solver of the next fit. A start that is given replaces the lasso, so `auto` goes on from it.
    solver: Solver,
    pub(super) survey: Survey,
    pub(super) null: LqPoint<'a>,
    /// From this lambda up the fit is the null model.
    lambda_max: f64,
    /// The null model after its best coordinate move.
    entered: LqPoint<'a>,
    /// The last fit of the solvers that follow a warm path, and its lambda.
    warm: LqPoint<'a>,
    warm_lambda: f64,
    /// The search's last fit.
    found: Option<LqPoint<'a>>,
    /// The solver of the penalty's `q = 1` form, for the solvers that start from it.
    convex: Option<Newton<'a>>,
    /// The size of a typical weight: the one that would cancel the null model's loss at its steepest slope.
    unit: f64,
    iterate: Iterate,
}

impl<'a> LqMethod<'a> {
    pub fn new(problem: Problem<'a>, options: &'a Options) -> Result<Self> {
        ensure!(
            problem.loss.sharpness().is_some(),
            Unsupported,
            "the Lq solvers need the log loss"
        );
        check_workspace(problem.view.features(), Side::Features, problem.columns, options)?;
        let iterate = Iterate::zero(problem.columns)?;
        let null = LqPoint::new(problem, Shape::of(problem.regulariser.structure), &iterate)?;
        Ok(Self {
            problem,
            options,
            solver: options.solver,
            survey: Survey::default(),
            entered: null.try_clone()?,
            warm: null.try_clone()?,
            null,
            lambda_max: 0.0,
            warm_lambda: 0.0,
            found: None,
            convex: None,
            unit: 1.0,
            iterate,
        })
    }

    pub(super) fn run<'r, 'm>(&self, lambda: f64, monitor: &'r mut Monitor<'m>) -> LqRun<'r, 'm> {
        let limit = match self.options.solver {
            Solver::ForwardBackward | Solver::Fista => MAX_FIRST_ORDER_STEPS,
            _ => MAX_ITER,
        };
        LqRun::new(lambda, self.options, limit, monitor)
    }

    /// Fits the run's lambda, which is below the last one.
    pub(super) fn minimise(&mut self, run: &mut LqRun<'_, '_>) -> Result<(LqPoint<'a>, Status)> {
        let (lambda, solver) = (run.lambda, self.solver);
        if lambda >= self.lambda_max {
            run.note(self.null.loss)?;
            let settled = Gradient::at(&self.null, lambda)?.error <= run.tol
                && (self.problem.regulariser.is_convex()
                    || certificate::is_coordinate_minimum(&self.null, &mut self.survey, lambda)?);
            let status = if settled { Status::Converged } else { Status::Stalled };
            return Ok((self.null.try_clone()?, status));
        }
        let mut state = match solver {
            Solver::Smooth => {
                variational::iterate(&self.null, self.options.gamma.unwrap_or(GAMMA), run)?
            }
            Solver::QuadraticBound => variational::iterate(&self.null, 0.0, run)?,
            Solver::LinearBound => self.convex_start(run)?,
            Solver::LassoStart => self.lasso_start(run)?,
            Solver::Search => self.search(run)?,
            _ => return self.follow_path(run),
        };
        let status = self.finish(&mut state, run)?;
        if solver == Solver::Search {
            self.found = Some(state.try_clone()?);
        }
        Ok((state, status))
    }

    fn follow_path(&mut self, run: &mut LqRun<'_, '_>) -> Result<(LqPoint<'a>, Status)> {
        let leaves_null = self.warm.size() == 0.0
            && self.entered.size() > 0.0
            && self.entered.objective(run.lambda) < self.warm.loss;
        let mut state = if leaves_null { &self.entered } else { &self.warm }.try_clone()?;
        if matches!(self.solver, Solver::Auto | Solver::Search) {
            approach(&mut state, &mut self.survey, self.warm_lambda, run)?;
        }
        run.note(state.objective(run.lambda))?;
        let status = self.finish(&mut state, run)?;
        (self.warm, self.warm_lambda) = (state.try_clone()?, self.warm_lambda.min(run.lambda));
        Ok((state, status))
    }

    /// Descends until the certificate holds, or at `q = 1` until the gap is small.
    fn finish(&mut self, state: &mut LqPoint<'_>, run: &mut LqRun<'_, '_>) -> Result<Status> {
        let (solver, tol) = (self.solver, run.tol);
        loop {
            let status = match solver {
                Solver::ForwardBackward | Solver::Fista => {
                    first_order::descend(state, &mut self.survey, solver == Solver::Fista, run)?
                }
                _ => descend(
                    state,
                    &mut self.survey,
                    matches!(solver, Solver::Auto | Solver::Search | Solver::LassoStart),
                    run,
                )?,
            };
            let least = (1.0 - SOLVERS_SHARE * tol) * state.objective(run.lambda);
            match self.loss_and_bound(state, run)? {
                Some((_, bound)) if bound >= least => return Ok(Status::Converged),
                Some(_) if status == Status::Converged && run.tol > TIGHTEST => {
                    run.tol *= TIGHTENING
                }
                Some(_) if status == Status::Converged => return Ok(Status::Stalled),
                _ => return Ok(status),
            }
        }
    }

    /// The lasso whose penalty has the slope of this one at a typical weight, less the weights that do not pay.
    fn lasso_start(&mut self, run: &mut LqRun<'_, '_>) -> Result<LqPoint<'a>> {
        let (problem, shape) = (self.problem, self.null.shape);
        let slope = shape.q * power(self.unit, shape.q - 1.0);
        let lasso = self.convex_fit((slope * run.lambda).min(f64::MAX), run.monitor)?;
        let mut state = LqPoint::new(problem, shape, lasso)?;
        run.note(state.objective(run.lambda))?;
        prune(&mut state, run)?;
        Ok(state)
    }

    /// Method 3, whose first bound is the lasso at `q·lambda`. Under `exclusive-lq`, just the
    /// `exclusive` fit there.
    fn convex_start(&mut self, run: &mut LqRun<'_, '_>) -> Result<LqPoint<'a>> {
        let (problem, shape) = (self.problem, self.null.shape);
        let convex = self.convex_fit(shape.q * run.lambda, run.monitor)?;
        match shape.exclusive {
            true => LqPoint::new(problem, shape, convex),
            false => reweighted::iterate(problem, shape, convex, run),
        }
    }

    /// The fit under the penalty's `q = 1` form.
    fn convex_fit(&mut self, lambda: f64, monitor: &mut Monitor<'_>) -> Result<&Iterate> {
        let problem = self.problem;
        let convex = match self.convex {
            Some(ref mut convex) => convex,
            None => {
                let problem = Problem { regulariser: problem.regulariser.convex_form(), ..problem };
                let convex = self.convex.insert(Newton::new(problem, self.options)?);
                convex.start(monitor)?;
                convex
            }
        };
        convex.solve(lambda, monitor)?;
        Ok(Newton::iterate(convex))
    }

    /// The best of several starts, after local moves.
    fn search(&mut self, run: &mut LqRun<'_, '_>) -> Result<LqPoint<'a>> {
        let lambda = run.lambda;
        let mut starts = memory::with_capacity(6)?;
        starts.push(self.follow_path(&mut run.aside(lambda))?.0);
        starts.push(self.convex_start(&mut run.aside(lambda))?);
        starts.push(self.null.try_clone()?);
        starts.extend(self.found.take());
        let (features, columns) = (self.problem.view.features(), self.problem.columns);
        if features * columns <= FEW_WEIGHTS {
            let place = |at: usize| Place { column: at / features, feature: at % features };
            let places = memory::collect((0..features * columns).map(place))?;
            for free_steps in [NEAR_STEPS, search::FAR_STEPS] {
                starts.push(search::with_weights(&self.null, &places, free_steps, run)?);
            }
        }
        search::best_from(starts, &mut self.survey, run)
    }

    /// If the penalty is convex, the loss from fresh scores and a lower bound on the minimum.
    fn loss_and_bound(
        &self,
        state: &LqPoint<'_>,
        run: &mut LqRun<'_, '_>,
    ) -> Result<Option<(f64, f64)>> {
        if !self.problem.regulariser.is_convex() {
            return Ok(None);
        }
        let (problem, regulariser) = (self.problem, self.problem.regulariser.times(run.lambda));
        let (position, objective) =
            (&Position::new(problem, state.to_iterate()?)?, state.objective(run.lambda));
        let request = Request { position, objective, regulariser: &regulariser, thorough: true };
        let mut certifier = Certifier::new(problem, self.options.tolerance())?;
        Ok(Some((position.loss, certifier.lower_bound(problem, &request, run.monitor)?)))
    }

    /// Makes `state` the current point, and says how good it is.
    pub(super) fn conclude(
        &mut self,
        state: &LqPoint<'_>,
        status: Status,
        mut run: LqRun<'_, '_>,
    ) -> Result<Outcome> {
        let (lambda, convex) = (run.lambda, self.loss_and_bound(state, &mut run)?);
        let mut certificate = None;
        if convex.is_none() {
            let found = certificate::certify(state, &mut self.survey, lambda, self.null.loss)?;
            let found = certificate.insert(found);
            if self.options.check_curvature {
                found.min_eigenvalue =
                    certificate::smallest_eigenvalue(state, lambda, run.monitor)?;
            }
        }
        self.iterate = state.to_iterate()?;
        let (loss, bound) = convex.unzip();
        let (objective, loss) = (state.objective(lambda), loss.unwrap_or(state.loss));
        let status = if run.is_stopped() { Status::Stopped } else { status };
        let (iterations, trace) = (run.iterations, run.trace.unwrap_or_default());
        Ok(Outcome { objective, loss, bound, certificate, status, iterations, trace })
    }
}

impl Method for LqMethod<'_> {
    fn start(&mut self, monitor: &mut Monitor<'_>) -> Result<Start> {
        let (problem, shape) = (self.problem, self.null.shape);
        self.null = LqPoint::new(problem, shape, &null::fit(problem, monitor)?.iterate)?;
        (self.warm, self.iterate) = (self.null.try_clone()?, self.null.to_iterate()?);
        let gradient = null::gradient(problem, &self.null.slopes)?;
        self.unit =
            (self.null.loss / kernel::largest(&gradient)).clamp(f64::MIN_POSITIVE, f64::MAX);
        let mut start = start::proven(&self.null, &gradient)?;
        if let Some(lambda) = &mut start.lambda {
            self.warm_lambda = *lambda;
            if shape.degree() < 1.0 {
                let (entry, entered) = start::first_entry(&self.null, &mut self.survey, monitor)?;
                (self.warm_lambda, self.entered) = (entry.min(*lambda), entered);
            }
            if matches!(self.solver, Solver::Auto | Solver::LassoStart) {
                *lambda = self.warm_lambda;
            }
            self.lambda_max = if start.is_lambda_max { *lambda } else { f64::INFINITY };
        }
        Ok(start)
    }

    fn solve(&mut self, lambda: f64, monitor: &mut Monitor<'_>) -> Result<Outcome> {
        let mut run = self.run(lambda, monitor);
        let (state, status) = self.minimise(&mut run)?;
        self.solver = self.options.solver;
        self.conclude(&state, status, run)
    }

    fn start_from(&mut self, iterate: Iterate, lambda: f64) -> Result<()> {
        (self.warm, self.warm_lambda) =
            (LqPoint::new(self.problem, self.null.shape, &iterate)?, lambda);
        if self.solver == Solver::LassoStart {
            self.solver = Solver::Auto;
        }
        Ok(())
    }

    fn iterate(&self) -> &Iterate {
        &self.iterate
    }
}
