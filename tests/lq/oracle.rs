//! The objective and its minimum, computed plainly and with none of the library's code.

use crate::problem::Problem;
use proxfit::PathPoint;

/// Weights, features by columns, and intercepts.
#[derive(Clone, Debug)]
pub struct Point {
    pub weights: Vec<f64>,
    pub intercepts: Vec<f64>,
}

impl Point {
    pub fn of(fit: PathPoint<'_>) -> Self {
        let mut weights = vec![0.0; fit.model().features() * fit.intercepts().len()];
        fit.dense_weights(&mut weights).unwrap();
        Self { weights, intercepts: fit.intercepts().to_vec() }
    }
}

impl Problem {
    /// The mean loss, and its gradient.
    pub fn loss(&self, at: &Point) -> (f64, Point) {
        let (columns, total) =
            (self.columns(), self.examples.iter().map(|e| e.weight).sum::<f64>());
        let (mut loss, first) = (0.0, self.classes - columns);
        let mut gradient =
            Point { weights: vec![0.0; at.weights.len()], intercepts: vec![0.0; columns] };
        for example in &self.examples {
            let (share, label) = (example.weight / total, example.label as usize);
            let mut scores = vec![0.0; self.classes];
            for k in 0..columns {
                let terms =
                    example.x.iter().enumerate().map(|(t, x)| x * at.weights[t * columns + k]);
                scores[first + k] = terms.sum::<f64>() + at.intercepts[k] + example.offsets[k];
            }
            let logit = |k: usize| self.nu * (scores[k] - scores[label] + self.margin);
            let wrong = || (0..self.classes).filter(|&k| k != label);
            let top = wrong().map(logit).fold(0.0, f64::max);
            let rest: f64 = wrong().map(|k| (logit(k) - top).exp()).sum();
            loss += share * (top + (rest + (-top).exp_m1()).ln_1p()) / self.nu;
            for k in 0..columns {
                let mass = if first + k == label { -rest } else { (logit(first + k) - top).exp() };
                let slope = share * mass / (rest + (-top).exp());
                gradient.intercepts[k] += slope;
                for (t, x) in example.x.iter().enumerate() {
                    gradient.weights[t * columns + k] += slope * x;
                }
            }
        }
        (loss, gradient)
    }

    /// `Σ|factor·w|^q` for each column.
    pub fn sizes(&self, at: &Point) -> Vec<f64> {
        let mut sizes = vec![0.0; self.columns()];
        for (j, weight) in at.weights.iter().enumerate() {
            sizes[j % self.columns()] +=
                (self.factors[j / self.columns()] * weight).abs().powf(self.q);
        }
        sizes
    }

    pub fn penalty(&self, at: &Point) -> f64 {
        let cost = |size: f64| if self.exclusive { 0.5 * size * size } else { size };
        self.lambda * self.sizes(at).into_iter().map(cost).sum::<f64>()
    }

    pub fn objective(&self, at: &Point) -> f64 {
        self.loss(at).0 + self.penalty(at)
    }

    /// The largest derivatives of the objective and of the penalty in a non-zero penalised weight.
    pub fn stationarity(&self, at: &Point) -> (f64, f64) {
        let (gradient, sizes, mut largest) = (self.loss(at).1, self.sizes(at), (0.0f64, 0.0f64));
        for (j, weight) in at.weights.iter().enumerate() {
            let factor = self.factors[j / self.columns()];
            let (seen, size) = (factor * weight, sizes[j % self.columns()]);
            if seen != 0.0 {
                let strength = self.lambda * if self.exclusive { size } else { 1.0 };
                let pull = strength * self.q * seen.abs().powf(self.q) / seen;
                let residual = gradient.weights[j] / factor + pull;
                largest = (largest.0.max(residual.abs()), largest.1.max(pull.abs()));
            }
        }
        largest
    }

    /// Whether the objective's derivatives are down to the rounding of the scores. At a tiny lambda
    /// that can still be more than a tolerance allows, and the fit then rightly says it stalled.
    pub fn is_stationary_to_rounding(&self, at: &Point) -> bool {
        let largest = |values: &[f64]| values.iter().fold(0.0f64, |top, v| top.max(v.abs()));
        let x = self.examples.iter().map(|example| largest(&example.x)).fold(1.0, f64::max);
        let score = 1.0 + x * largest(&at.weights) + largest(&at.intercepts);
        let intercepts = if self.intercept { largest(&self.loss(at).1.intercepts) } else { 0.0 };
        self.stationarity(at).0.max(intercepts) <= 16.0 * f64::EPSILON * self.nu * x * score
    }

    /// The most that any weight gains, on a grid, under the quadratic bound on the loss.
    pub fn best_bounded_move(&self, at: &Point) -> f64 {
        let (gradient, total) =
            (self.loss(at).1, self.examples.iter().map(|e| e.weight).sum::<f64>());
        let (mut best, penalty, mut moved) = (0.0f64, self.penalty(at), at.clone());
        for (j, (&weight, slope)) in at.weights.iter().zip(gradient.weights).enumerate() {
            let squares = self.examples.iter().map(|e| e.weight * e.x[j / self.columns()].powi(2));
            let bound = 0.25 * self.nu * squares.sum::<f64>() / total;
            for step in (0..=20).filter(|_| bound > 0.0) {
                moved.weights[j] = (weight - slope / bound) * f64::from(step) / 20.0;
                let change = moved.weights[j] - weight;
                best = best
                    .max(penalty - self.penalty(&moved) - change * (slope + 0.5 * bound * change));
            }
            moved.weights[j] = weight;
        }
        best
    }

    /// The two-class objective at these weights, with the best intercept if there is one.
    fn profile(&self, weights: [f64; 2]) -> f64 {
        let mut at = Point { weights: weights[..self.features()].to_vec(), intercepts: vec![0.0] };
        if self.intercept {
            // Each example's logit of being wrong is `sign·(ν·b + rest)`.
            let terms: Vec<_> = (self.examples.iter())
                .map(|e| {
                    let sign = if e.label == 1 { -1.0 } else { 1.0 };
                    let score =
                        e.offsets[0] + e.x.iter().zip(weights).map(|(x, w)| x * w).sum::<f64>();
                    (sign, e.weight, self.nu * (score + sign * self.margin))
                })
                .collect();
            let reach = terms.iter().fold(0.0f64, |top, term| top.max(term.2.abs())) + 10.0;
            let (mut low, mut high) = (-reach, reach);
            while high - low > 1e-5 {
                let b = 0.5 * (low + high);
                let slopes = terms
                    .iter()
                    .map(|(sign, w, rest)| sign * w / (1.0 + (-sign * (b + rest)).exp()));
                *(if slopes.sum::<f64>() > 0.0 { &mut high } else { &mut low }) = b;
            }
            at.intercepts[0] = 0.5 * (low + high) / self.nu;
        }
        self.objective(&at)
    }

    /// For two classes and one or two features: the lowest objective that a compass search finds
    /// from every local minimum of a grid. The grid holds 0, and magnitudes from 0.01 to 500.
    pub fn brute_force(&self) -> f64 {
        let magnitudes = (0..20).map(|step| 0.01 * 1.77f64.powi(step));
        let negative = magnitudes.clone().rev().map(|size| -size);
        let axis: Vec<_> = negative.chain([0.0]).chain(magnitudes).collect();
        let second = if self.features() == 2 { axis.clone() } else { vec![0.0] };
        let row = |&a: &f64| second.iter().map(|&b| self.profile([a, b])).collect::<Vec<_>>();
        let grid: Vec<_> = axis.iter().map(row).collect();
        let mut lowest = f64::INFINITY;
        for (i, j) in (0..axis.len()).flat_map(|i| (0..second.len()).map(move |j| (i, j))) {
            let near = [(i.wrapping_sub(1), j), (i + 1, j), (i, j.wrapping_sub(1)), (i, j + 1)];
            if near
                .iter()
                .filter_map(|&(i, j)| grid.get(i)?.get(j))
                .all(|&value| value >= grid[i][j])
            {
                lowest = lowest.min(self.compass([axis[i], second[j]], grid[i][j]));
            }
        }
        lowest
    }

    fn compass(&self, mut at: [f64; 2], mut value: f64) -> f64 {
        let mut step = 0.3f64;
        while step > 1e-5 {
            let ways = [[1, 0], [0, 1], [1, 1], [1, -1], [-1, 0], [0, -1], [-1, -1], [-1, 1]];
            let moved = ways.map(|way| [0, 1].map(|t| at[t] * (1.0 + step).powi(way[t])));
            let mut tried =
                moved.into_iter().filter(|&to| to != at).map(|to| (to, self.profile(to)));
            match tried.find(|&(_, new)| new < value - 1e-11) {
                Some(better) => ((at, value), step) = (better, (1.5 * step).min(0.3)),
                None => step *= 0.3,
            }
        }
        value
    }
}
