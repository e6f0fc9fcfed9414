//! Results go to stdout and messages to stderr. Neither panics on a closed pipe.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use anstream::{AutoStream, ColorChoice};
use hack_source::{Diagnostic, Sources};

use crate::failure::{Failure, Result};
use crate::interrupt;

/// Whether a write to stdout was given up. It still blocks, and so would any other.
static STALLED: AtomicBool = AtomicBool::new(false);

/// Takes text in place of a stream, and tells whether it has.
pub type Diversion = Box<dyn FnMut(Stream, &str) -> bool + Send>;

static DIVERSION: Mutex<Option<Diversion>> = Mutex::new(None);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    /// For a program's text too, when stdout is kept for a report.
    Stderr,
}

impl Stream {
    pub fn is_terminal(self) -> bool {
        match self {
            Stream::Stdout => io::stdout().is_terminal(),
            Stream::Stderr => io::stderr().is_terminal(),
        }
    }

    pub fn write(self, text: &str) -> Result {
        match self {
            _ if text.is_empty() => {}
            Stream::Stdout => print(text)?,
            Stream::Stderr if self.is_diverted(text.as_bytes()) => {}
            Stream::Stderr => drop(io::stderr().write_all(text.as_bytes())),
        }
        Ok(())
    }

    fn is_diverted(self, text: &[u8]) -> bool {
        let mut diversion = DIVERSION.lock().unwrap_or_else(PoisonError::into_inner);
        diversion.as_mut().is_some_and(|take| take(self, &String::from_utf8_lossy(text)))
    }
}

/// Offers all text to `diversion` first, for a prompt that is being typed at or for an editor.
pub fn divert(diversion: Option<Diversion>) {
    *DIVERSION.lock().unwrap_or_else(PoisonError::into_inner) = diversion;
}

/// Writes to stdout at once.
pub fn print(text: impl AsRef<[u8]>) -> Result {
    if Stream::Stdout.is_diverted(text.as_ref()) {
        return Ok(());
    } else if STALLED.load(Ordering::Relaxed) {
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
    let line = format!("{}\n", line.as_ref());
    if !Stream::Stderr.is_diverted(line.as_bytes()) {
        // With stderr closed there is nobody left to tell.
        let _ = anstream::stderr().write_all(line.as_bytes());
    }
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
