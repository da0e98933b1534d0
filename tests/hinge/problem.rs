//! Small problems with every option, and their objective summed plainly.

use crate::support::generate::{AnyNorm, below, decades, normal, pick, uniform};
use crate::support::plain;
use crate::{OBJECTIVE, TOL};
use proxfit::{Classes, Dataset, Loss, Matrix, MixedNorm, Model, Options};
use proxfit::{PathPoint, Penalty, Status};
use quickcheck::{Arbitrary, Gen};

pub const NAMED: [Penalty; 6] = [
    Penalty::EXCLUSIVE,
    Penalty::LASSO,
    Penalty::GROUP,
    Penalty::RIDGE,
    Penalty::EXCLUSIVE_FEATURE,
    Penalty::GROUP_CLASS,
];

#[derive(Clone, Debug)]
pub struct Row {
    pub x: Vec<f64>,
    pub label: u32,
    pub weight: f64,
    pub offsets: Vec<f64>,
}

#[derive(Clone, Debug)]
pub struct Problem {
    pub rows: Vec<Row>,
    pub classes: usize,
    pub sparse: bool,
    pub penalty: Penalty,
    pub factors: Vec<f64>,
    pub alpha: f64,
    pub intercept: bool,
    pub standardize: bool,
    pub lambda: f64,
}

impl Problem {
    /// Row-major features, an intercept, and nothing else special.
    pub fn new(x: &[f64], labels: &[u32], penalty: Penalty, lambda: f64) -> Self {
        let (features, classes) = (x.len() / labels.len(), 1 + *labels.iter().max().unwrap());
        let columns = if classes == 2 { 1 } else { classes as usize };
        let row = |(x, &label): (&[f64], _)| Row {
            x: x.to_vec(),
            label,
            weight: 1.0,
            offsets: vec![0.0; columns],
        };
        Self {
            rows: x.chunks(features).zip(labels).map(row).collect(),
            classes: classes as usize,
            sparse: false,
            penalty,
            factors: vec![1.0; features],
            alpha: 1.0,
            intercept: true,
            standardize: false,
            lambda,
        }
    }

    /// Each class shifts a feature of its own. Whole numbers put many examples on a margin at once.
    pub fn random(g: &mut Gen, rows: usize, features: usize, classes: usize) -> Self {
        let (fill, signal) = (pick(g, &[1.0, 1.0, 0.6, 0.3]), pick(g, &[0.0, 1.0, 1.0, 3.0]));
        let (centre, whole) = (pick(g, &[0.0, 0.0, 3.0]), below(g, 4) == 0);
        let label = |row| if row < classes { row } else { below(g, classes) } as u32;
        let (labels, mut x) = (Vec::from_iter((0..rows).map(label)), Vec::new());
        for at in 0..rows * features {
            let is_own = at % features == labels[at / features] as usize;
            let value = centre + normal(g) + if is_own { signal } else { 0.0 };
            let value = if whole { value.round() } else { value };
            x.push(if uniform(g, 0.0, 1.0) < fill { value } else { 0.0 });
        }
        Self::new(&x, &labels, Penalty::EXCLUSIVE, decades(g, -3.0, -0.3))
    }

    pub fn columns(&self) -> usize {
        self.rows[0].offsets.len()
    }

    /// For a default path.
    pub fn path_options(&self) -> Options {
        Options::new()
            .with_loss(Loss::HINGE)
            .with_penalty(self.penalty)
            .with_penalty_factors(self.factors.clone())
            .with_alpha(self.alpha)
            .with_intercept(self.intercept)
            .with_standardize(self.standardize)
    }

    pub fn options(&self) -> Options {
        self.path_options().with_lambdas([self.lambda])
    }

    pub fn with_data<T>(&self, task: impl FnOnce(&Dataset<'_>) -> T) -> T {
        let (height, width) = (self.rows.len(), self.factors.len());
        let dense = Vec::from_iter(self.rows.iter().flat_map(|row| row.x.clone()));
        let stored = Vec::from_iter((0..dense.len()).filter(|&at| dense[at] != 0.0));
        let starts =
            Vec::from_iter((0..=height).map(|row| stored.partition_point(|&at| at < row * width)));
        let (indices, values): (Vec<_>, Vec<_>) =
            stored.iter().map(|&at| (at % width, dense[at])).unzip();
        let x = if self.sparse {
            Matrix::csr(height, width, &starts, &indices, &values)
        } else {
            Matrix::row_major(height, width, &dense)
        };
        let (labels, weights): (Vec<_>, Vec<_>) =
            self.rows.iter().map(|row| (row.label, row.weight)).unzip();
        let offsets = Vec::from_iter(self.rows.iter().flat_map(|row| row.offsets.clone()));
        let classes = Classes::numbered(self.classes).unwrap();
        let data = Dataset::new(x.unwrap(), &labels, &classes).unwrap().with_weights(&weights);
        task(&data.unwrap().with_offsets(&offsets).unwrap())
    }

    pub fn fit_with(&self, options: &Options) -> Model {
        self.with_data(|data| proxfit::fit(data, options).unwrap())
    }

    /// A fit that has converged at a tight tolerance.
    pub fn fit(&self) -> Model {
        let model = self.fit_with(&self.options().with_tol(TOL));
        let point = model.default_point();
        assert_eq!(point.status(), Status::Converged, "{:?} of {}", point.gap(), point.objective());
        model
    }

    fn mean(&self, term: impl Fn(&Row) -> f64) -> f64 {
        let total: f64 = self.rows.iter().map(|row| row.weight).sum();
        self.rows.iter().map(|row| row.weight / total * term(row)).sum()
    }

    /// The objective at a fit's weights, intercepts and lambda.
    pub fn objective(&self, point: PathPoint<'_>) -> f64 {
        let columns = self.columns();
        let loss = self.mean(|row| {
            let mut scores = plain::zip(&row.offsets, point.intercepts(), |a, b| a + b);
            point.weights().for_each(|(feature, column, w)| scores[column] += w * row.x[feature]);
            let classes = self.classes - columns..self.classes;
            let margins =
                classes.zip(scores).map(|(k, z)| if k == row.label as usize { z } else { -z });
            margins.map(|margin| (1.0 - margin).max(0.0)).sum()
        });
        let mut seen = vec![0.0; self.factors.len() * columns];
        for (feature, column, w) in point.weights() {
            let centre = self.mean(|row| row.x[feature]);
            let variance = self.mean(|row| (row.x[feature] - centre).powi(2));
            let spread = if self.standardize { variance.sqrt() } else { 1.0 };
            seen[feature * columns + column] = w * self.factors[feature] * spread;
        }
        let (norm, power) = (self.penalty.norm().unwrap(), self.penalty.power());
        let main = match self.alpha {
            0.0 => 0.0,
            alpha => alpha * plain::norm(norm, &seen, columns).powf(power) / power,
        };
        loss + point.lambda() * (main + 0.5 * (1.0 - self.alpha) * plain::dot(&seen, &seen))
    }
}

/// Asserts that two fits can have one minimum: neither's lower bound passes the other's objective.
#[track_caller]
pub fn assert_same_minimum(a: PathPoint<'_>, b: PathPoint<'_>) {
    for (fit, other) in [(a, b), (b, a)] {
        let bound = fit.objective() - fit.gap().unwrap();
        OBJECTIVE.at_most(bound, other.objective(), bound.max(1.0), "lower bound");
    }
}

impl Arbitrary for Problem {
    fn arbitrary(g: &mut Gen) -> Self {
        let (rows, features, classes) = (4 + below(g, 30), 1 + below(g, 8), 2 + below(g, 3));
        let mut problem = Self::random(g, rows, features, classes);
        let (heaviest, offset_size) = (pick(g, &[1, 3]), pick(g, &[0.0, 0.0, 1.0]));
        for row in &mut problem.rows {
            row.weight = (1 + below(g, heaviest)) as f64;
            row.offsets.fill_with(|| offset_size * normal(g));
        }
        if below(g, 2) == 0 {
            problem.factors.fill_with(|| pick(g, &[1.0, 1.0, 0.0, 0.3, 2.5]));
        }
        // A high power of the norm is out of range for most weights.
        let norm = AnyNorm::arbitrary(g).0;
        let moderate = MixedNorm::new(norm.p(), norm.q().min(6.0), norm.by()).unwrap();
        let (named, robust) =
            (pick(g, &NAMED), Penalty::unpowered(Penalty::EXCLUSIVE.norm().unwrap()));
        Self {
            penalty: pick(
                g,
                &[named, named, named, robust, Penalty::mixed(moderate), Penalty::unpowered(norm)],
            ),
            alpha: pick(g, &[1.0, 1.0, 1.0, 0.9, 0.3, 0.0]),
            sparse: pick(g, &[false, true]),
            intercept: pick(g, &[true, true, false]),
            standardize: pick(g, &[false, false, true]),
            ..problem
        }
    }

    /// Drops a feature, or an example that no class depends on.
    fn shrink(&self) -> Box<dyn Iterator<Item = Self>> {
        let without_row = |at: usize| {
            let rows = [&self.rows[..at], &self.rows[at + 1..]].concat();
            Self { rows, ..self.clone() }
        };
        let without_feature = |at: usize| {
            let mut rest = self.clone();
            rest.rows.iter_mut().for_each(|row| _ = row.x.remove(at));
            rest.factors.remove(at);
            rest
        };
        let features = (0..self.factors.len()).filter(|_| self.factors.len() > 1);
        let rows = (self.classes..self.rows.len()).map(without_row);
        Box::new(Vec::from_iter(features.map(without_feature).chain(rows)).into_iter())
    }
}
