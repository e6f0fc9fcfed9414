//! A cycle-exact Hack computer. `run` drives the engines: `interpreter` and `jit`.

mod countdown;
mod execute;
mod idle;
mod interpreter;
#[cfg(feature = "jit")]
pub(crate) mod jit;
mod phrases;
mod processor;
mod program;
mod run;
mod state;
mod word;

use std::hash::BuildHasher;
use std::sync::Arc;

use hack_asm::debug::{ClassVariables, DebugMap, Frame};
use hack_platform::ADDRESS_MASK;
use hack_source::Span;
use rustc_hash::FxBuildHasher;

use self::idle::Search;
use self::interpreter::Interpreter;
#[cfg(feature = "jit")]
use self::jit::Jit;
pub use self::processor::{Difference, Processor, ProcessorPin};
use self::processor::{Gates, GatesState};
use self::program::Program;
pub use self::run::Listener;
use self::state::{CpuState, Ram, Registers};
pub use self::word::Word;
use crate::stop::Reported;
use crate::{Call, InputLog, Machine, Snapshot, Stale, Stop, StopAt, snapshot};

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

/// What earlier runs mean for the next.
#[derive(Clone, Copy)]
struct Progress {
    reported: Reported,
    search: Search,
    /// Whether the last stop is about the word before PC, and not the next.
    is_past_cause: bool,
}

impl Progress {
    fn at_reset() -> Progress {
        Progress { reported: Reported::Nothing, search: Search::after(0), is_past_cause: false }
    }
}

#[derive(Clone)]
pub(crate) struct Saved {
    registers: Registers,
    ram: Box<Ram>,
    cycles: u64,
    progress: Progress,
    gates: Option<GatesState>,
}

/// A Hack computer with its ROM loaded.
pub struct Cpu {
    pub stop_at: StopAt,
    program: Program,
    map: Arc<DebugMap>,
    state: CpuState,
    progress: Progress,
    interpreter: Interpreter,
    #[cfg(feature = "jit")]
    jit: Option<Jit>,
    /// A user's processor, which then runs every instruction in place of the engines.
    gates: Option<Box<Gates>>,
}

impl Cpu {
    /// A computer that holds zeros, on the fastest engine. Words past the ROM's end are left out.
    pub fn new(rom: &[u16]) -> Cpu {
        Cpu::with_engine(rom, Engine::default())
    }

    #[cfg_attr(not(feature = "jit"), expect(unused_variables))]
    pub fn with_engine(rom: &[u16], engine: Engine) -> Cpu {
        Cpu {
            stop_at: StopAt::default(),
            program: Program::new(rom),
            map: Arc::default(),
            state: CpuState::default(),
            progress: Progress::at_reset(),
            interpreter: Interpreter::new(),
            #[cfg(feature = "jit")]
            jit: (engine != Engine::Interpreter).then(|| Jit::new(engine == Engine::EagerJit)),
            gates: None,
        }
    }

    /// A computer with `processor` in place of ours. Its registers cannot be set.
    pub fn with_processor(rom: &[u16], processor: &Processor, engine: Engine) -> Cpu {
        let gates = Some(Box::new(Gates::new(processor, engine)));
        let mut cpu = Cpu { gates, ..Cpu::with_engine(rom, Engine::Interpreter) };
        cpu.reset();
        cpu
    }

    /// The map's probes give [`Stop::Called`] and [`Stop::Fault`], and its sites give the calls.
    pub fn with_map(mut self, map: Arc<DebugMap>) -> Cpu {
        let probes = map.probes.iter().map(|probe| probe.address.into());
        self.change_program(|program| program.set_marks(|marks| &mut marks.probe, probes));
        Cpu { map, ..self }
    }

    pub fn map(&self) -> &DebugMap {
        &self.map
    }

    pub fn a(&self) -> u16 {
        self.state.registers.a
    }

    pub fn d(&self) -> u16 {
        self.state.registers.d
    }

    pub fn pc(&self) -> u16 {
        self.state.registers.pc
    }

    pub fn set_a(&mut self, value: u16) {
        self.state.registers.a = value;
        self.progress.reported = self.progress.reported.min(Reported::Probe);
    }

    pub fn set_d(&mut self, value: u16) {
        self.state.registers.d = value;
    }

    /// Takes the low 15 bits.
    pub fn set_pc(&mut self, address: u16) {
        self.state.registers.pc = address & ADDRESS_MASK;
        self.progress.reported = Reported::Nothing;
    }

    pub fn set_cycles(&mut self, cycles: u64) {
        (self.state.cycles, self.progress.search) = (cycles, Search::after(cycles));
    }

    /// The words that are loaded. The rest hold 0.
    pub fn rom(&self) -> &[u16] {
        &self.program.words()[..self.program.loaded().len()]
    }

    /// Changes one word, which counts as loaded from now on. Takes the address's low 15 bits.
    pub fn set_rom(&mut self, address: u16, word: u16) {
        self.change_program(|program| program.set_word(address & ADDRESS_MASK, word));
    }

    fn change_program(&mut self, change: impl FnOnce(&mut Program)) {
        change(&mut self.program);
        self.interpreter.forget();
        #[cfg(feature = "jit")]
        if let Some(jit) = &mut self.jit {
            jit.forget();
        }
    }

    /// The calls that the map shows, as if the word at `pc` were next.
    pub fn calls_at(&self, pc: u16) -> Vec<Call<'_>> {
        let call = |Frame { function, span, bases }| Call {
            function: self.map.function_name(function).into(),
            span,
            bases,
            folded: self
                .map
                .folded
                .iter()
                .filter(|it| it.function == function)
                .filter_map(|it| it.span)
                .collect(),
        };
        self.map.backtrace(pc, self.ram()).into_iter().map(call).collect()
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
}

impl Machine for Cpu {
    fn run(&mut self, cycles: u64) -> Stop {
        self.run_fastest(cycles)
    }

    fn set_stop_at(&mut self, stop_at: StopAt) {
        self.stop_at = stop_at;
    }

    fn set_breakpoints(&mut self, positions: &[u32]) {
        let addresses = positions.iter().map(|&position| position as usize);
        self.change_program(|program| program.set_marks(|marks| &mut marks.breakpoint, addresses));
    }

    fn set_watches(&mut self, addresses: &[u16]) {
        self.change_program(|program| program.set_watches(addresses));
    }

    fn reset(&mut self) {
        self.state.ram.fill(0);
        self.state.input.restart();
        (self.state.registers, self.state.cycles) = (Registers::default(), 0);
        self.progress = Progress::at_reset();
        self.gates.iter_mut().for_each(|gates| gates.reset(&mut self.state.registers));
    }

    fn snapshot(&mut self) -> Snapshot {
        let CpuState { registers, ref ram, cycles, .. } = self.state;
        let gates = self.gates.as_ref().map(|gates| gates.state.clone());
        let saved = Saved { registers, ram: ram.clone(), cycles, progress: self.progress, gates };
        Snapshot { input: self.state.input.mark(), state: snapshot::Saved::Cpu(saved) }
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Stale> {
        let snapshot::Saved::Cpu(saved) = &snapshot.state else { return Err(Stale) };
        let CpuState { registers, ram, cycles, input, .. } = &mut self.state;
        input.seek(snapshot.input).ok_or(Stale)?;
        ram.clone_from(&saved.ram);
        (*registers, *cycles, self.progress) = (saved.registers, saved.cycles, saved.progress);
        if let Some((gates, saved)) = self.gates.as_mut().zip(saved.gates.as_ref()) {
            gates.state.clone_from(saved);
        }
        Ok(())
    }

    fn cycles(&self) -> u64 {
        self.state.cycles
    }

    fn skip_cycles(&mut self, cycles: u64) {
        self.state.cycles += cycles;
    }

    fn ram(&self) -> &[u16] {
        &self.state.ram[..]
    }

    fn ram_mut(&mut self) -> &mut [u16] {
        &mut self.state.ram[..]
    }

    fn input(&self) -> &InputLog {
        &self.state.input
    }

    fn input_mut(&mut self) -> &mut InputLog {
        &mut self.state.input
    }

    fn position(&self) -> u32 {
        self.pc().into()
    }

    fn span_at(&self, position: u32) -> Option<Span> {
        self.map.span_at(position as usize)
    }

    fn calls(&self) -> Vec<Call<'_>> {
        let pc = self.pc().saturating_sub(self.progress.is_past_cause.into());
        let difference = self.gates.as_ref().and_then(|gates| gates.state.difference.as_ref());
        let pc = difference.map_or(pc, |difference| difference.step.pc);
        if self.map.words.is_empty() {
            return vec![Call {
                function: format!("ROM[{pc}]").into(),
                span: None,
                bases: None,
                folded: Vec::new(),
            }];
        }
        self.calls_at(pc)
    }

    fn classes(&self) -> &[Arc<ClassVariables>] {
        &self.map.classes
    }

    fn is_compiled(&self) -> bool {
        !self.map.probes.is_empty()
    }

    fn hidden_state(&self) -> u64 {
        let of_gates = self.gates.as_ref().map(|gates| FxBuildHasher.hash_one(gates.flip_flops()));
        let registers = [self.pc(), self.a(), self.d()].into_iter();
        registers.fold(0, |all, it| all << u16::BITS | u64::from(it)) ^ of_gates.unwrap_or(0)
    }

    fn fingerprint(&self) -> u64 {
        FxBuildHasher.hash_one(self.program.words())
    }

    fn cpu(&self) -> Option<&Cpu> {
        Some(self)
    }

    fn as_cpu(&mut self) -> Option<&mut Cpu> {
        Some(self)
    }
}
