//! The formatter, from text to text.

mod comments;
mod properties;
mod style;
mod tables;

use expect_test::Expect;
use hack_source::{Diagnostic, Sources};

fn try_format(text: &str) -> Result<String, Vec<Diagnostic>> {
    let mut sources = Sources::default();
    let file = sources.add("Main.jack", text);
    hack_format::format(&sources, file)
}

/// Formats a text, and asserts that doing so again changes nothing.
#[track_caller]
fn formatted(text: &str) -> String {
    let once = try_format(text).unwrap_or_else(|errors| panic!("{errors:?} in {text:?}"));
    let twice = try_format(&once).unwrap_or_else(|errors| panic!("{errors:?} in {once:?}"));
    let changed = once.lines().zip(twice.lines()).find(|(first, second)| first != second);
    assert!(once == twice, "a second run changes {changed:?} in:\n{once}\nfrom:\n{text}");
    once
}

#[track_caller]
fn check_class(text: &str, expected: Expect) {
    expected.assert_eq(&formatted(text));
}

/// As [`check_class`], for the inside of a function.
#[track_caller]
fn check(statements: &str, expected: Expect) {
    let class =
        formatted(&format!("class A {{\nfunction void f() {{\n{}\n}}\n}}", statements.trim()));
    let lines: Vec<_> =
        class.lines().map(|line| line.strip_prefix("        ").unwrap_or(line)).collect();
    expected.assert_eq(&(lines[2..lines.len() - 2].join("\n") + "\n"));
}
