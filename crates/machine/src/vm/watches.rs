//! The watched words.

use std::ops::Range;

use hack_platform::{HEAP, STACK, THAT};

use super::state::Words;

#[derive(Default)]
pub(super) struct Watches {
    in_order: Vec<u16>,
    pub is_watched: Words<bool>,
}

impl Watches {
    pub fn set(&mut self, addresses: &[u16]) {
        self.in_order.iter().for_each(|&address| self.is_watched[address] = false);
        addresses.iter().for_each(|&address| self.is_watched[address] = true);
        addresses.clone_into(&mut self.in_order);
        self.in_order.sort_unstable();
    }

    pub fn is_empty(&self) -> bool {
        self.in_order.is_empty()
    }

    pub fn lowest_in(&self, words: Range<u32>) -> Option<u16> {
        let below = self.in_order.partition_point(|&it| u32::from(it) < words.start);
        self.in_order.get(below).copied().filter(|&it| u32::from(it) < words.end)
    }

    /// The stretch of the stack around `sp` that has no watched word. There is none while a
    /// register is watched, since so many steps write those.
    pub fn free_stack(&self, sp: u16) -> Option<Range<u16>> {
        if self.in_order.first().is_some_and(|&it| it <= THAT.into()) {
            return None;
        }
        let (below, above) = self.in_order.split_at(self.in_order.partition_point(|&it| it < sp));
        let floor = below.last().map_or(STACK, |&it| STACK.max(it + 1));
        Some(floor..above.first().map_or(HEAP, |&it| HEAP.min(it)))
    }
}
