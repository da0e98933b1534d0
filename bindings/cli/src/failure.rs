//! Errors, warnings and notes, which all go to standard error.

use crate::text::printable;
use std::cell::Cell;
use std::fmt::{self, Display};
use std::io::{self, Write};

thread_local! {
    static IS_QUIET: Cell<bool> = const { Cell::new(false) };
}

pub type Outcome<T = ()> = Result<T, Failure>;

pub enum Failure {
    /// The arguments are wrong, whatever the files hold.
    Usage(String),
    Input(String),
    /// Standard output could not be written.
    Output(io::Error),
}

impl Failure {
    pub fn usage(cause: impl Display) -> Self {
        Self::Usage(cause.to_string())
    }

    /// A fault in the named file.
    pub fn in_file(name: impl Display, cause: impl Display) -> Self {
        Self::Input(format!("{name}: {cause}"))
    }

    pub fn status(&self) -> u8 {
        match self {
            // The reader has all that it wants, as with `| head`.
            Self::Output(cause) if cause.kind() == io::ErrorKind::BrokenPipe => 0,
            Self::Output(_) | Self::Input(_) => 1,
            Self::Usage(_) => 2,
        }
    }

    /// Returns the exit status.
    pub fn report(self, errors: &mut dyn Write) -> u8 {
        if self.status() != 0 {
            write_line(errors, "error", &self);
        }
        self.status()
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Output(cause) => write!(f, "cannot write the output: {cause}"),
            Self::Input(message) | Self::Usage(message) => f.write_str(message),
        }
    }
}

impl From<proxfit::Error> for Failure {
    fn from(cause: proxfit::Error) -> Self {
        Self::Input(cause.to_string())
    }
}

impl From<io::Error> for Failure {
    fn from(cause: io::Error) -> Self {
        Self::Output(cause)
    }
}

pub fn warn(message: impl Display) {
    tell("warning", message);
}

pub fn note(message: impl Display) {
    tell("note", message);
}

/// Leaves the warnings and notes of this thread to another rank, which has the same ones.
pub fn set_quiet(is_quiet: bool) {
    IS_QUIET.set(is_quiet);
}

fn tell(level: &str, message: impl Display) {
    if !IS_QUIET.get() {
        write_line(&mut io::stderr(), level, message);
    }
}

/// In one piece, so that the lines of several ranks do not mix.
fn write_line(stream: &mut dyn Write, level: &str, message: impl Display) {
    // If the stream is closed there is nobody left to tell.
    let _ = stream.write_all(format!("{level}: {}\n", printable(&message.to_string())).as_bytes());
}
