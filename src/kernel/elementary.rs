//! `exp` and `ln` without branches or tables, so that loops over them vectorise.

use super::Fma;
use core::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

/// ln 2 in two parts. The first has 32 significant bits, so its product with an exponent is exact.
const LN_2_HIGH: f64 = f64::from_bits(0x3fe6_2e42_fee0_0000);
const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
/// 1.5·2⁵²: adding it rounds to an integer, which then sits in the low bits.
const ROUNDER: f64 = 6_755_399_441_055_744.0;

/// The polynomial with these coefficients, from the constant up.
#[inline(always)]
fn cubic(fma: Fma, x: f64, [a, b, c, d]: [f64; 4]) -> f64 {
    fma.of(x * x, fma.of(x, d, c), fma.of(x, b, a))
}

/// `eˣ` for `x ≤ 0`, within 1 ULP; 0 below −700, so that no subnormal slows later loops.
///
/// With `x = k ln 2 + r` and `|r| ≤ ½ ln 2`, Taylor's series of degree 13 is off by under 5·10⁻¹⁸.
#[inline(always)]
pub(crate) fn exp(fma: Fma, x: f64) -> f64 {
    let shifted = fma.of(x, LOG2_E, ROUNDER);
    let k = shifted - ROUNDER;
    let r = fma.of(k, -LN_2_LOW, fma.of(k, -LN_2_HIGH, x));
    let (r2, r4) = (r * r, (r * r) * (r * r));
    // Estrin's scheme, for (eʳ − 1 − r)/r².
    let low = cubic(fma, r, [1.0 / 2.0, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0]);
    let middle = cubic(fma, r, [1.0 / 720.0, 1.0 / 5040.0, 1.0 / 40320.0, 1.0 / 362_880.0]);
    let high = cubic(
        fma,
        r,
        [1.0 / 3_628_800.0, 1.0 / 39_916_800.0, 1.0 / 479_001_600.0, 1.0 / 6_227_020_800.0],
    );
    let near_one = 1.0 + fma.of(r2, fma.of(r4, fma.of(r4, high, middle), low), r);
    let value = f64::from_bits(near_one.to_bits().wrapping_add(shifted.to_bits() << 52));
    if x < -700.0 { 0.0 } else { value }
}

/// `ln x` for normal positive `x`, within 1 ULP. Zero gives about −709, so `0·ln 0` is 0.
///
/// With `x = 2ᵏ(1 + f)`, `1 + f` within a factor √2 of 1, and `s = f/(2 + f)`:
/// `ln(1 + f) = 2 atanh s = f − s(f − T)`, where `T = Σ 2s²ʲ/(2j + 1)`.
#[inline(always)]
pub(crate) fn ln(fma: Fma, x: f64) -> f64 {
    const ONE: u64 = 1.0f64.to_bits();
    let biased = x.to_bits().wrapping_add(ONE - FRAC_1_SQRT_2.to_bits()) >> 52;
    let k = f64::from_bits(ROUNDER.to_bits() + biased) - (ROUNDER + 1023.0);
    let f = f64::from_bits(x.to_bits().wrapping_sub(biased << 52).wrapping_add(ONE)) - 1.0;
    let s = f / (2.0 + f);
    let z = s * s;
    let z4 = (z * z) * (z * z);
    let low = cubic(fma, z, [2.0 / 3.0, 2.0 / 5.0, 2.0 / 7.0, 2.0 / 9.0]);
    let middle = cubic(fma, z, [2.0 / 11.0, 2.0 / 13.0, 2.0 / 15.0, 2.0 / 17.0]);
    let tail = z * fma.of(z4, fma.of(z4, fma.of(z, 2.0 / 21.0, 2.0 / 19.0), middle), low);
    // s·f = h − s·h with h = f²/2 keeps the division's rounding out of the leading terms.
    let h = 0.5 * f * f;
    fma.of(k, LN_2_HIGH, f - (h - fma.of(s, h + tail, k * LN_2_LOW)))
}

/// The most by which [`rough_ln`] is off.
pub(crate) const ROUGH_LN_ERROR: f64 = 1e-3;

/// `ln x` for normal positive `x`, with no division. Zero gives about −709.
///
/// With `x = 2ᵏ(1 + f)` and `0 ≤ f < 1`, a cubic in `f` meets `ln(1 + f)` at both ends.
#[inline(always)]
pub(crate) fn rough_ln(x: f64) -> f64 {
    const FRACTION: u64 = (1 << 52) - 1;
    const BENDS: [f64; 2] = [0.2931, -0.1103];
    let k = f64::from_bits(ROUNDER.to_bits() + (x.to_bits() >> 52)) - (ROUNDER + 1023.0);
    let f = f64::from_bits(x.to_bits() & FRACTION | 1.0f64.to_bits()) - 1.0;
    LN_2 * (k + f) + f * (1.0 - f) * (BENDS[0] + BENDS[1] * f)
}

/// `ln(1 + x)` for `x > −1`, within 2 ULP: the second term restores what `1 + x` rounded away.
#[inline(always)]
pub(crate) fn ln_1p(fma: Fma, x: f64) -> f64 {
    let rounded = 1.0 + x;
    ln(fma, rounded) + (x - (rounded - 1.0)) / rounded
}
