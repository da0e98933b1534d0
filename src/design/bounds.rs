//! The interval in which a feature's weights must lie.

/// A weight within this share of a bound is on it, but for the rounding of its step.
const ROUNDING: f64 = 16.0 * f64::EPSILON;

/// `lower ≤ 0 ≤ upper`. Either may be infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub lower: f64,
    pub upper: f64,
}

impl Bounds {
    pub const NONE: Self = Self { lower: f64::NEG_INFINITY, upper: f64::INFINITY };
    pub const ZERO: Self = Self { lower: 0.0, upper: 0.0 };

    /// For weights that are so many times as large. It is exact for a power of two, but for underflow.
    pub fn times(self, scale: f64) -> Self {
        let scaled =
            |bound: f64| Some(bound * scale).filter(|bound| bound.abs() >= f64::MIN_POSITIVE);
        Self { lower: scaled(self.lower).unwrap_or(0.0), upper: scaled(self.upper).unwrap_or(0.0) }
    }

    /// The size of the bound on the side of `direction`.
    #[inline(always)]
    pub fn reach(self, direction: f64) -> f64 {
        if direction < 0.0 { -self.lower } else { self.upper }
    }

    /// The nearest weight within the bounds, and exactly the bound for one that is on it.
    #[inline(always)]
    pub fn snap(self, weight: f64) -> f64 {
        match weight {
            _ if weight >= (1.0 - ROUNDING) * self.upper => self.upper,
            _ if weight <= (1.0 - ROUNDING) * self.lower => self.lower,
            _ => weight,
        }
    }

    /// Whether a weight can move both ways.
    #[inline(always)]
    pub fn surround(self, weight: f64) -> bool {
        (1.0 - ROUNDING) * self.lower < weight && weight < (1.0 - ROUNDING) * self.upper
    }

    /// Clears the entries of a gradient that push a weight past a bound of 0, which holds it at no cost.
    #[inline(always)]
    pub fn mask(self, gradient: &mut [f64]) {
        if self.lower == 0.0 || self.upper == 0.0 {
            gradient.iter_mut().for_each(|g| *g = if self.reach(-*g) == 0.0 { 0.0 } else { *g });
        }
    }
}
