//! Builds the game and plays it a frame at a time.

use std::fs;
use std::process::Command;
use std::sync::{Arc, LazyLock};

use hack_driver::{Build, File, Kind, Options, Project, Rom};
use hack_machine::{Cpu, Keys, Machine, Stop};

use crate::common::{OS, Scratch, on_threads_of_its_own, repository};
use crate::screen::Screen;

pub const TAB: u16 = 9;
pub const SPACE: u16 = 32;
pub const LEFT: u16 = 130;
pub const UP: u16 = 131;
pub const RIGHT: u16 = 132;
pub const DOWN: u16 = 133;

/// The frames that an action takes in doubled pixels.
pub const GLIDE: usize = 16;

/// A frame's most cycles in the maze game, at each detail.
pub const LIMITS: [u64; 2] = [300_000, 415_000];

/// The same in a raid: 60 and 40 frames a second at 25 MHz.
pub const RAID_LIMITS: [u64; 2] = [415_000, 625_000];

/// The frames in which the picture after a level is finished.
pub const PICTURE: usize = 24;

/// The levels of the maze game, in order.
pub const LEVELS: [&str; 3] = ["keep", "dungeon", "labyrinth"];

pub const RAID_LEVELS: [&str; 3] = ["gatehouse", "barracks", "citadel"];

/// The game as it is shipped, but for a clock so slow that waits take next to no cycles.
pub static ROM: LazyLock<Rom> = LazyLock::new(|| on_threads_of_its_own(|| build(None, &[])));

pub fn game_file(path: &str) -> Vec<u8> {
    fs::read(repository("jack-src/hackenstein").join(path)).unwrap()
}

pub fn level_text(level: usize) -> String {
    text_of(LEVELS[level])
}

pub fn text_of(level: &str) -> String {
    String::from_utf8(game_file(&format!("levels/{level}.dta"))).unwrap()
}

fn source_names() -> impl Iterator<Item = String> {
    let entries = fs::read_dir(repository("jack-src/hackenstein")).unwrap().map(Result::unwrap);
    let sources = entries.filter(|entry| Kind::of(entry.path()).is_some());
    sources.map(|entry| entry.file_name().into_string().unwrap())
}

/// The ROM, with `level` in place of the shipped ones and with some files replaced.
pub fn build(level: Option<&str>, replaced: &[(&str, Vec<u8>)]) -> Rom {
    let file = |name: &str| {
        let replacement = replaced.iter().find(|(path, _)| *path == name);
        let bytes = replacement.map_or_else(|| game_file(name), |(_, bytes)| bytes.clone());
        File { name: name.into(), bytes }
    };
    let project = Project {
        files: source_names().map(|name| file(&name)).collect(),
        level: level.map(|text| File { name: "level.dta".into(), bytes: text.into() }),
    };
    let mut build = Build::new(&OS);
    let program = build.program(&project, &mut |path| Ok(file(path)));
    let program = program.unwrap_or_else(|_| panic!("{:#?}", build.diagnostics));
    build.rom(&program, &Options { clock_hz: 1000, ..Options::default() }).unwrap()
}

/// What `game.hack` shows on the referee after some keys.
pub fn screen_on_the_referee(scratch: &Scratch, keys: &str) -> Screen {
    let flags = ["--junk", "7", "--cycles", "2000000000", "--keys", keys, "--dump", "16384:24575"];
    let mut referee = Command::new(scratch.referee());
    let output = referee.arg(scratch.path("game.hack")).args(flags).output().unwrap();
    let word = |line: &str| line.strip_prefix("ram ")?.split_once(' ')?.1.parse::<i16>().ok();
    let words = str::from_utf8(&output.stdout).unwrap().lines().filter_map(word);
    Screen(words.map(|word| word as u16).collect())
}

/// A game that is stopped between two frames.
pub struct Game(pub Cpu);

/// All that is needed to go back to a frame.
#[derive(Clone)]
pub struct Saved {
    ram: Vec<u16>,
    registers: [u16; 3],
}

impl Game {
    pub fn at_title(rom: &Rom) -> Self {
        let mut game = Self(Cpu::new(&rom.words).with_map(Arc::clone(&rom.map)));
        game.hold(0, 0);
        game
    }

    /// At the first view of a level, counted from 0.
    pub fn at_level(rom: &Rom, level: usize) -> Self {
        let mut game = Self::at_title(rom);
        game.tap(u16::from(b'1') + level as u16);
        game
    }

    /// At the first view of a level of the test's own.
    pub fn of(level: &str) -> Self {
        Self::at_level(&build(Some(level), &[]), 0)
    }

    /// Runs some frames with a key down, and gives their cycles.
    pub fn hold(&mut self, key: u16, frames: usize) -> u64 {
        let before = self.0.cycles();
        self.0.input_mut().play(Keys::from_iter([(key, frames as u64)]));
        assert_eq!(self.0.run(20_000_000 + 1_000_000 * frames as u64), Stop::KeysUsedUp);
        self.0.cycles() - before
    }

    pub fn wait(&mut self, frames: usize) {
        self.hold(0, frames);
    }

    /// Presses a key for a frame and releases it for one.
    pub fn tap(&mut self, key: impl Into<u16>) {
        self.hold(key.into(), 1);
        self.wait(1);
    }

    /// Taps each key, and waits for its action to end.
    pub fn act(&mut self, keys: &[u16]) {
        for &key in keys {
            self.tap(key);
            self.wait(if key == SPACE { 4 * GLIDE } else { GLIDE } - 2);
        }
    }

    /// Switches the view, and waits until all of it is drawn.
    pub fn switch_view(&mut self) {
        self.tap(TAB);
        self.wait(8);
    }

    pub fn choose_mode(&mut self, digit: u8) {
        self.tap(b'M');
        self.tap(digit);
    }

    pub fn screen(&self) -> Screen {
        Screen(self.0.screen().to_vec())
    }

    pub fn save(&self) -> Saved {
        Saved { ram: self.0.ram().to_vec(), registers: [self.0.a(), self.0.d(), self.0.pc()] }
    }

    pub fn restore(&mut self, saved: &Saved) {
        let [a, d, pc] = saved.registers;
        self.0.ram_mut().copy_from_slice(&saved.ram);
        self.0.set_a(a);
        self.0.set_d(d);
        self.0.set_pc(pc);
    }
}
