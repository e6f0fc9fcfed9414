//! `Assert.screenMatches` and `--bless`.

use std::fs;

use png::ColorType;

use super::{test_class, tested};
use crate::common::{Scratch, screen_of_png};

/// A test that draws a box from (10, 20) to (`right`, 22), and compares the screen with `picture`.
fn draws(name: &str, right: u16, picture: &str) -> String {
    format!(
        "{name}: do Screen.drawRectangle(10, 20, {right}, 22); \
         do Assert.screenMatches(\"{picture}\");"
    )
}

/// The box that reaches to x = 19, in the colours of an editor.
fn png_of(size: [u32; 2], colour: ColorType, ink: &[u8], paper: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size[0], size[1]);
    encoder.set_color(colour);
    let is_ink = |at: u32| (10..20).contains(&(at % size[0])) && (20..23).contains(&(at / size[0]));
    let pixels = (0..size[0] * size[1]).flat_map(|at| if is_ink(at) { ink } else { paper });
    encoder.write_header().unwrap().write_image_data(&Vec::from_iter(pixels.copied())).unwrap();
    file
}

fn bytes(folder: &Scratch, name: &str) -> Vec<u8> {
    fs::read(folder.path(name)).unwrap()
}

#[test]
fn a_picture_is_written_only_by_bless_and_then_compared() {
    let folder = tested(&[&draws("Box", 19, "box")]);
    folder.hack("test").exits(1).says("there is no picture box.png yet").says("--bless");
    assert!(!folder.path("tests/box.png").exists());
    assert!(folder.hack("test --bless").succeeds().stdout.contains("T.testBox (wrote box.png)"));
    assert_eq!(screen_of_png(&folder.path("tests/box.png"))[20 * 32..][..2], [0xFC00, 0xF]);
    folder.hack("test").succeeds();

    folder.write("tests/T.jack", test_class(&[&draws("Box", 21, "box.png")]));
    let difference = "differs from box.png in 6 pixels, between (20, 20) and (21, 22)";
    folder.hack("test").exits(1).says(difference).says("T.jack:2:");
    folder.hack("test --bless").succeeds();
    folder.hack("test").succeeds();
}

#[test]
fn the_programs_colours_do_not_count() {
    let folder = tested(&[&draws("Box", 19, "box").replace(": ", ": do Palette.set(4095, 0); ")]);
    folder.hack("test --bless").succeeds();
    folder.write("tests/T.jack", test_class(&[&draws("Box", 19, "box")])).hack("test").succeeds();
}

#[test]
fn a_picture_that_an_editor_has_saved_compares_and_is_not_written_again() {
    let folder = tested(&[&draws("Box", 19, "box")]);
    for file in [
        png_of([512, 256], ColorType::Grayscale, &[3], &[250]),
        png_of([512, 256], ColorType::Rgb, &[0, 0, 40], &[255, 255, 240]),
        png_of([512, 256], ColorType::Rgba, &[0, 0, 0, 255], &[0, 0, 0, 0]),
    ] {
        folder.write("tests/box.png", &file).hack("test").succeeds();
        folder.hack("test --bless").succeeds();
        assert_eq!(bytes(&folder, "tests/box.png"), file);
    }
}

#[test]
fn bless_replaces_no_other_picture_and_no_asset() {
    let folder = tested(&[&draws("Box", 30, "box")]);
    let asset = "format = 1\n[[picture]]\nname = \"Art.box\"\nfile = \"tests/box.png\"\n";
    for (size, manifest, why) in [
        ([32, 32], "format = 1", "it is 32x32, and the screen is 512x256"),
        ([512, 256], asset, "it is an input of the tests"),
    ] {
        let file = png_of(size, ColorType::Grayscale, &[0], &[255]);
        folder.write("tests/box.png", &file).write("hack.toml", manifest);
        folder.hack("test --bless").exits(1).says(why);
        assert_eq!(bytes(&folder, "tests/box.png"), file);
    }
}

#[test]
fn one_name_cannot_be_blessed_with_two_screens() {
    let (narrow, wide) = (draws("Narrow", 19, "box"), draws("Wide", 30, "box"));
    let folder = tested(&[&narrow, &wide, &draws("Same", 19, "box")]);
    for _ in 0..2 {
        let run = folder.hack("test --bless").exits(1).says("`T.testNarrow` has another screen");
        assert!(run.stdout.ends_with("2 passed, 1 failed, 0 skipped\n"), "{run:?}");
        folder.hack("test --filter Narrow").succeeds();
    }
    let twice = tested(&[&format!("{narrow} {}", &wide["Wide: ".len()..])]);
    twice.hack("test --bless").exits(1).says("give each screen a name of its own");
    assert!(!twice.path("tests/box.png").exists(), "a test that fails blesses nothing");
}

#[test]
fn a_name_cannot_leave_the_tests_folder() {
    let names = ["../box", "sub/box", "C:box", "", ".box", "nul"];
    let tests = Vec::from_iter((0..).zip(names).map(|(n, it)| draws(&format!("{n}"), 19, it)));
    let folder = tested(&Vec::from_iter(tests.iter().map(String::as_str)));
    folder.write("tests/sub/keep", "");
    let run = folder.hack("test --bless --trust").exits(1);
    assert_eq!(run.stdout.matches("cannot be the name of a picture").count(), names.len());
    assert_eq!(walkdir::WalkDir::new(folder.path("")).into_iter().count(), 6);
}

#[test]
#[cfg(unix)]
fn a_link_is_not_written_through() {
    let folder = tested(&[&draws("Soft", 30, "soft"), &draws("Hard", 30, "hard")]);
    let file = png_of([512, 256], ColorType::Grayscale, &[0], &[255]);
    folder.write("other.png", &file);
    std::os::unix::fs::symlink("../other.png", folder.path("tests/soft.png")).unwrap();
    fs::hard_link(folder.path("other.png"), folder.path("tests/hard.png")).unwrap();
    assert_eq!(folder.hack("test --bless").exits(1).stdout.matches("it is a link").count(), 2);
    assert_eq!(bytes(&folder, "other.png"), file);
}
