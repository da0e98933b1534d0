//! A small problem that owns its data, and its objective computed from the definition.

use crate::support::plain;
use proxfit::{Classes, Dataset, Matrix, Model, Options, PathPoint, Penalty, Result, Status};

pub const NAMED: [Penalty; 6] = [
    Penalty::EXCLUSIVE,
    Penalty::LASSO,
    Penalty::GROUP,
    Penalty::RIDGE,
    Penalty::EXCLUSIVE_FEATURE,
    Penalty::GROUP_CLASS,
];

#[derive(Clone, Debug)]
pub struct Problem {
    pub x: Vec<Vec<f64>>,
    pub labels: Vec<u32>,
    pub weights: Option<Vec<f64>>,
    pub offsets: Option<Vec<Vec<f64>>>,
    pub options: Options,
}

/// Arrays for a compressed matrix: starts, indices and values.
pub type Compressed = (Vec<u32>, Vec<u32>, Vec<f64>);

pub fn compress(lines: &[Vec<f64>]) -> Compressed {
    let (mut starts, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
    for line in lines {
        for (index, &value) in line.iter().enumerate().filter(|(_, value)| **value != 0.0) {
            indices.push(index as u32);
            values.push(value);
        }
        starts.push(indices.len() as u32);
    }
    (starts, indices, values)
}

pub fn transpose(lines: &[Vec<f64>]) -> Vec<Vec<f64>> {
    (0..lines[0].len()).map(|at| lines.iter().map(|line| line[at]).collect()).collect()
}

impl Problem {
    /// With the lasso, at a tight tolerance.
    pub fn new(x: Vec<Vec<f64>>, labels: &[u32]) -> Self {
        let options = Options::new().with_penalty(Penalty::LASSO).with_tol(1e-11);
        Self { x, labels: labels.to_vec(), weights: None, offsets: None, options }
    }

    pub fn one_feature(x: &[f64], labels: &[u32]) -> Self {
        Self::new(x.iter().map(|&value| vec![value]).collect(), labels)
    }

    /// Two separable points.
    pub fn pair() -> Self {
        Self::one_feature(&[1.0, -1.0], &[1, 0])
    }

    /// Four points far from zero, with unbalanced classes.
    pub fn ramp() -> Self {
        Self::one_feature(&[10.0, 11.0, 12.0, 13.0], &[0, 0, 0, 1])
    }

    /// Three classes of one example, each with a feature of its own.
    pub fn identity() -> Self {
        let row = |i: usize| (0..3).map(|j| f64::from(u8::from(i == j))).collect();
        Self::new((0..3).map(row).collect(), &[0, 1, 2])
    }

    pub fn with(&self, change: impl FnOnce(Options) -> Options) -> Self {
        Self { options: change(self.options.clone()), ..self.clone() }
    }

    pub fn weighted(&self, weights: &[f64]) -> Self {
        Self { weights: Some(weights.to_vec()), ..self.clone() }
    }

    pub fn penalised(&self, penalty: Penalty) -> Self {
        self.with(|options| options.with_penalty(penalty))
    }

    pub fn at(&self, lambda: f64) -> Self {
        self.with(|options| options.with_lambdas([lambda]))
    }

    pub fn scaled(&self, scale: f64) -> Self {
        Self {
            x: self.x.iter().map(|row| plain::map(row, |x| scale * x)).collect(),
            ..self.clone()
        }
    }

    pub fn features(&self) -> usize {
        self.x[0].len()
    }

    pub fn classes(&self) -> usize {
        *self.labels.iter().max().unwrap() as usize + 1
    }

    /// The columns of the weights.
    pub fn columns(&self) -> usize {
        if self.classes() == 2 { 1 } else { self.classes() }
    }

    pub fn on<T>(&self, x: Matrix<'_>, run: impl FnOnce(&Dataset<'_>) -> Result<T>) -> Result<T> {
        let classes = Classes::numbered(self.classes())?;
        let offsets = self.offsets.as_ref().map(|offsets| offsets.concat());
        let mut data = Dataset::new(x, &self.labels, &classes)?;
        if let Some(weights) = &self.weights {
            data = data.with_weights(weights)?;
        }
        if let Some(offsets) = &offsets {
            data = data.with_offsets(offsets)?;
        }
        run(&data)
    }

    pub fn on_dense<T>(&self, run: impl FnOnce(&Dataset<'_>) -> Result<T>) -> Result<T> {
        self.on(Matrix::row_major(self.x.len(), self.features(), &self.x.concat())?, run)
    }

    pub fn fit_on(&self, x: Matrix<'_>) -> Result<Model> {
        self.on(x, |data| proxfit::fit(data, &self.options))
    }

    pub fn try_fit(&self) -> Result<Model> {
        self.on_dense(|data| proxfit::fit(data, &self.options))
    }

    #[track_caller]
    pub fn fit(&self) -> Model {
        self.try_fit().unwrap()
    }

    /// A fit that has converged at every lambda.
    #[track_caller]
    pub fn solve(&self) -> Model {
        let model = self.fit();
        for point in model.path() {
            let (penalty, lambda, gap) = (self.options.penalty(), point.lambda(), point.gap());
            let objective = point.objective();
            assert_eq!(
                point.status(),
                Status::Converged,
                "{penalty} at {lambda:e}: gap {gap:?} of {objective}"
            );
        }
        model
    }

    /// The first lambda of the default path.
    pub fn first_lambda(&self) -> f64 {
        self.with(|options| options.with_n_lambda(1)).fit().default_point().lambda()
    }

    fn shares(&self) -> Vec<f64> {
        let weights = self.weights.clone().unwrap_or(vec![1.0; self.x.len()]);
        plain::map(&weights, |weight| weight / weights.iter().sum::<f64>())
    }

    /// What the penalty multiplies each feature's weights by.
    fn factors(&self) -> Vec<f64> {
        let shares = self.shares();
        let deviation = |column: &[f64]| {
            let mean = plain::dot(column, &shares);
            plain::lp(&plain::zip(column, &shares, |x, share| (x - mean) * share.sqrt()), 2.0)
        };
        let factor = |(feature, column): (usize, &Vec<f64>)| {
            let given = self.options.penalty_factors().map_or(1.0, |factors| factors[feature]);
            given * if self.options.standardize() { deviation(column) } else { 1.0 }
        };
        transpose(&self.x).iter().enumerate().map(factor).collect()
    }

    /// The objective at a fit's coefficients.
    pub fn objective(&self, point: PathPoint<'_>) -> f64 {
        let (loss, columns) = (self.options.loss(), self.columns());
        let (margin, nu, w) = (loss.margin().unwrap(), loss.nu().unwrap(), weights_of(point));
        let by_class = plain::groups(&w, columns, proxfit::Grouping::Class);
        let example = |i: usize| {
            let offset = |k: usize| self.offsets.as_ref().map_or(0.0, |offsets| offsets[i][k]);
            let score =
                |k: usize| plain::dot(&self.x[i], &by_class[k]) + point.intercepts()[k] + offset(k);
            let z =
                if columns == 1 { vec![0.0, score(0)] } else { (0..columns).map(score).collect() };
            let own = self.labels[i] as usize;
            let others = (0..z.len()).filter(|&k| k != own).map(|k| nu * (z[k] - z[own] + margin));
            others.fold(0.0, |sum: f64, a| sum.max(a) + (-(sum - a).abs()).exp().ln_1p()) / nu
        };
        let losses: Vec<f64> = (0..self.x.len()).map(example).collect();
        let factors = self.factors();
        let seen: Vec<f64> =
            w.iter().enumerate().map(|(at, w)| factors[at / columns] * w).collect();
        let (penalty, alpha, root) =
            (self.options.penalty(), self.options.alpha(), point.lambda().sqrt());
        let size = plain::norm(penalty.norm().unwrap(), &seen, columns);
        let own = if penalty.power() == 1.0 {
            point.lambda() * size
        } else {
            0.5 * (root * size).powi(2)
        };
        let ridge = if alpha < 1.0 { 0.5 * (root * plain::lp(&seen, 2.0)).powi(2) } else { 0.0 };
        plain::dot(&losses, &self.shares()) + alpha * own + (1.0 - alpha) * ridge
    }
}

/// The weights, features by columns.
pub fn weights_of(point: PathPoint<'_>) -> Vec<f64> {
    let mut weights = vec![0.0; point.model().features() * point.intercepts().len()];
    point.dense_weights(&mut weights).unwrap();
    weights
}

/// Asserts agreement with values that are known to so many decimals.
#[track_caller]
pub fn assert_decimals(actual: &[f64], expected: &[f64], decimals: i32) {
    crate::support::allowed::Allowed(0.6 * 10f64.powi(-decimals)).all_equal(
        actual,
        expected,
        1.0,
        "known value",
    );
}

/// Asserts that two fits of one problem are each above the other's lower bound.
#[track_caller]
pub fn assert_same_minimum(a: PathPoint<'_>, b: PathPoint<'_>, what: &str) {
    for (a, b) in [(a, b), (b, a)] {
        let bound = a.objective() - a.gap().unwrap();
        crate::support::allowed::SAME_MINIMUM.at_most(bound, b.objective(), b.objective(), what);
    }
}
