//! Cross-validates several settings on the same folds, and keeps the best.

use super::choice::rounding_error;
use super::{Selection, Setting, cross_validate_with_progress};
use crate::error::{ensure, error};
use crate::penalty::Regulariser;
use crate::progress::Callback;
use crate::{Classes, Dataset, Model, Options, Penalty, PenaltyKind, Progress, Result, memory};
use alloc::vec::Vec;

/// The options that differ between settings.
#[derive(Clone, Copy, PartialEq)]
struct Combination {
    penalty: Penalty,
    alpha: f64,
    group_ratio: Option<f64>,
    uses_groups: bool,
    uses_relax: bool,
}

impl Combination {
    fn apply_to(self, mut options: Options) -> Options {
        options.groups = options.groups.filter(|_| self.uses_groups);
        Options {
            penalty: self.penalty,
            alpha: self.alpha,
            group_ratio: self.group_ratio,
            relax: options.relax && self.uses_relax,
            relax_strength: options.relax_strength.filter(|_| self.uses_relax),
            ..options
        }
    }

    fn is_sparse(&self, columns: usize) -> bool {
        !Regulariser::new(self.penalty.operator(), self.alpha, columns).keeps_every_weight()
    }
}

impl Selection<'_> {
    /// The most combinations of penalties, alphas and group ratios.
    const MAX_SETTINGS: usize = 1000;

    /// [`Options::validate`] for each setting that the lists make of these options.
    #[doc(hidden)]
    pub fn validate(&self, options: &Options) -> Result<()> {
        let validate = |each: &Combination| each.apply_to(options.cold_copy()?).validate();
        self.combinations(options, Classes::MAX)?.iter().try_for_each(validate)
    }

    /// Without repeats, and with the last list changing fastest.
    fn combinations(&self, options: &Options, columns: usize) -> Result<Vec<Combination>> {
        let penalties = self.penalties.unwrap_or(core::slice::from_ref(&options.penalty));
        let alphas = self.alphas.unwrap_or(core::slice::from_ref(&options.alpha));
        let ratios = self.group_ratios.unwrap_or(options.group_ratio.as_slice());
        let ratio_count = self.group_ratios.map_or(1, <[f64]>::len);
        let (count, most) = (
            penalties.len().saturating_mul(alphas.len()).saturating_mul(ratio_count),
            Self::MAX_SETTINGS,
        );
        ensure!(count > 0, InvalidOption, "a list of settings to compare is empty");
        ensure!(count <= most, TooLarge, "the lists make {count} settings; the limit is {most}");

        let mut all = Vec::new();
        for &penalty in penalties {
            // An option that no penalty takes stays, and so is refused.
            let applies = |takes: &dyn Fn(Penalty) -> bool| {
                takes(penalty) || !penalties.iter().any(|&other| takes(other))
            };
            let uses_alpha =
                applies(&|penalty| penalty.is_convex() && penalty.kind() != PenaltyKind::Ridge);
            let uses_groups =
                applies(&|penalty| Options::takes_groups(penalty, !ratios.is_empty()));
            let ratios = if applies(&Options::takes_group_ratio) { ratios } else { &[] };
            for &alpha in if uses_alpha { alphas } else { &[1.0] } {
                for group_ratio in (0..ratios.len().max(1)).map(|at| ratios.get(at).copied()) {
                    let combination =
                        Combination { penalty, alpha, group_ratio, uses_groups, uses_relax: true };
                    if !all.contains(&combination) {
                        memory::push(&mut all, combination)?;
                    }
                }
            }
        }
        if all.iter().any(|each| each.is_sparse(columns)) {
            all.iter_mut().for_each(|each| each.uses_relax = each.is_sparse(columns));
        }
        Ok(all)
    }
}

/// The folds depend only on the labels, the weights and the seed, which all the settings share.
pub(super) fn run(
    data: &Dataset<'_>,
    options: &Options,
    selection: &Selection<'_>,
    callback: &mut Callback<'_>,
) -> Result<Model> {
    let combinations = selection.combinations(options, data.classes.columns())?;
    let selection = &Selection { penalties: None, alphas: None, group_ratios: None, ..*selection };
    for combination in &combinations {
        selection.check(data, &combination.apply_to(options.cold_copy()?))?;
    }
    let settings = combinations.iter().map(|each| Ok(each.apply_to(options.try_clone()?)));
    best_of(data, (settings, combinations.len()), selection, 0.0, callback)
}

/// Cross-validates each of `count` settings, and returns the winner of their [`Standings`].
pub(super) fn best_of(
    data: &Dataset<'_>,
    (settings, count): (impl Iterator<Item = Result<Options>>, usize),
    selection: &Selection<'_>,
    least_lead: f64,
    callback: &mut Callback<'_>,
) -> Result<Model> {
    let (mut standings, mut latest) = (
        Standings::new(least_lead, data.reduction.sum_of(data.x.rows() as f64) as usize),
        Progress::default(),
    );
    for (at, options) in settings.enumerate() {
        // The settings to come are taken to be as long as this one.
        let (before, left) = (latest.done, count - at);
        let mut relay = |own: &Progress| {
            latest = Progress { done: before + own.done, total: before + left * own.total, ..*own };
            callback(&latest)
        };
        let model = cross_validate_with_progress(data, &options?, selection, &mut relay)?;
        if model.cross_validation().is_none() {
            return Ok(model);
        }
        standings.enter(model)?;
    }
    standings.winner()
}

/// The settings that have been judged so far, and the model of the chosen one.
pub(super) struct Standings {
    /// To displace the chosen setting, another must lead it by more than so many of its standard errors.
    least_lead: f64,
    examples: usize,
    settings: Vec<Setting>,
    best: Option<Model>,
}

impl Standings {
    pub fn new(least_lead: f64, examples: usize) -> Self {
        Self { least_lead, examples, settings: Vec::new(), best: None }
    }

    /// Takes in a cross-validated model.
    pub fn enter(&mut self, model: Model) -> Result<()> {
        let Some(results) = model.cross_validation() else { return Ok(()) };
        let (fit, measure) = (model.point(results.best)?, results.measure);
        let mean = results.means[results.best];
        let beats = |other: &Setting| {
            measure.lead(mean, other.mean) - self.least_lead * other.standard_error
                > rounding_error(measure, mean, self.examples)
        };
        let is_chosen = self.settings.iter().filter(|other| other.is_chosen).all(beats);
        self.settings.iter_mut().for_each(|other| other.is_chosen &= !is_chosen);
        let setting = Setting {
            penalty: model.options.penalty,
            alpha: model.options.alpha,
            group_ratio: model.options.group_ratio,
            lambda: fit.lambda(),
            nonzeros: fit.nonzeros(),
            mean,
            standard_error: results.standard_errors[results.best],
            has_warnings: !results.warnings.is_empty(),
            is_chosen,
        };
        memory::push(&mut self.settings, setting)?;
        if is_chosen {
            self.best = Some(model);
        }
        Ok(())
    }

    /// The chosen model. Its results list the settings, if there were several.
    pub fn winner(self) -> Result<Model> {
        let none = || error!(InvalidOption, "there is no setting to compare");
        let mut best = self.best.ok_or_else(none)?;
        if let Some(results) = best.cross_validation.as_mut().filter(|_| self.settings.len() > 1) {
            results.settings = self.settings;
        }
        Ok(best)
    }
}
