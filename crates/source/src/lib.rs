//! Source files, positions and diagnostics.

mod diagnostic;
mod render;
mod sources;
mod spelling;
mod warnings;

pub use diagnostic::{Diagnostic, Fix, Severity};
pub use sources::{FileId, MAX_FILE_BYTES, Position, Sources, Span};
pub use spelling::{counted, did_you_mean, grouped, words};
pub use warnings::Warnings;
