//! Watches `Memory.init`, `alloc` and `deAlloc` from outside, and so works with any allocator.

use std::ops::Range;

use hack_platform::{HEAP, SCREEN};

use super::Ledger;
use super::blocks::{Block, BlockId};
use super::rules::Finding;
use super::sites::Role;
use super::tag::{Origin, Tag};
use super::trail::Trail;
use crate::vm::bytecode::Bytecode;
use crate::vm::memory_fault::Misuse;
use crate::vm::sprint::Place;
use crate::vm::state::Words;

/// The outermost such call under way.
#[derive(Clone, Copy)]
pub(super) struct AllocatorCall {
    /// How many calls are under way outside it.
    pub depth: usize,
    order: Option<Order>,
}

/// What `Memory.alloc` has been asked for, and by whom.
#[derive(Clone, Copy)]
struct Order {
    size: u16,
    maker: u32,
    made: Trail,
}

impl Ledger {
    /// The block that `Memory.deAlloc` frees when it is given `address`.
    pub fn to_free(&self, address: u16, pointer: Tag) -> Result<Option<BlockId>, Finding> {
        let id = match pointer.origin() {
            Origin::Block(id) => Some(id),
            _ => self.blocks.starting_at(address),
        };
        let misuse = match id.map(|id| &self.blocks[id]) {
            None if address != 0 && self.sites.is_our_allocator => Misuse::StrayFree(address),
            Some(block) if block.start != address => Misuse::StrayFree(address),
            Some(Block { freed: Some(_), .. }) => Misuse::DoubleFree,
            _ => return Ok(id),
        };
        Err(Finding { misuse, block: id })
    }

    pub fn enter_allocator(
        &mut self,
        code: &Bytecode,
        place: Place<'_>,
        role: Role,
        argument: Option<(u16, Tag)>,
    ) {
        let mut order = None;
        match (role, argument) {
            // The heap starts again, so its words may rightly be given out a second time.
            (Role::Init, _) => self.tenancies.release(HEAP..SCREEN, |_| true),
            (Role::Alloc, Some((size, _))) if size as i16 >= 0 => {
                let made = Trail::at(place, code, &self.sites);
                order = Some(Order { size, maker: place.pc, made });
            }
            (Role::DeAlloc, Some((address, pointer))) => {
                if let Ok(Some(id)) = self.to_free(address, pointer) {
                    self.blocks[id].freed = Some(Trail::at(place, code, &self.sites));
                    self.tenancies.release(self.blocks[id].words(), |owner| owner == id);
                }
            }
            _ => {}
        }
        self.allocator_call = Some(AllocatorCall { depth: place.returns.len(), order });
    }

    /// What is wrong with the block, if a return to `depth` gives one at `start`.
    pub fn misplaced(&self, depth: usize, start: u16) -> Option<Finding> {
        let call = self.allocator_call.filter(|_| !self.sites.is_our_allocator);
        let Order { size, .. } = call.filter(|call| call.depth == depth)?.filled(start)?;
        let Some(words) = in_heap(start, size) else {
            let misuse = Misuse::OutsideHeap { start, size };
            return (size > 0).then_some(Finding { misuse, block: None });
        };
        let block = Some(self.tenancies.first_live(words)?);
        Some(Finding { misuse: Misuse::Overlap { start, size }, block })
    }

    /// The tag of `start`, if a return to `depth` has given it as a new block.
    pub fn leave_allocator(
        &mut self,
        depth: usize,
        start: u16,
        ram: &Words<u16>,
        tags: &mut Words<Tag>,
    ) -> Option<Tag> {
        let call = self.allocator_call.take_if(|call| call.depth == depth)?;
        let Order { size, maker, made } = call.filled(start)?;
        let Some(words) = in_heap(start, size) else { return Some(Tag::of(Origin::Mixed)) };
        if self.blocks.is_full() {
            let is_gone = self.blocks.sweep(&mut *tags.0);
            self.tenancies.release(HEAP..SCREEN, is_gone);
        }
        let id = self.blocks.add(Block { start, size, maker, made, freed: None });
        self.tenancies.take(words, id, ram, tags);
        Some(Tag::of(Origin::Block(id)))
    }
}

impl AllocatorCall {
    /// A student's allocator may give 0 or -1 when it has no room.
    fn filled(self, result: u16) -> Option<Order> {
        self.order.filter(|_| !matches!(result as i16, 0 | -1))
    }
}

fn in_heap(start: u16, size: u16) -> Option<Range<u16>> {
    ((HEAP..SCREEN).contains(&start) && size <= SCREEN - start).then(|| start..start + size)
}
