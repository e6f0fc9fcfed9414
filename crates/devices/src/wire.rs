//! One end of the link's protocol, as bytes in and bytes out. `docs/link.md` describes it.
//!
//! Each side says how many words its program has taken, and the other sends only what there is then
//! room for. So all that arrives can be read at once, and a partner's end is never hidden behind it.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The words that may be sent and not yet taken, in each direction.
pub const MOST_WORDS: usize = 1 << 15;
/// So many taken words are reported without waiting for the next beat.
const REPORTED_WORDS: usize = 1 << 10;
/// The beats that a partner may send between two of ours.
const MOST_BEATS: usize = 1000;

const WORD: u8 = b'W';
const TAKEN: u8 = b'T';

/// Why a partner has gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    Quit,
    Silent,
    /// It has left no room for a word for too long.
    NotReading,
    Flood,
    Rubbish,
    /// Its greeting has this version of the protocol.
    Version(u16),
    /// This side has ended the link.
    HungUp,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Partner {
    #[default]
    Awaited,
    Present,
    Gone(Loss),
}

#[derive(Debug, Default)]
pub struct Wire {
    partner: Partner,
    has_met: bool,
    incoming: VecDeque<u16>,
    /// Words that the program has taken since the partner was last told.
    taken: usize,
    outgoing: Vec<u16>,
    /// Words that have left, and that the partner's program is not known to have taken.
    on_their_way: usize,
    /// Whether a word has found no room since the partner last made some.
    is_clogged: bool,
    /// The start of a frame.
    partial: Vec<u8>,
    beats: usize,
}

impl Wire {
    pub fn partner(&self) -> Partner {
        self.partner
    }

    pub fn is_over(&self) -> bool {
        matches!(self.partner, Partner::Gone(_))
    }

    /// The greetings have been exchanged.
    pub fn meet(&mut self) {
        if self.partner == Partner::Awaited {
            (self.partner, self.has_met) = (Partner::Present, true);
        }
    }

    /// The first cause stands. The words of a partner that has broken the rules are dropped.
    pub fn lose(&mut self, loss: Loss) {
        if !self.is_over() {
            self.partner = Partner::Gone(loss);
            if matches!(loss, Loss::Flood | Loss::Rubbish) {
                self.incoming.clear();
            }
        }
    }

    /// Takes what the partner has sent after its greeting, cut at any place.
    pub fn arrive(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            if self.partner != Partner::Present {
                return;
            }
            self.partial.push(byte);
            match self.partial[..] {
                [WORD | TAKEN] | [_, _] => continue,
                [WORD, high, low] => self.word_arrives(u16::from_be_bytes([high, low])),
                [TAKEN, high, low] => self.room_is_made(u16::from_be_bytes([high, low]).into()),
                _ => self.lose(Loss::Rubbish),
            }
            self.partial.clear();
        }
    }

    fn word_arrives(&mut self, word: u16) {
        if self.incoming.len() + self.taken < MOST_WORDS {
            self.incoming.push_back(word);
        } else {
            self.lose(Loss::Flood);
        }
    }

    fn room_is_made(&mut self, words: usize) {
        self.beats += usize::from(words == 0);
        self.is_clogged &= words == 0;
        match self.on_their_way.checked_sub(words) {
            None => self.lose(Loss::Rubbish),
            Some(_) if self.beats > MOST_BEATS => self.lose(Loss::Flood),
            Some(left) => self.on_their_way = left,
        }
    }

    /// Whether [`Wire::depart`] has anything between beats.
    pub fn has_departures(&self) -> bool {
        !self.outgoing.is_empty() || self.taken >= REPORTED_WORDS
    }

    /// The bytes to send. At a beat there are always some, which show that this side is alive.
    pub fn depart(&mut self, is_beat: bool) -> Vec<u8> {
        if is_beat {
            self.beats = 0;
        }
        let is_reported = is_beat || self.taken >= REPORTED_WORDS;
        let report = is_reported.then(|| (TAKEN, std::mem::take(&mut self.taken) as u16));
        self.on_their_way += self.outgoing.len();
        let frames = self.outgoing.drain(..).map(|word| (WORD, word)).chain(report);
        frames.flat_map(|(kind, word)| [kind, (word >> 8) as u8, word as u8]).collect()
    }

    pub fn is_clogged(&self) -> bool {
        self.is_clogged
    }

    pub(crate) fn has_met(&self) -> bool {
        self.has_met
    }

    pub(crate) fn has_word(&self) -> bool {
        !self.incoming.is_empty()
    }

    pub(crate) fn take_word(&mut self) -> Option<u16> {
        self.incoming.pop_front().inspect(|_| self.taken += 1)
    }

    /// Tells whether there was room.
    pub(crate) fn put_word(&mut self, word: u16) -> bool {
        self.is_clogged = self.outgoing.len() + self.on_their_way == MOST_WORDS;
        self.outgoing.extend((!self.is_clogged).then_some(word));
        !self.is_clogged
    }
}

/// A wire with the machine on one side and the shell's socket, which never sleeps, on the other.
#[derive(Clone, Debug, Default)]
pub struct SharedWire(Arc<Mutex<Wire>>);

impl SharedWire {
    pub fn lock(&self) -> MutexGuard<'_, Wire> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn met() -> Wire {
        let mut wire = Wire::default();
        wire.meet();
        wire
    }

    #[test]
    fn words_keep_their_order_however_the_bytes_are_cut() {
        for cut in [1, 2, 4, 1000] {
            let (mut here, mut there) = (met(), met());
            let mut words = (0..100_000u32).map(|it| (it * 7919) as u16).peekable();
            let (expected, mut arrived) = (Vec::from_iter(words.clone()), Vec::new());
            while arrived.len() < expected.len() {
                while words.next_if(|&word| here.put_word(word)).is_some() {}
                here.depart(false).chunks(cut).for_each(|bytes| there.arrive(bytes));
                arrived.extend(std::iter::from_fn(|| there.take_word()).take(5000));
                there.depart(false).chunks(cut).for_each(|bytes| here.arrive(bytes));
            }
            assert!(arrived == expected);
        }
    }

    #[test]
    fn a_full_wire_is_clogged_until_a_word_is_taken() {
        let (mut here, mut there) = (met(), met());
        assert_eq!((0..).take_while(|_| here.put_word(1)).count(), MOST_WORDS);
        there.arrive(&here.depart(false));
        here.arrive(&there.depart(true));
        assert!(here.is_clogged());
        there.take_word();
        here.arrive(&there.depart(true));
        assert!(!here.is_clogged());
        assert_eq!([here.put_word(2), here.put_word(3)], [true, false]);
    }

    #[test]
    fn a_partner_that_breaks_the_rules_is_dropped_with_its_words() {
        let cases = [
            (b"W\0\x01".repeat(MOST_WORDS + 1), Loss::Flood),
            (b"T\0\0".repeat(MOST_BEATS + 1), Loss::Flood),
            (b"W\0\x01T\0\x01".to_vec(), Loss::Rubbish),
            (b"W\0\x01?".to_vec(), Loss::Rubbish),
        ];
        for (bytes, loss) in cases {
            let (mut wire, (last, allowed)) = (met(), bytes.split_last().unwrap());
            wire.arrive(allowed);
            assert_eq!(wire.partner(), Partner::Present);
            wire.arrive(&[*last, b'W', 0, 2]);
            assert_eq!((wire.partner(), wire.has_word()), (Partner::Gone(loss), false));
        }
    }
}
