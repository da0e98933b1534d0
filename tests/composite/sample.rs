//! Noisy examples from a sparse linear model.

use crate::support::generate::{Seed, below, normal};
use proxfit::{Classes, Dataset, Matrix, Model, Options, PathPoint};

pub const FEATURES: usize = 12;

pub struct Sample {
    pub x: Vec<f64>,
    pub starts: Vec<usize>,
    pub labels: Vec<u32>,
    pub classes: Classes,
}

impl Sample {
    /// Feature `k` speaks for class `k`, and feature `k + 6` against it. The first class is the largest.
    pub fn new(rows: usize, classes: usize, is_multi_label: bool) -> Self {
        let g = &mut Seed(7).generator();
        let (mut x, mut starts, mut labels) = (Vec::new(), vec![0], Vec::new());
        for _ in 0..rows {
            let row: [f64; FEATURES] =
                std::array::from_fn(|_| normal(g) * below(g, 3).min(1) as f64);
            let score = |k: usize| 2.0 * row[k] - row[k + 6] - k as f64 + normal(g);
            let scores = Vec::from_iter((0..classes).map(score));
            let least =
                if is_multi_label { 0.0 } else { scores.iter().copied().fold(f64::MIN, f64::max) };
            labels.extend((0..classes as u32).filter(|&k| scores[k as usize] >= least));
            starts.push(labels.len());
            x.extend(row);
        }
        let classes = Classes::numbered(classes).unwrap().with_multi_label(is_multi_label);
        Self { x, starts, labels, classes }
    }

    pub fn matrix(&self) -> Matrix<'_> {
        Matrix::row_major(self.starts.len() - 1, FEATURES, &self.x).unwrap()
    }

    pub fn data(&self) -> Dataset<'_> {
        match self.classes.is_multi_label() {
            true => Dataset::multi_label(self.matrix(), &self.starts, &self.labels, &self.classes),
            false => Dataset::new(self.matrix(), &self.labels, &self.classes),
        }
        .unwrap()
    }

    pub fn fit(&self, options: &Options) -> Model {
        proxfit::fit(&self.data(), options).unwrap()
    }
}

/// Groups of three neighbours.
pub fn groups() -> Vec<u32> {
    (0..FEATURES as u32).map(|feature| feature / 3).collect()
}

/// Each fit's lower bound must be below the other's objective.
#[track_caller]
pub fn assert_same_minimum(a: PathPoint<'_>, b: PathPoint<'_>) {
    for (one, other) in [(a, b), (b, a)] {
        assert!(
            one.has_converged(),
            "{} at {}: {:?}",
            one.status(),
            one.lambda(),
            one.model().options()
        );
        let bound = one.objective() - one.gap().unwrap();
        crate::support::allowed::SAME_MINIMUM.at_most(
            bound,
            other.objective(),
            bound,
            one.lambda(),
        );
    }
}
