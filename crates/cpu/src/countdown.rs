//! Loops that only count down, as waits do. Their turns are skipped by arithmetic.

use crate::KEYBOARD;
use crate::machine::{Ram, Registers};
use crate::program::Program;
use crate::word::condition::{ABOVE, NOT_BELOW, NOT_EQUAL};

const DECREMENT_D: u16 = 0xE390; // D=D-1
const DECREMENT_M: u16 = 0xFC88; // M=M-1
const DECREMENT_MD: u16 = 0xFC98; // MD=M-1
const LOAD_D: u16 = 0xFC10; // D=M
const TEST_D: u16 = 0xE300; // D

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
            [word, ..] if word & !7 == DECREMENT_D => (None, 1, DECREMENT_D),
            _ => return None,
        };
        let last = *code.get(usize::from(words) - 1)?;
        let condition = (last & 7) as u8;
        let counts = last & !7 == test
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
