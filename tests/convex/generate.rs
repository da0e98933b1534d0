//! Seeded data sets, and small random problems with a shrinker.

use crate::problem::{NAMED, Problem};
use crate::support::generate::{Seed, below, decades, normal, pick, uniform};
use proxfit::{Loss, Options};
use quickcheck::{Arbitrary, Gen};

/// Overlapping Gaussian classes.
pub fn mixture(rows: usize, features: usize, classes: usize) -> Problem {
    let g = &mut Seed(1).generator();
    let labels: Vec<u32> = (0..rows).map(|row| (row % classes) as u32).collect();
    let centres: Vec<f64> = (0..classes * features).map(|_| 0.6 * normal(g)).collect();
    let row = |&label: &u32| {
        (0..features).map(|t| centres[label as usize * features + t] + normal(g)).collect()
    };
    Problem::new(labels.iter().map(row).collect(), &labels)
}

/// Word counts: a few words are common, and each of the unbalanced classes has some of its own.
pub fn text(rows: usize, features: usize, classes: usize) -> Problem {
    let g = &mut Seed(2).generator();
    let skewed = |g: &mut Gen, bound: usize| (bound as f64 * uniform(g, 0.0, 1.0).powi(3)) as usize;
    let labels: Vec<u32> =
        (0..rows).map(|row| if row < classes { row } else { skewed(g, classes) } as u32).collect();
    let row = |&label: &u32| {
        let mut row = vec![0.0; features];
        for _ in 0..30 {
            let topical = (17 * label as usize + 20 + skewed(g, 40)) % features;
            row[if below(g, 8) == 0 { topical } else { skewed(g, features) }] += 0.2;
        }
        row
    };
    Problem::new(labels.iter().map(row).collect(), &labels)
}

/// A problem with any of the options, and how far down its path to fit.
#[derive(Clone, Debug)]
pub struct Case {
    pub problem: Problem,
    pub depth: f64,
    pub seed: Seed,
}

impl Case {
    pub fn at_its_lambda(&self) -> Problem {
        let power = self.problem.options.penalty().power();
        self.problem.at(self.problem.first_lambda() * self.depth.powf(power))
    }
}

fn column(g: &mut Gen, rows: usize, earlier: &[Vec<f64>]) -> Vec<f64> {
    let (kind, size) = (below(g, 12), decades(g, -1.0, 1.0));
    let value = |row: usize| match (kind, earlier.last()) {
        (0, _) => 0.0,
        (1, _) => size,
        (2, Some(last)) => last[row],
        (3, Some(last)) => last[row] + 0.05 * normal(g),
        (4, _) => pick(g, &[0.0, 1.0]),
        (5, _) => 5.0 + normal(g),
        (6..9, _) => pick(g, &[0.0, 0.0, 0.0, 0.0, size]) * normal(g),
        _ => size * normal(g),
    };
    (0..rows).map(value).collect()
}

impl Arbitrary for Case {
    fn arbitrary(g: &mut Gen) -> Self {
        let (classes, features) = (2 + below(g, 3), 1 + below(g, 8));
        let rows = classes + below(g, 25);
        let labels: Vec<u32> = (0..rows)
            .map(|row| if row < classes { row } else { below(g, classes) } as u32)
            .collect();
        let mut columns = Vec::new();
        for _ in 0..features {
            columns.push(column(g, rows, &columns));
        }
        let mut problem = Problem::new(crate::problem::transpose(&columns), &labels);
        let (loss, width) = (
            Loss::log(pick(g, &[0.0, 0.0, 1.0]), pick(g, &[1.0, 1.0, 0.5, 3.0])),
            problem.columns(),
        );
        problem.options = Options::new()
            .with_penalty(pick(g, &NAMED))
            .with_loss(loss.unwrap())
            .with_intercept(below(g, 4) > 0)
            .with_standardize(below(g, 3) == 0)
            .with_tol(1e-9);
        if below(g, 4) == 0 && problem.options.penalty() != proxfit::Penalty::RIDGE {
            problem.options = problem.options.with_alpha(pick(g, &[0.1, 0.5, 0.99]));
        }
        if below(g, 3) == 0 {
            let factors: Vec<f64> = (0..features).map(|_| decades(g, -1.0, 1.0)).collect();
            problem.options = problem.options.with_penalty_factors(factors);
        }
        problem.weights =
            (below(g, 3) == 0).then(|| (0..rows).map(|_| decades(g, -1.0, 1.0)).collect());
        problem.offsets = (below(g, 4) == 0)
            .then(|| (0..rows).map(|_| (0..width).map(|_| normal(g)).collect()).collect());
        let depth = decades(g, -2.0, 0.0);
        Self {
            problem,
            depth: pick(g, &[1.0, 0.999, depth, depth, depth, depth]),
            seed: Seed::arbitrary(g),
        }
    }

    /// Drops an option, a row or a feature. The first rows hold one example of each class.
    fn shrink(&self) -> Box<dyn Iterator<Item = Self>> {
        let (problem, mut simpler) = (&self.problem, Vec::new());
        simpler.extend(
            problem.weights.is_some().then(|| Problem { weights: None, ..problem.clone() }),
        );
        simpler.extend(
            problem.offsets.is_some().then(|| Problem { offsets: None, ..problem.clone() }),
        );
        for options in [
            problem.options.clone().with_standardize(false),
            problem.options.clone().with_alpha(1.0),
        ] {
            simpler.extend(
                (options != problem.options).then(|| Problem { options, ..problem.clone() }),
            );
        }
        let all_but =
            |length: usize, gone: usize| (0..length).filter(|&at| at != gone).collect::<Vec<_>>();
        let (rows, features) = (problem.x.len(), problem.features());
        simpler.extend(
            (problem.classes()..rows).map(|gone| choose_rows(problem, &all_but(rows, gone))),
        );
        simpler.extend(
            (0..features)
                .filter(|_| features > 1)
                .map(|gone| choose_features(problem, &all_but(features, gone))),
        );
        let case = self.clone();
        Box::new(simpler.into_iter().map(move |problem| Self { problem, ..case.clone() }))
    }
}

pub fn choose<T: Clone>(values: &[T], chosen: &[usize]) -> Vec<T> {
    chosen.iter().map(|&at| values[at].clone()).collect()
}

pub fn choose_rows(problem: &Problem, rows: &[usize]) -> Problem {
    Problem {
        x: choose(&problem.x, rows),
        labels: choose(&problem.labels, rows),
        weights: problem.weights.as_ref().map(|weights| choose(weights, rows)),
        offsets: problem.offsets.as_ref().map(|offsets| choose(offsets, rows)),
        options: problem.options.clone(),
    }
}

pub fn choose_features(problem: &Problem, features: &[usize]) -> Problem {
    let mut chosen = Problem {
        x: problem.x.iter().map(|row| choose(row, features)).collect(),
        ..problem.clone()
    };
    if let Some(factors) = problem.options.penalty_factors() {
        chosen.options = chosen.options.with_penalty_factors(choose(factors, features));
    }
    chosen
}
