//! Unit tests in Jack, as `hack test` finds, runs and reports them.

mod coverage;
mod finding;
mod screens;
mod starting;
mod verdicts;

use crate::common::{Scratch, repository};

const COUNTER: &str = "class Counter {
    static int count;
    function int next() { let count = count + 1; return count; }
}";

/// A class `T` with a test on each line from the second on. Each is given as `Name: statements`.
fn test_class(tests: &[&str]) -> String {
    let function = |test: &&str| {
        let (name, body) = test.split_once(": ").unwrap();
        format!("function void test{name}() {{ {body} return; }}\n")
    };
    format!("class T {{\n{}}}\n", String::from_iter(tests.iter().map(function)))
}

/// A program with no `Main`, and the tests of [`test_class`].
fn tested(tests: &[&str]) -> Scratch {
    let folder = Scratch::new();
    folder.write("Counter.jack", COUNTER).write("tests/T.jack", test_class(tests));
    folder
}

#[test]
fn the_built_in_programs_pass_their_tests_with_no_warning() {
    for program in ["logic-lab", "duel"] {
        let folder = Scratch::copy_of(&repository("jack-src").join(program));
        let run = folder.hack("test").succeeds();
        assert_eq!(run.stderr, "");
        assert_eq!(folder.hack("check tests").succeeds().stderr, "tests: ok\n");
    }
}

#[test]
fn a_new_program_has_a_test_that_passes_and_can_fail() {
    let folder = Scratch::new();
    folder.hack("new Hello").succeeds().says("hack test Hello");
    let run = folder.hack("test Hello").succeeds();
    let passed =
        "ok       Hello/tests/MainTest.testCentre\n1 test: 1 passed, 0 failed, 0 skipped\n";
    assert_eq!((&*run.stdout.replace('\\', "/"), &*run.stderr), (passed, ""));
    folder.write("Hello/Main.jack", folder.read("Hello/Main.jack").replace("60 +", "61 +"));
    folder.hack("test Hello").exits(1).says("expected 116, but got 117");
}
