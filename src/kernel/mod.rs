//! Inner loops.
//!
//! Most are plain Rust with a fixed order of operations, compiled once for each instruction set by
//! [`vectorized!`], or by [`fused!`] where they multiply and add in one step.

mod aligned;
mod arrays;
mod compensated;
mod dense;
mod elementary;
mod float;
mod fused;
mod instructions;
mod outer;
mod rows;
mod sort;
mod sparse;
#[cfg(test)]
mod tests;
mod tiles;

pub(crate) use aligned::Aligned;
pub(crate) use arrays::AsArrays;
pub(crate) use compensated::{Sum, accurate_sum_of};
pub(crate) use dense::{
    LANES, add_four, add_scaled, add_scaled_f32, dot, dot_f32, fold, largest,
    raise_to_column_maxima, short_sum_of, square_roots, sum, sum_of,
};
pub(crate) use elementary::{ROUGH_LN_ERROR, exp, ln, ln_1p, rough_ln};
pub(crate) use float::Float;
pub(crate) use fused::{Fma, dispatch_fused, fused};
pub(crate) use outer::add_lower_products;
pub(crate) use rows::{GATHER_SLACK, SINGLE_LANES, combine_rows};
pub(crate) use sort::{SortCompactly, sorted_by_label};
pub(crate) use sparse::{
    gather_dot, gather_dot_f32, gather_dot_integers, gather_dot_mixed, scatter_add_f32,
};
pub(crate) use tiles::{DOTS_JOINS, DOTS_LANES, Strided, add_combinations, add_dots};

/// Examples that are transposed at a time, which keeps both layouts' lines in cache.
pub(crate) const TRANSPOSED: usize = 64;

/// Evaluates an expression with the widest vector instructions that the processor has. Only code
/// inlined into it gains from them. What it captures is read through a reference, which can keep a
/// loop scalar; so cut slices to length inside it, and pass numbers to an inlined function.
macro_rules! vectorized {
    ($body:expr) => {
        $crate::kernel::dispatch(
            #[inline(always)]
            || $body,
        )
    };
}

pub(crate) use vectorized;

/// The bound makes the closure `FnOnce`. Any other kind is called through a shim that is not
/// inlined, and so is compiled without the wider instructions.
#[inline(always)]
pub(crate) fn dispatch<R>(body: impl FnOnce() -> R) -> R {
    instructions::widest().dispatch(body)
}

/// The larger of two numbers, as one vector instruction: `b` if either is NaN.
#[inline(always)]
pub(crate) fn max(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// The position of the largest value; the first, in a tie.
pub(crate) fn first_largest(values: &[f64]) -> usize {
    (1..values.len()).fold(0, |top, k| if values[k] > values[top] { k } else { top })
}

/// The smaller of two numbers, as one vector instruction: `b` if either is NaN.
#[inline(always)]
pub(crate) fn min(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}
