//! Results as JUnit XML, the form that graders' tools read.

use std::fmt::Write;
use std::time::Duration;

use hack_source::Sources;

use crate::Verdict;

/// One script's run.
#[derive(Clone, Debug)]
pub struct Case {
    /// The script's path.
    pub name: String,
    pub time: Duration,
    pub verdict: Verdict,
    /// The texts that the verdict's spans are in.
    pub sources: Sources,
}

/// A mismatch is a `failure`, and whatever else stops a script an `error`.
pub fn junit_xml(cases: &[Case]) -> String {
    let element = |case: &Case| match &case.verdict {
        Verdict::Passed { .. } => "",
        Verdict::Skipped => "skipped",
        Verdict::Failed(failure) if failure.is_mismatch => "failure",
        Verdict::Failed(_) => "error",
    };
    let [failures, errors, skipped] = ["failure", "error", "skipped"]
        .map(|kind| cases.iter().filter(|case| element(case) == kind).count());
    let time = cases.iter().map(|case| case.time).sum::<Duration>().as_secs_f64();
    let totals = format!(
        r#"name="hack test" tests="{}" failures="{failures}" errors="{errors}" skipped="{skipped}" time="{time:.3}""#,
        cases.len()
    );

    let mut xml = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n  <testsuite {totals}>\n"
    );
    for case in cases {
        let (name, time, tag) = (escaped(&case.name), case.time.as_secs_f64(), element(case));
        let folder = name.rsplit_once(['/', '\\']).map_or(".", |(folder, _)| folder);
        let _ = write!(xml, r#"    <testcase name="{name}" classname="{folder}" time="{time:.3}""#);
        let content = match &case.verdict {
            Verdict::Passed { .. } => {
                xml += "/>\n";
                continue;
            }
            Verdict::Skipped => format!(r#"<{tag} message="for the hardware simulator"/>"#),
            Verdict::Failed(failure) => {
                let (message, text) =
                    (escaped(failure.headline()), escaped(&failure.render(&case.sources, false)));
                format!(r#"<{tag} message="{message}">{text}</{tag}>"#)
            }
        };
        let _ = write!(xml, ">\n      {content}\n    </testcase>\n");
    }
    xml + "  </testsuite>\n</testsuites>\n"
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
