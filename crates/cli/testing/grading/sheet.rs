//! The grades for a spreadsheet.

use std::iter::once;

use csv::{QuoteStyle, WriterBuilder};

use super::marks::{Grades, Row, Score, tally};
use crate::failure::{Failure, Result};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

pub fn csv(Grades { projects, rows }: &Grades) -> Result<String> {
    let columns = |project| ["passed", "of", "notes"].map(|it| format!("project {project} {it}"));
    let heading = once("student".into()).chain(projects.iter().flat_map(columns));
    let heading = heading.chain(["total passed", "total of", "remarks"].map(String::from));
    let record = |Row { student, scores, remarks }: &Row| {
        let cells = projects.iter().map(|project| scores.get(project));
        let cells = cells.flat_map(|it| numbers(tally(it)).into_iter().chain([notes(it)]));
        let ending = numbers(tally(scores.values())).into_iter();
        once(as_text(student))
            .chain(cells)
            .chain(ending)
            .chain([as_text(&remarks.join("; "))])
            .collect()
    };
    let mut bytes = Vec::new();
    // Quotes keep a name whole where a spreadsheet also splits at `;` or a tab.
    let mut writer =
        WriterBuilder::new().quote_style(QuoteStyle::NonNumeric).from_writer(&mut bytes);
    let mut records = once(Vec::from_iter(heading)).chain(rows.iter().map(record));
    let written =
        records.try_for_each(|it| writer.write_record(it)).and_then(|()| Ok(writer.flush()?));
    written.map_err(|error| Failure::Error(format!("cannot write the CSV: {error}")))?;
    drop(writer);
    // Without the mark, Excel reads the file in the system's code page.
    let mark = if bytes.is_ascii() { "" } else { "\u{feff}" };
    Ok(format!("{mark}{}", String::from_utf8_lossy(&bytes)))
}

fn numbers(tally: Option<(usize, usize)>) -> [String; 2] {
    tally.map(|(passed, all)| [passed.to_string(), all.to_string()]).unwrap_or_default()
}

/// Such as `failed: Mux; missing: And, Or`.
fn notes(score: Option<&Score>) -> String {
    let marks = score.into_iter().flat_map(|score| &score.0);
    let notes =
        marks.filter_map(|(mark, all)| Some(format!("{}: {}", mark.label()?.1, all.join(", "))));
    notes.collect::<Vec<_>>().join("; ")
}

/// Puts `'` before what a spreadsheet would take for a formula, a number, a date or a truth value.
fn as_text(name: &str) -> String {
    let lower = name.to_lowercase();
    let word = lower.split(|it: char| !it.is_alphabetic()).next().unwrap_or_default();
    let is_date = word.len() >= 3
        && MONTHS.iter().any(|month| month.starts_with(word))
        && name.contains(|it: char| it.is_ascii_digit());
    let is_truth = matches!(lower.trim_end(), "true" | "false");
    let needs_mark = !name.is_empty() && (word.is_empty() || is_date || is_truth);
    // The file may be printed on a terminal.
    let is_control = |it: char| it.is_control() && !matches!(it, '\t' | '\n' | '\r');
    format!("{}{}", if needs_mark { "'" } else { "" }, name.replace(is_control, "\u{fffd}"))
}
