//! The lp norm of one vector, and its dual maximiser, at any scale.

use crate::kernel::max;

/// A sum of squares in this range has lost nothing to overflow or underflow.
pub(super) const SAFE_SQUARES: core::ops::Range<f64> = 1e-280..f64::INFINITY;

/// An exponent in [1, ∞]. It keeps its conjugate, so that the dual of the dual is exact.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Exponent {
    value: f64,
    conjugate: f64,
}

impl PartialEq for Exponent {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl Exponent {
    pub const ONE: Self = Self::new(1.0);
    pub const TWO: Self = Self::new(2.0);
    pub const INFINITY: Self = Self::new(f64::INFINITY);

    pub const fn new(value: f64) -> Self {
        let conjugate = if value.is_finite() { value / (value - 1.0) } else { 1.0 };
        Self { value, conjugate }
    }

    pub fn get(self) -> f64 {
        self.value
    }

    pub fn dual(self) -> Self {
        Self { value: self.conjugate, conjugate: self.value }
    }

    /// `(Σ |x|^p)^(1/p)`, with no overflow or underflow on the way.
    pub fn norm(self, values: impl Iterator<Item = f64> + Clone) -> f64 {
        if self == Self::ONE {
            return values.fold(0.0, |sum, x| sum + x.abs());
        }
        if self == Self::INFINITY {
            return values.fold(0.0, |top, x| max(x.abs(), top));
        }
        if self == Self::TWO {
            let squares = values.clone().fold(0.0, |sum, x| sum + x * x);
            if SAFE_SQUARES.contains(&squares) {
                return libm::sqrt(squares);
            }
        }
        // Powers are taken relative to the largest entry so far: one pass, since `values` may be
        // costly.
        let (mut top, mut powers) = (0.0, 0.0);
        for size in values.map(f64::abs).filter(|&size| size > 0.0) {
            if size < top {
                powers += libm::pow(size / top, self.value);
            } else if size == top {
                powers += 1.0;
            } else {
                (top, powers) = (size, 1.0 + powers * libm::pow(top / size, self.value));
            }
        }
        top * libm::pow(powers, 1.0 / self.value)
    }

    /// The norm of all the values of some rows. No sum is longer than a row or a column.
    pub fn norm_of_rows<Row>(self, rows: impl Iterator<Item = Row> + Clone) -> f64
    where
        Row: Iterator<Item = f64> + Clone,
    {
        if self == Self::TWO {
            let squares: f64 = rows.clone().map(|row| row.fold(0.0, |sum, x| sum + x * x)).sum();
            if SAFE_SQUARES.contains(&squares) {
                return libm::sqrt(squares);
            }
        }
        self.norm(rows.map(|row| self.norm(row)))
    }

    /// Replaces `v` by `sign(v) (|v| / ‖v‖)^(p − 1)`, or by its limit.
    pub fn maximise(self, v: &mut [f64]) {
        let largest = largest(v);
        if self == Self::INFINITY {
            let first = v.iter().position(|x| x.abs() == largest && largest > 0.0);
            for (at, x) in v.iter_mut().enumerate() {
                *x = if Some(at) == first { x.signum() } else { 0.0 };
            }
            return;
        }
        // Powers of ratios to the largest entry: a rounded norm would not survive a large p.
        let mut powers = 0.0;
        for x in v.iter_mut().filter(|x| **x != 0.0) {
            let ratio = x.abs() / largest;
            let slope = libm::pow(ratio, self.value - 1.0);
            powers += slope * ratio;
            *x = slope.copysign(*x);
        }
        let length = libm::pow(powers, 1.0 / self.conjugate);
        v.iter_mut().filter(|x| **x != 0.0).for_each(|x| *x /= length);
    }
}

/// The largest magnitude, or 0.
pub(crate) fn largest(v: &[f64]) -> f64 {
    v.iter().fold(0.0, |top, x| max(x.abs(), top))
}

/// A normal power of two that brings `largest` as near to 1 as one can.
pub(crate) fn unit_scale(largest: f64) -> f64 {
    libm::ldexp(1.0, -libm::frexp(largest).1.clamp(-1022, 1022))
}

/// `magnitude` with the sign of `like`; positive zero unless `magnitude` is above 0.
#[inline(always)]
pub(crate) fn signed(magnitude: f64, like: f64) -> f64 {
    // Adding zero turns −0 into +0, with no branch.
    max(magnitude, 0.0).copysign(like) + 0.0
}

/// `ln(a / b)`, also where the quotient is out of range.
pub(crate) fn log_ratio(a: f64, b: f64) -> f64 {
    let ratio = a / b;
    if ratio.is_normal() { libm::log(ratio) } else { libm::log(a) - libm::log(b) }
}
