//! The fast interpreter. Each word is decoded when it first runs, `@value` is folded into the next
//! word, and each common instruction or phrase has its own arm of one `match`.

use std::cell::Cell;

use hack_asm::{Comp, Compute, Dest};
use hack_platform::{ADDRESS_MASK, ROM_WORDS};

use crate::cpu::countdown::Countdown;
use crate::cpu::execute::{Core, Op, Ops, Then, Words};
use crate::cpu::phrases::{self, with_phrases};
use crate::cpu::program::Program;
use crate::cpu::state::{CpuState, Registers};
use crate::cpu::word::{Word, condition};

/// Whether waits may be passed over, rather than run turn by turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Waits {
    Skip,
    Run,
}

/// The kinds of [`Op`] that stand for no one instruction.
const UNDECODED: u16 = 0;
const CONSTANT: u16 = 1;
const COUNTDOWN: u16 = 2;
const UNCOMMON: u16 = 3;
const CAREFUL: u16 = 4;

const FIRST_INSTRUCTION: u16 = 5;

/// A row of kinds stands for one computation, and its columns for these destinations.
const DESTINATIONS: [Dest; 8] =
    [Dest::D, Dest::A, Dest::M, Dest::MD, Dest::AM, Dest::AD, Dest::None, Dest::D];
/// These two columns have any jump, and the others none.
const TEST: usize = 6;
const D_TEST: usize = 7;
/// One more row has a column for each jump on D alone.
const JUMP_ON_D: usize = Comp::ALL.len();
const FIRST_PHRASE: u16 = kind(JUMP_ON_D + 1, 0);

/// The kind of an instruction alone. The next is for the same after `@value`.
const fn kind(row: usize, column: usize) -> u16 {
    FIRST_INSTRUCTION + 2 * (row * DESTINATIONS.len() + column) as u16
}

/// Kinds as patterns.
struct Kind<const ROW: usize, const COLUMN: usize>;

impl<const ROW: usize, const COLUMN: usize> Kind<ROW, COLUMN> {
    const ALONE: u16 = kind(ROW, COLUMN);
    const FOLDED: u16 = kind(ROW, COLUMN) + 1;
}

struct Phrase<const NUMBER: u16>;

impl<const NUMBER: u16> Phrase<NUMBER> {
    const KIND: u16 = FIRST_PHRASE + NUMBER;
}

/// The word for a row and a column, without its jump.
const fn instruction(row: usize, column: usize) -> u16 {
    Compute::assign(DESTINATIONS[column], Comp::ALL[row]).word()
}

const TEST_D: u16 = phrases::encode("D");

fn kind_of(word: Word) -> Option<u16> {
    let row = Comp::ALL.into_iter().position(|comp| word.computes(comp))?;
    let column = match (Comp::ALL[row], word.destination(), word.condition()) {
        (_, dest, condition::NEVER) => DESTINATIONS.into_iter().position(|it| it == dest)?,
        (Comp::Zero, Dest::None, jump @ condition::ALWAYS) | (Comp::D, Dest::None, jump) => {
            return Some(kind(JUMP_ON_D, jump.into()));
        }
        (_, Dest::None, _) => TEST,
        (_, Dest::D, _) => D_TEST,
        _ => return None,
    };
    Some(kind(row, column))
}

fn phrase_at(program: &Program, pc: u16) -> Option<u16> {
    let end = (pc + phrases::LONGEST as u16).min(program.loaded().end);
    let end = (pc..end).find(|&pc| program.needs_care(pc)).unwrap_or(end);
    phrases::find(&program.words()[usize::from(pc)..usize::from(end)])
}

fn decode(program: &Program, pc: u16) -> Op {
    let (word, next) = (program.word(pc), program.word(pc + 1));
    // Running off the ROM's end needs care too, which is how PC wraps round.
    let kind = if program.needs_care(pc) {
        CAREFUL
    } else if Countdown::at(program, pc).is_some() {
        COUNTDOWN
    } else if let Some(number) = phrase_at(program, pc) {
        FIRST_PHRASE + number
    } else if !word.is_constant() {
        kind_of(word).unwrap_or(UNCOMMON)
    } else if next.is_constant() || program.needs_care(pc + 1) {
        CONSTANT
    } else {
        kind_of(next).map_or(CONSTANT, |kind| kind + 1)
    };
    Op { kind, word: word.0 }
}

pub(crate) struct Interpreter {
    ops: Box<Ops>,
    is_blank: Cell<bool>,
}

impl Interpreter {
    pub fn new() -> Interpreter {
        let ops = vec![Cell::default(); 2 * ROM_WORDS].try_into().expect("the length is the same");
        Interpreter { ops, is_blank: Cell::new(true) }
    }

    /// Drops what was decoded from a program that has since changed.
    pub fn forget(&mut self) {
        if !self.is_blank.replace(true) {
            self.ops.fill(Cell::default());
        }
    }

    /// Decodes the word at `pc`, and notes the words that its op reads beside it.
    #[cold]
    fn decode(&self, program: &Program, pc: u16) {
        self.is_blank.set(false);
        for (pc, op) in (pc..).zip(&self.ops[usize::from(pc)..][..phrases::LONGEST as usize]) {
            op.set(Op { word: program.word(pc).0, ..op.get() });
        }
        self.ops[usize::from(pc)].set(decode(program, pc));
    }

    pub fn run_unheard(&self, program: &Program, state: &mut CpuState, until: u64) {
        self.run(program, state, until, Waits::Skip, |_, _, _| true);
    }

    /// Runs until cycle `until` or less than a phrase before it, a word that needs care or goes
    /// outside RAM, or a jump at which `on_jump` (from, to, cycle) gives false.
    #[inline(never)]
    pub fn run(
        &self,
        program: &Program,
        state: &mut CpuState,
        until: u64,
        waits: Waits,
        on_jump: impl FnMut(u16, u16, u64) -> bool,
    ) {
        let Registers { a, d, pc } = state.registers;
        let (ram, ops, fuel) = (&mut *state.ram, &*self.ops, until - state.cycles);
        let core = &mut Core { a, d, pc, fuel, until, ram, ops, on_jump };
        while core.fuel >= phrases::LONGEST {
            let op = ops[usize::from(core.pc)].get();
            // An arm is one call, since the compiler's time grows faster than a function's length.
            macro_rules! dispatch {
                ($($row:literal)*) => {
                    with_phrases!(dispatch @rows [$($row [0 1 2 3 4 5] [TEST D_TEST])*]
                        [1 2 3 4 5 6 7])
                };
                (@rows [$($row:literal [$($plain:literal)*] [$($test:ident)*])*]
                    [$($jump:literal)*] $([$($text:literal)*])*) => {
                    match op.kind {
                        $(Phrase::<{ phrases::number(&[$($text),*]) }>::KIND => {
                            Words::<$({ phrases::encode($text) }),*>::run(core)
                        })*
                        $($(
                            Kind::<$row, $plain>::ALONE => core.execute::<{ instruction($row, $plain) }>(),
                            Kind::<$row, $plain>::FOLDED => {
                                core.load_a(op).execute::<{ instruction($row, $plain) }>()
                            }
                        )*)*
                        $($(
                            Kind::<$row, $test>::ALONE | Kind::<$row, $test>::FOLDED => {
                                core.test::<{ instruction($row, $test) }>(op, Kind::<$row, $test>::FOLDED)
                            }
                        )*)*
                        $(
                            Kind::<JUMP_ON_D, $jump>::ALONE => core.execute::<{ TEST_D | $jump }>(),
                            Kind::<JUMP_ON_D, $jump>::FOLDED => {
                                core.load_a(op).execute::<{ TEST_D | $jump }>()
                            }
                        )*
                        CONSTANT => core.execute::<0>(),
                        UNDECODED => {
                            self.decode(program, core.pc);
                            Then::Dispatch
                        }
                        COUNTDOWN | UNCOMMON => {
                            if op.kind == COUNTDOWN && waits == Waits::Skip {
                                core.skip_countdown(program);
                            }
                            core.any_word(op)
                        }
                        _ => Then::Leave,
                    }
                };
            }
            // The rows of `Comp::ALL`.
            let then = dispatch!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27);
            if let Then::Leave = then {
                break;
            }
        }
        state.registers = Registers { a: core.a, d: core.d, pc: core.pc & ADDRESS_MASK };
        state.cycles = until - core.fuel;
    }
}
