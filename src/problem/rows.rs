//! Chosen features, example by example: the layout for products with dense weights.

use super::Problem;
use super::products::TILE;
use crate::kernel::{self, vectorized};
use crate::{Result, memory};
use alloc::vec::Vec;

/// Examples in one block of parallel work.
pub(crate) const BLOCK: usize = 128;

/// With dense data, or one column of weights, the problem's own layout serves and no copy is made.
#[derive(Default)]
pub(crate) struct Rows {
    features: Vec<u32>,
    starts: Vec<usize>,
    /// Positions in `features`.
    slots: Vec<u32>,
    values: Vec<f64>,
    entries: usize,
    by_example: Vec<f64>,
}

impl Rows {
    pub fn select(&mut self, problem: &Problem, features: &[u32]) -> Result<()> {
        if self.features == features && !self.starts.is_empty() {
            return Ok(());
        }
        (self.features, self.entries) = (memory::copied(features)?, problem.entries_of(features));
        memory::refill(&mut self.starts, problem.rows + 2, 0)?;
        if !problem.works_by_example() {
            return Ok(());
        }
        let columns = || features.iter().map(|&feature| problem.x.get(feature as usize));
        columns().for_each(|column| column.for_each(|row, _| self.starts[row + 2] += 1));
        (2..self.starts.len()).for_each(|at| self.starts[at] += self.starts[at - 1]);
        memory::resize(&mut self.slots, self.entries, 0)?;
        memory::resize(&mut self.values, self.entries, 0.0)?;
        for (slot, column) in columns().enumerate() {
            column.for_each(|row, value| {
                let next = &mut self.starts[row + 1];
                (self.slots[*next], self.values[*next]) = (slot as u32, value);
                *next += 1;
            });
        }
        Ok(())
    }

    pub fn features(&self) -> &[u32] {
        &self.features
    }

    /// The multiply-adds in one product.
    pub fn work(&self, problem: &Problem) -> usize {
        (self.entries + problem.rows) * problem.columns
    }

    /// The length of a vector of weights: a row for each feature, one of intercepts, and slack.
    pub fn vector_length(&self, problem: &Problem) -> usize {
        (self.features.len() + 1) * problem.columns + kernel::GATHER_SLACK
    }

    /// One example's scores under a vector of weights, for several columns.
    #[inline(always)]
    pub fn example_scores(&self, row: usize, vector: &[f64], out: &mut [f64]) {
        let (span, columns) = (self.starts[row]..self.starts[row + 1], out.len());
        kernel::combine_rows::<false>(
            &self.slots[span.clone()],
            &self.values[span],
            vector,
            columns,
            out,
        );
        kernel::add_scaled(out, 1.0, &vector[self.features.len() * columns..]);
    }

    /// Every example's scores under a vector of weights, without the offsets.
    pub fn multiply(
        &mut self,
        problem: &Problem,
        vector: &[f64],
        scores: &mut [f64],
    ) -> Result<()> {
        let columns = problem.columns;
        if columns == 1 {
            scores.fill(vector[self.features.len()]);
            let features = self.features.iter().map(|&feature| feature as usize);
            problem.add_columns(features.zip(vector.iter().copied()), scores);
            return Ok(());
        }
        if problem.x.is_dense() {
            let share = columns.div_ceil(problem.threads.blocks_for(self.work(problem)));
            let parts = scores.chunks_mut(share * problem.rows).enumerate();
            problem.threads.for_each(self.work(problem), parts, |(part, scores)| {
                vectorized!(self.multiply_dense(problem, &vector[part * share..], scores));
            });
            return Ok(());
        }
        let mut by_example = core::mem::take(&mut self.by_example);
        memory::resize(&mut by_example, scores.len(), 0.0)?;
        let blocks = by_example.chunks_mut(BLOCK * columns).enumerate();
        problem.threads.for_each(self.work(problem), blocks, |(block, out)| {
            vectorized!(for (row, out) in (BLOCK * block..).zip(out.chunks_mut(columns)) {
                self.example_scores(row, vector, out);
            });
        });
        for (block, examples) in by_example.chunks(BLOCK * columns).enumerate() {
            for (column, scores) in scores.chunks_mut(problem.rows).enumerate() {
                let pairs = scores[BLOCK * block..].iter_mut().zip(examples.chunks_exact(columns));
                pairs.for_each(|(score, example)| *score = example[column]);
            }
        }
        self.by_example = by_example;
        Ok(())
    }

    /// The scores of the vector's first columns. A tile of four features stays in cache while it
    /// meets each of them.
    #[inline(always)]
    fn multiply_dense(&self, problem: &Problem, vector: &[f64], scores: &mut [f64]) {
        let (columns, (fours, rest)) = (problem.columns, self.features.as_chunks::<4>());
        let intercepts = &vector[self.features.len() * columns..];
        scores.chunks_mut(problem.rows).zip(intercepts).for_each(|(scores, &b)| scores.fill(b));
        for start in (0..problem.rows).step_by(TILE) {
            let span = start..problem.rows.min(start + TILE);
            let x = |feature: u32| &problem.x.get(feature as usize).values()[span.clone()];
            for (at, &[a, b, c, d]) in fours.iter().enumerate() {
                let tile = [x(a), x(b), x(c), x(d)];
                for (column, scores) in scores.chunks_mut(problem.rows).enumerate() {
                    let weight = |k: usize| vector[(4 * at + k) * columns + column];
                    kernel::add_four(
                        &mut scores[span.clone()],
                        [weight(0), weight(1), weight(2), weight(3)],
                        tile,
                    );
                }
            }
            for (slot, &feature) in (4 * fours.len()..).zip(rest) {
                for (scores, &weight) in
                    scores.chunks_mut(problem.rows).zip(&vector[slot * columns..])
                {
                    kernel::add_scaled(&mut scores[span.clone()], weight, x(feature));
                }
            }
        }
    }

    /// [`Self::multiply`], with the offsets.
    pub fn scores(&mut self, problem: &Problem, vector: &[f64], scores: &mut [f64]) -> Result<()> {
        self.multiply(problem, vector, scores)?;
        problem.offsets.iter().for_each(|offsets| kernel::add_scaled(scores, 1.0, offsets));
        Ok(())
    }
}
