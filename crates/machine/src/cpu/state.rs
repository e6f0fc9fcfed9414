//! The computer's state, and the meaning of one instruction.

use hack_platform::device::Request;
use hack_platform::{ADDRESS_MASK, KEYBOARD};

use crate::InputLog;
use crate::cpu::word::{Word, alu, holds};

pub(crate) type Ram = [u16; KEYBOARD as usize];

/// All that running changes.
pub(crate) struct CpuState {
    pub registers: Registers,
    pub ram: Box<Ram>,
    pub input: InputLog,
    pub cycles: u64,
    /// Whether native code must leave each read of the keyboard to the interpreter.
    #[cfg(feature = "jit")]
    pub stops_at_key_read: bool,
}

impl Default for CpuState {
    fn default() -> CpuState {
        CpuState {
            registers: Registers::default(),
            ram: Box::new([0; KEYBOARD as usize]),
            input: InputLog::default(),
            cycles: 0,
            #[cfg(feature = "jit")]
            stops_at_key_read: false,
        }
    }
}

#[cfg(feature = "jit")]
impl CpuState {
    /// A copy to run ahead on, for a guess at what the program will do.
    pub fn for_guessing(&self) -> CpuState {
        CpuState { ram: self.ram.clone(), input: self.input.for_guessing(), ..*self }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Registers {
    pub a: u16,
    pub d: u16,
    /// Always inside the ROM.
    pub pc: u16,
}

impl Registers {
    /// Runs `word`, with `key` on the keyboard, and tells whether it jumped.
    #[inline(always)]
    pub fn step(&mut self, word: Word, ram: &mut Ram, key: u16) -> bool {
        self.pc = (self.pc + 1) & ADDRESS_MASK;
        if word.is_constant() {
            self.a = word.0;
            return false;
        }
        let address = self.a & ADDRESS_MASK;
        let cell = ram.get_mut(usize::from(address));
        let y = if word.reads_m() { cell.as_deref().copied().unwrap_or(key) } else { self.a };
        let out = alu(word.control(), self.d, y);
        if let Some(cell) = cell.filter(|_| word.writes_m()) {
            *cell = out;
        }
        if word.writes_a() {
            self.a = out;
        }
        if word.writes_d() {
            self.d = out;
        }
        let jumps = holds(word.condition(), out);
        if jumps {
            self.pc = address;
        }
        jumps
    }

    pub fn would_read_key(self, word: Word) -> bool {
        !word.is_constant() && word.reads_m() && self.a & ADDRESS_MASK >= KEYBOARD
    }

    /// The address that `word` would write, if it writes M.
    pub fn would_write(self, word: Word) -> Option<u16> {
        (!word.is_constant() && word.writes_m()).then_some(self.a & ADDRESS_MASK)
    }

    /// The request that `word` would make, with `key` on the keyboard.
    #[inline]
    pub fn would_request(self, word: Word, ram: &Ram, key: u16) -> Option<Request> {
        self.would_write(word).filter(|&address| address == KEYBOARD)?;
        Request::at(ram, alu(word.control(), self.d, if word.reads_m() { key } else { self.a }))
    }

    pub fn would_go_wild(self, word: Word) -> bool {
        !word.is_constant() && word.uses_m() && self.a > KEYBOARD
    }
}
