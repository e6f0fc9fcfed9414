//! Gathers diagnostics, and keeps their number readable.

use std::collections::BTreeMap;

use hack_source::{Diagnostic, Sources, Span};
use rustc_hash::FxHashSet;

/// A file's errors past this many are left out.
pub const MOST_ERRORS: usize = 50;
/// This many warnings of one kind are shown with their source, and the next are listed.
const SHOWN_WARNINGS: usize = 3;
const LISTED_WARNINGS: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Lint {
    Precedence,
    LoopCondition,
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
    /// Absent once there are too many of its kind to show or list.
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
        let diagnostic = (*count <= SHOWN_WARNINGS + LISTED_WARNINGS).then(make);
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

/// The warnings of one kind that are not shown with their source.
#[derive(Default)]
struct Tally {
    shown: usize,
    listed: Vec<Diagnostic>,
    unlisted: usize,
}

/// All files' warnings and then their errors, so that errors end up nearest the prompt.
pub fn merge(sources: &Sources, reports: Vec<Report>) -> Vec<Diagnostic> {
    let (mut warnings, mut errors) = (Vec::new(), Vec::new());
    let mut tallies = BTreeMap::<Lint, Tally>::new();
    let mut subjects = FxHashSet::default();
    for mut report in reports {
        let first = warnings.len();
        for Warning { lint, subject, diagnostic } in report.warnings {
            if subject.is_some_and(|subject| !subjects.insert((lint, subject))) {
                continue;
            }
            let tally = tallies.entry(lint).or_default();
            match diagnostic {
                Some(warning) if tally.shown < SHOWN_WARNINGS => {
                    tally.shown += 1;
                    warnings.push(warning);
                }
                Some(warning) if tally.listed.len() < LISTED_WARNINGS => tally.listed.push(warning),
                _ => tally.unlisted += 1,
            }
        }
        warnings[first..].sort_by_key(place);
        report.errors.sort_by_key(place);
        let file = report.errors.iter().find_map(place).map(|span| sources.name(span.file));
        errors.append(&mut report.errors);
        if let Some(file) = file.filter(|_| report.errors_left_out) {
            errors.push(Diagnostic::note(format!(
                "only {MOST_ERRORS} of the errors in `{file}` are shown"
            )));
        }
    }
    warnings.extend(tallies.into_iter().filter_map(|(lint, tally)| tally.summary(lint, sources)));
    warnings.append(&mut errors);
    warnings
}

impl Tally {
    fn summary(self, lint: Lint, sources: &Sources) -> Option<Diagnostic> {
        let count = self.listed.len() + self.unlisted;
        let topic = match lint {
            Lint::Precedence => "the order of operators",
            Lint::LoopCondition => "loops that never run",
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
        };
        let mut text = format!("{} about {topic}", counted(count, "more warning"));
        for warning in &self.listed {
            let span = place(warning)?;
            let (name, at) = (sources.name(span.file), sources.position(span));
            text += &format!("\n{name}:{}:{}: {}", at.line, at.column, warning.headline);
        }
        if self.unlisted > 0 {
            text += &format!("\nand {} more", self.unlisted);
        }
        (count > 0).then(|| Diagnostic::note(text))
    }
}

/// `1 argument`, `2 arguments`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Adds "did you mean" to `diagnostic`, if there is a guess.
pub fn suggest(diagnostic: Diagnostic, guess: Option<&str>) -> Diagnostic {
    match guess {
        Some(guess) => diagnostic.with_help(format!("did you mean `{guess}`?")),
        None => diagnostic,
    }
}
