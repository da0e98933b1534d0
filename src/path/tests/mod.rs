//! What the solvers' abstractions make possible: other penalties and losses, and
//! starting points. None of it needs an edit to a solver.

mod sorted_l1;
mod squared_hinge;
mod starts;

use super::Path;
use crate::design::View;
use crate::loss::ScoreLoss;
use crate::penalty::{Operator, Regulariser};
use crate::problem::{AnyProblem, Iterate};
use crate::progress::Monitor;
use crate::random::Random;
use crate::solution::Point;
use crate::{Classes, Dataset, Matrix, Options, Status};
use alloc::vec;
use alloc::vec::Vec;
use core::ops::ControlFlow;

const ROWS: usize = 60;
const FEATURES: usize = 7;
/// The relative difference of two ways to add up one objective.
const ROUNDING: f64 = 1e-12;

/// Overlapping classes, with weights and offsets.
struct Examples {
    /// Row after row.
    x: Vec<f64>,
    labels: Vec<u32>,
    classes: Classes,
    weights: Vec<f64>,
    offsets: Vec<f64>,
}

impl Examples {
    /// A share `density` of the values is not zero.
    fn new(classes: usize, density: f64) -> Self {
        let random = &mut Random::new(classes as u64);
        let labels: Vec<u32> = (0..ROWS).map(|row| (row % classes) as u32).collect();
        let mut value = |at: usize| {
            let signal = f64::from(u8::from(labels[at / FEATURES] as usize == at % FEATURES));
            let value = (1.0 + 0.3 * (at % FEATURES) as f64) * (signal + random.normal());
            if random.uniform() < density { value } else { 0.0 }
        };
        let x = (0..ROWS * FEATURES).map(&mut value).collect();
        let classes = Classes::numbered(classes).unwrap();
        let weights = (0..ROWS).map(|_| 0.5 + random.uniform()).collect();
        let offsets = (0..ROWS * classes.columns()).map(|_| 0.3 * random.normal()).collect();
        Self { x, labels, classes, weights, offsets }
    }

    /// Two classes and four, dense and sparse.
    fn every_kind() -> [Self; 4] {
        [(2, 1.0), (2, 0.4), (4, 1.0), (4, 0.4)]
            .map(|(classes, density)| Self::new(classes, density))
    }

    fn data(&self) -> Dataset<'_> {
        let x = Matrix::row_major(ROWS, FEATURES, &self.x).unwrap();
        let data = Dataset::new(x, &self.labels, &self.classes).unwrap();
        data.with_weights(&self.weights).unwrap().with_offsets(&self.offsets).unwrap()
    }
}

/// A loss and a penalty, which need not be those that the options name.
#[derive(Clone, Copy)]
struct Objective<'a> {
    loss: &'a dyn ScoreLoss,
    penalty: &'a dyn Operator,
    lambda: f64,
}

impl<'a> Objective<'a> {
    fn of(options: &'a Options, lambda: f64) -> Self {
        Self { loss: options.loss.of_scores(), penalty: options.penalty.operator(), lambda }
    }

    fn fit(self, data: &Dataset<'_>, options: &Options) -> Point {
        let design = AnyProblem::design(data, options).unwrap();
        self.fit_view(&AnyProblem::view(&design, data, options).unwrap(), options, None)
    }

    fn fit_view(self, view: &View<'_>, options: &Options, start: Option<Iterate>) -> Point {
        let regulariser = Regulariser::new(self.penalty, options.alpha, view.targets.columns);
        let mut carry_on = |_: &_| ControlFlow::Continue(());
        let monitor = &mut Monitor::new(&mut carry_on);
        let problem = AnyProblem::new(view, self.loss, regulariser);
        let mut path = Path::start(problem, options, monitor).unwrap();
        if let Some(start) = start {
            path.start_from(start, self.lambda).unwrap();
        }
        path.advance(self.lambda, monitor).unwrap()
    }

    /// From its definition, for the weights and then the intercepts, row after row.
    fn at(self, examples: &Examples, options: &Options, coefficients: &[f64]) -> f64 {
        let columns = examples.classes.columns();
        let (weights, intercepts) = coefficients.split_at(FEATURES * columns);
        let loss = |row: usize| {
            let score = |k: usize| {
                let terms = (0..FEATURES)
                    .map(|t| examples.x[row * FEATURES + t] * weights[t * columns + k]);
                terms.sum::<f64>() + intercepts[k] + examples.offsets[row * columns + k]
            };
            let scores: Vec<f64> = (0..columns).map(score).collect();
            examples.weights[row] * self.loss.of_example(&scores, examples.labels[row] as usize)
        };
        let factor = |at: usize| options.penalty_factors().map_or(1.0, |given| given[at / columns]);
        let seen: Vec<f64> = weights.iter().enumerate().map(|(at, w)| factor(at) * w).collect();
        let penalty = options.alpha * self.penalty.value(&seen, columns)
            + (1.0 - options.alpha) * 0.5 * seen.iter().map(|w| w * w).sum::<f64>();
        (0..ROWS).map(loss).sum::<f64>() / examples.weights.iter().sum::<f64>()
            + self.lambda * penalty
    }

    /// A close fit converges, reports its true objective, and has no lower point near it. No fit
    /// that is cut short claims a bound above that objective, and one of them claims a useful one.
    fn assert_true_gaps(self, examples: &Examples, options: &Options) {
        let close = self.fit(&examples.data(), &options.clone().with_tol(1e-8));
        assert_eq!(close.status, Status::Converged, "{options:?}");
        let (point, gap) = (coefficients(&close), close.gap.unwrap());
        let least = self.at(examples, options, &point);
        assert!((least - close.objective).abs() <= ROUNDING * least && gap <= 1e-8 * least);
        let movable =
            if options.intercept { point.len() } else { point.len() - close.intercepts.len() };
        for (at, step) in (0..movable).flat_map(|at| [(at, 1e-3), (at, -1e-3)]) {
            let mut moved = point.clone();
            moved[at] += step;
            assert!(self.at(examples, options, &moved) >= least - gap, "{options:?}");
        }
        let bounds = [1, 2, 3, 10, 30].map(|most| {
            let rough = self.fit(&examples.data(), &options.clone().with_max_iter(most));
            self.at(examples, options, &coefficients(&rough)) - rough.gap.unwrap()
        });
        assert!(bounds.iter().all(|&bound| bound <= least), "{bounds:?} for {least}: {options:?}");
        assert!(bounds[4] > 0.5 * least, "{bounds:?} for {least}: {options:?}");
    }
}

/// The weights and then the intercepts, row after row.
fn coefficients(fit: &Point) -> Vec<f64> {
    let columns = fit.intercepts.len();
    let mut all = vec![0.0; FEATURES * columns];
    fit.weights
        .iter()
        .for_each(|(feature, column, weight)| all[feature * columns + column] = weight);
    all.extend(&fit.intercepts);
    all
}

/// The default options; no intercept; a ridge term; and unequal factors with an unpenalised feature.
fn variations(options: &Options) -> [Options; 4] {
    let (with, factors) = (|| options.clone(), [1.0, 0.0, 2.0, 0.5, 1.0, 1.0, 3.0]);
    [
        with(),
        with().with_intercept(false),
        with().with_alpha(0.5),
        with().with_penalty_factors(factors),
    ]
}

fn assert_agree(a: &Point, b: &Point) {
    let allowed = a.gap.unwrap().max(b.gap.unwrap());
    assert_eq!((a.status, b.status), (Status::Converged, Status::Converged));
    assert!((a.objective - b.objective).abs() <= allowed, "{} and {}", a.objective, b.objective);
}
