//! The solver for a caller's own smooth function.

use crate::enums::STATUSES;
use crate::error::{Error, error, guard};
use crate::kernels::{in_place, penalty};
use crate::options::Options;
use crate::pointers::{Growing, read, sized};
use core::ffi::{c_int, c_void};
use core::ops::ControlFlow;
use proxfit::{ProximalGradient, Solver};

/// Writes the value and the gradient of a smooth function at the `count` numbers of w. A value that
/// is not finite marks a point outside its domain. Return 0 to go on, or 1 to stop.
pub type Smooth = Option<
    unsafe extern "C" fn(
        w: *const f64,
        count: usize,
        value: *mut f64,
        gradient: *mut f64,
        user: *mut c_void,
    ) -> c_int,
>;

/// How proxfit_minimise ended.
#[repr(C)]
pub struct Minimum {
    pub size: usize,
    /// A proxfit_status.
    pub status: c_int,
    pub iterations: usize,
    pub objective: f64,
    /// The largest entry of a subgradient of the objective: 0 at a stationary point.
    pub residual: f64,
}

impl Growing for Minimum {}

/// # Kernels: your own loss
///
/// Moves w from where it is to the minimum of smooth(w) + lambda penalty(w). Its last `free_rows`
/// are not penalised, as for intercepts. Beside the penalty, it uses the options SOLVER (FISTA or
/// FORWARD_BACKWARD), TOL (1e-8, relative to the weights and the gradient at the end) and MAX_ITER
/// (100000). It ends as STALLED at the edge of the domain, or if the gradient is not the value's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_minimise(
    options: *const Options,
    lambda: f64,
    smooth: Smooth,
    user: *mut c_void,
    w: *mut f64,
    rows: usize,
    columns: usize,
    free_rows: usize,
    minimum: *mut Minimum,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            let smooth = smooth.ok_or_else(|| error!(PROXFIT_ERROR_INPUT, "smooth is NULL"))?;
            let out = sized("minimum", minimum)?;
            let mut solver =
                ProximalGradient::new(penalty(options)?, lambda).with_unpenalised_rows(free_rows);
            let chosen = read("options", options)?.settings.options()?;
            if chosen.solver() != Solver::Auto {
                solver = solver.with_solver(chosen.solver());
            }
            solver = chosen.tol().map_or(solver, |tol| solver.with_tol(tol));
            solver = chosen.max_iter().map_or(solver, |most| solver.with_max_iter(most));

            let mut evaluate = |at: &[f64], gradient: &mut [f64]| {
                let mut value = f64::NAN;
                match smooth(at.as_ptr(), at.len(), &mut value, gradient.as_mut_ptr(), user) {
                    0 => ControlFlow::Continue(value),
                    _ => ControlFlow::Break(()),
                }
            };
            let found =
                in_place(w, rows, columns, |w| Ok(solver.minimise(w, columns, &mut evaluate)?))?;
            out.write(Minimum {
                size: size_of::<Minimum>(),
                status: STATUSES.number(found.status()),
                iterations: found.iterations(),
                objective: found.objective(),
                residual: found.residual(),
            });
            Ok(())
        })
    }
}
