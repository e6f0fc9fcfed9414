//! A finished run as text. It keeps none of the run's files, so any number of them fit in memory.

use std::time::Duration;

use hack_source::Sources;

use crate::{Note, Report, Verdict};

const LONGEST_HEADLINE: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Passed,
    Skipped,
    /// The script ran well and its output differs.
    Mismatch,
    /// Something else stopped it.
    Error,
}

/// One script's run.
#[derive(Clone, Debug)]
pub struct Case {
    /// The script's path.
    pub name: String,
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
            Verdict::Skipped => (Standing::Skipped, "for the hardware simulator".to_owned()),
            Verdict::Interactive => (Standing::Skipped, "interactive".to_owned()),
            Verdict::Failed(failure) => (
                if failure.is_mismatch { Standing::Mismatch } else { Standing::Error },
                printable(failure.headline()).take(LONGEST_HEADLINE).collect(),
            ),
        };
        let notes = report.notes.iter().map(|note| format!("{}\n", note.text)).collect();
        Self {
            name: printable(name).collect(),
            time,
            standing,
            summary,
            details,
            shown_details,
            notes,
        }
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
    text.chars().map(|it| if it.is_control() { char::REPLACEMENT_CHARACTER } else { it })
}
