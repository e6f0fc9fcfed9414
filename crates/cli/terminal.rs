//! Results go to stdout and messages to stderr. Neither panics on a closed pipe.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use hack_source::{Diagnostic, Sources};

use crate::failure::{Failure, Result};
use crate::interrupt;

/// Writes to stdout at once.
pub fn print(text: impl AsRef<[u8]>) -> Result {
    let mut stdout = io::stdout().lock();
    let write = || stdout.write_all(text.as_ref()).and_then(|()| stdout.flush());
    interrupt::at_once(write).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
        _ => Failure::io("write to", Path::new("stdout"), &error),
    })
}

/// Writes a line to stderr.
pub fn say(line: impl AsRef<str>) {
    // With stderr closed there is nobody left to tell.
    let _ = writeln!(io::stderr().lock(), "{}", line.as_ref());
}

/// Whether messages are coloured.
pub fn colour() -> bool {
    let set = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    io::stderr().is_terminal()
        && set("NO_COLOR").is_none()
        && set("TERM").is_none_or(|terminal| terminal != "dumb")
}

pub fn report(diagnostics: &[Diagnostic], sources: &Sources) {
    let colour = colour();
    for diagnostic in diagnostics {
        let gap = if diagnostic.labels.is_empty() { "" } else { "\n" };
        say(diagnostic.render(sources, colour) + gap);
    }
}

pub fn error(message: impl Into<String>) {
    report(&[Diagnostic::error(message)], &Sources::default());
}

pub fn note(message: impl Into<String>) {
    report(&[Diagnostic::note(message)], &Sources::default());
}

/// `1 error`, `2 errors`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
