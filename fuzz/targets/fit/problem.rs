//! A small problem from a fuzzer's choices, and its fits.

use crate::choices::Choices;
use proxfit::*;
use std::ops::ControlFlow::{Break, Continue};

#[derive(Debug)]
pub struct Problem {
    pub features: usize,
    pub x: Vec<f64>,
    /// One label for each row, unless the classes are multi-label.
    pub labels: Vec<Vec<u32>>,
    pub classes: Classes,
    pub weights: Vec<f64>,
    pub offsets: Option<Vec<f64>>,
    /// Without refits.
    pub options: Options,
}

fn options(choices: &mut Choices<'_>, features: usize, classes: usize) -> Options {
    let log = |margin, nu| Loss::log(margin, nu).unwrap();
    let losses = [Loss::LOG, Loss::HINGE, log(1.0, 2.0), log(0.5, 50.0), Loss::SQUARED_HINGE];
    let penalised = match choices.flag() {
        true => choices.composite_penalty(features),
        false => Options::new().with_penalty(choices.penalty()),
    };
    let mut options = penalised
        .with_loss(choices.pick(&losses))
        .with_intercept(!choices.flag())
        .with_standardize(choices.rarely(4))
        .with_tol(choices.pick(&[1e-4, 1e-10, 0.3]))
        .with_max_iter(choices.pick(&[30, 1, 3]));
    if choices.rarely(3) {
        options = options.with_solver(choices.pick(Solver::ALL));
    }
    if choices.rarely(4) {
        options = options.with_alpha(choices.pick(&[0.5, 0.0, 0.999]));
    }
    if choices.rarely(4) {
        let factors = choices.list(features, |c| c.pick(&[1.0, 0.0, 3.0, 1e-6, 1e6]));
        options = options.with_penalty_factors(factors);
    }
    options = match choices.below(8) {
        6 => options.with_class_weights(choices.list(classes, |c| c.pick(&[1.0, 3.0, 1e-4]))),
        7 => options.with_balanced_classes(true),
        _ => options,
    };
    if choices.rarely(4) {
        options = options.with_max_nonzeros(1 + choices.below(features * classes));
    }
    if choices.rarely(5) {
        options = options.with_max_features(1 + choices.below(features));
    }
    match choices.below(3) {
        0 => options.with_n_lambda(3),
        count => {
            options.with_lambdas(choices.list(count, |c| c.pick(&[0.1, 1e-3, 1e-8, 0.0, 9.0])))
        }
    }
}

impl Problem {
    pub fn new(choices: &mut Choices<'_>) -> Self {
        let (features, count) = (1 + choices.below(5), 2 + choices.below(3));
        let rows = count + choices.below(6);
        let classes = Classes::numbered(count).unwrap().with_multi_label(choices.rarely(3));
        let options = options(choices, features, count);
        let scales = choices.list(features, |c| c.pick(&[1.0, 1.0, 1.0, 1e-4, 1e4, 1e-90, 1e90]));
        let shifts = choices.list(features, |c| c.pick(&[0.0, 0.0, 0.0, 1e3]));
        let cell = |at: usize| (choices.small() + shifts[at % features]) * scales[at % features];
        let x = (0..rows * features).map(cell).collect();
        let labels_of = |row: usize| match classes.is_multi_label() {
            true => {
                let size = choices.below(4).max(usize::from(row == 0));
                choices.list(size, |c| c.below(count) as u32)
            }
            false => vec![if row < count { row } else { choices.below(count) } as u32],
        };
        let labels = (0..rows).map(labels_of).collect();
        let weights = choices.list(rows, |c| c.pick(&[1.0, 1.0, 1.0, 2.0, 0.0, 1e-6]));
        let offsets =
            choices.flag().then(|| choices.list(rows * classes.columns(), Choices::small));
        Self { features, x, labels, classes, weights, offsets, options }
    }

    pub fn fit(&self, x: Matrix<'_>, options: &Options) -> Option<Model> {
        let labels = self.labels.concat();
        let starts = Vec::from_iter((0..=x.rows()).map(|row| self.labels[..row].concat().len()));
        let data = match self.classes.is_multi_label() {
            true => Dataset::multi_label(x, &starts, &labels, &self.classes).unwrap(),
            false => Dataset::new(x, &labels, &self.classes).unwrap(),
        };
        let data = self.offsets.iter().fold(data, |data, o| data.with_offsets(o).unwrap());
        // A report from within a lambda means a slow solve. A stopped fit must pass every check too.
        let mut reports = 0;
        let hurry = &mut |progress: &Progress| {
            reports += 1;
            if reports > progress.done() { Break(()) } else { Continue(()) }
        };
        let data = data.with_weights(&self.weights);
        let refusal = match data.and_then(|data| fit_with_progress(&data, options, hurry)) {
            Ok(model) => return Some(model),
            Err(error) => error,
        };
        let has_budget = options.max_nonzeros().or(options.max_features()).is_some();
        let expected = match refusal.kind() {
            ErrorKind::Unsupported => true,
            _ if refusal.message().starts_with("no fit meets") => has_budget,
            _ => ["weight", "rescale", "same labels"]
                .iter()
                .any(|cause| refusal.message().contains(cause)),
        };
        assert!(expected, "{refusal}: {self:?}");
        None
    }
}
