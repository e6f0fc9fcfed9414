//! What a test is built with, and what runs before it.

use std::fs;

use super::{test_class, tested};
use crate::common::{Scratch, main_class, repository};

const USES_THE_OS: &str = r#"Os: do Output.printString("a"); do Screen.drawLine(0, 99, 9, 99);
    do Assert.equal(1023, Memory.peek(19552)); do Assert.equal(7, Math.sqrt(50));"#;

fn sys(init: &str) -> String {
    format!(
        "class Sys {{ {init}
            function void halt() {{ while (true) {{}} return; }}
            function void error(int code) {{ return; }}
        }}"
    )
}

#[test]
fn the_whole_os_may_be_the_users() {
    let folder = tested(&[USES_THE_OS, r#"Text: do Assert.equalStrings("a", "b");"#]);
    for class in hack_platform::os::CLASSES {
        let name = format!("{class}.jack");
        folder.write(&name, fs::read(repository("os").join(&name)).unwrap());
    }
    let run = folder.hack("test").exits(1).says(r#"expected "a", but got "b""#);
    assert!(run.stdout.ends_with("1 passed, 1 failed, 0 skipped\n"), "{run:?}");
}

#[test]
fn a_test_takes_the_place_of_main_in_the_users_set_up() {
    let folder = tested(&["After: do Assert.equal(2, Counter.next());", "Error: do Sys.error(9);"]);
    let init = "function void init() { do Memory.init(); do Sys.go(); return; }
        function void go() { do Counter.next(); do Main.main(); do Sys.halt(); return; }";
    folder.write("Sys.jack", sys(init));
    let run = folder.hack("test").exits(1).says("Sys.error(9)");
    assert!(run.stdout.ends_with("1 passed, 1 failed, 0 skipped\n"), "{run:?}");

    folder.write("Sys.jack", sys(&init.replace("do Counter.next()", "do Sys.halt()")));
    folder.hack("test").exits(1).says("the set-up has ended without starting the test");
}

#[test]
fn a_sys_that_never_calls_main_gets_the_courses_set_up() {
    for init in ["", "function void init() { do Sys.halt(); return; }"] {
        let folder = tested(&[USES_THE_OS]);
        assert_eq!(
            folder.write("Sys.jack", sys(init)).hack("test --coverage").succeeds().stderr,
            ""
        );
    }
}

#[test]
fn a_test_may_run_main_and_use_the_assets() {
    let folder = tested(&["Main: var Array squares; let squares = Tables.squares();
        do Assert.equal(9, squares[3]); do Main.main(); do Assert.equal(2, Counter.next());"]);
    let table = "format = 1\n[[table]]\nname = \"Tables.squares\"\nvalues = [0, 1, 4, 9]\n";
    folder.write("hack.toml", table).write("Main.jack", main_class("do Counter.next();"));
    assert_eq!(folder.hack("test").succeeds().stderr, "");
    assert_eq!(folder.hack("check tests").succeeds().stderr, "tests: ok\n");
}

#[test]
fn the_program_may_be_vm_code() {
    let folder = tested(&["One: do Assert.equal(1, Counter.next());"]);
    folder.write("Counter.vm", "function Counter.next 0\npush constant 5\nreturn");
    folder.hack("test").succeeds().says("passed over `Counter.vm`");
    folder.hack("test --prefer vm").exits(1).says("expected 1, but got 5");
}

#[test]
fn an_assert_of_the_users_wins_silently() {
    let own = "class Assert {
        function void fail(int code) { return; }
        function void equal(int a, int b) { if (~(a = b)) { do Sys.error(77); } return; }
    }";
    for place in ["Assert.jack", "tests/Assert.jack"] {
        let folder = tested(&["Good: do Assert.fail(0);", "Bad: do Assert.equal(1, 2);"]);
        assert_eq!(folder.write(place, own).hack("test --filter Good").succeeds().stderr, "");
        folder.hack("test").exits(1).says("Sys.error(77)");
    }
}

#[test]
fn a_test_file_may_have_crlf_and_a_byte_order_mark() {
    let text = format!("\u{feff}{}", test_class(&["A: ", "B: do Assert.equal(1, 2);"]));
    let text = text.replace('\n', "\r\n");
    let utf_16 = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [text.into_bytes(), utf_16] {
        tested(&[]).write("tests/T.jack", bytes).hack("test").exits(1).says("T.jack:3:");
    }
}

#[test]
fn only_test_and_a_check_of_the_tests_read_them() {
    let folder = Scratch::with_main("");
    folder.write("tests/T.jack", test_class(&["A: let x = 1;"]));
    folder.write("tests/Helper.jack", "class Helper {}");
    for command in ["check .", "build . -o a.hack", "run . --headless"] {
        folder.hack(command).succeeds();
    }
    for command in ["check tests", "check tests/Helper.jack", "test"] {
        folder.hack(command).exits(1).says("T.jack:2:");
    }
    let verdict = folder.hack("test --filter other").exits(1).stdout;
    assert!(verdict.starts_with("FAILED   tests: T.jack:2: "), "{verdict}");
}

#[test]
fn a_test_of_the_wrong_shape_fails_and_the_others_run() {
    let class = "class T {\nmethod void testA() { return; }\nfunction void testB() { return; }\n}";
    let folder = tested(&[]);
    let why = "`T.testA` cannot be run as a test: it is a method";
    let run = folder.write("tests/T.jack", class).hack("test").exits(1).says(why).says("T.jack:2:");
    assert!(run.stdout.ends_with("2 tests: 1 passed, 1 failed, 0 skipped\n"), "{run:?}");
    folder.hack("check tests").exits(1).says(why);
}
