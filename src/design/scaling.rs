//! Centres and scales the columns, alike on every rank.

use crate::data::Columns;
use crate::error::ensure;
use crate::kernel::{self, vectorized};
use crate::reduction::Reduction;
use crate::{Result, memory};
use alloc::vec::Vec;
use core::ops::Range;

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
    /// Whether it has a value for every example of every rank.
    pub is_full: bool,
    pub is_constant: bool,
}

/// Rewrites the stored values of a `batch` of columns, and adds their scalings to the list.
pub(super) fn normalise(
    columns: &mut Columns,
    batch: Range<usize>,
    (shares, intercept): (&[f64], bool),
    reduction: &dyn Reduction,
    scalings: &mut Vec<Scaling>,
) -> Result<()> {
    let mut extremes = memory::collect(batch.clone().map(|column| extremes(columns, column)))?;
    reduction.max(extremes.as_flattened_mut());
    let mut centred = Vec::new();
    for (column, [largest, has_gaps, most, minus_least]) in batch.zip(extremes) {
        ensure!(
            largest <= LARGEST_VALUE,
            InvalidInput,
            "column {} of x (counting from 0) has a value of size {largest:e}, \
             and the limit is {LARGEST_VALUE:e}; rescale it",
            columns.features()[column]
        );
        let (is_full, values) = (has_gaps == 0.0, columns.get_mut(column).1);
        let is_constant = is_full && most + minus_least <= CONSTANT_SPREAD * largest;
        let scale = vectorized!(shrink_to_unit(values, largest));
        memory::push(scalings, Scaling { centre: 0.0, scale, is_full, is_constant })?;
        // A column with zeros has a mean within about √n deviations of 0, and stays sparse.
        if intercept && is_full && !is_constant {
            memory::push(&mut centred, column)?;
        }
    }
    let centres = centres(columns, &centred, shares, reduction)?;
    let mut sizes = memory::with_capacity(centred.len())?;
    for (&column, &Centre { mean, .. }) in centred.iter().zip(&centres) {
        let values = columns.get_mut(column).1;
        scalings[column].centre = mean * scalings[column].scale;
        sizes.push(vectorized!({
            values.iter_mut().for_each(|value| *value -= mean);
            kernel::largest(values)
        }));
    }
    reduction.max(&mut sizes);
    for (&column, largest) in centred.iter().zip(sizes) {
        let values = columns.get_mut(column).1;
        scalings[column].scale *= vectorized!(shrink_to_unit(values, largest));
    }
    Ok(())
}

/// A column's largest magnitude, 1 if it has gaps, its most and minus its least. The last two are
/// only those of enough values to show that it is not constant.
fn extremes(columns: &Columns, column: usize) -> [f64; 4] {
    let values = columns.get(column).values();
    let largest = vectorized!(kernel::largest(values));
    let (mut least, mut most) = (f64::INFINITY, f64::NEG_INFINITY);
    for &value in values {
        (least, most) = (least.min(value), most.max(value));
        if most - least > 2.0 * CONSTANT_SPREAD * largest {
            break;
        }
    }
    [largest, f64::from(values.len() < columns.height()), most, -least]
}

#[derive(Clone, Copy)]
struct Centre {
    mean: f64,
    variance: f64,
}

impl Centre {
    /// The share of a value within one deviation, and otherwise 0.
    #[inline(always)]
    fn near(self, x: f64, share: f64) -> f64 {
        if (x - self.mean) * (x - self.mean) <= self.variance { share } else { 0.0 }
    }
}

/// The weighted mean of each of some `full` columns, unless outliers have drawn it far from the other
/// values, whose differences it would then round away. In that case it is the mean of those within one
/// deviation of it.
fn centres(
    columns: &Columns,
    full: &[usize],
    shares: &[f64],
    reduction: &dyn Reduction,
) -> Result<Vec<Centre>> {
    macro_rules! weighted {
        ($at:expr, $term:expr) => {
            vectorized!(kernel::sum_of(columns.get(full[$at]).values(), shares, $term))
        };
    }
    let means = reduction.sums((0..full.len()).map(|at| [weighted!(at, |x, share| x * share)]))?;
    let variances = reduction
        .sums((means.iter().enumerate()).map(|(at, &[mean])| {
            [weighted!(at, move |x, share| share * (x - mean) * (x - mean))]
        }))?;
    let pairs = means.iter().zip(&variances);
    let mut centres =
        memory::collect(pairs.map(|(&[mean], &[variance])| Centre { mean, variance }))?;
    let mut doubted = memory::collect(0..full.len())?;
    for _ in 0..MOST_TRIMMINGS {
        let bulks = reduction.sums(doubted.iter().map(|&at| {
            let centre = centres[at];
            [
                weighted!(at, move |x, share| centre.near(x, share)),
                weighted!(at, move |x, share| centre.near(x, share) * x),
            ]
        }))?;
        let scatters = reduction.sums(doubted.iter().zip(&bulks).map(|(&at, &[mass, sum])| {
            let (centre, bulk) = (centres[at], sum / mass);
            [weighted!(at, move |x, share| centre.near(x, share) * (x - bulk) * (x - bulk))]
        }))?;
        let mut moments = bulks.iter().zip(&scatters);
        doubted.retain(|&at| {
            let Some((&[mass, sum], &[scatter])) = moments.next() else { return false };
            let (bulk, mean) =
                (Centre { mean: sum / mass, variance: scatter / mass }, centres[at].mean);
            let is_apart = bulk.variance > 0.0
                && (bulk.mean - mean) * (bulk.mean - mean) > OUTLYING * OUTLYING * bulk.variance;
            centres[at] = if is_apart { bulk } else { centres[at] };
            is_apart
        });
    }
    Ok(centres)
}

/// Divides by a power of two, which is exact, so that the largest value is near 1. Returns it.
#[inline(always)]
fn shrink_to_unit(values: &mut [f64], largest: f64) -> f64 {
    let exponent = libm::frexp(largest).1.max(LEAST_EXPONENT);
    let inverse = libm::ldexp(1.0, -exponent);
    values.iter_mut().for_each(|value| *value *= inverse);
    1.0 / inverse
}
