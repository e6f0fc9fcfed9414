//! What a run counts as in a grade.

use std::collections::BTreeMap;

use hack_script::{Reliance, Report, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Passed,
    Failed,
    Missing,
    Ambiguous,
    NotStarted,
    BuiltIn,
    Interactive,
    PassedWithOurOs,
}

impl Mark {
    /// Also gives the words for a run whose verdict would mislead.
    pub fn of(report: &Report) -> (Self, Option<String>) {
        let note = |kind| report.notes.iter().find(|it| it.reliance == Some(kind));
        if let Some(note) = note(Reliance::MissingFile) {
            return (Self::Missing, Some(format!("missing: {}", note.brief)));
        }
        match (&report.verdict, note(Reliance::BuiltInChip)) {
            (Verdict::Failed(_), _) => (Self::Failed, None),
            (Verdict::NotStarted, _) => (Self::NotStarted, Some("not started".into())),
            (_, Some(note)) => (Self::BuiltIn, Some(format!("BUILTIN: {}", note.brief))),
            (Verdict::Interactive, _) => (Self::Interactive, None),
            _ if note(Reliance::OurOs).is_some() => (Self::PassedWithOurOs, None),
            _ => (Self::Passed, None),
        }
    }

    pub fn is_pass(self) -> bool {
        matches!(self, Self::Passed | Self::PassedWithOurOs)
    }

    /// Its letter in the table, and what that stands for. A plain pass needs neither.
    pub fn label(self) -> Option<(char, &'static str)> {
        Some(match self {
            Self::Passed => return None,
            Self::Failed => ('F', "failed"),
            Self::Missing => ('M', "missing"),
            Self::Ambiguous => ('A', "ambiguous"),
            Self::NotStarted => ('N', "not started"),
            Self::BuiltIn => ('B', "BUILTIN"),
            Self::Interactive => ('I', "interactive"),
            Self::PassedWithOurOs => ('O', "passed with the built-in OS"),
        })
    }
}

/// Students by project.
pub struct Grades {
    pub projects: Vec<String>,
    pub rows: Vec<Row>,
}

#[derive(Default)]
pub struct Row {
    pub student: String,
    /// By project. There is none if the submission could not be graded.
    pub scores: BTreeMap<String, Score>,
    /// What the teacher should look into.
    pub remarks: Vec<String>,
}

/// The names of the scripts that have got each mark.
#[derive(Default)]
pub struct Score(pub BTreeMap<Mark, Vec<String>>);

/// How many scripts were passed, and of how many. `None` if none was run.
pub fn tally<'a>(scores: impl IntoIterator<Item = &'a Score>) -> Option<(usize, usize)> {
    let marks = scores.into_iter().flat_map(|score| &score.0);
    let counts = marks.map(|(mark, all)| (if mark.is_pass() { all.len() } else { 0 }, all.len()));
    counts.reduce(|one, other| (one.0 + other.0, one.1 + other.1))
}
