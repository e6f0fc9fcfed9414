//! A finished run as text. It keeps none of the run's files, so any number of them fit in memory.

use std::time::Duration;

use hack_source::Sources;

use crate::{LONGEST_DETAILS, Note, Report, Verdict};

const LONGEST_HEADLINE: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Passed,
    Skipped,
    /// The script ran well and its output differs, or a unit test's assertion does not hold.
    Mismatch,
    /// Something else stopped it.
    Error,
}

/// One script's run, or one unit test's.
#[derive(Clone, Debug)]
pub struct Case {
    /// The script's path, or the test's folder and name.
    pub name: String,
    pub is_unit_test: bool,
    pub time: Duration,
    pub standing: Standing,
    /// One line: why it failed or was skipped, or what there is to say of a pass.
    pub summary: String,
    /// A failure in full.
    pub details: String,
    /// The same for the terminal.
    pub shown_details: String,
    /// Each ends in a line break.
    pub notes: String,
}

impl Case {
    /// The spans of `report` are in `sources`.
    pub fn new(
        name: &str,
        time: Duration,
        report: &Report,
        sources: &Sources,
        colour: bool,
    ) -> Self {
        let [details, shown_details] = [false, colour].map(|colour| match &report.verdict {
            Verdict::Failed(failure) => failure.render(sources, colour),
            _ => String::new(),
        });
        let (standing, summary) = match &report.verdict {
            Verdict::Passed { lines } => (Standing::Passed, reservations(*lines, &report.notes)),
            Verdict::NotStarted => {
                let cause = report.notes.first().map(|note| format!(": {}", note.brief));
                (
                    Standing::Skipped,
                    Self::printable(&format!("not started{}", cause.unwrap_or_default())),
                )
            }
            Verdict::Interactive => (Standing::Skipped, "interactive".to_owned()),
            Verdict::Failed(failure) => (
                if failure.is_mismatch { Standing::Mismatch } else { Standing::Error },
                printable(failure.headline()).take(LONGEST_HEADLINE).collect(),
            ),
        };
        let notes = report.notes.iter().map(|note| format!("{}\n", note.text)).collect();
        Self {
            name: printable(name).collect(),
            is_unit_test: false,
            time,
            standing,
            summary,
            details,
            shown_details,
            notes,
        }
    }

    pub fn of_unit_test(name: &str, time: Duration, standing: Standing, summary: &str) -> Self {
        let name = printable(name).collect();
        let summary = printable(summary).take(LONGEST_HEADLINE).collect();
        let (details, shown_details, notes) = Default::default();
        Self { name, is_unit_test: true, time, standing, summary, details, shown_details, notes }
    }

    /// `render` gives a failure in full, in colour or not.
    pub fn with_details(self, render: impl Fn(bool) -> String, colour: bool) -> Self {
        let plain = render(false);
        let details = harmless(&plain);
        // Our colours could not be told from a stranger's controls.
        let shown_details = if colour && details == plain { render(true) } else { details.clone() };
        Self { details, shown_details, ..self }
    }

    pub fn with_notes(self, notes: &str) -> Self {
        Self { notes: harmless(notes), ..self }
    }

    /// The case as a failure that needs no more than this line.
    pub fn failed_as(self, summary: &str) -> Self {
        let summary = printable(summary).take(LONGEST_HEADLINE).collect();
        let (details, shown_details, notes) = Default::default();
        Self { standing: Standing::Error, summary, details, shown_details, notes, ..self }
    }

    /// A stranger's text as a case's name would show it.
    pub fn printable(text: &str) -> String {
        printable(text).collect()
    }
}

fn reservations(lines_compared: usize, notes: &[Note]) -> String {
    let mut briefs = Vec::from_iter((lines_compared == 0).then_some("nothing compared"));
    for note in notes {
        if !briefs.contains(&note.brief.as_str()) {
            briefs.push(&note.brief);
        }
    }
    printable(&briefs.join("; ")).collect()
}

/// Names and headlines hold a stranger's text, which must not forge a line of the report.
fn printable(text: &str) -> impl Iterator<Item = char> {
    // Unicode's own line breaks, and the marks that turn the rest of a line around.
    let rearranges = |it| matches!(it, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_control = move |it: char| it.is_control() || rearranges(it);
    text.chars().map(move |it| if is_control(it) { char::REPLACEMENT_CHARACTER } else { it })
}

/// A backtrace quotes names of any length and kind. Each line of the result ends in a line break.
pub(crate) fn harmless(text: &str) -> String {
    let is_harmless = |it: &char| !it.is_control() || matches!(it, '\n' | '\t');
    let text: String = text.chars().filter(is_harmless).take(LONGEST_DETAILS).collect();
    text.lines().map(|line| format!("{line}\n")).collect()
}
