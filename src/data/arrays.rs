//! The borrowed arrays behind a matrix: indices of any width, and values of either precision.

use core::ops::Range;

/// Borrowed sparse indices of any common width. Slices convert with `into()`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Indices<'a> {
    I32(&'a [i32]),
    U32(&'a [u32]),
    I64(&'a [i64]),
    U64(&'a [u64]),
    Usize(&'a [usize]),
}

/// Runs `$body` on the slice, compiled once for each width.
macro_rules! with_slice {
    ($indices:expr, $slice:ident => $body:expr) => {
        match $indices {
            Indices::I32($slice) => $body,
            Indices::U32($slice) => $body,
            Indices::I64($slice) => $body,
            Indices::U64($slice) => $body,
            Indices::Usize($slice) => $body,
        }
    };
}

macro_rules! indices_from {
    ($($variant:ident: $width:ty),+) => {$(
        impl<'a> From<&'a [$width]> for Indices<'a> {
            fn from(slice: &'a [$width]) -> Self {
                Self::$variant(slice)
            }
        }

        impl<'a> From<&'a alloc::vec::Vec<$width>> for Indices<'a> {
            fn from(vector: &'a alloc::vec::Vec<$width>) -> Self {
                Self::$variant(vector)
            }
        }

        impl<'a, const N: usize> From<&'a [$width; N]> for Indices<'a> {
            fn from(array: &'a [$width; N]) -> Self {
                Self::$variant(array)
            }
        }
    )+};
}

indices_from!(I32: i32, U32: u32, I64: i64, U64: u64, Usize: usize);

impl Indices<'_> {
    pub(super) fn len(self) -> usize {
        with_slice!(self, slice => slice.len())
    }

    pub(super) fn get(self, at: usize) -> i128 {
        with_slice!(self, slice => slice[at] as i128)
    }

    pub(super) fn part(self, span: Range<usize>) -> Self {
        with_slice!(self, slice => slice[span].into())
    }

    pub(super) fn first_outside(self, bound: usize) -> Option<usize> {
        with_slice!(self, slice => slice.iter().position(|&i| i as u128 >= bound as u128))
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Values<'a> {
    Double(&'a [f64]),
    Single(&'a [f32]),
}

/// Runs `$body` on the slice, compiled once for each precision.
macro_rules! with_values {
    ($values:expr, $slice:ident => $body:expr) => {
        match $values {
            Values::Double($slice) => $body,
            Values::Single($slice) => $body,
        }
    };
}

impl Values<'_> {
    pub(super) fn len(self) -> usize {
        with_values!(self, slice => slice.len())
    }

    pub(super) fn part(self, span: Range<usize>) -> Self {
        match self {
            Self::Double(slice) => Self::Double(&slice[span]),
            Self::Single(slice) => Self::Single(&slice[span]),
        }
    }
}

pub(super) use {with_slice, with_values};
