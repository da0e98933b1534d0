//! `proxfit assess`.

use crate::arguments::Assess;
use crate::chosen_fit::features_in_use;
use crate::examples::{Examples, Sources};
use crate::failure::Outcome;
use crate::grid::Grid;
use crate::sizes;
use crate::source::fault;
use crate::text::{self, counted, significant};
use proxfit::metrics::{Metrics, Sparsity};
use proxfit::{Model, PathPoint};
use serde_json::{Value, json};
use std::io::{self, Write};

/// With more classes than this, the commonest mistakes replace the confusion matrix.
const MATRIX_CLASSES: usize = 12;
/// With more classes than this, the JSON has no confusion matrix.
const JSON_MATRIX_CLASSES: usize = 1000;

pub fn assess(arguments: &Assess, out: &mut dyn Write) -> Outcome {
    let application = &arguments.application;
    let model = application.fit.load()?;
    if arguments.sizes {
        return sizes::assess(arguments, &model, out);
    }
    let (fit, warnings) = application.fit.choose(&model)?;
    let needed = (!arguments.guarantees.need_all_features()).then(|| features_in_use(fit));
    let examples = arguments.labelled_examples(&model, needed.as_deref())?;
    let data = examples.dataset()?;
    let (metrics, sparsity) = (fit.assess(&data)?, fit.sparsity()?);
    let report = Report { fit, rows: data.x().rows(), metrics, sparsity };
    let guarantees = arguments.guarantees.compute(fit, &data)?;
    if arguments.json {
        let mut object = report.json();
        object["warnings"] = warnings.into();
        guarantees.add_to(&mut object);
        writeln!(out, "{}", text::json(&object))?;
    } else {
        report.print_summary(out)?;
        report.print_classes(out)?;
        if !report.is_multi_label() {
            report.print_confusion(out)?;
        }
        guarantees.print(out)?;
    }
    Ok(())
}

impl Assess {
    /// A table may lack all but the `needed` features.
    pub fn labelled_examples(&self, model: &Model, needed: Option<&[usize]>) -> Outcome<Examples> {
        let sources =
            Sources { weights: self.weights.as_deref(), ..self.application.sources(model)? };
        let examples = Examples::for_model(sources, model, needed, true)?;
        if examples.classes().is_none() {
            return Err(fault(
                &self.application.data,
                "the first example has no label, which assess needs",
            ));
        }
        Ok(examples)
    }
}

struct Report<'a> {
    fit: PathPoint<'a>,
    rows: usize,
    metrics: Metrics,
    sparsity: Sparsity,
}

impl Report<'_> {
    fn is_multi_label(&self) -> bool {
        self.fit.model().classes().is_multi_label()
    }

    /// How many features a class keeps, if it has weights of its own.
    fn features_kept(&self, class: usize) -> Option<usize> {
        let (kept, classes) = (self.sparsity.features_kept(), self.fit.model().classes().len());
        kept.get(class.checked_sub(classes - kept.len())?).copied()
    }

    fn confusion_matrix(&self) -> Vec<Vec<f64>> {
        let classes = self.metrics.class_names().len();
        let mut matrix = vec![vec![0.0; classes]; classes];
        self.metrics.confusion().for_each(|(actual, chosen, sum)| matrix[actual][chosen] = sum);
        matrix
    }

    fn json(&self) -> Value {
        let Self { fit, metrics, sparsity, .. } = self;
        let classes = metrics.class_names().iter().zip(metrics.per_class()).enumerate();
        let classes = classes.map(|(class, (name, figures))| {
            json!({
                "class": name,
                "support": count_json(figures.support()),
                "precision": figures.precision(),
                "recall": figures.recall(),
                "f1": figures.f1(),
                "features": self.features_kept(class),
            })
        });
        let row_json = |row: Vec<f64>| row.into_iter().map(count_json).collect::<Value>();
        let confusion = (classes.len() <= JSON_MATRIX_CLASSES && !self.is_multi_label())
            .then(|| self.confusion_matrix().into_iter().map(row_json).collect::<Value>());
        json!({
            "lambda": fit.lambda(),
            "status": fit.status().name(),
            "converged": fit.has_converged(),
            "examples": self.rows,
            "accuracy": metrics.accuracy(),
            "macro_f1": metrics.macro_f1(),
            "macro_precision": metrics.macro_precision(),
            "macro_recall": metrics.macro_recall(),
            "micro_f1": metrics.micro().f1(),
            "micro_precision": metrics.micro().precision(),
            "micro_recall": metrics.micro().recall(),
            "hamming_loss": metrics.hamming_loss(),
            "log_loss": metrics.log_loss(),
            "auc": metrics.auc(),
            "nonzeros": fit.nonzeros(),
            "features_used": sparsity.features_used(),
            "sparsity": sparsity.zero_fraction(),
            "std_class": sparsity.std_class(),
            "std_feature": sparsity.std_feature(),
            "per_class": classes.collect::<Value>(),
            "confusion": confusion,
        })
    }

    fn print_summary(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { fit, metrics, sparsity, .. } = self;
        let (penalty, lambda) = (fit.model().options().penalty(), text::lambda(fit.lambda()));
        let refit = if fit.model().relax_strength().is_some() { ", refitted" } else { "" };
        writeln!(
            out,
            "{}; penalty {penalty}, lambda {lambda}{refit}\n",
            counted(self.rows, "example")
        )?;
        let (mut table, micro) = (Grid::new("<<"), self.is_multi_label().then(|| metrics.micro()));
        for (name, value) in [
            (
                if micro.is_some() { "all labels right" } else { "accuracy" },
                Some(metrics.accuracy()),
            ),
            ("Hamming loss", micro.map(|_| metrics.hamming_loss())),
            ("micro-F1", micro.map(|all| all.f1())),
            ("micro-precision", micro.map(|all| all.precision())),
            ("micro-recall", micro.map(|all| all.recall())),
            ("macro-F1", Some(metrics.macro_f1())),
            ("macro-precision", Some(metrics.macro_precision())),
            ("macro-recall", Some(metrics.macro_recall())),
            ("log loss", metrics.log_loss()),
            ("AUC", metrics.auc()),
        ] {
            value.into_iter().for_each(|value| table.row([name, &format!("{value:.4}")]));
        }
        let (used, features) =
            (sparsity.features_used(), counted(fit.model().features(), "feature"));
        table.row(["non-zero weights", &format!("{}, on {used} of {features}", fit.nonzeros())]);
        table.row(["sparsity", &format!("{:.6}", sparsity.zero_fraction())]);
        table.row(["std_class", &significant(sparsity.std_class(), 4)]);
        table.row(["std_feature", &significant(sparsity.std_feature(), 4)]);
        table.print(out)
    }

    fn print_classes(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut table = Grid::new("<");
        table.row([
            if self.is_multi_label() { "label" } else { "class" },
            "examples",
            "precision",
            "recall",
            "F1",
            "features",
        ]);
        for (class, figures) in self.metrics.per_class().iter().enumerate() {
            table.row([
                self.metrics.class_names()[class].clone(),
                count_text(figures.support()),
                format!("{:.4}", figures.precision()),
                format!("{:.4}", figures.recall()),
                format!("{:.4}", figures.f1()),
                self.features_kept(class).map_or("-".to_owned(), |count| count.to_string()),
            ]);
        }
        writeln!(out)?;
        table.print(out)
    }

    fn print_confusion(&self, out: &mut dyn Write) -> io::Result<()> {
        let names = self.metrics.class_names();
        let mut table = Grid::new(if names.len() <= MATRIX_CLASSES { "<" } else { "<<" });
        if names.len() <= MATRIX_CLASSES {
            writeln!(out, "\nConfusion (true classes down, predicted across):")?;
            table.row([&String::new()].into_iter().chain(names));
            for (name, row) in names.iter().zip(self.confusion_matrix()) {
                table.row([name.clone()].into_iter().chain(row.into_iter().map(count_text)));
            }
            return table.print(out);
        }
        let mut mistakes: Vec<_> = self.metrics.confusion().filter(|c| c.0 != c.1).collect();
        if mistakes.is_empty() {
            return Ok(());
        }
        mistakes.sort_by(|a, b| b.2.total_cmp(&a.2));
        writeln!(out, "\nThe commonest mistakes:")?;
        table.row(["true", "predicted", "examples"]);
        for &(actual, chosen, sum) in mistakes.iter().take(10) {
            table.row([&names[actual], &names[chosen], &count_text(sum)]);
        }
        table.print(out)
    }
}

/// A sum of example weights, as a whole number where it is one.
fn whole(sum: f64) -> Option<u32> {
    Some(sum as u32).filter(|&count| f64::from(count) == sum)
}

fn count_json(sum: f64) -> Value {
    whole(sum).map_or(sum.into(), Value::from)
}

fn count_text(sum: f64) -> String {
    whole(sum).map_or_else(|| significant(sum, 4), |count| count.to_string())
}
