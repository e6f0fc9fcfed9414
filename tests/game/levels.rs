//! `hack play --level`, on files as people save them.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::common::{Outcome, Scratch, repository};
use crate::game::*;
use crate::maze::Maze;
use crate::screen::Screen;

const CLEAN: &str = "#######\n#S  # #\n# #   E\n#####\n";

const SHOW_MAP: &str = "--headless --clock 1kHz --keys 32:1,9:1,0:10 --dump 16384:24575";

fn play(level: impl AsRef<[u8]>) -> Outcome {
    let scratch = Scratch::new();
    scratch.write("my.dta", level);
    scratch.hack(&format!("play --level my.dta {SHOW_MAP}"))
}

/// The map of `level` in the first level's place. The VM interpreter starts sooner than a ROM.
fn map_of(level: impl AsRef<[u8]>) -> Vec<i16> {
    let scratch = Scratch::copy_of(&repository("jack-src/hackenstein"));
    scratch.write("levels/keep.dta", level);
    scratch.hack(&format!("run . --vm {SHOW_MAP}")).succeeds().dumped()
}

#[test]
fn the_users_own_level_is_played() {
    let words = play(CLEAN.replace('\n', "\r\n")).succeeds().dumped();
    let screen = Screen(words.iter().map(|&word| word as u16).collect());
    assert_eq!(screen.map(&Maze::new(CLEAN)), ["#######", "#>  # #", "# #  oE", "#####  "]);
    assert_eq!(screen.number("ACTIONS"), 200 + 8 * 6);
}

#[test]
fn a_level_that_hardly_packs_still_fits_the_rom_and_the_frame() {
    let mut random = StdRng::seed_from_u64(1);
    let mut cell = |_| char::from(b"#RF  "[random.random_range(0..5)]);
    let rows: Vec<String> = (0..23).map(|_| (0..80).map(&mut cell).collect()).collect();
    let level = format!("S E{}", &rows.join("\n")[3..]);
    let mut game = Game::at_title(&build(Some(&level), &[]));
    for key in [SPACE, 0, TAB, 0, 0, 0, 0, 0, 0, 0] {
        // Such a level is slow to load, but takes no more than a sixtieth of a second.
        assert!(game.hold(key, 1) <= LIMITS[usize::from(key == SPACE)]);
    }
    assert_eq!(game.screen().player(&Maze::new(&level)), ((0, 0), 0));
}

#[test]
fn messy_files_load_as_the_clean_one_does() {
    let clean = map_of(CLEAN);
    let utf16 = "\u{feff}".encode_utf16().chain(CLEAN.encode_utf16()).flat_map(u16::to_le_bytes);
    let variants: [Vec<u8>; 10] = [
        CLEAN.replace('\n', "\r\n").into(),
        CLEAN.replace('\n', "\r\r\n").into(),
        CLEAN.replace('\n', "\r").into(),
        CLEAN.trim_end().into(),
        format!("\u{feff}{CLEAN}").into(),
        format!("{CLEAN}{}", "\n".repeat(40)).into(),
        format!("{CLEAN}\x1a").into(),
        CLEAN.replacen(' ', ".", 1).replacen(' ', "é", 1).replacen(' ', "\t", 1).into(),
        CLEAN.bytes().map(|byte| if byte == b' ' { 0xb7 } else { byte }).collect(),
        utf16.collect(),
    ];
    for variant in variants {
        assert!(map_of(&variant) == clean, "{}", variant.escape_ascii());
    }
}

#[test]
fn blanks_outside_the_walls_and_all_past_column_80_are_ignored() {
    let closed = "#####\n#S E#\n#####\n";
    let padded = closed.replace('\n', &format!("{}S E T #\n", " ".repeat(75))) + "   \n";
    assert!(map_of(padded) == map_of(closed));
}

#[test]
fn blanks_behind_an_exit_in_the_border_are_ignored() {
    for level in ["####\n#S E\n####\n", "####\n#S #\n##E#\n"] {
        assert!(map_of(level.replace('\n', "  \n") + "   \n") == map_of(level), "{level}");
    }
}

#[test]
fn the_largest_open_field_has_a_safe_border() {
    let mut rows = vec![" ".repeat(80); 23];
    rows[0] = "S".into();
    rows[22] = format!("{}E", " ".repeat(79));
    let mut game = Game::of(&rows.join("\n"));
    assert_eq!(game.screen().number("ACTIONS"), 200 + 8 * (79 + 22));
    game.act(&[DOWN, LEFT, UP, RIGHT]);
    game.choose_mode(b'1');
    for key in [UP, RIGHT, UP] {
        game.tap(key);
        game.wait(1100);
    }
    assert!(game.screen().shows("victory"));
}

#[test]
fn a_bad_level_is_refused_with_its_place() {
    let too_long = format!("SE\n{}  #\n", "#\n".repeat(22));
    let cases = [
        ("", "has no start", "my.dta:1:1"),
        ("# E", "has no start", "my.dta:1:1"),
        ("#S#", "has no exit", "my.dta:1:1"),
        ("S E\n S", "more than one start", "my.dta:2:2"),
        (&too_long, "more than 23 rows", "my.dta:24:3"),
        ("S #\r\n ##\r\n #E", "exit cannot be reached", "my.dta:3:3"),
        ("SE#T", "target cannot be reached", "my.dta:1:4"),
        ("SE#TTT", "walled off, like 2 more", "my.dta:1:4"),
    ];
    for (level, cause, place) in cases {
        play(level).exits(1).says(cause).says(place);
    }
}

#[test]
fn one_shipped_level_is_as_large_as_can_be() {
    let maze = Maze::new(&level_text(2));
    assert_eq!((maze.width(), maze.height()), (80, 23));
}
