//! Loops that only count down, as waits do. Their turns are skipped by arithmetic.

use hack_platform::KEYBOARD;

use crate::cpu::phrases::encode;
use crate::cpu::program::Program;
use crate::cpu::state::{Ram, Registers};
use crate::cpu::word::Word;
use crate::cpu::word::condition::{ABOVE, NOT_BELOW, NOT_EQUAL};

const DECREMENT_D: u16 = encode("D=D-1");
const DECREMENT_M: u16 = encode("M=M-1");
const DECREMENT_MD: u16 = encode("MD=M-1");
const LOAD_D: u16 = encode("D=M");
const TEST_D: u16 = encode("D");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Countdown {
    /// The RAM word that counts; D where there is none.
    pub cell: Option<u16>,
    words: u16,
    condition: u8,
}

impl Countdown {
    /// The countdown whose first word is at `head`.
    pub fn at(program: &Program, head: u16) -> Option<Countdown> {
        let code = &program.words()[usize::from(head)..];
        let (cell, words, test) = match *code {
            [DECREMENT_D, target, ..] if target == head => (None, 3, TEST_D),
            [cell, DECREMENT_MD, target, ..] if target == head => (Some(cell), 4, TEST_D),
            [cell, DECREMENT_M, LOAD_D, target, ..] if target == head => (Some(cell), 5, TEST_D),
            [target, ..] if target == head => (None, 2, DECREMENT_D),
            // A turn of one word, which relies on A.
            [word, ..] if Word(word).without_jump() == DECREMENT_D => (None, 1, DECREMENT_D),
            _ => return None,
        };
        let last = Word(*code.get(usize::from(words) - 1)?);
        let condition = last.condition();
        let counts = last.without_jump() == test
            && matches!(condition, ABOVE | NOT_BELOW | NOT_EQUAL)
            && cell.is_none_or(|cell| cell < KEYBOARD)
            && !(head..head + words).any(|pc| program.needs_care(pc));
        counts.then_some(Countdown { cell, words, condition })
    }

    /// Skips the turns that come back to the head, within `budget`. Gives the cycles skipped.
    pub fn skip(self, registers: &mut Registers, ram: &mut Ram, budget: u64) -> u64 {
        if self.words == 1 && registers.a != registers.pc {
            return 0;
        }
        let count = self.cell.map_or(registers.d, |cell| ram[usize::from(cell)]);
        let first = count.wrapping_sub(1);
        let turns = match self.condition {
            NOT_EQUAL => first,
            _ if (first as i16) < 0 => 0,
            ABOVE => first,
            _ => first + 1,
        };
        let turns = u64::from(turns).min(budget / u64::from(self.words));
        if turns > 0 {
            (registers.a, registers.d) = (registers.pc, count.wrapping_sub(turns as u16));
            if let Some(cell) = self.cell {
                ram[usize::from(cell)] = registers.d;
            }
        }
        turns * u64::from(self.words)
    }
}
