//! One round of an endless loop on the CPU, word by word.

use std::collections::BTreeMap;

use hack_machine::{Cpu, Engine, Machine, Word};
use hack_platform::{ADDRESS_MASK, HEAP, SCRATCH, SCREEN, SP, STACK};

/// A longer round is not followed. This allows 256 instructions for each value of a counter.
const LONGEST_ROUND: u64 = 1 << 24;
/// The top of the stack is within so many words of SP.
const TOP_WORDS: u16 = 2;

/// Where control went from one word.
#[derive(Clone, Copy, Default)]
pub(crate) struct Exits {
    pub went_on: bool,
    pub jumped: bool,
}

#[derive(Default)]
pub(crate) struct Round {
    pub cycles: u64,
    /// By ROM address.
    pub words: BTreeMap<u16, Exits>,
    pub writes_screen: bool,
    pub writes_stack: bool,
    /// Whether it uses SP or the scratch registers of a VM translator.
    pub uses_registers: bool,
    /// Whether it uses any RAM but those and the top of the stack.
    pub uses_data: bool,
}

impl Round {
    /// Runs a copy of `cpu` until it is back in the same state. There is none
    /// for a loop that changes the screen, which may be all that it is for.
    pub fn of(cpu: &Cpu) -> Option<Round> {
        let rom = cpu.rom();
        let mut copy = Cpu::with_engine(rom, Engine::Interpreter);
        copy.ram_mut().copy_from_slice(cpu.ram());
        copy.set_pc(cpu.pc());
        copy.set_a(cpu.a());
        copy.set_d(cpu.d());
        let mut words = vec![None::<Exits>; rom.len()];
        let (mut round, mut changed_cells) = (Round::default(), 0);
        while round.cycles == 0 || changed_cells != 0 || copy.hidden_state() != cpu.hidden_state() {
            let (pc, address) = (copy.pc(), copy.a() & ADDRESS_MASK);
            let cell = |cpu: &Cpu| cpu.ram().get(usize::from(address)).copied();
            round.note_access(Word(*rom.get(usize::from(pc))?), address, copy.word(SP.into()));
            let before = cell(&copy);
            copy.run(1);
            round.cycles += 1;
            if address >= SCREEN && cell(&copy) != before || round.cycles > LONGEST_ROUND {
                return None;
            }
            changed_cells += i32::from(before == cell(cpu)) - i32::from(cell(&copy) == cell(cpu));
            let exits = words[usize::from(pc)].get_or_insert_default();
            *if copy.pc() == pc + 1 { &mut exits.went_on } else { &mut exits.jumped } = true;
        }
        round.words = (0..).zip(words).filter_map(|(pc, exits)| Some((pc, exits?))).collect();
        Some(round)
    }

    fn note_access(&mut self, word: Word, address: u16, stack_pointer: u16) {
        if word.is_constant() || !word.uses_m() {
            return;
        }
        self.writes_screen |= word.writes_m() && address >= SCREEN;
        match address {
            _ if address == SP.into() || SCRATCH.contains(&address) => self.uses_registers = true,
            STACK..HEAP if address.abs_diff(stack_pointer) <= TOP_WORDS => {
                self.writes_stack |= word.writes_m();
            }
            _ => self.uses_data = true,
        }
    }
}
