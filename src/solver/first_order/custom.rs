//! The first-order solvers, for a caller's own smooth function.

use super::descent::{Composite, Descent};
use super::stationarity::{Records, Stationarity, residual};
use crate::error::{check_finite, ensure, error};
use crate::{Penalty, Result, Solver, Status, memory};
use core::ops::ControlFlow;

const DEFAULT_TOL: f64 = 1e-8;
const DEFAULT_MAX_ITER: usize = 100_000;

/// Minimises `f(w) + lambda·penalty(w)` for a smooth `f` that the caller supplies.
///
/// ```
/// use core::ops::ControlFlow;
/// use proxfit::{Penalty, ProximalGradient};
///
/// // f(w) = ½(w − 3)², whose lasso solution is 3 − lambda.
/// let mut w = [0.0];
/// ProximalGradient::new(Penalty::LASSO, 1.0).minimise(&mut w, 1, &mut |w, gradient| {
///     gradient[0] = w[0] - 3.0;
///     ControlFlow::Continue(0.5 * gradient[0] * gradient[0])
/// })?;
/// assert!((w[0] - 2.0).abs() < 1e-7);
/// # Ok::<(), proxfit::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct ProximalGradient {
    penalty: Penalty,
    lambda: f64,
    solver: Solver,
    unpenalised_rows: usize,
    tol: f64,
    max_iter: usize,
}

/// How [`ProximalGradient::minimise`] ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Minimum {
    objective: f64,
    residual: f64,
    iterations: usize,
    status: Status,
}

impl Minimum {
    /// `f(w) + lambda·penalty(w)`; infinite if `f` asked to stop at the starting point.
    pub fn objective(&self) -> f64 {
        self.objective
    }

    /// The largest entry of a subgradient of the objective: 0 at a stationary point, and infinite
    /// before any step. There is no duality gap, since `f` has no known conjugate.
    pub fn residual(&self) -> f64 {
        self.residual
    }

    /// The steps taken.
    pub fn iterations(&self) -> usize {
        self.iterations
    }

    /// How the solve ended.
    pub fn status(&self) -> Status {
        self.status
    }
}

type Smooth<'a> = dyn FnMut(&[f64], &mut [f64]) -> ControlFlow<(), f64> + 'a;

struct Custom<'a> {
    smooth: &'a mut Smooth<'a>,
    settings: &'a ProximalGradient,
    columns: usize,
    /// How many of the first weights are penalised: none if lambda is 0.
    penalised: usize,
    stopped: bool,
}

impl Composite for Custom<'_> {
    fn smooth(&mut self, point: &[f64], gradient: &mut [f64]) -> Result<f64> {
        let value = (self.smooth)(point, gradient).continue_value();
        self.stopped = value.is_none();
        value.ok_or_else(|| error!(InvalidInput, "stopped"))
    }

    fn prox(&self, point: &mut [f64], step: f64) -> Result<()> {
        let strength = (step * self.settings.lambda).min(f64::MAX);
        self.settings.penalty.prox(&mut point[..self.penalised], self.columns, strength)
    }

    fn may_cancel(&self) -> bool {
        true
    }
}

impl Custom<'_> {
    /// The tests run after each of the first steps, and then add this share to the steps taken.
    const TEST_SPACING: usize = 32;

    /// `lambda·penalty(point)`.
    fn penalty(&self, point: &[f64]) -> Result<f64> {
        let ProximalGradient { penalty, lambda, .. } = self.settings;
        Ok(match self.penalised {
            0 => 0.0,
            count => lambda * penalty.value(&point[..count], self.columns)?,
        })
    }

    /// Takes steps until there is a reason to end, and counts them in `end`.
    fn descend(&mut self, descent: &mut Descent, end: &mut Minimum) -> Result<Status> {
        let ProximalGradient { tol, max_iter, .. } = *self.settings;
        let mut test = Stationarity::new(tol, descent.point().len(), self.penalised)?;
        let (mut records, mut due) = (Records::NONE, 1);
        while descent.advance(self)?.is_some() {
            end.iterations += 1;
            end.residual = residual(descent, self.penalised);
            if end.iterations < due {
                continue;
            }
            due = max_iter.min(due + 1 + due / Self::TEST_SPACING);
            let penalty = self.penalty(descent.point())?;
            if test.holds(descent, penalty, self)? || self.lands_on_zeros(descent, &mut test)? {
                end.residual = residual(descent, self.penalised);
                return Ok(Status::Converged);
            }
            let objective = descent.smooth().0 + penalty;
            if records.stalled(end.iterations, objective, end.residual, descent.step()) {
                break;
            } else if end.iterations == max_iter {
                return Ok(Status::MaxIterations);
            }
        }
        Ok(Status::Stalled)
    }

    /// A weight on its way to 0 never gets there to a relative tolerance. So this sets the weights
    /// below `tol` to 0, and moves the descent there if that passes the test.
    fn lands_on_zeros(&mut self, descent: &mut Descent, test: &mut Stationarity) -> Result<bool> {
        let tol = self.settings.tol;
        let rounded = |&x: &f64| if x.abs() <= tol { 0.0 } else { x };
        if descent.point().iter().all(|x| rounded(x) == *x) {
            return Ok(false);
        }
        let start = memory::collect(descent.point().iter().map(rounded))?;
        let Some(mut moved) = descent.moved_to(self, &start)? else { return Ok(false) };
        // A maximum is stationary too, so the curvature on the way must not be negative.
        let changes = descent.smooth().1.iter().zip(moved.smooth().1).map(|(a, b)| a - b);
        let moves = descent.point().iter().zip(&start).map(|(a, b)| a - b);
        let bend: f64 = changes.zip(moves).map(|(change, moved)| change * moved).sum();
        let arrived = bend >= 0.0
            && moved.advance(self)?.is_some()
            && test.holds(&moved, self.penalty(moved.point())?, self)?;
        if arrived {
            *descent = moved;
        }
        Ok(arrived)
    }
}

impl ProximalGradient {
    /// FISTA with a tolerance of 10⁻⁸ and at most 100 000 steps, with every weight penalised.
    pub fn new(penalty: Penalty, lambda: f64) -> Self {
        Self {
            penalty,
            lambda,
            solver: Solver::Auto,
            unpenalised_rows: 0,
            tol: DEFAULT_TOL,
            max_iter: DEFAULT_MAX_ITER,
        }
    }

    /// [`Solver::Fista`] or [`Solver::ForwardBackward`].
    #[must_use]
    pub fn with_solver(self, solver: Solver) -> Self {
        Self { solver, ..self }
    }

    /// Leaves the last `rows` rows of the weights out of the penalty, as for intercepts.
    #[must_use]
    pub fn with_unpenalised_rows(self, rows: usize) -> Self {
        Self { unpenalised_rows: rows, ..self }
    }

    /// The relative tolerance. It has converged when a further step would gain at most `tol²` of the
    /// objective, and each entry of a subgradient is negligible: at most `tol` times that entry of
    /// the gradient of `f`, or at most its change when the weights move by a relative `tol`.
    #[must_use]
    pub fn with_tol(self, tol: f64) -> Self {
        Self { tol, ..self }
    }

    /// The most steps.
    #[must_use]
    pub fn with_max_iter(self, max_iter: usize) -> Self {
        Self { max_iter, ..self }
    }

    /// Moves `weights`, a matrix stored row after row, from the starting point to the minimum.
    ///
    /// `smooth` gets a point, writes the gradient there, and returns the value, or breaks to stop.
    /// A value that is not finite marks a point outside its domain. On an error `weights` is unchanged.
    ///
    /// The status is [`Status::Stalled`] if the steps stop making progress short of a minimum, as at
    /// the edge of the domain, or with a gradient that is not that of the value.
    pub fn minimise(
        &self,
        weights: &mut [f64],
        columns: usize,
        smooth: &mut Smooth<'_>,
    ) -> Result<Minimum> {
        let penalised = self.check(weights, columns)?;
        let smooth = &mut |point: &[f64], gradient: &mut [f64]| smooth(point, gradient);
        let function = &mut Custom { smooth, settings: self, columns, penalised, stopped: false };
        let mut end = Minimum {
            objective: f64::INFINITY,
            residual: f64::INFINITY,
            iterations: 0,
            status: Status::Stopped,
        };
        let mut descent =
            match Descent::new(function, weights, self.solver != Solver::ForwardBackward) {
                Err(_) if function.stopped => return Ok(end),
                started => started?.ok_or_else(|| {
                    error!(InvalidInput, "the function or its gradient is not finite at the start")
                })?,
            };
        end.status = match function.descend(&mut descent, &mut end) {
            Err(_) if function.stopped => Status::Stopped,
            ended => ended?,
        };
        end.objective = descent.smooth().0 + function.penalty(descent.point())?;
        weights.copy_from_slice(descent.point());
        Ok(end)
    }

    /// Returns how many weights are penalised.
    fn check(&self, weights: &[f64], columns: usize) -> Result<usize> {
        let Self { lambda, solver, unpenalised_rows, tol, max_iter, .. } = *self;
        let first_order = matches!(solver, Solver::Auto | Solver::Fista | Solver::ForwardBackward);
        ensure!(
            first_order,
            Unsupported,
            "solver {solver} does not go with a caller's own function"
        );
        ensure!(
            lambda >= 0.0 && lambda.is_finite(),
            InvalidOption,
            "lambda is {lambda}; it must be finite and at least 0"
        );
        ensure!(
            tol > 0.0 && tol < 1.0,
            InvalidOption,
            "tol is {tol}; it must be above 0 and below 1"
        );
        ensure!(max_iter > 0, InvalidOption, "max-iter is 0; it must be at least 1");
        check_finite("weights", weights)?;
        self.penalty.value(weights, columns)?;
        let rows = weights.len() / columns;
        ensure!(
            unpenalised_rows <= rows,
            InvalidOption,
            "there are {unpenalised_rows} unpenalised rows, of {rows} in all"
        );
        Ok(if lambda > 0.0 { (rows - unpenalised_rows) * columns } else { 0 })
    }
}
