//! What can be proved about a fit: the noise that it withstands, and its error on new examples.

use crate::data::Data;
use crate::enums::{NOISE_SETS, NOISES};
use crate::error::{Error, Result, ensure, error, guard};
use crate::kernels::norm;
use crate::matrix::{Matrix, matrix};
use crate::metrics::trial;
use crate::model::Model;
use crate::options::Options;
use crate::pointers::{Growing, array, buffer, fill, give, optional_buffer, output, sized};
use crate::predict::Query;
use core::ffi::c_int;
use proxfit::guarantee::{self, Classifier, Noise};
use proxfit::{Dataset, PathPoint, Penalty};

/// The largest mean hinge loss that noise within a budget can cause.
#[repr(C)]
pub struct Robustness {
    pub size: usize,
    /// The worst case if the flag `exact` is set, and otherwise `regularised`.
    pub value: f64,
    pub exact: c_int,
    /// The loss without noise, and its upper bound with noise: nominal + budget norm(W) / examples.
    pub nominal: f64,
    pub regularised: f64,
}

impl Growing for Robustness {}

/// A bound on an expected loss: value = empirical + complexity + confidence.
#[repr(C)]
pub struct Bound {
    pub size: usize,
    pub value: f64,
    pub empirical: f64,
    pub complexity: f64,
    pub confidence: f64,
    /// The bound on an error rate that follows, and a flag that it is 1 or more.
    pub error_rate: f64,
    pub vacuous: c_int,
}

impl Growing for Bound {}

unsafe fn noise_of(fit: PathPoint<'_>, noise: c_int, options: *const Options) -> Result<Noise> {
    let name = NOISES.value(noise)?;
    if options.is_null() {
        return Ok(Noise::from_name(name, fit.model().options().penalty())?);
    }
    let noise = Noise::from_name(name, Penalty::mixed(unsafe { norm(options) }?))?;
    let used = matches!(noise, Noise::PerClass(_));
    ensure!(used, PROXFIT_ERROR_UNSUPPORTED, "noise {name} takes no norm, so options must be NULL");
    Ok(noise)
}

/// # Guarantees
///
/// For each row of x, writes the size below which no proxfit_noise changes its predicted class.
/// Here and below, `options` gives a norm as for proxfit_norm_project, or is NULL for the norm of the
/// model's PENALTY without its groups (of EXCLUSIVE, if that is not convex). With LINF and L2 it is
/// NULL. A multi-label model has no guarantees.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_certified_radii(
    model: *const Model,
    index: usize,
    x: *const Matrix,
    offsets: *const f64,
    count: usize,
    noise: c_int,
    options: *const Options,
    radii: *mut f64,
    capacity: usize,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            let Query { fit, x, offsets } = Query::new(model, index, x, offsets, count)?;
            let noise = noise_of(fit, noise, options)?;
            fill(
                "radii",
                radii,
                capacity,
                &Classifier::from(fit).certified_radii(&x, offsets, noise)?,
            )
        })
    }
}

/// Writes noise of size 1 that changes the class of one row of x when scaled past its radius: a
/// value for each feature, or for PER_CLASS a matrix like W.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_weakest_direction(
    model: *const Model,
    index: usize,
    x: *const Matrix,
    offsets: *const f64,
    count: usize,
    row: usize,
    noise: c_int,
    options: *const Options,
    direction: *mut f64,
    capacity: usize,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            let Query { fit, x, offsets } = Query::new(model, index, x, offsets, count)?;
            let noise = noise_of(fit, noise, options)?;
            let columns = if let Noise::PerClass(_) = noise { fit.intercepts().len() } else { 1 };
            let needed = fit.model().features().saturating_mul(columns);
            let direction = buffer("direction", direction, capacity, needed)?;
            Classifier::from(fit).weakest_direction(&x, offsets, row, noise, direction)?;
            Ok(())
        })
    }
}

/// For each of `count` radii, writes the share of examples that are right under all smaller noise.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_certified_accuracy(
    model: *const Model,
    index: usize,
    data: *const Data,
    noise: c_int,
    options: *const Options,
    radii: *const f64,
    count: usize,
    accuracy: *mut f64,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            let (fit, data) = trial(model, index, data)?;
            ensure!(count > 0, PROXFIT_ERROR_INPUT, "radii is empty");
            let (noise, radii) = (noise_of(fit, noise, options)?, array("radii", radii, count)?);
            let shares = Classifier::from(fit).certified_accuracy(&data, noise, radii)?;
            fill("accuracy", accuracy, count, &shares)
        })
    }
}

/// The worst case in a proxfit_noise_set. An exact one is attained when column k sees the example
/// examples[k] plus column k of `noise`, a matrix like W. Give NULL, NULL and 0 to skip those two.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_robust_loss(
    model: *const Model,
    index: usize,
    data: *const Data,
    noise_set: c_int,
    options: *const Options,
    budget: f64,
    robustness: *mut Robustness,
    examples: *mut usize,
    noise: *mut f64,
    capacity: usize,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            let ((fit, data), set) = (trial(model, index, data)?, NOISE_SETS.value(noise_set)?);
            let Noise::PerClass(norm) =
                noise_of(fit, crate::enums::Noise::PerClass as c_int, options)?
            else {
                return Err(error!(PROXFIT_ERROR_INTERNAL, "per-class noise has no norm"));
            };
            let (out, columns) = (sized("robustness", robustness)?, fit.intercepts().len());
            let needed = fit.model().features().saturating_mul(columns);
            let noise = optional_buffer("noise", noise, capacity, needed)?;
            let wanted = if noise.is_some() { columns } else { 0 };
            let examples = buffer("examples", examples, wanted, wanted)?;

            let found = Classifier::from(fit).robust_loss(&data, norm, budget, set)?;
            if let Some(noise) = noise {
                noise.fill(0.0);
                examples.fill(0);
                for (example, feature, column, amount) in found.perturbation() {
                    (examples[column], noise[feature * columns + column]) = (example, amount);
                }
            }
            out.write(Robustness {
                size: size_of::<Robustness>(),
                value: found.value(),
                exact: found.is_exact().into(),
                nominal: found.nominal(),
                regularised: found.regularised(),
            });
            Ok(())
        })
    }
}

/// The mean over examples and columns of min(1, max(0, 1 - y z)), with y = 1 or -1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_clipped_hinge_loss(
    model: *const Model,
    index: usize,
    data: *const Data,
    value: *mut f64,
    error: *mut *mut Error,
) -> c_int {
    let find = || {
        let (fit, data) = unsafe { trial(model, index, data) }?;
        Ok(Classifier::from(fit).clipped_hinge_loss(&data)?)
    };
    unsafe { guard(error, || give("value", value, find)) }
}

unsafe fn give_bound(
    model: *const Model,
    index: usize,
    data: *const Data,
    bound: *mut Bound,
    find: impl FnOnce(Classifier<'_>, &Dataset<'_>) -> proxfit::Result<guarantee::Bound>,
) -> Result {
    let ((fit, data), out) = unsafe { (trial(model, index, data)?, sized("bound", bound)?) };
    let found = find(fit.into(), &data)?;
    out.write(Bound {
        size: size_of::<Bound>(),
        value: found.value(),
        empirical: found.empirical(),
        complexity: found.complexity(),
        confidence: found.confidence(),
        error_rate: found.error_rate(),
        vacuous: found.is_vacuous().into(),
    });
    Ok(())
}

/// Bounds the error of the predicted class. Every bound takes the training set, without weights or
/// offsets, and holds with probability 1 - delta. Fix any limit or unit before seeing the data.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_bound_margin(
    model: *const Model,
    index: usize,
    data: *const Data,
    delta: f64,
    bound: *mut Bound,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            give_bound(model, index, data, bound, |fit, data| fit.margin_bound(data, delta))
        })
    }
}

/// Bounds the clipped hinge loss, from the columns' l1 norms rounded up to unit 2^j.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_bound_fitted_norm(
    model: *const Model,
    index: usize,
    data: *const Data,
    unit: f64,
    delta: f64,
    bound: *mut Bound,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            give_bound(model, index, data, bound, |fit, data| {
                fit.fitted_norm_bound(data, unit, delta)
            })
        })
    }
}

/// Bounds the clipped hinge loss, from limits on the l2 norm of the columns' l1 norms and on |x|.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_bound_fixed_norm(
    model: *const Model,
    index: usize,
    data: *const Data,
    norm_limit: f64,
    x_limit: f64,
    delta: f64,
    bound: *mut Bound,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            give_bound(model, index, data, bound, |fit, data| {
                fit.fixed_norm_bound(data, norm_limit, x_limit, delta)
            })
        })
    }
}

/// Bounds the logistic loss of two classes, from limits on the Lq norm and on |x|.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_bound_lq(
    model: *const Model,
    index: usize,
    data: *const Data,
    q: f64,
    norm_limit: f64,
    x_limit: f64,
    delta: f64,
    bound: *mut Bound,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            give_bound(model, index, data, bound, |fit, data| {
                fit.lq_bound(data, q, norm_limit, x_limit, delta)
            })
        })
    }
}

/// The examples that bring the best fit within those limits to within epsilon of the least loss.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_lq_sample_size(
    features: usize,
    norm_limit: f64,
    x_limit: f64,
    epsilon: f64,
    delta: f64,
    value: *mut f64,
    error: *mut *mut Error,
) -> c_int {
    let find = || Ok(guarantee::lq_sample_size(features, norm_limit, x_limit, epsilon, delta)?);
    unsafe { guard(error, || give("value", value, find)) }
}

/// A Monte Carlo estimate of (2/n) E dual_norm(x'g), for g standard normal, examples by columns; its
/// standard error; and a proved upper bound, or NaN. `options` gives the norm, and is not NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_gaussian_complexity(
    options: *const Options,
    x: *const Matrix,
    columns: usize,
    draws: usize,
    seed: u64,
    estimate: *mut f64,
    se: *mut f64,
    upper_bound: *mut f64,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            let (estimate, se) = (output("estimate", estimate)?, output("se", se)?);
            let upper_bound = output("upper_bound", upper_bound)?;
            let found =
                guarantee::gaussian_complexity(&matrix(x)?, columns, norm(options)?, draws, seed)?;
            estimate.write(found.estimate());
            se.write(found.standard_error());
            upper_bound.write(found.upper_bound().unwrap_or(f64::NAN));
            Ok(())
        })
    }
}
