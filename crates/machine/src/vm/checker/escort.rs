//! The checker in a sprint. It leaves to a single step all that needs a report, and the
//! allocator's calls and returns.

use hack_platform::{HEAP, SCREEN};

use super::frames::{self, Tags};
use super::rules::{Finding, stored};
use super::tag::Tag;
use super::tenancies::Tenancy;
use super::{Checker, Ledger};
use crate::vm::memory_fault::Access;
use crate::vm::route::Op;
use crate::vm::sprint::{Escort, Place, Target};

struct Follower<'a> {
    tags: &'a mut Tags,
    ledger: &'a mut Ledger,
}

impl Checker {
    /// None while an expression with a wrong read in it is under way.
    pub fn escort(&mut self) -> Option<impl Escort> {
        let Checker { tags, ledger } = self;
        ledger.suspects.is_empty().then_some(Follower { tags: &mut tags.0, ledger })
    }
}

impl Ledger {
    /// True only of accesses in which the rules would find nothing.
    #[inline(always)]
    fn is_plainly_sound(&self, target: Target, pointer: Tag) -> bool {
        match self.blocks.of(pointer) {
            Some(block) => block.holds(target.address),
            None => pointer.is_loose() && target.pointer.min(target.address) >= HEAP,
        }
    }

    /// Succeeds if none of `findings` is still to be reported.
    #[inline(always)]
    fn pass<const N: usize>(&self, place: Place<'_>, findings: [Option<Finding>; N]) -> Option<()> {
        findings.iter().all(|it| it.is_none_or(|it| !self.is_news(place, it))).then_some(())
    }

    #[cold]
    fn pass_read(&self, place: Place<'_>, target: Target, pointer: Tag, word: Tag) -> Option<Tag> {
        let stray = self.stray(place, Access::Read, target, pointer);
        self.pass(place, [Finding::of_address(pointer), stray])?;
        Some(if stray.is_some() { word.as_written() } else { word })
    }

    #[cold]
    fn pass_write(&self, place: Place<'_>, target: Target, pointer: Tag, value: Tag) -> Option<()> {
        self.pass(place, self.of_write(place, target, pointer, value))
    }

    #[cold]
    fn pass_branch(&self, place: Place<'_>, condition: Tag, value: u16) -> Option<()> {
        self.pass(place, [Finding::of_branch(condition, value)])
    }
}

impl Escort for Follower<'_> {
    #[inline(always)]
    fn constant(&mut self, slot: usize) {
        self.tags[slot] = Tag::NUMBER;
    }

    #[inline(always)]
    fn copy(&mut self, from: usize, to: usize) {
        self.tags[to] = self.tags[from];
    }

    #[inline(always)]
    fn read(&mut self, place: Place<'_>, target: Target, slot: usize) -> Option<()> {
        let pointer = self.tags[usize::from(target.base)];
        let word = self.tags[usize::from(target.address)];
        self.tags[slot] = if self.ledger.allocator_call.is_some() {
            Tag::NUMBER
        } else if self.ledger.is_plainly_sound(target, pointer) {
            word
        } else {
            self.ledger.pass_read(place, target, pointer, word)?
        };
        Some(())
    }

    #[inline(always)]
    fn write(&mut self, place: Place<'_>, target: Target, slot: usize) -> Option<()> {
        let (pointer, mut value) = (self.tags[usize::from(target.base)], self.tags[slot]);
        if self.ledger.allocator_call.is_some() {
            self.ledger.tenancies.note(target.address, Tenancy::Allocator);
            value = stored(value, target.address);
        } else if !self.ledger.is_plainly_sound(target, pointer)
            || !value.is_written() && target.address >= SCREEN
        {
            self.ledger.pass_write(place, target, pointer, value)?;
            value = stored(value, target.address);
        }
        self.tags[usize::from(target.address)] = value;
        Some(())
    }

    #[inline(always)]
    fn add(&mut self, slot: usize, x: u16, y: u16) {
        self.tags[slot] = self.tags[slot].sum(self.tags[slot + 1], x, y);
    }

    #[inline(always)]
    fn sub(&mut self, slot: usize) {
        self.tags[slot] = self.tags[slot].difference(self.tags[slot + 1]);
    }

    #[inline(always)]
    fn logic(&mut self, slot: usize, x: u16, y: u16, is_or: bool) {
        self.tags[slot] = self.tags[slot].logic(self.tags[slot + 1], x, y, is_or);
    }

    #[inline(always)]
    fn compare(&mut self, slot: usize, x: u16, y: u16, is_eq: bool) {
        self.tags[slot] = self.tags[slot].comparison(self.tags[slot + 1], x, y, is_eq);
    }

    #[inline(always)]
    fn invert(&mut self, slot: usize, is_neg: bool) {
        self.tags[slot] = self.tags[slot].inverse(is_neg);
    }

    #[inline(always)]
    fn branch(&mut self, place: Place<'_>, slot: usize, value: u16) -> Option<()> {
        match self.tags[slot] {
            condition if condition.is_written() => Some(()),
            condition => self.ledger.pass_branch(place, condition, value),
        }
    }

    #[inline(always)]
    fn call(&mut self, op: Op, slot: usize) -> Option<()> {
        let role = self.ledger.sites.at(op.long).role;
        (!role.is_allocator() || self.ledger.allocator_call.is_some()).then_some(())?;
        frames::call(self.tags, role, op.word, slot);
        Some(())
    }

    #[inline(always)]
    fn leave(&mut self, depth: usize, frame: usize, slot: usize, result: usize) -> Option<()> {
        self.ledger.allocator_call.is_none_or(|call| call.depth != depth).then_some(())?;
        frames::leave(self.tags, frame, slot, result);
        Some(())
    }
}
