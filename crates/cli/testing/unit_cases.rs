//! What came of a unit test, as text for the report.

use std::path::Path;
use std::time::Duration;

use hack_driver::Build;
use hack_run::FaultReport;
use hack_script::{Case, Standing};
use hack_source::{Diagnostic, Span, counted};
use hack_unit::{Failure, Outcome};

use crate::terminal;

/// `written` names the pictures that it has blessed.
pub fn of_test(
    name: &str,
    time: Duration,
    outcome: &Outcome,
    written: &[String],
    build: &Build<'_>,
) -> Case {
    let is_users = |file| build.is_users(file);
    let render = |it: &FaultReport, colour| it.render(&build.sources, is_users, colour) + "\n";
    let case = match &outcome.failure {
        None => {
            let wrote = written.iter().map(|name| format!("wrote {name}"));
            let warnings = Some(outcome.warnings.len()).filter(|&count| count > 0);
            let remarks = wrote.chain(warnings.map(|count| counted(count, "warning")));
            Case::of_unit_test(name, time, Standing::Passed, &Vec::from_iter(remarks).join("; "))
        }
        Some(Failure { is_assertion, report }) => {
            let standing = if *is_assertion { Standing::Mismatch } else { Standing::Error };
            let summary = summary(&report.diagnostic, report.place(is_users), build);
            let details = |colour| render(report, colour) + &printed(&outcome.printed);
            Case::of_unit_test(name, time, standing, &summary)
                .with_details(details, terminal::colour())
        }
    };
    case.with_notes(&outcome.warnings.iter().map(|it| render(it, false)).collect::<String>())
}

/// One failure stands for all the tests of a program that has errors.
pub fn unbuilt(name: &str, time: Duration, build: &Build<'_>) -> Case {
    let errors = || build.diagnostics.iter().filter(|found| found.is_error());
    let summary = errors().next().map_or("the program has errors".into(), |first| {
        summary(first, first.labels.first().map(|&(span, _)| span), build)
    });
    let details = |colour| errors().map(|it| it.render(&build.sources, colour) + "\n").collect();
    Case::of_unit_test(name, time, Standing::Error, &summary)
        .with_details(details, terminal::colour())
}

fn summary(error: &Diagnostic, place: Option<Span>, build: &Build<'_>) -> String {
    let Some(span) = place else { return error.headline.clone() };
    let file = Path::new(build.sources.name(span.file)).file_name().unwrap_or_default();
    format!("{}:{}: {}", file.display(), build.sources.line(span), error.headline)
}

fn printed(lines: &[String]) -> String {
    let heading = lines.first().map(|_| "the test printed:\n".to_owned());
    heading.into_iter().chain(lines.iter().map(|line| format!("  | {line}\n"))).collect()
}
