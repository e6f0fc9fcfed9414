//! The fast interpreter. Each word is decoded when it first runs, `@value` is folded into the next
//! word, and each common instruction or phrase has its own arm of one `match`.

use std::cell::Cell;

use hack_asm::{Comp, Compute, Dest};
use hack_platform::{ADDRESS_MASK, KEYBOARD, ROM_WORDS};

use crate::cpu::countdown::Countdown;
use crate::cpu::phrases::{self, with_phrases};
use crate::cpu::program::Program;
use crate::cpu::state::{CpuState, Ram, Registers};
use crate::cpu::word::{Word, alu, condition, holds};

/// So many fit the host's first cache.
const MOST_LOGGED_JUMPS: usize = 512;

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

#[derive(Clone, Copy, Debug, Default)]
struct Op {
    kind: u16,
    /// The word at this address: for a folded pair, the value for A.
    word: u16,
}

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
    /// One for each value of a `u16`, so that no index needs a check.
    ops: Box<[Cell<Op>; 2 * ROM_WORDS]>,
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

    /// Skips no wait, and ends early when `jumps` is full. Each copy of [`Interpreter::run`] takes
    /// long to compile, so all listeners share this one.
    pub fn run_logged(
        &self,
        program: &Program,
        state: &mut CpuState,
        until: u64,
        jumps: &mut Vec<(u16, u16, u64)>,
    ) {
        self.run(program, state, until, Waits::Run, |from, to, cycle| {
            jumps.push((from, to, cycle));
            jumps.len() < MOST_LOGGED_JUMPS
        });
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
        mut on_jump: impl FnMut(u16, u16, u64) -> bool,
    ) {
        let Registers { mut a, mut d, mut pc } = state.registers;
        let ram: &mut Ram = &mut state.ram;
        let ops = &*self.ops;
        let mut fuel = until - state.cycles;
        'run: while fuel >= phrases::LONGEST {
            let op = ops[usize::from(pc)].get();
            macro_rules! compute {
                ($compute:expr, $condition:expr) => {{
                    let address = a;
                    let Some(registers) = $compute(a, d, ram) else { break 'run };
                    let out;
                    ((a, d, out), fuel) = (registers, fuel - 1);
                    if holds($condition, out) {
                        let from = std::mem::replace(&mut pc, address & ADDRESS_MASK);
                        if !on_jump(from, pc, until - fuel) {
                            break 'run;
                        }
                        continue 'run;
                    }
                    // Keeps this a branch, which the host can predict and run past.
                    std::hint::black_box(());
                    pc += 1;
                }};
            }
            // Each test of a constant here spares the compiler a thousand dead branches.
            macro_rules! execute {
                ($word:expr) => {{
                    const WORD: u16 = $word;
                    const CONDITION: u8 = Word(WORD).condition();
                    if const { Word(WORD).is_constant() } {
                        (a, pc, fuel) = (ops[usize::from(pc)].get().word, pc + 1, fuel - 1);
                    } else if const { CONDITION == condition::NEVER } {
                        let Some(registers) = operate_as::<WORD>(a, d, ram) else { break 'run };
                        ((a, d, _), pc, fuel) = (registers, pc + 1, fuel - 1);
                    } else {
                        compute!(operate_as::<WORD>, CONDITION);
                    }
                }};
            }
            macro_rules! load_a {
                () => {
                    (a, pc, fuel) = (op.word, pc + 1, fuel - 1)
                };
            }
            macro_rules! dispatch {
                ($($row:literal)*) => {
                    with_phrases!(dispatch @rows [$($row [0 1 2 3 4 5] [TEST D_TEST])*]
                        [1 2 3 4 5 6 7])
                };
                (@rows [$($row:literal [$($plain:literal)*] [$($test:ident)*])*]
                    [$($jump:literal)*] $([$($text:literal)*])*) => {
                    match op.kind {
                        $(Phrase::<{ phrases::number(&[$($text),*]) }>::KIND => {
                            $(execute!(phrases::encode($text));)*
                        })*
                        $($(
                            Kind::<$row, $plain>::ALONE => execute!(instruction($row, $plain)),
                            Kind::<$row, $plain>::FOLDED => {
                                load_a!();
                                execute!(instruction($row, $plain))
                            }
                        )*)*
                        $($(
                            Kind::<$row, $test>::ALONE | Kind::<$row, $test>::FOLDED => {
                                if op.kind == Kind::<$row, $test>::FOLDED {
                                    load_a!();
                                }
                                let jump = Word(ops[usize::from(pc)].get().word).condition();
                                compute!(operate_as::<{ instruction($row, $test) }>, jump)
                            }
                        )*)*
                        $(
                            Kind::<JUMP_ON_D, $jump>::ALONE => execute!(TEST_D | $jump),
                            Kind::<JUMP_ON_D, $jump>::FOLDED => {
                                load_a!();
                                execute!(TEST_D | $jump)
                            }
                        )*
                        CONSTANT => load_a!(),
                        UNDECODED => self.decode(program, pc),
                        COUNTDOWN | UNCOMMON => {
                            if op.kind == COUNTDOWN && waits == Waits::Skip {
                                let mut registers = Registers { a, d, pc };
                                fuel -= skip_countdown(program, &mut registers, ram, fuel - 1);
                                (a, d) = (registers.a, registers.d);
                            }
                            if Word(op.word).is_constant() {
                                load_a!();
                            } else {
                                let word = Word(op.word);
                                compute!(|a, d, ram| operate(word, a, d, ram), word.condition());
                            }
                        }
                        _ => break 'run,
                    }
                };
            }
            // The rows of `Comp::ALL`.
            dispatch!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27);
        }
        state.registers = Registers { a, d, pc: pc & ADDRESS_MASK };
        state.cycles = until - fuel;
    }
}

/// The new A and D, and the ALU's output; nothing if M is outside RAM.
#[inline(always)]
fn operate(word: Word, a: u16, d: u16, ram: &mut Ram) -> Option<(u16, u16, u16)> {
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
fn operate_as<const WORD: u16>(a: u16, d: u16, ram: &mut Ram) -> Option<(u16, u16, u16)> {
    operate(Word(WORD), a, d, ram)
}

#[cold]
fn skip_countdown(program: &Program, registers: &mut Registers, ram: &mut Ram, budget: u64) -> u64 {
    Countdown::at(program, registers.pc).map_or(0, |wait| wait.skip(registers, ram, budget))
}
