//! The checker in a snapshot. Most tags are those of plain numbers, and are left out.

use hack_platform::KEYBOARD;

use super::blocks::{Block, BlockId, MOST_RECORDS};
use super::tag::Tag;
use super::tenancies::{HEAP_WORDS, Tenancy};
use super::{Checker, Ledger, Words};

const PAGE_WORDS: usize = 256;

/// The most that a snapshot takes, apart from what grows with the program's code and statics.
const MOST_BYTES: usize = (1 << 16) * size_of::<u16>()
    + KEYBOARD as usize * size_of::<Tag>()
    + MOST_RECORDS * (size_of::<Block>() + size_of::<BlockId>())
    + HEAP_WORDS * (size_of::<Tenancy>() + size_of::<Option<BlockId>>());
const _: () = assert!(MOST_BYTES < 930_000, "a debugger keeps hundreds of snapshots");

#[derive(Clone)]
pub(in crate::vm) struct SavedChecker {
    /// Each with its number.
    pages: Box<[(usize, [Tag; PAGE_WORDS])]>,
    ledger: Ledger,
}

impl Checker {
    pub fn save(&self) -> SavedChecker {
        let pages = self.tags.0.as_chunks::<PAGE_WORDS>().0.iter().enumerate();
        let used = pages.filter(|(_, page)| !Tag::are_numbers(*page));
        SavedChecker {
            pages: used.map(|(number, page)| (number, *page)).collect(),
            ledger: self.ledger.clone(),
        }
    }
}

impl SavedChecker {
    /// Uses the room that `old` has, which is quicker than new memory.
    pub fn restore(&self, old: Option<Checker>) -> Checker {
        let mut tags = old.map_or_else(Words::default, |old| old.tags);
        tags.0.fill(Tag::NUMBER);
        for &(number, page) in &self.pages {
            tags.0.as_chunks_mut().0[number] = page;
        }
        Checker { tags, ledger: self.ledger.clone() }
    }
}
