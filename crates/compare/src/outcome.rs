//! What a comparison finds.

use hack_source::{Diagnostic, Sources, Span};

#[derive(Clone, Debug)]
pub enum Outcome {
    Agree(Agreement),
    Differ(Difference),
}

/// How far two forms of a program were seen to do the same.
#[derive(Clone, Debug)]
pub struct Agreement {
    /// The words of assembly, or the VM commands that the reference ran.
    pub steps: u64,
    pub end: End,
    /// How many of the user's VM commands or Jack statements ran. The rest are untested.
    pub reached: usize,
    pub total: usize,
    /// On what was accepted though it changes results.
    pub notes: Vec<Diagnostic>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum End {
    /// The program has halted, or has no more steps.
    Finished,
    Limit {
        reads_keys: bool,
    },
    KeysUsedUp,
    /// The reference cannot be followed further, for this reason.
    Cut(Diagnostic),
}

/// The first mistake.
#[derive(Clone, Debug)]
pub struct Difference {
    /// What is wrongly translated: an instruction, a VM command or a statement. For start-up
    /// code, or a word too many, it is in the output.
    pub place: Span,
    /// Its headline has the values expected and found, and its first label is at `place`.
    pub report: Diagnostic,
}

impl Difference {
    pub(crate) fn new(headline: String, place: Span, label: &str) -> Self {
        Self { place, report: Diagnostic::error(headline).at(place, label) }
    }

    pub(crate) fn also_at(self, span: Option<Span>, label: &str) -> Self {
        let Some(span) = span else { return self };
        Self { report: self.report.at(span, label), ..self }
    }

    pub(crate) fn with_help(self, help: impl Into<String>) -> Self {
        Self { report: self.report.with_help(help), ..self }
    }

    /// One line that starts with `FILE:LINE`.
    pub fn summary(&self, sources: &Sources) -> String {
        let line = format!("{}: {}", file_and_line(self.place, sources), self.report.headline);
        line.replace(char::is_control, "\u{fffd}")
    }
}

pub(crate) fn file_and_line(span: Span, sources: &Sources) -> String {
    format!("{}:{}", sources.name(span.file), sources.line(span))
}

/// The source lines of `spans` under a heading, with the middle of a long list left out.
pub(crate) fn listing(heading: &str, spans: &[Span], sources: &Sources) -> String {
    const AT_EACH_END: usize = 32;
    let line = |span: &Span| {
        format!("\n{:>6}  {}", sources.line(*span), &sources.text(span.file)[span.range()])
    };
    let lines = |spans: &[Span]| spans.iter().map(line).collect::<String>();
    let hidden = AT_EACH_END..spans.len().saturating_sub(AT_EACH_END);
    if hidden.len() <= 1 {
        return format!("{heading}{}", lines(spans));
    }
    let (first, last) = (lines(&spans[..hidden.start]), lines(&spans[hidden.end..]));
    format!("{heading}{first}\n   ...  {} more{last}", hidden.len())
}

/// What an [`End::Cut`] holds.
pub(crate) fn cut_short(reason: &str, span: Option<Span>) -> Diagnostic {
    let mut warning = Diagnostic::warning(format!("the comparison ends early: {reason}"));
    warning.labels.extend(span.map(|span| (span, "nothing is compared from here on".to_owned())));
    warning
}
