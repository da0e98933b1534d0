//! A sample of the Hessian on dense data with many classes, most of them unlikely for each example.
//!
//! An example keeps its likeliest class and a few others, each with a chance in proportion to its
//! probability, which is then divided by that chance. The result is again a softmax Hessian.

use super::{PartialSums, bend_example, narrow, relative_shares};
use crate::design::{SingleRows, View};
use crate::kernel::{self, Aligned, SINGLE_LANES, Strided, fused};
use crate::loss::log::probability;
use crate::problem::Problem;
use crate::{Result, memory};
use alloc::vec::Vec;

/// A class is drawn for about so many examples for each feature.
const EXAMPLES_PER_FEATURE: usize = 3;
/// The most classes that an example keeps.
const MOST_PAIRS: usize = 64;
/// A pair costs about as much as so many in a matrix product.
const COST_OF_PAIR: usize = 4;
/// Examples in one block of work.
const BLOCK: usize = 64;
/// The golden ratio's fraction. Its multiples spread the draws more evenly than random ones.
const GOLDEN_STEP: f64 = 0.618_033_988_749_895;

pub(in crate::quadratic::cg) struct SampledHessian {
    rows: SingleRows,
    /// Each example has room for so many classes, the likeliest first. A spare place has `p = 0`.
    pairs: usize,
    classes: Vec<u32>,
    probabilities: Vec<f32>,
    weights: Vec<f32>,
    scale: f64,
    /// Like the sums, it holds one class after another, in the shape of a row.
    vector: Aligned<f32>,
    sums: PartialSums,
}

impl SampledHessian {
    /// `None` where the whole Hessian is as fast.
    pub fn pairs_per_example(problem: Problem<'_>, features: usize) -> Option<usize> {
        let wanted = EXAMPLES_PER_FEATURE * (features + 1) * problem.columns;
        let pairs = wanted.div_ceil(problem.rows).next_multiple_of(SINGLE_LANES);
        (problem.is_coupled() && pairs <= MOST_PAIRS && COST_OF_PAIR * pairs <= problem.columns)
            .then_some(pairs)
    }

    pub fn new(view: &View<'_>, features: &[u32], pairs: usize) -> Result<Self> {
        let (rows, examples) = (SingleRows::new(view, features)?, view.targets.rows);
        let (mut vector, mut sums) = (Aligned::default(), PartialSums::default());
        vector.resize(rows.stride * view.targets.columns)?;
        sums.resize(examples.div_ceil(BLOCK), vector.len(), rows.stride)?;
        let (classes, probabilities) =
            (memory::filled(examples * pairs, 0)?, memory::filled(examples * pairs, 0.0)?);
        Ok(Self {
            rows,
            pairs,
            classes,
            probabilities,
            weights: memory::filled(examples, 0.0)?,
            scale: 0.0,
            vector,
            sums,
        })
    }

    pub fn build(
        &mut self,
        problem: Problem<'_>,
        slopes: &[f64],
        diagonal: &mut [f64],
    ) -> Result<()> {
        self.scale = relative_shares(problem, &mut self.weights);
        let (pairs, labels) = (self.pairs, &problem.targets.labels);
        let places = self
            .classes
            .chunks_mut(BLOCK * pairs)
            .zip(self.probabilities.chunks_mut(BLOCK * pairs));
        let blocks = places.zip(self.weights.chunks_mut(BLOCK)).enumerate();
        problem.view.threads.for_each(
            COST_OF_PAIR * slopes.len(),
            blocks,
            |(block, ((classes, kept), weights))| {
                let examples = classes.chunks_mut(pairs).zip(kept.chunks_mut(pairs)).zip(weights);
                for (row, ((classes, kept), weight)) in (block * BLOCK..).zip(examples) {
                    let p = |class: usize| {
                        probability(slopes[class * problem.rows + row], labels[row] == class as u32)
                    };
                    let start = row as f64 * GOLDEN_STEP;
                    draw(p, problem.columns, start - libm::floor(start), classes, kept);
                    let total: f32 = kept.iter().sum();
                    kept.iter_mut().for_each(|p| *p /= total);
                    *weight *= total;
                }
            },
        );
        self.add_up(problem, (diagonal, 1.0), |(x, _), p, weight, residuals, squares| {
            squares.iter_mut().zip(x).for_each(|(square, x)| *square = x * x);
            residuals.iter_mut().zip(p).for_each(|(out, p)| *out = weight * p * (1.0 - p));
            residuals[0] = weight * p[0] * p[1..].iter().sum::<f32>();
            true
        });
        Ok(())
    }

    pub fn multiply(
        &mut self,
        problem: Problem<'_>,
        (vector, size): (&[f64], f64),
        product: &mut [f64],
    ) {
        let (stride, inverse) = (self.rows.stride, 1.0 / size);
        for (slot, row) in vector.chunks_exact(problem.columns).enumerate() {
            self.vector[slot..]
                .iter_mut()
                .step_by(stride)
                .zip(row)
                .for_each(|(out, w)| *out = narrow(w * inverse));
        }
        self.add_up(problem, (product, size), |(x, weights), p, weight, scores, _| {
            scores.fill(0.0);
            kernel::add_dots(weights, Strided { values: x, stride, count: 1 }, scores);
            bend_example(scores, p, weight, 0);
            false
        });
    }

    /// `out = size·Σ x·residuals'`. `write` is given an example's row and the vector's for each kept
    /// class, then its `p` and its weight. It writes the residuals, and says whether the room after
    /// them stands in for `x`.
    fn add_up(
        &mut self,
        problem: Problem<'_>,
        (out, size): (&mut [f64], f64),
        write: impl Fn((&[f32], &[&[f32]]), &[f32], f32, &mut [f32], &mut [f32]) -> bool + Sync,
    ) {
        let (pairs, stride) = (self.pairs, self.rows.stride);
        let total = self.sums.add_up(problem, problem.rows.div_ceil(BLOCK), |block, sum, room| {
            let (mut residuals, mut weights) = ([0.0; MOST_PAIRS], [&[][..]; MOST_PAIRS]);
            for row in block * BLOCK..problem.rows.min((block + 1) * BLOCK) {
                let (x, p) = (self.rows.get(row), &self.probabilities[row * pairs..][..pairs]);
                let classes =
                    &self.classes[row * pairs..][..p.iter().take_while(|&&p| p > 0.0).count()];
                let starts = || classes.iter().map(|&class| class as usize * stride);
                weights
                    .iter_mut()
                    .zip(starts())
                    .for_each(|(out, start)| *out = &self.vector[start..][..stride]);
                let in_room = write(
                    (x, &weights[..classes.len()]),
                    p,
                    self.weights[row],
                    &mut residuals[..pairs],
                    room,
                );
                fused!(|fma| for (start, &residual) in starts().zip(&residuals) {
                    kernel::add_scaled_f32(
                        fma,
                        &mut sum[start..],
                        residual,
                        if in_room { &*room } else { x },
                    );
                });
            }
        });
        for (slot, row) in out.chunks_exact_mut(problem.columns).enumerate() {
            let sums = total[slot..].iter().step_by(stride);
            row.iter_mut()
                .zip(sums)
                .for_each(|(out, &sum)| *out = self.scale * size * f64::from(sum));
        }
    }
}

/// Systematic sampling: the classes' chances are laid end to end, and those that cover `start` plus a
/// whole number are kept.
fn draw(p: impl Fn(usize) -> f64, count: usize, start: f64, classes: &mut [u32], kept: &mut [f32]) {
    let (mut likeliest, mut largest, mut others) = (0, 0.0, 0.0);
    for (class, p) in (0..count).map(&p).enumerate() {
        others += kernel::min(p, largest);
        if p > largest {
            (likeliest, largest) = (class, p);
        }
    }
    kept.fill(0.0);
    (classes[0], kept[0]) = (likeliest as u32, largest as f32);
    let (unit, mut end) = (others / (kept.len() - 1) as f64, 1);
    let mut position = start * unit;
    for (class, p) in
        (0..count).map(p).enumerate().filter(|&(class, _)| class != likeliest && narrow(unit) > 0.0)
    {
        position += kernel::min(p, unit);
        if position >= unit && end < kept.len() {
            (classes[end], kept[end]) = (class as u32, kernel::max(p, unit) as f32);
            (position, end) = (position - unit, end + 1);
        }
    }
}
