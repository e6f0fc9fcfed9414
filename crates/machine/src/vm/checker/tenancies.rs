//! Who has each word of the heap, or had it last. That says what a new block starts with.

use std::ops::Range;

use hack_platform::{HEAP, SCREEN};

use super::blocks::BlockId;
use super::tag::{Tag, Unwritten};
use crate::vm::state::Words;

pub(super) const HEAP_WORDS: usize = (SCREEN - HEAP) as usize;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tenancy {
    Fresh,
    Live(BlockId),
    Freed,
    /// In no block, and written by the allocator since it was.
    Allocator,
    /// In no block, and set from outside the program since it was.
    Given,
}

#[derive(Clone)]
pub(super) struct Tenancies(Vec<Tenancy>);

impl Tenancies {
    pub fn new() -> Tenancies {
        Tenancies(vec![Tenancy::Fresh; HEAP_WORDS])
    }

    /// Notes a write, unless it is outside the heap or in a live block.
    #[inline(always)]
    pub fn note(&mut self, address: u16, writer: Tenancy) {
        match self.0.get_mut(usize::from(address.wrapping_sub(HEAP))) {
            None | Some(Tenancy::Live(_)) => {}
            Some(tenancy) => *tenancy = writer,
        }
    }

    pub fn first_live(&self, words: Range<u16>) -> Option<BlockId> {
        self.0[in_heap(words)].iter().find_map(|tenancy| match *tenancy {
            Tenancy::Live(id) => Some(id),
            _ => None,
        })
    }

    /// Gives `words` to a new block, and tags those that it may not rely on.
    pub fn take(
        &mut self,
        words: Range<u16>,
        block: BlockId,
        ram: &Words<u16>,
        tags: &mut Words<Tag>,
    ) {
        let tenancies = &mut self.0[in_heap(words.clone())];
        let words = usize::from(words.start)..usize::from(words.end);
        let (values, tags) = (&ram.0[words.clone()], &mut tags.0[words]);
        let is_cleared = tenancies.iter().all(|&it| it == Tenancy::Allocator)
            && values.iter().all(|&value| value == 0);
        for (index, ((tenancy, &value), tag)) in
            tenancies.iter_mut().zip(values).zip(tags).enumerate()
        {
            let unwritten =
                |is_stale| Tag::of_unwritten(Unwritten { block, index: index as u16, is_stale });
            *tag = match std::mem::replace(tenancy, Tenancy::Live(block)) {
                // An overlap has a report of its own.
                Tenancy::Live(_) | Tenancy::Given => Tag::NUMBER,
                Tenancy::Allocator if is_cleared => Tag::NUMBER,
                Tenancy::Fresh | Tenancy::Allocator => unwritten(value != 0),
                // A word that no owner has written is as good as fresh.
                Tenancy::Freed => {
                    unwritten(value != 0 || tag.unwritten().is_none_or(|it| it.is_stale))
                }
            };
        }
    }

    /// Of `words`, frees those whose block `is_over`.
    pub fn release(&mut self, words: Range<u16>, is_over: impl Fn(BlockId) -> bool) {
        for tenancy in &mut self.0[in_heap(words)] {
            if matches!(*tenancy, Tenancy::Live(id) if is_over(id)) {
                *tenancy = Tenancy::Freed;
            }
        }
    }
}

fn in_heap(words: Range<u16>) -> Range<usize> {
    usize::from(words.start - HEAP)..usize::from(words.end - HEAP)
}
