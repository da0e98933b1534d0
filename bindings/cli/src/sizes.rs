//! Accuracy against size, so that a user can pick a budget.

use crate::arguments::Assess;
use crate::chosen_fit::features_in_use;
use crate::failure::Outcome;
use crate::grid::Grid;
use crate::text::{self, counted, significant};
use proxfit::selection::CrossValidation;
use proxfit::{Model, PathPoint};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::io::{self, Write};

/// The characters in the bar of a perfect score.
const BAR_WIDTH: f64 = 20.0;

/// The best fit by cross-validation within each of the budgets 1, 2, 5, 10, 20 and so on.
pub fn print_held_out(
    model: &Model,
    results: &CrossValidation,
    out: &mut dyn Write,
) -> io::Result<()> {
    let sign = if results.measure().is_maximised() { -1.0 } else { 1.0 };
    let cost = |fit: &PathPoint<'_>| sign * results.means()[fit.index()];
    let mut table = Grid::new("");
    table.row(["budget", "nonzeros", "features", "lambda", results.measure().name(), "se"]);
    let (mut shown, limit) = (Vec::new(), model.options().max_nonzeros().unwrap_or(usize::MAX));
    let decades = std::iter::successors(Some(1usize), |decade| decade.checked_mul(10));
    for budget in
        decades.flat_map(|decade| [1, 2, 5].map(|lead| decade.saturating_mul(lead).min(limit)))
    {
        let within = model.path().filter(|fit| (1..=budget).contains(&fit.nonzeros()));
        let best = within.min_by(|a, b| cost(a).total_cmp(&cost(b)));
        let Some(fit) = best.filter(|fit| !shown.contains(&fit.index())) else { continue };
        shown.push(fit.index());
        table.row([
            budget.to_string(),
            fit.nonzeros().to_string(),
            fit.features_used().to_string(),
            text::lambda(fit.lambda()),
            significant(results.means()[fit.index()], 4),
            significant(results.standard_errors()[fit.index()], 2),
        ]);
    }
    if shown.len() < 2 {
        return Ok(());
    }
    writeln!(out, "\nThe best fit within each budget of weights:")?;
    table.print(out)
}

/// `assess --sizes`. Of neighbouring fits with the same size it shows the last, which is shrunk least.
pub fn assess(arguments: &Assess, model: &Model, out: &mut dyn Write) -> Outcome {
    let path = Vec::from_iter(model.path());
    let fits = path.chunk_by(|a, b| a.nonzeros() == b.nonzeros()).filter_map(<[_]>::last);
    let needed = BTreeSet::from_iter(fits.clone().copied().flat_map(features_in_use));
    let examples = arguments.labelled_examples(model, Some(&Vec::from_iter(needed)))?;
    let data = examples.dataset()?;
    let mut rows = Vec::new();
    for fit in fits {
        rows.push((fit, fit.assess(&data)?));
    }
    if arguments.json {
        let sizes = rows.iter().map(|(fit, metrics)| {
            json!({
                "lambda": fit.lambda(),
                "nonzeros": fit.nonzeros(),
                "features_used": fit.features_used(),
                "converged": fit.has_converged(),
                "accuracy": metrics.accuracy(),
                "macro_f1": metrics.macro_f1(),
                "micro_f1": metrics.micro().f1(),
                "log_loss": metrics.log_loss(),
                "auc": metrics.auc(),
            })
        });
        let report = json!({ "examples": data.x().rows(), "sizes": sizes.collect::<Value>() });
        return Ok(writeln!(out, "{}", text::json(&report))?);
    }
    writeln!(
        out,
        "{}; penalty {}\n",
        counted(data.x().rows(), "example"),
        model.options().penalty()
    )?;
    let mut table = Grid::new(">>>>><<");
    // With one class for each example, micro-F1 is the accuracy.
    let overall = if model.classes().is_multi_label() { "micro-F1" } else { "accuracy" };
    table.row(["nonzeros", "features", "lambda", "macro-F1", overall]);
    for (fit, metrics) in rows {
        table.row([
            fit.nonzeros().to_string(),
            fit.features_used().to_string(),
            text::lambda(fit.lambda()),
            format!("{:.4}", metrics.macro_f1()),
            format!("{:.4}", metrics.micro().f1()),
            "#".repeat((BAR_WIDTH * metrics.micro().f1()).round() as usize),
            if fit.has_converged() { "" } else { "not converged" }.to_owned(),
        ]);
    }
    Ok(table.print(out)?)
}
