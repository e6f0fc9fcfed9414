//! Source files, positions and diagnostics.

mod diagnostic;
mod sources;

pub use diagnostic::{Diagnostic, Severity};
pub use sources::{FileId, Position, Sources, Span};
