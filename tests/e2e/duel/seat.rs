//! Runs the duel's real ROM with a hand on the keys, alone or on a wire in memory.

use std::sync::LazyLock;

use hack_devices::{Seed, Setup, SharedWire};
use hack_driver::{BuiltIn, Rom};
use hack_run::Session;

use super::screen::Screen;
use crate::built_in::{self, CLOCK_HZ};
use crate::common::on_threads_of_its_own;

static ROM: LazyLock<Rom> = LazyLock::new(|| {
    let program = BuiltIn::ALL[2];
    on_threads_of_its_own(|| built_in::rom(program, &program.project(None)))
});

/// The keys that scripts write by name, with their Hack codes and their names under X.
pub const NAMED_KEYS: [(&str, u16, &str); 10] = [
    ("\n", 128, "Return"),
    ("\t", 9, "Tab"),
    ("<Back>", 129, "BackSpace"),
    ("<PageUp>", 136, "Prior"),
    ("<Delete>", 139, "Delete"),
    ("<Esc>", 140, "Escape"),
    ("<F1>", 141, "F1"),
    ("<F2>", 142, "F2"),
    ("<F3>", 143, "F3"),
    ("<F4>", 144, "F4"),
];

pub fn codes(mut keys: &str) -> Vec<u16> {
    let next = || {
        let named = NAMED_KEYS.iter().find(|it| keys.starts_with(it.0));
        let (length, code) =
            named.map_or((1, (*keys.as_bytes().first()?).into()), |it| (it.0.len(), it.1));
        keys = &keys[length..];
        Some(code)
    };
    std::iter::from_fn(next).collect()
}

pub struct Seat {
    pub session: Session,
    pub wire: SharedWire,
}

impl Seat {
    pub fn new(seed: u16) -> Seat {
        let wire = SharedWire::default();
        let devices = Some(Setup {
            seed: Seed::Fixed(seed),
            wire: Some(wire.clone()),
            ..Setup::bare(CLOCK_HZ)
        });
        let mut seat = Seat { session: built_in::session(&ROM, devices), wire };
        seat.next_read();
        seat
    }

    fn next_read(&mut self) -> u64 {
        let cycles = built_in::next_read(&mut self.session);
        assert_eq!(self.session.end(), None);
        cycles
    }

    /// Gives the cycles that the last key took.
    pub fn press(&mut self, keys: &str) -> u64 {
        let press = |code| {
            self.session.set_key(code);
            self.next_read();
            self.session.set_key(0);
            self.next_read() + self.next_read()
        };
        codes(keys).into_iter().map(press).last().unwrap_or(0)
    }

    /// Lets the program act on all that has come over the wire.
    pub fn listen(&mut self, bytes: &[u8]) {
        self.wire.lock().arrive(bytes);
        for _ in 0..bytes.len().min(100) / 3 + 2 {
            self.next_read();
        }
    }

    pub fn screen(&self) -> Screen {
        Screen::of(self.session.machine().screen())
    }

    #[track_caller]
    pub fn shows(&self, words: &str) {
        let text = self.screen().text();
        assert!(text.contains(words), "no {words:?} in:\n{text}");
    }
}

pub const ANN: usize = 0;
pub const BOB: usize = 1;

/// Two players' computers, with a link between them.
pub trait Table {
    fn press(&mut self, side: usize, keys: &str);

    /// That side's screen, once it satisfies `is_wanted`, which it must come to do.
    fn screen_with(
        &mut self,
        side: usize,
        what: &str,
        is_wanted: &dyn Fn(&Screen) -> bool,
    ) -> Screen;

    #[track_caller]
    fn shows(&mut self, side: usize, words: &str) -> Screen {
        self.screen_with(side, words, &|screen| screen.text().contains(words))
    }

    #[track_caller]
    fn both_show(&mut self, words: &str) {
        self.shows(ANN, words);
        self.shows(BOB, words);
    }

    /// Both screens show this in one player's box.
    #[track_caller]
    fn has(&mut self, player: usize, words: &str) {
        for side in [ANN, BOB] {
            self.screen_with(side, words, &|screen| screen.panel(side == player).contains(words));
        }
    }

    /// From the first screens to the lobby, where Bob's proposal is the lower.
    fn meet(&mut self, points: u16) {
        self.both_show("A duel over the link");
        self.press(ANN, "1Ann\n999\n");
        self.press(BOB, &format!("1Bob\n{points}\n"));
        self.both_show(&format!("You each start with {points} points"));
    }

    /// Ann invites with these keys of the lobby, and each makes the choices for the duel.
    fn start(&mut self, lobby_keys: &str, choices: [&str; 2]) {
        self.press(ANN, lobby_keys);
        self.shows(BOB, "Ann invites you to a ");
        self.press(BOB, "y");
        self.both_show("Which character");
        self.press(ANN, choices[ANN]);
        self.press(BOB, choices[BOB]);
        self.shows(ANN, "Your turn");
    }

    /// Waits for a side's turn, and types its move.
    #[track_caller]
    fn play(&mut self, side: usize, keys: &str, outcome: &str) {
        self.shows(side, "Your turn");
        self.press(side, &format!("{keys}\n"));
        let text = keys.rsplit_once('>').map_or(keys, |it| it.1).trim();
        let text = if keys.contains("<F2>") { &text[2..] } else { text };
        self.both_show(&format!("{}: {text}\n{outcome}", ["Ann", "Bob"][side]));
    }
}

/// The words cross only when a screen is looked at, so the keys in between are pressed at once.
pub struct Pair(pub [Seat; 2]);

impl Pair {
    pub fn new(seeds: [u16; 2]) -> Pair {
        let pair = Pair(seeds.map(Seat::new));
        pair.0.iter().for_each(|seat| seat.wire.lock().meet());
        pair
    }

    /// Takes what a side has sent off the wire, and does not deliver it.
    pub fn intercept(&mut self, side: usize) -> Vec<u16> {
        let bytes = self.0[side].wire.lock().depart(false);
        bytes
            .chunks(3)
            .filter(|it| it[0] == b'W')
            .map(|it| u16::from_be_bytes([it[1], it[2]]))
            .collect()
    }

    pub fn deliver(&mut self, side: usize, words: &[u16]) {
        let frames = words.iter().flat_map(|word| [b'W', (word >> 8) as u8, *word as u8]);
        self.0[side].listen(&Vec::from_iter(frames));
    }

    pub fn settle(&mut self) {
        loop {
            let [to_bob, to_ann] = [ANN, BOB].map(|side| self.intercept(side));
            self.deliver(ANN, &to_ann);
            self.deliver(BOB, &to_bob);
            if to_ann.is_empty() && to_bob.is_empty() {
                return;
            }
        }
    }
}

impl Table for Pair {
    fn press(&mut self, side: usize, keys: &str) {
        self.0[side].press(keys);
    }

    #[track_caller]
    fn screen_with(
        &mut self,
        side: usize,
        what: &str,
        is_wanted: &dyn Fn(&Screen) -> bool,
    ) -> Screen {
        self.settle();
        let screen = self.0[side].screen();
        assert!(is_wanted(&screen), "no {what:?} on side {side}:\n{}", screen.text());
        screen
    }
}
