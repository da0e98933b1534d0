//! A class's columns, as compactly as a Hessian allows: sweeps run at the speed of memory.
//!
//! A well-filled column is held in full as 16-bit integers, and any other in single precision with
//! its indices.

mod gram;

pub(in crate::quadratic::coordinate) use gram::GramRoom;

use crate::kernel::{self, Aligned, Fma, vectorized};
use crate::{Result, memory};
use alloc::vec::Vec;

/// From this share of non-zero entries on, vector loops over zeros beat indexed ones.
const FULL_FILL: f64 = 0.1;
/// A full column's length is a multiple of this, so that vector loops have no remainder.
pub(super) const PADDING: usize = 16;
/// The integer for a column's largest value: just within 16 bits.
const FULL_SCALE: f32 = 32_000.0;
/// Keeps the inverse of a unit finite.
const LEAST_UNIT: f32 = 1e-36;
/// `1.5·2²³`. Adding it leaves the nearest integer in the low bits.
const ROUNDER: f32 = 12_582_912.0;

/// Where a column is.
#[derive(Clone, Copy)]
pub(super) enum Stored {
    /// Its values are its integers times the unit.
    Full {
        start: usize,
        unit: f32,
    },
    Indexed {
        start: usize,
        end: usize,
    },
}

impl Default for Stored {
    fn default() -> Self {
        Self::Indexed { start: 0, end: 0 }
    }
}

#[derive(Default)]
pub(super) struct Store {
    integers: Aligned<i16>,
    indices: Vec<u32>,
    values: Vec<f32>,
}

impl Store {
    pub fn clear(&mut self) {
        self.integers.clear();
        self.indices.clear();
        self.values.clear();
    }

    /// About the multiply-adds in one pass.
    pub fn work(&self) -> usize {
        self.integers.len() + self.values.len()
    }

    /// The length must be a multiple of [`PADDING`].
    pub fn push_full(&mut self, values: &[f32]) -> Result<Stored> {
        let start = self.integers.len();
        self.integers.resize(start + values.len())?;
        vectorized!({
            let (unit, round) = rounding(values);
            self.integers[start..]
                .iter_mut()
                .zip(values)
                .for_each(|(out, &value)| *out = round(value));
            Ok(Stored::Full { start, unit })
        })
    }

    /// A column of `length` values, all 0 but those given.
    pub fn push_sparse(
        &mut self,
        indices: &[u32],
        values: &[f32],
        length: usize,
    ) -> Result<Stored> {
        if values.len() as f64 >= FULL_FILL * length as f64 {
            let start = self.integers.len();
            self.integers.resize(start + length)?;
            let ((unit, round), out) = (vectorized!(rounding(values)), &mut self.integers[start..]);
            indices.iter().zip(values).for_each(|(&at, &value)| out[at as usize] = round(value));
            return Ok(Stored::Full { start, unit });
        }
        let start = self.values.len();
        memory::reserve(&mut self.indices, indices.len())?;
        memory::reserve(&mut self.values, values.len())?;
        self.indices.extend_from_slice(indices);
        self.values.extend_from_slice(values);
        Ok(Stored::Indexed { start, end: self.values.len() })
    }

    #[inline(always)]
    pub fn dot(&self, fma: Fma, column: Stored, vector: &[f32]) -> f64 {
        match column {
            Stored::Full { start, unit } => {
                f64::from(unit)
                    * f64::from(kernel::dot_f32(
                        fma,
                        &self.integers[start..][..vector.len()],
                        vector,
                    ))
            }
            Stored::Indexed { start, end } => {
                kernel::gather_dot_f32(&self.indices[start..end], &self.values[start..], vector)
                    .into()
            }
        }
    }

    /// `vector += scale·column`.
    #[inline(always)]
    pub fn add(&self, fma: Fma, column: Stored, scale: f64, vector: &mut [f32]) {
        match column {
            Stored::Full { start, unit } => {
                kernel::add_scaled_f32(
                    fma,
                    vector,
                    (scale * f64::from(unit)) as f32,
                    &self.integers[start..],
                );
            }
            Stored::Indexed { start, end } => {
                kernel::scatter_add_f32(
                    vector,
                    scale as f32,
                    &self.indices[start..end],
                    &self.values[start..],
                );
            }
        }
    }
}

/// The unit in which the largest of these values fills 16 bits, and the rounding to that unit.
#[inline(always)]
fn rounding(values: &[f32]) -> (f32, impl Fn(f32) -> i16 + use<>) {
    // Magnitudes order as their bits do.
    let largest =
        f32::from_bits(values.iter().fold(0, |top: u32, value| top.max(value.abs().to_bits())));
    let unit = (largest / FULL_SCALE).max(LEAST_UNIT);
    let inverse = 1.0 / unit;
    (unit, move |value: f32| (value * inverse + ROUNDER).to_bits() as i16)
}
