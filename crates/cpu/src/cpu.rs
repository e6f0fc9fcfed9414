//! The one interface to every engine.

use crate::idle::{Period, Search, find_period};
use crate::keyboard::{KeyRun, Keyboard};
use crate::machine::{Ram, Registers};
use crate::stop::{Observer, Stop, StopAt};
use crate::word::Word;
use crate::{ADDRESS_MASK, KEYBOARD, ROM_WORDS, SCREEN};

/// How instructions are run. Nothing but speed tells the engines apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    Interpreter,
    /// Starts on the interpreter, while another thread compiles the hot code. Without the `jit`
    /// feature, or where executable memory is refused, it stays on the interpreter.
    #[default]
    Jit,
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
    rom: Vec<u16>,
    loaded: usize,
    breakpoints: Vec<bool>,
    registers: Registers,
    ram: Box<Ram>,
    keyboard: Keyboard,
    cycles: u64,
    reported: Reported,
    search: Search,
}

impl Cpu {
    /// A computer that holds zeros, on the fastest engine. Words past the 32,768th are left out.
    pub fn new(rom: &[u16]) -> Cpu {
        Cpu::with_engine(rom, Engine::default())
    }

    pub fn with_engine(rom: &[u16], _engine: Engine) -> Cpu {
        let loaded = rom.len().min(ROM_WORDS);
        let mut rom = rom.to_vec();
        rom.resize(ROM_WORDS, 0);
        Cpu {
            stop_at: StopAt::default(),
            rom,
            loaded,
            breakpoints: vec![false; ROM_WORDS],
            registers: Registers::default(),
            ram: Box::new([0; KEYBOARD as usize]),
            keyboard: Keyboard::default(),
            cycles: 0,
            reported: Reported::Nothing,
            search: Search::after(0),
        }
    }

    /// Zeroes the registers, RAM and both counts. The ROM, its compiled code, the breakpoints
    /// and the keys stay.
    pub fn reset(&mut self) {
        self.registers = Registers::default();
        self.ram.fill(0);
        (self.cycles, self.keyboard.reads) = (0, 0);
        (self.reported, self.search) = (Reported::Nothing, Search::after(0));
    }

    pub fn a(&self) -> u16 {
        self.registers.a
    }

    pub fn d(&self) -> u16 {
        self.registers.d
    }

    pub fn pc(&self) -> u16 {
        self.registers.pc
    }

    pub fn set_a(&mut self, value: u16) {
        self.registers.a = value;
        self.reported = self.reported.min(Reported::Breakpoint);
    }

    pub fn set_d(&mut self, value: u16) {
        self.registers.d = value;
    }

    /// Takes the low 15 bits.
    pub fn set_pc(&mut self, address: u16) {
        self.registers.pc = address & ADDRESS_MASK;
        self.reported = Reported::Nothing;
    }

    /// Words 0 to 24575: the screen is in it, the keyboard is not.
    pub fn ram(&self) -> &[u16] {
        &self.ram[..]
    }

    pub fn ram_mut(&mut self) -> &mut [u16] {
        &mut self.ram[..]
    }

    /// The 8,192 words of the screen.
    pub fn screen(&self) -> &[u16] {
        &self.ram[usize::from(SCREEN)..]
    }

    /// All 32,768 words.
    pub fn rom(&self) -> &[u16] {
        &self.rom
    }

    /// Changes one word, which counts as loaded from now on. Takes the address's low 15 bits.
    pub fn set_rom(&mut self, address: u16, word: u16) {
        let address = usize::from(address & ADDRESS_MASK);
        self.rom[address] = word;
        self.loaded = self.loaded.max(address + 1);
    }

    /// Instructions run so far.
    pub fn cycles(&self) -> u64 {
        self.cycles
    }

    pub fn set_cycles(&mut self, cycles: u64) {
        (self.cycles, self.search) = (cycles, Search::after(cycles));
    }

    /// What the next read of the keyboard would give.
    pub fn key(&self) -> u16 {
        self.keyboard.upcoming().code
    }

    /// Holds a key down (0 for none), in place of any script.
    pub fn set_key(&mut self, code: u16) {
        self.keyboard.hold(code);
    }

    /// Gives these keys to the next reads. The read after them gives [`Stop::KeysUsedUp`].
    pub fn set_key_script(&mut self, script: impl IntoIterator<Item = KeyRun>) {
        self.keyboard.play(script);
    }

    /// Reads of the keyboard so far, those of addresses past it included.
    pub fn key_reads(&self) -> u64 {
        self.keyboard.reads
    }

    /// Replaces the breakpoints. Compiled code is thrown away, so set them once.
    pub fn set_breakpoints(&mut self, addresses: impl IntoIterator<Item = u16>) {
        self.breakpoints.fill(false);
        for address in addresses {
            self.breakpoints[usize::from(address & ADDRESS_MASK)] = true;
        }
    }

    /// Runs `max_cycles` more instructions, or fewer if something stops it.
    pub fn run(&mut self, max_cycles: u64) -> Stop {
        self.drive(max_cycles, &mut (), true)
    }

    /// As [`Cpu::run`], on the interpreter and with no loop skipped.
    pub fn run_traced(&mut self, max_cycles: u64, observer: &mut impl Observer) -> Stop {
        self.drive(max_cycles, observer, false)
    }

    fn drive(&mut self, max_cycles: u64, observer: &mut impl Observer, may_skip: bool) -> Stop {
        let end = self.cycles.saturating_add(max_cycles);
        while self.cycles < end {
            if self.cycles >= self.search.cycle {
                match self.find_period() {
                    Some(period) if self.stop_at.idle && period.key_reads == 0 => {
                        return Stop::Halted;
                    }
                    Some(_) if self.stop_at.idle && !self.keyboard.is_scripted() => {
                        return Stop::WaitingForKey;
                    }
                    Some(period) if may_skip => self.skip(period, end),
                    _ => {}
                }
                self.search = Search::after(self.cycles);
            }
            while self.cycles < end.min(self.search.cycle) {
                if let Some(stop) = self.step(observer) {
                    return stop;
                }
            }
        }
        Stop::Limit
    }

    fn find_period(&mut self) -> Option<Period> {
        let (stop_at, keys) = (self.stop_at, self.keyboard.upcoming());
        let interrupts = |registers: Registers, word: Word| {
            let pc = usize::from(registers.pc);
            self.breakpoints[pc]
                || stop_at.past_end && pc >= self.loaded
                || stop_at.wild_address && registers.would_go_wild(word)
                || keys.reads == 0 && registers.would_read_key(word)
        };
        let reach = self.search.reach;
        find_period(&self.rom, self.registers, &mut self.ram, keys.code, reach, interrupts)
    }

    /// Passes over as many whole turns as fit before `end` and before the key changes.
    fn skip(&mut self, period: Period, end: u64) {
        let reads = if self.stop_at.key_read { 0 } else { self.keyboard.upcoming().reads };
        let turns = (end - self.cycles) / period.cycles;
        let turns = turns.min(reads.checked_div(period.key_reads).unwrap_or(u64::MAX));
        self.cycles += turns * period.cycles;
        self.keyboard.consume(turns * period.key_reads);
    }

    /// Runs one word with every check.
    fn step(&mut self, observer: &mut impl Observer) -> Option<Stop> {
        let Registers { a, pc, .. } = self.registers;
        let word = Word(self.rom[usize::from(pc)]);
        if self.stop_at.past_end && usize::from(pc) >= self.loaded {
            return Some(Stop::PastEnd);
        }
        if self.reported < Reported::Breakpoint && self.breakpoints[usize::from(pc)] {
            self.reported = Reported::Breakpoint;
            return Some(Stop::Breakpoint(pc));
        }
        if self.reported < Reported::WildAddress
            && self.stop_at.wild_address
            && self.registers.would_go_wild(word)
        {
            self.reported = Reported::WildAddress;
            return Some(Stop::WildAddress { pc, address: a });
        }
        let (reads_key, keys) = (self.registers.would_read_key(word), self.keyboard.upcoming());
        if reads_key {
            if keys.reads == 0 {
                return Some(Stop::KeysUsedUp);
            }
            self.keyboard.consume(1);
            observer.key_read(pc, self.cycles);
        }
        let jumped = self.registers.step(word, &mut self.ram, keys.code);
        self.cycles += 1;
        self.reported = Reported::Nothing;
        if jumped {
            observer.jump(pc, self.registers.pc, self.cycles, &self.ram[..]);
        }
        (reads_key && self.stop_at.key_read).then_some(Stop::KeyRead)
    }
}
