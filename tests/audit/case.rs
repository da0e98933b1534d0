//! Small problems that are hard on a certificate.
//!
//! Their columns are exactly dependent or clearly not, since a gap counts columns that are
//! dependent to a few units of rounding as dependent.

use crate::support::generate::{Seed, below, decades, normal, pick, uniform};
use proxfit::{Classes, Dataset, Grouping, Loss, Matrix, MixedNorm, Model, Options, Penalty};
use quickcheck::Gen;
use std::ops::ControlFlow;

#[derive(Clone, Debug)]
pub struct Case {
    /// Column after column.
    pub x: Vec<Vec<f64>>,
    pub labels: Vec<u32>,
    /// For multi-label data, where each row's labels begin.
    pub starts: Option<Vec<usize>>,
    pub classes: usize,
    pub weights: Vec<f64>,
    /// Row after row.
    pub offsets: Option<Vec<f64>>,
    pub options: Options,
    pub lambda: f64,
    /// Whether it has none of the awkward columns, weights or lambdas.
    pub is_ordinary: bool,
}

fn draw(g: &mut Gen, rows: usize, mut value: impl FnMut(&mut Gen) -> f64) -> Vec<f64> {
    (0..rows).map(|_| value(g)).collect()
}

fn whole(g: &mut Gen) -> f64 {
    below(g, 7) as f64 - 3.0
}

/// One column, or a few that belong together.
fn ordinary_columns(g: &mut Gen, rows: usize) -> Vec<Vec<f64>> {
    let size = decades(g, -1.0, 2.0);
    match below(g, 7) {
        0 => vec![draw(g, rows, whole)],
        1 => vec![draw(g, rows, |g| pick(g, &[0.0, 1.0]))],
        2 => vec![draw(g, rows, |g| pick(g, &[0.0, 0.0, 0.0, size]) * normal(g))],
        3 => {
            let count = 2 + below(g, 2);
            let levels = draw(g, rows, |g| below(g, count) as f64);
            let indicator =
                |k| levels.iter().map(|&l| f64::from(u8::from(l == k as f64))).collect();
            (0..count).map(indicator).collect()
        }
        _ => vec![draw(g, rows, |g| size * normal(g))],
    }
}

/// A problem has outliers or nearly equal columns, whichever comes first. An outlier on the row
/// where two columns differ would make the three dependent to rounding.
#[derive(Clone, Copy, PartialEq)]
enum Hazard {
    Outliers,
    NearlyEqual,
}

fn awkward_columns(
    g: &mut Gen,
    rows: usize,
    has_intercept: bool,
    hazard: &mut Option<Hazard>,
) -> Vec<Vec<f64>> {
    let (mut base, tiny) = (draw(g, rows, whole), 0.5f64.powi(10 + below(g, 31) as i32));
    let map = |column: &[f64], f: &dyn Fn(f64) -> f64| column.iter().map(|&x| f(x)).collect();
    let mut allows = |kind: Hazard| *hazard.get_or_insert(kind) == kind;
    match below(g, 9) {
        0 => vec![map(&base, &|x| 1.0 + tiny * x)],
        1 if has_intercept => vec![map(&base, &|x| 1.0 + f64::EPSILON * x)],
        1 => vec![vec![3.0; rows]],
        2 => vec![base.clone(), base],
        3 | 4 => {
            let tiny =
                tiny / pick(g, &[1.0, 8.0]) * f64::from(u8::from(allows(Hazard::NearlyEqual)));
            vec![base.iter().map(|x| x + tiny * pick(g, &[0.0, 1.0])).collect(), base]
        }
        5 => {
            let scale = 2f64.powi(below(g, 601) as i32 - 300);
            vec![draw(g, rows, |g| scale * normal(g))]
        }
        _ => {
            for _ in 0..pick(g, &[1, 1, 2]) {
                let outlier = pick(g, &[-1.0, 1.0]) * decades(g, 3.0, 14.0);
                base[below(g, rows)] = if allows(Hazard::Outliers) { outlier } else { 0.0 };
            }
            vec![base]
        }
    }
}

fn penalty(g: &mut Gen) -> Penalty {
    let exponents = [1.0, 1.5, 2.0, 3.0, f64::INFINITY];
    let (p, q) = (pick(g, &exponents), pick(g, &exponents));
    let norm = MixedNorm::new(p, q, pick(g, &[Grouping::Class, Grouping::Feature])).unwrap();
    let choices = [
        Penalty::EXCLUSIVE,
        Penalty::EXCLUSIVE,
        Penalty::LASSO,
        Penalty::LASSO,
        Penalty::GROUP,
        Penalty::RIDGE,
        Penalty::EXCLUSIVE_FEATURE,
        Penalty::GROUP_CLASS,
        Penalty::mixed(norm),
        Penalty::unpowered(norm),
    ];
    pick(g, &choices)
}

impl Case {
    /// An unweighted problem at lambda 0.
    pub fn unpenalised(x: Vec<Vec<f64>>, labels: &[u32], loss: Loss) -> Self {
        let (classes, weights) =
            (*labels.iter().max().unwrap() as usize + 1, vec![1.0; labels.len()]);
        let (labels, options) = (labels.to_vec(), Options::new().with_loss(loss));
        Self {
            x,
            labels,
            starts: None,
            classes,
            weights,
            offsets: None,
            options,
            lambda: 0.0,
            is_ordinary: false,
        }
    }

    pub fn from_seed(seed: u64) -> Self {
        let g = &mut Seed(seed).generator();
        let (classes, is_ordinary) = (pick(g, &[2, 2, 2, 3, 3, 4]), below(g, 3) == 0);
        let (rows, intercept) = (classes + 1 + below(g, 12), below(g, 5) > 0);
        // The wider problems give screening some features to skip.
        let features = if classes == 2 { pick(g, &[1, 2, 3, 3, 8]) } else { pick(g, &[1, 2, 2]) };
        let (mut x, mut hazard) = (Vec::new(), None);
        while x.len() < features {
            let is_awkward = !is_ordinary && (x.is_empty() || below(g, 3) == 0);
            x.extend(if is_awkward {
                awkward_columns(g, rows, intercept, &mut hazard)
            } else {
                ordinary_columns(g, rows)
            });
        }
        let label = |row| if row < classes { row } else { below(g, classes) } as u32;
        let labels: Vec<u32> = (0..rows).map(label).collect();
        let margin = Loss::log(pick(g, &[0.0, 1.0]), pick(g, &[0.5, 3.0])).unwrap();
        let mut case = Self::unpenalised(
            x,
            &labels,
            pick(g, &[Loss::LOG, Loss::LOG, margin, Loss::HINGE, Loss::HINGE]),
        );
        case.is_ordinary = is_ordinary;
        case.options = case
            .options
            .with_penalty(penalty(g))
            .with_intercept(intercept)
            .with_standardize(below(g, 4) == 0)
            .with_alpha(pick(g, &[1.0, 1.0, 1.0, 1.0, 0.999, 0.5, 0.01]));
        case.draw_weights_offsets_and_factors(g);
        case.draw_lambda(g);
        case
    }

    /// The case of this seed with some of: groups, a sum of norms, bounds, the squared hinge, sets of labels.
    pub fn composite_from_seed(seed: u64) -> Self {
        let (mut case, g) = (Self::from_seed(seed), &mut Seed(seed ^ (1 << 40)).generator());
        if below(g, 3) == 0 {
            case.draw_sets_of_labels(g);
        }
        if case.options.loss() == Loss::HINGE && (case.starts.is_none() || below(g, 3) > 0) {
            case.options = case.options.with_loss(Loss::SQUARED_HINGE);
        }
        if case.options.loss() != Loss::HINGE && below(g, 5) > 0 {
            case.options = case.with_penalty_parts(g);
        }
        case.draw_lambda(g);
        case
    }

    /// The first rows keep one label each, so that no label is constant.
    fn draw_sets_of_labels(&mut self, g: &mut Gen) {
        let (mut starts, mut labels) = (vec![0], Vec::new());
        for row in 0..self.rows() {
            let has = |&k: &usize| if row < self.classes { k == row } else { below(g, 2) == 0 };
            labels.extend((0..self.classes).filter(has).map(|k| k as u32));
            starts.push(labels.len());
        }
        self.offsets = self.offsets.as_ref().map(|_| draw(g, self.rows() * self.classes, normal));
        (self.starts, self.labels) = (Some(starts), labels);
    }

    fn with_penalty_parts(&self, g: &mut Gen) -> Options {
        let sparse = [Penalty::EXCLUSIVE, Penalty::LASSO, Penalty::GROUP];
        let dense = [Penalty::RIDGE, Penalty::EXCLUSIVE_FEATURE];
        let penalty = if below(g, 4) > 0 { pick(g, &sparse) } else { pick(g, &dense) };
        let (mut options, features) = (self.options.clone().with_penalty(penalty), self.x.len());
        let has_ratio = sparse[..2].contains(&penalty) && below(g, 2) == 0;
        if has_ratio {
            options = options.with_group_ratio(pick(g, &[1e-6, 0.05, 0.5, 0.9]));
        }
        let takes_groups = has_ratio || [Penalty::EXCLUSIVE, Penalty::GROUP].contains(&penalty);
        if takes_groups && below(g, 3) > 0 {
            options =
                options.with_groups(Vec::from_iter((0..features).map(|_| below(g, 3) as u32)));
        }
        let reach = |g: &mut Gen| pick(g, &[0.0, 0.0, 1.0, f64::INFINITY]) * decades(g, -3.0, 1.0);
        if below(g, 2) == 0 {
            options = options.with_lower(draw(g, features, |g| -reach(g)));
        }
        if below(g, 3) == 0 {
            options = options.with_upper(draw(g, features, reach));
        }
        options
    }

    fn draw_weights_offsets_and_factors(&mut self, g: &mut Gen) {
        let (rows, spread) =
            (self.labels.len(), if self.is_ordinary { 1.0 } else { pick(g, &[1.0, 6.0]) });
        if below(g, 3) == 0 {
            self.weights = draw(g, rows, |g| decades(g, -spread, spread));
            self.weights[rows - 1] *= pick(g, &[0.0, 1.0]);
        }
        if below(g, 4) == 0 {
            let size = decades(g, -1.0, 0.5 * spread);
            self.offsets = Some(draw(g, rows * self.columns(), |g| size * normal(g)));
        }
        if below(g, 2) == 0 {
            let factor = |g: &mut Gen| pick(g, &[0.0, 1.0]) * decades(g, -spread, spread);
            self.options = self.options.clone().with_penalty_factors(draw(g, self.x.len(), factor));
        }
    }

    fn draw_lambda(&mut self, g: &mut Gen) {
        let start = self.fit(&self.options.clone().with_n_lambda(1).with_max_iter(3), false);
        let first = start.map_or(1.0, |model| model.default_point().lambda());
        let deepest = if self.is_ordinary { -3.0 } else { pick(g, &[-3.0, -18.0]) };
        let depth = 10f64.powf(uniform(g, deepest, 0.3) * self.options.penalty().power());
        self.lambda = if below(g, 5) == 0 { 0.0 } else { first * depth };
    }

    pub fn rows(&self) -> usize {
        self.weights.len()
    }

    pub fn labels_of(&self, row: usize) -> &[u32] {
        &self.labels
            [self.starts.as_ref().map_or(row..row + 1, |starts| starts[row]..starts[row + 1])]
    }

    /// Whether only the default solver fits it.
    pub fn has_penalty_parts(&self) -> bool {
        let options = &self.options;
        options.groups().is_some()
            || options.group_ratio().is_some()
            || options.lower().or(options.upper()).is_some()
    }

    /// The columns of the weights.
    pub fn columns(&self) -> usize {
        if self.classes == 2 && self.starts.is_none() { 1 } else { self.classes }
    }

    pub fn has_unpenalised_features(&self) -> bool {
        self.lambda == 0.0 || self.options.penalty_factors().is_some_and(|f| f.contains(&0.0))
    }

    /// Whether a nearly constant column, less the intercept and the multiple of another column that cancels
    /// it at an outlier, is only rounding error in the rows that share a value. A gap counts that as dependent.
    pub fn hides_a_dependence_behind_an_outlier(&self) -> bool {
        let largest = |column: &[f64], below: f64| {
            column.iter().map(|x| x.abs()).filter(|&x| x <= below).fold(0.0, f64::max)
        };
        let hides = |nearly_constant: &Vec<f64>, other: &Vec<f64>| {
            let spread = nearly_constant.iter().map(|x| (x - 1.0).abs()).fold(0.0, f64::max);
            let left = spread * largest(other, 3.0) / largest(other, f64::MAX);
            spread > 16.0 * f64::EPSILON && left > 0.0 && left <= 16.0 * f64::EPSILON
        };
        let is_possible = self.options.intercept() && self.has_unpenalised_features();
        is_possible && self.x.iter().any(|one| self.x.iter().any(|other| hides(one, other)))
    }

    /// With `interrupt`, the callback asks to stop after the first lambda.
    pub fn fit(&self, options: &Options, interrupt: bool) -> proxfit::Result<Model> {
        let (values, classes) = (self.x.concat(), Classes::numbered(self.classes)?);
        let x = Matrix::column_major(self.rows(), self.x.len(), &values)?;
        let classes = classes.with_multi_label(self.starts.is_some());
        let data = match &self.starts {
            Some(starts) => Dataset::multi_label(x, starts, &self.labels, &classes)?,
            None => Dataset::new(x, &self.labels, &classes)?,
        };
        let mut data = data.with_weights(&self.weights)?;
        if let Some(offsets) = &self.offsets {
            data = data.with_offsets(offsets)?;
        }
        proxfit::fit_with_progress(&data, options, &mut |progress| match progress.done() {
            1.. if interrupt => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        })
    }
}
