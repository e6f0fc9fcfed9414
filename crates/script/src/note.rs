//! What a verdict alone does not tell.

use hack_source::{Diagnostic, Sources};

/// Something that the user should know of a run, though it changes no verdict.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// A few words to go beside "ok".
    pub brief: String,
    /// All of it, ready to print.
    pub text: String,
}

impl Note {
    /// The spans of `message` are in `sources`.
    pub fn new(brief: impl Into<String>, message: &Diagnostic, sources: &Sources) -> Self {
        Self { brief: brief.into(), text: message.render(sources, false) }
    }
}
