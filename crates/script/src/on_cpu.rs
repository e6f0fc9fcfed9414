//! The course's CPU emulator.

use std::sync::Arc;

use hack_asm::debug::DebugMap;
use hack_asm::{Compute, Dest, Jump, ROM_WORDS};
use hack_cpu::{Cpu, Engine, Stop};
use hack_source::{Diagnostic, Sources, Span};

use crate::java::{Objection, Objections};
use crate::script::Emulator;
use crate::simulator::{Simulator, Trouble, foreign, place, wild};
use crate::variable::{Value, Variable};
use crate::{Failure, Note};

/// The one word with other top bits than 111 that the course's emulator takes. It does nothing.
const NO_OPERATION: u16 = 0x8000;
const C_INSTRUCTION: u16 = 0xE000;

pub(crate) struct OnCpu {
    cpu: Cpu,
    map: Arc<DebugMap>,
    sources: Sources,
    /// The words of the program.
    length: usize,
    /// Whether the breakpoints are those of the ROM as it is now.
    is_watched: bool,
    /// The place of the jump that led past the program, and its address.
    stray_jump: Option<(u16, u16)>,
    objections: Objections,
}

impl OnCpu {
    pub fn new(words: &[u16], map: Arc<DebugMap>, sources: Sources) -> Self {
        // Scripts are short, and many run at once: there is nothing for a compiler's thread to
        // gain.
        let mut cpu = Cpu::with_engine(words, Engine::Interpreter);
        (cpu.stop_at.wild_address, cpu.stop_at.past_end) = (true, true);
        let mut objections = Objections::default();
        objections.add_spellings(&map, &sources);
        let length = words.len();
        Self { cpu, map, sources, length, is_watched: false, stray_jump: None, objections }
    }

    /// Whether there may be something to say of `word` when it runs, with `a` if that is known.
    fn is_suspect(&self, word: u16, a: Option<u16>) -> bool {
        if word <= NO_OPERATION {
            return false;
        }
        Compute::from_word(word).is_none_or(|Compute { dest, jump, .. }| {
            let may_stray = a.is_none_or(|a| usize::from(a) > self.length);
            jump != Jump::Never && (may_stray || dest.writes(Dest::A))
        })
    }

    /// Has the CPU stop at the suspect words, so that all others run at full speed.
    fn watch(&mut self) {
        let rom = &self.cpu.rom()[..self.length];
        // A jump to a word leaves that word's own address in A, which is never a stray one.
        let constant_before = |pc: usize| Some(rom[pc.checked_sub(1)?]).filter(|&it| it < 0x8000);
        let suspects = (0..rom.len()).filter(|&pc| self.is_suspect(rom[pc], constant_before(pc)));
        self.cpu.set_breakpoints(suspects.map(|pc| pc as u16).collect::<Vec<_>>());
        self.is_watched = true;
    }

    /// Runs one suspect word alone, or else up to `steps` words.
    fn advance(&mut self, steps: u64) -> Stop {
        let (pc, a, start) = (self.cpu.pc(), self.cpu.a(), self.cpu.cycles());
        let word = self.cpu.rom()[usize::from(pc)];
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
        let has_jumped = self.cpu.pc() != pc + 1 || word & 7 == Jump::Always as u16;
        if has_jumped && usize::from(self.cpu.pc()) > self.length {
            self.stray_jump = Some((pc, a));
        }
        let objection = match Compute::from_word(word) {
            _ if word < C_INSTRUCTION => Objection::IllegalWord { pc, word },
            _ if has_jumped && a >= 0x8000 => Objection::NegativeJump { pc, address: a },
            None => Objection::UndocumentedSum { pc },
            _ if has_jumped && self.cpu.a() != a => Objection::JumpThatWritesA { pc },
            _ => return,
        };
        self.objections.add(objection, self.span(pc), &self.sources);
    }

    fn span(&self, pc: u16) -> Option<Span> {
        self.map.site(self.map.words.get(usize::from(pc))?.site).span
    }

    /// `error` with the place of the word at `pc`.
    fn failure(&self, error: Diagnostic, pc: u16) -> Failure {
        let frames = self.map.backtrace(pc, self.cpu.ram());
        let places = frames
            .iter()
            .map(|frame| place(self.map.function_name(frame.function), frame.span, &self.sources));
        Failure { details: places.collect(), ..error.into() }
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
        let Some(last) = (self.length as u16).checked_sub(1) else {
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

impl Simulator for OnCpu {
    fn emulator(&self) -> Emulator {
        Emulator::Cpu
    }

    fn ram(&mut self) -> &mut [u16] {
        self.cpu.ram_mut()
    }

    fn key(&self) -> u16 {
        self.cpu.key()
    }

    fn set_key(&mut self, code: u16) {
        self.cpu.set_key(code);
    }

    fn register(&self, variable: Variable) -> Option<Value> {
        Some(match variable {
            Variable::A => self.cpu.a().into(),
            Variable::D => self.cpu.d().into(),
            Variable::Pc => self.cpu.pc().into(),
            Variable::Rom(address) => self.cpu.rom()[usize::from(address)].into(),
            Variable::Time => Value::Number(self.cpu.cycles() as i64),
            _ => return None,
        })
    }

    fn set_register(&mut self, variable: Variable, value: u16) -> Result<(), Diagnostic> {
        match variable {
            Variable::A => self.cpu.set_a(value),
            Variable::D => self.cpu.set_d(value),
            Variable::Pc => {
                self.cpu.set_pc(value);
                self.stray_jump = None;
            }
            Variable::Rom(address) => {
                self.cpu.set_rom(address, value);
                (self.length, self.is_watched) = (self.length.max(usize::from(address) + 1), false);
            }
            _ => return Err(foreign(Emulator::Cpu)),
        }
        Ok(())
    }

    fn step(&mut self, count: u64, budget: &mut u64) -> Result<(), Trouble> {
        let steps = count.min(*budget);
        *budget -= steps;
        // A single step needs no breakpoints, and may come after each of a million `set ROM`s.
        if steps > 1 && !self.is_watched {
            self.watch();
        }
        let end = self.cpu.cycles() + steps;
        while self.cpu.cycles() < end {
            match self.advance(end - self.cpu.cycles()) {
                Stop::WildAddress { pc, address } => {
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
