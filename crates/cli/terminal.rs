//! Results go to stdout and messages to stderr. Neither panics on a closed pipe.

use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use anstream::{AutoStream, ColorChoice};
use hack_source::{Diagnostic, Sources};

use crate::failure::{Failure, Result};
use crate::interrupt;

/// Whether a write to stdout was given up. It still blocks, and so would any other.
static STALLED: AtomicBool = AtomicBool::new(false);

/// Writes to stdout at once.
pub fn print(text: impl AsRef<[u8]>) -> Result {
    if STALLED.load(Ordering::Relaxed) {
        return Err(Failure::ClosedPipe);
    }
    let text = text.as_ref().to_vec();
    let write = move || io::stdout().write_all(&text).and_then(|()| io::stdout().flush());
    let Some(outcome) = interrupt::unless_blocked(write) else {
        STALLED.store(true, Ordering::Relaxed);
        return Err(Failure::ClosedPipe);
    };
    outcome.map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
        _ => Failure::io("write to", Path::new("stdout"), &error),
    })
}

/// Writes a line to stderr, with its colours in the form that the console takes.
pub fn say(line: impl AsRef<str>) {
    // With stderr closed there is nobody left to tell.
    let _ = writeln!(anstream::stderr().lock(), "{}", line.as_ref());
}

/// Whether messages are coloured.
pub fn colour() -> bool {
    AutoStream::choice(&io::stderr()) != ColorChoice::Never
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

pub fn warning(message: impl Into<String>) {
    report(&[Diagnostic::warning(message)], &Sources::default());
}

pub fn note(message: impl Into<String>) {
    report(&[Diagnostic::note(message)], &Sources::default());
}
