//! What a verdict alone does not tell.

use hack_source::{Diagnostic, Sources};

/// Something that the user should know of a run, though it changes no verdict.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// A few words to go beside "ok".
    pub brief: String,
    /// All of it, ready to print.
    pub text: String,
    pub reliance: Option<Reliance>,
}

/// How a run has used work that is not the student's, which a grader must know of a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reliance {
    /// The chip or the OS class under test has no file, and ours was tested in its place.
    MissingFile,
    /// A built-in chip stands in for the solution, by `BUILTIN` or under another name.
    BuiltInChip,
    /// The program called classes of our OS.
    OurOs,
}

impl Note {
    /// The spans of `message` are in `sources`.
    pub fn new(brief: impl Into<String>, message: &Diagnostic, sources: &Sources) -> Self {
        Self { brief: brief.into(), text: message.render(sources, false), reliance: None }
    }

    pub(crate) fn of(self, reliance: Reliance) -> Self {
        Self { reliance: Some(reliance), ..self }
    }
}
