//! The default solver for a smooth loss and a regulariser with structure: proximal Newton steps on a
//! working set, each followed by a duality gap.

mod continuation;
mod nearby;
mod polish;
mod predictor;
mod safeguard;
mod step;
mod working_set;

pub(crate) use nearby::{NearbyStart, solve_nearby};

use super::certificate::{Certifier, Request};
use super::{Method, Start, null};
use crate::design::Bounds;
use crate::penalty::{Regulariser, Structure};
use crate::problem::{Iterate, Outcome, Position, Problem, Stopping};
use crate::progress::Monitor;
use crate::quadratic::cg::{NewtonCg, ProjectedCg};
use crate::quadratic::coordinate::{CoordinateModel, DouglasRachford};
use crate::{Options, Result, Status, memory};
use predictor::Predictor;
use safeguard::Safeguard;
use step::StepStart;

const MAX_ITER: usize = 200;
/// The steps without progress that count as a stall.
const PATIENCE: usize = 6;
/// A dual point is repaired in full only after a step that gains under this share of the objective.
const CLOSE_DECREMENT: f64 = 0.01;
/// A small step should cut the gap to this share. If not, its Hessian was sampled too thinly.
const EXPECTED_CUT: f64 = 0.3;
/// Of every so many iterations allowed, one may go to the lambdas on the way to a distant one.
const ITERATIONS_PER_STAGE_STEP: usize = 2;

/// The share of the tolerance that Newton models are solved to. Sweeps learn it from their gaps.
struct ModelAccuracy(f64);

impl ModelAccuracy {
    const FIRST: Self = Self(0.5);
    const FINEST: f64 = 0.15;
    const TIGHTENING: f64 = 0.5;
    const LOOSENING: f64 = 1.1;
    /// A step that gains under this share of the allowed gap was needed only because the last model
    /// was solved too roughly.
    const NEEDLESS_STEP: f64 = 0.01;
    /// A gap under this share of the allowed one shows that it was solved too finely.
    const NEEDLESS_GAP: f64 = 0.2;

    fn after_further_step(&mut self, decrement: f64, allowed: f64) {
        if decrement < Self::NEEDLESS_STEP * allowed {
            self.0 = (Self::TIGHTENING * self.0).max(Self::FINEST);
        }
    }

    fn after_convergence(&mut self, gap: f64, allowed: f64) {
        if gap < Self::NEEDLESS_GAP * allowed {
            self.0 = (Self::LOOSENING * self.0).min(1.0);
        }
    }
}

pub(crate) struct Newton<'a> {
    problem: Problem<'a>,
    options: &'a Options,
    position: Position,
    regulariser: Regulariser<'a>,
    /// The regulariser's value at the position.
    penalty: f64,
    /// The lambda that the position is for.
    lambda: f64,
    null_loss: f64,
    predictor: Predictor,
    certifier: Certifier,
    /// Whether the certifier has listed gradients on the way to the position.
    has_gradients: bool,
    coordinates: CoordinateModel,
    conjugate_gradients: NewtonCg,
    projection: ProjectedCg,
    splitting: DouglasRachford,
    safeguard: Safeguard,
    accuracy: ModelAccuracy,
    /// The work that sweeps have done at this lambda, or at the last one that needed exact steps.
    /// Once it would have paid for exact steps, those take over.
    swept: f64,
    steps_exactly: bool,
    /// Whether the models are minimised by splitting.
    splits: bool,
}

impl<'a> Newton<'a> {
    pub fn new(problem: Problem<'a>, options: &'a Options) -> Result<Self> {
        Ok(Self {
            problem,
            options,
            position: Position::empty(problem)?,
            regulariser: problem.regulariser.times(0.0),
            penalty: 0.0,
            lambda: 0.0,
            null_loss: 0.0,
            predictor: Predictor::default(),
            certifier: Certifier::new(problem, options.tolerance())?,
            has_gradients: false,
            coordinates: CoordinateModel::new(problem)?,
            conjugate_gradients: NewtonCg::default(),
            projection: ProjectedCg::default(),
            splitting: DouglasRachford::default(),
            safeguard: Safeguard::default(),
            accuracy: ModelAccuracy::FIRST,
            swept: 0.0,
            steps_exactly: false,
            splits: false,
        })
    }

    fn objective(&self) -> f64 {
        self.position.loss + self.penalty
    }

    fn uses_coordinates(&self) -> bool {
        let is_entrywise = matches!(
            self.regulariser.structure,
            Structure::Entrywise { .. } | Structure::WithinGroups
        );
        (is_entrywise && !self.regulariser.is_zero()) || self.problem.view.has_support()
    }

    fn uses_projection(&self) -> bool {
        let has_groups = self.regulariser.has_groups() && !self.regulariser.is_zero();
        (has_groups || !self.problem.view.bounds.is_empty()) && !self.uses_coordinates()
    }

    /// Whether a step needs no gradients from the certifier, so that a hopeless gap can be skipped.
    fn holds_every_feature(&self) -> bool {
        self.regulariser.structure == Structure::Smooth && !self.regulariser.is_zero()
    }

    /// Whether conjugate gradients and splitting both serve, so that where one stalls the other can try.
    fn has_two_minimisers(&self) -> bool {
        let view = self.problem.view;
        // The prox enforces the bounds, and it does not see an unpenalised weight.
        let escapes_prox = |t: usize| view.factors[t] == 0.0 && view.bounds_of(t) != Bounds::NONE;
        (matches!(self.regulariser.structure, Structure::Blocks(_)) || self.uses_projection())
            && !self.regulariser.is_zero()
            && DouglasRachford::cost(self.problem).is_finite()
            && !(0..view.features()).any(escapes_prox)
    }

    fn uses_sweeps(&self) -> bool {
        self.uses_coordinates() && !self.steps_exactly
    }

    /// Steps and certifies until there is a reason to stop. Returns it, and the last decrement.
    ///
    /// One step is always taken: near lambda_max a wrong zero has only a second-order gap.
    fn descend(
        &mut self,
        mut from: StepStart,
        stopping: &mut Stopping,
        monitor: &mut Monitor<'_>,
    ) -> Result<(Status, f64)> {
        let first = stopping.iterations;
        loop {
            let allowed = stopping.tol * self.objective();
            let step = match monitor.should_stop(0) {
                true => Some(f64::INFINITY),
                false => self.step(from, self.accuracy.0 * allowed, monitor)?,
            };
            let decrement = step.unwrap_or(0.0);
            if self.uses_sweeps() && stopping.iterations > first {
                self.accuracy.after_further_step(decrement, allowed);
            }
            let is_close = decrement <= CLOSE_DECREMENT * self.objective();
            let bound = match is_close || stopping.is_last() || monitor.should_stop(0) {
                false if self.holds_every_feature() => 0.0,
                _ => self.lower_bound(is_close || stopping.is_last(), monitor)?,
            };
            if let Some(status) =
                stopping.check(self.objective(), bound, step.is_some(), monitor)?
            {
                return Ok((status, decrement));
            }
            if stopping.gap() > EXPECTED_CUT * from.gap && decrement < allowed {
                self.safeguard.thin_less();
            }
            from = StepStart::certified(stopping.gap());
        }
    }

    fn lower_bound(&mut self, thorough: bool, monitor: &mut Monitor<'_>) -> Result<f64> {
        self.has_gradients = true;
        let (objective, regulariser) = (self.objective(), &self.regulariser);
        self.certifier.trade_memory(&mut self.position.trial_scores);
        let request = Request { position: &self.position, objective, regulariser, thorough };
        let bound = self.certifier.lower_bound(self.problem, &request, monitor);
        self.certifier.trade_memory(&mut self.position.trial_scores);
        memory::resize(&mut self.position.trial_scores, self.position.scores.len(), 0.0)?;
        bound
    }

    /// [`Method::solve`], after any `earlier` attempt by another solver.
    pub fn solve_after(
        &mut self,
        lambda: f64,
        earlier: Option<Outcome>,
        monitor: &mut Monitor<'_>,
    ) -> Result<Outcome> {
        let mut stopping = Stopping::new(self.options, MAX_ITER)
            .with_patience(PATIENCE, self.null_loss)
            .after(earlier, self.options);
        stopping.iterations +=
            self.continue_towards(lambda, stopping.max_iter / ITERATIONS_PER_STAGE_STEP, monitor)?;
        let from = self.set_lambda(lambda, monitor)?;
        stopping.begin(self.objective())?;
        let (mut status, mut decrement) = self.descend(from, &mut stopping, monitor)?;
        if status == Status::Stalled && self.has_two_minimisers() && !stopping.is_last() {
            self.splits = !self.splits;
            self.safeguard.renew(self.problem);
            stopping = stopping.with_patience(PATIENCE, self.null_loss);
            (status, decrement) =
                self.descend(StepStart::certified(stopping.gap()), &mut stopping, monitor)?;
        }
        if status == Status::Converged {
            self.polish(&mut stopping, decrement, monitor)?;
        }
        if self.position.has_drifted {
            self.position.refresh(self.problem);
        }
        Ok(stopping.outcome(status, self.position.loss))
    }
}

impl Method for Newton<'_> {
    fn start(&mut self, monitor: &mut Monitor<'_>) -> Result<Start> {
        let start;
        (self.position, start) = null::start(self.problem, &mut self.certifier, monitor)?;
        (self.lambda, self.null_loss) =
            (start.lambda.unwrap_or(0.0).min(f64::MAX), start.null_loss);
        Ok(start)
    }

    fn solve(&mut self, lambda: f64, monitor: &mut Monitor<'_>) -> Result<Outcome> {
        self.solve_after(lambda, None, monitor)
    }

    fn start_from(&mut self, iterate: Iterate, lambda: f64) -> Result<()> {
        self.position = Position::new(self.problem, iterate)?;
        (self.lambda, self.predictor, self.has_gradients) = (lambda, Predictor::default(), false);
        Ok(())
    }

    fn expect_misfits(&mut self) -> Result<()> {
        self.safeguard.expect_misfits(self.problem)
    }

    fn iterate(&self) -> &Iterate {
        &self.position.iterate
    }
}
