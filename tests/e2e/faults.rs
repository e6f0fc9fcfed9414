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

/// What is said of the fault, from its headline on. Every way to run must say the same.
#[track_caller]
fn told_alike(runs: impl Iterator<Item = Outcome>) -> String {
    let told = |run: Outcome| run.stderr[run.stderr.find("error:").expect("a fault")..].to_owned();
    let texts: Vec<String> = runs.map(|run| told(run.exits(1))).collect();
    texts.iter().for_each(|text| assert_eq!(*text, texts[0]));
    texts[0].clone()
}

fn each_level(folder: &Scratch) -> impl Iterator<Item = Outcome> {
    LEVELS.into_iter().map(|level| folder.hack(&format!("run . --headless {level}")))
}

#[test]
fn a_sys_of_the_users_own_changes_neither_code_nor_line() {
    let bodies = [
        "do Sys.halt();",
        "",
        "let code = 9; while (true) { do Memory.poke(16384, code); }",
        "if (code = 3) { do Sys.error(4); } do Sys.halt();",
    ];
    for body in bodies {
        let folder = Scratch::with_main("do Memory.poke(16384, 100 / Memory.peek(9000));");
        let sys = format!(
            "class Sys {{
                function void init() {{ do Memory.init(); do Main.main(); do Sys.halt(); return; }}
                function void halt() {{ while (true) {{}} return; }}
                function void error(int code) {{\n{body}\nreturn; }}
            }}"
        );
        let told = told_alike(each_way(folder.write("Sys.jack", sys), ""));
        assert!(
            told.starts_with("error: division by zero (Sys.error 3)\n --> Main.jack:3:"),
            "{told}"
        );
        assert!(told.contains("at Sys.error (Sys.jack:4)"), "{told}");
    }
}

#[test]
fn the_first_wild_access_is_the_fault_even_if_its_value_is_not_needed() {
    let cases = [
        ("let t = a;", -100, 4),
        ("let t = b;\nlet a = a + t;", -99, 4),
        ("let t = a;\nlet u = b;\nlet a = t + u;", -100, 4),
        ("let a =\n a +\n b;", -100, 5),
        ("let t = a;\nlet a = t + 1;", -100, 4),
        ("let t = b;\nlet u = t[0];", -99, 4),
        ("let t = b;\nif (Memory.peek(9001)) { return t; }", -99, 4),
    ];
    for (body, address, line) in cases {
        let folder = with_classes(
            "var Other it;\nlet it = Memory.peek(9000);\ndo Memory.poke(9002, it.go());",
            &format!("field int a, b;\nmethod int go() {{ var int t, u;\n{body}\nreturn u; }}"),
        );
        let told = told_alike(each_way(&folder, "--set 9000=-100"));
        assert!(told.contains(&format!("wild address {address}:")), "{body}\n{told}");
        assert!(told.contains(&format!("at Other.go (Other.jack:{line})")), "{body}\n{told}");
    }
}

#[test]
fn a_fault_just_after_a_recursive_call_has_all_its_callers() {
    let folder = with_classes(
        "do Memory.poke(9003, Other.walk(Memory.peek(9001), Memory.peek(9000), Memory.peek(9002)));",
        "static int sum;
        function void note(int value) {
            if (value > sum) { let sum = sum + value; do Other.note(value - 9); }
            return;
        }
        function void down(int depth) { if (depth > 0) { do Other.walk(depth - 1, sum, 3); } return; }
        function int walk(int depth, Array words, int bias) {
            var int word;
            do Other.down(depth); let word = words[6]; do Other.note(bias);
            do Other.down(depth); do Other.note(0);
            return word + depth + bias;
        }",
    );
    assert!(told_alike(each_way(&folder, "--set 9000=-100")).contains("at Main.main"));
}

#[test]
fn calls_that_end_the_two_sides_of_a_branch_are_told_apart() {
    let function = |name: &str| {
        format!(
            "function void {name}(Array words) {{
                while (words[0] > 0) {{ let words[words[1]] = words[2] + words[3] - words[5]; }}
                return; }}"
        )
    };
    let folder = with_classes(
        "do Other.one(9100); do Other.two(9100);
        if (Memory.peek(9001)) { do Other.one(Memory.peek(9000)); }
        else { do Other.two(Memory.peek(9000)); }
        do Memory.poke(9002, 1);",
        &(function("one") + &function("two")),
    );
    for side in [0, -1] {
        told_alike(each_way(&folder, &format!("--set 9000=-100 --set 9001={side}")));
    }
}

#[test]
fn of_two_like_stores_the_first_is_blamed() {
    for address in ["-20000", "Memory.peek(9000)"] {
        for value in ["1", "18886", "Memory.peek(9001)"] {
            let folder = Scratch::with_main(&format!(
                "var Array words; var int value; let words = {address}; let value = {value};
                let words[0] = value;
                let words[0] = value;"
            ));
            told_alike(each_way(&folder, "--set 9000=-100"));
        }
    }
}

#[test]
fn a_fault_in_a_long_run_of_like_statements_names_its_own_line_of_them() {
    let statement = |n| format!("do Memory.poke(9000,\n Math.sqrt({}));\n", 70 - n);
    let folder = Scratch::with_main(&(0..100).map(statement).collect::<String>());
    assert!(told_alike(each_way(&folder, "")).contains("at Main.main (Main.jack:146)"));
}

#[test]
fn a_fault_within_a_string_literal_in_vm_code_names_the_characters_line() {
    let literal = |text: &str| {
        let append = |code| format!("push constant {code}\ncall String.appendChar 2\n");
        let characters: String = text.bytes().map(append).collect();
        format!("push constant 3\ncall String.new 1\n{characters}pop temp 0\n")
    };
    let literals: String = (0..30).map(|n| literal(if n == 20 { "a!c" } else { "abc" })).collect();
    let folder = Scratch::new();
    folder.write("Main.vm", format!("function Main.main 0\n{literals}push constant 0\nreturn\n"));
    folder.write(
        "String.jack",
        "class String {
            function String new(int length) { return 9000; }
            method String appendChar(char c) { if (c = 33) { do Sys.error(99); } return this; }
        }",
    );
    assert!(told_alike(each_way(&folder, "")).contains("at Main.main (Main.vm:187)"));
}

#[test]
fn a_wait_for_a_key_that_cannot_come_names_the_same_read() {
    let folder = Scratch::with_main(
        "var int idle;\nwhile (Keyboard.keyPressed() = 0) {\nlet idle = (idle + 1) & 3;
         if (Keyboard.keyPressed()) { return; }\nif (Keyboard.keyPressed()) { return; }\n}",
    );
    assert!(told_alike(each_level(&folder)).contains("at Keyboard.keyPressed"));
}

#[test]
fn a_call_through_null_leads_to_the_checker() {
    let folder = with_classes(
        "var Other never;\ndo never.reset();",
        "field int a, b, c;\nmethod void reset() { let a = 0; let b = 0; let c = 0; return; }",
    );
    folder.hack("run . --headless -O0").exits(1).says("through null").says("--check");
    folder.hack("run . --headless --check").exits(1).says("null").says("Main.jack:4");
}
