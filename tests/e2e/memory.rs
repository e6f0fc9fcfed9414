//! `hack run --check`: each misuse of the heap, and sound code that looks like one.

mod allocators;
mod keep_going;
mod unwritten;

use rand::prelude::*;
use rand::rngs::Xoshiro256PlusPlus as Random;

use crate::common::{Outcome, Scratch, repository, shared};

const POINT: &str = "class Point {
field int x, y;
constructor Point new() { return this; }
method int getY() { return y; }
method void dispose() { do Memory.deAlloc(this); return; }
}";

/// A student's allocator: blocks lie side by side with no header, and the last freed is the next
/// given.
const OWN_MEMORY: &str = "class Memory {
static Array ram, freed; static int top;
function void init() { let ram = 0; let top = 2048; return; }
function int peek(int a) { return ram[a]; }
function void poke(int a, int v) { let ram[a] = v; return; }
function int alloc(int size) { var Array block;
  if (~(freed = null)) { let block = freed; let freed = block[0]; return block; }
  if (size > (16000 - top)) { do Sys.error(6); }
  let top = top + size; return top - size; }
function void deAlloc(Array block) { let block[0] = freed; let freed = block; return; }
}";

/// Runs statements, one a line from line 4, with our allocator and with a student's.
fn checked(statements: &str, flags: &str) -> [Outcome; 2] {
    let body = statements.replace("; ", ";\n");
    let folder = Scratch::with_main(&format!(
        "var Array a, b; var Point p; var String s; var int i;\n{body}"
    ));
    let line = format!("run . --headless --check {flags}");
    let ours = folder.write("Point.jack", POINT).hack(&line);
    [ours, folder.write("Memory.jack", OWN_MEMORY).hack(&line)]
}

#[track_caller]
fn is_caught(statements: &str, words: &[&str]) {
    for run in checked(statements, "") {
        words.iter().fold(run.exits(1), |run, word| run.says(word));
    }
}

/// The line of `Main.jack` that each report of a severity points at.
fn lines_of(run: &Outcome, severity: &str) -> Vec<u32> {
    let lines: Vec<&str> = run.stderr.lines().collect();
    let places = lines.windows(2).filter(|pair| pair[0].starts_with(severity));
    let line = |pair: &[&str]| pair[1].split_once("Main.jack:")?.1.split(':').next()?.parse().ok();
    places.map(|pair| line(pair).expect(&run.stderr)).collect()
}

#[test]
fn a_write_past_a_block_even_into_its_neighbour() {
    is_caught(
        "let a = Array.new(3); let b = Array.new(30); let a[9] = 1;",
        &[
            "write past the end of a block of 3 words, at index 9",
            "at Main.main (Main.jack:6)",
            "made in Main.main (Main.jack:4)",
        ],
    );
}

#[test]
fn a_read_outside_a_block_through_a_stored_pointer() {
    is_caught(
        "let a = Array.new(3); let b = Array.new(1); let b[0] = a + 2; let a = b[0]; let i = a[-3];",
        &[
            "read before the start of a block of 3 words, at index -1",
            "(Main.jack:8)",
            "made in Main.main (Main.jack:4)",
        ],
    );
    is_caught(
        "let a = Array.new(2); if ((i < 1) & (a[2] = 1)) { let i = 1;}",
        &["read past the end", "Main.jack:5:16"],
    );
    is_caught("let a = Array.new(2); let i = (a[2] = 1) & (a[3] = 1);", &["at index 2"]);
}

#[test]
fn a_use_of_null() {
    is_caught("let a[20] = 1;", &["write through null, at index 20", "(Main.jack:4)"]);
    is_caught(
        "let i = p.getY();",
        &["read through null", "Point.getY (Point.jack:4)", "(Main.jack:4)"],
    );
    is_caught("do Output.printString(65);", &["65, which is a number and not an object"]);
}

#[test]
fn a_use_after_a_free_even_once_the_words_are_in_use_again() {
    is_caught(
        "let p = Point.new(); do p.dispose(); let a = Array.new(2); let i = p.getY();",
        &[
            "use after free: read at index 1",
            "at Main.main (Main.jack:7)",
            "made in Point.new (Point.jack:3), called from Main.main (Main.jack:4)",
            "freed in Point.dispose (Point.jack:5), called from Main.main (Main.jack:5)",
        ],
    );
}

#[test]
fn a_double_free() {
    is_caught(
        "let s = \"a\"; do s.dispose(); do s.dispose();",
        &[
            "double free",
            "at Main.main (Main.jack:6)",
            "made in Main.main (Main.jack:4)",
            "freed in Main.main (Main.jack:5)",
        ],
    );
}

#[test]
fn a_free_of_what_is_no_block() {
    is_caught("let a = Array.new(3); do Memory.deAlloc(a + 1);", &["invalid free", "index 1"]);
    let [ours, _] = checked("do Memory.deAlloc(9000);", "");
    ours.exits(1).says("no block starts at address 9000");
}

#[test]
fn a_freed_block_is_remembered_through_a_long_run() {
    let churn = "while (i < 30000) {let i = i + 1;".to_owned()
        + &"let b = Array.new(2);do b.dispose();".repeat(8);
    is_caught(
        &format!("let a = Array.new(2); do a.dispose(); {churn}}} let a[0] = 1;"),
        &["use after free", "made in Main.main (Main.jack:4)", "freed in Main.main (Main.jack:5)"],
    );
}

#[test]
fn a_full_heap_shows_the_string_literal_in_the_loop() {
    for run in checked("let a = Array.new(9); while (true) {\nlet s = \"Score\"; }", "") {
        let run = run.exits(1).says("the heap is full");
        let first_row = run.stderr.split_once("made in\n").unwrap().1.lines().next().unwrap();
        assert!(first_row.ends_with("Main.main (Main.jack:6)"), "{}", run.stderr);
    }
}

#[test]
fn live_blocks_are_listed_on_request() {
    let statements = "while (i < 3) {let a = Array.new(10);let i = i + 1;}\nlet b = Array.new(7); do b.dispose();";
    for run in checked(statements, "--live-blocks") {
        assert!(
            !run.succeeds()
                .says("      30       3  Main.main (Main.jack:4)")
                .stderr
                .contains("(Main.jack:5)")
        );
    }
    assert!(checked(statements, "").iter().all(|run| !run.stderr.contains("live blocks")));
}

#[test]
fn sound_code_raises_no_alarm() {
    let statements = [
        "let a = Array.new(2); let b = Array.new(2); do Memory.poke(a + 3, Memory.peek(a - 1));",
        "let a[b - a] = 1; let a = a + 5; let a[-4] = 1; let a = a - 5;",
        "if ((i > 0) & (a[i - 1] > b[i - 1])) {let i = 1;} if ((a[2] = 0) | (i = 0)) {let i = 0;}",
        "let a = 16384; let a[100] = -1; let a = 8000; let a[0] = 1; let a = 300; let i = a[0];",
        "let a = 0; let a[16384] = 1; let i = a[24576];",
        "let s = \"x\"; do Output.printString(s); do s.dispose(); do Screen.drawCircle(50, 50, 9);",
    ];
    for run in checked(&statements.join(" "), "") {
        assert_eq!(run.succeeds().stdout, "x\n");
    }
}

fn raises_no_alarm(program: &std::path::Path, keys: &str) -> Outcome {
    let line = format!("run . --headless --check --clock 1kHz --cycles 30000000 --keys {keys}");
    let run = Scratch::copy_of(program).hack(&line);
    assert_eq!(run.status, Some(0), "{}: {}", program.display(), run.stderr);
    run
}

#[test]
fn the_game_raises_no_alarm() {
    let maze = "0:2,32:2,0:2,131:20,130:8,32:8,0:8,132:16,133:8,77:2,0:2,51:2,0:60,81:2,0:2";
    let raid = "0:2,r:1,digit3:1,0:1,space:20,up:10,left:10,tab:1,0:2,q:2,0:2,q:2,0:2";
    for keys in [maze, raid] {
        assert_eq!(raises_no_alarm(&repository("jack-src/hackenstein"), keys).stderr, "");
    }
}

#[test]
fn the_lab_and_the_duel_raise_no_alarm() {
    let mut random = Random::seed_from_u64(0);
    let codes = Vec::from_iter((128..141).chain([128; 5]).chain(*b"NLSCPGKTEV1234UB6789 AX,"));
    for program in ["jack-src/logic-lab", "jack-src/duel"] {
        let keys = [(); 300].map(|()| format!("{}:3,0:3", codes.choose(&mut random).unwrap()));
        assert_eq!(raises_no_alarm(&repository(program), &keys.join(",")).stderr, "");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_courses_programs_raise_no_alarm() {
    let keys = "0:3,49:3,0:3,128:3,0:3,55:3,0:3,128:3,0:3,132:30,88:9,130:30,0:2000,81:9,140:9,0:9";
    for folder in ["course/11", "course/12", "bench", "bench/plain"] {
        let programs =
            std::fs::read_dir(shared(folder)).unwrap().map(|entry| entry.unwrap().path());
        let programs = programs.filter(|path| path.join("Main.jack").exists());
        for program in programs {
            raises_no_alarm(&program, keys);
        }
    }
}
