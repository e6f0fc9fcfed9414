//! Runs VM code as it is, in the book's RAM layout, whatever its size and count of statics.
//!
//! Time is estimated: a command counts as one cycle, about what it takes once optimised, and our
//! own `Sys.delay` counts as its milliseconds at the clock.
//!
//! ```
//! use hack_vm::interpreter::{Interpreter, Mode, Stop};
//!
//! let text = "function Sys.init 0\npush constant 7\npop static 0\npush constant 0\nreturn";
//! let modules = vec![hack_vm::parse(Default::default(), "Sys", text).unwrap()];
//! let mut vm = Interpreter::new(&hack_vm::Program { modules }, Mode::Run, 25_000_000).unwrap();
//! assert_eq!(vm.run(u64::MAX), Stop::Halted);
//! assert_eq!(vm.ram()[16], 7);
//! ```

mod blocks;
mod checker;
mod code;
mod fault;
mod keys;
mod machine;
mod memory_fault;
mod strict;
mod suspects;

use std::hash::{DefaultHasher, Hash, Hasher};

use hack_asm::debug::Hook;
use hack_asm::{HEAP, KEYBOARD};
use hack_source::{Diagnostic, Span};

use self::checker::Checker;
use self::code::{Code, Step};
pub use self::fault::Fault;
use self::keys::Keys;
use self::machine::{Exit, Machine};
pub use self::memory_fault::{Access, BlockHistory, LiveBlocks, MemoryFault, Misuse, Place};
use crate::{FRAME_WORDS, Program, STACK, Segment};

const SP: u8 = 0;
const LCL: u8 = 1;
const ARG: u8 = 2;
const THIS: u8 = 3;
const THAT: u8 = 4;
const TEMP: u16 = 5;
/// Addresses are 15 bits wide, as on the buses.
const ADDRESS_MASK: u16 = 0x7FFF;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// As the translated program runs.
    Run,
    /// As `Run`, with every use of the heap checked: see [`Fault::Memory`].
    Checked,
    /// As the course's VM emulator runs it: the user's `Sys.init` starts with no frame, segments
    /// are checked, and the keyboard's word can be written.
    Script,
}

/// Why a run ended. The next run goes on from there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// All the cycles asked for have run.
    Limit,
    /// A watched function has been entered, with these first two words at ARG.
    Called(Hook, [u16; 2]),
    /// `Sys.init` has returned or, with [`StopAt::idle`], the program is in an empty endless loop.
    Halted,
    /// There are no more commands.
    PastEnd,
    /// The command that has just run read the keyboard.
    KeyRead,
    /// The next command reads the keyboard, and the script is used up.
    KeysUsedUp,
    /// The next command uses this address past the keyboard. The next run does so as the hardware
    /// would.
    WildAddress(u16),
    Fault(Fault),
}

/// The stops that may be asked for. All are off at first, and may change between runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StopAt {
    /// [`Stop::Called`].
    pub hooks: bool,
    /// [`Stop::KeyRead`].
    pub key_read: bool,
    /// [`Stop::WildAddress`].
    pub wild_address: bool,
    /// [`Stop::Halted`] in a loop such as `while (true) {}`.
    pub idle: bool,
}

/// One line of a backtrace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame<'a> {
    pub function: &'a str,
    pub span: Option<Span>,
}

pub struct Interpreter {
    pub stop_at: StopAt,
    code: Code,
    mode: Mode,
    clock_hz: u64,
    machine: Machine,
    checker: Option<Checker>,
    keys: Keys,
    cycles: u64,
    /// What is left of a `Sys.delay`.
    waiting: u64,
    /// Whether the next step has given [`Stop::WildAddress`] already.
    reported_wild: bool,
    /// Whether the last stop is about the command that has just run, and not the next.
    is_past_cause: bool,
}

impl Interpreter {
    /// Loads `program`, to start in `Sys.init` or, with none, at its first command. It fails on
    /// [`link_errors`](crate::link_errors), and on some 33,000 statics.
    pub fn new(program: &Program, mode: Mode, clock_hz: u64) -> Result<Self, Vec<Diagnostic>> {
        let mut interpreter = Interpreter {
            stop_at: StopAt::default(),
            code: Code::new(program)?,
            mode,
            clock_hz,
            machine: Machine::default(),
            checker: None,
            keys: Keys::default(),
            cycles: 0,
            waiting: 0,
            reported_wild: false,
            is_past_cause: false,
        };
        interpreter.reset();
        Ok(interpreter)
    }

    /// Starts again, with RAM and all counts at zero. The keys stay.
    pub fn reset(&mut self) {
        self.machine = Machine { calls: vec![0; self.code.functions.len()], ..Machine::default() };
        (self.cycles, self.waiting, self.keys.reads, self.reported_wild) = (0, 0, 0, false);
        self.is_past_cause = false;
        self.checker = (self.mode == Mode::Checked).then(|| Checker::new(&self.code));
        let Machine { ram, pc, returns, .. } = &mut self.machine;
        ram[SP] = STACK;
        let Some(boot) = self.code.boot.map(|at| &self.code.functions[at]) else { return };
        *pc = boot.start;
        if self.mode != Mode::Script || boot.built_in {
            returns.push(self.code.halt());
            ram[STACK] = self.code.halt() as u16;
            (ram[ARG], ram[LCL], ram[SP]) = (STACK, STACK + FRAME_WORDS, STACK + FRAME_WORDS);
        }
    }

    /// Runs `max_cycles` more cycles, or fewer if something stops it.
    pub fn run(&mut self, max_cycles: u64) -> Stop {
        let mut left = max_cycles.min(u64::MAX - self.cycles);
        let end = self.cycles + left;
        let stop = loop {
            let waited = self.waiting.min(left);
            (self.waiting, left) = (self.waiting - waited, left - waited);
            if left == 0 {
                break Stop::Limit;
            }
            let stop = match self.mode {
                Mode::Run => self.advance(&mut left),
                Mode::Checked | Mode::Script => self.advance_inspected(&mut left),
            };
            if let Some(stop) = stop {
                break stop;
            }
        };
        self.cycles = end - left;
        self.is_past_cause = matches!(stop, Stop::Called(..) | Stop::KeyRead);
        stop
    }

    /// Runs one step, with the checks of the mode.
    fn advance_inspected(&mut self, left: &mut u64) -> Option<Stop> {
        let fault = match &mut self.checker {
            Some(checker) => checker.inspect(&self.code, &self.machine).err().map(Fault::Memory),
            None => strict::inspect(&self.code, &self.machine),
        };
        if let Some(fault) = fault {
            return Some(Stop::Fault(fault));
        }
        let mut unspent = 1;
        let stop = self.advance(&mut unspent);
        *left -= 1 - unspent;
        stop
    }

    /// Runs plain steps, and then at most one other.
    fn advance(&mut self, left: &mut u64) -> Option<Stop> {
        match self.machine.sprint(&self.code.steps, left) {
            Exit::Spent => None,
            Exit::Spun => self.stop_at.idle.then_some(Stop::Halted),
            Exit::Hooked => {
                let hook =
                    self.code.function_at(self.machine.pc)?.hook.filter(|_| self.stop_at.hooks)?;
                let ram = &self.machine.ram;
                Some(Stop::Called(hook, [0, 1].map(|index| ram[ram[ARG].wrapping_add(index)])))
            }
            Exit::Overflow => Some(Stop::Fault(Fault::StackOverflow)),
            Exit::Underflow => Some(Stop::Fault(Fault::StackUnderflow)),
            Exit::BrokenFrame => Some(Stop::Fault(Fault::BrokenFrame)),
            Exit::Unusual => {
                let reads = self.keys.reads;
                if let Err(stop) = self.unusual_step() {
                    return Some(stop);
                }
                (self.machine.pc, *left, self.reported_wild) =
                    (self.machine.pc + 1, *left - 1, false);
                (self.stop_at.key_read && self.keys.reads != reads).then_some(Stop::KeyRead)
            }
        }
    }

    fn unusual_step(&mut self) -> Result<(), Stop> {
        match self.code.steps[self.machine.pc as usize] {
            Step::PushBased { base, index } => {
                let (address, sp) = (self.address(base, index)?, self.machine.ram[SP]);
                if sp >= HEAP {
                    return Err(Stop::Fault(Fault::StackOverflow));
                }
                self.machine.ram[sp] = match address {
                    ..KEYBOARD => self.machine.ram[address],
                    _ => self.keys.read().ok_or(Stop::KeysUsedUp)?,
                };
                self.machine.ram[SP] = sp + 1;
            }
            Step::PopBased { base, index } => match (self.address(base, index)?, self.pop()?) {
                (address @ ..KEYBOARD, value) => self.machine.ram[address] = value,
                (_, value) if self.mode == Mode::Script => self.keys.hold(value),
                _ => {}
            },
            Step::Delay => {
                let milliseconds = u64::try_from(self.pop()? as i16).unwrap_or(0);
                self.waiting = milliseconds.saturating_mul(self.clock_hz) / 1000;
            }
            Step::CallMissing(name) => {
                return Err(Stop::Fault(Fault::Missing(self.code.missing[name as usize].clone())));
            }
            Step::RunOn => return Err(self.run_on()),
            Step::Halt => return Err(Stop::Halted),
            _ => return Err(Stop::PastEnd),
        }
        Ok(())
    }

    /// Our OS is not the user's next function: their code has simply ended.
    fn run_on(&self) -> Stop {
        let at = |pc| self.code.function_at(pc).is_some_and(|function| function.built_in);
        if self.machine.returns.is_empty() && at(self.machine.pc + 1) {
            Stop::PastEnd
        } else {
            Stop::Fault(Fault::NoReturn)
        }
    }

    fn address(&mut self, base: u8, index: u16) -> Result<u16, Stop> {
        let address = self.machine.ram[base].wrapping_add(index);
        if address > KEYBOARD && self.stop_at.wild_address && !self.reported_wild {
            self.reported_wild = true;
            return Err(Stop::WildAddress(address));
        }
        Ok(address & ADDRESS_MASK)
    }

    fn pop(&mut self) -> Result<u16, Stop> {
        let ram = &mut self.machine.ram;
        if ram[SP] <= STACK {
            return Err(Stop::Fault(Fault::StackUnderflow));
        }
        ram[SP] -= 1;
        Ok(ram[ram[SP]])
    }

    /// Commands run so far, and the cycles that waits stand for.
    pub fn cycles(&self) -> u64 {
        self.cycles
    }

    /// Words 0 to 24575: the screen is in it, the keyboard is not.
    pub fn ram(&self) -> &[u16] {
        &self.machine.ram.0[..usize::from(KEYBOARD)]
    }

    pub fn ram_mut(&mut self) -> &mut [u16] {
        &mut self.machine.ram.0[..usize::from(KEYBOARD)]
    }

    /// What the next read of the keyboard would give.
    pub fn key(&self) -> u16 {
        self.keys.upcoming()
    }

    /// Holds a key down (0 for none), in place of any script.
    pub fn set_key(&mut self, code: u16) {
        self.keys.hold(code);
    }

    /// Gives each code to its count of reads. The read after them gives [`Stop::KeysUsedUp`].
    pub fn set_key_script(&mut self, script: impl IntoIterator<Item = (u16, u64)>) {
        self.keys.play(script);
    }

    /// Reads of the keyboard so far, those of addresses past it included.
    pub fn key_reads(&self) -> u64 {
        self.keys.reads
    }

    /// The calls under way, innermost first.
    pub fn backtrace(&self) -> impl Iterator<Item = Frame<'_>> {
        // A wrong read is reported later in its expression, but at its own place.
        let read = self.checker.as_ref().and_then(|checker| checker.suspects.first_read());
        let innermost = read.unwrap_or(self.machine.pc - u32::from(self.is_past_cause));
        let callers = self.code.calls(&self.machine).skip(1);
        std::iter::once(innermost).chain(callers).filter_map(|pc| self.code.frame(pc))
    }

    /// The heap's blocks by the call that made them, the most words first. Only [`Mode::Checked`]
    /// knows them.
    pub fn live_blocks(&self) -> Option<Vec<LiveBlocks>> {
        self.checker.as_ref().map(|checker| checker.live_blocks(&self.code))
    }

    /// Each function that has been called, and how often.
    pub fn call_counts(&self) -> impl Iterator<Item = (&str, u64)> {
        let names = self.code.functions.iter().map(|function| function.name.as_str());
        names.zip(self.machine.calls.iter().copied()).filter(|&(_, calls)| calls > 0)
    }

    /// Whether the next command is of a built-in module.
    pub fn in_built_in(&self) -> bool {
        self.code.function_at(self.machine.pc).is_some_and(|function| function.built_in)
    }

    /// Whether the next command is a `return`.
    pub fn is_at_return(&self) -> bool {
        self.code.steps[self.machine.pc as usize] == Step::Return
    }

    /// If the next command is a `pop pointer` at which the course's emulator stops: the segment
    /// that it sets, and the value.
    pub fn stray_pointer(&self) -> Option<(Segment, u16)> {
        strict::stray_pointer(&self.code, &self.machine)
    }

    /// How many commands of its function come before the next one, labels aside.
    pub fn place_in_function(&self) -> u32 {
        let pc = self.machine.pc;
        self.code.function_at(pc).map_or(0, |function| pc - function.start)
    }

    /// Goes on at a command of the program, counted from 0 with the labels, if it has so many.
    pub fn go_to(&mut self, command: usize) -> Option<()> {
        self.machine.pc = *self.code.places.get(command)?;
        Some(())
    }

    /// A hash of the state that is not in [`Interpreter::ram`].
    pub fn hidden_state(&self) -> u64 {
        let spare_statics = &self.machine.ram.0[self.code.spare_statics.clone()];
        hash((self.machine.pc, &self.machine.returns, self.waiting, spare_statics))
    }

    /// Equal for two interpreters that take the same cycles over the same keys.
    pub fn fingerprint(&self) -> u64 {
        hash((&self.code.steps, self.clock_hz))
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
