//! Gathers diagnostics, and keeps their number readable.

use std::collections::BTreeMap;

use hack_source::{Diagnostic, Sources, Span, Warnings};
use rustc_hash::FxHashSet;

/// A file's errors past this many are left out.
pub const MOST_ERRORS: usize = 50;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Lint {
    Precedence,
    LoopCondition,
    Inverted,
    UnknownType,
    UnknownSubroutine,
    Arguments,
    Unused,
    Redeclared,
    Unreachable,
    NoReturn,
    Fraction,
    NotAscii,
    Unclosed,
}

struct Warning {
    lint: Lint,
    /// What is warned of once in a program, however often it comes up.
    subject: Option<String>,
    /// Absent once there are too many of its kind in the file.
    diagnostic: Option<Diagnostic>,
}

/// One file's findings. Messages are made on demand, as a suggestion costs a search.
#[derive(Default)]
pub struct Report {
    errors: Vec<Diagnostic>,
    errors_left_out: bool,
    warnings: Vec<Warning>,
    counts: BTreeMap<Lint, usize>,
    subjects: FxHashSet<(Lint, String)>,
}

impl Report {
    pub fn error(&mut self, make: impl FnOnce() -> Diagnostic) {
        if self.errors.len() < MOST_ERRORS {
            self.errors.push(make());
        } else {
            self.errors_left_out = true;
        }
    }

    pub fn warn(&mut self, lint: Lint, make: impl FnOnce() -> Diagnostic) {
        self.push_warning(lint, None, make);
    }

    pub fn warn_once(&mut self, lint: Lint, subject: &str, make: impl FnOnce() -> Diagnostic) {
        if self.subjects.insert((lint, subject.to_owned())) {
            self.push_warning(lint, Some(subject.to_owned()), make);
        }
    }

    fn push_warning(
        &mut self,
        lint: Lint,
        subject: Option<String>,
        make: impl FnOnce() -> Diagnostic,
    ) {
        let count = self.counts.entry(lint).or_default();
        *count += 1;
        let diagnostic = (*count <= Warnings::KEPT).then(make);
        self.warnings.push(Warning { lint, subject, diagnostic });
    }

    pub fn drop_warnings(&mut self) {
        self.warnings.clear();
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }
}

fn place(diagnostic: &Diagnostic) -> Option<Span> {
    diagnostic.labels.first().map(|&(span, _)| span)
}

/// All files' warnings and then their errors, so that errors end up nearest the prompt.
pub fn merge(sources: &Sources, reports: Vec<Report>) -> Vec<Diagnostic> {
    let (mut warnings, mut errors) = (Warnings::default(), Vec::new());
    let mut subjects = FxHashSet::default();
    for mut report in reports {
        for Warning { lint, subject, diagnostic } in report.warnings {
            if subject.is_some_and(|subject| !subjects.insert((lint, subject))) {
                continue;
            }
            warnings.add_made(lint.topic(), diagnostic);
        }
        report.errors.sort_by_key(place);
        let file = report.errors.iter().find_map(place).map(|span| sources.name(span.file));
        errors.append(&mut report.errors);
        if let Some(file) = file.filter(|_| report.errors_left_out) {
            errors.push(Diagnostic::note(format!(
                "only {MOST_ERRORS} of the errors in `{file}` are shown"
            )));
        }
    }
    [warnings.folded(sources), errors].concat()
}

impl Lint {
    fn topic(self) -> &'static str {
        match self {
            Lint::Precedence => "the order of operators",
            Lint::LoopCondition => "loops that never run",
            Lint::Inverted => "`~` of a number",
            Lint::UnknownType => "unknown types",
            Lint::UnknownSubroutine => "unknown subroutines",
            Lint::Arguments => "arguments",
            Lint::Unused => "unused variables",
            Lint::Redeclared => "names declared twice",
            Lint::Unreachable => "unreachable code",
            Lint::NoReturn => "missing returns",
            Lint::Fraction => "fractions",
            Lint::NotAscii => "characters that cannot be printed",
            Lint::Unclosed => "strings and comments left open",
        }
    }
}
