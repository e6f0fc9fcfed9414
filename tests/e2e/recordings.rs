//! `--record`, `--replay` and `--gif`.

use std::fs::File;

use crate::common::{LEVELS, Scratch, screen_of_pixels, screen_of_png};

/// Never halts, and its screen and RAM depend on every key read.
const SCRIBBLE: &str = "
    var int sum, frame;
    let sum = Memory.peek(9001);
    while (true) {
        let sum = sum + sum + sum + Keyboard.keyPressed();
        let frame = frame + 1;
        do Memory.poke(16384 + (frame * 33 & 8191), sum | 1);
        do Memory.poke(9000, sum);
        do Sys.wait(40);
    }";

#[test]
fn a_replay_ends_on_the_same_cycle_with_the_same_ram() {
    let folder = Scratch::with_main(SCRIBBLE);
    for way in LEVELS.into_iter().chain(["--vm"]) {
        let run = |flags: &str| {
            folder.hack(&format!("run . --headless --dump 0:24575 {way} {flags}")).succeeds()
        };
        let played =
            run("--keys 65:3,0:2,130:900 --set 9001=-4 --cycles 12345678 --record first.keys");
        let replayed = run("--replay first.keys --record second.keys");
        assert!(played.stdout == replayed.stdout, "{way}");
        assert_eq!(folder.read("first.keys"), folder.read("second.keys"));
        assert!(
            folder
                .read("first.keys")
                .ends_with("cycles 12345678\nset 9001=-4\nkeys 65:3,0:2,130:8\n")
        );
    }
}

#[test]
fn a_replay_on_another_build_gives_the_same_keys() {
    let folder = Scratch::with_main(SCRIBBLE);
    let played =
        folder.hack("run . --headless --keys 65:3,0:2,130:9 --record run.keys --dump 9000");
    let replayed = folder.hack("run . --headless -O0 --clock 1kHz --replay run.keys --dump 9000");
    assert_eq!(played.succeeds().dumped(), replayed.succeeds().dumped());
}

#[test]
fn typed_text_and_the_fault_that_it_caused_are_replayed() {
    let folder = Scratch::with_main("do Output.printInt(6 / Keyboard.readInt(\"? \"));");
    let played =
        folder.hack_with(["run", ".", "--headless", "--record", "run.keys"], "00\n").exits(1);
    let replayed = folder.hack("run . --headless --replay run.keys").exits(1);
    assert_eq!((played.stdout, played.stderr), (replayed.stdout, replayed.stderr));
}

#[test]
fn a_spoiled_recording_is_refused_with_its_place() {
    let folder = Scratch::with_main("");
    folder.write("run.keys", "hack-recording 1\nkeys 0:5,32\n");
    folder.hack("run . --headless --replay run.keys").exits(1).says("run.keys:2:1");
    folder.hack("run . --headless --replay none.keys").exits(2).says("none.keys");
}

#[test]
fn a_gif_keeps_time_and_ends_on_the_last_screen() {
    let folder = Scratch::with_main(SCRIBBLE);
    folder.hack("run . --headless --keys 65:50 --gif run.gif --screenshot end.png").succeeds();
    let mut decoder =
        gif::DecodeOptions::new().read_info(File::open(folder.path("run.gif")).unwrap()).unwrap();
    let (mut canvas, mut delays) = (vec![false; 512 * 256], Vec::new());
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        let (left, top, width) =
            (usize::from(frame.left), usize::from(frame.top), usize::from(frame.width));
        for (at, &colour) in frame.buffer.iter().enumerate() {
            canvas[(top + at / width) * 512 + left + at % width] = colour == 1;
        }
        delays.push(frame.delay);
    }
    assert!(screen_of_pixels(canvas) == screen_of_png(&folder.path("end.png")));
    // Fifty pictures, 40 ms apart; the last stays longer.
    delays.pop();
    assert!((48..=51).contains(&delays.len()), "{delays:?}");
    assert!((192..=204).contains(&delays.iter().sum::<u16>()), "{delays:?}");
}
