//! A raid with a clock, a mouse, a speaker and a disk.

use std::fs;

use crate::common::Scratch;
use crate::screen::Screen;

fn play(scratch: &Scratch, flags: &str) -> Screen {
    let line = format!("play --headless --level my.dta --dump 16384:24575 {flags}");
    Screen(scratch.hack(&line).succeeds().dumped().into_iter().map(|it| it as u16).collect())
}

fn with_level(level: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("my.dta", level);
    scratch
}

#[test]
fn the_clock_holds_60_or_40_frames_a_second_and_the_guess_comes_near() {
    let scratch = with_level("S    G\n     E");
    let cycles = |flags: &str, keys: &str| {
        play(&scratch, &format!("{flags} --keys 82:1,{keys} --record run.keys"));
        let recording = scratch.read("run.keys");
        let cycles = recording.lines().find_map(|line| line.strip_prefix("cycles "));
        cycles.unwrap().parse::<f64>().unwrap()
    };
    let start = cycles("", "0:1");
    for (flags, keys, leeway) in
        [("", "132:121", 0.002), ("", "68:1,132:80", 0.006), ("--no-devices", "132:121", 0.1)]
    {
        let seconds = (cycles(flags, keys) - start) / 25e6;
        assert!((seconds / 2.0 - 1.0).abs() < leeway, "{seconds} s for {flags} {keys}");
    }
}

#[test]
fn the_mouse_turns_fires_and_walks() {
    let scratch = with_level("S  #\n  E#\nT###");
    // The pointer comes in with a jump, which is no turn, and then goes 128 pixels to the right.
    let recording = |(buttons, click): (i8, i8)| {
        let replies = [
            "mouse-x 0:2,300,64,64,0:99".into(),
            format!("buttons 0:5,{buttons},0:99"),
            format!("next-click 0:6,{click},{},0:99", -click),
            "millis 0:999".into(),
            "seconds 0".into(),
            "tone -1,0:99".into(),
        ];
        let replies = replies.map(|line: String| format!("replies {line}\n")).concat();
        scratch.write("mouse.keys", format!("hack-recording 2\nkeys 82:1,0:30\n{replies}"));
        play(&scratch, "--replay mouse.keys")
    };
    let screens = [(0, 0), (1, 0), (0, 1), (2, 0)].map(recording);
    assert_eq!(screens.each_ref().map(|it| it.number("TARGETS")), [1, 0, 0, 1]);
    let [still, .., walked] = screens;
    assert_eq!(walked.number("ACTIONS"), still.number("ACTIONS") - 1);
}

#[test]
fn a_shot_is_heard_and_the_maze_game_asks_no_device() {
    let scratch = with_level("S  E");
    let loudest = |keys: &str| {
        play(&scratch, &format!("--keys {keys} --wav run.wav --record run.keys"));
        let wav = hound::WavReader::open(scratch.path("run.wav")).unwrap();
        wav.into_samples::<i32>().map(|sample| sample.unwrap().abs()).max().unwrap_or(0)
    };
    assert_eq!(loudest("82:1,0:9"), 0);
    assert!(loudest("82:1,32:9") > 0);
    assert_eq!(loudest("32:1,0:1,32:1,131:99,81:1"), 0);
    assert!(scratch.read("run.keys").starts_with("hack-recording 1\n"));
}

#[test]
fn a_hit_reddens_the_screen_for_a_moment_even_if_the_level_starts_again() {
    let scratch = with_level("S  G#\nE####");
    let is_red = |keys: &str| {
        play(&scratch, &format!("--keys 82:1,{keys} --screenshot s.png"));
        let file = std::io::Cursor::new(fs::read(scratch.path("s.png")).unwrap());
        let mut decoder = png::Decoder::new(file);
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info().unwrap();
        let mut samples = vec![0; reader.output_buffer_size().unwrap()];
        let frame = reader.next_frame(&mut samples).unwrap();
        samples.chunks(frame.color_type.samples()).any(|pixel| pixel[0] != pixel[pixel.len() / 2])
    };
    assert_eq!(["0:60", "0:88", "0:110", "0:88,49:1,0:2"].map(is_red), [false, true, false, false]);
}

#[test]
fn the_best_result_of_each_level_is_kept_on_the_disk() {
    let scratch = with_level("S  E");
    let best = |keys: &str| {
        play(&scratch, &format!("--disk disk --keys 82:1,{keys},131:90,0:2")).text(220)
    };
    assert_eq!(best("32:1,0:130"), "NEW BEST: SECONDS: 3 ACTIONS TO SPARE: 221");
    assert_eq!(best("32:30,0:70"), "NEW BEST: SECONDS: 2 ACTIONS TO SPARE: 221");
    assert_eq!(best("0:200"), "NEW BEST: SECONDS: 2 ACTIONS TO SPARE: 222");
    assert_eq!(best("0:200"), "BEST: SECONDS: 2 ACTIONS TO SPARE: 222");

    let files = || fs::read_dir(scratch.path("disk")).unwrap().map(|it| it.unwrap().path());
    let file = files().next().unwrap();
    assert_eq!(fs::read(&file).unwrap(), [1, 0, 2, 0, 222]);
    fs::write(&file, [2, 9]).unwrap();
    assert_eq!((best("0:1"), fs::read(&file).unwrap()), (String::new(), vec![2, 9]));
    fs::write(&file, [1, 0, 0, 1]).unwrap();
    assert_eq!(best("0:200"), "NEW BEST: SECONDS: 4 ACTIONS TO SPARE: 222");

    scratch.write("my.dta", " S E");
    assert!(best("0:1").starts_with("NEW BEST"));
    assert_eq!(files().count(), 2);
}
