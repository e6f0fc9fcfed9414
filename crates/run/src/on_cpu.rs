//! A ROM on the CPU, watched through the probes of its debug map.

use std::hash::BuildHasher;
use std::sync::Arc;

use hack_asm::debug::{DebugMap, Event};
use hack_cpu::{Cpu, Engine, KeyRun, Stop, StopAt};
use hack_source::Diagnostic;
use hack_vm::Loop;
use rustc_hash::FxBuildHasher;

use crate::fault::{Call, Cause};
use crate::keys::{Keys, Press};
use crate::machine::{Machine, Pause, Tracer, Watch};
use crate::round::Round;
use crate::{past_end, stuck};

pub(crate) struct OnCpu {
    cpu: Cpu,
    map: Arc<DebugMap>,
    /// Whether the last stop is about the word that has just run, and not the next.
    has_read_key: bool,
    /// How many words of the ROM are the program.
    size: usize,
}

impl OnCpu {
    pub fn new(rom: &[u16], map: Arc<DebugMap>, engine: Engine) -> Self {
        let mut cpu = Cpu::with_engine(rom, engine);
        cpu.set_breakpoints(map.probes.iter().map(|probe| probe.address));
        Self { cpu, map, has_read_key: false, size: rom.len().min(hack_asm::ROM_WORDS) }
    }

    fn probe(&self, address: u16) -> Pause {
        let probe = self.map.probes.iter().find(|probe| probe.address == address);
        match probe.map(|probe| &probe.event) {
            Some(Event::Enter { hook, arguments }) => {
                let read =
                    |index: usize| arguments.get(index).map_or(0, |at| at.read(self.cpu.ram()));
                Pause::Called(*hook, [read(0), read(1)])
            }
            Some(Event::StackOverflow) => Pause::Fault(Cause::StackOverflow),
            Some(Event::Missing(name)) => Pause::Fault(Cause::Missing(name.clone())),
            Some(Event::NoReturn) => {
                Pause::Fault(Cause::Other(hack_vm::interpreter::Fault::NoReturn.to_string()))
            }
            None => Pause::Limit,
        }
    }
}

impl Machine for OnCpu {
    fn run(&mut self, cycles: u64, watch: Watch, tracer: &mut dyn Tracer) -> Pause {
        self.cpu.stop_at = StopAt {
            key_read: watch.key_reads,
            wild_address: watch.wild_addresses,
            past_end: true,
            idle: watch.idle_loops,
        };
        let stop = tracer.run(&mut self.cpu, cycles);
        self.has_read_key = stop == Stop::KeyRead;
        match stop {
            Stop::Limit => Pause::Limit,
            Stop::Breakpoint(address) => self.probe(address),
            Stop::WildAddress { address, .. } => Pause::Wild(address),
            Stop::KeyRead => Pause::KeyRead,
            Stop::KeysUsedUp => Pause::KeysUsedUp,
            Stop::PastEnd => Pause::PastEnd,
            Stop::Halted => Pause::Halted,
            Stop::WaitingForKey => Pause::WaitingForKey,
        }
    }

    fn skips_idle_loops(&self) -> bool {
        true
    }

    fn is_compiled(&self) -> bool {
        !self.map.probes.is_empty()
    }

    fn reset(&mut self) {
        self.cpu.reset();
    }

    fn cycles(&self) -> u64 {
        self.cpu.cycles()
    }

    fn ram(&self) -> &[u16] {
        self.cpu.ram()
    }

    fn set_ram(&mut self, address: u16, value: u16) {
        self.cpu.ram_mut()[usize::from(address)] = value;
    }

    fn registers(&self) -> u64 {
        u64::from(self.cpu.pc()) << 32 | u64::from(self.cpu.a()) << 16 | u64::from(self.cpu.d())
    }

    fn hold_key(&mut self, code: u16) {
        self.cpu.set_key(code);
    }

    fn play_keys(&mut self, keys: &Keys) {
        self.cpu.set_key_script(keys.presses().map(|Press { code, reads }| KeyRun { code, reads }));
    }

    fn key_reads(&self) -> u64 {
        self.cpu.key_reads()
    }

    fn backtrace(&self) -> Vec<Call> {
        // Compiled code never jumps as it reads.
        let pc = self.cpu.pc().saturating_sub((self.has_read_key && self.is_compiled()).into());
        if self.map.words.is_empty() {
            return vec![Call { function: format!("ROM[{pc}]"), span: None }];
        }
        let frames = self.map.backtrace(pc, self.cpu.ram()).into_iter();
        let call = |frame: hack_asm::debug::Frame| Call {
            function: self.map.function_name(frame.function).to_owned(),
            span: frame.span,
        };
        frames.map(call).collect()
    }

    fn callers(&self) -> Box<dyn Iterator<Item = &str> + '_> {
        let frames = self.map.backtrace(self.cpu.pc(), self.cpu.ram());
        Box::new(frames.into_iter().skip(1).map(|frame| self.map.function_name(frame.function)))
    }

    fn stuck_note(&self, loops: &[Loop], has_ended: bool) -> Option<Diagnostic> {
        let rom = &self.cpu.rom()[..self.size];
        let round = Round::of(&self.cpu, rom)?;
        if self.is_compiled() || !loops.is_empty() {
            stuck::in_source(&round, &self.map, loops)
        } else {
            stuck::in_rom(&round, rom, &self.map, has_ended)
        }
    }

    fn past_end_note(&self) -> Diagnostic {
        past_end::of_rom(self.cycles(), self.cpu.pc(), self.size)
    }

    fn fingerprint(&self) -> u64 {
        FxBuildHasher.hash_one(self.cpu.rom())
    }
}
