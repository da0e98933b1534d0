//! The two Lq penalties, as functions of each class's *size* `Σ|w|^q` and of a single weight.

use crate::penalty::Structure;
use crate::penalty::lq::{self, power};

/// Newton's method converges quadratically, so a step under this leaves only rounding.
const LAST_STEP: f64 = 1e-8;
const MOST_STEPS: usize = 100;
/// Below this logarithm a root is lost to underflow.
const LEAST_LOGARITHM: f64 = -600.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub q: f64,
    /// Whether a class costs `½ size²` rather than `size`.
    pub exclusive: bool,
}

impl Shape {
    /// The structure must be concave, or entrywise, which is the case `q = 1`.
    pub fn of(structure: Structure) -> Self {
        match structure {
            Structure::Concave { q, exclusive } => Self { q, exclusive },
            _ => {
                Self { q: 1.0, exclusive: structure != Structure::Entrywise { competition: None } }
            }
        }
    }

    /// The degree of homogeneity.
    pub fn degree(self) -> f64 {
        if self.exclusive { 2.0 * self.q } else { self.q }
    }

    /// `lambda` times the penalty of classes with these sizes.
    pub fn cost(self, lambda: f64, sizes: &[f64]) -> f64 {
        let cost = |&size: &f64| self.strength(lambda, 0.5 * size) * size;
        sizes.iter().map(cost).sum()
    }

    /// The derivative of the cost in a class's size.
    pub fn strength(self, lambda: f64, size: f64) -> f64 {
        if self.exclusive { lambda * size } else { lambda }
    }

    /// The cost of one weight with this factor, in a class whose other weights have size `rest`.
    pub fn coordinate(self, lambda: f64, factor: f64, rest: f64) -> WeightCost {
        let reach = power(factor, self.q);
        let square = if self.exclusive { lambda * reach * reach } else { 0.0 };
        WeightCost { q: self.q, linear: self.strength(lambda, rest.max(0.0)) * reach, square }
    }
}

/// The cost `linear |x|^q + ½ square |x|^(2q)`.
#[derive(Clone, Copy, Debug)]
pub(super) struct WeightCost {
    q: f64,
    linear: f64,
    square: f64,
}

impl WeightCost {
    pub fn cost(self, x: f64) -> f64 {
        let size = power(x, self.q);
        if x == 0.0 { 0.0 } else { size * (self.linear + 0.5 * self.square * size) }
    }

    /// The global minimiser of the model `slope (x − at) + ½ curvature (x − at)² + cost(x)`.
    pub fn prox(self, at: f64, slope: f64, curvature: f64) -> f64 {
        let v = at - slope / curvature;
        if !v.is_finite() {
            return 0.0;
        }
        if self.square == 0.0 {
            return lq::prox_unchecked(v, self.linear / curvature, self.q);
        }
        let beats_zero = |&x: &f64| self.cost(x) < curvature * x * (v - 0.5 * x);
        self.outer_minimum(at, slope, curvature).filter(beats_zero).unwrap_or(0.0)
    }

    /// The model's local minimiser away from zero, if it has one.
    ///
    /// With `x = v eˢ` its equation is `eˢ + a e^((q−1)s) + b e^((2q−1)s) = 1`. The left side is
    /// convex, so Newton's method falls from `s = 0` to the largest root, or shows there is none.
    pub fn outer_minimum(self, at: f64, slope: f64, curvature: f64) -> Option<f64> {
        let (q, v) = (self.q, at - slope / curvature);
        let size = power(v, q);
        let unit = q * (size / v.abs()) / (curvature * v.abs());
        let (a, b) = (self.linear * unit, self.square * size * unit);
        let (mut s, mut r, mut r_to_q) = (0.0, 1.0, 1.0);
        for _ in 0..MOST_STEPS {
            let (first, second) = (a * r_to_q / r, b * r_to_q * r_to_q / r);
            let rise = r + (q - 1.0) * first + (2.0 * q - 1.0) * second;
            let step = (r + first + second - 1.0) / rise;
            s -= step;
            if !(rise > 0.0 && s > LEAST_LOGARITHM) {
                return None;
            }
            r = libm::exp(s);
            if step < LAST_STEP {
                return Some(v * r);
            }
            r_to_q = power(r, q);
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::Shape;
    use crate::random::Random;

    #[test]
    fn no_point_of_a_grid_beats_the_exclusive_prox() {
        let (random, mut zeros) = (&mut Random::new(1), 0);
        for case in 0..500 {
            let shape = Shape { q: [0.5, random.uniform()][case % 2], exclusive: true };
            let rest = if case % 3 == 0 { 0.0 } else { random.uniform() };
            let coordinate = shape.coordinate(2.0 * random.uniform(), 1.0, rest);
            let v = 2.0 * random.normal();
            let model = |x: f64| 0.5 * (x - v) * (x - v) + coordinate.cost(x);
            let x = coordinate.prox(v, 0.0, 1.0);
            zeros += usize::from(x == 0.0);
            for step in 0..=400 {
                assert!(model(x) <= model(v * f64::from(step) / 400.0) + 1e-13, "case {case}");
            }
        }
        assert!((50..450).contains(&zeros));
    }
}
