//! A small classifier with labelled examples, and its scores computed the obvious way.

use crate::support::generate::{below, decades, pick, simpler, values};
use crate::support::plain::map;
use proxfit::guarantee::Classifier;
use proxfit::{Classes, Dataset, Matrix};
use quickcheck::{Arbitrary, Gen};

#[derive(Clone, Debug)]
pub struct Problem {
    pub x: Vec<f64>,
    pub labels: Vec<u32>,
    pub weights: Vec<f64>,
    /// Empty for a classifier with none.
    pub intercepts: Vec<f64>,
    pub classes: Classes,
}

impl Problem {
    /// The shapes follow from the lengths.
    pub fn new(x: &[f64], labels: &[u32], weights: &[f64], intercepts: &[f64]) -> Self {
        let classes = Classes::numbered((weights.len() * labels.len() / x.len()).max(2)).unwrap();
        Self {
            x: x.into(),
            labels: labels.into(),
            weights: weights.into(),
            intercepts: intercepts.into(),
            classes,
        }
    }

    pub fn rows(&self) -> usize {
        self.labels.len()
    }

    pub fn features(&self) -> usize {
        self.x.len() / self.rows()
    }

    pub fn columns(&self) -> usize {
        self.weights.len() / self.features()
    }

    pub fn matrix(&self) -> Matrix<'_> {
        Matrix::row_major(self.rows(), self.features(), &self.x).unwrap()
    }

    pub fn data(&self) -> Dataset<'_> {
        Dataset::new(self.matrix(), &self.labels, &self.classes).unwrap()
    }

    pub fn classifier(&self) -> Classifier<'_> {
        let intercepts = Some(&self.intercepts[..]).filter(|all| !all.is_empty());
        Classifier::new(&self.weights, self.columns(), intercepts).unwrap()
    }

    /// One column's score for one row, and the size of its terms. `noise` has the shape of the
    /// weights, or is empty.
    pub fn score(&self, row: usize, column: usize, noise: &[f64]) -> (f64, f64) {
        let intercept = self.intercepts.get(column).copied().unwrap_or(0.0);
        (0..self.features()).fold((intercept, intercept.abs()), |(score, size), feature| {
            let at = feature * self.columns() + column;
            let (x, noise) =
                (self.x[row * self.features() + feature], noise.get(at).unwrap_or(&0.0));
            (
                score + self.weights[at] * (x + noise),
                size + self.weights[at].abs() * (x.abs() + noise.abs()),
            )
        })
    }

    /// +1 if the column scores the row's class, and otherwise −1.
    pub fn sign(&self, row: usize, column: usize) -> f64 {
        if self.labels[row] as usize == column + usize::from(self.columns() == 1) {
            1.0
        } else {
            -1.0
        }
    }
}

impl Arbitrary for Problem {
    /// The features have any scale and the weights its inverse, so the margins stay near the hinge.
    fn arbitrary(g: &mut Gen) -> Self {
        let (rows, features, columns) = (1 + below(g, 4), 1 + below(g, 4), 1 + below(g, 4));
        let (wide, intercepts) = (decades(g, -150.0, 150.0), pick(g, &[0, columns]));
        let scale = pick(g, &[1.0, wide]);
        let labels: Vec<u32> = (0..rows).map(|_| below(g, columns.max(2)) as u32).collect();
        let mut draw = |length, scale: f64| {
            map(&values(g, length, 1.0), |x| {
                if (1e-20..10.0).contains(&x.abs()) { scale * x } else { 0.0 }
            })
        };
        Self::new(
            &draw(rows * features, scale),
            &labels,
            &draw(features * columns, 1.0 / scale),
            &draw(intercepts, 1.0),
        )
    }

    /// Drops a row or the intercepts, or zeroes or rounds a weight.
    fn shrink(&self) -> Box<dyn Iterator<Item = Self>> {
        let mut smaller = Vec::new();
        let mut add = |change: &dyn Fn(&mut Self)| {
            smaller.push(self.clone());
            change(smaller.last_mut().unwrap());
        };
        for row in (0..self.rows()).filter(|_| self.rows() > 1) {
            add(&|problem| {
                problem.x.drain(row * self.features()..(row + 1) * self.features());
                problem.labels.remove(row);
            });
        }
        if !self.intercepts.is_empty() {
            add(&|problem| problem.intercepts.clear());
        }
        for (at, &weight) in self.weights.iter().enumerate() {
            for simple in
                simpler(weight).into_iter().filter(|simple| simple.abs() <= 2.0 * weight.abs())
            {
                add(&|problem| problem.weights[at] = simple);
            }
        }
        Box::new(smaller.into_iter())
    }
}
