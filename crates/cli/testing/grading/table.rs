//! The grades for the terminal.

use std::collections::BTreeSet;
use std::iter::once;

use hack_script::Case;

use super::marks::{Grades, Row, Score, tally};

/// A line a student, then what its letters mean, and the remarks.
pub fn table(Grades { projects, rows }: &Grades) -> String {
    let heading = once("student").chain(projects.iter().map(String::as_str)).chain(["total"]);
    let line = |Row { student, scores, .. }: &Row| {
        let cells = projects.iter().map(|project| cell(scores.get(project)));
        let total = fraction(tally(scores.values()));
        once(Case::printable(student)).chain(cells).chain([total]).collect()
    };
    let lines = once(heading.map(Case::printable).collect()).chain(rows.iter().map(line));
    let mut text = format!("\n{}", aligned(&lines.collect::<Vec<_>>()));

    let scores = rows.iter().flat_map(|row| row.scores.values());
    let marks: BTreeSet<_> = scores.flat_map(|score| score.0.keys()).collect();
    let labels = marks.into_iter().filter_map(|mark| mark.label());
    let key: Vec<String> = labels.map(|(letter, words)| format!("{letter} {words}")).collect();
    let remarks = rows.iter().flat_map(|row| {
        row.remarks.iter().map(|remark| Case::printable(&format!("{}: {remark}", row.student)))
    });
    let below = (!key.is_empty()).then(|| key.join(", ")).into_iter().chain(remarks);
    let below: String = below.map(|line| line + "\n").collect();
    if !below.is_empty() {
        text.extend(["\n", &below]);
    }
    text
}

/// Such as `12/15 1F 2M`.
fn cell(score: Option<&Score>) -> String {
    let marks = score.into_iter().flat_map(|score| &score.0);
    let counts = marks.filter_map(|(mark, all)| Some(format!(" {}{}", all.len(), mark.label()?.0)));
    once(fraction(tally(score))).chain(counts).collect()
}

fn fraction(tally: Option<(usize, usize)>) -> String {
    tally.map_or("-".into(), |(passed, all)| format!("{passed}/{all}"))
}

fn aligned(lines: &[Vec<String>]) -> String {
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max();
    let widths: Vec<usize> = (0..lines.first().map_or(0, Vec::len)).filter_map(width).collect();
    let padded = |line: &Vec<String>| {
        let cells = line.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  "));
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    lines.iter().map(padded).collect()
}
