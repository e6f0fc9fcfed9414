//! A ROM under test, stepped and judged as by the course's CPU emulator.

use std::sync::Arc;

use hack_asm::debug::DebugMap;
use hack_asm::{Compute, Dest, Jump};
use hack_machine::{Cpu, Engine, Machine, Stop, Word, backtrace};
use hack_platform::{KEYBOARD, ROM_WORDS};
use hack_source::{Diagnostic, Sources};

use crate::java::{Objection, Objections};
use crate::memory::{address, wild};
use crate::script::Step;
use crate::subject::{Subject, Trouble};
use crate::variable::{Indexes, Reference, Value, Variable};
use crate::{Failure, Note};

pub(crate) const ROM: Variable<'_> = Variable::word("ROM", Indexes::Needed(ROM_WORDS as u16 - 1));
pub(crate) const VARIABLES: &[Variable<'_>] = &[
    Variable::word("A", Indexes::None),
    Variable::word("D", Indexes::None),
    Variable { least: Some(0), ..Variable::word("PC", Indexes::None) },
    Variable::word("RAM", Indexes::Needed(KEYBOARD)),
    ROM,
    Variable { least: None, ..Variable::word("time", Indexes::None) },
];

/// The one word with other top bits than 111 that the course's emulator takes. It does nothing.
const NO_OPERATION: u16 = 0x8000;
const C_INSTRUCTION: u16 = 0xE000;

pub(crate) struct CpuEmulator {
    cpu: Cpu,
    sources: Sources,
    /// Whether the breakpoints are those of the ROM as it is now.
    is_watched: bool,
    /// The place of the jump that led past the program, and its address.
    stray_jump: Option<(u16, u16)>,
    objections: Objections,
}

impl CpuEmulator {
    pub fn new(words: &[u16], map: Arc<DebugMap>, sources: Sources) -> Self {
        // Scripts are short, and many run at once: there is nothing for a compiler's thread to
        // gain.
        let mut cpu = Cpu::with_engine(words, Engine::Interpreter).with_map(map);
        (cpu.stop_at.wild_address, cpu.stop_at.past_end) = (true, true);
        let mut objections = Objections::default();
        objections.add_spellings(cpu.map(), &sources);
        Self { cpu, sources, is_watched: false, stray_jump: None, objections }
    }

    /// Whether there may be something to say of `word` when it runs, with `a` if that is known.
    fn is_suspect(&self, word: u16, a: Option<u16>) -> bool {
        if word <= NO_OPERATION {
            return false;
        }
        Compute::from_word(word).is_none_or(|Compute { dest, jump, .. }| {
            let may_stray = a.is_none_or(|a| usize::from(a) > self.cpu.rom().len());
            jump != Jump::Never && (may_stray || dest.writes(Dest::A))
        })
    }

    /// Has the CPU stop at the suspect words, so that all others run at full speed.
    fn watch(&mut self) {
        let rom = self.cpu.rom();
        // A jump to a word leaves that word's own address in A, which is never a stray one.
        let constant_before =
            |pc: usize| Some(rom[pc.checked_sub(1)?]).filter(|&it| Word(it).is_constant());
        let suspects = (0..rom.len()).filter(|&pc| self.is_suspect(rom[pc], constant_before(pc)));
        self.cpu.set_breakpoints(&suspects.map(|pc| pc as u32).collect::<Vec<_>>());
        self.is_watched = true;
    }

    /// Runs one suspect word alone, or else up to `steps` words.
    fn advance(&mut self, steps: u64) -> Stop {
        let (pc, a, start) = (self.cpu.pc(), self.cpu.a(), self.cpu.cycles());
        let word = self.word(pc);
        if !self.is_suspect(word, Some(a)) {
            return self.cpu.run(steps);
        }
        let stop = self.cpu.run(1);
        if self.cpu.cycles() > start {
            self.judge(pc, word, a);
        }
        stop
    }

    /// Looks at what the `word` at `pc` has just done, with `a` in A.
    fn judge(&mut self, pc: u16, word: u16, a: u16) {
        let has_jumped = self.cpu.pc() != pc + 1 || Word(word).condition() == Jump::Always as u8;
        if has_jumped && usize::from(self.cpu.pc()) > self.cpu.rom().len() {
            self.stray_jump = Some((pc, a));
        }
        let objection = match Compute::from_word(word) {
            _ if word < C_INSTRUCTION => Objection::IllegalWord { pc, word },
            _ if has_jumped && (a as i16) < 0 => Objection::NegativeJump { pc, address: a },
            None => Objection::UndocumentedSum { pc },
            _ if has_jumped && self.cpu.a() != a => Objection::JumpThatWritesA { pc },
            _ => return,
        };
        self.objections.add(objection, self.cpu.span_at(pc.into()), &self.sources);
    }

    fn word(&self, address: u16) -> u16 {
        self.cpu.rom().get(usize::from(address)).copied().unwrap_or(0)
    }

    /// `error` with the place of the word at `pc`.
    fn failure(&self, error: Diagnostic, pc: u16) -> Failure {
        let calls = self.cpu.calls_at(pc);
        Failure { details: backtrace(&calls, calls.len(), &self.sources), ..error.into() }
    }

    /// Words past the program do nothing, up to the end of the ROM.
    fn idle(&mut self, steps: u64) -> Result<(), Failure> {
        let pc = u64::from(self.cpu.pc()).saturating_add(steps);
        if pc >= ROM_WORDS as u64 {
            return Err(self.past_end());
        }
        self.cpu.set_pc(pc as u16);
        self.cpu.set_cycles(self.cpu.cycles() + steps);
        Ok(())
    }

    fn past_end(&self) -> Failure {
        let error = Diagnostic::error("the program has run past the end of the ROM");
        let Some(last) = (self.cpu.rom().len() as u16).checked_sub(1) else {
            return error.with_help("the program has no instructions").into();
        };
        let (pc, cause, cure) = match self.stray_jump {
            Some((pc, address)) => (
                pc,
                format!(
                    "at PC {pc} it jumped to {}, and its last instruction is at {last}",
                    address as i16
                ),
                "in translated VM code, look for a `return` with a wrong frame or no caller",
            ),
            None => (
                last,
                "it went on after its last instruction: end it with `(END)`, `@END`, `0;JMP`"
                    .into(),
                "in translated VM code, a function may lack its `return`, or `Sys.init` its loop",
            ),
        };
        self.failure(error.with_help(cause).with_help(cure), pc)
    }
}

impl Subject for CpuEmulator {
    fn get(&self, variable: Reference<'_>) -> Result<Value, Diagnostic> {
        Ok(Value::from(match variable.parts() {
            ("A", _) => self.cpu.a(),
            ("D", _) => self.cpu.d(),
            ("PC", _) => self.cpu.pc(),
            ("ROM", Some(address)) => self.word(address),
            ("time", _) => return Ok(Value::Number(self.cpu.cycles() as i64)),
            _ => self.cpu.word(address(&self.cpu, variable, Step::Ticktock)?),
        }))
    }

    fn set(&mut self, variable: Reference<'_>, value: u16) -> Result<(), Diagnostic> {
        match variable.parts() {
            ("A", _) => self.cpu.set_a(value),
            ("D", _) => self.cpu.set_d(value),
            ("PC", _) => {
                self.cpu.set_pc(value);
                self.stray_jump = None;
            }
            ("ROM", Some(address)) => {
                self.cpu.set_rom(address, value);
                self.is_watched = false;
            }
            _ => self.cpu.set_word(address(&self.cpu, variable, Step::Ticktock)?, value),
        }
        Ok(())
    }

    fn step_command(&self) -> Step {
        Step::Ticktock
    }

    fn machine(&mut self) -> Option<&mut dyn Machine> {
        Some(&mut self.cpu)
    }

    /// Unlike VM code, a ROM cannot write the keyboard's word.
    fn is_persons(&self, variable: Reference<'_>) -> bool {
        variable.parts() == ("RAM", Some(KEYBOARD))
    }

    fn step(&mut self, _: Step, count: u64, budget: &mut u64) -> Result<(), Trouble> {
        let steps = count.min(*budget);
        *budget -= steps;
        // A single step needs no breakpoints, and may come after each of a million `set ROM`s.
        if steps > 1 && !self.is_watched {
            self.watch();
        }
        let end = self.cpu.cycles() + steps;
        while self.cpu.cycles() < end {
            match self.advance(end - self.cpu.cycles()) {
                Stop::WildAddress(address) => {
                    let pc = self.cpu.pc();
                    let error = format!("at PC {pc}, the program uses M at {}", wild(address));
                    return Err(self.failure(Diagnostic::error(error), pc).into());
                }
                Stop::PastEnd => self.idle(end - self.cpu.cycles())?,
                _ => {}
            }
        }
        if steps < count { Err(Trouble::Limit) } else { Ok(()) }
    }

    fn notes(&self) -> &[Note] {
        &self.objections.notes
    }
}
