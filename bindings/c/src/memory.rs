//! Allocation that fails with an error.

use crate::error::{Error, Result};
use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

pub(crate) fn with_capacity<T>(capacity: usize) -> Result<Vec<T>> {
    let mut vector = Vec::new();
    vector.try_reserve_exact(capacity).map_err(|_| Error::exhausted())?;
    Ok(vector)
}

pub(crate) fn copied<T: Copy>(values: &[T]) -> Result<Vec<T>> {
    let mut vector = with_capacity(values.len())?;
    vector.extend_from_slice(values);
    Ok(vector)
}

pub(crate) fn zeros(length: usize) -> Result<Vec<f64>> {
    let mut vector = with_capacity(length)?;
    vector.resize(length, 0.0);
    Ok(vector)
}

pub(crate) fn collect<T>(items: impl ExactSizeIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut vector = with_capacity(items.len())?;
    for item in items {
        vector.push(item?);
    }
    Ok(vector)
}

pub(crate) fn text(source: impl fmt::Display) -> Result<String> {
    struct Writer(String);
    impl fmt::Write for Writer {
        fn write_str(&mut self, piece: &str) -> fmt::Result {
            self.0.try_reserve(piece.len()).map_err(|_| fmt::Error)?;
            self.0.write_str(piece)
        }
    }
    let mut writer = Writer(String::new());
    fmt::write(&mut writer, format_args!("{source}")).map_err(|_| Error::exhausted())?;
    Ok(writer.0)
}

/// The text with a NUL after it.
pub(crate) fn c_text(source: impl fmt::Display) -> Result<String> {
    text(format_args!("{source}\0"))
}

/// Moves a value to the heap, for [`free`] to end.
pub(crate) fn handle<T>(value: T) -> Result<*mut T> {
    let mut vector = with_capacity(1)?;
    vector.push(value);
    // A slice of one has the layout of its item, and an exact vector is not reallocated.
    Ok(Box::into_raw(vector.into_boxed_slice()).cast())
}

pub(crate) unsafe fn free<T>(handle: *mut T) {
    if !handle.is_null() {
        drop(unsafe { Box::from_raw(handle) });
    }
}
