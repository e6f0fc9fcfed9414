//! Results as JUnit XML, the form that graders' tools read. It follows `junit-10.xsd`, the schema
//! of Jenkins.

use std::fmt::Write;
use std::time::Duration;

use crate::{Case, Standing};

/// A mismatch is a `failure`, and whatever else stops a script an `error`. Notes are `system-out`.
pub fn junit_xml<'a>(cases: impl IntoIterator<Item = &'a Case>) -> String {
    let cases: Vec<&Case> = cases.into_iter().collect();
    let [failures, errors, skipped] = [Standing::Mismatch, Standing::Error, Standing::Skipped]
        .map(|standing| cases.iter().filter(|case| case.standing == standing).count());
    let (tests, time) = (cases.len(), cases.iter().map(|case| case.time).sum::<Duration>());
    let counts =
        format!(r#"name="hack test" tests="{tests}" failures="{failures}" errors="{errors}""#);
    let time = format!(r#"time="{:.3}""#, time.as_secs_f64());
    let cases: String = cases.into_iter().map(test_case).collect();
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<testsuites {counts} {time}>
  <testsuite {counts} skipped="{skipped}" {time}>
{cases}  </testsuite>
</testsuites>
"#
    )
}

fn test_case(case: &Case) -> String {
    let [name, message, details, notes] =
        [&case.name, &case.summary, &case.details, &case.notes].map(|text| escaped(text));
    let failed = |tag, kind| {
        format!("      <{tag} message=\"{message}\" type=\"{kind}\">{details}</{tag}>\n")
    };
    let mut content = match case.standing {
        Standing::Passed => String::new(),
        Standing::Skipped => format!("      <skipped message=\"{message}\"/>\n"),
        Standing::Mismatch if case.is_unit_test => failed("failure", "assertion"),
        Standing::Error if case.is_unit_test => failed("error", "test"),
        Standing::Mismatch => failed("failure", "comparison"),
        Standing::Error => failed("error", "script"),
    };
    if !notes.is_empty() {
        let _ = writeln!(content, "      <system-out>{notes}</system-out>");
    }
    let folder = name.rsplit_once(['/', '\\']).map_or(".", |(folder, _)| folder);
    let time = case.time.as_secs_f64();
    let start = format!(r#"    <testcase name="{name}" classname="{folder}" time="{time:.3}""#);
    if content.is_empty() {
        start + "/>\n"
    } else {
        format!("{start}>\n{content}    </testcase>\n")
    }
}

fn escaped(text: &str) -> String {
    let mut xml = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' => xml += "&amp;",
            '<' => xml += "&lt;",
            '>' => xml += "&gt;",
            '"' => xml += "&quot;",
            '\n' | '\t' => xml.push(character),
            // XML has no way to write these.
            '\0'..' ' | '\u{FFFE}' | '\u{FFFF}' => xml.push(char::REPLACEMENT_CHARACTER),
            _ => xml.push(character),
        }
    }
    xml
}
