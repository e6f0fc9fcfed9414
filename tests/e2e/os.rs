//! The OS, as programs see it, at every level.

use std::fs;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::common::{LEVELS, Scratch, main_class, repository};

/// Where a test program leaves its results, far above what it allocates.
const RESULTS: usize = 16000;

/// The values of `expressions`, evaluated in order after `setup`. They agree at every level.
fn values(setup: &str, expressions: &[impl AsRef<str>]) -> Vec<i16> {
    values_in(&Scratch::new(), setup, expressions)
}

fn values_in(scratch: &Scratch, setup: &str, expressions: &[impl AsRef<str>]) -> Vec<i16> {
    let pokes = (RESULTS..).zip(expressions);
    let pokes = pokes.map(|(at, value)| format!("do Memory.poke({at}, {});\n", value.as_ref()));
    scratch.write("Main.jack", main_class(&format!("{setup}\n{}", pokes.collect::<String>())));
    let dump = format!("--dump {RESULTS}:{}", RESULTS + expressions.len() - 1);
    let [first, rest @ ..] = LEVELS.map(|level| {
        scratch.hack(&format!("run . --headless -q {level} {dump}")).succeeds().dumped()
    });
    assert!(rest.iter().all(|other| *other == first), "the levels disagree: {first:?} {rest:?}");
    first
}

/// Makes our class one of the program's own, so that no tuned code takes its place.
fn with_own(class: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write(format!("{class}.jack"), fs::read(repository(&format!("os/{class}.jack"))).unwrap());
    scratch
}

#[test]
fn each_error_has_its_code() {
    let cases = [
        (1, "do Sys.wait(-1);"),
        (2, "let a = Array.new(0);"),
        (3, "let i = 7 / Keyboard.keyPressed();"),
        (4, "let i = Math.sqrt(-1);"),
        (5, "let a = Memory.alloc(-1);"),
        (6, "let a = Memory.alloc(32767);"),
        (6, "let s = String.new(32767);"),
        (6, "while (true) { let a = Array.new(3); }"),
        (7, "do Screen.drawPixel(512, 0);"),
        (7, "do Screen.drawPixel(0, -1);"),
        (8, "do Screen.drawLine(0, 0, 5, 256);"),
        (8, "do Screen.drawLine(-1, 0, 5, 5);"),
        (9, "do Screen.drawRectangle(1000, 0, -32000, 5);"),
        (9, "do Screen.drawRectangle(5, 0, 4, 5);"),
        (9, "do Screen.drawRectangle(0, 5, 4, 4);"),
        (12, "do Screen.drawCircle(512, 100, 1);"),
        (13, "do Screen.drawCircle(500, 100, 12);"),
        (13, "do Screen.drawCircle(100, 100, 32767);"),
        (14, "let s = String.new(-1);"),
        (15, "let i = s.charAt(2);"),
        (15, "let i = s.charAt(-1);"),
        (16, "do s.eraseLastChar(); do s.setCharAt(1, 65);"),
        (17, "do s.appendChar(65);"),
        (18, "let s = String.new(0); do s.eraseLastChar();"),
        (19, "do s.setInt(-10);"),
        (20, "do Output.moveCursor(23, 0);"),
        (20, "do Output.moveCursor(0, 64);"),
        (20, "do Output.moveCursor(0, -1);"),
    ];
    let choose = |(index, (_, statement)): (usize, &(i32, &str))| {
        format!("if (Memory.peek(24575) = {index}) {{ {statement} }}\n")
    };
    let body: String = cases.iter().enumerate().map(choose).collect();
    let scratch = Scratch::with_main(&format!(
        "var Array a; var String s; var int i; let s = \"ab\";\n{body}"
    ));
    for level in ["-O0", "-O2"] {
        for (index, (code, statement)) in cases.iter().enumerate() {
            let run = format!("run . --headless {level} --set 24575={index} --keys 0:9");
            assert_eq!(scratch.hack(&run).exits(1).stdout, format!("ERR{code}\n"), "{statement}");
        }
    }
}

#[test]
fn arithmetic_agrees_with_the_hosts() {
    let mut random = StdRng::seed_from_u64(1);
    let edges = [i16::MIN, -32767, -7, -1, 1, 2, 32767];
    let mut pairs: Vec<_> = edges.iter().flat_map(|&x| edges.map(|y| (x, y))).collect();
    pairs
        .extend((0..40).map(|shift| (random.random(), random.random::<i16>() >> (shift % 14) | 1)));
    pairs.push((0, 5));
    let (mut expressions, mut expected) = (Vec::new(), Vec::new());
    for (x, y) in pairs {
        expressions.extend(["multiply", "divide"].map(|name| format!("Math.{name}({x}, {y})")));
        expected.extend([x.wrapping_mul(y), x.wrapping_div(y)]);
    }
    assert_eq!(values_in(&with_own("Math"), "", &expressions), expected);
    let others =
        ["Math.abs(-32768)", "Math.abs(-5)", "Math.min(20000, -20000)", "Math.max(-1, 32767)"];
    assert_eq!(values("", &others), [i16::MIN, 5, -20000, 32767]);
}

#[test]
fn a_square_root_steps_up_at_each_square() {
    let setup = "var int root, right;
        while (root < 181) {
            let root = root + 1;
            if ((Math.sqrt(root * root) = root) & (Math.sqrt((root * root) - 1) = (root - 1))) {
                let right = right + 1;
            }
        }";
    assert_eq!(values(setup, &["right", "Math.sqrt(32767)"]), [181, 181]);
}

#[test]
fn numbers_are_spelt_and_read() {
    let numbers = [0, 7, -7, 10, 100, -909, 1000, 9999, 10000, 32767, -32768];
    let print = |number| {
        format!(
            "do s.setInt({number}); do Output.printString(s); do Output.printChar(32);
             do Output.printInt(s.intValue()); do Output.println();"
        )
    };
    let scratch = Scratch::with_main(&format!(
        "var String s; let s = String.new(6); {}",
        numbers.map(print).concat()
    ));
    let expected = numbers.map(|number| format!("{number} {number}\n")).concat();
    for level in LEVELS {
        assert_eq!(scratch.hack(&format!("run . --headless {level}")).succeeds().stdout, expected);
    }
    let read =
        ["", "-", "x1", "12x3", "-4 5", "65537"].map(|text| format!("String.intValue(\"{text}\")"));
    assert_eq!(values("", &read), [0, 0, 0, 12, -4, 1]);
}

#[test]
fn a_line_is_edited_and_may_be_long() {
    let scratch =
        Scratch::with_main("do Output.printInt(String.length(Keyboard.readLine(\">\")));");
    let keys = [129, 65, 66, 129].into_iter().chain([67; 100]).chain([128]);
    let keys: String = keys.map(|key| format!("{key}:1,0:1,")).collect();
    let outcome = scratch.hack(&format!("run . --headless --keys {keys}")).succeeds();
    assert_eq!(outcome.stdout, format!(">A{}\n101\n", "C".repeat(100)));
}

#[test]
fn the_heap_forgives_what_real_programs_do() {
    let setup = "var Array a, b, c, d, none;
        let a = Array.new(3);
        let b = Array.new(3);
        let b[0] = 11;
        let b[2] = 33;
        do b.dispose();
        do b.dispose();
        do none.dispose();
        let a[3] = -12345;
        let c = Array.new(3);
        let d = Array.new(3);";
    let facts = [
        "c = b",
        "d = b",
        "b[0]",
        "b[2]",
        "d[0] | d[1] | d[2]",
        "Memory.alloc(0) = Memory.alloc(0)",
    ];
    assert_eq!(values(setup, &facts), [-1, 0, 11, 33, 0, 0]);
}

/// Blocks of mixed sizes come and go, far more than the heap holds at once. Each is filled with its
/// own mark, which must be whole when it is freed; then the whole heap must be there in one piece.
#[test]
fn blocks_never_overlap_and_the_heap_comes_back_whole() {
    let scratch = Scratch::with_main(
        "var Array slots, sizes, block, first, out;
        var int seed, turn, slot, size, i, spoiled, largest;
        let out = 24570;
        let seed = out[0];
        let largest = out[1];
        let slots = Array.new(128);
        let sizes = Array.new(128);
        let first = Array.new(1);
        do first.dispose();
        while (turn < 2128) {
            let seed = (seed * 25173) + 13849;
            let slot = (seed & 32767) / 256;
            if (turn > 1999) { let slot = turn - 2000; }
            let block = slots[slot];
            let i = 0;
            if (block = null) {
                let seed = (seed * 25173) + 13849;
                let size = (((seed & 32767) / 16) & largest) + 1;
                if (seed < 0) { let size = (size & 31) + 1; }
                if (turn < 2000) {
                    let block = Array.new(size);
                    let slots[slot] = block;
                    let sizes[slot] = size;
                    while (i < size) { let block[i] = slot - 64; let i = i + 1; }
                    if ((block < first) | ((block + size) > 16384)) { let spoiled = spoiled + 1; }
                }
            } else {
                while (i < sizes[slot]) {
                    if (~(block[i] = (slot - 64))) { let spoiled = spoiled + 1; }
                    let i = i + 1;
                }
                do block.dispose();
                let slots[slot] = null;
            }
            let turn = turn + 1;
        }
        let out[0] = spoiled;
        let out[1] = Array.new(16383 - first) - first;
        let out[2] = first < 3500;",
    );
    for (seed, level) in LEVELS.iter().cycle().take(6).enumerate() {
        let largest = [63, 255][seed % 2];
        let run = format!(
            "run . --headless {level} --set 24570={seed} --set 24571={largest} --dump 24570:24572"
        );
        assert_eq!(scratch.hack(&run).succeeds().dumped(), [0, 0, -1], "seed {seed}");
    }
}

#[test]
fn a_heap_full_of_small_blocks_serves_other_sizes_once_they_are_freed() {
    let setup = "var Array list, node;
        var int count;
        while (count < 4400) {
            let node = Array.new(1);
            let node[0] = list;
            let list = node;
            let count = count + 1;
        }
        let list = list[0];
        while (~(list = null)) { do list.dispose(); let list = list[0]; }
        while (count > 3400) { let node = Array.new(10); let count = count - 1; }";
    assert_eq!(values(setup, &["node < 16000"]), [-1]);
}

#[test]
fn each_class_may_be_the_programs_own() {
    let classes = ["Array", "Keyboard", "Math", "Memory", "Output", "Screen", "String", "Sys"];
    let public = "init new dispose keyPressed readChar readLine readInt abs min max multiply divide \
        sqrt peek poke alloc deAlloc moveCursor printChar printString printInt println backSpace \
        clearScreen setColor drawPixel drawLine drawRectangle drawCircle newLine doubleQuote halt \
        error wait";
    for class in classes {
        let source = fs::read_to_string(repository(&format!("os/{class}.jack"))).unwrap();
        for other in classes.iter().filter(|&&other| other != class) {
            for after in source.split(&format!("{other}.")).skip(1) {
                let name = after.split(|letter: char| !letter.is_alphabetic()).next().unwrap();
                assert!(public.split(' ').any(|it| it == name), "{class} calls {other}.{name}");
            }
        }
        let setup =
            "var String s; let s = \"12\"; do Screen.drawPixel(35, 200); do Output.printInt(6);";
        let facts = ["s.intValue() * 3", "Memory.peek(22786)"];
        assert_eq!(values_in(&with_own(class), setup, &facts), [36, 8], "{class}");
    }
}
