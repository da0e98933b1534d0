//! The rules at the top of the header, checked around each call.

use proxfit_c::error::{Code, Error, proxfit_error_free, proxfit_error_message};
use std::ffi::{CStr, c_int};

/// Calls a function with its last argument added, and returns whether it succeeded.
macro_rules! call {
    ($function:ident($($argument:expr),*)) => {
        $crate::contract::succeeds(|error| unsafe { $function($($argument,)* error) })
    };
}

/// A failure comes with a message, a success with none, and nothing is the library's own fault.
pub fn succeeds(call: impl FnOnce(*mut *mut Error) -> c_int) -> bool {
    let mut error = std::ptr::null_mut();
    let code = call(&mut error);
    let message = unsafe { CStr::from_ptr(proxfit_error_message(error)) }.to_str().unwrap();
    assert!((0..Code::PROXFIT_ERROR_INTERNAL as c_int).contains(&code), "{message}");
    assert!(error.is_null() == (code == 0) && !message.is_empty());
    unsafe { proxfit_error_free(error) };
    code == 0
}

/// Lends a buffer of exactly `capacity` items. A failure leaves it alone, and a success writes no NaN.
pub fn filled<T>(capacity: usize, call: impl FnOnce(*mut T) -> bool) -> Option<Vec<T>>
where
    T: Copy + PartialOrd + From<u8> + std::fmt::Debug,
{
    let untouched = vec![T::from(77); capacity];
    let mut buffer = untouched.clone();
    if call(buffer.as_mut_ptr()) {
        assert!(buffer.iter().all(|item| item.partial_cmp(item).is_some()), "{buffer:?}");
        return Some(buffer);
    }
    assert_eq!(buffer, untouched);
    None
}

/// A struct that starts with its size, as a successful call leaves it.
pub fn sized<T>(call: impl FnOnce(*mut T) -> bool) -> Option<T> {
    let mut value = std::mem::MaybeUninit::<T>::zeroed();
    unsafe { value.as_mut_ptr().cast::<usize>().write(size_of::<T>()) };
    call(value.as_mut_ptr()).then(|| unsafe { value.assume_init() })
}

/// A handle that is NULL until a call makes one.
pub struct Handle<T>(pub *mut T, unsafe extern "C" fn(*mut T));

impl<T> Handle<T> {
    pub fn null(free: unsafe extern "C" fn(*mut T)) -> Self {
        Self(std::ptr::null_mut(), free)
    }

    /// Frees the old handle if the call makes a new one.
    pub fn replace(&mut self, call: impl FnOnce(*mut *mut T) -> bool) -> bool {
        let mut new = Self::null(self.1);
        let made = call(&mut new.0);
        assert_eq!(made, !new.0.is_null());
        if made {
            *self = new;
        }
        made
    }
}

impl<T> Drop for Handle<T> {
    fn drop(&mut self) {
        unsafe { self.1(self.0) }
    }
}
