//! What is wrong with an input, as plain data.

use crate::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Note,
    Warning,
    Error,
}

/// One message for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub headline: String,
    /// Places with a few words each; the first is the place of the fault.
    pub labels: Vec<(Span, String)>,
    /// What to do about it.
    pub help: Vec<String>,
    /// The changes that the message asks for, for an editor to make.
    pub fixes: Vec<Fix>,
    /// The warnings that a note stands for, for an editor to show at their places.
    pub folded: Box<[Diagnostic]>,
}

/// One way to mend a fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    /// Places that do not overlap, each with its new text.
    pub edits: Vec<(Span, String)>,
}

impl Fix {
    pub fn new(title: impl Into<String>, span: Span, text: impl Into<String>) -> Self {
        Self { title: title.into(), edits: vec![(span, text.into())] }
    }

    pub fn write(span: Span, text: impl Into<String>) -> Self {
        let text = text.into();
        Self::new(format!("Write `{text}`"), span, text)
    }

    pub fn and(mut self, span: Span, text: impl Into<String>) -> Self {
        self.edits.push((span, text.into()));
        self
    }
}

impl Diagnostic {
    pub fn error(headline: impl Into<String>) -> Self {
        Self::new(Severity::Error, headline.into())
    }

    pub fn warning(headline: impl Into<String>) -> Self {
        Self::new(Severity::Warning, headline.into())
    }

    pub fn note(headline: impl Into<String>) -> Self {
        Self::new(Severity::Note, headline.into())
    }

    fn new(severity: Severity, headline: String) -> Self {
        let (labels, help, fixes, folded) = Default::default();
        Self { severity, headline, labels, help, fixes, folded }
    }

    pub fn at(mut self, span: Span, label: impl Into<String>) -> Self {
        self.labels.push((span, label.into()));
        self
    }

    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help.push(help.into());
        self
    }

    pub fn with_fix(mut self, fix: impl Into<Option<Fix>>) -> Self {
        self.fixes.extend(fix.into());
        self
    }

    /// Asks whether `guess` was meant in place of the word at `span`.
    pub fn suggesting(self, span: Span, guess: Option<&str>) -> Self {
        let Some(guess) = guess else { return self };
        self.with_help(format!("did you mean `{guess}`?")).with_fix(Fix::write(span, guess))
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
