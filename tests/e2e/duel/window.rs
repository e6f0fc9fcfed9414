//! Two real processes in real windows, linked on loopback.

use std::io::Write;
use std::net::TcpStream;

use super::games::{chat_and_refusal, level_one, level_two};
use super::screen::Screen;
use super::seat::{ANN, BOB, NAMED_KEYS, Table, codes};
use crate::common::{Scratch, eventually};
use crate::display::{Display, Window};

const FLAGS: &str = "--mute --record run.keys --dump 0:24575";

/// Each has a display of its own, so that both have the keyboard.
struct Windows<'a> {
    displays: &'a [Display; 2],
    folders: [Scratch; 2],
    windows: Vec<Window<'a>>,
}

impl<'a> Windows<'a> {
    /// Ann's alone, with the port that she listens on.
    fn listening(displays: &'a [Display; 2]) -> (Self, u16) {
        let folders = [Scratch::new(), Scratch::new()];
        let window =
            displays[ANN].open(&mut folders[ANN].command(&format!("play duel --listen 0 {FLAGS}")));
        let port = folders[ANN].listening_port();
        (Windows { displays, folders, windows: vec![window] }, port)
    }

    fn linked(displays: &'a [Display; 2]) -> Self {
        let (mut table, port) = Self::listening(displays);
        let mut command =
            table.folders[BOB].command(&format!("play duel --connect {port} {FLAGS}"));
        table.windows.push(displays[BOB].open(&mut command));
        table.meet(50);
        table
    }

    #[track_caller]
    fn quits_and_replays_alone(&mut self, side: usize) {
        self.press(side, "<Esc>");
        self.shows(side, "The practice bench");
        self.press(side, "q");
        assert_eq!(self.windows[side].process.status(), Some(0));
        let folder = &self.folders[side];
        let replayed = folder.hack("play duel --headless --replay run.keys --dump 0:24575");
        assert!(replayed.succeeds().stdout == folder.read("stdout"));
    }
}

impl Table for Windows<'_> {
    fn press(&mut self, side: usize, keys: &str) {
        let name = |code| match NAMED_KEYS.iter().find(|it| it.1 == code) {
            Some(key) => key.2.to_owned(),
            None => format!("{code:#x}"),
        };
        let names = Vec::from_iter(codes(keys).into_iter().map(name));
        let arguments = ["key", "--delay", "8"].into_iter().chain(names.iter().map(String::as_str));
        self.displays[side].xdotool(&Vec::from_iter(arguments));
    }

    #[track_caller]
    fn screen_with(
        &mut self,
        side: usize,
        what: &str,
        is_wanted: &dyn Fn(&Screen) -> bool,
    ) -> Screen {
        eventually(what, || Some(Screen::of(&self.windows[side].screen()?)).filter(is_wanted))
    }
}

#[test]
#[ignore = "needs a display"]
fn two_windows_chat_and_duel_at_both_levels() {
    let displays = [Display::new(), Display::new()];
    let table = &mut Windows::linked(&displays);
    chat_and_refusal(table);
    level_one(table);
    level_two(table);
    table.quits_and_replays_alone(BOB);
    table.shows(ANN, "The link is lost.");
    table.quits_and_replays_alone(ANN);
}

#[test]
#[ignore = "needs a display"]
fn a_partner_that_is_killed_in_a_duel_leaves_the_other_running() {
    let displays = [Display::new(), Display::new()];
    let table = &mut Windows::linked(&displays);
    table.start("p", ["z\n", "z\n"]);
    table.play(ANN, "inc ax", "Ran on");
    table.windows[BOB].process.0.kill().unwrap();
    table.shows(ANN, "The link is lost. Esc leaves.");
    table.quits_and_replays_alone(ANN);
}

#[test]
#[ignore = "needs a display"]
fn rubbish_is_named_be_it_words_or_bytes() {
    let displays = [Display::new(), Display::new()];
    let cases: [(&[u8], _); 2] =
        [(b"W\x12\x34", "has broken the rules"), (b"rubbish", "The link is lost")];
    for (rubbish, notice) in cases {
        let (mut table, port) = Windows::listening(&displays);
        let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
        table.shows(ANN, "The practice bench");
        table.press(ANN, "1Ann\n5\n");
        stream.write_all(&[b"HACKLINK\0\x01", &rubbish.repeat(100)[..]].concat()).unwrap();
        table.shows(ANN, notice);
        table.quits_and_replays_alone(ANN);
    }
}
