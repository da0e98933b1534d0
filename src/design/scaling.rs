//! Centres and scales one column.

use crate::Result;
use crate::error::ensure;
use crate::kernel::{self, vectorized};

/// A column is constant if its values differ by at most this share of their size: a few roundings.
const CONSTANT_SPREAD: f64 = 16.0 * f64::EPSILON;

/// A mean is the outliers' if it lies this many of the other values' deviations from them.
const OUTLYING: f64 = 100.0;
/// Outliers of up to so many different sizes are set aside in turn.
const MOST_TRIMMINGS: usize = 4;

/// No value is larger, so that a centred column's scale and its inverse are both normal numbers.
const LARGEST_VALUE: f64 = 1e307;
/// Nor does a smaller power of two scale a column.
const LEAST_EXPONENT: i32 = -1000;

/// The caller's column is `centre + scale·x`. The scale is a power of two.
#[derive(Clone, Copy)]
pub(super) struct Scaling {
    pub centre: f64,
    pub scale: f64,
    pub is_constant: bool,
}

/// Rewrites the stored values of the caller's column `index`. `shares` is given if it has one for
/// every example.
pub(super) fn normalise(
    index: u32,
    values: &mut [f64],
    shares: Option<&[f64]>,
    intercept: bool,
) -> Result<Scaling> {
    let largest = vectorized!(kernel::largest(values));
    ensure!(
        largest <= LARGEST_VALUE,
        InvalidInput,
        "column {index} of x (counting from 0) has a value of size {largest:e}, \
         and the limit is {LARGEST_VALUE:e}; rescale it"
    );
    let is_constant = shares.is_some() && is_constant(values);
    let (mut centre, mut scale) = (0.0, vectorized!(shrink_to_unit(values, largest)));
    // A column with zeros has a mean within about √n deviations of 0, and stays sparse.
    if let Some(shares) = shares.filter(|_| intercept && !is_constant) {
        vectorized!({
            let mean = centre_of(values, shares);
            values.iter_mut().for_each(|value| *value -= mean);
            centre = mean * scale;
            scale *= shrink_to_unit(values, kernel::largest(values));
        });
    }
    Ok(Scaling { centre, scale, is_constant })
}

fn is_constant(values: &[f64]) -> bool {
    let (mut least, mut most) = (values[0], values[0]);
    values.iter().all(|&value| {
        (least, most) = (least.min(value), most.max(value));
        most - least <= CONSTANT_SPREAD * values[0].abs()
    })
}

/// The weighted mean, unless outliers have drawn it far from the other values, whose differences
/// it would then round away. In that case it is the mean of those within one deviation of it.
#[inline(always)]
fn centre_of(values: &[f64], shares: &[f64]) -> f64 {
    let mut centre = kernel::dot(values, shares);
    let mut variance =
        kernel::sum_of(values, shares, |x, share| share * (x - centre) * (x - centre));
    for _ in 0..MOST_TRIMMINGS {
        let (mean, reach) = (centre, variance);
        let near = |x: f64, share: f64| if (x - mean) * (x - mean) <= reach { share } else { 0.0 };
        let mass = kernel::sum_of(values, shares, near);
        let bulk = kernel::sum_of(values, shares, |x, share| near(x, share) * x) / mass;
        let scatter =
            kernel::sum_of(values, shares, |x, share| near(x, share) * (x - bulk) * (x - bulk))
                / mass;
        if !(scatter > 0.0 && (bulk - mean) * (bulk - mean) > OUTLYING * OUTLYING * scatter) {
            break;
        }
        (centre, variance) = (bulk, scatter);
    }
    centre
}

/// Divides by a power of two, which is exact, so that the largest value is near 1. Returns it.
#[inline(always)]
fn shrink_to_unit(values: &mut [f64], largest: f64) -> f64 {
    let exponent = libm::frexp(largest).1.max(LEAST_EXPONENT);
    let inverse = libm::ldexp(1.0, -exponent);
    values.iter_mut().for_each(|value| *value *= inverse);
    1.0 / inverse
}
