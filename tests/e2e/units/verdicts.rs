//! How a test ends, and what is said of it.

use quick_xml::events::Event;

use super::tested;
use crate::common::{LEVELS, Scratch};

/// Runs each row's statements as a test, and compares what follows the place in its verdict.
#[track_caller]
fn check(flags: &str, rows: &[(&str, &str)]) {
    let tests = Vec::from_iter(rows.iter().enumerate().map(|(n, row)| format!("{n}: {}", row.0)));
    let folder = tested(&Vec::from_iter(tests.iter().map(String::as_str)));
    let has_failure = rows.iter().any(|row| row.1 != "ok");
    let run = folder.hack(&format!("test {flags}")).exits(has_failure.into());
    let expected = rows.iter().enumerate().map(|(n, (_, verdict))| match *verdict {
        "ok" => format!("ok       tests/T.test{n}"),
        _ => format!("FAILED   tests/T.test{n}: T.jack:{}: {verdict}", n + 2),
    });
    let lines = run.stdout.lines().take(rows.len()).map(|it| it.replace("tests\\", "tests/"));
    assert_eq!(Vec::from_iter(lines), Vec::from_iter(expected), "{}", run.stderr);
}

#[test]
fn a_failed_assertion_has_its_line_and_both_values() {
    let rows = [
        ("do Assert.isTrue(5); do Assert.isFalse(0); do Assert.equal(-1, true);", "ok"),
        (r#"do Assert.equalStrings("", ""); do Assert.equalStrings(null, null);"#, "ok"),
        ("do Assert.isTrue(1 > 2);", "expected true, but got false"),
        ("do Assert.isFalse(2);", "expected false, but got true"),
        ("do Assert.equal(-3, 4); do Assert.equal(5, 6);", "expected -3, but got 4"),
        (r#"do Assert.equalStrings("ab", "ac");"#, r#"expected "ab", but got "ac""#),
        (r#"do Assert.equalStrings("ab", "a");"#, r#"expected "ab", but got "a""#),
        (r#"do Assert.equalStrings("a", null);"#, r#"expected "a", but got null"#),
        (r#"do Assert.fail("not yet");"#, "not yet"),
        ("do Assert.fail(null);", "the test has failed"),
    ];
    check("", &rows);
}

#[test]
fn each_test_has_a_fresh_machine() {
    let test = "do Assert.equal(1, Counter.next()); do Assert.equal(0, Memory.peek(16384)); \
                do Screen.drawPixel(0, 0);";
    check("", &[(test, "ok"); 8]);
}

#[test]
fn an_error_fails_a_test_unless_it_is_the_expected_one() {
    let rows = [
        ("do Math.sqrt(-1);", "square root of a negative number (Sys.error 4)"),
        ("do Assert.expectError(4); do Math.sqrt(-1); do Assert.fail(null);", "ok"),
        (
            "do Assert.expectError(4); do Sys.error(99);",
            "expected Sys.error(4), but got: the program called Sys.error(99)",
        ),
        ("do Assert.expectError(4);", "expected Sys.error(4), but the test has ended without it"),
        ("do Assert.expectError(21); do Assert.equal(1, 2);", "expected 1, but got 2"),
        ("do Sys.halt();", "the test has called Sys.halt"),
        ("do Nobody.home();", "call to `Nobody.home`, a function that does not exist"),
        (
            "var Array a; let a = Array.new(2); let a[2] = 1;",
            "out of bounds: write past the end of a block of 2 words, at index 2",
        ),
    ];
    check("", &rows);
}

#[test]
fn the_limit_is_on_the_test_and_not_its_set_up() {
    let endless = "the test has not ended after 500 steps";
    let rows = [
        ("do Output.println();", "ok"),
        ("var int i; while (true) { let i = i + 1; }", endless),
        ("do Sys.wait(1);", endless),
        ("while (true) {}", "the test is stuck in an empty loop"),
    ];
    check("--limit 500", &rows);
}

#[test]
fn a_test_gets_the_keys_that_it_gives_and_no_more() {
    let in_vain = "the test waits for a key that never comes";
    let enter = "do Assert.pressKey(String.newLine());";
    let lines = format!(
        r#"do Assert.typeText("Aab"); {enter} do Assert.typeText("-7"); {enter}
           do Assert.equalStrings("Aab", Keyboard.readLine("")); do Assert.equal(-7, Keyboard.readInt(""));"#
    )
    .replace('\n', " ");
    let polls = "var int reads; do Assert.pressKey(130); \
        while (Keyboard.keyPressed() = 130) { let reads = reads + 1; } do Assert.equal(4, reads);";
    let holds = "var int i; do Assert.pressKey(1); do Assert.holdKey(32); \
        while (i < 9000) { do Assert.equal(32, Keyboard.keyPressed()); let i = i + 1; } \
        do Assert.holdKey(0); do Assert.equal(0, Keyboard.keyPressed());";
    let rows = [
        (&*lines, "ok"),
        (polls, "ok"),
        (holds, "ok"),
        ("while ((Keyboard.keyPressed() = 0) & (Clock.seconds() < 3)) {}", "ok"),
        (r#"do Assert.typeText("no enter"); do Keyboard.readLine("");"#, in_vain),
        ("while (Keyboard.keyPressed() = 0) { do Sys.wait(20); }", in_vain),
        (
            "while (true) { do Assert.pressKey(1); }",
            "the test has pressed 65536 keys that nothing reads",
        ),
    ];
    check("", &rows);
}

#[test]
fn a_test_has_no_disk_printer_or_link_and_a_fixed_seed() {
    let test = r#"var int first; let first = Random.next(); do Random.seed(0);
        do Assert.equal(Random.next(), first); do Assert.equal(null, File.create("a"));
        do Assert.isFalse(Link.isUp() | Printer.isReady());"#;
    check("", &[(&test.replace('\n', " "), "ok")]);
}

#[test]
fn a_failure_shows_the_calls_and_the_end_of_what_was_printed() {
    let prints = "var int i; while (i < 50) { do Output.printInt(i); do Output.println(); \
                  let i = i + 1; } do Output.printInt(-1);";
    let folder = tested(&[&format!("Loud: {prints}"), &format!("Bad: {prints} do T.check(i);")]);
    let helper = "function void check(int n) { do Assert.equal(1, n); return; } }";
    let class = folder.read("tests/T.jack");
    folder.write("tests/T.jack", class.trim_end().strip_suffix('}').unwrap().to_owned() + helper);
    let details = folder.hack("test").exits(1).stderr.replace('\\', "/");
    let printed = String::from_iter((31..50).chain([-1]).map(|it| format!("  | {it}\n")));
    let calls = "first:\n  at T.check (tests/T.jack:4)\n      n = 50\n  \
                 at T.testBad (tests/T.jack:3)\n      i = 50\n";
    assert!(
        details.ends_with(&format!("{calls}the test printed:\n  | ...\n{printed}\n")),
        "{details}"
    );
    assert_eq!(details.matches("printed").count(), 1);
}

#[test]
fn a_warning_of_the_checker_or_of_a_wrong_call_is_shown() {
    let folder = tested(&[
        "Fresh: var Array a; let a = Array.new(1); do Assert.equal(0, a[0]);",
        "Call: do Assert.isTrue(1, 2);",
    ]);
    let run = folder.hack("test").succeeds().says("unwritten value").says("takes 1 argument");
    assert!(run.stdout.contains("T.testFresh (1 warning)\n"), "{run:?}");
}

#[test]
fn junit_has_tests_beside_scripts_and_keeps_text_as_text() {
    let control =
        r#"Odd: var String s; let s = "<a&b> "; do s.setCharAt(5, 27); do Assert.fail(s);"#;
    let folder = tested(&["Good: ", control, "Broken: do Sys.halt();"]);
    folder.write("A.tst", "output-list A; output;");
    let run = folder.hack("test --junit r.xml").exits(1);
    assert!(run.stdout.ends_with("1 script and 3 tests: 2 passed, 2 failed, 0 skipped\n"));
    let xml = folder.read("r.xml");
    assert!(![&run.stdout, &run.stderr, &xml].iter().any(|it| it.contains('\x1b')));
    let (mut reader, mut tags) = (quick_xml::Reader::from_str(&xml), Vec::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) | Event::Empty(tag) => tags.push(tag.name().0.to_vec()),
            Event::Eof => break,
            _ => {}
        }
    }
    let expected = "testsuites testsuite testcase testcase testcase failure testcase error";
    assert_eq!(tags.join(&b' '), expected.as_bytes());
    assert!(
        xml.contains("message=\"T.jack:3: &lt;a&amp;b&gt;\u{fffd}\" type=\"assertion\""),
        "{xml}"
    );
}

#[test]
fn under_a_plain_run_a_failed_assertion_is_an_error_with_its_line() {
    let folder = Scratch::with_main(
        "do Assert.pressKey(1); do Assert.screenMatches(\"none\"); do Assert.equal(2, 2);\n\
         do Assert.equal(3, 4);",
    );
    for level in LEVELS {
        let run = folder.hack(&format!("run . --headless {level}")).exits(1);
        assert_eq!(
            run.says("Sys.error(21)").says("Main.jack:4").stdout,
            "expected 3, but got 4\nERR21\n"
        );
    }
}
