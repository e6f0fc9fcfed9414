//! Replies in recordings, and loops that poll.

use std::fs;

use super::{said, saying};
use crate::common::{LEVELS, Scratch};

/// Never halts, and its RAM depends on every device.
const BUSY: &str = r#"
    let file = File.open("in"); let n = file.read() + Random.next();
    let file = File.create("out"); do file.write(n); say(file.close());
    do Printer.write(n); do Printer.finish(); do Palette.set(n, ~n); do Speaker.tone(440, 100);
    while (true) {
        let n = n + n + Clock.millis() + Keyboard.keyPressed() + Mouse.nextClick();
        do Memory.poke(8000, n); do Sys.wait(Random.below(9));
    }"#;

/// Polls with no wait, and counts its turns' changes.
const POLLING: &str = "while (Keyboard.keyPressed() = 0) {
    if (~(Clock.millis() = i)) { let i = Clock.millis(); let n = n + 1 + Mouse.nextClick() + Mouse.x(); } }";

#[test]
fn a_replay_ends_on_the_same_ram_with_no_folder_and_writes_no_file() {
    let folder = saying(BUSY);
    for way in LEVELS.into_iter().chain(["--vm", "--no-jit"]) {
        let run = |name: &str, flags: &str| {
            let outputs = format!("--record {name}.keys --screenshot {name}.png --wav {name}.wav");
            let line = format!("run . --headless --dump 0:24575 {way} {outputs} {flags}");
            let ram = folder.hack(&line).succeeds().stdout;
            (
                ram,
                ["keys", "png", "wav"]
                    .map(|it| fs::read(folder.path(format!("{name}.{it}"))).unwrap()),
            )
        };
        folder.write("disk/in", "x");
        let played = run("a", "--disk disk --printer out.prn --keys 65:3,0:900 --cycles 45678901");
        assert!(folder.read("a.keys").starts_with("hack-recording 2\n"));
        fs::remove_dir_all(folder.path("disk")).unwrap();
        fs::remove_file(folder.path("out.prn")).unwrap();
        assert!(run("b", "--replay a.keys") == played, "{way}");
        assert!(run("b", "--replay a.keys --disk disk --printer out.prn") == played, "{way}");
        assert!(!folder.path("disk").exists() && !folder.path("out.prn").exists());
    }
}

#[test]
fn another_build_gets_the_same_replies_until_they_are_used_up() {
    let folder = saying(BUSY);
    folder.write("in", "x");
    let played = folder.hack("run . --headless --disk . --keys 0:50 --record a.keys --dump 8000");
    let replayed =
        folder.hack("profile . --headless -O0 --clock 1kHz --replay a.keys --dump 8000 --json");
    assert!(
        replayed.succeeds().stderr.contains(&format!("8000 {}\n", played.succeeds().dumped()[0]))
    );
    let other = saying("say(Clock.millis()); say(Clock.millis()); say(Clock.seconds()); say(1);");
    other.write("a.keys", "hack-recording 2\nreplies millis 70,-75\nreplies seed 3");
    let outcome = other.hack("run . --headless --replay a.keys").succeeds();
    assert_eq!(outcome.says("no reply to this `seconds` request").stdout, "70\n-5\n");
}

#[test]
fn the_first_format_has_no_devices_and_is_written_when_nothing_is_answered() {
    let folder = saying("say(Palette.set(1, 2));");
    assert_eq!(said(&folder, "--no-devices --record a.keys"), [0]);
    assert!(folder.read("a.keys").starts_with("hack-recording 1\n"));
    assert_eq!(said(&folder, "--replay a.keys"), [0]);
    let folder =
        saying("if (Keyboard.keyPressed()) { do Mouse.x(); } do Memory.poke(24576, 2048);");
    said(&folder, "--record a.keys");
    assert!(folder.read("a.keys").starts_with("hack-recording 1\n"));
}

/// The profiler runs every turn.
#[test]
fn skipping_the_turns_of_a_polling_loop_changes_nothing() {
    let seconds = "while (Clock.seconds() < 2) { do Printer.isReady(); } do Output.printChar(65);";
    let noisy = "while (true) { do Mouse.x(); do Mouse.y(); do Output.moveCursor(0, 0); }";
    let sounding = "while (true) { do Mouse.x(); do Speaker.tone(0, 1); }";
    for body in [POLLING, seconds, noisy, sounding, "while (Mouse.nextClick() = 0) {}"] {
        let folder = saying(body);
        for level in ["-O0", "-O2"] {
            let run = |command: &str, input: &str| {
                let flags =
                    "--headless --clock 3MHz --cycles 7654321 --dump 0:24575 --record b.keys";
                let outcome =
                    folder.hack(&format!("{command} . {level} {flags} {input}")).succeeds();
                let output = if command == "run" { outcome.stdout } else { outcome.stderr };
                let ram =
                    output.lines().filter(|line| line.starts_with(|it: char| it.is_ascii_digit()));
                (String::from_iter(ram), folder.read("b.keys"))
            };
            let every_turn = run("profile --json", "--keys 0:9999,0:999999");
            assert!(run("run", "--keys 0:9999,0:999999") == every_turn, "{body} {level}");
            folder.write("a.keys", &every_turn.1);
            assert!(run("run", "--replay a.keys") == every_turn, "{body} {level}");
        }
    }
}

#[test]
fn a_loop_that_polls_is_no_halt_and_waits_for_a_key_only_if_time_cannot_end_it() {
    let folder = saying(
        "while ((Keyboard.keyPressed() = 0) & (Clock.seconds() < 1)) {} say(1);
        while (Clock.seconds() < 99) {} say(2);",
    );
    assert_eq!(said(&folder, "--clock 5MHz"), [1, 2]);
    let folder = saying("while ((Keyboard.keyPressed() | Mouse.nextClick()) = 0) {}");
    folder.hack("run . --headless").exits(1).says("waiting for a key");
}

/// The sizes are those of an hour, at the rate of the time that is run.
#[test]
fn idle_polling_records_in_little_room() {
    let size = |folder: Scratch, command: &str, seconds: u64| {
        let flags = format!("--headless --keys 0:99999999999 --cycles {}", seconds * 25_000_000);
        folder.hack(&format!("{command} {flags} --record a.keys")).succeeds();
        fs::metadata(folder.path("a.keys")).unwrap().len() * 3600 / seconds
    };
    assert!(size(saying("while (Mouse.nextClick() = 0) {}"), "run .", 3600) < 200);
    assert!(size(saying(POLLING), "run .", 60) < 500_000);
    assert!(size(Scratch::new(), "play logic-lab", 60) < 500_000);
}
