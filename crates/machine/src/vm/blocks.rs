//! The heap's blocks, live and freed, as the memory checker knows them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use hack_platform::{THIS, os};

use super::bytecode::{Bytecode, Step};
use super::memory_fault::{BlockHistory, LiveBlocks};
use super::state::{VmState, Words};
use crate::Call;

/// With this many records, those that nothing points to are used again. It is more than RAM can
/// point to, so that a sweep always finds plenty.
const MOST_RECORDS: usize = 3 << 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct BlockId(u32);

/// The call that the user would name as making or freeing a block, by its step.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Trail {
    call: u32,
    /// If `call` is in a constructor or a `dispose`, which says little by itself, the call of that.
    outer: Option<u32>,
}

impl Trail {
    /// The innermost call outside the OS classes, whether they are ours or the user's.
    pub fn here(code: &Bytecode, state: &VmState) -> Trail {
        let name = |pc| code.function_at(pc).map_or("", |function| &function.name);
        let mut calls = code.calls(state).skip_while(|&pc| os::has(name(pc)));
        let Some(call) = calls.next() else {
            let call = code.calls(state).find(|&pc| name(pc) != os::NEW_ARRAY).unwrap_or(state.pc);
            return Trail { call, outer: None };
        };
        let constructs =
            call == state.pc && code.steps[call as usize + 1] == Step::PopCell(THIS.into());
        Trail {
            call,
            outer: calls.next().filter(|_| constructs || name(call).ends_with(".dispose")),
        }
    }

    fn calls(self, code: &Bytecode) -> Vec<Call<'static>> {
        let steps = [Some(self.call), self.outer].into_iter().flatten();
        steps.filter_map(|pc| code.call_at(pc)).map(Call::into_owned).collect()
    }
}

#[derive(Clone)]
pub(super) struct Block {
    pub start: u16,
    pub size: u16,
    made: Trail,
    pub freed: Option<Trail>,
}

impl Block {
    pub fn describe(&self, code: &Bytecode) -> BlockHistory {
        let freed = self.freed.map(|trail| trail.calls(code)).unwrap_or_default();
        BlockHistory { start: self.start, size: self.size, made: self.made.calls(code), freed }
    }
}

#[derive(Clone, Default)]
pub(super) struct Blocks {
    records: Vec<Block>,
    spare: Vec<BlockId>,
    /// The block that was last made at each address.
    by_start: Words<Option<BlockId>>,
}

impl Blocks {
    pub fn starting_at(&self, address: u16) -> Option<BlockId> {
        self.by_start[address]
    }

    /// `in_use` gives the blocks that some word points into. It is seldom asked.
    pub fn add(
        &mut self,
        start: u16,
        size: u16,
        made: Trail,
        in_use: impl Iterator<Item = BlockId>,
    ) -> BlockId {
        if self.spare.is_empty() && self.records.len() == MOST_RECORDS {
            let mut needed = vec![false; MOST_RECORDS];
            in_use
                .chain(self.by_start.0.iter().flatten().copied())
                .for_each(|id| needed[id.0 as usize] = true);
            self.spare = (0..)
                .zip(needed)
                .filter(|(_, needed)| !needed)
                .map(|(id, _)| BlockId(id))
                .collect();
        }
        let block = Block { start, size, made, freed: None };
        let id = self.spare.pop().unwrap_or(BlockId(self.records.len() as u32));
        match self.records.get_mut(id.0 as usize) {
            Some(record) => *record = block,
            None => self.records.push(block),
        }
        self.by_start[start] = Some(id);
        id
    }

    /// The most words first.
    pub fn live(&self, code: &Bytecode) -> Vec<LiveBlocks> {
        let mut totals: BTreeMap<Trail, (usize, usize)> = BTreeMap::new();
        for block in
            self.by_start.0.iter().flatten().map(|&id| &self[id]).filter(|it| it.freed.is_none())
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
        &self.records[id.0 as usize]
    }
}

impl IndexMut<BlockId> for Blocks {
    fn index_mut(&mut self, id: BlockId) -> &mut Block {
        &mut self.records[id.0 as usize]
    }
}
