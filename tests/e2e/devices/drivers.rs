//! The clock, the random numbers, the speaker and the palette, and what all the drivers share.

use std::fs::{self, File};
use std::process::Command;

use super::{measure_sound, said, saying};
use crate::common::{LEVELS, Scratch, repository};

const WAYS: [&str; 6] = ["-O0", "-O2", "-Os", "--no-jit", "--vm", "--check"];

/// Asks every device, and leaves what it was told on the screen too.
const EVERYTHING: &str = r#"
    do Clock.waitUntil(1500); say(Clock.millis()); do Clock.waitUntil(1000); say(Clock.seconds());
    say(Random.next()); say(Mouse.x() | Mouse.y() | Mouse.buttons());
    say(Mouse.nextClick() | Mouse.clickX() | Mouse.clickY());
    say(File.isReady()); say(File.count()); say(File.name(5)); say(File.create("a") = null);
    do Printer.write(65); say(Printer.isReady()); say(Printer.finish());
    say(Speaker.tone(440, 10)); say(Palette.set(0, 4095));"#;

/// The generator as its author, Chris Doty-Humphrey, defines it.
fn sfc16(seed: u16) -> impl Iterator<Item = i16> {
    let (mut a, mut b, mut c) = (seed, seed, seed);
    let step = move |counter: u16| {
        let bits = a.wrapping_add(b).wrapping_add(counter);
        (a, b, c) = (b ^ b >> 5, c.wrapping_add(c << 3), c.rotate_left(6).wrapping_add(bits));
        (bits & 0x7FFF) as i16
    };
    (1..).map(step).skip(12)
}

#[test]
fn every_driver_answers_alike_on_every_machine_and_has_an_answer_without_devices() {
    let (folder, first) = (saying(EVERYTHING), |seed| sfc16(seed).next().unwrap());
    for way in WAYS {
        let with = said(&folder, &format!("{way} --seed -2 --disk . --printer out.prn"));
        let files = fs::read_dir(folder.path("")).unwrap().count() as i16;
        assert_eq!(with[1..6], [1, first(65534), 0, 0, -1], "{way}");
        assert!(
            (1500..=1501).contains(&with[0]) && (files - 1..=files).contains(&with[6]),
            "{with:?}"
        );
        assert_eq!(with[7..], [0, 0, -1, -1, -1, -1], "{way}");
        let without = said(&folder, &format!("{way} --no-devices --seed 5 --disk ."));
        assert_eq!(without, [1500, 1, first(0), 0, 0, 0, 0, 0, -1, 0, 0, 0, 0], "{way}");
    }
    folder.hack("build . -o main.hack").succeeds();
    let of_source = folder.hack("run . --headless -q --seed 1 --dump 16384:24575").stdout;
    assert!(
        folder.hack("run main.hack --headless --seed 1 --dump 16384:24575").stdout == of_source
    );
}

#[test]
#[ignore = "needs ../shared"]
fn with_no_devices_a_run_is_that_of_the_referee() {
    let folder = saying(EVERYTHING);
    for level in LEVELS {
        folder.hack(&format!("build . {level} --clock 10kHz -o main.hack")).succeeds();
        let mut referee = Command::new(folder.referee());
        let theirs = referee.arg(folder.path("main.hack")).args(["--cycles", "2000000"]).output();
        let ours =
            folder.hack("run main.hack --headless --no-devices --cycles 2000000 --dump 0:24575");
        let mix = |hash: u32, &word: &i16| (hash ^ u32::from(word as u16)).wrapping_mul(16_777_619);
        let hash = ours.succeeds().dumped().iter().fold(2_166_136_261, mix);
        assert!(
            String::from_utf8(theirs.unwrap().stdout).unwrap().contains(&format!("ram={hash:08x}"))
        );
    }
}

/// A script's VM keeps what is written to the keyboard, as the course's emulators do.
#[test]
fn an_unanswered_request_leaves_no_key_behind_and_is_the_last() {
    let folder = Scratch::with_main(
        "do Mouse.x(); do Memory.poke(8000, Keyboard.keyPressed());
         do Memory.poke(24576, 7); do Mouse.x(); do Memory.poke(8001, Keyboard.keyPressed());",
    );
    let script = "load, output-file T.out, output-list RAM[8000]%D1.6.1 RAM[8001]%D1.6.1;
        set RAM[8000] 1, repeat 1000 { vmstep; } output;";
    folder.write("T.tst", script).hack("test T.tst").succeeds();
    assert!(folder.read("T.out").replace(' ', "").contains("|0|7|"), "{}", folder.read("T.out"));
}

#[test]
fn the_manuals_examples_run() {
    let manual = fs::read_to_string(repository("docs/devices.md")).unwrap();
    let examples =
        |language| manual.split(language).skip(1).map(|it| it.split("```").next().unwrap());
    let folder = Scratch::new();
    folder.write("time.asm", examples("```asm\n").next().unwrap());
    assert_eq!(
        folder.hack("run time.asm --headless --clock 1kHz --dump 0").succeeds().dumped(),
        [13]
    );
    let art = fs::read(repository("jack-src/hackenstein/art/sight.png")).unwrap();
    folder.write("hack.toml", "[[picture]]\nname = 'Art.ship'\nfile = 'ship.png'\nform = 'sprite'");
    for example in examples("```jack\n") {
        folder.write("ship.png", &art).write("Main.jack", crate::common::main_class(example));
        let line = "run . --headless --check --disk saves --printer out.pdf --cycles 60000000";
        assert_eq!(folder.hack(line).succeeds().stderr, "", "{example}");
    }
    assert_eq!(examples("```jack\n").count(), 8);
}

#[test]
fn the_clock_counts_cycles_at_the_clocks_rate() {
    let folder = saying(
        "do Sys.wait(30000); do Sys.wait(30000); do Sys.wait(10000);
        let i = Clock.millis(); say(Clock.seconds()); say(i);
        do Clock.waitUntil(i + 32767); say(Clock.millis() - i - 32767);",
    );
    for flags in ["", "--clock 1GHz", "--vm", "-O0 --clock 500MHz"] {
        let [seconds, millis, late] = said(&folder, flags)[..] else { panic!() };
        assert!(
            seconds == 70 && (4464..4474).contains(&millis) && (0..2).contains(&late),
            "{flags}"
        );
    }
}

#[test]
fn random_numbers_follow_the_seed_and_are_fresh_without_one() {
    let folder = saying(
        "while (i < 300) { say(Random.next()); let i = i + 1; }
        do Random.seed(9); say(Random.next()); say(Random.below(1)); say(Random.below(-5));
        while (i < 1500) { say(Random.below(6)); let i = i + 1; } say(Random.below(32767));",
    );
    let numbers = said(&folder, "--seed 40000");
    assert!(
        sfc16(40000).take(300).chain(sfc16(9).take(1)).chain([0, 0]).eq(numbers[..303].to_vec())
    );
    let throws = |face| numbers[303..1503].iter().filter(|&&it| it == face).count();
    assert!((0..6).map(throws).all(|it| it > 160) && (0..6).map(throws).sum::<usize>() == 1200);
    assert!((0..3).any(|_| said(&folder, "") != said(&folder, "")));
    folder.hack("run . --headless --seed 65536").exits(2).says("-32768 to 65535");
}

#[test]
fn a_class_of_the_users_wins_in_silence_and_breaks_no_driver() {
    let own = |class| format!("class {class} {{ function int next() {{ return 42; }} }}");
    let folder =
        saying("say(Random.next()); say(Sprite.next()); say(Clock.next()); say(Mouse.x());");
    folder.write("Random.jack", own("Random")).write("Sprite.jack", own("Sprite"));
    folder.write("Library.vm", "function Clock.next 0\npush constant 43\nreturn");
    assert_eq!(said(&folder, ""), [42, 42, 43, 0]);
}

#[test]
fn a_yes_or_no_of_a_driver_can_be_turned_round_with_no_warning() {
    assert_eq!(said(&saying("if (~Printer.isReady()) { say(1); }"), ""), [1]);
}

#[test]
fn tones_follow_one_another_in_the_wav_file_and_the_queue_has_a_limit() {
    let folder = saying(
        "do Clock.waitUntil(1000); do Speaker.tone(440, 500); do Speaker.tone(0, 250);
        do Speaker.tone(1000, 250); say(Clock.millis()); say(Speaker.tone(440, -1));",
    );
    assert_eq!(said(&folder, "--wav out.wav"), [1000, 0]);
    let mut reader = hound::WavReader::open(folder.path("out.wav")).unwrap();
    let samples: Vec<i16> = reader.samples().map(Result::unwrap).collect();
    assert_eq!((reader.spec().sample_rate, samples.len()), (44_100, 88_200));
    assert_eq!(measure_sound(&samples[..77_175]), (44_101, 22_048, 220));
    assert_eq!(measure_sound(&samples[66_150..]), (11_026, 11_023, 250));

    let flood = saying(
        "while (Speaker.tone(0, 1000)) { let i = i + 1; } say(i);
        do Sys.wait(1000); say(Speaker.tone(0, 1000));",
    );
    assert_eq!(said(&flood, ""), [60, -1]);
    let late =
        saying("while (i < 61) { do Sys.wait(30000); let i = i + 1; } do Speaker.tone(9, 9);");
    late.hack("run . --headless --clock 1MHz --wav out.wav").succeeds().says("first 30 minutes");
}

#[test]
fn the_palette_colours_screenshots_and_gifs() {
    let folder = saying("do Screen.drawPixel(0, 0); do Sys.wait(200); do Palette.set(3856, 47);");
    said(&folder, "--screenshot out.png --gif out.gif");
    let colours = [0xFF, 0x11, 0x00, 0x00, 0x22, 0xFF];
    let mut decoder =
        png::Decoder::new(std::io::Cursor::new(fs::read(folder.path("out.png")).unwrap()));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut pixels = vec![0; 512 * 256 * 3];
    decoder.read_info().unwrap().next_frame(&mut pixels).unwrap();
    assert_eq!(pixels[..6], colours);
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let frames = options.read_info(File::open(folder.path("out.gif")).unwrap()).unwrap();
    let corner =
        |frame: gif::Frame<'_>| (frame.width, [&frame.buffer[..3], &frame.buffer[4..7]].concat());
    let corners = Vec::from_iter(frames.into_iter().map(|frame| corner(frame.unwrap())));
    assert_eq!(corners, [(512, vec![0, 0, 0, 255, 255, 255]), (512, colours.into())]);
}
