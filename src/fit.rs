//! From data to a model.

use crate::options::Reweighted;
use crate::path::{Path, Refitter, open_q, refit_strength};
use crate::problem::AnyProblem;
use crate::progress::Monitor;
use crate::solver::lq;
use crate::{Dataset, Model, Options, Progress, Result, memory};
use core::ops::ControlFlow;

/// Fits a path of models, or the lambdas that the options list.
///
/// ```
/// use proxfit::{Classes, Dataset, Matrix, Options, Penalty, Status};
///
/// let x = Matrix::row_major(2, 1, &[1.0, -1.0])?;
/// let classes = Classes::numbered(2)?;
/// let data = Dataset::new(x, &[1, 0], &classes)?;
/// let options = Options::new().with_penalty(Penalty::LASSO).with_lambdas([0.1]).with_tol(1e-10);
///
/// let model = proxfit::fit(&data, &options)?;
/// let fit = model.default_point();
/// assert_eq!(fit.status(), Status::Converged);
/// assert!((fit.probabilities(&x, None)?[1] - 0.9).abs() < 1e-6);
/// # Ok::<(), proxfit::Error>(())
/// ```
pub fn fit(data: &Dataset<'_>, options: &Options) -> Result<Model> {
    fit_with_progress(data, options, &mut |_| ControlFlow::Continue(()))
}

/// [`fit`], with a callback on the calling thread after each lambda and about every 0.2 s.
///
/// If it breaks, the model holds the finished lambdas, and the interrupted one as
/// [`Status::Stopped`](crate::Status::Stopped).
pub fn fit_with_progress(
    data: &Dataset<'_>,
    options: &Options,
    progress: &mut dyn FnMut(&Progress) -> ControlFlow<()>,
) -> Result<Model> {
    fit_monitored(data, options, &mut Monitor::new(progress))
}

/// [`fit_with_progress`] for the `dataset` of an `owner`, which is dropped as soon as the solver has its
/// own copy. That lowers the peak of memory by the size of the data.
#[doc(hidden)]
pub fn fit_and_free<Owner>(
    owner: Owner,
    dataset: impl FnOnce(&Owner) -> Result<Dataset<'_>>,
    options: &Options,
    progress: &mut dyn FnMut(&Progress) -> ControlFlow<()>,
) -> Result<Model> {
    fit_owned(owner, dataset, options, &mut Monitor::new(progress))
}

pub(crate) fn fit_monitored(
    data: &Dataset<'_>,
    options: &Options,
    monitor: &mut Monitor<'_>,
) -> Result<Model> {
    fit_owned(data, |data| Ok(**data), options, monitor)
}

/// The examples are shared out among the ranks of the monitor's reduction.
pub(crate) fn fit_owned<Owner>(
    owner: Owner,
    dataset: impl FnOnce(&Owner) -> Result<Dataset<'_>>,
    options: &Options,
    monitor: &mut Monitor<'_>,
) -> Result<Model> {
    let reduction = monitor.reduction();
    let reweighted = Reweighted::new(&Dataset { reduction, ..dataset(&owner)? }, options)?;
    let data = &reweighted.dataset();
    let design = AnyProblem::design(data, options)?;
    let view = AnyProblem::shared_view(&design, (data, reduction), options)?;
    let options = &*open_q::resolve(&view, options, monitor)?;
    let problem = AnyProblem::from_options(&view, options);
    let mut path = Path::start(problem, options, monitor)?.with_warm_start(options, data)?;
    let plan = path.plan()?;
    let mut model = path.empty_model(data)?;
    drop(owner);
    monitor.progress.total = plan.lambdas.len();
    match options.norm_bound {
        Some(bound) => {
            let point =
                lq::fit_within(problem, options, bound, &plan.lambdas, plan.least_loss, monitor)?;
            memory::push(&mut model.points, point)?;
        }
        None => {
            let strength = refit_strength(&view, options)?;
            let mut refitter = strength.map(|strength| Refitter::new(problem, options, strength));
            while !path.has_ended() && !model.was_stopped() {
                path.extend(&mut model, &plan, monitor)?;
                refitter.iter_mut().try_for_each(|each| each.catch_up(&mut model, monitor))?;
            }
        }
    }
    model.record_deviations(&view)?;
    Ok(model)
}
