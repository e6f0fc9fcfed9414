//! Text out through `Output` and text in through `Keyboard`, with no window.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::common::{Background, LEVELS, Scratch, eventually};

const ECHO: &str = r#"
    var String line;
    let line = Keyboard.readLine("Name? ");
    do Output.printString("Hello ");
    do Output.printString(line);
    do Output.println();
    do Output.printInt(Keyboard.readInt("Age? ") + 1);"#;

/// Written as students do: each function is built on the others.
const NESTED_OUTPUT: &str = "class Output {
    static int row, column;
    function void init() { do Output.moveCursor(0, 0); return; }
    function void moveCursor(int i, int j) { let row = i; let column = j; return; }
    function void printChar(char c) {
        if (c = 128) { do Output.println(); return; }
        if (c = 129) { do Output.backSpace(); return; }
        if (column = 63) { do Output.println(); } else { do Output.moveCursor(row, column + 1); }
        return;
    }
    function void printString(String s) {
        var int i;
        while (i < s.length()) { do Output.printChar(s.charAt(i)); let i = i + 1; }
        return;
    }
    function void printInt(int n) {
        var String s;
        let s = String.new(6);
        do s.setInt(n);
        do Output.printString(s);
        return;
    }
    function void println() { do Output.moveCursor(row + 1, 0); return; }
    function void backSpace() {
        do Output.moveCursor(row, column - 1);
        do Output.printChar(32);
        do Output.moveCursor(row, column - 1);
        return;
    }
}";

fn typed(folder: &Scratch, flags: &str, stdin: &str) -> String {
    let line = format!("run . --headless {flags}");
    folder.hack_with(line.split_whitespace(), stdin).succeeds().stdout
}

#[test]
fn piped_text_is_typed_and_echoed_once_whoever_wrote_output() {
    let ours = Scratch::with_main(ECHO);
    let students = Scratch::with_main(ECHO);
    students.write("Output.jack", NESTED_OUTPUT);
    for folder in [ours, students] {
        for way in LEVELS.into_iter().chain(["--vm"]) {
            let text = typed(&folder, way, "adx\x7fa\n41\n");
            assert_eq!(text, "Name? ADA\nHello ADA\nAge? 41\n42\n", "{way}");
        }
    }
}

#[test]
fn line_endings_and_a_byte_order_mark_on_stdin_change_nothing() {
    let folder = Scratch::with_main(ECHO);
    for stdin in ["Ada\r\n41\r\n", "\u{feff}Ada\n41", "Ada\n41\nspare\n"] {
        assert_eq!(typed(&folder, "--as-typed", stdin), "Name? Ada\nHello Ada\nAge? 41\n42\n");
    }
}

#[test]
fn a_read_after_the_end_of_stdin_ends_with_a_message() {
    let folder = Scratch::with_main(ECHO);
    for way in LEVELS.into_iter().chain(["--vm"]) {
        let run = folder.hack_with(["run", ".", "--headless", way], "a\n");
        let run = run.exits(1).says("waiting for a key that cannot come").says("Main.jack:9");
        assert_eq!(run.stdout, "Name? A\nHello A\nAge? \n");
    }
    folder.hack("run . --headless --cycles 900000000000").succeeds().says("waiting for a key");
}

#[test]
fn endless_polling_ends_with_a_message_but_work_between_polls_goes_on() {
    for turn in ["", "let seed = seed + 1;", "do Sys.wait(100);"] {
        let body = format!(
            "var int seed;\nwhile (Keyboard.keyPressed() = 0) {{ {turn} }}\ndo Output.printInt(seed);"
        );
        let folder = Scratch::with_main(&body);
        for way in LEVELS.into_iter().chain(["--vm"]) {
            folder.hack(&format!("run . --headless {way}")).exits(1).says("waiting for a key");
        }
    }
    let busy = "var int i;\nwhile ((Keyboard.keyPressed() = 0) & (i < 30000)) { let i = i + 1; }\ndo Output.printInt(i);";
    assert_eq!(typed(&Scratch::with_main(busy), "", ""), "30000\n");
}

#[test]
fn a_program_that_does_not_read_never_waits_for_stdin() {
    let folder = Scratch::with_main("do Output.printInt(Keyboard.keyPressed());");
    let mut run =
        Background(folder.command("run . --headless").stdin(Stdio::piped()).spawn().unwrap());
    assert_eq!((run.status(), folder.read("stdout").as_str()), (Some(0), "0\n"));
}

#[test]
fn a_prompt_is_out_before_its_answer_is_read() {
    let folder = Scratch::with_main(ECHO);
    let mut run =
        Background(folder.command("run . --headless").stdin(Stdio::piped()).spawn().unwrap());
    eventually("the prompt", || (folder.read("stdout") == "Name? ").then_some(()));
    run.0.stdin.take().unwrap().write_all(b"B\n1\n").unwrap();
    assert_eq!(run.status(), Some(0));
    assert_eq!(folder.read("stdout"), "Name? B\nHello B\nAge? 1\n2\n");
}

#[test]
fn a_dump_starts_on_a_line_of_its_own() {
    let folder = Scratch::with_main("do Output.printInt(12);\ndo Memory.poke(9000, -3);");
    assert_eq!(typed(&folder, "--dump 9000:9001", ""), "12\n9000 -3\n9001 0\n");
    assert_eq!(typed(&folder, "--dump 9000 --quiet", ""), "9000 -3\n");
}

#[test]
fn a_closed_pipe_ends_an_endless_program_quietly() {
    let folder = Scratch::with_main("while (true) { do Output.printInt(7); do Output.println(); }");
    let mut run =
        Background(folder.command("run . --headless").stdout(Stdio::piped()).spawn().unwrap());
    let first = BufReader::new(run.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert_eq!((first.as_str(), run.status()), ("7", Some(0)));
    assert!(!folder.read("stderr").contains("panic"));
}
