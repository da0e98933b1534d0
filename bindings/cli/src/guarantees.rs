//! The part of `proxfit assess` that shows certified accuracy and generalisation bounds.

use crate::failure::{Failure, Outcome};
use crate::grid::Grid;
use crate::text::significant;
use clap::Args;
use proxfit::guarantee::{Bound, Classifier, Noise};
use proxfit::{Dataset, PathPoint};
use serde_json::{Value, json};
use std::io::{self, Write};

#[derive(Args)]
#[command(next_help_heading = "Guarantees")]
pub struct Request {
    /// Show the share of examples that stay correct under all noise
    /// smaller than each radius
    #[arg(long, value_name = "R[,R...]", value_delimiter = ',', value_parser = radius)]
    #[arg(verbatim_doc_comment)]
    radius: Vec<f64>,
    /// How noise is measured: linf, l2, or per-class, which gives each class
    /// its own, in the dual of the penalty's norm
    #[arg(long, value_name = "NAME", requires = "radius", default_value = "linf")]
    #[arg(verbatim_doc_comment, hide_possible_values = true)]
    #[arg(value_parser = ["linf", "l2", "per-class"])]
    noise: String,
    /// DATA is the training set: show bounds on the error on new examples
    #[arg(long, conflicts_with_all = ["weights", "offsets"])]
    training: bool,
    /// The chance that a bound may fail
    #[arg(long, value_name = "X", requires = "training", default_value_t = 0.05)]
    delta: f64,
    /// A limit on the weights' norm, fixed before seeing the data. It
    /// adds bound A, or the Lq bound for a two-class lq model
    #[arg(long, value_name = "X", requires_all = ["training", "x_limit"], verbatim_doc_comment)]
    norm_limit: Option<f64>,
    /// A limit on |x| in the population, for --norm-limit
    #[arg(long, value_name = "X", requires = "norm_limit")]
    x_limit: Option<f64>,
}

fn radius(text: &str) -> Result<f64, &'static str> {
    let radius = text.parse().ok().filter(|radius: &f64| radius.is_finite() && *radius >= 0.0);
    radius.ok_or("it must be a finite number from 0 up")
}

pub struct Guarantees<'a> {
    request: &'a Request,
    accuracies: Vec<f64>,
    /// Each bound's name, and the error rate that it limits.
    bounds: Vec<(&'static str, &'static str, Bound)>,
}

impl Request {
    /// The bounds depend on the size of the data, features without a weight included.
    pub fn need_all_features(&self) -> bool {
        self.training
    }

    pub fn compute(&self, fit: PathPoint<'_>, data: &Dataset<'_>) -> Outcome<Guarantees<'_>> {
        let (classifier, penalty) = (Classifier::from(fit), fit.model().options().penalty());
        let (mut accuracies, mut bounds, delta) = (Vec::new(), Vec::new(), self.delta);
        let wanted = self.training || !self.radius.is_empty();
        if wanted && data.classes().len() > fit.model().classes().len() {
            let cause = "--radius and --training need every label to be one of the model's classes";
            return Err(Failure::Input(cause.to_owned()));
        }
        if !self.radius.is_empty() {
            let noise = Noise::from_name(&self.noise, penalty)?;
            accuracies = classifier.certified_accuracy(data, noise, &self.radius)?;
        }
        if let Some((norm, x)) = self.norm_limit.zip(self.x_limit) {
            let is_lq = penalty.kind() == proxfit::PenaltyKind::Lq && data.classes().len() == 2;
            bounds.push(match penalty.q().filter(|_| is_lq) {
                Some(q) => ("Lq", "class", classifier.lq_bound(data, q, norm, x, delta)?),
                None => ("A", "one-vs-rest", classifier.fixed_norm_bound(data, norm, x, delta)?),
            });
        }
        if self.training {
            bounds.push(("B", "one-vs-rest", classifier.fitted_norm_bound(data, 1.0, delta)?));
            bounds.push(("C", "class", classifier.margin_bound(data, delta)?));
        }
        Ok(Guarantees { request: self, accuracies, bounds })
    }
}

impl Guarantees<'_> {
    fn certified(&self) -> impl Iterator<Item = (&f64, &f64)> {
        self.request.radius.iter().zip(&self.accuracies)
    }

    pub fn add_to(&self, report: &mut Value) {
        if !self.accuracies.is_empty() {
            let entry = |(radius, accuracy)| json!({ "radius": radius, "accuracy": accuracy });
            report["noise"] = self.request.noise.as_str().into();
            report["certified"] = self.certified().map(entry).collect();
        }
        if !self.bounds.is_empty() {
            let entries = self.bounds.iter().map(|(name, error, bound)| {
                json!({
                    "name": name,
                    "error": error,
                    "error_rate": bound.error_rate(),
                    "vacuous": bound.is_vacuous(),
                    "value": bound.value(),
                    "empirical": bound.empirical(),
                    "complexity": bound.complexity(),
                    "confidence": bound.confidence(),
                })
            });
            report["delta"] = self.request.delta.into();
            report["bounds"] = entries.collect();
        }
    }

    pub fn print(&self, out: &mut dyn Write) -> io::Result<()> {
        if !self.accuracies.is_empty() {
            writeln!(out, "\nAccuracy under all {} noise below a radius:", self.request.noise)?;
            let mut table = Grid::new("");
            table.row(["radius", "certified accuracy"]);
            self.certified()
                .for_each(|(r, share)| table.row([format!("{r:?}"), format!("{share:.4}")]));
            table.print(out)?;
        }
        if !self.bounds.is_empty() {
            let delta = self.request.delta;
            writeln!(
                out,
                "\nError on new examples (each bound fails with chance at most {delta:?}):"
            )?;
            let mut table = Grid::new("<<");
            table.row([
                "bound",
                "error of",
                "empirical",
                "complexity",
                "confidence",
                "error at most",
            ]);
            for &(name, error, bound) in &self.bounds {
                let terms =
                    [bound.empirical(), bound.complexity(), bound.confidence(), bound.error_rate()];
                let terms = terms.map(|term| significant(term, 4));
                let verdict = bound.is_vacuous().then_some("vacuous");
                table.row(
                    [name, error]
                        .into_iter()
                        .chain(terms.iter().map(String::as_str))
                        .chain(verdict),
                );
            }
            table.print(out)?;
        }
        Ok(())
    }
}
