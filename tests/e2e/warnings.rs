//! Work that builds and cannot work gets a warning or a note, and sound work gets none.

use crate::common::{Background, LEVELS, Scratch, eventually, main_class, repository, shared};

/// A folder of these files. In `.vm` and `.asm` text, `, ` ends a line.
fn folder(files: &[(&str, &str)]) -> Scratch {
    let folder = Scratch::new();
    for (name, text) in files {
        let is_code = name.ends_with(".vm") || name.ends_with(".asm");
        folder.write(name, if is_code { text.replace(", ", "\n") } else { text.to_string() });
    }
    folder
}

/// Asserts that the command succeeds, and has one warning or note for each of `expected`.
#[track_caller]
fn assert_said(folder: &Scratch, command: &str, expected: &[&str]) {
    let said = folder.hack(command).succeeds().stderr;
    let is_headline = |line: &&str| line.starts_with("warning: ") || line.starts_with("note: ");
    let count = said.lines().filter(is_headline).count();
    let has_all = expected.iter().all(|text| said.contains(text));
    assert!(count == expected.len() && has_all, "{command}: expected {expected:?} in:\n{said}");
}

const GAME: &str = "class Game { function void main() { return; } }";
const BALL: &str = "class Ball { function void move() { return; } }";
const NO_MAIN: &str = "nothing starts the program: it has no `Main.main`";

#[test]
fn a_program_that_nothing_starts_is_warned_of_once() {
    let main = main_class("");
    let sys = |name| format!("class Sys {{ function void {name}() {{ return; }} }}");
    let (no_init, idle_init) = (sys("halt"), sys("init"));
    let cases: [(&[(&str, &str)], &str); 8] = [
        (&[("Game.jack", GAME)], NO_MAIN),
        (&[("Ball.jack", BALL)], NO_MAIN),
        (&[("Main.jack", "class Main { function void Main() { return; } }")], "is `Main.Main`"),
        (&[("Main.jack", "class Main { method void main() { return; } }")], "with no object"),
        (&[("Game.vm", "function Game.run 0, push constant 0, return")], NO_MAIN),
        (&[("Main.vm", "function Main.main 0, push argument 0, return")], "with 0 arguments"),
        (&[("Main.jack", &main), ("Sys.jack", &idle_init)], "nothing calls `Main.main`"),
        (&[("Main.jack", &main), ("Sys.jack", &no_init)], "your `Sys` has no `init`"),
    ];
    for (files, warning) in cases {
        assert_said(&folder(files), "check .", &[warning]);
        assert_said(&folder(files), "build . -O0", &[warning]);
    }
}

#[test]
fn a_part_of_a_program_needs_no_start() {
    let classes = folder(&[("Game.jack", GAME), ("Ball.jack", BALL)]);
    assert_said(&classes, "check Ball.jack", &[]);
    assert_said(&classes, "check Game.jack", &[NO_MAIN]);
    assert_said(&classes, "build . --emit vm -o out", &[]);
    classes.write("Main.jack", main_class("do Game.main();"));
    assert_said(&classes, "check Game.jack", &[]);
    for part in [
        ("Screen.jack", "class Screen { function void init() { return; } }"),
        ("Add.vm", "push constant 7, push constant 8, add"),
        ("Twice.vm", "function Twice.test 0, push argument 0, push argument 0, add, return"),
    ] {
        assert_said(&folder(&[part]), "check .", &[]);
    }
}

#[test]
fn vm_code_that_leaves_its_own_words() {
    let check = |text: &str, expected: &[&str]| {
        assert_said(&folder(&[("Main.vm", text)]), "check .", expected);
    };
    check(
        "function Main.main 1, push constant 4, call Main.twice 1, pop local 3, add, return, \
         function Main.twice 0, push argument 0, push argument 1, add, return",
        &[
            "there is no `local 3`: `Main.main` has 1 local",
            "`add` takes 2 values, and the stack is empty",
            "`Main.twice` uses `argument 1`, and is called with 1 argument",
        ],
    );
    for (body, warning) in [
        ("return", "`return` takes 1 value"),
        ("push constant 1, call Math.max 2, return", "takes 2 values, and the stack has only 1"),
        ("push constant 1, call Math.max 1, return", "`Math.max` uses `argument 1`"),
        ("push static 0, if-goto A, push constant 1, label A, return", "`return` takes"),
        ("push static 0, if-goto A, push constant 1, return, label A", "without a `return`"),
        ("label A, pop temp 0, goto A", "`pop temp 0` takes"),
    ] {
        check(&format!("function Main.main 0, {body}"), &[warning]);
    }
    check("push constant 1, function Main.main 0, label A, goto A", &["in no function"]);
    let sys = folder(&[("Sys.vm", "function Sys.init 0, push constant 1")]);
    assert_said(&sys, "check .", &["without a final loop"]);
    for sound in [
        "call Sys.halt 0",
        "push constant 0, return, add, pop local 9",
        "label A, push constant 0, not, not, if-goto B, goto A, label B",
        "label A, push static 0, push static 1, if-goto A, add, add, return",
    ] {
        check(&format!("function Main.main 0, {sound}"), &[]);
    }
}

#[test]
fn many_warnings_of_a_kind_are_folded() {
    let vm = folder(&[("A.vm", &"pop temp 0, ".repeat(20))]);
    let asm = folder(&[("A.asm", &"@NOWHERE, 0;JMP, ".repeat(20))]);
    for (folder, warning) in [(vm, "takes 1 value"), (asm, "there is no label")] {
        assert_said(&folder, "check .", &[warning, warning, warning, "17 more warnings"]);
    }
}

/// Counts `count` down, or is meant to.
fn countdown(decremented: &str, padding: usize) -> String {
    let padding = "D=A, ".repeat(padding);
    format!(
        "@R1, D=M, @count, M=D, (LOOP), @count, D=M, @END, D;JEQ, {padding}\
         @{decremented}, M=M-1, @LOOP, 0;JMP, (END), @END, 0;JMP"
    )
}

#[test]
fn a_slip_in_a_name_in_assembly() {
    let typo = folder(&[("Typo.asm", &countdown("cuont", 0))]);
    assert_said(&typo, "check Typo.asm", &["`cuont` is used only once, and is like `count`"]);
    let case = folder(&[("Case.asm", "@Screen, M=-1")]);
    assert_said(&case, "check Case.asm", &["`Screen` is a variable, not `SCREEN`"]);
}

const RUN: &str = "run . --headless --set 0=3 --set 1=4";

#[test]
fn assembly_that_is_stuck_gets_a_note_with_the_line() {
    for (text, place) in [
        ("(L), @R1, D=M, @END, D;JEQ, @L, 0;JMP, (END), @END, 0;JMP", "A.asm:5:"),
        ("(L), @R0, D=M, @L, D;JGT", "this jump is always taken"),
        ("D=1, (L), @L, D;JGT, (END), @END, 0;JMP", "A.asm:4:"),
        ("(L), @i, M=0, M=M+1, D=M, @9, D=D-A, @L, D;JLT", "A.asm:9:"),
        ("(L), @R2, M=!M, @L, 0;JMP", "has no way out"),
    ] {
        assert_said(&folder(&[("A.asm", text)]), RUN, &[place]);
        assert_said(&folder(&[("A.asm", text)]), &format!("{RUN} --cycles 99999"), &[place]);
    }
    let typo = folder(&[("A.asm", &countdown("cuont", 0))]);
    assert_said(&typo, RUN, &["is like `count`", "stuck in a loop\n --> A.asm:9:"]);
}

#[test]
fn a_round_too_long_to_end_the_run_gets_its_note_all_the_same() {
    let folder = folder(&[("A.asm", &countdown("R2", 32))]);
    let _run = Background(folder.command(RUN).spawn().unwrap());
    eventually("the note", || folder.read("stderr").contains("A.asm:9:").then_some(()));
}

#[test]
fn assembly_may_halt_in_any_of_the_usual_ways() {
    for text in [
        "(END), @END, 0;JMP",
        "@END, (END), 0;JMP",
        "(END), @END, D;JMP",
        "(END), @END, 0;JEQ",
        "(END), @END, D;JEQ",
        "(END), @R1, D=M, @R2, M=D, @END, 0;JMP",
        "@256, D=A, @SP, M=D, (W), @SP, AM=M+1, A=A-1, M=0, @SP, AM=M-1, D=M, @X, D;JNE, \
         @W, 0;JMP, (X), D=0",
    ] {
        assert_said(&folder(&[("A.asm", text)]), RUN, &[]);
    }
}

#[test]
fn jack_that_is_stuck_gets_a_note_at_every_level() {
    let helpers = "function void wait(int n) { while (n < 9) { do Main.rest(); } return; }
                   function void rest() { return; } }";
    for (body, place) in [
        ("var int i;\nwhile (i < 10) {}", "Main.jack:4:"),
        ("var int i;\nwhile (true) {\nwhile (i < 10) { let i = i * i; } }", "Main.jack:5:"),
        ("var int i, j;\nwhile (i < 3) { let j = 0;\nwhile (j < 3) { let j = j + 1; } }", "k:4:"),
        ("while (true) { if (Memory.peek(9000) = 1) { return; } }", "Main.jack:3:"),
        ("do Main.wait(Memory.peek(9000));", "in `Main.wait`"),
    ] {
        let class = main_class(body).trim_end().strip_suffix('}').unwrap().to_owned() + helpers;
        let folder = folder(&[("Main.jack", &class)]);
        for level in LEVELS {
            assert_said(&folder, &format!("run . --headless {level}"), &[place]);
        }
    }
}

#[test]
fn jack_may_halt_in_any_of_the_usual_ways() {
    for body in ["", "do Sys.halt();", "while (true) {}", "while (1 = 1) {}"] {
        let folder = Scratch::with_main(body);
        for level in LEVELS {
            assert_said(&folder, &format!("run . --headless {level}"), &[]);
            for rom in ["out.hack", "out.asm"] {
                folder.hack(&format!("build . -o {rom} {level}")).succeeds();
                assert_said(&folder, &format!("run {rom} --headless"), &[]);
            }
        }
    }
    let redraws = Scratch::with_main("while (true) { do Screen.drawPixel(3, 4); }");
    for level in LEVELS {
        assert_said(&redraws, &format!("run . --headless {level}"), &[]);
    }
}

#[test]
fn the_help_past_the_end_names_the_cause() {
    for (file, flag, help) in [
        (("A.asm", "D=A"), "", "end the program with a loop"),
        (("A.asm", "@90, 0;JMP"), "", "it jumped to address 90"),
        (("A.vm", "push constant 1"), "--vm", "`label END`"),
        (("A.vm", "function A.f 0, push argument 0"), "--vm", "help: end `A.f` with `return`"),
    ] {
        folder(&[file]).hack(&format!("run . --headless {flag}")).succeeds().says(help);
    }
}

#[test]
fn a_level_whose_walls_are_not_walls() {
    let manifest = "[levels]\nclass = \"L\"\nwalls = \"#T\"\n[[levels.level]]\nfile = \"a.dta\"";
    let check = |level: &str, expected: &[&str]| {
        let main = main_class("");
        let files = [("Main.jack", &main[..]), ("hack.toml", manifest), ("a.dta", level)];
        assert_said(&folder(&files), "check .", expected);
    };
    let lines = "+-+-+\n|S  |\n+ +E+\n";
    check(lines, &["`+`, `-` and `|` are not walls"]);
    check("*****\n*S E*\n*****", &["`*` is not a wall"]);
    check("#####\n#S E#\n#ooo#", &["`o` is not a wall"]);
    check("######\n#S █E#\n#  t #\n######", &["`█` and `t` are not walls"]);
    for sound in ["S  E", "S..E", "#####\n#S--E\n#####", "A maze\n######\n#S * E\n######"] {
        check(sound, &[]);
    }
    let play = "play --level a.dta --headless --cycles 1 -O0";
    folder(&[("a.dta", lines)]).hack(play).succeeds().says("`+`, `-` and `|` are not walls");
}

#[test]
fn the_game_and_what_is_built_from_it_get_no_warning() {
    let game = Scratch::copy_of(&repository("jack-src/hackenstein"));
    for command in ["check .", "build . --emit vm -o vm", "check vm"] {
        assert_said(&game, command, &[]);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_courses_vm_code_and_assembly_get_no_warning() {
    let course = Scratch::new();
    let mut checked = 0;
    for entry in walkdir::WalkDir::new(shared("course")) {
        let path = entry.unwrap().into_path();
        let target = match path.extension().and_then(|extension| extension.to_str()) {
            Some("asm") => &path,
            Some("vm") => path.parent().unwrap(),
            _ => continue,
        };
        let said = course.hack_with(["check".as_ref(), target.as_os_str()], "").succeeds().stderr;
        assert!(said.ends_with(": ok\n"), "{said}");
        checked += 1;
    }
    assert!(checked > 15);
}
