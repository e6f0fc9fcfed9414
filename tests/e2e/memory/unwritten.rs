//! Fields and elements that are used and never written.

use super::{checked, is_caught, lines_of};
use crate::common::Scratch;

/// Four lines, after which `a` has the words of a freed block. The first is the allocator's link.
const STALE: &str =
    "let b = Array.new(3); let b[1] = 5;let b[2] = 6; do b.dispose(); let a = Array.new(3);";

#[track_caller]
fn is_warned_of(statements: &str, lines: &[u32], words: &[&str]) {
    for run in checked(statements, "") {
        assert_eq!(lines_of(&run, "warning: unwritten"), lines, "{}", run.stderr);
        words.iter().fold(run.succeeds(), |run, word| run.says(word));
    }
}

#[test]
fn a_fresh_field_gets_a_warning_with_its_name_and_the_run_goes_on() {
    let statements = "let p = Point.new(); let i = p.getY() + 1; do Output.printInt(i);";
    let words = [
        "the field `Point.y` was never written, and decides the output",
        "made in Point.new (Point.jack:3), called from Main.main (Main.jack:4)",
    ];
    is_warned_of(statements, &[6], &words);
    assert!(checked(statements, "").iter().all(|run| run.stdout == "1\n"));
}

#[test]
fn an_element_is_followed_to_the_branch_the_address_or_the_output_that_it_decides() {
    for (statement, outcome) in [
        ("while (b[0] < 0) {}", "a branch"),
        ("let i = Math.max(b[0], 3);", "a branch"),
        ("let i = 7 / (b[0] + 1);", "a branch"),
        ("if ((3 * b[0] / 2) = 0) {}", "a branch"),
        ("let b[b[0]] = 1;", "an address"),
        ("let i = Memory.peek(b[0] + 8000);", "an address"),
        ("let i = Memory.alloc(b[0] + 1);", "an address"),
        ("let a = 16384;let a[0] = b[0];", "the output"),
        ("do Memory.poke(16384, b[0]);", "the output"),
        ("do Screen.drawPixel(b[0], 1);", "the output"),
        ("do Speaker.tone(b[0], 1);", "the output"),
    ] {
        let copy = "let a = Array.new(5); let b = Array.new(1); let b[0] = a[3];";
        let [ours, _] = checked(&format!("{copy} {statement}"), "");
        assert_eq!(lines_of(&ours, "warning: unwritten"), [7], "{}", ours.stderr);
        ours.succeeds()
            .says(&format!(
                "index 3 of a block of 5 words was never written, and decides {outcome}"
            ))
            .says("made in Main.main (Main.jack:4)");
    }
}

#[test]
fn stale_data_is_a_fault() {
    is_caught(
        &format!("{STALE} let i = a[2]; do Output.printInt(i);"),
        &[
            "error: stale data: index 2 of a block of 3 words was never written",
            "Main.jack:9:",
            "made in Main.main (Main.jack:7)",
        ],
    );
    is_caught(
        &format!("{STALE} let b = Array.new(1); if ((b[0] + a[1]) = 0) {{}}"),
        &["stale data: index 1"],
    );
    is_caught(
        "let a = Array.new(2); let a[1] = 0; do a.dispose(); let p = Point.new(); if (p.getY()) {}",
        &["stale data: the field `Point.y`"],
    );
}

#[test]
fn a_word_that_the_last_owner_left_alone_is_still_fresh() {
    is_warned_of(
        "let b = Array.new(3); do b.dispose(); let a = Array.new(3); if (a[2]) {}",
        &[7],
        &[],
    );
}

#[test]
fn a_word_has_one_warning_and_so_has_a_line() {
    let statements = "let a = Array.new(9); while (i < 9) {if (a[i] | a[8 - i]) {} if (a[5]) {} let i = i + 1;}\nif (a[0]) {}\nif (a[7]) {}";
    is_warned_of(statements, &[5, 7], &["index 0", "index 7"]);
    for run in checked(statements, "--keep-going") {
        assert_eq!(lines_of(&run.succeeds(), "warning: unwritten"), [5, 6, 7]);
    }
}

#[test]
fn an_unwritten_index_is_still_held_to_its_block() {
    is_caught(
        "let a = Array.new(2); let a[a[0] + 2] = 1;",
        &["warning: unwritten value", "error: out of bounds: write past the end"],
    );
}

#[test]
fn what_cannot_matter_raises_no_alarm() {
    for statements in [
        "let b = Array.new(3); let b[1] = a[1]; let i = (a[1] + a[2]) * 3 / 2; let i = 0; if (i) {}",
        "if ((i > 0) & (a[1] = 0)) {} if ((a[2] < 3) | (i = 0)) {}",
        "let a[1] = a[1] | 4; if (a[1] & 4) {} if (a[1]) {} if (a[1] = 0) {}",
        "let a[2] = (a[2] & (~255)) | 65; do Output.printChar(a[2] & 255);",
        "do Memory.poke(a + 1, 2); if (a[1]) {}",
        "let s = String.new(9); do s.setInt(-12); do Output.printInt(s.intValue());",
    ] {
        for run in checked(&format!("{STALE} {statements}"), "") {
            assert!(!run.succeeds().stderr.contains("never written"), "{statements}");
        }
    }
}

#[test]
fn vm_code_has_its_index_for_a_name() {
    let folder = Scratch::new();
    let code = "function Main.main 0;push constant 2;call Memory.alloc 1;pop pointer 0;push this 1;if-goto L;label L;push constant 0;return";
    let run = folder.write("Main.vm", code.replace(';', "\n")).hack("run . --headless --check");
    run.succeeds().says("index 1 of a block of 2 words was never written").says("Main.vm:6");
}
