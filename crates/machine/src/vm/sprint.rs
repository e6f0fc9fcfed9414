//! Runs the common steps quickly, a phrase at a time. A sprint reports nothing: it ends before any
//! step that is out of the ordinary, and leaves all of RAM as single steps would.

use std::ops::Range;

use hack_platform::{ARG, FRAME_WORDS, HEAP, KEYBOARD, LCL, SP, STACK, THAT, THIS};

use super::phrases::{Kind, LONGEST, code_of, reach, with_phrases};
use super::route::Op;
use super::state::VmState;
use super::watches::Watches;
use crate::Press;

const FRAME: usize = FRAME_WORDS as usize;

/// A step, with the return addresses of the calls under way.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub pc: u32,
    pub returns: &'a [u32],
}

/// A word that is reached through `this` or `that`.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub base: u8,
    pub pointer: u16,
    pub address: u16,
}

/// Goes along with a sprint, and hears of each step that is about to run. To give `None` is to end
/// the sprint before that step, with nothing changed. A `slot` is the address of a stack word: the
/// step's first operand, and its result.
#[allow(unused_variables)]
pub(super) trait Escort {
    fn constant(&mut self, slot: usize) {}
    fn copy(&mut self, from: usize, to: usize) {}
    fn read(&mut self, place: Place<'_>, target: Target, slot: usize) -> Option<()> {
        Some(())
    }
    fn write(&mut self, place: Place<'_>, target: Target, slot: usize) -> Option<()> {
        Some(())
    }
    fn add(&mut self, slot: usize, x: u16, y: u16) {}
    fn sub(&mut self, slot: usize) {}
    fn logic(&mut self, slot: usize, x: u16, y: u16, is_or: bool) {}
    fn compare(&mut self, slot: usize, x: u16, y: u16, is_eq: bool) {}
    fn invert(&mut self, slot: usize, is_neg: bool) {}
    fn branch(&mut self, place: Place<'_>, slot: usize, value: u16) -> Option<()> {
        Some(())
    }
    /// The frame will start at `slot`.
    fn call(&mut self, op: Op, slot: usize) -> Option<()> {
        Some(())
    }
    /// The frame starts at `frame`, and the value at `slot` goes to `result`.
    fn leave(&mut self, depth: usize, frame: usize, slot: usize, result: usize) -> Option<()> {
        Some(())
    }
}

impl Escort for () {}

/// What a sprint may use up. It takes off what it does use.
pub(super) struct Allowance {
    pub steps: u64,
    /// The reads of the keyboard that need no stop, and what they give.
    pub key: Press,
}

pub(super) fn sprint(
    state: &mut VmState,
    ops: &[Op],
    watches: &Watches,
    allowance: &mut Allowance,
    escort: impl Escort,
) {
    let VmState { ram, pc, returns, calls } = state;
    let Some(stack) = watches.free_stack(ram[SP]) else { return };
    let course = Course { ops, is_watched: &watches.is_watched.0, stack, calls };
    run(&mut ram.0, pc, returns, allowance, course, escort);
}

struct Course<'a> {
    ops: &'a [Op],
    is_watched: &'a [bool; 1 << 16],
    /// The part of the stack that may be used.
    stack: Range<u16>,
    calls: &'a mut [u64],
}

/// The parts of the state come one by one, so that the compiler knows them not to overlap.
#[inline(never)]
fn run<E: Escort>(
    ram: &mut [u16; 1 << 16],
    pc: &mut u32,
    returns: &mut Vec<u32>,
    allowance: &mut Allowance,
    Course { ops, is_watched, stack, calls }: Course<'_>,
    escort: E,
) {
    let mut sprinter = Sprinter {
        sp: ram[usize::from(SP)].into(),
        pc: *pc as usize,
        left: allowance.steps,
        floor: stack.start.into(),
        ceiling: stack.end.into(),
        key: &mut allowance.key,
        ram,
        returns,
        calls,
        is_watched,
        escort,
    };
    while sprinter.phrase(ops).is_some() {}
    sprinter.ram[usize::from(SP)] = sprinter.sp as u16;
    (*pc, allowance.steps) = (sprinter.pc as u32, sprinter.left);
}

struct Sprinter<'a, E> {
    ram: &'a mut [u16; 1 << 16],
    returns: &'a mut Vec<u32>,
    calls: &'a mut [u64],
    is_watched: &'a [bool; 1 << 16],
    key: &'a mut Press,
    escort: E,
    pc: usize,
    sp: usize,
    left: u64,
    floor: usize,
    ceiling: usize,
}

/// Makes a pattern of a computed code. Guards would not be compiled to one table of jumps.
struct Code<const CODE: u8>;

impl<const CODE: u8> Code<CODE> {
    const PATTERN: u8 = CODE;
}

/// Where a step leads.
enum Flow {
    On,
    To(usize),
}

#[rustfmt::skip]
macro_rules! step {
    ($it:ident, Constant, $op:expr) => { $it.constant($op) };
    ($it:ident, Variable, $op:expr) => { $it.push_from($it.variable($op)?) };
    ($it:ident, Field, $op:expr) => { $it.read(THIS, $op) };
    ($it:ident, Element, $op:expr) => { $it.read(THAT, $op) };
    ($it:ident, Spare, $op:expr) => { $it.push_from($op.word.into()) };
    ($it:ident, Set, $op:expr) => { $it.pop_to($it.variable($op)?) };
    ($it:ident, SetField, $op:expr) => { $it.write(THIS, $op) };
    ($it:ident, SetElement, $op:expr) => { $it.write(THAT, $op) };
    ($it:ident, SetSpare, $op:expr) => { $it.pop_to($op.word.into()) };
    ($it:ident, Point, $op:expr) => { $it.point() };
    ($it:ident, Add, $op:expr) => { $it.add() };
    ($it:ident, Sub, $op:expr) => { $it.sub() };
    ($it:ident, Logic, $op:expr) => { $it.logic($op) };
    ($it:ident, Compare, $op:expr) => { $it.compare($op) };
    ($it:ident, Invert, $op:expr) => { $it.invert($op) };
    ($it:ident, Goto, $op:expr) => { Some(Flow::To($op.long as usize)) };
    ($it:ident, Branch, $op:expr) => { $it.branch($op) };
    ($it:ident, Call, $op:expr) => { $it.call($op) };
    ($it:ident, Enter, $op:expr) => { $it.enter($op) };
    ($it:ident, Reserve, $op:expr) => { $it.reserve($op) };
    ($it:ident, Return, $op:expr) => { $it.leave() };
    ($it:ident, Other, $op:expr) => { None };
}

impl<E: Escort> Sprinter<'_, E> {
    #[inline(always)]
    fn phrase(&mut self, ops: &[Op]) -> Option<()> {
        let ops: &[Op; LONGEST] = ops.get(self.pc..)?.first_chunk()?;
        // Besides, this spares each use of the stack its bounds check.
        (usize::from(STACK)..=usize::from(HEAP)).contains(&self.sp).then_some(())?;
        self.left.checked_sub(LONGEST as u64)?;
        macro_rules! arms {
            ($($($kind:ident)+,)*) => {
                match ops[0].phrase {
                    $(Code::<{ code_of(&[$(Kind::$kind),+]) }>::PATTERN => {
                        self.has_room(const { reach(&[$(Kind::$kind),+]) })?;
                        let mut taken = 0;
                        $(
                            let flow = step!(self, $kind, ops[taken])?;
                            self.left -= 1;
                            if let Flow::To(target) = flow {
                                self.pc = target;
                                return Some(());
                            }
                            (self.pc, taken) = (self.pc + 1, taken + 1);
                        )+
                        let _ = taken;
                        Some(())
                    })*
                    _ => None,
                }
            };
        }
        with_phrases!(arms)
    }

    /// Every step keeps the stack pointer from the floor to the ceiling.
    #[inline(always)]
    fn has_room(&self, (below, above): (usize, usize)) -> Option<()> {
        let holds = below == 0 || self.sp >= self.floor + below;
        (holds && (above == 0 || self.sp + above <= self.ceiling)).then_some(())
    }

    #[inline(always)]
    fn register(&self, register: u8) -> u16 {
        self.ram[usize::from(register)]
    }

    #[inline(always)]
    fn variable(&self, op: Op) -> Option<usize> {
        let address = (self.register(op.byte) & op.long as u16).wrapping_add(op.word);
        is_plain(address).then_some(address.into())
    }

    #[inline(always)]
    fn target(&self, base: u8, op: Op) -> Target {
        let pointer = self.register(base);
        Target { base, pointer, address: pointer.wrapping_add(op.word) }
    }

    #[inline(always)]
    fn push(&mut self, value: u16) -> Option<Flow> {
        self.ram[self.sp] = value;
        self.sp += 1;
        Some(Flow::On)
    }

    #[inline(always)]
    fn pop(&mut self) -> u16 {
        self.sp -= 1;
        self.ram[self.sp]
    }

    #[inline(always)]
    fn constant(&mut self, op: Op) -> Option<Flow> {
        self.escort.constant(self.sp);
        self.push(op.word)
    }

    #[inline(always)]
    fn push_from(&mut self, address: usize) -> Option<Flow> {
        self.escort.copy(address, self.sp);
        self.push(self.ram[address])
    }

    #[inline(always)]
    fn pop_to(&mut self, address: usize) -> Option<Flow> {
        (!self.is_watched[address]).then_some(())?;
        self.escort.copy(self.sp - 1, address);
        self.ram[address] = self.pop();
        Some(Flow::On)
    }

    #[inline(always)]
    fn point(&mut self) -> Option<Flow> {
        self.escort.copy(self.sp - 1, THAT.into());
        self.ram[usize::from(THAT)] = self.pop();
        Some(Flow::On)
    }

    #[inline(always)]
    fn read(&mut self, base: u8, op: Op) -> Option<Flow> {
        let target = self.target(base, op);
        let place = Place { pc: self.pc as u32, returns: self.returns };
        if (HEAP..KEYBOARD).contains(&target.address) {
            self.escort.read(place, target, self.sp)?;
            return self.push(self.ram[usize::from(target.address)]);
        }
        std::hint::cold_path();
        (base == THAT && target.address == KEYBOARD && self.key.reads > 0).then_some(())?;
        self.escort.read(place, target, self.sp)?;
        self.key.reads -= 1;
        self.push(self.key.code)
    }

    #[inline(always)]
    fn write(&mut self, base: u8, op: Op) -> Option<Flow> {
        let target = self.target(base, op);
        let address = usize::from(target.address);
        ((HEAP..KEYBOARD).contains(&target.address) && !self.is_watched[address]).then_some(())?;
        let place = Place { pc: self.pc as u32, returns: self.returns };
        self.escort.write(place, target, self.sp - 1)?;
        self.ram[address] = self.pop();
        Some(Flow::On)
    }

    #[inline(always)]
    fn add(&mut self) -> Option<Flow> {
        let (y, x) = (self.pop(), self.pop());
        self.escort.add(self.sp, x, y);
        self.push(x.wrapping_add(y))
    }

    #[inline(always)]
    fn sub(&mut self) -> Option<Flow> {
        let (y, x) = (self.pop(), self.pop());
        self.escort.sub(self.sp);
        self.push(x.wrapping_sub(y))
    }

    #[inline(always)]
    fn logic(&mut self, op: Op) -> Option<Flow> {
        let (y, x) = (self.pop(), self.pop());
        self.escort.logic(self.sp, x, y, op.word != 0);
        self.push(x & y | (x | y) & op.word)
    }

    #[inline(always)]
    fn compare(&mut self, op: Op) -> Option<Flow> {
        let (y, x) = (self.pop(), self.pop());
        self.escort.compare(self.sp, x, y, op.word == 0);
        let difference = i32::from(x as i16) - i32::from(y as i16);
        let holds = (difference as u32).wrapping_sub(op.long) <= op.word.into();
        self.push(u16::from(holds).wrapping_neg())
    }

    #[inline(always)]
    fn invert(&mut self, op: Op) -> Option<Flow> {
        let x = self.pop();
        self.escort.invert(self.sp, op.word != 0);
        self.push((!x).wrapping_add(op.word))
    }

    #[inline(always)]
    fn branch(&mut self, op: Op) -> Option<Flow> {
        let place = Place { pc: self.pc as u32, returns: self.returns };
        self.escort.branch(place, self.sp - 1, self.ram[self.sp - 1])?;
        if self.pop() == 0 {
            return Some(Flow::On);
        }
        // The hint keeps this a branch, which the host can predict.
        std::hint::cold_path();
        Some(Flow::To(op.long as usize))
    }

    #[inline(always)]
    fn call(&mut self, op: Op) -> Option<Flow> {
        let arguments = self.sp.checked_sub(op.word.into()).filter(|&it| it >= STACK.into())?;
        (self.returns.len() < usize::from(HEAP).min(self.returns.capacity())).then_some(())?;
        self.escort.call(op, self.sp)?;
        let next = self.pc as u32 + 1;
        self.returns.push(next);
        self.ram[self.sp] = next as u16;
        for register in [LCL, ARG, THIS, THAT] {
            self.ram[self.sp + usize::from(register)] = self.register(register);
        }
        self.sp += FRAME;
        self.ram[usize::from(ARG)] = arguments as u16;
        self.ram[usize::from(LCL)] = self.sp as u16;
        Some(Flow::To(op.long as usize))
    }

    #[inline(always)]
    fn enter(&mut self, op: Op) -> Option<Flow> {
        *self.calls.get_mut(op.long as usize)? += 1;
        Some(Flow::On)
    }

    #[inline(always)]
    fn reserve(&mut self, op: Op) -> Option<Flow> {
        let locals = self.sp..self.sp + usize::from(op.word);
        (locals.end <= self.ceiling).then_some(())?;
        self.enter(op)?;
        locals.clone().for_each(|slot| self.escort.constant(slot));
        self.sp = locals.end;
        self.ram[locals].fill(0);
        Some(Flow::On)
    }

    #[inline(always)]
    fn leave(&mut self) -> Option<Flow> {
        let (locals, result) = (self.register(LCL), usize::from(self.register(ARG)));
        (STACK..=HEAP).contains(&locals).then_some(())?;
        (self.floor..self.ceiling).contains(&result).then_some(())?;
        let frame = usize::from(locals) - FRAME;
        let next = *self.returns.last().filter(|&&next| next as u16 == self.ram[frame])?;
        self.escort.leave(self.returns.len() - 1, frame, self.sp - 1, result)?;
        self.returns.pop();
        self.ram[result] = self.ram[self.sp - 1];
        self.sp = result + 1;
        for register in [THAT, THIS, ARG, LCL].map(usize::from) {
            self.ram[register] = self.ram[frame + register];
        }
        Some(Flow::To(next as usize))
    }
}

/// Whether a word is just RAM: SP's is out of date in a sprint.
#[inline(always)]
fn is_plain(address: u16) -> bool {
    (1..KEYBOARD).contains(&address)
}
