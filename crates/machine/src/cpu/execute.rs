//! What the interpreter's arms do. It is all inlined, so that a [`Core`] lives in the host's registers.

use std::cell::Cell;

use hack_platform::{ADDRESS_MASK, KEYBOARD, ROM_WORDS};

use crate::cpu::countdown::Countdown;
use crate::cpu::program::Program;
use crate::cpu::state::{Ram, Registers};
use crate::cpu::word::{Word, alu, condition, holds};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Op {
    pub kind: u16,
    /// The word at this address: for a folded pair, the value for A.
    pub word: u16,
}

/// One for each value of a `u16`, so that no index needs a check.
pub(super) type Ops = [Cell<Op>; 2 * ROM_WORDS];

pub(super) enum Then {
    NextWord,
    Dispatch,
    Leave,
}

pub(super) struct Core<'a, J> {
    pub a: u16,
    pub d: u16,
    pub pc: u16,
    /// The cycles that are left before cycle `until`.
    pub fuel: u64,
    pub until: u64,
    pub ram: &'a mut Ram,
    pub ops: &'a Ops,
    pub on_jump: J,
}

/// A and D after a word, and the ALU's output; nothing if M is outside RAM.
type Outcome = Option<(u16, u16, u16)>;

impl<J: FnMut(u16, u16, u64) -> bool> Core<'_, J> {
    #[inline(always)]
    pub fn load_a(&mut self, op: Op) -> &mut Self {
        (self.a, self.pc, self.fuel) = (op.word, self.pc + 1, self.fuel - 1);
        self
    }

    /// Any constant stands for the one that is in the ROM. Each `const` spares the compiler a
    /// thousand dead branches.
    #[inline(always)]
    pub fn execute<const WORD: u16>(&mut self) -> Then {
        if const { Word(WORD).is_constant() } {
            self.load_a(self.ops[self.pc as usize].get());
        } else if const { Word(WORD).condition() == condition::NEVER } {
            let Some(after) = operate_as::<WORD>(self.a, self.d, self.ram) else {
                return Then::Leave;
            };
            (self.a, self.d, self.pc, self.fuel) = (after.0, after.1, self.pc + 1, self.fuel - 1);
        } else {
            let outcome = operate_as::<WORD>(self.a, self.d, self.ram);
            return self.branch(outcome, const { Word(WORD).condition() });
        }
        Then::NextWord
    }

    /// `WORD` with the jump that it has in the ROM, after `@value` if the op is of the `folded` kind.
    #[inline(always)]
    pub fn test<const WORD: u16>(&mut self, op: Op, folded: u16) -> Then {
        if op.kind == folded {
            self.load_a(op);
        }
        let jump = Word(self.ops[self.pc as usize].get().word).condition();
        let outcome = operate_as::<WORD>(self.a, self.d, self.ram);
        self.branch(outcome, jump)
    }

    #[inline(always)]
    pub fn any_word(&mut self, op: Op) -> Then {
        let word = Word(op.word);
        if word.is_constant() {
            return self.execute::<0>();
        }
        let outcome = operate(word, self.a, self.d, self.ram);
        self.branch(outcome, word.condition())
    }

    #[inline(always)]
    fn branch(&mut self, outcome: Outcome, jump: u8) -> Then {
        let Some((a, d, out)) = outcome else { return Then::Leave };
        let (from, to) = (self.pc, self.a & ADDRESS_MASK);
        (self.a, self.d, self.fuel) = (a, d, self.fuel - 1);
        if holds(jump, out) {
            self.pc = to;
            let goes_on = (self.on_jump)(from, to, self.until - self.fuel);
            return if goes_on { Then::Dispatch } else { Then::Leave };
        }
        // Keeps this a branch, which the host can predict and run past.
        std::hint::black_box(());
        self.pc += 1;
        Then::NextWord
    }

    #[inline(always)]
    pub fn skip_countdown(&mut self, program: &Program) {
        let mut registers = Registers { a: self.a, d: self.d, pc: self.pc };
        self.fuel -= skip_countdown(program, &mut registers, self.ram, self.fuel - 1);
        (self.a, self.d) = (registers.a, registers.d);
    }
}

/// Fills up a phrase that is shorter than the longest. No documented instruction is this.
const END: u16 = u16::MAX;

/// A phrase.
pub(super) struct Words<
    const A: u16,
    const B: u16,
    const C: u16 = END,
    const D: u16 = END,
    const E: u16 = END,
    const F: u16 = END,
>;

impl<const A: u16, const B: u16, const C: u16, const D: u16, const E: u16, const F: u16>
    Words<A, B, C, D, E, F>
{
    #[inline(always)]
    pub fn run(core: &mut Core<'_, impl FnMut(u16, u16, u64) -> bool>) -> Then {
        macro_rules! in_turn {
            ($($word:ident)*) => {$(
                if const { $word != END } {
                    let then = core.execute::<$word>();
                    let Then::NextWord = then else { return then };
                }
            )*};
        }
        in_turn!(A B C D E F);
        Then::Dispatch
    }
}

#[inline(always)]
fn operate(word: Word, a: u16, d: u16, ram: &mut Ram) -> Outcome {
    if word.uses_m() && a >= KEYBOARD {
        return None;
    }
    let out = alu(word.control(), d, if word.reads_m() { ram[usize::from(a)] } else { a });
    if word.writes_m() {
        ram[usize::from(a)] = out;
    }
    Some((if word.writes_a() { out } else { a }, if word.writes_d() { out } else { d }, out))
}

/// Not `inline(always)`, so that it is cut down to a few instructions before it is copied.
#[inline]
fn operate_as<const WORD: u16>(a: u16, d: u16, ram: &mut Ram) -> Outcome {
    operate(Word(WORD), a, d, ram)
}

#[cold]
fn skip_countdown(program: &Program, registers: &mut Registers, ram: &mut Ram, budget: u64) -> u64 {
    Countdown::at(program, registers.pc).map_or(0, |wait| wait.skip(registers, ram, budget))
}
