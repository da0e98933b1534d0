//! One pass over the data, to find the zero weights that may be worth moving.
//!
//! With the loss's slope `g` and curvature `h` in a weight, the prox of `t|x|^p` leaves zero once
//! `t < (|g|/τ)^(2−p) h^(p−1)`, where `τ` is its threshold at strength 1. That *entry* strength
//! does not depend on lambda, so a survey stays good until the point moves.

use super::line::OPTIMISM;
use super::point::{LqPoint, Place};
use crate::design::Residuals;
use crate::kernel::{self, ROUGH_LN_ERROR, vectorized};
use crate::penalty::lq;
use crate::problem::{Curvature, Problem};
use crate::{Result, memory};
use alloc::vec::Vec;

/// Features in one block of parallel work.
const BLOCK: usize = 512;
/// The curvatures that are held at a time.
const SCRATCH: usize = 1024;
/// The rough logarithms in an entry have factors that add up to less than this.
const ROUGH_TERMS: f64 = 3.0;

#[derive(Default)]
pub(super) struct Survey {
    /// The logarithm of each entry strength, features by columns.
    entries: Vec<f64>,
    features: Vec<u32>,
    /// The point surveyed.
    slopes: Vec<f64>,
    sizes: Vec<f64>,
    derivatives: Derivatives,
}

/// The loss's first and second derivatives in the scores, laid out for a pass over the data.
#[derive(Default)]
struct Derivatives {
    first: Residuals,
    second: Residuals,
    /// Both side by side, for two classes and sparse data: one look-up then serves both.
    pairs: Vec<[f64; 2]>,
}

impl Derivatives {
    fn set(&mut self, state: &LqPoint<'_>) -> Result<()> {
        let problem = state.problem;
        let mut curvatures = memory::zeros(state.slopes.len())?;
        Curvature::diagonal(problem, &state.slopes, &mut curvatures);
        if problem.columns == 1 && !problem.view.is_dense() {
            let residuals =
                problem.targets.shares.iter().zip(&state.slopes).map(|(s, slope)| s * slope);
            self.pairs = memory::collect_exact(residuals.zip(curvatures).map(Into::into))?;
            return Ok(());
        }
        self.first.set_from_slopes(problem.view, &state.slopes)?;
        self.second.set(problem.view, &curvatures)
    }

    /// The derivatives in these features' weights, one row for each.
    fn in_weights(
        &self,
        problem: Problem<'_>,
        features: &[u32],
        slopes: &mut [f64],
        curvatures: &mut [f64],
    ) {
        if self.pairs.is_empty() {
            self.first.correlate_block(problem.view, features, slopes);
            return self.second.correlate_squares(problem.view, features, curvatures);
        }
        for (&feature, (slope, curvature)) in features.iter().zip(slopes.iter_mut().zip(curvatures))
        {
            let mut sums = [0.0; 2];
            problem.view.column(feature as usize).for_each(|row, x| {
                let [first, second] = self.pairs[row];
                sums = [sums[0] + x * first, sums[1] + x * x * second];
            });
            [*slope, *curvature] = sums;
        }
    }
}

/// A term `t|x|^p` for the cost of a new weight in a column, as `(p, t)`. No weight that it keeps
/// at zero can enter. The first weight of an exclusive class costs `½ lambda |x|^(2q)`.
fn least_cost(state: &LqPoint<'_>, lambda: f64, column: usize) -> (f64, f64) {
    let (shape, size) = (state.shape, state.sizes[column]);
    match shape.degree() {
        _ if !shape.exclusive || size > 0.0 => (shape.q, shape.strength(lambda, size)),
        degree if degree <= 1.0 => (degree, 0.5 * lambda),
        _ => (1.0, 0.0),
    }
}

impl Survey {
    pub fn is_of(&self, state: &LqPoint<'_>) -> bool {
        self.slopes == state.slopes && self.sizes == state.sizes
    }

    /// Surveys the point, unless that was the last one. Returns about the multiply-adds it took.
    pub fn update(&mut self, state: &LqPoint<'_>) -> Result<usize> {
        if self.is_of(state) {
            return Ok(0);
        }
        let (problem, columns) = (state.problem, state.problem.columns);
        if self.features.len() != problem.view.features() {
            self.features = problem.view.all_features()?;
            self.entries = memory::zeros(memory::area(problem.view.features(), columns)?)?;
        }
        self.derivatives.set(state)?;
        self.slopes = memory::copied(&state.slopes)?;
        self.sizes = memory::copied(&state.sizes)?;

        // For each entry of a batch of features: its `p`, and the part of its logarithm that `τ` gives.
        let batch = (SCRATCH / columns).max(1);
        let power = |at: usize| least_cost(state, 1.0, at % columns).0;
        let powers = memory::collect((0..batch * columns).map(power))?;
        let of_threshold = |&p: &f64| (2.0 - p) * libm::log(lq::threshold(1.0, p));
        let mut constants = memory::collect(powers[..columns].iter().map(of_threshold))?;
        constants = memory::collect(constants.iter().copied().cycle().take(powers.len()))?;
        let (derivatives, work) = (&self.derivatives, 2 * problem.view.entries() * columns);
        let mut rooms = memory::zeros(self.features.len().div_ceil(BLOCK) * powers.len())?;
        let outputs = self.entries.chunks_mut(BLOCK * columns).zip(rooms.chunks_mut(powers.len()));
        problem.view.threads.for_each(
            work,
            self.features.chunks(BLOCK).zip(outputs),
            |(features, (entries, scratch))| {
                for (features, entries) in
                    features.chunks(batch).zip(entries.chunks_mut(batch * columns))
                {
                    let scratch = &mut scratch[..entries.len()];
                    derivatives.in_weights(problem, features, entries, scratch);
                    let terms = scratch.iter().zip(powers.iter().zip(&constants));
                    vectorized!(for (entry, (h, (p, constant))) in entries.iter_mut().zip(terms) {
                        *entry = (2.0 - p) * kernel::rough_ln(entry.abs())
                            - (1.0 - p) * kernel::rough_ln(*h)
                            - constant;
                    });
                    vectorized!(for (row, factor) in entries
                        .chunks_mut(columns)
                        .zip(&problem.view.factors[features[0] as usize..])
                    {
                        let of_factor = kernel::rough_ln(*factor);
                        row.iter_mut().zip(&powers).for_each(|(entry, p)| *entry -= p * of_factor);
                    });
                }
            },
        );
        Ok(work)
    }

    /// The zero weights that might enter at `lambda`, by column and then the likeliest first.
    /// On a current survey they include all that a prox step would move.
    pub fn candidates(&self, state: &LqPoint<'_>, lambda: f64) -> Result<Vec<Place>> {
        let floors = memory::collect((0..state.problem.columns).map(|column| {
            let (p, strength) = least_cost(state, lambda, column);
            libm::log(strength) + (1.0 - p) * libm::log(OPTIMISM) - ROUGH_TERMS * ROUGH_LN_ERROR
        }))?;
        let mut found = self.zeros_above(state, &floors)?;
        found.sort_unstable_by(|a, b| {
            (a.1.column.cmp(&b.1.column)).then(b.0.total_cmp(&a.0)).then(a.1.cmp(&b.1))
        });
        memory::collect(found.iter().map(|&(_, place)| place))
    }

    /// The `count` zero weights nearest to entering, the nearest first.
    pub fn nearest(&self, state: &LqPoint<'_>, count: usize) -> Result<Vec<Place>> {
        let strength = |column: usize| least_cost(state, 1.0, column).1.max(f64::MIN_POSITIVE);
        let floors = memory::collect((0..state.problem.columns).map(|k| libm::log(strength(k))))?;
        let mut best: Vec<(f64, Place)> = memory::with_capacity(count + 1)?;
        for (feature, row) in self.entries.chunks_exact(floors.len()).enumerate() {
            for (column, (entry, floor)) in row.iter().zip(&floors).enumerate() {
                let (excess, place) = (entry - floor, Place { column, feature });
                let ranks = best.len() < count || best.last().is_some_and(|last| excess > last.0);
                if ranks && state.position(place).is_none() {
                    best.insert(best.partition_point(|held| held.0 >= excess), (excess, place));
                    best.truncate(count);
                }
            }
        }
        memory::collect(best.iter().map(|&(_, place)| place))
    }

    fn zeros_above(&self, state: &LqPoint<'_>, floors: &[f64]) -> Result<Vec<(f64, Place)>> {
        let mut found = Vec::new();
        let has_any = |row: &[f64]| {
            row.iter().zip(floors).fold(false, |any, (entry, floor)| any | (entry > floor))
        };
        for (feature, row) in
            self.entries.chunks_exact(floors.len()).enumerate().filter(|row| has_any(row.1))
        {
            for (column, (&entry, &floor)) in row.iter().zip(floors).enumerate() {
                let place = Place { column, feature };
                if entry > floor && state.position(place).is_none() {
                    memory::push(&mut found, (entry, place))?;
                }
            }
        }
        Ok(found)
    }
}
