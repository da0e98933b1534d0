//! Numbers of 237 bits. The crate's own `exp` and roots are correctly rounded and slow; these
//! are built on its arithmetic, and keep over 200 bits.

use std::sync::LazyLock;

pub type Real = f256::f256;

pub const ZERO: Real = Real::ZERO;
pub const ONE: Real = Real::ONE;

pub fn real(value: f64) -> Real {
    Real::from(value)
}

pub fn sum(terms: impl IntoIterator<Item = Real>) -> Real {
    terms.into_iter().fold(ZERO, |total, term| total + term)
}

pub fn dot(a: &[Real], b: &[Real]) -> Real {
    sum(a.iter().zip(b).map(|(&a, &b)| a * b))
}

pub fn largest(values: impl IntoIterator<Item = Real>) -> Real {
    values.into_iter().reduce(Real::max).unwrap_or(ZERO)
}

fn times_power_of_two(x: Real, exponent: i32) -> Real {
    let count = exponent.unsigned_abs();
    if exponent < 0 { x.div_pow2(count) } else { x.mul_pow2(count) }
}

/// `log₂|x|`, to double precision.
fn log2(x: Real) -> f64 {
    let (_, exponent, (high, low)) = x.as_sign_exp_signif();
    f64::from(exponent) + (high as f64 * 2f64.powi(128) + low as f64).log2()
}

/// Near the nearest double.
pub fn approximate(x: Real) -> f64 {
    if x == ZERO { 0.0 } else { log2(x).exp2() * if x < ZERO { -1.0 } else { 1.0 } }
}

/// `eˣ` for `x ≤ 0`: Taylor's series for a 1,024th of the reduced argument, squared ten times.
pub fn exp(x: Real) -> Real {
    static COEFFICIENTS: LazyLock<Vec<Real>> = LazyLock::new(|| {
        (1..=17)
            .scan(ONE, |term, k| Some(std::mem::replace(term, *term / real(k.into()))))
            .collect()
    });
    if x < real(-1e4) {
        return ZERO;
    }
    let doublings = (approximate(x) / std::f64::consts::LN_2).round();
    let small = (x - real(doublings) * f256::consts::LN_2).div_pow2(10);
    let series = COEFFICIENTS.iter().rev().fold(ZERO, |tail, &term| tail * small + term);
    times_power_of_two((0..10).fold(series, |value, _| value * value), doublings as i32)
}

/// `ln(1 + x)` for `x ≥ 0`, with its relative accuracy near 0.
pub fn ln_1p(x: Real) -> Real {
    if x < real(1e-20) {
        return x * (ONE - x * (real(0.5) - x / real(3.0)));
    }
    (ONE + x).ln()
}

/// A rational exponent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exponent(pub i32, pub i32);

impl Exponent {
    pub const INFINITY: Self = Self(1, 0);

    /// From a multiple of a half, or infinity.
    pub fn new(value: f64) -> Self {
        match value {
            f64::INFINITY => Self::INFINITY,
            _ if value.fract() == 0.0 => Self(value as i32, 1),
            _ => Self((2.0 * value) as i32, 2),
        }
    }

    pub fn dual(self) -> Self {
        Self(self.0, self.0 - self.1)
    }

    pub fn inverse(self) -> Self {
        Self(self.1, self.0)
    }

    pub fn value(self) -> Real {
        real(self.0.into()) / real(self.1.into())
    }

    /// `x` to this power, for `x ≥ 0`. The root comes from Newton's method.
    pub fn raise(self, x: Real) -> Real {
        let whole = |x: Real, count: i32| (0..count).fold(ONE, |product, _| product * x);
        if self.1 == 1 || x == ZERO {
            return whole(x, self.0);
        }
        let (logarithm, degree) = (log2(x) / f64::from(self.1), real(self.1.into()));
        let guess = times_power_of_two(real(logarithm.fract().exp2()), logarithm as i32);
        let improve = |root: Real, _| root + (x / whole(root, self.1 - 1) - root) / degree;
        whole((0..3).fold(guess, improve), self.0)
    }

    /// The lp norm.
    pub fn norm(self, values: impl IntoIterator<Item = Real>) -> Real {
        let sizes = values.into_iter().map(|value| value.abs());
        if self == Self::INFINITY {
            return largest(sizes);
        }
        self.inverse().raise(sum(sizes.map(|size| self.raise(size))))
    }
}

#[test]
fn the_quick_functions_keep_200_bits() {
    let assert_close = |a: Real, b: Real| assert!((a - b).abs() <= b.div_pow2(200), "{a:e}, {b:e}");
    for x in [1e-200, 1e-21, 1e-9, 0.3465, 0.7, 1.0, 41.5, 9e3].map(real) {
        assert_close(exp(-x), (-x).exp());
        assert_close(Exponent(1, 2).raise(x), x.sqrt());
        assert_close(Exponent(2, 3).raise(x), (x * x).cbrt());
    }
}
