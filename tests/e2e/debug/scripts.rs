//! Commands from a pipe: keys, files, signals, and whatever else a script may hold.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::{bounce, converse};
use crate::common::{Scratch, repository, screen_of_png, seeds};

#[test]
fn a_program_that_waits_for_a_key_stops_and_the_past_keeps_its_keys() {
    let folder = Scratch::with_main(
        "var int n;\nlet n = Keyboard.readInt(\"n? \");
        while (~(Keyboard.keyPressed() = 130)) {}\ndo Output.printInt(n);",
    );
    let waits = "The program waits for a key in Keyboard.keyPressed; `key` gives one.";
    let at_line_5 = "Main.main() at Main.jack:5\n5 while (~(Keyboard.keyPressed() = 130)) {}";
    let transcript = format!(
        "(hack) key \"4\" '2' enter
        (hack) c\nn? 42\n{waits}\n{at_line_5}
        (hack) rc\nNo more history: this is the start of the run.
        (hack) b 6\nBreakpoint 1 at Main.jack:6, in Main.main
        (hack) c\n{waits}\n{at_line_5}
        (hack) key 7\nerror: no key has the code 7; for the digit, write '7'
        (hack) key left
        (hack) c\nBreakpoint 1, Main.main() at Main.jack:6\n6 do Output.printInt(n);
        (hack) p n + KBD\nn + KBD = 172"
    );
    converse(&folder, ".", &transcript);
}

#[test]
fn the_screen_goes_back_and_the_run_s_files_are_written_where_it_is_left() {
    let folder = bounce();
    let script = "b 9 if moves = 20\nc\nscreenshot first.png\nd\nb 9 if moves = 60\nc\nscreenshot later one.png
        d\nb Main.jack:9 if moves = 20\nrc\nscreenshot Ball.jack";
    let arguments = "debug . --headless --screenshot last.png --dump Main.moves".split(' ');
    let outcome = folder.hack_with(arguments, script).succeeds().says("Ball.jack is a source");
    assert!(outcome.stdout.ends_with("Main.moves 20\n"), "{}", outcome.stdout);
    let [first, later, last] =
        ["first.png", "later one.png", "last.png"].map(|it| screen_of_png(&folder.path(it)));
    assert!(first == last && first != later);
}

#[test]
fn a_script_as_any_editor_saves_it_does_the_same() {
    let (folder, script) = (bounce(), "# The first move\nbreak Ball.move\n\n  continue \nprint x");
    let run = |bytes: Vec<u8>| {
        folder.write("script", bytes);
        let stdin = std::fs::File::open(folder.path("script")).unwrap();
        assert!(folder.command("debug . --headless").stdin(stdin).status().unwrap().success());
        folder.read("stdout") + &folder.read("stderr")
    };
    let clean = run(script.into());
    assert!(clean.ends_with("x = 100\n"), "{clean}");
    let marked = format!("\u{FEFF}{}", script.replace('\n', "\r\n"));
    assert_eq!(run(marked.encode_utf16().flat_map(u16::to_le_bytes).collect()), clean);
    assert_eq!(run(marked.into()), clean);
    assert_eq!(run(script.replace('\n', "\r").into()), clean);
}

#[test]
#[cfg(unix)]
fn ctrl_c_stops_the_program_each_time_and_kill_ends_the_run() {
    use std::io::Write;

    use crate::common::{Background, eventually};

    let folder = Scratch::with_main(
        "var int n;\nwhile (true) { do Output.println(); let n = n + 1; do Sys.wait(9000); }",
    );
    let mut command = folder.command("debug . --headless --screenshot last.png");
    let mut process = Background(command.stdin(std::process::Stdio::piped()).spawn().unwrap());
    for times in 1..=3 {
        let before = folder.read("stdout").len();
        writeln!(process.0.stdin.as_mut().unwrap(), "continue").unwrap();
        eventually("new lines", || folder.read("stdout")[before..].contains("\n\n").then_some(()));
        process.send("INT");
        eventually("the stop", || {
            (folder.read("stdout").matches("Interrupted").count() == times).then_some(())
        });
    }
    process.send("TERM");
    assert_eq!(process.status(), None);
    assert!(folder.path("last.png").exists());
}

#[test]
fn no_script_panics_or_hangs() {
    let commands = "b tb clear watch condition d disable enable c n s fin u si r start rc rn rs rf rsi p p/x display \
        undisplay bt f up down i l x x/9 x/70000i disas heap set set set key who who help";
    let words = "x dy this ball.x Main.moves moves Ball.move Ball.jack:16 9 0 1 2 -1 255 0xBB8 0x6000 0xFFFF 99999999999 \
        if = = + / & - ( ) [ ] . , ' \" é * *3 : os all full pixel locals segments SP LCL ARG PC A M R2 RAM[0] \
        static local this[0] END left:3 enter Math.abs(-3) Sys.halt() Ball.new(1,2)";
    let (commands, words): (Vec<&str>, Vec<&str>) =
        (commands.split_whitespace().collect(), words.split_whitespace().collect());
    let folder = bounce();
    folder.write("Mult.asm", std::fs::read(repository("tests/asm/Mult.asm")).unwrap());
    folder
        .write("bare/Bare.vm", "push constant 1\nlabel A\npush local 0\nif-goto A\nlabel B")
        .write("Empty.asm", "");
    for seed in seeds(10) {
        let mut random = StdRng::seed_from_u64(seed);
        let mut line = |_| {
            let (command, count) =
                (commands.choose(&mut random).unwrap(), random.random_range(0..4));
            let rest: Vec<&str> = words.sample(&mut random, count).copied().collect();
            let rest = if *command == "set" { rest.join(" = ") } else { rest.join(" ") };
            format!("{command} {rest}\n")
        };
        let script: String = (0..600).map(&mut line).collect();
        let program =
            [".", ". --check", "Mult.asm --set R1=99", "bare", "Empty.asm"][seed as usize % 5];
        let call = format!("debug {program} --headless --cycles 60000");
        folder.hack_with(call.split(' '), &script).succeeds();
    }
}
