//! The piecewise-linear proxes, against the same problems solved by sorting in exact arithmetic.

use crate::CASES;
use crate::support::allowed::AGAINST_RATIONAL;
use crate::support::generate::{self, Factor, Pair, Seed, below, decades, near_one, normal, pick};
use crate::support::{check, plain};
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{One, ToPrimitive, Zero};
use proxfit::{Grouping, MixedNorm, Penalty};

/// Numbers as whole multiples of one power of two, so that no fraction needs reducing.
struct Grid(i32);

impl Grid {
    /// A grid that holds these numbers and 1.
    fn of<'a>(values: impl IntoIterator<Item = &'a f64>) -> Self {
        let exponents = values.into_iter().filter(|x| **x != 0.0).map(|&x| parts(x).1);
        Self(exponents.fold(0, i32::min))
    }

    fn magnitude(&self, x: f64) -> BigInt {
        let (mantissa, exponent) = parts(x);
        BigInt::from(mantissa) << (exponent - self.0).max(0)
    }

    fn round(&self, numerator: BigInt, denominator: &BigInt) -> f64 {
        BigRational::new_raw(numerator, denominator << -self.0).to_f64().unwrap()
    }
}

fn parts(x: f64) -> (u64, i32) {
    let (mantissa, exponent, _) = num_traits::Float::integer_decode(x);
    (mantissa, exponent.into())
}

/// `v` soft-thresholded and `v` clipped, correctly rounded, at the level
/// `max_k (gain S_k − radius) / (gain k + cost)`, where `S_k` sums the `k` largest magnitudes.
fn divide_exactly(v: &[f64], gain: f64, cost: f64, radius: f64) -> [Vec<f64>; 2] {
    let (grid, weights) = (Grid::of(v.iter().chain([&radius])), Grid::of(&[gain, cost]));
    let (gain, cost) = (weights.magnitude(gain), weights.magnitude(cost));
    let mut sorted = plain::map(v, f64::abs);
    sorted.sort_by(|a, b| b.total_cmp(a));
    let (mut level, mut sum) = ((BigInt::zero(), BigInt::one()), -grid.magnitude(radius));
    for (index, &a) in sorted.iter().enumerate() {
        sum += grid.magnitude(a);
        let candidate = (&gain * &sum, &gain * (index + 1) + &cost);
        if &candidate.0 * &level.1 > &level.0 * &candidate.1 {
            level = candidate;
        }
    }
    let above = |x: f64| (grid.magnitude(x) * &level.1 - &level.0).max(BigInt::zero());
    let height = grid.round(level.0.clone(), &level.1);
    [
        plain::map(v, |x| grid.round(above(x), &level.1).copysign(x)),
        plain::map(v, |x| x.clamp(-height, height)),
    ]
}

/// Checks every piecewise-linear operator on every group. Errors count against the group's exact
/// answer, however small that is beside `v`; only a radius near `‖v‖₁` is ill-conditioned.
fn compare(v: &[f64], columns: usize, by: Grouping, t: f64, radius: f64) {
    let norm = |p, q| MixedNorm::new(p, q, by).unwrap();
    let run = |change: &dyn Fn(&mut [f64]) -> proxfit::Result<()>| {
        let mut x = v.to_vec();
        change(&mut x).unwrap();
        plain::groups(&x, columns, by)
    };
    let prox = |p, q, strength| run(&|x| Penalty::mixed(norm(p, q)).prox(x, columns, strength));
    let (lasso, exclusive) = (prox(1.0, 1.0, radius), prox(1.0, 2.0, t));
    let (largest, squared_largest) =
        (prox(f64::INFINITY, 1.0, radius), prox(f64::INFINITY, 2.0, t));
    let ball = run(&|x| norm(1.0, f64::INFINITY).project(x, columns, radius));

    for (index, group) in plain::groups(v, columns, by).iter().enumerate() {
        let agree = |actual: &[Vec<f64>], exact: &[f64], name: &str| {
            AGAINST_RATIONAL.all_equal(&actual[index], exact, plain::largest(exact), name);
        };
        let soft = plain::map(group, |x| divide_exactly(&[x], 1.0, 0.0, radius)[1][0]);
        assert_eq!(lasso[index], soft, "the lasso is correctly rounded");
        agree(&exclusive, &divide_exactly(group, t, 1.0, 0.0)[0], "exclusive");
        agree(&squared_largest, &divide_exactly(group, 1.0, t, 0.0)[1], "squared l-infinity");
        let [shrunk, clipped] = divide_exactly(group, 1.0, 0.0, radius);
        agree(&ball, &shrunk, "l1 ball");
        AGAINST_RATIONAL.all_equal(&largest[index], &clipped, plain::largest(group), "l-infinity");
    }
}

#[test]
fn small_matrices_match_exact_arithmetic() {
    check(CASES / 4, |(Pair { v, columns, .. }, Factor(t), by_class): (_, _, bool)| {
        let by = if by_class { Grouping::Class } else { Grouping::Feature };
        compare(&v, columns, by, t, t * plain::largest(&v));
    });
}

/// Long groups take the paths that drop entries and that change pivot on the way.
#[test]
fn long_vectors_match_exact_arithmetic() {
    for seed in 0..60 {
        let g = &mut Seed(seed).generator();
        let (columns, size) = (pick(g, &[1, 1, 2, 5]), pick(g, &[1.0, 1.0, 1e-150, 1e150, 1e305]));
        let length = columns * pick(g, &[256, 301, 2500]).min(5000 / columns);
        let v: Vec<f64> = match below(g, 4) {
            0 => generate::values(g, length, size),
            1 => (0..length).map(|_| size * near_one(g)).collect(),
            2 => (0..length).map(|_| size * decades(g, -8.0, 0.0)).collect(),
            _ => (0..length).map(|_| size * normal(g)).collect(),
        };
        compare(&v, columns, Grouping::Class, decades(g, -5.0, 3.0), size * decades(g, -3.0, 3.0));
    }
}
