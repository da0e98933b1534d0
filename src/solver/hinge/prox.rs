//! The prox of a block's penalty, with a step for each class and a factor for each feature.
//!
//! Entry `z` of class `k` and factor `φ` feels the pull `τₖφ`. A penalty with structure takes
//! unequal pulls, and so does the plain exclusive norm. The others go through their own prox, which
//! needs equal pulls within a group.

use super::penalty::BlockPenalty;
use crate::kernel::{self, vectorized};
use crate::norm::vector::{Exponent, signed};
use crate::penalty::Structure;
use crate::{Grouping, Result, memory};

/// About the multiply-adds that a prox takes for each entry: with plain exponents, and with roots.
const PLAIN_WORK: usize = 8;
const ROOT_WORK: usize = 1000;
/// A prox's argument is kept within this, so that its norms are finite.
const LARGEST_ENTRY: f64 = 1e300;
/// The searches for a level end by themselves in a few rounds. This limit is for rounding.
const MOST_ROUNDS: usize = 100;
/// A Newton step under this share of the root is rounding.
const LEAST_RISE: f64 = 1e-15;

impl BlockPenalty<'_> {
    /// Whether its norm is the Euclidean one of the classes' l1 norms.
    fn has_exclusive_norm(&self) -> bool {
        self.main
            .norm()
            .is_some_and(|norm| (norm.p(), norm.q(), norm.by()) == (1.0, 2.0, Grouping::Class))
    }

    /// Whether it is that norm without its square, as in robust training.
    fn is_plain_exclusive(&self) -> bool {
        self.has_exclusive_norm() && self.power() == 1.0
    }

    /// Whether the penalised features' factors may differ.
    pub fn takes_unequal_factors(&self) -> bool {
        self.main.is_sum_over(Grouping::Feature)
            || self.has_exclusive_norm()
            || self.main.structure == Structure::Blocks(Grouping::Class)
    }

    /// Whether the classes' steps may differ.
    pub fn takes_unequal_steps(&self) -> bool {
        const BY_ROWS: [Structure; 2] = [
            Structure::Blocks(Grouping::Feature),
            Structure::Entrywise { competition: Some(Grouping::Feature) },
        ];
        BY_ROWS.contains(&self.main.structure) || self.is_plain_exclusive()
    }

    /// About the multiply-adds that the prox takes for each entry.
    pub fn prox_work(&self) -> usize {
        let is_plain = |p: f64| p == 1.0 || p == 2.0 || p.is_infinite();
        if self.main.norm().is_some_and(|norm| is_plain(norm.p())) { PLAIN_WORK } else { ROOT_WORK }
    }

    /// Replaces `z` by the minimiser of `Σₖ ‖xₖ − zₖ‖²/(2 stepₖ) + penalty(factors·x)`.
    pub fn prox(&self, z: &mut [f64], factors: &[f64], steps: &[f64]) -> Result<()> {
        // The ridge part only shortens z and the pull.
        let damping = |step: f64, f: f64| 1.0 + step * (self.ridge * f) * (self.ridge * f);
        let is_mixed = self.ridge > 0.0;
        if is_mixed {
            for (z, &step) in z.chunks_mut(factors.len().max(1)).zip(steps) {
                z.iter_mut().zip(factors).for_each(|(z, &f)| *z /= damping(step, f));
            }
        }
        let pull = |step: f64, f: f64| {
            kernel::min(if is_mixed { step / damping(step, f) * f } else { step * f }, f64::MAX)
        };
        if self.is_plain_exclusive() {
            return plain_exclusive_prox(z, factors, steps, pull);
        }
        if self.takes_unequal_steps() {
            return self.prox_of_rows(z, factors, steps, pull);
        }
        let pull = |factor: f64| pull(steps[0], factor);
        let shrink = |z: &mut [f64], level: f64| {
            z.iter_mut()
                .zip(factors)
                .for_each(|(z, &f)| *z = signed(z.abs() - level * pull(f), *z));
        };
        match self.main.structure {
            Structure::Entrywise { competition: None } => shrink(z, 1.0),
            Structure::Smooth => {
                z.iter_mut().zip(factors).for_each(|(z, &f)| *z /= 1.0 + pull(f) * f)
            }
            Structure::Entrywise { competition: Some(Grouping::Class) } => {
                shrink(z, exclusive_level(z.iter().zip(factors).map(|(&z, &f)| (z, f, pull(f)))));
            }
            Structure::Blocks(Grouping::Class) => {
                let seen = z
                    .iter()
                    .zip(factors)
                    .map(|(&z, &f)| (z * f, kernel::min(pull(f) * f, f64::MAX)));
                let entries = memory::collect_exact(seen)?;
                let length = group_length(&entries);
                for (z, (_, pull)) in z.iter_mut().zip(entries).filter(|(_, entry)| entry.1 > 0.0) {
                    *z = signed(z.abs() / (1.0 + pull / length), *z);
                }
            }
            _ => self.general_prox(z, factors, pull)?,
        }
        Ok(())
    }

    /// For a penalty that is a Euclidean norm, or a squared l1 norm, of each feature's weights.
    fn prox_of_rows(
        &self,
        z: &mut [f64],
        factors: &[f64],
        steps: &[f64],
        pull: impl Fn(f64, f64) -> f64,
    ) -> Result<()> {
        let (mut row, count) = (memory::filled(self.width, (0.0, 0.0))?, factors.len());
        for (slot, &factor) in factors.iter().enumerate().filter(|(_, factor)| **factor > 0.0) {
            for (class, entry) in row.iter_mut().enumerate() {
                *entry = (z[class * count + slot], pull(steps[class], factor));
            }
            let entries = z[slot..].iter_mut().step_by(count).zip(&row);
            if matches!(self.main.structure, Structure::Blocks(_)) {
                let length = group_length(&row);
                entries.for_each(|(z, (_, pull))| *z = signed(z.abs() / (1.0 + pull / length), *z));
            } else {
                let level = exclusive_level(row.iter().map(|&(z, pull)| (z, factor, pull)));
                entries.for_each(|(z, (_, pull))| *z = signed(z.abs() - level * pull, *z));
            }
        }
        Ok(())
    }

    /// The prox in `v = factor·z`, where its strength is `factor·pull(factor)`.
    fn general_prox(
        &self,
        z: &mut [f64],
        factors: &[f64],
        pull: impl Fn(f64) -> f64,
    ) -> Result<()> {
        let finite = |v: f64| kernel::min(kernel::max(v, -LARGEST_ENTRY), LARGEST_ENTRY);
        let mut v = self.gather(z, factors, |z, factor| finite(z * factor))?;
        let strength = |factor: f64| (factor * pull(factor)).min(f64::MAX);
        if self.takes_unequal_factors() {
            for (row, &factor) in v.chunks_exact_mut(self.width).zip(factors) {
                self.main.prox(row, strength(factor))?;
            }
        } else {
            self.main.prox(&mut v, strength(kernel::largest(factors)))?;
        }
        for (class, z) in z.chunks_mut(factors.len().max(1)).enumerate() {
            for (slot, factor) in factors.iter().enumerate().filter(|(_, f)| f.is_normal()) {
                z[slot] = v[slot * self.width + class] / factor;
            }
        }
        Ok(())
    }
}

/// Shrinks class `k` at the level `Lₖ = ℓₖ/‖ℓ‖₂`, where `ℓₖ = Σ φ (|z| − Lₖ·pull)₊` is its l1 norm.
///
/// With the kept entries fixed, `‖ℓ‖₂` solves the equation of [`group_length`]. Choosing them again
/// at the levels which that gives can only raise it, so the rounds end at the root.
fn plain_exclusive_prox(
    z: &mut [f64],
    factors: &[f64],
    steps: &[f64],
    pull: impl Fn(f64, f64) -> f64,
) -> Result<()> {
    let count = factors.len().max(1);
    let (mut sums, mut length) = (memory::filled(steps.len(), (0.0, 0.0))?, 0.0);
    let level = |(size, pull): (f64, f64), length: f64| {
        if size > 0.0 { size / (length + pull) } else { 0.0 }
    };
    for _ in 0..MOST_ROUNDS {
        let mut has_changed = false;
        for ((z, &step), sum) in z.chunks(count).zip(steps).zip(&mut sums) {
            let level = level(*sum, length);
            let kept = |z: f64, f: f64| if z.abs() > level * pull(step, f) { f } else { 0.0 };
            let new = vectorized!((
                kernel::sum_of(z, factors, |z, f| kept(z, f) * z.abs()),
                kernel::sum_of(z, factors, |z, f| kept(z, f) * pull(step, f)),
            ));
            if new.0 > 0.0 && new != *sum {
                (*sum, has_changed) = (new, true);
            }
        }
        if !has_changed {
            break;
        }
        length = group_length(&sums);
    }
    for ((z, &step), &sum) in z.chunks_mut(count).zip(steps).zip(&sums) {
        let level = if length > 0.0 { level(sum, length) } else { f64::MAX };
        z.iter_mut()
            .zip(factors)
            .for_each(|(z, &f)| *z = signed(z.abs() - level * pull(step, f), *z));
    }
    Ok(())
}

/// The root of `L = Σ φ (|z| − L·pull)₊`, over entries `(z, φ, pull)`. Newton's method from 0 rises
/// to it, and ends when no entry drops out.
fn exclusive_level(entries: impl Iterator<Item = (f64, f64, f64)> + Clone) -> f64 {
    let mut level = 0.0;
    loop {
        let (mut length, mut slope) = (0.0, 1.0);
        for (z, factor, pull) in entries.clone() {
            let kept = if z.abs() > level * pull { factor } else { 0.0 };
            (length, slope) = (length + kept * z.abs(), slope + kept * pull);
        }
        if length / slope > level {
            level = length / slope;
        } else {
            return level;
        }
    }
}

/// The root of `‖z/(L + pull)‖₂ = 1`, or 0 if it has no positive one, over entries `(z, pull)`.
/// The norm's reciprocal is concave in `L`, so Newton's method on it rises to the root.
fn group_length(entries: &[(f64, f64)]) -> f64 {
    let largest_pull = entries.iter().fold(0.0, |top, entry| kernel::max(entry.1, top));
    let least = Exponent::TWO.norm(entries.iter().map(|entry| entry.0)) - largest_pull;
    let mut length = entries.iter().fold(least.max(0.0), |top, (z, pull)| top.max(z.abs() - pull));
    for _ in 0..MOST_ROUNDS {
        let (mut square, mut slope) = (0.0, 0.0);
        for (z, pull) in entries.iter().filter(|entry| entry.0 != 0.0) {
            let inverse = 1.0 / (length + pull);
            let term = (z * inverse) * (z * inverse);
            (square, slope) = (square + term, slope + term * inverse);
        }
        let rise = (libm::sqrt(square) - 1.0) * square / slope;
        if rise > LEAST_RISE * length {
            length += rise;
        } else {
            break;
        }
    }
    length
}
