//! Each kind of fault, at every level and on the VM interpreter.

use crate::common::{LEVELS, Outcome, Scratch, screen_of_png};

fn each_way(folder: &Scratch, flags: &str) -> impl Iterator<Item = Outcome> {
    let ways = LEVELS.into_iter().chain(["--vm"]);
    ways.map(move |way| folder.hack(&format!("run . --headless {way} {flags}")))
}

/// The backtrace's lines in the user's classes.
fn calls(run: &Outcome) -> Vec<&str> {
    let lines = run.stderr.lines().filter_map(|line| line.strip_prefix("  at "));
    lines.filter(|line| !line.contains("<os>")).collect()
}

fn with_classes(body: &str, other: &str) -> Scratch {
    let folder = Scratch::with_main(body);
    folder.write("Other.jack", format!("class Other {{\n{other}\n}}\n"));
    folder
}

#[test]
fn an_os_error_is_told_in_words_through_inlined_calls() {
    let folder = with_classes(
        "do Output.printInt(Other.outer(Memory.peek(9000)));",
        "function int outer(int n) { return Other.inner(n) + 1; }
         function int inner(int n) { return 100 / n; }",
    );
    for run in each_way(&folder, "--screenshot end.png") {
        let run =
            run.exits(1).says("error: division by zero (Sys.error 3)").says("return 100 / n;");
        let expected =
            ["Other.inner (Other.jack:3)", "Other.outer (Other.jack:2)", "Main.main (Main.jack:3)"];
        assert_eq!(calls(&run), expected, "{}", run.stderr);
        assert_eq!(run.stdout, "ERR3\n");
        assert!(screen_of_png(&folder.path("end.png")).iter().any(|&word| word != 0));
    }
}

#[test]
fn every_error_code_of_the_os_has_its_cause() {
    let cases = [
        (1, "do Sys.wait(-1);", "negative duration"),
        (2, "do Array.new(0);", "Array.new"),
        (3, "do Output.printInt(1 / 0);", "division by zero"),
        (4, "do Math.sqrt(-1);", "square root"),
        (5, "do Memory.alloc(-1);", "negative size"),
        (6, "while (true) { do Output.printString(\"\"); }", "heap is full"),
        (7, "do Screen.drawPixel(512, 0);", "drawPixel"),
        (8, "do Screen.drawLine(0, 0, 0, 256);", "drawLine"),
        (9, "do Screen.drawRectangle(5, 5, 4, 4);", "drawRectangle"),
        (12, "do Screen.drawCircle(-1, 0, 0);", "centre"),
        (13, "do Screen.drawCircle(5, 5, 50);", "radius"),
        (14, "do String.new(-1);", "negative length"),
        (15, "do s.charAt(1);", "charAt"),
        (16, "do s.setCharAt(1, 65);", "setCharAt"),
        (17, "do s.appendChar(65);", "full string"),
        (18, "do s.eraseLastChar(); do s.eraseLastChar();", "empty string"),
        (19, "do s.setInt(10);", "too short"),
        (20, "do Output.moveCursor(23, 0);", "moveCursor"),
    ];
    for (code, statement, cause) in cases {
        let folder = Scratch::with_main(&format!("var String s;\nlet s = \"a\";\n{statement}"));
        for run in each_way(&folder, "") {
            let run = run.exits(1).says(&format!("(Sys.error {code})")).says(cause);
            assert_eq!(calls(&run), ["Main.main (Main.jack:5)"], "{}", run.stderr);
        }
    }
}

#[test]
fn a_programs_own_error_code_is_not_taken_for_the_oss() {
    for run in each_way(&Scratch::with_main("do Sys.error(3);"), "") {
        let run = run.exits(1).says("the program called Sys.error(3)");
        assert_eq!(calls(&run), ["Main.main (Main.jack:3)"]);
    }
}

#[test]
fn a_stack_overflow_keeps_both_ends_of_its_backtrace() {
    let folder = with_classes(
        "do Output.printInt(Other.dive(0));",
        "function int dive(int n) {\nif (n = -1) { return 0; }\nreturn Other.dive(n + 1) | n;\n}",
    );
    for run in each_way(&folder, "") {
        let run = run.exits(1).says("stack overflow").says(" more calls ...");
        let calls = calls(&run);
        assert!(calls.len() <= 20, "{}", run.stderr);
        assert_eq!(calls[1], "Other.dive (Other.jack:4)");
        assert_eq!(calls[calls.len() - 1], "Main.main (Main.jack:3)");
    }
}

#[test]
fn a_missing_function_is_a_warning_until_it_is_reached() {
    let folder = Scratch::with_main("if (Memory.peek(9000)) {\ndo Nowhere.go(1);\n}");
    each_way(&folder, "").for_each(|run| drop(run.succeeds().says("warning")));
    for run in each_way(&folder, "--set 9000=1") {
        let run = run.exits(1).says("error: call to `Nowhere.go`, a function that does not exist");
        assert_eq!(calls(&run), ["Main.main (Main.jack:4)"], "{}", run.stderr);
    }
}

#[test]
fn a_program_with_no_main_is_told_so() {
    let folder = Scratch::new();
    folder.write("Game.jack", "class Game { function void main() { return; } }");
    each_way(&folder, "").for_each(|run| drop(run.exits(1).says("`Main.main`")));
}

#[test]
fn a_wild_address_warns_once_and_stops_a_checked_run() {
    let folder = with_classes(
        "do Other.store(30000);\ndo Other.store(30001);\ndo Output.printInt(1);",
        "function void store(Array a) {\nlet a[Memory.peek(9000)] = 5;\nreturn;\n}",
    );
    let expected = ["Other.store (Other.jack:3)", "Main.main (Main.jack:3)"];
    for run in each_way(&folder, "") {
        let run = run.succeeds().says("warning: wild address 30000");
        assert_eq!(
            (calls(&run), run.stdout.as_str()),
            (expected.to_vec(), "1\n"),
            "{}",
            run.stderr
        );
    }
    for run in each_way(&folder, "--check") {
        let run = run.exits(1).says("30000");
        assert_eq!((calls(&run), run.stdout.as_str()), (expected.to_vec(), ""), "{}", run.stderr);
    }
}

#[test]
fn a_negative_address_is_a_fault_even_after_the_warning() {
    let folder = Scratch::with_main(
        "var Array a;\nlet a = Memory.peek(9000);\nlet a[24577] = 1;\nlet a[-20000] = 1;",
    );
    for run in each_way(&folder, "") {
        let run = run.exits(1).says("error: wild address -20000");
        assert_eq!(calls(&run), ["Main.main (Main.jack:5)", "Main.main (Main.jack:6)"]);
    }
}

#[test]
fn a_wild_address_in_assembly_names_its_line() {
    let folder = Scratch::new();
    folder.write("Wild.asm", "(START)\n@24577\nM=1\n(END)\n@END\n0;JMP\n");
    folder.hack("run Wild.asm --headless").succeeds().says("warning: wild address 24577");
    folder.hack("run Wild.asm --headless --check").exits(1).says("Wild.asm:3");
}

#[test]
fn a_fault_in_a_long_run_of_like_calls_names_the_right_one() {
    let call = |x: i32| {
        format!("do Screen.drawPixel({}, {});\n", if x == 70 { 600 } else { x * 5 }, x * 7 % 200)
    };
    for run in each_way(&Scratch::with_main(&(0..100).map(call).collect::<String>()), "") {
        let run = run.exits(1);
        assert_eq!(calls(&run), ["Main.main (Main.jack:73)"], "{}", run.stderr);
    }
}
