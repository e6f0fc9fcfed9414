//! Programs from public bug reports about the course's tools.

use crate::common::{LEVELS, Scratch};

/// What a program prints, which must be the same in every way of running it; and its warnings.
fn printed(body: &str) -> (String, String) {
    let folder = Scratch::with_main(body);
    let oracle = folder.hack("run . --headless --vm").succeeds();
    for level in LEVELS {
        assert_eq!(
            folder.hack(&format!("run . --headless {level}")).succeeds().stdout,
            oracle.stdout
        );
    }
    (oracle.stdout, oracle.stderr)
}

#[test]
fn a_missing_semicolon_is_an_error_at_its_place() {
    let folder = Scratch::with_main("var int a;\nlet a = a + 1 return;");
    folder.hack("build .").exits(1).says("Main.jack:4:14").says("`;`");
}

#[test]
fn a_comparison_whose_difference_overflows_is_right() {
    let body = "var int a;\nlet a = 20000;\nlet a = a > (-20000);\ndo Output.printInt(a);";
    assert_eq!(printed(body).0, "-1\n");
}

#[test]
fn if_takes_any_non_zero_value_and_while_only_true() {
    let (text, warnings) =
        printed("if (1) { do Output.printInt(1); }\nwhile (1) { do Output.printInt(2); }");
    assert_eq!(text, "1\n");
    assert!(warnings.contains("warning") && warnings.contains("Main.jack:4"), "{warnings}");
}

#[test]
fn an_escape_is_one_character() {
    let body = r#"var String s;
        let s = "a\\b"; do Output.printInt(s.length()); do Output.printString(s);
        let s = "a\"b"; do Output.printInt(s.length()); do Output.printString(s);"#;
    assert_eq!(printed(body).0, "3a\\b3a\"b\n");
}

#[test]
fn a_jump_that_writes_a_goes_to_the_old_a() {
    let folder = Scratch::new();
    folder.write("Jump.asm", "@4\nA=0;JMP\n@1\nM=1\nM=-1\n");
    assert_eq!(
        folder.hack("run Jump.asm --headless --cycles 3 --dump 0:4").succeeds().dumped(),
        [-1, 0, 0, 0, 0]
    );
}
