//! The ROM, and the words in it that the fast engines must leave alone.

use std::ops::Range;

use crate::word::{Word, condition};
use crate::{ADDRESS_MASK, ROM_WORDS};

#[derive(Clone)]
pub(crate) struct Program {
    words: Vec<u16>,
    loaded: usize,
    breakpoints: Vec<bool>,
}

impl Program {
    pub fn new(rom: &[u16]) -> Program {
        let mut words = rom.to_vec();
        words.resize(ROM_WORDS, 0);
        Program { words, loaded: rom.len().min(ROM_WORDS), breakpoints: vec![false; ROM_WORDS] }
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
    }

    pub fn set_breakpoints(&mut self, addresses: impl IntoIterator<Item = u16>) {
        self.breakpoints.fill(false);
        for address in addresses {
            self.breakpoints[usize::from(address & ADDRESS_MASK)] = true;
        }
    }

    pub fn is_breakpoint(&self, pc: u16) -> bool {
        self.breakpoints[usize::from(pc)]
    }

    pub fn is_past_end(&self, pc: u16) -> bool {
        usize::from(pc) >= self.loaded
    }

    /// Whether `(L) @L 0;JMP`, the usual end of a program, starts here.
    pub fn is_halt_loop(&self, pc: u16) -> bool {
        let jump = self.word(pc + 1);
        self.word(pc).0 == pc && jump.0 & 0x903F == 0x8000 | u16::from(condition::ALWAYS)
    }

    /// Whether a run may have to stop before this word, whatever the machine's state.
    pub fn needs_care(&self, pc: u16) -> bool {
        self.is_past_end(pc) || self.is_breakpoint(pc) || self.is_halt_loop(pc)
    }
}
