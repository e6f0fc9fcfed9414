//! The counts that a manifest names.

use crate::common::{Scratch, repository};

const TOUR: &str = "--headless --no-devices --clock 1kHz --keys 82:1,132:30";

fn game() -> Scratch {
    Scratch::copy_of(&repository("jack-src/hackenstein"))
}

fn mean_frame(scratch: &Scratch) -> f64 {
    let json = scratch.hack(&format!("profile . {TOUR} --json")).succeeds().stdout;
    let profile: serde_json::Value = serde_json::from_str(&json).unwrap();
    profile["frames"]["work"]["mean"].as_f64().unwrap()
}

#[test]
fn counts_make_a_tight_program_faster_and_outlast_lines_added_above() {
    let scratch = game();
    let manifest = scratch.read("hack.toml");
    scratch.write("hack.toml", manifest.replace("counts = ", "# "));
    let guessed = mean_frame(&scratch);

    // The file that the build has read is replaced.
    scratch.write("hack.toml", manifest).write("counts.toml", "");
    scratch.hack(&format!("profile . -Os {TOUR} --counts counts.toml")).succeeds();
    let counted = mean_frame(&scratch);
    assert!(counted < 0.9 * guessed, "{counted} cycles, and {guessed} with no counts");

    scratch.write("Strip.jack", format!("\n\n\n{}", scratch.read("Strip.jack")));
    assert_eq!(mean_frame(&scratch), counted);
}

#[test]
fn counts_of_another_program_change_no_result() {
    let scratch = Scratch::with_main("do Output.printInt(6 * 7);");
    let odd =
        "\"Main.main\" = [9223372036854775807, 1, 0, 0, 0, 0, 0, 0, 0, 0, 5]\n\"Math.abs\" = []";
    scratch.write("hack.toml", "counts = 'my.toml'");
    scratch.write("my.toml", format!("{}{odd}", game().read("counts.toml").replace("\"Ma", "\"X")));
    assert_eq!(scratch.hack("run . --headless").succeeds().stdout.trim(), "42");
}

#[test]
fn bad_counts_are_refused_with_their_place() {
    let scratch = Scratch::with_main("");
    scratch.write("hack.toml", "counts = 'my.toml'");
    scratch.hack("check .").exits(1).says("cannot read `my.toml`").says("an empty file will do");
    let cases = [
        ("format = 2\nloops = 1", "is in format 2", "my.toml:1:10"),
        ("[functions]\n'Main.main' = [-1]", "expected u64", "my.toml:2:16"),
        ("loops = 1", "unknown field `loops`", "my.toml:1:1"),
    ];
    for (text, cause, place) in cases {
        scratch.write("my.toml", text).hack("check .").exits(1).says(cause).says(place);
    }
    scratch.write("Idle.asm", "@0\n0;JMP");
    scratch.hack("profile Idle.asm --headless --counts new.toml").exits(2).says("needs Jack or VM");
}
