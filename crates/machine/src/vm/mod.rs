//! Runs VM code as it is, in the book's RAM layout, whatever its size and count of statics.
//!
//! Time is estimated: a command counts as one cycle, about what it takes once optimised, and our
//! own `Sys.delay` counts as its milliseconds at the clock.

mod bytecode;
mod checker;
mod inspect;
mod memory_fault;
mod phrases;
mod route;
mod run;
mod sprint;
mod state;
mod strict;
mod watches;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use hack_asm::debug::{Bases, ClassVariables};
use hack_platform::{ARG, FRAME_WORDS, KEYBOARD, LCL, SP, STACK};
use hack_source::{Diagnostic, Span};
use hack_vm::{Program, Segment};

use self::bytecode::{Bytecode, Step};
use self::checker::{Checker, SavedChecker};
pub use self::inspect::{NoValue, Trial};
pub use self::memory_fault::{Access, BlockHistory, LiveBlocks, MemoryFault, Misuse, Outcome};
use self::route::Route;
use self::state::VmState;
use self::watches::Watches;
use crate::stop::Reported;
use crate::{Call, InputLog, Machine, Snapshot, Stale, Stop, StopAt, snapshot};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// As the translated program runs.
    Run,
    /// As `Run`, with every use of the heap checked: see [`Fault::Memory`](crate::Fault::Memory).
    Checked,
    /// As the course's VM emulator runs it: the user's `Sys.init` starts with no frame, segments
    /// are checked, and the keyboard's word can be written.
    Script,
}

/// What earlier runs mean for the next.
#[derive(Clone, Copy, Default)]
struct Progress {
    cycles: u64,
    /// What is left of a `Sys.delay`.
    waiting: u64,
    reported: Reported,
    /// A watched word that the last step wrote, and whether that step is the one before the next.
    written: Option<(u16, bool)>,
    /// The step that the last stop is about, if that is not the next one.
    cause: Option<u32>,
    has_pointed_below_heap: bool,
}

#[derive(Clone)]
pub(crate) struct Saved(VmState, Option<SavedChecker>, Progress);

/// The VM interpreter, with its program loaded.
pub struct Vm {
    pub stop_at: StopAt,
    code: Bytecode,
    classes: Vec<Arc<ClassVariables>>,
    mode: Mode,
    clock_hz: u64,
    route: Route,
    watches: Watches,
    state: VmState,
    checker: Option<Checker>,
    progress: Progress,
    input: InputLog,
}

impl Vm {
    /// Loads `program`, to start in `Sys.init` or, with none, at its first command. It fails on
    /// [`link_errors`](hack_vm::link_errors), and on some 33,000 statics.
    pub fn new(program: &Program, mode: Mode, clock_hz: u64) -> Result<Self, Vec<Diagnostic>> {
        let code = Bytecode::new(program)?;
        let mut vm = Vm {
            stop_at: StopAt::default(),
            route: Route::new(&code),
            code,
            classes: program.classes(),
            mode,
            clock_hz,
            watches: Watches::default(),
            state: VmState::default(),
            checker: None,
            progress: Progress::default(),
            input: InputLog::default(),
        };
        vm.reset();
        Ok(vm)
    }

    /// [`Machine::calls`], one by one.
    pub fn innermost_calls(&self) -> impl Iterator<Item = Call<'_>> {
        let innermost = self.progress.cause.unwrap_or(self.state.pc);
        let steps = std::iter::once(innermost).chain(self.code.calls(&self.state).skip(1));
        let first = Bases::innermost(self.ram());
        let bases = std::iter::successors(Some(first), |bases| Some(bases.of_caller(self.ram())));
        let call = |(pc, bases)| Some(Call { bases: Some(bases), ..self.code.call_at(pc)? });
        steps.zip(bases).filter_map(call)
    }

    /// Each function that has been called, and how often.
    pub fn call_counts(&self) -> impl Iterator<Item = (&str, u64)> {
        let names = self.code.functions.iter().map(|function| function.name.as_str());
        names.zip(self.state.calls.iter().copied()).filter(|&(_, calls)| calls > 0)
    }

    /// Whether the next command is of a built-in module.
    pub fn in_built_in(&self) -> bool {
        self.code.function_at(self.state.pc).is_some_and(|function| function.built_in)
    }

    /// Whether the next command is a `return`.
    pub fn is_at_return(&self) -> bool {
        self.code.steps[self.state.pc as usize] == Step::Return
    }

    /// If the next command is a `pop pointer` at which the course's emulator stops: the segment
    /// that it sets, and the value.
    pub fn stray_pointer(&self) -> Option<(Segment, u16)> {
        strict::stray_pointer(&self.code, &self.state)
    }

    /// How many commands of its function come before the next one, labels aside.
    pub fn place_in_function(&self) -> u32 {
        let pc = self.state.pc;
        self.code.function_at(pc).map_or(0, |function| pc - function.start)
    }

    /// Goes on at a command of the program, counted from 0 with the labels, if it has so many.
    pub fn go_to(&mut self, command: usize) -> Option<()> {
        self.state.pc = *self.code.places.get(command)?;
        (self.progress.reported, self.progress.cause) = (Reported::Nothing, None);
        Some(())
    }
}

impl Machine for Vm {
    fn run(&mut self, cycles: u64) -> Stop {
        self.drive(cycles)
    }

    fn set_stop_at(&mut self, stop_at: StopAt) {
        self.stop_at = stop_at;
    }

    fn set_breakpoints(&mut self, positions: &[u32]) {
        self.route.set_breakpoints(positions);
    }

    fn set_watches(&mut self, addresses: &[u16]) {
        self.watches.set(addresses);
    }

    fn reset(&mut self) {
        self.state = VmState { calls: vec![0; self.code.functions.len()], ..VmState::default() };
        self.checker = (self.mode == Mode::Checked).then(|| Checker::new(&self.code));
        self.progress = Progress::default();
        self.input.restart();
        let VmState { ram, pc, returns, .. } = &mut self.state;
        ram[SP] = STACK;
        let Some(boot) = self.code.boot.map(|at| &self.code.functions[at]) else { return };
        *pc = boot.start;
        if self.mode != Mode::Script || boot.built_in {
            returns.push(self.code.halt());
            ram[STACK] = self.code.halt() as u16;
            (ram[ARG], ram[LCL], ram[SP]) = (STACK, STACK + FRAME_WORDS, STACK + FRAME_WORDS);
        }
    }

    fn snapshot(&mut self) -> Snapshot {
        let saved =
            Saved(self.state.clone(), self.checker.as_ref().map(Checker::save), self.progress);
        Snapshot { input: self.input.mark(), state: snapshot::Saved::Vm(Box::new(saved)) }
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Stale> {
        let snapshot::Saved::Vm(saved) = &snapshot.state else { return Err(Stale) };
        self.input.seek(snapshot.input).ok_or(Stale)?;
        let Saved(state, checker, progress) = &**saved;
        self.checker = checker.as_ref().map(|checker| checker.restore(self.checker.take()));
        (self.state, self.progress) = (state.clone(), *progress);
        Ok(())
    }

    fn cycles(&self) -> u64 {
        self.progress.cycles
    }

    fn skip_cycles(&mut self, cycles: u64) {
        self.progress.cycles += cycles;
    }

    fn ram(&self) -> &[u16] {
        &self.state.ram.0[..usize::from(KEYBOARD)]
    }

    fn ram_mut(&mut self) -> &mut [u16] {
        &mut self.state.ram.0[..usize::from(KEYBOARD)]
    }

    fn set_word(&mut self, address: u16, value: u16) {
        match address {
            ..KEYBOARD => self.set_cell(address, value),
            _ => self.input.hold(value),
        }
    }

    fn input(&self) -> &InputLog {
        &self.input
    }

    fn input_mut(&mut self) -> &mut InputLog {
        &mut self.input
    }

    fn position(&self) -> u32 {
        self.state.pc
    }

    fn span_at(&self, position: u32) -> Option<Span> {
        *self.code.spans.get(position as usize)?
    }

    fn calls(&self) -> Vec<Call<'_>> {
        self.innermost_calls().collect()
    }

    fn classes(&self) -> &[Arc<ClassVariables>] {
        &self.classes
    }

    fn is_compiled(&self) -> bool {
        true
    }

    fn hidden_state(&self) -> u64 {
        let spare_statics = &self.state.ram.0[self.code.spare_statics.clone()];
        hash((self.state.pc, &self.state.returns, self.progress.waiting, spare_statics))
    }

    fn fingerprint(&self) -> u64 {
        hash((&self.code.steps, self.clock_hz))
    }

    fn live_blocks(&self) -> Option<Vec<LiveBlocks>> {
        self.checker.as_ref().map(|checker| checker.live_blocks(&self.code))
    }

    fn vm(&self) -> Option<&Vm> {
        Some(self)
    }

    fn as_vm(&mut self) -> Option<&mut Vm> {
        Some(self)
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
