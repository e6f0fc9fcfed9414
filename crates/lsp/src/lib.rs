//! The language server. It checks a program with the driver that `hack check` uses, and asks the
//! compiler's resolver what names mean.
//!
//! `server` takes each message from the `inbox` to one of the `features`. The `workspace` has the
//! open documents and each one's `program`, which for HDL is some `chips`. The `background` builds
//! ROMs for the `figures`, and compares chips with the built-in ones.

mod background;
mod chips;
mod client;
mod columns;
mod documents;
mod features;
mod figures;
mod inbox;
mod notifications;
mod occurrences;
mod outbox;
mod page;
mod program;
mod requests;
mod server;
mod workspace;

use std::io;
use std::path::{Path, PathBuf};

pub use server::{Ending, serve};

/// All that the server touches.
pub trait Host {
    /// Sends the editor one message of JSON.
    fn send(&self, message: &str);

    /// The plain files directly in `folder`.
    fn files_in(&self, folder: &Path) -> Vec<PathBuf>;

    /// The error is only the cause.
    fn read(&self, file: &Path) -> Result<Vec<u8>, String>;

    /// The folder for copies of the classes that have no file: the OS's and the generated ones.
    fn library(&self) -> Option<&Path>;

    /// Writes such a copy, for reading only.
    fn store(&self, file: &Path, text: &str) -> io::Result<()>;
}
