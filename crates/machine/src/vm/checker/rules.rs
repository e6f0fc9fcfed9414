//! What is wrong with a use of memory. Single steps and sprints both go by these rules.

use hack_platform::{HEAP, SCREEN, THIS};

use super::Ledger;
use super::blocks::BlockId;
use super::tag::{Origin, Tag, Unwritten};
use crate::vm::memory_fault::{Access, Misuse, Outcome};
use crate::vm::sprint::{Place, Target};

/// A fault or a warning, before it is put into words.
#[derive(Clone, Copy)]
pub(super) struct Finding {
    pub misuse: Misuse,
    pub block: Option<BlockId>,
}

impl Finding {
    pub fn of_unwritten(word: Option<Unwritten>, decides: Outcome) -> Option<Finding> {
        let Unwritten { block, index, is_stale } = word?;
        Some(Finding { misuse: Misuse::Unwritten { index, is_stale, decides }, block: Some(block) })
    }

    pub fn of_address(pointer: Tag) -> Option<Finding> {
        Finding::of_unwritten(pointer.unwritten(), Outcome::Address)
    }

    pub fn of_branch(condition: Tag, value: u16) -> Option<Finding> {
        Finding::of_unwritten(condition.unwritten_in_test(value), Outcome::Branch)
    }

    pub fn of_output(value: Tag) -> Option<Finding> {
        Finding::of_unwritten(value.unwritten(), Outcome::Output)
    }
}

impl Ledger {
    /// What is wrong with reaching `target` through `pointer`, whether or not that was written.
    pub fn stray(
        &self,
        place: Place<'_>,
        access: Access,
        target: Target,
        pointer: Tag,
    ) -> Option<Finding> {
        let Target { base, pointer: from, address } = target;
        let (misuse, block) = match pointer.origin() {
            Origin::Block(id) => {
                let block = &self.blocks[id];
                let index = address.wrapping_sub(block.start) as i16;
                match block.freed {
                    None if block.holds(address) => return None,
                    None => (Misuse::OutOfBounds(access, index), Some(id)),
                    Some(_) => (Misuse::AfterFree(access, index), Some(id)),
                }
            }
            _ if from == 0 && address < HEAP => (Misuse::Null(access, address as i16), None),
            _ if base == THIS && from < HEAP => (Misuse::NoObject(access, from), None),
            Origin::Null if (address as i16) < HEAP as i16 => {
                (Misuse::Null(access, address as i16), None)
            }
            _ => return None,
        };
        (!self.sites.is_unchecked(place)).then_some(Finding { misuse, block })
    }

    /// All that is wrong with a write, in the order in which it is reported.
    pub fn of_write(
        &self,
        place: Place<'_>,
        target: Target,
        pointer: Tag,
        value: Tag,
    ) -> [Option<Finding>; 3] {
        [
            Finding::of_address(pointer),
            self.stray(place, Access::Write, target, pointer),
            Finding::of_output(value).filter(|_| target.address >= SCREEN),
        ]
    }

    /// Each step of the user's code has at most one fault reported, and one warning.
    pub fn is_news(&self, place: Place<'_>, finding: Finding) -> bool {
        !self.reported.contains(&self.subject(place, finding))
    }

    /// As [`Ledger::is_news`], and from now on it is not.
    pub fn report(&mut self, place: Place<'_>, finding: Finding) -> bool {
        self.reported.insert(self.subject(place, finding))
    }

    fn subject(&self, place: Place<'_>, finding: Finding) -> (u32, bool) {
        (self.sites.users_step(place), finding.misuse.is_warning())
    }
}

/// The tag that a word gets from a write. What is on the screen has had its report.
#[inline(always)]
pub(super) fn stored(value: Tag, address: u16) -> Tag {
    if address < SCREEN { value } else { value.as_written() }
}
