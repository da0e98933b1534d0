//! Every vector width gives the same results, and `exp` and `ln` are as accurate as stated.
//!
//! Some tests fuse in software, which the library never does, and which MinGW rounds wrongly.

use super::outer::LowerProducts;
use super::rows::Combine;
use super::tiles::{Combinations, Dots};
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
fn results(fma: Fma, a: &[f64], b: &[f64]) -> Vec<f64> {
    let narrow = |values: &[f64]| -> Vec<f32> {
        values[..values.len() / 16 * 16].iter().map(|&x| x as f32).collect()
    };
    let (mut short, mut out) = (narrow(a), a.to_vec());
    add_scaled(&mut out, 0.3, b);
    add_four(&mut out, [0.1, 0.2, 0.3, 0.4], [a, b, a, b]);
    for value in &mut out {
        *value += exp(fma, -value.abs()) + ln(fma, value.abs()) + ln_1p(fma, value.abs());
    }
    let integers: Vec<i16> = narrow(b).iter().map(|x| (1000.0 * x) as i16).collect();
    add_scaled_f32(fma, &mut short, 0.3, &integers);
    out.extend([
        sum(a),
        dot(a, b),
        largest(a),
        short_sum_of(a, b, |a, b| a * b),
        dot_f32(fma, &integers, &short).into(),
    ]);

    out
}

#[test]
#[cfg_attr(all(windows, target_env = "gnu"), ignore = "needs an exact fma in software")]
fn every_vector_width_gives_the_same_bits() {
    for length in (0..70).chain([255, 1000]) {
        let (a, b) = (numbers(length, 1), numbers(length, 2));
        let plain = results(Fma(true), &a, &b);
        assert_eq!(vectorized!(results(Fma(true), &a, &b)), plain);
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = pulp::x86::V3::try_new() {
            let run = avx2.vectorize(
                #[inline(always)]
                || results(Fma(true), &a, &b),
            );
            assert_eq!(run, plain);
        }
        let expected: f64 = a.iter().zip(&b).map(|(a, b)| a * b).sum();
        assert!((dot(&a, &b) - expected).abs() <= f64::EPSILON * (length * length) as f64);
    }
}

#[test]
#[cfg_attr(all(windows, target_env = "gnu"), ignore = "needs an exact fma in software")]
fn rows_combine_alike_with_and_without_vectors() {
    let (indices, values) = (&[4, 0, 2, 4, 1][..], &numbers(5, 1)[..]);
    for stride in 1..75 {
        let table = &numbers(5 * stride + GATHER_SLACK, 2)[..];
        let (mut wide, mut plain) = (numbers(stride, 3), numbers(stride, 4));
        combine_rows::<false, f64>(indices, values, table, stride, &mut wide);
        Combine::<false, f64> { indices, values, table, stride, out: &mut plain }.without_vectors();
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
#[cfg_attr(all(windows, target_env = "gnu"), ignore = "needs an exact fma in software")]
fn exp_is_within_one_ulp() {
    for fma in [Fma(false), Fma(true)] {
        let exp = |x| exp(fma, x);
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
}

/// The relative error of `e` to the power of a logarithm is that logarithm's absolute error.
#[test]
fn the_rough_logarithm_is_within_its_error() {
    let errors = (-70_000..70_000).map(|step| {
        let exact = f64::from(step) / 100.0;
        (super::rough_ln(libm::exp(exact)) - exact).abs()
    });
    assert!(errors.fold(0.0, f64::max) < super::ROUGH_LN_ERROR && super::rough_ln(0.0) < -700.0);
}

#[test]
fn logarithms_are_within_one_and_two_ulp() {
    for fma in [Fma(false), Fma(true)] {
        let (ln, ln_1p) = (|x| ln(fma, x), |x| ln_1p(fma, x));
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
}

#[test]
fn the_compact_sort_agrees_with_the_library() {
    for length in 0..70 {
        let mut values: Vec<i32> = numbers(length, 7).iter().map(|x| (5.0 * x) as i32).collect();
        let mut expected = values.clone();
        values.sort_compactly_by_key(|&value| value);
        expected.sort_unstable();
        assert_eq!(values, expected);
    }
}

#[test]
fn the_counting_sort_agrees_with_a_stable_one() {
    for length in 0..70 {
        let labels: Vec<u32> = numbers(length, 7).iter().map(|x| (5.0 * x.abs()) as u32).collect();
        let mut rows: Vec<usize> = (0..length).rev().filter(|row| row % 3 != 1).collect();
        let sorted = super::sorted_by_label(&rows, &labels).unwrap();
        rows.sort_by_key(|&row| labels[row]);
        assert_eq!(sorted, rows);
    }
}

#[test]
fn a_tie_for_the_largest_goes_to_the_first() {
    assert_eq!(super::first_largest(&[1.0, 2.0, 2.0]), 1);
}

/// Small whole numbers, whose products and sums are exact in any order and either precision.
fn check_tiles<T: Float + PartialEq + core::fmt::Debug>(simd: impl pulp::Simd) {
    let shapes =
        [(1, 1, 1), (7, 3, 2), (16, 4, 3), (37, 5, 7), (64, 9, 12), (101, 2, 13), (33, 6, 5)];
    for (height, width, count) in shapes {
        let number = |at: usize| (at * at % 11) as f64 - 5.0;
        let table = |length: usize, seed: usize| -> Vec<T> {
            (0..length).map(|at| T::nearest(number(at + seed))).collect()
        };
        let (x, weights, stride) = (table(height * width, 0), table(width * count, 3), height + 2);
        let (columns, others): (Vec<_>, _) = (x.chunks(height).collect(), table(stride * count, 5));

        let mut scores = others.clone();
        let out = Strided { values: &mut scores[..], stride, count };
        simd.vectorize(Combinations {
            columns: &columns,
            weights: &weights,
            weights_stride: count,
            out,
        });
        for (at, score) in scores.iter().enumerate() {
            let (i, k) = (at % stride, at / stride);
            let terms = (0..width)
                .filter(|_| i < height)
                .map(|j| number(j * height + i) * number(j * count + k + 3));
            assert_eq!(*score, T::nearest(number(at + 5) + terms.sum::<f64>()));
        }

        let mut out = weights.clone();
        simd.vectorize(Dots {
            columns: &columns,
            others: Strided { values: &others, stride, count },
            out: &mut out,
        });
        for (at, dot) in out.iter().enumerate() {
            let terms = (0..height)
                .map(|i| number(at / count * height + i) * number(at % count * stride + i + 5));
            assert_eq!(*dot, T::nearest(number(at + 3) + terms.sum::<f64>()));
        }
    }
}

/// Minus the outer products of 7 vectors, on the lower part of 53 rows by 29 columns.
fn lower_products(simd: impl pulp::Simd) -> Vec<f64> {
    let (vectors, mut out) = (numbers(55 * 7, 1), numbers(54 * 29, 2));
    simd.vectorize(LowerProducts {
        out: Strided { values: &mut out, stride: 54, count: 29 },
        height: 53,
        sign: -1.0,
        vectors: Strided { values: &vectors, stride: 55, count: 7 },
        packed: &mut [0.0; 72 * 7],
    });
    out
}

#[test]
#[cfg_attr(all(windows, target_env = "gnu"), ignore = "needs an exact fma in software")]
fn tiles_give_the_matrix_products_at_every_width() {
    fn both(simd: impl pulp::Simd) {
        check_tiles::<f32>(simd);
        check_tiles::<f64>(simd);
        assert_eq!(lower_products(simd), lower_products(pulp::Scalar128b));
    }
    both(pulp::Scalar128b);
    both(pulp::Scalar512b);
    #[cfg(target_arch = "x86_64")]
    {
        pulp::x86::V3::try_new().into_iter().for_each(both);
        pulp::x86::V4::try_new().into_iter().for_each(both);
    }
    #[cfg(target_arch = "aarch64")]
    both(pulp::aarch64::Neon::try_new().unwrap());
}

#[cfg(all(feature = "std", target_arch = "aarch64"))]
#[test]
fn aarch64_runs_neon() {
    assert!(matches!(instructions::widest(), pulp::Arch::Neon(_)));
}
