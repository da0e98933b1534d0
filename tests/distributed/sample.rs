//! Examples that are sorted by class, and their shards.

use crate::link::on_ranks;
use crate::support::generate::{normal, uniform};
use proxfit::distributed::{AllReduce, Ranks};
use proxfit::{Classes, Dataset, Matrix, Model, Options, Progress, Result};
use quickcheck::Gen;
use std::ops::{ControlFlow, Range};

pub fn carry_on(_: &Progress) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

pub struct Sample {
    pub features: usize,
    /// Row after row.
    pub x: Vec<f64>,
    pub labels: Vec<u32>,
    pub classes: Classes,
    pub weights: Option<Vec<f64>>,
    pub offsets: Option<Vec<f64>>,
}

impl Sample {
    /// A share `density` of the values is not zero. Besides, feature 0 is full and far from 0, feature 1 is
    /// full in the first class and empty in the others, and feature 2 is constant.
    pub fn new([rows, features, classes]: [usize; 3], density: f64, seed: u64) -> Self {
        let g = &mut Gen::from_size_and_seed(8, seed);
        let labels: Vec<u32> = (0..rows).map(|row| (row * classes / rows) as u32).collect();
        let mut value = |at: usize| {
            let (class, feature) = (labels[at / features] as usize, at % features);
            let signal = if feature < 20 && feature % classes == class { 0.7 } else { 0.0 };
            let value = (1.0 + 0.3 * (feature % 5) as f64) * (signal + normal(g));
            match feature {
                0 => 50.0 + value,
                1 if class == 0 => value,
                1 => 0.0,
                2 => 3.0,
                _ if uniform(g, 0.0, 1.0) < density => value,
                _ => 0.0,
            }
        };
        let x = (0..rows * features).map(&mut value).collect();
        let classes = Classes::numbered(classes).unwrap();
        Self { features, x, labels, classes, weights: None, offsets: None }
    }

    /// Two classes and four, dense and sparse.
    pub fn every_kind() -> [Self; 4] {
        let kinds = [(2, 1.0), (2, 0.08), (4, 1.0), (4, 0.08)];
        kinds.map(|(classes, density)| Self::new([120, 30, classes], density, 1))
    }

    pub fn weighted(self) -> Self {
        let weight = |row: usize| [1.0, 0.5, 0.0, 4.0, 2.5][row % 5] * (1.0 + row as f64);
        Self { weights: Some((0..self.rows()).map(weight).collect()), ..self }
    }

    pub fn with_offsets(self) -> Self {
        let count = self.rows() * self.classes.columns();
        Self { offsets: Some((0..count).map(|at| (at as f64).sin()).collect()), ..self }
    }

    pub fn rows(&self) -> usize {
        self.labels.len()
    }

    pub fn all(&self) -> Dataset<'_> {
        self.part(0..self.rows()).unwrap()
    }

    pub fn part(&self, rows: Range<usize>) -> Option<Dataset<'_>> {
        let of = |width: usize| rows.start * width..rows.end * width;
        let x = Matrix::row_major(rows.len(), self.features, &self.x[of(self.features)]).unwrap();
        let mut data = Dataset::new(x, &self.labels[of(1)], &self.classes).ok()?;
        if let Some(weights) = &self.weights {
            data = data.with_weights(&weights[of(1)]).unwrap();
        }
        if let Some(offsets) = &self.offsets {
            data = data.with_offsets(&offsets[of(self.classes.columns())]).unwrap();
        }
        Some(data)
    }

    /// One rank's part, where the ranks have rows in these proportions.
    pub fn shard(&self, sizes: &[usize], rank: usize) -> Option<Dataset<'_>> {
        let start =
            |rank| self.rows() * sizes[..rank].iter().sum::<usize>() / sizes.iter().sum::<usize>();
        self.part(start(rank)..start(rank + 1))
    }

    pub fn fit_on(&self, sizes: &[usize], options: &Options) -> Result<Model> {
        common(on_ranks(sizes.len(), |link| {
            Ranks::new(link)?.fit(self.shard(sizes, link.rank()).as_ref(), options, &mut carry_on)
        }))
    }
}

/// The result that every rank must have.
#[track_caller]
pub fn common(mut results: Vec<Result<Model>>) -> Result<Model> {
    let bytes = |result: &Result<Model>| {
        result.as_ref().map(|m| m.to_bytes().unwrap()).map_err(Clone::clone)
    };
    assert!(results.iter().all(|result| bytes(result) == bytes(&results[0])), "the ranks differ");
    results.swap_remove(0)
}
