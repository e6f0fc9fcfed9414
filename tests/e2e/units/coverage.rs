//! `--coverage` and `--lcov`.

use super::tested;
use crate::common::Scratch;

const SIGN: &str = "class Sign {
    function int of(int n) {
        if (n < 0) {
            let n = -1;
            // A line with no statement does not part the two.
            return n;
        }
        while (n > 1) {
            let n = n - 1;
        }
        return n;
    }

    function void unused() {
        return;
    }
}";

fn program() -> Scratch {
    let folder = tested(&["Zero: do Sign.of(0);", "Five: do Sign.of(5); do Sign.of(5);"]);
    folder.write("Sign.jack", SIGN);
    folder
}

#[test]
fn the_lines_never_run_are_listed_by_file() {
    let folder = program();
    let listed =
        |flags| folder.hack(flags).succeeds().stdout.split_once("\n\n").unwrap().1.to_owned();
    assert_eq!(
        listed("test --coverage"),
        "the tests ran 4 of 8 lines in the program (50%); these never ran:
  Counter.jack  all lines
  Sign.jack     4-6, 15\n"
    );
    assert!(listed("test --coverage --filter Zero").ends_with("  4-6, 9, 15\n"));
}

#[test]
fn lcov_counts_the_tests_of_a_line_and_the_calls_of_a_subroutine() {
    let folder = program();
    assert!(!folder.hack("test --lcov lcov.info").succeeds().stdout.contains("never"));
    let sign = "TN: SF:Sign.jack FN:2,Sign.of FN:14,Sign.unused FNDA:3,Sign.of FNDA:0,Sign.unused \
        FNF:2 FNH:1 DA:3,2 DA:4,0 DA:6,0 DA:8,2 DA:9,1 DA:11,2 DA:15,0 LF:7 LH:4 end_of_record ";
    let text = folder.read("lcov.info");
    assert!(text.ends_with(&sign.replace(' ', "\n")), "{text}");
    assert_eq!(text.matches("SF:").count(), 2, "neither the tests nor the OS are measured");
    assert_eq!(folder.hack("test --lcov - --coverage").succeeds().says("never ran").stdout, text);
}

#[test]
fn a_report_replaces_no_source_and_no_other_report() {
    let folder = program();
    let manifest = "format = 1\n[[table]]\nname = \"Art.words\"\nfile = \"words.txt\"\n";
    folder.write("hack.toml", manifest).write("words.txt", "hello");
    for source in ["Sign.jack", "tests/T.jack", "words.txt"] {
        let before = folder.read(source);
        for flag in ["--lcov", "--junit"] {
            folder.hack(&format!("test {flag} {source}")).exits(2).says("would overwrite");
        }
        assert_eq!(folder.read(source), before);
    }
    folder.hack("test --lcov out --junit out").exits(2).says("two outputs");
    folder.hack("test --lcov - --junit -").exits(2).says("cannot both");
}

#[test]
fn scripts_alone_have_no_coverage() {
    let folder = Scratch::new();
    folder.write("A.tst", "output-list A; output;");
    folder.hack("test --coverage").succeeds().says("no unit test has run");
}
