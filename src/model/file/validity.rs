//! What every model satisfies. A checksum proves nothing about a file that was made to fit it.

use crate::error::{check_finite, check_length, ensure, error};
use crate::model::CrossValidation;
use crate::model::deviations::used_features;
use crate::solution::{Point, SparseWeights};
use crate::{DefaultChoice, Matrix, Model, Options, Result};

pub(super) fn check(model: &Model) -> Result<()> {
    let (classes, features, lambdas) = (model.classes.len(), model.features, model.points.len());
    let fewest = if model.classes.is_multi_label() { 1 } else { 2 };
    ensure!(classes >= fewest, InvalidModel, "it has {classes} classes");
    ensure!(features <= Matrix::MAX_COLUMNS, InvalidModel, "it has {features} features");
    ensure!(lambdas >= 1, InvalidModel, "it has no lambdas");
    if let Some(names) = &model.feature_names {
        check_length("the list of feature names", names.len(), features)?;
    }
    model.table_coding.iter().try_for_each(|coding| coding.check_for(model))?;
    model.options.validate_for(features, &model.classes)?;
    check_size("lambda_max", model.lambda_max)?;
    check_size("the null loss", Some(model.null_loss))?;
    let has_budget = model.options.has_budget() || !model.ended_at_budget;
    ensure!(has_budget, InvalidModel, "it ended at a budget, but has none");
    if let Some(strength) = model.relax_strength {
        let is_possible = model.options.relaxes() && strength > 0.0 && strength.is_finite();
        ensure!(is_possible, InvalidModel, "it cannot have been refitted at strength {strength}");
    }
    let falling = model.points.is_sorted_by(|a, b| a.lambda > b.lambda);
    ensure!(falling, InvalidModel, "its lambdas do not fall");
    for point in &model.points {
        check_point(point, model)
            .map_err(|cause| error!(InvalidModel, "at lambda {:e}, {cause}", point.lambda))?;
    }
    if let Some(null) = &model.null_fit {
        check_coefficients(&null.intercepts, &null.weights, model)?;
    }
    if let Some(deviations) = &model.deviations {
        let complete = deviations.features == used_features(&model.points)?;
        ensure!(complete, InvalidModel, "its deviations are not those of the features in use");
        check_length("the list of deviations", deviations.values.len(), deviations.features.len())?;
        check_finite("deviations", &deviations.values)?;
        deviations.values.iter().try_for_each(|&value| check_size("a deviation", Some(value)))?;
    }
    let chosen = model.cross_validation.is_some() || model.default_choice == DefaultChoice::Best;
    ensure!(chosen, InvalidModel, "it has a default choice but no cross-validation");
    model.cross_validation.iter().try_for_each(|results| check_results(results, lambdas))
}

fn check_size(name: &str, value: Option<f64>) -> Result<()> {
    let value = value.unwrap_or(0.0);
    ensure!(value >= 0.0, InvalidModel, "{name} is {value}");
    Ok(())
}

fn check_point(point: &Point, model: &Model) -> Result<()> {
    for (name, value) in [("lambda", point.lambda), ("the objective", point.objective)] {
        ensure!(value.is_finite() && value >= 0.0, InvalidModel, "{name} is {value}");
    }
    check_size("the loss", Some(point.loss))?;
    check_size("the gap", point.gap)?;
    point.trace.iter().try_for_each(|&value| check_size("a traced objective", Some(value)))?;
    if let Some(certificate) = point.certificate {
        check_size("the stationarity", Some(certificate.stationarity))?;
        check_size("the sum of powers", Some(certificate.power_sum))?;
        check_size("the smallest eigenvalue", certificate.min_eigenvalue.map(f64::abs))?;
    }
    check_coefficients(&point.intercepts, &point.weights, model)
}

fn check_coefficients(intercepts: &[f64], weights: &SparseWeights, model: &Model) -> Result<()> {
    let columns = model.classes.columns();
    check_length("the list of intercepts", intercepts.len(), columns)?;
    check_finite("intercepts", intercepts)?;
    ensure!(weights.fits(model.features, columns), InvalidModel, "a weight is out of range");
    Ok(())
}

fn check_results(results: &CrossValidation, lambdas: usize) -> Result<()> {
    for (name, values) in [("means", &results.means), ("standard errors", &results.standard_errors)]
    {
        check_length(name, values.len(), lambdas)?;
        check_finite(name, values)?;
        values.iter().try_for_each(|&value| check_size("a held-out score", Some(value)))?;
    }
    for setting in &results.settings {
        let numbers = [setting.lambda, setting.mean, setting.standard_error, setting.alpha];
        let numbers = numbers.into_iter().chain(setting.group_ratio);
        let is_sound = numbers.clone().all(|number| number.is_finite() && number >= 0.0);
        ensure!(is_sound, InvalidModel, "a setting that it compared has a number out of range");
    }
    for refit in &results.refits {
        let mut numbers =
            [refit.lambda, refit.mean, refit.standard_error].into_iter().chain(refit.strength);
        let is_sound = numbers.all(|number| number.is_finite() && number >= 0.0);
        ensure!(is_sound, InvalidModel, "a refit that it compared has a number out of range");
    }
    let winners = results.settings.iter().filter(|setting| setting.is_chosen).count();
    ensure!(
        winners == results.settings.len().min(1),
        InvalidModel,
        "it chose {winners} of its settings"
    );
    let chosen = results.one_se <= results.best && results.best < lambdas;
    ensure!(chosen, InvalidModel, "the chosen lambdas are not on its path");
    let consistent = match &results.fold_ids {
        Some(ids) => {
            (2..=ids.len()).contains(&results.folds)
                && ids.iter().all(|&id| (id as usize) < results.folds)
        }
        None => (1..=Matrix::MAX_ROWS).contains(&results.folds),
    };
    ensure!(consistent, InvalidModel, "its fold ids do not match its {} folds", results.folds);
    Ok(())
}

/// Whether the stored certificates show convergence, for a file that has lost the status.
pub(super) fn is_certified(point: &Point, options: &Options) -> bool {
    let tol = options.tolerance();
    let Some(certificate) = point.certificate else {
        return point.gap.is_some_and(|gap| gap <= tol * point.objective);
    };
    // The solver compares the stationarity with the penalty's largest derivative. The file has
    // enough to give the derivative at a weight of typical size, which is smaller.
    let (q, count) = (options.penalty.q().unwrap_or(1.0), point.weights.len().max(1) as f64);
    let typical = libm::pow(certificate.power_sum / count, 1.0 / q);
    let penalty = (point.objective - point.loss).max(0.0);
    certificate.coordinate_minimum
        && certificate.stationarity * count * typical <= tol * q * penalty
}
