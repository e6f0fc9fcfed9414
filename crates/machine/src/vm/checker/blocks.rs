//! The heap's blocks, live and freed, as the memory checker knows them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::{Index, IndexMut, Range};

use hack_platform::HEAP;

use super::tag::{Origin, Tag};
use super::tenancies::HEAP_WORDS;
use super::trail::Trail;
use crate::vm::bytecode::Bytecode;
use crate::vm::memory_fault::{BlockHistory, LiveBlocks};

/// A sweep reads every tag, so at least this many blocks are made between two.
const FEWEST_SPARE: usize = 4096;
/// Room for a live block at every address. The limit keeps a snapshot small.
pub(super) const MOST_RECORDS: usize = HEAP_WORDS + FEWEST_SPARE;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct BlockId(pub u16);

/// It lies in the heap.
#[derive(Clone)]
pub(super) struct Block {
    pub start: u16,
    pub size: u16,
    /// The step that called `Memory.alloc`.
    pub maker: u32,
    pub made: Trail,
    pub freed: Option<Trail>,
}

impl Block {
    pub fn words(&self) -> Range<u16> {
        self.start..self.start + self.size
    }

    #[inline(always)]
    pub fn holds(&self, address: u16) -> bool {
        address.wrapping_sub(self.start) < self.size && self.freed.is_none()
    }

    pub fn describe(&self, code: &Bytecode) -> BlockHistory {
        let freed = self.freed.map(|trail| trail.calls(code)).unwrap_or_default();
        BlockHistory { start: self.start, size: self.size, made: self.made.calls(code), freed }
    }
}

#[derive(Clone)]
pub(super) struct Blocks {
    records: Vec<Block>,
    spare: Vec<BlockId>,
    /// How many records there may be before the next sweep.
    room: usize,
    /// The block that was last made at each word of the heap.
    by_start: Vec<Option<BlockId>>,
}

impl Blocks {
    pub fn new() -> Blocks {
        let by_start = vec![None; HEAP_WORDS];
        Blocks { records: Vec::new(), spare: Vec::new(), room: FEWEST_SPARE, by_start }
    }

    pub fn starting_at(&self, address: u16) -> Option<BlockId> {
        *self.by_start.get(usize::from(address.checked_sub(HEAP)?))?
    }

    /// The block that a written value points into.
    #[inline(always)]
    pub fn of(&self, pointer: Tag) -> Option<&Block> {
        self.records.get(pointer.block_number())
    }

    /// Whether [`Blocks::add`] needs a sweep first.
    pub fn is_full(&self) -> bool {
        self.spare.is_empty() && self.records.len() >= self.room
    }

    pub fn add(&mut self, block: Block) -> BlockId {
        let id = self.spare.pop().unwrap_or(BlockId(self.records.len() as u16));
        self.by_start[usize::from(block.start - HEAP)] = Some(id);
        match self.records.get_mut(usize::from(id.0)) {
            Some(record) => *record = block,
            None => self.records.push(block),
        }
        id
    }

    /// Frees the records that no tag refers to. If too few would be left, it forgets all but the
    /// live blocks. Gives a test of whether a record is gone.
    pub fn sweep(&mut self, tags: &mut [Tag]) -> impl Fn(BlockId) -> bool + use<> {
        let mut is_kept = vec![false; self.records.len()];
        let mut keep = |id: BlockId| is_kept[usize::from(id.0)] = true;
        self.by_start.iter().flatten().copied().for_each(&mut keep);
        for tag in tags.iter().filter(|tag| !tag.is_loose()) {
            if let Origin::Block(id) = tag.origin() {
                keep(id);
            }
            tag.unwritten().into_iter().for_each(|word| keep(word.block));
        }
        if is_kept.iter().filter(|&&is_kept| is_kept).count() > MOST_RECORDS - FEWEST_SPARE {
            is_kept.fill(false);
            for start in &mut self.by_start {
                start.take_if(|id| self.records[usize::from(id.0)].freed.is_some());
                start.iter().for_each(|id| is_kept[usize::from(id.0)] = true);
            }
            tags.iter_mut().for_each(|tag| *tag = tag.without(|id| !is_kept[usize::from(id.0)]));
        }
        let is_gone = move |id: BlockId| !is_kept[usize::from(id.0)];
        self.spare =
            (0..self.records.len() as u16).map(BlockId).filter(|&it| is_gone(it)).collect();
        self.room = self.records.len() - self.spare.len() + FEWEST_SPARE;
        is_gone
    }

    /// The most words first.
    pub fn live(&self, code: &Bytecode) -> Vec<LiveBlocks> {
        let mut totals: BTreeMap<Trail, (usize, usize)> = BTreeMap::new();
        for block in
            self.by_start.iter().flatten().map(|&id| &self[id]).filter(|it| it.freed.is_none())
        {
            let (blocks, words) = totals.entry(block.made).or_default();
            (*blocks, *words) = (*blocks + 1, *words + usize::from(block.size));
        }
        let group = |(made, (blocks, words)): (Trail, _)| LiveBlocks {
            made: made.calls(code),
            blocks,
            words,
        };
        let mut groups: Vec<LiveBlocks> = totals.into_iter().map(group).collect();
        groups.sort_by_key(|group| Reverse(group.words));
        groups
    }
}

impl Index<BlockId> for Blocks {
    type Output = Block;

    fn index(&self, id: BlockId) -> &Block {
        &self.records[usize::from(id.0)]
    }
}

impl IndexMut<BlockId> for Blocks {
    fn index_mut(&mut self, id: BlockId) -> &mut Block {
        &mut self.records[usize::from(id.0)]
    }
}
