//! The state of a running program, and the meaning of each step.

use std::ops::Range;

use hack_platform::{ADDRESS_MASK, ARG, FRAME_WORDS, HEAP, KEYBOARD, LCL, SP, STACK, THAT, THIS};

use super::bytecode::Step;

/// Any `u16` is an index, so that no access needs a bounds check.
#[derive(Clone)]
pub(super) struct Words<T>(pub Box<[T; 1 << 16]>);

impl<T: Clone + Default> Default for Words<T> {
    fn default() -> Self {
        let words = vec![T::default(); 1 << 16].into_boxed_slice();
        Words(words.try_into().unwrap_or_else(|_| unreachable!("the length is right")))
    }
}

impl<T, I: Into<u16>> std::ops::Index<I> for Words<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, address: I) -> &T {
        &self.0[usize::from(address.into())]
    }
}

impl<T, I: Into<u16>> std::ops::IndexMut<I> for Words<T> {
    #[inline(always)]
    fn index_mut(&mut self, address: I) -> &mut T {
        &mut self.0[usize::from(address.into())]
    }
}

/// Why the plain steps have ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    /// The budget is spent.
    Spent,
    /// A function with a hook has been entered.
    Hooked,
    /// A [`Step::Spin`] has run.
    Spun,
    /// The next step is not a plain one, or uses SP's word or an address from the keyboard up.
    Unusual,
    Overflow,
    Underflow,
    /// The next step returns through a frame that is not the one that its call saved.
    BrokenFrame,
}

#[derive(Clone, Default)]
pub(super) struct VmState {
    pub ram: Words<u16>,
    pub pc: u32,
    /// The return address of each call under way. A frame in RAM has room for only its low half.
    pub returns: Vec<u32>,
    /// By function.
    pub calls: Vec<u64>,
}

impl VmState {
    /// Runs plain steps while `budget` lasts, and takes them off it. A step that cannot be run
    /// changes nothing.
    #[inline(always)]
    pub fn advance(&mut self, steps: &[Step], budget: &mut u64) -> Exit {
        let VmState { ram, returns, calls, .. } = self;
        let ram = &mut *ram.0;
        let (mut pc, mut sp, mut left) = (self.pc as usize, ram[usize::from(SP)], *budget);

        macro_rules! word {
            ($address:expr) => {
                ram[usize::from($address)]
            };
        }
        macro_rules! room_for {
            ($words:expr) => {
                if u32::from(sp) + u32::from($words) > u32::from(HEAP) {
                    break Exit::Overflow;
                }
            };
        }
        macro_rules! holds {
            ($words:expr) => {
                if u32::from(sp) < u32::from(STACK) + u32::from($words) {
                    break Exit::Underflow;
                }
            };
        }
        macro_rules! push {
            ($value:expr) => {{
                room_for!(1u16);
                word!(sp) = $value;
                sp += 1;
            }};
        }
        macro_rules! pop {
            () => {{
                holds!(1u16);
                sp -= 1;
                word!(sp)
            }};
        }
        macro_rules! unary {
            ($operation:expr) => {{
                holds!(1u16);
                word!(sp - 1) = $operation(word!(sp - 1));
            }};
        }
        macro_rules! binary {
            ($operation:expr) => {{
                holds!(2u16);
                sp -= 1;
                word!(sp - 1) = $operation(word!(sp - 1), word!(sp));
            }};
        }
        macro_rules! plain_address {
            ($base:expr, $index:expr) => {{
                let address = word!($base).wrapping_add($index);
                if !(1..KEYBOARD).contains(&address) {
                    break Exit::Unusual;
                }
                address
            }};
        }

        let exit = loop {
            if left == 0 {
                break Exit::Spent;
            }
            let mut next = pc + 1;
            match steps[pc] {
                Step::PushConstant(value) => push!(value),
                Step::PushCell(address) => push!(word!(address)),
                Step::PopCell(address) => word!(address) = pop!(),
                Step::PushBased { base, index } => {
                    let address = plain_address!(base, index);
                    push!(word!(address));
                }
                Step::PopBased { base, index } => {
                    let address = plain_address!(base, index);
                    word!(address) = pop!();
                }
                Step::Add => binary!(u16::wrapping_add),
                Step::Sub => binary!(u16::wrapping_sub),
                Step::And => binary!(|x, y| x & y),
                Step::Or => binary!(|x, y| x | y),
                Step::Eq => binary!(|x, y| truth(x == y)),
                Step::Gt => binary!(|x, y| truth(x as i16 > y as i16)),
                Step::Lt => binary!(|x, y| truth((x as i16) < y as i16)),
                Step::Neg => unary!(u16::wrapping_neg),
                Step::Not => unary!(|x: u16| !x),
                Step::Goto(target) => next = target as usize,
                Step::IfGoto(target) => {
                    if pop!() != 0 {
                        // The hint keeps this a branch, which the host can predict.
                        std::hint::cold_path();
                        next = target as usize;
                    }
                }
                Step::Spin(target) => {
                    (pc, left) = (target as usize, left - 1);
                    break Exit::Spun;
                }
                Step::Function { unit, locals, hooked } => {
                    room_for!(locals);
                    ram[usize::from(sp)..][..usize::from(locals)].fill(0);
                    sp += locals;
                    calls[unit as usize] += 1;
                    if hooked {
                        (pc, left) = (next, left - 1);
                        break Exit::Hooked;
                    }
                }
                Step::Call { target, arguments } => {
                    room_for!(FRAME_WORDS);
                    holds!(arguments);
                    // A program that pops its own frames could otherwise nest calls without end.
                    if returns.len() >= usize::from(HEAP) {
                        break Exit::Overflow;
                    }
                    returns.push(next as u32);
                    let frame = [next as u16, word!(LCL), word!(ARG), word!(THIS), word!(THAT)];
                    ram[usize::from(sp)..][..frame.len()].copy_from_slice(&frame);
                    word!(ARG) = sp - arguments;
                    sp += FRAME_WORDS;
                    word!(LCL) = sp;
                    next = target as usize;
                }
                Step::Return => {
                    holds!(1u16);
                    let (frame, result) = (word!(LCL), word!(ARG));
                    if !(FRAME_WORDS..=HEAP).contains(&frame) || !(STACK..HEAP).contains(&result) {
                        break Exit::BrokenFrame;
                    }
                    let saved = word!(frame - FRAME_WORDS);
                    next = match returns.last() {
                        Some(&address) if address as u16 == saved => address as usize,
                        Some(_) => break Exit::BrokenFrame,
                        // The frame is a test script's work; an address past the code ends it.
                        None => usize::from(saved).min(steps.len() - 2),
                    };
                    returns.pop();
                    word!(result) = word!(sp - 1);
                    sp = result + 1;
                    for register in [THAT, THIS, ARG, LCL] {
                        word!(register) = word!(frame - FRAME_WORDS + u16::from(register));
                    }
                }
                Step::CallMissing(_) | Step::Delay | Step::RunOn | Step::End | Step::Halt => {
                    break Exit::Unusual;
                }
            }
            (pc, left) = (next, left - 1);
        };
        word!(SP) = sp;
        (self.pc, *budget) = (pc as u32, left);
        exit
    }

    /// The words that `step` will write, if it runs: on the stack or in a segment, and registers.
    pub fn writes(&self, step: Step) -> [Range<u32>; 2] {
        let words = |first: u16, count: u16| u32::from(first)..u32::from(first) + u32::from(count);
        let up_to = |register: u8| 0..u32::from(register) + 1;
        let sp = self.ram[SP];
        match step {
            Step::PushConstant(_) | Step::PushCell(_) | Step::PushBased { .. } => {
                [words(sp, 1), up_to(SP)]
            }
            Step::PopCell(address) => [words(address, 1), up_to(SP)],
            Step::PopBased { base, index } => {
                let address = self.ram[base].wrapping_add(index) & ADDRESS_MASK;
                [words(address, (address < KEYBOARD).into()), up_to(SP)]
            }
            Step::Add | Step::Sub | Step::And | Step::Or | Step::Eq | Step::Gt | Step::Lt => {
                [words(sp.wrapping_sub(2), 1), up_to(SP)]
            }
            Step::Neg | Step::Not => [words(sp.wrapping_sub(1), 1), 0..0],
            Step::IfGoto(_) | Step::Delay => [0..0, up_to(SP)],
            Step::Function { locals: locals @ 1.., .. } => [words(sp, locals), up_to(SP)],
            Step::Call { .. } => [words(sp, FRAME_WORDS), up_to(ARG)],
            Step::Return => [words(self.ram[ARG], 1), up_to(THAT)],
            _ => [0..0, 0..0],
        }
    }
}

fn truth(holds: bool) -> u16 {
    u16::from(holds).wrapping_neg()
}
