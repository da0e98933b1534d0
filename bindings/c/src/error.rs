//! Return codes, messages, and the one guard that every call passes through.

use crate::memory;
use alloc::borrow::Cow;
use core::ffi::{c_char, c_int};
use core::fmt;
use proxfit::ErrorKind;

/// What a function returns. A fit that was stopped or did not converge is not an error.
///
/// cbindgen:rename-all=None
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(non_camel_case_types)]
pub enum Code {
    PROXFIT_OK = 0,
    /// A NULL pointer, a wrong count, a short buffer, a NaN, an index out of range.
    PROXFIT_ERROR_INPUT = 1,
    /// An option or an enumeration is out of its range.
    PROXFIT_ERROR_OPTION = 2,
    /// Two choices do not go together, or one would be ignored.
    PROXFIT_ERROR_UNSUPPORTED = 3,
    /// A size overflows, or passes a stated limit.
    PROXFIT_ERROR_TOO_LARGE = 4,
    PROXFIT_ERROR_MEMORY = 5,
    /// The bytes are not a model that this release can read.
    PROXFIT_ERROR_MODEL = 6,
    PROXFIT_ERROR_IO = 7,
    /// A bug in proxfit. Handles can still be freed.
    PROXFIT_ERROR_INTERNAL = 8,
}

/// Why a call failed.
pub struct Error {
    code: Code,
    /// Ends with a NUL.
    message: Cow<'static, str>,
}

pub(crate) type Result<T = ()> = core::result::Result<T, Error>;

/// The error that is lent when no other can be allocated.
static EXHAUSTED: Error = Error::exhausted();

impl Error {
    pub(crate) const fn exhausted() -> Self {
        Self { code: Code::PROXFIT_ERROR_MEMORY, message: Cow::Borrowed("not enough memory\0") }
    }

    pub(crate) fn new(code: Code, message: impl fmt::Display) -> Self {
        match memory::c_text(message) {
            Ok(message) => Self { code, message: message.into() },
            Err(exhausted) => exhausted,
        }
    }

    /// The core's kind for its code.
    pub(crate) fn kind(&self) -> ErrorKind {
        let found = CODES.iter().find(|pair| pair.1 as c_int == self.code as c_int);
        found.map_or(ErrorKind::InvalidInput, |pair| pair.0)
    }

    pub(crate) fn text(&self) -> &str {
        self.message.trim_end_matches('\0')
    }
}

const CODES: [(ErrorKind, Code); 7] = [
    (ErrorKind::InvalidInput, Code::PROXFIT_ERROR_INPUT),
    (ErrorKind::InvalidOption, Code::PROXFIT_ERROR_OPTION),
    (ErrorKind::Unsupported, Code::PROXFIT_ERROR_UNSUPPORTED),
    (ErrorKind::TooLarge, Code::PROXFIT_ERROR_TOO_LARGE),
    (ErrorKind::OutOfMemory, Code::PROXFIT_ERROR_MEMORY),
    (ErrorKind::InvalidModel, Code::PROXFIT_ERROR_MODEL),
    (ErrorKind::Io, Code::PROXFIT_ERROR_IO),
];

impl From<proxfit::Error> for Error {
    fn from(error: proxfit::Error) -> Self {
        let found = CODES.iter().find(|pair| pair.0 == error.kind());
        Self::new(found.map_or(Code::PROXFIT_ERROR_INTERNAL, |pair| pair.1), error)
    }
}

/// Builds an [`Error`] from a code and a format string.
macro_rules! error {
    ($code:ident, $($message:tt)+) => {
        $crate::error::Error::new($crate::error::Code::$code, format_args!($($message)+))
    };
}

/// Returns an [`Error`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::error!($($error)+));
        }
    }};
}

pub(crate) use {ensure, error};

/// Runs a call, and turns its failure or panic into a code and, if it is wanted, an error handle.
pub(crate) unsafe fn guard(out: *mut *mut Error, call: impl FnOnce() -> Result) -> c_int {
    match catch_panic(call) {
        Ok(()) => Code::PROXFIT_OK as c_int,
        Err(error) => unsafe { report(out, error) as c_int },
    }
}

#[cold]
unsafe fn report(out: *mut *mut Error, error: Error) -> Code {
    if out.is_null() {
        return error.code;
    }
    let handle = memory::handle(error).unwrap_or((&raw const EXHAUSTED).cast_mut());
    unsafe {
        out.write(handle);
        (*handle).code
    }
}

#[cfg(feature = "std")]
fn catch_panic(call: impl FnOnce() -> Result) -> Result {
    std::panic::catch_unwind(core::panic::AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        let formatted = panic.downcast_ref::<alloc::string::String>().map(|text| text.as_str());
        let cause = formatted.or(panic.downcast_ref().copied()).unwrap_or("a panic");
        Err(error!(PROXFIT_ERROR_INTERNAL, "a bug in proxfit: {cause}"))
    })
}

#[cfg(not(feature = "std"))]
fn catch_panic(call: impl FnOnce() -> Result) -> Result {
    call()
}

/// What was wrong, naming the argument and the position. The wording may change. Never NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_error_message(error: *const Error) -> *const c_char {
    unsafe { error.as_ref() }.map_or("no error\0", |error| &error.message).as_ptr().cast()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_error_free(error: *mut Error) {
    if !core::ptr::eq(error, &EXHAUSTED) {
        unsafe { memory::free(error) }
    }
}
