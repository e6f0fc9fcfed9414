//! The fast interpreter. Each word is decoded when it first runs, `@value` is folded into the next
//! word, and each common instruction or phrase has its own arm of one `match`.

use std::cell::Cell;

use crate::countdown::Countdown;
use crate::machine::{Machine, Ram, Registers};
use crate::phrases::{self, with_phrases};
use crate::program::Program;
use crate::word::{Word, alu, condition, holds};
use crate::{ADDRESS_MASK, KEYBOARD, ROM_WORDS};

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

/// The kinds for each computation, named by the destinations that they write.
const D: u16 = 0;
const A: u16 = 1;
const M: u16 = 2;
const MD: u16 = 3;
const AM: u16 = 4;
const AD: u16 = 5;
/// No destination, or D, and any jump.
const TEST: u16 = 6;
const D_TEST: u16 = 7;
const DESTINATIONS: [u16; 8] = [16, 32, 8, 24, 40, 48, 0, 16];

/// Further kinds for each jump on D alone.
const JUMP_ON_D: u16 = 28;

/// The kind of the computation in row `ROW` of the table, alone and after `@value`.
struct Kind<const ROW: u16, const COLUMN: u16>;

impl<const ROW: u16, const COLUMN: u16> Kind<ROW, COLUMN> {
    const ALONE: u16 = kind(ROW, COLUMN);
    const FOLDED: u16 = kind(ROW, COLUMN) + 1;
}

const FIRST_PHRASE: u16 = kind(JUMP_ON_D + 1, 0);

struct Phrase<const NUMBER: u16>;

impl<const NUMBER: u16> Phrase<NUMBER> {
    const KIND: u16 = FIRST_PHRASE + NUMBER;
}

const fn kind(row: u16, column: u16) -> u16 {
    5 + (row * 8 + column) * 2
}

/// Hands the documented computations, as `row: a-bit and control bits`, to another macro.
macro_rules! with_computations {
    ($user:ident) => {
        $user! {
            0: 0x2A, 1: 0x3F, 2: 0x3A, 3: 0x0C, 4: 0x30, 5: 0x0D, 6: 0x31, 7: 0x0F, 8: 0x33,
            9: 0x1F, 10: 0x37, 11: 0x0E, 12: 0x32, 13: 0x02, 14: 0x13, 15: 0x07, 16: 0x00,
            17: 0x15, 18: 0x70, 19: 0x71, 20: 0x73, 21: 0x77, 22: 0x72, 23: 0x42, 24: 0x53,
            25: 0x47, 26: 0x40, 27: 0x55
        }
    };
}

#[derive(Clone, Copy, Debug, Default)]
struct Op {
    kind: u16,
    /// The word at this address: for a folded pair, the value for A.
    word: u16,
}

fn kind_of(word: Word) -> Option<u16> {
    macro_rules! row {
        ($($row:literal: $bits:literal),*) => {
            match word.0 >> 6 & 0x7F {
                $($bits => $row,)*
                _ => return None,
            }
        };
    }
    let row = with_computations!(row);
    let (destinations, jump) = (word.0 & 56, word.condition());
    let column = match (row, destinations, jump) {
        (_, _, condition::NEVER) => DESTINATIONS.iter().position(|&d| d == destinations)? as u16,
        (0, 0, condition::ALWAYS) | (3, 0, _) => return Some(kind(JUMP_ON_D, u16::from(jump))),
        (_, 0, _) => TEST,
        (_, 16, _) => D_TEST,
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

    pub fn run_unwatched(&self, program: &Program, machine: &mut Machine, until: u64) {
        self.run(program, machine, until, Waits::Skip, |_, _, _, _| true);
    }

    /// Runs until cycle `until` or less than a phrase before it, a word that needs care or goes
    /// outside RAM, or a jump at which `on_jump` (from, to, cycle, RAM) gives false.
    #[inline(never)]
    pub fn run(
        &self,
        program: &Program,
        machine: &mut Machine,
        until: u64,
        waits: Waits,
        mut on_jump: impl FnMut(u16, u16, u64, &[u16]) -> bool,
    ) {
        let Registers { mut a, mut d, mut pc } = machine.registers;
        let ram: &mut Ram = &mut machine.ram;
        let ops = &*self.ops;
        let mut fuel = until - machine.cycles;
        'run: while fuel >= phrases::LONGEST {
            let op = ops[usize::from(pc)].get();
            // All but a few of these tests vanish where the arguments are constants.
            macro_rules! execute {
                ($word:expr, $condition:expr) => {{
                    let (word, address) = (Word($word), a);
                    if word.uses_m() && address >= KEYBOARD {
                        break 'run;
                    }
                    let y = if word.reads_m() { ram[usize::from(address)] } else { a };
                    let out = alu(word.control(), d, y);
                    if word.writes_m() {
                        ram[usize::from(address)] = out;
                    }
                    if word.writes_a() {
                        a = out;
                    }
                    if word.writes_d() {
                        d = out;
                    }
                    fuel -= 1;
                    if holds($condition, out) {
                        let from = std::mem::replace(&mut pc, address & ADDRESS_MASK);
                        if !on_jump(from, pc, until - fuel, &ram[..]) {
                            break 'run;
                        }
                        continue 'run;
                    } else {
                        // Keeps this a branch, which the host can predict and run past.
                        if $condition != condition::NEVER {
                            std::hint::black_box(());
                        }
                        pc += 1;
                    }
                }};
            }
            macro_rules! load_a {
                () => {
                    (a, pc, fuel) = (op.word, pc + 1, fuel - 1)
                };
            }
            macro_rules! dispatch {
                ($($row:literal: $bits:literal),*) => {
                    with_phrases!(dispatch @rows [$($row: $bits [D A M MD AM AD] [TEST D_TEST])*]
                        [1 2 3 4 5 6 7])
                };
                (@rows [$($row:literal: $bits:literal [$($plain:ident)*] [$($test:ident)*])*]
                    [$($jump:literal)*] $($number:literal: [$($text:literal)*])*) => {
                    match op.kind {
                        $(Phrase::<$number>::KIND => {$({
                            const WORD: u16 = phrases::encode($text);
                            if Word(WORD).is_constant() {
                                (a, pc, fuel) = (ops[usize::from(pc)].get().word, pc + 1, fuel - 1);
                            } else {
                                execute!(WORD, Word(WORD).condition());
                            }
                        })*})*
                        $($(
                            Kind::<$row, $plain>::ALONE => {
                                execute!($bits << 6 | DESTINATIONS[$plain as usize], 0)
                            }
                            Kind::<$row, $plain>::FOLDED => {
                                load_a!();
                                execute!($bits << 6 | DESTINATIONS[$plain as usize], 0)
                            }
                        )*)*
                        $($(
                            Kind::<$row, $test>::ALONE | Kind::<$row, $test>::FOLDED => {
                                if op.kind == Kind::<$row, $test>::FOLDED {
                                    load_a!();
                                }
                                let jump = Word(ops[usize::from(pc)].get().word).condition();
                                execute!($bits << 6 | DESTINATIONS[$test as usize], jump)
                            }
                        )*)*
                        $(
                            Kind::<JUMP_ON_D, $jump>::ALONE => execute!(0x0C << 6, $jump),
                            Kind::<JUMP_ON_D, $jump>::FOLDED => {
                                load_a!();
                                execute!(0x0C << 6, $jump)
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
                                execute!(op.word, Word(op.word).condition());
                            }
                        }
                        _ => break 'run,
                    }
                };
            }
            with_computations!(dispatch);
        }
        machine.registers = Registers { a, d, pc: pc & ADDRESS_MASK };
        machine.cycles = until - fuel;
    }
}

#[cold]
fn skip_countdown(program: &Program, registers: &mut Registers, ram: &mut Ram, budget: u64) -> u64 {
    Countdown::at(program, registers.pc).map_or(0, |wait| wait.skip(registers, ram, budget))
}
