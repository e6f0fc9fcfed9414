//! The lines that `hack test` prints.

use std::ops::RangeInclusive;
use std::path::Path;

use hack_driver::shown;
use hack_script::{Case, Standing};
use hack_source::counted;
use hack_unit::{Coverage, FileCoverage};

use super::Results;
use crate::failure::Result;
use crate::terminal::{self, Stream};

/// A line a script or test, and the totals. Details go to stderr.
pub fn verdicts(results: &[Results], stream: Stream) -> Result {
    let (mut passed, mut failed, mut skipped) = (0, 0, 0);
    for Results { cases, messages, .. } in results {
        Some(messages).filter(|it| !it.is_empty()).into_iter().for_each(terminal::say);
        for Case { name, standing, summary, shown_details, notes, .. } in cases {
            let (tally, line) = match standing {
                Standing::Passed if summary.is_empty() => (&mut passed, format!("ok       {name}")),
                Standing::Passed => (&mut passed, format!("ok       {name} ({summary})")),
                Standing::Skipped => (&mut skipped, format!("skipped  {name} ({summary})")),
                Standing::Mismatch | Standing::Error => {
                    (&mut failed, format!("FAILED   {name}: {summary}"))
                }
            };
            *tally += 1;
            stream.write(&(line + "\n"))?;
            [shown_details, notes].into_iter().filter(|it| !it.is_empty()).for_each(terminal::say);
        }
    }
    let tests = results.iter().flat_map(|it| &it.cases).filter(|case| case.is_unit_test).count();
    let all = match (passed + failed + skipped - tests, tests) {
        (scripts, 0) => counted(scripts, "script"),
        (0, tests) => counted(tests, "test"),
        (scripts, tests) => {
            format!("{} and {}", counted(scripts, "script"), counted(tests, "test"))
        }
    };
    stream.write(&format!("{all}: {passed} passed, {failed} failed, {skipped} skipped\n"))
}

/// A program's total, and the lines never run in each file that has any.
pub fn coverage(folder: &Path, Coverage { files }: &Coverage) -> String {
    let sum = |count: fn(&FileCoverage) -> usize| files.iter().map(count).sum::<usize>();
    let (run, all) = (sum(FileCoverage::lines_run), sum(FileCoverage::lines));
    let name = Some(shown(folder)).filter(|it| !it.is_empty()).unwrap_or("the program".into());
    let name = name.replace(char::is_control, "\u{fffd}");
    let Some(percent) = (100 * run).checked_div(all) else {
        return format!("\n{name} has no Jack whose coverage could be measured\n");
    };
    let (lines, end) = (counted(all, "line"), if run < all { "; these never ran:" } else { "" });
    let mut text = format!("\nthe tests ran {run} of {lines} in {name} ({percent}%){end}\n");
    let missed = files.iter().filter(|file| file.lines_run() < file.lines());
    let width = missed.clone().map(|file| file.name.chars().count()).max().unwrap_or(0);
    for file in missed {
        let lines: Vec<String> = file.missed().into_iter().map(stretch).collect();
        let lines = if file.lines_run() == 0 { "all lines".into() } else { lines.join(", ") };
        let gap = " ".repeat(width - file.name.chars().count());
        text += &format!("  {}{gap}  {lines}\n", file.name);
    }
    text
}

fn stretch(lines: RangeInclusive<u32>) -> String {
    let (first, last) = lines.into_inner();
    if first == last { first.to_string() } else { format!("{first}-{last}") }
}
