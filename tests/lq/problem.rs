//! Small problems, random or written out.

use crate::support::generate::{below, decades, normal, pick, uniform};
use proxfit::{Classes, Dataset, Loss, Matrix, Model, Options, Penalty, Solver};
use quickcheck::{Arbitrary, Gen};

#[derive(Clone, Debug)]
pub struct Example {
    pub x: Vec<f64>,
    pub label: u32,
    pub weight: f64,
    /// One for each column of the weights.
    pub offsets: Vec<f64>,
}

#[derive(Clone, Debug)]
pub struct Problem {
    pub examples: Vec<Example>,
    pub classes: usize,
    pub factors: Vec<f64>,
    pub intercept: bool,
    pub margin: f64,
    pub nu: f64,
    pub q: f64,
    pub exclusive: bool,
    pub lambda: f64,
}

impl Problem {
    /// With q = ½, no intercept, and nothing else special.
    pub fn plain(rows: &[(&[f64], u32)], lambda: f64) -> Self {
        let classes = rows.iter().map(|row| row.1 as usize + 1).max().unwrap();
        let offsets = vec![0.0; if classes == 2 { 1 } else { classes }];
        let example = |&(x, label): &(&[f64], u32)| Example {
            x: x.to_vec(),
            label,
            weight: 1.0,
            offsets: offsets.clone(),
        };
        let (examples, factors) = (rows.iter().map(example).collect(), vec![1.0; rows[0].0.len()]);
        let (intercept, margin, nu, q, exclusive) = (false, 0.0, 1.0, 0.5, false);
        Self { examples, classes, factors, intercept, margin, nu, q, exclusive, lambda }
    }

    /// Correlated features, at times sparse, of which the first two bear on the labels.
    pub fn random(g: &mut Gen, rows: usize, features: usize, classes: usize) -> Self {
        let columns = if classes == 2 { 1 } else { classes };
        let (fill, shared) = (pick(g, &[1.0, 1.0, 0.5, 0.2]), pick(g, &[0.0, 1.0, 4.0]));
        let (shift, offset_size) = (pick(g, &[0.0, 0.0, 2.0]), pick(g, &[0.0, 0.0, 0.5]));
        let truth: Vec<_> = (0..classes).map(|_| [2.0 * normal(g), 2.0 * normal(g)]).collect();
        let mut examples = Vec::new();
        for row in 0..rows.max(classes) {
            let common = shift + shared * normal(g);
            let x: Vec<_> = (0..features)
                .map(|_| if uniform(g, 0.0, 1.0) < fill { common + normal(g) } else { 0.0 })
                .collect();
            let score =
                |w: &[f64; 2]| normal(g) + w.iter().zip(&x).map(|(w, x)| w * x).sum::<f64>();
            let best = truth.iter().map(score).enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
            let label = if row < classes { row } else { best.unwrap().0 } as u32;
            let offsets = (0..columns).map(|_| offset_size * normal(g)).collect();
            examples.push(Example { x, label, weight: pick(g, &[1.0, 1.0, 2.0, 3.0]), offsets });
        }
        let any_q = uniform(g, 0.05, 0.98);
        Self {
            examples,
            classes,
            factors: (0..features).map(|_| pick(g, &[1.0, 1.0, 0.3, 2.5])).collect(),
            intercept: pick(g, &[true, true, false]),
            margin: pick(g, &[0.0, 0.0, 1.0]),
            nu: pick(g, &[1.0, 1.0, 2.0]),
            q: pick(g, &[0.5, 2.0 / 3.0, any_q, any_q]),
            exclusive: false,
            lambda: decades(g, -2.7, -0.5),
        }
    }

    pub fn features(&self) -> usize {
        self.factors.len()
    }

    pub fn columns(&self) -> usize {
        self.examples[0].offsets.len()
    }

    /// The same with neither margin, ν nor factors, as the variational update takes it.
    pub fn logistic(self) -> Self {
        Self { margin: 0.0, nu: 1.0, factors: vec![1.0; self.features()], ..self }
    }

    /// For a path, at a tight tolerance.
    pub fn path_options(&self, solver: Solver) -> Options {
        let penalty = if self.exclusive { Penalty::exclusive_lq } else { Penalty::lq };
        Options::new()
            .with_penalty(penalty(self.q).unwrap())
            .with_loss(Loss::log(self.margin, self.nu).unwrap())
            .with_solver(solver)
            .with_intercept(self.intercept)
            .with_penalty_factors(self.factors.clone())
            .with_tol(1e-9)
    }

    pub fn options(&self, solver: Solver) -> Options {
        self.path_options(solver).with_lambdas([self.lambda])
    }

    pub fn with_data<T>(&self, sparse: bool, task: impl FnOnce(Dataset<'_>) -> T) -> T {
        let (rows, features) = (self.examples.len(), self.features());
        let (mut starts, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
        for example in &self.examples {
            for (feature, &x) in example.x.iter().enumerate().filter(|x| !sparse || *x.1 != 0.0) {
                indices.push(feature);
                values.push(x);
            }
            starts.push(values.len());
        }
        let x = match sparse {
            true => Matrix::csr(rows, features, &starts, &indices, &values),
            false => Matrix::row_major(rows, features, &values),
        };
        let labels: Vec<_> = self.examples.iter().map(|example| example.label).collect();
        let weights: Vec<_> = self.examples.iter().map(|example| example.weight).collect();
        let offsets: Vec<_> = self.examples.iter().flat_map(|e| e.offsets.clone()).collect();
        let classes = Classes::numbered(self.classes).unwrap();
        let data = Dataset::new(x.unwrap(), &labels, &classes).unwrap();
        task(data.with_weights(&weights).unwrap().with_offsets(&offsets).unwrap())
    }

    pub fn fit_with(&self, options: &Options) -> Model {
        self.with_data(false, |data| proxfit::fit(&data, options).unwrap())
    }

    pub fn fit(&self, solver: Solver) -> Model {
        self.fit_with(&self.options(solver))
    }

    /// The same without one feature, or without one example that no class depends on.
    fn smaller(&self) -> Vec<Self> {
        let mut smaller = Vec::new();
        for feature in (0..self.features()).filter(|_| self.features() > 1) {
            let mut less = self.clone();
            less.factors.remove(feature);
            less.examples.iter_mut().for_each(|example| _ = example.x.remove(feature));
            smaller.push(less);
        }
        for row in self.classes..self.examples.len() {
            let mut less = self.clone();
            less.examples.remove(row);
            smaller.push(less);
        }
        smaller
    }
}

/// A random problem with up to so many features and classes.
#[derive(Clone, Debug)]
pub struct Random<const FEATURES: usize, const CLASSES: usize>(pub Problem);

impl<const FEATURES: usize, const CLASSES: usize> Arbitrary for Random<FEATURES, CLASSES> {
    fn arbitrary(g: &mut Gen) -> Self {
        let (rows, features) = (4 + below(g, 26), 1 + below(g, FEATURES));
        let classes = 2 + below(g, CLASSES - 1);
        Self(Problem::random(g, rows, features, classes))
    }

    fn shrink(&self) -> Box<dyn Iterator<Item = Self>> {
        Box::new(self.0.smaller().into_iter().map(Self))
    }
}

pub fn seeded(seed: u64) -> Gen {
    Gen::from_size_and_seed(8, seed)
}
