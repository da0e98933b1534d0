//! Refits: each fit's support again, under a weak ridge penalty that hardly shrinks its weights.

use crate::design::View;
use crate::penalty::Regulariser;
use crate::problem::{AnyProblem, Iterate};
use crate::progress::Monitor;
use crate::solution::Point;
use crate::solver::{NearbyStart, solve_nearby};
use crate::{Model, Options, Penalty, Result, Status, kernel, memory};
use alloc::vec::Vec;

/// Strengths are counted in `size²/examples`, for features of a typical `size`. At 1, a ridge penalty is
/// the prior that a typical value of a feature moves a score by about 1.
const DEFAULT_STRENGTH: f64 = 0.3;
/// Those among which cross-validation chooses, falling.
const COMPARED_STRENGTHS: [f64; 3] = [5.0, DEFAULT_STRENGTH, 0.02];
/// Strengths stay within this factor of 1.
const STRENGTH_RANGE: f64 = 1e290;

/// The strength of the refits in a fit that is not cross-validated, if there are any.
pub(crate) fn refit_strength(view: &View<'_>, options: &Options) -> Result<Option<f64>> {
    match options.relax_strength {
        None if options.relax => in_units_of_data(view, [DEFAULT_STRENGTH]).map(|[one]| Some(one)),
        given => Ok(given),
    }
}

/// The strengths at which cross-validation scores refits.
pub(crate) fn compared_strengths(view: &View<'_>, options: &Options) -> Result<Vec<f64>> {
    match options.relax_strength {
        None if options.relax => memory::copied(&in_units_of_data(view, COMPARED_STRENGTHS)?),
        given => memory::copied(given.as_slice()),
    }
}

/// Rounded to one digit, so that a user can give the same strength again.
fn in_units_of_data<const N: usize>(view: &View<'_>, mut strengths: [f64; N]) -> Result<[f64; N]> {
    let size = view.median_size()?.unwrap_or(1.0);
    let unit = (size * size / view.targets.all_rows).clamp(1.0 / STRENGTH_RANGE, STRENGTH_RANGE);
    for strength in &mut strengths {
        let rounded = crate::error::format(format_args!("{:.0e}", *strength * unit))?;
        *strength = rounded.parse().unwrap_or(*strength * unit);
    }
    Ok(strengths)
}

/// The weights that a refit may use: a row of flags for each of some features.
#[derive(PartialEq)]
struct RefitSupport {
    features: Vec<u32>,
    flags: Vec<bool>,
}

/// Refits the fits of one path in turn, each from the refit before it.
pub(crate) struct Refitter<'a> {
    problem: AnyProblem<'a>,
    options: &'a Options,
    strength: f64,
    needs_gaps: bool,
    last: Option<(RefitSupport, Point)>,
    /// The refit before the last that differs from it.
    previous: Option<Point>,
    /// The fit that the last refit was made from.
    source: Option<Point>,
    /// How many of a model's fits [`Self::catch_up`] has replaced.
    replaced: usize,
}

impl<'a> Refitter<'a> {
    pub fn new(problem: AnyProblem<'a>, options: &'a Options, strength: f64) -> Self {
        Self {
            problem,
            options,
            strength,
            needs_gaps: true,
            last: None,
            previous: None,
            source: None,
            replaced: 0,
        }
    }

    /// For refits that are only scored, and never delivered.
    pub fn without_gaps(self) -> Self {
        Self { needs_gaps: false, ..self }
    }

    /// Replaces the fits that the model has gained since the last call. If the monitor says stop, the
    /// path ends at the interrupted one.
    pub fn catch_up(&mut self, model: &mut Model, monitor: &mut Monitor<'_>) -> Result<()> {
        model.relax_strength = Some(self.strength);
        while let Some(fit) = model.points.get_mut(self.replaced) {
            let is_at_limit = fit.status == Status::MemoryLimit;
            *fit = self.refit(fit, None, model.null_loss, monitor)?;
            self.replaced += 1;
            if fit.status == Status::Stopped {
                return model.truncate(self.replaced);
            } else if is_at_limit {
                model.converged_at_limit = Some(fit.status == Status::MemoryLimit);
            }
        }
        Ok(())
    }

    /// The refit keeps the fit's lambda. It has converged only if the fit has too. A `guide` has just
    /// refitted the same fits at another strength.
    pub fn refit(
        &mut self,
        fit: &Point,
        guide: Option<&Self>,
        null_loss: f64,
        monitor: &mut Monitor<'_>,
    ) -> Result<Point> {
        let view = self.problem.view;
        let mut own = Iterate::from_entries(view, fit.weights.iter(), &fit.intercepts)?;
        own.include(&view.free)?;
        let flags = own.rows().flat_map(|(feature, row)| {
            row.iter().map(move |&weight| weight != 0.0 || view.factors[feature] == 0.0)
        });
        let support = RefitSupport {
            flags: memory::collect(flags)?,
            features: memory::copied(&own.features)?,
        };
        let refit = match self.last.take() {
            Some((same, refit)) if same == support => refit,
            last => {
                self.previous = last.map(|last| last.1);
                // A refit that is delivered must not depend on the other strengths.
                let step = match guide.filter(|_| !self.needs_gaps) {
                    Some(Self { previous, last: Some((_, latest)), .. }) => {
                        (previous.as_ref(), latest)
                    }
                    _ => (self.source.as_ref(), fit),
                };
                let guess = self.guess(&support, step)?;
                self.source = Some(fit.try_clone()?);
                self.solve(&support, guess, (&own, fit.loss), null_loss, monitor)?
            }
        };
        let status = match (fit.status, refit.status) {
            (status @ Status::Stopped, _) | (status, Status::Converged) | (_, status) => status,
        };
        let result = Point { lambda: fit.lambda, status, ..refit.try_clone()? };
        self.last = Some((support, refit));
        Ok(result)
    }

    /// The previous refit, moved by the step that a guide has taken since.
    fn guess(
        &self,
        support: &RefitSupport,
        (before, after): (Option<&Point>, &Point),
    ) -> Result<Iterate> {
        let restricted = |Point { weights, intercepts, .. }: &Point| {
            support.restrict(&Iterate::from_entries(self.problem.view, weights.iter(), intercepts)?)
        };
        let mut sum = restricted(after)?;
        if let Some((previous, before)) = self.previous.as_ref().zip(before) {
            for (sign, term) in [(1.0, restricted(previous)?), (-1.0, restricted(before)?)] {
                kernel::add_scaled(&mut sum.weights, sign, &term.weights);
                kernel::add_scaled(&mut sum.intercepts, sign, &term.intercepts);
            }
        }
        Ok(sum)
    }

    /// Starts from the guess, or from the fit's `own` weights or none if those do better.
    fn solve(
        &self,
        support: &RefitSupport,
        mut guess: Iterate,
        (own, own_loss): (&Iterate, f64),
        null_loss: f64,
        monitor: &mut Monitor<'_>,
    ) -> Result<Point> {
        let AnyProblem { view: whole, loss, columns, .. } = self.problem;
        let view = &whole.restricted(&support.features, &support.flags)?;
        let ridge = Regulariser::new(Penalty::RIDGE.operator(), 1.0, columns);
        let mut own = support.restrict(own)?;
        own.confine(view);
        guess.confine(view);
        let objective = own_loss + own.penalty(view, &ridge.times(self.strength))?;
        // A deep fit's weights can be far too large for this ridge term.
        let fallback = if objective <= null_loss {
            (own, objective)
        } else {
            (Iterate::zero(columns)?, null_loss)
        };
        let start = NearbyStart { guess, fallback, null_loss, needs_gap: self.needs_gaps };
        solve_nearby(
            AnyProblem::new(view, loss, ridge),
            self.options,
            start,
            self.strength,
            monitor,
        )
    }
}

impl RefitSupport {
    /// A point's weights within the support, as a point of the restricted view.
    fn restrict(&self, iterate: &Iterate) -> Result<Iterate> {
        let columns = iterate.columns();
        let mut weights = memory::zeros(self.flags.len())?;
        for (feature, row) in iterate.rows() {
            let Ok(slot) = self.features.binary_search(&(feature as u32)) else { continue };
            for (at, &weight) in (slot * columns..).zip(row) {
                weights[at] = if self.flags[at] { weight } else { 0.0 };
            }
        }
        let features = memory::collect(0..self.features.len() as u32)?;
        Ok(Iterate { features, weights, intercepts: memory::copied(&iterate.intercepts)? })
    }
}
