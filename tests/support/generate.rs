//! Generators and shrinkers that reach what uniform numbers miss: zeros, ties, near-ties, subnormals,
//! magnitudes from 1e-150 to 1e150, and exponents next to 1 and infinity.

use proxfit::{Grouping, MixedNorm};
use quickcheck::{Arbitrary, Gen};

pub fn pick<T: Copy>(g: &mut Gen, choices: &[T]) -> T {
    *g.choose(choices).expect("at least one choice")
}

/// Random bits. A single draw is often an extreme value, so three are mixed.
pub fn bits(g: &mut Gen) -> u64 {
    (0..3).fold(0, |bits, _| {
        (bits ^ u64::arbitrary(g)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
    })
}

/// Uniform on `0..bound`.
pub fn below(g: &mut Gen, bound: usize) -> usize {
    (bits(g) % bound as u64) as usize
}

/// Uniform between `low` and `high`.
pub fn uniform(g: &mut Gen, low: f64, high: f64) -> f64 {
    low + (high - low) * ((bits(g) >> 12) as f64 + 0.5) / (1u64 << 52) as f64
}

/// Standard normal.
pub fn normal(g: &mut Gen) -> f64 {
    (-2.0 * uniform(g, 0.0, 1.0).ln()).sqrt() * uniform(g, 0.0, std::f64::consts::TAU).cos()
}

/// Ten to a uniform power.
pub fn decades(g: &mut Gen, low: f64, high: f64) -> f64 {
    10f64.powf(uniform(g, low, high))
}

pub fn sign(g: &mut Gen) -> f64 {
    pick(g, &[-1.0, 1.0])
}

/// A factor that is 1, or misses it by anything from one ULP to a tenth.
pub fn near_one(g: &mut Gen) -> f64 {
    let miss = decades(g, -16.0, -1.0);
    1.0 + sign(g) * pick(g, &[0.0, f64::EPSILON, miss, miss])
}

/// A positive scale: ordinary, anywhere from 1e-150 to 1e150, or subnormal.
pub fn scale(g: &mut Gen) -> f64 {
    match below(g, 10) {
        0..3 => 1.0,
        3..5 => decades(g, -3.0, 3.0),
        5..8 => decades(g, -150.0, 150.0),
        8 => pick(g, &[1e-150, 1e150]),
        _ => decades(g, -323.0, -307.0),
    }
}

/// Numbers of about the given size, with zeros, ties, near-ties and outliers among them.
pub fn values(g: &mut Gen, length: usize, size: f64) -> Vec<f64> {
    let mut values: Vec<f64> = Vec::new();
    let wild = below(g, 6) == 0;
    for _ in 0..length {
        let earlier = g.choose(&values).copied().unwrap_or(size);
        let magnitude = match below(g, 12) {
            0 | 1 => 0.0,
            2 => earlier,
            3 => earlier * near_one(g),
            4 => size * pick(g, &[1.0, 2.0, 3.0]),
            5 => size * decades(g, -20.0, 0.0),
            6 | 7 if wild => scale(g),
            _ => size * uniform(g, 0.0, 2.0),
        };
        values.push(sign(g) * magnitude);
    }
    values
}

/// An exponent in [1, ∞].
pub fn exponent(g: &mut Gen) -> f64 {
    match below(g, 10) {
        0..4 => pick(g, &[1.0, 2.0, f64::INFINITY]),
        4 | 5 => pick(g, &[1.5, 3.0]),
        6 => 1.0 + decades(g, -16.0, -1.0),
        7 => decades(g, 1.0, 22.0),
        _ => 1.0 + decades(g, -1.0, 1.0),
    }
}

/// An exponent in (0, 1].
pub fn lq_exponent(g: &mut Gen) -> f64 {
    match below(g, 6) {
        0 | 1 => pick(g, &[0.5, 2.0 / 3.0, 1.0]),
        2 => 1.0 - decades(g, -16.0, -1.0),
        3 => decades(g, -12.0, -1.0),
        _ => uniform(g, 0.0, 1.0),
    }
}

/// A shuffle of `0..length`.
pub fn permutation(g: &mut Gen, length: usize) -> Vec<usize> {
    let mut order: Vec<usize> = (0..length).collect();
    (1..length).for_each(|last| order.swap(last, below(g, last + 1)));
    order
}

/// Numbers that are simpler than `x`: 0, 1, its power of ten, and its first two digits.
pub fn simpler(x: f64) -> Vec<f64> {
    let digits = |count: usize| format!("{x:.count$e}").parse().expect("a number");
    let power = format!("1{}", &format!("{:.0e}", x.abs())[1..]).parse().unwrap_or(1.0);
    let ladder = [0.0, 1.0, power, digits(1)];
    ladder.into_iter().take_while(|&rung| rung != x).filter(|rung: &f64| rung.is_finite()).collect()
}

/// Two row-major matrices of one shape. The second is often close to the first.
#[derive(Clone, Debug)]
pub struct Pair {
    pub v: Vec<f64>,
    pub other: Vec<f64>,
    pub columns: usize,
}

impl Pair {
    fn keeping(&self, columns: usize, keep: impl Fn(usize) -> bool) -> Self {
        let part = |all: &[f64]| (0..all.len()).filter(|&at| keep(at)).map(|at| all[at]).collect();
        Self { v: part(&self.v), other: part(&self.other), columns }
    }
}

impl Arbitrary for Pair {
    fn arbitrary(g: &mut Gen) -> Self {
        let (rows, columns) = (pick(g, &[1, 2, 2, 3, 3, 4, 5, 10]), pick(g, &[1, 2, 2, 3, 3, 4]));
        let size = scale(g);
        let v = values(g, rows * columns, size);
        let other = match below(g, 3) {
            0 => v.iter().map(|x| x * near_one(g)).collect(),
            _ => values(g, v.len(), size),
        };
        Self { v, other, columns }
    }

    /// Drops a row or a column, or simplifies an entry.
    fn shrink(&self) -> Box<dyn Iterator<Item = Self>> {
        let (rows, columns) = (self.v.len() / self.columns, self.columns);
        let mut smaller = Vec::new();
        for row in (0..rows).filter(|_| rows > 1) {
            smaller.push(self.keeping(columns, |at| at / columns != row));
        }
        for column in (0..columns).filter(|_| columns > 1) {
            smaller.push(self.keeping(columns - 1, |at| at % columns != column));
        }
        let both = [self.v.as_slice(), &self.other].concat();
        for at in 0..both.len() {
            for x in simpler(both[at]) {
                let mut v = both.clone();
                v[at] = x;
                smaller.push(Self { other: v.split_off(self.v.len()), v, columns });
            }
        }
        Box::new(smaller.into_iter())
    }
}

/// Any mixed norm.
#[derive(Clone, Copy)]
pub struct AnyNorm(pub MixedNorm);

impl std::fmt::Debug for AnyNorm {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "p = {:?}, q = {:?}, by {}", self.0.p(), self.0.q(), self.0.by())
    }
}

impl Arbitrary for AnyNorm {
    fn arbitrary(g: &mut Gen) -> Self {
        let p = exponent(g);
        let q = if below(g, 12) == 0 { p } else { exponent(g) };
        Self(
            MixedNorm::new(p, q, pick(g, &[Grouping::Class, Grouping::Feature]))
                .expect("good exponents"),
        )
    }

    fn shrink(&self) -> Box<dyn Iterator<Item = Self>> {
        let (p, q, by) = (self.0.p(), self.0.q(), self.0.by());
        let ladder = |x: f64| {
            [2.0, 1.0, f64::INFINITY, 3.0, 1.5].into_iter().take_while(move |&rung| rung != x)
        };
        let pairs = ladder(p).map(move |p| (p, q)).chain(ladder(q).map(move |q| (p, q)));
        Box::new(pairs.map(move |(p, q)| Self(MixedNorm::new(p, q, by).expect("good exponents"))))
    }
}

/// Declares a number with a generator of its own. It shrinks to simpler ones that are `allowed`.
macro_rules! number {
    ($(#[$doc:meta])* $name:ident, $generate:expr, $allowed:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name(pub f64);

        impl Arbitrary for $name {
            fn arbitrary(g: &mut Gen) -> Self {
                Self(($generate)(g))
            }

            fn shrink(&self) -> Box<dyn Iterator<Item = Self>> {
                Box::new(simpler(self.0).into_iter().filter($allowed).map(Self))
            }
        }
    };
}

number!(
    /// A number of either sign and any scale, or zero.
    Scalar,
    |g: &mut Gen| { let size = scale(g); values(g, 1, size)[0] },
    |_| true
);
number!(
    /// A positive factor: near 1, moderate, tiny or huge.
    Factor,
    |g: &mut Gen| match below(g, 8) {
        0 => near_one(g),
        1..5 => decades(g, -2.0, 0.5),
        5 | 6 => decades(g, -20.0, 20.0),
        _ => decades(g, -150.0, 150.0),
    },
    |&x| x > 0.0
);
number!(
    /// An exponent in (0, 1].
    LqExponent,
    lq_exponent,
    |&q| q > 0.0 && q <= 1.0
);

/// A seed for what a property draws itself. It does not shrink.
#[derive(Clone, Copy, Debug)]
pub struct Seed(pub u64);

impl Seed {
    pub fn generator(self) -> Gen {
        Gen::from_size_and_seed(8, self.0)
    }
}

impl Arbitrary for Seed {
    fn arbitrary(g: &mut Gen) -> Self {
        Self(bits(g))
    }
}
