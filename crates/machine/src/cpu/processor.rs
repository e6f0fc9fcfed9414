//! A user's processor in the computer, alone or in step with ours.

use std::fmt;

use hack_asm::Compute;
use hack_platform::device::Request;
use hack_platform::{ADDRESS_MASK, KEYBOARD};

use crate::circuit::{Circuit, Formula, Slot};
use crate::cpu::program::Program;
use crate::cpu::state::{CpuState, Ram, Registers};
use crate::cpu::word::{Word, alu};
use crate::{Engine, Fault, Stop};

/// The slots of a [`Processor`]'s formulas. Its flip-flops follow them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProcessorPin {
    Instruction,
    InM,
    Reset,
    OutM,
    WriteM,
    AddressM,
    Pc,
    /// The `DRegister` part, which is no pin.
    D,
}

use ProcessorPin::*;

impl ProcessorPin {
    pub const INPUTS: [Self; 3] = [Instruction, InM, Reset];
    pub const OUTPUTS: [Self; 5] = [OutM, WriteM, AddressM, Pc, D];
    const COUNT: usize = Self::INPUTS.len() + Self::OUTPUTS.len();

    pub fn slot(self) -> Slot {
        self as Slot
    }

    pub fn name(self) -> &'static str {
        ["instruction", "inM", "reset", "outM", "writeM", "addressM", "pc", "DRegister"]
            [self as usize]
    }
}

/// A chip with the pins of the book's CPU.
#[derive(Clone, Debug)]
pub struct Processor {
    /// Gives all the outputs, and then moves the flip-flops on.
    pub cycle: Formula,
    /// For a run alone: gives `pc`, `addressM` and D from the flip-flops. Without it the run is in
    /// step with our processor, which supplies those, and ends where the two differ.
    pub addresses: Option<Formula>,
    /// Whether it has a `DRegister`.
    pub shows_d: bool,
}

/// An instruction that has been run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Step {
    pub pc: u16,
    pub word: u16,
}

/// The first output of a user's processor that is not what ours gives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// The instruction during which it shows, or for `pc` and `addressM` after which.
    pub step: Step,
    pub is_after: bool,
    pub pin: ProcessorPin,
    pub found: u16,
    pub expected: u16,
    /// What ours had in A and D before that instruction.
    pub a: u16,
    pub d: u16,
    /// The instruction since which the `DRegister` has been wrong, with its value then and ours.
    pub wrong_d: Option<(Step, u16, u16)>,
}

impl fmt::Display for Step {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Step { pc, word } = *self;
        match Compute::from_word(word) {
            _ if Word(word).is_constant() => write!(out, "`@{word}`"),
            Some(compute) => write!(out, "`{compute}`"),
            None => write!(out, "the instruction {word:016b}"),
        }?;
        write!(out, " at ROM[{pc}]")
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (when, pin) = (if self.is_after { "after" } else { "during" }, self.pin.name());
        let [found, expected] = [self.found, self.expected].map(|word| word as i16);
        let step = self.step;
        write!(
            out,
            "your CPU differs from ours {when} {step}: `{pin}` is {found} and should be {expected}"
        )
    }
}

/// All of [`Gates`] that running changes.
#[derive(Clone, Default)]
pub(crate) struct GatesState {
    slots: Vec<u16>,
    /// The registers before the last instruction, and that instruction.
    last: Option<(Registers, Word)>,
    wrong_d: Option<(Step, u16, u16)>,
    pub difference: Option<Box<Difference>>,
}

pub(crate) struct Gates {
    cycle: Circuit,
    addresses: Option<Circuit>,
    shows_d: bool,
    pub state: GatesState,
}

fn read(ram: &Ram, registers: Registers, key: u16) -> u16 {
    ram.get(usize::from(registers.a & ADDRESS_MASK)).copied().unwrap_or(key)
}

impl Gates {
    pub fn new(processor: &Processor, engine: Engine) -> Self {
        let circuit = |formula: &Formula| Circuit::new(formula.clone(), engine);
        let slots = vec![0; processor.cycle.slots().max(ProcessorPin::COUNT)];
        Self {
            cycle: circuit(&processor.cycle),
            addresses: processor.addresses.as_ref().map(circuit),
            shows_d: processor.shows_d,
            state: GatesState { slots, ..GatesState::default() },
        }
    }

    pub fn reset(&mut self, registers: &mut Registers) {
        self.state = GatesState { slots: vec![0; self.state.slots.len()], ..GatesState::default() };
        self.show_addresses(registers);
    }

    pub fn flip_flops(&self) -> &[u16] {
        &self.state.slots[ProcessorPin::COUNT..]
    }

    /// Tells whether the flip-flops were as they are now.
    pub fn go_back_to(&mut self, earlier: GatesState) -> bool {
        let later = std::mem::replace(&mut self.state, earlier);
        later.slots[ProcessorPin::COUNT..] == *self.flip_flops()
    }

    /// Runs to cycle `until`, or to a word that the machine must look at first.
    pub fn run(&mut self, program: &Program, state: &mut CpuState, until: u64) {
        let (mut registers, mut cycles, key) = (state.registers, state.cycles, state.input.key());
        while cycles < until && self.state.difference.is_none() {
            let word = program.word(registers.pc);
            let is_outside_ram = registers.a >= KEYBOARD && !word.is_constant() && word.uses_m();
            if is_outside_ram || program.needs_care(registers.pc) {
                break;
            }
            cycles += u64::from(self.step(&mut registers, word, &mut state.ram, key));
        }
        (state.registers, state.cycles) = (registers, cycles);
    }

    /// Runs `word`. False if an output differs, and then RAM and the registers are as they were.
    #[inline(always)]
    pub fn step(&mut self, registers: &mut Registers, word: Word, ram: &mut Ram, key: u16) -> bool {
        let m = read(ram, *registers, key);
        let [out, writes, address, pc, d] = self.clock(word, m);
        if self.addresses.is_some() {
            if let Some(cell) = ram.get_mut(usize::from(address)) {
                *cell = if writes != 0 { out } else { m };
            }
            self.show_addresses(registers);
            return true;
        }
        let should_write = !word.is_constant() & word.writes_m();
        let should_out =
            alu(word.control(), registers.d, if word.reads_m() { m } else { registers.a });
        let expected = [registers.pc, registers.a & ADDRESS_MASK, should_write.into(), should_out];
        // `outM` may be anything while it is not written.
        let found = [pc, address, writes, if should_write { out } else { should_out }];
        if self.shows_d & (d != registers.d) | self.state.wrong_d.is_some() {
            self.follow_d(d, registers.d);
        }
        let differs = |pin: usize| found[pin] ^ expected[pin];
        if differs(0) | differs(1) | differs(2) | differs(3) != 0 {
            self.differ(*registers, word, found, expected);
            return false;
        }
        self.state.last = Some((*registers, word));
        registers.step(word, ram, key);
        true
    }

    #[inline(always)]
    fn clock(&mut self, word: Word, m: u16) -> [u16; ProcessorPin::OUTPUTS.len()] {
        let slots = &mut self.state.slots[..];
        (slots[Instruction as usize], slots[InM as usize]) = (word.0, m);
        self.cycle.run(slots);
        let pin = |pin: ProcessorPin| slots[pin as usize];
        [pin(OutM), pin(WriteM), pin(AddressM), pin(Pc), pin(D)]
    }

    /// A processor that runs alone says where the computer is.
    #[inline(always)]
    fn show_addresses(&mut self, registers: &mut Registers) {
        if let Some(addresses) = &mut self.addresses {
            addresses.run(&mut self.state.slots);
            let pin = |pin: ProcessorPin| self.state.slots[pin as usize];
            *registers = Registers { a: pin(AddressM), d: pin(D), pc: pin(Pc) & ADDRESS_MASK };
        }
    }

    #[cold]
    fn follow_d(&mut self, found: u16, expected: u16) {
        let since = self.state.last.map(|(before, word)| Step { pc: before.pc, word: word.0 });
        let first = self.state.wrong_d.or(since.map(|step| (step, found, expected)));
        self.state.wrong_d = first.filter(|_| found != expected);
    }

    #[cold]
    fn differ(&mut self, registers: Registers, word: Word, found: [u16; 4], expected: [u16; 4]) {
        let pins = [Pc, AddressM, WriteM, OutM].into_iter().zip(found.into_iter().zip(expected));
        let Some((pin, (found, expected))) = pins.into_iter().find(|(_, it)| it.0 != it.1) else {
            return;
        };
        let cause = self.state.last.filter(|_| matches!(pin, Pc | AddressM));
        let (Registers { a, d, pc }, word) = cause.unwrap_or((registers, word));
        let (step, is_after, wrong_d) =
            (Step { pc, word: word.0 }, cause.is_some(), self.state.wrong_d);
        let difference = Difference { step, is_after, pin, found, expected, a, d, wrong_d };
        self.state.difference = Some(Box::new(difference));
    }

    /// Whether no difference has been found, not even in the `pc` and `addressM` that the last
    /// instruction has left. Those would else show only while `word` runs, which it may never do.
    pub fn agrees(&mut self, registers: Registers, word: Word, ram: &Ram, key: u16) -> bool {
        if self.addresses.is_none() && self.state.difference.is_none() {
            let [_, _, address, pc, _] = self.peek(word, read(ram, registers, key));
            let expected = [registers.pc, registers.a & ADDRESS_MASK, 0, 0];
            self.differ(registers, word, [pc, address, 0, 0], expected);
        }
        self.state.difference.is_none()
    }

    pub fn stop(&self) -> Option<Stop> {
        self.state.difference.clone().map(Fault::Processor).map(Stop::Fault)
    }

    /// The request that the processor would make, with `key` on the keyboard.
    pub fn would_request(
        &mut self,
        at: Registers,
        word: Word,
        ram: &Ram,
        key: u16,
    ) -> Option<Request> {
        (at.a & ADDRESS_MASK == KEYBOARD).then_some(())?;
        let [out, writes, ..] = self.peek(word, key);
        Request::at(ram, out).filter(|_| writes != 0)
    }

    /// The outputs, with no clock.
    fn peek(&mut self, word: Word, m: u16) -> [u16; ProcessorPin::OUTPUTS.len()] {
        let before = self.state.slots.clone();
        let outputs = self.clock(word, m);
        self.state.slots = before;
        outputs
    }
}
