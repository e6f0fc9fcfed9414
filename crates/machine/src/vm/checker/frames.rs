//! How tags pass through calls and returns.
//!
//! `*` and `/` are operators to the user, so a branch inside them is no use of an unwritten value.
//! Such an operand goes in as written, and its tag waits beside the return address for the result.
//! A divisor is left as it is, since it decides whether there is an error.

use hack_platform::{ARG, LCL, THAT, THIS};

use super::sites::Role;
use super::tag::Tag;

pub(super) type Tags = [Tag; 1 << 16];

/// The frame starts at `frame`, just above the arguments.
#[inline(always)]
pub(super) fn call(tags: &mut Tags, role: Role, arguments: u16, frame: usize) {
    let mut waiting = Tag::NUMBER;
    if matches!(role, Role::Multiply | Role::Divide) && arguments == 2 {
        let operands = &mut tags[frame - 2..frame];
        if !operands.iter().all(|tag| tag.is_written()) {
            waiting = set_aside(&mut operands[..if role == Role::Divide { 1 } else { 2 }]);
        }
    }
    tags[frame] = waiting;
    for register in [LCL, ARG].map(usize::from) {
        tags[frame + register] = Tag::NUMBER;
    }
    for register in [THIS, THAT].map(usize::from) {
        tags[frame + register] = tags[register];
    }
}

#[cold]
fn set_aside(operands: &mut [Tag]) -> Tag {
    let take = |tag: &mut Tag| std::mem::replace(tag, tag.as_written());
    operands.iter_mut().map(take).fold(Tag::NUMBER, Tag::tainted_by)
}

/// The value at `slot` goes to `result`.
#[inline(always)]
pub(super) fn leave(tags: &mut Tags, frame: usize, slot: usize, result: usize) {
    let (value, waiting) = (tags[slot], tags[frame]);
    tags[result] = if waiting.is_written() { value } else { value.tainted_by(waiting) };
    for register in [THAT, THIS].map(usize::from) {
        tags[register] = tags[frame + register];
    }
}
