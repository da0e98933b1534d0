//! A small fit reports the objective of its weights, and a gap that no other point contradicts.

#![no_main]

mod choices;
mod definition;
#[allow(dead_code)]
#[path = "../../tests/files/soundness.rs"]
mod soundness;

use choices::Choices;
use proxfit::*;
use std::ops::ControlFlow::{Break, Continue};

/// The error allowed in an objective, against the size of the terms that make up its scores.
const ROUNDING: f64 = 1e-9;

#[derive(Debug)]
struct Problem {
    features: usize,
    x: Vec<f64>,
    /// One label for each row, unless the classes are multi-label.
    labels: Vec<Vec<u32>>,
    classes: Classes,
    weights: Vec<f64>,
    offsets: Option<Vec<f64>>,
    options: Options,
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
    match choices.below(3) {
        0 => options.with_n_lambda(3),
        count => {
            options.with_lambdas(choices.list(count, |c| c.pick(&[0.1, 1e-3, 1e-8, 0.0, 9.0])))
        }
    }
}

impl Problem {
    fn new(choices: &mut Choices<'_>) -> Self {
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

    fn fit(&self, x: Matrix<'_>, options: &Options) -> Option<Model> {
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
        let expected = match refusal.kind() {
            ErrorKind::Unsupported => true,
            _ => ["weight", "rescale", "same labels"]
                .iter()
                .any(|cause| refusal.message().contains(cause)),
        };
        assert!(expected, "{refusal}: {self:?}");
        None
    }

    /// The example weights times the class weights, scaled to add up to 1.
    fn shares(&self) -> Vec<f64> {
        let examples = || self.labels.iter().zip(&self.weights);
        let total_of =
            |class| examples().filter(move |other| other.0 == class).map(|other| other.1);
        let weights = examples().map(|(labels, weight)| match self.options.class_weights() {
            Some(factors) => weight * factors[labels[0] as usize],
            None if self.options.balanced_classes() => weight / total_of(labels).sum::<f64>(),
            None => *weight,
        });
        let total: f64 = weights.clone().sum();
        weights.map(|weight| weight / total).collect()
    }

    /// One example's loss. A label that is the same on every weighted row is left out.
    fn loss(&self, row: usize, scores: &[f64]) -> f64 {
        let loss = |scores: &[f64], label| self.options.loss().value(scores, label).unwrap();
        if !self.classes.is_multi_label() {
            return loss(scores, self.labels[row][0] as usize);
        }
        let has = |row: usize, label: usize| self.labels[row].contains(&(label as u32));
        let others = || (0..self.labels.len()).filter(|&other| self.weights[other] > 0.0);
        let varies = |&label: &usize| others().any(|other| has(other, label) != has(row, label));
        (0..scores.len()).filter(varies).map(|k| loss(&scores[k..=k], has(row, k).into())).sum()
    }

    /// The factor by which the penalty sees a feature's weights.
    fn factor(&self, feature: usize) -> f64 {
        let given = self.options.penalty_factors().map_or(1.0, |factors| factors[feature]);
        let shares = self.shares();
        let column = || self.x[feature..].iter().step_by(self.features).zip(&shares);
        // Taken from one of its values, a constant column's deviation is exactly 0.
        let origin = column().find(|(_, s)| **s > 0.0).unwrap().0;
        let column = || column().map(|(x, s)| (x - origin, s));
        let total: f64 = shares.iter().sum();
        let mean = column().map(|(x, s)| s * x).sum::<f64>() / total;
        let variance = column().map(|(x, s)| s * (x - mean).powi(2)).sum::<f64>() / total;
        given * if self.options.standardize() { variance.sqrt() } else { 1.0 }
    }

    /// The objective of a fit's coefficients at `lambda`, from its definition, and its rounding.
    fn objective(&self, fit: PathPoint<'_>, lambda: f64) -> (f64, f64) {
        let (columns, shares) = (self.classes.columns(), self.shares());
        let (mut loss, mut size) = (0.0, 1.0);
        for (row, x) in self.x.chunks(self.features).enumerate() {
            let (share, mut scores) = (shares[row], fit.intercepts().to_vec());
            for (k, score) in scores.iter_mut().enumerate() {
                *score += self.offsets.as_ref().map_or(0.0, |offsets| offsets[row * columns + k]);
                size += share * score.abs();
            }
            for (feature, k, w) in fit.weights() {
                scores[k] += w * x[feature];
                size += share * (w * x[feature]).abs();
            }
            if share > 0.0 {
                loss += share * self.loss(row, &scores);
            }
        }
        let mut seen = vec![0.0; self.features * columns];
        fit.weights().for_each(|(t, k, w)| seen[t * columns + k] = self.factor(t) * w);
        let penalty = |by: f64| {
            let w = Vec::from_iter(seen.iter().map(|w| by * w));
            definition::penalty(&self.options, lambda, &w, columns)
        };
        (loss + penalty(1.0), ROUNDING * size + penalty(1.0 + ROUNDING) - penalty(1.0))
    }

    fn check(&self, fit: PathPoint<'_>, others: &[Model]) {
        let (lambda, reported) = (fit.lambda(), fit.objective());
        let is_allowed = |(t, _, w)| definition::confined(&self.options, t, w) == w;
        assert!(fit.weights().all(is_allowed), "a weight is out of bounds at {lambda}: {self:?}");
        let (own, slack) = self.objective(fit, lambda);
        assert!(
            (own - reported).abs() <= slack,
            "{own} at {lambda} is given as {reported}: {self:?}"
        );
        assert_eq!(fit.gap().is_some(), self.options.penalty().is_convex(), "{self:?}");
        let Some(gap) = fit.gap() else { return };
        let within = gap <= fit.model().options().tol().unwrap() * reported;
        assert!(within || fit.status() != Status::Converged, "gap {gap} at {lambda}: {self:?}");
        for other in others.iter().flat_map(Model::path) {
            let (value, slack) = self.objective(other, lambda);
            let beaten = value + slack < reported - gap - ROUNDING * reported;
            assert!(!beaten, "{value} at {lambda} is below {reported} - {gap}: {self:?}");
        }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let choices = &mut Choices(bytes);
    let (is_warm, problem) = (choices.flag(), Problem::new(choices));
    let (rows, features, x) = (problem.labels.len(), problem.features, &problem.x);
    let stored = || (0..x.len()).filter(|&at| x[at] != 0.0);
    let before = |row: usize| stored().filter(|at| at / features < row).count();
    let starts = Vec::from_iter((0..=rows).map(before));
    let (indices, values): (Vec<_>, Vec<_>) = stored().map(|at| (at % features, x[at])).unzip();
    let sparse = Matrix::csr(rows, features, &starts, &indices, &values).unwrap();

    let dense = problem.fit(Matrix::row_major(rows, features, x).unwrap(), &problem.options);
    let mut options = problem.options.clone().with_tol(1e-12).with_max_iter(40);
    if let Some(start) = dense.as_ref().filter(|_| is_warm) {
        options = options.with_warm_start(start).unwrap();
    }
    let tight = problem.fit(sparse, &options);
    let models = Vec::from_iter(dense.into_iter().chain(tight));
    models.iter().for_each(soundness::exercise);
    models.iter().flat_map(Model::path).for_each(|fit| problem.check(fit, &models));
});
