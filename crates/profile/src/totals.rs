//! The cycles that functions and lines spend in what they call.
//!
//! An owner (see [`Attribution::owners`](crate::index::Attribution)) is open while a call made from it is under
//! way. Its total is its own words' cycles, plus the time that it was open, less the cycles that
//! are both, as in recursion. So each cycle counts once however deep the recursion is.

use crate::counters::Counters;
use crate::frames::{Clock, Frames};

#[derive(Clone, Copy, Debug, Default)]
struct Owner {
    open_calls: u32,
    opened_at: Clock,
    /// What [`Totals::work`] is for work.
    waiting: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct Totals {
    owners: Vec<Owner>,
    /// What each owner's finished calls add to the work of its own words.
    pub work: Counters,
}

impl Totals {
    pub fn new(owners: usize) -> Totals {
        Totals { owners: vec![Owner::default(); owners], work: Counters::default() }
    }

    pub fn is_open(&self, owner: usize) -> bool {
        self.owners[owner].open_calls > 0
    }

    pub fn open(&mut self, owners: &[usize], now: Clock) {
        for &owner in owners {
            let owner = &mut self.owners[owner];
            if owner.open_calls == 0 {
                owner.opened_at = now;
            }
            owner.open_calls += 1;
        }
    }

    #[inline]
    pub fn close(&mut self, owners: &[usize], now: Clock, frames: &Frames) {
        for &index in owners {
            let owner = &mut self.owners[index];
            owner.open_calls -= 1;
            if owner.open_calls == 0 {
                owner.waiting = owner.waiting.wrapping_add(now.waiting - owner.opened_at.waiting);
                self.work.add_period(index, owner.opened_at.work..now.work, frames);
            }
        }
    }

    /// Notes that words of `owners` have run for `cycles`, some perhaps inside their own calls.
    pub fn note_reentry(&mut self, owners: &[usize], cycles: Clock, frames: &Frames) {
        for &index in owners {
            let owner = &mut self.owners[index];
            if owner.open_calls > 0 {
                owner.waiting = owner.waiting.wrapping_sub(cycles.waiting);
                self.work.subtract(index, cycles.work, frames);
            }
        }
    }

    /// The totals as if every call under way had returned `now`.
    pub fn closed(&self, now: Clock, frames: &Frames) -> Totals {
        let mut closed = self.clone();
        for index in (0..self.owners.len()).filter(|&index| self.is_open(index)) {
            closed.owners[index].open_calls = 1;
            closed.close(&[index], now, frames);
        }
        closed
    }

    pub fn waiting(&self) -> Vec<u64> {
        self.owners.iter().map(|owner| owner.waiting).collect()
    }
}
