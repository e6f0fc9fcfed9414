//! The ROM, and the words in it that the fast engines must leave alone.

use std::ops::Range;

use hack_asm::Dest;
use hack_platform::{ADDRESS_MASK, KEYBOARD, ROM_WORDS};

use crate::cpu::word::Word;
use crate::cpu::word::condition::{ALWAYS, NEVER};

/// Why a run may have to stop at a word.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Marks {
    pub breakpoint: bool,
    pub probe: bool,
    may_write_watched: bool,
}

#[derive(Clone)]
pub(crate) struct Program {
    words: Vec<u16>,
    loaded: usize,
    marks: Vec<Marks>,
    /// RAM addresses, in order.
    watches: Vec<u16>,
}

impl Program {
    pub fn new(rom: &[u16]) -> Program {
        let mut words = rom.to_vec();
        words.resize(ROM_WORDS, 0);
        let marks = vec![Marks::default(); ROM_WORDS];
        Program { words, loaded: rom.len().min(ROM_WORDS), marks, watches: Vec::new() }
    }

    pub fn words(&self) -> &[u16] {
        &self.words
    }

    pub fn loaded(&self) -> Range<u16> {
        0..self.loaded as u16
    }

    pub fn word(&self, pc: u16) -> Word {
        Word(self.words[usize::from(pc & ADDRESS_MASK)])
    }

    pub fn set_word(&mut self, address: u16, word: u16) {
        self.words[usize::from(address)] = word;
        self.loaded = self.loaded.max(usize::from(address) + 1);
        if self.has_watches() {
            self.mark_writers();
        }
    }

    /// Leaves one `mark` set at `addresses` alone.
    pub fn set_marks(
        &mut self,
        mark: fn(&mut Marks) -> &mut bool,
        addresses: impl IntoIterator<Item = usize>,
    ) {
        self.marks.iter_mut().for_each(|marks| *mark(marks) = false);
        for address in addresses.into_iter().filter(|&address| address < ROM_WORDS) {
            *mark(&mut self.marks[address]) = true;
        }
    }

    pub fn marks(&self, pc: u16) -> Marks {
        self.marks[usize::from(pc)]
    }

    pub fn set_watches(&mut self, addresses: &[u16]) {
        self.watches = addresses.iter().copied().filter(|&address| address < KEYBOARD).collect();
        self.watches.sort_unstable();
        self.mark_writers();
    }

    pub fn has_watches(&self) -> bool {
        !self.watches.is_empty()
    }

    pub fn is_watched(&self, address: u16) -> bool {
        self.watches.binary_search(&address).is_ok()
    }

    /// After `@value`, A is that value or, if the word is jumped to, its own address. Only a jump
    /// that writes A can bring any other.
    fn mark_writers(&mut self) {
        let computes = self.loaded().map(|pc| (pc, self.word(pc))).filter(|it| !it.1.is_constant());
        let brings_any_a = |(_, word): (u16, Word)| word.writes_a() && word.condition() != NEVER;
        let is_a_known = !computes.clone().any(brings_any_a);
        let is_harmless = |pc: u16| {
            let before = self.word(pc.wrapping_sub(1));
            is_a_known && before.is_constant() && !self.is_watched(before.0) && !self.is_watched(pc)
        };
        let writers = computes.filter(|&(pc, word)| word.writes_m() && !is_harmless(pc));
        let writers = writers.filter(|_| self.has_watches()).map(|(pc, _)| usize::from(pc));
        self.set_marks(|marks| &mut marks.may_write_watched, writers.collect::<Vec<_>>());
    }

    pub fn is_past_end(&self, pc: u16) -> bool {
        usize::from(pc) >= self.loaded
    }

    /// Whether `(L) @L 0;JMP`, the usual end of a program, starts here.
    pub fn is_halt_loop(&self, pc: u16) -> bool {
        let jump = self.word(pc + 1);
        self.word(pc).0 == pc
            && !jump.is_constant()
            && !jump.reads_m()
            && (jump.destination(), jump.condition()) == (Dest::None, ALWAYS)
    }

    /// Whether a run may have to stop before this word, whatever the machine's state.
    pub fn needs_care(&self, pc: u16) -> bool {
        self.is_past_end(pc) || self.marks(pc) != Marks::default() || self.is_halt_loop(pc)
    }
}
