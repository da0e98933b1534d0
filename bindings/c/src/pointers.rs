//! From the caller's pointers to references, with every check that can be made.
//!
//! A call takes all of its outputs before it writes any, so that a failure changes none of them.

use crate::error::{Result, ensure, error};
use crate::memory;
use core::ffi::{CStr, c_char, c_int};
use core::fmt::Display;
use core::mem::MaybeUninit;

fn check<T>(name: impl Display, pointer: *const T, count: usize) -> Result {
    let fits = count <= isize::MAX as usize / size_of::<T>();
    ensure!(fits, PROXFIT_ERROR_TOO_LARGE, "the size of {name}, {count} items, overflows");
    ensure!(!pointer.is_null(), PROXFIT_ERROR_INPUT, "{name} is NULL");
    ensure!(pointer.is_aligned(), PROXFIT_ERROR_INPUT, "{name} is not aligned for its type");
    Ok(())
}

pub(crate) unsafe fn read<'a, T>(name: &str, pointer: *const T) -> Result<&'a T> {
    check(name, pointer, 1)?;
    Ok(unsafe { &*pointer })
}

pub(crate) unsafe fn change<'a, T>(name: &str, pointer: *mut T) -> Result<&'a mut T> {
    check(name, pointer, 1)?;
    Ok(unsafe { &mut *pointer })
}

pub(crate) unsafe fn output<'a, T>(name: &str, pointer: *mut T) -> Result<&'a mut MaybeUninit<T>> {
    unsafe { change(name, pointer.cast()) }
}

/// Checks the output, then computes its value.
pub(crate) unsafe fn give<T>(name: &str, out: *mut T, value: impl FnOnce() -> Result<T>) -> Result {
    unsafe { output(name, out) }?.write(value()?);
    Ok(())
}

/// Checks the output, then makes a new handle for it.
pub(crate) unsafe fn give_new<T>(
    name: &str,
    out: *mut *mut T,
    value: impl FnOnce() -> Result<T>,
) -> Result {
    unsafe { give(name, out, || memory::handle(value()?)) }
}

/// A struct that starts with a `size` field, and may gain fields at its end. All of them are numbers
/// or pointers, for which zero bytes are a value.
pub(crate) trait Growing: Sized {
    /// Its size in the first release that had it.
    const FIRST_SIZE: usize = size_of::<Self>();
}

/// The size that the caller gave a struct. Only that much of it may be touched.
unsafe fn size_given<T: Growing>(name: &str, pointer: *const T) -> Result<usize> {
    /// Anything larger is a field that was never set.
    const LARGEST: usize = 4096;
    check(name, pointer, 1)?;
    let size = unsafe { pointer.cast::<usize>().read() };
    ensure!(
        (T::FIRST_SIZE..=LARGEST).contains(&size),
        PROXFIT_ERROR_INPUT,
        "{name}->size is {size}; set it to the struct's sizeof, {}",
        size_of::<T>()
    );
    Ok(size)
}

/// A copy of an input struct. The fields that the caller's header lacks are 0.
pub(crate) unsafe fn read_sized<T: Growing>(name: &str, pointer: *const T) -> Result<T> {
    let size = unsafe { size_given(name, pointer) }?;
    ensure!(
        size <= size_of::<T>(),
        PROXFIT_ERROR_UNSUPPORTED,
        "{name}->size is that of a later release than this library"
    );
    let mut copy = MaybeUninit::<T>::zeroed();
    unsafe {
        copy.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(pointer.cast(), size);
        Ok(copy.assume_init())
    }
}

/// A checked output struct, and the number of its bytes that both sides know.
pub(crate) struct SizedOutput<T>(*mut T, usize);

impl<T> SizedOutput<T> {
    /// Writes those bytes of the value, and leaves their number in the `size` field.
    pub(crate) fn write(self, value: T) {
        let Self(pointer, size) = self;
        // SAFETY: `sized` has checked that the caller's struct has so many bytes.
        unsafe {
            pointer.cast::<u8>().copy_from_nonoverlapping((&raw const value).cast(), size);
            pointer.cast::<usize>().write(size);
        }
    }
}

pub(crate) unsafe fn sized<T: Growing>(name: &str, pointer: *mut T) -> Result<SizedOutput<T>> {
    Ok(SizedOutput(pointer, unsafe { size_given(name, pointer) }?.min(size_of::<T>())))
}

pub(crate) fn flag(name: &str, value: c_int) -> Result<bool> {
    ensure!(matches!(value, 0 | 1), PROXFIT_ERROR_OPTION, "{name} is {value}; it must be 0 or 1");
    Ok(value == 1)
}

pub(crate) unsafe fn array<'a, T>(name: &str, pointer: *const T, count: usize) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check(name, pointer, count)?;
    Ok(unsafe { core::slice::from_raw_parts(pointer, count) })
}

/// An array that is absent when it is NULL with a count of 0.
pub(crate) unsafe fn optional<'a, T>(
    name: &str,
    pointer: *const T,
    count: usize,
) -> Result<Option<&'a [T]>> {
    let given = !pointer.is_null() || count > 0;
    given.then(|| unsafe { array(name, pointer, count) }).transpose()
}

/// The first `needed` items of an output array.
pub(crate) unsafe fn buffer<'a, T>(
    name: &str,
    pointer: *mut T,
    capacity: usize,
    needed: usize,
) -> Result<&'a mut [T]> {
    ensure!(
        capacity >= needed,
        PROXFIT_ERROR_INPUT,
        "{name} has a capacity of {capacity}, but needs {needed}"
    );
    if capacity == 0 {
        return Ok(&mut []);
    }
    check(name, pointer, capacity)?;
    Ok(unsafe { core::slice::from_raw_parts_mut(pointer, needed) })
}

/// An output array that is not wanted when it is NULL with a capacity of 0.
pub(crate) unsafe fn optional_buffer<'a, T>(
    name: &str,
    pointer: *mut T,
    capacity: usize,
    needed: usize,
) -> Result<Option<&'a mut [T]>> {
    let wanted = !pointer.is_null() || capacity > 0;
    wanted.then(|| unsafe { buffer(name, pointer, capacity, needed) }).transpose()
}

pub(crate) unsafe fn fill<T: Copy>(name: &str, out: *mut T, capacity: usize, with: &[T]) -> Result {
    unsafe { buffer(name, out, capacity, with.len()) }?.copy_from_slice(with);
    Ok(())
}

pub(crate) unsafe fn c_str<'a>(name: impl Display, pointer: *const c_char) -> Result<&'a CStr> {
    check(name, pointer, 1)?;
    Ok(unsafe { CStr::from_ptr(pointer) })
}

pub(crate) unsafe fn text<'a>(name: impl Display, pointer: *const c_char) -> Result<&'a str> {
    let text = unsafe { c_str(&name, pointer) }?.to_str();
    text.map_err(|_| error!(PROXFIT_ERROR_INPUT, "{name} is not UTF-8"))
}

/// The number of entries in a matrix, which must have some.
pub(crate) fn area(name: &str, rows: usize, columns: usize) -> Result<usize> {
    ensure!(
        rows > 0 && columns > 0,
        PROXFIT_ERROR_INPUT,
        "{name} is {rows} x {columns}; it must not be empty"
    );
    rows.checked_mul(columns).ok_or_else(|| {
        error!(PROXFIT_ERROR_TOO_LARGE, "the size of {name}, {rows} x {columns}, overflows")
    })
}
