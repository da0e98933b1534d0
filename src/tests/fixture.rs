//! Seeded problems, each of which takes the solvers down other branches.

use super::pick;
use crate::problem::AnyProblem;
use crate::random::Random;
use crate::reduction::Reduction;
use crate::{Classes, Dataset, Matrix, Options};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

pub struct Fixture {
    pub name: String,
    /// Column after column.
    x: Vec<f64>,
    labels: Vec<u32>,
    classes: Classes,
    weights_and_offsets: Option<(Vec<f64>, Vec<f64>)>,
    /// How many of the first features are unpenalised.
    free: usize,
    ranks: Copies,
}

/// So many ranks that all hold the same examples.
#[derive(Debug)]
struct Copies(usize);

impl Reduction for Copies {
    fn ranks(&self) -> usize {
        self.0
    }

    fn place(&self) -> usize {
        0
    }

    fn sum(&self, block: &mut [f64]) {
        block.iter_mut().for_each(|value| *value *= self.0 as f64);
    }

    fn max(&self, _: &mut [f64]) {}
}

impl Fixture {
    /// `value(random, row, feature, signal)` gets a signal of 1 where the feature marks the row's class.
    fn new(
        name: &str,
        [rows, features, classes]: [usize; 3],
        mut value: impl FnMut(&mut Random, usize, usize, f64) -> f64,
    ) -> Self {
        let random = &mut Random::new(rows as u64);
        let label = |row: usize| if row < classes { row } else { random.below(classes + 1) % classes } as u32;
        let labels: Vec<u32> = (0..rows).map(label).collect();
        let entry = |at: usize| {
            let (row, feature) = (at % rows, at / rows);
            value(
                random,
                row,
                feature,
                f64::from(u8::from(feature % (2 * classes) == labels[row] as usize)),
            )
        };
        let x = (0..rows * features).map(entry).collect();
        let (name, classes) = (format!("{name} of {classes}"), Classes::numbered(classes).unwrap());
        Self { name, x, labels, classes, weights_and_offsets: None, free: 0, ranks: Copies(1) }
    }

    /// Dense columns of unequal centres and scales.
    pub fn table(classes: usize) -> Self {
        Self::new("table", [70, 9, classes], |random, _, feature, signal| {
            (1.0 + 0.5 * (feature % 3) as f64) * (signal + random.normal()) + feature as f64
        })
    }

    pub fn small(classes: usize) -> Self {
        Self::new("small", [24, 3, classes], |random, _, _, signal| {
            0.7 * signal + random.normal() + 3.0
        })
    }

    /// One column lies far from zero, and another is so large that its penalty is lost in rounding.
    pub fn lopsided(classes: usize) -> Self {
        Self::new("lopsided", [24, 3, classes], |random, _, feature, signal| {
            [1.0, 1e6, 1.0][feature] * (0.7 * signal + random.normal()) + [1e5, 0.0, 0.0][feature]
        })
    }

    /// Sparse counts, with rarer words further on.
    pub fn words(classes: usize) -> Self {
        Self::new("words", [120, 60, classes], |random, _, feature, signal| {
            let chance = (1.0 + 3.0 * signal) / (6.0 + 0.5 * feature as f64);
            if random.uniform() < chance { 1.0 + random.below(3) as f64 } else { 0.0 }
        })
    }

    /// Enough examples for a sampled Hessian.
    pub fn tall() -> Self {
        Self::new("tall", [4200, 5, 3], |random, _, feature, signal| {
            if feature % 2 == 0 || random.uniform() < 0.6 {
                3.0 * signal + random.normal()
            } else {
                0.0
            }
        })
    }

    /// Columns that nearly repeat one another, which defeats sweeps.
    pub fn correlated() -> Self {
        Self::new("correlated", [60, 12, 3], |random, row, _, signal| {
            libm::sin(row as f64) + 0.02 * (signal + random.normal())
        })
    }

    /// More features than examples, some with heavy tails.
    pub fn separable() -> Self {
        Self::new("separable", [20, 30, 2], |random, _, feature, signal| {
            (signal + random.normal()) * libm::exp((feature % 2) as f64 * random.normal())
        })
    }

    /// Unpenalised: a full set of indicators, one of them rare, and two nearly equal columns.
    pub fn indicators(classes: usize) -> Self {
        let problem = Self::new("indicators", [36, 7, classes], |random, row, feature, signal| {
            let level = if row < 2 { 2 } else { row % 2 };
            match feature {
                0..3 => f64::from(u8::from(level == feature)),
                3 => (row % 5) as f64,
                4 => (row % 5) as f64 + 1e-4 * (row % 3) as f64,
                _ => signal + random.normal(),
            }
        });
        Self { free: 5, ..problem }
    }

    /// Two unpenalised columns that share an outlier, and are otherwise unrelated.
    pub fn shared_outlier(classes: usize) -> Self {
        let problem = Self::new("shared outlier", [20, 2, classes], |random, row, _, _| {
            if row == 7 { 1e17 } else { random.normal() }
        });
        Self { free: 2, ..problem }
    }

    /// One column, which is 1 in the first class and −1 in the second.
    pub fn apart() -> Self {
        Self::new("apart", [20, 1, 2], |_, _, _, signal| 2.0 * signal - 1.0)
    }

    /// Two equal columns, the first of them unpenalised.
    pub fn twins() -> Self {
        Self::new("twins", [20, 2, 2], |_, row, _, _| libm::sin(row as f64)).with_free()
    }

    /// Sparse, and too large for a dense ridge system to pay.
    pub fn wide() -> Self {
        Self::new("wide", [260, 300, 2], |random, _, _, signal| {
            if random.uniform() < 0.015 * (1.0 + 2.0 * signal) {
                0.5 + random.uniform()
            } else {
                0.0
            }
        })
    }

    /// Two unpenalised columns that agree to six digits.
    pub fn nearly_equal(classes: usize) -> Self {
        let problem = Self::new("nearly equal", [20, 2, classes], |_, row, feature, _| {
            libm::sin(row as f64) + 1e-6 * (feature * (row % 3)) as f64
        });
        Self { free: 2, ..problem }
    }

    /// Unpenalised: two proportions, the rest of 1, a copy of one that is off by the share `miss`, and a
    /// sparse column far from zero.
    pub fn dependent(classes: usize, miss: f64) -> Self {
        let problem =
            Self::new(&format!("dependent to {miss:e}"), [30, 5, classes], |_, row, feature, _| {
                let (a, b) = ((row % 7) as f64 / 21.0, (row % 4) as f64 / 9.0);
                [
                    a,
                    b,
                    1.0 - a - b,
                    a * (1.0 + miss * (row % 3) as f64),
                    if row % 5 == 0 { 1e3 + b } else { 0.0 },
                ][feature]
            });
        Self { free: 5, ..problem }
    }

    /// Any small shape, with untidy columns, and at times weights, offsets or unpenalised features.
    pub fn drawn(random: &mut Random, most_classes: usize) -> Self {
        let classes = 2 + random.below(most_classes - 1);
        let (rows, features) = (classes + 4 + random.below(30), pick(random, &[1, 2, 3, 5, 8, 19]));
        let (strength, fill) = (pick(random, &[0.3, 1.0, 2.5]), pick(random, &[1.0, 1.0, 0.2]));
        let columns: Vec<_> = (0..features)
            .map(|_| (random.below(10), pick(random, &[1.0, 1.0, 1.0, 1.0, 0.03, 40.0, 1e7])))
            .collect();
        let problem = Self::new("drawn", [rows, features, classes], |_, row, feature, signal| {
            let ((kind, scale), x) = (columns[feature], strength * signal + random.normal());
            let value = match kind {
                0 => libm::round(x),
                1 => f64::from(u8::from(x > 0.5)),
                2 => x * libm::exp(2.0 * random.normal()),
                3 => libm::sin(row as f64) + 0.02 * x,
                4 => x + 100.0,
                _ => x,
            };
            if random.uniform() <= fill { scale * value } else { 0.0 }
        });
        let problem = Self { free: pick(random, &[0, 0, 0, 1, 2]).min(features - 1), ..problem };
        if random.below(3) == 0 { problem.weighted() } else { problem }
    }

    pub fn weighted(self) -> Self {
        let (random, rows) = (&mut Random::new(0), self.labels.len());
        let weights = (0..rows).map(|_| 0.2 + random.uniform()).collect();
        let offsets = (0..rows * self.classes.columns()).map(|_| 0.5 * random.normal()).collect();
        Self {
            name: self.name + " weighted",
            weights_and_offsets: Some((weights, offsets)),
            ..self
        }
    }

    /// For [`Self::viewed`].
    pub fn on_eight_ranks(self) -> Self {
        Self { name: self.name + " on eight ranks", ranks: Copies(8), ..self }
    }

    pub fn with_free(self) -> Self {
        Self { name: self.name + " with a free feature", free: 1, ..self }
    }

    fn features(&self) -> usize {
        self.x.len() / self.labels.len()
    }

    pub fn data(&self) -> Dataset<'_> {
        let x = Matrix::column_major(self.labels.len(), self.features(), &self.x).unwrap();
        let data = Dataset::new(x, &self.labels, &self.classes).unwrap();
        let Some((weights, offsets)) = &self.weights_and_offsets else { return data };
        data.with_weights(weights).unwrap().with_offsets(offsets).unwrap()
    }

    /// Runs a job on the view that the options ask for.
    pub fn viewed<T>(&self, options: &Options, job: impl FnOnce(AnyProblem<'_>) -> T) -> T {
        let (data, options) = (&self.data(), &self.with_factors(options));
        let design = AnyProblem::design(data, options).unwrap();
        let mut view = AnyProblem::view(&design, data, options).unwrap();
        view.targets.shares.iter_mut().for_each(|share| *share /= self.ranks.0 as f64);
        view.targets.reduction = &self.ranks;
        job(AnyProblem::from_options(&view, options))
    }

    pub fn with_factors(&self, options: &Options) -> Options {
        let factor =
            |feature: usize| if feature < self.free { 0.0 } else { 1.0 + (feature % 2) as f64 };
        match self.free {
            0 => options.clone(),
            _ => options
                .clone()
                .with_penalty_factors((0..self.features()).map(factor).collect::<Vec<_>>()),
        }
    }
}
