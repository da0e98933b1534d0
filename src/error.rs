//! Errors: what was wrong with a call. How a solve ended is a status, never an error.

use alloc::borrow::Cow;
use alloc::string::String;
use core::fmt;

/// The result of a call that checks its input.
pub type Result<T> = core::result::Result<T, Error>;

/// The broad cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Data or an argument is malformed: a wrong length, a NaN, an index out of range.
    InvalidInput,
    /// An option is out of its range.
    InvalidOption,
    /// Two choices do not go together, or an option would be ignored.
    Unsupported,
    /// A size passes a stated limit.
    TooLarge,
    /// Memory could not be allocated.
    OutOfMemory,
    /// The bytes are not a model that this release can read.
    InvalidModel,
    /// A file could not be read or written.
    Io,
}

/// A refused call, with a message that names the argument and the position.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: Cow<'static, str>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<Cow<'static, str>>) -> Self {
        Self { kind, message: message.into() }
    }

    #[cold]
    pub(crate) fn formatted(kind: ErrorKind, message: fmt::Arguments<'_>) -> Self {
        format(message).map_or_else(|cause| cause, |text| Self::new(kind, text))
    }

    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What was wrong, for a person to read. The wording may change between releases.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl core::error::Error for Error {}

/// Builds an [`Error`] from a kind and a format string.
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::formatted($crate::ErrorKind::$kind, format_args!($($message)+))
    };
}

/// Returns an [`Error`] unless the condition holds. A comparison with NaN does not hold.
macro_rules! ensure {
    ($condition:expr, $kind:ident, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::error!($kind, $($message)+));
        }
    }};
}

pub(crate) use {ensure, error};

/// Refuses NaN and infinities, naming the first by its position from 0.
pub(crate) fn check_finite(name: &str, values: &[f64]) -> Result<()> {
    match values.iter().position(|value| !value.is_finite()) {
        Some(at) => Err(error!(InvalidInput, "{name}[{at}] is {}; it must be finite", values[at])),
        None => Ok(()),
    }
}

/// Refuses a slice of the wrong length.
pub(crate) fn check_length(name: &str, length: usize, expected: usize) -> Result<()> {
    ensure!(length == expected, InvalidInput, "{name} has {length} values; expected {expected}");
    Ok(())
}

/// Refuses a number that is NaN or infinite.
pub(crate) fn check_number(name: &str, value: f64) -> Result<()> {
    ensure!(value.is_finite(), InvalidInput, "{name} is {value}; it must be finite");
    Ok(())
}

/// The error for a failed allocation of unknown size. Making it allocates nothing.
pub(crate) fn exhausted() -> Error {
    Error::new(ErrorKind::OutOfMemory, "not enough memory; free some, or use less data")
}

/// `format!`, with an allocation that can fail.
pub(crate) fn format(arguments: fmt::Arguments<'_>) -> Result<String> {
    struct Writer(String);

    impl fmt::Write for Writer {
        fn write_str(&mut self, piece: &str) -> fmt::Result {
            self.0.try_reserve(piece.len()).map_err(|_| fmt::Error)?;
            self.0.push_str(piece);
            Ok(())
        }
    }

    let mut writer = Writer(String::new());
    fmt::write(&mut writer, arguments).map_err(|_| exhausted())?;
    Ok(writer.0)
}
