//! The ways in which a command fails, and the exit status of each.

use std::io;
use std::path::Path;
use std::process::ExitCode;

use hack_driver::shown;
use hack_source::Diagnostic;

use crate::terminal;

pub type Result<T = ()> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    /// A fault in the program or a failed test, which the user has been told of.
    Reported,
    /// Input that cannot be used, or work that cannot be done.
    Error(String),
    /// A wrong call.
    Usage(String),
    /// Nobody reads stdout any more, as after `| head`.
    ClosedPipe,
}

impl Failure {
    /// `action` is a verb, such as "read".
    pub fn io(action: &str, path: &Path, error: &io::Error) -> Self {
        Self::Error(format!("cannot {action} {}: {}", path.display(), cause(error)))
    }

    /// A file named on the command line cannot be read. If it does not exist, the call is wrong.
    pub fn named_file(path: &Path, error: &io::Error) -> Self {
        match Self::io("read", path, error) {
            Self::Error(message) if error.kind() == io::ErrorKind::NotFound => Self::Usage(message),
            failure => failure,
        }
    }

    /// The outcome of two steps that were both taken. A closed pipe hides no other failure.
    pub fn worse(first: Result, second: Result) -> Result {
        match (first, second) {
            (Ok(()), other) | (Err(Self::ClosedPipe), other @ Err(_)) => other,
            (Err(Self::Reported), other @ Err(Self::Error(_) | Self::Usage(_))) => other,
            (first, _) => first,
        }
    }

    /// What the user is yet to be told.
    pub fn message(&self) -> Option<&str> {
        match self {
            Self::Error(message) | Self::Usage(message) => Some(message),
            Self::Reported | Self::ClosedPipe => None,
        }
    }

    /// Tells the user, and gives the exit status.
    pub fn report(self) -> ExitCode {
        if let Some(message) = self.message() {
            terminal::error(message);
        }
        ExitCode::from(match self {
            Self::ClosedPipe => 0,
            Self::Reported | Self::Error(_) => 1,
            Self::Usage(_) => 2,
        })
    }
}

/// The system's words without its error number.
pub fn cause(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().to_lowercase()
}

/// `action` is a verb, such as "read".
pub fn cannot(action: &str, path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot {action} {}: {}", shown(path), cause(error)))
}
