//! The level τ behind every piecewise-linear prox: the root of
//! `gain Σ (|v| − τ)₊ = radius + cost τ`.
//!
//! Newton's method climbs to it from below and ends on it exactly (Michelot 1986): each step solves
//! the equation as if the entries above the last level were the right ones. The others are dropped
//! once they are most of the vector, so the expected time is linear.

use super::Grouping;
use super::vector::{LANES, largest, signed};
use crate::{Result, memory};
use alloc::vec::Vec;

/// The coefficients of the equation. The larger of `gain` and `cost` is 1.
#[derive(Clone, Copy)]
pub(crate) struct LevelEquation {
    gain: f64,
    cost: f64,
    radius: f64,
}

/// `τ = pivot + offset`.
///
/// Where τ is near the largest magnitude, `|v| − τ` would cancel. The pivot is then that magnitude,
/// from which the entries that matter differ exactly. Otherwise it is 0.
#[derive(Clone, Copy, Default)]
pub(crate) struct Level {
    pivot: f64,
    offset: f64,
}

impl Level {
    pub fn at(level: f64) -> Self {
        Self { pivot: 0.0, offset: level }
    }

    pub fn get(self) -> f64 {
        self.pivot + self.offset
    }

    /// `sign(v) (|v| − τ)₊`.
    #[inline(always)]
    pub fn shrink(self, v: f64) -> f64 {
        signed(v.abs() - self.pivot - self.offset, v)
    }

    /// `sign(v) min(|v|, τ)`.
    #[inline(always)]
    pub fn clip(self, v: f64) -> f64 {
        signed(v.abs().min(self.get()), v)
    }
}

impl LevelEquation {
    /// `gain Σ (|v| − τ)₊ = cost τ`, where one of the two is 1.
    pub fn proportional(gain: f64, cost: f64) -> Self {
        let larger = gain.max(cost);
        Self { gain: gain / larger, cost: cost / larger, radius: 0.0 }
    }

    /// `Σ (|v| − τ)₊ = radius`, or τ = 0 if the sum is less even then.
    pub fn ball(radius: f64) -> Self {
        Self { gain: 1.0, cost: 0.0, radius }
    }

    /// Finds each group's level, and maps its entries with it.
    pub fn apply(
        self,
        by: Grouping,
        w: &mut [f64],
        columns: usize,
        map: impl Fn(Level, f64) -> f64,
    ) -> Result<()> {
        let mut scratch = Vec::new();
        by.update(w, columns, |_, group| {
            let level = self.solve(group, &mut scratch)?;
            group.iter_mut().for_each(|v| *v = map(level, *v));
            Ok(())
        })
    }

    /// The root for a finite `v`.
    pub fn solve(self, v: &[f64], scratch: &mut Vec<f64>) -> Result<Level> {
        let top = largest(v);
        if top <= 1e280 {
            return self.climb(v, top, scratch);
        }
        // Sums could overflow.
        const SHRUNK: f64 = 1.0 / (1u128 << 100) as f64;
        let small = memory::collect(v.iter().map(|x| x * SHRUNK))?;
        let level = Self { radius: self.radius * SHRUNK, ..self }.solve(&small, scratch)?;
        Ok(Level { pivot: level.pivot / SHRUNK, offset: level.offset / SHRUNK })
    }

    fn climb(self, v: &[f64], top: f64, kept: &mut Vec<f64>) -> Result<Level> {
        if top == 0.0 {
            return Ok(Level::default());
        }
        kept.clear();
        let mut level = self.step(0.0, top, 1);
        let mut previous = usize::MAX;
        loop {
            if level.pivot == 0.0 && level.offset > 0.5 * top {
                // Start again just below, in case rounding carried the last step past the root.
                let below = (level.offset - top - 1e-6 * top).max(self.step(top, 0.0, 1).offset);
                (level, previous) = (Level { pivot: top, offset: below }, usize::MAX);
            }
            let candidates = if kept.is_empty() { v } else { kept.as_slice() };
            let (excess, count) = tally(candidates, level);
            if count >= previous {
                return Ok(level);
            }
            if candidates.len() >= 256 && count <= candidates.len() / 8 {
                drop_below(level, v, count, kept)?;
            }
            (level, previous) = (self.step(level.pivot, excess, count), count);
        }
    }

    /// The root, were `count` entries above it that pass the pivot by `excess` in all.
    fn step(self, pivot: f64, excess: f64, count: usize) -> Level {
        let Self { gain, cost, radius } = self;
        let offset = (gain * excess - radius - cost * pivot) / (gain * count as f64 + cost);
        Level { pivot, offset: offset.max(-pivot) }
    }
}

/// The sum of `|v| − pivot` over the entries that reach the level, and their number.
fn tally(v: &[f64], level: Level) -> (f64, usize) {
    let (mut sums, mut counts) = ([0.0; LANES], [0usize; LANES]);
    let mut add = |block: &[f64]| {
        for ((x, sum), count) in block.iter().zip(&mut sums).zip(&mut counts) {
            let excess = x.abs() - level.pivot;
            *sum += if excess >= level.offset { excess } else { 0.0 };
            *count += usize::from(excess >= level.offset);
        }
    };
    let (blocks, rest) = v.as_chunks::<LANES>();
    blocks.iter().for_each(|block| add(block));
    add(rest);
    (sums.iter().sum(), counts.iter().sum())
}

/// Leaves in `kept` the `count` entries that reach the level, from `v` if `kept` is empty.
fn drop_below(level: Level, v: &[f64], count: usize, kept: &mut Vec<f64>) -> Result<()> {
    let reaches = |x: f64| x.abs() - level.pivot >= level.offset;
    if !kept.is_empty() {
        kept.retain(|&x| reaches(x));
        return Ok(());
    }
    // Write every entry and advance past the good ones: no branch to mispredict.
    memory::resize(kept, count + 1, 0.0)?;
    let mut next = 0;
    for &x in v {
        kept[next] = x;
        next += usize::from(reaches(x));
    }
    kept.truncate(count);
    Ok(())
}
