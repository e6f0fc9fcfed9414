//! A student's OS classes take the place of ours.

use std::fs;

use crate::common::{LEVELS, Scratch, repository, screen_of_png};

const CLASSES: [&str; 8] =
    ["Array", "Keyboard", "Math", "Memory", "Output", "Screen", "String", "Sys"];

const USES_EVERY_CLASS: &str = r#"
    var Array a;
    var String s;
    let a = Array.new(2);
    let a[0] = Keyboard.readInt("n? ");
    let a[1] = Math.sqrt(a[0] * a[0]) / 3;
    do Screen.drawCircle(200, 100, a[1]);
    let s = String.new(6);
    do s.setInt(-a[1]);
    do Sys.wait(1);
    do Output.printString(s);
    do a.dispose();"#;

/// Our class, changed so that each of its functions leaves a mark in RAM as it returns.
fn marked(class: &str) -> String {
    let address = 16000 + CLASSES.iter().position(|&name| name == class).unwrap();
    let text = fs::read_to_string(repository("os").join(format!("{class}.jack"))).unwrap();
    let mark = format!("do {class}.mark(); return;");
    let body = text.trim_end().strip_suffix('}').unwrap().replace("return;", &mark);
    format!(
        "{body} function void mark() {{ var Array at; let at = {address}; let at[0] = 1; return; }} }}"
    )
}

/// Runs the program with `classes` replaced, as Jack and then as VM code.
fn check_replacing(classes: &[&str]) {
    let folder = Scratch::with_main(USES_EVERY_CLASS);
    let run = |level: &str| {
        let line = format!("run . --headless --dump 16000:16007 --screenshot end.png {level}");
        let run = folder.hack_with(line.split_whitespace(), "100\n").succeeds();
        assert!(run.stdout.starts_with("n? 100\n-33\n"), "{classes:?} {level}: {run:?}");
        (run.dumped(), screen_of_png(&folder.path("end.png")))
    };
    let expected =
        (CLASSES.map(|class| i16::from(classes.contains(&class))).to_vec(), run("-O0").1);
    for class in classes {
        folder.write(format!("{class}.jack"), marked(class));
    }
    LEVELS
        .into_iter()
        .for_each(|level| assert!(run(level) == expected, "{classes:?} as Jack, {level}"));
    folder.hack("build . --emit vm").succeeds();
    for class in classes {
        fs::remove_file(folder.path(format!("{class}.jack"))).unwrap();
    }
    LEVELS
        .into_iter()
        .for_each(|level| assert!(run(level) == expected, "{classes:?} as VM code, {level}"));
}

#[test]
fn any_one_class_can_be_replaced() {
    CLASSES.into_iter().for_each(|class| check_replacing(&[class]));
}

#[test]
fn all_eight_can_be_replaced() {
    check_replacing(&CLASSES);
}

#[test]
fn tuned_code_never_takes_the_place_of_a_students() {
    let folder = Scratch::with_main(
        "do Memory.poke(9000, 6 * 2);\ndo Memory.poke(9001, 6 / 2);\ndo Sys.wait(7);",
    );
    folder.write(
        "Math.jack",
        "class Math {
            function int multiply(int x, int y) { return x + y; }
            function int divide(int x, int y) { return x - y; }
        }",
    );
    folder.write(
        "Sys.jack",
        "class Sys {
            function void init() { do Main.main(); do Sys.halt(); return; }
            function void wait(int n) { do Sys.delay(n); return; }
            function void delay(int n) { do Memory.poke(9002, n); return; }
            function void halt() { while (true) {} return; }
            function void error(int n) { do Sys.halt(); return; }
        }",
    );
    for way in LEVELS.into_iter().chain(["--vm"]) {
        assert_eq!(
            folder.hack(&format!("run . --headless --dump 9000:9002 {way}")).succeeds().dumped(),
            [8, 4, 7]
        );
    }
}

#[test]
fn an_unfinished_math_does_not_stop_the_os_from_starting_or_printing() {
    let screen = |folder: &Scratch| {
        folder.hack("run . --headless -q --dump 16384:24575").succeeds().dumped()
    };
    let only_multiplies = "function int multiply(int x, int y) {
        var int sum; while (y > 0) { let sum = sum + x; let y = y - 1; } return sum; }";
    for (body, math) in [
        ("do Screen.clearScreen(); do Memory.poke(20000, Array.new(3));", ""),
        (
            "do Output.printString(\"jump_|\"); do Output.println(); do Output.printInt(-507);",
            only_multiplies,
        ),
    ] {
        let folder = Scratch::with_main(body);
        let expected = screen(&folder);
        let init = "function void init() { return; }";
        folder.write("Math.jack", format!("class Math {{ {init} {math} }}"));
        assert!(screen(&folder) == expected, "{body}");
    }
}

#[test]
fn a_function_that_the_os_needs_and_a_student_left_out_is_named() {
    let folder = Scratch::with_main("");
    folder.write("Keyboard.jack", "class Keyboard { function char keyPressed() { return 0; } }");
    folder.hack("check .").succeeds().says("there is no function `Keyboard.init`");
}
