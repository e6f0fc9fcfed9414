//! The checker in a single step: it looks for faults before the step, and follows the values
//! after it. A step may be put off in between, and then nothing is followed.

use hack_platform::device::Request;
use hack_platform::{ADDRESS_MASK, ARG, FRAME_WORDS, KEYBOARD, LCL, SP, THIS};

use super::rules::{Finding, stored};
use super::sites::Role;
use super::suspects::Suspect;
use super::tag::Tag;
use super::tenancies::Tenancy;
use super::{Checker, frames};
use crate::vm::bytecode::{Bytecode, Step};
use crate::vm::memory_fault::{Access, Misuse};
use crate::vm::sprint::{Place, Target};
use crate::vm::state::{VmState, Words};

/// A step that is about to run, with what it may overwrite.
#[derive(Clone, Copy)]
pub(in crate::vm) struct Move {
    step: Step,
    pc: u32,
    depth: usize,
    /// SP, LCL, ARG, THIS and THAT.
    registers: [u16; 5],
    /// The last two words of the stack.
    operands: [u16; 2],
    request: Option<Request>,
}

impl Move {
    #[inline]
    pub fn next(code: &Bytecode, state: &VmState, request: Option<Request>) -> Move {
        let VmState { ram, pc, returns, .. } = state;
        Move {
            step: code.steps[*pc as usize],
            pc: *pc,
            depth: returns.len(),
            registers: std::array::from_fn(|register| ram.0[register]),
            operands: [2, 1].map(|down| ram[ram[SP].wrapping_sub(down)]),
            request,
        }
    }

    fn register(&self, register: u8) -> u16 {
        self.registers[usize::from(register)]
    }

    /// The address of the word that is `down` from the stack pointer.
    fn slot(&self, down: u16) -> u16 {
        self.register(SP).wrapping_sub(down)
    }

    fn target(&self, base: u8, index: u16) -> Target {
        let pointer = self.register(base);
        Target { base, pointer, address: pointer.wrapping_add(index) }
    }

    /// It is the same after any step but a return.
    fn place<'a>(&self, state: &'a VmState) -> Place<'a> {
        Place { pc: self.pc, returns: &state.returns[..self.depth] }
    }
}

impl Checker {
    /// The next thing to report before `next` runs, and the step that it is about.
    #[inline]
    pub(super) fn find(&mut self, next: &Move, state: &VmState) -> Option<(Finding, u32)> {
        let place = next.place(state);
        while let Some(Suspect { pc, finding, .. }) =
            self.ledger.suspects.convict(next.step, next.slot(1))
        {
            if self.ledger.report(Place { pc, ..place }, finding) {
                return Some((finding, pc));
            }
        }
        let findings = self.findings(next, state);
        let finding = findings.into_iter().flatten().find(|&it| self.ledger.report(place, it))?;
        Some((finding, next.pc))
    }

    #[inline]
    fn findings(&self, next: &Move, state: &VmState) -> [Option<Finding>; 3] {
        let Checker { tags, ledger } = self;
        let (place, top) = (next.place(state), next.slot(1));
        let alone = |finding| [finding, None, None];
        match next.step {
            Step::IfGoto(_) => alone(Finding::of_branch(tags[top], next.operands[1])),
            Step::Return => alone(ledger.misplaced(next.depth.wrapping_sub(1), next.operands[1])),
            _ if ledger.allocator_call.is_some() => alone(None),
            Step::PushBased { base: base @ THIS.., index } => {
                let target = next.target(base, index);
                // Any other wrong read is only a suspect as yet.
                let stray = || ledger.stray(place, Access::Read, target, tags[base]);
                [
                    Finding::of_address(tags[base]),
                    (target.address >= KEYBOARD).then(stray).flatten(),
                    None,
                ]
            }
            Step::PopBased { .. } if let Some(request) = next.request => {
                // The arguments lie just below the answer, which is the block's last word.
                let [.., answer] = request.written();
                let argument = |down| Finding::of_output(tags[answer - down]);
                [argument(2), argument(1), None]
            }
            Step::PopBased { base: base @ THIS.., index } => {
                ledger.of_write(place, next.target(base, index), tags[base], tags[top])
            }
            Step::Call { target, arguments: arguments @ 1.. } => {
                let slot = next.slot(arguments);
                let unwritten = Finding::of_address(tags[slot]);
                match ledger.sites.at(target).role {
                    Role::Alloc => alone(unwritten),
                    Role::DeAlloc => {
                        [unwritten, ledger.to_free(state.ram[slot], tags[slot]).err(), None]
                    }
                    _ => alone(None),
                }
            }
            _ => alone(None),
        }
    }

    /// Whether `next` writes through null. A run that goes on from that leaves the write out, since
    /// it would break the registers or the stack.
    #[inline]
    pub fn is_null_write(&self, next: &Move, state: &VmState) -> bool {
        let Step::PopBased { base: base @ THIS.., index } = next.step else { return false };
        let (place, target) = (next.place(state), next.target(base, index));
        let stray = self.ledger.stray(place, Access::Write, target, self.tags[base]);
        self.ledger.allocator_call.is_none()
            && stray.is_some_and(|it| matches!(it.misuse, Misuse::Null(..) | Misuse::NoObject(..)))
    }

    /// Moves the tags as `last` has moved the values.
    #[inline]
    pub fn follow(&mut self, last: &Move, code: &Bytecode, state: &VmState) {
        let Checker { tags, ledger } = self;
        let ([sp, top, under], [x, y]) = ([0, 1, 2].map(|down| last.slot(down)), last.operands);
        let step = last.step;
        let mut combine = |tags: &mut Words<Tag>, result| {
            tags[under] = result;
            if !ledger.suspects.is_empty() {
                ledger.suspects.combine(step, under, last.operands);
            }
        };
        let (left, right) = (tags[under], tags[top]);
        match step {
            Step::PushConstant(_) => tags[sp] = Tag::NUMBER,
            Step::PushCell(address) => tags[sp] = tags[address],
            Step::PopCell(address) => tags[address] = right,
            Step::PushBased { base, index } => self.read(last, last.target(base, index), state),
            Step::PopBased { base, index } => self.write(last, last.target(base, index)),
            Step::Add => combine(tags, left.sum(right, x, y)),
            Step::Sub => combine(tags, left.difference(right)),
            Step::And | Step::Or => combine(tags, left.logic(right, x, y, step == Step::Or)),
            Step::Eq | Step::Gt | Step::Lt => {
                combine(tags, left.comparison(right, x, y, step == Step::Eq))
            }
            Step::Neg | Step::Not => tags[top] = right.inverse(step == Step::Neg),
            Step::Function { locals, .. } => {
                (sp..sp + locals).for_each(|it| tags[it] = Tag::NUMBER)
            }
            Step::Call { target, arguments } => {
                let role = ledger.sites.at(target).role;
                if role.is_allocator() && ledger.allocator_call.is_none() {
                    // The allocator's own pointers, such as its free list, belong to no block.
                    let slot = (arguments > 0).then(|| last.slot(arguments));
                    let argument = slot.map(|it| (state.ram[it], std::mem::take(&mut tags[it])));
                    ledger.enter_allocator(code, last.place(state), role, argument);
                }
                frames::call(&mut tags.0, role, arguments, sp.into());
            }
            Step::Return => {
                let depth = last.depth.wrapping_sub(1);
                if let Some(block) = ledger.leave_allocator(depth, y, &state.ram, tags) {
                    tags[top] = block;
                }
                let frame = last.register(LCL) - FRAME_WORDS;
                frames::leave(&mut tags.0, frame.into(), top.into(), last.register(ARG).into());
            }
            _ => {}
        }
    }

    fn read(&mut self, last: &Move, target: Target, state: &VmState) {
        let Checker { tags, ledger } = self;
        let (place, slot) = (last.place(state), last.slot(0));
        let word = tags[target.address & ADDRESS_MASK];
        tags[slot] = if target.base < THIS {
            word
        } else if ledger.allocator_call.is_some() {
            Tag::NUMBER
        } else if let Some(finding) = ledger.stray(place, Access::Read, target, tags[target.base]) {
            if ledger.is_news(place, finding) {
                ledger.suspects.add(Suspect { slot, pc: last.pc, finding });
            }
            word.as_written()
        } else {
            word
        };
    }

    fn write(&mut self, last: &Move, target: Target) {
        let Checker { tags, ledger } = self;
        let (address, value) = (target.address & ADDRESS_MASK, tags[last.slot(1)]);
        if address >= KEYBOARD {
            last.request
                .into_iter()
                .flat_map(Request::written)
                .for_each(|it| tags[it] = Tag::NUMBER);
        } else if target.base < THIS {
            tags[address] = value;
        } else {
            tags[address] = stored(value, address);
            if ledger.allocator_call.is_some() {
                ledger.tenancies.note(address, Tenancy::Allocator);
            }
        }
    }
}
