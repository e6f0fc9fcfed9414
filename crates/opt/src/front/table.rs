//! Numbers kept in the ROM.
//!
//! The CPU cannot read its ROM, so an entry is two instructions that change D, and a reader jumps
//! into a chunk of them and runs to its end. A cursor is an offset into the table in ROM words,
//! which is also a count of bytes: an entry holds two.

use hack_asm::debug::{RolledRun, Site};
use hack_source::Span;

use crate::ir::{Packing, Static};

/// Entries in a chunk. With the jump that ends it, a chunk takes 32 words.
pub const CHUNK: usize = 15;

/// A [`RolledRun`] whose cursor has no address yet.
#[derive(Clone, Debug)]
pub struct Run {
    pub cursor: Static,
    pub statements: Vec<(u16, Span)>,
}

impl Run {
    pub fn new(cursor: Static) -> Self {
        Self { cursor, statements: Vec::new() }
    }

    pub fn placed(&self, cursor: u16) -> Option<RolledRun> {
        let span = self.statements.first()?.1;
        Some(RolledRun { span, cursor, statements: self.statements.clone() })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Table {
    /// Each with the statement that it came from.
    pub entries: Vec<(i16, Site)>,
    pub runs: Vec<Run>,
    /// Whether the last entry's high byte is free.
    half_full: bool,
}

impl Table {
    /// The cursor's value once all that is here has been read. It wraps only in a table that no
    /// ROM could hold.
    pub fn end(&self) -> i16 {
        let Some(last) = self.entries.len().checked_sub(1) else { return 0 };
        (2 * (last + last / CHUNK + 1) - usize::from(self.half_full)) as i16
    }

    /// The number at a cursor, and the cursor after it.
    pub fn read(&self, cursor: i16, packing: Packing) -> Option<(i16, i16)> {
        let mut pair = usize::try_from(cursor).ok()? / 2;
        let skipped = i16::from(pair % (CHUNK + 1) == CHUNK);
        pair += skipped as usize;
        let (word, _) = *self.entries.get(pair - pair / (CHUNK + 1))?;
        let (number, length) = match packing {
            Packing::Word => (word, 2),
            Packing::Byte => (word.to_le_bytes()[cursor as usize % 2].into(), 1),
        };
        Some((number, cursor.wrapping_add(2 * skipped + length)))
    }

    /// Words start at an entry's start.
    pub fn align(&mut self) {
        self.half_full = false;
    }

    pub fn push_word(&mut self, word: i16, site: Site) {
        debug_assert!(!self.half_full);
        self.entries.push((word, site));
    }

    pub fn push_byte(&mut self, byte: u8, site: Site) {
        match self.entries.last_mut() {
            Some((entry, _)) if self.half_full => *entry |= i16::from(byte) << 8,
            _ => self.entries.push((byte.into(), site)),
        }
        self.half_full = !self.half_full;
    }
}
