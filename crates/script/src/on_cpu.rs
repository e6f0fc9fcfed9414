//! The course's CPU emulator.

use std::sync::Arc;

use hack_asm::ROM_WORDS;
use hack_asm::debug::DebugMap;
use hack_cpu::{Cpu, Engine, Stop};
use hack_source::{Diagnostic, Sources};

use crate::Failure;
use crate::script::Emulator;
use crate::simulator::{Simulator, Trouble, foreign, place, wild};
use crate::variable::{Value, Variable};

pub(crate) struct OnCpu {
    cpu: Cpu,
    map: Arc<DebugMap>,
    sources: Sources,
}

impl OnCpu {
    pub fn new(words: &[u16], map: Arc<DebugMap>, sources: Sources) -> Self {
        // Scripts are short, and many run at once: there is nothing for a compiler's thread to
        // gain.
        let mut cpu = Cpu::with_engine(words, Engine::Interpreter);
        (cpu.stop_at.wild_address, cpu.stop_at.past_end) = (true, true);
        Self { cpu, map, sources }
    }

    fn wild_address(&self, pc: u16, address: u16) -> Failure {
        let frames = self.map.backtrace(pc, self.cpu.ram());
        let places = frames
            .iter()
            .map(|frame| place(self.map.function_name(frame.function), frame.span, &self.sources));
        let error =
            Diagnostic::error(format!("at PC {pc}, the program uses M at {}", wild(address)));
        Failure { details: places.collect(), ..error.into() }
    }

    /// Words past the program do nothing, up to the end of the ROM.
    fn idle(&mut self, steps: u64) -> Result<(), Diagnostic> {
        let pc = u64::from(self.cpu.pc()).saturating_add(steps);
        if pc >= ROM_WORDS as u64 {
            let error = Diagnostic::error("the program has run past the end of the ROM");
            return Err(error.with_help("end it with a loop: `(END)`, `@END`, `0;JMP`"));
        }
        self.cpu.set_pc(pc as u16);
        self.cpu.set_cycles(self.cpu.cycles() + steps);
        Ok(())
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
            Variable::Pc => self.cpu.set_pc(value),
            Variable::Rom(address) => self.cpu.set_rom(address, value),
            _ => return Err(foreign(Emulator::Cpu)),
        }
        Ok(())
    }

    fn step(&mut self, count: u64, budget: &mut u64) -> Result<(), Trouble> {
        let (steps, start) = (count.min(*budget), self.cpu.cycles());
        *budget -= steps;
        match self.cpu.run(steps) {
            Stop::WildAddress { pc, address } => return Err(self.wild_address(pc, address).into()),
            Stop::PastEnd => self.idle(steps - (self.cpu.cycles() - start))?,
            _ => {}
        }
        if steps < count { Err(Trouble::Limit) } else { Ok(()) }
    }
}
