//! The one interface to every engine.

use crate::idle::{Period, Search, find_period};
use crate::interpreter::{Interpreter, Waits};
#[cfg(feature = "jit")]
use crate::jit::Jit;
use crate::keyboard::KeyRun;
use crate::machine::{Machine, Registers};
use crate::program::Program;
use crate::stop::{Observer, Stop, StopAt};
use crate::word::Word;
use crate::{ADDRESS_MASK, SCREEN};

/// How instructions are run. Nothing but speed tells the engines apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    Interpreter,
    /// Starts on the interpreter, while another thread compiles the hot code. Without the `jit`
    /// feature, or where executable memory is refused, it stays on the interpreter.
    #[default]
    Jit,
    /// The JIT, compiling on the calling thread from the first cycles on, so that tests reach
    /// native code soon and in the same way each time.
    #[doc(hidden)]
    EagerJit,
}

/// Which stops the next word has caused already, and so must not cause again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Reported {
    #[default]
    Nothing,
    Breakpoint,
    WildAddress,
}

/// A Hack computer with its ROM loaded.
pub struct Cpu {
    pub stop_at: StopAt,
    program: Program,
    machine: Machine,
    interpreter: Interpreter,
    #[cfg(feature = "jit")]
    jit: Option<Jit>,
    reported: Reported,
    search: Search,
}

impl Cpu {
    /// A computer that holds zeros, on the fastest engine. Words past the 32,768th are left out.
    pub fn new(rom: &[u16]) -> Cpu {
        Cpu::with_engine(rom, Engine::default())
    }

    #[cfg_attr(not(feature = "jit"), expect(unused_variables))]
    pub fn with_engine(rom: &[u16], engine: Engine) -> Cpu {
        let program = Program::new(rom);
        Cpu {
            stop_at: StopAt::default(),
            interpreter: Interpreter::new(),
            program,
            machine: Machine::default(),
            #[cfg(feature = "jit")]
            jit: (engine != Engine::Interpreter).then(|| Jit::new(engine == Engine::EagerJit)),
            reported: Reported::Nothing,
            search: Search::after(0),
        }
    }

    /// Zeroes the registers, RAM and both counts. The ROM, its compiled code, the breakpoints
    /// and the keys stay.
    pub fn reset(&mut self) {
        self.machine.registers = Registers::default();
        self.machine.ram.fill(0);
        (self.machine.cycles, self.machine.keyboard.reads) = (0, 0);
        (self.reported, self.search) = (Reported::Nothing, Search::after(0));
    }

    pub fn a(&self) -> u16 {
        self.machine.registers.a
    }

    pub fn d(&self) -> u16 {
        self.machine.registers.d
    }

    pub fn pc(&self) -> u16 {
        self.machine.registers.pc
    }

    pub fn set_a(&mut self, value: u16) {
        self.machine.registers.a = value;
        self.reported = self.reported.min(Reported::Breakpoint);
    }

    pub fn set_d(&mut self, value: u16) {
        self.machine.registers.d = value;
    }

    /// Takes the low 15 bits.
    pub fn set_pc(&mut self, address: u16) {
        self.machine.registers.pc = address & ADDRESS_MASK;
        self.reported = Reported::Nothing;
    }

    /// Words 0 to 24575: the screen is in it, the keyboard is not.
    pub fn ram(&self) -> &[u16] {
        &self.machine.ram[..]
    }

    pub fn ram_mut(&mut self) -> &mut [u16] {
        &mut self.machine.ram[..]
    }

    /// The 8,192 words of the screen.
    pub fn screen(&self) -> &[u16] {
        &self.machine.ram[usize::from(SCREEN)..]
    }

    /// All 32,768 words.
    pub fn rom(&self) -> &[u16] {
        self.program.words()
    }

    /// Changes one word, which counts as loaded from now on. Takes the address's low 15 bits.
    pub fn set_rom(&mut self, address: u16, word: u16) {
        self.program.set_word(address & ADDRESS_MASK, word);
        self.forget_program();
    }

    /// Instructions run so far.
    pub fn cycles(&self) -> u64 {
        self.machine.cycles
    }

    pub fn set_cycles(&mut self, cycles: u64) {
        (self.machine.cycles, self.search) = (cycles, Search::after(cycles));
    }

    /// What the next read of the keyboard would give.
    pub fn key(&self) -> u16 {
        self.machine.keyboard.upcoming().code
    }

    /// Holds a key down (0 for none), in place of any script.
    pub fn set_key(&mut self, code: u16) {
        self.machine.keyboard.hold(code);
    }

    /// Gives these keys to the next reads. The read after them gives [`Stop::KeysUsedUp`].
    pub fn set_key_script(&mut self, script: impl IntoIterator<Item = KeyRun>) {
        self.machine.keyboard.play(script);
    }

    /// Reads of the keyboard so far, those of addresses past it included.
    pub fn key_reads(&self) -> u64 {
        self.machine.keyboard.reads
    }

    /// Replaces the breakpoints. Compiled code is thrown away, so set them once.
    pub fn set_breakpoints(&mut self, addresses: impl IntoIterator<Item = u16>) {
        self.program.set_breakpoints(addresses);
        self.forget_program();
    }

    fn forget_program(&mut self) {
        self.interpreter.forget();
        #[cfg(feature = "jit")]
        if let Some(jit) = &mut self.jit {
            jit.forget();
        }
    }

    /// How many of the cycles so far ran as native code.
    #[doc(hidden)]
    pub fn native_cycles(&self) -> u64 {
        #[cfg(feature = "jit")]
        if let Some(jit) = &self.jit {
            return jit.native_cycles;
        }
        0
    }

    /// Runs `max_cycles` more instructions, or fewer if something stops it.
    pub fn run(&mut self, max_cycles: u64) -> Stop {
        self.drive(max_cycles, &mut (), Waits::Skip, |cpu, _, until| cpu.run_fastest(until))
    }

    /// As [`Cpu::run`], on the interpreter and with no loop skipped.
    pub fn run_traced(&mut self, max_cycles: u64, observer: &mut impl Observer) -> Stop {
        self.drive(max_cycles, observer, Waits::Run, |cpu, observer, until| {
            let on_jump = |from, to, cycle, ram: &[u16]| {
                observer.jump(from, to, cycle, ram);
                true
            };
            cpu.interpreter.run(&cpu.program, &mut cpu.machine, until, Waits::Run, on_jump);
        })
    }

    fn run_fastest(&mut self, until: u64) {
        #[cfg(feature = "jit")]
        if let Some(jit) = &mut self.jit {
            self.machine.keyboard.stops_the_run = self.stop_at.key_read;
            return jit.run(&self.interpreter, &self.program, &mut self.machine, until);
        }
        self.interpreter.run_unwatched(&self.program, &mut self.machine, until);
    }

    /// Lets `engine` run as far as it can, and steps over each word that it leaves.
    fn drive<O: Observer>(
        &mut self,
        max_cycles: u64,
        observer: &mut O,
        waits: Waits,
        engine: impl Fn(&mut Cpu, &mut O, u64),
    ) -> Stop {
        let end = self.machine.cycles.saturating_add(max_cycles);
        while self.machine.cycles < end {
            let start = self.machine.cycles;
            let until = end.min(self.search.cycle);
            if start < until {
                engine(self, observer, until);
            }
            if self.machine.cycles > start {
                self.reported = Reported::Nothing;
            }
            if self.machine.cycles < end {
                let due = self.machine.cycles >= self.search.cycle
                    || self.program.is_halt_loop(self.machine.registers.pc);
                if due && let Some(stop) = self.look_for_idle_loop(end, waits) {
                    return stop;
                }
            }
            if self.machine.cycles < end
                && let Some(stop) = self.step(observer)
            {
                return stop;
            }
        }
        Stop::Limit
    }

    fn look_for_idle_loop(&mut self, end: u64, waits: Waits) -> Option<Stop> {
        let period = (self.stop_at.idle || waits == Waits::Skip).then(|| self.find_period());
        let Some(period) = period.flatten() else {
            self.search = Search::after(self.machine.cycles);
            return None;
        };
        if self.stop_at.idle && period.key_reads == 0 {
            return Some(Stop::Halted);
        }
        if self.stop_at.idle && !self.machine.keyboard.is_scripted() {
            return Some(Stop::WaitingForKey);
        }
        if waits == Waits::Skip {
            self.skip(period, end);
        }
        let next = Search::after(self.machine.cycles);
        // The next run most likely starts in this loop, so it looks at once.
        let soon = !self.stop_at.idle && !self.stop_at.key_read && end < next.cycle;
        self.search = if soon { Search { cycle: end, ..self.search } } else { next };
        None
    }

    fn find_period(&mut self) -> Option<Period> {
        let (stop_at, keys) = (self.stop_at, self.machine.keyboard.upcoming());
        let interrupts = |registers: Registers, word: Word| {
            self.program.is_breakpoint(registers.pc)
                || stop_at.past_end && self.program.is_past_end(registers.pc)
                || stop_at.wild_address && registers.would_go_wild(word)
                || keys.reads == 0 && registers.would_read_key(word)
        };
        let reach = self.search.reach;
        find_period(
            &self.program,
            self.machine.registers,
            &mut self.machine.ram,
            keys.code,
            reach,
            interrupts,
        )
    }

    /// Passes over as many whole turns as fit before `end` and before the key changes.
    fn skip(&mut self, period: Period, end: u64) {
        let reads = if self.stop_at.key_read { 0 } else { self.machine.keyboard.upcoming().reads };
        let turns = (end - self.machine.cycles) / period.cycles;
        let turns = turns.min(reads.checked_div(period.key_reads).unwrap_or(u64::MAX));
        self.machine.cycles += turns * period.cycles;
        self.machine.keyboard.consume(turns * period.key_reads);
    }

    /// Runs one word with every check.
    fn step(&mut self, observer: &mut impl Observer) -> Option<Stop> {
        let Registers { a, pc, .. } = self.machine.registers;
        let word = self.program.word(pc);
        if self.stop_at.past_end && self.program.is_past_end(pc) {
            return Some(Stop::PastEnd);
        }
        if self.reported < Reported::Breakpoint && self.program.is_breakpoint(pc) {
            self.reported = Reported::Breakpoint;
            return Some(Stop::Breakpoint(pc));
        }
        if self.reported < Reported::WildAddress
            && self.stop_at.wild_address
            && self.machine.registers.would_go_wild(word)
        {
            self.reported = Reported::WildAddress;
            return Some(Stop::WildAddress { pc, address: a });
        }
        let (reads_key, keys) =
            (self.machine.registers.would_read_key(word), self.machine.keyboard.upcoming());
        if reads_key {
            if keys.reads == 0 {
                return Some(Stop::KeysUsedUp);
            }
            self.machine.keyboard.consume(1);
            observer.key_read(pc, self.machine.cycles);
        }
        let jumped = self.machine.registers.step(word, &mut self.machine.ram, keys.code);
        self.machine.cycles += 1;
        self.reported = Reported::Nothing;
        if jumped {
            observer.jump(
                pc,
                self.machine.registers.pc,
                self.machine.cycles,
                &self.machine.ram[..],
            );
        }
        (reads_key && self.stop_at.key_read).then_some(Stop::KeyRead)
    }
}
