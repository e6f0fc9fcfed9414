//! The arguments and locals in a fault's backtrace.

use crate::common::{LEVELS, Outcome, Scratch};

const LEFT_OUT: &str = "no variables are shown";

fn values(run: &Outcome) -> Vec<&str> {
    let lines = run.stderr.lines().skip_while(|line| !line.starts_with("backtrace"));
    lines.filter_map(|line| line.strip_prefix("      ")).collect()
}

fn each_level(folder: &Scratch, flags: &str) -> impl Iterator<Item = Outcome> {
    LEVELS.into_iter().map(move |level| folder.hack(&format!("run . --headless {level} {flags}")))
}

#[track_caller]
fn shows(folder: &Scratch, flags: &str, expected: &[&str]) {
    for run in each_level(folder, flags) {
        assert_eq!(values(&run), expected, "{}", run.stderr);
        assert!(!run.stderr.contains(LEFT_OUT), "{}", run.stderr);
    }
}

fn with_box(body: &str, members: &str) -> Scratch {
    let folder = Scratch::with_main(body);
    folder.write(
        "Box.jack",
        format!("class Box {{ field int size; static int count;\n{members}\n}}"),
    );
    folder
}

#[test]
fn each_of_the_users_calls_has_its_values_by_their_types() {
    let folder = with_box(
        "var Box box; var String name; var Array none;
        let name = \"Ada\"; let box = 9000; do box.share(name, 65, true);",
        "method int share(String name, char letter, boolean isFair) {
            var int parts, unread; let unread = count - 9; return 100 / parts; }",
    );
    let expected = "  at Box.share (Box.jack:3)
      this = Box@9000, name = \"Ada\", letter = 'A' (65), isFair = true, parts = 0, unread = -7
  at Main.main (Main.jack:4)
      box = Box@9000, name = \"Ada\", none = null
  at Sys.init (";
    for command in ["run -O0", "run -O2", "run -Os", "run --vm", "run --no-jit", "profile"] {
        let run = folder.hack(&format!("{command} . --headless --set Box.count=2"));
        assert_eq!(values(&run.exits(1).says(expected)).len(), 2);
    }
}

#[test]
fn a_warning_has_the_values_of_its_own_moment() {
    let folder = Scratch::with_main(
        "var Array row; var int x; let row = 24570;
        while (x < 20) { let x = x + 1; let row[x + x] = Keyboard.keyPressed(); }
        do Nowhere.go();",
    );
    shows(&folder, "--keys a:30", &["row = Array@24570, x = 4", "row = Array@24570, x = 20"]);
}

#[test]
fn typed_text_is_given_again_and_printed_once() {
    let folder =
        Scratch::with_main("var int n; let n = Keyboard.readInt(\"? \"); do Math.sqrt(n);");
    for level in LEVELS {
        let run = folder.hack_with(["run", ".", "--headless", level], "-12\n").exits(1);
        assert_eq!((values(&run), run.stdout.as_str()), (vec!["n = -12"], "? -12\nERR4\n"));
    }
}

#[test]
fn the_devices_are_not_asked_again() {
    let folder = Scratch::with_main(
        "var int drawn, time; let drawn = Random.next();
        do Sys.wait(700); let time = Clock.millis();
        do Output.printInt(drawn); do Output.println(); do Output.printInt(time); do Output.println();
        do Printer.write(65); do Sys.error(50);",
    );
    for run in each_level(&folder, "--printer paper.txt") {
        let printed: Vec<&str> = run.stdout.lines().collect();
        assert_eq!(values(&run), [format!("drawn = {}, time = {}", printed[0], printed[1])]);
        assert_eq!(folder.read("paper.txt"), "A");
    }
    for run in each_level(&folder, "--no-devices") {
        let drawn = run.stdout.lines().next().unwrap();
        assert_eq!(values(&run), [format!("drawn = {drawn}, time = 0")]);
    }
}

#[test]
fn long_waits_are_skipped() {
    let keys = "--keys none:100000003,up:1";
    let folder = Scratch::with_main(
        "var int key; do Sys.wait(30000);
        while (key = 0) { let key = Keyboard.keyPressed(); } do Sys.error(50);",
    );
    shows(&folder, keys, &["key = 131"]);
    let folder = Scratch::with_main(
        "var int turns; while (Keyboard.keyPressed() = 0) { let turns = turns + 1; } do Sys.error(turns);",
    );
    shows(&folder, "--keys none:20000003,up:1", &[&format!("turns = {}", 20_000_003 % 65536)]);
    let folder = Scratch::with_main(
        "var int now; while (now < 100) { let now = Clock.seconds(); } do Sys.error(50);",
    );
    shows(&folder, "", &["now = 100"]);
}

#[test]
fn a_long_run_is_not_repeated() {
    let folder = Scratch::with_main(
        "var int i, j, sum;
        while (i < 1000) { let j = 0; let i = i + 1;
            while (j < 20000) { let sum = sum + (i & j); let j = j + 1; } }
        do Sys.error(sum);",
    );
    let run = folder.hack("run . --headless").exits(1);
    assert!(values(&run.says("the run is too long to repeat; use `hack run --vm`")).is_empty());
    assert!(values(&folder.hack("run . --headless --vm"))[0].starts_with("i = 1000, j = 20000, "));
}

#[test]
fn a_word_read_through_null_is_never_shown_wrong() {
    let folder = with_box(
        "var Box box; let box = Memory.peek(9000); do box.check();",
        "method void check() { var int seen; let seen = size; do Sys.error(50); return; }",
    );
    for level in ["-O2", "-Os"] {
        let run = folder.hack(&format!("run . --headless {level}"));
        assert!(values(&run.says("cannot be repeated exactly")).is_empty());
    }
    let folder =
        Scratch::with_main("var int stack; let stack = Memory.peek(1); do Sys.error(stack);");
    let run = folder.hack("run . --headless").says("Sys.error(273)");
    assert_eq!(values(&run), ["stack = 273"]);
    let folder = Scratch::with_main("var int r13; let r13 = Memory.peek(13); do Sys.error(50);");
    assert!(values(&folder.hack("run . --headless").says(LEFT_OUT)).is_empty());
}

#[test]
fn frames_that_the_program_has_broken_are_not_read() {
    let folder = Scratch::with_main("var int kept; let kept = 5; do Main.wreck(); ");
    let wreck =
        "function void wreck() { var Array low; let low[1] = 300; do Sys.error(50); return; }";
    folder.write("Main.jack", folder.read("Main.jack").replacen('{', &format!("{{ {wreck}"), 1));
    assert!(values(&folder.hack("run . --headless --vm").says("at Main.wreck")).is_empty());
}

#[test]
fn a_stack_overflow_has_values_only_on_the_vm_interpreter() {
    let folder = with_box(
        "do Output.printInt(Box.dive(0));",
        "function int dive(int n) { if (n = -1) { return 0; } return Box.dive(n + 1) | n; }",
    );
    each_level(&folder, "").for_each(|run| assert!(values(&run.says(LEFT_OUT)).is_empty()));
    let run = folder.hack("run . --headless --vm");
    assert!(values(&run).ends_with(&["n = 2", "n = 1", "n = 0"]), "{}", run.stderr);
    assert_eq!(values(&run).len(), run.stderr.matches("at Box.dive").count());
}

#[test]
fn folded_calls_leave_the_others_their_own_values() {
    let folder = with_box(
        "var int i; while (i < 50) { do Memory.poke(9000 + i, Box.sum(Keyboard.keyPressed() + 5, i)); let i = i + 1; }",
        "function int sum(int left, int total) {
            if (left = 0) { if (total > 44) { do Sys.error(50); } return total; }
            return Box.sum(left - 1, total + left); }",
    );
    let run = folder.hack("run . --headless").says("were folded");
    assert_eq!(values(&run), ["left = 0, total = 45", "i = 30"], "{}", run.stderr);
}

#[test]
fn calls_with_no_variables_need_no_excuse() {
    let folder = with_box(
        "do Box.dive();",
        "function void dive() { do Box.dive(); do Box.dive(); return; }",
    );
    shows(&folder, "", &[]);
}
