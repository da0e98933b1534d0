//! Errors, warnings and notes, which all go to standard error.

use crate::text::printable;
use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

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

    pub fn report(self) -> ExitCode {
        let (code, message) = match self {
            // The reader has all that it wants, as with `| head`.
            Self::Output(cause) if cause.kind() == io::ErrorKind::BrokenPipe => {
                return ExitCode::SUCCESS;
            }
            Self::Output(cause) => (1, format!("cannot write the output: {cause}")),
            Self::Input(message) => (1, message),
            Self::Usage(message) => (2, message),
        };
        tell("error", message);
        ExitCode::from(code)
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

fn tell(level: &str, message: impl Display) {
    // If standard error is closed there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{level}: {}", printable(&message.to_string()));
}
