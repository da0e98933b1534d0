//! The exact radius within which no noise changes a predicted class.
//!
//! With `ŷ` the prediction, noise of size `r` closes the lead over class `k` by at most `r` times a
//! norm of the two classes' weights, and a dual maximiser closes it by just that. So the radius is
//! the least ratio of lead to norm.

use super::classifier::{Classifier, SparseColumn};
use crate::error::{check_length, ensure, error};
use crate::kernel::{SortCompactly, first_largest};
use crate::norm::groups::check_size;
use crate::{Dataset, Grouping, Matrix, MixedNorm, Penalty, Result, memory};
use alloc::vec::Vec;

/// How noise is added to an example, and how its size is measured.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Noise {
    /// Each class sees the example plus its own column of a noise matrix. The size of that matrix
    /// is the *dual* of this norm on the weights.
    PerClass(MixedNorm),
    /// All classes see the same noise, measured by its largest entry.
    LInfinity,
    /// All classes see the same noise, measured by its length.
    L2,
}

impl Noise {
    /// `per-class`, `linf` or `l2`. Per-class noise is dual to the penalty's norm, or to the
    /// exclusive penalty's where it has none.
    pub fn from_name(name: &str, penalty: Penalty) -> Result<Self> {
        let norm = penalty.norm().unwrap_or(MixedNorm::unchecked(1.0, 2.0, Grouping::Class));
        let known = [Self::PerClass(norm), Self::LInfinity, Self::L2];
        let found = known.into_iter().find(|noise| noise.name() == name);
        found.ok_or_else(|| {
            error!(InvalidOption, "unknown noise {name:?}; choose from per-class, linf, l2")
        })
    }

    /// The name that the command and the bindings use.
    pub fn name(&self) -> &'static str {
        match self {
            Self::PerClass(_) => "per-class",
            Self::LInfinity => "linf",
            Self::L2 => "l2",
        }
    }

    /// The norm on a [`Contest`]'s slopes, and their number for each feature.
    fn dual(self) -> (MixedNorm, usize) {
        match self {
            Self::PerClass(norm) => (norm, 2),
            Self::LInfinity => (MixedNorm::unchecked(1.0, 1.0, Grouping::Class), 1),
            Self::L2 => (MixedNorm::unchecked(2.0, 2.0, Grouping::Class), 1),
        }
    }
}

/// How fast noise in each feature moves a rival's score past the leader's.
#[derive(Default)]
struct Contest {
    features: Vec<usize>,
    /// For each feature `(−w_leader, w_rival)`; for shared noise, their sum.
    slopes: Vec<f64>,
}

impl Contest {
    fn set(
        &mut self,
        mut leader: &[(usize, f64)],
        mut rival: &[(usize, f64)],
        noise: Noise,
    ) -> Result<()> {
        self.features.clear();
        self.slopes.clear();
        while let Some(feature) =
            leader.first().into_iter().chain(rival.first()).map(|entry| entry.0).min()
        {
            let take = |column: &mut &[(usize, f64)]| match column.split_first() {
                Some((&(at, w), rest)) if at == feature => {
                    *column = rest;
                    w
                }
                _ => 0.0,
            };
            let (fall, rise) = (-take(&mut leader), take(&mut rival));
            memory::push(&mut self.features, feature)?;
            if let Noise::PerClass(_) = noise {
                memory::push(&mut self.slopes, fall)?;
                memory::push(&mut self.slopes, rise)?;
            } else {
                memory::push(&mut self.slopes, fall + rise)?;
            }
        }
        Ok(())
    }
}

/// The weights of every class, and the kind of noise.
struct Arena {
    classes: Vec<SparseColumn>,
    noise: Noise,
    contest: Contest,
}

impl Arena {
    fn new(classifier: &Classifier<'_>, noise: Noise) -> Result<Self> {
        let empty = core::iter::repeat_n(Vec::new(), classifier.first_class());
        let classes = memory::collect(empty.chain(classifier.sparse_columns()?))?;
        Ok(Self { classes, noise, contest: Contest::default() })
    }

    /// For each class, the most that noise of size 1 takes from the leader's lead over it.
    fn rates(&mut self, leader: usize) -> Result<Vec<f64>> {
        let (norm, width) = self.noise.dual();
        let mut rates = memory::with_capacity(self.classes.len())?;
        for rival in &self.classes {
            self.contest.set(&self.classes[leader], rival, self.noise)?;
            rates.push(norm.measure(&self.contest.slopes, width));
        }
        Ok(rates)
    }

    /// The radius and the predicted class of each row of scores.
    fn radii(&mut self, scores: &[f64]) -> Result<Vec<(f64, usize)>> {
        let rows = || scores.chunks(self.classes.len());
        let mut results = memory::collect(rows().map(|row| (0.0, first_largest(row))))?;
        let mut order =
            memory::collect(rows().enumerate().map(|(index, row)| (results[index].1, index, row)))?;
        order.sort_compactly_by_key(|entry| entry.0);
        for alike in order.chunk_by(|a, b| a.0 == b.0) {
            let rates = self.rates(alike[0].0)?;
            for &(leader, index, row) in alike {
                results[index].0 = nearest_rival(row, leader, &rates).0;
            }
        }
        Ok(results)
    }
}

/// The least noise that brings a rival level with the leader, and that rival.
fn nearest_rival(scores: &[f64], leader: usize, rates: &[f64]) -> (f64, usize) {
    let needed = |rival: usize| {
        let lead = (scores[leader] - scores[rival]).min(f64::MAX);
        if lead == 0.0 { 0.0 } else { lead / rates[rival] }
    };
    let rivals =
        (0..scores.len()).filter(|&rival| rival != leader).map(|rival| (needed(rival), rival));
    rivals.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((f64::INFINITY, leader))
}

impl Classifier<'_> {
    /// For each example, the size below which no noise changes its predicted class.
    ///
    /// It is 0 in a tie, and infinite where no noise has any effect. It is exact up to the rounding
    /// of the scores.
    pub fn certified_radii(
        &self,
        x: &Matrix<'_>,
        offsets: Option<&[f64]>,
        noise: Noise,
    ) -> Result<Vec<f64>> {
        let radii = Arena::new(self, noise)?.radii(&self.scores(x, offsets)?)?;
        memory::collect(radii.iter().map(|entry| entry.0))
    }

    /// For each of `radii`, the weighted share of examples that are classified correctly under all
    /// noise smaller than that. At radius 0 it is the accuracy.
    pub fn certified_accuracy(
        &self,
        data: &Dataset<'_>,
        noise: Noise,
        radii: &[f64],
    ) -> Result<Vec<f64>> {
        radii.iter().try_for_each(|&radius| check_size("radius", radius))?;
        let certified = Arena::new(self, noise)?.radii(&self.labelled_scores(data)?)?;
        let shares = data.shares()?;
        let total: f64 = shares.iter().sum();
        memory::collect(radii.iter().map(|&radius| {
            let examples = certified.iter().zip(data.labels).zip(&shares);
            let safe = examples.filter(|&((&(reach, class), &label), _)| {
                class == label as usize && reach >= radius
            });
            safe.fold(0.0, |sum, (_, share)| sum + share) / total
        }))
    }

    /// The certified radius of one row of `x`, and the direction in which it is tight.
    ///
    /// `direction` gets noise of size 1, or zeros if no noise has any effect. Adding any multiple
    /// beyond the radius to the example puts another class ahead. It has one value for each
    /// feature; for per-class noise it has the shape of the weights.
    pub fn weakest_direction(
        &self,
        x: &Matrix<'_>,
        offsets: Option<&[f64]>,
        row: usize,
        noise: Noise,
        direction: &mut [f64],
    ) -> Result<f64> {
        ensure!(row < x.rows(), InvalidInput, "row is {row}, but x has {} rows", x.rows());
        let (norm, width) = noise.dual();
        let columns = if width == 1 { 1 } else { self.columns };
        check_length("direction", direction.len(), memory::area(self.features, columns)?)?;
        let scores = self.scores(x, offsets)?;
        let scores = &scores[row * self.classes()..][..self.classes()];

        let (mut arena, leader) = (Arena::new(self, noise)?, first_largest(scores));
        let (radius, rival) = nearest_rival(scores, leader, &arena.rates(leader)?);
        let contest = &mut arena.contest;
        contest.set(&arena.classes[leader], &arena.classes[rival], noise)?;
        let mut steps = memory::zeros(contest.slopes.len())?;
        norm.dual_maximiser(&contest.slopes, width, &mut steps)?;

        direction.fill(0.0);
        for (&feature, steps) in contest.features.iter().zip(steps.chunks(width)) {
            // With one column, the step for the class that has no weights is 0.
            for (class, step) in [leader, rival].into_iter().zip(steps) {
                direction[feature * columns + class.min(columns - 1)] += step;
            }
        }
        Ok(radius)
    }
}
