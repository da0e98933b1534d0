//! Allocation that fails with an error. Every buffer sized by the input comes from here.
//!
//! The functions that allocate stay out of line: they have hundreds of callers.

use crate::error::exhausted;
use crate::{Error, Result};
use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

/// The error for a failed allocation of `count` items. Without room for its text it is
/// [`exhausted`].
#[cold]
pub(crate) fn refused<T>(count: usize) -> Error {
    const UNITS: [&str; 7] = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
    let bytes = count.saturating_mul(size_of::<T>());
    let power = bytes.max(1).ilog(1024) as usize;
    let (size, unit) = (bytes as f64 / (1u64 << (10 * power)) as f64, UNITS[power]);
    let places = usize::from(power > 0);
    crate::error::error!(
        OutOfMemory,
        "not enough memory for another {size:.places$} {unit}; free some, or use fewer examples, \
         features, classes, lambdas or threads"
    )
}

/// `rows × columns`, or an error where that overflows.
pub(crate) fn area(rows: usize, columns: usize) -> Result<usize> {
    rows.checked_mul(columns)
        .ok_or_else(|| crate::error::error!(TooLarge, "the size {rows} x {columns} overflows"))
}

/// A product that only estimates work, and so may stop at the largest `usize`.
pub(crate) fn work<const N: usize>(factors: [usize; N]) -> usize {
    factors.into_iter().fold(1, usize::saturating_mul)
}

#[inline(never)]
pub(crate) fn with_capacity<T>(capacity: usize) -> Result<Vec<T>> {
    let mut vector = Vec::new();
    vector.try_reserve_exact(capacity).map_err(|_| refused::<T>(capacity))?;
    Ok(vector)
}

#[inline(never)]
pub(crate) fn filled<T: Clone>(length: usize, value: T) -> Result<Vec<T>> {
    let mut vector = with_capacity(length)?;
    vector.resize(length, value);
    Ok(vector)
}

/// Not a call of [`filled`], so that the compiler sees the zero and clears the bytes at once.
#[inline(never)]
pub(crate) fn zeros(length: usize) -> Result<Vec<f64>> {
    let mut vector = with_capacity(length)?;
    vector.resize(length, 0.0);
    Ok(vector)
}

#[inline(never)]
pub(crate) fn copied<T: Copy>(values: &[T]) -> Result<Vec<T>> {
    let mut vector = with_capacity(values.len())?;
    vector.extend_from_slice(values);
    Ok(vector)
}

#[inline(never)]
pub(crate) fn text(source: &str) -> Result<String> {
    let mut copy = String::new();
    copy.try_reserve_exact(source.len()).map_err(|_| refused::<u8>(source.len()))?;
    copy.push_str(source);
    Ok(copy)
}

pub(crate) fn texts(sources: &[impl AsRef<str>]) -> Result<Vec<String>> {
    let mut copies = with_capacity(sources.len())?;
    for source in sources {
        copies.push(text(source.as_ref())?);
    }
    Ok(copies)
}

/// A box of one. Stable Rust can allocate an array fallibly, but not a lone value.
pub(crate) fn boxed<T>(value: T) -> Result<Box<[T; 1]>> {
    collect([value])?.try_into().map_err(|_| exhausted())
}

pub(crate) fn collect<T>(items: impl IntoIterator<Item = T>) -> Result<Vec<T>> {
    let items = items.into_iter();
    let mut vector = with_capacity(items.size_hint().0)?;
    for item in items {
        push(&mut vector, item)?;
    }
    Ok(vector)
}

/// Makes room for `additional` more items, with amortised growth.
#[inline]
pub(crate) fn reserve<T>(vector: &mut Vec<T>, additional: usize) -> Result<()> {
    if additional <= vector.capacity() - vector.len() { Ok(()) } else { grow(vector, additional) }
}

#[inline(never)]
fn grow<T>(vector: &mut Vec<T>, additional: usize) -> Result<()> {
    // A vector that grows at least doubles.
    vector.try_reserve(additional).map_err(|_| {
        refused::<T>(
            vector.len().saturating_add(additional).max(vector.capacity().saturating_mul(2)),
        )
    })
}

#[inline]
pub(crate) fn push<T>(vector: &mut Vec<T>, item: T) -> Result<()> {
    reserve(vector, 1)?;
    vector.push(item);
    Ok(())
}

/// Sets the length; new items are `value` and old ones are kept.
#[inline(never)]
pub(crate) fn resize<T: Clone>(vector: &mut Vec<T>, length: usize, value: T) -> Result<()> {
    reserve(vector, length.saturating_sub(vector.len()))?;
    vector.resize(length, value);
    Ok(())
}

/// Sets the length, and every item to `value`.
#[inline(never)]
pub(crate) fn refill<T: Clone>(vector: &mut Vec<T>, length: usize, value: T) -> Result<()> {
    vector.clear();
    resize(vector, length, value)
}

/// Merges the rising `added` keys into the rising `keys`, each of which has a row of `width` values.
/// `fill` gets the place of each added key among those, and its row.
#[inline(never)]
pub(crate) fn insert_rows(
    keys: &mut Vec<u32>,
    rows: &mut Vec<f64>,
    added: &[u32],
    width: usize,
    mut fill: impl FnMut(usize, &mut [f64]),
) -> Result<()> {
    let (mut held, total) = (keys.len(), keys.len() + added.len());
    resize(keys, total, 0)?;
    resize(rows, area(total, width)?, 0.0)?;
    for (before, &key) in added.iter().enumerate().rev() {
        let at = keys[..held].partition_point(|&old| old < key);
        let to = at + before;
        keys.copy_within(at..held, to + 1);
        rows.copy_within(at * width..held * width, (to + 1) * width);
        keys[to] = key;
        fill(before, &mut rows[to * width..][..width]);
        held = at;
    }
    Ok(())
}

/// [`collect`] for a known number of items, in a loop that can be vectorised.
#[inline(always)]
pub(crate) fn collect_exact<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut vector = with_capacity(items.len())?;
    vector.extend(items);
    Ok(vector)
}
