//! A fitted path as JSON, as a table, and as warnings.

use crate::grid::Grid;
use crate::sizes;
use crate::table::quoted;
use crate::text::{counted, lambda, significant};
use proxfit::selection::{CrossValidation, Refit, Setting};
use proxfit::{LossKind, Model, PathPoint, Penalty, Status};
use serde_json::{Value, json};
use std::io::{self, Write};

pub fn json(model: &Model, seconds: f64, warnings: &[String]) -> Value {
    let mut report = json!({
        "seconds": seconds,
        "classes": model.classes().names(),
        "features": model.features(),
        "lambda_max": model.lambda_max(),
        "null_loss": model.null_loss(),
        "ended_at_budget": model.ended_at_budget(),
        "relax_strength": model.relax_strength(),
        "path": model.path().map(point_json).collect::<Vec<_>>(),
        "warnings": warnings,
    });
    if let Some(results) = model.cross_validation() {
        let lambda_at = |index| model.path().nth(index).map(|fit| fit.lambda());
        report["measure"] = results.measure().name().into();
        report["folds"] = results.folds().into();
        report["lambda_best"] = lambda_at(results.best_index()).into();
        report["lambda_1se"] = lambda_at(results.one_se_index()).into();
        if !results.settings().is_empty() {
            report["settings"] = results.settings().iter().map(setting_json).collect();
        }
        if !results.refits().is_empty() {
            report["refits"] = results.refits().iter().map(refit_json).collect();
        }
    }
    report
}

fn setting_json(setting: &Setting) -> Value {
    json!({
        "penalty": setting.penalty.kind().name(),
        "q": setting.penalty.q(),
        "alpha": setting.alpha,
        "group_ratio": setting.group_ratio,
        "lambda": setting.lambda,
        "nonzeros": setting.nonzeros,
        "mean": setting.mean,
        "se": setting.standard_error,
        "has_warnings": setting.has_warnings,
        "chosen": setting.is_chosen,
    })
}

fn refit_json(refit: &Refit) -> Value {
    json!({
        "strength": refit.strength,
        "lambda": refit.lambda,
        "nonzeros": refit.nonzeros,
        "mean": refit.mean,
        "se": refit.standard_error,
    })
}

fn penalty_text(penalty: Penalty, alpha: f64, group_ratio: Option<f64>) -> String {
    let parts = [
        Some(alpha).filter(|&alpha| alpha != 1.0).map(|alpha| format!(", alpha {alpha}")),
        group_ratio.map(|ratio| format!(", group-ratio {ratio}")),
    ];
    parts.into_iter().flatten().fold(penalty.to_string(), |text, part| text + &part)
}

fn point_json(fit: PathPoint<'_>) -> Value {
    let mut entry = json!({
        "lambda": fit.lambda(),
        "objective": fit.objective(),
        "loss": fit.loss(),
        "gap": fit.gap(),
        "nonzeros": fit.nonzeros(),
        "features_used": fit.features_used(),
        "status": fit.status().name(),
        "converged": fit.has_converged(),
        "iterations": fit.iterations(),
    });
    if let Some(certificate) = fit.certificate() {
        entry["certificate"] = json!({
            "stationarity": certificate.stationarity(),
            "coordinate_minimum": certificate.is_coordinate_minimum(),
            "beats_null": certificate.beats_null(),
            "min_eigenvalue": certificate.min_eigenvalue(),
            "power_sum": certificate.power_sum(),
        });
    }
    if fit.model().options().trace() {
        entry["trace"] = fit.trace().into();
    }
    if let Some(results) = fit.model().cross_validation() {
        entry["mean"] = results.means()[fit.index()].into();
        entry["se"] = results.standard_errors()[fit.index()].into();
    }
    entry
}

pub fn print(model: &Model, rows: usize, seconds: f64, out: &mut dyn Write) -> io::Result<()> {
    let noun = if model.classes().is_multi_label() { "label" } else { "class" };
    let (options, classes) = (model.options(), counted(model.classes().len(), noun));
    let (rows, features) = (counted(rows, "example"), counted(model.features(), "feature"));
    let (penalty, loss) = (
        penalty_text(options.penalty(), options.alpha(), options.group_ratio()),
        options.loss().kind(),
    );
    writeln!(out, "{rows}, {features}, {classes}; penalty {penalty}, {loss} loss\n")?;
    let mut table = Grid::new("");
    table.row(columns(model.default_point()).into_iter().map(|column| column.0));
    for fit in model.path() {
        table.row(columns(fit).into_iter().map(|column| column.1));
    }
    table.print(out)?;
    for fit in model.path().filter(|_| options.trace()) {
        let objectives: Vec<_> = fit.trace().iter().map(|value| format!("{value:?}")).collect();
        writeln!(out, "\nobjectives at lambda {}: {}", lambda(fit.lambda()), objectives.join(" "))?;
    }
    writeln!(out, "\n{} in {seconds:.2} s", counted(model.path().len(), "lambda"))?;
    if let Some(largest) = model.lambda_max() {
        writeln!(out, "lambda_max = {}: from there up, no feature is chosen", lambda(largest))?;
    }
    if model.ended_at_budget() {
        let is_shrunk =
            !options.relax() && model.relax_strength().is_none() && loss != LossKind::Hinge;
        let hint = if is_shrunk {
            " So small a fit usually predicts far better with --relax."
        } else {
            ""
        };
        writeln!(out, "The path ends at its budget.{hint}")?;
    } else if options
        .max_nonzeros()
        .or(options.max_features())
        .or(options.max_path_features())
        .is_some()
    {
        writeln!(out, "The path ends before it reaches its budget.")?;
    }
    if let Some(strength) = model.relax_strength() {
        writeln!(
            out,
            "Each line is a refit at --relax-strength {strength:e}, with its own objective and gap."
        )?;
    }
    model.cross_validation().map_or(Ok(()), |results| print_choice(model, results, out))
}

/// The heading and the cell of each column of the path table.
fn columns(fit: PathPoint<'_>) -> Vec<(&'static str, String)> {
    let small = |value: Option<f64>| value.map_or("-".to_owned(), |value| format!("{value:.1e}"));
    let (model, index) = (fit.model(), fit.index());
    let mut columns =
        vec![("lambda", lambda(fit.lambda())), ("nonzeros", fit.nonzeros().to_string())];
    if let Some(results) = model.cross_validation() {
        columns.push((results.measure().name(), significant(results.means()[index], 4)));
        columns.push(("se", significant(results.standard_errors()[index], 2)));
    } else {
        columns.push(("loss", significant(fit.loss(), 4)));
    }
    columns.push(("objective", significant(fit.objective(), 6)));
    if model.options().penalty().is_convex() || model.relax_strength().is_some() {
        columns.push(("gap", small(fit.gap())));
    } else {
        columns.push(("stationarity", small(fit.certificate().map(|c| c.stationarity()))));
    }
    if model.options().check_curvature() {
        columns.push(("curvature", small(fit.certificate().and_then(|c| c.min_eigenvalue()))));
    }
    columns.push(("status", fit.status().to_string()));
    columns.extend(model.cross_validation().map(|results| match index {
        _ if index == results.best_index() => ("", "< best".to_owned()),
        _ if index == results.one_se_index() => ("", "< 1se ".to_owned()),
        _ => ("", String::new()),
    }));
    columns
}

fn print_choice(model: &Model, results: &CrossValidation, out: &mut dyn Write) -> io::Result<()> {
    sizes::print_held_out(model, results, out)?;
    match results.folds() {
        1 => writeln!(out, "\nOn the validation set:")?,
        folds => writeln!(out, "\nOver {folds} folds:")?,
    }
    let mut table = Grid::new("<");
    table.row(["", "lambda", "nonzeros", results.measure().name(), "se"]);
    for (name, index) in [("best", results.best_index()), ("1se", results.one_se_index())] {
        let fit = model.path().nth(index);
        let cells = fit.into_iter().flat_map(columns).map(|column| column.1);
        let doubt = fit.filter(|fit| !fit.has_converged()).map(|_| "not converged".to_owned());
        table.row([name.to_owned()].into_iter().chain(cells.take(4)).chain(doubt));
    }
    table.print(out)?;
    if !results.refits().is_empty() {
        print_refits(model, results, out)?;
    }
    if results.settings().is_empty() { Ok(()) } else { print_settings(results, out) }
}

fn print_refits(model: &Model, results: &CrossValidation, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "\nEach strength of refit at its best lambda:")?;
    let mut table = Grid::new("<>>>><");
    table.row(["strength", "lambda", "nonzeros", results.measure().name(), "se"]);
    for refit in results.refits() {
        table.row([
            refit.strength.map_or("no refit".to_owned(), |strength| format!("{strength:e}")),
            lambda(refit.lambda),
            refit.nonzeros.to_string(),
            significant(refit.mean, 4),
            significant(refit.standard_error, 2),
            if refit.strength == model.relax_strength() { "< kept" } else { "" }.to_owned(),
        ]);
    }
    table.print(out)
}

fn print_settings(results: &CrossValidation, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "\nEach setting at its best lambda, on the same examples:")?;
    let mut table = Grid::new("<>>>><");
    table.row(["penalty", "lambda", "nonzeros", results.measure().name(), "se"]);
    for setting in results.settings() {
        let remark = match setting {
            Setting { is_chosen: true, .. } => "< kept",
            Setting { has_warnings: true, .. } => "has warnings: run it alone to see them",
            _ => "",
        };
        table.row([
            penalty_text(setting.penalty, setting.alpha, setting.group_ratio),
            lambda(setting.lambda),
            setting.nonzeros.to_string(),
            significant(setting.mean, 4),
            significant(setting.standard_error, 2),
            remark.to_owned(),
        ]);
    }
    table.print(out)
}

pub fn memory_warning(last: PathPoint<'_>) -> String {
    format!("the path ends at lambda {}, at its --memory-limit", lambda(last.lambda()))
}

/// A penalty on every weight gives a finite minimum, and so do the hinges.
fn may_lack_a_minimum(fit: PathPoint<'_>) -> bool {
    let options = fit.model().options();
    options.loss().kind() == LossKind::Log
        && (fit.lambda() == 0.0
            || options.penalty_factors().is_some_and(|factors| factors.contains(&0.0)))
}

/// `separating` has the features that [`proxfit::separating_features`] found.
pub fn warnings(model: &Model, separating: &[usize]) -> Vec<String> {
    let mut warnings = Vec::new();
    if let Some(&first) = separating.first() {
        let first = match model.feature_names() {
            Some(names) => quoted(&names[first]),
            None => (first + usize::from(!model.zero_based_file())).to_string(),
        };
        let others = if separating.len() > 1 {
            format!(" (and {} more)", separating.len() - 1)
        } else {
            String::new()
        };
        warnings.push(format!(
            "feature {first}{others} has a penalty factor of 0 and separates some classes from the rest, \
             so the size of its weight means nothing; give it a positive factor"
        ));
    }
    for &status in Status::ALL {
        let affected = || model.path().filter(|fit| fit.status() == status && !fit.has_converged());
        let Some(first) = affected().next().map(|fit| lambda(fit.lambda())) else { continue };
        let advice = match status {
            Status::MaxIterations if model.options().standardize() => "; raise --max-iter or --tol",
            Status::MaxIterations => {
                "; raise --max-iter or --tol, or --standardize features of unequal sizes"
            }
            Status::Stalled if !affected().any(may_lack_a_minimum) => {
                "; rounding lets no gap prove this --tol"
            }
            Status::Stalled => {
                "; there may be no finite minimum, or --tol is below what rounding lets a gap prove"
            }
            _ => "",
        };
        let (count, all) = (affected().count(), counted(model.path().len(), "lambda"));
        let stage = if model.relax_strength().is_some() { " in the fit or its refit" } else { "" };
        warnings.push(format!(
            "{count} of {all} did not converge{stage} ({status}), the first at {first}{advice}"
        ));
    }
    let last = model.path().next_back();
    warnings.extend(last.filter(|_| model.ended_at_memory_limit()).map(memory_warning));
    let of_folds = model.cross_validation().map_or(&[][..], CrossValidation::warnings);
    warnings.extend(of_folds.iter().map(ToString::to_string));
    warnings
}
