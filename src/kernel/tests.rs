//! Every vector width gives the scalar code's bits, and `exp` and `ln` are as accurate as stated.

use super::rows::Combine;
use super::*;
use crate::random::Random;
use alloc::vec::Vec;
use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive, Zero};

fn numbers(count: usize, seed: u64) -> Vec<f64> {
    let mut random = Random::new(seed);
    (0..count).map(|_| random.normal()).collect()
}

/// The results of every dense kernel on two vectors.
#[inline(always)]
fn results(a: &[f64], b: &[f64]) -> Vec<f64> {
    let narrow = |values: &[f64]| -> Vec<f32> {
        values[..values.len() / 16 * 16].iter().map(|&x| x as f32).collect()
    };
    let (mut short, mut out) = (narrow(a), a.to_vec());
    add_scaled(&mut out, 0.3, b);
    add_four(&mut out, [0.1, 0.2, 0.3, 0.4], [a, b, a, b]);
    for value in &mut out {
        *value += exp(-value.abs()) + ln(value.abs()) + ln_1p(value.abs());
    }
    let integers: Vec<i16> = narrow(b).iter().map(|x| (1000.0 * x) as i16).collect();
    add_scaled_f32(&mut short, 0.3, &integers);
    out.extend([
        sum(a),
        dot(a, b),
        largest(a),
        short_sum_of(a, b, |a, b| a * b),
        dot_f32(&integers, &short).into(),
    ]);
    out.extend(dots(a, [a, b, b, a]));
    out
}

#[test]
fn every_vector_width_gives_the_same_bits() {
    for length in (0..70).chain([255, 1000]) {
        let (a, b) = (numbers(length, 1), numbers(length, 2));
        let plain = results(&a, &b);
        assert_eq!(vectorized!(results(&a, &b)), plain);
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = pulp::x86::V3::try_new() {
            let run = avx2.vectorize(
                #[inline(always)]
                || results(&a, &b),
            );
            assert_eq!(run, plain);
        }
        let expected: f64 = a.iter().zip(&b).map(|(a, b)| a * b).sum();
        assert!((dot(&a, &b) - expected).abs() <= f64::EPSILON * (length * length) as f64);
    }
}

#[test]
fn rows_combine_alike_with_and_without_vectors() {
    let (indices, values) = (&[4, 0, 2, 4, 1][..], &numbers(5, 1)[..]);
    for stride in 1..75 {
        let table = &numbers(5 * stride + GATHER_SLACK, 2)[..];
        let (mut wide, mut plain) = (numbers(stride, 3), numbers(stride, 4));
        combine_rows::<false>(indices, values, table, stride, &mut wide);
        Combine::<false> { indices, values, table, stride, out: &mut plain }.without_vectors();
        assert_eq!(wide, plain);
        let last: Vec<f64> = table.iter().skip(stride - 1).step_by(stride).copied().collect();
        assert!((wide[stride - 1] - gather_dot(indices, values, &last)).abs() < 1e-14);
    }
}

#[test]
fn an_aligned_buffer_keeps_its_values_as_it_grows() {
    let mut buffer = Aligned::<i16>::default();
    for length in 1..3000 {
        buffer.resize(length).unwrap();
        assert_eq!((buffer.as_ptr() as usize % 64, buffer[length - 1]), (0, 0));
        buffer[length - 1] = length as i16;
    }
    assert!(buffer.iter().copied().eq(1..3000));
}

/// The reference works in fixed point with this many bits.
const BITS: usize = 256;

fn fixed(x: f64) -> BigInt {
    let (fraction, exponent) = libm::frexp(x);
    (BigInt::from((fraction * 2f64.powi(53)) as i64) << (BITS as i32 + 100 + exponent)) >> 153
}

/// `eˣ` for `x ≥ 0` by its series, all of whose terms are positive.
fn exact_exp(x: &BigInt) -> BigInt {
    let (mut total, mut term) = (BigInt::zero(), BigInt::from(1) << BITS);
    for k in 1u32.. {
        total += &term;
        term = ((term * x) >> BITS) / k;
        if term.is_zero() {
            break;
        }
    }
    total
}

/// `|value·eˣ − 1|` for `x ≥ 0`, or `|value·e⁻ˣ − 1|` if `inverse`.
fn relative_error(value: f64, extra: f64, x: f64, inverse: bool) -> f64 {
    let (power, one) = (exact_exp(&fixed(x)), BigInt::from(1) << BITS);
    let (fraction, exponent) = libm::frexp(value);
    let ratio = match inverse {
        true => ((fixed(value) + fixed(extra)) << BITS) / power,
        false => (fixed(fraction) * power) >> (BITS as i32 - exponent),
    };
    libm::ldexp((ratio - one).abs().to_f64().unwrap(), -(BITS as i32))
}

fn ulp(x: f64) -> f64 {
    x.abs().next_up() - x.abs()
}

#[test]
fn exp_is_within_one_ulp() {
    for x in numbers(1500, 5)
        .iter()
        .map(|z| libm::exp(3.0 * z))
        .filter(|&x| x < 700.0)
        .chain([0.0, 700.0])
    {
        let value = exp(-x);
        assert!(relative_error(value, 0.0, x, false) * value <= ulp(value), "exp(-{x:e})");
    }
    assert_eq!([exp(-701.0), exp(f64::NEG_INFINITY)], [0.0; 2]);
}

/// The relative error of `e` to the power of a logarithm is that logarithm's absolute error.
#[test]
fn logarithms_are_within_one_and_two_ulp() {
    for z in numbers(1500, 6) {
        let x = libm::exp(z * z * z * z * z).clamp(1e-300, 1e300);
        assert!(relative_error(x, 0.0, ln(x).abs(), x > 1.0) <= ulp(ln(x)), "ln({x:e})");
        let small = libm::exp(-8.0 * z.abs());
        assert!(
            relative_error(1.0, small, ln_1p(small), true) <= 2.0 * ulp(ln_1p(small)),
            "ln_1p({small:e})"
        );
    }
    assert_eq!([ln(1.0), ln_1p(0.0), 0.0 * ln(0.0)], [0.0; 3]);
}

#[test]
fn a_tie_for_the_largest_goes_to_the_first() {
    assert_eq!(super::first_largest(&[1.0, 2.0, 2.0]), 1);
}
