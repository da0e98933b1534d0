//! The problem as the solvers see it: a view of the data, a loss and a regulariser.

mod coefficients;
mod curvature;
mod iterate;
mod position;
mod stopping;
mod workspace;

pub(crate) use coefficients::Coefficients;
pub(crate) use curvature::{Curvature, Slopes};
pub(crate) use iterate::Iterate;
pub(crate) use position::Position;
pub(crate) use stopping::{Outcome, Patience, Stopping, VANISHED_LOSS};
pub(crate) use workspace::{Side, bytes_of_fit, check_workspace};

use crate::design::{Design, Targets, View, included};
use crate::loss::{ScoreLoss, SmoothLoss};
use crate::penalty::Regulariser;
use crate::{Dataset, Options, Result};

/// Minimise the mean loss plus `regulariser.times(lambda)`. Most solvers need a smooth loss.
pub(crate) struct Problem<'a, L: ?Sized = dyn SmoothLoss> {
    pub view: &'a View<'a>,
    pub loss: &'a L,
    /// At lambda 1.
    pub regulariser: Regulariser<'a>,
    /// The view's targets, and their shape.
    pub targets: &'a Targets<'a>,
    pub rows: usize,
    pub columns: usize,
}

/// A problem whose loss may have corners.
pub(crate) type AnyProblem<'a> = Problem<'a, dyn ScoreLoss>;

impl<L: ?Sized> Clone for Problem<'_, L> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<L: ?Sized> Copy for Problem<'_, L> {}

impl<'a, L: ScoreLoss + ?Sized> Problem<'a, L> {
    pub fn new(view: &'a View<'a>, loss: &'a L, regulariser: Regulariser<'a>) -> Self {
        let targets = &view.targets;
        Self { view, loss, regulariser, targets, rows: targets.rows, columns: targets.columns }
    }

    /// One column's part of an array over examples.
    #[inline(always)]
    pub fn part<'b, T>(&self, array: &'b [T], column: usize) -> &'b [T] {
        self.targets.part(array, column)
    }

    /// Whether the loss ties an example's scores together. See [`ScoreLoss::couples`].
    pub fn is_coupled(&self) -> bool {
        self.loss.couples(self.targets)
    }

    /// The part of an unpenalised row that a coupled loss cannot see. Without it the row has mean 0.
    pub fn common_shift(&self, row: &[f64]) -> f64 {
        let mean = || row.iter().map(|value| value / self.columns as f64).sum();
        if self.is_coupled() { mean() } else { 0.0 }
    }

    /// `scores = X·weights + intercepts + offsets`.
    pub fn scores(&self, iterate: &Iterate, scores: &mut [f64]) {
        self.view.scores(&iterate.features, &iterate.weights, &iterate.intercepts, scores);
    }
}

impl<'a> AnyProblem<'a> {
    /// The design that the options ask for, unless its problem would not fit in memory. They must
    /// have been validated for this data. A class may have no weight.
    pub fn design(data: &Dataset<'_>, options: &Options) -> Result<Design> {
        let shares = data.shares()?;
        let rows = shares.iter().filter(|&&share| share > 0.0).count();
        check_workspace(rows, Side::Examples, data.classes.columns(), options)?;
        Design::new(&data.x, shares, options.intercept)
    }

    /// The view that the options ask for, of a design made from `data`.
    pub fn view(design: &'a Design, data: &Dataset<'_>, options: &Options) -> Result<View<'a>> {
        Self::view_without(design, data, options, options.excluded().unwrap_or_default())
    }

    /// The same, with these features `excluded` in place of the options' own.
    pub fn view_without(
        design: &'a Design,
        data: &Dataset<'_>,
        options: &Options,
        excluded: &[u32],
    ) -> Result<View<'a>> {
        let is_included = &included(excluded)?;
        let mut view = View::new(
            design,
            data,
            is_included,
            options.penalty_factors(),
            options.standardize,
            options.threads,
        )?;
        options.groups().into_iter().try_for_each(|labels| view.set_groups(labels, is_included))?;
        if options.has_bounds() {
            view.set_bounds(|index| options.bounds_of(index))?;
            if AnyProblem::from_options(&view, options).is_coupled() {
                view.lift_one_sided_bounds()?;
            }
        }
        Ok(view)
    }

    /// With the loss and the penalty that the options name.
    pub fn from_options(view: &'a View<'a>, options: &'a Options) -> Self {
        Self::new(view, options.loss.of_scores(), options.regulariser(view.targets.columns))
    }

    pub fn smooth(self) -> Option<Problem<'a>> {
        Some(Problem::new(self.view, self.loss.smooth()?, self.regulariser))
    }
}

impl<'a> Problem<'a> {
    /// The mean loss at these scores. It also writes their slopes.
    pub fn mean_loss(&self, scores: &[f64], slopes: &mut [f64]) -> f64 {
        self.loss.evaluate(self.targets, scores, slopes)
    }

    /// The loss's [sharpness](SmoothLoss::sharpness), where it is known to have one.
    pub fn nu(&self) -> f64 {
        self.loss.sharpness().unwrap_or(1.0)
    }
}
